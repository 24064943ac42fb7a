"""Slow, obvious twins of the table methods, and random tables to try them on."""

from collections import Counter
from itertools import combinations, product
from math import log2

import numpy as np

from pci_bridge.bayes.table import DataTable


def random_table(seed, rows=40, columns=4, gaps=0.0):
    """Columns that each tend to copy the one before. The class is `c0`, and has no gaps."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0, rng.integers(2, 5, columns), (rows, columns))
    for column in range(1, columns):
        copied = rng.random(rows) < 0.4
        values[copied, column] = values[copied, column - 1]
    values[:2, 0] = 0, 1
    cells = values.astype(object)
    cells[:, 1:][rng.random((rows, columns - 1)) < gaps] = None
    return DataTable.from_rows([f"c{k}" for k in range(columns)], cells.tolist())


def information(table, first, second):
    """I(first; second | column 0) from its definition."""
    rows = [(row[0], row[first], row[second]) for row in table.codes.tolist()]
    n_c, n_cx = Counter(c for c, _, _ in rows), Counter((c, x) for c, x, _ in rows)
    n_cy = Counter((c, y) for c, _, y in rows)
    return sum(
        n / len(rows) * log2(n * n_c[c] / (n_cx[c, x] * n_cy[c, y]))
        for (c, x, y), n in Counter(rows).items()
    )


def best_tree_information(table):
    """The greatest total over every spanning tree of the attributes."""
    nodes = range(1, len(table.columns))
    weight = {pair: information(table, *pair) for pair in combinations(nodes, 2)}

    def spans(edges):
        reached = {1}
        for _ in nodes:
            reached |= {end for edge in edges if reached & set(edge) for end in edge}
        return len(reached) == len(nodes)

    trees = filter(spans, combinations(weight, len(nodes) - 1))
    return max(sum(map(weight.get, edges)) for edges in trees)


def tree_posterior(train, parents, case):
    """P(column 0 | case) from the product of the smoothed tables, summed over every world."""
    sizes = [len(column.states) for column in train.columns]

    def conditional(world, column, given):
        alike = [row for row in train.codes.tolist() if all(row[k] == world[k] for k in given)]
        same = sum(row[column] == world[column] for row in alike)
        return (same + 1) / (len(alike) + sizes[column])

    totals = np.zeros(sizes[0])
    choices = [range(size) if k == 0 or case[k] < 0 else [case[k]] for k, size in enumerate(sizes)]
    for world in product(*choices):
        terms = [conditional(world, child, {0, up or 0}) for child, up in parents.items()]
        totals[world[0]] += conditional(world, 0, []) * np.prod(terms)
    return totals / totals.sum()
