"""Maximum entropy: fit a knowledge base, ask it queries, check it, and vary its domain."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import cache, partial
from typing import Literal, TypeAlias

from attrs import evolve

from pci_bridge.api.knowledge import (
    Given,
    Knowledge,
    Queries,
    Updates,
    load_knowledge,
    read_facts,
    read_queries,
    read_stages,
)
from pci_bridge.api.patterns import as_knowledge, why_consistent
from pci_bridge.logic.knowledge import Query, Semantics
from pci_bridge.maxent.answering import Failure, gravest, under_each
from pci_bridge.maxent.backends.sampling.settings import Sampling
from pci_bridge.maxent.consistency.conflict import Conflict, Conflicting
from pci_bridge.maxent.consistency.repair import Culprit, culprits
from pci_bridge.maxent.engine import Model
from pci_bridge.maxent.job import Job, at_sizes
from pci_bridge.maxent.results.answers import Answers
from pci_bridge.maxent.results.domain_sweep import DomainSweep
from pci_bridge.maxent.results.verdict import Verdict
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import InputError, did_you_mean
from sp_reasoner.base.files import Source
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Corpus

SemanticsChoice: TypeAlias = Literal["grounding", "aggregating", "both"]

_CHOICES: Mapping[str, tuple[Semantics, ...]] = {
    "grounding": ("grounding",),
    "aggregating": ("aggregating",),
    "both": ("grounding", "aggregating"),
}


def fit(
    knowledge: Knowledge | Corpus,
    semantics: Semantics = "aggregating",
    *,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    update: Updates = None,
    approximate: bool = False,
    seed: int = 0,
    jobs: int = 1,
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    progress: Progress | None = None,
) -> Model:
    """The maximum-entropy model, moved to each `update` in turn by minimum relative entropy.

    Raises `Inconsistent`, which names a minimal conflict, `TooLarge` or `NotConverged`.

    >>> round(fit("misanthrope").probability("likes(b,c)"), 8)
    0.64220609
    """
    if len(_chosen(semantics)) > 1:
        raise InputError("a model has one semantics", "choose grounding or aggregating")
    read = as_knowledge(
        knowledge, occasions=occasions, unordered=unordered, cases=cases, encoding=encoding
    )
    stages = read_stages(read.model, domain, blocks, update, encoding)
    sampling = Sampling(seed, jobs) if approximate else None
    return Job(stages, memory_gb=memory_gb, sampling=sampling, progress=progress).fit(semantics)


def ask(
    knowledge: Knowledge | Corpus | Model,
    queries: Queries = (),
    semantics: SemanticsChoice = "both",
    *,
    given: Given = (),
    evidence: Source | None = None,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    update: Updates = None,
    bounds: bool = False,
    explain: bool = False,
    approximate: bool = False,
    seed: int = 0,
    jobs: int = 1,
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    progress: Progress | None = None,
) -> Answers:
    """Answer queries: by default the file's own or, if it has none, one for each predicate.

    Every answer is conditional on the formulas `given`, and on the facts of an `evidence` file.
    With `approximate`, the answers are sampled, and have standard errors.

    A semantics with no model is reported beside the other's answers. If neither has one, the
    reason is raised as in `fit`. A fitted model answers as it is, under its own semantics.

    >>> [round(each.probability, 4) for each in ask("misanthrope", "likes(b,c)").answers]
    [0.587, 0.6422]
    """
    asked = [queries] if isinstance(queries, str | Query) else list(queries)
    given = [given] if isinstance(given, str) else list(given)
    if isinstance(knowledge, Model):
        changed = domain or blocks or update or approximate or occasions or unordered or cases
        if changed or knowledge.semantics not in _chosen(semantics):
            raise InputError("the model is already fitted", "give these options to fit()")
        stages = [knowledge.knowledge]
        facts = read_facts(given, evidence, stages[0].signature, encoding)
        job = Job(stages, read_queries(asked, stages), facts, bounds, explain)
        return job.answers({knowledge.semantics: knowledge.given(*facts)})
    named = [*asked, *given] if asked and not (explain or update or evidence) else ()
    read = as_knowledge(
        knowledge, named, occasions=occasions, unordered=unordered, cases=cases, encoding=encoding
    )
    stages = read_stages(read.model, domain, blocks, update, encoding)
    facts = read_facts(given, evidence, stages[-1].signature, encoding)
    sampling = Sampling(seed, jobs) if approximate else None
    job = Job(
        stages, read_queries(asked, stages), facts, bounds, explain, memory_gb, sampling, progress
    )
    answers = evolve(job.run(_chosen(semantics)), assumptions=tuple(read.assumptions))
    if not answers.methods:
        raise gravest(answers.failures.values())
    return answers


def check(
    knowledge: Knowledge | Corpus,
    semantics: SemanticsChoice = "both",
    *,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    progress: Progress | None = None,
) -> Verdict:
    """Whether there is a model and, if not, a minimal set of conditionals that clash.

    Raises `TooLarge` or `NotConverged` where that leaves the question open.

    >>> check("misanthrope").consistent
    True
    """
    if not (domain or blocks) and (
        why := why_consistent(
            knowledge, occasions=occasions, unordered=unordered, cases=cases, encoding=encoding
        )
    ):
        return Verdict(dict.fromkeys(_chosen(semantics), ()), {}, assumptions=why)
    read = as_knowledge(
        knowledge, occasions=occasions, unordered=unordered, cases=cases, encoding=encoding
    )
    base = load_knowledge(read.model, blocks=blocks, domain=domain, encoding=encoding)
    job = Job([base], memory_gb=memory_gb, progress=progress)
    outcomes = under_each(_chosen(semantics), [base], job.fit, memory_gb)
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
    return Verdict(conflicts, failures, base.left_out, tuple(read.assumptions))


def sweep_domain(
    knowledge: Knowledge,
    sort: str,
    sizes: Iterable[int],
    queries: Queries = (),
    semantics: SemanticsChoice = "both",
    *,
    given: Given = (),
    evidence: Source | None = None,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    update: Updates = None,
    bounds: bool = False,
    approximate: bool = False,
    seed: int = 0,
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
    stages = read_stages(knowledge, {**(domain or {}), sort: ordered[0]}, blocks, update, encoding)
    facts = read_facts(given, evidence, stages[-1].signature, encoding)
    sampling, under = Sampling(seed) if approximate else None, _chosen(semantics)
    job = Job(stages, read_queries(queries, stages), facts, bounds, False, memory_gb, sampling)
    work, domains = partial(at_sizes, under), [{sort: size} for size in ordered]
    found = run_jobs(work, job, domains, jobs=jobs, executor=executor, progress=progress)
    texts = tuple(text for text, _ in job.queries)
    return DomainSweep(sort, texts, under, dict(zip(ordered, found, strict=True)))


def _chosen(semantics: str) -> tuple[Semantics, ...]:
    if semantics not in _CHOICES:
        hint = did_you_mean(semantics, _CHOICES, f"choose among {', '.join(_CHOICES)}")
        raise InputError(f"unknown semantics {semantics!r}", hint)
    return _CHOICES[semantics]
