"""Compare SP, maximum entropy and Bayes: on a scenario, or on any one model."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from typing import TypeAlias

from attrs import evolve

from pci_bridge.api.models import read_model
from pci_bridge.api.scenarios import load_scenario
from pci_bridge.api.scenarios import parse_scenario as parse_scenario
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import labels
from pci_bridge.comparison.arithmetic import calculate, decimal
from pci_bridge.comparison.from_corpus import corpus_models
from pci_bridge.comparison.from_one_model import network_models, table_models
from pci_bridge.comparison.from_scenario import scenario_models
from pci_bridge.comparison.methods import Effort, Models, compare_models
from pci_bridge.comparison.results import Comparison, Sweep
from pci_bridge.comparison.scenario import Question, Scenario, Wording
from pci_bridge.comparison.sweep import answers_at, is_logarithmic
from pci_bridge.comparison.translation.choices import FOR_TABLES, FOR_WORLDS, WORLDS, Choices
from pci_bridge.comparison.translation.routes import AnyModel
from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.base.files import Source, bundled, locate
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Corpus

Subject: TypeAlias = Scenario | Corpus | Network | DataTable | Source


def compare(
    subject: Subject | None = None,
    ask: str | Iterable[str] = (),
    given: str | Iterable[str] = (),
    *,
    target: str | None = None,
    ignore: Iterable[str] = (),
    bins: int | None = None,
    parent_joints: bool = False,
    worlds: int = WORLDS,
    seed: int = 0,
    bounds: bool | None = None,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> Comparison:
    """Each method's answer to a scenario's questions; by default, to every bundled scenario's.

    With `ask`, the subject may be one corpus, network or table, and is translated into the other
    models. `bounds` asks for the bounds or declines them; by default they come where quick.

    >>> [answer] = compare("smoke", ask="fire", given="smoke").answers
    >>> [round(answer[method], 5) for method in ("sp", "maxent", "bayes")]
    [0.89286, 0.89286, 0.89286]
    """
    ask, given, effort = labels(ask), labels(given), Effort(bounds, memory_gb)
    if given and not ask:
        raise InputError("there is evidence but no question", "say what to ask with --ask")
    if subject is None and ask:
        raise InputError("there is no model to ask", "name a corpus, a network or a table")
    choices = Choices(target, labels(ignore), bins, parent_joints, worlds, seed, memory_gb)
    if not ask:
        subjects = [subject] if subject is not None else _bundled_scenarios()
        models = [scenario_models(_scenario(each, encoding), memory_gb) for each in subjects]
        choices.allow("a scenario")
        return Comparison([compare_models(each, effort) for each in models])
    assert subject is not None
    compared = compare_models(_asked(subject, ask, given, choices, encoding), effort)
    for answer in compared.answers:
        sp, clash = answer.figures["sp"], answer.figures["bayes"].clash
        if clash and (sp.value is None or "partial" in sp.doubts):
            raise clash
    return Comparison([compared])


def sweep(
    scenario: Scenario | Source,
    count: str,
    values: Iterable[float | Fraction],
    *,
    bounds: bool | None = None,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """A scenario's answers, and those at each value of one of its counts.

    >>> rows = sweep("explaining-away", "occasions", [5000]).records()
    >>> [round(row["bayes"], 3) for row in rows]
    [0.984, 0.556]
    """
    scenario, effort = _scenario(scenario, encoding), Effort(bounds, memory_gb)
    exact = [calculate(str(value), {}, Place("<sweep>")) for value in values]
    if not exact:
        raise InputError(f"there are no values for {count!r}", "give at least one")
    compared = compare_models(scenario_models(scenario, memory_gb), effort)
    job = scenario, count, effort
    answers = run_jobs(answers_at, job, exact, jobs=jobs, executor=executor, progress=progress)
    swept = Sweep(count, list(map(decimal, exact)), list(answers), is_logarithmic(exact))
    return Comparison([evolve(compared, sweep=swept)])


def _bundled_scenarios() -> Sequence[Subject]:
    """The shortest file is the simplest scenario, and comes first."""
    return sorted(bundled("scenarios").values(), key=lambda path: path.stat().st_size)


def _scenario(subject: Subject, encoding: str) -> Scenario:
    if isinstance(subject, str | os.PathLike):
        subject = locate(subject, "scenarios", "patterns", "networks", "tables")
        if subject.suffix.lower() == ".toml":
            return load_scenario(subject, encoding=encoding)
    if not isinstance(subject, Scenario):
        hint = "say what to ask with --ask and --given, or name a .toml scenario"
        raise InputError("this model comes with no questions", hint)
    return subject


def _asked(
    subject: Subject, ask: Sequence[str], given: tuple[str, ...], choices: Choices, encoding: str
) -> Models:
    if not isinstance(subject, str | os.PathLike):
        return _translated("comparison", subject, ask, given, choices)
    path = locate(subject, "patterns", "networks", "tables", "scenarios")
    if path.suffix.lower() == ".toml":
        return _translated(path.stem, _scenario(path, encoding), ask, given, choices)
    model = read_model(path, None, encoding, choices)
    return evolve(_translated(path.stem, model, ask, given, choices), files=(str(path),))


def _translated(
    name: str,
    model: AnyModel | Scenario,
    ask: Sequence[str],
    given: tuple[str, ...],
    choices: Choices,
) -> Models:
    match model:
        case Scenario():
            choices.allow("a scenario")
            wordings = [Wording(each, given) for each in ask]
            questions = tuple(Question(each, each, each, each) for each in wordings)
            return scenario_models(evolve(model, questions=questions), choices.memory_gb)
        case Corpus():
            choices.allow("a corpus")
            return corpus_models(name, model, ask, given, choices)
        case Network():
            choices.allow("a network", "parent_joints", *FOR_WORLDS)
            return network_models(name, model, ask, given, choices)
        case DataTable():
            choices.allow("a table", *FOR_TABLES)
            return table_models(name, model, ask, given, choices)
    raise InputError("a knowledge base has no translation into patterns", "ask it with spr maxent")
