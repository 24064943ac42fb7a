"""The rows of a table that only add up other rows, as spreadsheets, R and pandas write them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from math import isclose

from pci_bridge.formats.cells import Cells, amount

_LAST = {"total", "totals", "grand total", "sum"}
_MARGIN = re.compile(r"(?i)(?:grand|(.+?)) total|(?:sub-?)?totals?:?|sum|all|\(all\)")
"""Stands for every value of its column or, as in `north Total`, for the one that it names."""
_ROUNDING = 0.005


def total_rows(columns: Sequence[Cells]) -> list[int]:
    """The rows that are labelled as totals, if their numbers bear that out."""
    values = [each.values for each in columns]
    if _ends_in_totals(*values):
        return [len(values[0]) - 1]
    marked: set[int] = set()
    for column in values:
        if labels := _margins(set(column)):
            marked.update(row for row, cell in enumerate(column) if cell in labels)
    numeric = [
        at for at, each in enumerate(values) if all(amount(each[r]) is not None for r in marked)
    ]
    for at in numeric if marked else ():
        # Numbers before this column may be labels, such as years. Those after it are more sums.
        keys = [each for k, each in enumerate(values) if k < at or k not in numeric]
        if _add_up(marked, keys, values[at]):
            return sorted(marked)
    return []


def _margins(cells: set[str]) -> set[str]:
    text = "".join(cells).lower()  # the quick way out for a column of numbers
    is_possible = any(word in text for word in ("total", "sum", "all"))
    return set(filter(_MARGIN.fullmatch, cells)) if is_possible else set()


def _ends_in_totals(first: Sequence[str], *others: Sequence[str]) -> bool:
    """The last row says `Total`, and then holds either nothing or some column's sum."""
    if first[-1].lower().rstrip(":") not in _LAST or len(first) < 3 or not others:
        return False

    def ends_in_sum(column: Sequence[str]) -> bool:
        *parts, total = (amount(each) or 0 for each in column)
        return total > 0 and isclose(sum(parts), total, rel_tol=_ROUNDING)

    return not any(each[-1] for each in others) or any(map(ends_in_sum, others))


def _add_up(marked: set[int], labels: Sequence[Sequence[str]], numbers: Sequence[str]) -> bool:
    """Whether each marked row holds the sum of the unmarked rows that share its labels."""

    @cache
    def parts_by(shared: tuple[int, ...]) -> dict[tuple[str, ...], list[float]]:
        parts = defaultdict(list)
        for row in set(range(len(numbers))) - marked:
            parts[tuple(labels[at][row] for at in shared)].append(amount(numbers[row]) or 0)
        return parts

    sums_several = False
    for row in marked:
        total = amount(numbers[row]) or 0
        own = {at: name for at, column in enumerate(labels) if (name := _named(column[row]))}
        parts = parts_by(tuple(own))[tuple(own.values())]
        if not isclose(sum(parts), total, rel_tol=_ROUNDING):
            return False
        sums_several |= sum(map(bool, parts)) > 1
    return sums_several


def _named(label: str) -> str:
    """The value that a total's label picks, or nothing for every value."""
    return (margin[1] or "") if (margin := _MARGIN.fullmatch(label)) else label
