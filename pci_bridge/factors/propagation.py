"""Sum-product on a junction tree: log Z, the marginals, and their derivatives.

Messages go up as logarithms, and each clique keeps P(residual | separator). Probabilities come
down. So nothing overflows, and only a probability below 1e-308 underflows.
"""

from collections.abc import Sequence
from functools import cached_property
from math import prod

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Scope, log
from pci_bridge.factors.tree import Clique, JunctionTree

_LOWEST = -1e300
"""Stands in for -inf where it is subtracted, since -inf - (-inf) is NaN."""


@frozen(eq=False)
class Calibration:
    """P(world) = exp(sum of the world's cells) / Z. A leading axis runs over separate problems."""

    tree: JunctionTree
    log_cells: Floats  # the factors, then the messages
    conditionals: Sequence[Floats]  # P(residual | separator), for each step

    @property
    def log_z(self) -> float:
        """-inf where no world is possible."""
        return float(self.log_cells[self.tree.totals].sum())

    @property
    def marginals(self) -> Floats:
        """P(cell) = d log Z / d log cell. All are 0 where no world is possible."""
        return self._cell_marginals[..., : self.tree.size]

    @property
    def log_marginals(self) -> Floats:
        """log P(cell), however small: -inf only where it is impossible."""
        return self._log_cell_marginals[: self.tree.size]

    def covariance(self, direction: Floats) -> Floats:
        """Cov[cell, sum of direction over the world's cells]: log Z's Hessian times `direction`.

        Up go the expected sums below each separator; down come the changes in the marginals.
        """
        expected, deviations = with_messages(self.tree, direction), []
        for step, conditional in zip(self.tree.steps, self.conditionals, strict=True):
            table = step.gather(expected)
            mean = expected[..., step.messages] = step.fold(np.add, table * conditional, 0)
            table -= step.unfold(mean)
            deviations.append(table)
        changes = np.zeros_like(expected)
        for step, conditional in zip(self.tree.steps[::-1], self.conditionals[::-1], strict=True):
            table = deviations.pop()
            table *= step.unfold(self._cell_marginals[step.messages])
            table += step.unfold(changes[..., step.messages])
            table *= conditional
            step.scatter(np.add, table, changes)
        return changes[..., : self.tree.size]

    def log_marginal(self, offset: int, scope: Scope) -> Floats:
        """log P(scope), from the cells of a factor or a message."""
        shape = self.tree.shape(scope)
        return self._log_cell_marginals[offset : offset + prod(shape)].reshape(shape)

    def log_conditional(self, clique: Clique) -> Floats:
        """log P(residual | separator), as (residual states, separator states)."""
        return relative_table(self.tree, self.log_cells, clique)

    def log_clique_marginals(self) -> list[Floats]:
        """A flat table for each clique."""
        return [
            (self.log_conditional(clique) + self._log_cell_marginals[clique.message]).ravel()
            for clique in self.tree.cliques
        ]

    @cached_property
    def _cell_marginals(self) -> Floats:
        cells, totals = np.zeros_like(self.log_cells), self.tree.totals
        cells[..., totals] = self.log_cells[..., totals].sum(-1, keepdims=True) > -np.inf
        for step, conditional in zip(self.tree.steps[::-1], self.conditionals[::-1], strict=True):
            step.scatter(np.add, conditional * step.unfold(cells[..., step.messages]), cells)
        return cells

    @cached_property
    def _log_cell_marginals(self) -> Floats:
        if np.all((self._cell_marginals > 1e-280) | (self.log_cells == -np.inf)):
            return log(self._cell_marginals)
        top = 0 if self.log_z > -np.inf else -np.inf
        return log_downward(self.tree, self.log_cells, np.logaddexp, top)


def propagate(tree: JunctionTree, log_cells: Floats) -> Calibration:
    """The upward pass. The downward pass follows when marginals are asked for.

    >>> from pci_bridge.factors.tree import junction_tree
    >>> propagate(junction_tree([2], [(0,)]), np.log([1.0, 3.0])).marginals.round(9).tolist()
    [0.25, 0.75]
    """
    cells, conditionals = with_messages(tree, log_cells), []
    with np.errstate(divide="ignore"):
        for step in tree.steps:
            table = step.gather(cells)
            peak = step.fold(np.maximum, table, _LOWEST)
            table -= step.unfold(peak)
            total = step.fold(np.add, np.exp(table, out=table), 0)
            cells[..., step.messages] = np.log(total) + peak
            table /= step.unfold(np.maximum(total, 1))  # the peak gives 1, so less means 0
            conditionals.append(table)
    return Calibration(tree, cells, conditionals)


def log_downward(tree: JunctionTree, log_cells: Floats, reduction: np.ufunc, top: float) -> Floats:
    """The downward pass in logarithms, for sums or maxima. Each root starts from `top`."""
    cells = np.full_like(log_cells, -np.inf)
    cells[tree.totals] = top
    for step in reversed(tree.steps):
        table = step.gather(log_cells)
        table += step.unfold(cells[step.messages] - log_cells[step.messages].clip(_LOWEST))
        step.scatter(reduction, table, cells)
    return cells


def with_messages(tree: JunctionTree, factor_cells: Floats) -> Floats:
    """A copy of the factors' cells, with room after them for the messages."""
    count = tree.steps[-1].messages.stop if tree.steps else tree.size
    cells = np.empty((*factor_cells.shape[:-1], count))
    cells[..., : tree.size] = factor_cells
    return cells


def relative_table(tree: JunctionTree, log_cells: Floats, clique: Clique) -> Floats:
    """What a clique takes in less what it sends on, as (residual states, separator states)."""
    table: Floats = np.zeros(tree.shape(clique.variables)).ravel()
    for offset, scope in clique.inputs:
        table += log_cells[offset:].take(tree.projection(clique.variables, scope))
    message = log_cells[clique.message].clip(_LOWEST)
    table = table.reshape(-1, len(message))
    table -= message
    return table
