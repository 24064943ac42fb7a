import json
import random
from math import log2
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from sp_reasoner.api import align
from sp_reasoner.base.errors import InputError
from sp_reasoner.corpus import Corpus, Pattern
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.reference import specific_shares
from sp_reasoner.search import bags
from tests.oracles.bags import every_bag_alignment

symbols = st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=4)
patterns = st.lists(st.builds(Pattern, symbols, st.integers(1, 100)), min_size=1, max_size=5)


def rows_of(ranked):
    return frozenset(frozenset(row.pattern.symbols) for row in ranked.alignment.rows)


def expected_reference(corpus, result):
    observed = set(result.new.symbols)
    costs, every = Costs(corpus, result.new), every_bag_alignment(corpus, observed)

    def covered(rows):
        return observed & set().union(*rows)

    cds = {r: 10 * sum(map(costs.symbol_bits, covered(r))) - bits for r, bits in every.items()}
    best = max(cds.values(), default=None)
    focus = covered(rows_of(result.best)) if result.best else None
    return best, {rows: bits for rows, bits in every.items() if covered(rows) == focus}


@given(patterns, symbols)
def test_the_search_equals_trying_every_set_in_every_order(patterns, new):
    corpus = Corpus(patterns)
    result = align(corpus, new, unordered=True)
    best_cd, reference = expected_reference(corpus, result)
    assert result.complete
    assert (result.best and result.best.cd) == approx(best_cd)
    assert {rows_of(each): each.code_bits for each in result.reference} == approx(reference)
    for each in result.reference:
        assert (each.specific == 0) == any(rows_of(each) < rows for rows in reference)


@given(patterns, symbols)
def test_a_narrow_search_is_complete_only_if_it_missed_nothing(patterns, new):
    narrow, wide = (align(Corpus(patterns), new, unordered=True, beam=b) for b in (1, 100))
    assert not narrow.complete or narrow.to_json() == wide.to_json()


@given(patterns, symbols, st.randoms(use_true_random=False))
def test_no_result_depends_on_any_order(patterns, new, rng):
    def mixed(items):
        return rng.sample(list(items), len(items))

    shuffled = Corpus(Pattern(mixed(each.symbols), each.frequency) for each in mixed(patterns))
    one = align(Corpus(patterns), new, unordered=True).to_json()
    assert align(shuffled, *mixed(new), unordered=True).to_json() == one


@given(patterns, symbols)
def test_the_steiner_tree_alone_finds_the_cheapest_cover(patterns, new):
    corpus = Corpus(patterns)
    known = set(new) & corpus.holding.keys()
    every = every_bag_alignment(corpus, known)
    covers = [bits for rows, bits in every.items() if known <= set().union(*rows)]
    with patch.multiple(bags, _FEW=0, _STEPS=10**6), patch.object(bags._Search, "_visit"):
        found = align(corpus, new, unordered=True, focus=sorted(known) or None).reference
    assert [each.code_bits for each in found[:1]] == approx(sorted(covers)[:1])


def illnesses(rng, count):
    signs = [f"s{n}" for n in range(count // 3)]
    weights = [1 / (n + 3) for n in range(len(signs))]
    return [
        Pattern([f"d{n}", *rng.choices(signs, weights, k=6)], 10 * rng.paretovariate(0.7))
        for n in range(count)
    ]


def test_a_pruned_search_keeps_the_best_and_ignores_order():
    rng = random.Random(3)
    old, signs = illnesses(rng, 300), ["s1", "s7", "s12", "s20", "s33", "s41", "s60"]
    narrow, wide = (align(Corpus(old), signs, unordered=True, beam=b) for b in (10, 40))
    assert not narrow.complete
    assert narrow.best.labels == wide.best.labels
    mixed = Corpus(Pattern(each.symbols[::-1], each.frequency) for each in rng.sample(old, 300))
    assert align(mixed, signs[::-1], unordered=True, beam=10).to_json() == narrow.to_json()


def test_a_b_chains_with_c_b():
    corpus = Corpus(["A B", "C B"])
    assert align(corpus, "A", unordered=True).symbols["C"] == approx(1 / 3)
    assert "C" not in align(corpus, "A").symbols


def test_arson_links_the_clues_through_fire_and_destroy(spr):
    clues = "accused petrol smoke the-barn"
    found = json.loads(spr("align", "arson-unordered", clues, "--unordered", "--json").stdout)
    best = found["alignments"][0]
    rows = {"fire smoke", "destroy fire", "fire matches petrol", "destroy the-barn"}
    assert {row["label"] for row in best["rows"]} == rows
    assert best["code_bits"] == approx(log2(3901 / 500 * 900 / 300 * 900 / 100 * 101 / 1))
    assert (found["coding"], found["complete"], best["left_over"]) == ("message", True, ["accused"])


@pytest.mark.parametrize(
    ("signs", "illness"),
    [("fever cough", "pneumonia"), ("itch cough", "asthma"), ("nausea fever", "gastroenteritis")],
)
def test_an_illness_inherits_from_two_classes(signs, illness):
    result = align("diagnosis", signs, unordered=True)
    assert illness in result.best.projection
    assert result.complete


def test_focus_and_max_rows_narrow_the_reference_set():
    focused = align("arson-unordered", "smoke petrol", unordered=True, focus="smoke")
    assert "petrol" not in focused.symbols
    assert focused.symbols["fire"] == approx(1)
    single = align(Corpus({"a x": 3, "y a": 1}), "a", unordered=True, max_rows=1)
    assert single.patterns == approx({"a x": 0.75, "a y": 0.25})
    assert specific_shares(single.found) == approx([0.75, 0.25])


def test_an_exploding_corpus_ends_and_says_so():
    rng = random.Random(0)
    corpus = Corpus([f"hub s{n} s{rng.randrange(1000)}" for n in range(1000)])
    result = align(corpus, [f"s{n}" for n in range(0, 1000, 10)], unordered=True, beam=5)
    assert not result.complete
    assert result.unexplained == ()


def test_sp61_cannot_score_bags():
    with pytest.raises(InputError, match="order"):
        align("arson-unordered", "smoke", unordered=True, coding="sp61")
