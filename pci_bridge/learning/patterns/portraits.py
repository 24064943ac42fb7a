"""Each pattern as a person reads it: the values that set its rows apart from the table's."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats
from pci_bridge.learning.patterns.learner import Learnt

_TYPICAL = 0.9
"""A value that so many of the rows have is told, even if it is the background that supplies it."""
_LEAST_BITS = 0.02


@frozen
class Trait:
    """A value, its share of the pattern's rows and of all rows, and the pattern's T for it."""

    column: str
    state: str
    share: float
    overall: float
    probability: float
    bits: float
    """The divergence of the two shares, for having the value or not."""


@frozen
class Portrait:
    """A pattern's class if it has one, the rows that it explains, and its traits, best first."""

    name: str
    label: str | None
    rows: float
    traits: tuple[Trait, ...]


def portraits(learnt: Learnt, target: int | None) -> list[Portrait]:
    seen = learnt.observed
    labels: list[str | None] = [None] * len(seen.names)
    traits = [list[Trait]() for _ in seen.names]
    for at, column in enumerate(seen.columns):
        if at == target:
            labels = [column.states[each] for each in seen.slot(at).of(at).tables.argmax(axis=0)]
        else:
            for pattern, trait in _traits(learnt, at):
                traits[pattern].append(trait)
    ranked = (tuple(sorted(own, key=lambda each: -round(each.bits, 6))) for own in traits)
    return list(map(Portrait, seen.names, labels, seen.frequencies.tolist(), ranked))


def _traits(learnt: Learnt, at: int) -> Iterator[tuple[int, Trait]]:
    """What is named or typical in a column. A rare value is told only if no common one is."""
    seen, column = learnt.observed.slot(at).of(at), learnt.observed.columns[at]
    shares, probabilities = seen.tables, learnt.mixture.slot(at).of(at).tables
    overall = np.broadcast_to((shares @ learnt.observed.shares)[:, None], shares.shape)
    bits = _surprise(shares, overall) + _surprise(1 - shares, 1 - overall)
    named = seen.named | seen.named[::-1] if len(column.states) == 2 else seen.named
    raised = (named | (shares >= _TYPICAL)) & (shares > overall) & (bits >= _LEAST_BITS)
    lowered = named & (shares < overall) & (bits >= _LEAST_BITS) & ~raised.any(axis=0)
    for value, pattern in np.argwhere(raised | lowered).tolist():
        numbers = (float(each[value, pattern]) for each in (shares, overall, probabilities, bits))
        yield pattern, Trait(column.name, column.states[value], *numbers)


def _surprise(p: Floats, q: Floats) -> Floats:
    return np.asarray(p * np.log2(np.maximum(p, 1e-12) / np.maximum(q, 1e-12)))
