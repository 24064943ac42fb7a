"""The maximum-entropy model of a knowledge base, and what can be asked of it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from math import log
from typing import NamedTuple, Self

import numpy as np
from attrs import evolve, frozen

from pci_bridge.factors.queries import Factor
from pci_bridge.formats.rcl import parse_formula, parse_query
from pci_bridge.logic.evidence import Crowd, Fact, separated
from pci_bridge.logic.formulas import TRUE, Atom, Formula, conjunction
from pci_bridge.logic.grounding import Part, split
from pci_bridge.logic.knowledge import KnowledgeBase, Query, Semantics
from pci_bridge.logic.semantics import aggregated
from pci_bridge.maxent.backends.backend import Method, widened
from pci_bridge.maxent.backends.lifted.annealing import rounding_error
from pci_bridge.maxent.backends.lifted.counter import LiftedDistribution
from pci_bridge.maxent.backends.lifted.posterior import LiftedPosterior
from pci_bridge.maxent.backends.tree import TreeDistribution
from pci_bridge.maxent.consistency.bounds import bounds
from pci_bridge.maxent.consistency.conflict import (
    Conflicting,
    cheap_conflict,
    minimal_conflict,
    shrink,
)
from pci_bridge.maxent.fit.newton import ACCEPTED
from pci_bridge.maxent.planner import tree_for
from pci_bridge.maxent.refusal import refusal
from pci_bridge.maxent.solver import Clash, Problem, Solution, solve
from sp_reasoner.base.errors import Inconsistent, NotConverged, TooLarge
from sp_reasoner.base.jobs import Progress
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import Text

_COSTLY = 1e6
"""From this many entries a pass, cheap subsets are searched for a conflict first."""
_PLAIN_SIGHT = 1e-3
_FEW_INDIVIDUALS = 4
"""A premise about more is counted as evidence is, in groups."""


class Estimate(NamedTuple):
    """The probability is None where the premise is impossible. An exact one has no error."""

    probability: float | None
    standard_error: float | None = None


@frozen(eq=False, repr=False)
class Model:
    """The distribution of greatest entropy among those that satisfy a knowledge base.

    Its probabilities and bounds are conditional on `facts`.
    """

    solution: Solution
    facts: tuple[Fact, ...] = ()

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
    def entropy_bits(self) -> float | None:
        """H = log Z − w·E[N], over all declared atoms; None if it is not known."""
        distribution, weights = self.solution.distribution, self.solution.point.weights
        nats = distribution.log_z - (weights * np.exp(distribution.log_counts)).sum()
        return max(float(nats), 0.0) / log(2)

    @property
    def tolerance(self) -> float:
        """About how far rounding may have moved a probability."""
        return rounding_error(self.solution.point)

    def given(self, *evidence: Fact | Formula | str) -> Self:
        """The model once these facts are known too, or `Inconsistent` if they are impossible."""
        if not evidence:
            return self
        model = self._knowing([*self.facts, *map(self._read_fact, evidence)])
        if not model.possible:
            clash = shrink(list(model.facts), lambda some: not self._knowing(some).possible)
            listed = "".join(f"\n  {each}" for each in clash)
            verb = "these facts cannot all hold" if len(clash) > 1 else "this fact cannot hold"
            raise Inconsistent(f"the evidence is impossible: in the model, {verb}{listed}")
        return model

    def probability(self, query: Query | str) -> float | None:
        """P(B|A), aggregated if the query is open; None if its premise is impossible.

        Among very many individuals it may be off by `tolerance`; if sampled, see `estimate`.
        """
        return self.estimate(query).probability

    def estimate(self, query: Query | str) -> Estimate:
        """The probability, with its standard error if it was sampled."""
        model, rest = self.assuming(self._read(query))
        return model.estimates(model.parts(rest))[0]

    def bounds(self, query: Query | str) -> tuple[float, float] | None:
        """The least and greatest value in any model of the knowledge; None if undefined."""
        interval = bounds(self.solution, _under(self._read(query), self.facts))
        return None if interval is None else (float(interval[0]), float(interval[1]))

    def updated(self, knowledge: KnowledgeBase) -> "Model":
        """The model of new conditionals that has least entropy relative to this one."""
        problem = evolve(self.solution.problem, knowledge=knowledge, earlier=self.solution)
        return fitted(problem).given(*self.facts)

    def assuming(self, query: Query) -> tuple["Model", Query]:
        """The same question, with a premise about many individuals moved to the evidence."""
        if self.method != "lifted" or len(query.constants) <= _FEW_INDIVIDUALS:
            return self, query
        conjuncts = list(separated([Fact(query.antecedent)]))
        rest = [each.formula for each in conjuncts if each.rule.variables]
        ground = [each for each in conjuncts if not each.rule.variables]
        return self._knowing([*self.facts, *ground]), evolve(query, antecedent=conjunction(rest))

    def parts(self, query: Query) -> list[Part[Query]]:
        """The query's instances, in parts that this model cannot tell apart."""
        if query.variables and self.singles_out:
            return self._crowd.parts(query)
        return split(query, self.knowledge.signature, self.solution.problem.named | query.constants)

    @cached_property
    def singles_out(self) -> bool:
        """Whether the facts are about individuals that the knowledge leaves interchangeable."""
        return any(each.individuals - self.solution.problem.named for each in self.facts)

    def estimates(self, parts: Sequence[Part[Query]]) -> list[Estimate]:
        """The aggregated probability of some parts, then that of each."""
        log_odds = [self.log_odds(part.instance) for part in parts]
        if self.solution.undecided:
            self._require_plain_sight(parts, log_odds)
        whole = aggregated([part.size for part in parts], log_odds)
        return [Estimate(p) for p in (whole, *(aggregated([1], [each]) for each in log_odds))]

    def _require_plain_sight(
        self, parts: Sequence[Part[Query]], log_odds: Sequence[tuple[float, float]]
    ) -> None:
        """Refuse a premise so unlikely that worlds which may be impossible could weigh on it."""
        known = self._tree.log_z - self.solution.distribution.log_z if self.facts else 0
        for part, odds in zip(parts, log_odds, strict=True):
            if -np.inf < known + max(odds) < log(_PLAIN_SIGHT):
                text = f"not converged: {part.instance} rests on worlds that may be impossible"
                hint = "many conditionals nearly force a zero; state it as a rule, or ask less"
                raise NotConverged(text, hint, part.instance.place)

    def log_odds(self, query: Query) -> tuple[float, float]:
        """log P(AB) and log P(A¬B) of a ground query, given the narrow facts."""
        query = self.under_wide_facts(query)
        try:
            return self._posterior.log_odds(query)
        except TooLarge:
            if self.method == "lifted":  # a query on many atoms is easier for the junction tree
                with suppress(TooLarge):
                    return self._tree.log_odds(query)
            raise

    @property
    def possible(self) -> bool:
        """Whether the facts have a probability."""
        return max(self.log_odds(Query(TRUE, TRUE))) > -np.inf

    @cached_property
    def narrow_facts(self) -> tuple[Fact, ...]:
        """Those that remove worlds, as rules do. The others join each query's premise."""
        return tuple(each for each in self.facts if each.is_narrow)

    def under_wide_facts(self, query: Query) -> Query:
        if len(self.narrow_facts) == len(self.facts):
            return query
        return _under(query, [each for each in self.facts if not each.is_narrow])

    def factors(self) -> tuple[tuple[Atom, ...], list[Factor]]:
        """The atoms that the conditionals mention, and factors over their indices."""
        return self._tree.backend.atoms, self._tree.factors()

    def on_tree(self, memory_gb: float) -> TreeDistribution:
        """The same distribution over ground atoms, even if it was fitted by lifted counting."""
        solution = self.solution
        if isinstance(solution.distribution, TreeDistribution) and not self.narrow_facts:
            return solution.distribution
        rows = (*solution.problem.rows, *(each.rule for each in self.narrow_facts))
        backend = tree_for(self.knowledge.signature, rows, memory_gb)
        for proof in solution.proofs:
            backend = backend.face(widened(proof, backend.size))
        return backend.weigh(widened(solution.point.weights, backend.size))

    @cached_property
    def _tree(self) -> TreeDistribution:
        return self.on_tree(self.solution.problem.memory_gb)

    @cached_property
    def _posterior(self) -> LiftedPosterior | LiftedDistribution | TreeDistribution:
        if not isinstance(prior := self.solution.distribution, LiftedDistribution):
            return self._tree
        return LiftedPosterior.of(prior, self.narrow_facts) if self.narrow_facts else prior

    @cached_property
    def _crowd(self) -> Crowd:
        return Crowd.of(self.facts, self.knowledge.signature, self.solution.problem.named)

    def _knowing(self, facts: Sequence[Fact]) -> Self:
        return evolve(self, facts=tuple(dict.fromkeys(separated(facts))))

    def _read_fact(self, fact: Fact | Formula | str) -> Fact:
        if isinstance(fact, str):
            fact = parse_formula(Text(fact, "<given>"), self.knowledge.signature)
        return fact if isinstance(fact, Fact) else Fact(fact)

    def _read(self, query: Query | str) -> Query:
        if isinstance(query, str):
            return parse_query(Text(query, "<query>"), self.knowledge.signature)
        return query.query

    def __repr__(self) -> str:
        count = len(self.knowledge.conditionals)
        within = f", to within {self.tolerance:.0e}" * (self.tolerance > ACCEPTED)
        return f"<Model of {count} conditionals, {self.semantics} semantics, {self.method}{within}>"


def maximise_entropy(
    knowledge: KnowledgeBase,
    semantics: Semantics = "aggregating",
    memory_gb: float = MEMORY_GB,
    progress: Progress | None = None,
) -> Model:
    """Fit a knowledge base, or raise `Conflicting`, `TooLarge` or `NotConverged`."""
    return fitted(Problem(knowledge, semantics, memory_gb, progress=progress))


def _under(query: Query, facts: Sequence[Fact]) -> Query:
    premise = conjunction([query.antecedent, *(each.formula for each in facts)])
    return evolve(query, antecedent=premise)


def fitted(problem: Problem) -> Model:
    """As `maximise_entropy`, for a problem that may update a model."""
    try:
        cost = problem.start.cost
    except TooLarge as error:
        screen(problem)
        raise refusal(error, problem) from None
    if cost > _COSTLY:
        screen(problem)
    outcome = solve(problem)
    if isinstance(outcome, Clash):
        raise Conflicting(minimal_conflict(problem, outcome))
    return Model(outcome)


def screen(problem: Problem) -> None:
    """Raise a conflict that is quick to find, before work that is not."""
    if conflict := cheap_conflict(problem):
        raise Conflicting(conflict)
