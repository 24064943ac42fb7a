"""Alignment of unordered patterns, which Wolff (1999, §3.4.2 and §10) leaves open.

An alignment is a set of patterns, with one column for each symbol. It is legal if each row is
linked to New through shared symbols, and no row is part of another. The search is best first,
adding or deleting one row at a time, until no set is left or its effort is spent. Where there are
too many sets to try, it starts from the cheapest through each pattern, so that rivals all appear.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from heapq import heappop, heappush
from itertools import accumulate, count, islice
from math import fsum, log2
from operator import and_
from typing import NamedTuple, TypeAlias

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.base.effort import Effort
from sp_reasoner.corpus import Corpus, New, Pattern
from sp_reasoner.readings.bags import Bag, bag_bits
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.reference import Found
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.search.settings import Settings

BEAM = 100
_STEPS, _MEMBERS, _NEARBY, _STARTS = 5_000, 20, 50, 2  # for each unit of the beam
_FEW = 10  # every set of this many bags can be tried
_OTHERS = 10

_Rows: TypeAlias = frozenset[Bag]


class _Tried(NamedTuple):
    """A set of rows that has been scored. Sorts best first."""

    loss: float  # −CD
    uncovered: int
    key: list[tuple[str, ...]]  # settles ties by content, whatever the order of the file
    rows: _Rows
    covered: frozenset[str]
    code_bits: float


class _Step(NamedTuple):
    """Visit a set of rows or, given a `symbol`, add to it the holder with this `rank`."""

    loss: float
    turn: int
    start: _Tried
    symbol: str | None = None
    rank: int = 0
    rivals: float = 0.0  # the total frequency against which that holder is charged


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
        general=_within_another([each.rows for each in kept]),
    )


class _Search:
    def __init__(self, costs: Costs, settings: Settings) -> None:
        self.corpus, self.new = costs.corpus, costs.new
        self.beam = settings.beam or BEAM
        self.max_rows = settings.max_rows or len(self.corpus.patterns)
        self.effort = Effort(_STEPS * self.beam)
        self.worth = {s: costs.most_bits(at) for s, at in self.new.positions.items()}
        positions = range(len(self.worth)) if settings.focus is None else settings.focus
        self.wanted = frozenset(self.new.symbols[at] for at in positions)
        self.unwanted = self.worth.keys() - self.wanted
        self.holding, self.holders = cache(self._holding), cache(self._holders)
        self.bag, self.pattern = cache(Bag), cache(self._pattern)
        self.tried: dict[_Rows, _Tried] = {}
        self.steps: list[_Step] = []
        self.turns = count()

    def run(self) -> Iterable[_Tried]:
        """Every set of rows that was scored."""
        self._start()
        self.effort.spent = 0  # however large Old is, the search proper gets its share
        self._visit(_Tried(0.0, 0, [], frozenset(), frozenset(), 0.0))
        while self.steps and self.effort.spend(1):
            step = heappop(self.steps)
            if step.symbol is None:
                self._visit(step.start)
            else:
                self._add(step.start.rows, self.holders(step.symbol)[step.rank])
                self._offer(step.start, step.symbol, step.rank + 1, step.rivals)
        return self.tried.values()

    def _start(self) -> None:
        """Try sets that cover all they can, so that even a long New gets a whole answer."""
        targets = sorted(filter(self.holders, self.wanted), key=lambda s: (self.holding(s), s))
        widest = {s: max(self.holders(s), key=lambda b: self._new_bits(b.symbols)) for s in targets}
        self._try_completed(set(), widest)
        if self.max_rows > 1 and len(nearby := self._nearby(targets)) > _FEW:
            from sp_reasoner.search.steiner import cheapest_through_each  # this loads NumPy

            total = self.corpus.total_frequency
            starts = cheapest_through_each(nearby, targets, self.holding, total)
            self.effort.spent = 0
            for rows in islice(starts, _STARTS * self.beam):
                if self.effort.spent < self.effort.allowed / 4:
                    self._try_completed(rows, widest)

    def _nearby(self, targets: list[str]) -> list[Bag]:
        """The bags that are fewest links from the targets, with some for each target."""
        most = _NEARBY * self.beam
        bags = dict.fromkeys(
            b for s in targets for b in self.holders(s)[: most // len(targets) + 1]
        )
        symbols, seen = list(targets), set(targets)
        for symbol in symbols:  # the list grows as it is read
            if len(bags) >= most:
                break
            for bag in self.holders(symbol)[: most - len(bags)]:
                bags[bag] = None
                symbols += [each for each in bag.symbols if each not in seen]
                seen |= bag.members
        sizes = accumulate(len(bag.symbols) for bag in bags)  # a long bag counts as several
        return [bag for bag, size in zip(bags, sizes, strict=True) if size <= 10 * most]

    def _try_completed(self, rows: set[Bag], widest: dict[str, Bag]) -> None:
        """Add the widest holder of each target that is still uncovered, and score the set."""
        held = set(_held(rows))
        for symbol, bag in widest.items():
            if symbol not in held and len(rows) < self.max_rows:
                rows.add(bag)
                held |= bag.members
        listed = list(rows)
        inner = _within_another([row.members for row in listed])
        outer = frozenset(rows) - {listed[at] for at in inner}
        is_new = outer not in self.tried
        if is_new and 0 < len(outer) <= self.max_rows and _linked(outer, self.wanted):
            self._try(outer)

    def _visit(self, start: _Tried) -> None:
        """Try each deletion, and line up the additions."""
        symbols = _held(start.rows)
        for row in _in_order(start.rows):
            rest = start.rows - {row}
            if not self.effort.spend(len(start.rows)):
                return
            if rest and rest not in self.tried and _linked(rest, self.wanted):
                self._try(rest)
        if len(start.rows) < self.max_rows:
            self.effort.spent += len(symbols) + len(self.wanted)
            for symbol in sorted(symbols | self.wanted):
                rivals = self.holding(symbol) if symbol in symbols else self.corpus.total_frequency
                self._offer(start, symbol, 0, rivals)

    def _offer(self, start: _Tried, symbol: str, rank: int, rivals: float) -> None:
        """Line up one addition, at the most that it can cost. It is scored when its turn comes."""
        holders = self.holders(symbol)
        while rank < len(holders) and holders[rank] in start.rows:
            rank += 1
        if rank < len(holders):
            loss = start.loss + log2(rivals) - log2(holders[rank].frequency)
            heappush(self.steps, _Step(loss, next(self.turns), start, symbol, rank, rivals))

    def _add(self, rows: _Rows, bag: Bag) -> None:
        self.effort.spent += len(rows)
        nested = (row.members <= bag.members or bag.members <= row.members for row in rows)
        if (grown := rows | {bag}) not in self.tried and not any(nested):
            self._try(grown)

    def _try(self, rows: _Rows) -> None:
        key = sorted([row.symbols for row in rows])
        self.effort.spent += sum(map(len, key))
        covered = self.wanted & _held(rows)
        code_bits = bag_bits(rows, self.holding, self.corpus.total_frequency)
        loss = round(code_bits - self._new_bits(covered), 9)
        self.tried[rows] = tried = _Tried(loss, -len(covered), key, rows, covered, code_bits)
        heappush(self.steps, _Step(loss, next(self.turns), tried))

    def _holding(self, symbol: str) -> float:
        """The total frequency of the patterns that hold a symbol."""
        return fsum([each.frequency for each in self._patterns_with(symbol)])

    def _patterns_with(self, symbol: str) -> list[Pattern]:
        numbers = dict.fromkeys(self.corpus.holding.get(symbol, ()))
        self.effort.spent += len(numbers)
        return [self.corpus.patterns[number] for number in numbers]

    def _holders(self, symbol: str) -> list[Bag]:
        """The bags that hold a symbol and nothing out of focus, the most frequent first."""
        merged: defaultdict[frozenset[str], list[Pattern]] = defaultdict(list)
        for pattern in self._patterns_with(symbol):
            if self.unwanted.isdisjoint(pattern.symbols):
                merged[frozenset(pattern.symbols)].append(pattern)
        bags = []
        for members, patterns in merged.items():
            label = " / ".join(sorted([each.label for each in patterns if each.label]))
            bags.append(self.bag(members, fsum([each.frequency for each in patterns]), label))
        return sorted(bags, key=lambda bag: (-bag.frequency, bag.symbols))

    def _new_bits(self, symbols: Iterable[str]) -> float:
        return fsum([self.worth.get(symbol, 0.0) for symbol in symbols])

    def _pattern(self, bag: Bag) -> Pattern:
        """Its rarest symbols stand for it in the code."""
        least = min(map(self.holding, bag.symbols))
        rarest = tuple(at for at, each in enumerate(bag.symbols) if self.holding(each) == least)
        whole = int(bag.frequency) if bag.frequency.is_integer() else bag.frequency
        return Pattern(bag.symbols, whole, bag.label or None, rarest)

    def scored(self, tried: _Tried) -> Scored:
        """The alignment, with its columns in the order of their symbols."""
        bags = _in_order(tried.rows)
        symbols = sorted({symbol for bag in bags for symbol in bag.symbols})
        column = {symbol: at for at, symbol in enumerate(symbols)}
        rows = [Row(self.pattern(bag), tuple([column[s] for s in bag.symbols])) for bag in bags]
        hits = [(self.new.positions[s][0], column[s]) for s in sorted(tried.covered)]
        alignment = Alignment(self.new, tuple(rows), tuple(hits))
        return Scored(alignment, self._new_bits(tried.covered), tried.code_bits)


def _held(rows: Iterable[Bag]) -> frozenset[str]:
    return frozenset().union(*[row.members for row in rows])


def _in_order(rows: _Rows) -> list[Bag]:
    return sorted(rows, key=lambda row: row.symbols)


def _linked(rows: _Rows, observed: frozenset[str]) -> bool:
    """Whether every row reaches an observed symbol through shared symbols."""
    apart, reached = set(rows), observed
    while near := [row for row in apart if not row.members.isdisjoint(reached)]:
        apart.difference_update(near)
        reached = _held(near)
    return not apart


def _within_another(sets: Sequence[frozenset[object]]) -> frozenset[int]:
    """The numbers of those of these distinct sets that are part of another."""
    holders: defaultdict[object, int] = defaultdict(int)  # each a set of numbers, as bits
    for number, members in enumerate(sets):
        for member in members:
            holders[member] |= 1 << number
    supersets = (reduce(and_, map(holders.__getitem__, members)) for members in sets)
    return frozenset(number for number, found in enumerate(supersets) if found.bit_count() > 1)
