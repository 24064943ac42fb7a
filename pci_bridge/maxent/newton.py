"""The fitter: damped Newton steps on the convex log Z(λ).

A conditional (B|A)[d] says E[f] = 0 for f = (1 − d)·verified − d·falsified. The gradient of log Z
is E[f] and its Hessian is Cov[f]. Each row of the Newton system is divided by its own
E[(1 − d)·verified + d·falsified], so a premise of 1e-300 is fitted as well as a certain one.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats
from pci_bridge.maxent.backend import Backend, Distribution

SOLVED = 1e-13
"""The residual at which the steps end."""
ACCEPTED = 1e-9
"""The largest residual that may be put down to rounding, once steps no longer lower it."""

_DENSE_ROWS, _DENSE_ENTRIES = 300, 300_000


@frozen(eq=False)
class Dual:
    """log Z as a function of λ, where the weights are `prior` + λ·`features` on some rows."""

    backend: Backend
    prior: Floats  # (2, all rows)
    rows: NDArray[np.intp]
    log_factors: Floats  # (2, rows): log(1 − d) and log d

    @cached_property
    def features(self) -> Floats:
        """What a verified and a falsified instance add to f: 1 − d and −d."""
        return np.exp(self.log_factors) * [[1], [-1]]

    @property
    def dense(self) -> bool:
        """Whether forming the Hessian is cheap."""
        size = len(self.rows)
        return size <= 12 or (size <= _DENSE_ROWS and size * self.backend.cost <= _DENSE_ENTRIES)

    def spread(self, multipliers: Floats) -> Floats:
        """The weights that multipliers add: (..., rows) -> (..., 2, all rows)."""
        weights = np.zeros((*multipliers.shape[:-1], *self.prior.shape))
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
        """E[f], scaled."""
        return np.tanh(self.residuals / 2)

    @cached_property
    def shares(self) -> Floats:
        """The two sides as shares of their sum."""
        return np.exp(self._log_sides - self.log_scales)

    def curvature(self, directions: Floats) -> Floats:
        """Cov[f]·v, scaled, for each row v of `directions`."""
        slopes = self.distribution.slopes(self.dual.spread(directions))[..., self.dual.rows]
        return np.asarray(self.shares[0] * slopes[:, 0] - self.shares[1] * slopes[:, 1])

    @cached_property
    def hessian(self) -> Floats:
        """Cov[f], scaled."""
        return self.curvature(np.eye(len(self.multipliers))).T

    def moved(self, step: Floats) -> "Point":
        return evolve(self, multipliers=self.multipliers + step)


def descend(dual: Dual) -> Iterator[Point]:
    """Ever better points from λ = 0, until the conditionals are met or rounding stops progress."""
    point = Point(dual, np.zeros(len(dual.rows)))
    yield point
    if point.residual > SOLVED:
        point = _first_guess(point)
        yield point
    reach, length = 4.0, 0.0
    # Long steps at a tiny residual are still placing some tiny probability.
    while point.residual > (SOLVED if length < 1e-4 or not dual.dense else SOLVED / 100):
        # Levenberg's ridge holds a step near `reach`, and makes redundant rows harmless.
        step = _newton_step(point, ridge=np.abs(point.gradient).max() / (4 * reach))
        better, share = _line_search(point, step)
        if share == 0 or ACCEPTED >= point.residual < better.residual / 0.7:
            return
        length = share * np.abs(step).max()
        reach = max(reach, 3 * length) if share == 1 else length
        point = better
        yield point


def _first_guess(origin: Point) -> Point:
    """The multipliers that would be exact if no two conditionals interacted, if they help."""
    guess = origin.moved(-origin.residuals)
    return guess if guess.distribution.log_z <= origin.distribution.log_z else origin


def _newton_step(point: Point, ridge: float) -> Floats:
    if not point.dual.dense:
        return _conjugate_gradients(point, ridge)
    damping = ridge + 1e-15 * np.abs(point.hessian.diagonal())
    return np.asarray(np.linalg.solve(point.hessian + np.diag(damping), -point.gradient), float)


def _conjugate_gradients(point: Point, ridge: float) -> Floats:
    """The Newton step from Hessian-vector products alone, the more exactly the nearer the end."""
    scales = np.exp(point.log_scales - point.log_scales.max())
    diagonal = (point.shares * np.abs(point.dual.features)).sum(axis=0) + ridge
    step, remainder = np.zeros_like(scales), -point.gradient
    size = np.abs(remainder).max()
    goal = max(size * min(0.2, size**0.5), SOLVED / 8)
    direction = remainder / diagonal
    norm = scales @ (remainder * direction)
    for _ in range(min(4 * len(step), 1000)):
        image = point.curvature(direction[None])[0] + ridge * direction
        bend = scales @ (direction * image)
        if not bend > 0:
            break
        step = step + norm / bend * direction
        remainder = remainder - norm / bend * image
        if np.abs(remainder).max() <= goal:
            break
        previous, norm = norm, scales @ (remainder**2 / diagonal)
        direction = remainder / diagonal + norm / previous * direction
    return step


def _line_search(point: Point, step: Floats) -> tuple[Point, float]:
    """The first of the step, its half, its quarter ... that is an improvement, and its share."""
    for halvings in range(40):
        share = 0.5**halvings
        trial = point.moved(share * step)
        if _improves(point, trial):
            return trial, share
        if point.residual <= ACCEPTED and halvings:
            break
    return point, 0.0


def _improves(point: Point, trial: Point) -> bool:
    """Whether log Z falls enough or, where rounding hides its change, the gradient shrinks."""
    log_z = point.distribution.log_z
    scales = np.exp(point.log_scales)
    noise = 1e-14 * (1 + abs(log_z) + scales @ np.abs(point.multipliers))
    promised = scales * point.gradient @ (point.multipliers - trial.multipliers)
    fall = log_z - trial.distribution.log_z
    if not fall >= 0.1 * promised - noise or not np.isfinite(trial.residual):
        return False
    if fall > noise:
        return True
    rescaled = trial.gradient * np.exp(np.minimum(trial.log_scales - point.log_scales, 100))
    return bool(rescaled @ rescaled < point.gradient @ point.gradient)
