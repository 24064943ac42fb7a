"""Split each pattern in two on one of its values, and undo the splits that do not pay."""

from math import log

import numpy as np

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.learning.patterns.cases import Cases, Singles
from pci_bridge.learning.patterns.fitting import Fit, estimate, expect, improve, own_lengths

_CANDIDATES = 64
"""The values of a pattern that are scored: those that divide its rows most evenly."""
_LEAST_SCORE = 2
_STEPS_APART, _STEPS_AFTER = 8, 3


def split(fit: Fit, room: int, rng: np.random.Generator | None) -> Fit | None:
    """Up to `room` more patterns, if any split pays. With `rng`, other values get their turn."""
    cases, background = fit.cases, fit.patterns.background
    scores = split_scores(fit)
    if rng:
        scores *= rng.random(scores.shape)
    best = scores.max(axis=1)
    chosen = np.argsort(-best, kind="stable")[: min(int((best > _LEAST_SCORE).sum()), room)]
    if not len(chosen):
        return None
    taken = cases.tally(fit.shares[chosen] * cases.indicators[:, scores[chosen].argmax(axis=1)].T)
    counts, twins = np.vstack([fit.counts, taken]), len(best) + np.arange(len(chosen))
    counts[chosen] = np.maximum(counts[chosen] - taken, 0)
    for _ in range(_STEPS_APART):
        apart = expect(cases, estimate(cases, counts, background))
        counts = apart.counts
    undone = merge_costs(apart, chosen, twins) < 0
    if undone.all():
        return None
    counts[chosen[undone]] += counts[twins[undone]]
    return improve(cases, np.delete(counts, twins[undone], axis=0), background, _STEPS_AFTER)


def split_scores(fit: Fit) -> Floats:
    """For each pattern and value: Σ over the other slots of max(0, n·I − (r − 1) / 2).

    I is the mutual information of the value and a slot with r values, among the n rows that the
    pattern fits best and that show both.
    """
    cases, owners = fit.cases, fit.shares.argmax(axis=0)
    scores = np.zeros((len(fit.patterns), cases.values))
    for pattern in np.flatnonzero(np.bincount(owners)):
        own = np.flatnonzero(owners == pattern)
        rows, weights = cases.indicators[own, : cases.values], cases.counts[own].astype(np.float32)
        counts = weights @ rows
        evenness = np.minimum(counts, cases.by_slot(counts)[cases.slot_of] - counts)
        evenness[cases.starts[cases.sizes == 2]] = 0  # the other value makes the same split
        tried = np.argsort(-evenness.round(2), kind="stable")[:_CANDIDATES]
        tried = tried[evenness[tried] >= 1]
        having, either = (rows[:, tried].T * weights) @ rows, counts[None]
        if len(cases.gappy):
            either = ((cases.codes[own][:, cases.slot_of[tried]] >= 0).T * weights) @ rows
        information = _spread(cases, either) - _spread(cases, having)
        information -= _spread(cases, either - having)
        gains = np.maximum(information - np.maximum(cases.by_slot(either > 0) - 1, 0) / 2, 0)
        gains[np.arange(len(tried)), cases.slot_of[tried]] = 0
        scores[pattern, tried] = gains.sum(axis=1)
    return scores


def _spread(cases: Cases, counts: Singles) -> Floats:
    """n times the entropy of each slot."""
    return _n_log_n(cases.by_slot(counts)) - cases.by_slot(_n_log_n(counts))


def merge_costs(fit: Fit, first: Ints, second: Ints) -> Floats:
    """What merging each of `first` with its partner would add to L, if no row changed hands."""
    cases, ones, others = fit.cases, fit.counts[first], fit.counts[second]
    counts = np.vstack([ones, others, ones + others])
    patterns = estimate(cases, counts, fit.patterns.background)
    lengths = own_lengths(cases, patterns) - _n_log_n(patterns.rows)
    lengths -= (counts[:, : cases.values] * np.log(patterns.tables)).sum(axis=1)
    one, other, merged = lengths.reshape(3, -1)
    a, b = fit.shares[first], fit.shares[second]
    doubt = (_n_log_n(a + b) - _n_log_n(a) - _n_log_n(b)) @ cases.counts.astype(np.float32)
    return np.asarray(merged - one - other + doubt + log(len(fit.patterns)))


def _n_log_n(counts: Floats | Singles) -> Floats:
    return np.asarray(counts * np.log(np.maximum(counts, 1e-30)))
