"""Cut numeric columns into bins, learnt from some rows for any rows."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

import numpy as np
from attrs import evolve, field, frozen

from pci_bridge.bayes import cuts as cutting
from pci_bridge.bayes.spellings import as_floats
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column
from pci_bridge.factors.arrays import Floats, Ints
from sp_reasoner.base.bins import bin_labels, is_number
from sp_reasoner.base.errors import InputError

BINS: int | None = None
"""By default the data decides how many bins there are."""
EQUAL_BINS = 5
FEW_VALUES = 10
"""No more distinct numbers than this may be categories, such as a count of legs."""
_FEW_CODES = 30
"""No more than this may be categories if words stand among them, as in 1 to 22, X and Y."""


@frozen
class Binning:
    """The cut points of each binned column, and how they were chosen. A bin holds its lower end."""

    cuts: Mapping[str, tuple[float, ...]]
    reasons: Mapping[str, str] = field(factory=dict)
    stray_text: Mapping[str, str] = field(factory=dict)  # a word among a column's few numbers

    def apply(self, table: DataTable) -> DataTable:
        """The table with a state for each bin."""
        columns, codes = list(table.columns), table.codes.copy()
        for name, cuts in self.cuts.items():
            at = table.index(name)
            bins = np.searchsorted(cuts, _values(columns[at]), side="right")
            codes[:, at] = np.append(bins, -1)[codes[:, at]]
            columns[at] = Column(name, bin_labels(cuts))
        return evolve(table, columns=tuple(columns), codes=codes)

    def cut_at(self, more: Iterable[tuple[str, float]]) -> "Binning":
        """With these cuts too, in the columns that are binned."""
        cuts, reasons = dict(self.cuts), dict(self.reasons)
        for name, cut in more:
            if name in cuts and cut not in cuts[name] and abs(cut) < np.inf:
                cuts[name] = tuple(sorted([*cuts[name], cut]))
                reasons[name] = f"{self.reasons[name]}, and where the question cuts it"
        return evolve(self, cuts=cuts, reasons=reasons)

    def describe(self) -> list[str]:
        """A sentence for each column that was binned, or might have been."""
        return [
            f"{name} is cut {self.reasons[name]}: {', '.join(bin_labels(cuts))}."
            for name, cuts in self.cuts.items()
        ] + [
            f"{name} is not binned, because {text!r} is not a number."
            for name, text in self.stray_text.items()
        ]


def fit_binning(
    table: DataTable, bins: int | None = BINS, keep: Collection[str] = (), target: str | None = None
) -> Binning:
    """Learn cuts from this table's rows, for its columns of measurements but `keep` and `target`.

    They are of equal frequency if a number of `bins` is given, or there is no sample of a target.

    >>> table = DataTable.from_rows(["age", "old"], [[age, age > 46] for age in range(20, 60)])
    >>> fit_binning(table, bins=4).describe()
    ['age is cut into bins of about equal frequency: <30, 30..40, 40..50, >=50.']
    >>> fit_binning(table, target="old").describe()
    ['age is cut where that shortens the description of old: <47, >=47.']
    """
    if bins is not None and bins < 2:
        raise InputError(f"cannot cut a column into {bins} bins", "ask for 2 or more")
    weights = table.row_weights
    classes, kept = np.zeros(len(table), np.intp), {*keep, *table.nominal}
    if target is not None:
        classes, target = table.codes[:, table.index(target)], table.names[table.index(target)]
        kept.add(target)
    guide = target if bins is None and table.cases is not None else None
    cuts, reasons, stray_text = {}, {}, {}
    for column, codes in zip(table.columns, table.codes.T, strict=True):
        if column.name in kept or len(column.states) < 3:
            continue
        if (numbers := as_floats(column.states)) is None:
            text = [state for state in column.states if not is_number(state)]
            if _is_mostly_numbers(column, text, table.cases):
                stray_text[column.name] = text[0]
            continue
        rows = (codes >= 0) & (classes >= 0) & (weights > 0)
        values, counts = _tally(numbers[codes[rows]], classes[rows], weights[rows])
        if are_measurements(values, None if table.cases is None else counts.sum()):
            places, reasons[column.name] = _places(counts, bins or EQUAL_BINS, guide)
            ends = values.tolist()
            cuts[column.name] = tuple(cutting.roundest(*ends[at - 1 : at + 1]) for at in places)
    return Binning(cuts, reasons, stray_text)


def _values(column: Column) -> Floats:
    if (numbers := as_floats(column.states)) is None:
        text = next(state for state in column.states if not is_number(state))
        raise InputError(f"{text!r} in the binned column {column.name!r} is not a number")
    return numbers


def _tally(numbers: Floats, classes: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """The distinct numbers in order, and their weights as (numbers, classes)."""
    values, index = np.unique(numbers, return_inverse=True)
    width = int(classes.max(initial=0)) + 1
    counts = np.bincount(index * width + classes, weights, len(values) * width)
    return values, counts.reshape(-1, width).astype(float)


def are_measurements(values: Floats, cases: float | None) -> bool:
    """Many numbers are. A few are if they seldom repeat, unless they are whole and close."""
    if len(values) > FEW_VALUES:
        return True
    if cases is None or len(values) <= max(2, cases / 2):
        return False
    return bool((values % 1).any() or values[-1] > values[0] + FEW_VALUES)


def _is_mostly_numbers(column: Column, text: list[str], cases: float | None) -> bool:
    """Where a word would turn measurements into names, that is refused."""
    numbers = len(column.states) - len(text)
    if numbers <= 4 * len(text):
        return False
    if numbers > _FEW_CODES or (cases is not None and numbers > cases / 2):
        problem = f"{column.name!r} holds {numbers:,} different numbers, and {text[0]!r}"
        hint = (
            "if they are measurements, correct that cell or write ? for it; "
            f"if they are names, leave them out with --ignore {column.name}"
        )
        raise InputError(problem, hint)
    return numbers > FEW_VALUES


def _places(counts: Floats, bins: int, target: str | None) -> tuple[list[int], str]:
    """Where to cut, and why there."""
    weights = counts.sum(axis=1)
    if target is None:
        return sorted(cutting.equal_frequency(weights, bins)), "into bins of about equal frequency"
    around = cutting.around_common_values(weights, bins)
    paying = {
        low + at
        for low, high in pairwise([0, *sorted(around), len(counts)])
        for at in cutting.shortest_description(counts[low:high])[1]
    }
    reasons = ["around each common value"] * bool(around)
    reasons += [f"where that shortens the description of {target}"] * bool(paying)
    if not reasons:
        halves = cutting.equal_frequency(weights, 2)
        return sorted(halves), f"in halves, as no cut shortens the description of {target}"
    return sorted(around | paying), ", and ".join(reasons)
