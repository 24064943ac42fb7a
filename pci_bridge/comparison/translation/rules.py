"""A process as conditionals, which state no independence, and as a network, which does."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple

import numpy as np

from pci_bridge.bayes.network import Network, Node
from pci_bridge.comparison.translation.draws import Outcome
from pci_bridge.comparison.translation.linked import Start, named
from pci_bridge.comparison.translation.process import Choice, Definition, Process
from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.formulas import (
    TRUE,
    And,
    Atom,
    Formula,
    Iff,
    Is,
    Leaf,
    Not,
    Or,
    atoms,
    conjunction,
    disjunction,
)
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase, Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import truth_table
from sp_reasoner.base.limits import require_memory
from sp_reasoner.views.cells import visible

_BYTES_PER_CELL = 60  # as the text of a saved network
_SLIGHT = 1e-4


class Rule(NamedTuple):
    """(B|A)[count/total], and where the numbers come from. An `implied` one is only a comment."""

    query: Query
    frequency: float
    total: float = 1
    source: str = ""
    implied: bool = False

    @property
    def ratio(self) -> tuple[str, str]:
        return f"{self.frequency:.15g}", f"{self.total:.15g}"

    def conditional(self) -> Conditional:
        count, total = map(Fraction, self.ratio)
        return self.query.stating(count / total)

    def __str__(self) -> str:
        count, total = self.ratio
        if not self.source:
            return f"{self.query}[{count}]"
        rule = f"{self.query}[{count}/{total}]"
        return f"{'# ' * self.implied}{rule}  # {visible(self.source)}" + (
            ", which is what the others leave" * self.implied
        )


def rules(process: Process) -> list[list[Rule]]:
    """The rules of each variable."""
    most: dict[Formula, float] = {TRUE: 1}  # no model makes a literal more probable than this
    found = []
    for each in process.variables:
        if isinstance(each, Choice):
            gate = most.get(each.gate, 1)
            for literal, outcome in zip(each.literals, each.draw.outcomes, strict=True):
                most[literal] = gate * outcome.frequency / each.draw.total
            found.append([*_drawn(each), *_shut(each, can_shut=gate < 1 - _SLIGHT)])
        else:
            most[Atom(each.name)] = min(1, sum(most.get(term, 1) for term in each.terms))
            found.append(_defined(each, can_fail=most[Atom(each.name)] < 1 - _SLIGHT))
    return found


def knowledge_base(process: Process) -> KnowledgeBase:
    stated = [rule.conditional() for own in rules(process) for rule in own if not rule.implied]
    return KnowledgeBase(process.signature, stated)


def _drawn(choice: Choice) -> Iterator[Rule]:
    """One share is left to the others, so that neither rounding nor an edit makes a clash."""
    draw, gate = choice.draw, choice.gate
    stated = len(draw.outcomes) > 1 and draw.rest < _SLIGHT * draw.total
    implied = max(draw.outcomes, key=lambda each: each.frequency) if stated else None
    for literal, each in zip(choice.literals, draw.outcomes, strict=True):
        yield Rule(Query(literal, gate), each.frequency, draw.total, _source(each), each is implied)
    if stated and choice.otherwise:
        source = "none of these patterns" * bool(draw.rest)
        yield Rule(Query(choice.otherwise, gate), draw.rest, draw.total, source)


def _source(outcome: Outcome) -> str:
    event = outcome.events[-1]
    source = f"occasions that start at {named(event)}" if isinstance(event, Start) else named(event)
    return source + f", and {outcome.members - 1:,} like it" * (outcome.members > 1)


def _shut(choice: Choice, can_shut: bool) -> Iterator[Rule]:
    """Nothing is drawn without the head. A premise must be possible, hence the second form."""
    if choice.gate != TRUE and choice.otherwise:
        drawn = choice.literals[0] if len(choice.literals) == 1 else Not(choice.otherwise)
        if can_shut:
            yield Rule(Query(drawn, Not(choice.gate)), 0)
        else:
            yield Rule(Query(choice.gate, drawn), 1)


def _defined(definition: Definition, can_fail: bool) -> list[Rule]:
    atom, any_term = Atom(definition.name), disjunction(definition.terms)
    if any_term == TRUE or not definition.terms:
        return [Rule(Query(atom, TRUE), len(definition.terms))]
    if any(isinstance(term, And) for term in definition.terms):  # it may be impossible
        return [Rule(Query(Iff(atom, any_term), TRUE), 1)]
    no_term = conjunction(map(Not, definition.terms))
    only = Rule(Query(atom, no_term), 0) if can_fail else Rule(Query(any_term, atom), 1)
    return [Rule(Query(atom, any_term), 1), only]


def network_of(process: Process, memory_gb: float) -> Network:
    """Each variable is a node, and a Boolean one has the states yes and no."""
    signature = process.signature
    formulas = [
        each.gate if isinstance(each, Choice) else disjunction(each.terms)
        for each in process.variables
    ]
    parents = list(map(atoms, formulas))
    cells = sum(
        prod(map(signature.states, (*own, Atom(each.name))))
        for each, own in zip(process.variables, parents, strict=True)
    )
    require_memory(_BYTES_PER_CELL * cells, memory_gb, f"a network of {cells:,} probabilities")
    return Network(map(_node, process.variables, formulas, parents, [signature] * len(parents)))


def _node(
    variable: Choice | Definition, formula: Formula, parents: Sequence[Atom], signature: Signature
) -> Node:
    states = signature.predicate(variable.name).values or ("yes", "no")
    rows = np.zeros((2, len(states)))
    rows[0, -1] = 1
    rows[1] = _shares(variable)[: len(states)] if isinstance(variable, Choice) else (1, 0)
    flipped = [at for at, p in enumerate(parents) if not signature.predicate(p.predicate).values]
    holds = np.flip(truth_table(formula, parents, signature), tuple(flipped))
    return Node(variable.name, states, [each.predicate for each in parents], rows[holds * 1])


def _shares(choice: Choice) -> Floats:
    counts = np.array([*(each.frequency for each in choice.draw.outcomes), choice.draw.rest])
    return np.asarray(counts / counts.sum())


def in_states(formula: Formula) -> Formula:
    """A formula over Boolean variables, as their network takes it.

    >>> print(in_states(Not(Atom("alarm"))))
    !alarm=yes
    """
    return with_leaves(formula, lambda leaf: Is(leaf, "yes") if isinstance(leaf, Atom) else leaf)


def with_leaves(formula: Formula, replaced: Callable[[Leaf], Formula]) -> Formula:
    match formula:
        case Not(operand):
            return Not(with_leaves(operand, replaced))
        case And(operands) | Or(operands):
            return type(formula)(tuple([with_leaves(each, replaced) for each in operands]))
        case Iff(left, right):
            return Iff(with_leaves(left, replaced), with_leaves(right, replaced))
    return replaced(formula)
