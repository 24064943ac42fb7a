"""The dual problem: the maximum-entropy model is exp(λ·f) / Z for the λ that minimises log Z.

A conditional (B|A)[d] says E[f] = 0 for f = (1 − d)·verified − d·falsified. The gradient of log Z
is E[f] and its Hessian is Cov[f]. Each of their rows is *scaled*: divided by its own
E[(1 − d)·verified + d·falsified], so that a premise of e^-1000 is fitted as well as a certain one.

For an interval [l, u], d is l where λ > 0 and u where λ < 0. So log Z is still convex, with a kink
at λ = 0, where the multiplier rests while the probability lies inside the interval.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import inf, log

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.logic.formulas import Is
from pci_bridge.logic.knowledge import Interval, Query
from pci_bridge.maxent.backends.backend import Backend, Distribution

_FEW_ROWS = 12
"""For so few, the Hessian costs no more passes than conjugate gradients would."""
_FEW_LIFTED_ROWS = 300
"""Large domains are too ill-conditioned for conjugate gradients."""
_MOST_DENSE_ROWS = 1000
_SMALLEST_FLOAT = 1e-300
_TOUCHING = 1e-9
"""Log-odds this near the end of an interval count as lying on it."""


@frozen(eq=False)
class Dual:
    """log Z as a function of λ, where the weights are `prior` + λ·`features` on some rows."""

    backend: Backend
    prior: Floats  # (2, all rows)
    rows: Ints
    log_ends: Floats  # (2, 2, rows): log(1 − d) and log d, for the lower end and for the upper
    families: Ints  # rows that give values of one variable, on one premise, share a number
    hessian_budget: float = 100_000  # the array entries that forming the Hessian may visit
    strides: Floats | float = 1.0  # for each multiplier, a change that is neither small nor large

    @cached_property
    def ranged(self) -> NDArray[np.bool_]:
        """The rows that state an interval."""
        return np.asarray((self.log_ends[0] != self.log_ends[1]).any(axis=0))

    @property
    def dense(self) -> bool:
        """Whether to form the Hessian, which takes a pass for each row."""
        size = len(self.rows)
        if self.backend.method == "sampling":  # it has the whole covariance
            return True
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

    def log_factors(self, lower: NDArray[np.bool_]) -> Floats:
        """log(1 − d) and log d as (2, rows), where d is the lower end or else the upper."""
        return np.asarray(np.where(lower, self.log_ends[0], self.log_ends[1]))

    def spread(self, multipliers: Floats, features: Floats) -> Floats:
        """The weights that multipliers add: (..., rows) -> (..., 2, all rows)."""
        weights = np.zeros((*multipliers.shape[:-1], *self.prior.shape), multipliers.dtype)
        weights[..., self.rows] = multipliers[..., None, :] * features
        return weights


def _features(log_factors: Floats) -> Floats:
    return np.exp(log_factors) * [[1], [-1]]


@frozen(eq=False)
class Point:
    """One value of λ, and how well its distribution meets the conditionals."""

    dual: Dual
    multipliers: Floats

    @cached_property
    def weights(self) -> Floats:
        features = _features(self.dual.log_factors(self.multipliers > 0))
        return self.dual.prior + self.dual.spread(self.multipliers, features)

    @cached_property
    def distribution(self) -> Distribution:
        return self.dual.backend.weigh(self.weights)

    @cached_property
    def _log_sizes(self) -> Floats:
        """The log of each row's greater count, in the backend's own precision."""
        return np.asarray(self.distribution.log_counts[:, self.dual.rows].max(axis=0))

    @cached_property
    def _log_counts(self) -> Floats:
        """Relative to the greater, so that they keep their digits beside a premise of e^-1e12."""
        return (self.distribution.log_counts[:, self.dual.rows] - self._log_sizes).astype(float)

    @cached_property
    def signs(self) -> Floats:
        """1 where an interval's lower end is the one in play, -1 for its upper, 0 for a point."""
        signs = np.sign(self.multipliers).astype(float) * self.dual.ranged
        if (resting := self.dual.ranged & (signs == 0)).any():
            sides = self.dual.log_ends[..., resting] + self._log_counts[:, resting]
            above_lower, above_upper = sides[:, 0] - sides[:, 1]
            signs[resting] = np.where(above_lower < -above_upper, 1, -1)  # the nearer end
        return np.asarray(signs)

    @cached_property
    def features(self) -> Floats:
        """What a verified and a falsified instance add to f: 1 − d and −d."""
        return _features(self.dual.log_factors(self.signs > 0))

    def spread(self, changes: Floats) -> Floats:
        """What small changes of the multipliers do to the weights."""
        return self.dual.spread(changes, self.features)

    @cached_property
    def _log_sides(self) -> Floats:
        """log (1 − d)·E[verified] and log d·E[falsified], which the solution makes equal."""
        return self.dual.log_factors(self.signs > 0) + self._log_counts

    @cached_property
    def _slack(self) -> Floats:
        """In log-odds, how far inside its interval each row with no multiplier lies."""
        inside = np.maximum(self.signs * np.subtract(*self._log_sides), 0)
        return np.where(self.multipliers == 0, inside, 0)

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """The rows whose multipliers may move: all but those that rest inside an interval."""
        return self._slack <= _TOUCHING

    @property
    def log_probabilities(self) -> Floats:
        """log P(B|A), as it is now."""
        return np.asarray(self._log_counts[0] - np.logaddexp(*self._log_counts))

    @cached_property
    def log_scales(self) -> Floats:
        return np.asarray(np.logaddexp(*self._log_sides) + self._log_sizes, float)

    @cached_property
    def residuals(self) -> Floats:
        """The log-odds of each conditional, less the log-odds that it states."""
        return np.where(self._slack > 0, 0, np.subtract(*self._log_sides))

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
        return np.asarray(np.exp(self._log_sides - np.logaddexp(*self._log_sides)))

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
        """The slopes of log E[N] along each free multiplier, as (multipliers, 2, rows)."""
        axes = np.zeros((len(self.free), 2, len(self.free)))
        if self.free.any():
            axes[self.free] = self._slopes(np.eye(len(self.free))[self.free])
        return axes * self.free

    def _slopes(self, directions: Floats) -> Floats:
        return self.distribution.slopes(self.spread(directions))[..., self.dual.rows]

    def crossing(self, step: Floats) -> NDArray[np.bool_]:
        """The multipliers of intervals that a step would take past 0."""
        return self.signs * (self.multipliers + step) < 0

    def moved(self, step: Floats) -> "Point":
        """An interval's multiplier stops at its kink."""
        multipliers = np.where(self.crossing(step), 0, self.multipliers + step * self.free)
        return evolve(self, multipliers=multipliers)


def dual_of(backend: Backend, rules: Sequence[Query], stated: Mapping[int, Interval]) -> Dual:
    """The problem of giving some of a backend's rows their probabilities, which are graded."""
    logs = [
        [_logs(each.lower)] * 2 if each.is_point else [_logs(each.lower), _logs(each.upper)]
        for each in stated.values()
    ]
    numbers: dict[object, int] = {}
    families = [
        numbers.setdefault((each.is_point and _family(rules[row])) or row, len(numbers))
        for row, each in stated.items()
    ]
    rows, prior = np.array(list(stated), np.intp), np.zeros((2, len(rules)))
    log_ends = np.reshape(logs, (-1, 2, 2)).transpose(1, 2, 0).copy()
    return Dual(backend, prior, rows, log_ends, np.array(families, np.intp))


def _family(rule: Query) -> object:
    if isinstance(rule.consequent, Is):
        return rule.consequent.atom, rule.antecedent, rule.restriction
    return None


def _logs(d: Fraction) -> tuple[float, float]:
    """log(1 − d) and log d."""
    part, whole = d.as_integer_ratio()
    return _log(whole - part, whole), _log(part, whole)


def _log(numerator: int, denominator: int) -> float:
    """Accurate to the last digit where the ratio fits a float, and finite where it does not."""
    if not numerator:
        return -inf
    ratio = numerator / denominator
    return log(ratio) if ratio > _SMALLEST_FLOAT else log(numerator) - log(denominator)
