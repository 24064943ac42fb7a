"""The lowest and highest probability that any model of the knowledge gives a query."""

from fractions import Fraction

import numpy as np

from pci_bridge.logic.knowledge import Query
from pci_bridge.maxent import polytope, simplex
from pci_bridge.maxent.solver import Solution
from pci_bridge.maxent.tree import TreeBackend
from sp_reasoner.errors import NotConverged

Interval = tuple[Fraction, Fraction] | tuple[float, float]


def bounds(solution: Solution, query: Query) -> Interval | None:
    """The infimum and supremum over the models where the premise can hold; None if none.

    An open query is aggregated. After an update, the knowledge is the new conditionals and what
    was already impossible.
    """
    problem = solution.problem
    stated, extra = solution.stated, []
    if problem.semantics == "grounding" and not query.constants <= problem.named:
        # An extreme model may treat the query's individuals unlike the others.
        parts = problem.parts(problem.named | query.constants)
        extra = [row for rows in parts for row in rows if row.probability.denominator > 1]
        stated = {at: row.probability for at, row in enumerate(extra, len(problem.rows))}
    backend = problem.backend(solution.proofs, [*extra, query])
    asked = len(problem.rows) + len(extra)
    if len(stated) > simplex.EXACT_ROWS and isinstance(backend, TreeBackend):
        if np.isneginf(backend.weigh(np.zeros((2, asked + 1))).log_counts[:, asked]).all():
            return None
        if interval := polytope.extremes(backend, stated, asked):
            return interval
        if not simplex.affordable(stated):
            problem_text = f"not converged: the linear program for the bounds of {query} failed"
            raise NotConverged(problem_text, "its premise may be too improbable", query.place)
    return simplex.extremes(backend, asked + 1, stated, asked)
