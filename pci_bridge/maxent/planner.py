"""Estimate both methods before either is run, and take the cheaper."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from math import comb
from typing import TypeVar

from attrs import evolve

from pci_bridge.factors.arrays import Scope
from pci_bridge.factors.elimination import TooWide, plan_cliques
from pci_bridge.factors.tree import junction_tree
from pci_bridge.logic.grounding import count_instances
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature, Sort
from pci_bridge.maxent.backends.backend import Backend
from pci_bridge.maxent.backends.lifted.counter import LiftedPlan, Obstacle, plan_lifted
from pci_bridge.maxent.backends.tabulation import Grounding, ground
from pci_bridge.maxent.backends.tree import TreeBackend, tree_backend
from sp_reasoner.base.errors import TooLarge
from sp_reasoner.base.limits import fits_memory, require_memory

Built = TypeVar("Built")

_BYTES_PER_INSTANCE = 2000
_BYTES_PER_TABLE_ENTRY = 40
_TREES_IN_A_FIT = 2
"""The fitter keeps several points at once, which takes this many times a tree's own memory."""
_QUICK_INSTANCES = 5000
"""This many instances are grounded in a moment."""
_TRIFLE = 20_000
"""A lifted pass of this many entries is not worth trying to beat."""


class Oversized(TooLarge):
    """The junction tree passes the budget. `row` is a first suspect."""

    def __init__(self, estimate: str, row: int) -> None:
        super().__init__(estimate, "raise the budget with --memory")
        self.row, self.args = row, (estimate, row)


def choose_backend(signature: Signature, rows: Sequence[Query], memory_gb: float) -> Backend:
    """Lifted counting or the junction tree, or `Oversized` with what each would need."""
    lifted = _lifted(signature, rows, memory_gb)
    if isinstance(lifted, LiftedPlan) and fits_memory(lifted.bytes, memory_gb):
        if lifted.cost > max(_TRIFLE, 20 * _instances(signature, rows)):
            with suppress(TooLarge):
                grounding = _ground(signature, rows, memory_gb)
                if _within_budget(plan_cliques, grounding, memory_gb).cost < lifted.cost:
                    return _on_tree(grounding, memory_gb)
        return lifted.build()
    try:
        return tree_for(signature, rows, memory_gb)
    except Oversized as error:
        estimate = error.problem
        if isinstance(lifted, LiftedPlan):
            counting = _oversized(lifted.bytes, memory_gb, "lifted counting", error.row).problem
            estimate = f"{counting} (on ground atoms, {estimate.removeprefix('too large: ')})"
        elif any(row.variables for row in rows):
            estimate += f" (lifted counting does not apply: {lifted})"
        raise Oversized(estimate, error.row) from None


def tree_for(signature: Signature, rows: Sequence[Query], memory_gb: float) -> TreeBackend:
    """The junction tree of the ground instances, or `Oversized`."""
    return _on_tree(_ground(signature, rows, memory_gb), memory_gb)


def fits(signature: Signature, rows: Sequence[Query], memory_gb: float) -> bool:
    """Whether either method is within the budget, and a quick look shows it."""
    lifted = _lifted(signature, rows, memory_gb)
    if isinstance(lifted, LiftedPlan) and fits_memory(lifted.bytes, memory_gb):
        return True
    total = _instances(signature, rows)
    if total > 4 * _QUICK_INSTANCES or not fits_memory(total * _BYTES_PER_INSTANCE, memory_gb):
        return False
    return _too_wide(signature, tuple(rows), memory_gb) is None


def capped(signature: Signature, cap: int, named: Collection[str]) -> Signature:
    """With each sort cut down to `cap` individuals, or to those that are named."""

    def cut(sort: Sort) -> Sort:
        constants = sorted(each for each in named if each in sort)
        size = max(cap, len(constants))
        return sort if sort.size <= size else Sort(sort.name, constants, size)

    return evolve(signature, sorts=map(cut, signature.sorts))


def _lifted(
    signature: Signature, rows: Sequence[Query], memory_gb: float
) -> LiftedPlan | Obstacle | None:
    return plan_lifted(signature, rows, memory_gb) if signature.sorts else None


def _ground(signature: Signature, rows: Sequence[Query], memory_gb: float) -> Grounding:
    if signature.sorts:
        _require_room(signature, rows, memory_gb)
    return ground(signature, rows)


def _require_room(signature: Signature, rows: Sequence[Query], memory_gb: float) -> None:
    """Refuse without grounding it all: a tree only widens as the domain grows."""
    counts = [count_instances(row, signature) for row in rows]
    total, cap = sum(counts), 2
    if not fits_memory(needed := total * _BYTES_PER_INSTANCE, memory_gb):
        work = f"listing {total:,} instances"
        raise _oversized(needed, memory_gb, work, counts.index(max(counts)))
    named = {name for row in rows for name in row.constants}
    while total > _QUICK_INSTANCES:
        smaller = capped(signature, cap := 2 * cap, named)
        if _instances(smaller, rows) > min(total / 2, 4 * _QUICK_INSTANCES):
            return
        if wide := _too_wide(smaller, tuple(rows), memory_gb):
            raise Oversized(f"{wide[0]}, already with {cap} individuals of a sort", wide[1])


@lru_cache(maxsize=16)  # the search for the largest domain comes back to the same small ones
def _too_wide(
    signature: Signature, rows: tuple[Query, ...], memory_gb: float
) -> tuple[str, int] | None:
    """The estimate and the row to blame, if the tree passes the budget."""
    try:
        _within_budget(plan_cliques, ground(signature, rows), memory_gb)
    except Oversized as error:
        return error.problem, error.row
    return None


def _instances(signature: Signature, rows: Sequence[Query]) -> int:
    return sum(count_instances(row, signature) for row in rows)


def _on_tree(grounding: Grounding, memory_gb: float) -> TreeBackend:
    return tree_backend(grounding, _within_budget(junction_tree, grounding, memory_gb), memory_gb)


def _within_budget(
    build: Callable[[Sequence[int], Sequence[Scope], float], Built],
    grounding: Grounding,
    memory_gb: float,
) -> Built:
    """Plan or compile a tree in the memory that the truth tables and the fit leave for it."""
    sizes = [grounding.table_entries(template) for template in grounding.templates]
    tables = sum(sizes) * _BYTES_PER_TABLE_ENTRY
    if not fits_memory(tables, memory_gb):
        widest = grounding.templates[sizes.index(max(sizes))]
        work = f"tabulating conditionals of up to {len(widest.atoms)} atoms"
        raise _oversized(tables, memory_gb, work, widest.row)
    try:
        left_gb = (memory_gb - tables / 1e9) / _TREES_IN_A_FIT
        return build(grounding.cardinalities, grounding.scopes, left_gb)
    except TooWide as error:
        work = f"the first part of a junction tree, with a clique of {len(error.clique)} atoms,"
        needed = tables + _TREES_IN_A_FIT * error.estimate_bytes + 1
        raise _oversized(needed, memory_gb, work, _widener(grounding, error)) from None


def _oversized(needed_bytes: float, memory_gb: float, work: str, row: int) -> Oversized:
    """The usual wording, for an estimate that is known to pass the budget."""
    try:
        require_memory(needed_bytes, memory_gb, work)
    except TooLarge as error:
        work = error.problem
    return Oversized(work, row)


def _widener(grounding: Grounding, error: TooWide) -> int:
    """The row that makes most links to the atoms of the widest clique."""
    clique, links = set(error.clique), Counter[int]({0: 0})
    for template in grounding.templates:
        for axes in template.axes:
            links[template.row] += comb(len(axes), 2) - comb(len(set(axes) - clique), 2)
    return links.most_common(1)[0][0]
