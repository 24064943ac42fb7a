"""A starting point for the fitter on a large domain.

Among n individuals the model may be a mixture of very different populations, such as "nobody has a
cold" and "most have". log Z then has a crease about 1/n wide, across which Newton's steps zigzag.
At a temperature of n the crease is smooth, and the minimum moves nearly in a straight line as the
temperature falls, so each fit predicts the next.
"""

from itertools import islice
from math import log

import numpy as np
from attrs import evolve

from pci_bridge.maxent.backends.backend import Backend
from pci_bridge.maxent.backends.lifted.counter import LiftedCounter
from pci_bridge.maxent.fit.dual import Point
from pci_bridge.maxent.fit.newton import ACCEPTED, descend

_COOLING = 4
_FEW = 200
"""Up to this many individuals, Newton's steps need no help."""
_CLOSE = 1e-4
_STEPS = 60


def annealed(point: Point) -> Point:
    """A point near the minimum, which must exist; or this one, if cooling does not find it."""
    dual, counter = point.dual, point.dual.backend
    if not isinstance(counter, LiftedCounter) or counter.crowd <= _FEW or point.residual <= _CLOSE:
        return point
    guess, hotter = dual.origin.multipliers, None
    for level in range(round(log(counter.crowd, _COOLING)), 1, -1):
        start = Point(evolve(dual, backend=counter.blurred(_COOLING**level)), guess)
        if np.isneginf(start.distribution.log_counts[:, dual.rows]).any():  # the sample lacks it
            return point
        fit = _descended(start, _CLOSE)
        # The last move is to a temperature of 1, which is two levels down.
        share = 1 / _COOLING + (level == 2) / _COOLING**2
        guess = fit.multipliers + (0 if hotter is None else share * (fit.multipliers - hotter))
        hotter = fit.multipliers
    end = _descended(Point(dual, guess), goal := max(ACCEPTED, rounding_floor(counter)))
    return end if end.residual <= goal else point


def _descended(start: Point, goal: float) -> Point:
    """The first point whose residual is within the goal, or else the last."""
    for point in islice(descend(start, bounded=True), _STEPS):
        if point.residual <= goal:
            break
    return point


def rounding_floor(backend: Backend) -> float:
    """The residual that rounding alone can leave: the n² pairs share one rounded score.

    It is capped, so that no probability is accepted that may be off by more than 1e-7.
    """
    if not isinstance(backend, LiftedCounter):
        return 0.0
    return min(backend.crowd**2 * float(np.finfo(np.longdouble).eps), 4e-7)
