"""The lowest and highest probability that any model of the knowledge gives a query."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from pci_bridge.logic.knowledge import Query
from pci_bridge.maxent.backends.backend import Backend
from pci_bridge.maxent.backends.tree import TreeBackend
from pci_bridge.maxent.consistency import polytope, simplex
from pci_bridge.maxent.consistency.neighbours import bearing_on
from pci_bridge.maxent.consistency.simplex import Statements
from pci_bridge.maxent.solver import Problem, Solution
from sp_reasoner.base.errors import NotConverged

Extremes = tuple[Fraction, Fraction] | tuple[float, float]


def bounds(solution: Solution, query: Query) -> Extremes | None:
    """The infimum and supremum over the models where the premise can hold; None if none.

    An open query is aggregated. After an update, the knowledge is the new conditionals and what
    was already impossible.
    """
    problem = solution.problem
    stated, extra = solution.stated, []
    if problem.semantics == "grounding" and not query.constants <= problem.named:
        # An extreme model may treat the query's individuals unlike the others.
        parts = problem.parts(problem.named | query.constants)
        extra = [row for rows in parts for row in rows if row.interval.graded]
        stated = {at: row.interval for at, row in enumerate(extra, len(problem.rows))}
    backend = problem.backend(solution.proofs, [*extra, query])
    asked = len(problem.rows) + len(extra)
    if np.isneginf(backend.weigh(np.zeros((2, asked + 1))).log_counts[:, asked]).all():
        return None
    if len(stated) > simplex.EXACT_ROWS:
        stated = _bearing(problem, stated, query)
    for interval in _attempts(backend, stated, asked):
        if interval is not None:
            return interval
    text = f"not converged: the bounds of {query} are lost in rounding error"
    raise NotConverged(text, "its premise may be too improbable", query.place)


def _bearing(problem: Problem, stated: Statements, query: Query) -> Statements:
    """Without the rows that cannot matter. What is left is often few enough to solve exactly."""
    signature, size = problem.knowledge.signature, len(problem.rows)
    if signature.sorts or problem.earlier:
        return stated
    kept = bearing_on(size, [*problem.rows, query], range(size), signature)
    return {row: stated[row] for row in sorted(kept) if row in stated}


def _attempts(backend: Backend, stated: Statements, asked: int) -> Iterator[Extremes | None]:
    """The quicker linear program, then the other."""
    few = len(stated) <= simplex.EXACT_ROWS
    if few or not isinstance(backend, TreeBackend):
        yield simplex.extremes(backend, asked + 1, stated, asked)
    if isinstance(backend, TreeBackend) and stated:
        yield polytope.extremes(backend, stated, asked)
        if not few and simplex.affordable(stated):
            yield simplex.extremes(backend, asked + 1, stated, asked)
