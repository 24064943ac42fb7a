"""Factors by brute force: one table over all worlds."""

import numpy as np

from pci_bridge.factors.queries import Factor


def random_factors(seed, variables=6, spread=1.0, zeros=0.1, most_states=3):
    """Cardinalities and factors, with empty and repeated scopes and unused variables."""
    random = np.random.default_rng(seed)
    cardinalities = random.integers(1, most_states + 1, random.integers(1, variables + 1)).tolist()
    factors = []
    for _ in range(random.integers(0, 2 * len(cardinalities) + 2)):
        scope = tuple(random.permutation(len(cardinalities))[: random.integers(0, 4)].tolist())
        shape = [cardinalities[each] for each in scope]
        table = np.where(random.random(shape) < zeros, -np.inf, random.normal(0, spread, shape))
        factors.append(Factor(scope, table))
    return cardinalities, factors


def flat(factors):
    return np.concatenate([[], *(factor.log_table.ravel() for factor in factors)])


def world_scores(cardinalities, factors):
    """The sum of the factors in each world, with one axis for each variable."""
    states = np.indices(cardinalities)
    scores = np.zeros(cardinalities)
    for factor in factors:
        scores += factor.log_table[tuple(states[each] for each in factor.scope)]
    return scores


def marginal(table, scope, reduction=np.logaddexp):
    """A table over all worlds, reduced to the axes of `scope` in that order."""
    moved = np.moveaxis(table, scope, range(len(scope)))
    return reduction.reduce(moved.reshape(*moved.shape[: len(scope)], -1), axis=-1)
