"""The `message` reading, against a listing of all occasions."""

import random
from itertools import combinations, pairwise, permutations
from math import log2, prod

import pytest
from pytest import approx  # noqa: PT013

from sp_reasoner import Corpus, Pattern, align
from sp_reasoner.readings.message.occasions import occasions_of
from sp_reasoner.search.occasions.linked import Linked
from tests.oracles import listing

KINDS = [listing.case_list, listing.causal_links, listing.decision_tree, listing.hierarchy]
UNRELATED = {("X", "1", "X", "#X", "u", "#X"): 7, ("X", "2", "t", "#X"): 9, ("p", "q"): 10**9}
UNRELATED |= {("q", "p"): 5} | {(f"u{n}", f"v{n}"): 1 for n in range(40)}


def corpus_of(old):
    return Corpus([Pattern(symbols, frequency) for symbols, frequency in old.items()])


def questions(kind, count):
    """A corpus, its occasions, and some symbols of one of them: apart, or in their order."""
    for seed in range(count):
        rng = random.Random(seed)
        old = kind(rng)
        occasions = list(listing.every_occasion(old))
        for _ in range(3):
            seen = [each for each in rng.choice(occasions)[3] if each[0] != "#"]
            places = sorted(rng.sample(range(len(seen)), min(len(seen), rng.randint(1, 4))))
            symbols = [seen[at] for at in places]
            has_order = kind in (listing.decision_tree, listing.case_list, listing.nested)
            together = has_order and rng.random() < 0.7
            yield rng, old, occasions, [symbols] if together else [[each] for each in symbols]


def is_drawn_legally(ranked):
    alignment = ranked.alignment
    return (
        all(a < b for row in alignment.rows for a, b in pairwise(row.columns))
        and all(
            alignment.projection[column] == symbol
            for row in alignment.rows
            for column, symbol in zip(row.columns, row.pattern.symbols, strict=True)
        )
        and all(alignment.projection[c] == alignment.new.symbols[at] for at, c in alignment.hits)
    )


@pytest.mark.parametrize("kind", KINDS)
def test_probabilities_are_those_of_a_listing_of_all_occasions(kind):
    for _, old, occasions, pieces in questions(kind, 60):
        result = align(corpus_of(old), *pieces)
        assert (result.complete, result.unexplained, result.starts) == (True, (), 1)
        assert result.symbols == approx(listing.posterior(occasions, pieces), abs=1e-9)
        assert sum(each.relative for each in result.alignments) == approx(1, abs=1e-9)
        assert all(map(is_drawn_legally, result.alignments))
        assert len(result.best.alignment.covered) == len(result.new.symbols)


@pytest.mark.parametrize("kind", [listing.case_list, listing.causal_links])
def test_so_are_those_of_bags(kind):
    for rng, old, _, pieces in questions(kind, 30):
        symbols = [symbol for piece in pieces for symbol in piece]
        expected = listing.posterior(listing.every_occasion(old, True), [[s] for s in symbols])
        mixed = {(p[0], *rng.sample(p[1:], len(p) - 1)): f for p, f in old.items()}
        result = align(corpus_of(mixed), symbols[::-1], unordered=True)
        assert result.symbols == approx(expected, abs=1e-9)
        assert all(map(is_drawn_legally, result.alignments))


def test_where_the_counts_add_up_each_pattern_occurs_as_often_as_it_says():
    for seed in range(20):
        old = listing.decision_tree(random.Random(seed))
        expected = {" ".join(symbols): f / old["Start", "q0"] for symbols, f in old.items()}
        assert align(corpus_of(old), "Start").patterns == approx(expected)


def test_nested_patterns_give_the_posterior_unless_a_word_can_come_in_two_ways():
    exact = 0
    for _, old, occasions, pieces in questions(listing.nested, 80):
        result = align(corpus_of(old), *pieces)
        assert (result.complete, result.unexplained, result.starts) == (True, (), 1)
        assert all(map(is_drawn_legally, result.alignments[:5]))
        if not result.overlaps:
            exact += 1
            assert result.symbols == approx(listing.posterior(occasions, pieces), abs=1e-9)
    assert exact > 100


def test_of_a_noisy_new_the_part_that_is_worth_most_is_covered():
    noisy = 0
    for seed in range(300):
        rng = random.Random(seed)
        old, new = listing.nested(rng), rng.choices("xyzw?", k=rng.randint(2, 6))
        occasions = list(listing.every_occasion(old))
        if {each[1] for each in occasions} != {"S"} or not (
            result := align(corpus_of(old), new)
        ).best:
            continue
        linked = Linked(occasions_of(result.corpus), result.new)
        worth = [1 + bits for bits in linked.symbol_bits]
        subsets = (own for size in range(7) for own in combinations(range(len(new)), size))
        possible = [
            own for own in subsets if listing.posterior(occasions, [[new[at] for at in own]])
        ]
        covered = tuple(sorted(result.best.alignment.covered))
        assert covered in possible
        most = max(sum(worth[at] for at in own) for own in possible)
        assert sum(worth[at] for at in covered) == approx(most, abs=0.01)
        noisy += len(covered) < len(new)
    assert noisy > 30


def test_several_starts_count_each_set_of_rows_once():
    several = 0
    for seed in range(120):
        rng = random.Random(seed)
        old = listing.case_list(rng)
        new = set(rng.sample(sorted({s for p in old for s in p[1:]}), 2))
        new |= {rng.choice(p[1:]) for p in rng.sample(list(old), 2)} | {rng.choice(list(old))[1]}
        sets = (rows for size in range(1, 5) for rows in combinations(old, size))
        covers = [r for r in sets if new <= set().union(*r) and len({p[0] for p in r}) == len(r)]
        if covers:
            weights = {r: prod(map(old.get, r)) for r in covers if len(r) == len(covers[0])}
            expected = {
                " ".join(p): sum(w for r, w in weights.items() if p in r) / sum(weights.values())
                for p in set().union(*weights)
            }
            for pieces in [[each] for each in new], [sorted(new)]:
                result = align(corpus_of(old), *pieces)
                assert (result.starts, result.patterns) == (len(covers[0]), approx(expected))
            several += len(covers[0]) > 1
    assert several > 40


def roads(rng, towns):
    pairs = rng.sample(list(permutations(range(towns), 2)), 2 * towns)
    return {("go", "t0"): 5} | {(f"t{a}", f"t{b}"): rng.randint(1, 9) for a, b in pairs}


def test_in_a_cycle_the_explanations_are_the_paths_that_do_not_cross_themselves():
    for seed in range(40):
        old = roads(random.Random(seed), 6)
        paths, found = [["t0"]], []
        for path in paths:
            found += [path] * (path[-1] == "t5")
            paths += [[*path, b] for a, b in old if a == path[-1] != "t5" and b not in path]
        result = align(corpus_of(old), "go t5", focus="go t5", top=1000, max_rows=99)
        listed = [each.details["patterns"] for each in result.alignments if result.starts == 1]
        assert sorted(listed) == sorted([" ".join(p) for p in pairwise(["go", *f])] for f in found)


@pytest.mark.parametrize("kind", [*KINDS, listing.nested, lambda rng: roads(rng, 5)])
def test_a_complete_answer_does_not_move(kind):
    for seed in range(12):
        rng = random.Random(seed)
        old = kind(rng)
        new = rng.sample(sorted({s for p in old for s in p if s[0] != "#"}), 3)
        pieces = [new] if seed % 2 else [[each] for each in new]
        plain = align(corpus_of(old), *pieces)
        shuffled = dict(rng.sample(list(old.items()), len(old)))
        for other in (
            align(corpus_of(old), *pieces, beam=1000),
            align(corpus_of(old), *pieces, max_rows=1000, top=2, memory_gb=1),
            align(corpus_of(shuffled), *pieces),
            align(corpus_of(UNRELATED | old), *pieces),
            align(corpus_of({p: f * 0.037 for p, f in old.items()}), *pieces),
        ):
            assert (other.complete, other.unexplained) == (True, plain.unexplained)
            assert other.symbols == approx(plain.symbols, abs=1e-9)
            assert (other.best.cd, other.best.labels) == (approx(plain.best.cd), plain.best.labels)


def grid(side):
    steps = [((x, y), (x + a, y + 1 - a)) for x in range(side) for y in range(side) for a in (0, 1)]
    names = [[f"t{x}_{y}" for x, y in step] for step in steps if max(step[1]) < side]
    return Corpus([*names, *(each[::-1] for each in names), ["go", "t0_0"]])


def test_a_cycle_with_too_many_paths_is_pruned_to_the_shortest_and_says_so():
    narrow, wide = (align(grid(4), "go t3_3", beam=beam) for beam in (1, 100))
    assert (narrow.complete, wide.complete) == (False, True)
    assert (narrow.to_json()["explanations"], wide.to_json()["explanations"]) == (20, 184)
    assert narrow.best.code_bits == approx(wide.best.code_bits)
    assert "pruned" in str(narrow)


def test_too_many_ways_to_share_new_among_starts_are_pruned_and_say_so():
    rng = random.Random(0)
    old = Corpus([[f"d{n}", *rng.sample([f"s{k}" for k in range(60)], 6)] for n in range(150)])
    result = align(old, [f"s{k}" for k in range(40)], unordered=True, beam=10)
    assert (result.complete, result.unexplained) == (False, ())
    assert "pruned" in str(result)


def test_a_long_chain_neither_overflows_the_stack_nor_underflows():
    old = {f"c{n} go c{n + 1}": 1 for n in range(1500)} | {
        f"c{n} stop here": 1 for n in range(1500)
    }
    result = align(old, "c0 c1500")
    assert (result.symbols["c700"], result.best.absolute) == (1, 0)
    assert result.best.code_bits == approx(1500 + log2(1501 / 2))


def test_no_number_of_starts_leaves_part_of_new_over():
    effects = [f"effect{n}" for n in range(210)]
    result = align([f"cause_of_{each} {each}" for each in effects], *effects)
    assert (result.starts, result.unexplained) == (210, ())
