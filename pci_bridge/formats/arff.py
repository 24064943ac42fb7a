"""Reads Weka's ARFF files, with dense or sparse rows."""

import re
from collections.abc import Sequence

from attrs import frozen

from pci_bridge.bayes.table import MISSING, DataTable
from pci_bridge.bayes.variables import require_distinct
from pci_bridge.formats.cells import Cells, build_table
from sp_reasoner.base.bins import is_number
from sp_reasoner.base.errors import InputError, Place, did_you_mean
from sp_reasoner.base.limits import MEMORY_GB, require_memory
from sp_reasoner.base.text import Text

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+" """.strip()
_BEFORE_COMMENT = re.compile(rf"""(?:[^%'"]++|{_QUOTED}|['"].*)*+""")
_VALUE = re.compile(rf"\s*+(?:({_QUOTED})\s*+|([^,]*+)),")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(?:\{{(.*)\}}|(numeric|real|integer)\b.*|string|date.*)",
    re.IGNORECASE,
)


@frozen
class _Attribute:
    name: str
    states: Sequence[str]
    numeric: bool


def is_arff(text: Text) -> bool:
    return bool(
        re.match(r"(?:\s|%[^\n]*+)*+@(?:relation|attribute)\s", text.content, re.IGNORECASE)
    )


def parse_arff(text: Text) -> DataTable:
    attributes: list[_Attribute] = []
    rows, places, in_data = list[list[str]](), list[Place](), False
    for number, whole in enumerate(text.content.split("\n"), 1):
        line = (_BEFORE_COMMENT.findall(whole)[0] if "%" in whole else whole).strip()
        place = Place(text.source, number)
        if not line or (not in_data and line.lower().startswith("@relation")):
            continue
        if in_data:
            require_memory(24 * len(attributes) * len(rows), MEMORY_GB, "the table", "split it")
            rows.append(_row(line, attributes, place))
            places.append(place)
        elif not (in_data := line.lower() == "@data"):
            attributes.append(_attribute(line, place))
    if not rows:
        hint = "list the attributes, then @data, then the rows"
        raise InputError("the table has no rows", hint, text.place(len(text.content)))
    require_distinct((each.name for each in attributes), "attribute", Place(text.source))
    columns = [
        Cells(attribute.name, values, places.__getitem__, attribute.states)
        for attribute, values in zip(attributes, zip(*rows, strict=True), strict=True)
    ]
    for attribute, cells in zip(attributes, columns, strict=True):
        _check(cells, attribute)
    return build_table(columns, text.source)


def _unquoted(word: str) -> str:
    is_quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "'\""
    return re.sub(r"""\\(['"\\%])""", r"\1", word[1:-1]) if is_quoted else word


def _values(line: str) -> list[str]:
    """Values separated by commas or, where there is none, by spaces."""
    if "," not in line:
        return [_unquoted(each).strip() for each in _WORD.findall(line)]
    return [(_unquoted(quoted) or bare).strip() for quoted, bare in _VALUE.findall(line + ",")]


def _attribute(line: str, place: Place) -> _Attribute:
    if not (found := _ATTRIBUTE.fullmatch(line)):
        hint = "expected @data, or @attribute with a name and {states}, numeric, string or date"
        raise InputError(f"cannot read {line[:40]!r}", hint, place)
    name = _unquoted(found[1])
    states = [each for each in _values(found[2] or "") if each not in ("", MISSING)]
    require_distinct(states, f"{name} state", place)
    return _Attribute(name, states, bool(found[3]))


def _row(line: str, attributes: Sequence[_Attribute], place: Place) -> list[str]:
    if line[0] == "{" and line[-1] == "}" and attributes:
        return _sparse_row(_WORD.findall(line[1:-1]), attributes, place)
    values = _values(line)
    if not attributes or len(values) != len(attributes):
        problem = f"this row has {len(values)} values for {len(attributes)} attributes"
        raise InputError(problem, f"give one for each, with {MISSING} where it is missing", place)
    return values


def _sparse_row(words: Sequence[str], attributes: Sequence[_Attribute], place: Place) -> list[str]:
    """`{1 red, 4 2.5}`. What is left out is 0, or the first state."""
    values = [each.states[0] if each.states else "0" for each in attributes]
    for at in range(0, len(words), 2):
        index = words[at]
        known = index.isdecimal() and len(index) < 10 and int(index) < len(values)
        if not known or at + 1 == len(words):
            hint = f"write pairs of an index below {len(values)} and a value"
            raise InputError(f"cannot read {index[:40]!r} in this sparse row", hint, place)
        values[int(index)] = _unquoted(words[at + 1]).strip()
    return values


def _check(cells: Cells, attribute: _Attribute) -> None:
    states = set(attribute.states)
    for value in dict.fromkeys(cells.values):
        fits = value in states if states else not attribute.numeric or is_number(value)
        if not fits and value not in ("", MISSING):
            hint = did_you_mean(value, states, "correct it, or change the @attribute line")
            place = cells.place(cells.values.index(value))
            raise InputError(f"{attribute.name!r} cannot be {value[:40]!r}", hint, place)
