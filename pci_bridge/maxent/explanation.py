"""Why this number: the weights, the impossible premises and the likeliest worlds of a model."""

from collections.abc import Iterator
from itertools import islice
from math import exp, isclose
from typing import Literal

import numpy as np
from attrs import frozen

from pci_bridge.logic.formulas import Atom, Formula, Is, atoms, leaves
from pci_bridge.logic.knowledge import Conditional, Interval, Semantics
from pci_bridge.maxent.backends.backend import forbidden_counts
from pci_bridge.maxent.engine import Model
from sp_reasoner.base.errors import TooLarge

_WORLDS, _WORLDS_GB = 5, 0.02


@frozen
class Weight:
    """λ of a conditional, or of one of its parts; None where it only removes worlds."""

    conditional: Conditional
    weight: float | None
    residual: float | None
    """The fitted probability less the nearest one allowed; None where the premise is impossible."""
    probability: float | None = None
    binds: Literal["lower", "upper"] | None = None
    """The end of an interval on which the fitted probability lies, if it does on one."""


@frozen
class Impossible:
    """`size` instances of a conditional, whose premise no world with a probability meets."""

    instances: Conditional
    size: int


@frozen
class World:
    """The true atoms and the values, among the atoms that the conditionals mention."""

    probability: float
    facts: tuple[str, ...]


@frozen
class Explanation:
    semantics: Semantics
    entropy_bits: float | None
    weights: tuple[Weight, ...]
    worlds: tuple[World, ...] | None
    """None where the domain is too large to write a world down, or the model was sampled."""


def explain(model: Model) -> Explanation:
    """The entropy, the weights and the likeliest worlds."""
    return Explanation(model.semantics, model.entropy_bits, tuple(_weights(model)), _worlds(model))


def impossible_instances(model: Model) -> Iterator[Impossible]:
    """The parts of conditionals that hold only because their premise never does."""
    solution = model.solution
    if model.method == "sampling" or not model.knowledge.signature.sorts:
        return
    restricted = solution.proofs or forbidden_counts(solution.problem.rows).any()
    for conditional in model.knowledge.conditionals:
        if len(parts := model.parts(conditional)) > 1:
            for part in parts:
                # Where no world is removed, only a premise that contradicts itself is impossible.
                premise = part.instance.antecedent
                if (restricted or _has_repeats(premise)) and max(
                    model.log_odds(part.instance)
                ) == -np.inf:
                    yield Impossible(part.rule.stating(conditional.interval), part.size)


def _has_repeats(formula: Formula) -> bool:
    return len(leaves(formula)) > len(atoms(formula))


def _weights(model: Model) -> Iterator[Weight]:
    problem, point = model.solution.problem, model.solution.point
    multipliers = dict(zip(point.dual.rows.tolist(), map(float, point.multipliers), strict=True))
    log_counts = point.distribution.log_counts.T.tolist()
    for at, row in islice(enumerate(problem.rows), problem.first_row, None):
        verified, premise = log_counts[at][0], np.logaddexp(*log_counts[at])
        weight = multipliers.get(at, None if row.interval.is_point else 0.0)
        if premise == -np.inf:
            yield Weight(row, weight, None)
        else:
            fitted = exp(verified - premise)
            end = _binding(row.interval, fitted, weight or 0)
            yield Weight(row, weight, row.interval.excess(fitted), fitted, end)


def _binding(interval: Interval, fitted: float, weight: float) -> Literal["lower", "upper"] | None:
    if interval.is_point:
        return None
    if weight > 0 or (interval.lower > 0 and isclose(fitted, interval.lower)):
        return "lower"
    return "upper" if weight or (interval.upper < 1 and isclose(fitted, interval.upper)) else None


def _worlds(model: Model) -> tuple[World, ...] | None:
    if model.method == "sampling":
        return None
    try:
        distribution = model.on_tree(min(model.solution.problem.memory_gb, _WORLDS_GB))
    except TooLarge:
        return None
    variables, signature = distribution.backend.atoms, model.knowledge.signature

    def fact(atom: Atom, state: int) -> str:
        values = signature.predicate(atom.predicate).values
        return str(Is(atom, values[state])) if values else str(atom) * state

    return tuple(
        World(exp(log_probability), tuple(filter(None, map(fact, variables, states))))
        for log_probability, states in islice(distribution.likeliest(), _WORLDS)
    )
