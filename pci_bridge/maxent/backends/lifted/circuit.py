"""Sums of products of powers, in log space: the form in which lifted counting writes Z.

A circuit's first nodes are the weights. Every later node is a sum over terms (g, t) of
exp(base[g, t] + Σ_k power[g, t, k] · node[index[g, k]]). A world picks one term wherever it
uses a node, so how often it uses a weight is that weight's count N(ω).
"""

from collections.abc import Sequence
from functools import cached_property
from math import inf, prod

import numpy as np
from attrs import Factory, define, evolve, frozen
from numpy.typing import ArrayLike, NDArray

from pci_bridge.maxent.backends.lifted.layers import (
    TIE,
    Centred,
    Ints,
    Layer,
    Reals,
    add_logs,
    best_terms,
    centre,
    contenders,
    finite_logs,
    log_total,
    powers_at,
    prune,
    rough_scores,
)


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
        struck = rough_scores(power, self.empty[index]) > 0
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
class _Summed:
    centred: Centred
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
        if layer.is_long_product:
            with np.errstate(divide="ignore"):
                log_powers = np.log(power[..., 0], dtype=np.longdouble)
            return cls(power, log_powers + (summed.log_shares + log_node_uses[:, None, None]), ())
        log_uses = np.full(layer.index.shape, -np.inf, np.longdouble)
        possible = (summed.log_shares > -np.inf).astype(float)
        waiting, logs = (power @ possible[..., None])[..., 0] > 0, summed.log_shares
        while waiting.any():
            if bands:
                logs = np.where((layer.power @ waiting[..., None])[..., 0] > 0, logs, -np.inf)
            top = finite_logs(logs.max(axis=2, keepdims=True))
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
            add_logs(uses, layer.index.ravel(), flows[-1].log_uses.ravel())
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

    @cached_property
    def _shares_of_uses(self) -> list[Reals]:
        """For each layer's factors, the share of all their uses that is made there."""
        uses, flows = self._backward
        return [
            np.exp(flow.log_uses - finite_logs(uses)[each.centred.layer.index], dtype=float)
            for each, flow in zip(self._sums, reversed(flows), strict=True)
        ]

    def slopes(self, directions: Reals) -> Reals:
        """d log E[N] for each change of the weights. Both are (weights, k)."""
        tangents = np.zeros((self.circuit.size, directions.shape[1]))
        tangents[: len(directions)] = directions
        changes: list[Reals | None] = []
        for summed in self._sums:
            layer = summed.centred.layer
            if layer.is_long_product:
                tangents[layer.nodes] = layer.matrix(layer.power[:, 0], len(tangents)) @ tangents
                changes.append(None)
                continue
            anchor, relative = summed.centred.scores(tangents)
            mean = np.einsum("ngt,ngtk->nk", np.exp(summed.log_shares, dtype=float), relative)
            tangents[layer.nodes] = anchor + mean
            changes.append((relative - mean[:, None, None]) / layer.temperature)
        slopes = np.zeros_like(tangents)
        for summed, flow, shares in zip(
            reversed(self._sums), self._backward[1], reversed(self._shares_of_uses), strict=True
        ):
            layer = summed.centred.layer
            if (change := changes.pop()) is None:
                slopes += layer.matrix(shares, len(slopes)).T @ slopes[layer.nodes]
                continue
            passed = (flow.mean(change) + slopes[layer.nodes, None, None]) * shares[..., None]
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
            rough = layer.base + rough_scores(layer.power, values[layer.index, 0])
            centred = centre(*prune(layer, rough) if layer is self.layers[-1] else (layer, rough))
            anchor, relative = centred.scores(values)
            scores = relative[..., 0] + centred.layer.base
            top = finite_logs(scores.max(axis=(1, 2), keepdims=True))
            below = (scores - top) / layer.temperature
            rest = log_total(below)
            values[layer.nodes] = anchor + (top + layer.temperature * rest)[:, 0]
            sums.append(_Summed(centred, below - rest))
        return Evaluation(self, -np.inf if self.empty else float(values[-1, 0]), sums)

    def face(self, weights: Reals, tie: float = TIE) -> "Circuit":
        """Keep only the terms that the worlds of highest score pick."""
        values, sizes, layers = self._start(weights), self._start(np.abs(weights)), []
        for whole in self.layers:
            layer = contenders(whole, values, sizes) if whole is self.layers[-1] else whole
            possible = np.where(np.isneginf(layer.base), -np.inf, 0)
            centred = centre(layer, possible + rough_scores(layer.power, values[layer.index, 0]))
            anchor, relative = centred.scores(values)
            scores = relative[..., 0] + possible
            top = finite_logs(scores.max(axis=(1, 2), keepdims=True))
            rounding = centred.rounding(sizes) if tie else np.zeros(scores.shape)
            # The top score has its own rounding error, which it also hands on to the node.
            of_top = rounding[best_terms(scores)][:, None]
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
            best = best_terms(layer.base)
            passed = uses[layer.nodes, None] * powers_at(layer, best).astype(np.int64)
            np.add.at(uses, layer.index[best[:2]], passed)
        return uses[: self.weights]
