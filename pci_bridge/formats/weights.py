"""Which column of a table, if any, weighs its rows. A guess is made only where it is certain."""

import re
from collections.abc import Sequence
from math import isclose, prod

import numpy as np

from pci_bridge.bayes.binning import are_measurements
from pci_bridge.bayes.network import first_bad_row
from pci_bridge.bayes.variables import label, look_up, positions_of
from pci_bridge.factors.arrays import Floats
from pci_bridge.formats.cells import COUNT, PROBABILITY, Cells, amount, names_probabilities
from sp_reasoner.base.bins import is_number
from sp_reasoner.base.errors import InputError

NO_WEIGHTS = "none"
ALWAYS_WEIGHTS = "row weight"
_PERHAPS = re.compile(
    r"n|0|weights?|wt|size|cases|total|num|number|tally|cnt|occurrences|percent(?:age)?|pct|%|share"
    r"|prop|len|nrow"
    r"|(?:.*[ _.])?(?:counts?|freq|frequency)(?:[ _.(].*)?|n[_.].*",
    re.IGNORECASE,
)
"""Names that variables have as often as counts do."""
_FEW_ROWS = 4
_FIRST_ROWS = 1000


def named_weights(columns: Sequence[Cells], choice: str) -> Cells | None:
    """The column that the user chose."""
    names = positions_of(each.name for each in columns)
    if choice.lower() == NO_WEIGHTS and choice not in names:
        return None
    if len(columns) == 1:
        raise InputError("the table has no column but its weights", f"give --weights {NO_WEIGHTS}")
    return columns[look_up(label(choice), names, "column")]


def evident_weights(columns: Sequence[Cells], target: str | None) -> Cells | None:
    """The column that can only be weights, or an error about one that may be."""
    candidates = [each for each in columns if each.name != target and len(columns) > 1]
    if stated := [each for each in candidates if each.name == ALWAYS_WEIGHTS]:
        return stated[0]
    verdicts = [(each, _weighs(each, columns)) for each in candidates]
    if all(verdict is False for _, verdict in verdicts):
        named_n = (each for each in candidates if each.name in ("n", "N"))
        verdicts = [(each, None) for each in named_n if _may_count(each, columns)]
    if len(suspects := [each for each, verdict in verdicts if verdict is not False]) > 1:
        problem = f"both {suspects[0].name!r} and {suspects[1].name!r} could weigh the rows"
        hint = f"choose one with --weights, or give --weights {NO_WEIGHTS}"
        raise InputError(problem, hint, suspects[1].place(0))
    for cells in (each for each, verdict in verdicts if verdict is None):
        problem = f"the column {cells.name!r} may weigh the rows, or be a variable"
        if PROBABILITY.fullmatch(cells.name):
            read_weights(cells)  # a bad cell is the likelier fault
            total = sum(amount(each) or 0 for each in cells.values)
            problem = f"the column {cells.name!r} sums to {total:g}, so it may be a variable"
        hint = f"give {_option(cells)} for weights, or --weights {NO_WEIGHTS} for a variable"
        raise InputError(problem, hint, cells.place(0))
    return suspects[0] if suspects else None


def unread_counts(columns: Sequence[Cells], target: str | None) -> list[str]:
    """A sentence on a last column that has the shape of counts, but no name that says so."""
    *others, last = columns
    is_short = len(last.values) <= _FIRST_ROWS  # a long table is seldom a tally, and slow to check
    if not (others and is_short and last.name != target and _may_count(last, columns)):
        return []
    said = f"The column {last.name!r} is a variable."
    return [f"{said} If it counts the rows, give {_option(last)}."]


def _may_count(cells: Cells, columns: Sequence[Cells]) -> bool:
    """Whether it holds whole numbers, other than truth values, beside a tally."""
    distinct = set(cells.values)
    return (
        all(map(str.isdecimal, distinct))
        and not distinct <= {"0", "1"}
        and _is_tally(cells, columns)
    )


def _option(cells: Cells) -> str:
    return "--weights " + (cells.name if cells.name.isalnum() else f'"{cells.name}"')


def _weighs(cells: Cells, columns: Sequence[Cells]) -> bool | None:
    """Whether this column holds weights, or None if that cannot be told."""
    name = cells.name
    is_named = names_probabilities(name) or COUNT.fullmatch(name) or _PERHAPS.fullmatch(name)
    if not is_named and sum(abs(amount(each) or 0) for each in {*cells.values[:_FIRST_ROWS]}) > 2:
        return False  # the quick way out for most columns
    amounts = {each: amount(each) for each in set(cells.values)}
    if not (numbers := [each for each in amounts.values() if each is not None]):
        return False
    row = np.array([[amounts[each] for each in cells.values]], float)
    has_shares, sums_to_1 = any(0 < each < 1 for each in numbers), not first_bad_row(row)
    if PROBABILITY.fullmatch(name) or (has_shares and names_probabilities(name)):
        return sums_to_1 or None
    if has_shares and sums_to_1 and (isclose(row.sum(), 1, abs_tol=1e-6) or name == "prop"):
        return bool(COUNT.fullmatch(name)) or _is_tally(cells, columns)
    ends_a_tally = bool(is_named) and cells is columns[-1] and _is_tally(cells, columns)
    if COUNT.fullmatch(name):
        return ends_a_tally or None
    if not (ends_a_tally and _PERHAPS.fullmatch(name)):
        return False
    return (name in ("n", "N") and all(map(str.isdecimal, amounts))) or None


def _is_tally(counts: Cells, every_column: Sequence[Cells]) -> bool:
    """Whether the other columns hold categories, and no two rows are equal."""
    columns = [each for each in every_column if each is not counts]
    rows, levels = len(columns[0].values), [set(each.values) - {""} for each in columns]
    if len(set(zip(*(each.values for each in columns), strict=True))) < rows:
        return False
    if len(columns) > 1 and rows > _FEW_ROWS and any(len(each) == rows for each in levels):
        return False  # a column names the rows
    if len(columns) > 1 and prod(map(len, levels)) == rows:
        return True  # every combination is listed
    numeric = [sorted(map(float, each)) for each in levels if all(map(is_number, each))]
    return not any(are_measurements(np.array(each), rows) for each in numeric)


def read_weights(cells: Cells) -> Floats:
    """The column as counts or, if it is named so or sums to about 1, as probabilities."""
    weights = np.empty(len(cells.values))
    for row, text in enumerate(cells.values):
        weight = amount(text)
        if weight is None or not 0 <= weight < 1e300:
            problem = f"{text!r} is not a weight" if text else "this row has no weight"
            hint = f"{cells.name!r} needs a number from 0 up in each row, all in one style"
            hint += f", or give --weights {NO_WEIGHTS}"
            raise InputError(problem, hint, cells.place(row))
        weights[row] = weight
    if not weights.any():
        raise InputError(f"every {cells.name} is 0", "give some row a weight", cells.place(0))
    if PROBABILITY.fullmatch(cells.name) or not first_bad_row(weights[None]):
        weights /= weights.sum()
    return weights
