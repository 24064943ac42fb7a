"""The peer for maximum entropy: cvxpy with Clarabel, over every world.

`python -m benchmarks.conic FILE` is the peer as a whole process.
"""

import sys
from collections.abc import Callable

import numpy as np

from pci_bridge.api.knowledge import load_knowledge
from pci_bridge.logic.formulas import And, Atom
from pci_bridge.logic.knowledge import KnowledgeBase
from pci_bridge.logic.tables import truth_table


def program(base: KnowledgeBase) -> Callable[[], list[float]]:
    """A call that solves a propositional base, and gives each conditional's fitted probability."""
    import cvxpy

    axes = [Atom(each.name) for each in base.signature.predicates]
    premises, verified = (
        np.array([truth_table(formula, axes, base.signature).ravel() for formula in formulas])
        for formulas in (
            [each.antecedent for each in base.conditionals],
            [And((each.antecedent, each.consequent)) for each in base.conditionals],
        )
    )
    lower, upper = np.array([each.interval for each in base.conditionals], float).T[..., None]
    p = cvxpy.Variable(premises.shape[1])
    above, below = ((verified - end * premises) @ p for end in (lower, upper))
    stated = [above == 0] if (lower == upper).all() else [above >= 0, below <= 0]
    problem = cvxpy.Problem(cvxpy.Maximize(cvxpy.sum(cvxpy.entr(p))), [cvxpy.sum(p) == 1, *stated])

    def solve() -> list[float]:
        problem.solve(solver="CLARABEL")
        return list((verified @ p.value) / (premises @ p.value))

    return solve


if __name__ == "__main__":
    print(program(load_knowledge(sys.argv[1]))()[0])
