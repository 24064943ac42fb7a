"""Compare SP, maximum entropy and Bayes: on a scenario, or on any one model."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TypeAlias

from attrs import evolve, frozen

from pci_bridge.api.models import read_model
from pci_bridge.api.scenarios import load_scenario
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import labels
from pci_bridge.comparison.arithmetic import calculate, decimal
from pci_bridge.comparison.from_corpus import corpus_models
from pci_bridge.comparison.from_one_model import knowledge_models, network_models, table_models
from pci_bridge.comparison.from_scenario import scenario_models, with_explanations
from pci_bridge.comparison.methods import compare_models
from pci_bridge.comparison.models import Effort, Models
from pci_bridge.comparison.results import Compared, Comparison, Sweep
from pci_bridge.comparison.scenario import Question, Scenario, Wording
from pci_bridge.comparison.sp import Sp
from pci_bridge.comparison.sweep import answers_at, is_logarithmic, of_corpus, of_scenario
from pci_bridge.comparison.translation.choices import (
    FOR_PATTERNS,
    FOR_TABLES,
    FOR_WORLDS,
    WORLDS,
    Choices,
)
from pci_bridge.comparison.translation.routes import AnyModel
from pci_bridge.logic.knowledge import KnowledgeBase
from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.base.files import Source, bundled, locate
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Corpus

Subject: TypeAlias = Scenario | AnyModel | Source


def compare(
    subject: Subject | None = None,
    ask: str | Iterable[str] = (),
    given: str | Iterable[str] = (),
    *,
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    explain: bool = False,
    target: str | None = None,
    ignore: Iterable[str] = (),
    bins: int | None = None,
    weights: str | None = None,
    parent_joints: bool = False,
    worlds: int = WORLDS,
    seed: int = 0,
    bounds: bool | None = None,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> Comparison:
    """Each method's answer to a scenario's questions; by default, to every bundled scenario's.

    With `ask`, the subject may be one corpus, knowledge base, network or table, and is translated
    into the other models. `bounds` asks for the bounds or declines them; by default they come where
    quick. Every answer has its explanations, and `explain` prints them.

    >>> [answer] = compare("smoke", ask="fire", given="smoke").answers
    >>> [round(answer[method], 5) for method in ("sp", "maxent", "bayes")]
    [0.89286, 0.89286, 0.89286]
    """
    ask, given, effort = labels(ask), labels(given), Effort(bounds, memory_gb)
    choices = Choices(
        target=target,
        ignore=labels(ignore),
        bins=bins,
        parent_joints=parent_joints,
        worlds=worlds,
        seed=seed,
        memory_gb=memory_gb,
        weights=weights,
        occasions=occasions,
        unordered=unordered,
        cases=cases,
    )
    if subject is None and (ask or given):
        raise InputError("there is no model to ask", "name a corpus, a network or a table")
    subjects = [subject] if subject is not None else _bundled_scenarios()
    asked = [_Asked.of(each, ask, given, choices, encoding) for each in subjects]
    return Comparison([each.compared(effort) for each in asked], explain)


def sweep(
    scenario: Scenario | Corpus | Source,
    count: str,
    values: Iterable[float | Fraction],
    *,
    ask: str | Iterable[str] = (),
    given: str | Iterable[str] = (),
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    explain: bool = False,
    bounds: bool | None = None,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """A scenario's answers, and those at each value of one of its counts.

    With `ask`, it may be a pattern file instead, whose one count is `occasions`.

    >>> rows = sweep("explaining-away", "occasions", [5000]).records()
    >>> [round(row["bayes"], 3) for row in rows]
    [0.984, 0.556]
    """
    choices = Choices(memory_gb=memory_gb, occasions=occasions, unordered=unordered, cases=cases)
    asked = _Asked.of(scenario, labels(ask), labels(given), choices, encoding)
    exact = [calculate(str(value), {}, Place("<sweep>")) for value in values]
    if not exact:
        raise InputError(f"there are no values for {count!r}", "give at least one")
    models_at, effort = asked.varying(count), Effort(bounds, memory_gb)
    compared = asked.compared(effort)
    job = models_at, [each.question for each in compared.answers], effort
    answers = run_jobs(answers_at, job, exact, jobs=jobs, executor=executor, progress=progress)
    swept = Sweep(count, list(map(decimal, exact)), list(answers), is_logarithmic(exact))
    return Comparison([evolve(compared, sweep=swept)], explain)


def _bundled_scenarios() -> Sequence[Subject]:
    """The shortest file is the simplest scenario, and comes first."""
    return sorted(bundled("scenarios").values(), key=lambda path: path.stat().st_size)


@frozen
class _Asked:
    """A model that has been read, and what is asked of it."""

    model: AnyModel | Scenario
    path: Path | None
    ask: tuple[str, ...]
    given: tuple[str, ...]
    choices: Choices

    @classmethod
    def of(
        cls,
        subject: Subject,
        ask: tuple[str, ...],
        given: tuple[str, ...],
        choices: Choices,
        encoding: str,
    ) -> "_Asked":
        if given and not ask:
            raise InputError("there is evidence but no question", "say what to ask with --ask")
        path = None
        if isinstance(subject, str | os.PathLike):
            folders = "patterns", "networks", "tables", "scenarios", "knowledge"
            path = locate(subject, *["scenarios"] * (not ask), *folders)
            if path.suffix.lower() == ".toml":
                subject = load_scenario(path, encoding=encoding)
            elif ask:  # the column that is asked about is never taken for weights
                target = choices.target or ask[0].partition("=")[0].strip()
                subject = read_model(path, None, encoding, evolve(choices, target=target))
        if isinstance(subject, str | os.PathLike) or not (ask or isinstance(subject, Scenario)):
            hint = "say what to ask with --ask and --given, or name a .toml scenario"
            raise InputError("this model comes with no questions", hint)
        if isinstance(subject, Scenario) and ask:
            wordings = [Wording(each, given) for each in ask]
            questions = tuple(Question(each, each, each, each) for each in wordings)
            subject = evolve(subject, questions=questions)
        if isinstance(subject, Corpus):
            subject = choices.applied_to(subject)
        return cls(subject, path, ask, given, choices)

    def compared(self, effort: Effort) -> Compared:
        """Evidence that the user gave, and that no method can take, is an error."""
        models = self._models()
        files = (*models.files, *map(str, filter(None, [self.path])))
        compared = compare_models(evolve(models, files=files), effort)
        for answer in compared.answers if self.ask else ():
            sp, clash = answer.figures["sp"], answer.figures["bayes"].clash
            if clash and (sp.value is None or "partial" in sp.doubts):
                raise clash
        return compared

    def varying(self, count: str) -> Callable[[Fraction], Models]:
        """The models at any value of a count."""
        if isinstance(self.model, Scenario):
            self.model.with_count(count, Fraction(0))  # refuses an unknown count
            return partial(of_scenario, self.model, count, self.choices.memory_gb)
        if isinstance(self.model, Corpus) and count == "occasions":
            return partial(of_corpus, self.model, self.ask, self.given, self.choices.memory_gb)
        hint = "vary a scenario's counts, or the occasions of a pattern file"
        raise InputError(f"this model has no count {count!r}", hint)

    def _models(self) -> Models:
        name, choices = self.path.stem if self.path else "comparison", self.choices
        match model := self.model:
            case Scenario():
                choices.allow("a scenario")
                return with_explanations(scenario_models(model, choices.memory_gb))
            case Corpus():
                choices.allow("a corpus", *FOR_PATTERNS)
                return corpus_models(name, Sp(model, choices.memory_gb), self.ask, self.given)
            case Network():
                choices.allow("a network", "parent_joints", *FOR_WORLDS)
                return network_models(name, model, self.ask, self.given, choices)
            case DataTable():
                choices.allow("a table", *FOR_TABLES)
                return table_models(name, model, self.ask, self.given, choices)
            case KnowledgeBase():
                choices.allow("a knowledge base")
                return knowledge_models(name, model, self.ask, self.given, choices)
