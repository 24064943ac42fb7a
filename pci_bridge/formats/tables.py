"""Reads tables: CSV as spreadsheets and scripts save it, and ARFF."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TypeAlias

from pci_bridge.bayes.table import MISSING, DataTable
from pci_bridge.bayes.variables import require_distinct
from pci_bridge.formats.arff import is_arff, parse_arff
from pci_bridge.formats.cells import Cells, build_table
from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.base.text import Text
from sp_reasoner.views.spreadsheet import unguarded

Row: TypeAlias = tuple[int, list[str]]
"""A line number, and the cells that start on that line."""

_DELIMITERS = ",;\t|"
_COMMENTS = ("# ", "//")


def parse_table(text: Text) -> DataTable:
    """The table of a CSV or ARFF file."""
    if is_arff(text):
        return parse_arff(text)
    delimiter = max(_DELIMITERS, key=partial(_evenness, text))
    every_row = list(_rows(text, delimiter))
    header, rows = _header_and_body(every_row, text.source)

    def place(column: int, row: int) -> Place:
        line = rows[row][0]
        before = text.content.split("\n", line)[line - 1].split(delimiter)[:column]
        return Place(text.source, line, 1 + sum(len(each) + 1 for each in before))

    values = zip(*(cells for _, cells in rows), strict=True)
    columns = [
        Cells(name, cells, partial(place, at))
        for at, (name, cells) in enumerate(zip(header[1], values, strict=True))
    ]
    named = _named(columns, Place(text.source, header[0]))
    notes = list(_skipped(every_row, header, rows))
    if not columns[0].name and any(columns[0].values):
        notes.append("The first column has no name, and is skipped as the rows' labels.")
    return build_table(named, text.source, notes, decimal_commas=delimiter == ";")


def _skipped(every_row: Sequence[Row], header: Row, body: Sequence[Row]) -> Iterator[str]:
    """What is neither header nor body, apart from comments."""
    above = [cells for line, cells in every_row if line < header[0]]
    if not all(cells[0].startswith(_COMMENTS) for cells in above):
        yield f"The header is line {header[0]}; what stands above it is skipped as a title."
    if repeats := len(every_row) - len(above) - 1 - len(body):
        yield f"Rows that repeat the header are skipped: {repeats:,}."


def _rows(text: Text, delimiter: str) -> Iterator[Row]:
    """The rows that are not empty."""
    lines = io.StringIO(text.content, newline="\n")
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    has_apostrophes = "'" in text.content
    try:
        for cells in reader:
            if reader.line_num > line:  # an unclosed quote would swallow the rows after it
                _check_quotes(cells, delimiter, Place(text.source, line))
            if any(stripped := list(map(str.strip, cells))):
                yield line, list(map(unguarded, stripped)) if has_apostrophes else stripped
            line = reader.line_num + 1
    except csv.Error as error:
        place = Place(text.source, line)
        raise InputError(f"cannot read this row: {error}", "check its quotes", place) from None


def _check_quotes(cells: Sequence[str], delimiter: str, place: Place) -> None:
    for cell in cells:
        later_lines = cell.split("\n")[1:]
        if any(line.count(delimiter) >= max(1, len(cells) - 1) for line in later_lines):
            hint = 'close it, or write a quote inside a cell as ""'
            raise InputError("a quote opens here and runs over the next rows", hint, place)


def _evenness(text: Text, delimiter: str) -> tuple[int, int]:
    """How many of the first rows this delimiter splits into one width, and that width."""
    widths = Counter[int]()
    with suppress(InputError):
        widths.update(len(cells) for _, cells in islice(_rows(text, delimiter), 100))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))


def _width(cells: Sequence[str]) -> int:
    """The number of cells, up to the last that holds something."""
    return next(at for at in range(len(cells), 0, -1) if cells[at - 1])


def _header_and_body(rows: list[Row], source: str) -> tuple[Row, list[Row]]:
    """Titles above the header, and repeats of it, are no part of the table."""
    widths = Counter(_width(cells) for _, cells in rows[:100])
    usual = max(widths, key=lambda width: (widths[width] * (width > 1), width), default=0)
    start = next((at for at, (_, cells) in enumerate(rows) if not _is_title(cells, usual)), 0)
    body = [row for row in rows[start + 1 :] if row[1] != rows[start][1]]
    if not body:
        place = Place(source, rows[-1][0] if rows else 1)
        raise InputError("the table has no rows", "write a header, then a row for each case", place)
    line, names = rows[start]
    width = max(_width(names), min(len(cells) for _, cells in [rows[start], *body]))
    for at, cells in body:
        if len(cells) != width:
            if len(cells) < width or any(cells[width:]):
                problem = (
                    f"this row has {len(cells)} cells, and the header on line {line} has {width}"
                )
                hint = f"quote a cell that holds the separator, and write {MISSING} for a gap"
                raise InputError(problem, hint, Place(source, at))
            del cells[width:]
    return (line, names[:width]), body


def _is_title(cells: Sequence[str], usual_width: int) -> bool:
    is_comment = cells[0].startswith(_COMMENTS) and _width(cells) != usual_width
    return is_comment or 2 * sum(map(bool, cells)) <= usual_width > _width(cells)


def _named(columns: Sequence[Cells], header: Place) -> list[Cells]:
    """The columns that have names. Empty ones go, and so do row labels as R and pandas write."""
    for at, cells in enumerate(columns):
        row_labels = at == 0 and len(set(cells.values)) == len(cells.values)
        if not cells.name and any(cells.values) and not row_labels:
            hint = "name every column in the first row of the table"
            raise InputError(f"column {at + 1} has no name", hint, header)
    named = [cells for cells in columns if cells.name]
    if 2 * sum(cells.name in cells.values for cells in named) > len(named):
        raise InputError("the first row looks like data", "add a row of column names", header)
    require_distinct((cells.name for cells in named), "column", header)
    return named
