"""The search for a short code: split patterns, delete them, and join slots, while L falls."""

from math import log

import numpy as np

from pci_bridge.factors.arrays import Floats
from pci_bridge.learning.patterns.cases import Cases
from pci_bridge.learning.patterns.fitting import Fit, expect, improve, own_lengths
from pci_bridge.learning.patterns.joining import Group, join
from pci_bridge.learning.patterns.splitting import split

MOST_PATTERNS = 256
_FEW_PATTERNS = 32
"""A table that needs more is first tried with its columns joined."""
_FAILURES = 3
_GROWTH = 1.1
"""A round fails if it does not multiply the patterns by this."""
_DELETIONS = 4


def search(cases: Cases, groups: list[Group], rng: np.random.Generator) -> tuple[Fit, list[Group]]:
    """The best patterns found, and each slot's columns. With classes, no columns are joined."""
    members = cases.labels == np.flatnonzero(np.bincount(cases.labels))[:, None]
    fit = _from_counts(cases, cases.tally(members.astype(np.float32)))
    if cases.classes == 1:
        start, singles = fit, groups
        fit, groups = _join_all(grow(start, _FEW_PATTERNS, rng), singles)
        if groups is not singles:  # some of those patterns may only stand in for a join
            other, joined = _join_all(start, singles)
            other = grow(other, _FEW_PATTERNS, rng)
            if _length(other, joined) < _length(fit, groups):
                fit, groups = other, joined
        elif len(fit.patterns) < _FEW_PATTERNS:
            return _finished(fit), groups
    return _finished(grow(fit, max(MOST_PATTERNS, cases.classes), rng)), groups


def _length(fit: Fit, groups: list[Group]) -> float:
    return fit.length + sum(each.length for each in groups)


def _from_counts(cases: Cases, counts: Floats) -> Fit:
    return improve(cases, counts, cases.normalised(counts.sum(axis=0)[: cases.values] + 0.5), 5)


def _finished(fit: Fit) -> Fit:
    return prune(improve(fit.cases, fit.counts, fit.patterns.background, 10))


def grow(fit: Fit, most: int, rng: np.random.Generator) -> Fit:
    """Split and prune, until that has failed three times or there are `most` patterns."""
    failures = 0
    while failures < _FAILURES and (room := most - len(fit.patterns)) > 0:
        trial = split(fit, room, rng if failures else None)
        before = len(fit.patterns)
        if trial and (trial := prune(trial)).length < fit.length:
            fit = trial
        failures += len(fit.patterns) < before * _GROWTH
    return fit


def _join_all(fit: Fit, groups: list[Group]) -> tuple[Fit, list[Group]]:
    while joined := join(fit, groups):
        cases, fewer = joined
        trial = prune(_from_counts(cases, cases.tally(fit.shares)))
        if _length(trial, fewer) >= _length(fit, groups):
            break
        fit, groups = trial, fewer
    return fit, groups


def prune(fit: Fit) -> Fit:
    """Delete the cheapest pattern, or up to an eighth that seem to be a loss, while L falls."""
    for _ in range(_DELETIONS):
        costs = deletion_costs(fit)
        if costs.min() == np.inf:
            break
        count = max(1, min(int((costs < 0).sum()), len(costs) // 8))
        rest = expect(fit.cases, fit.patterns.take(np.sort(costs.argsort(kind="stable")[count:])))
        trial = improve(fit.cases, rest.counts, fit.patterns.background, 2)
        if trial.length >= fit.length:
            break
        fit = trial
    return fit


def deletion_costs(fit: Fit) -> Floats:
    """− Σ_rows log(1 − share) + N log(1 − π) − own + log K. A class's best pattern must stay."""
    cases, patterns = fit.cases, fit.patterns
    lost = -np.log(np.maximum(1 - fit.shares, 1e-7)) @ cases.counts.astype(np.float32)
    freed = cases.total * np.log(np.maximum(1 - patterns.rows / cases.total, 1e-30))
    costs: Floats = lost + freed - own_lengths(cases, patterns) + log(len(patterns))
    dearest = np.argsort(-costs, kind="stable")
    costs[dearest[np.unique(patterns.labels[dearest], return_index=True)[1]]] = np.inf
    return costs
