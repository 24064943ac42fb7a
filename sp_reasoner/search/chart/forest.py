"""All the parses of a sentence, packed: the best of them in order, and sums over all of them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from heapq import heappop, heappush
from itertools import count
from math import isfinite
from typing import Any, TypeAlias

import numpy as np
from attrs import evolve, frozen

from sp_reasoner.search.chart import kernels
from sp_reasoner.search.chart.kernels import NO_RULE, Chart, Floats, Graph, Ints, Runner

Derivation: TypeAlias = list[tuple[int, int]]
"""Each node of one parse with its edge, parents first and from left to right."""
_Linked: TypeAlias = tuple[Any, ...]
"""A stack that can be shared: () or (top..., rest)."""

_MOST_STEPS = 2e9
_MARKS_AT_ONCE = 32


@frozen(eq=False)
class Forest:
    """Node 0 is none, and the last node is the root. `start` and `width` place each in New.

    Where rules form a cycle, the nodes of each width are one of the `blocks` to be iterated.
    """

    graph: Graph
    start: Ints
    width: Ints
    blocks: Ints
    cyclic: bool
    run: Runner

    @property
    def root(self) -> int:
        return len(self.start) - 1

    @cached_property
    def rules(self) -> list[int]:
        """The numbers of the rules that some parse uses."""
        return np.flatnonzero(np.bincount(self.graph.rule + 1)[1:]).tolist()

    @property
    def root_rules(self) -> list[int]:
        """The rule of each edge of the root. These are the last edges."""
        return self.graph.rule[self.graph.offsets[self.root] :].tolist()  # type: ignore[no-any-return]

    def weighted(
        self, rule_bits: Callable[[int], float], root_bits: Callable[[int], float]
    ) -> "Parses":
        """Give each rule a cost, and another for where it is the root."""
        costs = np.zeros(self.rules[-1] + 2)
        costs[self.rules] = list(map(rule_bits, self.rules))
        bits = costs[self.graph.rule]
        bits[self.graph.offsets[self.root] :] = list(map(cache(root_bits), self.root_rules))
        best, inside = np.full((2, self.root + 1), np.inf)
        best[0] = inside[0] = 0
        choice = np.zeros(self.root + 1, np.int32)
        for sweeps in (100, min(100_000, int(_MOST_STEPS / len(bits)))) if self.cyclic else (1,):
            arrays = self.graph, self.blocks, sweeps, bits, best, choice, inside
            if exact := self.run(len(bits) * sweeps / 3, kernels.weigh, *arrays) or not self.cyclic:
                break
        return Parses(self, bits, best, choice, inside, sweeps, exact and isfinite(inside[-1]))


def pack(chart: Chart, roots: Ints, run: Runner) -> Forest:
    """The forest under these nodes of a chart, joined by one root that has all their edges."""
    nodes, edges = chart.used.tolist()
    cursor, stack, order = np.full((3, nodes), -1, np.int32)
    cursor[0] = order[0] = 0
    order = order[: run(edges, kernels.descend, chart, roots, cursor, stack, order)]
    forest = _gathered(chart, order, roots, run)
    if not forest.cyclic:
        return forest
    forest = _gathered(chart, order[np.argsort(forest.width[:-1], kind="stable")], roots, run)
    wider = np.flatnonzero(np.diff(forest.width[1:])) + 2
    return evolve(forest, blocks=np.array([1, *wider, forest.root + 1], np.int32))


def _gathered(chart: Chart, order: Ints, roots: Ints, run: Runner) -> Forest:
    nodes, edges = chart.used.tolist()
    rank, offsets = np.zeros(nodes, np.int32), np.zeros(len(order) + 2, np.int32)
    rank[order] = np.arange(len(order))
    table = np.empty((3, edges), np.int32)
    cyclic = run(edges / 4, kernels.gather, chart, order, rank, Graph(offsets, *table))
    tops = [table[:, offsets[root] : offsets[root + 1]] for root in rank[roots]]
    table = np.concatenate([table[:, : offsets[-2]], *tops], axis=1)
    offsets[-1] = table.shape[1]
    placed = np.append(order, roots[0])
    start = chart.start[placed]
    blocks = np.array([1, len(placed)], np.int32)
    return Forest(Graph(offsets, *table), start, chart.end[placed] - start, blocks, cyclic, run)


@frozen(eq=False)
class Parses:
    """A forest with the bits of each edge, and for each node the best and the inside bits.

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
        return float(self.inside[-1])

    def __iter__(self) -> Iterator[Derivation]:
        """The parses, cheapest first, but for those that use a rule twice over one stretch.

        Each is an earlier one up to some node, then that node's next edge, then the best edges
        (Lawler's partition), so none is met twice and no more are made than are asked for.
        """
        _, rule, left, right = (each.data for each in self.forest.graph)
        width, choice, options = self.forest.width.data, self.choice.data, cache(self._options)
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
                if rule[edge] in above:
                    break
                spanned = width[left[edge]] + width[right[edge]]
                if rule[edge] != NO_RULE and spanned:
                    above += (rule[edge],)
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
        offsets, _, left, right = (each.data for each in self.forest.graph)
        bits, best, chosen = self.bits.data, self.best.data, int(self.choice[node])
        others = [
            (bits[edge] + best[left[edge]] + best[right[edge]], edge)
            for edge in range(offsets[node], offsets[node + 1])
            if edge != chosen
        ]
        return [(best[node], chosen), *sorted(others)]

    def shares(self, groups: Sequence[Collection[int]]) -> list[float]:
        """For each group of rules, the probability of all the parses that use any of them."""
        forest, graph, inside = self.forest, self.forest.graph, self.inside
        below = self.bits + inside[graph.left] + inside[graph.right]
        chance = np.exp2(np.repeat(inside, np.diff(graph.offsets)) - below)
        shares = []
        for first in range(0, len(groups), _MARKS_AT_ONCE):
            some = groups[first : first + _MARKS_AT_ONCE]
            marked = np.zeros((forest.rules[-1] + 2, len(some)))
            for mark, group in enumerate(some):
                marked[1:, mark][list(group)] = 1
            held = np.zeros((forest.root + 2, len(some)))
            work = len(chance) * len(some) * self.sweeps / 5
            forest.run(
                work, kernels.spread, graph, forest.blocks, self.sweeps, chance, marked, held
            )
            shares += np.minimum(held[forest.root], 1).tolist()
        return shares


def _unstacked(stack: _Linked) -> Derivation:
    items = []
    while stack:
        item, stack = stack
        items.append(item)
    return items[::-1]
