"""Alignment of unordered patterns, which Wolff (1999, §3.4.2 and §10) leaves open.

An alignment is a set of patterns, with one column for each symbol. It is legal if each row is
linked to New through shared symbols, and no row is part of another. The search is best first,
adding or deleting one row at a time, until no set is left or its effort is spent.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from heapq import heappop, heappush
from itertools import chain
from math import fsum
from operator import and_
from typing import NamedTuple, TypeAlias

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.coding.bags import Bag, bag_bits
from sp_reasoner.coding.costs import Costs
from sp_reasoner.coding.scoring import Scored
from sp_reasoner.corpus import Corpus, New, Pattern, Symbols
from sp_reasoner.effort import Effort
from sp_reasoner.inference import Found
from sp_reasoner.search.settings import Settings

BEAM = 100
"""How many of the patterns that hold a symbol are tried. The other bounds grow with it."""
_STEPS, _MEMBERS, _OTHERS = 8_000, 20, 10

_Rows: TypeAlias = frozenset[Bag]


class _Tried(NamedTuple):
    """Sorts best first."""

    loss: float  # −CD
    uncovered: int
    rows: tuple[Bag, ...]
    covered: frozenset[str]
    code_bits: float


def as_bag(new: New) -> New:
    """New with no order and no repeats: each symbol is a piece.

    >>> as_bag(New(["smoke petrol", "smoke"])).pieces
    (('petrol',), ('smoke',))
    """
    return New([(symbol,) for symbol in sorted(new.positions)])


def search_bags(corpus: Corpus, new: New, settings: Settings) -> Found:
    """The alignments of a New that `as_bag` has made, under the `message` coding."""
    search = _Search(Costs(corpus, new, settings.cost_factor), settings)
    tried = sorted(search.run())
    focus = search.wanted if settings.focus is not None or not tried else tried[0].covered
    members = [each for each in tried if each.covered == focus]
    others = [each for each in tried if each.covered != focus][:_OTHERS]
    kept = members[: _MEMBERS * search.beam]
    complete = not search.effort.dropped and len(kept) == len(members)
    return Found(
        [search.scored(each) for each in kept],
        [search.scored(each) for each in others],
        complete,
        general=_within_another([frozenset(each.rows) for each in kept]),
    )


class _Search:
    def __init__(self, costs: Costs, settings: Settings) -> None:
        self.costs, self.corpus, self.new = costs, costs.corpus, costs.new
        self.beam = settings.beam or BEAM
        self.max_rows = settings.max_rows or len(self.corpus.patterns)
        self.effort = Effort(_STEPS * self.beam)
        self.worth = {s: costs.most_bits(at) for s, at in self.new.positions.items()}
        positions = range(len(self.worth)) if settings.focus is None else settings.focus
        self.wanted = frozenset(self.new.symbols[at] for at in positions)
        self.unwanted = self.worth.keys() - self.wanted
        self.holding, self.holders = cache(self._holding), cache(self._holders)
        self.pattern = cache(self._pattern)

    def run(self) -> list[_Tried]:
        """Every set of rows that was scored."""
        tried: dict[_Rows, _Tried] = {}
        waiting: list[_Tried] = []
        proposed = chain([self._cover()], self._grown(frozenset()))
        while True:
            for rows in proposed:
                if rows and rows not in tried:
                    tried[rows] = self._try(rows)
                    heappush(waiting, tried[rows])
            if not waiting or not self.effort.spend(1):
                return list(tried.values())
            rows = frozenset(heappop(waiting).rows)
            proposed = chain(self._grown(rows), self._shrunk(rows))

    def _holding(self, symbol: str) -> float:
        """The total frequency of the patterns that hold a symbol."""
        return fsum([each.frequency for each in self._patterns_with(symbol)])

    def _patterns_with(self, symbol: str) -> list[Pattern]:
        numbers = dict.fromkeys(self.corpus.holding.get(symbol, ()))
        self.effort.spent += len(numbers)
        return [self.corpus.patterns[number] for number in numbers]

    def _holders(self, symbol: str) -> list[Bag]:
        """The bags that hold a symbol and nothing out of focus, the best on their own first."""
        merged: defaultdict[Symbols, list[Pattern]] = defaultdict(list)
        for pattern in self._patterns_with(symbol):
            if self.unwanted.isdisjoint(pattern.symbols):
                merged[tuple(sorted(set(pattern.symbols)))].append(pattern)
        bags = [_bag(symbols, patterns) for symbols, patterns in merged.items()]
        bags.sort(key=lambda bag: (-self._new_bits(bag.symbols), -bag.frequency, bag.symbols))
        self.effort.dropped |= len(bags) > self.beam
        return bags[: self.beam]

    def _new_bits(self, symbols: Iterable[str]) -> float:
        return fsum([self.worth.get(symbol, 0.0) for symbol in symbols])

    def _cover(self) -> _Rows:
        """A first guess that covers all it can, so that a long New gets a whole answer."""
        rows: list[Bag] = []
        covered: set[str] = set()
        for symbol in sorted(self.wanted):
            if symbol not in covered and self.holders(symbol) and len(rows) < self.max_rows:
                rows.append(self.holders(symbol)[0])
                covered.update(rows[-1].symbols)
        self.effort.spent = 0  # however large Old is, the search proper gets its share
        return frozenset(_outermost(rows))

    def _grown(self, rows: _Rows) -> Iterator[_Rows]:
        if len(rows) >= self.max_rows:
            return
        sets = [frozenset(row.symbols) for row in rows]
        offered = set(rows)
        for symbol in sorted(self.wanted.union(*sets)):
            for bag in self.holders(symbol):
                if bag not in offered:
                    offered.add(bag)
                    if not self.effort.spend(_size([bag, *rows])):
                        return
                    own = frozenset(bag.symbols)
                    if not any(own <= other or other <= own for other in sets):
                        yield rows | {bag}

    def _shrunk(self, rows: _Rows) -> Iterator[_Rows]:
        for row in sorted(rows):
            if not self.effort.spend(_size(rows)):
                return
            if _linked(rows - {row}, self.wanted):
                yield rows - {row}

    def _try(self, rows: _Rows) -> _Tried:
        ordered = tuple(sorted(rows))
        covered = self.wanted.intersection(chain.from_iterable(row.symbols for row in rows))
        code_bits = bag_bits(ordered, self.holding, self.corpus.total_frequency)
        loss = round(code_bits - self._new_bits(covered), 9)
        return _Tried(loss, -len(covered), ordered, covered, code_bits)

    def _pattern(self, bag: Bag) -> Pattern:
        """Its rarest symbols stand for it in the code."""
        least = min(map(self.holding, bag.symbols))
        rarest = tuple(at for at, each in enumerate(bag.symbols) if self.holding(each) == least)
        whole = int(bag.frequency) if bag.frequency.is_integer() else bag.frequency
        return Pattern(bag.symbols, whole, bag.label or None, rarest)

    def scored(self, tried: _Tried) -> Scored:
        """The alignment, with its columns in the order of their symbols."""
        symbols = sorted({symbol for row in tried.rows for symbol in row.symbols})
        column = {symbol: at for at, symbol in enumerate(symbols)}
        rows = [Row(self.pattern(r), tuple([column[s] for s in r.symbols])) for r in tried.rows]
        hits = [(self.new.positions[s][0], column[s]) for s in sorted(tried.covered)]
        alignment = Alignment(self.new, tuple(rows), tuple(hits))
        return Scored(alignment, self._new_bits(tried.covered), tried.code_bits)


def _bag(symbols: Symbols, patterns: list[Pattern]) -> Bag:
    labels = sorted([each.label for each in patterns if each.label])
    return Bag(symbols, fsum([each.frequency for each in patterns]), " / ".join(labels))


def _size(rows: Iterable[Bag]) -> int:
    return sum([len(row.symbols) for row in rows])


def _linked(rows: _Rows, observed: Iterable[str]) -> bool:
    """Whether every row reaches an observed symbol through shared symbols."""
    holders: defaultdict[str, list[Bag]] = defaultdict(list)
    for row in rows:
        for symbol in row.symbols:
            holders[symbol].append(row)
    apart, frontier = set(rows), list(observed)
    while frontier:
        for row in holders.pop(frontier.pop(), ()):
            if row in apart:
                apart.remove(row)
                frontier += row.symbols
    return not apart


def _outermost(rows: list[Bag]) -> list[Bag]:
    inner = _within_another([frozenset(row.symbols) for row in rows])
    return [row for at, row in enumerate(rows) if at not in inner]


def _within_another(sets: Sequence[frozenset[object]]) -> frozenset[int]:
    """The numbers of those of these distinct sets that are part of another."""
    holders: defaultdict[object, int] = defaultdict(int)  # each a set of numbers, as bits
    for number, members in enumerate(sets):
        for member in members:
            holders[member] |= 1 << number
    supersets = (reduce(and_, map(holders.__getitem__, members)) for members in sets)
    return frozenset(number for number, found in enumerate(supersets) if found.bit_count() > 1)
