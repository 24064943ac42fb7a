"""One layer of a circuit: its terms' scores, relative to the best, and which of them matter."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Reals: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]

NEGLIGIBLE = 80.0
"""A term this many nats below a sum is lost in rounding, even after counting 2^53 times."""

TIE = 1e-13
"""Scores that differ by this share of their terms' sizes are equal."""

_SMALL, _LONG = 512, 30_000


@frozen(eq=False)
class Layer:
    """Nodes that are computed together. An axis of length 1 is shared."""

    nodes: slice
    index: Ints  # (nodes, groups, factors)
    power: Reals  # (nodes or 1, groups or 1, terms, factors)
    base: Reals  # (nodes, groups, terms); -inf for a term that no world picks
    temperature: float = 1.0  # a node is T · log Σ exp(score / T)

    def keeping(self, terms: Ints) -> "Layer":
        return evolve(self, power=self.power[:, :, terms], base=self.base[:, :, terms])

    @property
    def is_long_product(self) -> bool:
        """With one term a node, the layer is linear; and it is worth a sparse matrix."""
        return self.base.shape[1:] == (1, 1) and self.index.size >= _LONG

    def matrix(self, values: Reals, columns: int) -> "csr_array":
        """A row for each node, with a value in the column of each of its factors."""
        from scipy.sparse import csr_array

        starts = np.arange(len(self.index) + 1) * self.index.shape[2]
        entries = np.broadcast_to(values, self.index.shape).ravel(), self.index.ravel(), starts
        return csr_array(entries, (len(self.index), columns))


@frozen(eq=False)
class Centred:
    """A layer, with each node's terms taken relative to its largest, the anchor.

    Scores reach n² while their differences decide the answer, so the integer powers are
    subtracted first, which is exact.
    """

    layer: Layer
    anchor_index: Ints  # (nodes, 1, factors)
    anchor_power: Reals  # (nodes, 1, 1, factors)
    excess: Reals  # power - anchor_power

    def scores(self, values: Reals) -> tuple[Reals, Reals]:
        """The anchors' scores (nodes, k), and the others' less theirs (nodes, groups, terms, k)."""
        anchor = values[self.anchor_index]
        if self.layer.base.shape[1:] == (1, 1):  # the anchor is the only term
            return (self.anchor_power @ anchor)[:, 0, 0], np.zeros_like(
                values[: len(anchor), None, None]
            )
        own = values[self.layer.index]
        relative = self.excess @ own
        if own.shape[1] > 1:
            relative += self.anchor_power @ (own - anchor)
        return (self.anchor_power @ anchor)[:, 0, 0], relative

    def rounding(self, sizes: Reals) -> Reals:
        """The sum of the absolute values of what `scores` adds up for each term."""
        own, anchor = sizes[self.layer.index], sizes[self.anchor_index]
        moved = np.where((self.layer.index != self.anchor_index)[..., None], own + anchor, 0)
        return (np.abs(self.excess) @ own + self.anchor_power @ moved)[..., 0]


def rough_scores(power: Reals, values: NDArray[Any]) -> Reals:
    """Σ_k power · value for each term, in ordinary precision, which is many times faster."""
    own = values.astype(float)  # (nodes, groups, factors)
    if power.shape[1] == 1:  # the groups share their powers, so one product serves them all
        return np.asarray(own @ power[:, 0].swapaxes(1, 2))
    return np.asarray(np.einsum("...tk,...k->...t", power, own))


def best_terms(scores: Reals) -> tuple[Ints, Ints, Ints]:
    """The position of each node's highest score."""
    groups, terms = np.divmod(scores.reshape(len(scores), -1).argmax(axis=1), scores.shape[2])
    return np.arange(len(scores)), groups, terms


def powers_at(layer: Layer, terms: tuple[Ints, Ints, Ints]) -> Reals:
    return np.broadcast_to(layer.power, (*layer.base.shape, layer.power.shape[-1]))[terms]


def centre(layer: Layer, rough: Reals) -> Centred:
    best = best_terms(rough)
    power = powers_at(layer, best)[:, None, None]
    return Centred(layer, layer.index[best[:2]][:, None], power, layer.power - power)


def prune(layer: Layer, rough: Reals) -> tuple[Layer, Reals]:
    """Without the terms that matter neither to a sum nor to the expected use of any factor."""
    if rough.shape[2] < _SMALL:
        return layer, rough
    floor = rough.max(axis=2)
    for factor in np.flatnonzero((_powers_near(layer, rough) == 0).any(axis=(0, 1))):
        top = rough.max(axis=2, where=layer.power[..., factor] > 0, initial=-np.inf)
        floor = np.minimum(floor, np.where(np.isfinite(top), top, floor))
    cut = floor - NEGLIGIBLE * layer.temperature - TIE * np.abs(floor)
    keep = np.flatnonzero((rough > cut[..., None]).any(axis=(0, 1)))
    return (layer.keeping(keep), rough[:, :, keep]) if len(keep) else (layer, rough)


def contenders(layer: Layer, values: Reals, sizes: Reals) -> Layer:
    """Without the terms whose score is plainly not the highest, even in ordinary precision."""
    if layer.base.shape[2] < _SMALL:
        return layer
    scores = np.where(
        np.isneginf(layer.base), -np.inf, rough_scores(layer.power, values[layer.index, 0])
    )
    slack = 20 * TIE * rough_scores(layer.power, sizes[layer.index, 0]).max()
    return layer.keeping(np.flatnonzero((scores >= scores.max() - slack).any(axis=(0, 1))))


def _powers_near(layer: Layer, rough: Reals) -> Reals:
    """The powers in the best term of each group."""
    nodes, groups = np.arange(rough.shape[0])[:, None], np.arange(rough.shape[1])
    return powers_at(layer, (nodes, groups, rough.argmax(axis=2)))


def log_total(logs: Reals) -> Reals:
    """log Σ exp over each node's terms, the highest of which is 0; 0 if it has none.

    The few sums of a small layer are raised to powers of n², so they keep their extra digits.
    """
    terms = np.exp(logs if logs.size <= _SMALL else logs.astype(float))
    total: Reals = np.log(np.maximum(terms.sum(axis=(1, 2), keepdims=True), 1))
    return total


def finite_logs(logs: Reals) -> Reals:
    """With 0 for a node that has no terms. Nothing uses it, but it must not spread NaN."""
    return np.where(logs == -np.inf, 0, logs)


def add_logs(totals: Reals, index: Ints, logs: Reals) -> None:
    """`np.logaddexp.at`, which takes too long in extended precision where there are many."""
    if len(index) < _LONG:
        np.logaddexp.at(totals, index, logs)
        return
    tops = np.full(index.max() + 1, -np.inf)
    np.maximum.at(tops, index, logs.astype(float))
    sums = np.bincount(index, np.exp(logs - finite_logs(tops)[index], dtype=float))
    at = np.flatnonzero(sums)
    totals[at] = np.logaddexp(totals[at], tops[at] + np.log(sums[at], dtype=np.longdouble))
