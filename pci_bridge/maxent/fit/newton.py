"""The fitter: damped Newton steps on the convex log Z(λ)."""

from collections.abc import Iterator

import numpy as np

from pci_bridge.factors.arrays import Floats
from pci_bridge.maxent.fit.curvature import newton_step
from pci_bridge.maxent.fit.dual import Point

SOLVED = 1e-13
"""The residual at which the steps end."""
ACCEPTED = 1e-9
"""The largest residual that may be put down to rounding, once steps no longer lower it."""

_FIRST_REACH, _LEAST_REACH = 4.0, 1e-9
"""About how far a step may move a multiplier. That grows after a full step, else it shrinks."""
_LONG_STEP, _SHORT_SHARE = 1e-4, 0.01
_UNMET = 1e-6
"""A residual above this is no matter of polishing."""
_SLOW, _STALLED = 0.9, 0.7
"""The share of the residual that such a step leaves: far from the end, and within `ACCEPTED`."""
_VENTURES = 30
_MOST_RESIZES = 40
"""How often one step is halved or doubled."""
_SUFFICIENT_FALL = 0.1
"""Armijo's share of the fall that the slope promises."""


def descend(point: Point, bounded: bool = False) -> Iterator[Point]:
    """This point and ever better ones, until the conditionals are met or rounding stops gains.

    If the minimum is known to be `bounded`, so that no weight runs away, steps may be stretched.
    """
    yield point
    if point.residual > SOLVED and not point.multipliers.any():
        point = _first_guess(point)
        yield point
    reach, length = _FIRST_REACH, 0.0
    while point.residual > _goal(point, length):
        # Levenberg's ridge holds a step near `reach`, and makes redundant rows harmless.
        step = newton_step(point, damping=np.abs(point.gradient).max() / (4 * reach))
        better, share = _line_search(point, step)
        slow = point.dual.dense and better.residual > _SLOW * point.residual
        if share < _SHORT_SHARE or (slow and (bounded or share == 1)):
            if leap := _log_odds_step(point, better, reach, bounded):
                better, share = leap, 1
            elif bounded and share == 1:
                better = _stretched(point, better)
        stalled = point.residual <= ACCEPTED and better.residual > _STALLED * point.residual
        if share == 0 or stalled:
            return
        length = _length(point, better.multipliers - point.multipliers)
        reach = max(reach, 3 * length) if share == 1 else max(length, _LEAST_REACH)
        point = better
        yield point


def _length(point: Point, step: Floats) -> float:
    return float(np.abs(step / point.dual.strides).max())


def _goal(point: Point, last_length: float) -> float:
    """Long steps at a tiny residual are still placing some tiny probability, so they go on."""
    return SOLVED / 100 if last_length > _LONG_STEP and point.dual.dense else SOLVED


def _first_guess(origin: Point) -> Point:
    """The multipliers that would be exact if no two families interacted, if they help.

    A value's weight rises by its own shortfall, less that of the values its family leaves out.
    """
    dual = origin.dual
    logs = np.array([dual.log_ends[0, 1], origin.log_probabilities])  # as stated, and as they are
    left_out = np.array([1 - dual.family_sums(np.exp(each)) for each in logs])
    incomplete = left_out.min(axis=0) > 1e-12
    stated, current = logs - np.log(np.where(incomplete, left_out, 1))
    guess = origin.moved(np.where(dual.alone, -origin.residuals, stated - current))
    return guess if guess.distribution.log_z <= origin.distribution.log_z else origin


def _log_odds_step(point: Point, rival: Point, reach: float, bounded: bool) -> Point | None:
    """Newton's step on the residuals themselves, if it beats the step on log Z.

    That one changes a probability by a factor of about e, which is too slow on the way to e^-1000,
    and down a chain of ever less likely premises it grows without bound. Where the Jacobian is
    too dear, each residual is taken to move with its own multiplier alone.
    """
    if point.residual <= _UNMET:
        return None
    step = _cancelling(point) if point.dual.dense else -point.residuals
    shortening = max(1, _length(point, step) / reach)
    for divisor in dict.fromkeys([shortening, 1] if bounded else [shortening]):
        trial = point.moved(step / divisor)
        if trial.residual < _SLOW * rival.residual and _no_higher(trial, rival):
            return trial
    return None


def _cancelling(point: Point, columns: Floats | float = 1.0) -> Floats:
    """The step that would leave no residual, if they were linear. `columns` are its units."""
    jacobian = point.jacobian * columns
    sizes = np.abs(jacobian).max(axis=1).clip(1)  # a row of size n² would hide the others
    step = np.linalg.lstsq(jacobian / sizes[:, None], -point.residuals / sizes)[0]
    return np.asarray(columns * step)


def ventured(point: Point) -> Point:
    """The best point on a run of full steps on the residuals, each taken even if it is worse.

    In a narrow valley that bends, a step along it lands on its wall, and only the next one gains.
    """
    best = point
    for _ in range(_VENTURES):
        point = point.moved(_cancelling(point, 1 / np.abs(point.jacobian).max(axis=0).clip(1)))
        if not np.isfinite(point.residual) or best.residual <= SOLVED:
            break
        best = min(best, point, key=lambda each: each.residual)
    return best


def _stretched(point: Point, better: Point) -> Point:
    """The step, doubled for as long as log Z still slopes down, which shows even at e^-1000."""
    if point.residual <= 0.1:  # Newton's own steps converge quickly from here
        return better
    unmet = np.abs(point.residuals) > _UNMET
    for _ in range(_MOST_RESIZES):
        step = (better.multipliers - point.multipliers) * unmet
        trial = better.moved(step)
        scales = np.exp(trial.log_scales[unmet] - trial.log_scales[unmet].max())
        downhill = scales @ (trial.gradient * step)[unmet] < 0
        if not (downhill and _no_higher(trial, better)):
            break
        better = trial
    return better


def _line_search(point: Point, step: Floats) -> tuple[Point, float]:
    """The first of the step, its half, its quarter ... that is an improvement, and its share."""
    for halvings in range(_MOST_RESIZES):
        share = 0.5**halvings
        trial = point.moved(share * step)
        if _improves(point, trial):
            return trial, share
        if point.residual <= ACCEPTED and halvings:  # only rounding is left
            break
    return point, 0.0


def _improves(point: Point, trial: Point) -> bool:
    """Whether log Z falls enough or, where rounding hides its change, the gradient shrinks."""
    promised = np.exp(point.log_scales) * point.gradient @ (point.multipliers - trial.multipliers)
    fall, noise = point.distribution.log_z - trial.distribution.log_z, _noise(point)
    if not fall >= _SUFFICIENT_FALL * promised - noise or not np.isfinite(trial.residual):
        return False
    if fall > noise:
        return True
    rescaled = trial.gradient * np.exp(np.minimum(trial.log_scales - point.log_scales, 100))
    return bool(rescaled @ rescaled < point.gradient @ point.gradient)


def _no_higher(trial: Point, rival: Point) -> bool:
    return trial.distribution.log_z - rival.distribution.log_z <= _noise(rival)


def _noise(point: Point) -> float:
    """How much of log Z may be rounding error."""
    terms = np.exp(point.log_scales) @ np.abs(point.multipliers)
    precision = 1e-7 if point.dual.backend.method == "sampling" else 1e-14  # it sums in singles
    return float(precision * (1 + abs(point.distribution.log_z) + terms))
