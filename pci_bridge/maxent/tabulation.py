"""Conditionals as tables: which cells of which factor verify or falsify each ground instance."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import prod

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Ints, Scope
from pci_bridge.logic.formulas import And, Atom, Formula, Is, Not
from pci_bridge.logic.grounding import instances
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import truth_table


@frozen(eq=False)
class Instance:
    """A ground instance of a row. `states` is there if it only joins literals of distinct atoms."""

    row: int
    rule: Query
    factor: int
    states: Mapping[int, int] | None  # by variable, with the consequent first


@frozen(eq=False)
class Grounding:
    """The instances of some rows. Those with the same atoms share a factor."""

    signature: Signature
    rows: Sequence[Query]
    variables: Mapping[Atom, int]
    cardinalities: Sequence[int]
    scopes: Sequence[Scope]
    instances: Sequence[Instance]


def ground(signature: Signature, rows: Sequence[Query]) -> Grounding:
    """Number the atoms and the scopes. No table is built yet, so the cost can be judged first."""
    variables: dict[Atom, int] = {}
    factors: dict[Scope, int] = {}
    found = []
    for row, rule in enumerate(rows):
        for instance in instances(rule, signature) if signature.sorts else (rule,):
            states = _literal_states(instance, variables, signature)
            scope = states or [variables.setdefault(a, len(variables)) for a in instance.atoms]
            factor = factors.setdefault(tuple(sorted(scope)), len(factors))
            found.append(Instance(row, instance, factor, states))
    cardinalities = [signature.states(atom) for atom in variables]
    return Grounding(signature, rows, variables, cardinalities, list(factors), found)


def incidence(grounding: Grounding) -> tuple[Ints, Ints]:
    """Pairs (count, cell): a world that has the cell adds 1 to that entry of its flat counts."""
    shapes = [[grounding.cardinalities[each] for each in scope] for scope in grounding.scopes]
    offsets = list(accumulate(map(prod, shapes), initial=0))
    atoms = list(grounding.variables)
    counts, lengths, cells = [], [], list[int]()
    for instance in grounding.instances:
        scope, offset = grounding.scopes[instance.factor], offsets[instance.factor]
        if instance.states:
            sides = _literal_cells(instance.states, scope, grounding.cardinalities, offset)
        else:
            axes = [atoms[each] for each in scope]
            sides = _formula_cells(instance.rule, axes, grounding.signature, offset)
        counts += [instance.row, instance.row + len(grounding.rows)]
        lengths += [len(sides[0]), len(sides[1])]
        cells += sides[0]
        cells += sides[1]
    return np.array(counts, np.intp).repeat(lengths), np.array(cells, np.intp)


def _literal_states(
    rule: Query, variables: dict[Atom, int], signature: Signature
) -> dict[int, int] | None:
    """The common form (literal | literals) needs no truth table."""
    premise = rule.antecedent
    literals: list[Formula] = [rule.consequent]
    literals += premise.operands if isinstance(premise, And) else [premise]
    states = {}
    for literal in literals:
        match literal:
            case Is(atom, value):
                state = signature.predicate(atom.predicate).state(value)
            case Atom() as atom:
                state = 1
            case Not(Atom() as atom):
                state = 0
            case _:
                return None
        states[variables.setdefault(atom, len(variables))] = state
    return states if len(states) == len(literals) else None


def _literal_cells(
    states: Mapping[int, int], scope: Scope, cardinalities: Sequence[int], offset: int
) -> tuple[list[int], list[int]]:
    head, cell, stride, head_stride = next(iter(states)), offset, 1, 1
    for variable in reversed(scope):
        if variable == head:
            head_stride = stride
        else:
            cell += states[variable] * stride
        stride *= cardinalities[variable]
    premise = list(range(cell, cell + cardinalities[head] * head_stride, head_stride))
    return [premise.pop(states[head])], premise


def _formula_cells(
    rule: Query, axes: Sequence[Atom], signature: Signature, offset: int
) -> tuple[list[int], list[int]]:
    premise = truth_table(rule.antecedent, axes, signature)
    verified = premise & truth_table(rule.consequent, axes, signature)
    return (
        (np.flatnonzero(verified) + offset).tolist(),
        (np.flatnonzero(premise ^ verified) + offset).tolist(),
    )
