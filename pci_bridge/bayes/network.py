"""Bayesian networks: P(world) = product over the nodes of P(state | the parents' states)."""

from collections.abc import Iterable
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np
from attrs import cmp_using, evolve, field, frozen
from numpy.typing import ArrayLike

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.variables import (
    Column,
    label,
    labels,
    look_up,
    positions_of,
    require_distinct,
)
from pci_bridge.factors.arrays import Floats, log
from pci_bridge.factors.queries import Factor
from pci_bridge.logic.signature import as_tuple
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.graphs import depths

ROW_HINT = "probabilities lie between 0 and 1, and sum to 1"
_ROUNDING = 1e-14
"""A row that sums this near to 1 keeps its digits."""
_FEW_ROWS = 20
"""Plain Python checks this many faster than NumPy does."""


def _is_distribution(row: list[float]) -> bool:
    return abs(sum(row) - 1) <= _ROUNDING and min(row) >= 0


def first_bad_row(rows: Floats) -> tuple[int, str] | None:
    """The first row that is no distribution, and why. Rounding, as in 3 x 0.33, is allowed for."""
    with np.errstate(over="ignore", invalid="ignore"):
        sums, least = rows.sum(axis=1), rows.min(axis=1)
    good = (least >= 0) & (np.abs(sums - 1) <= min(0.004 * rows.shape[1], 0.02))
    if good.all():
        return None
    at = int(good.argmin())
    if least[at] < 0:
        return at, f"has the negative number {least[at]:g}"
    return at, f"sums to {sums[at]:g}"


def _as_table(values: ArrayLike) -> Floats:
    try:
        return np.array(values, float, ndmin=1, order="C")
    except (ValueError, TypeError):
        hint = "give equal rows, each with a probability for each state"
        raise InputError(f"{values!r:.60} is not a table of numbers", hint) from None


@frozen
class Node(Column):
    """A variable with its table, which has an axis for each parent and a last for its states.

    >>> Node("wet", ["yes", "no"], ["rain"], [[0.9, 0.1], [0.2, 0.8]]).table.shape
    (2, 2)
    """

    parents: tuple[str, ...] = field(converter=labels)
    table: Floats = field(converter=_as_table, eq=cmp_using(np.array_equal), hash=False, repr=False)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        require_distinct(self.parents, f"{self.name} parent")
        if self.table.shape[-1] != len(self.states):
            problem = f"the rows of {self.name!r} do not have {len(self.states)} numbers"
            raise InputError(problem, "give a probability for each state")
        rows = self.table.reshape(-1, len(self.states))
        if len(rows) > _FEW_ROWS or not all(map(_is_distribution, rows.tolist())):
            if bad := first_bad_row(rows):
                raise InputError(f"row {bad[0] + 1} of {self.name!r} {bad[1]}", ROW_HINT)
            sums = rows.sum(axis=1, keepdims=True)
            rows /= np.where(np.abs(sums - 1) > _ROUNDING, sums, 1)
        self.table.flags.writeable = False


def find_cycle(nodes: Iterable[Node]) -> list[str]:
    """Names that lead from parent to child and back to the first, if there are any."""
    try:
        TopologicalSorter({node.name: node.parents for node in nodes}).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


@frozen
class Network:
    """Nodes in any order. `notes` say how the network came about, and results repeat them."""

    nodes: tuple[Node, ...] = field(converter=as_tuple)
    name: str = field(default="network", eq=False)
    notes: tuple[str, ...] = field(default=(), eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if not self.nodes:
            raise InputError("the network has no variables", "declare at least one")
        require_distinct((node.name for node in self.nodes), "variable")
        for node, family in zip(self.nodes, self.families, strict=True):
            shape = tuple([len(self.nodes[each].states) for each in family])
            if node.table.shape != shape:
                problem = f"the table of {node.name!r} has shape {node.table.shape}, not {shape}"
                raise InputError(problem, "nest it by parent, with a row innermost")
        in_order = all(max(family) == family[-1] not in family[:-1] for family in self.families)
        if not in_order and (cycle := find_cycle(self.nodes)):
            raise InputError(f"the network has the cycle {' -> '.join(cycle)}", "remove one arc")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return positions_of(node.name for node in self.nodes)

    def index(self, name: str) -> int:
        """The position of a node."""
        return look_up(label(name), self._positions, "variable")

    def family(self, node: Node) -> tuple[int, ...]:
        """The positions of a node's parents, then its own: the axes of its table."""
        known = self._positions
        return tuple([look_up(name, known, "variable") for name in (*node.parents, node.name)])

    @cached_property
    def families(self) -> tuple[tuple[int, ...], ...]:
        return tuple(map(self.family, self.nodes))

    @cached_property
    def order(self) -> tuple[int, ...]:
        """The positions of the nodes, parents first."""
        parents = {family[-1]: family[:-1] for family in self.families}
        return tuple(TopologicalSorter(parents).static_order())

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(map(Factor, self.families, (log(node.table) for node in self.nodes)))

    @cached_property
    def distribution(self) -> Distribution:
        """The form that inference takes. It keeps the compiled junction tree."""
        return Distribution(self.nodes, self.factors, self.name, self.notes)

    def ancestors(self, positions: Iterable[int]) -> set[int]:
        """These nodes and all above them, which is all that their probabilities depend on."""
        return set(depths(positions, self.families.__getitem__))

    def part(self, positions: Iterable[int]) -> "Network":
        """These nodes, which hold their own ancestors."""
        kept = [self.nodes[at] for at in sorted(positions)]
        return self if len(kept) == len(self.nodes) else evolve(self, nodes=kept)

    def ancestral(self, names: Iterable[str]) -> "Network":
        """The network of these variables and their ancestors."""
        return self.part(self.ancestors(map(self.index, names)))
