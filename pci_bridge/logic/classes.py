"""Joins the parts of a split rule into classes, each with a short restriction."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, combinations
from math import inf, isclose
from operator import and_
from typing import TypeAlias

from attrs import frozen

from pci_bridge.logic.formulas import (
    Equal,
    Formula,
    Not,
    Term,
    conjunction,
    disjunction,
    substitute,
)
from pci_bridge.logic.grounding import Part, Pattern, Rule, named_in, patterns
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature

Values: TypeAlias = tuple[float | None, ...]


@frozen
class InstanceClass:
    """Instances that have the same values: which they are, how many, and one of them."""

    query: Query
    size: int
    instance: Query
    values: Values


def equal_classes(
    query: Query, signature: Signature, parts: Sequence[Part[Query]], values: Sequence[Values]
) -> list[InstanceClass]:
    """The parts of a query, joined where their values agree."""
    classes = []
    for group in equal_groups(values):
        chosen = [parts[index] for index in group]
        size = sum(part.size for part in chosen)
        joined = merge(query, chosen, signature)
        classes.append(InstanceClass(joined, size, chosen[0].instance, values[group[0]]))
    return classes


def equal_groups(values: Sequence[Values], absolute: float = 0.0) -> list[list[int]]:
    """The positions of the values that agree to nine figures, or within an absolute tolerance.

    >>> equal_groups([(0.3,), (None,), (0.1 + 0.2,), (0.0,), (1e-300,)])
    [[0, 2], [1], [3], [4]]
    """
    columns = [_rounded(column, absolute) for column in zip(*values, strict=True)]
    groups: dict[Values, list[int]] = {}
    for index in range(len(values)):
        groups.setdefault(tuple(column[index] for column in columns), []).append(index)
    return list(groups.values())


def _rounded(values: Values, absolute: float) -> Values:
    """Each value, replaced by the least one that is close to it."""
    lowered, least = dict[float | None, float](), -inf
    for value in sorted({value for value in values if value is not None}):
        lowered[value] = least = least if isclose(least, value, abs_tol=absolute) else value
    return tuple(map(lowered.get, values))


def merge(rule: Rule, parts: Sequence[Part[Rule]], signature: Signature) -> Rule:
    """One rule whose instances are those of some of its parts."""
    if len(parts) == 1:
        return parts[0].rule
    named = frozenset[str]().union(*(part.rule.constants for part in parts))
    every = patterns(rule, signature, named)
    chosen = {tuple(part.pattern.values()) for part in parts}
    wanted = _bits(tuple(pattern.values()) in chosen for pattern in every)
    cubes = _cover(wanted, len(every), _literals(rule, signature, named, every))
    if len(cubes) > 1:
        return rule.bound({}, disjunction(map(conjunction, cubes)))
    binding = _unifier([test for test in cubes[0] if isinstance(test, Equal)])
    rest = [substitute(test, binding) for test in cubes[0] if not isinstance(test, Equal)]
    return rule.bound(binding, conjunction(rest))


def _unifier(equalities: Iterable[Equal]) -> dict[Term, Term]:
    """The substitution that makes them hold, which keeps constants and the earlier variables."""
    binding: dict[Term, Term] = {}
    for test in equalities:
        left, right = (binding.get(term, term) for term in (test.left, test.right))
        old, new = (left, right) if isinstance(right, str) else (right, left)
        binding = {term: new if value == old else value for term, value in binding.items()}
        binding[old] = new
    return binding


def _bits(flags: Iterable[bool]) -> int:
    """A set of patterns, as the bits of an integer."""
    return int("".join("01"[flag] for flag in flags)[::-1], 2)


def _literals(
    rule: Query, signature: Signature, named: frozenset[str], every: Sequence[Pattern]
) -> dict[Formula, int]:
    """Every comparison, with the patterns that it admits. The least telling come first."""
    tests = [Equal(x, y) for x, y in combinations(rule.variables, 2) if x.sort == y.sort]
    tests += [Equal(x, c) for x in rule.variables for c in named_in(signature.sort(x.sort), named)]
    equal: dict[Formula, int] = {
        test: _bits(each[test.left] == each.get(test.right, test.right) for each in every)
        for test in tests
    }
    return {Not(test): ~bits for test, bits in equal.items()} | equal


def _cover(wanted: int, count: int, literals: dict[Formula, int]) -> list[list[Formula]]:
    """Conjunctions that together admit just the wanted patterns, found greedily.

    Each starts as all that is true of one pattern, and drops what it can do without.
    """
    cubes, left, everything = [], wanted, (1 << count) - 1
    while left:
        seed = 1 << (left.bit_length() - 1)  # later patterns are more general, so cover more
        true = [(test, bits) for test, bits in literals.items() if bits & seed]
        # What the tests after each one admit, which tells whether that one is needed.
        later = [*accumulate((bits for _, bits in reversed(true)), and_, initial=everything)]
        cube, admitted = [], everything
        for (test, bits), rest in zip(true, reversed(later[:-1]), strict=True):
            if admitted & rest & ~wanted:
                cube.append(test)
                admitted &= bits
        cubes.append(sorted(cube, key=lambda test: isinstance(test, Not)))
        left &= ~admitted
    return cubes
