"""The cells of a table's file: gaps, errors and numbers, as people and programs write them."""

import re
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction

from attrs import evolve, frozen

from pci_bridge.bayes.binning import FEW_VALUES
from pci_bridge.bayes.spellings import as_floats, one_spelling
from sp_reasoner.base.bins import MISSING, is_number
from sp_reasoner.base.errors import InputError, Place

QUOTED = "\0"
"""Ends a cell that looks like a gap, but stood in quotes. No text holds this character."""
GAP = r"NA|N/A|n/a|NaN|nan|NULL|null|<NA>|NaT|\\N"
"""What R, pandas and databases write for no value."""
_ERROR = r"#N/A|#[A-ZÀ-Ý/0_]+[!?]|#[¡¿][A-Z/0]+[!?]|#NV|#{3,}|Err:\d+"
"""What a spreadsheet shows for a formula that failed."""
is_gap = re.compile(rf"|\?|{GAP}|{_ERROR}").fullmatch
is_gap_code = re.compile(r"-9{3,5}(?:[.,]0+)?").fullmatch
"""What surveys and instruments write for no measurement."""
FAR_BELOW = -100
"""Such a code is a number too, in a column that reaches down to this."""
_NO_NUMBER = {"na", "n/a", "#n/a", "nan", "null"}
_NO_MEASUREMENT = {"none", "missing", "unknown", "n.a.", "nil", ".", "-", "--", "–", "—"}
_UNITS = "$€£¥₹%"
_BY_POINT = {*"$£¥₹"}
_DECIMAL = re.compile(r"[-+]?(?:\d+([.,])(?:\d\d?|\d{4,})|0([.,])\d+)")
"""A number whose mark cannot part thousands."""

_POINT = re.compile(r"[-+]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+)?")
_COMMA = re.compile(r"[-+]?(?:\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d+)?(?:[eE][-+]?\d+)?")
_RATIO = re.compile(r"(\d{1,30})\s*/\s*([1-9]\d{0,30})|(\d{1,30}(?:[.,]\d{1,30})?)\s*%")
PROBABILITY = re.compile(r"probabilit(?:y|ies)|prob|proportion|pr?\(.*\)", re.IGNORECASE)
COUNT = re.compile(r"counts?|freq|frequency|frequencies|row weight", re.IGNORECASE)


@frozen
class Cells:
    """One column of a file, with its states if the file declares them. A gap is empty."""

    name: str
    values: Sequence[str]
    place: Callable[[int], Place]  # of the cell in this row
    states: Sequence[str] = ()
    notes: Sequence[str] = ()

    def without(self, rows: Collection[int]) -> "Cells":
        kept = [row for row in range(len(self.values)) if row not in rows]
        values = [self.values[row] for row in kept]
        return evolve(self, values=values, place=lambda row: self.place(kept[row]))


@frozen
class Style:
    """Whether a file may be from a place where 1.500 means 1500, and whether that is settled."""

    decimal_commas: bool = False
    settled: bool = False

    @classmethod
    def of(cls, delimiter: str, cells: Collection[str]) -> "Style":
        """The separator suggests a decimal mark, which numbers of one reading may confirm."""
        marks = {found[1] or found[2] for found in map(_DECIMAL.fullmatch, cells) if found}
        return cls(delimiter == ";", marks == {"," if delimiter == ";" else "."})

    def in_unit(self, unit: str) -> "Style":
        """These currencies are written with a decimal point."""
        return evolve(self, settled=True) if unit in _BY_POINT and not self.decimal_commas else self


_UNKNOWN_STYLE = Style()


def plain(cells: Cells, style: Style = _UNKNOWN_STYLE) -> Cells:
    """The column with its gaps empty, its numbers in one style, and one spelling for each value."""
    distinct = dict.fromkeys(cells.values)
    bare = {each: each.removesuffix(QUOTED) for each in distinct if not is_gap(each)}
    written = [each for each in bare if bare[each].lower() not in _NO_NUMBER]
    measured = [each for each in written if each.lower() not in _NO_MEASUREMENT]
    if len(measured) > FEW_VALUES or not all(map(str.isdecimal, measured)):
        written = measured
    read, notes = read_numbers(cells, written, style) or bare, []
    if read is bare and len(written) > FEW_VALUES and not names_probabilities(cells.name):
        unit, amounts = without_unit(written)
        shorn = evolve(cells, values=[amounts.get(each, "") for each in cells.values if unit])
        if numbers := read_numbers(shorn, [*amounts.values()], style.in_unit(unit)):
            read = {each: numbers[amounts[each]] for each in amounts}
            notes.append(f"{cells.name} is read as numbers, without the {unit}.")
    if read is not bare and len(read) > FEW_VALUES and (codes := set(filter(is_gap_code, read))):
        others = {each: read[each] for each in read if each not in codes}
        read = others if min(map(float, others.values()), default=FAR_BELOW) > FAR_BELOW else read
    if gaps := [each for each in distinct if each not in read and each not in ("", MISSING)]:
        listed = ", ".join(repr(each.removesuffix(QUOTED)) for each in gaps)
        line = cells.place(cells.values.index(gaps[0])).line
        otherwise = "".join(dict.fromkeys(_if_no_gap(each, read is not bare) for each in gaps))
        notes.append(f"In {cells.name}, {listed} (line {line}) is read as missing.{otherwise}")
    if kept := [read[each] for each in read if each.endswith(QUOTED)]:
        notes.append(f"In {cells.name}, {kept[0]!r} is in quotes, so it is a value, not a gap.")
    unchanged = all(read.get(each, "") == each for each in distinct)
    values = cells.values if unchanged else [read.get(each, "") for each in cells.values]
    values, spelt = one_spelling(cells.name, values)
    return evolve(cells, values=values, notes=[*notes, *spelt])


def _if_no_gap(text: str, among_numbers: bool) -> str:
    """How to write a cell that was taken for a gap, where it can have another reading."""
    if not among_numbers:
        return " If that is a value, put it in double quotes." if re.fullmatch(GAP, text) else ""
    if is_gap_code(text):
        return f" If {text} is a measurement, write it as {text}e0."
    return " If that means a number, such as 0, write it." * (text.lower() in _NO_MEASUREMENT)


def without_unit(written: Collection[str]) -> tuple[str, dict[str, str]]:
    """The sign of a currency or of per cent, if every cell has the same, and each without it."""
    for unit in _UNITS:
        if all(each.count(unit) == 1 for each in written):
            return unit, {each: each.replace(unit, "").strip() for each in written}
    return "", {}


def names_probabilities(name: str) -> bool:
    """`P` may also be a truth value, so it counts only where the cells are shares."""
    return bool(PROBABILITY.fullmatch(name)) or name.lower() in ("p", "pr")


def is_no_number(text: str) -> bool:
    """Whether this stands for a gap among measurements."""
    return text.removesuffix(QUOTED).lower() in _NO_NUMBER | _NO_MEASUREMENT


def read_numbers(cells: Cells, written: Collection[str], style: Style) -> dict[str, str] | None:
    """The plain form of each value, if all are numbers in one style."""
    decimal_commas = style.decimal_commas
    if as_floats(written) is not None and not (decimal_commas and "." in "".join(written)):
        return {each: each for each in written}
    by_point, by_comma = _read_all(written, _with_point), _read_all(written, _with_comma)
    if not by_point or not by_comma:
        return by_point or by_comma
    for each in (each for each in written if by_point[each] != by_comma[each]):
        if names_probabilities(cells.name):
            return by_comma if "," in each else by_point
        if style.settled:
            return by_comma if decimal_commas else by_point
        if decimal_commas or ("," in each and not COUNT.fullmatch(cells.name)):
            problem = f"{each!r} in {cells.name!r} may be {by_point[each]} or {by_comma[each]}"
            hint = "write numbers with no thousands separator, and not with three decimals"
            raise InputError(problem, hint, cells.place(cells.values.index(each)))
    return by_point


def looks_numeric(text: str) -> bool:
    """Whether this is a number in some style."""
    return any(_read_all([text], read) for read in (_with_point, _with_comma))


def _read_all(written: Collection[str], read: Callable[[str], str]) -> dict[str, str] | None:
    numbers = {}
    for each in written:
        numbers[each] = read(each.replace("−", "-"))
        if not is_number(numbers[each]):
            return None
    return numbers


def _with_point(text: str) -> str:
    return re.sub("[, ']", "", text) if _POINT.fullmatch(text) else text


def _with_comma(text: str) -> str:
    return re.sub("[. ']", "", text).replace(",", ".") if _COMMA.fullmatch(text) else ""


def amount(text: str) -> float | None:
    """A number, a fraction such as 1/8, or a percentage."""
    if ratio := _RATIO.fullmatch(text):
        above, below = ratio[1] or ratio[3].replace(",", "."), ratio[2] or 100
        return float(Fraction(above) / int(below))
    return float(text) if is_number(text) else None
