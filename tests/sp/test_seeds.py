"""Nested patterns under `sp61`, where the chart proposes parses to the beam."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_reasoner.api import align, load_corpus
from sp_reasoner.corpus import Corpus, New, Pattern
from sp_reasoner.formats.loading import parse_corpus
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.sp61.coding import sp61_bits
from sp_reasoner.search.beam.stages import search_patterns
from sp_reasoner.search.chart.parser import parser_of
from sp_reasoner.search.chart.seeds import whole_trees
from sp_reasoner.search.chart.sentence import Sentence
from sp_reasoner.search.settings import Settings
from tests.oracles.parses import grammars, written


def in_angle_brackets(corpus):
    def restyled(symbols):
        for symbol in symbols:
            yield from ["<", symbol] if "#" + symbol in symbols else [symbol]

    return Corpus(
        Pattern([">" if x[0] == "#" else x for x in restyled(each.symbols)], each.frequency)
        for each in corpus.patterns
    )


@given(grammars(), st.booleans(), st.integers(1, 2**6 - 1))
@settings(max_examples=25)
def test_the_chart_ranks_parses_as_the_scorer_does(rules, angled, seed):
    rules = [("S", "SS"), ("S", "AB"), ("S", "b"), ("B", "a"), *rules]
    text = "\n".join(written(*rule[:2]) for rule in rules)
    corpus = Corpus(parse_corpus(text, format="grammar").patterns)
    corpus = in_angle_brackets(corpus) if angled else corpus
    new = New([["ab"[seed >> at & 1] for at in range(6)]])
    costs = Costs(corpus, new)
    trees = whole_trees(Sentence.of(parser_of(corpus), new, Settings()), costs)
    bits = [sp61_bits(tree.alignment, costs) for tree in trees]
    assert len(bits) > 1
    assert bits == pytest.approx(sorted(bits))


@pytest.mark.parametrize("style", ["grammar", "hash", "angle"])
def test_a_long_sentence_is_parsed_and_its_code_read_back(style, data):
    corpus = load_corpus(data / "grammars" / "generated.pcfg")
    if style != "grammar":
        corpus = in_angle_brackets(corpus) if style == "angle" else Corpus(corpus.patterns)
    lines = (data / "grammars" / "generated_sentences.txt").read_text().splitlines()
    parsed = align(corpus, max(lines, key=len), coding="sp61").best
    assert parsed.alignment.unexplained == ()
    assert align(corpus, parsed.code, coding="sp61").best.projection == parsed.projection


def test_a_code_is_decoded_where_an_empty_slot_ranks_higher():
    code = align("ambiguity", "fruit flies like a banana", coding="sp61").best.code
    assert "code of (S (A fruit) (N flies) (V like)" in str(align("ambiguity", code, coding="sp61"))


@pytest.mark.parametrize("others", [0, 40])
def test_a_class_that_new_spells_out_does_not_hide_its_rivals(others):
    classes = {"bird name #name canfly #bird": 80, "bat name #name canfly fur #bat": 20}
    names = {f"name {n} {name} #name": 1 for n, name in enumerate(["Tweety", *range(others + 1)])}
    assert align(classes | names, "Tweety canfly", coding="sp61").symbols["fur"] > 0


@pytest.mark.parametrize(
    ("name", "new", "tree"),
    [
        ("john-runs", "j o h n r u n s", "(S (N j o h n) (V r u n s))"),
        ("brackets", "j o h n r u n s", "(S (N j o h n) (V r u n s))"),
        ("agreement", "the dogs bark", "(S (NP (D the) (N dogs)) (V bark))"),
    ],
)
def test_the_chart_adds_only_a_tree_to_what_the_beam_finds(name, new, tree):
    result = align(name, new, coding="sp61")
    alone = search_patterns(load_corpus(name), New([new]), Settings())
    assert result.best.details["tree"] == tree
    assert [each.cd for each in result.reference] == pytest.approx(
        [each.cd for each in alone.reference]
    )


def test_top_changes_no_probability():
    new = "the old man saw a dog on the hill with a small telescope on the hill"
    one, many = (align("telescope", new, top=top, coding="sp61") for top in (1, 100))
    assert (one.best, one.symbols, one.complete) == (many.best, many.symbols, False)


def test_a_cycle_that_costs_nothing_still_gives_probabilities():
    result = align(["< S < S > >", "< S 1 a < S > >", "< S 2 >"], "a " * 13, coding="sp61")
    assert sum(each.relative for each in result.reference) == pytest.approx(1)
    assert (result.unexplained, result.complete) == ((), False)


def test_unrelated_patterns_are_not_read_as_rules():
    unrelated = [f"p{n} u{n} u{n + 1} #p{n}" for n in range(2000)]
    corpus = Corpus([*unrelated, *load_corpus("john-runs").patterns])
    best = align(corpus, "j o h n r u n s", coding="sp61").best
    assert best.details["tree"] == "(S (N j o h n) (V r u n s))"


def test_agreement_applies_on_top_of_a_long_parse():
    patterns = [*load_corpus("agreement").patterns, "NP and NP #NP + NP #NP #NP"]
    best = align(Corpus(patterns), "the dogs + " * 12 + "the cats bark", coding="sp61").best
    assert best.alignment.unexplained == ()
    assert "Num PL ; Np Vp" in best.labels
    assert best.details["tree"].endswith("(V bark))")
