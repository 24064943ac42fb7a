"""Choose an elimination order, and with it the cliques of a junction tree and their cost."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import comb, inf, log2, prod
from random import Random
from typing import TypeAlias

from attrs import frozen

from pci_bridge.factors.arrays import Scope
from sp_reasoner.base.errors import TooLarge
from sp_reasoner.base.limits import MEMORY_GB, fits_memory, require_memory

BYTES_PER_ENTRY = 40
"""A weight, a tangent, a temporary and two index maps."""
ENTRIES_PER_LEVEL = 1500
"""One more level of the tree costs a pass as much time as this many entries."""


class TooWide(TooLarge):
    """The junction tree passes the memory budget. The search stops there, so it may need more."""

    clique: Scope
    estimate_bytes: int


@frozen
class Plan:
    """A forest of maximal cliques. `order` lists children before parents."""

    cliques: Sequence[frozenset[int]]
    parents: Sequence[int | None]
    order: Sequence[int]
    entries: int
    levels: int

    @property
    def cost(self) -> int:
        """The time of one pass, in entries."""
        return self.entries + ENTRIES_PER_LEVEL * self.levels


Rule: TypeAlias = Callable[[int, float, int, int], float]
"""Ranks a variable by the edges it would add, the log2 size of its clique, its level and number."""


def _least_fill(fill: int, bits: float, level: int, number: int) -> float:
    return fill + bits / 64


def _shallow(fill: int, bits: float, level: int, number: int) -> float:
    """Takes every other variable of a chain, so that the depth is logarithmic."""
    return bits + 2 * level


def _sweep(scopes: Sequence[Scope]) -> Rule:
    """A variable goes with its last table, and a table with its first variable's first neighbour.

    The greedy rules open a grid in many places, and the holes meet in one wide clique. This has
    one front, which stays narrow if the model was written row by row, or cause by cause.
    """
    linking = sorted((each for each in scopes if len(each) > 1), key=min)
    cause = {variable: min(scope) for scope in reversed(linking) for variable in scope}
    turns = sorted((cause[min(scope)], scope) for scope in linking)
    last = {variable: turn for turn, scope in turns for variable in scope}
    return lambda fill, _, __, number: last[number] - 1 / fill if fill else -2


def _jittered(seed: int) -> Rule:
    """Greedy orders differ tenfold on their ties, and on how much the size counts."""
    random, size_weight = Random(seed).random, (0.1, 1, 4)[seed % 3]
    return lambda fill, bits, *_: fill + size_weight * bits + random()


def plan_cliques(
    cardinalities: Sequence[int], scopes: Sequence[Scope], memory_gb: float = MEMORY_GB
) -> Plan:
    """The cheapest of a few greedy triangulations; more are tried where more can be saved.

    >>> plan_cliques([2] * 4, [(0, 1), (1, 2), (2, 3), (3, 0)]).entries
    16
    """

    def attempt(rule: Rule) -> Plan:
        return _plan(cardinalities, _eliminate(cardinalities, scopes, rule, memory_gb), memory_gb)

    count = len(cardinalities) or 1
    plans, refusal = [], None
    try:
        plans.append(attempt(_least_fill))
    except TooWide as error:
        refusal = error
    worthwhile = plans[0].entries // (2500 * count) if plans else 3
    rules = [_jittered(seed) for seed in range(min(worthwhile, 3000 // count, 9))]
    if not plans or worthwhile > 9:
        rules.append(_sweep(scopes))
    if plans and plans[0].levels > 6 and plans[0].cost > 2 * plans[0].entries:
        rules.append(_shallow)
    for rule in rules:
        with suppress(TooWide):
            plans.append(attempt(rule))
    if refusal and not plans:
        raise refusal
    return min(plans, key=lambda plan: plan.cost)


def _eliminate(
    cardinalities: Sequence[int], scopes: Sequence[Scope], rule: Rule, memory_gb: float
) -> Iterator[tuple[int, set[int]]]:
    """Each variable in turn, with the neighbours that it has when it goes."""
    graph: list[set[int]] = [set() for _ in cardinalities]
    for scope in scopes:
        for variable in scope:
            graph[variable].update(scope)
    for variable, around in enumerate(graph):
        around.discard(variable)
    bits = [log2(each) for each in cardinalities]
    levels = [0] * len(graph)
    hopeless = log2(1 + memory_gb * 1e9)
    fills = [
        comb(len(around), 2) - sum([len(around & graph[each]) for each in around]) // 2
        for around in graph
    ]

    def rank(variable: int) -> float:
        around = graph[variable]
        if len(around) > hopeless:  # summing over a hub again and again would take quadratic time
            return 1e9 + len(around)
        size = sum(map(bits.__getitem__, around), bits[variable])
        return rule(fills[variable], size, levels[variable], variable)

    ranks = [rank(variable) for variable in range(len(graph))]
    heap = sorted(zip(ranks, range(len(graph)), strict=True))
    while heap:
        popped, variable = heapq.heappop(heap)
        if popped != ranks[variable]:
            continue
        ranks[variable] = inf
        yield variable, graph[variable]
        for each in graph[variable]:
            levels[each] = max(levels[each], levels[variable] + 1)
        for each in _remove(graph, fills, variable):
            ranks[each] = rank(each)
            heapq.heappush(heap, (ranks[each], each))


def _remove(graph: list[set[int]], fills: list[int], variable: int) -> set[int]:
    """Join a variable's neighbours and take it out. Returns those whose fill has changed.

    A variable's fill is the number of pairs of its neighbours that are not joined.
    """
    around = graph[variable]
    changed = set(around)
    for each in around if fills[variable] else ():
        for other in around - graph[each] - {each}:
            shared = graph[each] & graph[other]
            changed |= shared
            for neighbour in shared:
                fills[neighbour] -= 1
            for end, far in (each, other), (other, each):
                fills[end] += len(graph[end]) - len(shared)
                graph[end].add(far)
    for each in around:
        fills[each] -= len(graph[each]) - len(around)
        graph[each].discard(variable)
    changed.discard(variable)
    return changed


def _plan(
    cardinalities: Sequence[int], eliminated: Iterator[tuple[int, set[int]]], memory_gb: float
) -> Plan:
    """Link each clique to that of its next variable to go, dropping those that are not maximal."""
    cliques: list[frozenset[int]] = []
    links: list[set[int]] = []
    waiting: list[list[int]] = [[] for _ in cardinalities]  # by variable, indices of `separators`
    separators: dict[int, tuple[int, int]] = {}  # the clique and width of each that is unlinked
    entries = 0
    for step, (variable, around) in enumerate(eliminated):
        below = [separators.pop(each) for each in waiting[variable] if each in separators]
        home = next((clique for clique, width in below if width > len(around)), len(cliques))
        if home == len(cliques):
            cliques.append(frozenset(around | {variable}))
            links.append(set())
            entries += prod([cardinalities[each] for each in cliques[home]])
            if not fits_memory(entries * BYTES_PER_ENTRY, memory_gb):
                _refuse(max(cliques, key=len), entries * BYTES_PER_ENTRY, memory_gb)
        for clique, _ in below:
            if clique != home:
                links[clique].add(home)
                links[home].add(clique)
        separators[step] = home, len(around)
        for each in around:
            waiting[each].append(step)
    parents, order, levels = _root_at_centre(links)
    return Plan(cliques, parents, order, entries, levels)


def _refuse(clique: frozenset[int], estimate_bytes: int, memory_gb: float) -> None:
    try:
        work = f"just the start of a junction tree, with a clique of {len(clique)} variables,"
        require_memory(estimate_bytes, memory_gb, work)
    except TooLarge as error:
        wide = TooWide(error.problem, error.hint)
        wide.clique, wide.estimate_bytes = tuple(sorted(clique)), estimate_bytes
        raise wide from None


def _root_at_centre(links: list[set[int]]) -> tuple[list[int | None], list[int], int]:
    """Peel a forest's leaves in rounds, which leaves each tree as shallow as it can be."""
    parents: list[int | None] = [None] * len(links)
    order: list[int] = []
    leaves = [clique for clique, linked in enumerate(links) if len(linked) <= 1]
    levels = 0
    while leaves:
        order += leaves
        levels += 1
        peeled, leaves = leaves, []
        for leaf in peeled:
            for parent in links[leaf]:
                parents[leaf] = parent
                links[parent].remove(leaf)
                if len(links[parent]) == 1:
                    leaves.append(parent)
    return parents, order, levels
