"""The fitter: damped Newton steps on the convex log Z(λ)."""

from collections.abc import Callable, Iterator

import numpy as np

from pci_bridge.factors.arrays import Floats
from pci_bridge.maxent.dual import Point

SOLVED = 1e-13
"""The residual at which the steps end."""
ACCEPTED = 1e-9
"""The largest residual that may be put down to rounding, once steps no longer lower it."""


def descend(point: Point, bounded: bool = False) -> Iterator[Point]:
    """This point and ever better ones, until the conditionals are met or rounding stops gains.

    If the minimum is known to be `bounded`, so that no weight runs away, steps may be stretched.
    """
    yield point
    if point.residual > SOLVED and not point.multipliers.any():
        point = _first_guess(point)
        yield point
    reach, length = 4.0, 0.0
    # Long steps at a tiny residual are still placing some tiny probability.
    while point.residual > (SOLVED / 100 if length > 1e-4 and point.dual.dense else SOLVED):
        # Levenberg's ridge holds a step near `reach`, and makes redundant rows harmless.
        step = _newton_step(point, ridge=np.abs(point.gradient).max() / (4 * reach))
        better, share = _line_search(point, step)
        if share == 0 or ACCEPTED >= point.residual < better.residual / 0.7:
            return
        if share == 1 and point.dual.dense and better.residual > 0.9 * point.residual > 1e-6:
            leap = _log_odds_step(point, better, reach)
            better = leap or (_stretched(point, better) if bounded else better)
        length = float(np.abs(better.multipliers - point.multipliers).max())
        reach = max(reach, 3 * length) if share == 1 else max(length, 1e-9)
        point = better
        yield point


def _first_guess(origin: Point) -> Point:
    """The multipliers that would be exact if no two families interacted, if they help.

    A value's weight rises by its own shortfall, less that of the values its family leaves out.
    """
    dual = origin.dual
    logs = np.array([dual.log_factors[1], origin.log_probabilities])
    left = np.array([1 - dual.family_sums(np.exp(each)) for each in logs])
    shortfalls = logs - np.log(np.where(left.min(axis=0) > 1e-12, left, 1))
    guess = origin.moved(np.where(dual.alone, -origin.residuals, shortfalls[0] - shortfalls[1]))
    return guess if guess.distribution.log_z <= origin.distribution.log_z else origin


def _log_odds_step(point: Point, rival: Point, reach: float) -> Point | None:
    """Newton's step on the residuals themselves, if it beats the step on log Z.

    That one changes a probability by a factor of about e, which is too slow on the way to e^-1000.
    """
    step = np.linalg.lstsq(point.jacobian, -point.residuals)[0]
    trial = point.moved(step / max(1, np.abs(step).max() / reach))
    rise = trial.distribution.log_z - rival.distribution.log_z
    return trial if trial.residual < 0.9 * rival.residual and rise <= _noise(rival) else None


def _stretched(point: Point, better: Point) -> Point:
    """The step, doubled for as long as log Z still slopes down, which shows even at e^-1000."""
    unmet = np.abs(point.residuals) > 1e-6
    for _ in range(40 if point.residual > 0.1 else 0):
        step = (better.multipliers - point.multipliers) * unmet
        trial = better.moved(step)
        scales = np.exp(trial.log_scales[unmet] - trial.log_scales[unmet].max())
        rise = trial.distribution.log_z - better.distribution.log_z
        if not (scales @ (trial.gradient * step)[unmet] < 0 and rise <= _noise(better)):
            break
        better = trial
    return better


def _newton_step(point: Point, ridge: float) -> Floats:
    if not point.dual.dense:
        return _conjugate_gradients(point, ridge)
    damping = ridge + 1e-15 * np.abs(point.hessian.diagonal())
    return np.asarray(np.linalg.solve(point.hessian + np.diag(damping), -point.gradient), float)


def _conjugate_gradients(point: Point, ridge: float) -> Floats:
    """The Newton step from Hessian-vector products alone, the more exactly the nearer the end."""
    scales = np.exp(point.log_scales - point.log_scales.max())
    precondition = _preconditioner(point, ridge)
    step, remainder = np.zeros(len(scales)), -point.gradient
    size = np.abs(remainder).max()
    goal = max(size * min(0.5, size**0.5), SOLVED / 8)
    direction = precondition(remainder)
    norm = scales @ (remainder * direction)
    for _ in range(min(4 * len(step), 1000)):
        image = point.curvature(direction) + ridge * direction
        bend = scales @ (direction * image)
        if not bend > 0:
            break
        step = step + norm / bend * direction
        remainder = remainder - norm / bend * image
        if np.abs(remainder).max() <= goal:
            break
        guess = precondition(remainder)
        previous, norm = norm, scales @ (remainder * guess)
        direction = guess + norm / previous * direction
    return step


def _preconditioner(point: Point, ridge: float) -> Callable[[Floats], Floats]:
    """Jacobi's, but a family's block P(A)·(diag(q) − qqᵀ) is inverted whole (Sherman, Morrison)."""
    dual = point.dual
    diagonal = (point.shares * np.abs(dual.features)).sum(axis=0) + ridge
    if dual.alone.all():
        return lambda remainder: remainder / diagonal
    q = np.exp(point.log_probabilities)
    verified = point.shares[0] / np.maximum(dual.features[0], 1e-300)  # P(AB), scaled
    own = 1 / np.where(dual.alone, diagonal, verified + ridge)
    left = np.maximum(1 - dual.family_sums(q), 0) + ridge * dual.family_sums(q * own)
    column, row = ~dual.alone * verified * own / (left + 1e-8), q * own
    return lambda remainder: own * remainder + column * dual.family_sums(row * remainder)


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
    promised = np.exp(point.log_scales) * point.gradient @ (point.multipliers - trial.multipliers)
    fall, noise = point.distribution.log_z - trial.distribution.log_z, _noise(point)
    if not fall >= 0.1 * promised - noise or not np.isfinite(trial.residual):
        return False
    if fall > noise:
        return True
    rescaled = trial.gradient * np.exp(np.minimum(trial.log_scales - point.log_scales, 100))
    return bool(rescaled @ rescaled < point.gradient @ point.gradient)


def _noise(point: Point) -> float:
    """How much of log Z may be rounding error."""
    terms = np.exp(point.log_scales) @ np.abs(point.multipliers)
    return float(1e-14 * (1 + abs(point.distribution.log_z) + terms))
