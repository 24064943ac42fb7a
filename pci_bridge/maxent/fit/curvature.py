"""Linear algebra with the Hessian Cov[f]: Newton's step, and directions in which it is flat."""

from collections.abc import Callable

import numpy as np

from pci_bridge.factors.arrays import Floats
from pci_bridge.maxent.fit.dual import Point

FLAT = 1e-8
"""A scaled curvature below this cannot be told from none by the end of a fit."""
_MOST_PRODUCTS = 1000
_FINEST_GOAL = 1e-14


def newton_step(point: Point, ridge: float) -> Floats:
    """Solve (Hessian + ridge)·step = −gradient; if iteratively, then roughly at first."""
    if point.dual.dense:
        damping = np.diag(ridge + 1e-15 * np.abs(point.hessian.diagonal()))  # outlasts rounding
        return np.asarray(np.linalg.solve(point.hessian + damping, -point.gradient), float)
    size = np.abs(point.gradient).max()
    goal = max(size * min(0.5, size**0.5), _FINEST_GOAL)
    return _conjugate_gradients(point, -point.gradient, ridge, goal)


def singular(point: Point) -> bool:
    """Whether the Hessian is flat in some direction.

    Scaling the rows keeps the eigenvalues real, and the geometric mean restores symmetry.
    """
    hessian = point.hessian
    values = np.linalg.eigvalsh(np.sign(hessian) * np.sqrt(np.abs(hessian * hessian.T)))
    return bool(values[0] < FLAT * max(1, values[-1]))


def flat_direction(point: Point) -> Floats:
    """The part of a random direction that the Hessian does not see; near 0 if it sees all."""
    direction = np.random.default_rng(0).uniform(-1, 1, len(point.multipliers))
    return direction - _conjugate_gradients(point, point.curvature(direction), 0, FLAT / 10)


def _conjugate_gradients(point: Point, target: Floats, ridge: float, goal: float) -> Floats:
    """Solve (Hessian + ridge)·x = target to within `goal`, from Hessian-vector products alone."""
    scales = np.exp(point.log_scales - point.log_scales.max())  # they make the Hessian symmetric
    precondition = _preconditioner(point, ridge)
    solution, remainder = np.zeros(len(scales)), target
    direction = precondition(remainder)
    norm = scales @ (remainder * direction)
    for _ in range(min(4 * len(scales), _MOST_PRODUCTS)):
        image = point.curvature(direction) + ridge * direction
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


def _preconditioner(point: Point, ridge: float) -> Callable[[Floats], Floats]:
    """Jacobi's, but a family's block P(A)·(diag(q) − qqᵀ) is inverted whole (Sherman, Morrison)."""
    dual = point.dual
    diagonal = (point.shares * np.abs(dual.features)).sum(axis=0) + ridge
    if dual.alone.all():
        return lambda remainder: remainder / diagonal
    q = np.exp(point.log_probabilities)
    verified = point.shares[0] / np.maximum(dual.features[0], 1e-300)  # P(AB), scaled
    own = 1 / np.where(dual.alone, diagonal, verified + ridge)
    unstated = np.maximum(1 - dual.family_sums(q), 0) + ridge * dual.family_sums(q * own)
    column, row = ~dual.alone * verified * own / (unstated + FLAT), q * own
    return lambda remainder: own * remainder + column * dual.family_sums(row * remainder)
