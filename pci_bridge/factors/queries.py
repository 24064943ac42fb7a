"""Questions put to a set of factors: any marginal, the likeliest worlds, many rows of evidence."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from itertools import count, takewhile

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Ints, Scope, log
from pci_bridge.factors.propagation import (
    Calibration,
    log_downward,
    propagate,
    relative_table,
    with_messages,
)
from pci_bridge.factors.tree import JunctionTree, junction_tree
from sp_reasoner.base.limits import MEMORY_GB

_ENTRIES_AT_ONCE = 100_000
"""Rows of evidence are taken in runs whose tables stay in the processor's cache."""


@frozen(eq=False)
class Factor:
    """A table of log weights, with one axis for each variable of `scope`."""

    scope: Scope
    log_table: Floats


def compile_factors(
    factors: Sequence[Factor], memory_gb: float = MEMORY_GB
) -> tuple[JunctionTree, Floats]:
    """The tree and the cells of some factors. Variables are numbered in order of appearance."""
    tree = _compile([(each.scope, each.log_table.shape) for each in factors], memory_gb)
    return tree, np.concatenate([[], *(each.log_table.ravel() for each in factors)])


def calibrate(factors: Sequence[Factor], memory_gb: float = MEMORY_GB) -> Calibration:
    """Compile and propagate factors that are used once."""
    return propagate(*compile_factors(factors, memory_gb))


def _compile(tables: Sequence[tuple[Scope, tuple[int, ...]]], memory_gb: float) -> JunctionTree:
    lengths = {each: n for scope, shape in tables for each, n in zip(scope, shape, strict=True)}
    number = {variable: index for index, variable in enumerate(lengths)}
    scopes = [tuple(number[each] for each in scope) for scope, _ in tables]
    return junction_tree(list(lengths.values()), scopes, memory_gb)


def log_partition(factors: Sequence[Factor], memory_gb: float = MEMORY_GB) -> float:
    """log Z = log of the sum, over the states of the factors' variables, of their product."""
    return calibrate(factors, memory_gb).log_z


def marginal_factors(calibration: Calibration, variables: Collection[int]) -> list[Factor]:
    """Factors whose product is the marginal over `variables` and as few others as the tree allows.

    Failing one table that has them all, they are P(residual | separator) for the cliques from each
    variable up to the root.
    """
    tree, needed = calibration.tree, set[int]()
    if cover := tree.covering(variables):
        return [Factor(cover[1], calibration.log_marginal(*cover))]
    for variable in variables:
        needed.update(takewhile(lambda index: index not in needed, tree.path_to_root(variable)))
    cliques = [tree.cliques[index] for index in sorted(needed)]
    return [
        Factor(
            each.variables, calibration.log_conditional(each).reshape(tree.shape(each.variables))
        )
        for each in cliques
    ]


def log_joint(calibration: Calibration, variables: Scope, memory_gb: float = MEMORY_GB) -> Floats:
    """log P(variables), with one axis for each. They need not share a clique."""
    factors = marginal_factors(calibration, variables)
    blank = np.broadcast_to(0.0, calibration.tree.shape(variables))
    joined = calibrate([Factor(tuple(variables), blank), *factors], memory_gb)
    return joined.tree.table(joined.log_marginals, 0)


def _max_product(tree: JunctionTree, log_cells: Floats) -> Floats:
    cells = with_messages(tree, log_cells)
    for step in tree.steps:
        cells[step.messages] = step.fold(np.maximum, step.gather(cells), -np.inf)
    return cells


def best_cells(tree: JunctionTree, log_cells: Floats) -> Floats:
    """For each cell, the greatest sum of a world that has it: -inf where there is none."""
    cells = _max_product(tree, log_cells)
    return log_downward(tree, cells, np.maximum, cells[tree.totals].sum())[: tree.size]


def likeliest_worlds(tree: JunctionTree, log_cells: Floats) -> Iterator[tuple[float, Scope]]:
    """The possible worlds, best first, as (sum of cells, the state of each variable).

    Going down the tree, a world picks each clique's residual at some loss against the best pick.
    So it is a list of detours, and each list leads on to those with one step more (Lawler).
    """
    cells, cliques = _max_product(tree, log_cells), tree.cliques[::-1]
    losses, tie = [-relative_table(tree, cells, clique) for clique in cliques], count()
    heap = [(-float(cells[tree.totals].sum()), next(tie), dict[int, int]())]
    while heap and heap[0][0] < np.inf:
        loss, _, detours = heapq.heappop(heap)
        world, choices = [0] * len(tree.cardinalities), []
        for position, clique in enumerate(cliques):
            column, rank = 0, detours.get(position, 0)
            for variable in clique.separator:
                column = column * tree.cardinalities[variable] + world[variable]
            choices.append(choice := losses[position][:, column])
            pick = int(choice.argsort(kind="stable")[rank] if rank else choice.argmin())
            for variable in reversed(clique.residual):
                pick, world[variable] = divmod(pick, tree.cardinalities[variable])
        yield -loss, tuple(world)
        for position in range(max(detours, default=0), len(cliques)):
            rank = detours.get(position, 0) + 1
            if rank < len(choices[position]):
                taken, following = np.sort(choices[position])[rank - 1 : rank + 1].tolist()
                heapq.heappush(
                    heap, (loss + following - taken, next(tie), detours | {position: rank})
                )


def row_posteriors(
    factors: Sequence[Factor], target: int, rows: Ints, memory_gb: float = MEMORY_GB
) -> Floats:
    """P(target | row), as (rows, states). A row has a state for each variable, or -1 if missing.

    The target's own column is ignored, and an impossible row gets NaN.
    """
    states = next(f.log_table.shape[f.scope.index(target)] for f in factors if target in f.scope)
    rows = np.array(rows, np.intp)
    rows[:, target] = -1
    complete = (rows < 0).sum(axis=1) == 1
    posteriors = np.empty((len(rows), states))
    for part in (complete, ~complete):
        if part.any():
            marginal = Factor((target,), np.zeros(states))
            posteriors[part] = _first_marginal([marginal, *factors], rows[part], memory_gb)
    with np.errstate(invalid="ignore"):
        posteriors /= posteriors.sum(axis=1, keepdims=True)
    return posteriors


def _first_marginal(factors: Sequence[Factor], rows: Ints, memory_gb: float) -> Floats:
    """Variables that every row observes are sliced out of the tables; the rest stay in the tree."""
    hidden = rows.min(axis=0) < 0
    lengths = {v: n for f in factors for v, n in zip(f.scope, f.log_table.shape, strict=True)}
    gaps = [variable for variable in lengths if hidden[variable]]
    scopes = [tuple(each for each in factor.scope if hidden[each]) for factor in factors]
    distinct = list(dict.fromkeys([*scopes, *((each,) for each in gaps)]))
    tree = _compile([(s, tuple(lengths[each] for each in s)) for s in distinct], memory_gb)
    slot = {scope: index for index, scope in enumerate(distinct)}

    def answer(run: Ints) -> Floats:
        cells = np.zeros((len(run), tree.size))
        for factor, scope in zip(factors, scopes, strict=True):
            seen = [axis for axis, each in enumerate(factor.scope) if not hidden[each]]
            table = np.moveaxis(factor.log_table, seen, range(len(seen)))
            picked = table[tuple(run[:, factor.scope[axis]] for axis in seen)]
            tree.table(cells, slot[scope])[...] += picked
        for each in gaps:
            allowed = (run[:, [each]] == np.arange(lengths[each])) | (run[:, [each]] < 0)
            tree.table(cells, slot[each,])[...] += log(allowed.astype(float))
        return tree.table(propagate(tree, cells).marginals, 0)

    step = 1 + _ENTRIES_AT_ONCE // tree.entries
    return np.concatenate([answer(rows[at : at + step]) for at in range(0, len(rows), step)])
