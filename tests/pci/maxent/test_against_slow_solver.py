"""Generated knowledge bases, solved again over all worlds in exact and 60-digit arithmetic."""

from fractions import Fraction
from math import log2
from random import Random

import numpy as np
import pytest
from attrs import evolve

from pci_bridge.api.maxent import check, fit
from pci_bridge.maxent.consistency import simplex, zeros
from pci_bridge.maxent.consistency.conflict import Conflicting
from pci_bridge.maxent.fit import dual
from tests.oracles.maxent import (
    SlowModel,
    random_ground_query,
    random_propositional_base,
    with_intervals,
)
from tests.oracles.relational import random_base, random_query


def assert_same_answers(model, slow, queries, with_bounds=True):
    for query in queries:
        found, expected = model.probability(query), slow.probability(query)
        assert found == (expected if expected in (0, None) else pytest.approx(expected, abs=1e-8))
        if with_bounds:
            assert model.bounds(query) == pytest.approx(slow.bounds(query), abs=1e-8)


def compare(base, semantics, queries):
    """Which kind of case it was, once the two solvers have agreed on it."""

    def consistent(conditionals):
        return SlowModel(evolve(base, conditionals=conditionals), semantics).consistent

    slow = SlowModel(base, semantics)
    try:
        model = fit(base, semantics)
    except Conflicting as error:
        members = error.conflicts[0].conditionals
        assert not consistent(members)
        assert all(consistent(members[:at] + members[at + 1 :]) for at in range(len(members)))
        return "inconsistent"
    assert slow.consistent
    assert_same_answers(model, slow, queries)
    entropy = -sum(p * log2(p) for p in slow.distribution if p)
    assert model.entropy_bits == pytest.approx(entropy, abs=1e-8)
    return "forced zeros" if model.solution.proofs else "plain"


@pytest.mark.parametrize("intervals", [0, 3])
@pytest.mark.parametrize(("route", "count"), [("few rows", 120), ("many rows", 60)])
def test_propositional(monkeypatch, route, count, intervals):
    if route == "many rows":  # conjugate gradients and HiGHS, on cases small enough to check
        monkeypatch.setattr(dual.Dual, "dense", False)
        monkeypatch.setattr(zeros, "EXACT_ROWS", 2)
        monkeypatch.setattr(simplex, "EXACT_ROWS", 2)
    kinds = set()
    for rng in map(Random, range(count // (1 + 2 * bool(intervals)))):
        base = with_intervals(rng, random_propositional_base(rng), intervals)
        queries = [random_ground_query(rng, base.signature) for _ in range(2)]
        kinds.add(compare(base, "aggregating", queries))
    assert kinds == {"inconsistent", "forced zeros", "plain"}


@pytest.mark.parametrize("intervals", [0, 1])
@pytest.mark.parametrize("semantics", ["grounding", "aggregating"])
def test_relational(semantics, intervals):
    kinds = set()
    for rng in map(Random, range(14 if intervals else 25)):
        base = with_intervals(rng, random_base(rng, worlds=2**6), intervals)
        queries = [random_query(rng, base.signature, variables) for variables in (0, 2)]
        kinds.add(compare(base, semantics, queries))
    assert kinds >= {"inconsistent", "plain"}


def test_update_has_least_relative_entropy():
    verdicts = []
    for rng in map(Random, range(60)):
        whole = random_propositional_base(rng)
        old = evolve(whole, conditionals=whole.conditionals[1:])
        news = random_ground_query(rng, whole.signature).stating(Fraction(rng.randint(0, 5), 5))
        new = evolve(whole, conditionals=[whole.conditionals[0], news][rng.randint(0, 1) :])
        new = with_intervals(rng, new, rng.randint(0, 2))
        if not (prior := SlowModel(old)).consistent:
            continue
        slow = SlowModel(new, prior=prior)
        verdicts.append(slow.consistent)
        if slow.consistent:
            queries = [random_ground_query(rng, whole.signature) for _ in range(2)]
            assert_same_answers(fit(old, update=new), slow, queries)
        else:
            with pytest.raises(Conflicting):
                fit(old, update=new)
    assert set(verdicts) == {True, False}


def test_a_conflict_ends_just_where_its_ranges_say():
    kinds = set()
    for rng in map(Random, range(70)):
        base = with_intervals(rng, random_propositional_base(rng), rng.randint(0, 2))
        conflict = check(base).conflict
        for culprit in conflict:
            rest = [each.conditional for each in conflict if each is not culprit]
            allowed = culprit.allowed
            kinds.add(allowed is None)
            for tried in (Fraction(n, 7) for n in (0, 2, 5, 7)):
                repaired = evolve(base, conditionals=[*rest, culprit.conditional.stating(tried)])
                inside = allowed is not None and (
                    allowed.lower < float(tried) < allowed.upper
                    or (float(tried) == allowed.lower and not allowed.lower_open)
                    or (float(tried) == allowed.upper and not allowed.upper_open)
                )
                assert SlowModel(repaired).consistent == inside
    assert kinds == {True, False}


def test_factors_multiply_to_the_model():
    model = fit("misanthrope")
    atoms, factors = model.factors()
    worlds = np.indices([2] * len(atoms)).reshape(len(atoms), -1)
    weights = np.exp(sum(each.log_table[tuple(worlds[list(each.scope)])] for each in factors))
    liked = worlds[list(map(str, atoms)).index("likes(b,c)")] == 1
    assert weights[liked].sum() / weights.sum() == pytest.approx(0.64220609, abs=1e-8)
