"""The fitter on samples: draw one, fit as far as it can be trusted, and draw again from there.

A sample that meets the conditionals after only a slight reweighting ends the fit (Geyer and
Thompson's Monte Carlo maximum likelihood). That is no proof that the knowledge is consistent.
"""

from itertools import islice

import numpy as np
from attrs import evolve

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.grounding import count_instances
from pci_bridge.logic.tables import Truths
from pci_bridge.maxent.backends.sampling.chains import Chains
from pci_bridge.maxent.backends.sampling.sample import Reweighted, Sample
from pci_bridge.maxent.fit.dual import Point, dual_of
from pci_bridge.maxent.fit.newton import descend
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import NotConverged

WORTH = 30_000
"""The independent worlds that the last sample should be worth."""
_FIRST_WORTH, _MOST_WORTH, _WORLDS_A_ROW = 2000, 16 * WORTH, (8, 30)
_TRUSTED, _SLIGHT = 0.2, 0.7
"""The share of a sample's worth that reweighting must leave: for a step, and for the answer."""
_MET = 5e-6
_SIGHTINGS = 25
"""A weight is fitted once so many worlds verify its row, and as many falsify it."""
_ROUNDS, _STEPS, _MOST_UNSEEN = 80, 12, 12


def fit_by_sampling(problem: Problem, chains: Chains, prior: Floats) -> Point:
    """The fitted point, whose backend is the last sample; or `NotConverged`."""
    rows, signature = problem.rows, problem.knowledge.signature
    stated = {
        at: each for at, each in problem.stated.items() if count_instances(rows[at], signature)
    }
    least, enough = (len(stated) * each for each in _WORLDS_A_ROW)
    worth, enough = max(_FIRST_WORTH, least), max(WORTH, enough)
    multipliers, weights, unseen = np.zeros(len(rows)), prior, 0
    for _ in range(_ROUNDS):
        sample = chains.draw(weights, worth)
        whole = Point(evolve(dual_of(sample, rows, stated), prior=prior), multipliers[[*stated]])
        wanting = _wanting(sample, whole)
        scarce = whole.dual.rows[wanting.any(axis=0)].tolist()
        seen = {
            at: each
            for at, each in stated.items()
            if np.isfinite(sample.own.log_counts[:, at]).all()
        }
        others = whole.weights.copy()
        others[:, [*seen]] = prior[:, [*seen]]
        point = _trusted(
            Point(evolve(dual_of(sample, rows, seen), prior=others), multipliers[[*seen]])
        )
        multipliers[[*seen]] = point.multipliers
        settled = point.residual <= _MET and _kept_share(point) >= _SLIGHT
        if settled and not scarce and worth >= enough:
            return point
        blind = ~np.isin(whole.dual.rows, [*seen])
        multipliers[[*stated]] += blind * np.subtract(*wanting.astype(float))
        weights = evolve(whole, multipliers=multipliers[[*stated]]).weights
        culprit = (
            scarce[0]
            if scarce
            else point.dual.rows[np.abs(point.residuals).argmax()]
            if seen
            else 0
        )
        unseen += bool(scarce) and (settled or blind.any())
        if unseen > _MOST_UNSEEN or (settled and scarce and worth >= _MOST_WORTH):
            break
        if settled or _kept_share(point) >= _SLIGHT:
            worth = (
                enough
                if worth < enough
                else min(worth * (4 if scarce else 1), max(_MOST_WORTH, worth))
            )
    text = f"not converged: sampling cannot meet {rows[culprit]}"
    hint = "its cases may be too rare to be drawn, or it may clash with other conditionals"
    raise NotConverged(text, hint, rows[culprit].place)


def _wanting(sample: Sample, point: Point) -> Truths:
    """As (2, rows): where too few worlds verify, or falsify, a row that needs them."""
    valid = np.isfinite(sample.log_weights)
    sightings = np.count_nonzero(sample.counts if valid.all() else sample.counts[valid], axis=0)
    few = sightings.reshape(2, -1)[:, point.dual.rows] < _SIGHTINGS
    ends = point.dual.log_ends
    dispensable = np.isneginf([ends[0, 1], ends[1, 0]]) & (point.multipliers == 0) & ~few[::-1]
    return np.asarray(few & ~dispensable)


def _trusted(start: Point) -> Point:
    """The fitter's last point at which the sample still tells enough."""
    last = start
    for point in islice(descend(start), _STEPS):
        if _kept_share(point) < _TRUSTED:
            step = point.multipliers - last.multipliers
            while _kept_share(point) < _TRUSTED:
                point = evolve(last, multipliers=last.multipliers + (step := 0.7 * step))
            return point
        last = point
        if point.residual <= _MET:
            break
    return last


def _kept_share(point: Point) -> float:
    assert isinstance(point.distribution, Reweighted)
    return point.distribution.size / point.distribution.sample.own.size
