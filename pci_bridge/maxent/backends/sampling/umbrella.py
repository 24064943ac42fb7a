"""A bridge between the two populations of a mixture, which single changes do not cross.

The worlds are ordered by a level that tells the populations apart, and tilted until every level
is equally likely (umbrella sampling). Chains then wander to and fro. Each world is
given the weight that undoes the tilt, so a poor tilt costs time but no accuracy.
"""

import numpy as np
from attrs import evolve, frozen

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.maxent.backends.sampling.gibbs import Tilt

_TELLING = 0.25
"""A unit counts towards the level if it separates the chains this well, beside the best one."""
_STEEPEST = 30.0
_CROSSINGS = 4


@frozen(eq=False)
class Umbrella:
    poles: Ints
    slopes: Floats  # log P(level + 1) − log P(level), as far as it is known

    @staticmethod
    def closed(units: int) -> "Umbrella":
        return Umbrella(np.full(units, -1, np.intp), np.zeros(1))

    @staticmethod
    def between(shares: Floats, sizes: Ints) -> "Umbrella":
        """Along the main direction in which the chains differ in their shares of each state."""
        direction = np.linalg.svd(shares - shares.mean(axis=0), full_matrices=False)[2][0]
        starts = np.append(0, sizes.cumsum()[:-1])
        poles = np.array([each.argmax() for each in np.split(direction, starts[1:])], np.intp)
        telling = direction[starts + poles] >= _TELLING * direction.max()
        return Umbrella(np.where(telling, poles, -1), np.zeros(telling.sum()))

    @property
    def is_open(self) -> bool:
        return bool(self.poles.max() >= 0)

    @property
    def least_sweeps(self) -> int:
        """Fewer cannot make chains agree: a random walk crosses n levels in some n² redraws."""
        return _CROSSINGS * len(self.slopes) ** 2 // len(self.poles) if self.is_open else 0

    @property
    def tilt(self) -> Tilt:
        return Tilt(self.poles, np.exp(self._steps))

    def log_weights(self, levels: Ints) -> Floats:
        return -np.append(0, self._steps.cumsum())[levels]

    @property
    def _steps(self) -> Floats:
        return -self.slopes.clip(-_STEEPEST, _STEEPEST)

    def tuned(self, flows: Floats) -> "Umbrella":
        """In balance, P(l)·P(up from l) = P(l + 1)·P(down from l + 1)."""
        up, down, visits = flows
        if not len(known := np.flatnonzero(up[:-1] * down[:-1])):
            return self
        slopes = np.log(up[known] / visits[known]) - np.log(down[known] / visits[known + 1])
        return evolve(self, slopes=np.interp(np.arange(len(self.slopes)), known, slopes))

    def moved(self, levels: Ints, gains: Floats) -> "Umbrella":
        """For new weights, under which worlds at these levels gain so much in score."""
        seen = np.flatnonzero(visits := np.bincount(levels))
        means = np.bincount(levels, gains)[seen] / visits[seen]
        by_level = np.interp(np.arange(len(self.slopes) + 1), seen, means)
        return evolve(self, slopes=self.slopes + np.diff(by_level))
