from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sp_reasoner.api import align
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text
from sp_reasoner.formats.grammar import parse_grammar
from sp_reasoner.formats.patterns import parse_patterns, write_patterns
from tests.oracles.parses import as_pcfg, grammars, written

AWKWARD = """\
# it's a comment -> | \\
A/B^<c>-d -> "it's" '"' | '#' '|' \\
     '->'|A/B^<c>-d|

  % start S
S ->A/B^<c>-d'[1]'größe
größe -> '\\'
"""


def rules(text):
    return {str(each): each.frequency for each in parse_grammar(Text(text)).patterns}


def symbols(text):
    return [" ".join(each.symbols) for each in parse_grammar(Text(text)).patterns]


def test_quotes_bars_comments_continuations_and_the_start_symbol():
    assert parse_grammar(Text(AWKWARD)).start == "S"
    assert list(rules(AWKWARD)) == [
        """A/B^<c>-d -> "it's" '"'""",
        "A/B^<c>-d -> '#' '|' '->'",
        "A/B^<c>-d -> A/B^<c>-d",
        "A/B^<c>-d ->",
        "S -> A/B^<c>-d '[1]' größe",
        "größe -> '\\'",
    ]


def test_nltk_reads_the_same_rules():
    nltk = pytest.importorskip("nltk")
    theirs = nltk.CFG.fromstring(AWKWARD).productions()
    ours = parse_grammar(Text(AWKWARD)).patterns
    assert [nltk.CFG.fromstring(str(each)).productions()[0] for each in ours] == theirs


@pytest.mark.parametrize(
    "text",
    [
        "S->'a'[.25]|'b'[7.5e-1]",
        "\ufeffS\t->\u00a0'a' [0.25]  # rare | 'c'\r\n\r\nS -> 'b' [ 0.75 ]\r\n",
        "S -> 'a' [0.25] | 'b' [0.5] | 'c' [0] | 'b' [0.25]",
        "S \\\n -> 'a' [0.25] \\ \n | 'b' [0.75] \\",
    ],
)
def test_spellings_of_one_grammar(text):
    assert rules(text) == {"S -> 'a'": 0.25, "S -> 'b'": 0.75}


def test_a_treebanks_labels():
    result = align(Path(__file__).parents[1] / "cases/grammars/treebank.pcfg", "my dog barks .")
    assert result.best.details["tree"] == "(S (NP (PRP$ my) (NN dog)) (VP (VBZ barks)) (. .))"
    assert (result.best.absolute, result.complete) == (pytest.approx(0.0625), True)


PHRASES = ["S", "NP", "NP-SBJ=2", "ADVP|PRT", "NP@$@Det", "N'", "N", "@VP"]
TAGS = [*"#$%,.:<>", "''", "``", "PRP$", "-LRB-", "-RRB-", "-NONE-", "7"]
WORDS = [
    *"#$%,.'\"|<N",
    "''",
    "'s",
    "'n'",
    "'\"",
    "1\\/2",
    "\\",
    "->",
    "[1]",
    "*T*-1",
    "7",
    "é\x7f",
]


@pytest.mark.parametrize("seed", range(6))
def test_a_grammar_induced_by_nltk_loads_as_it_is_printed(seed):
    nltk, random = pytest.importorskip("nltk"), Random(seed)

    def grown(depth):
        if not depth or random.random() < 0.4:
            return nltk.Tree(random.choice(TAGS), [random.choice(WORDS)])
        return nltk.Tree(
            random.choice(PHRASES), [grown(depth - 1) for _ in range(random.randint(1, 4))]
        )

    bank = [nltk.Tree("TOP", [grown(2)]) for _ in range(150)]
    for tree in bank if seed % 2 else ():
        tree.collapse_unary()
        tree.chomsky_normal_form(horzMarkov=2, vertMarkov=seed // 2)
    productions = [each for tree in bank for each in tree.productions()]
    productions += bank[0].productions()[:1] * 20_000  # the other rules of TOP get exponents
    theirs = nltk.induce_pcfg(nltk.Nonterminal("TOP"), random.sample(productions, len(productions)))
    assert "e-05]" in str(theirs)
    ours = parse_grammar(Text(str(theirs)))
    expected = {str(each).rpartition(" [")[0]: each.prob() for each in theirs.productions()}
    assert {str(each): each.frequency for each in ours.patterns} == pytest.approx(expected, 1e-5)
    assert parse_patterns(Text(write_patterns(ours))) == ours
    for tree in [each for each in bank if len(each.leaves()) < 4][:4]:
        (best,) = nltk.ViterbiParser(theirs).parse(tree.leaves())
        result = align(ours, tree.leaves(), top=50)
        assert result.best.absolute == pytest.approx(best.prob(), 1e-4)
        assert nltk.Tree.convert(best).pformat(10**6) in [
            e.details["tree"] for e in result.alignments
        ]


def test_a_repeated_rule_without_probabilities_counts_once():
    assert list(rules("S -> 'a' | 'b' | \"a\"").values()) == [1, 1]


def test_labels_and_ids_give_way_to_terminals():
    assert symbols("S -> 'S' A '0'\nA -> '#A' 1 X\n1 -> 'New York' ''") == [
        "S' 1 S A' #A' 0 #S'",
        "A' 2 #A 1' #1' X' #X' #A'",
        "1' 3 New York #1'",
    ]


@pytest.mark.parametrize(
    ("text", "place", "culprit"),
    [
        ("# nothing\n", "1:1", "no rules"),
        ("S -> dog", "1:1", "no terminals"),
        ("S -> 'a'\n  | 'b'", "2:3", "expected a nonterminal and '->'"),
        ("S -> 'a' \\\n 'b", "2:2", "not closed"),
        ("S -> ‘a’", "1:6", "straight quotes"),
        ("S -> A  A -> 'a'", "1:11", "unexpected '-'"),
        ("S -> NP[NUM=sg] 'a'", "1:8", "features are not supported"),
        ("S -> 'a' [0,5]", "1:10", "'[0,5]'"),
        ("S -> 'a' [0.5] [0.5]", "1:16", "one number"),
        ("S -> A [1]\nA -> 'a' [0.5] | 'b' [0.4]", "2:1", "'A' sum to 0.9"),
        ("S -> 'a' [1] | 'b'", "1:1", "S -> 'b' has no probability"),
        ("S -> 'a' [1.005]", "1:1", "the probability 1.005"),
        ("%begin S\nS -> 'a'", "1:1", "%start NAME"),
        ("%start Sentense\nSentence -> 'a'", "1:8", "did you mean 'Sentence'"),
    ],
)
def test_errors_are_located(text, place, culprit):
    with pytest.raises(InputError) as caught:
        parse_grammar(Text(text, "g.cfg"))
    assert str(caught.value).startswith(f"g.cfg:{place}: ")
    assert culprit in str(caught.value)


PIECES = [*"SA0 \n\n'\"|#\\[]%", " -> ", "S -> ", "'a'", "[1]", "[0]", "[.5]", "%start ", "²"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["", "S -> 'a'"]))
def test_any_text_gives_patterns_or_a_located_error(text, opening):
    try:
        outcome = parse_grammar(Text(opening + text)).patterns
    except InputError as error:
        outcome = error.place
    assert outcome


@given(grammars())
def test_round_trips_through_rules_and_through_a_pattern_file(grammar):
    assert rules(as_pcfg(grammar)) == {written(head, body): p for head, body, p in grammar}
    corpus = parse_grammar(Text(as_pcfg(grammar)))
    assert parse_patterns(Text(write_patterns(corpus))) == corpus
