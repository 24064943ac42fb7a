"""Linear programs over the clique marginals of a junction tree, for many conditionals.

Tables that agree on their separators are the marginals of some distribution, so these programs
grow with the tree and not with the number of worlds. HiGHS solves them in floating point.
"""

from collections.abc import Sequence
from itertools import islice
from math import prod
from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.factors.tree import JunctionTree
from pci_bridge.maxent.backends.tree import TreeBackend
from pci_bridge.maxent.consistency.highs import TOLERANCE, Program
from pci_bridge.maxent.consistency.simplex import End, Statements, ends
from sp_reasoner.base.errors import NotConverged
from sp_reasoner.base.limits import require_memory

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BYTES_PER_COEFFICIENT = 600
_MAGNIFIED = 1e5


@frozen(eq=False)
class Cone:
    """The possible clique entries x ≥ 0 with `agreement`·x = 0, and their two counts by row."""

    agreement: "csr_array"
    verified: "csr_array"
    falsified: "csr_array"
    uniform: Floats  # the x that makes all possible worlds alike

    def features(self, demands: Sequence[End]) -> tuple["csr_array", Floats]:
        """The rows f/√(d(1 − d)), which keeps a small d clear of what HiGHS drops; the divisors."""
        rows, stated = [each.row for each in demands], [each.probability for each in demands]
        true, false = np.array([[float(d), float(1 - d)] for d in stated]).T[..., None]
        scale = np.sqrt(np.where(true * false > 0, true * false, 1))
        matrix = self.verified[rows] * (false / scale) - self.falsified[rows] * (true / scale)
        return matrix.tocsr(), scale.ravel()


def separating_multipliers(backend: TreeBackend, stated: Statements) -> Floats | None:
    """A sparse λ with λ·f ≤ 0 in every world and below 0 in some, if one seems to exist.

    It is the dual of coming as near as possible to cancelling the uniform distribution's E[f].
    """
    from scipy import sparse

    cone = cone_of(backend)
    sided = [End(*e[:2], sign) for e in ends(stated) for sign in (1, -1) if e.sign != -sign]
    features, scale = cone.features(sided)
    signs, agreeing = np.array([[each.sign] for each in sided]), cone.agreement.shape[0]
    gap = sparse.csr_array(np.ones(signs.shape))
    program = Program(sparse.block_array([[features * signs, gap], [cone.agreement, None]]).tocsr())
    lower = np.pad(-signs.ravel() * (features @ cone.uniform), (0, agreeing))
    upper = np.pad(np.full(len(sided), np.inf), (0, agreeing))
    found = next(program.optima(np.append(np.zeros(len(cone.uniform)), 1), lower, upper), None)
    if found is None:
        problem = "not converged: the linear program that looks for impossible worlds failed"
        raise NotConverged(problem, "look for conditionals that nearly clash")
    if found.value < 1e-12:
        return None
    by_end = signs.ravel() * found.prices[: len(sided)] / scale
    multipliers = np.bincount([each.row for each in sided], by_end, backend.size)[list(stated)]
    return multipliers.astype(float) if multipliers.any() else None


def extremes(backend: TreeBackend, stated: Statements, query: int) -> tuple[float, float] | None:
    """The least and greatest probability of a row; None if HiGHS cannot be shown to find them."""
    from scipy import sparse

    cone, demands = cone_of(backend), ends(stated)
    verified, falsified = cone.verified[[query]], cone.falsified[[query]]
    matrix = sparse.vstack([cone.agreement, cone.features(demands)[0], verified + falsified])
    signs = np.pad([each.sign for each in demands], (cone.agreement.shape[0], 1))
    sides = np.array([np.where(signs < 0, -np.inf, 0), np.where(signs > 0, np.inf, 0)])
    sides[:, -1] = 1
    lower, complement = (
        least(Program(matrix.tocsr()), row.toarray()[0], sides, noise_among(demands))
        for row in (verified, falsified)
    )
    return None if lower is None or complement is None else (lower, 1 - complement)


def noise_among(demands: Sequence[End]) -> float:
    """The relative error of a reduced cost that may be put down to rounding."""
    distances = (min(each.probability, 1 - each.probability) for each in demands)
    return min(max(float(min(filter(None, distances), default=1)) / 1000, 1e-15), 1e-12)


def least(program: Program, costs: Floats, sides: Floats, noise: float) -> float | None:
    """The minimum, where one row gives a premise the mass 1 and the others' sides are 0.

    Beside that premise the other worlds may weigh 1e9, so a reduced cost that HiGHS takes for 0
    can be worth the whole range. Its answer counts only if none is negative. Negative ones are
    magnified and solved for again, which leaves the same optima.
    """

    def optimal(prices: Floats) -> bool:
        prices = prices * np.isfinite(np.where(prices > 0, *sides))  # a missing side has no price
        rounding = noise * (1 + np.abs(prices) @ program.sizes)
        return bool((costs - prices @ program.matrix >= -rounding).all())

    for found in program.optima(costs, *sides):
        if found.value < TOLERANCE or optimal(found.prices):
            return float(np.clip(found.value, 0, 1))
        fixed = found.prices * (sides[0] == sides[1])
        reduced = _MAGNIFIED * (costs - fixed @ program.matrix)
        for refined in islice(Program(program.matrix).optima(reduced, *sides), 1):
            if optimal(fixed + refined.prices / _MAGNIFIED):
                return float(np.clip(costs @ refined.x, 0, 1))
    return None


def cone_of(backend: TreeBackend) -> Cone:
    """The clique marginals of all distributions over a backend's worlds, at any scale."""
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
    return Cone(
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
