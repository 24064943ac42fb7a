"""Learn tables by counting, and naive Bayes: P(cause, effects) = P(cause) Π P(effect | cause)."""

from collections.abc import Sequence
from math import inf, prod

import numpy as np

from pci_bridge.bayes.network import Network, Node
from pci_bridge.bayes.table import DataTable
from pci_bridge.factors.arrays import Floats
from pci_bridge.factors.elimination import BYTES_PER_ENTRY
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB, require_memory


def counts(table: DataTable, columns: Sequence[int], memory_gb: float = MEMORY_GB) -> Floats:
    """N(states), with an axis for each column. A row that misses one of them is not counted."""
    shape = [len(table.columns[each].states) + 1 for each in columns]
    work = "counting " + " by ".join(table.columns[each].name for each in columns)
    require_memory(BYTES_PER_ENTRY * prod(shape), memory_gb, work, "ignore columns of names")
    cells = np.ravel_multi_index([table.codes[:, each] + 1 for each in columns], shape)
    found = np.bincount(cells, table.weights, prod(shape)).reshape(shape)
    return found[(slice(1, None),) * len(shape)].astype(float)


def fit_node(
    table: DataTable,
    column: int,
    parents: Sequence[int] = (),
    smoothing: float = 1.0,
    memory_gb: float = MEMORY_GB,
) -> Node:
    """P(state | parents) = (N(parents, state) + α) / (N(parents) + α · states).

    With α = 0, parents that were never seen get the limit of that: a uniform row.
    """
    if not 0 <= smoothing < inf:
        raise InputError(f"the smoothing cannot be {smoothing}", "give 0 or more")
    smoothed = counts(table, [*parents, column], memory_gb) + smoothing
    smoothed += smoothed.sum(axis=-1, keepdims=True) == 0
    own, names = table.columns[column], [table.columns[each].name for each in parents]
    return Node(own.name, own.states, names, smoothed / smoothed.sum(axis=-1, keepdims=True))


def naive_bayes(
    table: DataTable,
    target: str,
    smoothing: float = 1.0,
    prior_smoothing: float = 0.0,
    memory_gb: float = MEMORY_GB,
) -> Network:
    """The network in which `target` is the one parent of every other column.

    >>> table = DataTable.from_rows(["flu", "fever"], [("yes", "yes"), ("no", "no"), ("no", "no")])
    >>> naive_bayes(table, "flu").nodes[1].table[0].tolist()
    [0.75, 0.25]
    """
    cause = table.index(target)
    if table.codes[:, cause].max(initial=-1) < 0:
        raise InputError(f"the column {target!r} has no values", "choose another target")
    nodes = [
        fit_node(table, column, [], prior_smoothing, memory_gb)
        if column == cause
        else fit_node(table, column, [cause], smoothing, memory_gb)
        for column in range(len(table.columns))
    ]
    note = (
        f"Naive Bayes: the other columns are taken to be independent given {target}, "
        f"with {smoothing:g} added to each of their counts. Missing values are not counted."
    )
    return Network(nodes, table.source, (note,))
