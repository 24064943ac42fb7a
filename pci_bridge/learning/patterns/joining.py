"""Join slots whose values go together in a way that the patterns do not explain."""

from math import lgamma, log

import numpy as np
from attrs import evolve, frozen

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.learning.patterns.cases import Cases
from pci_bridge.learning.patterns.fitting import Fit

MOST_COMBINATIONS = 64
MOST_SEEN = 32
"""Columns are joined only while they have this few combinations, and this few that occur."""


@frozen(eq=False)
class Group:
    """The columns of a slot, and the slot's value for each combination of their states.

    The combinations that no row has share one value, the last, and split its probability evenly.
    """

    columns: tuple[int, ...]
    values: Ints  # an axis for each column
    has_gaps: bool = False
    length: float = 0.0
    """What it takes to say which columns, and which combinations occur."""


def pair_gains(fit: Fit) -> Floats:
    """For each two slots: Σ observed · log(observed / expected), less ½ log N a free number."""
    cases, patterns = fit.cases, fit.patterns
    rows = cases.indicators[:, : cases.values]
    observed = (rows.T * cases.counts.astype(np.float32)) @ rows
    expected = (patterns.tables.T * patterns.rows) @ patterns.tables
    surprise = observed * np.log(np.maximum(observed, 1e-30) / expected)
    free = cases.by_slot(observed.diagonal() > 0) - 1
    gains = cases.by_slot(cases.by_slot(surprise).T) - np.outer(free, free) * log(cases.total) / 2
    return np.asarray(gains * (cases.by_slot(cases.by_slot(observed > 0).T) <= MOST_SEEN))


def join(fit: Fit, groups: list[Group]) -> tuple[Cases, list[Group]] | None:
    """Join disjoint pairs that gain and have no gaps, best first. The rows keep their order."""
    cases, which = fit.cases, 2 * log(len(groups))
    combinations = np.array([slot.values.size for slot in groups])
    whole = np.array([not slot.has_gaps for slot in groups])
    allowed = (np.outer(combinations, combinations) <= MOST_COMBINATIONS) & np.outer(whole, whole)
    gains = np.triu((pair_gains(fit) - which) * allowed, 1)
    if gains.max() <= 0:
        return None
    parts = dict(enumerate(zip(groups, cases.codes.T, strict=True)))
    while gains.max() > 0:
        first, second = divmod(int(gains.argmax()), len(groups))
        parts[first] = _joined(*parts[first], *parts.pop(second), which)
        gains[[first, second]] = gains[:, [first, second]] = 0
    joined, codes = zip(*parts.values(), strict=True)
    sizes = np.array([slot.values.max() + 1 for slot in joined])
    return evolve(cases, codes=np.column_stack(codes), sizes=sizes), list(joined)


def _joined(one: Group, ones: Ints, other: Group, others: Ints, which: float) -> tuple[Group, Ints]:
    width = other.values.max() + 1
    seen, codes = np.unique(ones * width + others, return_inverse=True)
    number = np.full((one.values.max() + 1) * width, len(seen))
    number[seen] = np.arange(len(seen))
    listing = lgamma(len(number) + 2) - lgamma(len(seen) + 1) - lgamma(len(number) - len(seen) + 1)
    values = number[np.add.outer(one.values * width, other.values)]
    length = one.length + other.length + which + listing
    return Group(one.columns + other.columns, values, length=length), codes
