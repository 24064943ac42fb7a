"""Z as a sum over how many individuals are in each cell.

Z = Σ over the global atoms g and the counts n of
    multinomial(n) · u(g) · Π_i w_i(g)^(n_i) · Π_(i≤j) r_ij(g)^(pairs of i and j)

Where the individuals of a sort meet only those of other sorts, they are independent given the
others' counts, and their sum is (Σ_i w_i Π_j r_ij^(n_j))^n.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from math import prod
from typing import Self

import numpy as np
from attrs import Factory, define, frozen

from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import States
from pci_bridge.maxent.backends.backend import log_free_states
from pci_bridge.maxent.backends.lifted.blocks import Block, Group, copies, cut, on_side, stand_ins
from pci_bridge.maxent.backends.lifted.cells import Assignments, Cells, assignments, cells
from pci_bridge.maxent.backends.lifted.circuit import Circuit, CircuitBuilder
from pci_bridge.maxent.backends.lifted.layers import Ints, Reals


@frozen(eq=False)
class Census:
    """Everything about the sum but the list of its terms, so that its cost can be told first."""

    signature: Signature
    rows: Sequence[Query]
    named: frozenset[str]
    blocks: Sequence[Block]
    unnamed: Mapping[str, int]
    globals: Assignments
    cells: Mapping[str, Cells]

    @classmethod
    def of(
        cls,
        signature: Signature,
        rows: Sequence[Query],
        also_named: Iterable[str] = (),
        groups: Mapping[str, Group] | None = None,
    ) -> Self:
        named = frozenset(also_named).union(*(row.constants for row in rows))
        blocks, unnamed = cut(signature, rows, named, groups or {})
        sorts = sorted({block.sorts[side] for block in blocks for side in block.sides})
        by_sort = {sort: cells(signature, blocks, sort, unnamed[sort]) for sort in sorts}
        return cls(
            signature, rows, named, blocks, unnamed, assignments(signature, blocks, None), by_sort
        )

    @property
    def links(self) -> list[tuple[str, ...]]:
        """The pairs of sorts with a block that depends on both individuals' cells."""
        return sorted({block.sorts for block in self.blocks if block.sides == (0, 1)})

    @property
    def independent(self) -> list[str]:
        """The sorts that are summed in closed form: the dearest ones that meet no other such."""
        chosen, links = list[str](), self.links
        for sort in sorted(self.cells, key=lambda sort: -self.cells[sort].ways):
            meets = any(sort in link and {*link} <= {sort, *chosen} for link in links)
            if self.cells[sort].ways > 1 and not meets:
                chosen.append(sort)
        return chosen

    def size(self, finer: int = 1) -> tuple[int, int, int]:
        """About how many terms the circuit has, how many factors, and how many powers it stores,
        with so many times as many global states."""
        independent = self.independent
        width = {sort: len(each.examples) for sort, each in self.cells.items()}
        ways = prod(each.ways for sort, each in self.cells.items() if sort not in independent)
        pairs = sum(width[one] * width[other] for one, other in self.links)
        members = sum(len(each.members) * width[sort] for sort, each in self.cells.items())
        states = len(self.globals) * finer
        terms = states * ways * (1 + sum(width[sort] for sort in independent))
        factors = terms * (2 + sum(width.values()) + pairs)
        below = states * (1 + members + pairs) * len(self.blocks)
        below += sum(block.counts.size for block in self.blocks)
        return (
            terms + states * members + sum(block.allowed.size for block in self.blocks),
            factors + below,
            (factors if independent else factors // states) + below,  # else the states share them
        )

    @property
    def log_free(self) -> float:
        """The log of the number of states of the ground atoms that no row mentions."""
        shared = {on_side(0, atom) for block in self.blocks for atom in block.shared}
        mentioned = Counter[str]()
        for atom in shared.union(*(block.own for block in self.blocks)):
            sorts = [each.sort for each in stand_ins(atom)]
            mentioned[atom.predicate] += copies(sorts, self.unnamed)
        return log_free_states(self.signature, mentioned)

    def circuit(self, temperature: int = 1) -> tuple[Circuit, Mapping[Block, Ints]]:
        """log Z, less `log_free`, as a function of the flattened (2, rows) weights; and the
        nodes of each block's cases. The root's terms are in the order of the global states."""
        assembly = _Assembly(self, CircuitBuilder(2 * len(self.rows), temperature))
        return assembly.finish(temperature), assembly.cases


@define
class _Assembly:
    """Builds the circuit from the blocks up. Arrays of nodes have the global state first."""

    census: Census
    builder: CircuitBuilder
    cases: dict[Block, Ints] = Factory(dict)

    def finish(self, temperature: int) -> Circuit:
        census = self.census
        self._add_blocks()
        independent = census.independent
        counted = [sort for sort in census.cells if sort not in independent]
        counts, log_ways = _occupancies([census.cells[sort] for sort in counted], temperature)
        occupancy = dict(zip(counted, counts, strict=True))
        once: Ints = np.ones((len(log_ways), 1), int)
        factors = [(self._global_nodes(varying), once) for varying in (False, True)]
        factors += [(self._cell_nodes(sort), occupancy[sort]) for sort in counted]
        factors += [self._pairs(link, occupancy) for link in census.links if {*link} <= {*counted}]
        index = np.hstack([nodes for nodes, _ in factors])
        power = np.hstack([power for _, power in factors], dtype=float)
        if not independent:
            self.builder.add(index[None], power, log_ways)
            return self.builder.finish()
        # These factors differ from one count to the next, so each term is a group of its own.
        sums = np.column_stack([self._individual(sort, occupancy).ravel() for sort in independent])
        sizes = np.tile([census.unnamed[sort] for sort in independent], (len(power), 1))
        self.builder.add(
            np.c_[index.repeat(len(power), axis=0), sums][None],
            np.tile(np.c_[power, sizes], (len(index), 1))[:, None],
            np.tile(log_ways, len(index))[:, None],
        )
        return self.builder.finish()

    def _add_blocks(self) -> None:
        """A node for each case of each block, which sums over the block's own atoms."""

        def kind(block: Block) -> tuple[int, ...]:
            return copies(block.sorts, self.census.unnamed), *block.counts.shape[1:]

        for (uses, *_), group in groupby(sorted(self.census.blocks, key=kind), key=kind):
            blocks = list(group)
            sizes = [len(block.counts) for block in blocks]
            nodes = self.builder.add(
                np.repeat([block.slots for block in blocks], sizes, axis=0)[:, None],
                np.concatenate([block.counts for block in blocks])[:, None],
                np.where(np.concatenate([block.allowed for block in blocks]), 0, -np.inf)[:, None],
                uses,
            )
            self.cases.update(zip(blocks, np.split(nodes, np.cumsum(sizes)[:-1]), strict=True))

    def _product(
        self, factors: Iterable[tuple[Block, int]], states: States, shape: tuple[int, int]
    ) -> Ints:
        """Nodes that multiply powers of blocks, as (global states, *shape)."""
        powers = dict(factors)
        states = {**self.census.globals.along(0), **states}
        index = np.empty((len(self.census.globals), *shape, len(powers)), int)
        for column, block in enumerate(powers):
            index[..., column] = self.cases[block][block.case_of(states)]
        return self.builder.product(index, list(powers.values()))

    def _global_nodes(self, varying: bool) -> Ints:
        """u(g): the blocks that depend on no cell. Those that are constant are kept apart, so
        that their size does not swamp the differences between global states."""
        factors = [
            (block, copies(block.sorts, self.census.unnamed))
            for block in self.census.blocks
            if not block.sides and bool(block.shared) == varying
        ]
        return self._product(factors, {}, (1, 1))[:, 0]

    def _cell_nodes(self, sort: str) -> Ints:
        """w_i(g): a sum over a cell's members of the blocks that depend on one individual."""
        cells, unnamed = self.census.cells[sort], self.census.unnamed
        factors = []
        for block in self.census.blocks:
            if sort in block.sorts and block.sides == (side := block.sorts.index(sort),):
                partners = [each for index, each in enumerate(block.sorts) if index != side]
                factors.append((block, prod(unnamed[each] - (each == sort) for each in partners)))
        states = cells.members.along(1) | cells.members.along(1, side=1)
        members = self._product(factors, states, (len(cells.members), 1))
        inside = np.where(np.arange(len(cells.examples))[:, None] == cells.cell, 0, -np.inf)
        index, base = members.repeat(len(inside), axis=0), np.tile(inside, (len(members), 1))
        return self.builder.add(index, 1, base[..., None], unnamed[sort]).reshape(len(members), -1)

    def _pair_nodes(self, link: tuple[str, ...]) -> Ints:
        """r_ij(g), as (global states, cells, cells)."""
        one, other = (self.census.cells[sort].examples for sort in link)
        blocks = [b for b in self.census.blocks if b.sorts == link and b.sides == (0, 1)]
        states = one.along(1) | other.along(2, side=1)
        return self._product([(block, 1) for block in blocks], states, (len(one), len(other)))

    def _pairs(self, link: tuple[str, ...], occupancy: Mapping[str, Ints]) -> tuple[Ints, Ints]:
        """The nodes r_ij, and how many pairs each stands for in each way of counting."""
        nodes, (one, other) = self._pair_nodes(link), link
        i, j = np.indices(nodes.shape[1:]).reshape(2, -1)
        if one != other:
            return nodes[:, i, j], occupancy[one][:, i] * occupancy[other][:, j]
        i, j, counts = i[i <= j], j[i <= j], occupancy[one]
        return nodes[:, i, j], counts[:, i] * (counts[:, j] - (i == j)) // (1 + (i == j))

    def _individual(self, sort: str, occupancy: Mapping[str, Ints]) -> Ints:
        """Σ_i w_i Π_j r_ij^(n_j) for each global state and each way of counting the others."""
        ways = max(map(len, occupancy.values()))
        nodes, powers = [self._cell_nodes(sort)[..., None]], [np.ones((ways, 1), int)]
        for link in self.census.links:
            if sort in link:
                pairs = self._pair_nodes(link)
                nodes.append(pairs if link[0] == sort else pairs.swapaxes(1, 2))
                powers.append(occupancy[link[1 - link.index(sort)]])
        index = np.concatenate(nodes, axis=2)
        power = np.tile(np.hstack(powers), (len(index), 1))
        uses = self.census.unnamed[sort]
        return self.builder.add(index.repeat(ways, axis=0), power[:, None, None], uses=uses)


def _occupancies(sorts: Sequence[Cells], temperature: int) -> tuple[list[Ints], Reals]:
    """Every way to share out the individuals of all these sorts, and its log multiplicity."""
    counts, log_ways = list[Ints](), np.zeros(1)
    for each in sorts:
        own, logs = each.occupancies(temperature)
        counts = [earlier.repeat(len(own), axis=0) for earlier in counts]
        counts.append(np.tile(own, (len(log_ways), 1)))
        log_ways = np.add.outer(log_ways, logs).ravel()
    return counts, log_ways
