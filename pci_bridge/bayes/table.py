"""A table of cases: a row for each, a column for each variable, and perhaps a weight."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import isclose

import numpy as np
from attrs import cmp_using, evolve, field, frozen

from pci_bridge.bayes.spellings import as_floats, one_spelling
from pci_bridge.bayes.variables import Column, label, look_up, positions_of, require_distinct
from pci_bridge.factors.arrays import Floats, Ints
from sp_reasoner.base.bins import MISSING
from sp_reasoner.base.errors import InputError

_SAME_ARRAY = cmp_using(np.array_equal)


@frozen
class DataTable:
    """`codes` holds the index of each cell's state, or -1 where it is missing.

    With `weights`, which are counts or probabilities, the rows are a joint distribution.
    `notes` say what the reader skipped or reinterpreted, and results repeat them.
    The `nominal` columns are declared to hold categories, even if these are numbers.
    """

    columns: tuple[Column, ...]
    codes: Ints = field(eq=_SAME_ARRAY, hash=False, repr=False)
    weights: Floats | None = field(default=None, eq=_SAME_ARRAY, hash=False, repr=False)
    source: str = field(default="table", eq=False)
    notes: tuple[str, ...] = field(default=(), eq=False, repr=False)
    weight_column: str | None = field(default=None, eq=False, repr=False)
    nominal: frozenset[str] = field(default=frozenset(), eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        require_distinct(self.names, "column")
        if self.weights is not None and not (
            self.weights.shape == (len(self),)
            and self.weights.min(initial=0) >= 0
            and 0 < self.weights.sum() < np.inf
        ):
            hint = "give each row a count or a probability: none negative, and not all 0"
            raise InputError("the weights of the rows are not a distribution", hint)

    @classmethod
    def from_rows(
        cls,
        names: Sequence[str],
        rows: Iterable[Sequence[object]],
        weights: Iterable[float] | None = None,
    ) -> "DataTable":
        """A table of plain values. None, NaN, pandas' NA, "?" and "" are missing.

        >>> DataTable.from_rows(["sky", "wet"], [("sun", False), ("rain", None)]).codes.tolist()
        [[1, 0], [0, -1]]
        """
        cells = [list(map(_cell, row)) for row in rows]
        if not cells or not names or any(len(row) != len(names) for row in cells):
            raise InputError(f"a table needs rows of {len(names)} values", "check each row")
        columns, notes = [], []
        for name, values in zip(names, zip(*cells, strict=True), strict=True):
            spelt, said = one_spelling(name, values)
            columns.append(encode(name, spelt))
            notes += said
        table = cls.from_columns(columns, None if weights is None else np.fromiter(weights, float))
        return evolve(table, notes=tuple(notes))

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, object]]) -> "DataTable":
        """A table from a dictionary for each row, such as `DataFrame.to_dict("records")` gives."""
        records = list(records)
        names = list({name: None for record in records for name in record})
        return cls.from_rows(names, ([each.get(name) for name in names] for each in records))

    @classmethod
    def from_columns(
        cls, coded: Sequence[tuple[Column, Ints]], weights: Floats | None, source: str = "table"
    ) -> "DataTable":
        columns, codes = zip(*coded, strict=True)
        return cls(columns, np.column_stack(codes), weights, source)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def row_weights(self) -> Floats:
        """The `weights`, or else 1 for each row."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def cases(self) -> float | None:
        """The size of the sample: None where the weights are probabilities."""
        total = len(self) if self.weights is None else float(self.weights.sum())
        return None if self.weights is not None and isclose(total, 1) else total

    @cached_property
    def _positions(self) -> dict[str, int]:
        return positions_of(self.names)

    def index(self, name: str) -> int:
        """The position of a column."""
        if name == self.weight_column and name not in self._positions:
            problem = f"the column {name!r} weighs the rows, so it is not a variable"
            raise InputError(problem, "give --weights none to make it one")
        return look_up(label(name), self._positions, "column")

    def take(self, rows: Ints | Sequence[int]) -> "DataTable":
        """These rows. The columns keep all their states."""
        weights = None if self.weights is None else self.weights[rows]
        return evolve(self, codes=self.codes[rows], weights=weights)

    def without(self, names: Iterable[str]) -> "DataTable":
        """The other columns."""
        dropped = set(map(self.index, names))
        return self.only(name for at, name in enumerate(self.names) if at not in dropped)

    def only(self, names: Iterable[str]) -> "DataTable":
        """These columns, in the table's order."""
        if not (kept := sorted(set(map(self.index, names)))):
            raise InputError("no column is left", "ignore fewer columns")
        columns = tuple(self.columns[each] for each in kept)
        return evolve(self, columns=columns, codes=self.codes[:, kept])


def _cell(value: object) -> str:
    try:
        return "" if value is None or value != value else label(value)
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        return ""


def mark_missing(table: DataTable) -> DataTable:
    """The table with `?` as one more value of each column that has gaps."""
    columns, codes = list(table.columns), table.codes.copy()
    for index in np.flatnonzero((codes < 0).any(axis=0)):
        name, states = columns[index].name, tuple(dict.fromkeys([*columns[index].states, MISSING]))
        columns[index] = Column(name, states)
        codes[codes[:, index] < 0, index] = states.index(MISSING)
    return evolve(table, columns=tuple(columns), codes=codes)


def encode(name: str, cells: Sequence[str], states: Sequence[str] = ()) -> tuple[Column, Ints]:
    """A column and its codes. Unless given, the states are sorted, whatever the rows' order."""
    declared = positions_of(states)  # which may hold ? as a value
    if not states:
        states = sorted(set(cells) - {"", MISSING}) or [MISSING]
        if (values := as_floats(states)) is not None:
            states = [states[at] for at in values.argsort(kind="stable").tolist()]
    code = positions_of(states) | {"": -1, MISSING: -1} | declared
    return Column(name, states), np.fromiter(map(code.__getitem__, cells), np.intp, len(cells))
