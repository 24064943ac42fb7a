"""Estimate both methods before either is run, and take the cheaper."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from math import comb

from attrs import evolve

from pci_bridge.factors.elimination import TooWide, plan_cliques
from pci_bridge.logic.grounding import count_instances
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature, Sort
from pci_bridge.maxent.backend import Backend
from pci_bridge.maxent.lifted.counter import LiftedPlan, Obstacle, plan_lifted
from pci_bridge.maxent.tabulation import Grounding, ground
from pci_bridge.maxent.tree import TreeBackend, tree_backend
from sp_reasoner.errors import TooLarge
from sp_reasoner.limits import fits_memory, require_memory

_BYTES_PER_INSTANCE = 2000
_QUICK_INSTANCES = 5000
"""This many instances are grounded in a moment."""
_TRIFLE = 20_000
"""A lifted pass of this many entries is not worth trying to beat."""


class Oversized(TooLarge):
    """The junction tree passes the budget, mostly because of one row."""

    def __init__(self, estimate: str, row: int) -> None:
        super().__init__(estimate)
        self.row = row


def choose_backend(signature: Signature, rows: Sequence[Query], memory_gb: float) -> Backend:
    """Lifted counting or the junction tree, or `TooLarge` with the row that is the cause."""
    lifted = _lifted(signature, rows, memory_gb)
    if isinstance(lifted, LiftedPlan) and fits_memory(lifted.bytes, memory_gb):
        if lifted.cost > max(_TRIFLE, 20 * _instances(signature, rows)):
            with suppress(TooLarge):
                grounding = _ground(signature, rows, memory_gb)
                if _cost(grounding, memory_gb) < lifted.cost:
                    return tree_backend(grounding, memory_gb)
        return lifted.build()
    try:
        return tree_for(signature, rows, memory_gb)
    except Oversized as error:
        estimate, cause, why = error.problem, rows[error.row], ""
        if isinstance(lifted, LiftedPlan):
            estimate += f" (lifted counting would need {lifted.bytes / 1e9:.3g} GB)"
        elif lifted is not None and lifted.cause is not None:
            cause, why = lifted.cause, f", which lifted counting cannot take: {lifted.reason}"
        problem = f"{estimate}; the cause is {cause}{why}"
        raise TooLarge(problem, "raise the budget with --memory", cause.place) from None


def tree_for(signature: Signature, rows: Sequence[Query], memory_gb: float) -> TreeBackend:
    """The junction tree of the ground instances, or `Oversized`."""
    grounding = _ground(signature, rows, memory_gb)
    try:
        return tree_backend(grounding, memory_gb)
    except TooWide as error:
        raise Oversized(error.problem, _widener(grounding, error)) from None


def fits(signature: Signature, rows: Sequence[Query], memory_gb: float) -> bool:
    """Whether either method is within the budget, as far as a quick look shows."""
    lifted = _lifted(signature, rows, memory_gb)
    if isinstance(lifted, LiftedPlan) and fits_memory(lifted.bytes, memory_gb):
        return True
    try:
        _require_room(signature, rows, memory_gb)
    except Oversized:
        return False
    many = _instances(signature, rows) > _QUICK_INSTANCES
    return many or _too_wide(signature, tuple(rows), memory_gb) is None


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
    try:
        require_memory(total * _BYTES_PER_INSTANCE, memory_gb, f"listing {total:,} instances")
    except TooLarge as error:
        raise Oversized(error.problem, counts.index(max(counts))) from None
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
    grounding = ground(signature, rows)
    try:
        _cost(grounding, memory_gb)
    except TooWide as error:
        return error.problem, _widener(grounding, error)
    return None


def _instances(signature: Signature, rows: Sequence[Query]) -> int:
    return sum(count_instances(row, signature) for row in rows)


def _cost(grounding: Grounding, memory_gb: float) -> int:
    return plan_cliques(grounding.cardinalities, grounding.scopes, memory_gb).cost


def _widener(grounding: Grounding, error: TooWide) -> int:
    """The row that makes most links to the atoms of the widest clique."""
    clique, links = set(error.clique), Counter[int]({0: 0})
    for template in grounding.templates:
        for axes in template.axes:
            links[template.row] += comb(len(axes), 2) - comb(len(set(axes) - clique), 2)
    return links.most_common(1)[0][0]
