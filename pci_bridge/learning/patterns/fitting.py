"""The code length of a table under some patterns, and the EM step that shortens it.

With N rows, d slots, V values and K patterns, of which one names m values and explains n rows:

    own = m (log V + ½ log n) − log m! + 2 log(m + 1) + log 2 + ½ log N
    L = Σ own − log K! + ½ (V − d) log N − Σ_rows log Σ_k π_k Π_slots T_k(value)

Lengths are in nats here.
"""

from math import lgamma, log

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.learning.patterns.cases import Cases, Flags, Singles

_CELLS_AT_ONCE = 100_000
"""Rows are taken in runs whose shares stay in the processor's cache."""
NEVER = -1e7
_NEGLIGIBLE = -40.0
"""Smaller log shares are raised to this, as arithmetic on subnormal numbers is slow."""


@frozen(eq=False)
class Patterns:
    """Each pattern's class, its number of rows n, the values that it names, and T."""

    labels: Ints
    rows: Floats
    named: Flags  # (patterns, values)
    tables: Floats  # (patterns, values)
    background: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: Ints | Flags) -> "Patterns":
        parts = self.labels[which], self.rows[which], self.named[which], self.tables[which]
        return Patterns(*parts, self.background)


@frozen(eq=False)
class Fit:
    """Patterns, their shares of each row, the soft counts that follow, and the rows' length."""

    cases: Cases
    patterns: Patterns
    shares: Singles  # (patterns, rows)
    counts: Floats  # (patterns, values + classes)
    encoding: float

    @property
    def length(self) -> float:
        return description(self.cases, self.patterns) + self.encoding


def own_lengths(cases: Cases, patterns: Patterns) -> Floats:
    """What each pattern takes to write down."""
    named = patterns.named.sum(axis=1)
    orders = np.array([lgamma(each + 1) for each in named.tolist()])
    return np.asarray(
        named * _price(cases, patterns.rows)
        - orders
        + 2 * np.log(named + 1)
        + log(2 * cases.total**0.5)
    )


def description(cases: Cases, patterns: Patterns) -> float:
    """What the patterns and the background take to write down."""
    background = (cases.values - len(cases.sizes)) * log(cases.total) / 2
    return float(own_lengths(cases, patterns).sum()) - lgamma(len(patterns) + 1) + background


def _price(cases: Cases, rows: Floats) -> Floats:
    """Naming a value: which one, and its probability to the precision that n rows deserve."""
    return np.asarray(log(cases.values) + np.log(np.maximum(rows, 1)) / 2)


def expect(cases: Cases, patterns: Patterns) -> Fit:
    """Share out each row among the patterns of its class."""
    own = patterns.labels[:, None] == np.arange(cases.classes)
    starts = np.where(own, np.log(patterns.rows / patterns.rows.sum())[:, None], NEVER)
    weights = np.hstack([np.log(patterns.tables), starts], dtype=np.float32)
    shares = np.empty((len(patterns), len(cases.counts)), np.float32)
    counts, encoding = np.zeros(weights.shape), 0.0
    step = max(_CELLS_AT_ONCE // len(patterns), 512)
    for run in (slice(at, at + step) for at in range(0, len(cases.counts), step)):
        found = weights @ cases.indicators[run].T
        encoding -= float(soften(found) @ cases.counts[run])
        shares[:, run] = found
        found *= cases.counts[run].astype(np.float32)
        counts += found @ cases.indicators[run]
    counts[:, cases.values :] *= own
    return Fit(cases, patterns, shares, counts, encoding)


def soften(scores: Singles) -> Singles:
    """Turn each column of log weights into shares, in place, and give the log of its sum."""
    peak = scores.max(axis=0)
    scores -= peak
    np.exp(np.maximum(scores, _NEGLIGIBLE, out=scores), out=scores)
    totals = scores.sum(axis=0)
    scores *= 1 / totals
    return np.asarray(peak + np.log(totals))


def estimate(
    cases: Cases, counts: Floats, background: Floats, named: Flags | None = None
) -> Patterns:
    """The patterns that suit some soft counts c. Unless given, the named values are chosen.

    In a slot where t values are named, and the others have count s and background B:
    T = (c + ½) / z if named, and (s + ½) / z · b / B if not, with z = n + (t + 1) / 2.
    """
    counts, classes = counts[:, : cases.values], counts[:, cases.values :]
    rows = np.maximum(classes.sum(axis=1), 1e-30)
    named = name_values(cases, counts, background) if named is None else named
    rest = (cases.by_slot(counts * ~named) + 0.5) / cases.by_slot(background * ~named)
    tables = np.where(named, counts + 0.5, rest[:, cases.slot_of] * background)
    return Patterns(classes.argmax(axis=1), rows, named, cases.normalised(tables), background)


def name_values(cases: Cases, counts: Floats, background: Floats) -> Flags:
    """In each slot of each pattern, name the value that gains most, for as long as one gains.

    With s rows and background B still unnamed, p = b / B and q = (c + ½) / (s + 1), the gain is
    c log(q / p) + (s − c) log((1 − q) / (1 − p)), less the price. One value always stays unnamed.
    """
    named, patterns = np.zeros(counts.size, bool), len(counts)
    # These list the open cells, and then the slots that they lie in.
    cell, c, b = np.arange(counts.size), counts.ravel(), np.tile(background, patterns)
    left, rows = np.tile(cases.sizes, patterns), cases.by_slot(counts).ravel()
    price, is_open = _price(cases, rows), left > 1
    still = is_open.repeat(left)
    while is_open.any():
        cell, c, b, left, price = cell[still], c[still], b[still], left[is_open], price[is_open]
        starts = left.cumsum() - left
        s = np.add.reduceat(c, starts).repeat(left)
        p = np.minimum(b / np.add.reduceat(b, starts).repeat(left), 1 - 1e-12)
        q = (c + 0.5) / (s + 1)
        gain = c * np.log(q / p) + (s - c) * np.log((1 - q) / (1 - p))
        gain *= 1 + 1e-6 * (q > p)  # of two values, name the one that is more likely than usual
        most = np.maximum.reduceat(gain, starts)
        best = np.minimum.reduceat(np.where(gain == most.repeat(left), cell, counts.size), starts)
        named[best[most > price]] = True
        is_open = (most > price) & (left > 2)
        still, left = is_open.repeat(left) & ~named[cell], left - 1
    return named.reshape(counts.shape)


def next_background(cases: Cases, counts: Floats, patterns: Patterns) -> Floats:
    """b ∝ (½ + Σ c) / (r/2 + Σ s/B), over the patterns that leave the value unnamed."""
    free = ~patterns.named
    counts = counts[:, : cases.values] * free
    rates = cases.by_slot(counts) / cases.by_slot(patterns.background * free)
    chances = cases.sizes[cases.slot_of] / 2 + (rates[:, cases.slot_of] * free).sum(axis=0)
    return cases.normalised((0.5 + counts.sum(axis=0)) / chances)


def in_use(cases: Cases, counts: Floats) -> Flags:
    """The patterns that explain over half a row, and the largest of each class."""
    classes = counts[:, cases.values :]
    largest = (classes == classes.max(axis=0)) & (classes > 0)
    return np.asarray((classes.sum(axis=1) > 0.5) | largest.any(axis=1))


def improve(cases: Cases, counts: Floats, background: Floats, steps: int) -> Fit:
    """Some EM steps from soft counts, or fewer if the length settles. Empty patterns go."""
    before = np.inf
    for _ in range(steps):
        fit = expect(cases, estimate(cases, counts[in_use(cases, counts)], background))
        counts, background = fit.counts, next_background(cases, fit.counts, fit.patterns)
        if abs(before - fit.encoding) < 1e-5 * fit.encoding:
            break
        before = fit.encoding
    return fit
