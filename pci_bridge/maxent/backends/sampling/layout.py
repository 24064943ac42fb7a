"""Ground instances as arrays for the sampler.

A rule of probability 0 or 1 can stop every change of a single atom, as `(a <=> b)[1]` does. So
the atoms of such rules are joined into *units*, whose states are the joint ones that are allowed.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, product
from math import prod
from operator import mul
from typing import NamedTuple

import numpy as np
from attrs import frozen

from pci_bridge.factors.arrays import Floats, Ints, Scope
from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.grounding import count_instances
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import Truths
from pci_bridge.maxent.backends.backend import forbidden_counts
from pci_bridge.maxent.backends.sampling.gibbs import Wiring
from pci_bridge.maxent.backends.tabulation import Grounding, ground, incidence
from sp_reasoner.base.errors import TooLarge
from sp_reasoner.base.limits import require_memory

MAX_INSTANCES = 50_000
_MOST_STATES, _MOST_TRIED = 32, 4096
"""Of a unit that joins several atoms, and of the candidates for those."""
_BYTES_PER_CELL = 100


class Unit(NamedTuple):
    variables: Scope
    states: Ints  # (states, variables)


@frozen(eq=False)
class Layout:
    signature: Signature
    rows: Sequence[Query]
    wiring: Wiring
    homes: Mapping[Atom, tuple[int, Ints]]  # an atom's unit, and its state in each of the unit's
    forbidden: Truths  # (2, rows)
    loose: int
    """The tables with forbidden cells that no unit holds whole."""
    contradictory: bool
    """Whether some unit has no state that is allowed, which proves that there is no world."""

    @property
    def cost(self) -> int:
        """About how many table entries one sweep reads."""
        return len(self.wiring.shifts) + 10 * len(self.wiring.sizes)

    def table(self, weights: Floats) -> Floats:
        """What each cell adds to a world's score."""
        first, slots = self.wiring.first_slot, self.wiring.slots
        cells = np.arange(len(first) - 1).repeat(np.diff(first))
        return np.bincount(cells, weights.ravel()[slots].astype(float), len(first) - 1).astype(
            float
        )


def can_sample(signature: Signature, rows: Sequence[Query]) -> bool:
    return sum(count_instances(row, signature) for row in rows) <= MAX_INSTANCES


def layout_of(signature: Signature, rows: Sequence[Query], memory_gb: float) -> Layout:
    """Or `TooLarge`."""
    if not can_sample(signature, rows):
        problem = f"too large: sampling takes at most {MAX_INSTANCES:,} ground instances"
        raise TooLarge(problem, "use a smaller domain, or leave out --approximate")
    grounding = ground(signature, rows)
    shapes = [[grounding.cardinalities[each] for each in scope] for scope in grounding.scopes]
    offsets = list(accumulate(map(prod, shapes), initial=0))
    entries = offsets[-1] + sum(map(grounding.table_entries, grounding.templates))
    require_memory(entries * _BYTES_PER_CELL, memory_gb, "tabulating the conditionals")
    slots, cells = incidence(grounding)
    forbidden, allowed = forbidden_counts(rows), np.ones(offsets[-1], bool)
    allowed[cells[forbidden.ravel()[slots]]] = False
    hard = np.unique(np.searchsorted(offsets, np.flatnonzero(~allowed), "right") - 1).tolist()
    rules = [
        (grounding.scopes[at], allowed[offsets[at] : offsets[at + 1]].reshape(shapes[at]))
        for at in hard
    ]
    units, loose, contradictory = _units(grounding.cardinalities, rules)
    atoms = list(grounding.variables)
    homes = {
        atoms[variable]: (number, unit.states[:, column])
        for number, unit in enumerate(units)
        for column, variable in enumerate(unit.variables)
    }
    first_slot = np.append(0, np.bincount(cells, minlength=offsets[-1]).cumsum())
    arrays = [*_links(grounding, units), offsets[:-1], first_slot, slots[np.argsort(cells)]]
    wiring = Wiring(*(np.array(each, np.intp) for each in arrays))
    return Layout(signature, rows, wiring, homes, forbidden, loose, contradictory)


def _units(
    cardinalities: Sequence[int], rules: Sequence[tuple[Scope, Truths]]
) -> tuple[list[Unit], int, bool]:
    """Join the atoms of each rule, strictest first, if few states are left; and count the rest."""
    units = [Unit((each,), np.arange(size)[:, None]) for each, size in enumerate(cardinalities)]
    loose, contradictory = 0, False
    for scope, allowed in sorted(rules, key=lambda rule: (len(rule[0]) > 1, rule[1].mean())):
        parts = list({units[each].variables: units[each] for each in scope}.values())
        if not parts or prod(len(each.states) for each in parts) > _MOST_TRIED:
            loose += 1
            continue
        variables = tuple(each for part in parts for each in part.variables)
        states = np.array([np.concatenate(row) for row in product(*(p.states for p in parts))])
        states = states[allowed[tuple(states[:, variables.index(each)] for each in scope)]]
        contradictory |= not len(states)
        if len(states) and (len(states) <= _MOST_STATES or len(parts) == 1):
            for each in variables:
                units[each] = Unit(variables, states)
        else:
            loose += 1
    distinct = list({each.variables: each for each in units}.values())
    return distinct or [Unit((), np.zeros((1, 0), np.intp))], loose, contradictory


def _links(grounding: Grounding, units: Sequence[Unit]) -> list[list[int]]:
    """The first five arrays of a `Wiring`."""
    strides: list[list[tuple[int, int]]] = [[] for _ in grounding.cardinalities]
    for number, scope in enumerate(grounding.scopes):
        steps = accumulate((grounding.cardinalities[each] for each in scope[::-1]), mul, initial=1)
        for variable, step in zip(scope[::-1], steps, strict=False):
            strides[variable].append((number, step))
    first_link, factors, first_shift, shifts = [0], list[int](), list[int](), list[int]()
    for unit in units:
        linked: dict[int, Ints] = {}
        for variable, column in zip(unit.variables, unit.states.T, strict=True):
            for number, step in strides[variable]:
                linked[number] = linked.get(number, 0) + step * column
        for number, shift in linked.items():
            factors.append(number)
            first_shift.append(len(shifts))
            shifts += shift.tolist()
        first_link.append(len(factors))
    return [[len(each.states) for each in units], first_link, factors, first_shift, shifts]
