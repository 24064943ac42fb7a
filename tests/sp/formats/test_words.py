import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.text import Text
from sp_reasoner.formats.words import parse_words


@pytest.mark.parametrize(
    "text",
    [
        "café 1200\nO'Neil",
        "\ufeff// names\r\n\r\ncafe\u0301\t1,200 \r\nO'Neil\u00a01\r\n",
        "café (1000)\nO'Neil\ncafé 200",
        "word,count\ncafé,1200\nO'Neil,1",
        "term,n\ncafé,1200\nO'Neil,1",
        "# names\ncafé 1200\nO'Neil",
        '"café";1200\n"O\'Neil";1',
    ],
)
def test_lists_as_people_save_them(text):
    words = parse_words(Text(text))
    assert (words.counts, words.unit) == ({"café": 1200, "O'Neil": 1}, "letters")


def test_numbers_can_be_entries():
    assert parse_words(Text("1984\nroute 66 3\nb52")).counts == {"1984": 1, "route 66": 3, "b52": 1}


def test_entries_with_spaces_are_tokens_if_they_are_the_rule():
    assert parse_words(Text("to be 2\nnot to be\nor")).spell("to bee") == ("to", "bee")
    assert parse_words(Text("to be\nnot\nor")).spell("to be") == tuple("to be")
    assert parse_words(Text("c a t\nd o g")).spell("cot") == ("c", "o", "t")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat 1\ndog -2", "2:5: '-2' is not a count"),
        ("cat 0", "not a count"),
        ("cat 5,00", "not a count"),
        ("  12 cat\n   3 dog", "every line starts with a number"),
        ("12,cat\n3,dog", "every line starts with a number"),
        ("cat\t3\tnoun\ngo\t4\tverb", "1:1: .*further column"),
        ("\n// none", "no words"),
    ],
)
def test_errors_are_located(text, message):
    with pytest.raises(InputError, match=message):
        parse_words(Text(text))


@settings(max_examples=200)
@given(st.text('a1 0\n\t,;"()/.e-\x1c'))
def test_any_text_gives_words_or_a_located_error(text):
    try:
        assert all(parse_words(Text(text)).spellings)
    except InputError as error:
        assert error.place  # noqa: PT017


def test_an_entry_past_the_limit_is_located():
    with pytest.raises(TooLarge, match=r"^long\.words:2:1: .*10,000"):
        parse_words(Text("cat\n" + "a" * 10_001, "long.words"))
