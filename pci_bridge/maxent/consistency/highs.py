"""A linear program in floating point, which HiGHS solves again from its last basis."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pci_bridge.factors.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TOLERANCE = 1e-10
"""The tightest that HiGHS takes."""


class _Settings(NamedTuple):
    solver: str = "simplex"
    presolve: str = "off"
    primal_feasibility_tolerance: float = 1e-7
    dual_feasibility_tolerance: float = 1e-7


_STRICT = _Settings("simplex", "on", TOLERANCE, TOLERANCE)
_SIMPLEX = [
    _STRICT,
    _STRICT._replace(presolve="off"),
    _Settings(primal_feasibility_tolerance=TOLERANCE),
    _Settings(presolve="on"),
]
_INTERIOR_COLUMNS = range(2500, 30_000)
"""Here the interior-point method is several times faster. Beyond, wide cliques slow it down."""


class Optimum(NamedTuple):
    value: float
    x: Floats
    prices: Floats  # of the rows


class Program:
    """Minimise costs·x for x ≥ 0 and lower ≤ matrix·x ≤ upper. Only the matrix is fixed."""

    def __init__(self, matrix: "csr_array") -> None:
        import highspy

        (rows, columns), self.matrix, self.sizes = matrix.shape, matrix, abs(matrix)
        self._sides, self._warm = np.zeros((2, rows)), False
        model = highspy.HighsLp()
        model.num_row_, model.num_col_ = rows, columns
        model.col_cost_ = model.col_lower_ = np.zeros(columns)
        model.col_upper_ = np.full(columns, np.inf)
        model.row_lower_, model.row_upper_ = self._sides
        stored = model.a_matrix_
        stored.format_ = highspy.MatrixFormat.kRowwise
        stored.start_, stored.index_, stored.value_ = matrix.indptr, matrix.indices, matrix.data
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._optimal = highspy.HighsModelStatus.kOptimal
        self._highs.silent()
        self._highs.setOptionValue("threads", 1)
        self._highs.setOptionValue("simplex_iteration_limit", 1000 + 6 * columns)
        self._highs.setOptionValue("ipm_iteration_limit", 1000)
        self._highs.passModel(model)

    def optima(self, costs: Floats, lower: Floats, upper: Floats) -> Iterator[Optimum]:
        """The optima, strictest first. Tight tolerances can make HiGHS fail, or cycle for ever."""
        settings = _SIMPLEX
        if len(costs) in _INTERIOR_COLUMNS and not self._warm:
            settings = [_STRICT._replace(solver="ipm"), *settings]
        for each in settings:
            if found := self.optimum(costs, lower, upper, each):
                yield found
            self._highs.clearSolver()

    def refresh(self) -> None:
        """Keep the basis, but forget the rounding errors that its pivots have gathered."""
        self._highs.setBasis(self._highs.getBasis())

    def optimum(
        self, costs: Floats, lower: Floats, upper: Floats, settings: _Settings = _STRICT
    ) -> Optimum | None:
        """One attempt; None if it fails, or if there is no optimum."""
        highs, sides = self._highs, np.array([lower, upper])
        for row in np.flatnonzero((sides != self._sides).any(axis=0)).tolist():
            highs.changeRowBounds(row, lower[row], upper[row])
        self._sides, self._warm = sides, True
        highs.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs)
        for option in settings._asdict().items():
            highs.setOptionValue(*option)
        highs.run()
        if highs.getModelStatus() != self._optimal:
            return None
        found = highs.getSolution()
        x = np.array(found.col_value)
        return Optimum(float(costs @ x), x, np.array(found.row_dual))
