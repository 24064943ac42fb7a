"""Linear programs over the clique marginals of a junction tree, for many conditionals.

Tables that agree on their separators are the marginals of some distribution, so these programs
grow with the tree and not with the number of worlds. HiGHS solves them in floating point.
"""

from collections.abc import Iterator
from itertools import islice
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.factors.tree import JunctionTree
from pci_bridge.maxent.backends.tree import TreeBackend
from pci_bridge.maxent.consistency.simplex import Statements
from sp_reasoner.base.errors import NotConverged
from sp_reasoner.base.limits import require_memory

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BYTES_PER_COEFFICIENT = 600
_TOLERANCE = 1e-10
"""The tightest that HiGHS takes."""
_MAGNIFIED = 1e5
_PRIMAL = {"primal_feasibility_tolerance": _TOLERANCE}
_STRICT = {**_PRIMAL, "dual_feasibility_tolerance": _TOLERANCE}
_SIMPLEX: list[dict[str, float]] = [
    _STRICT,
    {**_STRICT, "presolve": False},
    {**_PRIMAL, "presolve": False},
    {},
]
_INTERIOR_COLUMNS = range(2500, 30_000)
"""Here the interior-point method is several times faster. Beyond, wide cliques slow it down."""


@frozen(eq=False)
class _Cone:
    """The possible clique entries x ≥ 0 with `agreement`·x = 0, and their two counts by row."""

    agreement: "csr_array"
    verified: "csr_array"
    falsified: "csr_array"
    uniform: Floats  # the x that makes all possible worlds alike

    def features(self, stated: Statements) -> tuple["csr_array", Floats]:
        """The rows f/√(d(1 − d)), which keeps a small d clear of what HiGHS drops; the divisors."""
        rows = list(stated)
        true, false = np.array([[float(d), float(1 - d)] for d in stated.values()]).T[..., None]
        scale = np.sqrt(true * false)
        matrix = self.verified[rows] * (false / scale) - self.falsified[rows] * (true / scale)
        return matrix.tocsr(), scale.ravel()


def separating_multipliers(backend: TreeBackend, stated: Statements) -> Floats | None:
    """A sparse λ with λ·f ≤ 0 in every world and below 0 in some, if one seems to exist.

    It is the dual of coming as near as possible to cancelling the uniform distribution's E[f].
    """
    from scipy import sparse

    cone = _cone(backend)
    features, scale = cone.features(stated)
    mean, gap = features @ cone.uniform, sparse.csr_array(-np.ones((len(stated), 1)))
    program = {
        "A_ub": sparse.block_array([[features, gap], [-features, gap]]),
        "b_ub": np.concatenate([-mean, mean]),
        "A_eq": sparse.hstack([cone.agreement, sparse.csr_array((cone.agreement.shape[0], 1))]),
        "b_eq": np.zeros(cone.agreement.shape[0]),
    }
    solution = next(_solutions(np.append(np.zeros(len(cone.uniform)), 1), **program), None)
    if solution is None:
        problem = "not converged: the linear program that looks for impossible worlds failed"
        raise NotConverged(problem, "look for conditionals that nearly clash")
    if solution.fun < 1e-12:
        return None
    multipliers = np.subtract(*solution.ineqlin.marginals.reshape(2, -1)) / scale
    return np.asarray(multipliers) if multipliers.any() else None


def extremes(backend: TreeBackend, stated: Statements, query: int) -> tuple[float, float] | None:
    """The least and greatest probability of a row; None if HiGHS cannot be shown to find them."""
    from scipy import sparse

    cone = _cone(backend)
    verified, falsified = cone.verified[[query]], cone.falsified[[query]]
    matrix = sparse.vstack([cone.agreement, cone.features(stated)[0], verified + falsified]).tocsr()
    smallest = float(min(min(d, 1 - d) for d in stated.values()))
    noise = min(max(smallest / 1000, 1e-15), 1e-12)
    lower, complement = (_least(row.toarray()[0], matrix, noise) for row in (verified, falsified))
    return None if lower is None or complement is None else (lower, 1 - complement)


def _least(costs: Floats, equations: "csr_array", noise: float) -> float | None:
    """The minimum, where the last equation gives 1 and the others 0.

    Beside a premise of mass 1 the other worlds may weigh 1e9, so a reduced cost that HiGHS takes
    for 0 can be worth the whole range. Its answer counts only if none is negative. Negative ones
    are magnified and solved for again, which leaves the same optima.
    """
    sides = np.append(np.zeros(equations.shape[0] - 1), 1)

    def optimal(prices: Floats) -> bool:
        rounding = noise * (1 + np.abs(prices) @ abs(equations))
        return bool((costs - prices @ equations >= -rounding).all())

    for solution in _solutions(costs, A_eq=equations, b_eq=sides):
        prices = solution.eqlin.marginals
        if solution.fun < _TOLERANCE or optimal(prices):
            return float(np.clip(solution.fun, 0, 1))
        reduced = _MAGNIFIED * (costs - prices @ equations)
        for refined in islice(_solutions(reduced, A_eq=equations, b_eq=sides), 1):
            if optimal(prices + refined.eqlin.marginals / _MAGNIFIED):
                return float(np.clip(costs @ refined.x, 0, 1))
    return None


def _solutions(costs: Floats, **program: Any) -> Iterator[Any]:
    """HiGHS's optima, strictest first. Tight tolerances can make it fail, or cycle for ever."""
    from scipy.optimize import linprog

    limit = {"maxiter": 1000 + 6 * len(costs)}
    attempts: list[tuple[Any, Any]] = [("highs", {**each, **limit}) for each in _SIMPLEX]
    if len(costs) in _INTERIOR_COLUMNS:
        attempts.insert(0, ("highs-ipm", {**_STRICT, "maxiter": 1000}))
    for method, options in attempts:
        if (solution := linprog(costs, **program, method=method, options=options)).success:
            yield solution


def _cone(backend: TreeBackend) -> _Cone:
    tree = backend.tree
    nonzeros = sum(prod(tree.shape(c.variables)) * (1 + len(c.inputs)) for c in tree.cliques)
    work = f"a linear program with {nonzeros:,} coefficients"
    require_memory(nonzeros * _BYTES_PER_COEFFICIENT, backend.memory_gb, work)
    tables = backend.weigh(np.zeros((2, backend.size))).calibration.log_clique_marginals()
    starts = np.cumsum([0, *map(len, tables)])
    log_uniform = np.concatenate(tables)
    possible = np.flatnonzero(log_uniform > -np.inf)
    inflow, outflow = (each[:, possible] for each in _flows(tree, starts))
    counts = _ones([backend.counts], [backend.cells], (2 * backend.size, inflow.shape[0])) @ inflow
    agreement = (inflow - outflow)[tree.size :]
    return _Cone(
        agreement, counts[: backend.size], counts[backend.size :], np.exp(log_uniform[possible])
    )


def _flows(tree: JunctionTree, starts: Ints) -> tuple["csr_array", "csr_array"]:
    """Each cell as a sum of entries of the clique that takes it in, and of the one that sends it.

    The last clique takes in the totals, so that all trees of the forest have the same mass.
    """
    taken, takers, sent, senders = [], [], [], []
    for index, clique in enumerate(tree.cliques):
        entries, inputs = np.arange(starts[index], starts[index + 1]), list(clique.inputs)
        if index == len(tree.cliques) - 1:
            inputs += [(total, ()) for total in tree.totals]
        for offset, scope in inputs:
            taken.append(offset + tree.projection(clique.variables, scope))
            takers.append(entries)
        sent.append(clique.message.start + tree.projection(clique.variables, clique.separator))
        senders.append(entries)
    shape = tree.cliques[-1].message.stop, starts[-1]
    return _ones(taken, takers, shape), _ones(sent, senders, shape)


def _ones(rows: list[Ints], columns: list[Ints], shape: tuple[int, int]) -> "csr_array":
    from scipy.sparse import csr_array

    places = np.concatenate(rows), np.concatenate(columns)
    return csr_array((np.ones(len(places[0])), places), shape)
