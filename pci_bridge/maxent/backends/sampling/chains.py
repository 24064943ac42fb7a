"""Run chains from starts that lie far apart, for as long as it takes them to agree."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import ceil, log

import numpy as np
from attrs import Factory, define

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.maxent.backends.sampling.gibbs import Record, run_chain
from pci_bridge.maxent.backends.sampling.layout import Layout
from pci_bridge.maxent.backends.sampling.sample import CHAINS, Sample, Worlds
from pci_bridge.maxent.backends.sampling.umbrella import Umbrella
from sp_reasoner.base.compiling import compiled
from sp_reasoner.base.effort import Effort
from sp_reasoner.base.errors import NotConverged
from sp_reasoner.base.jobs import Progress
from sp_reasoner.base.limits import require_memory

EFFORT = 12e9
"""The table entries that the chains of one fit, or of one body of evidence, may read."""
_LARGEST_SAMPLES = 5
"""One sample never grows so large that the work could not pay for so many."""
_MOST_SWEEPS = 200_000
_AGREED = 0.1
"""The variance of a figure's mean among the chains, as a share of its whole variance."""
_BURNT = 4
"""A chain first runs for one part in so many of its length, and keeps nothing of that."""
_PATIENCE = 100
"""Chains that take over so many sweeps to forget where they were get an umbrella."""
_VALID, _HARSHEST = 0.25, 20.0
_UNKEPT = "the sampler cannot keep to the facts and the rules of probability 0 and 1"
_TUNED = 0.05
"""An umbrella under which a world is worth less is tuned again."""
_NOISE_AT_ONCE = 1_000_000


@define(eq=False)
class Chains:
    """A sampler that remembers how long its chains must be, and how to help them.

    A hard rule that no unit holds is only a `penalty`, so that chains can cross what it forbids.
    The worlds that break it are then given no weight.
    """

    layout: Layout
    jobs: int
    progress: Progress | None
    random: np.random.Generator
    memory_gb: float
    effort: Effort = Factory(lambda: Effort(EFFORT))
    sweeps: int = 0
    penalty: float = Factory(lambda self: 1 + log(1 + self.layout.loose), takes_self=True)
    umbrella: Umbrella = Factory(
        lambda self: Umbrella.closed(len(self.layout.wiring.sizes)), takes_self=True
    )
    _merit: float = 1.0  # what a kept world is worth, once it is weighted
    _last: tuple[Sample, Ints] | None = None

    def draw(self, weights: Floats, worth: int) -> Sample:
        """A sample that is worth about so many independent worlds, or `NotConverged`."""
        if self._last and self.umbrella.is_open:
            before, levels = self._last
            self.umbrella = self.umbrella.moved(levels, before.scores(weights - before.drawn_at))
        self._last, kept, retunings = None, ceil(worth / self._merit / CHAINS), 0
        trouble, most = "the chains cannot run for long enough", self._room(weights, worth)
        trouble += " to cross a mixture of very different worlds" * self.umbrella.is_open
        while True:
            kept = min(kept, most)
            self.sweeps = kept * max(round(self.sweeps / kept), 1)
            work = CHAINS * self.sweeps * self.layout.cost
            if (
                self.sweeps > _MOST_SWEEPS
                or CHAINS * self.umbrella.least_sweeps * self.layout.cost > self.effort.allowed
                or self.penalty > _HARSHEST
                or not self.effort.spend(work)
            ):
                hint = "sampling cannot answer this; fit a smaller base or domain exactly"
                raise NotConverged(f"not converged: {trouble}", hint)
            sample, record = self._run(weights, kept)
            self.umbrella = self.umbrella.tuned(record.flows)
            if np.isfinite(sample.log_weights).mean() < _VALID:
                trouble, self.penalty = _UNKEPT, self.penalty + 1
                continue
            shares = _state_shares(record, self.layout.wiring.sizes)
            spreads = _spreads(shares, record)
            if (worst := spreads.max(initial=0)) > _AGREED:
                trouble = self._disagreement(shares)
                if self.sweeps * worst > _PATIENCE and not self.umbrella.is_open:
                    self.umbrella = Umbrella.between(shares, self.layout.wiring.sizes)
                elif not self.umbrella.is_open or (retunings := retunings + 1) % 2 == 0:
                    self.sweeps *= 2
                continue
            # Under an umbrella every figure follows the slow level, which the weights undo.
            slowness = 1 if self.umbrella.is_open else max(kept * float(np.mean([*spreads, 0])), 1)
            found = sample.own.size / slowness
            if (
                found >= worth / 2
                or work > self.effort.allowed / 8
                or (kept == most and slowness <= 1.5)
            ):
                self._last = sample, record.levels
                self.sweeps //= 1 + bool(worst < _AGREED / 4 and slowness < 1.5)
                return sample
            if slowness > 1.5:
                self.sweeps = ceil(self.sweeps * min(slowness, 4))
            elif found > _TUNED * CHAINS * kept or (retunings := retunings + 1) % 2 == 0:
                kept = ceil(kept * min(worth / found, 4))
                self._merit = max(sample.own.size / len(sample.counts), _TUNED)

    def _room(self, weights: Floats, worth: int) -> int:
        """How many worlds a chain may keep, or `TooLarge` if they could not be worth enough."""
        fixed, each = 24 * weights.size**2, 8 * weights.size + 32 * len(self.layout.wiring.sizes)
        require_memory(fixed + each * worth, self.memory_gb, f"a sample of {worth:,} worlds")
        affordable = max(worth, self.effort.allowed / _LARGEST_SAMPLES / self.layout.cost)
        return ceil(min((self.memory_gb * 1e9 - fixed) / each, affordable) / CHAINS)

    def _disagreement(self, shares: Floats) -> str:
        starts = np.append(0, self.layout.wiring.sizes.cumsum())
        column = int(np.ptp(shares, axis=0).argmax())
        unit = np.searchsorted(starts, column, "right") - 1
        atom = next(atom for atom, home in self.layout.homes.items() if home[0] == unit)
        gap = f"from {shares[:, column].min():.2f} to {shares[:, column].max():.2f}"
        cause = "the model seems to be a mixture of very different worlds"
        if self.layout.loose:
            cause = f"the rules of probability 0 and 1 leave islands, or {cause}"
        return f"the chains disagree, as on {atom} ({gap}): {cause}"

    def _run(self, weights: Floats, kept: int) -> tuple[Sample, Record]:
        layout, units = self.layout, len(self.layout.wiring.sizes)
        records = self._blank(CHAINS, kept)
        table = layout.table(weights - self.penalty * layout.forbidden)
        advance = partial(compiled(run_chain), layout.wiring, table, self.umbrella.tilt)
        own = [Record(*each) for each in zip(*records, strict=True)]
        with ThreadPoolExecutor(self.jobs) as pool:  # the compiled loop frees the GIL
            chains = pool.map(
                partial(self._chain, advance), range(CHAINS), self.random.spawn(CHAINS), own
            )
            for done, _ in enumerate(chains, 1):
                if self.progress:
                    self.progress(done, CHAINS)
        states, counts = (
            records.states.reshape(-1, units),
            records.counts.reshape(CHAINS * kept, -1),
        )
        record = Record(states, counts, records.levels.ravel(), records.flows.sum(axis=0))
        log_weights = self.umbrella.log_weights(record.levels)
        log_weights[counts[:, layout.forbidden.ravel()].any(axis=1)] = -np.inf
        small = states.astype(np.min_scalar_type(layout.wiring.sizes.max()))
        worlds = Worlds(layout, small, int(self.random.integers(2**62)))
        return Sample(worlds, counts, log_weights, weights), record

    def _blank(self, *shape: int) -> Record:
        return Record(
            np.zeros((*shape, len(self.layout.wiring.sizes)), np.int32),
            np.zeros((*shape, 2 * len(self.layout.rows)), np.float32),
            np.zeros(shape, np.intp),
            np.zeros((*shape[:-1], 3, len(self.umbrella.slopes) + 1)),
        )

    def _chain(
        self, advance: Callable[..., None], number: int, random: np.random.Generator, record: Record
    ) -> None:
        """A quarter start with all atoms false, a quarter with all true, and the rest anywhere."""
        sizes, kept = self.layout.wiring.sizes, len(record.levels)
        state = [0 * sizes, sizes - 1, *[random.integers(sizes)] * 2][number % 4]
        if self.umbrella.is_open and number % 4 > 1:  # spread over the levels between
            poles = self.umbrella.poles
            at_pole = random.random(len(sizes)) < number / CHAINS
            state = np.where(poles < 0, state, np.where(at_pole, poles, (poles + 1) % sizes))
        spacing = self.sweeps // kept
        run = max(_NOISE_AT_ONCE // (spacing * len(sizes)), 1)
        for start in range(0, burnt := kept // _BURNT, run):
            noise = random.random((spacing * min(run, burnt - start), len(sizes)))
            advance(state, noise, self._blank(1))
        for start in range(0, kept, run):
            part = slice(start, start + run)
            states, counts, levels = record.states[part], record.counts[part], record.levels[part]
            noise = random.random((spacing * len(levels), len(sizes)))
            advance(state, noise, Record(states, counts, levels, record.flows))


def _state_shares(record: Record, sizes: Ints) -> Floats:
    """How often each chain had each state of each unit, as (chains, all states)."""
    starts, chains = np.append(0, sizes.cumsum()), np.split(record.states, CHAINS)
    seen = [np.bincount((each + starts[:-1]).ravel(), minlength=starts[-1]) for each in chains]
    return np.array(seen) / len(chains[0])


def _spreads(shares: Floats, record: Record) -> Floats:
    """For each state and count that varies: 1 if the chains are stuck, 1/length at best."""
    counts = record.counts.reshape(CHAINS, len(record.counts) // CHAINS, -1)
    means = counts.mean(axis=1).astype(float)
    squares = np.einsum("cwk,cwk->ck", counts, counts).mean(axis=0, dtype=float) / counts.shape[1]
    between = np.append(shares.var(axis=0), means.var(axis=0))
    whole = np.append(shares.mean(axis=0), squares)
    squared_means = np.append(shares.mean(axis=0), means.mean(axis=0)) ** 2
    varying = whole - squared_means > 1e-5 * whole
    return np.asarray(between[varying] / (whole - squared_means)[varying])
