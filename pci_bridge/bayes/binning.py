"""Cut numeric columns into bins of about equal frequency, learnt from some rows for any rows."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np
from attrs import evolve, frozen

from pci_bridge.bayes.table import MISSING, DataTable, is_number
from pci_bridge.bayes.variables import Column
from pci_bridge.factors.arrays import Floats
from sp_reasoner.base.errors import InputError

BINS = 5
FEW_VALUES = 10
"""A column with no more distinct numbers than this holds categories, such as a count of legs."""


@frozen
class Binning:
    """The cut points of each binned column. A bin holds its lower end."""

    cuts: Mapping[str, tuple[float, ...]]
    stray_text: Mapping[str, str]  # for each column of mostly numbers, a cell that is not one

    def apply(self, table: DataTable) -> DataTable:
        """The table with a state for each bin."""
        columns, codes = list(table.columns), table.codes.copy()
        for name, cuts in self.cuts.items():
            at = table.index(name)
            bins = np.searchsorted(cuts, _values(columns[at]), side="right")
            codes[:, at] = np.append(bins, -1)[codes[:, at]]
            columns[at] = Column(name, bin_labels(cuts))
        return evolve(table, columns=tuple(columns), codes=codes)

    def describe(self) -> list[str]:
        """A sentence for each column that was binned, or might have been."""
        return [
            f"{name} is cut into bins of about equal frequency: {', '.join(bin_labels(cuts))}."
            for name, cuts in self.cuts.items()
        ] + [
            f"{name} is not binned, because {text!r} is not a number."
            for name, text in self.stray_text.items()
        ]


def fit_binning(table: DataTable, bins: int = BINS, keep: Collection[str] = ()) -> Binning:
    """Learn cut points from this table's rows, for the numeric columns that are not in `keep`.

    >>> table = DataTable.from_rows(["age"], [[age] for age in range(20, 60)])
    >>> fit_binning(table, bins=4).describe()
    ['age is cut into bins of about equal frequency: <30, 30..40, 40..50, >=50.']
    """
    if bins < 2:
        raise InputError(f"cannot cut a column into {bins} bins", "ask for 2 or more")
    cuts, stray_text = {}, {}
    for column, codes in zip(table.columns, table.codes.T, strict=True):
        if column.name in keep or len(column.states) <= FEW_VALUES:
            continue
        if text := [state for state in column.states if not is_number(state)]:
            if 5 * len(text) < len(column.states):
                stray_text[column.name] = text[0]
            continue
        weights = np.bincount(codes + 1, table.weights, len(column.states) + 1)[1:].astype(float)
        values = _values(column)[weights > 0]
        if len(np.unique(values)) > FEW_VALUES:
            cuts[column.name] = _equal_frequency(values, weights[weights > 0], bins)
    return Binning(cuts, stray_text)


def _values(column: Column) -> Floats:
    if text := [state for state in column.states if not is_number(state)]:
        raise InputError(f"{text[0]!r} in the binned column {column.name!r} is not a number")
    return np.array(column.states, float)


def _equal_frequency(values: Floats, weights: Floats, bins: int) -> tuple[float, ...]:
    """The values that have nearest to 1/bins, 2/bins, ... of the weight below them."""
    distinct, index = np.unique(values, return_inverse=True)
    below = np.bincount(index, weights).cumsum()[:-1] / weights.sum()
    bins = min(bins, len(distinct))
    nearest = {np.abs(below - share / bins).argmin() for share in range(1, bins)}
    return tuple(sorted(float(distinct[1 + each]) for each in nearest))


def bin_labels(cuts: Sequence[float]) -> list[str]:
    ends = [repr(cut).removesuffix(".0") for cut in cuts]
    return [f"<{ends[0]}", *(f"{low}..{high}" for low, high in pairwise(ends)), f">={ends[-1]}"]


def bin_holding(states: Sequence[str], number: str) -> str | None:
    """The state that a number falls in, if these states are bins.

    >>> bin_holding(["<30", "30..40", ">=40"], "30")
    '30..40'
    """
    states = [state for state in states if state != MISSING]
    ends = [state.removeprefix(">=").partition("..")[0] for state in states[1:]]
    if not ends or not all(map(is_number, [number, *ends])):
        return None
    cuts = [float(each) for each in ends]
    return states[bisect_right(cuts, float(number))] if bin_labels(cuts) == list(states) else None
