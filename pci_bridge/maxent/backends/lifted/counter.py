"""Lifted counting as a backend of the fitter."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import isclose
from typing import Literal, Self, cast

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.maxent.backends.lifted.blocks import Block, Group, Obstacle
from pci_bridge.maxent.backends.lifted.census import Census
from pci_bridge.maxent.backends.lifted.circuit import Circuit, Evaluation
from pci_bridge.maxent.backends.lifted.layers import Ints
from pci_bridge.maxent.backends.lifted.marginals import Marginals
from sp_reasoner.base.errors import NotConverged, TooLarge
from sp_reasoner.base.limits import require_memory

__all__ = ["LiftedCounter", "LiftedPlan", "Obstacle", "plan_lifted"]

_ENTRIES_AT_ONCE = 2_000_000
"""Each direction needs an entry for every factor, so those of a large circuit go in runs."""
_FEWER = "ask about fewer individuals, or give fewer facts that tie them together"


@frozen(eq=False)
class LiftedPlan:
    """The array entries that one pass visits, and the memory of one query and of the fit."""

    census: Census
    memory_gb: float
    cost: float
    query_bytes: float
    bytes: float

    def build(self, temperature: int = 1) -> "LiftedCounter":
        return LiftedCounter(self, *self.census.circuit(temperature), self.census.log_free)

    def finer(
        self,
        named: Iterable[str],
        facts: Sequence[Query] = (),
        groups: Mapping[str, Group] | None = None,
    ) -> "LiftedPlan":
        """With these individuals as groups of one, and with further rows."""
        try:
            census = Census.of(self.census.signature, [*self.census.rows, *facts], named, groups)
        except Obstacle as obstacle:
            raise TooLarge(f"too large for lifted counting: {obstacle}", _FEWER) from None
        return _plan(census, self.memory_gb)

    def build_for_query(self) -> "LiftedCounter":
        require_memory(self.query_bytes, self.memory_gb, "lifted counting for the query", _FEWER)
        return self.build()


def plan_lifted(
    signature: Signature, rows: Sequence[Query], memory_gb: float
) -> LiftedPlan | Obstacle:
    """What it would cost to count these rows by cells, or why that cannot be done."""
    if not any(row.variables for row in rows):
        return Obstacle("no conditional has a variable")
    try:
        census = Census.of(signature, rows)
    except Obstacle as obstacle:
        return obstacle
    if not census.blocks:
        return Obstacle("no conditional has an instance")
    return _plan(census, memory_gb)


def _plan(census: Census, memory_gb: float) -> LiftedPlan:
    terms, factors, powers = (float(min(each, 10**300)) for each in census.size())
    query_bytes = 8 * (3 * powers + 6 * terms)
    # A model is of little use if it cannot be asked about a pair, whose cells multiply the terms.
    cells = max((len(each.examples) for each in census.cells.values()), default=1)
    with_one = float(min(census.size(finer=cells + 1)[2], 10**300))  # it brings new blocks too
    fit_bytes = 8 * (5 * powers + (12 + 4 * len(census.rows)) * terms)
    most = max(fit_bytes, 8 * (3 * with_one + 6 * terms * cells**2))
    return LiftedPlan(census, memory_gb, factors, query_bytes, most)


@frozen(eq=False)
class LiftedCounter:
    """The possible worlds, as a circuit. `faces` are the weights that have narrowed them."""

    plan: LiftedPlan
    circuit: Circuit
    cases: Mapping[Block, Ints]
    log_free: float
    faces: tuple[Floats, ...] = ()

    @property
    def method(self) -> Literal["lifted"]:
        return "lifted"

    @property
    def cost(self) -> float:
        return self.plan.cost

    @property
    def crowd(self) -> int:
        """The number of unnamed individuals in the largest sort."""
        return max(self.plan.census.unnamed.values())

    def weigh(self, weights: Floats) -> "LiftedDistribution":
        return LiftedDistribution(self, weights, self.circuit.evaluate(weights.ravel()))

    def heaviest(self, weights: Floats) -> NDArray[np.int64]:
        return self.circuit.heaviest(weights.ravel()).reshape(weights.shape)

    def face(self, weights: Floats) -> Self:
        circuit = self.circuit.face(weights.ravel())
        return evolve(self, circuit=circuit, faces=(*self.faces, weights))

    def blurred(self, temperature: int) -> "LiftedCounter":
        """An approximation whose log Z is smoother: T · log Σ exp(score / T) over the counts."""
        return reduce(LiftedCounter.face, self.faces, self.plan.build(temperature))


@frozen(eq=False)
class LiftedDistribution:
    counter: LiftedCounter
    weights: Floats
    evaluation: Evaluation
    _marginals: dict[frozenset[str], Marginals] = field(factory=dict, init=False)

    @property
    def log_z(self) -> float:
        return self.evaluation.log_z + self.counter.log_free

    @property
    def log_counts(self) -> Floats:
        return cast(Floats, self.evaluation.log_counts).reshape(2, -1)  # with its extra digits

    def slopes(self, directions: Floats) -> Floats:
        columns = directions.reshape(len(directions), self.weights.size).T
        layers = self.counter.circuit.layers
        entries = sum(len(e.index) if e.is_long_product else e.index.size for e in layers)
        step = 1 + _ENTRIES_AT_ONCE // entries
        runs = [columns[:, at : at + step] for at in range(0, len(directions), step)]
        slopes = np.hstack([self.evaluation.slopes(each) for each in runs], dtype=float)
        return slopes.T.reshape(directions.shape)

    def marginals(self) -> Marginals:
        return Marginals.of(self.counter.plan.census, self.counter.cases, self.evaluation)

    def log_odds(self, query: Query) -> tuple[float, float]:
        plan = self.counter.plan
        unnamed = query.constants - plan.census.named
        if unnamed not in self._marginals:
            at = self
            if unnamed:
                finer = plan.finer(unnamed).build_for_query()
                at = reduce(LiftedCounter.face, self.counter.faces, finer).weigh(self.weights)
            # Forced zeros are found afresh among the named, so rounding could lose or add worlds.
            if self.counter.faces and not isclose(
                at.log_z, self.log_z, rel_tol=1e-13, abs_tol=1e-9
            ):
                problem = f"not converged: the worlds that {query} needs are lost in rounding"
                raise NotConverged(problem, "use a smaller domain", query.place)
            self._marginals[unnamed] = at.marginals()
        return self._marginals[unnamed].log_odds(query, plan.memory_gb)
