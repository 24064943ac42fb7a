"""The maximum-entropy model of a knowledge base, and what can be asked of it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from math import log

import numpy as np
from attrs import evolve, frozen

from pci_bridge.factors.queries import Factor
from pci_bridge.formats.rcl import parse_query
from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.grounding import Part, split
from pci_bridge.logic.knowledge import KnowledgeBase, Query, Semantics
from pci_bridge.maxent.backends.backend import Method
from pci_bridge.maxent.backends.tree import TreeDistribution
from pci_bridge.maxent.consistency.bounds import bounds
from pci_bridge.maxent.consistency.conflict import Conflicting, cheap_conflict, minimal_conflict
from pci_bridge.maxent.planner import tree_for
from pci_bridge.maxent.refusal import refusal
from pci_bridge.maxent.solver import Clash, Problem, Solution, solve, widened
from sp_reasoner.base.errors import TooLarge
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import Text

_COSTLY = 1e6
"""From this many entries a pass, cheap subsets are searched for a conflict first."""


@frozen(eq=False, repr=False)
class Model:
    """The distribution of greatest entropy among those that satisfy a knowledge base."""

    solution: Solution

    @property
    def knowledge(self) -> KnowledgeBase:
        return self.solution.problem.knowledge

    @property
    def semantics(self) -> Semantics:
        return self.solution.problem.semantics

    @property
    def method(self) -> Method:
        return self.solution.backend.method

    @property
    def entropy_bits(self) -> float:
        """H = log Z − w·E[N], over all declared atoms."""
        distribution, weights = self.solution.distribution, self.solution.point.weights
        nats = distribution.log_z - (weights * np.exp(distribution.log_counts)).sum()
        return max(float(nats), 0.0) / log(2)

    def probability(self, query: Query | str) -> float | None:
        """P(B|A), aggregated if the query is open; None if its premise is impossible."""
        parts = self.parts(self._read(query))
        return aggregated(parts, [self.log_odds(part.instance) for part in parts])

    def bounds(self, query: Query | str) -> tuple[float, float] | None:
        """The least and greatest value in any model of the knowledge; None if undefined."""
        interval = bounds(self.solution, self._read(query))
        return None if interval is None else (float(interval[0]), float(interval[1]))

    def updated(self, knowledge: KnowledgeBase) -> "Model":
        """The model of new conditionals that has least entropy relative to this one."""
        return _fitted(evolve(self.solution.problem, knowledge=knowledge, earlier=self.solution))

    def parts(self, query: Query) -> list[Part[Query]]:
        """The query's instances, in parts that this model cannot tell apart."""
        return split(query, self.knowledge.signature, self.solution.problem.named | query.constants)

    def log_odds(self, query: Query) -> tuple[float, float]:
        """log P(AB) and log P(A¬B) of a ground query."""
        try:
            return self.solution.distribution.log_odds(query)
        except TooLarge:
            if self.method == "lifted":  # a query on many atoms is easier for the junction tree
                with suppress(TooLarge):
                    return self._tree.log_odds(query)
            raise

    def factors(self) -> tuple[tuple[Atom, ...], list[Factor]]:
        """The atoms that the conditionals mention, and factors over their indices."""
        return self._tree.backend.atoms, self._tree.factors()

    def on_tree(self, memory_gb: float) -> TreeDistribution:
        """The same distribution over ground atoms, even if it was fitted by lifted counting."""
        solution = self.solution
        if isinstance(solution.distribution, TreeDistribution):
            return solution.distribution
        backend = tree_for(self.knowledge.signature, solution.problem.rows, memory_gb)
        for proof in solution.proofs:
            backend = backend.face(widened(proof, backend.size))
        return backend.weigh(solution.point.weights)

    @cached_property
    def _tree(self) -> TreeDistribution:
        return self.on_tree(self.solution.problem.memory_gb)

    def _read(self, query: Query | str) -> Query:
        if isinstance(query, str):
            return parse_query(Text(query, "<query>"), self.knowledge.signature)
        return query.query

    def __repr__(self) -> str:
        count = len(self.knowledge.conditionals)
        return f"<Model of {count} conditionals, {self.semantics} semantics, {self.method}>"


def maximise_entropy(
    knowledge: KnowledgeBase, semantics: Semantics = "aggregating", memory_gb: float = MEMORY_GB
) -> Model:
    """Fit a knowledge base, or raise `Conflicting`, `TooLarge` or `NotConverged`."""
    return _fitted(Problem(knowledge, semantics, memory_gb))


def aggregated(
    parts: Sequence[Part[Query]], log_odds: Sequence[tuple[float, float]]
) -> float | None:
    """Σ P(AB) / Σ P(A) over all instances (Definition 6), from one instance of each part."""
    terms = np.reshape(log_odds, (-1, 2)) + np.reshape([log(p.size) for p in parts], (-1, 1))
    peak = terms.max(initial=-np.inf)
    if peak == -np.inf:
        return None
    verified, falsified = np.exp(terms - peak).sum(axis=0)
    return float(verified / (verified + falsified))


def _fitted(problem: Problem) -> Model:
    try:
        cost = problem.start.cost
    except TooLarge as error:
        _screen(problem)
        raise refusal(error, problem) from None
    if cost > _COSTLY:
        _screen(problem)
    outcome = solve(problem)
    if isinstance(outcome, Clash):
        raise Conflicting(minimal_conflict(problem, outcome))
    return Model(outcome)


def _screen(problem: Problem) -> None:
    if conflict := cheap_conflict(problem):
        raise Conflicting(conflict)
