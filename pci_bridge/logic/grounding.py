"""The admissible instances of a conditional (Definition 4): one by one, or in parts."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from itertools import combinations, islice, product
from math import perm, prod
from typing import Generic, TypeAlias, TypeVar

from attrs import frozen

from pci_bridge.logic.formulas import (
    TRUE,
    And,
    Equal,
    Formula,
    Iff,
    Not,
    Or,
    Term,
    Variable,
    conjunction,
)
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature, Sort
from sp_reasoner.base.errors import TooLarge

MAX_PARTS = 100_000

Rule = TypeVar("Rule", bound=Query)

Pattern: TypeAlias = Mapping[Term, Term]
"""For each variable, the named constant or else the first variable that it equals."""


@frozen
class Part(Generic[Rule]):
    """The instances of one equality pattern. Swapping unnamed individuals permutes them."""

    rule: Rule
    size: int
    instance: Rule
    pattern: Pattern


def instances(rule: Rule, signature: Signature) -> Iterator[Rule]:
    """Every admissible ground instance, one for each substitution."""
    variables = rule.variables
    if not variables and rule.restriction == TRUE:
        yield rule
        return
    for values in product(*(signature.sort(each.sort).individuals() for each in variables)):
        binding: Pattern = dict(zip(variables, values, strict=True))
        if admits(rule.restriction, binding):
            yield rule.bound(binding)


def admits(restriction: Formula, pattern: Pattern) -> bool:
    """Whether a restriction holds, where different terms are different individuals."""
    match restriction:
        case Equal(left, right):
            return pattern.get(left, left) == pattern.get(right, right)
        case Not(operand):
            return not admits(operand, pattern)
        case And(operands):
            return all(admits(each, pattern) for each in operands)
        case Or(operands):
            return any(admits(each, pattern) for each in operands)
        case Iff(left, right):
            return admits(left, pattern) == admits(right, pattern)
    raise TypeError(f"a restriction only compares terms, but holds {restriction}")


def _stated_unequal(restriction: Formula) -> set[tuple[Term, Term]]:
    """The inequalities that it demands outright. Each of a part's is one."""
    tests = restriction.operands if isinstance(restriction, And) else (restriction,)
    negated = [each.operand for each in tests if isinstance(each, Not)]
    return {(each.left, each.right) for each in negated if isinstance(each, Equal)}


def count_instances(rule: Query, signature: Signature) -> int:
    """How many admissible instances there are, without building them."""
    if rule.restriction == TRUE:
        return prod(signature.sort(each.sort).size for each in rule.variables)
    return sum(part.size for part in split(rule, signature, rule.constants))


def split(rule: Rule, signature: Signature, named: Collection[str]) -> list[Part[Rule]]:
    """The admissible instances, by which variables equal each other or a named constant.

    `named` holds at least the rule's own constants.
    """
    variables = rule.variables
    if not variables and rule.restriction == TRUE:
        return [Part(rule, 1, rule, {})]
    names = _names(rule, signature, named)
    return [
        _part(rule, pattern, signature, names)
        for pattern in patterns(rule, signature, named, _stated_unequal(rule.restriction))
        if admits(rule.restriction, pattern)
    ]


def _names(rule: Query, signature: Signature, named: Collection[str]) -> dict[str, list[str]]:
    return {each.sort: named_in(signature.sort(each.sort), named) for each in rule.variables}


def named_in(sort: Sort, named: Collection[str]) -> list[str]:
    """The named individuals of a sort, in the order of its declaration."""
    declared = [name for name in sort.constants if name in named]
    return declared + sorted({name for name in named if name in sort}.difference(declared))


def _unnamed_in(sort: Sort, named: Collection[str], count: int) -> list[str]:
    """The first few individuals of a sort that are not named."""
    return list(islice((name for name in sort.individuals() if name not in named), count))


def patterns(
    rule: Query, signature: Signature, named: Collection[str], unequal: Container[object] = ()
) -> list[Pattern]:
    """Every equality pattern for which the sorts have enough individuals, admissible or not.

    Those that bind a variable to a constant are left out if that pair is `unequal`.
    """
    names = _names(rule, signature, named)
    found: list[Pattern] = [{}]
    for variable in rule.variables:
        constants, longer = names[variable.sort], list[Pattern]()
        allowed = [each for each in constants if (variable, each) not in unequal]
        for pattern in found:
            earlier = _free(pattern, variable.sort)
            room = len(constants) + len(earlier) < signature.sort(variable.sort).size
            values: list[Term] = [*allowed, *earlier, *[variable] * room]
            longer += [{**pattern, variable: value} for value in values]
            if len(longer) > MAX_PARTS:
                problem = f"too large: {rule} splits into over {MAX_PARTS:,} parts"
                raise TooLarge(problem, "use fewer variables or named constants", rule.place)
        found = longer
    return found


def _free(pattern: Pattern, sort: str) -> list[Variable]:
    """The variables of a sort that stand for distinct unnamed individuals."""
    return [
        term
        for term, value in pattern.items()
        if isinstance(term, Variable) and term == value and term.sort == sort
    ]


def _part(
    rule: Rule, pattern: Pattern, signature: Signature, names: Mapping[str, Sequence[str]]
) -> Part[Rule]:
    size, different, example = 1, list[Formula](), dict[Term, Term]()
    for name in names:
        if free := _free(pattern, name):
            sort = signature.sort(name)
            size *= perm(sort.size - len(names[name]), len(free))
            different += [Not(Equal(*pair)) for pair in combinations(free, 2)]
            different += [Not(Equal(*pair)) for pair in product(free, names[name])]
            example.update(zip(free, _unnamed_in(sort, {*names[name]}, len(free)), strict=True))
    part = rule.bound(pattern, conjunction(different))
    return Part(part, size, part.bound(example) if example else part, pattern)
