"""A starting point for the fitter on a large domain.

Among n individuals the model may be a mixture of very different populations, such as "nobody has a
cold" and "most have". log Z then has a crease about 1/n² wide, across which Newton's steps zigzag.
And a conditional with n instances may need a multiplier of size n to stand up to one with n².
At a temperature of n² all is smooth, and the minimum moves nearly in a straight line as the
temperature falls, so each fit predicts the next.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from attrs import evolve

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.grounding import count_instances
from pci_bridge.maxent.backends.backend import Backend
from pci_bridge.maxent.backends.lifted.counter import LiftedCounter
from pci_bridge.maxent.fit.dual import Dual, Point
from pci_bridge.maxent.fit.newton import ACCEPTED, descend, ventured
from sp_reasoner.base.jobs import Progress

_COOLING, _COOLEST = 4, 16
_FEW = 20
"""Up to this many individuals, Newton's steps need no help."""
_CLOSE = 1e-4
_STEPS = 60
EPSILON = float(np.finfo(np.longdouble).eps)
"""1e-19 where NumPy's long double is extended, as on x86 Linux; 2e-16 where it is only a double."""
_ROUNDINGS, _WORST = 256, 4e-5


def annealed(point: Point, progress: Progress | None) -> Point:
    """A point near the minimum, which must exist; or this one, if cooling does not find it."""
    dual, counter = point.dual, point.dual.backend
    if not isinstance(counter, LiftedCounter) or counter.crowd <= _FEW or point.residual <= _CLOSE:
        return point
    census = counter.plan.census
    sizes = np.array([float(count_instances(census.rows[r], census.signature)) for r in dual.rows])
    temperatures = [_COOLEST]
    while temperatures[-1] < sizes.max():
        temperatures.append(_COOLING * temperatures[-1])
    path: list[tuple[int, Floats]] = []
    for done, temperature in enumerate(reversed(temperatures)):
        if progress:
            progress(done, len(temperatures) + 1)
        strides = np.maximum(temperature / sizes, 1)
        warm = evolve(dual, backend=counter.blurred(temperature), strides=strides)
        start = _predicted(warm, path, temperature)
        if np.isneginf(start.distribution.log_counts[:, dual.rows]).any():  # the sample lacks it
            continue
        if (fit := _descended(start, _CLOSE)).residual <= _CLOSE:
            path.append((temperature, fit.multipliers))
    end = _descended(_predicted(dual, path, 1), max(ACCEPTED, rounding_floor(counter)))
    return end if end.distribution.log_z <= point.distribution.log_z else point


def _predicted(dual: Dual, path: Sequence[tuple[int, Floats]], temperature: int) -> Point:
    """On the line through the last two minima."""
    if len(path) < 2:
        return Point(dual, path[0][1]) if path else dual.origin
    (hotter, before), (hot, last) = path[-2:]
    guess = last + (last - before) * (hot - temperature) / (hotter - hot)
    return Point(dual, np.where(dual.ranged & (guess * last <= 0), 0, guess))


def _descended(start: Point, goal: float) -> Point:
    """The first point whose residual is within the goal, or else the nearest to be trusted."""
    for point in islice(descend(start, bounded=True), _STEPS):
        if point.residual <= goal:
            return point
    bold = ventured(point) if point.dual.dense else point
    return bold if bold.residual <= _CLOSE else point


def rounding_floor(backend: Backend) -> float:
    """The residual that rounding alone can leave: the n² pairs share one rounded score.

    It is capped, so that no probability is accepted that may be off by more than 1e-5.
    """
    if not isinstance(backend, LiftedCounter):
        return 0.0
    return min(_ROUNDINGS * backend.crowd**2 * EPSILON, _WORST)


def rounding_error(point: Point) -> float:
    """About how far a fitted probability may be off: what is unmet, and what the last digits of
    the multipliers decide. That matters only among very many individuals."""
    counter = point.dual.backend
    if not isinstance(counter, LiftedCounter) or rounding_floor(counter) <= ACCEPTED:
        return 0.0
    if not point.dual.dense:
        return rounding_floor(counter)
    decided = np.abs(point.jacobian) @ np.abs(point.multipliers) * EPSILON
    # Pairs that have joined one individual's weight make it n large, and it is used n times.
    joined = any(len(b.sorts) == 2 and len(b.sides) == 1 for b in counter.plan.census.blocks)
    of_query = joined * counter.crowd**2 * EPSILON / 4
    return float(point.residual + 4 * decided.max(initial=0) + of_query) / 2


def domain_hint(backend: Backend) -> str | None:
    """A hint for a failed fit, if the domain is so large that its size can be the cause."""
    if not isinstance(backend, LiftedCounter) or backend.crowd <= _FEW:
        return None
    if rounding_floor(backend) < _WORST:
        return "its weights grow with the domain, so try a smaller one"
    size = int(float(f"{(_WORST / _ROUNDINGS / EPSILON) ** 0.5:.1g}"))
    if np.finfo(float).eps > EPSILON:
        return f"even extended precision is too coarse here: use about {size:,} individuals"
    return (
        "this fit needs extended precision, and long double is only a double on this machine:"
        f" use about {size:,} individuals, or x86 Linux"
    )
