"""The chart's inner loops: plain Python for small work, the same functions compiled for large.

A *node* is a label over a stretch of New, and an *edge* is one way to build it from at most two
others. Node 0, edge 0 and label 0 stand for none. The loops allocate nothing.
"""

from collections.abc import Callable
from functools import cache
from math import inf, log2
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from attrs import define
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float64]

OMITTED = 2
"""The faults of a slot left empty, or of a word that a rule has and New lacks."""
LEFT_OVER = 3
"""The faults of a word of New that no rule takes: more than one omission, less than two."""
NO_RULE = -1
_SETTLED = 1e-14


class Productions(NamedTuple):
    """A grammar in steps of one or two labels, parent <- left right, sorted by `left`."""

    parent: Ints
    left: Ints
    right: Ints
    rule: Ints  # the rule that the step completes, or NO_RULE
    left_offsets: Ints  # (labels + 1,) where each label's steps begin
    by_right: Ints  # the steps again, sorted by `right`
    right_offsets: Ints
    absence: Ints  # (symbols,) the faults of leaving out each label that rules mention


class Chart(NamedTuple):
    """Nodes and edges as linked lists, and the tables that find them."""

    allowance: int  # the most faults that a node may have
    slack: Ints  # (words + 1,) the most that one step may add before each word, and at the end
    used: Ints  # (2,) nodes and edges so far; an edge that is dropped still counts, as work
    growth: Ints  # (words + 1, 2) `used` after each row
    label: Ints  # from here: one entry for each node
    start: Ints
    end: Ints
    faults: Ints
    first_edge: Ints
    next_node: Ints  # in its `pending` list, and afterwards in its `starting` list
    rule: Ints  # from here: one entry for each edge
    left: Ints
    right: Ints
    next_edge: Ints
    latest: Ints  # (words + 1, labels) the node last made with this end and label
    pending: Ints  # (words + 1,) the nodes of this row still to be extended, by their end
    starting: Ints  # (words + 1, symbols) finished nodes, by start and label
    empty: Ints  # (labels,) finished nodes that span no word


class Graph(NamedTuple):
    """The part of a chart that lies under its roots, children before parents."""

    offsets: Ints  # (nodes + 1,) where each node's edges begin
    rule: Ints
    left: Ints
    right: Ints


def fill(steps: Productions, chart: Chart, words: Ints) -> int:
    """Find every node within the allowance, and its edges of fewest faults.

    Rows of nodes with one start are filled from the last word back, so whatever can follow a
    node is known before it. The first row holds the empty nodes, which serve at every position.
    Returns the number of rows finished, which is short of words + 1 if the chart ran out of room.
    """
    size = len(words)
    for label in range(1, len(steps.absence)):
        _add(chart, label, size, size, NO_RULE, 0, 0, steps.absence[label])
    for row in range(size + 1):
        start = size - row
        skips = chart.slack[min(start + 1, size)] // LEFT_OVER
        for end in range(start + 1, min(size, start + 1 + skips) + 1):
            _add(chart, words[start], start, end, NO_RULE, 0, 0, (end - start - 1) * LEFT_OVER)
        for end in range(start, size + 1):
            while chart.pending[end]:
                _extend_least_faulty(steps, chart, end)
                if _is_full(chart):
                    return row
        if _is_full(chart):
            return row
        chart.growth[row, 0], chart.growth[row, 1] = chart.used[0], chart.used[1]
    return size + 1


def _is_full(chart: Chart) -> bool:
    return bool(chart.used[0] == len(chart.label) or chart.used[1] == len(chart.rule))


def _extend_least_faulty(steps: Productions, chart: Chart, end: int) -> None:
    """Faults only add up, so the pending nodes with the fewest are final (Dijkstra's argument)."""
    fewest, node = chart.allowance, chart.pending[end]
    while node:
        fewest, node = min(fewest, chart.faults[node]), chart.next_node[node]
    node, chart.pending[end] = chart.pending[end], 0
    while node:
        following = chart.next_node[node]
        if chart.faults[node] == fewest:
            _extend(steps, chart, node)
        else:
            chart.next_node[node], chart.pending[end] = chart.pending[end], node
        node = following


def _extend(steps: Productions, chart: Chart, node: int) -> None:
    """Use a final node alone, before each node that can follow it, and after each empty one."""
    label, start, end = chart.label[node], chart.start[node], chart.end[node]
    for step in range(steps.left_offsets[label], steps.left_offsets[label + 1]):
        parent, wanted, rule = steps.parent[step], steps.right[step], steps.rule[step]
        other = chart.empty[wanted]
        if (other or not wanted) and (start == end or chart.faults[other] <= chart.slack[end]):
            _add(chart, parent, start, end, rule, node, other, 0)
        other = chart.starting[end, wanted]
        while other:
            _add(chart, parent, start, chart.end[other], rule, node, other, 0)
            other = chart.next_node[other]
    if start == end:
        chart.empty[label] = node
    elif label < len(steps.absence):
        chart.next_node[node], chart.starting[start, label] = chart.starting[start, label], node
    for index in range(steps.right_offsets[label], steps.right_offsets[label + 1]):
        step = steps.by_right[index]
        other = chart.empty[steps.left[step]]
        if other and (start == end or chart.faults[other] <= chart.slack[start]):
            _add(chart, steps.parent[step], start, end, steps.rule[step], other, node, 0)


def _add(
    chart: Chart, label: int, start: int, end: int, rule: int, left: int, right: int, faults: int
) -> None:
    faults += chart.faults[left] + chart.faults[right]
    if faults > chart.allowance or _is_full(chart):
        return
    node, edge = chart.latest[end, label], chart.used[1]
    chart.used[1] = edge + 1
    if not node or chart.start[node] != start:
        node = chart.latest[end, label] = chart.used[0]
        chart.used[0] = node + 1
        chart.label[node], chart.start[node], chart.end[node] = label, start, end
        chart.next_node[node], chart.pending[end] = chart.pending[end], node
        chart.faults[node] = faults + 1
    if faults < chart.faults[node]:
        chart.faults[node], chart.first_edge[node] = faults, 0
    if faults == chart.faults[node]:
        chart.rule[edge], chart.left[edge], chart.right[edge] = rule, left, right
        chart.next_edge[edge], chart.first_edge[node] = chart.first_edge[node], edge


def descend(chart: Chart, roots: Ints, cursor: Ints, stack: Ints, order: Ints) -> int:
    """List the nodes under `roots` in `order`, children first where no cycle prevents it.

    `cursor` starts as -1 for each node not yet met. Returns the number listed, with node 0.
    """
    listed = 1
    for root in roots:
        depth = 0
        if cursor[root] < 0:
            cursor[root], stack[0], depth = chart.first_edge[root], root, 1
        while depth:
            node = stack[depth - 1]
            edge = cursor[node]
            if not edge:
                order[listed] = node
                listed, depth = listed + 1, depth - 1
                continue
            child = chart.left[edge] if cursor[chart.left[edge]] < 0 else chart.right[edge]
            if cursor[child] < 0:
                cursor[child], stack[depth] = chart.first_edge[child], child
                depth += 1
            else:
                cursor[node] = chart.next_edge[edge]
    return listed


def gather(chart: Chart, order: Ints, rank: Ints, graph: Graph) -> bool:
    """Copy the edges of the nodes in `order`, renumbered by `rank`. True if they form a cycle."""
    copied, cyclic = 0, False
    for node in range(1, len(order)):
        edge = chart.first_edge[order[node]]
        while edge:
            left, right = rank[chart.left[edge]], rank[chart.right[edge]]
            cyclic = cyclic or max(left, right) >= node
            graph.rule[copied] = chart.rule[edge]
            graph.left[copied], graph.right[copied] = left, right
            copied, edge = copied + 1, chart.next_edge[edge]
        graph.offsets[node + 1] = copied
    return cyclic


def weigh(
    graph: Graph,
    blocks: Ints,
    sweeps: int,
    bits: Floats,
    best: Floats,
    choice: Ints,
    inside: Floats,
) -> bool:
    """best = min over edges, and inside = -log2 Σ 2^-x over edges, of x = bits + left + right.

    Each block of nodes is swept until it settles. False if one needed more than `sweeps`.
    """
    converged = True
    for block in range(len(blocks) - 1):
        moving, sweep = True, 0
        while moving and sweep < sweeps:
            moving, sweep = False, sweep + 1
            for node in range(blocks[block], blocks[block + 1]):
                least, mass = inf, 0.0
                for edge in range(graph.offsets[node], graph.offsets[node + 1]):
                    left, right = graph.left[edge], graph.right[edge]
                    cost = bits[edge] + best[left] + best[right]
                    if cost < best[node]:
                        best[node], choice[node], moving = cost, edge, True
                    cost = bits[edge] + inside[left] + inside[right]
                    if cost < least:
                        least, mass = cost, mass * 2.0 ** (cost - least) + 1
                    elif cost < inf:
                        mass += 2.0 ** (least - cost)
                if mass:
                    total = least - log2(mass)
                    moving = moving or inside[node] - total > _SETTLED * (1 + abs(total))
                    inside[node] = total
        converged = converged and not moving
    return converged


def spread(
    graph: Graph, blocks: Ints, sweeps: int, chance: Floats, marked: Floats, held: Floats
) -> None:
    """held[node, k] = P(a derivation of the node uses a rule marked k), by the edges' chances.

    `marked` has a row for each rule, after one for NO_RULE. The last row of `held` is scratch.
    """
    scratch, marks = held.shape[0] - 1, held.shape[1]
    for block in range(len(blocks) - 1):
        moving, sweep = True, 0
        while moving and sweep < sweeps:
            moving, sweep = False, sweep + 1
            for node in range(blocks[block], blocks[block + 1]):
                for edge in range(graph.offsets[node], graph.offsets[node + 1]):
                    left, right, rule = graph.left[edge], graph.right[edge], graph.rule[edge] + 1
                    for k in range(marks):
                        below = held[left, k] + held[right, k] * (1 - held[left, k])
                        held[scratch, k] += chance[edge] * max(below, marked[rule, k])
                for k in range(marks):
                    moving = moving or held[scratch, k] > held[node, k] * (1 + _SETTLED)
                    held[node, k], held[scratch, k] = held[scratch, k], 0.0


@define
class Runner:
    """Runs the loops as plain Python until they have used up its patience, and then compiled."""

    patience: float = 200_000
    """In edges. This many take about as long as loading numba does."""

    def __call__(self, work: float, loop: Callable[..., Any], *arguments: Any) -> Any:
        self.patience -= work
        if self.patience < 0 or _compiled.cache_info().currsize:
            return _compiled()[loop](*arguments)
        return loop(*map(_viewed, arguments))


def _viewed(argument: Any) -> Any:
    """Python indexes a memory view several times faster than an array."""
    if isinstance(argument, tuple):
        return type(argument)(*map(_viewed, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument


@cache
def _compiled() -> dict[Callable[..., Any], Callable[..., Any]]:
    from sp_reasoner.base.compiling import compiled, inline  # this loads numba

    inline([_is_full, _extend_least_faulty, _extend, _add])
    loops: list[Callable[..., Any]] = [fill, descend, gather, weigh, spread]
    return {loop: compiled(loop) for loop in loops}
