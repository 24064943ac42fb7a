"""Which rows bear on each other through their atoms. Most zeros, clashes and bounds are local."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.maxent.backends.tabulation import literal_states

Key = TypeVar("Key")


def neighbourhoods(rules: Sequence[Query], rows: Iterable[int]) -> Iterator[list[int]]:
    """For each set of atoms that a row has, the rows with no other atoms, if there are several."""
    by_atoms = defaultdict[frozenset[Atom], list[int]](list)
    for row in rows:
        by_atoms[frozenset(rules[row].atoms)].append(row)
    holders = _holders({atoms: atoms for atoms in by_atoms})
    by_rarest = defaultdict[Atom, list[frozenset[Atom]]](list)  # so that a hub costs nothing
    for atoms in filter(None, by_atoms):
        by_rarest[min(atoms, key=lambda atom: len(holders[atom]))].append(atoms)
    for atoms in by_atoms:
        inside = (other for atom in atoms for other in by_rarest[atom] if other <= atoms)
        if len(found := sorted(row for other in inside for row in by_atoms[other])) > 1:
            yield found


def components(rules: Sequence[Query], rows: Sequence[int]) -> Iterator[list[int]]:
    """The rows, in groups that share no atom."""
    holders, seen = _holders({row: rules[row].atoms for row in rows}), set[int]()
    for first in rows:
        if first in seen:
            continue
        group = [first]
        seen.add(first)
        for row in group:
            linked = {each for atom in rules[row].atoms for each in holders.pop(atom, ())} - seen
            seen |= linked
            group += sorted(linked)
        yield group


def bearing_on(
    asked: int, rules: Sequence[Query], rows: Sequence[int], signature: Signature
) -> list[int]:
    """The rows, of a consistent propositional set, that can limit the probability of `asked`.

    An atom that occurs only as the consequent of one table can meet that table whatever the
    other atoms do. So such tables are peeled off, and then whatever is not linked to the query.
    """
    holders = _holders({row: rules[row].atoms for row in rows})
    left, pinned, pending = set(rows), set(rules[asked].atoms), list(holders)
    while pending:
        atom = pending.pop()
        table = holders[atom] = [row for row in holders[atom] if row in left]
        if table and atom not in pinned and _is_table(atom, (rules[r] for r in table), signature):
            left -= set(table)
            pending += rules[table[0]].atoms
    return next(components(rules, [asked, *sorted(left)]))[1:]


def _is_table(atom: Atom, rules: Iterable[Query], signature: Signature) -> bool:
    """Whether each rule gives a value of the atom, on premises that are equal or exclusive."""
    scope = None
    for rule in rules:
        literals = literal_states(rule, signature)
        if not literals or next(iter(literals)) != atom or scope not in (None, literals.keys()):
            return False
        scope = literals.keys()
    return True


def _holders(atoms_of: Mapping[Key, Iterable[Atom]]) -> dict[Atom, list[Key]]:
    holders = defaultdict(list)
    for key, atoms in atoms_of.items():
        for atom in atoms:
            holders[atom].append(key)
    return holders
