"""The beam search against exhaustive enumeration, and on corpora that explode."""

from contextlib import suppress
from itertools import product
from pathlib import Path
from random import Random

import pytest

from sp_reasoner.api import align
from sp_reasoner.corpus import Corpus, New, Pattern
from sp_reasoner.readings.sp61.legality import broken_rule
from sp_reasoner.results.alignments import Alignments
from sp_reasoner.search.beam import stages as beam
from sp_reasoner.search.beam.search import search_sp61
from sp_reasoner.search.beam.stages import search_patterns
from sp_reasoner.search.settings import Settings
from tests.oracles.alignments import (
    TooMany,
    every_alignment,
    random_case,
    reference_set,
    specific_shares,
)
from tests.oracles.hierarchies import deep_query

CASES = Path(__file__).parents[1] / "cases" / "patterns"


@pytest.fixture(scope="module")
def cases():
    """Old, New and every alignment, wherever there are few enough to list."""
    listed = []
    for random in map(Random, range(300)):
        old, pieces = random_case(random)
        with suppress(TooMany):
            every = every_alignment(old, pieces, most=1500)
            listed.append((Corpus(map(Pattern, old, old.values())), New(pieces), every))
    assert len(listed) > 150
    return listed


def ours(scored):
    return sorted(
        (
            tuple(sorted(row.pattern.symbols for row in each.alignment.rows)),
            tuple(sorted(each.alignment.covered)),
            round(each.cd, 6),
            round(each.code_bits, 6),
        )
        for each in scored
    )


def theirs(outcomes):
    return sorted((e.patterns, e.covered, round(e.cd, 6), round(e.code_bits, 6)) for e in outcomes)


def test_the_default_search_finds_the_exact_reference_set(cases):
    exact = [
        ours(search_patterns(old, new, Settings()).reference) == theirs(reference_set(every))
        for old, new, every in cases
    ]
    assert sum(exact) >= 0.99 * len(exact)


def test_align_never_says_complete_when_it_missed_a_member(cases):
    for old, new, every in cases:
        result = align(old, *new.pieces, coding="sp61")
        assert not result.complete or ours(result.found.reference) == theirs(reference_set(every))


def test_a_search_that_missed_a_member_never_says_complete(cases):
    missed = 0
    for old, new, every in cases:
        for width in None, 1:
            found = search_patterns(old, new, Settings(beam=width))
            if ours(found.reference) != theirs(reference_set(every)):
                missed += 1
                assert not found.complete
            assert not any(broken_rule(e.alignment) for e in [*found.reference, *found.others])
    assert missed, "a beam of 1 should be narrow enough to miss something"


def test_any_symbols_of_new_may_be_the_focus(cases):
    for old, new, every in cases:
        for covered in {each.covered for each in every[-1:]}:
            found = search_patterns(old, new, Settings(beam=200, focus=frozenset(covered)))
            assert ours(found.reference) == theirs(e for e in every if e.covered == covered)


@pytest.mark.parametrize("rows", [1, 2])
def test_the_number_of_rows_may_be_limited(cases, rows):
    for old, new, every in cases:
        found = search_patterns(old, new, Settings(max_rows=rows))
        small = [each for each in every if len(each.patterns) <= rows]
        assert ours(found.reference) == theirs(reference_set(small))


def test_specific_probabilities_drop_what_deleting_rows_gives(cases):
    for old, new, every in cases:
        result = Alignments(old, new, "sp61", search_patterns(old, new, Settings()))
        expected = specific_shares(reference_set(every))
        assert sorted(each.specific for each in result.reference) == pytest.approx(sorted(expected))


def test_a_row_that_takes_over_a_hit_still_makes_an_alignment_more_specific():
    result = align(["g d e", "e d d"], "d d", coding="sp61")
    assert {len(each.labels): each.specific for each in result.reference} == {1: 0, 2: 1}


def test_the_order_of_old_changes_nothing(cases):
    for old, new, _ in cases:
        forward, backward = (
            Alignments(each, new, "sp61", search_patterns(each, new, Settings()))
            for each in (old, Corpus(reversed(old.patterns)))
        )
        assert [e.projection for e in forward.reference] == [
            e.projection for e in backward.reference
        ]


EXPLOSIONS = {
    "cycles": (["a b", "b c", "c a", "b a", "a c"], ["a b c a"]),
    "recursion": (["S 1 S #S S #S #S", "S 2 a #S"], ["a " * 12]),
    "near-identical patterns": ([f"a b x{n} c d e" for n in range(1000)], ["a b c d e"]),
    "one symbol repeated": (["a a", "a a a", "a b"], ["a " * 200]),
    "the longest New": (["a a", "a a a", "a b"], ["a " * 10_000]),
    "many pieces": (["a a a b", "a b"], ["a"] * 200),
}


@pytest.mark.parametrize("name", EXPLOSIONS)
def test_a_corpus_that_explodes_ends_and_says_so(name, monkeypatch):
    monkeypatch.setattr(beam, "WORK", beam.WORK // 10)
    old, new = Corpus(EXPLOSIONS[name][0]), New(EXPLOSIONS[name][1])
    result = Alignments(old, new, "sp61", search_patterns(old, new, Settings()))
    assert result.to_json()["complete"] is False
    assert sum(each.relative for each in result.reference) == pytest.approx(1)
    assert "pruned" in str(result)


@pytest.mark.parametrize("named", [True, False])
def test_every_case_of_a_flat_corpus_that_fits_is_found(named, monkeypatch):
    monkeypatch.setattr(beam, "WORK", beam.WORK // 10)
    random = Random(0)
    rows = [[f"v{at}={random.randint(0, 1)}" for at in range(14)] for _ in range(3000)]
    old = Corpus([f"case{number}"] * named + row for number, row in enumerate(rows))
    found = search_patterns(old, New(["v9=1", "v2=0"]), Settings())
    single = [e.alignment.projection for e in found.reference if len(e.alignment.rows) == 1]
    assert set(single) == {e.symbols for e in old.patterns if {"v9=1", "v2=0"} <= set(e.symbols)}
    assert found.complete == named


def test_a_thousand_rival_causes_are_all_found():
    old = Corpus({"alarm call": 1} | {f"cause{n} alarm": n + 1 for n in range(1000)})
    found = search_patterns(old, New(["call"]), Settings())
    assert (len(found.reference), found.complete) == (1001, True)


def test_a_long_chain_of_inferences_is_followed_to_its_end():
    old = Corpus([f"s{n} s{n + 1}" for n in range(60)])
    found = search_patterns(old, New(["s0 s60"]), Settings())
    assert (len(found.reference[0].alignment.rows), found.complete) == (60, True)


def test_an_attribute_is_found_at_the_foot_of_a_deep_hierarchy(monkeypatch):
    monkeypatch.setattr(beam, "WORK", beam.WORK // 5)
    depth = 9
    slots = " ".join(f"f{level} #f{level}" for level in range(1, depth + 1))
    old = [f"c description name #name {slots} #description #c"]
    for level in range(1, depth + 1):
        for path in map("".join, product("01", repeat=level)):
            parent, own = "c" + path[:-1], "c" + path
            value = f"f{level} v{path} #f{level}"
            old.append(f"{parent} {own} description {value} #description #{own} #{parent}")
    new = New([f"description name #name v{'1' * depth} #description"])
    best = search_patterns(Corpus(old), new, Settings()).reference[0].alignment
    assert (len(best.rows), best.unexplained) == (depth + 1, ())


def test_a_deep_query_of_a_hierarchy_is_followed_down():
    result = align(CASES / "taxo50_0.sp", "description v3_8 v4_0 v5_0 #description", coding="sp61")
    assert (len(result.best.labels), round(result.best.cd, 1)) == (7, 414.7)


@pytest.mark.parametrize("seed", range(12))
def test_no_known_symbol_of_a_deep_query_is_left_over(seed):
    old, new = deep_query(Random(seed), classes=60)
    assert align(old, new, coding="sp61").unexplained == ()


def test_the_beam_is_not_settled_while_a_known_symbol_is_unmatched(monkeypatch):
    monkeypatch.setattr(beam, "WORK", beam.WORK // 10)
    result = align(
        [*(f"x{n} x{n + 1}" for n in range(9)), "x9 x0", "x1 x5", "x5 x1", "y z"],
        "x1 x5 z y",
        coding="sp61",
    )
    assert result.unexplained
    assert "reached its bound on work" in result.found.caveat


def test_a_cycle_ends_the_search_early_and_keeps_the_direct_route():
    result = align(CASES / "route_small.sp", "A D", coding="sp61")
    assert ["A B", "B C", "C D"] in [each.labels for each in result.alignments[:8]]
    assert len(result.reference) < 1000
    assert "goes round a cycle" in result.found.caveat


def notes(old, new, **options):
    return search_sp61(Corpus(old), New([new]), Settings(**options)).notes


def test_a_note_says_why_a_symbol_is_left_over():
    assert notes(["fire smoke"], "smoke ash") == ["In no pattern: ash"]
    assert notes(["fire smoke ash"], "ash smoke") == [
        "smoke is left over: [fire smoke ash] holds it, but New has it in another order."
    ]
    assert notes(["fire smoke", "clouds rain"], "rain smoke") == [
        "smoke is left over: [fire smoke] holds it, but cannot join the best alignment: "
        "no row says whether fire or clouds comes first."
    ]
    assert notes(["x a", "c y"], "a c", cost_factor=0.1) == [
        "a is left over: [x a] could match it, but the CD would then be -3.85."
    ]
    assert notes(["x a", "c y"], "a c") == []


def test_a_note_names_a_related_pattern_that_cannot_join():
    assert notes(["fire smoke", "fire heat"], "smoke") == [
        "[fire heat] shares a symbol, but cannot join the best alignment: "
        "no row says whether heat or smoke comes first."
    ]
    assert "'no redundant row'" in notes(["a b c", "a b"], "c")[0]
    assert notes(["S N #N runs #S", "N 0 john #N", "N 1 sue #N"], "john runs") == []


def test_the_beam_that_the_warning_names_completes_the_search():
    pruned = align("john-runs", "j o h n r u n s")
    assert "--beam 1000 " in pruned.found.caveat
    assert align("john-runs", "j o h n r u n s", beam=1000).complete


def test_unrelated_patterns_are_never_looked_at():
    old = Corpus(["alarm call", "burglary alarm", *(f"x{n} y{n}" for n in range(100))])
    object.__setattr__(old, "patterns", old.patterns[:2])  # touching any other is an IndexError
    assert len(search_patterns(old, New(["call"]), Settings()).reference) == 2
