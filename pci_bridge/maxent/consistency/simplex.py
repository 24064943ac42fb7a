"""Linear programs over distributions of worlds, in exact arithmetic.

There is a column for each world, so none is stored: the backend's heaviest world under the dual
prices is the one that enters. The basis inverse is held as integers over one denominator
(Bareiss), and a random second right-hand side breaks ties, so the many degenerate steps do not
cycle. An interval is an inequality for each end, and each of those has a column for its slack.
"""

from collections.abc import Collection, Mapping
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.knowledge import Interval
from pci_bridge.maxent.backends.backend import Backend

Integers: TypeAlias = NDArray[Any]
"""Python's integers, which never overflow, in an array of objects."""
Statements: TypeAlias = Mapping[int, Interval]
"""The probabilities that each of some rows may have."""

EXACT_ROWS = 32
"""Up to here an exact program is quick."""


class End(NamedTuple):
    """That sign·E[f] ≥ 0 for the f of a row and a probability; with a sign of 0, that E[f] = 0."""

    row: int
    probability: Fraction
    sign: int


def ends(stated: Statements) -> list[End]:
    """What the statements demand. A lower end of 0, or an upper one of 1, demands nothing."""
    return [
        End(row, end, sign)
        for row, each in stated.items()
        for end, sign in ([(each.lower, 0)] if each.is_point else zip(each, (1, -1), strict=True))
        if end.denominator > 1
    ]


def affordable(stated: Statements) -> bool:
    """Whether an exact program takes seconds at most: each step handles rows² long integers."""
    bits = [each.probability.denominator.bit_length() for each in ends(stated)]
    return len(bits) ** 2 * sum(bits) <= 5 * 10**7


def separating_weights(backend: Backend, size: int, stated: Statements) -> Integers | None:
    """Weights λ·f under which no world scores above 0 and some score below, if there are any.

    Every model has E[λ·f] ≥ 0, so it gives the worlds below 0 no probability. If there are no
    such weights, the features f(ω) positively span a subspace, and some model is positive on all.
    """
    demands, tight = ends(stated), set[int]()
    while True:
        program = _Program(backend, size, demands, tight)
        if not program.spanned:
            return None
        program.aim_against_basis()
        if (prices := program.make_feasible()) is None:
            return None
        weights = program.weights(prices)
        met = {slot for slot in program.slack if prices[slot]}
        if not met or best_score(backend, -weights) > 0:
            return weights
        tight |= met  # no world is lost, but these ends have no slack in any model


def extremes(
    backend: Backend, size: int, stated: Statements, query: int
) -> tuple[Fraction, Fraction] | None:
    """The least and greatest probability of a row; None if its premise cannot hold.

    With the premise's mass set to 1 (Charnes and Cooper), the probability is the verified mass.
    """
    program = _Program(backend, size, ends(stated), query=query)
    if not program.fill(len(program.rows) - 1, digits=15):
        return None
    program.aim_at_last_row()
    if program.make_feasible() is not None:
        return None
    return -program.maximise_last_verified(-1), program.maximise_last_verified(1)


def as_floats(weights: Integers) -> Floats:
    """The same direction, with no entry beyond 1."""
    return np.asarray(weights / max(np.abs(weights).max(), 1), float)


def best_score(backend: Backend, weights: Integers) -> int:
    """The highest score of a possible world."""
    return int((weights * _best_counts(backend, weights)).sum())


def _best_counts(backend: Backend, weights: Integers) -> Integers:
    """The counts of a heaviest world. A world that leads only by rounding error is passed over."""
    rounded = as_floats(weights)
    return backend.heaviest(rounded - 1e-15 * np.abs(rounded)).astype(object)


class _Program:
    """Σ x(ω)·forms·N(ω) − slack = b with x ≥ 0, where each equation reads the counts of one row."""

    def __init__(
        self,
        backend: Backend,
        size: int,
        demands: list[End],
        tight: Collection[int] = (),
        query: int | None = None,
    ) -> None:
        asked = [] if query is None else [query]
        self.backend, self.size, self.rows = backend, size, [e.row for e in demands] + asked
        # (1 − d, −d), times the denominator of d, and negated for an upper end
        ratios = [(*each.probability.as_integer_ratio(), each.sign or 1) for each in demands]
        forms = [(sign * (whole - part), -sign * part) for part, whole, sign in ratios]
        self.forms = np.array(forms + [(1, 1)] * len(asked), object).reshape(-1, 2).T
        self.random = Random(0)
        # [B⁻¹ | x | tie-breaker], all times `denominator`
        self.table = np.eye(len(self.rows), len(self.rows) + 2, dtype=int).astype(object)
        self.denominator = 1
        self.last_verified = np.zeros(len(self.rows), object)  # of each basic world
        self.slack = [at for at, each in enumerate(demands) if each.sign and at not in tight]
        self.spanned = list(self.slack)
        self.table[self.slack] *= -1
        for slot in sorted({*range(len(demands))} - {*self.slack}):
            # For a query, rounding errors must not act as further equations.
            self.fill(slot, digits=11 if asked else 15)

    def weights(self, prices: Integers) -> Integers:
        weights = np.zeros((2, self.size), object)
        np.add.at(weights.T, self.rows, (prices * self.forms).T)
        return weights

    def fill(self, slot: int, digits: int) -> bool:
        """Bring a world into an empty slot, unless its equation follows from the others.

        One that does so to this many digits is left out from here on.
        """
        for sign in (1, -1):
            weights = self.weights(sign * self.table[slot, :-2])
            margins = 10**digits * weights - np.abs(weights)
            counts = _best_counts(self.backend, margins)
            if (margins * counts).sum() > 0:
                self._pivot(slot, *self._column(counts))
                self.spanned.append(slot)
                return True
        return False

    def aim_against_basis(self) -> None:
        """Set b to minus a positive mixture of the basic worlds."""
        self.table[self.spanned, -2] = -self._noise()

    def aim_at_last_row(self) -> None:
        """Set b to (0, ..., 0, 1)."""
        self.table[:, -2] = self.table[:, -3]

    def make_feasible(self) -> Integers | None:
        """Reach x ≥ 0, or return the prices that prove it impossible (Farkas)."""
        slot = min(self.spanned, key=lambda each: self.table[each, -2])
        if self.table[slot, -2] >= 0:
            return None
        lift = np.zeros(len(self.rows), object)  # one artificial column raises every x at once
        lift[self.spanned] = -self.denominator
        self._pivot(slot, lift, 0)
        self.table[self.spanned, -1] = self._noise()
        while True:
            prices = self.table[slot, :-2]
            column, last_verified = self._entering(prices, self.weights(prices))
            if column[slot] <= 0:
                return np.array(prices)
            leaving = self._leaving(column, preferred=slot)
            self._pivot(leaving, column, last_verified)
            if leaving == slot:
                return None

    def maximise_last_verified(self, sign: int) -> Fraction:
        self.table[self.spanned, -1] = self._noise()
        while True:
            prices = -sign * self.last_verified @ self.table[:, :-2]
            weights = self.weights(prices)
            weights[0, self.rows[-1]] += sign * self.denominator
            column, last_verified = self._entering(prices, weights)
            if sign * (last_verified * self.denominator - self.last_verified @ column) <= 0:
                return Fraction(sign * self.last_verified @ self.table[:, -2], self.denominator)
            self._pivot(self._leaving(column), column, last_verified)

    def _entering(self, prices: Integers, weights: Integers) -> tuple[Integers, int]:
        """The column of a slack that gains at these prices, or else of the heaviest world."""
        if self.slack and prices[slot := min(self.slack, key=prices.__getitem__)] < 0:
            return -self.table[:, slot], 0
        return self._column(_best_counts(self.backend, weights))

    def _column(self, counts: Integers) -> tuple[Integers, int]:
        """A world in terms of the basis, and how often it verifies the last row."""
        counts = counts[:, self.rows]
        return self.table[:, :-2] @ (self.forms * counts).sum(axis=0), counts[0, -1]

    def _leaving(self, column: Integers, preferred: int | None = None) -> int:
        ratios = {
            slot: Fraction(self.table[slot, -2], column[slot])
            for slot in self.spanned
            if column[slot] > 0
        }
        least = min(ratios.values())
        tied = [slot for slot, ratio in ratios.items() if ratio == least]
        if preferred is not None and preferred in tied:
            return preferred
        tie_breaker = self.table[:, -1].tolist()
        return min(tied, key=lambda slot: Fraction(tie_breaker[slot], int(column[slot])))

    def _pivot(self, slot: int, column: Integers, last_verified: int) -> None:
        kept, pivot = self.table[slot], column[slot]
        table = (pivot * self.table - np.outer(column, kept)) // self.denominator
        table[slot] = kept
        self.table, self.denominator = (table, pivot) if pivot > 0 else (-table, -pivot)
        self.last_verified[slot] = last_verified

    def _noise(self) -> Integers:
        draws = [self.random.randrange(1 << 30, 1 << 31) for _ in self.spanned]
        return np.array([each * self.denominator for each in draws], object)
