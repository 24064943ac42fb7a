"""The backend that sums over ground atoms on a junction tree."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import prod
from typing import ClassVar, Self

import numpy as np
from attrs import evolve, frozen

from pci_bridge.factors.arrays import Floats, Ints, Scope, log
from pci_bridge.factors.formulas import log_verified_and_falsified
from pci_bridge.factors.propagation import Calibration, propagate, with_messages
from pci_bridge.factors.queries import Factor, best_cells, likeliest_worlds
from pci_bridge.factors.tree import JunctionTree, junction_tree
from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import truth_table
from pci_bridge.maxent.backends.backend import Method, forbidden_counts, log_free_states
from pci_bridge.maxent.backends.tabulation import Grounding, incidence

_ENTRIES_AT_ONCE = 200_000
"""Each direction needs a copy of every table, so those of a large tree are taken one by one."""


@frozen(eq=False)
class TreeBackend:
    """A world that has `cells[i]` adds 1 to entry `counts[i]` of its flattened counts."""

    method: ClassVar[Method] = "junction-tree"

    signature: Signature
    variables: Mapping[Atom, int]
    tree: JunctionTree
    size: int  # the number of rows
    counts: Ints
    cells: Ints
    support: Floats  # for each cell: 0, or -inf if it is forbidden
    memory_gb: float

    @property
    def cost(self) -> float:
        return self.tree.entries

    def weigh(self, weights: Floats) -> "TreeDistribution":
        return TreeDistribution(self, propagate(self.tree, self.support + self.scores(weights)))

    def heaviest(self, weights: Floats) -> Ints:
        """Max-product. Going up, each separator state notes its first best entry; then follow."""
        tree, winners = self.tree, []
        cells = with_messages(tree, self.support + self.scores(weights))
        for step in tree.steps:
            table = step.gather(cells)
            best = cells[step.messages] = step.fold(np.maximum, table, -np.inf)
            order = np.arange(table.size, dtype=float).reshape(table.shape)
            order[table < step.unfold(best)] = np.inf
            winners.append(order == step.unfold(step.fold(np.minimum, order, np.inf)))
        present = np.zeros_like(cells)
        present[tree.totals] = 1
        for step in reversed(tree.steps):
            step.scatter(np.add, winners.pop() * step.unfold(present[step.messages]), present)
        return self.totals(present).astype(np.intp)

    def face(self, weights: Floats) -> Self:
        """A world is best if each of its clique entries is in some best world."""
        wide = self._with_clique_factors()
        best = best_cells(wide.tree, wide.support + wide.scores(weights + 1e-14 * np.abs(weights)))
        return evolve(wide, support=np.where(best >= 0, 0, -np.inf))

    def narrowed(self, positions: Sequence[int], rows: Sequence[Query]) -> Self:
        """The same tree for the rows at some positions, which may state other probabilities."""
        numbers = np.full((2, self.size), -1)
        numbers[:, positions] = np.arange(2 * len(rows)).reshape(2, -1)
        counts = numbers.ravel()[self.counts]
        counts, cells = counts[counts >= 0], self.cells[counts >= 0]
        support = _support(self.tree, rows, counts, cells)
        return evolve(self, size=len(rows), counts=counts, cells=cells, support=support)

    def scores(self, weights: Floats) -> Floats:
        """What each cell adds to a world's score: (..., 2, rows) -> (..., cells)."""
        flat = weights.reshape(*weights.shape[:-2], -1).astype(float, copy=False)
        return _sum_into(flat[..., self.counts], self.cells, self.tree.size)

    def totals(self, values: Floats) -> Floats:
        """The sum over the cells of each count: (..., cells) -> (..., 2, rows)."""
        sums = _sum_into(values[..., self.cells], self.counts, 2 * self.size)
        return sums.reshape(*values.shape[:-1], 2, self.size)

    def factor_over(self, atoms: Sequence[Atom]) -> int | None:
        """A small factor that has all these atoms, so that a query need only read its table."""
        holders = [self._small_factors.get(atom, set()) for atom in atoms]
        return min(set.intersection(*holders), default=None) if holders else None

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(self.variables)

    @cached_property
    def _small_factors(self) -> Mapping[Atom, set[int]]:
        holders: dict[Atom, set[int]] = {}
        for factor in np.flatnonzero(np.diff(self.tree.offsets) <= 4096).tolist():
            for variable in self.tree.scopes[factor]:
                holders.setdefault(self.atoms[variable], set()).add(factor)
        return holders

    @cached_property
    def log_free_worlds(self) -> float:
        """The log of the number of states of the declared atoms that no row mentions."""
        return log_free_states(self.signature, Counter(atom.predicate for atom in self.variables))

    def _with_clique_factors(self) -> Self:
        cliques = dict.fromkeys(tuple(sorted(each.variables)) for each in self.tree.cliques)
        scopes = list(dict.fromkeys(self.tree.scopes) | cliques)
        if len(scopes) == len(self.tree.scopes):
            return self
        tree = junction_tree(self.tree.cardinalities, scopes, self.memory_gb)
        return evolve(
            self, tree=tree, support=np.pad(self.support, (0, tree.size - self.tree.size))
        )


@frozen(eq=False)
class TreeDistribution:
    backend: TreeBackend
    calibration: Calibration

    @property
    def log_z(self) -> float:
        return self.calibration.log_z + self.backend.log_free_worlds

    @cached_property
    def log_counts(self) -> Floats:
        backend, log_counts = self.backend, log(self._counts).ravel()
        faint = (log_counts < -600)[backend.counts] & (backend.support == 0)[backend.cells]
        if faint.any():  # only logarithms tell the tiny from the impossible
            log_counts[backend.counts[faint]] = -np.inf
            log_marginals = self.calibration.log_marginals[backend.cells[faint]]
            np.logaddexp.at(log_counts, backend.counts[faint], log_marginals)
        return log_counts.reshape(2, -1)

    def slopes(self, directions: Floats) -> Floats:
        backend, covariance = self.backend, self.calibration.covariance
        step = 1 + _ENTRIES_AT_ONCE // (1 + backend.tree.entries)
        runs = [directions[at : at + step] for at in range(0, len(directions), step)]
        changes = np.concatenate([backend.totals(covariance(backend.scores(run))) for run in runs])
        # A count too faint for floats is taken to move with its own weight alone.
        slopes = directions.copy()
        np.divide(changes, self._counts, out=slopes, where=self._counts > 1e-290)
        return slopes

    def log_odds(self, query: Query) -> tuple[float, float]:
        backend, formulas = self.backend, (query.consequent, query.antecedent)
        if self.log_z == -np.inf:
            return -np.inf, -np.inf
        factor = backend.factor_over(query.atoms)
        if factor is None:
            return log_verified_and_falsified(
                self.calibration, *formulas, backend.variables, backend.signature, backend.memory_gb
            )
        axes = [backend.atoms[each] for each in backend.tree.scopes[factor]]
        consequent, premise = (truth_table(each, axes, backend.signature) for each in formulas)
        joint = backend.tree.table(self.calibration.log_marginals, factor)
        return (
            float(np.logaddexp.reduce(joint[premise & consequent])),
            float(np.logaddexp.reduce(joint[premise & ~consequent])),
        )

    def factors(self) -> list[Factor]:
        """Tables over the backend's variables, whose product is proportional to P."""
        tree, cells = self.calibration.tree, self.calibration.log_cells
        return [Factor(scope, tree.table(cells, at)) for at, scope in enumerate(tree.scopes)]

    def likeliest(self) -> Iterator[tuple[float, Scope]]:
        """log P and the variables' states, best first, with the free atoms summed out."""
        tree, log_z = self.calibration.tree, self.calibration.log_z
        for score, world in likeliest_worlds(tree, self.calibration.log_cells[: tree.size]):
            yield score - log_z, world

    @cached_property
    def _counts(self) -> Floats:
        return self.backend.totals(self.calibration.marginals)


def tree_backend(grounding: Grounding, tree: JunctionTree, memory_gb: float) -> TreeBackend:
    """The instances, on a tree over their scopes."""
    counts, cells = incidence(grounding)
    support = _support(tree, grounding.rows, counts, cells)
    signature, variables, size = grounding.signature, grounding.variables, len(grounding.rows)
    return TreeBackend(signature, variables, tree, size, counts, cells, support, memory_gb)


def _support(tree: JunctionTree, rows: Sequence[Query], counts: Ints, cells: Ints) -> Floats:
    """Forbid the cells that verify a rule of probability 0, or falsify one of probability 1."""
    forbidden = forbidden_counts(rows).ravel()
    support = np.zeros(tree.size)
    support[cells[forbidden[counts]]] = -np.inf
    return support


def _sum_into(values: Floats, index: Ints, length: int) -> Floats:
    """Add up the last axis of `values` by `index`."""
    runs = prod(values.shape[:-1])
    flat = index if runs == 1 else np.add.outer(np.arange(runs) * length, index).ravel()
    sums = np.bincount(flat, values.ravel(), runs * length).astype(float, copy=False)
    return sums.reshape(*values.shape[:-1], length)
