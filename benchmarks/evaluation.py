"""`spr evaluate` beside scikit-learn's CategoricalNB, on the same folds."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process, within
from pci_bridge.api.bayes import load_table
from pci_bridge.api.evaluate import FOLDS, evaluate
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.evaluation.folds import Experiment, stratified_folds
from pci_bridge.comparison.evaluation.methods import METHODS
from pci_bridge.learning.preparation import labelled_by
from sp_reasoner.base.limits import MEMORY_GB

TABLES = {"zoo": "type", "vote": "Class", "soybean": "class", "mushroom": "class"}


def categorical_nb(table: DataTable, target: str, smooth_prior: bool = False) -> int:
    """The peer's errors on the default folds. As for ours, an unseen value adds nothing."""
    from sklearn.naive_bayes import CategoricalNB

    table = labelled_by(table, target).table
    at = table.index(target)
    fold_of = stratified_folds(table.codes[:, at], FOLDS, np.random.default_rng(0))
    errors = 0
    for split in map(Experiment(table, target, fold_of, (), 5, MEMORY_GB).split, range(FOLDS)):
        train, test = (np.delete(each.codes, at, axis=1) for each in (split.train, split.test))
        labels = split.train.codes[:, at]
        prior = (np.bincount(labels) + 1) / len(labels) if smooth_prior else None
        model = CategoricalNB(class_prior=prior).fit(train, labels)
        model.feature_log_prob_ = [np.pad(p, ((0, 0), (0, 1))) for p in model.feature_log_prob_]
        unseen = np.where(test < 0, model.n_categories_, test)
        errors += int((model.predict(unseen) != split.test.codes[:, at]).sum())
    return errors


def _accuracy(name: str, table: DataTable, target: str, has_target: bool = True) -> Iterator[Row]:
    scores, peer = evaluate(table, target).methods, categorical_nb(table, target)

    def shown(errors: int) -> str:
        return f"{1 - errors / len(table):.1%} ({errors} errors)"

    for method in ("sp", "maxent"):
        errors = scores[method].errors
        work = f"Accuracy on {name}, {METHODS[method].title}"
        goal = ("above the peer", errors < peer) if has_target else ("", None)
        yield Row(work, shown(errors), f"CategoricalNB {shown(peer)}", *goal)


def _ten_times(table: DataTable) -> DataTable:
    """Ten copies with a tenth of the cells taken from other rows, so that few rows repeat."""
    rng = np.random.default_rng(0)
    codes = np.tile(table.codes, (10, 1))
    noisy = np.where(rng.random(codes.shape) < 0.1, rng.permuted(codes, axis=0), codes)
    return evolve(table, codes=noisy)


def run() -> Iterator[Row]:
    paths = {name: DATA / "tables" / f"{name}.csv" for name in TABLES}
    tables = {name: load_table(path) for name, path in paths.items()}
    for name, target in TABLES.items():
        yield from _accuracy(name, tables[name], target)
    yield from _accuracy("tic-tac-toe", load_table("tic-tac-toe"), "x-wins", has_target=False)

    mushroom = tables["mushroom"]
    peer = f"CategoricalNB alone {duration(seconds(lambda: categorical_nb(mushroom, 'class')))}"
    work = "Ten folds of mushroom, all three methods"
    yield within(work, seconds(lambda: evaluate(paths["mushroom"], "class")), 2, peer)
    elapsed, _ = whole_process(SPR, "evaluate", str(paths["mushroom"]), "--target", "class")
    yield within(f"{work}, as a whole process", elapsed, 20)
    elapsed = seconds(lambda: evaluate(tables["soybean"], "class"), repeats=1)
    yield Row("Ten folds of soybean, all three methods", duration(elapsed))

    larger = _ten_times(mushroom)
    for method, each in evaluate(larger, "class", folds=2).methods.items():
        work = f"Two folds of {len(larger):,} noisy mushroom rows, {METHODS[method].title}"
        yield Row(work, duration(each.seconds))
