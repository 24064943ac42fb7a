"""The explanations of one question about a pattern file, as every method can weigh them.

An explanation is the events of an occasion that lead to the evidence, or to what is asked. Each
occasion has exactly one, so Bayes and maximum entropy give each a probability. An alignment has one
too: its rows, without those that lead to neither. Wolff's coding knows no defaults, so where one
decides the answer, its alignment is no part of any occasion, and stands as it is written.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import fsum
from typing import NamedTuple, TypeAlias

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

EACH = 8
"""How many of its heaviest explanations each method puts forward."""
_WORLDS = 16
_UNFORMED = dict.fromkeys(("sp_message", "maxent", "bayes"), 0.0)
_NOTHING = 1e-12


class _Written(NamedTuple):
    """An alignment's rows, which say otherwise than the same patterns do on an occasion."""

    patterns: tuple[str, ...]
    infers: bool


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
    def _aligned(self) -> dict[Key | _Written, dict[str, float]]:
        """The weights under Wolff's coding."""
        weights = defaultdict[Key | _Written, dict[str, float]](lambda: defaultdict(float))
        sp61, ask = self.sp.search(self.wording.given, "sp61"), self.wording.ask
        for each in sp61.reference if isinstance(sp61, Alignments) else ():
            rows = [row.pattern for row in each.alignment.rows]
            key = self._key(self._events(rows), self._both)
            held = self._both.keys() & {symbol for row in rows for symbol in row.symbols}
            is_alike = held == self._both.keys() & self.symbols(key)
            own = key if is_alike else _Written(tuple(sorted(map(str, rows))), ask in held)
            weights[own]["sp"] += each.relative or 0
            weights[own]["sp_specific"] += each.specific or 0
        return weights

    @cached_property
    def weights(self) -> dict[str, dict[Key, float]]:
        """SP's weights. Those of SP message may be only the largest."""
        keyed = {key: own for key, own in self._aligned.items() if isinstance(key, frozenset)}
        weights: dict[str, dict[Key, float]] = {
            method: {key: own[method] for key, own in keyed.items()}
            for method in ("sp", "sp_specific")
            if self._aligned
        }
        if found := self.sp.explained(self.wording.given):
            weights["sp_message"] = self._message(found)
        return weights

    def written(self) -> list[Explanation]:
        """The heaviest alignments that are no part of any occasion."""
        found = [
            Explanation(*key, _UNFORMED | own)
            for key, own in self._aligned.items()
            if isinstance(key, _Written)
        ]
        return sorted(found, key=lambda each: -max(each.weights.values()))[:EACH]

    def unlisted(self) -> list[Explanation]:
        """The other alignments that name no cause. Each may be slight, and their sum the gap."""
        return [
            Explanation((), self.infers(key), _UNFORMED | own, uncaused=uncaused)
            for key, own in self._aligned.items()
            if isinstance(key, frozenset)
            and key not in self.keys
            and (uncaused := self._uncaused(key))
        ]

    def _uncaused(self, key: Key) -> tuple[str, ...]:
        starts = (each for each in key if isinstance(each, Start))
        return tuple(sorted(named(each) for each in starts if each.head not in self.linked.starts))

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
            or method != "sp_message"
            or fsum(own.values()) > 1 - 1e-9
            or (message and len(starts) != message.starts)
        }
        return Explanation(
            tuple(str(each.pattern) for each in events if isinstance(each, Branch)),
            self.infers(key),
            weights,
            tuple(map(named, starts)),
            self._uncaused(key),
        )

    @cached_property
    def _forks(self) -> dict[Head | None, Collection[Event]]:
        """Where explanations part: the holders, and the causes of each head that has several.

        Any other event of an explanation is the only cause of a later one, which implies it.
        """
        heads = (each.head for key in self.keys for each in key if isinstance(each, Branch))
        forks: dict[Head | None, Collection[Event]] = {None: set().union(*self._both.values())}
        return forks | {h: causes for h in heads if len(causes := self.linked.causes[h]) > 1}

    @cached_property
    def _listed(self) -> set[Event]:
        return set().union(*self.keys)

    @cached_property
    def watches(self) -> dict[Hashable, list[Event]]:
        """At each fork, every listed event by itself, and the others together."""
        watches: dict[Hashable, list[Event]] = {}
        for fork, events in self._forks.items():
            watches |= {(self, each): [each] for each in events if each in self._listed}
            watches[self, "other", fork] = [each for each in events if each not in self._listed]
        return watches

    def formula(self, key: Key, process: Process) -> Formula:
        """All its events happen, and no other that holds a symbol or brings one of its heads."""
        is_whole = self._seen.keys() <= self.symbols(key)
        if not (is_whole and all(each in self.linked.below for each in key)):
            return FALSE
        heads = {each.head for each in key if isinstance(each, Branch)}
        forks = [each for each in self._forks if each is None or each in heads]
        listed = {each for fork in forks for each in self._forks[fork] if each in self._listed}
        absent = [(self, "other", fork) for fork in forks] + [(self, e) for e in listed - key]
        return conjunction(
            [process.holds((self, each)) for each in listed & key]
            + [Not(term) for watch in absent for term in process.terms(watch)]
        )


def _symbols(event: Event) -> Collection[str]:
    """A head that all its patterns close has its closing symbol too."""
    if isinstance(event, Branch):
        return said(event)
    name = event.head.name
    return [name, *["#" + name] * event.head.closed] if name else []
