"""Where the symbols of an alignment go, on a grid of character cells.

The terminal, SVG and LaTeX views paint the same layout. An alignment too large for the page is cut
between columns into panels, and each panel shows only the rows that have a symbol in it.
"""

import math
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import accumulate, pairwise
from typing import Literal

from attrs import frozen

from sp_reasoner.views.cells import visible, width_of
from sp_reasoner.views.document import Diagram

Role = Literal["observed", "matched", "inferred", "plain"]
"""A symbol of New; one of Old in New's column; one of Old that New lacks; any other text."""


class Direction(StrEnum):
    """The way that each pattern runs on the page."""

    ACROSS = "across"
    DOWN = "down"


@frozen
class Label:
    """Text that starts at cell (x, y)."""

    x: int
    y: int
    text: str
    width: int
    role: Role


@frozen
class Panel:
    """Labels, and the links between matched ones, each from the earlier row to the later."""

    direction: Direction
    labels: Sequence[Label]
    links: Sequence[tuple[Label, Label]]

    @property
    def width(self) -> int:
        return max(label.x + label.width for label in self.labels)

    @property
    def height(self) -> int:
        return max(label.y for label in self.labels) + 1


@frozen
class _Column:
    symbol: str
    width: int
    rows: Sequence[int]

    def label(self, x: int, y: int, row: int) -> Label:
        role: Role = "observed" if row == 0 else "matched" if self.rows[0] == 0 else "inferred"
        return Label(x, y, self.symbol, self.width, role)


@frozen
class Page:
    """The cells that a panel may fill, and the cells between neighbouring symbols."""

    width: int
    height: float = math.inf
    gap: int = 1

    @property
    def link(self) -> int:
        """The cells between rows that run down the page."""
        return self.gap + 2


def lay_out(diagram: Diagram, page: Page, direction: Direction | None = None) -> list[Panel]:
    """The panels of an alignment.

    With no direction given it runs across if that fits, else down if that fits, and otherwise
    whichever way takes fewer lines.
    """
    columns = _columns(diagram)
    if direction is not None:
        return _panels(columns, page, direction)
    across = _panels(columns, page, Direction.ACROSS)
    if len(across) <= 1:
        return across
    down = _panels(columns, page, Direction.DOWN)
    if len(down) == 1:
        return down
    return min(across, down, key=lambda panels: sum(panel.height + 1 for panel in panels))


def _columns(diagram: Diagram) -> list[_Column]:
    rows_in: list[list[int]] = [[] for _ in diagram.symbols]
    for row, columns in enumerate(diagram.rows):
        for column in columns:
            rows_in[column].append(row)
    return [
        _Column(symbol, max(width_of(symbol), 1), rows)
        for symbol, rows in zip(map(visible, diagram.symbols), rows_in, strict=True)
        if rows
    ]


def _panels(columns: Sequence[_Column], page: Page, direction: Direction) -> list[Panel]:
    if direction == Direction.ACROSS:
        return [_across(run, page) for run in _runs_across(columns, page)]
    return [_down(run, page) for run in _runs_down(columns, page)]


def _runs_across(columns: Sequence[_Column], page: Page) -> Iterator[Sequence[_Column]]:
    """The longest runs of columns that fit between the row numbers."""
    margins = 2 * _number_width(columns) + page.gap
    start, used = 0, margins
    for end, column in enumerate(columns):
        if end > start and used + column.width + page.gap > page.width:
            yield columns[start:end]
            start, used = end, margins
        used += column.width + page.gap
    if columns:
        yield columns[start:]


def _runs_down(columns: Sequence[_Column], page: Page) -> Iterator[Sequence[_Column]]:
    """The longest runs of columns whose rows fit side by side."""
    start = 0
    widths: dict[int, int] = {}
    for end, column in enumerate(columns):
        _widen(widths, column)
        used = sum(widths.values()) + page.link * (len(widths) - 1)
        if end > start and (used > page.width or end - start + 1 >= page.height):
            yield columns[start:end]
            start, widths = end, {}
            _widen(widths, column)
    if columns:
        yield columns[start:]


def _widen(widths: dict[int, int], column: _Column) -> None:
    for row in column.rows:
        widths[row] = max(widths.get(row, len(str(row))), column.width)


def _number_width(columns: Sequence[_Column]) -> int:
    return len(str(max((column.rows[-1] for column in columns), default=0)))


def _number(x: int, y: int, row: int) -> Label:
    return Label(x, y, str(row), len(str(row)), "plain")


def _across(columns: Sequence[_Column], page: Page) -> Panel:
    """Rows on every other line, numbered at both ends."""
    rows = sorted({row for column in columns for row in column.rows})
    y = {row: 2 * place for place, row in enumerate(rows)}
    margin = _number_width(columns)
    *xs, end = accumulate((each.width + page.gap for each in columns), initial=margin + page.gap)
    numbers = [_number(x, y[row], row) for row in rows for x in (margin - len(str(row)), end)]
    matches = [
        [column.label(x, y[row], row) for row in column.rows]
        for x, column in zip(xs, columns, strict=True)
    ]
    return _panel(Direction.ACROSS, numbers, matches)


def _down(columns: Sequence[_Column], page: Page) -> Panel:
    """Rows side by side under their numbers, with a line for each column."""
    widths: dict[int, int] = {}
    for column in columns:
        _widen(widths, column)
    rows = sorted(widths)
    starts = accumulate((widths[row] + page.link for row in rows), initial=0)
    x = dict(zip(rows, starts, strict=False))
    matches = [
        [column.label(x[row], y, row) for row in column.rows]
        for y, column in enumerate(columns, start=1)
    ]
    return _panel(Direction.DOWN, [_number(x[row], 0, row) for row in rows], matches)


def _panel(direction: Direction, numbers: list[Label], matches: list[list[Label]]) -> Panel:
    labels = numbers + [label for match in matches for label in match]
    return Panel(direction, labels, [link for match in matches for link in pairwise(match)])
