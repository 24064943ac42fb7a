"""Linear algebra with the Hessian Cov[f]: Newton's step, and directions in which it is flat."""

from collections.abc import Callable

import numpy as np

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.tables import Truths
from pci_bridge.maxent.fit.dual import Point

FLAT = 1e-8
"""A scaled curvature below this cannot be told from none by the end of a fit."""
_MOST_PRODUCTS = 1000
_FINEST_GOAL = 1e-14
_MOST_ROUNDS = 6


def newton_step(point: Point, damping: float) -> Floats:
    """Solve (Hessian + ridge)·step = −gradient, for the multipliers that are free.

    Those of intervals that would pass 0 are held there, and the others are solved for again.
    """
    moving, ridge = point.free, damping / np.broadcast_to(point.dual.strides, point.free.shape)
    first = step = _solve(point, moving, -point.gradient, ridge)
    for _ in range(_MOST_ROUNDS):
        if not (crossing := moving & point.crossing(step)).any():
            break
        moving = moving & ~crossing
        step = np.where(crossing, -point.multipliers.astype(float), step)
        bent = point.hessian @ step if point.dual.dense else point.curvature(step)
        step = step + _solve(point, moving, -point.gradient - bent - ridge * step, ridge)
    if step is first:
        return step
    emptied = point.free & (~moving | point.crossing(step))
    step = np.where(emptied, -point.multipliers, step)  # exactly, in all their digits
    scales = np.exp(point.log_scales - point.log_scales[point.free].max())
    return step if scales[point.free] @ (point.gradient * step)[point.free] < 0 else first


def _solve(point: Point, moving: Truths, target: Floats, ridge: Floats) -> Floats:
    """Solve (Hessian + ridge)·x = target on some rows; if iteratively, then roughly at first."""
    if point.dual.dense:
        hessian, solution = point.hessian[np.ix_(moving, moving)], np.zeros(len(moving))
        damping = np.diag(ridge[moving] + 1e-15 * np.abs(hessian.diagonal()))  # outlasts rounding
        solution[moving] = np.linalg.solve(hessian + damping, target[moving])
        return solution
    size = np.abs(point.gradient).max()
    goal = max(size * min(0.5, size**0.5), _FINEST_GOAL)
    return _conjugate_gradients(point, moving, target, ridge, goal)


def singular(point: Point) -> bool:
    """Whether the Hessian is flat in some direction.

    Scaling the rows keeps the eigenvalues real, and the geometric mean restores symmetry.
    """
    hessian = point.hessian[np.ix_(point.free, point.free)]
    values = np.linalg.eigvalsh(np.sign(hessian) * np.sqrt(np.abs(hessian * hessian.T)))
    return bool(len(values) and values[0] < FLAT * max(1, values[-1]))


def flat_direction(point: Point) -> Floats:
    """The part of a random direction that the Hessian does not see; near 0 if it sees all."""
    direction = np.random.default_rng(0).uniform(-1, 1, len(point.free)) * point.free
    seen = _conjugate_gradients(point, point.free, point.curvature(direction), 0, FLAT / 10)
    return np.asarray(direction - seen)


def _conjugate_gradients(
    point: Point, moving: Truths, target: Floats, ridge: Floats | float, goal: float
) -> Floats:
    """Solve (Hessian + ridge)·x = target to within `goal`, from Hessian-vector products alone."""
    log_scales = np.where(moving, point.log_scales, -np.inf)
    scales = np.exp(log_scales - log_scales.max(initial=-1e300))  # they make the Hessian symmetric
    precondition = _preconditioner(point, ridge)
    solution, remainder = np.zeros(len(scales)), target * moving
    direction = precondition(remainder)
    norm = scales @ (remainder * direction)
    for _ in range(min(4 * len(scales), _MOST_PRODUCTS)):
        image = point.curvature(direction) * moving + ridge * direction
        bend = scales @ (direction * image)
        if not bend > 0:
            break
        solution = solution + norm / bend * direction
        remainder = remainder - norm / bend * image
        if np.abs(remainder).max() <= goal:
            break
        guess = precondition(remainder)
        previous, norm = norm, scales @ (remainder * guess)
        direction = guess + norm / previous * direction
    return solution


def _preconditioner(point: Point, ridge: Floats | float) -> Callable[[Floats], Floats]:
    """Jacobi's, but a family's block P(A)·(diag(q) − qqᵀ) is inverted whole (Sherman, Morrison)."""
    dual = point.dual
    diagonal = (point.shares * np.abs(point.features)).sum(axis=0) + ridge
    if dual.alone.all():
        return lambda remainder: remainder / diagonal
    q = np.exp(point.log_probabilities)
    verified = point.shares[0] / np.maximum(point.features[0], 1e-300)  # P(AB), scaled
    own = 1 / np.where(dual.alone, diagonal, verified + ridge)
    unstated = np.maximum(1 - dual.family_sums(q), 0) + ridge * dual.family_sums(q * own)
    column, row = ~dual.alone * verified * own / (unstated + FLAT), q * own
    return lambda remainder: own * remainder + column * dual.family_sums(row * remainder)
