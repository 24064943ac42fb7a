"""Reads Weka's ARFF files, with dense or sparse rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from attrs import frozen

from pci_bridge.bayes.variables import require_distinct
from pci_bridge.formats.cells import Cells, plain
from sp_reasoner.base.bins import MISSING, is_number
from sp_reasoner.base.errors import InputError, Place, did_you_mean
from sp_reasoner.base.limits import require_memory
from sp_reasoner.base.text import Text

Row: TypeAlias = tuple[int, list[str] | InputError, str]
"""A line number, the row's values or its fault, and its weight if it has one."""

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+" """.strip()
_BEFORE_COMMENT = re.compile(rf"""(?:[^%'"]++|{_QUOTED}|['"].*)*+""")
_VALUE = re.compile(rf"\s*+(?:({_QUOTED})\s*+|([^,]*+)),")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([^\s,{}'\"]+)\s*\}$")
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(?:\{{(.*)\}}|(numeric|real|integer)\b.*|string|date.*)",
    re.IGNORECASE,
)


@frozen
class Attribute:
    name: str
    states: Sequence[str]
    numeric: bool


def is_arff(text: Text) -> bool:
    return bool(
        re.match(r"(?:\s|%[^\n]*+)*+@(?:relation|attribute)\s", text.content, re.IGNORECASE)
    )


def arff_columns(text: Text, memory_gb: float) -> tuple[list[Cells], Cells | None]:
    """The attributes' columns, and the rows' weights if any has one."""
    attributes, body = arff_rows([text.content], text.source)
    rows, lines, weights = list[list[str]](), list[int](), list[str]()
    for line, values, weight in body:
        if isinstance(values, InputError):
            raise values
        require_memory(24 * len(attributes) * len(rows), memory_gb, "the table")
        rows.append(values)
        lines.append(line)
        weights.append(weight)
    if not rows:
        hint = "list the attributes, then @data, then the rows"
        raise InputError("the table has no rows", hint, text.place(len(text.content)))

    def place(row: int) -> Place:
        return Place(text.source, lines[row])

    columns = []
    for attribute, cells in zip(attributes, zip(*rows, strict=True), strict=True):
        _check(column := Cells(attribute.name, cells, place, attribute.states), attribute)
        columns.append(column if attribute.states else plain(column))
    return columns, Cells("weight", [w or "1" for w in weights], place) if any(weights) else None


def arff_rows(contents: Iterable[str], source: str) -> tuple[list[Attribute], Iterator[Row]]:
    """The header, which is read at once, and the rows, as they are asked for. A gap is empty."""
    whole = (line for content in contents for line in content.removesuffix("\n").split("\n"))
    bare = ((_BEFORE_COMMENT.findall(each)[0] if "%" in each else each).strip() for each in whole)
    lines, attributes = ((number, line) for number, line in enumerate(bare, 1) if line), []
    for number, line in lines:
        if line.lower() == "@data":
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_attribute(line, Place(source, number)))
    require_distinct((each.name for each in attributes), "attribute", Place(source))

    def row(number: int, line: str) -> Row:
        weight = _WEIGHT.search(line) if line[-1] == "}" else None
        line = line[: weight.start()].rstrip().removesuffix(",").rstrip() if weight else line
        try:
            return number, _row(line, attributes), weight[1] if weight else ""
        except InputError as error:
            return number, InputError(error.problem, error.hint, Place(source, number)), ""

    return attributes, (row(*each) for each in lines)


def _unquoted(word: str) -> str:
    """A bare `?` is a gap, and a quoted one a value."""
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"":
        return re.sub(r"""\\(['"\\%])""", r"\1", word[1:-1]).strip() or MISSING
    return "" if word == MISSING else word


def _values(line: str) -> list[str]:
    """Values separated by commas or, where there is none, by spaces."""
    if "," not in line:
        return list(map(_unquoted, _WORD.findall(line)))
    return [_unquoted(quoted or bare.strip()) for quoted, bare in _VALUE.findall(line + ",")]


def _attribute(line: str, place: Place) -> Attribute:
    if not (found := _ATTRIBUTE.fullmatch(line)):
        hint = "expected @data, or @attribute with a name and {states}, numeric, string or date"
        raise InputError(f"cannot read {line[:40]!r}", hint, place)
    name = _unquoted(found[1]) or MISSING
    states = [each or MISSING for each in _values((found[2] or "").strip(", \t"))]
    require_distinct(states, f"{name} state", place)
    return Attribute(name, states, bool(found[3]))


def _row(line: str, attributes: Sequence[Attribute]) -> list[str]:
    if line[:1] == "{" and line[-1] == "}" and attributes:
        return _sparse_row(_WORD.findall(line[1:-1]), attributes)
    values = _values(line)
    if len(values) > len(attributes):
        values = _values(line.rstrip(", \t"))
    if not attributes or len(values) != len(attributes):
        problem = f"this row has {len(values)} values for {len(attributes)} attributes"
        raise InputError(problem, f"give one for each, with {MISSING} where it is missing")
    return values


def _sparse_row(words: Sequence[str], attributes: Sequence[Attribute]) -> list[str]:
    """`{1 red, 4 2.5}`. What is left out is 0, or the first state."""
    values = [each.states[0] if each.states else "0" for each in attributes]
    for at in range(0, len(words), 2):
        index = words[at]
        known = index.isdecimal() and len(index) < 10 and int(index) < len(values)
        if not known or at + 1 == len(words):
            hint = f"write pairs of an index below {len(values)} and a value"
            raise InputError(f"cannot read {index[:40]!r} in this sparse row", hint)
        values[int(index)] = _unquoted(words[at + 1])
    return values


def _check(cells: Cells, attribute: Attribute) -> None:
    states = set(attribute.states)
    for value in dict.fromkeys(cells.values):
        fits = value in states if states else not attribute.numeric or is_number(value)
        if not fits and value not in ("", MISSING, "NaN" if attribute.numeric else ""):
            hint = did_you_mean(value, states, "correct it, or change the @attribute line")
            place = cells.place(cells.values.index(value))
            raise InputError(f"{attribute.name!r} cannot be {value[:40]!r}", hint, place)
