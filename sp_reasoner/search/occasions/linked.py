"""The patterns linked to New: those that hold one of its symbols, and the hosts above them."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from math import fsum, log2

from attrs import define

from sp_reasoner.base.graphs import depths
from sp_reasoner.corpus import New, Pattern
from sp_reasoner.readings.message.brackets import inner_brackets, is_closed, slot_values
from sp_reasoner.readings.message.occasions import Branch, Head, Occasions
from sp_reasoner.search.occasions.positions import Order, each_position, union


@define(eq=False, repr=False, weakref_slot=False)
class Start(Branch):
    """The beginning of an occasion, as a row that holds a head and hosts it."""

    is_counted: bool = True
    """False in a cycle that nothing leads to, where no head has a count of its own."""


def is_head_alone(row: Branch) -> bool:
    """Whether a row only marks a start, and is no pattern of Old."""
    return isinstance(row, Start) and row.head.name is not None


class Linked:
    """`reach` gives the positions that a pattern or a head can explain, with what hangs below."""

    def __init__(self, model: Occasions, new: New) -> None:
        self.model, self.new = model, new
        self.positions = {s: sum([1 << at for at in own]) for s, own in new.positions.items()}
        self.order = Order(new)
        self.reach: dict[Branch | Head, int] = {}
        self.relevant: dict[Head, list[Branch]] = {}
        """For each linked head, its patterns that reach New."""
        self._adrift: dict[frozenset[Head], bool] = {}
        self._pins = dict(self._values_named_by_slot())
        self._climb()

    def words(self, branch: Branch) -> list[tuple[int, int]]:
        """Where a row can match New, and which positions. A row's head belongs to its host."""
        pattern, positions = branch.pattern, self.positions
        symbols = pattern.symbols
        own = [(at, positions[symbols[at]]) for at in self.body(branch) if symbols[at] in positions]
        if self._pins:
            slots = slot_values(pattern)
            for position, slot in self._pins.items():
                own = [(at, p if slots.get(at) == slot else p & ~(1 << position)) for at, p in own]
        return own

    def body(self, branch: Branch) -> range:
        """The positions of the symbols that a row adds to its host."""
        pattern = branch.pattern
        if type(branch) is not Branch or self.model.cases:
            return range(len(pattern.symbols))
        return range(pattern.head + 1, len(pattern.symbols) - is_closed(pattern))

    def _values_named_by_slot(self) -> Iterator[tuple[int, str]]:
        """`canfly yes` in New means that value in that slot, if a pattern has it so."""
        corpus, new = self.model.corpus, self.new
        for at in range(1, len(new.symbols)):
            slot, value = new.symbols[at - 1 : at + 1]
            may_be_slot = "#" + slot in corpus.holding or "<" in corpus.holding
            if may_be_slot and new.piece_of[at - 1] == new.piece_of[at]:
                holders = (corpus.patterns[number] for number in corpus.holding.get(value, ()))
                if any(_fills(each, slot, value) for each in holders):
                    yield at, slot

    def _climb(self) -> None:
        model, reach, relevant = self.model, self.reach, self.relevant
        corpus = model.corpus
        numbers = {number for symbol in self.positions for number in corpus.holding.get(symbol, ())}
        self._holders = [model.branch(corpus.patterns[number]) for number in numbers]
        work: deque[tuple[Branch, int]] = deque()
        for branch in self._holders:
            relevant.setdefault(branch.head, [])
            work.append((branch, union([held for _, held in self.words(branch)])))
        while work:
            branch, positions = work.popleft()
            before, head = reach.get(branch, 0), branch.head
            if positions & ~before:
                if not before:
                    relevant.setdefault(head, []).append(branch)
                reach[branch] = before | positions
                if positions & ~(above := reach.get(head, 0)):
                    reach[head] = above | positions
                    if head.hosted:
                        work += [(host, positions) for host in model.hosts(head)]

    @cached_property
    def starts(self) -> list[Start]:
        """The linked heads at which an occasion can start, with their shares of all such starts."""
        model = self.model
        counts = {head: model.own_count(head) for head in self.relevant}
        total = fsum(counts.values())
        starts = [Start(_bare(h, n), h, "case", n / total) for h, n in counts.items() if n]
        for head in counts:
            if not counts[head] and not head.frame and self._is_adrift(head):
                share = min(1.0, head.total / self._frequency)
                starts.append(Start(_bare(head, head.total), head, "case", share, False))
        for start in starts:
            held = union([positions for _, positions in self.words(start)])
            self.reach[start] = held | self.reach.get(start.head, 0)
        starts = [each for each in starts if self.reach[each]]
        symbols, kinds = self.new.symbols, {self.reach[each] for each in starts}
        first = {reach: min([symbols[at] for at in each_position(reach)]) for reach in kinds}
        return sorted(starts, key=lambda each: (first[self.reach[each]], each.pattern.symbols))

    def _is_adrift(self, head: Head) -> bool:
        """Whether it is in a cycle that nothing leads to, and in which no head has a count."""
        cycle = self.model.cycle(head)
        if cycle is not None and cycle not in self._adrift:
            uncounted = not any(map(self.model.own_count, cycle))
            hosts = (host for each in cycle for host in self.model.above(each))
            self._adrift[cycle] = uncounted and cycle.issuperset(hosts)
        return cycle is not None and self._adrift[cycle]

    @cached_property
    def branches(self) -> list[Branch]:
        """Every linked pattern."""
        above = (branch for own in self.relevant.values() for branch in own)
        return list({*self._holders, *above})

    @cached_property
    def _frequency(self) -> float:
        return fsum([each.pattern.frequency for each in self.branches])

    @cached_property
    def symbol_bits(self) -> list[float]:
        """M(x) = log2(Σf / f(x)) at each position, over the symbols of the linked patterns."""
        corpus = self.model.corpus
        total = fsum([each.pattern.frequency * len(each.pattern.symbols) for each in self.branches])
        counts = map(corpus.symbol_frequency, self.new.symbols)
        return [max(0.0, log2(total) - log2(count)) if count else 0.0 for count in counts]

    def distances(self, position: int) -> dict[Head, int]:
        """For each head, the fewest rows down to one that holds this position."""
        holders = (b for b in self._holders if any(p >> position & 1 for _, p in self.words(b)))
        return depths([each.head for each in holders], self.model.above)


def _fills(pattern: Pattern, slot: str, value: str) -> bool:
    values = (each for each in inner_brackets(pattern) if each.is_value and each.label == slot)
    return any(value in pattern.symbols[each.body : each.end] for each in values)


def _bare(head: Head, count: float) -> Pattern:
    """A head by itself, in its brackets if it has any. A whole case is its own start."""
    if head.name is None:
        return head.cases[0].pattern
    own = next((each.pattern for each in head.cases if is_closed(each.pattern)), None)
    symbols = (*own.symbols[: own.head + 1], own.symbols[-1]) if own else (head.name,)
    return Pattern(symbols, count, head.name, (len(symbols) // 3,))
