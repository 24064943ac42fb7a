"""The tree of strongest dependences among a table's attributes, given its class.

Chow and Liu's tree, conditioned on the class as in tree-augmented naive Bayes.
"""

from collections.abc import Sequence

import numpy as np

from pci_bridge.bayes.table import DataTable
from pci_bridge.factors.arrays import Floats, Ints, n_log_n
from pci_bridge.learning.preparation import one_hot
from sp_reasoner.base.limits import MEMORY_GB, require_memory

LARGEST_TABLE = 10_000
"""Two attributes are not linked if their table, with the class, would have more cells."""

_DECIMALS = 12
_ROWS_AT_ONCE = 2000
_BYTES_PER_COUNT = 32


def chow_liu_parents(
    table: DataTable, target: int, memory_gb: float = MEMORY_GB
) -> dict[int, int | None]:
    """The parent of each attribute, with parents listed before their children."""
    attributes = sorted(set(range(len(table.columns))) - {target}, key=table.names.__getitem__)
    sizes = [len(table.columns[index].states) for index in attributes]
    needed = _BYTES_PER_COUNT * sum(sizes) * (sum(sizes) + _ROWS_AT_ONCE)
    work = f"counting the pairs of {sum(sizes):,} values"
    require_memory(needed, memory_gb, work, "ignore the columns with most values")
    information = conditional_information(
        table.codes[:, attributes], sizes, table.codes[:, target], table.row_weights
    )
    information[np.outer(sizes, sizes) * len(table.columns[target].states) > LARGEST_TABLE] = 0
    # Rounding leaves ties to the columns' names, as the root is, and independent ones unlinked.
    forest = heaviest_forest(information.round(_DECIMALS))
    return {attributes[child]: None if up < 0 else attributes[up] for child, up in forest.items()}


def conditional_information(
    codes: Ints, sizes: Sequence[int], classes: Ints, weights: Floats
) -> Floats:
    """I(X; Y | C) in bits for each pair of columns, from the counts n of their values.

    N · I = Σ n_xyc log n_xyc − Σ n_xc log n_xc − Σ n_yc log n_yc + Σ n_c log n_c
    """
    starts = np.cumsum(sizes, dtype=np.intp) - np.array(sizes, np.intp)
    total = np.zeros((len(sizes), len(sizes)))
    for label in np.unique(classes):
        rows = np.flatnonzero(classes == label)
        counts = np.zeros((sum(sizes), sum(sizes)))
        for run in np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE):
            indicators = one_hot(codes[run], sizes) * np.sqrt(weights[run, None])
            counts += indicators.T @ indicators
        pairs = np.add.reduceat(np.add.reduceat(n_log_n(counts), starts), starts, axis=1)
        singles = pairs.diagonal()
        total += pairs - singles - singles[:, None] + n_log_n(weights[rows].sum())
    return total / float(weights.sum())


def heaviest_forest(weights: Floats) -> dict[int, int]:
    """Prim's algorithm, on the edges of positive weight: each node's parent, or -1 for a root.

    >>> heaviest_forest(np.array([[0, 1, 3], [1, 0, 2], [3, 2, 0]]))
    {0: -1, 2: 0, 1: 2}
    """
    forest: dict[int, int] = {}
    best, parents = np.zeros(len(weights)), np.full(len(weights), -1)
    for _ in weights:
        node = int(best.argmax())
        forest[node], best[node] = int(parents[node]), -np.inf
        nearer = (weights[node] > best) & (best >= 0)
        best[nearer], parents[nearer] = weights[node, nearer], node
    return forest
