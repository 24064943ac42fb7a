"""Adjust the probabilities of patterns so that they tell their classes apart.

Write T ∝ b · exp(D). Over D and the patterns' shares, minimise

    − Σ log P(class | values) − 0.03 Σ log P(row) + ½ |x|² + ½ |y|² + Σ price · |x|

with D = 0.2 D₀ + σ (x + y z). D₀ is what counting gave. Only a value that is not yet named has a
price, so most stay unnamed. In a column of numbers, z scores the values and y is the class's slope.
The spread σ is the one that best predicts rows which were held back.
"""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from attrs import evolve, frozen

from pci_bridge.factors.arrays import Floats
from pci_bridge.learning.patterns.cases import Cases, Singles
from pci_bridge.learning.patterns.descent import minimise
from pci_bridge.learning.patterns.fitting import NEVER, Patterns, soften

WHOLE_ROWS = 0.03
"""The weight of P(row), which keeps the answers sound when values are not observed."""
TRUST = 0.2
SPREADS = tuple(3 ** (power / 2) for power in range(-2, 4))
_USUAL = SPREADS.index(1)
_PARTS = 4
_ENOUGH_HELD_BACK = 500
_LOOSE = 0.01
"""The pull on a pattern's share, which only keeps it finite."""
_TRIAL_STEPS, _STEPS = 20, 40
_SETTLED = 2e-4
"""A step that gains fewer nats a row ends the descent."""


@frozen(eq=False, slots=False)
class Prices:
    """Patterns as a function of a point: a shift of each one's log share, then x, then y."""

    cases: Cases
    counted: Patterns
    trends: Floats  # (columns of numbers, values)

    @cached_property
    def _start(self) -> tuple[Floats, Floats]:
        """Offsets and D at the point 0."""
        cases, named = self.cases, self.counted.named
        ratios = np.log(self.counted.tables / self.counted.background)
        unnamed = cases.by_slot(ratios * ~named) / cases.by_slot(~named)
        tilts = TRUST * named * (ratios - unnamed[:, cases.slot_of])
        return np.log(self.counted.rows) - self.tilted(tilts)[1].sum(axis=1), tilts

    @cached_property
    def _members(self) -> Floats:
        return np.eye(self.cases.classes)[self.counted.labels]

    @property
    def origin(self) -> Floats:
        slopes = self.cases.classes * len(self.trends)
        return np.zeros(len(self.counted) + self.counted.tables.size + slopes)

    def at(self, point: Floats, spread: float) -> tuple[Floats, Floats]:
        """Offsets and D, such that a pattern's weight for a row is exp(offset + Σ D).

        A step in D leaves the pattern's mean log weight alone, which makes the descent quick.
        """
        offsets, tilts = self._start
        first, last = len(offsets), len(offsets) + tilts.size
        slopes = self._members @ point[last:].reshape(self.cases.classes, len(self.trends))
        steps = spread * (point[first:last].reshape(tilts.shape) + slopes @ self.trends)
        return offsets + point[:first] - (steps * self.counted.tables).sum(axis=1), tilts + steps

    def gradient(self, by_offset: Floats, by_tilt: Floats, spread: float) -> Floats:
        """The chain rule for `at`."""
        by_step = spread * (by_tilt - by_offset[:, None] * self.counted.tables)
        by_slope = self._members.T @ (by_step @ self.trends.T)
        return np.concatenate([by_offset, by_step, by_slope], axis=None)

    def tilted(self, tilts: Floats) -> tuple[Floats, Floats]:
        """T, and for each pattern and slot the log of what normalising divided it by."""
        weights = self.counted.background * np.exp(tilts.clip(-300, 300))
        totals = self.cases.by_slot(weights)
        return weights / totals[:, self.cases.slot_of], np.log(totals)

    def naming(self, spread: float) -> Floats:
        """The price of each coordinate. It grows as chance does in the counts behind P(row)."""
        prices = (1 + spread * WHOLE_ROWS * np.sqrt(self.counted.rows)[:, None]) / 2
        whole, first = self.origin, len(self.counted)
        whole[first : first + self.counted.named.size] = (prices * ~self.counted.named).ravel()
        return whole

    def patterns(self, point: Floats, spread: float) -> Patterns:
        offsets, tilts = self.at(point, spread)
        tables, scales = self.tilted(tilts)
        rows = self.cases.total * _shares(offsets + scales.sum(axis=1))[0]
        return evolve(self.counted, rows=rows, named=tilts != 0, tables=tables)


@frozen(eq=False)
class Sample:
    """Some of the cases, on which a point is judged."""

    prices: Prices
    indicators: Singles  # (rows, values + slots with gaps)
    barred: Singles  # (patterns, rows): NEVER where the classes differ
    counts: Singles

    @classmethod
    def of(cls, prices: Prices, cases: Cases, counts: Floats) -> "Sample":
        kept = counts > 0
        barred = (prices.counted.labels[:, None] != cases.labels[kept]) * np.float32(NEVER)
        gaps = cases.codes[:, prices.cases.gappy][kept] < 0
        rows = np.hstack([cases.indicators[kept, : cases.values], gaps])
        return cls(prices, rows, barred, counts[kept].astype(np.float32))

    def _scores(self, offsets: Floats, tilts: Floats, scales: Floats) -> Singles:
        """Each pattern's log weight for each row. A gap stands for the sum over its slot."""
        weights = np.hstack([tilts, scales[:, self.prices.cases.gappy]], dtype=np.float32)
        scores: Singles = weights @ self.indicators.T
        scores += offsets.astype(np.float32)[:, None]
        return scores

    def class_length(self, point: Floats, spread: float) -> float:
        """− Σ log P(class | values), smoothed as predictions are."""
        cases, (offsets, tilts) = self.prices.cases, self.prices.at(point, spread)
        scores = self._scores(offsets, tilts, self.prices.tilted(tilts)[1])
        found = np.exp(soften(scores + self.barred) - soften(scores))
        return -float(np.log(smoothed(found, cases.total, cases.classes)) @ self.counts)

    def loss(self, point: Floats, spread: float) -> tuple[float, Floats]:
        """The smooth part of what is minimised, less a constant, and its gradient."""
        cases, (offsets, tilts) = self.prices.cases, self.prices.at(point, spread)
        tables, scales = self.prices.tilted(tilts)
        shares, log_total = _shares(offsets + scales.sum(axis=1))
        every = self._scores(offsets, tilts, scales)
        own = every + self.barred
        lengths = soften(every) - (1 + WHOLE_ROWS) * soften(own)
        rows, pull = WHOLE_ROWS * float(self.counts.sum()), point.copy()
        pull[: len(offsets)] *= _LOOSE
        value = float(lengths @ self.counts.astype(float) + rows * log_total + pull @ point / 2)

        every -= (1 + WHOLE_ROWS) * own
        every *= self.counts
        by_indicator = every @ self.indicators
        by_scale = np.repeat(rows * shares[:, None], len(cases.sizes), axis=1)
        by_scale[:, cases.gappy] += by_indicator[:, cases.values :]
        by_tilt = by_indicator[:, : cases.values] + by_scale[:, cases.slot_of] * tables
        by_offset = every.sum(axis=1) + rows * shares
        return value, self.prices.gradient(by_offset, by_tilt, spread) + pull

    def best(self, start: Floats, spread: float, steps: int) -> Floats:
        loss = partial(self.loss, spread=spread)
        return minimise(
            loss, start, self.prices.naming(spread), steps, _SETTLED * float(self.counts.sum())
        )


def smoothed(probabilities: Floats | Singles, rows: float, classes: int) -> Floats:
    """Half a row for each class, so that none is ruled out."""
    return np.asarray((rows * probabilities + 0.5) / (rows + classes / 2), float)


def _shares(log_weights: Floats) -> tuple[Floats, float]:
    log_total = float(np.logaddexp.reduce(log_weights))
    return np.exp(log_weights - log_total), log_total


def reprice(prices: Prices, some: Cases, rng: np.random.Generator) -> Patterns:
    """The patterns at their best prices. `some` of the cases are enough to choose the spread."""
    trials = [
        (Sample.of(prices, some, some.counts - held), Sample.of(prices, some, held))
        for held in _held_back(some, rng)
    ]
    spread, start = _best_spread(trials, prices.origin)
    point = Sample.of(prices, prices.cases, prices.cases.counts).best(start, spread, _STEPS)
    return prices.patterns(point, spread)


def _held_back(cases: Cases, rng: np.random.Generator) -> Floats:
    """The counts in each quarter of the cases, dealt class by class. A large table gives one."""
    order = np.lexsort((rng.random(len(cases.counts)), cases.labels))
    parts = min(_PARTS, int(np.ceil(_ENOUGH_HELD_BACK * _PARTS / cases.total)))
    dealt = (np.floor(cases.counts[order]).cumsum() + np.arange(parts)[:, None]) // _PARTS
    return np.asarray(np.diff(dealt, prepend=0)[:, np.argsort(order)])


def _best_spread(trials: Sequence[tuple[Sample, Sample]], origin: Floats) -> tuple[float, Floats]:
    """Walk from the usual spread while the held-back rows gain, each fit starting from the last."""

    def tried(at: int, starts: Sequence[Floats]) -> tuple[float, list[Floats]]:
        found = [
            rest.best(start, SPREADS[at], _TRIAL_STEPS)
            for (rest, _), start in zip(trials, starts, strict=True)
        ]
        judged = zip(trials, found, strict=True)
        return sum(held.class_length(point, SPREADS[at]) for (_, held), point in judged), found

    best = _USUAL
    shortest, points = tried(best, [origin] * len(trials))
    for way in (range(_USUAL + 1, len(SPREADS)), range(_USUAL - 1, -1, -1)):
        for at in way if best == _USUAL else ():
            length, found = tried(at, [p * (SPREADS[best] / SPREADS[at]) ** 0.5 for p in points])
            if length >= shortest:
                break
            best, shortest, points = at, length, found
    return SPREADS[best], np.mean(points, axis=0)
