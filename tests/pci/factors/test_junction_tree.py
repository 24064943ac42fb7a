import pickle
from itertools import combinations, islice

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pci_bridge.factors import tree as tree_module
from pci_bridge.factors.elimination import TooWide, plan_cliques
from pci_bridge.factors.formulas import log_probability
from pci_bridge.factors.propagation import propagate
from pci_bridge.factors.queries import (
    Factor,
    best_cells,
    likeliest_worlds,
    log_joint,
    row_posteriors,
)
from pci_bridge.factors.tree import junction_tree
from pci_bridge.logic.formulas import Atom, Is, Or
from pci_bridge.logic.signature import Predicate, Signature
from tests.oracles.factors import flat, marginal, random_factors, world_scores

SEEDS = range(40)


@pytest.fixture(params=["batched", "broadcast"])
def _either_step(request, monkeypatch):
    """Small problems reach the code for large cliques when the threshold is lowered."""
    if request.param == "broadcast":
        monkeypatch.setattr(tree_module, "LARGE", 4)


def possible_problems(**options):
    for seed in SEEDS:
        cardinalities, factors = random_factors(seed, **options)
        scores = world_scores(cardinalities, factors)
        if scores.max() > -np.inf:
            yield junction_tree(cardinalities, [each.scope for each in factors]), factors, scores


def grid(side):
    cells = np.arange(side * side).reshape(side, side).tolist()
    lines = [*cells, *zip(*cells, strict=True)]
    return [2] * side**2, [(line[at], line[at + 1]) for line in lines for at in range(side - 1)]


@pytest.mark.usefixtures("_either_step")
@pytest.mark.parametrize("spread", [1, 1000])
def test_marginals_match_enumeration(spread):
    for tree, factors, scores in possible_problems(variables=8, spread=spread):
        found, log_z = propagate(tree, flat(factors)), marginal(scores, ())
        expected = flat(Factor(f.scope, marginal(scores, f.scope) - log_z) for f in factors)
        assert found.log_z == pytest.approx(log_z, abs=1e-9)
        assert_allclose(found.marginals, np.exp(expected), atol=1e-11)
        assert_allclose(found.log_marginals, expected, atol=1e-9)
        for clique, table in zip(tree.cliques, found.log_clique_marginals(), strict=True):
            assert_allclose(table, marginal(scores, clique.variables).ravel() - log_z, atol=1e-9)


@pytest.mark.usefixtures("_either_step")
def test_covariance_matches_enumeration():
    random = np.random.default_rng(0)
    for tree, factors, scores in possible_problems():
        weights = np.exp(scores - marginal(scores, ()))
        direction = [Factor(f.scope, random.normal(size=f.log_table.shape)) for f in factors]
        sums = world_scores(scores.shape, direction)
        centred = weights * (sums - (weights * sums).sum())
        expected = flat(Factor(f.scope, marginal(centred, f.scope, np.add)) for f in factors)
        found = propagate(tree, flat(factors))
        assert_allclose(found.covariance(flat(direction)), expected, atol=1e-12)
        both = found.covariance(np.outer([1, -2], flat(direction)))
        assert_allclose(both, np.outer([1, -2], expected), atol=1e-12)


@pytest.mark.usefixtures("_either_step")
def test_worlds_come_best_first_and_each_once():
    for tree, factors, scores in possible_problems(variables=5):
        found = list(likeliest_worlds(tree, flat(factors)))
        assert_allclose([score for score, _ in found], -np.sort(-scores[scores > -np.inf]))
        assert_allclose([score for score, _ in found], [scores[world] for _, world in found])
        assert len({world for _, world in found}) == len(found)
        through = flat(Factor(f.scope, marginal(scores, f.scope, np.maximum)) for f in factors)
        assert_allclose(best_cells(tree, flat(factors)), through, atol=1e-12)


def test_joint_across_cliques():
    random = np.random.default_rng(0)
    for tree, factors, scores in possible_problems(variables=8, spread=500):
        scope = tuple(random.permutation(scores.ndim)[:3].tolist())
        expected = marginal(scores, scope) - marginal(scores, ())
        assert_allclose(log_joint(propagate(tree, flat(factors)), scope), expected, atol=1e-9)


@pytest.mark.usefixtures("_either_step")
def test_rows_of_evidence_with_gaps():
    random = np.random.default_rng(0)
    for _, factors, scores in possible_problems():
        factors += [Factor((each,), np.zeros(n)) for each, n in enumerate(scores.shape)]
        rows = random.integers(0, scores.shape, (12, scores.ndim))
        rows[random.random(rows.shape) < 0.15] = -1
        for row, found in zip(rows, row_posteriors(factors, 0, rows), strict=True):
            picks = [slice(None) if state < 0 else state for state in row[1:]]
            weights = np.exp(marginal(scores[(slice(None), *picks)], (0,)))
            expected = weights / weights.sum() if weights.any() else np.nan
            assert_allclose(found, expected, atol=1e-12)


def test_no_possible_world():
    tree = junction_tree([2, 2], [(0,), (0,), (1,)])
    cells = np.array([0, -np.inf, -np.inf, 0, 0, 0])
    found = propagate(tree, cells)
    assert found.log_z == -np.inf
    assert not found.marginals.any()
    assert list(likeliest_worlds(tree, cells)) == []


def test_a_dense_clique_takes_its_factors_through_helpers():
    random = np.random.default_rng(0)
    factors = [Factor(pair, random.normal(size=(2, 2))) for pair in combinations(range(14), 2)]
    tree = junction_tree([2] * 14, [each.scope for each in factors])
    assert len(tree.cliques[-1].inputs) <= 4
    scores = world_scores([2] * 14, factors)
    expected = flat(Factor(f.scope, marginal(scores, f.scope)) for f in factors)
    found = propagate(tree, flat(factors))
    assert_allclose(found.log_marginals + found.log_z, expected)


def test_a_long_chain_is_shallow_and_exact():
    length, stay = 2000, 0.9999
    tree = junction_tree([2] * length, [(0,), *((at, at + 1) for at in range(length - 1))])
    cells = np.log([0.75, 0.25, *[stay, 1 - stay, 1 - stay, stay] * (length - 1)])
    ends = np.exp(log_joint(propagate(tree, cells), (0, length - 1)))
    assert len(tree.steps) < 20
    assert ends[0, 0] == pytest.approx(0.75 * (1 + (2 * stay - 1) ** (length - 1)) / 2)
    assert next(islice(likeliest_worlds(tree, cells), 1, None))[1] == (1,) * length


def test_a_grid_is_planned_well_or_refused_with_its_clique():
    assert plan_cliques(*grid(10)).entries < 100_000
    with pytest.raises(TooWide, match=r"clique of \d+ variables, needs about") as refusal:
        plan_cliques(*grid(16), memory_gb=0.001)
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert len(copy.clique) > 8
    assert copy.estimate_bytes > 1e6


def test_many_causes_of_a_few_signs_are_planned_cause_by_cause():
    """Each sign gathers its causes in a chain. Least fill alone needs over 2³⁰ entries."""
    causes, signs, random = 150, 12, np.random.default_rng(0)
    scopes, count = [], causes
    for _ in range(signs):
        for cause in sorted(random.choice(causes, 40, replace=False).tolist()):
            scopes.append((cause, count, count + 1))
            count += 1
        count += 1
    assert plan_cliques([2] * count, scopes).entries < 2**24


def test_an_atom_outside_the_tree_is_uniform():
    a, b = Atom("a"), Atom("b")
    signature = Signature(predicates=[Predicate("a"), Predicate("b", values=["x", "y", "z"])])
    found = propagate(junction_tree([2], [(0,)]), np.log([3.0, 1.0]))
    either = log_probability(found, Or((a, Is(b, "x"))), {a: 0}, signature)
    assert np.exp(either) == pytest.approx(1 - 3 / 4 * 2 / 3)
