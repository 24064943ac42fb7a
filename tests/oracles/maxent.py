"""Maximum entropy the slow way: every world, a textbook simplex in fractions, 60-digit Newton."""

from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from itertools import combinations

import numpy as np
from attrs import evolve

from pci_bridge.logic.formulas import TRUE, And, Or
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.logic.signature import Predicate, Signature
from tests.oracles.relational import Worlds, random_formula


def maximise(objective, equations, sides):
    """The x ≥ 0 with equations·x = sides ≥ 0 that is best, or None: two phases, Bland's rule."""
    rows, columns = len(equations), len(objective)
    table = np.hstack([equations, np.eye(rows, dtype=int), np.reshape(sides, (-1, 1))])
    table = table.astype(object) * Fraction(1)
    basis = list(range(columns, columns + rows))

    def pivot(row, column):
        table[row] /= table[row, column]
        for other in np.flatnonzero(table[:, column]):
            if other != row:
                table[other] -= table[other, column] * table[row]
        basis[row] = column

    def climb(costs):
        while True:
            gains = (costs[j] - costs[basis] @ table[:, j] for j in range(columns))
            column = next((j for j, gain in enumerate(gains) if gain > 0), None)
            if column is None:
                return costs[basis] @ table[:, -1]
            limiting = np.flatnonzero(table[:, column] > 0)
            pivot(min(limiting, key=lambda r: (table[r, -1] / table[r, column], basis[r])), column)

    if climb(np.array([0] * columns + [-1] * rows, object)) < 0:
        return None
    for row in range(rows):
        if basis[row] >= columns and table[row, :columns].any():
            pivot(row, np.flatnonzero(table[row, :columns])[0])
    climb(np.array([*objective, *[0] * rows], object))
    x = np.zeros(columns + rows, object)
    x[basis] = table[:, -1]
    return x[:columns]


def alike(matrix):
    """The distinct columns, and which of them each column is."""
    seen = {}
    index = [seen.setdefault(tuple(column), len(seen)) for column in matrix.T]
    return np.array(list(seen), object).reshape(len(seen), -1).T, np.array(index)


class SlowModel:
    """Definition 6 taken literally. With a `prior` model, entropy is relative to that."""

    def __init__(self, base, semantics="aggregating", prior=None):
        self.base, self.worlds = base, Worlds(base.signature)
        self.prior = prior.distribution if prior else self.worlds.everywhere.astype(float)
        features, slack = [], []
        for each in base.conditionals:
            ground = [each.bound(binding) for binding in self.worlds.bindings(each)]
            lower, upper = each.interval
            for rule in ground if semantics == "grounding" else [each]:
                verified, falsified = self.worlds.counts(rule).astype(object)
                for d, sign in [(lower, 1)] if lower == upper else [(lower, 1), (upper, -1)]:
                    features.append(sign * (verified - d * (verified + falsified)))
                    slack.append(lower != upper)
        self.features = np.array(features, object).reshape(-1, len(self.prior))
        self.slack = np.array(slack, bool)  # where E[f] ≥ 0 is enough

    def best(self, objective, features, unit):
        """The best x ≥ 0 that meets the conditionals and has unit·x = 1, or None."""
        slack = -np.eye(len(features) + 1, len(features), dtype=int)[:, self.slack]
        equations = np.hstack([np.vstack([*features, unit]), slack])
        x = maximise([*objective, *[0] * slack.shape[1]], equations, [0] * len(features) + [1])
        return None if x is None else x[: len(objective)]

    @cached_property
    def support(self):
        """The worlds that have a probability in some model."""
        columns, index = alike(self.features[:, self.prior > 0])
        found = np.zeros(columns.shape[1], bool)
        while not found.all():
            x = self.best((~found).astype(int), columns, np.ones(len(found), int))
            if x is None or not x[~found].any():
                break
            found |= x > 0
        support = np.zeros(len(self.prior), bool)
        support[self.prior > 0] = found[index]
        return support

    @property
    def consistent(self):
        stated = [each for each in self.base.conditionals if self.worlds.bindings(each)]
        premises = (self.worlds.counts(each)[:, self.support].any() for each in stated)
        return bool(self.support.any()) and all(premises)

    @cached_property
    def distribution(self):
        columns, index = alike(self.features[:, self.support])
        masses = np.bincount(index, self.prior[self.support])
        distribution = np.zeros(len(self.prior))
        tilts = _tilts_within(columns, masses, self.slack)
        distribution[self.support] = self.prior[self.support] * tilts[index]
        return distribution / distribution.sum()

    def probability(self, query):
        verified, falsified = self.worlds.counts(query) @ self.distribution
        return verified / (verified + falsified) if verified + falsified else None

    def bounds(self, query):
        stacked = np.vstack([self.features, self.worlds.counts(query).astype(object)])
        *features, verified, falsified = alike(stacked[:, self.prior > 0])[0]
        ends = [self.best(sign * verified, features, verified + falsified) for sign in (-1, 1)]
        return None if ends[0] is None else tuple(float(verified @ x) for x in ends)


def _tilts_within(features, masses, slack):
    """The tilts under inequalities too: of all the ways to make some of them equations, the first
    that meets the others with multipliers of the right sign (Karush, Kuhn and Tucker)."""
    for count in range(slack.sum() + 1):
        for chosen in combinations(np.flatnonzero(slack), count):
            equal = ~slack | np.isin(np.arange(len(slack)), chosen)
            if slack.any() and not _has_positive_solution(features[equal]):
                continue
            tilts, multipliers = _tilts(features[equal], masses)
            means, sizes = (f.astype(float) @ (masses * tilts) for f in (features, abs(features)))
            if all(means >= -1e-13 * sizes) and all(multipliers[slack[equal]] >= -1e-12):
                return tilts
    raise AssertionError("no set of binding ends is optimal")


def _has_positive_solution(features):
    """Whether features·(1 + x) = 0 for some x ≥ 0."""
    sides = -features.sum(axis=1)
    signs = np.where(sides < 0, -1, 1)
    zero = [0] * features.shape[1]
    return not len(features) or maximise(zero, features * signs[:, None], sides * signs) is not None


def _tilts(features, masses):
    """exp(λ·f) for each column, where λ minimises Σ mass·exp(λ·f), which has log Z's minimum; λ."""
    with localcontext(prec=60):
        f = np.vectorize(lambda x: Decimal(x.numerator) / x.denominator, [object])(features)
        masses = np.array([Decimal(mass) for mass in masses])
        tilts, multipliers = masses / masses, np.zeros(len(f), object)
        for _ in range(500):
            weights = masses * tilts
            gradient = f @ weights
            if all(abs(gradient) <= Decimal("1e-32") * (abs(f) @ weights)):
                return (tilts / max(tilts)).astype(float), multipliers.astype(float)
            hessian = (f * weights) @ f.T
            hessian += np.diag(hessian.diagonal() * Decimal("1e-45") + Decimal("1e-200"))
            step = _solve(hessian, -gradient)
            step /= max(1, max(abs(step @ f)) / 4)
            while weights @ np.exp(step @ f) > weights.sum() * (1 + Decimal("1e-50")):
                step /= 2
            tilts, multipliers = tilts * np.exp(step @ f), multipliers + step
    raise AssertionError("the slow solver did not converge")


def _solve(matrix, side):
    """Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix."""
    table = np.column_stack([matrix, side])
    for row in range(len(table)):
        table[row] /= table[row, row]
        for other in set(range(len(table))) - {row}:
            table[other] -= table[other, row] * table[row]
    return table[:, -1]


def random_ground_query(rng, signature):
    premise = random_formula(rng, signature, None, 1) if rng.random() < 0.7 else TRUE
    return Query(random_formula(rng, signature, None, rng.randint(0, 1)), premise)


def with_intervals(rng, base, most=3):
    """Some of the probabilities widened, often on one side only so that a forced zero may stay."""

    def widened(each):
        below, above = (Fraction(rng.choice([0, 0, 1, 2, 10]), 10) for _ in range(2))
        return each.stating((max(each.probability - below, 0), min(each.probability + above, 1)))

    chosen = rng.sample(range(len(base.conditionals)), min(most, len(base.conditionals)))
    conditionals = [widened(c) if at in chosen else c for at, c in enumerate(base.conditionals)]
    return evolve(base, conditionals=conditionals)


def random_propositional_base(rng, atoms=4, conditionals=5):
    """Conditionals read off a distribution with zeros, so that many bases lie on the boundary.

    Some are then nudged by as little as 1e-9, made tiny, or replaced by any number.
    """
    predicates = [
        Predicate(name, values=["u", "v", "w"] if rng.random() < 0.1 else [])
        for name in "abcdefgh"[: rng.randint(2, atoms)]
    ]
    worlds, stated = Worlds(Signature(predicates=predicates)), []
    sparsity = rng.choice([0, 0.5, 0.5, 0.7])
    hidden = [rng.randint(1, 9) * (rng.random() > sparsity) for _ in worlds.everywhere]
    hidden[0] += not any(hidden)
    count = rng.randint(2, conditionals)
    while len(stated) < count:
        query = random_ground_query(rng, worlds.signature)
        if stated and rng.random() < 0.4:  # a near repeat is what forces zeros
            old, join = rng.choice(stated), rng.choice([And, Or])
            query = Query(join((old.consequent, query.consequent)), old.antecedent)
        verified, falsified = (worlds.counts(query) @ hidden).tolist()
        if not verified * falsified and rng.random() < (0.6 if verified + falsified else 0.98):
            continue
        true = Fraction(verified, verified + falsified or 1)
        nudge = Fraction(rng.choice([-1, 1]), 10 ** rng.choice([3, 5, 9]))
        anything, tiny = Fraction(rng.randint(0, 10), 10), Fraction(1, 10**9)
        probability = rng.choice([true] * 16 + [true + nudge] * 2 + [anything, tiny])
        stated.append(query.stating(min(max(probability, Fraction(0)), Fraction(1))))
    return KnowledgeBase(worlds.signature, stated)
