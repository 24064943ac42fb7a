"""A sample of worlds as a backend: reweighted, it stands for the distributions near its own."""

from functools import cached_property
from typing import ClassVar, NoReturn
from zlib import crc32

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats, Ints, log
from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.tables import Truths, holds
from pci_bridge.maxent.backends.backend import Method
from pci_bridge.maxent.backends.sampling.layout import Layout

CHAINS = 32
_QUICK_PRODUCTS = 2e9
"""A covariance that takes more multiplications is computed only at the sample's own weights."""
_ROWS_AT_ONCE = 4096
_FAINTEST = -50
"""The log of a share that single precision can still multiply."""


@frozen(eq=False)
class Worlds:
    """The worlds that the chains kept, one chain after another."""

    layout: Layout
    states: NDArray[np.integer]  # (worlds, units)
    seed: int

    def verdicts(self, query: Query) -> tuple[Truths, Truths]:
        """Which worlds verify a ground query, and which meet its premise."""
        states = {atom: self._column(atom) for atom in query.atoms}
        premise, conclusion = (
            np.broadcast_to(holds(each, states, self.layout.signature), len(self.states))
            for each in (query.antecedent, query.consequent)
        )
        return premise & conclusion, premise

    def _column(self, atom: Atom) -> Ints:
        """An atom that no row mentions is uniform."""
        if home := self.layout.homes.get(atom):
            return home[1].take(self.states[:, home[0]])
        random = np.random.default_rng([self.seed, crc32(str(atom).encode())])
        return random.integers(self.layout.signature.states(atom), size=len(self.states))


@frozen(eq=False)
class Sample:
    """With `log_weights`, the worlds stand for the distribution that `drawn_at` gives."""

    method: ClassVar[Method] = "sampling"

    worlds: Worlds
    counts: NDArray[np.float32]  # (worlds, 2 · rows)
    log_weights: Floats
    drawn_at: Floats

    @property
    def cost(self) -> float:
        return self.counts.size

    def weigh(self, weights: Floats) -> "Reweighted":
        logs = self.log_weights + self.scores(weights - self.drawn_at)
        shares = np.exp((logs - logs.max()).clip(_FAINTEST)) * np.isfinite(logs)
        return Reweighted(self, shares / shares.sum(), float(logs.max() + np.log(shares.sum())))

    @cached_property
    def own(self) -> "Reweighted":
        return self.weigh(self.drawn_at)

    @property
    def sightings(self) -> Ints:
        """As (2, rows): how many worlds that have a weight verify each row, and falsify it."""
        valid = np.isfinite(self.log_weights)
        found = np.count_nonzero(self.counts if valid.all() else self.counts[valid], axis=0)
        return np.reshape(found, (2, -1))

    def scores(self, weights: Floats) -> Floats:
        return (self.counts @ weights.ravel().astype(np.float32)).astype(float)

    def heaviest(self, weights: Floats) -> NDArray[np.int64]:
        scores = np.where(np.isneginf(self.log_weights), -np.inf, self.scores(weights))
        return np.asarray(self.counts[scores.argmax()], np.int64).reshape(weights.shape)

    def face(self, weights: Floats) -> NoReturn:
        raise AssertionError("a sample cannot show that a world is impossible")


@frozen(eq=False)
class Reweighted:
    """`log_z` is known only up to a constant."""

    sample: Sample
    shares: Floats
    log_z: float

    @property
    def size(self) -> float:
        """How many worlds of equal weight would tell as much (Kish)."""
        return float(1 / (self.shares @ self.shares))

    @cached_property
    def chain_counts(self) -> Floats:
        """(chains, 2 · rows): each chain's part of E[N], scaled so that their mean is E[N]."""
        shares = self.shares.astype(np.float32).reshape(CHAINS, 1, -1)
        counts = self.sample.counts.reshape(CHAINS, shares.shape[2], -1)
        return np.asarray(CHAINS * (shares @ counts)[:, 0], float)

    @cached_property
    def log_counts(self) -> Floats:
        return log(self.chain_counts.mean(axis=0)).reshape(2, -1)

    @cached_property
    def covariance(self) -> Floats:
        """Cov[N], over the flattened counts."""
        counts, mean = self.sample.counts, self.chain_counts.mean(axis=0).astype(np.float32)
        if self is not self.sample.own and counts.size * len(mean) > _QUICK_PRODUCTS:
            return self.sample.own.covariance
        total, roots = np.zeros((len(mean), len(mean))), np.sqrt(self.shares, dtype=np.float32)
        for start in range(0, len(counts), _ROWS_AT_ONCE):
            run = slice(start, start + _ROWS_AT_ONCE)
            deviations = (counts[run] - mean) * roots[run, None]
            total += deviations.T @ deviations
        return total

    def slopes(self, directions: Floats) -> Floats:
        changes = directions.reshape(len(directions), -1) @ self.covariance
        means = self.chain_counts.mean(axis=0)
        return np.asarray(changes / np.where(means > 0, means, np.inf)).reshape(directions.shape)

    def log_odds(self, query: Query) -> tuple[float, float]:
        verified, premise = self.sample.worlds.verdicts(query)
        first, second = log(np.array([verified, premise ^ verified]) @ self.shares)
        return first, second
