"""What the learner makes of numbers: bins that are fine where classes mix, and their order."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import evolve

from pci_bridge.bayes.binning import EQUAL_BINS, Binning, fit_binning
from pci_bridge.bayes.cuts import equal_frequency, roundest
from pci_bridge.bayes.naive import counts
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column
from pci_bridge.factors.arrays import Floats
from sp_reasoner.base.bins import MISSING, bin_labels, cuts_of, is_number

_PURE = 0.98


def fine_binning(table: DataTable, bins: int | None, target: str | None) -> Binning:
    """The usual bins, with those that mix classes cut again into about a fifth of the rows each.

    A cut is usually judged by what one column says of the class, but patterns use columns together.
    """
    binning = fit_binning(table, bins, target=target)
    if bins is not None or target is None or table.cases is None:
        return binning
    cuts, reasons = dict(binning.cuts), dict(binning.reasons)
    for name, own in binning.cuts.items():
        numbers = np.array(table.columns[table.index(name)].states, float)
        seen = counts(table, [table.index(name), table.index(target)])
        order = [at for at in numbers.argsort() if seen[at].any()]
        if more := set(_inner_cuts(numbers[order], seen[order], own)):
            cuts[name] = tuple(sorted({*own, *more}))
            reasons[name] += ", and again where classes mix"
    return evolve(binning, cuts=cuts, reasons=reasons)


def _inner_cuts(numbers: Floats, seen: Floats, cuts: Sequence[float]) -> Iterator[float]:
    """`seen` has the count of each class, for each of the rising `numbers`."""
    ends = np.searchsorted(numbers, cuts)
    for inside, own in zip(np.split(numbers, ends), np.split(seen, ends), strict=True):
        parts = round(EQUAL_BINS * own.sum() / seen.sum())
        if parts > 1 and len(inside) > 1 and own.sum(axis=0).max() < _PURE * own.sum():
            for at in equal_frequency(own.sum(axis=1), parts):
                yield roundest(*inside[at - 1 : at + 1].tolist())


def in_order(column: Column) -> list[int]:
    """The states from least to greatest, if they are bins or numbers. `?` is not among them."""
    if cuts := cuts_of(column.states):
        return list(map(column.states.index, bin_labels(cuts)))
    known = [at for at, state in enumerate(column.states) if state != MISSING]
    if not all(is_number(column.states[at]) for at in known):
        return []
    return sorted(known, key=lambda at: float(column.states[at]))


def trends(table: DataTable, columns: Sequence[int]) -> Floats:
    """A row for each column of three or more ordered values, along the values of all `columns`.

    A value scores the log odds of its middle rank, standardised: about a z-score.
    """
    sizes = [len(table.columns[each].states) for each in columns]
    found = []
    for column, start in zip(columns, np.cumsum(sizes) - sizes, strict=True):
        order = np.array(in_order(table.columns[column]))
        if len(order) > 2:
            shares = counts(table, [column])[order] + 0.5
            shares /= shares.sum()
            ranks = shares.cumsum() - shares / 2
            scores = np.log(ranks / (1 - ranks))
            scores -= scores @ shares
            found.append(np.zeros(sum(sizes)))
            found[-1][start + order] = scores / np.sqrt(scores**2 @ shares)
    return np.reshape(found, (len(found), sum(sizes)))
