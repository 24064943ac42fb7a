"""Formulas as factors of zeros and ones, and so the probability of any formula."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count

import numpy as np
from attrs import Factory, define

from pci_bridge.factors.propagation import Calibration
from pci_bridge.factors.queries import Factor, log_partition, marginal_factors
from pci_bridge.factors.tree import JunctionTree
from pci_bridge.logic.formulas import And, Atom, Formula, Iff, Not, Or, atoms
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import Truths, truth_table
from sp_reasoner.base.limits import MEMORY_GB

_FEW_ATOMS = 3
"""A formula with no more atoms than this becomes one table."""


def log_probability(
    calibration: Calibration,
    formula: Formula,
    variables: Mapping[Atom, int],
    signature: Signature,
    memory_gb: float = MEMORY_GB,
) -> float:
    """log P(formula), wherever its atoms lie in the tree: -inf only if it is impossible.

    An atom that is not among `variables` is uniform, and independent of all others.
    """
    unused = count(len(calibration.tree.cardinalities))
    used = {atom: variables[atom] if atom in variables else next(unused) for atom in atoms(formula)}
    factors = marginal_factors(calibration, [used[each] for each in used if each in variables])
    for atom in (each for each in used if each not in variables):
        states = signature.states(atom)
        factors.append(Factor((used[atom],), np.full(states, -np.log(states))))
    factors += formula_factors(calibration.tree, formula, used, signature, next(unused))
    return min(log_partition(factors, memory_gb), 0.0)


def log_verified_and_falsified(
    calibration: Calibration,
    consequent: Formula,
    antecedent: Formula,
    variables: Mapping[Atom, int],
    signature: Signature,
    memory_gb: float = MEMORY_GB,
) -> tuple[float, float]:
    """log P(AB) and log P(A¬B). From these P(B|A) is exactly 0 or 1 where it should be."""
    verified, falsified = (
        log_probability(calibration, And((antecedent, each)), variables, signature, memory_gb)
        for each in (consequent, Not(consequent))
    )
    return verified, falsified


def formula_factors(
    tree: JunctionTree,
    formula: Formula,
    variables: Mapping[Atom, int],
    signature: Signature,
    first_unused: int,
) -> list[Factor]:
    """Factors whose product is 1 in the worlds of a formula, and 0 in the others.

    A long formula becomes a circuit (Tseitin), with a new variable for the output of each gate.
    So its tables stay small, however many atoms it has.
    """
    circuit = _Circuit(tree, variables, signature, count(first_unused))
    for each in conjuncts(formula):
        circuit.require(each)
    return circuit.factors


def conjuncts(formula: Formula) -> Iterator[Formula]:
    """The smallest formulas that together say the same."""
    match formula:
        case And(operands):
            for each in operands:
                yield from conjuncts(each)
        case Not(Or(operands)):
            for each in operands:
                yield from conjuncts(Not(each))
        case Not(Not(operand)):
            yield from conjuncts(operand)
        case _:
            yield formula


@define
class _Circuit:
    tree: JunctionTree
    variables: Mapping[Atom, int]
    signature: Signature
    unused: Iterator[int]
    factors: list[Factor] = Factory(list)

    def require(self, formula: Formula) -> None:
        scope, truths = self._truths(formula)
        self.factors.append(Factor(scope, np.where(truths, 0, -np.inf)))

    def _truths(self, formula: Formula) -> tuple[tuple[int, ...], Truths]:
        """A small table that says whether the formula holds, over atoms or outputs of gates."""
        axes = atoms(formula)
        if len(axes) <= _FEW_ATOMS:
            scope = tuple(self.variables[atom] for atom in axes)
            return scope, truth_table(formula, axes, self.signature)
        if isinstance(formula, Not):
            scope, truths = self._truths(formula.operand)
            return scope, ~truths
        assert isinstance(formula, And | Or | Iff)
        operands = (formula.left, formula.right) if isinstance(formula, Iff) else formula.operands
        first, *others = sorted(operands, key=self._place_in_tree)
        scope, truths = self._truths(first)
        for each in others:
            scope = self._gate(scope, truths), self._gate(*self._truths(each))
            truths = _CONNECTIVES[type(formula)](*np.indices((2, 2)))
        return scope, truths

    def _gate(self, scope: tuple[int, ...], truths: Truths) -> int:
        """A new variable that is 1 exactly where the table is true."""
        output = next(self.unused)
        agrees = np.stack([~truths, truths], axis=-1)
        self.factors.append(Factor((*scope, output), np.where(agrees, 0, -np.inf)))
        return output

    def _place_in_tree(self, formula: Formula) -> list[int]:
        """Gates chained in depth-first order cross each edge twice, so cliques grow little."""
        path: list[int] = []
        for atom in atoms(formula)[:1]:
            path += self.tree.path_to_root(self.variables[atom])
        return path[::-1]


_CONNECTIVES: dict[type, Callable[..., Truths]] = {
    And: np.logical_and,
    Or: np.logical_or,
    Iff: np.equal,
}
