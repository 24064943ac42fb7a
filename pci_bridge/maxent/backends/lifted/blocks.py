"""Cuts the rows into blocks: small tables that repeat for every individual or pair.

The unnamed individuals of a sort are interchangeable, so one or two stand-ins speak for them all.
An atom is *shared* if it has fewer stand-ins than some instance that it occurs in. Given the shared
atoms, the others fall into independent blocks, each of which is summed out on its own.

Evidence splits a sort into *groups*, by what is known of each individual. From here on a group is a
sort like any other.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations, product
from math import comb, prod
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pci_bridge.logic.formulas import Atom, Variable, substitute_atom
from pci_bridge.logic.grounding import Pattern, named_in, split
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import States, holds
from pci_bridge.maxent.backends.backend import forbidden_counts
from pci_bridge.maxent.backends.lifted.layers import Ints

MAX_INSTANCES = 20_000
MAX_ENTRIES = 40_000_000
MAX_COPIES = 2**53


class Obstacle(Exception):
    """Why lifted counting does not apply."""


class Group(NamedTuple):
    """Unnamed individuals of a sort. A row whose variable has the group's name is about them."""

    sort: str
    size: int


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

    @property
    def sides(self) -> tuple[int, ...]:
        """The stand-ins whose cells it depends on."""
        return tuple(sorted({int(each.name) for atom in self.shared for each in stand_ins(atom)}))

    def case_of(self, states: States) -> Ints:
        return np.asarray(self.case[tuple(states[atom] for atom in self.shared)])


def cut(
    signature: Signature, rows: Sequence[Query], named: frozenset[str], groups: Mapping[str, Group]
) -> tuple[list[Block], dict[str, int]]:
    """The blocks of these rows, and how many unnamed individuals each sort and group has."""
    unnamed = {sort.name: sort.size - len(named_in(sort, named)) for sort in signature.sorts}
    kinds = {sort: [sort] for sort in unnamed}
    for name, group in groups.items():
        kinds[group.sort].append(name)
    _check_parts(signature, rows, unnamed, kinds)
    for name, group in groups.items():
        unnamed[name] = group.size
        unnamed[group.sort] -= group.size
    instances = [
        each for each in _instances(signature, rows, named, kinds) if copies(each.sorts, unnamed)
    ]
    shared = {
        on_side(side, atom)
        for each in instances
        for atom in each.atoms
        if len(stand_ins(atom)) < len(each.sorts)
        for side in (0, 1)
    }
    tied = _connected(instances, shared)
    sizes = [2 * len(each) * prod(map(signature.states, _atoms(each))) for each in tied]
    if sum(sizes) > MAX_ENTRIES:
        raise Obstacle(f"{len(_atoms(tied[sizes.index(max(sizes))]))} atoms are tied together")
    if any(copies(each.sorts, unnamed) > MAX_COPIES for each in instances):
        raise Obstacle("there are too many instances to count exactly")
    return [_block(signature, rows, each, shared) for each in tied], unnamed


def _check_parts(
    signature: Signature,
    rows: Sequence[Query],
    unnamed: Mapping[str, int],
    kinds: Mapping[str, Sequence[str]],
) -> None:
    """Refuse, before splitting them, rows that would have too many parts."""

    def choices(index: int, sort: str) -> int:
        named = signature.sort(sort).size - unnamed[sort]
        return named + min(unnamed[sort], len(kinds[sort]) + index)

    total = 0
    for row in rows:
        total += prod(choices(at, v.sort) for at, v in enumerate(row.variables) if v.sort in kinds)
        if total > MAX_INSTANCES:
            raise Obstacle("there are too many variables, or individuals that differ")


def _instances(
    signature: Signature,
    rows: Sequence[Query],
    named: frozenset[str],
    kinds: Mapping[str, Sequence[str]],
) -> Iterator[_Instance]:
    """Each part of each row, for each choice of groups; both ways round within one group."""
    # An obstacle shows soonest among the rows with most variables.
    for number, row in sorted(enumerate(rows), key=lambda each: len(each[1].variables) <= 2):
        of_a_group = any(each.sort not in kinds for each in row.variables)
        for part in [row] if of_a_group else [each.rule for each in split(row, signature, named)]:
            variables = part.variables
            if len(variables) > 2:
                raise Obstacle("a conditional has more than two variables")
            for order in permutations(variables):
                for sorts in product(*(kinds.get(each.sort, [each.sort]) for each in order)):
                    if sorts == tuple(sorted(sorts)):
                        binding: Pattern = {v: stand_in(i, sorts[i]) for i, v in enumerate(order)}
                        rule = part.bound(binding) if binding else part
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
    )


def classify(items: Ints) -> tuple[Ints, Ints]:
    """The position of one of each distinct item along the first axis, and each item's class."""
    flat = np.ascontiguousarray(items.reshape(len(items), -1))
    keys = flat.view(f"V{flat[0].nbytes}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]
