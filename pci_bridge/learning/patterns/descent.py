"""Minimise a smooth function plus Σ price·|x|, by orthant-wise L-BFGS (Andrew and Gao 2007).

SciPy has no form of it, and takes longer to load than a small table takes to learn.
"""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from pci_bridge.factors.arrays import Floats

_MEMORY = 5
_HALVINGS = 20


def minimise(
    smooth: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    prices: Floats,
    steps: int,
    tolerance: float,
) -> Floats:
    """`smooth` gives a value and its gradient. Stop when a step gains under `tolerance`.

    >>> bowl = lambda x: (float((x - 2) @ (x - 2)) / 2, x - 2)
    >>> minimise(bowl, np.zeros(3), np.array([0, 0.5, 3]), 20, 1e-12).round(6).tolist()
    [2.0, 1.5, 0.0]
    """
    point, history, priced = start, deque[tuple[Floats, Floats, float]](maxlen=_MEMORY), prices > 0
    value, gradient = smooth(point)
    value += float(prices @ np.abs(point))
    for _ in range(steps):
        slope = gradient + np.where(
            point == 0, -np.clip(gradient, -prices, prices), prices * np.sign(point)
        )
        free = (point != 0) | (slope != 0)
        direction = -_newton(slope, history) * free
        orthant = np.where(point == 0, -slope, point) * priced
        for _ in range(_HALVINGS):
            moved = point + direction
            moved *= moved * orthant >= 0  # a priced variable stops at 0
            reached, steepness = smooth(moved)
            reached += float(prices @ np.abs(moved))
            if reached < value:
                break
            direction /= 2
        else:
            break
        step, change = moved - point, (steepness - gradient) * free
        if (curvature := float(step @ change)) > 0:
            history.append((step, change, curvature))
        gain, point, value, gradient = value - reached, moved, reached, steepness
        if gain < tolerance and len(history) == _MEMORY:
            break
    return point


def _newton(slope: Floats, history: Sequence[tuple[Floats, Floats, float]]) -> Floats:
    """The slope times the inverse Hessian that the last few steps imply."""
    if not history:
        return slope / max(float(np.linalg.norm(slope)), 1)
    found, parts = slope.copy(), []
    for step, change, curvature in reversed(history):
        parts.append(step @ found / curvature)
        found -= parts[-1] * change
    _, change, curvature = history[-1]
    found *= curvature / (change @ change)
    for (step, change, curvature), part in zip(history, reversed(parts), strict=True):
        found += (part - change @ found / curvature) * step
    return found
