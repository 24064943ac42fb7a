"""Cuts the rows into blocks: small tables that repeat for every individual or pair.

The unnamed individuals of a sort are interchangeable, so one or two stand-ins speak for them all.
An atom is *shared* if it has fewer stand-ins than some instance that it occurs in. Given the shared
atoms, the others fall into independent blocks, each of which is summed out on its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from math import comb, prod

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pci_bridge.logic.formulas import Atom, Variable, substitute_atom
from pci_bridge.logic.grounding import named_in, split
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import States, holds
from pci_bridge.maxent.backends.backend import forbidden_counts
from pci_bridge.maxent.backends.lifted.circuit import Ints

MAX_INSTANCES = 20_000
MAX_ENTRIES = 40_000_000
MAX_COPIES = 2**53


class Obstacle(Exception):
    """Why lifted counting does not apply, and the row that is the cause."""

    def __init__(self, reason: str, cause: Query | None) -> None:
        super().__init__(reason, cause)
        self.reason = reason
        self.cause = cause


def stand_in(side: int, sort: str) -> Variable:
    """The first (0) or second (1) unnamed individual of a pair."""
    return Variable(str(side), sort)


def stand_ins(atom: Atom) -> set[Variable]:
    return {term for term in atom.terms if isinstance(term, Variable)}


def on_side(side: int, atom: Atom) -> Atom:
    """An atom about one stand-in, or none, as it reads for this side of a pair."""
    return substitute_atom(atom, {each: stand_in(side, each.sort) for each in stand_ins(atom)})


def copies(sorts: Sequence[str], unnamed: Mapping[str, int]) -> int:
    """How many individuals, or unordered pairs, these sorts have. No sorts count as one."""
    return prod(comb(unnamed[sort], sorts.count(sort)) for sort in set(sorts))


@frozen
class _Instance:
    """An instance of a row, about named constants and one stand-in for each of `sorts`."""

    row: int
    rule: Query
    sorts: tuple[str, ...]
    atoms: tuple[Atom, ...]


@frozen(eq=False)
class Block:
    """What some instances count, for each state of the shared atoms and of their own.

    States of the shared atoms that make no difference have the same *case*.
    """

    sorts: tuple[str, ...]
    shared: tuple[Atom, ...]
    own: tuple[Atom, ...]
    case: Ints  # an axis for each shared atom
    slots: Ints  # which of the (2, rows) counts, flattened
    counts: Ints  # (cases, own states, slots)
    allowed: NDArray[np.bool_]  # (cases, own states)
    cause: Query

    @property
    def sides(self) -> tuple[int, ...]:
        """The stand-ins whose cells it depends on."""
        return tuple(sorted({int(each.name) for atom in self.shared for each in stand_ins(atom)}))

    def case_of(self, states: States) -> Ints:
        return np.asarray(self.case[tuple(states[atom] for atom in self.shared)])


def cut(
    signature: Signature, rows: Sequence[Query], named: frozenset[str]
) -> tuple[list[Block], dict[str, int]]:
    """The blocks of these rows, and how many unnamed individuals each sort has."""
    unnamed = {sort.name: sort.size - len(named_in(sort, named)) for sort in signature.sorts}
    _check_parts(signature, rows, unnamed)
    instances = list(_instances(signature, rows, named))
    shared = {
        on_side(side, atom)
        for each in instances
        for atom in each.atoms
        if len(stand_ins(atom)) < len(each.sorts)
        for side in (0, 1)
    }
    groups = _connected(instances, shared)
    sizes = [2 * len(each) * prod(map(signature.states, _atoms(each))) for each in groups]
    if sum(sizes) > MAX_ENTRIES:
        largest = groups[sizes.index(max(sizes))]
        reason = f"it ties {len(_atoms(largest))} atoms together"
        raise Obstacle(reason, rows[max(largest, key=lambda each: len(each.atoms)).row])
    for each in instances:
        if copies(each.sorts, unnamed) > MAX_COPIES:
            raise Obstacle("it has too many instances to count exactly", rows[each.row])
    return [_block(signature, rows, each, shared) for each in groups], unnamed


def _check_parts(signature: Signature, rows: Sequence[Query], unnamed: Mapping[str, int]) -> None:
    """Refuse, before splitting them, rows that would have too many parts."""
    total = 0
    for row in rows:
        sorts = [each.sort for each in row.variables]
        total += prod(
            signature.sort(sort).size - unnamed[sort] + min(unnamed[sort], 1 + index)
            for index, sort in enumerate(sorts)
        )
        if total > MAX_INSTANCES:
            raise Obstacle("it has too many variables or named constants", row)


def _instances(
    signature: Signature, rows: Sequence[Query], named: frozenset[str]
) -> Iterator[_Instance]:
    """Each part of each row, both ways round where its two variables are of one sort."""
    # An obstacle shows soonest among the rows with most variables.
    for number, row in sorted(enumerate(rows), key=lambda each: len(each[1].variables) <= 2):
        for part in split(row, signature, named):
            variables = part.rule.variables
            if len(variables) > 2:
                raise Obstacle("it has more than two variables", row)
            sorts = tuple(sorted(each.sort for each in variables))
            for order in permutations(variables):
                if tuple(each.sort for each in order) == sorts:
                    rule = part.rule.bound({v: stand_in(i, v.sort) for i, v in enumerate(order)})
                    yield _Instance(number, rule, sorts, rule.atoms)


def _atoms(instances: Sequence[_Instance]) -> list[Atom]:
    return list({atom: None for each in instances for atom in each.atoms})


def _connected(instances: Sequence[_Instance], shared: set[Atom]) -> list[list[_Instance]]:
    """The instances in groups that have only shared atoms in common."""
    users: dict[Atom, list[int]] = {}
    for number, each in enumerate(instances):
        for atom in each.atoms:
            if atom not in shared:
                users.setdefault(atom, []).append(number)
    groups, seen = [], set[int]()
    for start in range(len(instances)):
        if start not in seen:
            group = [start]
            seen.add(start)
            for number in group:  # grows as neighbours are found
                for atom in instances[number].atoms:
                    fresh = [other for other in users.pop(atom, ()) if other not in seen]
                    seen.update(fresh)
                    group += fresh
            groups.append([instances[number] for number in group])
    return groups


def _block(
    signature: Signature, rows: Sequence[Query], group: Sequence[_Instance], shared: set[Atom]
) -> Block:
    outer = tuple(atom for atom in _atoms(group) if atom in shared)
    own = tuple(atom for atom in _atoms(group) if atom not in shared)
    shape = [signature.states(atom) for atom in outer + own]
    states = dict(zip(outer + own, np.indices(shape, sparse=True), strict=True))
    numbers = sorted({each.row for each in group})
    counts = np.zeros((2, len(numbers), *shape), np.int16)
    for each in group:
        premise = holds(each.rule.antecedent, states, signature)
        conclusion = holds(each.rule.consequent, states, signature)
        counts[0, numbers.index(each.row)] += premise & conclusion
        counts[1, numbers.index(each.row)] += premise & ~conclusion
    forbidden = forbidden_counts([rows[n] for n in numbers])
    counts[:, :, counts[forbidden].any(axis=0)] = -1
    table = counts.reshape(2 * len(numbers), prod(shape[: len(outer)]), -1).transpose(1, 2, 0)
    first, case = classify(table)
    return Block(
        group[0].sorts,
        outer,
        own,
        case.reshape(shape[: len(outer)]),
        np.add.outer([0, len(rows)], numbers).ravel(),
        np.maximum(table[first], 0),
        table[first, :, 0] >= 0,
        rows[max(group, key=lambda each: len(each.atoms)).row],
    )


def classify(items: Ints) -> tuple[Ints, Ints]:
    """The position of one of each distinct item along the first axis, and each item's class."""
    flat = np.ascontiguousarray(items.reshape(len(items), -1))
    keys = flat.view(f"V{flat[0].nbytes}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]
