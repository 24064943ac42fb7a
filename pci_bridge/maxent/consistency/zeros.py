"""Find the worlds that several conditionals together make impossible.

Weights under which the best world scores 0, and whose expected score the conditionals hold at 0 or
more, prove that every world below 0 is impossible. Such a *proof* is checked in exact integers.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import lcm, log

import numpy as np

from pci_bridge.logic.knowledge import Conditional, Interval
from pci_bridge.logic.tables import Truths
from pci_bridge.maxent.backends.tree import TreeBackend
from pci_bridge.maxent.consistency.neighbours import components, neighbourhoods
from pci_bridge.maxent.consistency.polytope import separating_multipliers
from pci_bridge.maxent.consistency.simplex import (
    EXACT_ROWS,
    Integers,
    Statements,
    affordable,
    as_floats,
    best_score,
    separating_weights,
)
from pci_bridge.maxent.fit.curvature import flat_direction, singular
from pci_bridge.maxent.fit.dual import Point
from pci_bridge.maxent.planner import tree_for
from sp_reasoner.base.errors import NotConverged, TooLarge

NEAR = 1e-7
"""The residual from which Newton's last steps are watched."""
MET = 1e-11
"""A fit that ends above this residual may have been stopped by a clash."""
_EQUAL = 1e-13
"""Probabilities this close, relative to their size, are taken to differ only by rounding."""
_MOVING = 0.02
"""A multiplier takes part in a movement if it has this share of the largest part."""
_SEEN = 1e-4
"""What a flat direction has below this is error in finding it."""


class Undecided(Exception):
    """The fit has converged, but worlds too faint for it to feel may still be impossible."""


def find_proof(
    rules: Sequence[Conditional], stated: Statements, before: Point, last: Point
) -> Integers | None:
    """A proof of further zeros, or None if none is found, from two late points of a fit.

    Few rows get one exact program, unless the fit leaves no doubt. Among many, the suspects are
    tried in small groups, and HiGHS comes last. It is blind to a faint zero, so a fit that was not
    yet `converged` must get `faint_proof` once it is finished.
    """
    if not stated:
        return None
    backend, done = last.dual.backend, converged(before, last)
    if len(stated) <= EXACT_ROWS:
        doubt = not done or (singular(last) if last.dual.dense else _hidden_rows(last))
        return separating_weights(backend, len(rules), stated) if doubt else None
    if done:
        return faint_proof(rules, stated, last)
    if not isinstance(backend, TreeBackend):  # lifted counting has only the exact program
        return separating_weights(backend, len(rules), stated)
    proof = _local_proof(backend, rules, stated, _moving_rows(before, last))
    proof = _runaway_proof(backend, stated, last) if proof is None else proof
    try:
        return _global_proof(backend, stated) if proof is None else proof
    except NotConverged:
        if not affordable(stated):
            raise
        return separating_weights(backend, len(rules), stated)


def faint_proof(rules: Sequence[Conditional], stated: Statements, last: Point) -> Integers | None:
    """A proof of zeros that a finished fit does not feel, None if none exist, or `Undecided`."""
    backend, suspects = last.dual.backend, {row: stated[row] for row in _hidden_rows(last)}
    if isinstance(backend, TreeBackend):
        proof = _local_proof(backend, rules, stated, list(suspects))
        if proof is not None or len(suspects) <= EXACT_ROWS:
            return proof
        with suppress(NotConverged, TooLarge):
            if (proof := _global_proof(backend, suspects)) is not None:
                return proof
    if len(suspects) > EXACT_ROWS and not affordable(suspects):
        raise Undecided
    return separating_weights(backend, len(rules), suspects) if suspects else None


def converged(before: Point, last: Point) -> bool:
    """Whether a fit ended as it does where some model is positive on every remaining world.

    While a forced zero remains, each Newton step divides its probability, and the residual, by
    about e. Last steps that lower no world's score by 1/2 leave no such zero, unless it was
    already lost in rounding. That shows as a flat direction of the Hessian.
    """
    if last.residual > MET:
        return False
    change = last.weights - before.weights
    return before is last or bool((change * last.dual.backend.heaviest(-change)).sum() > -0.5)


def _moving_rows(before: Point, last: Point) -> list[int]:
    """The rows whose multipliers were still running away."""
    movement = np.abs(last.multipliers - before.multipliers)
    return list(last.dual.rows[movement > _MOVING * movement.max()].tolist())


def _hidden_rows(point: Point) -> list[int]:
    """The rows that may force a zero, or clash, by too little for the fit to feel it.

    Along a flat direction v, v·f is the same in all likely worlds. If it differs in some world,
    that one may be impossible. If not, the rows are redundant, and harmless once they are met.
    """
    dual = point.dual
    errors = np.abs(point.residuals) * point.features[0]  # in each probability, relative to it
    if errors.max() <= _EQUAL and not _has_faint_world(point):
        return []
    direction = flat_direction(point)
    involved = np.abs(direction) > _SEEN
    if not involved.any():
        return []
    weights = point.spread(direction)
    spread = (weights * (dual.backend.heaviest(weights) - dual.backend.heaviest(-weights))).sum()
    if spread <= _SEEN and involved.sum() > EXACT_ROWS:  # a few are always worth the exact look
        if errors[involved].max() <= _EQUAL:
            return []
        involved &= errors > _MOVING * errors[involved].max()
    return list(dual.rows[involved].tolist())


def _has_faint_world(point: Point) -> bool:
    """Whether some world is so unlikely that the fit would not feel it."""
    lowest = (point.weights * point.dual.backend.heaviest(-point.weights)).sum()
    return bool(lowest - point.distribution.log_z < log(10 * MET))


def one_sided_proof(possible: Truths, stated: Statements) -> Integers | None:
    """A conditional that no world verifies cannot be falsified either, unless it allows 0; and
    the reverse, unless it allows 1."""
    weights = np.zeros(possible.shape, int)
    for row in np.flatnonzero(possible[0] != possible[1]).tolist():
        side = int(possible[1, row])
        if row in stated and (stated[row].lower > 0 if side else stated[row].upper < 1):
            weights[side, row] = -1
    return weights.astype(object) if weights.any() else None


def less_a_repeat(stated: Statements, point: Point, proof: Integers) -> Statements | None:
    """Without a row that follows from the others but for rounding, if a proof shows only that.

    Three values that each have the probability 0.3333333333333333 are no contradiction. Such a
    proof's terms cancel to 6 digits in every world, and to 13 in the mean near the solution.
    """
    if best_score(point.dual.backend, -(10**6) * proof - np.abs(proof)) > 0:
        return None  # some world scores below 0 by over a millionth of its terms
    log_counts = np.where(proof != 0, point.distribution.log_counts, -np.inf)
    terms = as_floats(proof) * np.exp(log_counts - log_counts.max())
    if abs(terms.sum()) > _EQUAL * np.abs(terms).sum():
        return None
    repeat, multipliers = np.argmax(np.abs(terms).sum(axis=0)), proof[0] - proof[1]
    return {  # the ends that the proof uses are met, and the repeat rests on that
        row: Interval(*[each[multipliers[row] < 0]] * 2) if multipliers[row] else each
        for row, each in stated.items()
        if row != repeat
    }


def _local_proof(
    backend: TreeBackend, rules: Sequence[Conditional], stated: Statements, suspects: list[int]
) -> Integers | None:
    """The sum of the proofs that small groups of the suspects give.

    A proof over a group's own atoms, with the rules of probability 0 and 1 on them, holds in the
    whole too and is far cheaper to find. It may miss what other rules forbid, or only repeat that,
    so the whole is the last resort.
    """

    def few(groups: Iterable[list[int]]) -> list[list[int]]:
        return [g for g in groups if len(g) <= EXACT_ROWS and any(row in stated for row in g)]

    def alone(group: list[int]) -> Integers | None:
        own = tree_for(backend.signature, [rules[row] for row in group], backend.memory_gb)
        fitted = {at: stated[row] for at, row in enumerate(group) if row in stated}
        return separating_weights(own, len(group), fitted)

    def in_whole(group: list[int]) -> Integers | None:
        fitted = {row: stated[row] for row in group if row in stated}
        proof = separating_weights(backend, backend.size, fitted)
        return None if proof is None else proof[:, group]

    attempts = [(few([suspects]), in_whole)]
    if len(suspects) > EXACT_ROWS:
        atoms = {atom for row in suspects for atom in rules[row].atoms}
        certain = [at for at, rule in enumerate(rules) if rule.interval.certain]
        rows = suspects + [at for at in certain if not atoms.isdisjoint(rules[at].atoms)]
        linked, unlinked = few(components(rules, rows)), few(components(rules, suspects))
        nearby = few(neighbourhoods(rules, rows))
        attempts = [(nearby, alone), (linked, alone), (unlinked, in_whole)]
    for candidates, prove in attempts:
        total = np.zeros((2, backend.size), object)
        for group in candidates:
            if (proof := prove(group)) is not None:
                total[:, group] += _normalised(proof)
        if total.any() and best_score(backend, -(total := _whole(total))) > 0:
            return total
    return None


def _runaway_proof(backend: TreeBackend, stated: Statements, last: Point) -> Integers | None:
    """The multipliers themselves, if they have put every world well below 0."""
    weights = _weights(backend.size, stated, [Fraction(float(each)) for each in last.multipliers])
    return weights if 10**9 * best_score(backend, weights) < -np.abs(weights).max() else None


def _global_proof(backend: TreeBackend, stated: Statements) -> Integers | None:
    """HiGHS's verdict, turned into a proof or refuted on the rows that it rests on."""
    multipliers = separating_multipliers(backend, stated)
    if multipliers is None:
        return None
    ratios = multipliers / np.abs(multipliers).max()
    used = {row: Fraction(ratio) for row, ratio in zip(stated, ratios, strict=True) if ratio}
    support = {row: stated[row] for row in used}
    if len(used) > EXACT_ROWS:  # the multipliers are often simple fractions
        simple = _weights(
            backend.size, support, [r.limit_denominator(10**5) for r in used.values()]
        )
        if best_score(backend, simple) <= 0 < best_score(backend, -simple):
            return simple
    if not affordable(support):
        problem = f"not converged: {len(used)} conditionals come within rounding error of a clash"
        raise NotConverged(problem, "move their probabilities apart, or state the zeros as rules")
    return separating_weights(backend, backend.size, support)


def _weights(size: int, stated: Statements, multipliers: Iterable[Fraction]) -> Integers:
    """λ·f, in integers."""
    weights = np.zeros((2, size), object)
    for (row, interval), multiplier in zip(stated.items(), multipliers, strict=True):
        probability = interval.lower if multiplier > 0 else interval.upper
        weights[:, row] = multiplier * (1 - probability), -multiplier * probability
    return _whole(weights)


def _normalised(weights: Integers) -> Integers:
    """Proofs that are added up must be of like size, or rounding would hide some."""
    return np.asarray(weights * Fraction(1, 1 << int(np.abs(weights).max()).bit_length()))


def _whole(fractions: Integers) -> Integers:
    """The same direction in integers."""
    scale = lcm(*(each.denominator for each in fractions.flat))
    return np.array([int(each * scale) for each in fractions.flat], object).reshape(fractions.shape)
