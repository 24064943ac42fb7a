"""The dual problem: the maximum-entropy model is exp(λ·f) / Z for the λ that minimises log Z.

A conditional (B|A)[d] says E[f] = 0 for f = (1 − d)·verified − d·falsified. The gradient of log Z
is E[f] and its Hessian is Cov[f]. Each of their rows is *scaled*: divided by its own
E[(1 − d)·verified + d·falsified], so that a premise of e^-1000 is fitted as well as a certain one.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import log

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.logic.formulas import Is
from pci_bridge.logic.knowledge import Query
from pci_bridge.maxent.backends.backend import Backend, Distribution

_FEW_ROWS = 12
"""For so few, the Hessian costs no more passes than conjugate gradients would."""
_FEW_LIFTED_ROWS = 300
"""Large domains are too ill-conditioned for conjugate gradients."""
_MOST_DENSE_ROWS = 1000
_SMALLEST_FLOAT = 1e-300


@frozen(eq=False)
class Dual:
    """log Z as a function of λ, where the weights are `prior` + λ·`features` on some rows."""

    backend: Backend
    prior: Floats  # (2, all rows)
    rows: Ints
    log_factors: Floats  # (2, rows): log(1 − d) and log d
    families: Ints  # rows that give values of one variable, on one premise, share a number
    hessian_budget: float = 100_000  # the array entries that forming the Hessian may visit

    @cached_property
    def features(self) -> Floats:
        """What a verified and a falsified instance add to f: 1 − d and −d."""
        return np.exp(self.log_factors) * [[1], [-1]]

    @property
    def dense(self) -> bool:
        """Whether to form the Hessian, which takes a pass for each row."""
        size = len(self.rows)
        if size <= (_FEW_LIFTED_ROWS if self.backend.method == "lifted" else _FEW_ROWS):
            return True
        return size <= _MOST_DENSE_ROWS and size * self.backend.cost <= self.hessian_budget

    @property
    def origin(self) -> "Point":
        """λ = 0. A million individuals magnify λ's rounding 1e12 times, so it gets more digits."""
        return Point(self, np.zeros(len(self.rows), np.longdouble))

    @cached_property
    def alone(self) -> NDArray[np.bool_]:
        """The rows that are a family of one."""
        return np.equal(np.bincount(self.families)[self.families], 1)

    def family_sums(self, values: Floats) -> Floats:
        """For each row, the sum over its family."""
        return np.bincount(self.families, values)[self.families].astype(float, copy=False)

    def spread(self, multipliers: Floats) -> Floats:
        """The weights that multipliers add: (..., rows) -> (..., 2, all rows)."""
        weights = np.zeros((*multipliers.shape[:-1], *self.prior.shape), multipliers.dtype)
        weights[..., self.rows] = multipliers[..., None, :] * self.features
        return weights


@frozen(eq=False)
class Point:
    """One value of λ, and how well its distribution meets the conditionals."""

    dual: Dual
    multipliers: Floats

    @cached_property
    def weights(self) -> Floats:
        return self.dual.prior + self.dual.spread(self.multipliers)

    @cached_property
    def distribution(self) -> Distribution:
        return self.dual.backend.weigh(self.weights)

    @cached_property
    def _log_sides(self) -> Floats:
        """log (1 − d)·E[verified] and log d·E[falsified], which the solution makes equal."""
        log_counts = self.distribution.log_counts[:, self.dual.rows]
        return self.dual.log_factors + log_counts

    @property
    def log_probabilities(self) -> Floats:
        """log P(B|A), as it is now."""
        log_counts = self.distribution.log_counts[:, self.dual.rows]
        return np.asarray(log_counts[0] - np.logaddexp(*log_counts))

    @cached_property
    def log_scales(self) -> Floats:
        return np.asarray(np.logaddexp(*self._log_sides))

    @cached_property
    def residuals(self) -> Floats:
        """The log-odds of each conditional, less the log-odds that it states."""
        return np.asarray(np.subtract(*self._log_sides))

    @cached_property
    def residual(self) -> float:
        return float(np.abs(self.residuals).max(initial=0))

    @cached_property
    def gradient(self) -> Floats:
        """E[f], scaled: (a − b) / (a + b) for the two sides, which is tanh(log(a / b) / 2)."""
        return np.tanh(self.residuals / 2)

    @cached_property
    def shares(self) -> Floats:
        """The two sides as shares of their sum."""
        return np.exp(self._log_sides - self.log_scales)

    def curvature(self, direction: Floats) -> Floats:
        """Cov[f]·direction, scaled."""
        return np.asarray(np.subtract(*(self.shares * self._slopes(direction[None])[0])))

    @cached_property
    def hessian(self) -> Floats:
        """Cov[f], scaled."""
        return np.asarray(self.shares[0] * self._axes[:, 0] - self.shares[1] * self._axes[:, 1]).T

    @property
    def jacobian(self) -> Floats:
        """The derivatives of the residuals."""
        return np.asarray(self._axes[:, 0] - self._axes[:, 1]).T

    @cached_property
    def _axes(self) -> Floats:
        """The slopes of log E[N] along each multiplier, as (multipliers, 2, rows)."""
        return self._slopes(np.eye(len(self.multipliers)))

    def _slopes(self, directions: Floats) -> Floats:
        return self.distribution.slopes(self.dual.spread(directions))[..., self.dual.rows]

    def moved(self, step: Floats) -> "Point":
        return evolve(self, multipliers=self.multipliers + step)


def dual_of(backend: Backend, rules: Sequence[Query], stated: Mapping[int, Fraction]) -> Dual:
    """The problem of giving some of a backend's rows their probabilities, all between 0 and 1."""
    ratios = [d.as_integer_ratio() for d in stated.values()]
    logs = np.array([[_log(b - a, b) for a, b in ratios], [_log(a, b) for a, b in ratios]])
    numbers: dict[object, int] = {}
    families = [numbers.setdefault(_family(rules[row]) or row, len(numbers)) for row in stated]
    rows, prior = np.array(list(stated), np.intp), np.zeros((2, len(rules)))
    return Dual(backend, prior, rows, logs, np.array(families, np.intp))


def _family(rule: Query) -> object:
    if isinstance(rule.consequent, Is):
        return rule.consequent.atom, rule.antecedent, rule.restriction
    return None


def _log(numerator: int, denominator: int) -> float:
    """Accurate to the last digit where the ratio fits a float, and finite where it does not."""
    ratio = numerator / denominator
    return log(ratio) if ratio > _SMALLEST_FLOAT else log(numerator) - log(denominator)
