"""A table in the form that the learner counts with: distinct rows, as indicators of values."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats, Ints

Singles: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]

_FEW_VALUES = 400
"""Up to here, a matrix product is the quickest way to add up runs of values."""


@frozen(eq=False, slots=False)
class Cases:
    """Distinct rows with their counts. A slot is a column, or a few that were joined.

    The values of all slots lie along one axis. Without a target there is one class.
    """

    codes: Ints  # (rows, slots), with -1 for a gap
    sizes: Ints
    labels: Ints
    classes: int
    counts: Floats

    @classmethod
    def of(
        cls, codes: Ints, sizes: Sequence[int], labels: Ints, classes: int, counts: Floats
    ) -> "Cases":
        """Equal rows pooled, in an order that does not depend on the table's."""
        rows = np.column_stack([labels, codes + 1])
        small = rows.astype(np.min_scalar_type(rows.max()), order="C")
        packed = small.view(f"V{small.strides[0]}").ravel()  # rows sort fastest as bytes
        _, first, position = np.unique(packed, return_index=True, return_inverse=True)
        pooled = np.bincount(position, counts).astype(float)
        kept = first[pooled > 0]
        return cls(codes[kept], np.array(sizes), labels[kept], classes, pooled[pooled > 0])

    @cached_property
    def total(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def values(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def slot_of(self) -> Ints:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def indicators(self) -> Singles:
        """(rows, values + classes): 1 at each value that a row has, and at its class."""
        classes = self.labels[:, None] + self.values
        ones = np.hstack([np.where(self.codes < 0, classes, self.codes + self.starts), classes])
        indicators = np.zeros((len(ones), self.values + self.classes), np.float32)
        np.put_along_axis(indicators, ones, 1, axis=1)
        return indicators

    @cached_property
    def gappy(self) -> Ints:
        """The slots that some row does not show."""
        return np.flatnonzero(self.codes.min(axis=0) < 0)

    def tally(self, shares: Singles) -> Floats:
        """The soft counts of values and classes that follow from some shares of each row."""
        return ((shares * self.counts.astype(np.float32)) @ self.indicators).astype(float)

    def by_slot(self, array: Floats | Singles | Flags) -> Floats:
        """Sums over the values of each slot: (..., values) to (..., slots)."""
        if self.values <= _FEW_VALUES:
            return np.asarray(array @ self._membership)
        return np.add.reduceat(array, self.starts, axis=-1, dtype=float)

    @cached_property
    def _membership(self) -> Floats:
        return np.asarray(self.slot_of[:, None] == np.arange(len(self.sizes)), float)

    def normalised(self, array: Floats) -> Floats:
        return np.asarray(array / self.by_slot(array)[..., self.slot_of])

    def sample(self, size: int, rng: np.random.Generator) -> "Cases":
        """About `size` of the cases, and more of a class that would otherwise be left with few."""
        if len(self.counts) <= size:
            return self
        of_class = np.bincount(self.labels, self.counts)[self.labels]
        expected = self.counts * np.clip(size / 100 / of_class, size / self.total, None)
        kept = rng.random(len(expected)) < expected
        counts = np.clip(expected, 1, self.counts)[kept]
        return evolve(self, codes=self.codes[kept], labels=self.labels[kept], counts=counts)
