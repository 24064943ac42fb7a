import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Pattern
from sp_reasoner.formats.sp71 import is_sp71, parse_sp71

FILE = """A small grammar [from a lecture] (two words).
KEY
N = noun [ [ (not a pattern) ] ]
END_KEY
[
  [ (j o, h n) ]
  [ (< !N !0 j o h n >)*300
    (< !N !1 "New York" ")" don't ! >) * 1,500, (S N)
  ]
]
~
(ignored) [
"""


def test_everything_that_a_file_can_hold():
    corpus, new = parse_sp71(Text(FILE))
    assert new == (("j", "o", "h", "n"),)
    assert corpus.patterns == (
        Pattern("< N 0 j o h n >", 300, ids=(1, 2)),
        Pattern(["<", "N", "1", "New York", ")", "don't", "!", ">"], 1500, ids=(1, 2)),
        Pattern("S N", ids=()),
    )


def test_an_apostrophe_is_a_symbol_and_no_quote():
    corpus, [new] = parse_sp71(Text("[ [ (i t ' s j o ' s) ] [ (!1 i t ' s j o ' s)*3 ] ]"))
    assert (new, corpus.patterns[0].symbols) == (tuple("it'sjo's"), tuple("1it'sjo's"))


def test_with_no_marks_the_corpus_chooses_the_ids():
    assert parse_sp71(Text("[[][(a b)]]")).corpus.patterns == (Pattern("a b"),)


def test_the_command_knows_the_format_and_takes_new_from_the_file(spr, tmp_path):
    (tmp_path / "john.txt").write_text(FILE)
    best = json.loads(spr("align", tmp_path / "john.txt", "--json").stdout)["alignments"][0]
    assert best["code"] == ["N", "0"]
    assert not is_sp71(Text("list [ [ ] ] #list (3)"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b", "no list of patterns"),
        ("[ [ (a) ]\n[ (a b (c) ] ]", "2:3: this pattern is not closed"),
        ("[ [ ] [ (a)*x ] ]", "1:13: 'x' is not a frequency"),
        ("[ [ ] [ (a)*0 ] ]", "not a frequency"),
        ("[ [ ] [ (a) ]", "expected ] and found the end of the file"),
        ("[ [ ] [ () ] ]", "empty"),
        ("[ [ (a) ] [ ] ]", "Old has no patterns"),
        ("[ [ ] [ (a) ] ] (b)", "after the closing"),
    ],
)
def test_errors_are_located(text, message):
    with pytest.raises(InputError, match=message):
        parse_sp71(Text(text))


@settings(max_examples=200)
@given(st.text("[]()*!~,'\"a1 \n"))
def test_any_text_gives_a_corpus_or_a_located_error(text):
    try:
        assert parse_sp71(Text(f"[ [ ] [ (a {text}) ] ]")).corpus.patterns[0].symbols[0] == "a"
    except InputError as error:
        assert error.place  # noqa: PT017
