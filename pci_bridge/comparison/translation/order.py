"""Evidence whose order matters: `Start no no yes`, in a network of decisions.

A piece holds if a chain of patterns has its symbols in order. A piece without a repeat also holds
if its symbols are all present, and no chain has two of them the other way round.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import accumulate
from typing import TypeAlias

from attrs import frozen

from pci_bridge.comparison.translation.linked import Event, Linked, Start, Untranslatable, named
from pci_bridge.comparison.translation.process import Process
from pci_bridge.logic.formulas import And, Atom, Formula, Not, Or, conjunction
from sp_reasoner.corpus import Symbols
from sp_reasoner.readings.message.occasions import Head

_DONE = -1
_Arrival: TypeAlias = tuple[Head, int] | None
"""A head, and the state in which a chain reaches it. None is the goal, or no condition."""


@frozen(eq=False)
class _Automaton:
    """For each arrival, and last the goal: the events that bring it about after each other one."""

    name: str
    moves: dict[_Arrival, dict[_Arrival, list[Event]]]

    @classmethod
    def of(
        cls, name: str, linked: Linked, heads: list[Head], step: Callable[[int, str], int]
    ) -> "_Automaton":
        """Read every chain from state 0. Only a head with several states needs a variable."""
        ways: defaultdict[Head | None, dict[int, dict[_Arrival, list[Event]]]] = defaultdict(dict)
        moves: dict[_Arrival, dict[_Arrival, list[Event]]] = {}

        def arrive(head: Head | None, state: int, after: _Arrival, event: Event) -> None:
            own = ways[None if state == _DONE else head].setdefault(state, {})
            own.setdefault(after, []).append(event)

        def read(state: int, symbol: str) -> int:
            return state if state == _DONE else step(state, symbol)

        for head in heads:
            if head in linked.starts:
                arrive(head, step(0, head.name) if head.name else 0, None, Start(head))
            for state, own in ways[head].items():
                after = (head, state) if len(ways[head]) > 1 else None
                if after:
                    moves[after] = own
                for branch in (*head.cases, *head.links):
                    skipped = branch.pattern.head + 1 if head.name else 0
                    states = [*accumulate(branch.pattern.symbols[skipped:], read, initial=state)]
                    if states[-1] == _DONE:
                        arrive(None, _DONE, after, branch)
                        continue
                    for slot, brought in linked.model.brings(branch):
                        arrive(brought, states[max(slot.at + 1 - skipped, 0)], after, branch)
        return cls(name, moves | {None: ways[None].get(_DONE, {})})

    @property
    def endings(self) -> list[Event]:
        return [event for events in self.moves[None].values() for event in events]

    def watches(self) -> dict[Hashable, list[Event]]:
        return {
            (self, arrival, after): events
            for arrival, ways in self.moves.items()
            for after, events in ways.items()
        }

    def formula(self, process: Process) -> Formula:
        reached: dict[_Arrival, Formula] = {}
        for arrival, ways in self.moves.items():
            name = f"{self.name} at {arrival[0].name} {arrival[1]}" if arrival else self.name
            terms: list[Formula] = []
            for after in ways:
                events = process.terms((self, arrival, after))
                terms += [And((reached[after], each)) for each in events] if after else events
            reached[arrival] = process.any_of(name, terms)
        return reached[None]


class Piece:
    """One piece of evidence: what to watch for it, and then its formula."""

    def __init__(self, linked: Linked, symbols: Symbols) -> None:
        self.symbols = symbols
        self.watches: dict[Hashable, list[Event]] = {s: linked.holders(s) for s in symbols}
        self.holders = [event for events in self.watches.values() for event in events]
        self._in_order = self._reversed = None
        if len(symbols) == 1 or linked.model.unordered:
            return
        heads = linked.above(each.head for s in symbols for each in linked.holding(s))
        name = " ".join(symbols)
        place = {symbol: at for at, symbol in enumerate(symbols)}

        def furthest(state: int, symbol: str) -> int:
            return at if (at := place.get(symbol, state)) >= state else _DONE

        def matched(state: int, symbol: str) -> int:
            return state if symbol != symbols[state] else (state + 1) % len(symbols) or _DONE

        if len(place) == len(symbols):
            turned = _Automaton.of(f"{name} reversed", linked, heads, furthest)
            if not turned.endings:
                return
            self._reversed = turned
            self.watches |= turned.watches()
        else:
            _refuse_slots(linked, heads)
        self._in_order = _Automaton.of(name, linked, heads, matched)
        self.watches |= self._in_order.watches()
        self.holders += self._in_order.endings

    def formula(self, process: Process) -> Formula:
        present = conjunction(map(Atom, dict.fromkeys(self.symbols)))
        if not self._in_order:
            return present
        in_order = self._in_order.formula(process)
        if not self._reversed:
            return in_order
        return Or((in_order, And((present, Not(self._reversed.formula(process))))))


def _refuse_slots(linked: Linked, heads: list[Head]) -> None:
    """A chain that enters a slot does not come out, so it cannot count a symbol's repeats."""
    relevant = set(heads)
    for branch in (each for head in heads for each in head.cases):
        for slot, head in linked.model.brings(branch):
            if slot.place == "inside" and head in relevant:
                where = f"across the slots of {named(branch)!r}"
                raise Untranslatable(f"the evidence repeats a symbol, and has an order {where}")
