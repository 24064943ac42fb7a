"""A distribution over named variables as a product of factors: a network's, or a joint table's."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import prod

import numpy as np
from attrs import field, frozen

from pci_bridge.bayes.table import DataTable, mark_missing
from pci_bridge.bayes.variables import Column, label, look_up, positions_of
from pci_bridge.factors.arrays import Floats, log
from pci_bridge.factors.elimination import BYTES_PER_ENTRY, TooWide
from pci_bridge.factors.queries import Factor, compile_factors
from pci_bridge.factors.tree import JunctionTree
from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.signature import Predicate, Signature
from sp_reasoner.base.bins import MISSING
from sp_reasoner.base.limits import MEMORY_GB, require_memory

_SMALL_TABLE = 2**20
ENTRIES_PER_VARIABLE = 2000
"""Compiling a tree takes as long for each variable as a pass takes for this many entries."""


@frozen(eq=False)
class Distribution:
    """Variable i of `tables` is `variables[i]`; any past those is hidden.

    `cases` is the size of the sample, where the probabilities are its frequencies.
    """

    variables: Sequence[Column]
    tables: Sequence[Factor]
    name: str
    notes: tuple[str, ...] = ()
    cases: float | None = None
    _compiled: dict[float, tuple[JunctionTree, Floats] | None] = field(factory=dict, init=False)

    @cached_property
    def positions(self) -> dict[str, int]:
        return positions_of(each.name for each in self.variables)

    @cached_property
    def atoms(self) -> dict[Atom, int]:
        return {Atom(name): position for name, position in self.positions.items()}

    @cached_property
    def signature(self) -> Signature:
        return signature_of(self.variables)

    @cached_property
    def factors(self) -> list[Factor]:
        """First a blank factor for each variable, where evidence goes in and its marginal out."""
        blanks = [np.zeros(len(each.states)) for each in self.variables]
        return [*(Factor((at,), blank) for at, blank in enumerate(blanks)), *self.tables]

    def index(self, name: str) -> int:
        return look_up(label(name), self.positions, "variable")

    def compiled(self, memory_gb: float) -> tuple[JunctionTree, Floats] | None:
        """The junction tree and the cells of `factors`, made once for any number of queries.

        None if the tree is so large that it pays to make one for each question's evidence.
        """
        if memory_gb not in self._compiled:
            entries = ENTRIES_PER_VARIABLE * (100 + len(self.variables))
            self._compiled[memory_gb] = None
            with suppress(TooWide):
                budget = min(memory_gb, entries * BYTES_PER_ENTRY / 1e9)
                self._compiled[memory_gb] = compile_factors(self.factors, budget)
        return self._compiled[memory_gb]

    def observing(self, states: Mapping[int, int]) -> list[Factor]:
        """The `factors` where these variables have these states. They then link no others."""
        tables = [
            Factor(
                tuple(each for each in table.scope if each not in states),
                table.log_table[(*(states.get(each, slice(None)) for each in table.scope), ...)],
            )
            for table in self.tables
        ]
        return self.factors[: len(self.variables)] + tables


def signature_of(variables: Iterable[Column]) -> Signature:
    """The vocabulary of formulas about these variables."""
    return Signature((), [Predicate(each.name, (), each.states) for each in variables])


def joint_distribution(table: DataTable, memory_gb: float = MEMORY_GB) -> Distribution:
    """P(world) = the weight of its rows / the weight of all rows. Without weights, each counts 1.

    A table that lists few of its worlds is stored by row: a hidden variable picks the row, and the
    row fixes each column.
    """
    marked = mark_missing(table)
    columns, codes = marked.columns, marked.codes
    shape = [len(column.states) for column in columns]
    weights = table.row_weights
    weights, by_row, row = weights / weights.sum(), len(table) * sum(shape), len(columns)
    dense = prod(shape) <= max(by_row, _SMALL_TABLE) and len(shape) < 32
    require_memory(
        BYTES_PER_ENTRY * (prod(shape) if dense else by_row), memory_gb, "the joint table"
    )
    if dense:
        joint = np.zeros(shape)
        np.add.at(joint, tuple(codes.T), weights)
        tables = [Factor(tuple(range(row)), log(joint))]
    else:
        tables = [Factor((row,), log(weights))] + [
            Factor((row, at), np.where(codes[:, [at]] == np.arange(states), 0, -np.inf))
            for at, states in enumerate(shape)
        ]
    notes = list(table.notes)
    if table.cases:
        notes.append(f"The probabilities are frequencies in {table.cases:,.12g} cases.")
    if table.codes.min() < 0:
        notes.append(f"A missing value counts as the state {MISSING}.")
    return Distribution(columns, tables, table.source, tuple(notes), table.cases)
