"""Linear programs over the clique marginals of a junction tree, for many conditionals.

Tables that agree on their separators are the marginals of some distribution, so these programs
grow with the tree and not with the number of worlds. HiGHS solves them in floating point.
"""

from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.factors.tree import JunctionTree
from pci_bridge.maxent.simplex import Statements
from pci_bridge.maxent.tree import TreeBackend

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult
    from scipy.sparse import csr_array

_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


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
    mean, gap = features @ cone.uniform, -np.ones((len(stated), 1))
    solution = _solve(
        np.append(np.zeros(len(cone.uniform)), 1),
        sparse.hstack([cone.agreement, sparse.csr_array((cone.agreement.shape[0], 1))]).tocsr(),
        np.zeros(cone.agreement.shape[0]),
        sparse.block_array([[features, gap], [-features, gap]]).tocsr(),
        np.concatenate([-mean, mean]),
    )
    if not solution.success or solution.fun < 1e-12:
        return None
    return np.asarray(np.subtract(*solution.ineqlin.marginals.reshape(2, -1)) / scale)


def extremes(backend: TreeBackend, stated: Statements, query: int) -> tuple[float, float] | None:
    """The least and greatest probability of a row; None if HiGHS finds none."""
    from scipy import sparse

    cone = _cone(backend)
    verified, falsified = cone.verified[[query]], cone.falsified[[query]]
    matrix = sparse.vstack([cone.agreement, cone.features(stated)[0], verified + falsified]).tocsr()
    sides = np.append(np.zeros(matrix.shape[0] - 1), 1)
    least, most = (_solve(each.toarray()[0], matrix, sides) for each in (verified, falsified))
    if not (least.success and most.success):
        return None
    return float(np.clip(least.fun, 0, 1)), float(np.clip(1 - most.fun, 0, 1))


def _solve(
    costs: Floats,
    equations: "csr_array",
    sides: Floats,
    inequalities: "csr_array | None" = None,
    ceilings: Floats | None = None,
) -> "OptimizeResult":
    from scipy.optimize import linprog

    return linprog(costs, inequalities, ceilings, equations, sides, options=_TOLERANCES)


def _cone(backend: TreeBackend) -> _Cone:
    tree = backend.tree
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
