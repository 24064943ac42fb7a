import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.text import Text
from sp_reasoner.formats.words import parse_words, write_words
from sp_reasoner.wordlist import WordList


@pytest.mark.parametrize(
    "text",
    [
        "café 1200\nO'Neil",
        "\ufeff// names\r\n\r\ncafe\u0301\t1,200 \r\nO'Neil\u00a01\r\n",
        "café (1000)\nO'Neil\ncafé 200",
        "   1200 café\n      1 O'Neil",
        "      1 O'Neil\n   1200 café",
        "1200 café\n1 O'Neil",
        "1200\tcafé\n1\tO'Neil",
        "1\tcafé\t1200\n2\tO'Neil\t1",
        "café: 1200\nO'Neil: 1",
        "café|1200\nO'Neil|1",
        "('café', 1200)\n(\"O'Neil\", 1)",
        '"word" "n"\n"1" "café" 1200\n"2" "O\'Neil" 1',
        "lang,mot,count\nfr,café,1200\nfr,O'Neil,1",
        "word,letter count,frequency\ncafé,4,1200\nO'Neil,6,1",
        "Word\tFREQcount\tCDcount\ncafé\t1200\t80\nO'Neil\t1\t1",
        "word count\ncafé 1200\nO'Neil",
        "count word\n1200 café\n1 O'Neil",
        "word count share\ncafé 1200 0.9\nO'Neil 1 0.1",
        "word,count,share\ncafé,1200,0.9\nO'Neil,1,0.1\n,,",
        ",word,count\n0,café,1200\n1,O'Neil,1",
        "Rank;Lemma;Frequency;PoS\n1;café;1200;n\n2;O'Neil;;n",
        'word\tfreq\tpos\t\ncafé\t"1,200"\tn\t\nO\'Neil\t1\tn\t',
        "word,,count\ncafé,,1200\nO'Neil,,1\nTotal,,1201",
        ",count\ncafé,1200\nO'Neil,1",
        "café, 1200\nO'Neil, 1",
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
    assert parse_words(Text("1984\nroute 66\t3\nb52")).counts == {
        "1984": 1,
        "route 66": 3,
        "b52": 1,
    }


def test_entries_are_spelt_in_letters_unless_tokens_are_asked_for():
    assert parse_words(Text("to be\nnot to be\nor")).spell("to bee") == tuple("to bee")
    assert parse_words(Text("to be\nnot\nor"), "tokens").spell("to bee") == ("to", "bee")
    assert parse_words(Text("c a t\nd o g")).spell("cot") == ("c", "o", "t")
    assert parse_words(Text("u s a\nusa")).spell("u s a") == tuple("u s a")


@pytest.mark.parametrize(
    ("text", "format", "counts"),
    [
        ("Windows 10\nWindows 11", "entries", {"Windows 10": 1, "Windows 11": 1}),
        ("Windows 10\nWindows 11", "counts", {"Windows": 21}),
        ("Windows 10\t5\nWindows 11\t7", "words", {"Windows 10": 5, "Windows 11": 7}),
        ("Windows 10,5\nWindows 11,7", "words", {"Windows 10": 5, "Windows 11": 7}),
        ("name,count\nWindows 7,500", "words", {"Windows 7": 500}),
        ("route 66 3\nroute 1 2", "counts", {"route 66": 3, "route 1": 2}),
        ("cat 1,200\ndog 3,400", "words", {"cat": 1200, "dog": 3400}),
        ("Paris, Texas\nRome, Ohio", "words", {"Paris, Texas": 1, "Rome, Ohio": 1}),
        ("word,pos\ncat,noun\ngo,verb", "words", {"cat": 1, "go": 1}),
        ("word,hits\ncat,3\ngo,4", "counts", {"cat": 3, "go": 4}),
        ('"\t3\n"go\t4', "words", {'"': 3, '"go': 4}),
        (", 9\n; 2\nthe 8", "words", {",": 9, ";": 2, "the": 8}),
    ],
)
def test_numbers_and_columns_that_are_settled(text, format, counts):
    assert parse_words(Text(text), format).counts == counts


def test_a_number_that_may_be_part_of_a_name_is_noted():
    some, every = (parse_words(Text("Apollo 11\nGemini 4" + rest)) for rest in ("\nSkylab", ""))
    assert some.notes("Apolo") == every.notes("Apollo 11") != every.notes("Apolo") == ()
    assert "--format entries" in some.notes("Apolo")[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat 1\ndog -2", "2:5: '-2' is not a count"),
        ("cat 0", "not a count"),
        ("cat 5,00", "not a count"),
        ("12 cat\n30 dog", "every line starts with a number"),
        ("1,cat\n2,dog", "every line starts with a number"),
        ("cat\t3\tnoun\ngo\t4\tverb", "1:1: .*third column"),
        ("casa,5000,0.8\nmesa,900,0.15", "third column"),
        ("casa 5000 0.8\nmesa 900 0.15", "further column"),
        ("casa 5000 noun\nmesa 900 noun", "further column"),
        ("cat,noun\ngo,verb", "1:5: 'noun' is not a count.*--format entries"),
        ("word,rank\ncat,1\ngo,2", "whether 'rank' holds the counts"),
        ("word,count\ncat,1\nParis, Texas,2", "3:1: .*more cells"),
        ("Windows 7\nWindows 10\nUbuntu", "1:1: 'Windows 7' may be .*--format entries"),
        ("cat\ndog,12\nemu", "2:1: 'dog,12' may hold a count"),
        ("cat;1.200\ndog;30", "1:5: 1.200 may be 1200 or 1.2"),
        ("cat 1 200\ndog 30", "its last two"),
        ("cat\t1\ndog\t3\nroute 66", "3:1: 66 may be the count of 'route'"),
        ("Windows 7,500\nWindows 10,300", "may be 'Windows'"),
        ('word,count\n"cat\ndog",3', "2:1: the quotes"),
        ("High Street\nRoute 66\nMill Lane", "2:1: 'Route 66' may be"),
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


entries = st.text('a1 #/,;"(').filter(str.strip) | st.sampled_from(["word", "count"])


@given(
    st.dictionaries(entries, st.integers(1, 10**20) | st.floats(1e-9, 1e30), min_size=1),
    st.sampled_from(["letters", "tokens"]),
)
def test_a_written_list_reads_back(counts, unit):
    words = WordList(counts, unit)
    read = parse_words(Text(write_words(words)))
    assert (read.counts, read.unit, read.doubt) == (words.counts, unit, None)


def test_an_entry_past_the_limit_is_located():
    with pytest.raises(TooLarge, match=r"^long\.words:2:1: .*10,000"):
        parse_words(Text("cat\n" + "a" * 10_001, "long.words"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\nb,2\nc,3\nd,4\ne,5", "may be ranks"),
        ("word,log_freq\nthe,7.7\nof,7.4", "whether 'log_freq' holds the counts"),
        ("word,syllable_count\nthe,1\nbanana,3", "whether 'syllable_count' holds the counts"),
        ("the 5.2%\nof 3.1%", "percentage"),
        ("10 Downing Street\n9 Elms Lane", "starts with a number"),
    ],
)
def test_numbers_that_may_not_be_counts_are_asked_about(text, message):
    with pytest.raises(InputError, match=message):
        parse_words(Text(text))


def test_a_number_before_an_entry_is_a_count_only_with_a_doubt_or_on_request():
    assert "--format entries" in parse_words(Text("7 Eleven\n5 Guys")).doubt.note
    assert parse_words(Text("3 a b\n9 c d"), "counts").counts == {"a b": 3, "c d": 9}
    assert parse_words(Text("x=1\nx=2")).counts == {"x=1": 1, "x=2": 1}
