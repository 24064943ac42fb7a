"""Score SP, maximum entropy and naive Bayes as classifiers of a table's rows."""

from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import PurePath

import numpy as np

from pci_bridge.api.training import Rows, classes_to_learn, require_seed, table_from
from pci_bridge.bayes.binning import BINS
from pci_bridge.bayes.variables import labels, look_up, positions_of
from pci_bridge.comparison.evaluation.folds import (
    Experiment,
    in_name_order,
    row_for_each_case,
    run_folds,
    stratified_folds,
)
from pci_bridge.comparison.evaluation.methods import METHODS
from pci_bridge.comparison.evaluation.results import Evaluation, HeldOut
from pci_bridge.comparison.evaluation.scores import score
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.base.limits import MEMORY_GB

FOLDS = 10


def evaluate(
    table: Rows,
    target: str,
    *,
    ignore: Iterable[str] = (),
    folds: int | None = None,
    seed: int = 0,
    bins: int | None = BINS,
    weights: str | None = None,
    gap_is_value: bool = False,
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
    require_seed(seed)
    table = table_from(table, target, ignore, weights, encoding, memory_gb)
    each_case = row_for_each_case(in_name_order(table), memory_gb)
    cases = classes_to_learn(each_case, target, bins)
    column = cases.table.index(target)
    classes = cases.table.codes[:, column]
    folds = min(FOLDS, len(classes)) if folds is None else folds
    fold_of = stratified_folds(classes, folds, np.random.default_rng(seed))
    experiment = Experiment(
        cases.table, cases.target, fold_of, _methods(methods), bins, memory_gb, gap_is_value
    )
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
    rows = np.arange(len(table)).repeat(table.row_weights.astype(int))
    rows = rows[each_case.codes[:, each_case.index(target)] >= 0]
    back = fold_of.argsort(kind="stable").argsort()
    found = {m: np.vstack([each[m][0].probabilities for each in outcomes])[back] for m in scores}
    held_out = HeldOut(cases.table.columns[column].states, rows, fold_of, classes, found)
    return Evaluation(name, cases.target, len(classes), folds, seed, scores, notes, held_out)


def _methods(names: Iterable[str]) -> tuple[str, ...]:
    chosen = {look_up(name, positions_of(METHODS), "method") for name in labels(names)}
    return tuple(name for at, name in enumerate(METHODS) if at in chosen or not chosen)
