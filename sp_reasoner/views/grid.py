"""A table with its cells spelled out, and its columns fitted to a width."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Self, TypeAlias

from attrs import evolve, frozen

from sp_reasoner.views.cells import spell, visible, width_of, wrap
from sp_reasoner.views.document import Cell, Flagged, Table

Lines: TypeAlias = Sequence[Sequence[str]]

_NARROWEST_TEXT = 14


@frozen
class Grid:
    """Columns marked `numeric` are set flush right, and their cells are never wrapped."""

    head: Lines
    body: Lines
    numeric: Sequence[bool]

    @classmethod
    def of(cls, table: Table) -> Self:
        columns = [[row[index] for row in table.rows] for index in range(len(table.columns))]
        spelled = [_spell_column(column, table.digits) for column in columns]
        head = [list(map(visible, table.columns))]
        return cls(head, list(zip(*spelled, strict=True)), list(map(_is_numeric, columns)))

    def widths(self) -> list[int]:
        """The width of each column's longest line."""
        return _widths([*self.head, *self.body])

    def folded(self, width: int, gutter: int) -> Self:
        """The grid with its widest text, and the headings over numbers, wrapped to fit."""
        whole = self.widths()
        room = width - gutter * (len(whole) - 1)
        if sum(whole) <= room:
            return self
        own = _widths([*self.body, *(map(_longest_word, line) for line in self.head)])

        def capped(cap: int) -> list[int]:
            columns = zip(own, whole, self.numeric, strict=True)
            return [least if numeric else min(most, cap) for least, most, numeric in columns]

        caps = (cap for cap in range(width, _NARROWEST_TEXT, -1) if sum(capped(cap)) <= room)
        rooms = capped(next(caps, _NARROWEST_TEXT))
        return evolve(self, head=_fold(self.head, rooms), body=_fold(self.body, rooms))


def _spell_column(cells: Sequence[Cell], digits: int) -> list[str]:
    """Where some numbers carry a mark, the others leave room for it, so the digits stay in line."""
    marks = [" " * (1 + width_of(cell.mark)) for cell in cells if isinstance(cell, Flagged)]
    room = max(marks, default="")
    return [spell(cell, digits) + ("" if isinstance(cell, Flagged) else room) for cell in cells]


def _is_numeric(cells: Sequence[Cell]) -> bool:
    present = [cell for cell in cells if cell is not None]
    return not present or not all(isinstance(cell, str) for cell in present)


def _longest_word(text: str) -> str:
    return max(text.split(" "), key=width_of)


def _widths(lines: Sequence[Iterable[str]]) -> list[int]:
    return [max(map(width_of, column)) for column in zip(*lines, strict=True)]


def _fold(rows: Lines, rooms: Sequence[int]) -> Lines:
    return [line for row in rows for line in zip_longest(*map(wrap, row, rooms), fillvalue="")]
