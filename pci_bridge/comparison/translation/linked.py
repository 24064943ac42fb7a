"""The part of a pattern file that a question can depend on, as a graph of heads.

A head is present if one of its *causes* is: it starts the occasion, or a pattern hosts it.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from math import fsum
from typing import NamedTuple, TypeAlias

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.graphs import depths
from sp_reasoner.base.wording import clipped
from sp_reasoner.corpus import Corpus, Symbols
from sp_reasoner.readings.message.cycles import components
from sp_reasoner.readings.message.occasions import Branch, Head, occasions_of
from sp_reasoner.search.occasions.crossing import crossing_patterns

_FEW_HEADS = 12


class Start(NamedTuple):
    """That an occasion starts at a head."""

    head: Head


Event: TypeAlias = Branch | Start


class Untranslatable(InputError):
    """The patterns say something that a fixed set of variables cannot."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem, "ask with spr align, or read each pattern alone with --cases")


def named(event: Event) -> str:
    """A pattern, or the head that starts, in at most a line."""
    if isinstance(event, Branch):
        return clipped(str(event.pattern), 60)
    return event.head.name or named(event.head.cases[0])


def said(branch: Branch) -> Symbols:
    """A pattern's symbols without its head, which is there before it."""
    symbols, at = branch.pattern.symbols, branch.pattern.head
    return symbols if branch.head.name is None else symbols[:at] + symbols[at + 1 :]


class Linked:
    """The heads that hosting joins to some symbols, or else all heads. Hosts come first.

    >>> linked = Linked(Corpus({"virus fever": 90, "fever sweat": 80, "dog barks": 5}), ["sweat"])
    >>> [head.name for head in linked.heads], linked.all_starts
    (['virus', 'fever'], 95.0)
    """

    def __init__(
        self, corpus: Corpus, symbols: Collection[str] | None = None, rare: int = 0
    ) -> None:
        """With `rare`, there are that many occasions for each start, whatever the corpus says."""
        if corpus.start:
            raise Untranslatable("a grammar says which sentences there are, not which occasions")
        self.model, self.occasions = occasions_of(corpus), corpus.occasions
        self.below: dict[Event, list[Head]] = {}
        self.causes: dict[Head, list[Event]] = {}
        self._holders: dict[str, list[Event]] = {}
        self.heads = self._ordered(self._joined(symbols))
        self._refuse_crossing()
        self.place = {head: at for at, head in enumerate(self.heads)}
        self.is_large = len(self.heads) > _FEW_HEADS
        """Whether its draws are better merged than left for a person to read."""
        self.starts = {h: count for h in self.heads if (count := self.model.own_count(h)) > 0}
        for head in self.starts:
            self.below[Start(head)] = [head]
            self.causes[head].append(Start(head))
        if rare:
            self.occasions = rare * fsum(self.starts.values())
        self._check_occasions()
        self.loose = self._loose()
        """The heads that two causes can bring at once, and all below them.

        Only theirs are probabilities that the conditionals leave open.
        """

    @cached_property
    def all_starts(self) -> float:
        """The own counts of all the file's heads, summed."""
        if self.model.cases:
            return self.model.corpus.total_frequency
        return fsum(map(self.model.own_count, self.model.heads()))

    def holders(self, symbol: str) -> list[Event]:
        """The events that make a symbol true, without those that only follow another of them."""
        if symbol not in self._holders:
            found: dict[Event, None] = {b: None for b in self.holding(symbol) if symbol in said(b)}
            if self.model.is_head(symbol) and (head := self.model.head(symbol)) in self.starts:
                found[Start(head)] = None
            self._holders[symbol] = [
                each for each in found if len(found) == 1 or not self._follows(each, found)
            ]
        return self._holders[symbol]

    def above(self, heads: Iterable[Head]) -> list[Head]:
        """These heads and all that can lead to them, hosts first."""
        found = depths(heads, lambda head: [cause.head for cause in self.causes[head]])
        return sorted(found, key=self.place.__getitem__)

    def _follows(self, event: Event, others: Collection[Event]) -> bool:
        while isinstance(event, Branch) and len(causes := self.causes[event.head]) == 1:
            if (event := causes[0]) in others:
                return True
        return False

    def holding(self, symbol: str) -> Iterator[Branch]:
        """The patterns that have a symbol anywhere."""
        corpus = self.model.corpus
        return (self.model.branch(corpus.patterns[at]) for at in corpus.holding.get(symbol, ()))

    def _joined(self, symbols: Collection[str] | None) -> list[Head]:
        model = self.model
        if symbols is None:
            heads = model.heads()
        else:
            heads = list({b.head: None for each in symbols for b in self.holding(each)})
        found = set(heads)
        for head in heads:  # the list grows
            hosts = model.hosts(head)
            self.causes[head] = [*hosts]
            near = [each.head for each in hosts]
            for branch in (*head.cases, *head.links):
                self.below[branch] = [brought for _, brought in model.brings(branch)]
                near += self.below[branch]
            for other in near:
                if other not in found:
                    found.add(other)
                    heads.append(other)
        return heads

    def _onward(self, head: Head) -> list[Head]:
        return [each for branch in (*head.cases, *head.links) for each in self.below[branch]][::-1]

    def _ordered(self, heads: list[Head]) -> list[Head]:
        """Depth first, which keeps the junction tree of a symbol with many holders narrow."""
        order: dict[Head, None] = {}
        tops = [head for head in reversed(heads) if not self.causes[head]]
        for top in (*tops, *heads):
            for group, is_cycle in () if top in order else components(top, self._onward, order):
                if is_cycle:
                    host = next(each for each in self.causes[group[0]] if each.head in group)
                    raise Untranslatable(f"the pattern {named(host)!r} is part of a cycle")
                order[group[0]] = None
        return list(order)[::-1]

    def _refuse_crossing(self) -> None:
        rows = (each.pattern for each in self.below if isinstance(each, Branch))
        for first, *_ in crossing_patterns(self.model, rows).values():
            raise Untranslatable(
                f"the pattern {named(self.model.branch(first))!r} cuts across others"
            )

    def _check_occasions(self) -> None:
        if self.occasions is None:
            return
        head = max(self.starts, key=self.starts.__getitem__, default=None)
        if head and (count := self.starts[head]) > self.occasions:
            problem = f"{named(Start(head))!r} starts more often than the {self.occasions:,.12g}"
            raise InputError(f"{problem} occasions allow", f"give at least {count:.12g}")

    def _loose(self) -> set[Head]:
        """Each head with several causes has a bit, set where independent paths both reach it."""
        shared = (head for head in self.heads if len(self.causes[head]) > 1)
        bits = {head: 1 << at for at, head in enumerate(shared)}
        reach: dict[Head, int] = {}
        twice = 0

        def together(parts: Iterable[int]) -> int:
            nonlocal twice
            union = 0
            for part in parts:
                twice |= union & part
                union |= part
            return union

        for head in reversed(self.heads) if bits else ():
            cases = 0
            for case in head.cases:
                cases |= together(reach[each] for each in self.below[case])
            links = (reach[each] for link in head.links for each in self.below[link])
            reach[head] = together([cases, *links]) | bits.get(head, 0)
        for head, bit in bits.items():
            if twice & bit:
                self._refuse_two_slots(head)
        if bits and self.occasions:
            together(reach[head] for head in self.starts)
        loose: set[Head] = set()
        for head in self.heads if twice else ():
            if twice & bits.get(head, 0) or any(each.head in loose for each in self.causes[head]):
                loose.add(head)
        return loose

    def _refuse_two_slots(self, head: Head) -> None:
        """Each empty slot is filled by itself, and one variable cannot hold both fillings."""
        hosts = [
            host
            for host in dict.fromkeys(self.model.hosts(head))
            for slot, brought in self.model.brings(host)
            if brought is head and slot.place == "inside"
        ]
        if len(hosts) > 1:
            host = max(hosts, key=hosts.count)
            problem = f"the slot {head.name!r} of {named(host)!r} can come twice on one occasion"
            raise Untranslatable(problem)
