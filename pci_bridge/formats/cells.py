"""From the cells of a CSV or ARFF file to a table: numbers as people write them, and weights."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import isclose

import numpy as np
from attrs import evolve, frozen

from pci_bridge.bayes.network import ROW_HINT, first_bad_row
from pci_bridge.bayes.table import MISSING, DataTable, encode
from pci_bridge.factors.arrays import Floats
from sp_reasoner.base.bins import is_number
from sp_reasoner.base.errors import InputError, Place

_NO_NUMBER = {"", MISSING, "na", "n/a", "#n/a", "nan", "null"}
_TOTALS = {"total", "totals", "grand total", "sum"}
_TRUTHS = {"true", "false", "yes", "no"}
_POINT = re.compile(r"[-+]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+)?")
_COMMA = re.compile(r"[-+]?(?:\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d+)?(?:[eE][-+]?\d+)?")
_RATIO = re.compile(r"(\d{1,30})\s*/\s*([1-9]\d{0,30})|(\d{1,30}(?:[.,]\d{1,30})?)\s*%")
_PROBABILITY = re.compile(r"probability|probabilities|prob|(?P<short>pr?)|pr?\(.*\)", re.IGNORECASE)
_COUNT = re.compile(r"counts?|freq|frequency", re.IGNORECASE)


@frozen
class Cells:
    """One column of a file, with its states if the file declares them."""

    name: str
    values: Sequence[str]
    place: Callable[[int], Place]  # of the cell in this row
    states: Sequence[str] = ()


def build_table(
    columns: Sequence[Cells], source: str, notes: Sequence[str] = (), decimal_commas: bool = False
) -> DataTable:
    """The table of some columns, one of which may hold the rows' probabilities or counts."""
    columns = [each if each.states else _plain(each, decimal_commas) for each in columns]
    if _ends_in_totals(columns):
        line = columns[0].place(len(columns[0].values) - 1).line
        notes = [*notes, f"Line {line} is skipped as a row of totals."]
        columns = [evolve(each, values=each.values[:-1]) for each in columns]
    weighing = [each for each in columns if _is_weight(each)] if len(columns) > 1 else []
    if len(weighing) > 1:
        problem = f"both {weighing[0].name!r} and {weighing[1].name!r} could weigh the rows"
        raise InputError(problem, "remove or rename one", weighing[1].place(0))
    variables = [each for each in columns if each not in weighing]
    coded = [encode(each.name, each.values, each.states) for each in variables]
    table = DataTable.from_columns(coded, _weights(*weighing) if weighing else None, source)
    name = weighing[0].name if weighing else None
    if name:
        notes = [*notes, f"The column {name!r} weighs the rows. Rename it if it is a variable."]
    return evolve(table, notes=tuple(notes), weight_column=name)


def _ends_in_totals(columns: Sequence[Cells]) -> bool:
    """The last row says `Total`, and then holds either nothing or some column's sum."""

    def adds_up(values: Sequence[str]) -> bool:
        *parts, total = (_weight(each) or 0 for each in values)
        return total > 0 and isclose(sum(parts), total, rel_tol=0.005)

    first, *others = (each.values for each in columns)
    if first[-1].lower().rstrip(":") not in _TOTALS or len(first) < 3 or not others:
        return False
    return not any(each[-1] for each in others) or any(map(adds_up, others))


def _plain(cells: Cells, decimal_commas: bool) -> Cells:
    """Numbers with decimal points and no grouping, and one spelling for `True` and `TRUE`."""
    distinct = dict.fromkeys(cells.values)
    if all(map(str.isdecimal, distinct)):
        return cells
    written = [each for each in distinct if each.lower() not in _NO_NUMBER]
    spelling = {each.lower(): each for each in reversed(written)}
    if spelling.keys() <= _TRUTHS and len(spelling) < len(written):
        return evolve(cells, values=[spelling.get(each.lower(), each) for each in cells.values])
    plain = _numbers(cells, written, decimal_commas)
    return evolve(cells, values=[plain.get(each, "") for each in cells.values]) if plain else cells


def _numbers(cells: Cells, written: Sequence[str], decimal_commas: bool) -> dict[str, str] | None:
    """The plain form of each value, if all are numbers in one style.

    `decimal_commas` says that the file may be from a place where 1.500 means 1500.
    """
    by_point, by_comma = _read_all(written, _with_point), _read_all(written, _with_comma)
    if not by_point or not by_comma:
        return by_point or by_comma
    for each in (each for each in written if by_point[each] != by_comma[each]):
        if _PROBABILITY.fullmatch(cells.name):
            return by_comma if "," in each else by_point
        if decimal_commas or ("," in each and not _COUNT.fullmatch(cells.name)):
            problem = f"{each!r} in {cells.name!r} may be {by_point[each]} or {by_comma[each]}"
            hint = "write numbers with no thousands separator, and not with three decimals"
            raise InputError(problem, hint, cells.place(cells.values.index(each)))
    return by_point


def _read_all(written: Sequence[str], read: Callable[[str], str]) -> dict[str, str] | None:
    plain = {}
    for each in written:
        plain[each] = read(each.replace("−", "-"))
        if not is_number(plain[each]):
            return None
    return plain


def _with_point(text: str) -> str:
    return re.sub("[, ']", "", text) if _POINT.fullmatch(text) else text


def _with_comma(text: str) -> str:
    return re.sub("[. ']", "", text).replace(",", ".") if _COMMA.fullmatch(text) else ""


def _weight(text: str) -> float | None:
    """A number, a fraction such as 1/8, or a percentage."""
    if ratio := _RATIO.fullmatch(text):
        above, below = ratio[1] or ratio[3].replace(",", "."), ratio[2] or 100
        return float(Fraction(above) / int(below))
    return float(text) if is_number(text) else None


def _is_weight(cells: Cells) -> bool:
    """The name decides, unless the cells are words, or are truth values under a name like P."""
    probability = _PROBABILITY.fullmatch(cells.name)
    if cells.states or not (probability or _COUNT.fullmatch(cells.name)):
        return False
    numbers = {_weight(each.replace(",", ".")) for each in set(cells.values)} - {None}
    if probability and probability["short"]:
        return any(each is not None and 0 < each < 1 for each in numbers)
    return bool(numbers) or not any(cells.values)


def _weights(cells: Cells) -> Floats:
    weights = np.empty(len(cells.values))
    for row, text in enumerate(cells.values):
        weight = _weight(text)
        if weight is None or not 0 <= weight < 1e300:
            problem = f"{text!r} is not a weight" if text else "this row has no weight"
            hint = (
                f"the column {cells.name!r} needs a number from 0 up in each row, all in one style"
            )
            raise InputError(problem, hint, cells.place(row))
        weights[row] = weight
    if not weights.any():
        raise InputError(f"every {cells.name} is 0", "give some row a weight", cells.place(0))
    if not _PROBABILITY.fullmatch(cells.name):
        return weights
    if bad := first_bad_row(weights[None]):
        hint = f"{ROW_HINT}; for other weights, name the column 'count'"
        raise InputError(f"the column {cells.name!r} {bad[1]}", hint, cells.place(0))
    weights /= weights.sum()
    return weights
