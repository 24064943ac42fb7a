"""A multiple alignment of New with rows from Old."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import chain

from attrs import frozen

from sp_reasoner.corpus import New, Pattern, Symbols


@frozen(weakref_slot=False)
class Row:
    """One appearance of an Old pattern, with the column of each of its symbols."""

    pattern: Pattern
    columns: tuple[int, ...]


@frozen(weakref_slot=False)
class Alignment:
    """Columns are those of the projection: they hold Old symbols, and count from 0, left to right.

    `hits` pairs each matched position of New with its column, in the order of the columns.

    >>> rows = Row(Pattern("alarm call"), (1, 2)), Row(Pattern("burglary alarm"), (0, 1))
    >>> found = Alignment(New(["late call"]), rows, hits=((1, 2),))
    >>> found.projection, found.unexplained, found.shared
    (('burglary', 'alarm', 'call'), ('late',), {1: [(0, 0), (1, 1)]})
    """

    new: New
    rows: tuple[Row, ...]
    hits: tuple[tuple[int, int], ...]

    @cached_property
    def projection(self) -> Symbols:
        """The symbol of each column."""
        if len(self.rows) == 1:
            return self.rows[0].pattern.symbols
        symbols: dict[int, str] = {}
        for row in self.rows:
            symbols.update(zip(row.columns, row.pattern.symbols, strict=True))
        return tuple(map(symbols.__getitem__, range(len(symbols))))

    @cached_property
    def shared(self) -> dict[int, list[tuple[int, int]]]:
        """For each column with two or more Old symbols, the row and the position of each."""
        if len(self.rows) == 1:
            return {}
        holders: list[list[tuple[int, int]]] = [[] for _ in self.projection]
        for number, row in enumerate(self.rows):
            for position, column in enumerate(row.columns):
                holders[column].append((number, position))
        return {column: held for column, held in enumerate(holders) if len(held) > 1}

    @cached_property
    def covered(self) -> frozenset[int]:
        """The positions of New that are matched."""
        return frozenset([position for position, _ in self.hits])

    @property
    def unexplained(self) -> Symbols:
        """The symbols of New that are not matched."""
        covered = self.covered
        return tuple(each for at, each in enumerate(self.new.symbols) if at not in covered)

    def unexplained_types(self) -> set[str]:
        """The types of symbol that have an unmatched occurrence in New."""
        positions, symbols, covered = self.new.positions, self.new.symbols, self.covered
        used_up = [symbols[at] for at in covered if covered.issuperset(positions[symbols[at]])]
        return positions.keys() - used_up

    def rows_from_left(self) -> list[Row]:
        """The rows as they are listed and drawn: by first column, and then the widest first."""
        return sorted(self.rows, key=lambda row: (row.columns[0], -row.columns[-1]))

    def renumbered(self, moved: Sequence[int] | Mapping[int, int]) -> "Alignment":
        """This alignment with each column given the number that `moved` has for it."""
        move = moved.__getitem__
        return Alignment(
            self.new,
            tuple([Row(row.pattern, tuple(map(move, row.columns))) for row in self.rows]),
            tuple([(position, move(column)) for position, column in self.hits]),
        )

    def keeping(self, rows: Sequence[Row]) -> "Alignment":
        """This alignment with every other row deleted."""
        kept = sorted({column for row in rows for column in row.columns})
        moved = {column: place for place, column in enumerate(kept)}
        hits = tuple(hit for hit in self.hits if hit[1] in moved)
        return Alignment(self.new, tuple(rows), hits).renumbered(moved)

    def beside(self, other: "Alignment") -> "Alignment":
        """This alignment, then `other`, sharing no column (Wolff 1999, §13.7)."""
        width = len(self.projection)
        right = other.renumbered(range(width, width + len(other.projection)))
        return Alignment(self.new, self.rows + right.rows, self.hits + right.hits)

    def identity(self) -> Hashable:
        """Equal for alignments that count once: the same rows, joins and positions of New.

        The appearances of one pattern are told apart by their order from left to right.
        """
        if len(self.rows) == 1:
            return self.rows[0].pattern.symbols, self.covered
        appearances: Counter[Symbols] = Counter()
        names = {}
        for number, row in sorted(enumerate(self.rows), key=lambda each: each[1].columns):
            symbols = row.pattern.symbols
            appearances[symbols] += 1
            names[number] = symbols, appearances[symbols]
        joins = (
            frozenset([(names[number], position) for number, position in held])
            for held in self.shared.values()
        )
        return frozenset(chain(names.values(), joins)), self.covered
