"""Cross-validation: every method meets the same folds, and learns only from the training rows."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from time import perf_counter
from typing import TypeAlias

import numpy as np
from attrs import evolve, frozen

from pci_bridge.bayes.binning import Binning, fit_binning
from pci_bridge.bayes.table import DataTable, mark_missing
from pci_bridge.bayes.variables import Column
from pci_bridge.comparison.evaluation.methods import METHODS, Prediction, Split
from pci_bridge.factors.arrays import Ints
from pci_bridge.learning.patterns.numbers import fine_binning
from pci_bridge.learning.preparation import describe_gaps
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB, require_memory

_BYTES_PER_CELL = 64

Outcome: TypeAlias = dict[str, tuple[Prediction, float]]
"""For one fold, each method's prediction and the seconds that it took."""


def in_name_order(table: DataTable) -> DataTable:
    """The columns sorted, so that their order in a file breaks no tie."""
    order = [table.index(name) for name in sorted(table.names)]
    columns = tuple(table.columns[each] for each in order)
    return evolve(table, columns=columns, codes=table.codes[:, order])


def row_for_each_case(table: DataTable, memory_gb: float = MEMORY_GB) -> DataTable:
    """A table of counts with each row repeated that often, so that folds can share its cases."""
    if table.weights is None:
        return table
    if np.any(table.weights % 1):
        problem = f"{table.source} weighs its rows by numbers that are not counts of cases"
        raise InputError(
            problem, "give whole counts, or --weights none if that column is an attribute"
        )
    cases = table.weights.sum()
    needed = cases * len(table.columns) * _BYTES_PER_CELL
    require_memory(needed, memory_gb, f"a row for each of {cases:,.0f} cases")
    return evolve(table, codes=table.codes.repeat(table.weights.astype(int), axis=0), weights=None)


def forget_unseen(train: DataTable, test: DataTable, target: str) -> tuple[DataTable, DataTable]:
    """Both tables with only the attribute values that `train` has. Any other is unobserved, -1."""
    columns, codes = list(train.columns), (train.codes.copy(), test.codes.copy())
    for index, column in enumerate(train.columns):
        seen = np.bincount(train.codes[:, index] + 1, minlength=len(column.states) + 1)[1:] > 0
        if column.name != target and seen.any() and not seen.all():
            renumbered = np.append(np.where(seen, np.cumsum(seen) - 1, -1), -1)
            columns[index] = Column(column.name, tuple(compress(column.states, seen)))
            for each in codes:
                each[:, index] = renumbered[each[:, index]]
    return (
        evolve(train, columns=tuple(columns), codes=codes[0]),
        evolve(test, columns=tuple(columns), codes=codes[1]),
    )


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
    bins: int | None
    memory_gb: float
    gap_is_value: bool = False

    def split(self, fold: int, own_table: bool = False) -> Split:
        """The training and test rows, with bins and values that the training rows alone decide."""
        train, test = np.flatnonzero(self.fold_of != fold), np.flatnonzero(self.fold_of == fold)
        table = self._binning(self.table.take(train), own_table).apply(self.table)
        table = mark_missing(table) if self.gap_is_value or not own_table else table
        tables = forget_unseen(table.take(train), table.take(test), self.target)
        return Split(*tables, table.index(self.target), self.memory_gb)

    def _binning(self, table: DataTable, fine: bool) -> Binning:
        return (fine_binning if fine else fit_binning)(table, self.bins, target=self.target)

    def describe(self) -> list[str]:
        """How numbers, gaps and unseen values are treated."""
        binning = fit_binning(self.table, self.bins, target=self.target)
        notes = binning.describe()
        if binning.cuts:
            notes.append(
                "Those bins are for all rows. Each fold cuts its own from its training rows."
            )
        fine = [METHODS[each].title for each in self.methods if METHODS[each].own_table]
        if fine and self._binning(self.table, fine=True).cuts != binning.cuts:
            notes.append(f"{fine[0]} cuts a bin again where classes mix in it.")
        notes += (gaps := describe_gaps(self.table))
        if fine and gaps and not self.gap_is_value:
            notes.append(f"{fine[0]} takes a missing cell as not observed, unless --gap-is-value.")
        return [*notes, "A value that the training rows lack counts as not observed."]


def run_folds(experiment: Experiment, folds: Sequence[int]) -> list[Outcome]:
    """Train and test each method on each of these folds."""

    def timed(method: str, fold: int) -> tuple[Prediction, float]:
        split, start = split_of(fold, METHODS[method].own_table), perf_counter()
        return METHODS[method].predict(split), perf_counter() - start

    split_of = lru_cache(maxsize=1)(experiment.split)
    return [{method: timed(method, fold) for method in experiment.methods} for fold in folds]
