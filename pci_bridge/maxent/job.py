"""A knowledge base, its updates and its evidence, and what is asked of them."""

from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from pci_bridge.logic.evidence import Fact, separated
from pci_bridge.logic.knowledge import KnowledgeBase, Query, Semantics
from pci_bridge.maxent.answering import Failure, answer, under_each
from pci_bridge.maxent.backends.sampling.settings import Sampling
from pci_bridge.maxent.engine import Model, fitted
from pci_bridge.maxent.explanation import explain, impossible_instances
from pci_bridge.maxent.results.answers import Answers
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.jobs import Progress
from sp_reasoner.base.limits import MEMORY_GB


@frozen
class Job:
    stages: Sequence[KnowledgeBase]
    queries: Sequence[tuple[str, Query]] = ()
    facts: Sequence[Fact] = ()
    bounds: bool = False
    explain: bool = False
    memory_gb: float = MEMORY_GB
    sampling: Sampling | None = None
    progress: Progress | None = None

    def __attrs_post_init__(self) -> None:
        if self.bounds and self.sampling:
            raise InputError("sampling gives no bounds", "leave out --bounds or --approximate")

    def fit(self, semantics: Semantics) -> Model:
        """The model after every update, given the facts."""
        problem = Problem(self.stages[0], semantics, self.memory_gb, progress=self.progress)
        if self.sampling:
            from pci_bridge.maxent.approximation import approximate

            model: Model = approximate(problem, self.sampling)
        else:
            model = fitted(problem)
        for stage in self.stages[1:]:
            model = model.updated(stage)
        return model.given(*self.facts)

    def run(self, semantics: Sequence[Semantics]) -> Answers:
        return self.answers(under_each(semantics, self.stages, self.fit, self.memory_gb))

    def answers(self, outcomes: Mapping[Semantics, Model | Failure]) -> Answers:
        models = {under: each for under, each in outcomes.items() if isinstance(each, Model)}
        priors = {under: evolve(m, facts=()) if m.facts else m for under, m in models.items()}
        propositional = not self.stages[-1].signature.sorts
        first = next(reversed(models.values()), None)
        # Where one fit serves both semantics, only the bounds about individuals can differ.
        alike = first and all(m.solution.point is first.solution.point for m in models.values())
        answers = []
        for text, query in self.queries:
            if first and alike and (propositional or not self.bounds):
                found = answer(first, query, text, self.bounds)
                answers += [evolve(found, semantics=under) for under in models]
            else:
                answers += [answer(model, query, text, self.bounds) for model in models.values()]
        return Answers(
            tuple(answers),
            {under: model.method for under, model in models.items()},
            {under: each for under, each in outcomes.items() if not isinstance(each, Model)},
            {under: tuple(impossible_instances(prior)) for under, prior in priors.items()},
            tuple(map(explain, priors.values())) if self.explain else (),
            self.bounds,
            propositional,
            self.stages[0].left_out,
            first.facts if first else tuple(separated(self.facts)),
            by_example=bool(first and first.singles_out),
        )


def at_sizes(
    semantics: Sequence[Semantics], job: Job, domains: Sequence[Mapping[str, int]]
) -> list[Answers]:
    """The job's answers in each of some domains."""
    return [
        evolve(job, stages=[stage.resized(domain) for stage in job.stages]).run(semantics)
        for domain in domains
    ]
