"""Maximum entropy: fit a knowledge base, ask it queries, check it, and vary its domain."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import cache, partial
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from pci_bridge.api.knowledge import Knowledge, load_knowledge
from pci_bridge.formats.rcl import parse_query
from pci_bridge.logic.knowledge import KnowledgeBase, Query, Semantics
from pci_bridge.logic.signature import Signature
from pci_bridge.maxent.answering import Failure, answer, every_atom, gravest, under_each
from pci_bridge.maxent.consistency.conflict import Conflict, Conflicting
from pci_bridge.maxent.consistency.repair import Culprit, culprits
from pci_bridge.maxent.engine import Model, maximise_entropy
from pci_bridge.maxent.explanation import explain as explain_model
from pci_bridge.maxent.explanation import impossible_instances
from pci_bridge.maxent.results.answers import Answers
from pci_bridge.maxent.results.domain_sweep import DomainSweep
from pci_bridge.maxent.results.verdict import Verdict
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import InputError, did_you_mean
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import Text, tidy

SemanticsChoice: TypeAlias = Literal["grounding", "aggregating", "both"]
Queries: TypeAlias = str | Query | Iterable[str | Query]
Updates: TypeAlias = Knowledge | list[Knowledge] | tuple[Knowledge, ...] | None

_CHOICES: Mapping[str, tuple[Semantics, ...]] = {
    "grounding": ("grounding",),
    "aggregating": ("aggregating",),
    "both": ("grounding", "aggregating"),
}


def fit(
    knowledge: Knowledge,
    semantics: Semantics = "aggregating",
    *,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    update: Updates = None,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> Model:
    """The maximum-entropy model, moved to each `update` in turn by minimum relative entropy.

    Raises `Inconsistent`, which names a minimal conflict, `TooLarge` or `NotConverged`.

    >>> round(fit("misanthrope").probability("likes(b,c)"), 8)
    0.64220609
    """
    if len(_chosen(semantics)) > 1:
        raise InputError("a model has one semantics", "choose grounding or aggregating")
    return _fit(_stages(knowledge, domain, blocks, update, encoding), memory_gb, semantics)


def ask(
    knowledge: Knowledge | Model,
    queries: Queries = (),
    semantics: SemanticsChoice = "both",
    *,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    update: Updates = None,
    bounds: bool = False,
    explain: bool = False,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> Answers:
    """Answer queries: by default the file's own or, if it has none, one for each predicate.

    A semantics with no model is reported beside the other's answers. If neither has one, the
    reason is raised as in `fit`. A fitted model answers as it is, under its own semantics.

    >>> [round(each.probability, 4) for each in ask("misanthrope", "likes(b,c)").answers]
    [0.587, 0.6422]
    """
    if isinstance(knowledge, Model):
        if domain or blocks or update or knowledge.semantics not in _chosen(semantics):
            raise InputError("the model is already fitted", "give these options to fit()")
        job = _Job((knowledge.knowledge,), _read(queries, [knowledge.knowledge]), bounds, explain)
        return job.answers({knowledge.semantics: knowledge})
    stages = _stages(knowledge, domain, blocks, update, encoding)
    job = _Job(stages, _read(queries, stages), bounds, explain, _chosen(semantics), memory_gb)
    answers = job.run()
    if not answers.methods:
        raise gravest(answers.failures.values())
    return answers


def check(
    knowledge: Knowledge,
    semantics: SemanticsChoice = "both",
    *,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    progress: Progress | None = None,
) -> Verdict:
    """Whether there is a model and, if not, a minimal set of conditionals that clash.

    Raises `TooLarge` or `NotConverged` where that leaves the question open.

    >>> check("misanthrope").consistent
    True
    """
    base = load_knowledge(knowledge, blocks=blocks, domain=domain, encoding=encoding)
    outcomes = under_each(_chosen(semantics), [base], partial(_fit, [base], memory_gb), memory_gb)
    failed = [each for each in outcomes.values() if not isinstance(each, Model)]
    if len(failed) == len(outcomes) and not isinstance(reason := gravest(failed), Conflicting):
        raise reason

    @cache
    def members(conflict: Conflict) -> tuple[Culprit, ...]:
        return tuple(culprits(Problem(base, conflict.semantics, memory_gb), conflict, progress))

    conflicts: dict[Semantics, Sequence[Culprit]] = {}
    failures: dict[Semantics, Failure] = {}
    for under, outcome in outcomes.items():
        if isinstance(outcome, Model):
            conflicts[under] = ()
        elif isinstance(outcome, Conflicting):
            judged_as = under if base.signature.sorts else "aggregating"
            conflicts[under] = members(evolve(outcome.conflicts[0], semantics=judged_as))
        else:
            failures[under] = outcome
    return Verdict(conflicts, failures, base.left_out)


def sweep_domain(
    knowledge: Knowledge,
    sort: str,
    sizes: Iterable[int],
    queries: Queries = (),
    semantics: SemanticsChoice = "both",
    *,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    update: Updates = None,
    bounds: bool = False,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> DomainSweep:
    """The answers at each of several sizes of one sort. A size with no model says why.

    >>> sweep = sweep_domain("misanthrope", "Person", [3, 4], "likes(b,c)", "aggregating")
    >>> [round(row["probability"], 4) for row in sweep.records()]
    [0.6422, 0.623]
    """
    ordered = sorted({int(size) for size in sizes})
    if not ordered:
        raise InputError(f"there are no sizes for {sort}", "give at least one")
    stages = _stages(knowledge, {**(domain or {}), sort: ordered[0]}, blocks, update, encoding)
    job = _Job(stages, _read(queries, stages), bounds, False, _chosen(semantics), memory_gb)
    domains = [{sort: size} for size in ordered]
    found = run_jobs(_at_sizes, job, domains, jobs=jobs, executor=executor, progress=progress)
    texts = tuple(text for text, _ in job.queries)
    return DomainSweep(sort, texts, job.semantics, dict(zip(ordered, found, strict=True)))


@frozen
class _Job:
    """A knowledge base, its updates, and what is asked of them."""

    stages: Sequence[KnowledgeBase]
    queries: Sequence[tuple[str, Query]]
    bounds: bool
    explain: bool
    semantics: tuple[Semantics, ...] = ()
    memory_gb: float = MEMORY_GB

    def run(self) -> Answers:
        fitting = partial(_fit, self.stages, self.memory_gb)
        return self.answers(under_each(self.semantics, self.stages, fitting, self.memory_gb))

    def answers(self, outcomes: Mapping[Semantics, Model | Failure]) -> Answers:
        models = {under: each for under, each in outcomes.items() if isinstance(each, Model)}
        propositional = not self.stages[-1].signature.sorts
        answers = []
        for text, query in self.queries:
            for at, (under, model) in enumerate(models.items()):
                if at == 0 or not propositional:
                    found = answer(model, query, text, self.bounds)
                answers.append(evolve(found, semantics=under))
        return Answers(
            tuple(answers),
            {under: model.method for under, model in models.items()},
            {under: each for under, each in outcomes.items() if not isinstance(each, Model)},
            {under: tuple(impossible_instances(model)) for under, model in models.items()},
            tuple(map(explain_model, models.values())) if self.explain else (),
            self.bounds,
            propositional,
            self.stages[0].left_out,
        )


def _at_sizes(job: _Job, domains: Sequence[Mapping[str, int]]) -> list[Answers]:
    return [
        evolve(job, stages=[stage.resized(domain) for stage in job.stages]).run()
        for domain in domains
    ]


def _fit(stages: Sequence[KnowledgeBase], memory_gb: float, semantics: Semantics) -> Model:
    model = maximise_entropy(stages[0], semantics, memory_gb)
    for stage in stages[1:]:
        model = model.updated(stage)
    return model


def _stages(
    knowledge: Knowledge,
    domain: Mapping[str, int] | None,
    blocks: Sequence[str],
    update: Updates,
    encoding: str,
) -> list[KnowledgeBase]:
    """The knowledge base and its updates, over one signature. An update may be a block's name."""
    first = load_knowledge(knowledge, blocks=blocks, domain=domain, encoding=encoding)
    stages = [first]
    for source in update if isinstance(update, list | tuple) else [update] if update else []:
        signature = stages[-1].signature
        if isinstance(source, str) and source in first.left_out:
            stated = [each for each in first.choose([source]).conditionals if each.block == source]
            stages[0] = evolve(stages[0], unused=[e for e in stages[0].unused if e.block != source])
            stages.append(KnowledgeBase(signature, stated))
        else:
            stage = load_knowledge(source, inherited=signature, encoding=encoding)
            stages.append(evolve(stage, signature=_joined(signature, stage.signature)))
    return [evolve(stage, signature=stages[-1].signature) for stage in stages]


def _joined(old: Signature, new: Signature) -> Signature:
    """An update may bring new names, but not change what an old one means."""
    for each in new.predicates:
        if old.predicates_by_name.get(each.name, each) != each:
            raise InputError(f"the update declares {each.name!r} differently", "make them agree")
    sorts = {**new.sorts_by_name, **old.sorts_by_name}
    predicates = {**old.predicates_by_name, **new.predicates_by_name}
    return Signature(sorts.values(), predicates.values(), old.inferred and new.inferred)


def _read(queries: Queries, stages: Sequence[KnowledgeBase]) -> list[tuple[str, Query]]:
    """Each query, with the text that its answer carries."""
    signature = stages[-1].signature
    asked = [queries] if isinstance(queries, str | Query) else list(queries)
    asked = asked or list(dict.fromkeys(query for stage in stages for query in stage.queries))
    return [
        (tidy(each).strip(), parse_query(Text(each, f"<query {number}>"), signature))
        if isinstance(each, str)
        else (str(each), each)
        for number, each in enumerate(asked or every_atom(signature), 1)
    ]


def _chosen(semantics: str) -> tuple[Semantics, ...]:
    if semantics not in _CHOICES:
        hint = did_you_mean(semantics, _CHOICES, f"choose among {', '.join(_CHOICES)}")
        raise InputError(f"unknown semantics {semantics!r}", hint)
    return _CHOICES[semantics]
