"""Each operation of the lifted counter, against a list of all worlds."""

from random import Random

import numpy as np
import pytest

from pci_bridge.api.knowledge import parse_knowledge
from pci_bridge.maxent.backends.lifted import layers
from pci_bridge.maxent.backends.lifted.counter import Obstacle, plan_lifted
from tests.oracles.relational import Worlds, random_base, random_query


class Case:
    def __init__(self, seed):
        self.rng, plan = Random(seed), None
        while plan is None or isinstance(plan, Obstacle):
            self.base = random_base(self.rng)
            plan = plan_lifted(self.base.signature, self.base.conditionals, 1)
        self.counter = plan.build()
        self.worlds = Worlds(self.base.signature)
        self.allowed = self.worlds.allowed(self.base.conditionals)
        self.counts = np.stack([self.worlds.counts(row) for row in self.base.conditionals], axis=1)
        self.normal = np.random.default_rng(seed).normal

    def scores(self, weights):
        return np.tensordot(weights, self.counts, 2)

    def check(self, counter, allowed, spread=1):
        weights = self.normal(size=self.counts.shape[:2], scale=spread)
        distribution = counter.weigh(weights)
        scores = np.where(allowed, self.scores(weights), -np.inf)
        log_z = np.logaddexp.reduce(scores)
        assert distribution.log_z == pytest.approx(log_z, abs=1e-9)
        if not allowed.any():
            return
        with np.errstate(divide="ignore"):
            log_terms = np.log(self.counts) + scores - log_z
            query = random_query(self.rng, self.base.signature, variables=0)
            log_odds = np.logaddexp.reduce(np.log(self.worlds.counts(query)) + scores - log_z, 1)
        log_counts = np.logaddexp.reduce(log_terms, axis=2)
        assert distribution.log_counts == pytest.approx(log_counts, abs=1e-9)
        assert distribution.log_odds(query) == pytest.approx(tuple(log_odds), abs=1e-9)

        biased = np.exp(log_terms - np.nan_to_num(log_counts, neginf=0)[..., None])
        directions = self.normal(size=(2, *weights.shape))
        for direction, slopes in zip(directions, distribution.slopes(directions), strict=True):
            change = self.scores(direction) - self.scores(direction) @ np.exp(scores - log_z)
            assert slopes == pytest.approx(biased @ change, abs=1e-9)


def check_sums(seed, spread=1):
    case = Case(seed)
    case.check(case.counter, case.allowed, spread)


def check_maxima(seed):
    case = Case(seed)
    if not case.allowed.any():
        return check_sums(seed)
    whole = case.normal(size=case.counts.shape[:2]).round()  # whole numbers make ties
    best = case.allowed & (case.scores(whole) == case.scores(whole)[case.allowed].max())
    heaviest = case.counter.heaviest(whole / 10)
    assert (case.counts[..., best] == heaviest[..., None]).all(axis=(0, 1)).any()
    return case.check(case.counter.face(whole / 10), best)


@pytest.mark.parametrize("seed", range(80))
def test_sums_match_enumeration(seed):
    check_sums(seed)


@pytest.mark.parametrize("seed", range(200, 260))
def test_pruned_sums_of_very_unequal_terms_match_enumeration(seed, monkeypatch):
    monkeypatch.setattr(layers, "_SMALL", 0)
    check_sums(seed, spread=300)


@pytest.mark.parametrize("seed", range(100, 150))
def test_heaviest_worlds_match_enumeration(seed):
    check_maxima(seed)


def plan(conditionals, size=1000):
    base = parse_knowledge(
        f"signature S = {{a}}[{size}] T = {{t}}[{size}] p(S) q(S) k(T) r(S,S) l(S,T)"
        f" conditionals {conditionals}"
    )
    return plan_lifted(base.signature, base.conditionals, 4)


@pytest.mark.parametrize(
    ("conditionals", "degree"),
    [
        ("(r(X,Y) | r(Y,X))[0.9]", 0),
        ("(r(X,Y) | p(X), q(X))[0.9]", 0),  # a pair looks at one of its individuals only
        ("(r(X,Y) | p(X), q(X), p(Y), q(Y))[0.9]", 1),  # four states merge into two cells
        ("(l(X,Y) | p(X), k(Y))[0.9]", 1),  # one sort is summed in closed form
        ("(r(X,Y) | p(X), q(Y))[0.9] (p(X) | q(X))[1]", 2),  # one of four cells is forbidden
        ("(r(X,Y) | p(X), q(Y))[0.9]", 3),
    ],
)
def test_cost_grows_with_the_cells_that_must_be_counted(conditionals, degree):
    growth = plan(conditionals, 100_000).cost / plan(conditionals, 10_000).cost
    assert growth == pytest.approx(10**degree, rel=0.05)


def test_three_variables_are_an_obstacle():
    obstacle = plan("(p(X))[0.1] (r(X,Z) | r(X,Y), r(Y,Z))[0.9]")
    assert "more than two variables" in str(obstacle)


def test_counts_far_below_the_smallest_float_are_exact():
    counter = plan("(p(X) | p(Y))[0.5] <X != Y> (p(X))[0.5]").build()
    log_counts = counter.weigh(np.array([[0, -2000.0], [0, 0]])).log_counts
    assert log_counts[0] == pytest.approx(
        [np.log(1000 * 999) - 4000, np.log(1000) - 2000], abs=1e-9
    )


@pytest.mark.parametrize("seed", range(300, 330))
def test_the_sparse_form_of_long_layers_matches_enumeration(seed, monkeypatch):
    monkeypatch.setattr(layers, "_LONG", 1)
    check_sums(seed, spread=300 if seed % 2 else 1)
    check_maxima(seed)
