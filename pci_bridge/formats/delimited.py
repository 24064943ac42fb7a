"""Reads the cells of a CSV file, as spreadsheets and scripts save it."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from typing import TypeAlias

from attrs import define

from pci_bridge.bayes.variables import require_distinct
from pci_bridge.formats.cells import GAP, QUOTED, Cells, Style, plain
from sp_reasoner.base.bins import MISSING, is_number
from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.base.text import Text
from sp_reasoner.base.wording import counted
from sp_reasoner.views.spreadsheet import unguarded

Row: TypeAlias = tuple[int, list[str]]
"""A line number, and the cells that start on that line."""
RowOrFault: TypeAlias = tuple[int, list[str] | InputError]

_DELIMITERS = ",;\t|"
_COMMENTS = ("# ", "//")
_FIRST_ROWS = 100
_FIRST_CHARACTERS = 2**20
_QUOTED_GAP = re.compile(rf'(?<![^\s,;|])"({GAP})"(?![^\s,;|])')
_SPACED_HEADER = re.compile(r'\s*"[^"\n]*"(?: "[^"\n]*")+ *\n')
"""As R's `write.table` starts a file."""
_ROW_LABELS = re.compile(r"|Unnamed: 0(?:\.\d+)*|\.\.\.1")
"""What pandas and readr call a first column that had no name."""


@define
class Layout:
    """What the first rows say of a file. An empty name is that of no variable."""

    source: str
    delimiter: str
    header: Row
    names: list[str]
    titled: bool
    style: Style
    repeats: int = 0  # of the header, in the rows read so far

    @classmethod
    def of(cls, text: Text) -> "Layout":
        delimiter = max(_DELIMITERS, key=partial(_evenness, text))
        if _SPACED_HEADER.match(text.content) or _is_spaced(text, delimiter):
            delimiter = " "
        rows = _first_rows(text, delimiter)
        widths = Counter(_width(cells) for _, cells in rows)
        usual = max(widths, key=lambda width: (widths[width] * (width > 1), width), default=0)
        start = next((at for at, (_, cells) in enumerate(rows) if not _is_title(cells, usual)), 0)
        if not (body := [cells for _, cells in rows[start + 1 :] if cells != rows[start][1]]):
            place = Place(text.source, rows[-1][0] if rows else 1)
            hint = "write a header, then a row for each case"
            raise InputError("the table has no rows", hint, place)
        names = [each.removesuffix(QUOTED) for each in rows[start][1]]
        if _has_row_names(names, body, quoted='"' in text.content[:2]):
            names = ["", *names]
        names = names[: max(_width(names), min(map(len, [names, *body])))]
        labels = len(list(takewhile(_ROW_LABELS.fullmatch, names)))
        names[:labels] = [""] * labels
        require_distinct(filter(None, names), "column", Place(text.source, rows[start][0]))
        titled = not all(cells[0].startswith(_COMMENTS) for _, cells in rows[:start])
        style = Style.of(delimiter, set(chain.from_iterable(body)))
        return cls(text.source, delimiter, rows[start], names, titled, style)

    def body(self, contents: Iterable[str], keep_gaps: bool = False) -> Iterator[RowOrFault]:
        """The rows under the header, each with a cell for each name, or else its fault.

        A row of nothing but separators is skipped, unless `keep_gaps`.
        """
        (top, header), width = self.header, len(self.names)
        for line, cells in _rows(contents, self.delimiter, self.source):
            if isinstance(cells, InputError):
                yield line, cells
            elif line <= top or not (any(cells) or (keep_gaps and len(cells) >= width)):
                continue
            elif cells == header:
                self.repeats += 1
            elif len(cells) == width:
                yield line, cells
            elif len(cells) > width and not any(cells[width:]):
                yield line, cells[:width]
            else:
                found = counted(len(cells), "cell")
                problem = f"this row has {found}, and the header on line {top} has {width:,}"
                hint = f"quote a cell that holds the separator, and write {MISSING} for a gap"
                yield line, InputError(problem, hint, Place(self.source, line))


def csv_columns(text: Text) -> tuple[list[Cells], list[str]]:
    """The named columns, and sentences on what was skipped."""
    layout, lines, rows = Layout.of(text), list[int](), []
    for line, cells in layout.body([text.content]):
        if isinstance(cells, InputError):
            raise cells
        lines.append(line)
        rows.append(cells)
    footer = _footer(lines, rows)
    rows = rows[:footer]

    def place(column: int, row: int) -> Place:
        line = lines[row]
        before = text.content.split("\n", line)[line - 1].split(layout.delimiter)[:column]
        return Place(text.source, line, 1 + sum(len(each) + 1 for each in before))

    columns = [
        Cells(name, cells, partial(place, at))
        for at, (name, cells) in enumerate(zip(layout.names, zip(*rows, strict=True), strict=True))
    ]
    named, notes = _named(columns, Place(text.source, layout.header[0])), []
    if layout.titled:
        notes.append(
            f"The header is line {layout.header[0]}; what stands above it is skipped as a title. "
            "If that is the header, give every column a name in it."
        )
    if footer is not None:
        notes.append(
            f"What stands from line {lines[footer]} on is skipped as a footnote. "
            "If it is a case, delete the empty row above it."
        )
    if layout.repeats:
        notes.append(f"Rows that repeat the header are skipped: {layout.repeats:,}.")
    if not columns[0].name and any(columns[0].values):
        notes.append(
            "The first column has no name, and is skipped as the rows' labels. "
            "If it is a variable, name it."
        )
    return [plain(each, layout.style) for each in named], notes


def _rows(contents: Iterable[str], delimiter: str, source: str) -> Iterator[RowOrFault]:
    """Every row, empty ones too. After a quote that is not closed, they go on at the next line."""
    has_apostrophes = False

    def lines(content: str) -> Iterable[str]:
        nonlocal has_apostrophes
        has_apostrophes |= "'" in content
        marked = _QUOTED_GAP.sub(rf'"\1{QUOTED}"', content) if '"' in content else content
        return io.StringIO(marked, newline="\n")

    unread, again, taken = chain.from_iterable(map(lines, contents)), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while text := again.popleft() if again else next(unread, ""):
            taken.append(text)
            yield text

    line = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
                if len(taken) > 1 and _swallows_rows(cells, delimiter):
                    problem = "a quote opens here and runs over the next rows"
                    break
                stripped = list(map(str.strip, cells))
                yield line, list(map(unguarded, stripped)) if has_apostrophes else stripped
                line += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            problem = f"cannot read this row: {error}"
        hint = 'close each quote, or write one inside a cell as ""'
        yield line, InputError(problem, hint, Place(source, line))
        again.extendleft(reversed(taken[1:]))
        taken.clear()
        line += 1


def _swallows_rows(cells: Sequence[str], delimiter: str) -> bool:
    later_lines = (line for cell in cells for line in cell.split("\n")[1:])
    return any(line.count(delimiter) >= max(1, len(cells) - 1) for line in later_lines)


def _first_rows(text: Text, delimiter: str) -> list[Row]:
    """Those that can be read, and are not empty."""
    rows = _rows([text.content[:_FIRST_CHARACTERS]], delimiter, text.source)
    full = ((line, cells) for line, cells in rows if isinstance(cells, list) and any(cells))
    return list(islice(full, _FIRST_ROWS))


def _evenness(text: Text, delimiter: str) -> tuple[int, int]:
    """How many of the first rows this delimiter splits into one width, and that width."""
    widths = Counter(len(cells) for _, cells in _first_rows(text, delimiter))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))


def _is_spaced(text: Text, delimiter: str) -> bool:
    """Whether no separator parts the rows, and spaces part them all alike."""
    if _evenness(text, delimiter)[0]:
        return False
    header, *body = [_width(cells) for _, cells in _first_rows(text, " ")] or [0]
    return header > 1 and len(body) > 1 and set(body) in ({header}, {header + 1})


def _footer(lines: Sequence[int], rows: Sequence[Sequence[str]]) -> int | None:
    """The first of some last rows that each hold just a remark, and follow an empty row."""
    for at in range(len(rows) - 1, 0, -1):
        remark, *others = rows[at]
        if not others or any(others) or " " not in remark:
            break
        if lines[at] > lines[at - 1] + 1 and any(rows[at - 1][1:]):
            return None if any(each[0] == remark for each in rows[:at]) else at
    return None


def _width(cells: Sequence[str]) -> int:
    """The number of cells, up to the last that holds something."""
    return next(at for at in range(len(cells), 0, -1) if cells[at - 1])


def _has_row_names(names: Sequence[str], body: Sequence[Sequence[str]], quoted: bool) -> bool:
    """Whether each row starts with a label, quoted or a number, above which R writes nothing."""
    labels = [cells[0] for cells in body]
    if {len(cells) for cells in body} != {len(names) + 1} or not any(cells[-1] for cells in body):
        return False
    return len(set(labels)) == len(labels) and (quoted or all(map(str.isdecimal, labels)))


def _is_title(cells: Sequence[str], usual_width: int) -> bool:
    is_comment = cells[0].startswith(_COMMENTS) and _width(cells) != usual_width
    return is_comment or 2 * sum(map(bool, cells)) <= usual_width > _width(cells)


def _named(columns: Sequence[Cells], header: Place) -> list[Cells]:
    """The columns that have names. Empty ones go, and so do row labels as R and pandas write."""
    for at, cells in enumerate(columns):
        leads = not any(each.name for each in islice(columns, at))
        if not cells.name and any(cells.values) and not (leads and _are_labels(cells.values)):
            hint = "name every column in the first row of the table"
            raise InputError(f"column {at + 1} has no name", hint, header)
    named = [cells for cells in columns if cells.name]
    if 2 * sum(map(_starts_with_data, named)) > len(named):
        raise InputError("the first row looks like data", "add a row of column names", header)
    return named


def _are_labels(values: Sequence[str]) -> bool:
    """The numbers of an index may repeat, as they do in frames that pandas has joined."""
    return len(set(values)) == len(values) or all(map(str.isdecimal, values))


def _starts_with_data(cells: Cells) -> bool:
    """Whether the name recurs below, or is a measurement above others like it."""
    if "." in cells.name and is_number(cells.name):
        numbers = [float(each) for each in cells.values if is_number(each)] or [0.0]
        low, high = min(numbers), max(numbers)
        return 2 * low - high <= float(cells.name) <= 2 * high - low
    return cells.name in cells.values
