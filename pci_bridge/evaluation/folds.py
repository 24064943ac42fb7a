"""Cross-validation: every method meets the same folds, and learns only from the training rows."""

from collections.abc import Sequence
from time import perf_counter
from typing import TypeAlias

import numpy as np
from attrs import frozen

from pci_bridge.bayes.binning import fit_binning
from pci_bridge.bayes.table import DataTable
from pci_bridge.evaluation.cases import describe_gaps, forget_unseen, mark_missing
from pci_bridge.evaluation.methods import METHODS, Prediction, Split
from pci_bridge.factors.arrays import Ints
from sp_reasoner.errors import InputError

Outcome: TypeAlias = dict[str, tuple[Prediction, float]]
"""For one fold, each method's prediction and the seconds that it took."""


def stratified_folds(labels: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """The fold of each row. The rows of each class are shuffled and dealt out in turn.

    >>> stratified_folds(np.array([0, 1, 2, 3]), 2, np.random.default_rng(0)).tolist()
    [0, 1, 0, 1]
    """
    if not 2 <= folds <= len(labels):
        problem = f"cannot cut {len(labels):,} rows into {folds} folds"
        raise InputError(problem, f"choose --folds from 2 to {len(labels)}")
    order = np.lexsort((rng.permutation(len(labels)), labels))
    return np.argsort(order) % folds


@frozen(eq=False)
class Experiment:
    """All that a worker needs to run any fold."""

    table: DataTable
    target: str
    fold_of: Ints
    methods: tuple[str, ...]
    bins: int
    memory_gb: float

    def split(self, fold: int) -> Split:
        """The training and test rows, with bins and values that the training rows alone decide."""
        train, test = np.flatnonzero(self.fold_of != fold), np.flatnonzero(self.fold_of == fold)
        binning = fit_binning(self.table.take(train), self.bins, keep=[self.target])
        table = mark_missing(binning.apply(self.table))
        tables = forget_unseen(table.take(train), table.take(test), self.target)
        return Split(*tables, table.index(self.target), self.memory_gb)

    def describe(self) -> list[str]:
        """How numbers, gaps and unseen values are treated, by all methods alike."""
        binning = fit_binning(self.table, self.bins, keep=[self.target])
        notes = binning.describe()
        if binning.cuts:
            notes.append(
                "Those bins are for all rows. Each fold cuts its own from its training rows."
            )
        notes += describe_gaps(self.table)
        return [*notes, "A value that the training rows lack counts as not observed."]


def run_folds(experiment: Experiment, folds: Sequence[int]) -> list[Outcome]:
    """Train and test each method on each of these folds."""

    def timed(method: str, split: Split) -> tuple[Prediction, float]:
        start = perf_counter()
        return METHODS[method].predict(split), perf_counter() - start

    splits = map(experiment.split, folds)
    return [{method: timed(method, split) for method in experiment.methods} for split in splits]
