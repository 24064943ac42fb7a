"""Sorted, function-free signatures (Beierle, Finthammer and Kern-Isberner 2015, §3)."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

from attrs import Factory, evolve, field, frozen

from pci_bridge.logic.formulas import Atom
from sp_reasoner.base.errors import InputError, TooLarge, did_you_mean

MAX_INDIVIDUALS = 10**12

T = TypeVar("T")


def as_tuple(items: Iterable[Any]) -> tuple[Any, ...]:
    """`tuple`, as a converter that type checkers can follow."""
    return tuple(items)


@frozen
class Sort:
    """A kind of individual. Those past the declared constants are counted, not listed.

    >>> list(Sort("Person", ["a", "b"], size=4).individuals())
    ['a', 'b', 'Person_3', 'Person_4']
    """

    name: str
    constants: tuple[str, ...] = field(converter=as_tuple)
    size: int = Factory(lambda self: len(self.constants), takes_self=True)

    def __attrs_post_init__(self) -> None:
        if self.size < len(self.constants):
            problem = f"{self.name} cannot have a size of {self.size}"
            hint = f"it declares {len(self.constants)} constants, so give at least that many"
            raise InputError(problem, hint)
        if self.size > MAX_INDIVIDUALS:
            problem = f"too large: {self.name} has over {MAX_INDIVIDUALS:,} individuals"
            raise TooLarge(problem, "choose a smaller domain")

    @cached_property
    def _declared(self) -> frozenset[str]:
        return frozenset(self.constants)

    @cached_property
    def _prefix(self) -> str:
        """What the unnamed individuals' names start with, and no constant does."""
        prefix = f"{self.name}_"
        while any(constant.startswith(prefix) for constant in self.constants):
            prefix += "_"
        return prefix

    def individual(self, index: int) -> str:
        """The name of an individual, counting from 0."""
        declared = index < len(self.constants)
        return self.constants[index] if declared else f"{self._prefix}{index + 1}"

    def individuals(self) -> Iterator[str]:
        return map(self.individual, range(self.size))

    def __contains__(self, name: str) -> bool:
        if name in self._declared:
            return True
        number = name.removeprefix(self._prefix)
        if not number.isdecimal() or len(number) > len(str(self.size)):
            return False
        return 0 < int(number) <= self.size and self.individual(int(number) - 1) == name


@frozen
class Predicate:
    """The sorts of the arguments and, unless it is Boolean, the values that an atom can have."""

    name: str
    sorts: tuple[str, ...] = field(default=(), converter=as_tuple)
    values: tuple[str, ...] = field(default=(), converter=as_tuple)

    @property
    def states(self) -> int:
        """How many states an atom has. A Boolean one has 0 for false and 1 for true."""
        return len(self.values) or 2

    def state(self, value: str) -> int:
        """The index of a value."""
        if value not in self.values:
            listed = f"its values are {', '.join(self.values)}" if self.values else "it is Boolean"
            hint = did_you_mean(value, self.values, listed)
            raise InputError(f"{self.name!r} has no value {value!r}", hint)
        return self.values.index(value)


@frozen
class Signature:
    """The sorts and predicates. It is `inferred` if a file used its names without declaring any."""

    sorts: tuple[Sort, ...] = field(default=(), converter=as_tuple)
    predicates: tuple[Predicate, ...] = field(default=(), converter=as_tuple)
    inferred: bool = field(default=False, eq=False, repr=False)

    @cached_property
    def sorts_by_name(self) -> Mapping[str, Sort]:
        return {sort.name: sort for sort in self.sorts}

    @cached_property
    def predicates_by_name(self) -> Mapping[str, Predicate]:
        return {predicate.name: predicate for predicate in self.predicates}

    def sort(self, name: str) -> Sort:
        return _look_up(name, self.sorts_by_name, "sort")

    def predicate(self, name: str) -> Predicate:
        return _look_up(name, self.predicates_by_name, "predicate")

    def states(self, atom: Atom) -> int:
        """How many states this random variable has."""
        return self.predicate(atom.predicate).states

    def sort_of(self, constant: str) -> Sort | None:
        """The sort that holds an individual, if one does."""
        return next((sort for sort in self.sorts if constant in sort), None)

    def resized(self, domain: Mapping[str, int]) -> "Signature":
        """With these sorts filled up to these sizes by unnamed individuals."""
        sorts = {name: evolve(self.sort(name), size=size) for name, size in domain.items()}
        return evolve(self, sorts=[sorts.get(sort.name, sort) for sort in self.sorts])


def _look_up(name: str, declared: Mapping[str, T], kind: str) -> T:
    if name not in declared:
        listed = f"the {kind}s are {', '.join(declared)}"
        otherwise = listed if 0 < len(declared) <= 12 else "declare it in the signature"
        raise InputError(f"unknown {kind} {name!r}", did_you_mean(name, declared, otherwise))
    return declared[name]
