"""Score SP, maximum entropy and naive Bayes as classifiers of a table's rows."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from os import PathLike
from pathlib import PurePath

import numpy as np

from pci_bridge.api.bayes import load_table
from pci_bridge.bayes.binning import BINS
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import labels, look_up, positions_of
from pci_bridge.comparison.evaluation.folds import (
    Experiment,
    in_name_order,
    row_for_each_case,
    run_folds,
    stratified_folds,
)
from pci_bridge.comparison.evaluation.methods import METHODS
from pci_bridge.comparison.evaluation.results import Evaluation
from pci_bridge.comparison.evaluation.scores import score
from pci_bridge.learning.preparation import Labelled, labelled_by
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.base.limits import MEMORY_GB

FOLDS = 10


def evaluate(
    table: DataTable | Source | Iterable[Mapping[str, object]],
    target: str,
    *,
    ignore: Iterable[str] = (),
    folds: int | None = None,
    seed: int = 0,
    bins: int = BINS,
    methods: Iterable[str] = (),
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate each method's prediction of `target` from the other columns.

    `table` is a table, its path, or a dictionary for each row. There are ten `folds` by default,
    or one for each row of a smaller table. `methods` picks among sp, maxent and naive_bayes.

    >>> rows = [{"sky": "grey", "rain": True}, {"sky": "blue", "rain": False}] * 10
    >>> evaluate(rows, "rain").methods["maxent"].accuracy
    1.0
    """
    if not isinstance(table, DataTable | str | PathLike):
        table = DataTable.from_records(table)
    table = in_name_order(load_table(table, encoding=encoding))
    if table.index(target) in map(table.index, ignore := labels(ignore)):
        raise InputError(f"the target {target!r} is also ignored", "do not ignore it")
    if seed < 0:
        raise InputError(f"the seed cannot be {seed}", "give 0 or more")
    cases = labelled_by(row_for_each_case(table, memory_gb).without(ignore), target, bins)
    classes = cases.table.codes[:, cases.table.index(target)]
    _require_something_to_learn(cases)
    folds = min(FOLDS, len(classes)) if folds is None else folds
    fold_of = stratified_folds(classes, folds, np.random.default_rng(seed))
    experiment = Experiment(cases.table, cases.target, fold_of, _methods(methods), bins, memory_gb)
    outcomes = list(
        run_jobs(
            run_folds, experiment, range(folds), jobs=jobs, executor=executor, progress=progress
        )
    )
    truths = [classes[fold_of == fold] for fold in range(folds)]
    scores = {name: score([each[name] for each in outcomes], truths) for name in experiment.methods}
    counted = () if table.weights is None else ("Each row is as many cases as its count says.",)
    notes = (*cases.notes, *counted, *experiment.describe())
    name = PurePath(table.source).name
    return Evaluation(name, cases.target, len(classes), folds, seed, scores, notes)


def _methods(names: Iterable[str]) -> tuple[str, ...]:
    chosen = {look_up(name, positions_of(METHODS), "method") for name in labels(names)}
    return tuple(name for at, name in enumerate(METHODS) if at in chosen or not chosen)


def _require_something_to_learn(cases: Labelled) -> None:
    if len(cases.table.columns) < 2:
        problem = f"no column is left to predict {cases.target!r} from"
        raise InputError(problem, " ".join(cases.notes) or "ignore fewer columns")
    if len(cases.table.columns[cases.table.index(cases.target)].states) < 2:
        raise InputError(f"{cases.target!r} has only one value", "choose another target")
