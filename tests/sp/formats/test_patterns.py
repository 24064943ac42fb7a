import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus, Pattern
from sp_reasoner.formats.loading import load_corpus
from sp_reasoner.formats.patterns import parse_patterns, write_patterns

WRAPPED = """\
    bird description
          name #name
          structure
               wings #wings
          #structure
     #description #bird (30000)
    bird penguin description
          canfly no #canfly
     #description #penguin #bird (400)
    name Tweety #name (300)
"""
UNWRAPPED = {
    "bird description name #name structure wings #wings #structure #description #bird": 30000,
    "bird penguin description canfly no #canfly #description #penguin #bird": 400,
    "name Tweety #name": 300,
}
PIECES = ["a", "#a", "b#a", " ", "\n", "(", ")", "5", ",", "//", ": {", "}", "\\x{", "<", ">", '"']
AWKWARD = st.lists(st.sampled_from([*PIECES, "\u00a0", "e\u0301", "\0", "\ud800"]), min_size=1)


def read(text):
    return {str(each): each.frequency for each in parse_patterns(Text(text, "x.sp")).patterns}


def test_frequencies_comments_and_merging():
    text = "// a corpus\na b (15,000) // seen\n\n#c http://d\na  b\t(0.5)\nF ( x ) #F\n"
    assert read(text) == {"a b": 15000.5, "#c http://d": 1, "F ( x ) #F": 1}


@pytest.mark.parametrize(
    "line",
    ["C# F#", "y f(x)", "a#b b", "item (a)", "run (verb)", "smile (:", "1 2 3", "#a b", "a #"],
)
def test_ordinary_symbols_are_kept(line):
    assert read(line) == {line: 1}
    assert read(f"  {line} (2)") == {line: 2}


@pytest.mark.parametrize(
    "text", [WRAPPED, WRAPPED.lstrip(), textwrap.dedent(WRAPPED), WRAPPED.replace("\n", "\r\n\r\n")]
)
def test_wrapped_patterns_are_joined(text):
    assert read(text) == UNWRAPPED


def test_indentation_alone_joins_nothing():
    text = (
        "Start 1\n   1 yes 2 (24)\n      2 no 15\n         15 no 16 (1)\nN 0 a #N\n  N 1 b #N (2)"
    )
    assert list(read(text).values()) == [1, 24, 1, 1, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n".join(map(str.strip, WRAPPED.split("\n"))), r"x.sp:1:1: .*wrap.*line 6"),
        (WRAPPED.replace("\n", " "), r"1:\d+: the frequency \(30000\) does not end"),
        (WRAPPED.replace("no #canfly", "no#canfly"), "8:18: 'no#canfly' seems to lack a space"),
        ("x\n  y#x z\n  #w (1)\nv w\n  u#w\n  #v (2)", "5:3: 'u#w'"),
        (WRAPPED + "Figure 14: Some patterns.", "11:1: .*caption"),
        ("a b\n(300)", "2:1: this frequency has no pattern"),
        *[(f"a {bad}", "1:3: .*not read as a frequency") for bad in ("(0)", "(-3)", "(5,00)")],
        *[(f"a {bad}", "not read as a frequency") for bad in ("(nan)", "(1e999)", "(3", "b(3)")],
        ("a (3)\nb (many)", "2:3: .*not read as a frequency"),
        ("# causes\na (3)", "1:1: .*start a comment with //"),
        ("a (15 000)", "not read as a frequency"),
        ('a (1) //: {"ids": [1]}', "not positions"),
        ('a (1) //: {"label": 3}', "1:11: .*not a note"),
        ("// nothing\n", "no patterns"),
    ],
)
def test_what_could_be_misread_is_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@settings(max_examples=300)
@given(AWKWARD.map("".join))
def test_any_text_gives_a_corpus_or_a_located_error(text):
    try:
        corpus = parse_patterns(Text(text))
    except InputError as error:
        assert error.place.line <= text.count("\n") + 1  # noqa: PT017
    else:
        assert parse_patterns(Text(write_patterns(corpus))) == corpus


odd = AWKWARD.map("".join) | st.text(min_size=1)
frequencies = st.integers(1, 10**30) | st.floats(1e-300, 1e300)
ids = st.sampled_from([None, (), (0,)])
patterns = st.builds(
    Pattern, st.lists(odd, min_size=1, max_size=4), frequencies, st.none() | odd, ids
)


@settings(max_examples=150)
@given(st.builds(Corpus, st.lists(patterns, min_size=1, max_size=3), st.none() | odd))
def test_any_corpus_round_trips(corpus):
    assert parse_patterns(Text(write_patterns(corpus).encode().decode())) == corpus


def test_word_lists_and_grammars_round_trip():
    for corpus in load_corpus("spelling").corpus, load_corpus("telescope"):
        assert parse_patterns(Text(write_patterns(corpus))) == corpus
