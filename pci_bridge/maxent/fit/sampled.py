"""The fitter on samples: draw one, fit as far as it can be trusted, and draw again from there.

A sample that meets the conditionals after only a slight reweighting ends the fit (Geyer and
Thompson's Monte Carlo maximum likelihood). That is no proof that the knowledge is consistent.
"""

from itertools import islice

import numpy as np
from attrs import evolve

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.logic.grounding import count_instances
from pci_bridge.logic.tables import Truths
from pci_bridge.maxent.backends.sampling.chains import Chains
from pci_bridge.maxent.backends.sampling.sample import Reweighted
from pci_bridge.maxent.fit.dual import Dual, Point, dual_of
from pci_bridge.maxent.fit.newton import descend
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import NotConverged

WORTH = 30_000
"""The independent worlds that the last sample should be worth."""
_FIRST_WORTH, _MOST_WORTH = 2000, 16 * WORTH
_FIRST_WORLDS_A_ROW, _WORLDS_A_ROW = 8, 30
_TRUSTED, _SLIGHT = 0.2, 0.7
"""The share of a sample's worth that reweighting must leave: for a step, and for the answer."""
_ROUGH, _MET = 0.02, 5e-6
_SIGHTINGS = 25
"""A weight is fitted once so many worlds verify its row, and as many falsify it."""
_ROUNDS, _STEPS, _MOST_FAILURES = 80, 25, 10


def fit_by_sampling(problem: Problem, chains: Chains, prior: Floats) -> Point:
    """The fitted point, whose backend is the last sample; or `NotConverged`."""
    rows, signature = problem.rows, problem.knowledge.signature
    stated = {at: d for at, d in problem.stated.items() if count_instances(rows[at], signature)}
    worth = max(_FIRST_WORTH, _FIRST_WORLDS_A_ROW * len(stated))
    enough = max(WORTH, _WORLDS_A_ROW * len(stated))
    multipliers, weights, failures, met = np.zeros(len(stated)), prior, 0, False
    for _ in range(_ROUNDS):
        sample = chains.draw(weights, worth)
        dual = evolve(dual_of(sample, rows, stated), prior=prior)
        sightings = sample.sightings[:, dual.rows]
        wanting, seen = (
            _wanting(sightings, Point(dual, multipliers)),
            np.asarray(sightings.all(axis=0)),
        )
        goal = _MET if worth >= enough else _ROUGH
        point = _trusted(_only(seen, Point(dual, multipliers)), goal)
        slight, met_before, met = _kept_share(point) >= _SLIGHT, met, point.residual <= goal
        if slight and met and worth >= enough and not wanting.any():
            return point
        # A row that cannot be fitted yet is pushed towards the side that was not seen.
        multipliers = multipliers + np.subtract(*wanting, dtype=float)
        multipliers[seen] = point.multipliers
        weights = Point(dual, multipliers).weights
        only_noise = slight or (met and met_before)  # so a sample of this size can tell no more
        failures += bool(wanting[:, ~seen].any() or (only_noise and worth >= enough))
        if failures > _MOST_FAILURES or (only_noise and worth >= _MOST_WORTH):
            break
        if only_noise:
            met, short = False, worth >= enough and (wanting.any() or not slight)
            worth = 4 * worth if short else max(worth, enough)
    unmet = wanting.any(axis=0).astype(float)
    unmet[seen] += np.abs(point.gradient)
    culprit = rows[dual.rows[unmet.argmax()]]
    hint = "its cases may be too rare to be drawn, or it may clash with other conditionals"
    raise NotConverged(f"not converged: sampling cannot meet {culprit}", hint, culprit.place)


def _wanting(sightings: Ints, point: Point) -> Truths:
    """As (2, rows): where too few worlds verify a row, or falsify it, and it needs them to."""
    few, (lower, upper) = sightings < _SIGHTINGS, point.dual.log_ends
    dispensable = np.isneginf([lower[1], upper[0]]) & (point.multipliers == 0) & ~few[::-1]
    return np.asarray(few & ~dispensable)


def _only(kept: Truths, point: Point) -> Point:
    """The same weights, of which only some rows' are left to fit."""
    dual, prior = point.dual, evolve(point, multipliers=point.multipliers * ~kept).weights
    rows, log_ends, families = dual.rows[kept], dual.log_ends[..., kept], dual.families[kept]
    return Point(Dual(dual.backend, prior, rows, log_ends, families), point.multipliers[kept])


def _trusted(start: Point, goal: float) -> Point:
    """The fitter's last point at which the sample still tells enough."""
    last = start
    for point in islice(descend(start), _STEPS):
        if _kept_share(point) < _TRUSTED:
            step = point.multipliers - last.multipliers
            while _kept_share(point) < _TRUSTED:
                point = evolve(last, multipliers=last.multipliers + (step := 0.7 * step))
            return point
        last = point
        if point.residual <= goal:
            break
    return last


def _kept_share(point: Point) -> float:
    assert isinstance(point.distribution, Reweighted)
    return point.distribution.size / point.distribution.sample.own.size
