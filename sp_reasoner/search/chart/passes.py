"""The loops over a forest: plain Python for small work, the same functions compiled for large."""

from math import inf, log2
from typing import NamedTuple

from sp_reasoner.base.compiling import borrowed
from sp_reasoner.search.chart.arrays import Floats, Ints
from sp_reasoner.search.chart.kernels import Chart

_SETTLED = 1e-14


class Graph(NamedTuple):
    """The part of a chart that lies under its roots, children before parents."""

    offsets: Ints  # (nodes + 1,) where each node's edges begin
    rule: Ints  # its place among the rules in use, from 1; 0 for none
    left: Ints
    right: Ints


def descend(chart: Chart, roots: Ints, cursor: Ints, stack: Ints, order: Ints) -> int:
    """List the nodes under `roots` in `order`, children first where no cycle prevents it.

    `cursor` starts as -1 for each node not yet met. Returns the number listed, with node 0.
    """
    listed = 1
    for index in range(len(roots)):
        root, depth = roots[index], 0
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


def gather(
    chart: Chart, order: Ints, rank: Ints, graph: Graph, place: Ints, in_use: Ints
) -> tuple[int, bool]:
    """Copy the edges of the nodes in `order`, and list their rules in `in_use`, from 1.

    `rank` and `place` start as 0, and take the new numbers of the nodes and of the rules.
    Returns the number of rules, and whether the edges form a cycle.
    """
    for node in range(len(order)):
        rank[order[node]] = node
    copied, rules, cyclic = 0, 0, False
    for node in range(1, len(order)):
        edge = chart.first_edge[order[node]]
        while edge:
            rule, left, right = chart.rule[edge], rank[chart.left[edge]], rank[chart.right[edge]]
            if rule >= 0 and not place[rule]:
                rules += 1
                place[rule], in_use[rules] = rules, rule
            cyclic = cyclic or max(left, right) >= node
            graph.rule[copied] = place[rule] if rule >= 0 else 0
            graph.left[copied], graph.right[copied] = left, right
            copied, edge = copied + 1, chart.next_edge[edge]
        graph.offsets[node + 1] = copied
    return rules, cyclic


def weigh(
    graph: Graph,
    blocks: Ints,
    sweeps: int,
    bits: Floats,
    best: Floats,
    choice: Ints,
    inside: Floats,
) -> bool:
    """best = min over edges, and inside = -log2 Σ 2^-x over edges, of x = rule + left + right.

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
                    own, left, right = bits[graph.rule[edge]], graph.left[edge], graph.right[edge]
                    cost = own + best[left] + best[right]
                    if cost < best[node]:
                        best[node], choice[node], moving = cost, edge, True
                    cost = own + inside[left] + inside[right]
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


def chances(graph: Graph, bits: Floats, inside: Floats, chance: Floats) -> None:
    """chance[edge] = P(a derivation of its node begins with this edge)."""
    for node in range(1, len(inside)):
        for edge in range(graph.offsets[node], graph.offsets[node + 1]):
            below = inside[graph.left[edge]] + inside[graph.right[edge]]
            chance[edge] = 2.0 ** (inside[node] - bits[graph.rule[edge]] - below)


class Marks(NamedTuple):
    """Tables with a column for each of some groups of rules."""

    marked: Floats  # (rules, width) 1 where the rule is in the group
    held: Floats  # (nodes, width) P(a derivation of the node uses a rule of the group)
    settled: Floats  # (nodes, width) the part of that which comes from earlier blocks
    total: Floats  # (width,) scratch
    width: int  # how many columns there are


def spread(graph: Graph, blocks: Ints, sweeps: int, chance: Floats, marks: Marks) -> None:
    """Fill in `held`. Only the edges within a block are swept again, until the block settles."""
    graph, chance, marks = borrowed(graph), borrowed(chance), borrowed(marks)
    _, held, settled, total, width = marks
    for block in range(len(blocks) - 1):
        first, looping = blocks[block], []
        for node in range(first, blocks[block + 1]):
            if _add_edges(graph, chance, marks, node, first, False):
                looping.append(node)
            for k in range(width):
                held[node * width + k] = settled[node * width + k] = total[k]
        moving, sweep = True, 0
        while moving and sweep < sweeps:
            moving, sweep = False, sweep + 1
            for node in looping:
                _add_edges(graph, chance, marks, node, first, True)
                for k in range(width):
                    share = settled[node * width + k] + total[k]
                    moving = moving or share > held[node * width + k] * (1 + _SETTLED)
                    held[node * width + k] = share


def _add_edges(
    graph: Graph, chance: Floats, marks: Marks, node: int, first: int, within: bool
) -> bool:
    """Sum in `total` the edges that lie `within` the block from `first`, or else those that do not.

    True if the node has any edge within it.
    """
    marked, held, _, total, width = marks
    for k in range(width):
        total[k] = 0.0
    loops = False
    for edge in range(graph.offsets[node], graph.offsets[node + 1]):
        rule, left, right = graph.rule[edge], graph.left[edge], graph.right[edge]
        inner = max(left, right) >= first
        loops = loops or inner
        if inner == within:
            own, share = marked[rule * width : (rule + 1) * width], chance[edge]
            one, other = (
                held[left * width : (left + 1) * width],
                held[right * width : (right + 1) * width],
            )
            for k in range(width):
                total[k] += share * max(one[k] + other[k] * (1 - one[k]), own[k])
    return loops
