"""Lifted counting as a backend of the fitter."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.maxent.lifted.blocks import Obstacle
from pci_bridge.maxent.lifted.census import Census
from pci_bridge.maxent.lifted.circuit import Circuit, Evaluation
from sp_reasoner.errors import TooLarge
from sp_reasoner.limits import require_memory

__all__ = ["LiftedCounter", "LiftedPlan", "Obstacle", "plan_lifted"]


@frozen(eq=False)
class LiftedPlan:
    """The array entries that one pass visits, and the memory that a Newton step needs."""

    census: Census
    memory_gb: float
    cost: float
    bytes: float

    @property
    def cause(self) -> Query:
        """The row that does most to tell individuals apart."""
        return max(self.census.blocks, key=lambda b: (len(b.sides), len(b.counts))).cause

    def build(self) -> "LiftedCounter":
        return LiftedCounter(self, self.census.circuit(), self.census.log_free)


def plan_lifted(
    signature: Signature, rows: Sequence[Query], memory_gb: float
) -> LiftedPlan | Obstacle:
    """What it would cost to count these rows by cells, or why that cannot be done."""
    if not any(row.variables for row in rows):
        return Obstacle("no conditional has a variable", None)
    try:
        census = Census.of(signature, rows)
    except Obstacle as obstacle:
        return obstacle
    if not census.blocks:
        return Obstacle("no conditional has an instance", None)
    terms, factors = (float(min(each, 10**300)) for each in census.size)
    return LiftedPlan(census, memory_gb, factors, 8 * (5 * factors + 3 * terms * (len(rows) + 3)))


@frozen(eq=False)
class LiftedCounter:
    """The possible worlds, as a circuit. `faces` are the weights that have narrowed them."""

    plan: LiftedPlan
    circuit: Circuit
    log_free: float
    faces: tuple[Floats, ...] = ()

    @property
    def method(self) -> Literal["lifted"]:
        return "lifted"

    @property
    def cost(self) -> float:
        return self.plan.cost

    def weigh(self, weights: Floats) -> "LiftedDistribution":
        return LiftedDistribution(self, weights, self.circuit.evaluate(weights.ravel()))

    def heaviest(self, weights: Floats) -> NDArray[np.int64]:
        return self.circuit.heaviest(weights.ravel()).reshape(weights.shape)

    def face(self, weights: Floats) -> Self:
        circuit = self.circuit.face(weights.ravel())
        return evolve(self, circuit=circuit, faces=(*self.faces, weights))

    def counting(self, query: Query) -> "LiftedCounter":
        """The same worlds with one more row. Each individual that it names is a group of one."""
        census, memory_gb = self.plan.census, self.plan.memory_gb
        plan = plan_lifted(census.signature, [*census.rows, query.query], memory_gb)
        hint = "ask about fewer individuals at once"
        if isinstance(plan, Obstacle):
            raise TooLarge(f"too large: cannot count {query}: {plan.reason}", hint, query.place)
        require_memory(8 * 4 * plan.cost, memory_gb, f"the query {query}", hint, query.place)
        counter = plan.build()
        for weights in self.faces:
            counter = counter.face(_with_idle_row(weights))
        return counter


@frozen(eq=False)
class LiftedDistribution:
    counter: LiftedCounter
    weights: Floats
    evaluation: Evaluation

    @property
    def log_z(self) -> float:
        return self.evaluation.log_z + self.counter.log_free

    @property
    def log_counts(self) -> Floats:
        return np.asarray(self.evaluation.log_counts, float).reshape(2, -1)

    def slopes(self, directions: Floats) -> Floats:
        columns = directions.reshape(len(directions), self.weights.size).T
        return np.asarray(self.evaluation.slopes(columns), float).T.reshape(directions.shape)

    def log_odds(self, query: Query) -> tuple[float, float]:
        counts = self.counter.counting(query).weigh(_with_idle_row(self.weights)).log_counts
        return float(counts[0, -1]), float(counts[1, -1])


def _with_idle_row(weights: Floats) -> Floats:
    return np.pad(weights, ((0, 0), (0, 1)))
