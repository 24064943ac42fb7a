"""Find the worlds that several conditionals together make impossible.

Weights under which the best world scores 0, and whose expected score the conditionals fix at 0,
prove that every world below 0 is impossible. Such a *proof* is checked in exact integers.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import lcm

import numpy as np

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.tables import Truths
from pci_bridge.maxent.dual import Point
from pci_bridge.maxent.polytope import separating_multipliers
from pci_bridge.maxent.simplex import (
    EXACT_ROWS,
    Integers,
    Statements,
    affordable,
    as_floats,
    best_score,
    separating_weights,
)
from pci_bridge.maxent.tree import TreeBackend
from sp_reasoner.errors import NotConverged

NEAR = 1e-7
"""The residual from which Newton's last steps are watched."""


def rules_out_zeros(near: Point, last: Point) -> bool:
    """Whether the end of a fit shows that some model is positive on every remaining world.

    While a forced zero remains, each Newton step divides its probability, and the residual, by
    about e. Steps that end the fit and lower no world's score by 1/2 leave no such zero, unless it
    was already lost in rounding. That shows as a singular Hessian.
    """
    if last.residual > 1e-11:
        return False
    if 0 < len(last.multipliers) <= EXACT_ROWS and last.dual.dense and _singular(last.hessian):
        return False
    change = last.weights - near.weights
    return near is last or bool((change * last.dual.backend.heaviest(-change)).sum() > -0.5)


def _singular(hessian: Floats) -> bool:
    """Scaling the rows keeps the eigenvalues real, and the geometric mean restores symmetry."""
    symmetric = np.sign(hessian) * np.sqrt(np.abs(hessian * hessian.T))
    values = np.linalg.eigvalsh(symmetric)
    return bool(values[0] < 1e-8 * max(1, values[-1]))


def one_sided_proof(possible: Truths, stated: Statements) -> Integers | None:
    """A conditional that no world verifies cannot be falsified either, and the reverse."""
    weights = np.zeros(possible.shape, int)
    rows = list(stated)
    weights[:, rows] -= possible[:, rows] & ~possible[::-1, rows]
    return weights.astype(object) if weights.any() else None


def repeated_row(point: Point, proof: Integers) -> int | None:
    """A row that follows from the others but for rounding, if that is all that a proof shows.

    Three values that each have the probability 0.3333333333333333 are no contradiction. Such a
    proof's terms cancel to 6 digits in every world, and to 13 in the mean near the solution.
    """
    if best_score(point.dual.backend, -(10**6) * proof - np.abs(proof)) > 0:
        return None
    log_counts = np.where(proof != 0, point.distribution.log_counts, -np.inf)
    terms = as_floats(proof) * np.exp(log_counts - log_counts.max())
    if abs(terms.sum()) > 1e-13 * np.abs(terms).sum():
        return None
    return int(np.argmax(np.abs(terms).sum(axis=0)))


def find_proof(
    rules: Sequence[Query], stated: Statements, before: Point, last: Point
) -> Integers | None:
    """A proof of further zeros, or None if there are none, after a fit that left a doubt.

    Among many rows, those whose multipliers kept moving from `before` to `last` are tried first.
    """
    backend = last.dual.backend
    if len(stated) <= EXACT_ROWS or not isinstance(backend, TreeBackend):
        return separating_weights(backend, len(rules), stated)
    movement = np.abs(last.multipliers - before.multipliers)
    suspects = last.dual.rows[movement > 0.02 * movement.max()].tolist()
    proofs = [
        separating_weights(backend, len(rules), {row: stated[row] for row in group})
        for group in _groups(rules, suspects)
        if len(group) <= EXACT_ROWS
    ]
    if found := [_normalised(proof) for proof in proofs if proof is not None]:
        return _whole(np.sum(found, axis=0))
    runaway = _weights(len(rules), stated, [Fraction(float(each)) for each in last.multipliers])
    if 10**9 * best_score(backend, runaway) < -np.abs(runaway).max():
        return runaway  # every world is well below 0
    multipliers = separating_multipliers(backend, stated)
    return None if multipliers is None else _confirm(backend, stated, multipliers)


def _confirm(backend: TreeBackend, stated: Statements, multipliers: Floats) -> Integers | None:
    """Turn HiGHS's verdict into a proof, or refute it, on the rows that it rests on."""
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
    for (row, probability), multiplier in zip(stated.items(), multipliers, strict=True):
        weights[:, row] = multiplier * (1 - probability), -multiplier * probability
    return _whole(weights)


def _groups(rules: Sequence[Query], rows: Sequence[int]) -> Iterator[list[int]]:
    """The rows as one group if they are few, else in groups that share no atom."""
    if 0 < len(rows) <= EXACT_ROWS:
        yield list(rows)
        return
    holders: dict[object, list[int]] = {}
    for row in rows:
        for atom in rules[row].atoms:
            holders.setdefault(atom, []).append(row)
    seen = set[int]()
    for first in rows:
        group = [] if first in seen else [first]
        seen.add(first)
        for row in group:
            linked = {each for atom in rules[row].atoms for each in holders.pop(atom, ())} - seen
            seen |= linked
            group += sorted(linked)
        if group:
            yield group


def _normalised(weights: Integers) -> Integers:
    """Proofs that are added up must be of like size, or rounding would hide some."""
    return np.asarray(weights * Fraction(1, 1 << int(np.abs(weights).max()).bit_length()))


def _whole(fractions: Integers) -> Integers:
    """The same direction in integers."""
    scale = lcm(*(each.denominator for each in fractions.flat))
    return np.array([int(each * scale) for each in fractions.flat], object).reshape(fractions.shape)
