"""Estimate both methods before either is run, and take the cheaper."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from math import comb

from attrs import evolve

from pci_bridge.factors.elimination import TooWide, plan_cliques
from pci_bridge.logic.grounding import count_instances
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature, Sort
from pci_bridge.maxent.backend import Backend
from pci_bridge.maxent.lifted.counter import Obstacle, plan_lifted
from pci_bridge.maxent.tabulation import Grounding, ground
from pci_bridge.maxent.tree import TreeBackend, tree_backend
from sp_reasoner.errors import TooLarge
from sp_reasoner.limits import fits_memory, require_memory

_BYTES_PER_INSTANCE = 2000
_TRIFLE = 20_000
"""A lifted pass of this many entries is not worth trying to beat."""
_QUICK_INSTANCES = 5000
"""This many instances are grounded in a moment."""


def choose_backend(signature: Signature, rows: Sequence[Query], memory_gb: float) -> Backend:
    """Lifted counting or the junction tree, or `TooLarge` with the row that is the cause."""
    if not signature.sorts or not any(row.variables for row in rows):
        return tree_for(signature, rows, memory_gb)
    lifted = plan_lifted(signature, rows, memory_gb)
    if isinstance(lifted, Obstacle):
        return _explained_tree(signature, rows, memory_gb, lifted)
    affordable = fits_memory(lifted.bytes, memory_gb)
    if not affordable or (
        lifted.cost > _TRIFLE and _instances(signature, rows) <= lifted.cost / 20
    ):
        with suppress(TooLarge):
            grounding = _ground(signature, rows, memory_gb)
            if _cost(grounding, memory_gb) < lifted.cost or not affordable:
                return tree_backend(grounding, memory_gb)
    try:
        require_memory(lifted.bytes, memory_gb, "lifted counting")
    except TooLarge as error:
        raise _blame(error, lifted.cause) from None
    return lifted.build()


def tree_for(signature: Signature, rows: Sequence[Query], memory_gb: float) -> TreeBackend:
    """The junction tree of the ground instances."""
    grounding = _ground(signature, rows, memory_gb)
    try:
        return tree_backend(grounding, memory_gb)
    except TooWide as error:
        raise _blame(error, _widener(grounding, error)) from None


def fits(signature: Signature, rows: Sequence[Query], memory_gb: float) -> bool:
    """Whether either method is quickly seen to be within the budget."""
    lifted = plan_lifted(signature, rows, memory_gb)
    if not isinstance(lifted, Obstacle) and fits_memory(lifted.bytes, memory_gb):
        return True
    try:
        _try_smaller_domains(signature, rows, memory_gb)
        if _instances(signature, rows) > 2 * _QUICK_INSTANCES:
            return False
        _cost(_ground(signature, rows, memory_gb), memory_gb)
    except TooLarge:
        return False
    return True


def capped(signature: Signature, cap: int, named: Collection[str]) -> Signature:
    """With each sort cut down to `cap` individuals, or to those that are named."""

    def cut(sort: Sort) -> Sort:
        constants = [each for each in named if each in sort]
        return Sort(sort.name, sorted(constants), max(cap, len(constants)))

    return evolve(signature, sorts=[s if s.size <= cap else cut(s) for s in signature.sorts])


def _explained_tree(
    signature: Signature, rows: Sequence[Query], memory_gb: float, obstacle: Obstacle
) -> TreeBackend:
    try:
        return tree_for(signature, rows, memory_gb)
    except TooLarge as error:
        if obstacle.cause is None:
            raise
        estimate = TooLarge(error.problem.partition(_CAUSE)[0])
        why = f", which lifted counting cannot take: {obstacle.reason}"
        raise _blame(estimate, obstacle.cause, why) from None


def _ground(signature: Signature, rows: Sequence[Query], memory_gb: float) -> Grounding:
    if signature.sorts:
        _try_smaller_domains(signature, rows, memory_gb)
        count = _instances(signature, rows)
        try:
            require_memory(count * _BYTES_PER_INSTANCE, memory_gb, f"listing {count:,} instances")
        except TooLarge as error:
            raise _blame(error, max(rows, key=lambda r: count_instances(r, signature))) from None
    return ground(signature, rows)


def _try_smaller_domains(signature: Signature, rows: Sequence[Query], memory_gb: float) -> None:
    """A tree only widens as the domain grows, so a small domain refuses for a large one."""
    total, cap = _instances(signature, rows), 4
    named = {name for row in rows for name in row.constants}
    while total > _QUICK_INSTANCES:
        smaller = capped(signature, cap, named)
        if _instances(smaller, rows) > min(total / 2, 4 * _QUICK_INSTANCES):
            return
        grounding = ground(smaller, rows)
        try:
            _cost(grounding, memory_gb)
        except TooWide as error:
            already = TooLarge(f"{error.problem} (already with {cap} individuals of a sort)")
            raise _blame(already, _widener(grounding, error)) from None
        cap *= 2


def _instances(signature: Signature, rows: Sequence[Query]) -> int:
    return sum(count_instances(row, signature) for row in rows)


def _cost(grounding: Grounding, memory_gb: float) -> int:
    return plan_cliques(grounding.cardinalities, grounding.scopes, memory_gb).cost


def _widener(grounding: Grounding, error: TooWide) -> Query:
    """The row that joins most pairs of the widest clique's atoms to each other or to others."""
    clique, links = set(error.clique), Counter[int]()
    for instance in grounding.instances:
        scope = grounding.scopes[instance.factor]
        links[instance.row] += comb(len(scope), 2) - comb(len(set(scope) - clique), 2)
    return grounding.rows[links.most_common(1)[0][0]]


_CAUSE = "; the cause is "


def _blame(error: TooLarge, cause: Query | None, why: str = "") -> TooLarge:
    if cause is None:
        return error
    return TooLarge(f"{error.problem}{_CAUSE}{cause}{why}", error.hint, cause.place)
