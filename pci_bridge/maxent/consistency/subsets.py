"""The subsets of a long conflict, all judged by one linear program.

Leaving a conditional out only frees some rows, so HiGHS needs a few pivots where a fit would need
many passes. It is trusted only to exhibit a model, which is then checked.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.logic.knowledge import Conditional
from pci_bridge.logic.tables import Truths
from pci_bridge.maxent.backends.tree import TreeBackend
from pci_bridge.maxent.consistency.highs import TOLERANCE, Program
from pci_bridge.maxent.consistency.polytope import Cone, cone_of, least, noise_among
from pci_bridge.maxent.consistency.simplex import EXACT_ROWS, End, ends
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import TooLarge

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ENTRIES_A_ROW = 64
"""On a wider tree, fits are quicker than linear programs."""
_MASS = 1000
"""The least mass of a premise in a model that is sought, which leaves HiGHS's errors far behind."""


@frozen(eq=False)
class Subsets:
    """The program's rows are agreement, then the demands, then the conditionals' verified masses,
    their falsified masses and their premises'."""

    conditionals: Sequence[Conditional]
    cone: Cone
    demands: Sequence[End]

    @staticmethod
    def of(problem: Problem) -> "Subsets | None":
        """None unless there are many conditionals, of one row each, on a narrow junction tree,
        and they clash by enough for HiGHS to see it."""
        rows = problem.rows
        if problem.earlier or len(rows) <= EXACT_ROWS or rows != problem.knowledge.conditionals:
            return None
        with suppress(TooLarge):
            tree = problem.start
            if isinstance(tree, TreeBackend) and tree.cost <= _ENTRIES_A_ROW * len(rows):
                certain = [at for at, row in enumerate(rows) if row.interval.certain]
                demands = ends(problem.stated) + [End(r, rows[r].probability, 0) for r in certain]
                everything = tree.narrowed(range(len(rows)), [row.query for row in rows])
                subsets = Subsets(rows, cone_of(everything), demands)
                return None if subsets.has_model(rows) else subsets
        return None

    def has_model(self, subset: Sequence[Conditional]) -> bool:
        """Whether a model of the subset is found, to ten digits. False proves nothing."""
        kept = np.zeros(len(self.conditionals), bool)
        kept[[self._positions[id(each)] for each in subset]] = True
        sides = self._sides(kept)
        sides[0, self._premises[kept]] = _MASS
        return self._is_met(sides, "model")

    def allows(self, at: int, probability: int) -> bool:
        """Whether a model is found once one conditional states 0, or 1, instead."""
        sides = self._sides(np.arange(len(self.conditionals)) != at)
        sides[0, self._premises] = _MASS
        sides[1, self._premises[at] - (2 - probability) * len(self.conditionals)] = 0
        return self._is_met(sides, f"model at {probability}")

    def extreme(self, at: int, end: int) -> float | None:
        """The least (0) or greatest (1) that the others allow one conditional, if it is shown."""
        sides = self._sides(np.arange(len(self.conditionals)) != at)
        sides[:, self._premises[at]] = 1
        costs = _dense_row(self.cone.falsified if end else self.cone.verified, at)
        gap = least(self._programs[f"bound {end}"], costs, sides, self._noise)
        return None if gap is None else abs(end - gap)

    def _is_met(self, sides: Floats, purpose: str) -> bool:
        program = self._programs[purpose]
        for _ in range(2):
            if (found := program.optimum(self._costs, *sides)) is None:
                break
            x = np.maximum(found.x, 0)
            sums, rounding = program.matrix @ x, TOLERANCE * (program.sizes @ x + _MASS)
            if ((sides[0] - rounding <= sums) & (sums <= sides[1] + rounding)).all():
                return True
            program.refresh()
        return False

    def _sides(self, kept: Truths) -> Floats:
        """The lower and upper side of each row, where only the `kept` conditionals hold."""
        sides = np.repeat([[-np.inf], [np.inf]], self._matrix.shape[0], axis=1)
        first, (owners, signs) = self.cone.agreement.shape[0], self._demanded
        sides[:, :first] = 0
        sides[0, first + np.flatnonzero(kept[owners] & (signs >= 0))] = 0
        sides[1, first + np.flatnonzero(kept[owners] & (signs <= 0))] = 0
        return sides

    @cached_property
    def _demanded(self) -> Ints:
        return np.array([(each.row, each.sign) for each in self.demands]).T

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {id(each): at for at, each in enumerate(self.conditionals)}

    @cached_property
    def _premises(self) -> Ints:
        return np.arange(self._matrix.shape[0])[-len(self.conditionals) :]

    @cached_property
    def _noise(self) -> float:
        return noise_among(self.demands)

    @cached_property
    def _matrix(self) -> "csr_array":
        from scipy.sparse import vstack

        cone = self.cone
        counts = cone.verified, cone.falsified, cone.verified + cone.falsified
        return vstack([cone.agreement, cone.features(self.demands)[0], *counts]).tocsr()

    @cached_property
    def _costs(self) -> Floats:
        """Any model would do, but costs with no ties keep the next one near the last."""
        return np.random.default_rng(0).uniform(1, 2, self._matrix.shape[1])

    @cached_property
    def _programs(self) -> dict[str, Program]:
        """One for each kind of question, so that each starts near its optimum."""
        return defaultdict(lambda: Program(self._matrix))


def _dense_row(matrix: "csr_array", row: int) -> Floats:
    part = slice(*matrix.indptr[row : row + 2])
    return np.bincount(matrix.indices[part], matrix.data[part], matrix.shape[1]).astype(float)
