"""The cheapest bags that hold some symbols, exactly, as a Steiner tree (Dreyfus and Wagner).

Bags and symbols are the nodes of a graph. A step from a bag to one of its symbols is free, and a
step from a symbol to a bag costs −log2(its frequency / the total frequency with that symbol).
One more node stands for all of Old, so that a bag that hangs from no symbol can hang from it.
B_E is the cost of the cheapest tree, whichever of its bags is sent first.
"""

from collections.abc import Callable, Iterator, Sequence
from math import inf, log2
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sp_reasoner.readings.bags import Bag
from sp_reasoner.readings.grammar import choice_bits

_MOST_TARGETS = 10
_WORK = 4_000_000  # subsets of the targets × edges

_Ints: TypeAlias = NDArray[np.int64]
_Floats: TypeAlias = NDArray[np.float64]


def cheapest_through_each(
    bags: Sequence[Bag], targets: Sequence[str], holding: Callable[[str], float], total: float
) -> Iterator[set[Bag]]:
    """For each bag, the cheapest set that has it and holds the targets; the cheapest first.

    The work trebles with each target, so those after the first few are ignored.
    """
    symbols = dict.fromkeys([*targets, *(symbol for bag in bags for symbol in bag.symbols)])
    node = {symbol: number for number, symbol in enumerate(symbols, len(bags))}
    whole = len(bags) + len(node)
    edges = []
    for number, bag in enumerate(bags):
        for source, rivals in [(whole, total), *((node[s], holding(s)) for s in bag.symbols)]:
            bits = max(0.0, choice_bits(bag.frequency, rivals))
            edges += [(source, number, bits), (number, source, 0.0)]
    sources, ends, prices = map(np.array, zip(*edges, strict=True))
    count = min(len(targets), _MOST_TARGETS, max(1, int(log2(_WORK / len(edges)))))
    cost = np.full((1 << count, whole + 1), inf)
    cost[1 << np.arange(count), len(bags) + np.arange(count)] = 0
    onward = _fill(cost, sources, ends, prices)
    sent_first = cost[-1, : len(bags)] - np.log2([float(bag.frequency) for bag in bags])
    for first in np.argsort(sent_first, kind="stable").tolist():
        yield {bags[each] for each in _tree(cost, onward, first) if each < len(bags)}


def _fill(cost: _Floats, sources: _Ints, ends: _Ints, prices: _Floats) -> _Ints:
    """Make `cost[subset, node]` that of the cheapest tree from the node to those targets.

    The result gives the next node of each tree, or −1 where it forks or ends.
    """
    onward = np.full(cost.shape, -1)
    for subset, least in enumerate(cost):
        for part in _parts(subset):
            np.minimum(least, cost[part] + cost[subset ^ part], out=least)
        while (better := np.flatnonzero((offers := least[ends] + prices) < least[sources])).size:
            np.minimum.at(least, sources[better], offers[better])
            taken = better[offers[better] == least[sources[better]]]
            onward[subset, sources[taken]] = ends[taken]
    return onward


def _tree(cost: _Floats, onward: _Ints, root: int) -> Iterator[int]:
    """The nodes of the cheapest tree from `root` to every target."""
    waiting = [(len(cost) - 1, root)]
    while waiting:
        subset, node = waiting.pop()
        yield node
        if onward[subset, node] >= 0:
            waiting.append((subset, int(onward[subset, node])))
        elif forks := [(cost[p, node] + cost[subset ^ p, node], p) for p in _parts(subset)]:
            _, part = min(forks)
            waiting += [(part, node), (subset ^ part, node)]


def _parts(subset: int) -> Iterator[int]:
    """One side of each way to split a set of bits in two.

    >>> list(_parts(0b1011))
    [10, 8, 2]
    """
    part = rest = subset & (subset - 1)
    while part:
        yield part
        part = (part - 1) & rest
