"""Conditionals with instantiation restrictions, and knowledge bases (Definitions 1 to 3)."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Literal, NamedTuple, Self, TypeAlias

from attrs import evolve, field, frozen

from pci_bridge.logic.formulas import (
    TRUE,
    Atom,
    Equal,
    Formula,
    Is,
    Term,
    Variable,
    atoms,
    leaves,
    substitute,
)
from pci_bridge.logic.signature import Signature, as_tuple
from sp_reasoner.base.errors import InputError, Place, did_you_mean

Semantics: TypeAlias = Literal["grounding", "aggregating"]
Number: TypeAlias = Fraction | float | str
Stated: TypeAlias = Number | tuple[Number, Number]
"""One probability, or the two ends of an interval."""


@frozen
class Query:
    """(B|A), for the values of its variables that the restriction admits."""

    consequent: Formula
    antecedent: Formula
    restriction: Formula = field(default=TRUE, kw_only=True)
    place: Place | None = field(default=None, kw_only=True, eq=False, repr=False)
    block: str = field(default="", kw_only=True, eq=False, repr=False)

    @property
    def atoms(self) -> tuple[Atom, ...]:
        return atoms(self.consequent, self.antecedent)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The distinct variables, in order of appearance."""
        terms = [term for atom in self.atoms for term in atom.terms]
        return tuple({term: None for term in terms if isinstance(term, Variable)})

    @property
    def constants(self) -> frozenset[str]:
        """The individuals that the formulas or the restriction name."""
        terms = [term for atom in self.atoms for term in atom.terms]
        for leaf in leaves(self.restriction):
            terms += (leaf.left, leaf.right) if isinstance(leaf, Equal) else ()
        return frozenset([term for term in terms if isinstance(term, str)])

    @property
    def query(self) -> "Query":
        """Without any probability."""
        restriction, place = self.restriction, self.place
        return Query(self.consequent, self.antecedent, restriction=restriction, place=place)

    def bound(self, binding: Mapping[Term, Term], restriction: Formula = TRUE) -> Self:
        """With terms replaced, under a new restriction."""
        return evolve(
            self,
            consequent=substitute(self.consequent, binding),
            antecedent=substitute(self.antecedent, binding),
            restriction=restriction,
        )

    def stating(self, probability: Stated) -> "Conditional":
        """The conditional that gives this query a probability."""
        return Conditional(
            self.consequent,
            self.antecedent,
            probability,
            restriction=self.restriction,
            place=self.place,
            block=self.block,
        )

    def __str__(self) -> str:
        return self._written("")

    def _written(self, probability: str) -> str:
        premise = "" if self.antecedent == TRUE else f" | {self.antecedent}"
        restriction = "" if self.restriction == TRUE else f" <{self.restriction}>"
        return f"({self.consequent}{premise}){probability}{restriction}"


def exact_probability(probability: Number) -> Fraction:
    """A float stands for the decimal that it prints as, so that 0.1 + 0.9 is 1."""
    try:
        exact = probability if isinstance(probability, Fraction) else Fraction(str(probability))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{probability} is not a probability", "give one from 0 to 1") from None
    if not 0 <= exact.numerator <= exact.denominator:
        raise InputError(f"{write_probability(exact)} is not a probability", "give one from 0 to 1")
    return exact


class Interval(NamedTuple):
    """The probabilities that a conditional allows, ends included. Most allow only one."""

    lower: Fraction
    upper: Fraction

    @property
    def is_point(self) -> bool:
        return self.lower is self.upper or self.lower == self.upper

    @property
    def certain(self) -> bool:
        """Whether it is [0] or [1], which only removes worlds."""
        return self.lower.denominator == 1 and self.is_point

    @property
    def graded(self) -> bool:
        """Whether an end lies between 0 and 1, so that a weight may be needed to meet it."""
        return self.lower.denominator > 1 or self.upper.denominator > 1

    def excess(self, probability: float) -> float:
        """How far a probability is above the interval or, if negative, below it."""
        return probability - min(max(probability, float(self.lower)), float(self.upper))

    def __str__(self) -> str:
        lower, upper = map(write_probability, self)
        if self.is_point:
            return f"[{lower}]"
        if (self.lower == 0) == (self.upper == 1):
            return f"[{lower}, {upper}]"
        return f"[>= {lower}]" if self.lower else f"[<= {upper}]"


def exact_interval(stated: Stated) -> Interval:
    """A number stands for the interval that holds it alone."""
    if isinstance(stated, Interval):
        return stated
    if not isinstance(stated, tuple):
        return Interval(point := exact_probability(stated), point)
    interval = Interval(*map(exact_probability, stated))
    if interval.lower > interval.upper:
        lower, upper = map(write_probability, interval)
        raise InputError(f"the interval [{lower}, {upper}] is empty", "put the lower end first")
    return interval


@frozen
class Conditional(Query):
    """(B|A)[d]: if A, then B with probability d. (B|A)[l, u] allows any from l to u.

    >>> print(Conditional(Atom("flies"), Atom("bird"), 0.9))
    (flies | bird)[0.9]
    >>> print(Conditional(Atom("flies"), Atom("bird"), (0.8, 1)))
    (flies | bird)[>= 0.8]
    """

    interval: Interval = field(converter=exact_interval, alias="probability")

    @property
    def probability(self) -> Fraction:
        """The d of (B|A)[d]. An interval has none."""
        if not self.interval.is_point:
            raise InputError(f"{self} gives an interval", "give one probability", self.place)
        return self.interval.lower

    def __str__(self) -> str:
        return self._written(str(self.interval))


def write_probability(probability: Fraction) -> str:
    """A decimal where that is exact, else a fraction.

    >>> [write_probability(Fraction(1, n)) for n in (1, 3, 8, 10**9)]
    ['1', '1/3', '0.125', '1e-9']
    """
    decimal = Decimal(probability.numerator) / probability.denominator
    return f"{decimal:g}" if decimal == probability else str(probability)


@frozen
class KnowledgeBase:
    """A signature and conditionals, with the file's queries and its blocks that are not in use."""

    signature: Signature
    conditionals: tuple[Conditional, ...] = field(converter=as_tuple)
    queries: tuple[Query, ...] = field(default=(), converter=as_tuple)
    unused: tuple[Query, ...] = field(default=(), converter=as_tuple, repr=False)

    @cached_property
    def named(self) -> frozenset[str]:
        """The individuals that the conditionals name. The others of a sort are interchangeable."""
        if not self.signature.sorts:
            return frozenset()
        return frozenset().union(*(each.constants for each in self.conditionals))

    @property
    def left_out(self) -> tuple[str, ...]:
        """The names of the blocks that are not in use."""
        return tuple(dict.fromkeys(each.block for each in self.unused))

    def resized(self, domain: Mapping[str, int]) -> "KnowledgeBase":
        """With these sorts filled up to these sizes by unnamed individuals."""
        signature = self.signature.resized(domain)
        mentioned = self.named.union(*(each.constants for each in self.queries))
        for lost in sorted(name for name in mentioned if signature.sort_of(name) is None):
            raise InputError(f"the domain is too small to hold {lost}", "choose a larger one")
        return evolve(self, signature=signature)

    def choose(self, blocks: Sequence[str] = ()) -> "KnowledgeBase":
        """With these named blocks in use, beside whatever stands outside any block.

        Where none of them has probabilities, the first block that has is used as well. Where none
        of them is a block of queries, every block of queries is.
        """
        items = (*self.conditionals, *self.queries, *self.unused)
        names = list(dict.fromkeys(each.block for each in items if each.block))
        for name in blocks:
            if name not in names:
                listed = f"the blocks are {', '.join(names)}" if names else "there are no blocks"
                raise InputError(f"unknown block {name!r}", did_you_mean(name, names, listed))
        stating = {each.block: None for each in items if isinstance(each, Conditional)}
        stating.pop("", None)
        asking = {*names} - {*stating}
        chosen = {"", *(stating.keys() & blocks or [*stating][:1]), *(asking & {*blocks} or asking)}
        used = [each for each in items if each.block in chosen]
        return KnowledgeBase(
            self.signature,
            [each for each in used if isinstance(each, Conditional)],
            [each for each in used if not isinstance(each, Conditional)],
            [each for each in items if each.block not in chosen],
        )


def every_atom(signature: Signature) -> Iterator[Query]:
    """A query for each predicate, and for each value of one that is not Boolean."""
    for predicate in signature.predicates:
        names = (name for name in _variable_names() if signature.sort_of(name) is None)
        atom = Atom(predicate.name, tuple(map(Variable, names, predicate.sorts)))
        formulas: list[Formula] = [Is(atom, value) for value in predicate.values] or [atom]
        yield from (Query(formula, TRUE) for formula in formulas)


def _variable_names() -> Iterator[str]:
    yield from "XYZ"
    yield from (f"X{number}" for number in count(4))
