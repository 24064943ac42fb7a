"""Lifted counting under evidence.

Facts about one individual at a time only split a sort into groups. An individual whose cell is
known is *pinned*: given that, any further fact about it, or about two such, bears on no one else.
So only the query's individuals need names, and those that a fact ties to one who is not pinned.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, compress

import numpy as np
from attrs import evolve, field, frozen

from pci_bridge.logic.evidence import SOMEONE, Crowd, Fact, Profile
from pci_bridge.logic.formulas import (
    Atom,
    Formula,
    Is,
    Not,
    Term,
    Variable,
    conjunction,
    disjunction,
    substitute,
)
from pci_bridge.logic.grounding import Pattern
from pci_bridge.logic.knowledge import Query
from pci_bridge.maxent.backends.backend import forbidden_counts, widened
from pci_bridge.maxent.backends.lifted.blocks import Group, on_side, stand_in, stand_ins
from pci_bridge.maxent.backends.lifted.cells import Cells
from pci_bridge.maxent.backends.lifted.census import Census
from pci_bridge.maxent.backends.lifted.counter import LiftedDistribution, LiftedPlan
from pci_bridge.maxent.backends.lifted.layers import TIE, Reals
from pci_bridge.maxent.backends.lifted.marginals import Marginals
from sp_reasoner.base.errors import TooLarge

_QUICK = 1e6
"""Counting each group apart is not worth avoiding at this many entries."""


@frozen(eq=False)
class LiftedPosterior:
    """`crowd` has the facts that bear on everyone, and `local` the others, by individual."""

    prior: LiftedDistribution
    crowd: Crowd
    local: Mapping[str, Sequence[Fact]]
    _counted: dict[Hashable, tuple[Sequence[str], Marginals | None]] = field(
        factory=dict, init=False
    )

    @staticmethod
    def of(prior: LiftedDistribution, facts: Sequence[Fact]) -> "LiftedPosterior":
        census = prior.counter.plan.census
        pinned, cells = _pinned(census, facts)
        bearing, local = [], defaultdict(list)
        for fact in facts:
            unnamed = fact.individuals - census.named
            if unnamed and unnamed <= pinned and fact.atoms[0] not in cells:
                local[min(unnamed)].append(fact)
            else:
                bearing.append(fact)
        return LiftedPosterior(prior, Crowd.of(bearing, census.signature, census.named), local)

    @cached_property
    def possible(self) -> bool:
        """Whether some world has all the facts. Each kind of local fact is tried once."""
        counter, about = self.prior.counter, {frozenset[str](): None}
        if counter.faces or forbidden_counts(counter.plan.census.rows).any():
            about |= dict.fromkeys(fact.individuals for fact in chain(*self.local.values()))
        return all(self._marginals(each)[1] for each in about)

    def log_odds(self, query: Query) -> tuple[float, float]:
        """log P(AB) and log P(A¬B) of a ground query, given the facts."""
        renaming, marginals = self._marginals(query.constants)
        if marginals is None or not self.possible:
            return -np.inf, -np.inf
        return marginals.log_odds(query.bound(renaming), self.prior.counter.plan.memory_gb)

    def _marginals(self, asked: frozenset[str]) -> tuple[dict[Term, Term], Marginals | None]:
        """Who is who, and the marginals, for the first individuals like these to be asked about."""
        crowd, named = self.crowd, self.prior.counter.plan.census.named
        people, known = sorted(asked - crowd.named), asked | named
        facts = [f for n in sorted(asked) for f in self.local.get(n, ()) if f.individuals <= known]
        places: dict[Term, Term] = {name: Variable(str(at), "") for at, name in enumerate(people)}
        kind = (
            tuple(crowd.profiles.get(name) or self._sort_name(name) for name in people),
            frozenset(substitute(fact.formula, places) for fact in facts),
        )
        if kind not in self._counted:
            self._counted[kind] = people, self._count(people, facts)
        first, marginals = self._counted[kind]
        return dict(zip(people, first, strict=True)), marginals

    def _sort_name(self, individual: str) -> str | None:
        sort = self.crowd.signature.sort_of(individual)
        return sort.name if sort else None

    def _count(self, people: Sequence[str], local: Sequence[Fact]) -> Marginals | None:
        """None if no world is left."""
        prior, plan = self.prior, None
        with suppress(TooLarge):
            plan = self._plan(people, local, pooled=())
        pooled = [sort for sort, spare in self._poolable.items() if spare > len(people) + 1]
        if plan is None or (pooled and plan.cost > _QUICK):
            plan = self._plan(people, local, pooled)
        counter = plan.build_for_query()
        size = len(counter.plan.census.rows)
        for face in (widened(each, size) for each in prior.counter.faces):
            scores = face.astype(np.longdouble) * counter.heaviest(face)
            if scores.sum() < -TIE * np.abs(scores).sum():  # every world left is a forced zero
                return None
            counter = counter.face(face)
        return (
            None
            if counter.circuit.empty
            else counter.weigh(widened(prior.weights, size)).marginals()
        )

    def _plan(
        self, people: Sequence[str], local: Sequence[Fact], pooled: Collection[str]
    ) -> LiftedPlan:
        """The groups of the `pooled` sorts are counted as one, and the others each as a sort."""
        crowd = self.crowd
        rows, groups, pools = [fact.rule for fact in (*crowd.common, *local)], {}, defaultdict(list)
        for number, (profile, members) in enumerate(crowd.groups.items()):
            sort, formulas = profile[0], sorted(profile[1], key=str)
            terms: list[Term] = [name for name in people if crowd.profiles.get(name) is profile]
            if (size := len(members) - len(terms)) and sort in pooled and profile not in self._tied:
                pools[sort].append((size, conjunction(formulas)))
            elif size:
                groups[name := f"{sort}\0{number}"] = Group(sort, size)
                terms.append(Variable("X", name))
            rows += [Fact(substitute(f, {SOMEONE: term})).rule for term in terms for f in formulas]
        plan = self.prior.counter.plan.finer([*crowd.named, *people], rows, groups)
        cells = dict(plan.census.cells)
        for sort, pool in pools.items():
            observed = [(size, self._log_chances(sort, cells[sort], f)) for size, f in pool]
            cells[sort] = evolve(cells[sort], observed=observed)
        return evolve(plan, census=evolve(plan.census, cells=cells))

    @cached_property
    def _tied(self) -> dict[Profile, int]:
        """The sizes of the groups that are tied to a hub, on whose cell their facts depend too."""
        named = self.prior.counter.plan.census.named
        return {
            profile: len(members)
            for profile, members in self.crowd.groups.items()
            if any(Fact(formula).individuals - named for formula in profile[1])
        }

    @cached_property
    def _poolable(self) -> dict[str, int]:
        """The sorts in which the chance of what is known of someone depends on their cell alone,
        each with the individuals that are sure to stay unnamed."""
        census = self.prior.counter.plan.census
        if self.prior.counter.faces or census.globals.atoms:
            return {}
        tied = len(self.crowd.named - census.named) + sum(self._tied.values())
        return {s: census.unnamed[s] - tied for s in census.cells if (s, s) in census.links}

    def _log_chances(self, sort: str, cells: Cells, known: Formula) -> Reals:
        """log P(known | cell) for one individual, in each cell."""
        signature, named = self.crowd.signature, self.prior.counter.plan.census.named
        someone = next(each for each in signature.sort(sort).individuals() if each not in named)

        def literal(atom: Atom, state: int) -> Formula:
            values = signature.predicate(atom.predicate).values
            return Is(atom, values[state]) if values else (Not(atom), atom)[state]

        members = [
            conjunction(map(literal, cells.members.atoms, each))
            for each in cells.members.states.tolist()
        ]
        asked = [
            Query(known, disjunction(compress(members, cells.cell == cell)))
            for cell in range(len(cells.examples))
        ]
        binding: Pattern = {SOMEONE: someone, stand_in(0, sort): someone}
        odds = np.array([self.prior.log_odds(each.bound(binding)) for each in asked])
        return np.asarray(odds[:, 0] - np.maximum(np.logaddexp(*odds.T), -1e300), float)


def _pinned(census: Census, facts: Sequence[Fact]) -> tuple[set[str], set[Atom]]:
    """The individuals whose shared atoms are all observed, and those atoms.

    None is pinned while a global atom is unknown, nor one with a fact that is not a plain literal.
    """
    observed = {fact.atoms[0] for fact in facts if _is_literal(fact.formula)}
    if not observed.issuperset(census.globals.atoms):
        return set(), set()
    repeats = Counter(atom for fact in facts for atom in fact.atoms)
    unclear = [f for f in facts if not _is_literal(f.formula) or repeats[f.atoms[0]] > 1]
    shared = {on_side(0, atom) for block in census.blocks for atom in block.shared}
    needed = [(atom, each) for atom in shared for each in stand_ins(atom)]
    pinned, cells = set(), set[Atom]()
    for name in {n for f in facts for n in f.individuals}.difference(
        census.named, *(fact.individuals for fact in unclear)
    ):
        cell = [
            Atom(atom.predicate, tuple([name if term == who else term for term in atom.terms]))
            for atom, who in needed
            if name in census.signature.sort(who.sort)
        ]
        if observed.issuperset(cell):
            pinned.add(name)
            cells.update(cell)
    return pinned, cells


def _is_literal(formula: Formula) -> bool:
    """Whether it gives one atom one state."""
    return isinstance(formula, Atom | Is) or (
        isinstance(formula, Not) and isinstance(formula.operand, Atom)
    )
