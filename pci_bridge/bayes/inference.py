"""Condition a distribution on evidence: P(X | e) = P(X, e) / P(e)."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from attrs import frozen

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.network import Network
from pci_bridge.factors.arrays import Floats
from pci_bridge.factors.formulas import conjuncts, formula_factors, log_verified_and_falsified
from pci_bridge.factors.propagation import Calibration, propagate
from pci_bridge.factors.queries import calibrate, compile_factors
from pci_bridge.logic.formulas import TRUE, And, Formula, Is, Not, atoms
from pci_bridge.logic.tables import truth_table
from sp_reasoner.base.errors import Inconsistent
from sp_reasoner.base.limits import MEMORY_GB


class ImpossibleEvidence(Inconsistent):
    """`clash` has probability 0, and no smaller part of it has."""

    clash: tuple[Formula, ...]


@frozen(eq=False)
class Conditioned:
    """A distribution given some evidence, which is possible."""

    prior: Distribution
    evidence: Sequence[Formula]
    calibration: Calibration
    memory_gb: float

    @property
    def log_evidence(self) -> float:
        """log P(e)."""
        return min(self.calibration.log_z, 0.0)

    def marginals(self) -> dict[str, dict[str, float]]:
        """P(state | e) for every variable. A certain state gets exactly 1."""
        offsets = self.calibration.tree.offsets[: len(self.prior.variables) + 1]
        cells = self.calibration.marginals[: offsets[-1]]
        shares = (cells / np.add.reduceat(cells, offsets[:-1]).repeat(np.diff(offsets))).tolist()
        return {
            variable.name: dict(zip(variable.states, shares[start:stop], strict=True))
            for variable, (start, stop) in zip(
                self.prior.variables, pairwise(offsets.tolist()), strict=True
            )
        }

    def probability(self, formula: Formula, premise: Formula = TRUE) -> float | None:
        """P(formula | premise, e), or None where the premise is impossible."""
        prior, axes = self.prior, atoms(formula)
        if len(axes) == 1 and all(len(atoms(each)) == 1 for each in conjuncts(premise)):
            found = self.calibration  # the usual question needs no other tree
            if premise != TRUE:
                found = _calibrate(prior, [*self.evidence, premise], self.memory_gb)
            marginal = found.tree.table(found.marginals, prior.atoms[axes[0]])
            holding = marginal * truth_table(formula, axes, prior.signature)
            return float(holding.sum() / marginal.sum()) if marginal.any() else None
        verified, falsified = log_verified_and_falsified(
            self.calibration, formula, premise, prior.atoms, prior.signature, self.memory_gb
        )
        total = np.logaddexp(verified, falsified)
        return None if total == -np.inf else float(np.exp(verified - total))


def condition(
    prior: Distribution, evidence: Sequence[Formula] = (), memory_gb: float = MEMORY_GB
) -> Conditioned:
    """Take in evidence, or raise `ImpossibleEvidence`."""
    calibration = _calibrate(prior, evidence, memory_gb)
    if calibration.log_z == -np.inf:
        clash = _minimal_clash(prior, list(conjuncts(And(tuple(evidence)))), memory_gb)
        named = ", ".join(map(written, clash))
        together = " together have" if len(clash) > 1 else " has"
        error = ImpossibleEvidence(
            f"impossible evidence: {named}{together} probability 0",
            "withdraw one of these" if len(clash) > 1 else "withdraw it",
        )
        error.clash = clash
        raise error
    return Conditioned(prior, evidence, calibration, memory_gb)


def written(evidence: Formula) -> str:
    """An observation as it is typed, with no quotes; a longer formula in brackets."""
    match evidence:
        case Is(atom, state):
            return f"{atom.predicate}={state}"
        case Not(Is(atom, state)):
            return f"{atom.predicate}!={state}"
    return f"({evidence})"


def observed_states(prior: Distribution, evidence: Sequence[Formula]) -> dict[int, int]:
    """The state of each variable that the evidence names outright."""
    named = (each for each in conjuncts(And(tuple(evidence))) if isinstance(each, Is))
    places = ((prior.atoms[each.atom], each.value) for each in named)
    return {at: prior.variables[at].states.index(value) for at, value in places}


def _calibrate(prior: Distribution, evidence: Sequence[Formula], memory_gb: float) -> Calibration:
    """Evidence about single variables goes into the compiled tree; any other needs a new one."""
    tables = prior.factors
    if not (compiled := prior.compiled(memory_gb)):
        tables = prior.observing(observed_states(prior, evidence))
    tree, cells = compiled or compile_factors(tables, memory_gb)
    formula, unused = And(tuple(evidence)), len(tree.cardinalities)
    factors = formula_factors(tree, formula, prior.atoms, prior.signature, unused)
    if any(len(factor.scope) != 1 for factor in factors):
        return calibrate([*tables, *factors], memory_gb)
    cells = cells.copy()
    for factor in factors:
        tree.table(cells, factor.scope[0])[:] += factor.log_table
    return propagate(tree, cells)


def _minimal_clash(
    prior: Distribution, evidence: list[Formula], memory_gb: float
) -> tuple[Formula, ...]:
    """The shortest run of evidence that is impossible ends in a culprit. Keep it, and repeat."""
    clash: list[Formula] = []

    def is_impossible(length: int) -> bool:
        return _calibrate(prior, [*evidence[:length], *clash], memory_gb).log_z == -np.inf

    length = len(evidence)
    while length := bisect_left(range(length), True, key=is_impossible):
        length -= 1
        clash.insert(0, evidence[length])
    return tuple(clash)


def family_marginals(network: Network, memory_gb: float = MEMORY_GB) -> list[Floats]:
    """P(parents, node) for each node, in the shape of its table."""
    found, count = condition(network.distribution, (), memory_gb).calibration, len(network.nodes)
    return [found.tree.table(found.marginals, count + at) for at in range(count)]
