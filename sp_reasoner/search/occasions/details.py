"""P(item | New): explanations by their shares, and below them the details, by their probabilities.

A further row is a detail of an explanation, not its rival, so details are never listed. In a cycle
they only spread outward from where they entered it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from sp_reasoner.base.graphs import depths
from sp_reasoner.readings.message.occasions import Branch, Head, Occasions, Slot
from sp_reasoner.search.occasions.forest import Node, Part
from sp_reasoner.search.occasions.linked import Start

Item = TypeVar("Item", bound=Hashable)


class Detail(NamedTuple):
    """A whole head, one link or the cases of a head, and where their cycle was entered."""

    kind: Literal["head", "link", "cases"]
    target: Any
    entry: Head | None


Way: TypeAlias = tuple[float, Branch | None, Sequence[Any]]
"""The probability of one way to go on, the row that it adds, and the nodes or details below."""


class Details:
    """What may hang from the rows of an explanation."""

    def __init__(self, model: Occasions) -> None:
        self.model = model
        self._depths: dict[Head, dict[Head, int]] = {}

    def of_part(self, part: Part) -> Detail:
        """A part that explains nothing of New. An empty slot starts afresh, even in a cycle."""
        if part.kind == "link" or part.kind == "cases":
            return Detail(
                part.kind, part.target, part.within if self.model.cycle(part.within) else None
            )
        assert part.slot
        if (cycle := self.model.cycle(part.target)) is None:
            return Detail("head", part.target, None)
        goes_on = part.within in cycle and part.slot.place != "inside"
        return Detail("head", part.target, part.within if goes_on else part.target)

    def rows(self, detail: Detail) -> tuple[Sequence[Branch], Sequence[Branch]]:
        """Its cases, and its links."""
        kind, target, _ = detail
        if kind == "link":
            return (), [target]
        return target.cases, target.links if kind == "head" else ()

    def below(self, branch: Branch, entry: Head | None) -> list[tuple[Slot, Detail]]:
        """What hangs from a row that is a detail."""
        below = []
        for slot, head in self.model.brings(branch):
            if (cycle := self.model.cycle(head)) is None:
                below.append((slot, Detail("head", head, None)))
            elif entry is None or entry not in cycle:
                below.append((slot, Detail("head", head, head)))
            elif (depth := self._depths_from(entry, cycle))[head] > depth[branch.head]:
                below.append((slot, Detail("head", head, entry)))
        return below

    def ways(self, vertex: Node | Detail) -> list[Way]:
        """The exclusive ways in which a node or a detail goes on."""
        if isinstance(vertex, Node):
            return [
                (
                    2.0 ** (vertex.total - each.total),
                    each.row,
                    [*(node for _, node in each.below), *map(self.of_part, each.details)],
                )
                for each in vertex.options
            ]
        (cases, links), (kind, head, entry) = self.rows(vertex), vertex
        if kind == "head" and links:
            parts = [Detail("link", each, entry) for each in links]
            return [(1.0, None, [*parts, Detail("cases", head, entry)] if cases else parts)]
        return [(b.probability, b, [d for _, d in self.below(b, entry)]) for b in cases or links]

    def _depths_from(self, entry: Head, cycle: frozenset[Head]) -> dict[Head, int]:
        def onward(head: Head) -> list[Head]:
            brought = (self.model.brings(branch) for branch in (*head.cases, *head.links))
            return [other for each in brought for _, other in each if other in cycle]

        if entry not in self._depths:
            self._depths[entry] = depths([entry], onward)
        return self._depths[entry]


class Inferences:
    """The explanations under `root`, with all their details."""

    def __init__(self, root: Node, details: Details) -> None:
        self.root, self.details = root, details

    def holding(self, items: Callable[[Branch], Iterable[Item]]) -> dict[Item, float]:
        """For each item of a row, the probability that some row on the occasion has it.

        That is the row's own probability, if one row has the item and it cannot come twice.
        """
        expected, repeated, _ = self._rows
        own = {branch: set(items(branch)) for branch in expected}
        holders = Counter([item for each in own.values() for item in each])
        shared = {item for item, number in holders.items() if number > 1}
        shared.update(*(own[branch] for branch in repeated))
        found = {item: p for branch, p in expected.items() for item in own[branch]}
        if shared:
            found |= self._anywhere({branch: each & shared for branch, each in own.items()})
        return {item: 1.0 if p > 1 - 1e-13 else p for item, p in found.items() if p}

    @property
    def steps(self) -> int:
        """About how many sums `holding` takes: at each vertex, one for each row that may repeat."""
        repeated, below, steps = self._rows[1], dict[Any, int](), 0
        for vertex, ways in self._ways.items():
            own = sum([(row in repeated) + sum([below[v] for v in rest]) for _, row, rest in ways])
            below[vertex], steps = min(own, len(repeated)), steps + own
        return steps

    @cached_property
    def overlaps(self) -> bool:
        """Whether a symbol can be reached in two ways on one occasion.

        For one of New, that takes two ways to share New out, and a detail that could match it.
        """
        seen = depths([self.root], lambda node: [n for o in node.options for _, n in o.below])
        details = (part for node in seen for each in node.options for part in each.details)
        forks = any(node.is_fork and len(node.options) > 1 for node in seen)
        return (forks and any(part.reach for part in details)) or self._rows[2]

    @cached_property
    def _ways(self) -> dict[Any, list[Way]]:
        """Every node and detail with its ways, each after those below it."""
        done: dict[Any, list[Way]] = {}
        opened: dict[Any, list[Way]] = {}
        stack: list[Any] = [self.root]
        while stack:
            vertex = stack[-1]
            if vertex in opened:
                done.setdefault(stack.pop(), opened[vertex])
            else:
                ways = opened[vertex] = self.details.ways(vertex)
                stack += [each for way in ways for each in way[2] if each not in opened]
        return done

    @cached_property
    def _rows(self) -> tuple[dict[Branch, float], set[Branch], bool]:
        """How often each row is expected, the rows that may come twice, and whether causes meet.

        A head that two causes bring at once is present only once. One in two slots fills each.
        """
        model, ways = self.details.model, self._ways
        expected: defaultdict[Any, float] = defaultdict(float, {self.root: 1.0})
        rows: defaultdict[Branch, float] = defaultdict(float)
        twice: set[Any] = set()
        (causes, present), meet = self._meeting, False
        repeats = cache(lambda head: bool(model.cycle(head)) or self._slots_for(head) > 1)
        downward = list(ways)[::-1]
        for vertex in sorted(downward, key=lambda each: type(each) is Detail):
            often, again = expected[vertex], vertex in twice
            if type(vertex) is Detail and vertex.kind == "head" and vertex.target in causes:
                excess = (
                    sum([rows[each] for each in causes[vertex.target]]) - present[vertex.target]
                )
                if excess > 1e-12:
                    often, meet = max(0.0, often - excess), True
            for probability, row, below in ways[vertex]:
                if row:
                    rows[row] += often * probability
                if again or (row and repeats(row.head)):
                    twice.update([row, *below])
                for each in below:
                    expected[each] += often * probability
        return rows, twice & rows.keys(), meet

    def _slots_for(self, head: Head) -> int:
        model = self.details.model
        slots = (slot for host in set(model.hosts(head)) for slot in model.slots(host.pattern))
        return sum([slot.name == head.name and slot.place == "inside" for slot in slots])

    @cached_property
    def _meeting(self) -> tuple[dict[Head, list[Branch]], dict[Head, float]]:
        """The rows that bring each head that several do, and the probability that any is there."""
        model = self.details.model
        rows = dict.fromkeys([row for ways in self._ways.values() for _, row, _ in ways if row])
        causes: defaultdict[Head, list[Branch]] = defaultdict(list)
        for row in rows:
            if isinstance(row, Start):
                causes[row.head].append(row)
            else:
                for head in [head for slot, head in model.brings(row) if slot.place != "inside"]:
                    causes[head].append(row)
        several = {h: own for h, own in causes.items() if len(own) > 1 and not model.cycle(h)}
        brought: dict[Branch, set[Head]] = {row: set() for row in rows} if several else {}
        for head, own in several.items():
            for row in own:
                brought[row].add(head)
        return several, defaultdict(float, self._anywhere(brought) if several else {})

    def _anywhere(self, items: dict[Branch, set[Item]]) -> dict[Item, float]:
        """Ways exclude each other, so they add; what hangs side by side is independent."""
        held: dict[Any, dict[Item, float]] = {}
        for vertex, ways in self._ways.items():
            total: dict[Item, float] = {}
            for probability, row, below in ways:
                either = _either([own for each in below if (own := held[each])])
                if row and items[row]:
                    either = either | dict.fromkeys(items[row], 1.0)
                if probability == 1 and len(ways) == 1:
                    total = either
                else:
                    for item, p in either.items():
                        total[item] = total.get(item, 0.0) + probability * p
            held[vertex] = total
        return held[self.root]


def _either(independent: list[dict[Item, float]]) -> dict[Item, float]:
    if len(independent) < 2:
        return independent[0] if independent else {}
    independent.sort(key=len)
    either = dict(independent.pop())
    for each in independent:
        for item, p in each.items():
            either[item] = p + (1 - p) * either.get(item, 0.0)
    return either
