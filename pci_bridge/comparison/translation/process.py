"""The draws of an occasion as named variables: random choices, and definitions from them."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence
from math import prod
from typing import NamedTuple

from pci_bridge.comparison.translation.draws import Draw, Draws, Outcome, Watches
from pci_bridge.comparison.translation.linked import Event, Linked, Start, named, said
from pci_bridge.logic.formulas import TRUE, Atom, Formula, Is, Not, atoms, disjunction
from pci_bridge.logic.signature import Predicate, Signature
from sp_reasoner.readings.message.occasions import Head

NONE = "none"
_SMALL_TABLE = 16


class Choice(NamedTuple):
    """A variable that is drawn where `gate` holds. `literals` has one for each outcome.

    `otherwise` is its state where the gate is shut, and for the draw's rest.
    """

    name: str
    gate: Formula
    draw: Draw
    literals: Sequence[Formula]
    otherwise: Formula | None


class Definition(NamedTuple):
    """A Boolean variable that is true just where one of its terms is."""

    name: str
    terms: Sequence[Formula]


class Process:
    """The variables, with each symbol that is watched as a Boolean one of the same name.

    >>> from sp_reasoner.corpus import Corpus
    >>> linked = Linked(Corpus({"virus fever": 90, "fever sweat": 80, "sport sweat": 20}))
    >>> process = Process(linked, {"sweat": linked.holders("sweat")})
    >>> [each.name for each in process.variables], str(process.holds("sweat"))
    (['start', 'fever-sweat', 'sweat'], 'fever-sweat; start=sport')
    """

    def __init__(
        self, linked: Linked, watches: Watches, *, entropy: bool = True, merge: bool = False
    ) -> None:
        self.linked = linked
        self.variables: list[Choice | Definition] = []
        self._predicates: dict[str, Predicate] = {}
        self._symbols = linked.model.corpus.holding
        draws = Draws(linked, watches, entropy=entropy, merge=merge)
        self.certain = draws.certain
        # What sets off each tag: a head's presence, or one of its outcomes.
        self._causes: defaultdict[Hashable, list[object]] = defaultdict(list)
        for head, step in draws.steps.items():
            for tag in step.tags:
                self._causes[tag].append(head)
            for outcome in (each for draw in step.draws for each in draw.outcomes):
                for tag in outcome.tags:
                    self._causes[tag].append(id(outcome))
        self._literals: dict[object, Formula] = {None: TRUE}
        for head, step in draws.steps.items():
            if head:
                self._literals[head] = self._presence(head)
            for draw in step.draws:
                self._choose(head, draw)
        for watch in watches:
            if isinstance(watch, str) and watch not in self._predicates:
                self._define(watch, self.terms(watch))

    @property
    def signature(self) -> Signature:
        return Signature((), self._predicates.values())

    def holds(self, watch: Hashable) -> Formula:
        """A watch in terms of the variables."""
        return disjunction(self.terms(watch))

    def any_of(self, name: str, terms: Sequence[Formula]) -> Formula:
        """A literal that is true where one of the terms is, for which it may add a variable."""
        if len(terms) == 1 and len(atoms(*terms)) <= 1:
            return terms[0]
        return self._define(self._unused(name), terms)

    def terms(self, tag: Hashable) -> list[Formula]:
        """The literals that set off a watch, or bring a head."""
        return list(dict.fromkeys(self._literals[each] for each in self._causes[tag]))

    def _presence(self, head: Head) -> Formula:
        if head.name and self._causes[head.name] == self._causes[head]:
            is_defined = head.name in self._predicates
            return Atom(head.name) if is_defined else self._define(head.name, self.terms(head))
        return self.any_of(f"{head.name}.present", self.terms(head))

    def _choose(self, head: Head | None, draw: Draw) -> None:
        gate, first = self._literals[head], draw.outcomes[0]
        literals: list[Formula]
        otherwise: Formula | None
        if len(draw.outcomes) == 1:
            name = self._sole_symbol(first) or self._unused(_event_name(first))
            self._predicates[name] = Predicate(name)
            literals, otherwise = [Atom(name)], Not(Atom(name))
        else:
            top = first.events[0]
            name = self._unused("start" if isinstance(top, Start) else f"{top.head.name}.case")
            values = self._values(draw.outcomes) + [NONE] * bool(draw.rest or gate != TRUE)
            self._predicates[name] = Predicate(name, (), tuple(values))
            literals = [Is(Atom(name), value) for value in values]
            otherwise = literals.pop() if len(values) > len(draw.outcomes) else None
        self._literals.update(zip(map(id, draw.outcomes), literals, strict=True))
        self.variables.append(Choice(name, gate, draw, literals, otherwise))

    def _sole_symbol(self, outcome: Outcome) -> str | None:
        """A symbol that is true in this outcome and no other."""
        symbols = (tag for tag in outcome.tags if isinstance(tag, str))
        return next((each for each in symbols if len(self._causes[each]) == 1), None)

    def _values(self, outcomes: Iterable[Outcome]) -> list[str]:
        taken = {NONE: 1}
        for outcome in outcomes:
            name = self._telling(outcome.events[-1])
            if name in taken:
                taken[name] += 1
                name = _unused(f"{name}.{taken[name]}", taken)
            taken[name] = 1
        return list(taken)[1:]

    def _telling(self, event: Event) -> str:
        """The head that starts, a subclass's name, or the symbol that the fewest patterns hold."""
        if isinstance(event, Start):
            return event.head.name or self._telling(event.head.cases[0])
        symbols = [each for each in said(event) if not each.startswith(("#", "<", ">"))]
        if symbols and said(event)[-2:-1] == ("#" + symbols[0],):
            return symbols[0]
        return min(symbols, key=lambda each: len(self._symbols[each]), default="alone")

    def _define(self, name: str, terms: Sequence[Formula]) -> Formula:
        """Terms over many variables are gathered one variable at a time, so tables stay small."""
        groups: defaultdict[tuple[Atom, ...], list[Formula]] = defaultdict(list)
        for term in terms:
            groups[atoms(term)].append(term)
        if () in groups and TRUE in terms:
            terms = [TRUE]
        elif len(groups) > 1 and (len(groups) > 4 or self._size(terms) > _SMALL_TABLE):
            first, *middle, last = groups.values()
            if len(first) > 1 or self._size(first) > _SMALL_TABLE:
                first, middle = [], [first, *middle]
            for at, group in enumerate(middle, 1):
                first = [self._add(self._unused(f"{name}.{at}"), [*first, *group])]
            terms = [*first, *last]
        return self._add(name, terms)

    def _size(self, terms: Sequence[Formula]) -> int:
        return prod(self._predicates[atom.predicate].states for atom in atoms(*terms))

    def _add(self, name: str, terms: Sequence[Formula]) -> Formula:
        self._predicates[name] = Predicate(name)
        self.variables.append(Definition(name, terms))
        return Atom(name)

    def _unused(self, name: str) -> str:
        return _unused(name, self._symbols, self._predicates)


def _unused(name: str, *taken: Container[str]) -> str:
    while any(name in each for each in taken):
        name += "_"
    return name


def _event_name(outcome: Outcome) -> str:
    event = outcome.events[-1]
    if isinstance(event, Start):
        return "-".join(named(event).split()[:3]) + ".starts"
    return "-".join(event.pattern.symbols[:3])
