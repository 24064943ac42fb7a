"""Conditionals as tables: which cells of which factor verify or falsify each ground instance."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, permutations, product
from math import prod
from operator import mul

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Ints, Scope
from pci_bridge.logic.formulas import And, Atom, Formula, Is, Not, Term
from pci_bridge.logic.grounding import split
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import truth_table


@frozen(eq=False)
class Template:
    """The instances of a row that have one truth table, over `atoms`.

    Where the rule is (literal | literals), `states` has the state of each atom, consequent first.
    """

    row: int
    rule: Query
    atoms: tuple[Atom, ...]
    states: tuple[int, ...] | None
    axes: Sequence[Scope]  # for each instance, the variables that stand for the atoms
    factors: Sequence[int]  # for each instance


@frozen(eq=False)
class Grounding:
    """The instances of some rows. Those with the same atoms share a factor."""

    signature: Signature
    rows: Sequence[Query]
    variables: Mapping[Atom, int]
    cardinalities: Sequence[int]
    scopes: Sequence[Scope]
    templates: Sequence[Template]

    def table_entries(self, template: Template) -> int:
        """The entries of a template's truth tables, over all its instances."""
        if not template.axes or (template.states and len(template.axes) == 1):
            return 0
        return len(template.axes) * prod(self.cardinalities[each] for each in template.axes[0])


def ground(signature: Signature, rows: Sequence[Query]) -> Grounding:
    """Number the atoms and the scopes. No table is built yet, so the cost can be judged first."""
    numbers: dict[tuple[str, tuple[Term, ...]], int] = {}
    scopes: dict[Scope, int] = {}
    templates = []
    for row, whole in enumerate(rows):
        parts = split(whole, signature, whole.constants) if signature.sorts else None
        for rule in [whole] if parts is None else [part.rule for part in parts]:
            literals = literal_states(rule, signature)
            atoms = tuple(literals or rule.atoms)
            axes = [
                tuple([numbers.setdefault(each, len(numbers)) for each in instance])
                for instance in _ground_atoms(atoms, rule, whole, signature)
            ]
            factors = [scopes.setdefault(tuple(sorted(each)), len(scopes)) for each in axes]
            states = tuple(literals.values()) if literals else None
            templates.append(Template(row, rule, atoms, states, axes, factors))
    variables = {Atom(*key): number for key, number in numbers.items()}
    cardinalities = [signature.states(atom) for atom in variables]
    return Grounding(signature, rows, variables, cardinalities, list(scopes), templates)


def _ground_atoms(
    atoms: Sequence[Atom], part: Query, whole: Query, signature: Signature
) -> Iterator[list[tuple[str, tuple[Term, ...]]]]:
    """The atoms of each instance of a part, whose variables are different unnamed individuals."""
    variables = sorted(part.variables, key=lambda each: each.sort) if signature.sorts else ()
    if not variables:
        yield [(atom.predicate, atom.terms) for atom in atoms]
        return
    sorts, named = [each.sort for each in variables], whole.constants
    choices = [
        permutations([i for i in signature.sort(s).individuals() if i not in named], sorts.count(s))
        for s in dict.fromkeys(sorts)
    ]
    terms: list[Term] = [*variables, *named]
    slots = [(atom.predicate, list(map(terms.index, atom.terms))) for atom in atoms]
    for choice in product(*choices):
        values = [*chain(*choice), *named]
        yield [(predicate, tuple([values[at] for at in places])) for predicate, places in slots]


def literal_states(rule: Query, signature: Signature) -> dict[Atom, int] | None:
    """The common form (literal | literals), on distinct atoms, needs no truth table."""
    premise = rule.antecedent
    literals: list[Formula] = [rule.consequent]
    literals += premise.operands if isinstance(premise, And) else [premise]
    states = {}
    for literal in literals:
        if isinstance(literal, Is):
            states[literal.atom] = signature.predicate(literal.atom.predicate).state(literal.value)
        elif isinstance(literal, Atom):
            states[literal] = 1
        elif isinstance(literal, Not) and isinstance(literal.operand, Atom):
            states[literal.operand] = 0
    return states if len(states) == len(literals) else None


def incidence(grounding: Grounding) -> tuple[Ints, Ints]:
    """Pairs (count, cell): a world that has the cell adds 1 to that entry of its flat counts."""
    sizes = [[grounding.cardinalities[each] for each in scope] for scope in grounding.scopes]
    offsets = list(accumulate(map(prod, sizes), initial=0))
    strides = [
        dict(zip(scope[::-1], accumulate(shape[::-1], mul, initial=1), strict=False))
        for scope, shape in zip(grounding.scopes, sizes, strict=True)
    ]
    counts, cells = list[int](), list[int]()  # of single instances on literals, the common case
    arrays: list[tuple[Ints, Ints]] = []
    for template in grounding.templates:
        tables = [
            (offsets[factor], [strides[factor][each] for each in axes])
            for factor, axes in zip(template.factors, template.axes, strict=True)
        ]
        verifying, falsifying = template.row, template.row + len(grounding.rows)
        if (states := template.states) and len(tables) == 1:
            offset, steps = tables[0]
            first = offset + sum(map(mul, states, steps)) - states[0] * steps[0]
            values = grounding.cardinalities[template.axes[0][0]]
            cells += range(first, first + values * steps[0], steps[0])
            counts += [falsifying] * values
            counts[states[0] - values] = verifying
        elif tables:
            sides = _cells(template, tables, grounding.signature)
            for count, side in zip((verifying, falsifying), sides, strict=True):
                arrays.append((np.full(len(side), count), side))
    arrays.append((np.array(counts, np.intp), np.array(cells, np.intp)))
    all_counts, all_cells = zip(*arrays, strict=True)
    return np.concatenate(all_counts), np.concatenate(all_cells)


def _cells(
    template: Template, tables: Sequence[tuple[int, list[int]]], signature: Signature
) -> Iterator[Ints]:
    """The verifying and the falsifying cells, in tables given by their offsets and strides."""
    premise = truth_table(template.rule.antecedent, template.atoms, signature)
    verified = premise & truth_table(template.rule.consequent, template.atoms, signature)
    cells = np.array([offset for offset, _ in tables], np.intp)  # gains an axis for each atom
    for length, steps in zip(premise.shape, np.array([s for _, s in tables]).T, strict=True):
        cells = cells[..., None, :] + np.outer(np.arange(length), steps)
    yield cells[verified].ravel()
    yield cells[premise ^ verified].ravel()
