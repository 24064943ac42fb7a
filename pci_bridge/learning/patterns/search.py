"""The search for a short code: split patterns, undo the splits that do not pay, and delete."""

from math import log

import numpy as np

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.learning.patterns.cases import Cases
from pci_bridge.learning.patterns.fitting import (
    Fit,
    estimate,
    expect,
    improve,
    own_lengths,
)

MOST_PATTERNS = 256
_FAILURES = 3
_WORTHWHILE = 1e-4
_CANDIDATES = 32
P = dict(split=6, after=3, dele=2, tries=4, last=10)


def start(cases: Cases) -> Fit:
    """One pattern for each class."""
    members = (cases.labels == np.unique(cases.labels)[:, None]) * cases.counts
    counts = (members.astype(np.float32) @ cases.indicators).astype(float)
    return improve(cases, counts, cases.normalised(counts.sum(axis=0)[: cases.values] + 0.5), 3)


def search(fit: Fit, rng: np.random.Generator) -> Fit:
    failures = 0
    while failures < _FAILURES and len(fit.patterns) < MOST_PATTERNS:
        trial = split(fit, rng, failures)
        trial = trial and prune(trial)
        if trial and trial.length < fit.length * (1 - _WORTHWHILE):
            fit = trial
        else:
            failures += 1
    return prune(improve(fit.cases, fit.counts, fit.patterns.background, P["last"]))


def split(fit: Fit, rng: np.random.Generator, failures: int) -> Fit | None:
    cases, background = fit.cases, fit.patterns.background
    scores = split_scores(fit)
    if failures:
        scores *= rng.random(scores.shape)
    best = scores.max(axis=1)
    chosen = np.argsort(-best, kind="stable")[: min(np.count_nonzero(best > 2), MOST_PATTERNS - len(best))]
    if not len(chosen):
        return None
    holders = cases.indicators[:, scores[chosen].argmax(axis=1)].T
    taken = (fit.shares[chosen] * holders * cases.counts.astype(np.float32)) @ cases.indicators
    counts = np.vstack([fit.counts, taken])
    counts[chosen] = np.maximum(counts[chosen] - taken, 0)
    for _ in range(P["split"]):
        counts[:, cases.values:] += 1e-6 * (fit.patterns.labels[np.r_[:len(best), chosen]][:, None] == np.arange(cases.classes))
        trial = expect(cases, estimate(cases, counts, background))
        counts = trial.counts
    twins = len(best) + np.arange(len(chosen))
    undone = merge_costs(trial, chosen, twins) < 0
    if undone.all():
        return None
    counts[chosen[undone]] += counts[twins[undone]]
    return improve(cases, np.delete(counts, twins[undone], axis=0), background, P["after"])


def split_scores(fit: Fit) -> Floats:
    """For each pattern and value: Σ over the other slots of max(0, n·I − (r − 1) / 2)."""
    cases = fit.cases
    owners, weights = fit.shares.argmax(axis=0), cases.counts.astype(np.float32)
    scores = np.zeros((len(fit.patterns), cases.values))
    member = cases._membership.astype(np.float32)
    for pattern in np.unique(owners):
        own = np.flatnonzero(owners == pattern)
        rows = cases.indicators[own, : cases.values]
        counts, total = weights[own] @ rows, weights[own].sum()
        evenness = np.minimum(counts, total - counts)
        evenness[cases.starts[cases.sizes == 2]] = 0
        tried = np.argsort(-evenness, kind="stable")[: min(P.get("cand", 64), np.count_nonzero(evenness >= 1))]
        both = (rows[:, tried].T * weights[own]) @ rows
        cells = (_n_log_n(both) + _n_log_n(counts - both) - _n_log_n(counts)) @ member
        margins = _n_log_n(total) - _n_log_n(counts[tried]) - _n_log_n(total - counts[tried])
        gains = np.maximum(cells + margins[:, None] - ((counts > 0) @ member - 1) / 2, 0)
        gains[np.arange(len(tried)), cases.slot_of[tried]] = 0
        scores[pattern, tried] = gains.sum(axis=1)
    return scores


def _n_log_n(counts):
    return counts * np.log(np.maximum(counts, 1e-30))


def merge_costs(fit: Fit, first: Ints, second: Ints) -> Floats:
    """At most this is added to L by merging each of `first` with its partner in `second`."""
    cases = fit.cases
    counts = np.vstack([fit.counts[first], fit.counts[second], fit.counts[first] + fit.counts[second]])
    patterns = estimate(cases, counts, fit.patterns.background)
    lengths = own_lengths(cases, patterns) - _n_log_n(patterns.rows)
    lengths -= (counts[:, : cases.values] * np.log(patterns.tables)).sum(axis=1)
    one, other, merged = lengths.reshape(3, -1)
    a, b = fit.shares[first], fit.shares[second]
    doubt = (_n_log_n(a + b) - _n_log_n(a) - _n_log_n(b)) @ cases.counts.astype(np.float32)
    return merged - one - other + doubt + log(len(fit.patterns))


def deletion_costs(fit: Fit) -> Floats:
    cases, patterns = fit.cases, fit.patterns
    lost = -np.log(np.maximum(1 - fit.shares, 1e-7)) @ cases.counts.astype(np.float32)
    freed = cases.total * np.log(np.maximum(1 - patterns.rows / cases.total, 1e-300))
    costs = lost + freed - own_lengths(cases, patterns) + log(len(patterns))
    for label in np.unique(patterns.labels):
        own = np.flatnonzero(patterns.labels == label)
        costs[own[costs[own].argmax()]] = np.inf
    return costs


def prune(fit: Fit) -> Fit:
    for _ in range(P["tries"]):
        costs = deletion_costs(fit)
        count = max(1, min(np.count_nonzero(costs < 0), len(costs) // 8))
        if costs.min() == np.inf:
            break
        rest = expect(fit.cases, fit.patterns.take(np.sort(np.argsort(costs, kind="stable")[count:])))
        trial = improve(fit.cases, rest.counts, fit.patterns.background, P["dele"])
        if trial.length >= fit.length:
            break
        fit = trial
    return fit
