"""An occasion as random draws, told apart only as far as some watched events need.

A head that is present draws one of its cases, and each of its links. An outcome has *tags*: the
watches that it sets off, and the heads that it brings.

Two steps make a large file small, and change no probability, bound or maximum-entropy answer. The
only draw of a head that has one cause merges into the draw that brings it. And outcomes with the
same tags are pooled, unless their head is loose: its entropy then weighs on how often it comes.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from math import fsum
from typing import NamedTuple, TypeAlias, TypeVar

from pci_bridge.comparison.translation.linked import Event, Linked, Start
from sp_reasoner.readings.message.occasions import Head

Watches: TypeAlias = Mapping[Hashable, Collection[Event]]
"""Each watch holds if one of its events does. A watch that is a string is a symbol."""
Tags: TypeAlias = tuple[Hashable, ...]

_Drawn = TypeVar("_Drawn", bound=Event)
_ROUNDING = 1e-12


class Outcome(NamedTuple):
    """`events` are what happens in it or, in a pool, in its most frequent member."""

    frequency: float
    tags: Tags
    events: tuple[Event, ...]
    members: int = 1


class Draw(NamedTuple):
    """One of the outcomes, or `rest` times in `total` none of them."""

    outcomes: list[Outcome]
    rest: float
    total: float


class Step(NamedTuple):
    """What a head that is present always sets off, and what it draws."""

    tags: Tags
    draws: list[Draw]


class Draws:
    """`steps` has one for each head that matters, hosts first, after None for the occasion.

    Only what leads to a watch matters, and with `entropy` the loose heads too.
    """

    def __init__(self, linked: Linked, watches: Watches, *, entropy: bool, merge: bool) -> None:
        self._linked, self._merge = linked, merge
        self._loose = linked.loose if entropy else set()
        self._watching: defaultdict[Event, list[Hashable]] = defaultdict(list)
        for watch, events in watches.items():
            for event in events:
                self._watching[event].append(watch)
        drawing = [h for h in self._loose if any(b.probability < 1 for b in (*h.cases, *h.links))]
        watched = [each.head for each in self._watching if not isinstance(each, Start)]
        self._kept: set[Hashable] = set()  # heads that may by now tag several outcomes
        self.certain: set[Event] = set()
        """The events that need no draw: they happen whenever their head is present."""
        self.steps: dict[Head | None, Step] = {}
        for head in reversed(linked.above([*watched, *drawing])):
            groups = [head.cases, *([link] for link in head.links)]
            counted = [{each: each.pattern.frequency for each in group} for group in groups]
            self.steps[head] = self._step(counted, head.total, head in self._loose)
        starts = {Start(head): count for head, count in linked.starts.items()}
        alone = [{start: count} for start, count in starts.items()]
        total = linked.occasions or linked.all_starts
        self.steps[None] = self._step(alone if linked.occasions else [starts], total, False)
        self.steps = dict(reversed(self.steps.items()))

    def _step(self, groups: Iterable[Mapping[_Drawn, float]], total: float, loose: bool) -> Step:
        always: list[Hashable] = []
        draws = []
        for group in filter(None, groups):
            rest = total - fsum(group.values())
            rest *= rest > _ROUNDING * total
            outcomes = [Outcome(count, self._tags(each), (each,)) for each, count in group.items()]
            if len(outcomes) == 1 and not rest:
                self.certain.update(group)
                always += outcomes[0].tags
                continue
            if self._merge:
                outcomes = [part for each in outcomes for part in self._split(each)]
            if not loose:
                rest += fsum([each.frequency for each in outcomes if not each.tags])
                outcomes = _pooled([each for each in outcomes if each.tags])
            if len(outcomes) == 1 and not rest:  # all its outcomes were alike
                self.certain.update(outcomes[0].events)
                always += outcomes[0].tags
            elif outcomes:
                draws.append(Draw(outcomes, rest, total))
        tags, merged = self._absorb(always, room=None)
        return Step(tags, draws + merged)

    def _tags(self, event: Event) -> Tags:
        brought = [head for head in self._linked.below[event] if head in self.steps]
        return (*self._watching.get(event, ()), *brought)

    def _absorb(self, tags: Iterable[Hashable], room: int | None) -> tuple[Tags, list[Draw]]:
        """Replace each head that has no other cause by its step, taking at most `room` draws."""
        kept: list[Hashable] = []
        draws: list[Draw] = []
        for tag in tags:
            if (
                self._merge
                and isinstance(tag, Head)
                and tag not in self._kept
                and len(self._linked.causes[tag]) == 1
                and (room is None or len(draws) + len(self.steps[tag].draws) <= room)
            ):
                step = self.steps.pop(tag)
                kept += step.tags
                draws += step.draws
            else:
                kept.append(tag)
                self._kept.add(tag)
        return tuple(dict.fromkeys(kept)), draws

    def _split(self, outcome: Outcome) -> list[Outcome]:
        """Two draws would make one only if they were independent, which no conditional says."""
        tags, draws = self._absorb(outcome.tags, room=1)
        if not draws:
            return [outcome._replace(tags=tags)]
        [draw] = draws
        return [
            Outcome(
                outcome.frequency * each.frequency / draw.total,
                tuple(dict.fromkeys(tags + each.tags)),
                outcome.events + each.events,
                each.members,
            )
            for each in (*draw.outcomes, Outcome(draw.rest, (), ()))
            if each.frequency
        ]


def _pooled(outcomes: list[Outcome]) -> list[Outcome]:
    pools: defaultdict[frozenset[Hashable], list[Outcome]] = defaultdict(list)
    for each in outcomes:
        pools[frozenset(each.tags)].append(each)
    return [
        pool[0]
        if len(pool) == 1
        else max(pool, key=lambda each: each.frequency / each.members)._replace(
            frequency=fsum([each.frequency for each in pool]),
            members=sum(each.members for each in pool),
        )
        for pool in pools.values()
    ]
