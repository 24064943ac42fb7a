"""Patterns as a distribution over a table's rows, and what can be asked of it.

    P(row) = Σ_k π_k Π_slots T_k(the row's value)

Rows come as codes: the index of each column's state, or -1 where it is not observed.
"""

from collections.abc import Mapping
from functools import cached_property
from itertools import product

import numpy as np
from attrs import frozen

from pci_bridge.bayes.variables import Column, label, look_up, positions_of
from pci_bridge.factors.arrays import Floats, Ints, log
from pci_bridge.learning.patterns.cases import Flags


@frozen(eq=False, slots=False)
class Slot:
    """One column, or a few that are joined. The arrays have an axis for each, then the patterns."""

    columns: tuple[int, ...]
    tables: Floats
    named: Flags

    @cached_property
    def _logs(self) -> Floats:
        """log T, with one more entry at the end of each column's axis: the sum over that column."""
        tables = self.tables
        for axis in range(len(self.columns)):
            tables = np.concatenate([tables, tables.sum(axis, keepdims=True)], axis)
        return log(tables)

    def of(self, column: int) -> "Slot":
        """One column alone, with the others summed out."""
        others = tuple(axis for axis, each in enumerate(self.columns) if each != column)
        return Slot((column,), self.tables.sum(others), np.asarray(self.named.any(others)))

    def log_probabilities(self, codes: Ints) -> Floats:
        """log T of what each row shows here, as (rows, patterns)."""
        return np.asarray(self._logs[tuple(codes[:, each] for each in self.columns)])

    def conditional(self, codes: Ints, column: int) -> Floats:
        """P(column | pattern, the rest of this slot), as (rows or 1, states, patterns)."""
        others = tuple(codes[:, each] for each in self.columns if each != column)
        logs = np.moveaxis(self._logs, self.columns.index(column), -2)[others or None]
        return np.asarray(np.exp(logs[:, :-1] - np.nan_to_num(logs[:, -1:])))


@frozen(eq=False)
class Reasons:
    """For each row: the pattern behind its class, the best that favours another class, or -1,
    and by how many bits each slot prefers the first."""

    patterns: Ints
    rivals: Ints
    bits: Floats


@frozen(eq=False)
class Mixture:
    """Each pattern has a name, a frequency, and a table of probabilities in each slot."""

    columns: tuple[Column, ...]
    names: tuple[str, ...]
    frequencies: Floats
    slots: tuple[Slot, ...]

    @property
    def shares(self) -> Floats:
        return self.frequencies / float(self.frequencies.sum())

    def index(self, name: str) -> int:
        """The position of a column."""
        return look_up(label(name), positions_of(each.name for each in self.columns), "column")

    def slot(self, column: int) -> Slot:
        """The slot that a column is in."""
        return next(each for each in self.slots if column in each.columns)

    def values(self, slot: Slot) -> list[tuple[tuple[str, str], ...]]:
        """A slot's values in the order of its tables, each as pairs of a column and its state."""
        columns = [self.columns[each] for each in slot.columns]
        return list(product(*([(each.name, state) for state in each.states] for each in columns)))

    def log_weights(self, codes: Ints) -> Floats:
        """log P(pattern, row), as (rows, patterns)."""
        total = np.tile(log(self.shares), (len(codes), 1))
        for slot in self.slots:
            total += slot.log_probabilities(codes)
        return total

    def bits(self, codes: Ints) -> Floats:
        """−log₂ P(row) for each row."""
        return np.asarray(-np.logaddexp.reduce(self.log_weights(codes), axis=1) / np.log(2))

    def classify(self, codes: Ints, target: int) -> Floats:
        """P(target | the rest of each row), as (rows, states). An impossible row gets NaN."""
        weights = self.log_weights(_without(codes, target))
        with np.errstate(invalid="ignore"):
            weights = np.exp(weights - weights.max(axis=1, keepdims=True))
        joint = (self.slot(target).conditional(codes, target) @ weights[..., None])[..., 0]
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    def ask(self, column: str, given: Mapping[str, str]) -> dict[str, float]:
        """P(column | the states that other columns are given)."""
        codes, target = np.full((1, len(self.columns)), -1), self.index(column)
        for name, state in given.items():
            states = positions_of(self.columns[self.index(name)].states)
            codes[0, self.index(name)] = look_up(label(state), states, f"{name} state")
        found = self.classify(codes, target)[0].tolist()
        return dict(zip(self.columns[target].states, found, strict=True))

    def explain(self, codes: Ints, target: int, classes: Ints) -> Reasons:
        """Why each row was given its class. The bits and log₂ π/π′ add up to the two's log odds."""
        rows, codes = np.arange(len(codes)), _without(codes, target)
        says = self.slot(target).conditional(codes, target)
        says = np.broadcast_to(says, (len(codes), *says.shape[1:]))
        weights = self.log_weights(codes)
        patterns = (weights + log(says[rows, classes])).argmax(axis=1)
        weights[says.argmax(axis=1) == classes[:, None]] = weights[rows, patterns] = -np.inf
        rivals = np.where(weights.max(axis=1) > -np.inf, weights.argmax(axis=1), -1)
        logs = (slot.log_probabilities(codes) for slot in self.slots)
        with np.errstate(invalid="ignore"):
            nats = np.column_stack([each[rows, patterns] - each[rows, rivals] for each in logs])
        return Reasons(patterns, rivals, np.where(rivals[:, None] < 0, 0, nats / np.log(2)))


def _without(codes: Ints, column: int) -> Ints:
    hidden = codes.copy(order="F")
    hidden[:, column] = -1
    return hidden
