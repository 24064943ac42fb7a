"""The explanations of one question about a pattern file, as every method can weigh them.

An explanation is the events of an occasion that lead to the evidence, or to what is asked. Each
occasion has exactly one, so Bayes and maximum entropy give each a probability. An alignment has one
too: its rows, without those that lead to neither.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import fsum
from typing import TypeAlias

from attrs import frozen

from pci_bridge.bayes.inference import Conditioned
from pci_bridge.comparison.figures import Explanation
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.sp import LONGEST, Sp
from pci_bridge.comparison.translation.linked import Event, Linked, Start, named, said
from pci_bridge.comparison.translation.order import Piece
from pci_bridge.comparison.translation.process import Choice, Process
from pci_bridge.factors.queries import likeliest_worlds
from pci_bridge.logic.formulas import FALSE, Formula, Not, conjunction
from sp_reasoner.corpus import Pattern
from sp_reasoner.readings.message.occasions import Branch, Head
from sp_reasoner.results.alignments import Alignments
from sp_reasoner.results.explanations import Explanations
from sp_reasoner.results.ranked import Ranked

Key: TypeAlias = frozenset[Event]
Weights: TypeAlias = dict[str, dict[Key, float]]

EACH = 8
"""How many of its heaviest explanations each method puts forward."""
_WORLDS = 16
_NOTHING = 1e-12


def likely_occasions(process: Process, found: Conditioned) -> Iterator[set[Event]]:
    """The events of the most probable worlds of a process's network."""
    tree, linked = found.calibration.tree, process.linked
    choices = [(at, each) for at, each in enumerate(process.variables) if isinstance(each, Choice)]
    for _, world in islice(
        likeliest_worlds(tree, found.calibration.log_cells[: tree.size]), _WORLDS
    ):
        drawn = (each.draw.outcomes[world[at] :][:1] for at, each in choices)
        possible = process.certain.union(*(one.events for own in drawn for one in own))
        present: set[Event] = {each for each in possible if isinstance(each, Start)}
        waiting: list[Event] = [*present]
        while waiting:
            for head in linked.below[waiting.pop()]:
                following = possible.intersection((*head.cases, *head.links)) - present
                present |= following
                waiting += following
        yield present


@frozen(eq=False)
class Explainer:
    """`occasions` are likely ones, whose explanations SP may be unable to form."""

    linked: Linked
    sp: Sp
    wording: Wording
    pieces: Sequence[Piece]
    occasions: Sequence[Collection[Event]]

    @cached_property
    def _seen(self) -> dict[str, set[Event]]:
        """The holders of each symbol of the evidence."""
        return {symbol: {*each.holders} for each in self.pieces for symbol in each.symbols}

    @cached_property
    def _both(self) -> dict[str, set[Event]]:
        return {self.wording.ask: {*self.linked.holders(self.wording.ask)}} | self._seen

    def _key(self, present: Collection[Event], holders: dict[str, set[Event]]) -> Key:
        """A fragment may lack the first holder of a symbol, and have a later one."""
        used: set[Event] = set()
        for symbol, own in holders.items():
            used |= own.intersection(present) or {e for e in present if symbol in _symbols(e)}
        bringing: defaultdict[Head, set[Event]] = defaultdict(set)
        for event in present:
            for head in self._brought(event):
                bringing[head].add(event)
        waiting = [*used]
        while waiting:
            if isinstance(event := waiting.pop(), Branch):
                causes = bringing[event.head] - used
                used |= causes
                waiting += causes
        return frozenset(used)

    def _brought(self, event: Event) -> Sequence[Head]:
        return [event.head] if isinstance(event, Start) else self.linked.below.get(event, ())

    def _events(self, patterns: Iterable[Pattern], starts: Iterable[str] = ()) -> set[Event]:
        model = self.linked.model
        found = (self._branches.get(p.symbols) or self._branches.get(str(p)) for p in patterns)
        rows = {*filter(None, found)}
        rows |= {row.head.frame for row in rows if row.head.frame}  # a subclass implies its class
        heads = {row.head for row in rows} - {head for row in rows for head in self._brought(row)}
        heads |= {model.head(name) for name in starts if model.is_head(name)}
        return {*rows, *map(Start, heads)}

    @cached_property
    def _branches(self) -> dict[Hashable, Branch]:
        """By symbols and by label: a row may be a bag's in another order, or have a default."""
        branches = [each for each in self.linked.below if isinstance(each, Branch)]
        by_label: dict[Hashable, Branch] = {str(each.pattern): each for each in branches}
        return by_label | {each.pattern.symbols: each for each in branches}

    def _own(self, ranked: Ranked) -> set[Event]:
        """An explanation under `message`, without the details that are drawn with it."""
        own = {*ranked.details["patterns"]}
        rows = (row.pattern for row in ranked.alignment.rows if str(row.pattern) in own)
        return self._events(rows, ranked.details["starts"])

    @cached_property
    def weights(self) -> Weights:
        """SP's weights. Those of SP message may be only the largest."""
        weights: Weights = {}
        if isinstance(sp61 := self.sp.search(self.wording.given, "sp61"), Alignments):
            weights = {"sp": defaultdict(float), "sp_specific": defaultdict(float)}
            for each in sp61.reference:
                key = self._key(self._events(r.pattern for r in each.alignment.rows), self._both)
                weights["sp"][key] += each.relative or 0
                weights["sp_specific"][key] += each.specific or 0
        if found := self.sp.explained(self.wording.given):
            weights["sp_message"] = self._message(found)
        return weights

    def _message(self, found: Explanations) -> dict[Key, float]:
        """Those that hold what is asked too, and what they leave of those of the evidence."""
        ask, left = self.wording.ask, defaultdict[Key, float](float)
        for each in found.alignments:
            left[self._key(self._own(each), self._seen)] += each.relative or 0
        share = found.symbols.get(ask, 0)
        if share < fsum(w for key, w in left.items() if self.infers(key)) + _NOTHING:
            return left
        both = self.sp.explained((*self.wording.given, ask))
        inferring = defaultdict[Key, float](float)
        for each in both.alignments if both else ():
            events, weight = self._own(each), share * (each.relative or 0)
            inferring[self._key(events, self._both)] += weight
            left[self._key(events, self._seen)] -= weight
        if fsum(inferring.values()) < share * (1 - 1e-9) or min(left.values()) < -1e-9:
            return inferring  # some are unlisted, or counted twice, so what is left is unknown
        silent = {key: w for key, w in left.items() if w > _NOTHING and not self.infers(key)}
        if self.sp.empty_slots or share == 1 or ask not in found.slots:
            return silent | inferring
        filled = found.slots[ask]["among_filled"]
        return {key: weight * (1 - filled) / (1 - share) for key, weight in silent.items()} | {
            key: weight * filled / share for key, weight in inferring.items()
        }

    @cached_property
    def keys(self) -> list[Key]:
        """The explanations to list."""
        heaviest = [
            key for own in self.weights.values() for key, _ in Counter(own).most_common(EACH)
        ]
        likely = dict.fromkeys(self._key(each, self._both) for each in self.occasions)
        listed = dict.fromkeys([*heaviest, *islice(likely, EACH)])
        return [key for key in listed if len(key) <= LONGEST]

    def infers(self, key: Key) -> bool:
        return self.wording.ask in self.symbols(key)

    def symbols(self, key: Key) -> set[str]:
        return {symbol for event in key for symbol in _symbols(event)}

    def explanation(self, key: Key) -> Explanation:
        """With SP's weights alone."""
        place = self.linked.place
        events = sorted(key, key=lambda event: (place[event.head], named(event)))
        starts = [each for each in events if isinstance(each, Start)]
        message = self.sp.explained(self.wording.given)
        weights = {
            method: own.get(key, 0.0)
            for method, own in self.weights.items()
            if key in own
            or fsum(own.values()) > 1 - 1e-9
            or (message and len(starts) != message.starts)
        }
        return Explanation(
            tuple(str(each.pattern) for each in events if isinstance(each, Branch)),
            self.infers(key),
            weights,
            tuple(map(named, starts)),
            tuple(named(each) for each in starts if each.head not in self.linked.starts),
        )

    @cached_property
    def watches(self) -> dict[Hashable, list[Event]]:
        """Each listed event by itself, and in groups those that would make another explanation."""
        listed = dict.fromkeys(e for key in self.keys for e in key if e in self.linked.below)
        holders = dict.fromkeys(each for own in self._both.values() for each in own)
        heads = dict.fromkeys(each.head for each in listed)
        groups = {None: holders} | {head: self.linked.causes[head] for head in heads}
        watches: dict[Hashable, list[Event]] = {(self, each): [each] for each in listed}
        return watches | {
            (self, "other", head): [each for each in events if each not in listed]
            for head, events in groups.items()
        }

    def formula(self, key: Key, process: Process) -> Formula:
        """All its events happen, and no other that holds a symbol or brings one of its heads."""
        is_whole = self._seen.keys() <= self.symbols(key)
        if not (is_whole and all(each in self.linked.below for each in key)):
            return FALSE
        heads = {each.head for each in key if isinstance(each, Branch)}
        rivals = [
            each
            for each in {each for other in self.keys for each in other} - key
            if each in self.linked.below
            and (
                heads.intersection(self.linked.below[each])
                or any(each in own for own in self._both.values())
            )
        ]
        absent = [(self, "other", head) for head in (None, *heads)] + [(self, e) for e in rivals]
        return conjunction(
            [process.holds((self, each)) for each in key]
            + [Not(term) for watch in absent for term in process.terms(watch)]
        )


def _symbols(event: Event) -> Collection[str]:
    """A head that all its patterns close has its closing symbol too."""
    if isinstance(event, Branch):
        return said(event)
    name = event.head.name
    return [name, *["#" + name] * event.head.closed] if name else []
