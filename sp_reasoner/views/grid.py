"""A table with its cells spelled out, and its columns fitted to a width."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Self, TypeAlias

from attrs import evolve, frozen

from sp_reasoner.views.cells import spell, visible, width_of, wrap
from sp_reasoner.views.document import Table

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
        def numeric(index: int) -> bool:
            cells = [row[index] for row in table.rows if row[index] is not None]
            return not cells or not all(isinstance(cell, str) for cell in cells)

        return cls(
            [list(map(visible, table.columns))],
            [[spell(cell, table.digits) for cell in row] for row in table.rows],
            [numeric(index) for index in range(len(table.columns))],
        )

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


def _longest_word(text: str) -> str:
    return max(text.split(" "), key=width_of)


def _widths(lines: Sequence[Iterable[str]]) -> list[int]:
    return [max(map(width_of, column)) for column in zip(*lines, strict=True)]


def _fold(rows: Lines, rooms: Sequence[int]) -> Lines:
    return [line for row in rows for line in zip_longest(*map(wrap, row, rooms), fillvalue="")]
