"""The truth of a formula in many worlds at once."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TypeAlias, assert_never

import numpy as np
from numpy.typing import NDArray

from pci_bridge.logic.formulas import And, Atom, Equal, Formula, Iff, Is, Not, Or
from pci_bridge.logic.signature import Signature

Truths: TypeAlias = NDArray[np.bool_]
States: TypeAlias = Mapping[Atom, NDArray[np.integer]]


def holds(formula: Formula, states: States, signature: Signature) -> Truths:
    """Whether a formula is true, given arrays of its atoms' states that broadcast together."""
    match formula:
        case Atom():
            return np.equal(states[formula], 1)
        case Is(atom, value):
            return np.equal(states[atom], signature.predicate(atom.predicate).state(value))
        case Equal(left, right):
            return np.array(left == right)
        case Not(operand):
            return ~holds(operand, states, signature)
        case And(operands) | Or(operands):
            truths = [holds(each, states, signature) for each in operands]
            every = isinstance(formula, And)
            return reduce(np.logical_and if every else np.logical_or, truths or [np.array(every)])
        case Iff(left, right):
            return np.equal(holds(left, states, signature), holds(right, states, signature))
    assert_never(formula)


def truth_table(formula: Formula, axes: Sequence[Atom], signature: Signature) -> Truths:
    """Whether a formula is true in each world over `axes`, as a read-only array.

    >>> from pci_bridge.logic.signature import Predicate
    >>> a, b = Atom("a"), Atom("b")
    >>> signature = Signature(predicates=[Predicate("a"), Predicate("b")])
    >>> truth_table(Or((Not(a), b)), [a, b], signature).tolist()
    [[True, True], [False, True]]
    """
    shape = [signature.states(atom) for atom in axes]
    states = dict(zip(axes, np.indices(shape, sparse=True), strict=True))
    return np.broadcast_to(holds(formula, states, signature), shape)
