"""SP on a table: each training row is a pattern, and a case is a noisy copy of one of them.

Under the `message` coding, B_E = −log2(the row's share of the frequency) + price × substitutions.
A class's probability is its rows' share of Σ 2^−B_E, over every row.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pci_bridge.bayes.table import DataTable, mark_missing
from pci_bridge.bayes.variables import look_up, positions_of
from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.learning.preparation import one_hot
from sp_reasoner.base.limits import MEMORY_GB, require_memory
from sp_reasoner.readings.noisy_copy.edits import EditCosts, row_bits

PRICES = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0)
"""The bits for a substitution, among which the training rows choose."""
PRICE = 3.0
"""The price where there is no training."""

_CASES_AT_ONCE = 500
_PRODUCTS_AT_ONCE = 100
_BYTES_PER_CELL = 16


@frozen(eq=False)
class Rows:
    """The training rows as patterns: their attributes' values, classes and frequencies."""

    codes: Ints
    sizes: Sequence[int]
    labels: Ints
    classes: int
    weights: Floats

    @classmethod
    def of(cls, table: DataTable, target: int, memory_gb: float = MEMORY_GB) -> "Rows":
        sizes = [len(column.states) for column in table.columns]
        classes = sizes.pop(target)
        cells = len(table) * sum(sizes) + _CASES_AT_ONCE * classes * len(sizes)
        work, hint = f"indexing {sum(sizes):,} values", "ignore the columns with most values"
        require_memory(_BYTES_PER_CELL * cells, memory_gb, work, hint)
        rows, position = _distinct(table.codes)
        weights = np.bincount(position, table.weights).astype(float)
        return cls(np.delete(rows, target, axis=1), sizes, rows[:, target], classes, weights)

    @cached_property
    def _differences(self) -> NDArray[np.float32]:
        """For each value, 1 at the rows that lack it; and last, where each row's class counts."""
        offsets = self.labels.astype(np.float32) * (len(self.sizes) + 1)
        return np.vstack([1 - one_hot(self.codes, self.sizes).T, offsets])

    def frequencies(self, cases: Ints) -> Floats:
        """How many rows of each class need each number of substitutions to give each case.

        The shape is (cases, classes, attributes + 1). An unobserved value needs none.
        """
        values = np.pad(one_hot(cases, self.sizes), ((0, 0), (0, 1)), constant_values=1)
        length = self.classes * (len(self.sizes) + 1)
        counts = [
            np.bincount(places.astype(np.intp), self.weights, length)
            for run in _runs(values, _PRODUCTS_AT_ONCE)
            for places in run @ self._differences
        ]
        return np.reshape(counts, (len(cases), self.classes, -1))

    def classify(self, cases: Ints, price: float) -> Floats:
        """P(class) as (cases, classes)."""
        distinct, position = _distinct(cases)
        runs = map(self.frequencies, _runs(distinct, _CASES_AT_ONCE))
        return np.vstack([self._probabilities(run, price) for run in runs])[position]

    def best_price(self) -> float:
        """The price with the least log loss on a sample of the rows, each left out in turn."""
        ends = self.weights.cumsum()
        picks = np.random.default_rng(0).permutation(int(ends[-1]))[:_CASES_AT_ONCE]
        sample = np.searchsorted(ends, picks, side="right")
        own = np.arange(len(sample)), self.labels[sample]
        frequencies = self.frequencies(self.codes[sample])
        frequencies[*own, 0] -= ends[-1] > 1

        def loss(price: float) -> float:
            return -float(np.log2(self._probabilities(frequencies, price)[own]).sum())

        return min(PRICES, key=loss)

    def _probabilities(self, frequencies: Floats, price: float) -> Floats:
        """The shares smoothed once, so that no class is ruled out: (N·share + 1) / (N + K)."""
        rows = float(self.weights.sum())
        return (rows * class_shares(frequencies, price) + 1) / (rows + self.classes)


def class_shares(frequencies: Floats, price: float) -> Floats:
    """Each class's share of Σ 2^−B_E, as (cases, classes).

    >>> class_shares(np.array([[[1, 0], [0, 6]]]), price=1).tolist()
    [[0.25, 0.75]]
    """
    substitutions = np.arange(frequencies.shape[2])
    fewest = frequencies.any(axis=1).argmax(axis=1)
    beyond = np.maximum(substitutions - fewest[:, None], 0)  # keeps 2^−B_E from underflowing
    bits = row_bits([1], beyond, EditCosts.for_rows(price))
    weights = np.einsum("nks,ns->nk", frequencies, np.exp2(-bits))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def noisy_copy_shares(
    table: DataTable, target: str, given: Mapping[str, str], price: float = PRICE
) -> dict[str, float]:
    """Each class's share for one case, of which only the `given` columns were observed.

    >>> table = DataTable.from_rows(["sky", "rain"], [("grey", "yes"), ("blue", "no")])
    >>> noisy_copy_shares(table, "rain", {"sky": "grey"}, price=2)
    {'no': 0.2, 'yes': 0.8}
    """
    table, at = mark_missing(table), table.index(target)
    case = np.full((1, len(table.columns)), -1)
    for name, value in given.items():
        column = table.index(name)
        case[0, column] = look_up(value, positions_of(table.columns[column].states), "value")
    frequencies = Rows.of(table, at).frequencies(np.delete(case, at, axis=1))
    return dict(
        zip(table.columns[at].states, class_shares(frequencies, price)[0].tolist(), strict=True)
    )


def _distinct(codes: Ints) -> tuple[Ints, Ints]:
    """The distinct rows, and each row's position among them. Rows sort fastest as bytes."""
    packed = np.ascontiguousarray(codes, np.int32).view(f"V{4 * codes.shape[1]}").ravel()
    _, first, position = np.unique(packed, return_index=True, return_inverse=True)
    return codes[first], position


def _runs(rows: NDArray[Any], length: int) -> list[NDArray[Any]]:
    return [rows[start : start + length] for start in range(0, len(rows), length)]
