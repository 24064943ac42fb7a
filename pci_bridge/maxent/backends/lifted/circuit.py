"""Sums of products of powers, in log space: the form in which lifted counting writes Z.

A circuit's first nodes are the weights. Every later node is a sum over terms (g, t) of
exp(base[g, t] + Σ_k power[g, t, k] · node[index[g, k]]). A world picks one term wherever it
uses a node, so how often it uses a weight is that weight's count N(ω).
"""

from collections.abc import Sequence
from functools import cached_property
from math import inf, prod
from typing import Any, TypeAlias

import numpy as np
from attrs import Factory, define, evolve, frozen
from numpy.typing import ArrayLike, NDArray

Reals: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]

NEGLIGIBLE = 80.0
"""A term this many nats below a sum is lost in rounding, even after counting 2^53 times."""

TIE = 1e-13
"""Scores that differ by this share of their terms' sizes are equal."""

_SMALL = 512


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


@define
class CircuitBuilder:
    """Adds layers, and strikes out the terms that use a node with no terms."""

    weights: int
    temperature: float = 1
    layers: list[Layer] = Factory(list)
    empty: NDArray[np.bool_] = Factory(lambda self: np.zeros(self.weights, bool), takes_self=True)

    def add(self, index: Ints, power: ArrayLike, base: ArrayLike = 0.0, uses: float = inf) -> Ints:
        """The numbers of some new nodes. The shapes are those of `Layer`.

        Sums that a world `uses` many times share the temperature among them.
        """
        power = np.array(power, float, ndmin=4, copy=None)
        struck = _products(power, self.empty[index]) > 0
        masked = np.where(struck, -np.inf, np.asarray(base))
        nodes = slice(len(self.empty), len(self.empty) + len(index))
        self.layers.append(Layer(nodes, index, power, masked, max(self.temperature / uses, 1)))
        self.empty = np.append(self.empty, np.isneginf(masked).all(axis=(1, 2)))
        return np.arange(nodes.start, nodes.stop)

    def product(self, index: Ints, power: ArrayLike) -> Ints:
        """New nodes that multiply powers of the nodes along the last axis of `index`."""
        shape = index.shape[:-1]
        return self.add(index.reshape(prod(shape), 1, index.shape[-1]), power).reshape(shape)

    def finish(self) -> "Circuit":
        """The circuit whose root is the last node."""
        root = evolve(self.layers[-1], temperature=self.temperature)
        live = np.flatnonzero((root.base > -np.inf).any(axis=(0, 1)))
        if 0 < len(live) < root.base.shape[2]:
            root = root.keeping(live)
        return Circuit(self.weights, [*self.layers[:-1], root], bool(self.empty[-1]))


@frozen(eq=False)
class _Centred:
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
        own, anchor = values[self.layer.index], values[self.anchor_index]
        relative = self.excess @ own
        if own.shape[1] > 1:
            relative += self.anchor_power @ (own - anchor)
        return (self.anchor_power @ anchor)[:, 0, 0], relative

    def rounding(self, sizes: Reals) -> Reals:
        """The sum of the absolute values of what `scores` adds up for each term."""
        own, anchor = sizes[self.layer.index], sizes[self.anchor_index]
        moved = np.where((self.layer.index != self.anchor_index)[..., None], own + anchor, 0)
        return (np.abs(self.excess) @ own + self.anchor_power @ moved)[..., 0]


def _products(power: Reals, values: NDArray[Any]) -> Reals:
    """Σ_k power · value for each term, in ordinary precision, which is many times faster."""
    own = values.astype(float)  # (nodes, groups, factors)
    if power.shape[1] == 1:  # the groups share their powers, so one product serves them all
        return np.asarray(own @ power[:, 0].swapaxes(1, 2))
    return np.asarray(np.einsum("...tk,...k->...t", power, own))


def _best_terms(scores: Reals) -> tuple[Ints, Ints, Ints]:
    """The position of each node's highest score."""
    groups, terms = np.divmod(scores.reshape(len(scores), -1).argmax(axis=1), scores.shape[2])
    return np.arange(len(scores)), groups, terms


def _powers_at(layer: Layer, terms: tuple[Ints, Ints, Ints]) -> Reals:
    return np.broadcast_to(layer.power, (*layer.base.shape, layer.power.shape[-1]))[terms]


def _centre(layer: Layer, rough: Reals) -> _Centred:
    best = _best_terms(rough)
    power = _powers_at(layer, best)[:, None, None]
    return _Centred(layer, layer.index[best[:2]][:, None], power, layer.power - power)


def _prune(layer: Layer, rough: Reals) -> tuple[Layer, Reals]:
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


def _contenders(layer: Layer, values: Reals, sizes: Reals) -> Layer:
    """Without the terms whose score is plainly not the highest, even in ordinary precision."""
    if layer.base.shape[2] < _SMALL:
        return layer
    scores = np.where(
        np.isneginf(layer.base), -np.inf, _products(layer.power, values[layer.index, 0])
    )
    slack = 20 * TIE * _products(layer.power, sizes[layer.index, 0]).max()
    return layer.keeping(np.flatnonzero((scores >= scores.max() - slack).any(axis=(0, 1))))


def _powers_near(layer: Layer, rough: Reals) -> Reals:
    """The powers in the best term of each group."""
    nodes, groups = np.arange(rough.shape[0])[:, None], np.arange(rough.shape[1])
    return _powers_at(layer, (nodes, groups, rough.argmax(axis=2)))


def _log_total(logs: Reals) -> Reals:
    """log Σ exp over each node's terms, the highest of which is 0; 0 if it has none.

    The few sums of a small layer are raised to powers of n², so they keep their extra digits.
    """
    terms = np.exp(logs if logs.size <= _SMALL else logs.astype(float))
    total: Reals = np.log(np.maximum(terms.sum(axis=(1, 2), keepdims=True), 1))
    return total


def _finite(logs: Reals) -> Reals:
    """With 0 for a node that has no terms. Nothing uses it, but it must not spread NaN."""
    return np.where(np.isneginf(logs), 0, logs)


@frozen(eq=False)
class _Summed:
    centred: _Centred
    log_shares: Reals  # (nodes, groups, terms): the chance of each term, given its node


@frozen(eq=False)
class _Flow:
    """How often a layer uses each of its factors, as (nodes, groups, factors).

    One scale cannot hold both a likely term and one of e^-1000, so the factors come in bands.
    Each band has the terms' chances on its own scale, and 1 / Σ chance·power for its factors.
    """

    power: Reals  # (nodes or 1, groups or 1, factors, terms)
    log_uses: Reals
    bands: Sequence[tuple[Reals, Reals]]

    @classmethod
    def of(cls, summed: _Summed, log_node_uses: Reals) -> "_Flow":
        layer, bands = summed.centred.layer, list[tuple[Reals, Reals]]()
        power = layer.power.swapaxes(2, 3)
        log_uses = np.full(layer.index.shape, -np.inf, np.longdouble)
        possible = (summed.log_shares > -np.inf).astype(float)
        waiting, logs = (power @ possible[..., None])[..., 0] > 0, summed.log_shares
        while waiting.any():
            if bands:
                logs = np.where((layer.power @ waiting[..., None])[..., 0] > 0, logs, -np.inf)
            top = _finite(logs.max(axis=2, keepdims=True))
            chances = np.exp(logs - top, dtype=float)
            totals = (power @ chances[..., None])[..., 0]
            done = waiting & (totals > 1e-200)
            log_uses = np.where(done, top + np.log(np.where(done, totals, 1)), log_uses)
            bands.append((chances, done / np.where(done, totals, 1)))
            waiting &= ~done
        return cls(power, log_uses + log_node_uses[:, None, None], bands)

    def mean(self, changes: Reals) -> Reals:
        """The mean of (nodes, groups, terms, k) values over the uses of each factor."""
        means = np.zeros((*self.log_uses.shape, changes.shape[-1]))
        for chances, scale in self.bands:
            means += scale[..., None] * (self.power @ (chances[..., None] * changes))
        return means


@frozen(eq=False)
class Evaluation:
    """A circuit at some weights."""

    circuit: "Circuit"
    log_z: float
    _sums: Sequence[_Summed]

    @cached_property
    def _backward(self) -> tuple[Reals, list[_Flow]]:
        """log E[uses] of every node, and the flows of the layers from the root down."""
        uses, flows = np.full(self.circuit.size, -np.inf, np.longdouble), list[_Flow]()
        uses[-1] = 0
        for summed in reversed(self._sums):
            layer = summed.centred.layer
            flows.append(_Flow.of(summed, uses[layer.nodes]))
            np.logaddexp.at(uses, layer.index.ravel(), flows[-1].log_uses.ravel())
        return uses, flows

    @property
    def log_counts(self) -> Reals:
        """log E[N] for each weight."""
        return self._backward[0][: self.circuit.weights]

    def log_shares(self, nodes: Ints) -> Reals:
        """The log chance of each term of some nodes of one layer, as (nodes, groups · terms)."""
        summed = next(each for each in self._sums if nodes[0] < each.centred.layer.nodes.stop)
        shares: Reals = summed.log_shares[nodes - summed.centred.layer.nodes.start]
        return shares.reshape(len(nodes), -1)

    def slopes(self, directions: Reals) -> Reals:
        """d log E[N] for each change of the weights. Both are (weights, k)."""
        tangents = np.zeros((self.circuit.size, directions.shape[1]))
        tangents[: len(directions)] = directions
        changes = []
        for summed in self._sums:
            layer = summed.centred.layer
            anchor, relative = summed.centred.scores(tangents)
            mean = np.einsum("ngt,ngtk->nk", np.exp(summed.log_shares, dtype=float), relative)
            tangents[layer.nodes] = anchor + mean
            changes.append((layer, (relative - mean[:, None, None]) / layer.temperature))
        uses, flows = self._backward
        slopes = np.zeros_like(tangents)
        for (layer, change), flow in zip(reversed(changes), flows, strict=True):
            passed = flow.mean(change) + slopes[layer.nodes, None, None]
            passed *= np.exp(flow.log_uses - _finite(uses[layer.index]), dtype=float)[..., None]
            entries = layer.index[..., None] * slopes.shape[1] + np.arange(slopes.shape[1])
            np.add.at(slopes.reshape(-1), entries.ravel(), passed.ravel())
        return slopes[: len(directions)]


@frozen(eq=False)
class Circuit:
    weights: int
    layers: Sequence[Layer]
    empty: bool

    @property
    def size(self) -> int:
        return int(self.layers[-1].nodes.stop)

    def _start(self, weights: Reals) -> Reals:
        """A column of node values. They grow with the domain, so they get all the digits going."""
        values = np.zeros((self.size, 1), np.longdouble)
        values[: self.weights, 0] = weights
        return values

    def evaluate(self, weights: Reals) -> Evaluation:
        """Sum over all worlds."""
        values, sums = self._start(weights), []
        for layer in self.layers:
            rough = layer.base + _products(layer.power, values[layer.index, 0])
            centred = _centre(*_prune(layer, rough) if layer is self.layers[-1] else (layer, rough))
            anchor, relative = centred.scores(values)
            scores = relative[..., 0] + centred.layer.base
            top = _finite(scores.max(axis=(1, 2), keepdims=True))
            below = (scores - top) / layer.temperature
            rest = _log_total(below)
            values[layer.nodes] = anchor + (top + layer.temperature * rest)[:, 0]
            sums.append(_Summed(centred, below - rest))
        return Evaluation(self, -np.inf if self.empty else float(values[-1, 0]), sums)

    def face(self, weights: Reals, tie: float = TIE) -> "Circuit":
        """Keep only the terms that the worlds of highest score pick."""
        values, sizes, layers = self._start(weights), self._start(np.abs(weights)), []
        for whole in self.layers:
            layer = _contenders(whole, values, sizes) if whole is self.layers[-1] else whole
            possible = np.where(np.isneginf(layer.base), -np.inf, 0)
            centred = _centre(layer, possible + _products(layer.power, values[layer.index, 0]))
            anchor, relative = centred.scores(values)
            scores = relative[..., 0] + possible
            top = _finite(scores.max(axis=(1, 2), keepdims=True))
            rounding = centred.rounding(sizes) if tie else np.zeros(scores.shape)
            # The top score has its own rounding error, which it also hands on to the node.
            of_top = rounding[_best_terms(scores)][:, None]
            best = scores >= top - tie * (rounding + of_top[..., None])
            values[layer.nodes] = anchor + top[:, 0]
            of_anchor = (centred.anchor_power @ sizes[centred.anchor_index])[:, 0, 0]
            sizes[layer.nodes] = of_anchor + of_top
            layers.append(evolve(layer, base=np.where(best, layer.base, -np.inf)))
        return evolve(self, layers=layers)

    def heaviest(self, weights: Reals) -> NDArray[np.int64]:
        """The counts of one world of highest score."""
        uses = np.zeros(self.size, np.int64)
        uses[-1] = 1
        for layer in reversed(self.face(weights, tie=0).layers):
            best = _best_terms(layer.base)
            passed = uses[layer.nodes, None] * _powers_at(layer, best).astype(np.int64)
            np.add.at(uses, layer.index[best[:2]], passed)
        return uses[: self.weights]
