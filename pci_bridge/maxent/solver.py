"""From conditionals to weights: remove the impossible worlds, judge consistency, and fit."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from attrs import evolve, frozen

from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.logic.grounding import count_instances
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase, Query, Semantics
from pci_bridge.logic.semantics import aggregating_form
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import Truths
from pci_bridge.maxent.backends.backend import Backend, Distribution, widened
from pci_bridge.maxent.backends.lifted.annealing import annealed, domain_hint, rounding_floor
from pci_bridge.maxent.backends.tree import TreeBackend
from pci_bridge.maxent.consistency.simplex import (
    EXACT_ROWS,
    Integers,
    Statements,
    as_floats,
    best_score,
)
from pci_bridge.maxent.consistency.zeros import (
    MET,
    NEAR,
    Undecided,
    converged,
    faint_proof,
    find_proof,
    less_a_repeat,
    one_sided_proof,
)
from pci_bridge.maxent.fit.dual import Point, dual_of
from pci_bridge.maxent.fit.newton import ACCEPTED, descend
from pci_bridge.maxent.planner import choose_backend
from sp_reasoner.base.errors import NotConverged
from sp_reasoner.base.jobs import Progress

_DIGITS = 13
_STEPS, _DEARER_STEPS = 1000, 200
_STEPS_BEFORE_CHEAP_PROOF, _STEPS_BEFORE_DEAR_PROOF = 15, 60
_FINISHING_BUDGET = 3_000_000
"""A fit that is slow to end gains from the exact Hessian, so it may spend more on it."""


@frozen(eq=False)
class Problem:
    """Conditionals as the rows of a backend, after the rows of the model that they update."""

    knowledge: KnowledgeBase
    semantics: Semantics
    memory_gb: float
    earlier: "Solution | None" = None
    whole: "Problem | None" = None
    """A problem with these rows and a few more, whose junction tree saves compiling one."""
    progress: Progress | None = None

    @cached_property
    def named(self) -> frozenset[str]:
        """The individuals that are not interchangeable."""
        return self.knowledge.named.union(self.earlier.problem.named if self.earlier else ())

    def parts(self, named: frozenset[str]) -> list[list[Conditional]]:
        """For each conditional, the rows that say the same under aggregating semantics."""
        signature, conditionals = self.knowledge.signature, self.knowledge.conditionals
        return [aggregating_form(each, self.semantics, signature, named) for each in conditionals]

    @cached_property
    def _own(self) -> list[list[Conditional]]:
        return self.parts(self.named)

    @property
    def first_row(self) -> int:
        return len(self.earlier.problem.rows) if self.earlier else 0

    @cached_property
    def rows(self) -> tuple[Conditional, ...]:
        earlier = self.earlier.problem.rows if self.earlier else ()
        return (*earlier, *(row for parts in self._own for row in parts))

    @cached_property
    def origins(self) -> Ints:
        """For each row from `first_row`, the index of its conditional."""
        return np.arange(len(self._own)).repeat([len(parts) for parts in self._own])

    @cached_property
    def stated(self) -> Statements:
        """The rows to fit. Those of probability 0 or 1 only remove worlds."""
        rows = enumerate(self.rows[self.first_row :], self.first_row)
        return {at: row.interval for at, row in rows if row.interval.graded}

    @cached_property
    def start(self) -> Backend:
        """The worlds that the rules of probability 0 and 1, and any earlier model, allow."""
        return self.backend(self.earlier.proofs if self.earlier else ())

    def about(self, conditionals: Sequence[Conditional]) -> "Problem":
        """The same problem for other conditionals."""
        return evolve(self, knowledge=KnowledgeBase(self.knowledge.signature, conditionals))

    def within(self, signature: Signature) -> "Problem":
        """The same problem for another domain."""
        return evolve(self, knowledge=evolve(self.knowledge, signature=signature))

    def backend(self, proofs: Sequence[Floats] = (), extra: Sequence[Query] = ()) -> Backend:
        """A backend for these rows and `extra` ones, less the worlds that `proofs` exclude."""
        rows = (*self.rows, *extra)
        backend = self.whole and self.whole.narrowed(rows)
        backend = backend or choose_backend(self.knowledge.signature, rows, self.memory_gb)
        for proof in proofs:
            backend = backend.face(widened(proof, len(rows)))
        return backend

    def narrowed(self, rows: Sequence[Query]) -> Backend | None:
        """This problem's tree for most of its own rows, whatever probabilities they state."""
        if self.earlier or self.knowledge.signature.sorts or 2 * len(rows) < len(self.rows):
            return None
        positions = [self._positions.get(_identity(row), -1) for row in rows]
        if len({*positions} - {-1}) < len(rows) or not isinstance(self.start, TreeBackend):
            return None
        return self.start.narrowed(positions, rows)

    @cached_property
    def _positions(self) -> dict[tuple[int, int], int]:
        return {_identity(row): at for at, row in enumerate(self.rows)}


def _identity(row: Query) -> tuple[int, int]:
    """What a row keeps under a new probability. Hashing the formulas would cost far more."""
    return id(row.consequent), id(row.antecedent)


@frozen(eq=False)
class Solution:
    """The fitted weights, on the worlds that `proofs` leave."""

    problem: Problem
    proofs: tuple[Floats, ...]
    stated: Statements  # less any rows that repeat others but for rounding
    point: Point
    undecided: bool = False
    """Whether worlds with a probability below `MET` may in truth have none."""

    @property
    def backend(self) -> Backend:
        return self.point.dual.backend

    @property
    def distribution(self) -> Distribution:
        return self.point.distribution


@frozen
class Clash:
    """There is no model. With the rules of probability 0 and 1, `suspects` show why."""

    suspects: frozenset[int]


def solve(problem: Problem) -> Solution | Clash:
    """The model of greatest entropy, or of least entropy relative to the earlier model."""
    settled = settle(problem, thorough=True)
    if isinstance(settled, Clash):
        return settled
    point = settled.point
    if problem.earlier:
        prior = widened(problem.earlier.point.weights, len(problem.rows))
        point = _finish(evolve(point.dual, prior=prior).origin, problem.progress)
    elif point.residual > MET:
        point = _finish(point, problem.progress)
    if not _is_met(point):
        raise _unmet(problem, point)
    return evolve(settled, point=point)


def _is_met(point: Point) -> bool:
    return point.residual <= max(ACCEPTED, rounding_floor(point.dual.backend))


def _unmet(problem: Problem, point: Point) -> NotConverged:
    worst = problem.rows[point.dual.rows[np.argmax(np.abs(point.residuals))]]
    text = f"not converged: the log-odds of {worst} are still {point.residual:.2g} off"
    hint = domain_hint(point.dual.backend) or "look for conditionals that nearly clash with it"
    return NotConverged(text, hint, worst.place)


def settle(problem: Problem, thorough: bool = False) -> Solution | Clash:
    """Remove every world that no model allows. The fit that comes with it may be unfinished.

    Unless `thorough`, a zero too faint for HiGHS may be left among many rows whose fit is slow.
    """
    proofs = problem.earlier.proofs if problem.earlier else ()
    backend, stated = problem.start, problem.stated
    while True:
        possible = backend.weigh(np.zeros((2, len(problem.rows)))).log_counts > -np.inf
        if starved := _without_premise(problem, possible):
            return _clash(problem, proofs, starved[:1])
        proof = one_sided_proof(possible, stated)
        if proof is None:
            two_sided = possible[0] & possible[1]
            live = {row: stated[row] for row in stated if two_sided[row]}
            before, point = _probe(problem, backend, live)
            try:
                proof = find_proof(problem.rows, live, before, point)
                unsure = len(live) > EXACT_ROWS and not converged(before, point)
                if proof is None and thorough and unsure:
                    point = _finish(point, problem.progress)
                    proof = faint_proof(problem.rows, live, point) if _is_met(point) else None
            except Undecided:
                return Solution(problem, proofs, stated, point, undecided=True)
            if proof is None:
                return Solution(problem, proofs, stated, point)
            if (fewer := less_a_repeat(stated, point, proof)) is not None:
                stated = fewer
                continue
        proofs += (as_floats(proof),)
        if best_score(backend, proof) < 0:
            return _clash(problem, proofs, [])
        backend = _cut(backend, proof)


def _without_premise(problem: Problem, possible: Truths) -> list[int]:
    """The conditionals that have instances, but none whose premise can hold (Definition 6)."""
    conditionals, signature = problem.knowledge.conditionals, problem.knowledge.signature
    alive = np.zeros(len(conditionals), bool)
    alive[problem.origins[possible[:, problem.first_row :].any(axis=0)]] = True
    starved: list[int] = np.flatnonzero(~alive).tolist()
    return [at for at in starved if count_instances(conditionals[at], signature)]


def _probe(problem: Problem, backend: Backend, stated: Statements) -> tuple[Point, Point]:
    """Fit for a while, and return two late points, which tell whether further zeros may exist."""
    steps = descend(dual_of(backend, problem.rows, stated).origin)
    patience = _STEPS_BEFORE_CHEAP_PROOF if len(stated) <= EXACT_ROWS else _STEPS_BEFORE_DEAR_PROOF
    before = last = next(steps)  # `before` stays at the first point that is near the solution
    for point in _watched(islice(steps, patience), problem.progress):
        if before.residual > NEAR:
            before = point if point.residual <= NEAR else last
        last = point
        if last.distribution.log_z < -1e-6:  # its minimum is an entropy, if there is a model
            break
    return before, last


def _cut(backend: Backend, proof: Integers) -> Backend:
    """Without the worlds below 0. If even the lowest is kept, floats cannot tell it from 0."""
    face = backend.face(as_floats(proof))
    if best_score(face, -proof) == best_score(backend, -proof):
        text = "not converged: some conditionals come within rounding error of a clash"
        raise NotConverged(text, "give probabilities that are meant to be equal the same digits")
    return face


def _clash(problem: Problem, proofs: Sequence[Floats], starved: list[int]) -> Clash:
    used = np.zeros(len(problem.rows), bool)
    for proof in proofs:
        used[: proof.shape[1]] |= proof.any(axis=0)
    return Clash(frozenset([*starved, *problem.origins[used[problem.first_row :]]]))


def _finish(point: Point, progress: Progress | None) -> Point:
    start = evolve(point, dual=evolve(point.dual, hessian_budget=_FINISHING_BUDGET))
    steps = _STEPS if start.dual.dense == point.dual.dense else _DEARER_STEPS
    points = islice(descend(annealed(start, progress), bounded=True), steps)
    return deque(_watched(points, progress), maxlen=1)[0]


def _watched(points: Iterable[Point], progress: Progress | None) -> Iterator[Point]:
    """Progress is the number of digits to which the conditionals are met."""
    for point in points:
        if progress:
            progress(sum(point.residual < 0.1**digits for digits in range(_DIGITS)), _DIGITS)
        yield point
