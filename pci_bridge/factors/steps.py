"""The array operations of a pass: many small cliques at once, or one large clique.

Every factor table and every message lies in one flat vector of *cells*. A step knows four moves:

    gather   cells -> clique entries, adding up the tables that the cliques take in
    scatter  clique entries -> those same cells, reducing over the other variables
    fold     clique entries -> the cliques' own separators
    unfold   separators -> clique entries

Arrays may have a leading axis, which runs over independent problems.
"""

from collections.abc import Sequence
from itertools import accumulate, groupby
from math import prod
from operator import mul
from typing import TypeAlias

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Ints, Scope, projection

LARGE = 2048
"""From this many entries, broadcasting one clique beats an index for each of its entries."""

Input: TypeAlias = tuple[int, Scope]
"""The first cell and the scope of a table that a clique takes in."""


@frozen(eq=False)
class Batch:
    """Small cliques of one level, end to end. Entry `targets[i]` takes in cell `sources[i]`."""

    messages: slice
    sources: Ints
    targets: Ints
    separator: Ints

    def gather(self, cells: Floats) -> Floats:
        table = np.zeros(cells.shape[:-1] + self.separator.shape)
        return _reduce_at(np.add, table, self.targets, cells.take(self.sources, -1))

    def scatter(self, reduction: np.ufunc, table: Floats, cells: Floats) -> None:
        _reduce_at(reduction, cells, self.sources, table.take(self.targets, -1))

    def fold(self, reduction: np.ufunc, table: Floats, initial: float) -> Floats:
        folded = np.empty((*table.shape[:-1], self.messages.stop - self.messages.start))
        folded.fill(initial)
        return _reduce_at(reduction, folded, self.separator, table)

    def unfold(self, message: Floats) -> Floats:
        return message.take(self.separator, -1)


@frozen(eq=False)
class _Link:
    """An input of a large clique: `sources` broadcasts against the clique viewed as `shape`."""

    shape: tuple[int, ...]
    sources: Ints
    missing: tuple[int, ...]  # the axes to broadcast along, counted from the end


@frozen(eq=False)
class Single:
    """One large clique, as a matrix of (residual states, separator states)."""

    messages: slice
    shape: tuple[int, int]
    links: Sequence[_Link]

    def gather(self, cells: Floats) -> Floats:
        table = np.zeros(cells.shape[:-1] + self.shape)
        for link in self.links:
            view = table.reshape(cells.shape[:-1] + link.shape)
            view += cells.take(link.sources, -1)
        return table

    def scatter(self, reduction: np.ufunc, table: Floats, cells: Floats) -> None:
        for link in self.links:
            view = table.reshape(cells.shape[:-1] + link.shape)
            reduced = reduction.reduce(view, link.missing) if link.missing else view
            _reduce_at(reduction, cells, link.sources.ravel(), reduced)

    def fold(self, reduction: np.ufunc, table: Floats, initial: float) -> Floats:
        folded: Floats = reduction.reduce(table, -2, initial=initial)
        return folded

    def unfold(self, message: Floats) -> Floats:
        return message[..., None, :]


Step: TypeAlias = Batch | Single


def _reduce_at(reduction: np.ufunc, into: Floats, index: Ints, values: Floats) -> Floats:
    """`reduction.at` along the last axis. NumPy's is fast on one dimension only."""
    if into.ndim > 1:
        index = np.add.outer(np.arange(0, into.size, into.shape[-1]), index).ravel()
    reduction.at(into.ravel(), index, values.ravel())
    return into


def batch(
    cardinalities: Sequence[int], cliques: Sequence[tuple[Scope, slice, Sequence[Input]]]
) -> Batch:
    """The step for cliques given as (variables, cells of the message, inputs)."""
    sizes = np.array([prod([cardinalities[each] for each in clique[0]]) for clique in cliques])
    starts = sizes.cumsum() - sizes
    messages = np.array([(message.start, message.stop) for _, message, _ in cliques])
    first, last = int(messages[0, 0]), int(messages[-1, 1])
    widths = (messages[:, 1] - messages[:, 0]).repeat(sizes)
    separator = _ranges(sizes) % widths + (messages[:, 0] - first).repeat(sizes)

    owners = np.arange(len(cliques)).repeat([len(inputs) for _, _, inputs in cliques])
    offsets = np.array([offset for _, _, inputs in cliques for offset, _ in inputs], np.intp)
    maps = [
        projection(cardinalities, variables, scope)
        for variables, _, inputs in cliques
        for _, scope in inputs
    ]
    lengths = sizes[owners]
    sources = np.concatenate([offsets[:0], *maps]) + offsets.repeat(lengths)
    targets = _ranges(lengths) + starts[owners].repeat(lengths)
    return Batch(slice(first, last), sources, targets, separator)


def _ranges(lengths: Ints) -> Ints:
    """range(n) for each length, end to end."""
    starts: Ints = lengths.cumsum() - lengths
    return np.arange(lengths.sum()) - starts.repeat(lengths)


def single(
    cardinalities: Sequence[int], variables: Scope, message: slice, inputs: Sequence[Input]
) -> Single:
    """The step for one large clique."""
    size, width = prod(cardinalities[each] for each in variables), message.stop - message.start
    links = [_link(cardinalities, variables, *each) for each in inputs]
    return Single(message, (size // width, width), links)


def _link(cardinalities: Sequence[int], variables: Scope, offset: int, scope: Scope) -> _Link:
    """NumPy is slow on short inner loops, so the index may spell out the last few axes too."""
    lengths = [cardinalities[each] for each in variables]
    tails = [*accumulate(reversed(lengths), mul, initial=1)][::-1]

    def time(cut: int) -> float:
        indexed = tails[cut] * prod(lengths[axis] for axis in range(cut) if present[axis])
        spelt = present[:cut] + [True] * (len(present) - cut)
        inner = max((axis + 1 for axis, each in enumerate(spelt) if each != spelt[-1]), default=0)
        return indexed + 6 * tails[0] / tails[inner]

    present = [each in scope for each in variables]
    cut = min((cut for cut, tail in enumerate(tails) if tail <= 512), key=time)
    kept = present[:cut] + [True] * (len(present) - cut)
    runs = [
        (is_kept, prod(lengths[axis] for axis in axes))
        for is_kept, axes in groupby(range(len(kept)), kept.__getitem__)
    ]
    indexed = tuple(each for each, is_kept in zip(variables, kept, strict=True) if is_kept)
    sources = projection(cardinalities, indexed, scope) + offset
    return _Link(
        shape=tuple(length for _, length in runs),
        sources=sources.reshape([length if is_kept else 1 for is_kept, length in runs]),
        missing=tuple(axis - len(runs) for axis, (is_kept, _) in enumerate(runs) if not is_kept),
    )
