"""What is known of one case, and which individuals it cannot tell apart."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeAlias

from attrs import field, frozen

from pci_bridge.logic.formulas import (
    TRUE,
    And,
    Atom,
    Formula,
    Not,
    Term,
    Variable,
    atoms,
    substitute,
)
from pci_bridge.logic.grounding import MAX_PARTS, Part, admits, named_in
from pci_bridge.logic.knowledge import Conditional, Query
from pci_bridge.logic.signature import Signature
from sp_reasoner.base.errors import Place, TooLarge

SOMEONE = Variable("X", "")
_NARROW, _HUB = 8, 3

Profile: TypeAlias = tuple[str, frozenset[Formula]]
"""A sort, and facts about `SOMEONE` of it."""


@frozen
class Fact:
    """A ground formula that is known to hold."""

    formula: Formula
    place: Place | None = field(default=None, eq=False)
    atoms: tuple[Atom, ...] = field(init=False, eq=False, repr=False)
    individuals: frozenset[str] = field(init=False, eq=False, repr=False)

    @atoms.default
    def _atoms(self) -> tuple[Atom, ...]:
        positive = self.formula.operand if isinstance(self.formula, Not) else self.formula
        return (positive,) if isinstance(positive, Atom) else atoms(positive)

    @individuals.default
    def _individuals(self) -> frozenset[str]:
        return frozenset([t for atom in self.atoms for t in atom.terms if isinstance(t, str)])

    @property
    def is_narrow(self) -> bool:
        """Whether it has so few atoms that it may be made a rule, with a truth table."""
        return len(self.atoms) <= _NARROW

    @property
    def rule(self) -> Conditional:
        """The conditional that removes the worlds where it is false."""
        return Conditional(self.formula, TRUE, 1, place=self.place)

    def __str__(self) -> str:
        return f"{self.place}: {self.formula}" if self.place else str(self.formula)


def separated(facts: Iterable[Fact]) -> Iterator[Fact]:
    """The same evidence, with no conjunction at the top of any fact."""
    for fact in facts:
        if isinstance(fact.formula, And):
            yield from separated(Fact(each, fact.place) for each in fact.formula.operands)
        else:
            yield fact


class _Pool(NamedTuple):
    """Individuals that are interchangeable: a few of them, and how many there are."""

    examples: Sequence[str]
    size: int


@frozen(eq=False)
class Crowd:
    """The individuals of some facts, by what is known of each.

    A fact about two that are not `named` *ties* them, and they count as named too. But a hub
    with many ties is named first, so that a tie to it is only a fact about the other.
    """

    signature: Signature
    named: frozenset[str]
    profiles: Mapping[str, Profile]
    common: Sequence[Fact]
    """The facts that are in no profile."""

    @staticmethod
    def of(facts: Sequence[Fact], signature: Signature, named: frozenset[str]) -> "Crowd":
        tying = (fact.individuals - named for fact in facts if len(fact.individuals) > 1)
        ties = Counter(name for each in tying if len(each) > 1 for name in each)
        named = named.union(name for name, count in ties.items() if count >= _HUB)
        alone, common = defaultdict[str, list[Fact]](list), []
        for fact in facts:
            if len(unnamed := fact.individuals - named) == 1:
                alone[min(unnamed)].append(fact)
            else:
                common.append(fact)
        named = named.union(*(fact.individuals for fact in common))
        profiles, distinct = {}, dict[Profile, Profile]()
        for name, own in alone.items():
            if name in named:
                common += own
            elif sort := signature.sort_of(name):
                profile = (
                    sort.name,
                    frozenset([substitute(f.formula, {name: SOMEONE}) for f in own]),
                )
                profiles[name] = distinct.setdefault(profile, profile)
        return Crowd(signature, named, profiles, common)

    @cached_property
    def groups(self) -> Mapping[Profile, Sequence[str]]:
        members = defaultdict(list)
        for name, profile in self.profiles.items():
            members[profile].append(name)
        return members

    def parts(self, query: Query) -> list[Part[Query]]:
        """The query's instances, in parts that swapping alike individuals permutes.

        No restriction describes such a part, so one instance stands as its rule.
        """
        found: list[tuple[dict[Term, Term], int]] = [({}, 1)]
        for variable in query.variables:
            pools, longer = self._pools(variable.sort, query), []
            for binding, size in found:
                for pool in pools:
                    used = sum(name in binding.values() for name in pool.examples)
                    longer += [({**binding, variable: n}, size) for n in pool.examples[:used]]
                    if used < pool.size:
                        fresh = {**binding, variable: pool.examples[used]}
                        longer.append((fresh, size * (pool.size - used)))
                if len(longer) > MAX_PARTS:
                    problem = (
                        f"too large: the evidence splits {query} into over {MAX_PARTS:,} parts"
                    )
                    raise TooLarge(problem, "ask about named individuals", query.place)
            found = longer
        return [
            Part(instance := query.bound(binding), size, instance, binding)
            for binding, size in found
            if admits(query.restriction, binding)
        ]

    def _pools(self, name: str, query: Query) -> list[_Pool]:
        sort, few, asked = self.signature.sort(name), len(query.variables), query.constants
        named = {*named_in(sort, self.named | asked)}
        pools = [_Pool([each], 1) for each in named_in(sort, named)]
        for profile, members in self.groups.items():
            if profile[0] == name:
                size = len(members) - sum(self.profiles.get(each) is profile for each in asked)
                pools.append(_Pool(_first(few, members, named), size))
        if rest := sort.size - sum(pool.size for pool in pools):
            unknown = (each for each in sort.individuals() if each not in self.profiles)
            pools.append(_Pool(_first(few, unknown, named), rest))
        return pools


def _first(count: int, names: Iterable[str], excepted: Collection[str]) -> list[str]:
    return list(islice((name for name in names if name not in excepted), count))
