"""How a table reaches a learner: what `learn_patterns`, `predict` and `evaluate` share."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TypeAlias

from pci_bridge.api.bayes import load_table
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import labels
from pci_bridge.learning.preparation import Labelled, labelled_by
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source

Rows: TypeAlias = DataTable | Source | Iterable[Mapping[str, object]]
"""A table, its path, or a dictionary for each row."""


def table_from(
    rows: Rows,
    target: str | None,
    ignore: Iterable[str],
    weights: str | None,
    encoding: str,
    memory_gb: float,
) -> DataTable:
    """The table, without the columns to ignore."""
    if not isinstance(rows, DataTable | str | PathLike):
        rows = DataTable.from_records(rows)
    table = load_table(rows, weights=weights, target=target, encoding=encoding, memory_gb=memory_gb)
    ignore = labels(ignore)
    if ignore and target is not None and table.index(target) in map(table.index, ignore):
        raise InputError(f"the target {target!r} is also ignored", "do not ignore it")
    return table.without(ignore)


def classes_to_learn(table: DataTable, target: str, bins: int | None) -> Labelled:
    """The rows that have a class, if there are several classes and something to tell them by."""
    cases = labelled_by(table, target, bins)
    if len(cases.table.columns) < 2:
        problem = f"no column is left to predict {cases.target!r} from"
        raise InputError(problem, " ".join(cases.notes) or "ignore fewer columns")
    if len(cases.table.columns[cases.table.index(cases.target)].states) < 2:
        raise InputError(f"{cases.target!r} has only one value", "choose another target")
    return cases


def require_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"the seed cannot be {seed}", "give 0 or more")
