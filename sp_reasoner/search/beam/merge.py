"""The ways to add one row to an alignment without a mismatch.

Columns are in one order exactly if each is directly before the next in some row. So a new row
can pass from its own symbols to the alignment's, or back, only at a column that they share or
between two columns matched to New. That leaves few merges, and none needs a check of its order.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from operator import itemgetter
from typing import TypeAlias

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.base.effort import Effort
from sp_reasoner.corpus import Pattern
from sp_reasoner.readings.costs import Costs
from sp_reasoner.search.beam.checks import bits_before

SHARED, FRESH, NONE = -2, -1, -1

Step: TypeAlias = tuple[int, int]
"""Where a symbol of the row goes: into a column (`SHARED`), or into a fresh one just before it,
either unobserved (`FRESH`) or matched to the position of New that is given."""

_Path: TypeAlias = tuple[float, int, bool, int, int, tuple[Step, ...]]
"""A row placed up to some symbol: the bits that it gains, the next column, whether it may skip
that column, the last position of New to its left, the pieces of New in use, and its steps."""

_gain = itemgetter(0)


class Frame:
    """An alignment, as a row that is to be added meets it."""

    def __init__(self, alignment: Alignment, costs: Costs) -> None:
        self.alignment, self.costs = alignment, costs
        self.symbols = alignment.projection
        self.observed = [False] * (len(self.symbols) + 1)
        for _, column in alignment.hits:
            self.observed[column] = True
        self.hits_before = [0, *accumulate(self.observed)]
        self.positions = [NONE, *[position for position, _ in alignment.hits], NONE]
        self.pieces = sum({1 << costs.new.piece_of[position] for position, _ in alignment.hits})
        self.unmatched = alignment.unexplained_types()
        self.columns_of: dict[str, list[int]] = {}
        for column, symbol in enumerate(self.symbols):
            self.columns_of.setdefault(symbol, []).append(column)
        self.after_hits = [column + 1 for _, column in alignment.hits]
        self.after_joins = [column + 1 for column in alignment.shared if not self.observed[column]]
        self.closings = {
            (row.columns[opening], SHARED): (row.columns[closing], SHARED)
            for row in alignment.rows
            for opening, closing in row.pattern.brackets
        }

    def candidates(self) -> set[int]:
        """The patterns that could be added, from the index.

        A row either starts at a symbol that is here or in New, or leads into the first column.
        One that shares a `<` shares its label, which far fewer patterns hold.
        """
        corpus, first = self.costs.corpus, self.symbols[0]
        starts = (self.columns_of.keys() - {"<"}) | self.unmatched
        anywhere = ({first} - {"<"}) | (self.unmatched if self.observed[0] else set())
        if "<" in self.columns_of:
            pairs = (pair for row in self.alignment.rows for pair in pairwise(row.pattern.symbols))
            anywhere |= {label for symbol, label in pairs if symbol == "<"}
        return set().union(
            *map(corpus.starting, starts & corpus.first_symbols),
            *[corpus.holding.get(symbol, ()) for symbol in anywhere],
        )

    def merges(
        self, pattern: Pattern, width: int, effort: Effort
    ) -> list[tuple[float, tuple[Step, ...]]]:
        """Each way to place `pattern`, with the bits that it gains; at most `width` of them."""
        symbols, end = pattern.symbols, len(self.symbols)
        if not self._could_end(symbols):
            return []
        own = [row.columns for row in self.alignment.rows if row.pattern is pattern]
        opening_of = {closing: opening for opening, closing in pattern.brackets}
        paths: list[_Path] = [(0.0, 0, True, NONE, self.pieces, ())]
        for at, symbol in enumerate(symbols):
            rest = symbols[at + 1 :]
            grown = self._fresh(paths, rest)
            if symbol in self.columns_of:
                grown += self._shared(paths, symbol, [columns[at] for columns in own])
            if symbol in self.unmatched:
                grown += self._matched(paths, symbol, rest, width, effort)
            if self.closings:
                grown = self._bracketed(grown, symbols, at, opening_of.get(at))
            effort.spent += 2 + len(paths) + len(grown) + len(symbols) // 32
            if len(grown) > width:
                effort.dropped = True
                grown = sorted(grown, key=_gain, reverse=True)[:width]
            if not (paths := grown):
                break
        return [
            (gain, steps)
            for gain, column, free, _, _, steps in paths
            if (free or column == end) and any(kind != FRESH for _, kind in steps)
        ]

    def _bracketed(
        self, paths: list[_Path], symbols: Sequence[str], at: int, opening: int | None
    ) -> list[_Path]:
        """Drop the paths that are bound to break rule 5, before they crowd out the others."""
        if at and symbols[at - 1] == "<":
            paths = [p for p in paths if p[-1][at - 1][1] != SHARED or p[-1][at][1] == SHARED]
        if opening is None:
            return paths
        return [p for p in paths if self.closings.get(p[-1][opening], p[-1][at]) == p[-1][at]]

    def _could_end(self, symbols: Sequence[str]) -> bool:
        """A row ends at a symbol that is here or in New, or leads on from the last column."""
        return (
            symbols[-1] in self.columns_of
            or symbols[-1] in self.unmatched
            or not self.symbols
            or self.symbols[-1] in symbols
            or (self.observed[-2] and not self.unmatched.isdisjoint(symbols))
        )

    def _can_rejoin(self, column: int, rest: Sequence[str]) -> bool:
        """Whether what is left of a row can lead from an unobserved symbol into `column`."""
        return (
            column == len(self.symbols)
            or self.symbols[column] in rest
            or (self.observed[column] and not self.unmatched.isdisjoint(rest))
        )

    def _fresh(self, paths: list[_Path], rest: Sequence[str]) -> list[_Path]:
        return [
            (gain, column, False, last, pieces, (*steps, (column, FRESH)))
            for gain, column, _, last, pieces, steps in paths
            if self._can_rejoin(column, rest)
        ]

    def _shared(self, paths: list[_Path], symbol: str, own: list[int]) -> list[_Path]:
        bits, before = self.costs.symbol_bits(symbol), self.hits_before
        return [
            (
                gain + bits,
                target + 1,
                True,
                last
                if before[target + 1] == before[column]
                else self.positions[before[target + 1]],
                pieces,
                (*steps, (target, SHARED)),
            )
            for gain, column, free, last, pieces, steps in paths
            for target in self.columns_of[symbol]
            if (target == column or (free and target > column)) and target not in own
        ]

    def _matched(
        self, paths: list[_Path], symbol: str, rest: Sequence[str], width: int, effort: Effort
    ) -> Iterator[_Path]:
        """A row's last symbol may also follow an unobserved join: the exception to rule 3."""
        costs, before, piece_of = self.costs, self.hits_before, self.costs.new.piece_of
        worth = costs.cost_factor * costs.symbol_bits(symbol)
        entries = self.after_hits if rest else self.after_hits + self.after_joins
        for gain, column, free, last, pieces, steps in paths:
            for target in [column, *[entry for entry in entries if free and entry > column]]:
                skips = self.observed[target]
                if not (skips or self._can_rejoin(target, rest)):
                    continue
                left = last if before[target] == before[column] else self.positions[before[target]]
                openings = self._openings(symbol, left, self.positions[before[target] + 1], pieces)
                effort.spent += 2 + min(len(openings), width)
                effort.dropped |= len(openings) > width
                for position in openings[:width]:
                    piece = piece_of[position]
                    gap = position - left if left != NONE and piece_of[left] == piece else 1
                    gained = gain + worth * costs.gap_factor(gap)
                    step = target, position
                    yield gained, target, skips, position, pieces | 1 << piece, (*steps, step)

    def _openings(self, symbol: str, left: int, right: int, pieces: int) -> list[int]:
        """The positions of `symbol` in New that fit between the hits `left` and `right`."""
        new = self.costs.new
        positions, piece_of = new.positions[symbol], new.piece_of
        left_piece = NONE if left == NONE else piece_of[left]
        right_piece = NONE if right == NONE else piece_of[right]
        if len(new.pieces) == 1 or left_piece == right_piece != NONE:
            stop = len(positions) if right == NONE else bisect_left(positions, right)
            return positions[bisect_left(positions, left + 1) : stop]
        return [
            position
            for position in positions
            if not pieces >> (piece := piece_of[position]) & 1
            or (piece == left_piece and position > left)
            or (piece == right_piece and position < right)
        ]

    def takes_exception(self, steps: Sequence[Step]) -> bool:
        """Whether a merge may leave two columns unordered."""
        column, kind = steps[-1]
        return kind >= 0 and column in self.after_joins

    def merged(self, pattern: Pattern, steps: Sequence[Step]) -> Alignment:
        """The alignment with this row added."""
        moved: list[int] = []
        columns, hits, fresh = [], [], 0
        for column, kind in steps:
            columns.append(column + fresh)
            if kind != SHARED:
                moved += range(len(moved) + fresh, column + fresh)
                if kind != FRESH:
                    hits.append((kind, column + fresh))
                fresh += 1
        moved += range(len(moved) + fresh, len(self.symbols) + fresh)
        old = self.alignment.renumbered(moved)
        rows = (*old.rows, Row(pattern, tuple(columns)))
        return Alignment(old.new, rows, tuple(sorted([*old.hits, *hits], key=itemgetter(1))))


def other_orders(alignment: Alignment, most: int, effort: Effort) -> list[Alignment]:
    """The alignment in each order of its columns that the rows allow.

    There is more than one only under the exception to rule 3, and a later row may settle on any.
    """
    before = bits_before(alignment)
    orders: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    for _ in before:
        effort.spent += len(orders) * len(before) // 4
        grown = (
            (placed | 1 << column, (*order, column))
            for placed, order in orders
            for column in range((~placed & placed + 1).bit_length() - 1, len(before))
            if not placed >> column & 1 and not before[column] & ~placed
        )
        orders = list(islice(grown, most))
        effort.dropped |= next(grown, None) is not None
    return [
        alignment.renumbered(sorted(range(len(order)), key=order.__getitem__))
        for _, order in orders
    ]
