"""What is done to a table before any method sees it, so that all of them see the same cases."""

import re
from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pci_bridge.bayes.binning import BINS, FEW_VALUES, Binning, fit_binning
from pci_bridge.bayes.table import DataTable
from pci_bridge.factors.arrays import Ints
from sp_reasoner.base.errors import InputError

_FEWEST_IDENTIFIERS = 20
_ID = re.compile(
    r"(?i:(?:.*[\W_])?id|id[\W_].*|idx|index|no\.?|nr\.?|#|row(?:[\W_]?(?:id|no|number|names?))?)"
    r"|.*[a-z](?:Id|ID)"
)


@frozen
class Labelled:
    """A table whose rows all have a class, and sentences that say how it was made so."""

    table: DataTable
    target: str
    notes: tuple[str, ...]


def labelled_by(table: DataTable, target: str, bins: int | None = BINS) -> Labelled:
    """Leave out the rows with no class and the columns that only name rows; bin a numeric class."""
    target = table.names[table.index(target)]
    labelled = np.flatnonzero(table.codes[:, table.index(target)] >= 0)
    if not len(labelled):
        raise InputError(f"the column {target!r} has no values", "choose another target")
    notes = list(table.notes)
    if unlabelled := len(table) - len(labelled):
        notes.append(f"Rows with no {target} are left out: {unlabelled:,} of {len(table):,}.")
        table = table.take(labelled)
    binning = Binning({})
    if len(table.columns[table.index(target)].states) > FEW_VALUES:
        binning = fit_binning(table.only([target]), bins)
    table = binning.apply(table)
    if names := identifiers(table, target):
        if target in names:
            problem = f"{target!r} has too many values to be a class: most rows have their own"
            raise InputError(problem, "choose another target")
        notes.append(describe_identifiers(table, names))
        table = table.without(names)
    return Labelled(table, target, (*notes, *binning.describe()))


def describe_gaps(table: DataTable) -> list[str]:
    """A sentence on what `mark_missing` does to this table, if it does anything."""
    gaps = np.count_nonzero(table.codes < 0)
    return [f"A missing cell counts as one more value, ?. The table has {gaps:,}."] if gaps else []


def identifiers(table: DataTable, target: str | None = None) -> list[str]:
    """The columns that name the rows: many values, which on average occur less than twice.

    Numbers are measurements, and are binned instead, unless they are whole and called an ID.
    """
    table = fit_binning(table, keep=[target or "", *_numbered(table)]).apply(table)

    def names_rows(codes: Ints) -> bool:
        known = codes >= 0
        counts = np.bincount(codes[known], None if table.weights is None else table.weights[known])
        return bool(np.count_nonzero(counts) > max(counts.sum() / 2, _FEWEST_IDENTIFIERS))

    columns = zip(table.names, table.codes.T, strict=True)
    return [name for name, codes in columns if table.cases is not None and names_rows(codes)]


def describe_identifiers(table: DataTable, names: Sequence[str]) -> str:
    """A sentence on leaving these out, and on those that only their title gave away."""
    guessed = " or ".join(each for each in _numbered(table) if each in names)
    otherwise = f" If {guessed} is a measurement, give it another title." * bool(guessed)
    return f"Columns that name the rows are left out: {', '.join(names)}.{otherwise}"


def _numbered(table: DataTable) -> list[str]:
    """The columns of whole numbers that are called an ID."""
    titled = (each for each in table.columns if _ID.fullmatch(each.name))
    return [each.name for each in titled if all(map(str.isdecimal, each.states))]


def one_hot(codes: Ints, sizes: Sequence[int]) -> NDArray[np.float32]:
    """(rows, columns) codes as (rows, values) indicators, so that counting is a matrix product.

    >>> one_hot(np.array([[1, 0], [0, -1]]), [2, 2]).tolist()
    [[0.0, 1.0, 1.0, 0.0], [1.0, 0.0, 0.0, 0.0]]
    """
    column = np.repeat(np.arange(len(sizes)), sizes)
    state = np.arange(len(column)) - np.searchsorted(column, column)
    return np.asarray(codes[:, column] == state, np.float32)
