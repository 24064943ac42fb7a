"""All the parses of a sentence, packed: the best of them in order, and sums over all of them."""

from array import array
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import count, pairwise
from math import inf, isfinite
from operator import sub
from typing import Any, TypeAlias

from attrs import evolve, frozen

from sp_reasoner.readings.rules import Rule
from sp_reasoner.search.chart.arrays import Floats, Ints, Runner, floats, ints
from sp_reasoner.search.chart.kernels import Chart
from sp_reasoner.search.chart.passes import Graph, Marks, chances, descend, gather, spread, weigh

Derivation: TypeAlias = list[tuple[int, int]]
"""Each node of one parse with its edge, parents first and from left to right."""
_Linked: TypeAlias = tuple[Any, ...]
"""A stack that can be shared: () or (top..., rest)."""

_MOST_STEPS = 2e9
_MARKS_AT_ONCE, _MOST_CELLS = 96, 2**24


@frozen(eq=False)
class Forest:
    """Node 0 is none, and the last node is the root. `start` and `width` place each in New.

    Where rules form a cycle, the nodes of each width are one of the `blocks` to be iterated.
    """

    graph: Graph
    rules: dict[int, Rule]
    """Those that some parse uses, by their number in the graph."""
    hanging: int
    """A rule has a second number, above this one, for where it is the root and fills no slot."""
    start: Sequence[int]
    width: Sequence[int]
    blocks: Ints
    cyclic: bool
    run: Runner

    @property
    def root(self) -> int:
        return len(self.start) - 1

    def weighted(self, rule_bits: Callable[[Rule, bool], float]) -> "Parses":
        """Give each rule a cost, which may depend on whether it fills a slot."""
        costs = (rule_bits(rule, number <= self.hanging) for number, rule in self.rules.items())
        bits, edges = array("d", [0, *costs]), len(self.graph.rule)
        best, inside = floats(self.root + 1, inf), floats(self.root + 1, inf)
        best[0] = inside[0] = 0
        choice = ints(self.root + 1)
        for sweeps in (100, min(100_000, int(_MOST_STEPS / edges))) if self.cyclic else (1,):
            arrays = self.graph, self.blocks, sweeps, bits, best, choice, inside
            if exact := self.run(edges * sweeps / 3, weigh, *arrays) or not self.cyclic:
                break
        return Parses(self, bits, best, choice, inside, sweeps, exact and isfinite(inside[-1]))


def pack(chart: Chart, roots: Ints, rules: Sequence[Rule], run: Runner) -> Forest:
    """The forest under these nodes of a chart, joined by one root that has all their edges."""
    nodes, edges = chart.used
    cursor, order = ints(nodes, -1), ints(nodes)
    cursor[0] = 0
    del order[run(edges / 4, descend, chart, roots, cursor, ints(nodes), order) :]
    forest = _gathered(chart, order, roots, rules, run)
    if not forest.cyclic:
        return forest
    order = array("i", sorted(order, key=lambda node: chart.end[node] - chart.start[node]))
    forest = _gathered(chart, order, roots, rules, run)
    wider = [node for node, (a, b) in enumerate(pairwise(forest.width[1:]), 2) if a != b]
    return evolve(forest, blocks=array("i", [1, *wider, forest.root + 1]))


def _gathered(chart: Chart, order: Ints, roots: Ints, rules: Sequence[Rule], run: Runner) -> Forest:
    nodes, edges = chart.used
    rank, place, in_use = ints(nodes), ints(len(rules)), ints(min(len(rules), edges) + 1)
    offsets, *columns = graph = Graph(ints(len(order) + 2), ints(edges), ints(edges), ints(edges))
    hanging, cyclic = run(edges / 4, gather, chart, order, rank, graph, place, in_use)
    below = offsets[-2]
    for column in columns:
        del column[below:]
        for root in roots:
            column += column[offsets[rank[root]] : offsets[rank[root] + 1]]
    offsets[-1] = len(graph.rule)
    on_top = {rule: n for n, rule in enumerate(dict.fromkeys(graph.rule[below:]), hanging + 1)}
    graph.rule[below:] = array("i", map(on_top.__getitem__, graph.rule[below:]))
    used = {n: rules[in_use[rule]] for n, rule in enumerate([*range(1, hanging + 1), *on_top], 1)}
    placed = [*order, roots[0]]
    start = list(map(chart.start.__getitem__, placed))
    width = list(map(sub, map(chart.end.__getitem__, placed), start))
    return Forest(graph, used, hanging, start, width, array("i", [1, len(placed)]), cyclic, run)


@frozen(eq=False)
class Parses:
    """A forest with the bits of each rule, and for each node the best and the inside bits.

    `exact` is false if the sum round a cycle of rules did not converge.
    """

    forest: Forest
    bits: Floats
    best: Floats
    choice: Ints
    inside: Floats
    sweeps: int
    exact: bool

    @property
    def total_bits(self) -> float:
        """−log2 Σ 2^−bits over every parse."""
        return self.inside[-1]

    def __iter__(self) -> Iterator[Derivation]:
        """The parses, cheapest first, but for those that use a rule twice over one stretch.

        Each is an earlier one up to some node, then that node's next edge, then the best edges
        (Lawler's partition), so none is met twice and no more are made than are asked for.
        """
        _, rule, left, right = self.forest.graph
        width, choice, options = self.forest.width, self.choice, cache(self._options)
        rules = self.forest.rules
        ticket = count(1)
        queue: list[tuple[float, int, int, _Linked, _Linked]]
        queue = [(0.0, 0, 0, (), (self.forest.root, (), ()))]
        while queue:
            loss, _, rank, done, agenda = heappop(queue)
            turns = []
            while agenda:
                turns.append((rank, done, agenda))
                node, above, agenda = agenda
                edge = options(node)[rank][1] if rank else choice[node]
                if (used := rules.get(rule[edge])) and any(used is each for each in above):
                    break
                spanned = width[left[edge]] + width[right[edge]]
                if used and spanned:
                    above += (used,)
                for child in filter(None, (right[edge], left[edge])):
                    agenda = child, above if width[child] == spanned else (), agenda
                rank, done = 0, ((node, edge), done)
            else:
                yield _unstacked(done)
            for rank, done, agenda in turns:
                if rank + 1 < len(edges := options(agenda[0])):
                    more = edges[rank + 1][0] - edges[rank][0]
                    heappush(queue, (loss + more, next(ticket), rank + 1, done, agenda))

    def _options(self, node: int) -> list[tuple[float, int]]:
        """The edges of a node with the bits of the best parse through each, its choice first."""
        offsets, rule, left, right = self.forest.graph
        bits, best, chosen = self.bits, self.best, self.choice[node]
        others = [
            (bits[rule[edge]] + best[left[edge]] + best[right[edge]], edge)
            for edge in range(offsets[node], offsets[node + 1])
            if edge != chosen
        ]
        return [(best[node], chosen), *sorted(others)]

    def shares(self, groups: Sequence[Collection[int]]) -> list[float]:
        """For each group of rules, the probability of all the parses that use any of them."""
        forest, graph, shares = self.forest, self.forest.graph, list[float]()
        if not groups:
            return shares
        edges = len(graph.rule)
        width = min(len(groups), _MARKS_AT_ONCE, 1 + _MOST_CELLS // len(self.inside))
        forest.run(edges / 4, chances, graph, self.bits, self.inside, chance := floats(edges))
        held, settled = floats(len(self.inside) * width), floats(len(self.inside) * width)
        for first in range(0, len(groups), width):
            marks = Marks(floats(len(self.bits) * width), held, settled, floats(width), width)
            for mark, group in enumerate(some := groups[first : first + width]):
                for rule in group:
                    marks.marked[rule * width + mark] = 1
            work = edges * len(groups) / 5 if first == 0 else 0  # at once, to compile in time
            forest.run(work, spread, graph, forest.blocks, self.sweeps, chance, marks)
            shares += held[-width:][: len(some)]
        return shares


def _unstacked(stack: _Linked) -> Derivation:
    items = []
    while stack:
        item, stack = stack
        items.append(item)
    return items[::-1]
