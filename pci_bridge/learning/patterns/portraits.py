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

    value: tuple[tuple[str, str], ...]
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
    for at, slot in enumerate(seen.slots):
        if slot.columns == (target,):
            labels = [seen.columns[slot.columns[0]].states[each] for each in slot.tables.argmax(0)]
        else:
            for pattern, trait in _traits(learnt, at):
                traits[pattern].append(trait)
    ranked = (tuple(sorted(own, key=lambda each: -round(each.bits, 6))) for own in traits)
    return list(map(Portrait, seen.names, labels, seen.frequencies.tolist(), ranked))


def _traits(learnt: Learnt, at: int) -> Iterator[tuple[int, Trait]]:
    """What is named or typical. A rare value is told only if no common one accounts for it."""
    seen, slot = learnt.observed, learnt.observed.slots[at]
    values = seen.values(slot)
    shares, named, probabilities = (
        each.reshape(len(values), -1)
        for each in (slot.tables, slot.named, learnt.mixture.slots[at].tables)
    )
    overall = (shares @ seen.shares)[:, None]
    bits = _surprise(shares, overall) + _surprise(1 - shares, 1 - overall)
    named = named | named[::-1] if len(values) == 2 else named
    raised = (named | (shares >= _TYPICAL)) & (shares > overall) & (bits >= _LEAST_BITS)
    lowered = named & (shares < overall) & (bits >= _LEAST_BITS) & ~raised.any(axis=0)
    for value, pattern in np.argwhere(raised | lowered).tolist():
        numbers = shares, np.broadcast_to(overall, shares.shape), probabilities, bits
        yield pattern, Trait(values[value], *(float(each[value, pattern]) for each in numbers))


def _surprise(p: Floats, q: Floats) -> Floats:
    return np.asarray(p * np.log2(np.maximum(p, 1e-12) / np.maximum(q, 1e-12)))
