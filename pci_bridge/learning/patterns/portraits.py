"""Each pattern as a person reads it: the values that set its rows apart from the table's."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from pci_bridge.bayes.variables import Column
from pci_bridge.factors.arrays import Floats
from pci_bridge.learning.patterns.learner import Learnt
from pci_bridge.learning.patterns.numbers import in_order
from sp_reasoner.base.bins import bin_labels, cuts_of

_TYPICAL = 0.9
"""A value that so many of the rows have is told, even if it is the background that supplies it."""
_LEAST_BITS = 0.02
_MOST_CUTS = 100


@frozen
class Trait:
    """A state or a run of bins: its share of the pattern's rows and of all rows, and its T."""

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
    states, named = column.states, seen.named
    if ranges := _ranges(column):
        states, holds = ranges
        shares, probabilities, named = holds @ shares, holds @ probabilities, holds @ named > 0
    overall = np.broadcast_to((shares @ learnt.observed.shares)[:, None], shares.shape)
    bits = _surprise(shares, overall) + _surprise(1 - shares, 1 - overall)
    if len(states) == 2 or ranges:  # one state or one range tells it all
        best = (bits * (shares > overall)).round(6).argmax(axis=0)
        bits *= np.arange(len(states))[:, None] == best
        named = named | named.any(axis=0)
    raised = (named | (shares >= _TYPICAL)) & (shares > overall) & (bits >= _LEAST_BITS)
    lowered = named & (shares < overall) & (bits >= _LEAST_BITS) & ~raised.any(axis=0)
    for value, pattern in np.argwhere(raised | lowered).tolist():
        numbers = (float(each[value, pattern]) for each in (shares, overall, probabilities, bits))
        yield pattern, Trait(column.name, states[value], *numbers)


def _ranges(column: Column) -> tuple[tuple[str, ...], Floats] | None:
    """If the states are bins: every run of them, narrowest first, and the states that it holds."""
    if not 0 < len(cuts := cuts_of(column.states)) <= _MOST_CUTS:
        return None
    order, runs = in_order(column), {}
    for width in range(1, len(order)):
        for low in range(len(order) - width + 1):
            ends = [*cuts[max(low - 1, 0) : low], *cuts[low + width - 1 : low + width]]
            runs[bin_labels(ends)[low > 0]] = order[low : low + width]
    runs |= {state: [at] for at, state in enumerate(column.states) if at not in order}
    return tuple(runs), np.array(
        [np.bincount(each, None, len(column.states)) for each in runs.values()], float
    )


def _surprise(p: Floats, q: Floats) -> Floats:
    return np.asarray(p * np.log2(np.maximum(p, 1e-12) / np.maximum(q, 1e-12)))
