"""What a pattern file says: a distribution over occasions (after Wolff 1999, §13.2).

An occasion starts at one *head*, in proportion to the heads' own counts. A head that is present
gives each of its patterns the probability frequency / total: its *links* independently, and its
*cases* to the exclusion of each other. A pattern that is present brings the heads that it *hosts*.
A symbol is true if it is a head that is present, or a pattern that is present holds it.

Heads are read only as they are met, so patterns that have nothing to do with New cost nothing.
"""

from collections.abc import Iterator, Sequence
from math import fsum
from typing import Literal, NamedTuple

from attrs import define, field

from sp_reasoner.corpus import Corpus, Pattern, Role
from sp_reasoner.readings.message.brackets import Bracket, inner_brackets, is_closed
from sp_reasoner.readings.message.classes import read_classes
from sp_reasoner.readings.message.cycles import components

_ROUNDING = 1e-12


class Slot(NamedTuple):
    """Where a pattern hosts a head: `at` is the position of the head's symbol in it.

    The head's patterns go `inside` an empty bracket, `after` the host's last symbol, or `over` the
    host, as a subclass lies over its class. `end` is the position that closes the bracket.
    """

    name: str
    at: int
    end: int | None
    place: Literal["inside", "after", "over"]


@define(eq=False, repr=False, weakref_slot=False)
class Branch:
    """A pattern under its head, with its probability once the head is present."""

    pattern: Pattern
    head: "Head"
    role: Role
    probability: float


@define(eq=False, repr=False, weakref_slot=False)
class Head:
    """The patterns with one head. A frame is its head's only case, and hosts the rest.

    Those have a `Head` of their own, with the same name, whose `frame` is set. Where every pattern
    is an occasion by itself, each has its own head, and the name is None.
    """

    name: str | None
    total: float
    hosted: float = 0.0
    """The hosts' frequencies, summed."""
    closed: bool = False
    frame: Branch | None = None
    cases: list[Branch] = field(factory=list)
    links: list[Branch] = field(factory=list)


class Occasions:
    """The heads, hosts and totals of a corpus.

    >>> model = occasions_of(Corpus({"virus fever": 90, "fever sweating": 80}))
    >>> fever = model.head("fever")
    >>> fever.total, model.own_count(fever), round(fever.links[0].probability, 3)
    (90.0, 0.0, 0.889)
    """

    def __init__(self, corpus: Corpus, *, unordered: bool, cases: bool) -> None:
        self.unordered, self.cases = unordered, cases
        self._names = corpus.first_symbols
        if "<" in self._names:
            self._names = frozenset([each.name for each in corpus.patterns])
        classes = (corpus, {}, []) if cases else read_classes(corpus, self._names)
        self.corpus, self._frames, self.defaults = classes
        self._heads: dict[str, Head] = {}
        self._under: dict[Branch, Head] = {}
        self._branches: dict[int, Branch] = {}
        self._host_patterns: dict[Head, list[Pattern]] = {}
        self._slots: dict[int, Sequence[Slot]] = {}
        self._cycles: dict[Head, frozenset[Head] | None] = {}
        self._left_empty: dict[str, set[str | None]] = {}

    def is_head(self, symbol: str) -> bool:
        """Whether patterns can hang from this symbol."""
        return not self.cases and symbol in self._names

    def head(self, name: str) -> Head:
        """The head of this name, which some pattern must have."""
        if (head := self._heads.get(name)) is None:
            head = self._heads[name] = self._read_head(name)
        return head

    def branch(self, pattern: Pattern) -> Branch:
        """How a pattern of `corpus` is read."""
        if id(pattern) not in self._branches:
            if self.cases:
                self._fill(Head(None, pattern.frequency), [pattern], "case")
            else:
                self.head(pattern.name)
        return self._branches[id(pattern)]

    def heads(self) -> list[Head]:
        """Every head, in the order of the file."""
        return list(dict.fromkeys(self.branch(each).head for each in self.corpus.patterns))

    def brings(self, branch: Branch) -> list[tuple[Slot, Head]]:
        """The heads that a pattern hosts."""
        brought = [(slot, self.head(slot.name)) for slot in self.slots(branch.pattern)]
        if branch.role == "frame" and branch in self._under:
            pattern = branch.pattern
            end = len(pattern.symbols) - 1 if is_closed(pattern) else None
            brought.append((Slot(pattern.name, pattern.head, end, "over"), self._under[branch]))
        return brought

    def hosts(self, head: Head) -> list[Branch]:
        """The patterns that host a head, once for each slot that they have for it."""
        if head.frame:
            return [head.frame]
        return [self.branch(each) for each in self._host_patterns.get(head, ())]

    def above(self, head: Head) -> list[Head]:
        """The heads of its hosts."""
        return [each.head for each in self.hosts(head)]

    def cycle(self, head: Head) -> frozenset[Head] | None:
        """The heads that both lead to this one and follow from it, if it can follow from itself."""
        if head not in self._cycles:
            for group, is_cycle in components(head, self.above, self._cycles):
                self._cycles.update(dict.fromkeys(group, frozenset(group) if is_cycle else None))
        return self._cycles[head]

    def own_count(self, head: Head) -> float:
        """How often a head starts an occasion. A part or a subclass never does without its host."""
        if head.total == head.hosted or head.frame:
            return 0.0
        if head.closed and any(
            each.name != head.name for each in self._host_patterns.get(head, ())
        ):
            return 0.0
        return head.total - head.hosted

    def slots(self, pattern: Pattern) -> Sequence[Slot]:
        """Where a pattern hosts other heads, or its own again, from left to right."""
        if (slots := self._slots.get(id(pattern))) is None:
            found = self._bag_slots(pattern) if self.unordered else self._ordered_slots(pattern)
            slots = self._slots[id(pattern)] = (
                () if self.cases else sorted(found, key=lambda s: s.at)
            )
        return slots

    def _bag_slots(self, pattern: Pattern) -> Iterator[Slot]:
        for name in self._names.intersection(pattern.symbols) - {pattern.name}:
            yield Slot(name, pattern.symbols.index(name), None, "over")

    def _ordered_slots(self, pattern: Pattern) -> Iterator[Slot]:
        for each in inner_brackets(pattern):
            if each.label in self._names and not self._is_filled(each, pattern):
                yield Slot(
                    each.label, each.body - 1, each.end, "inside" if each.is_empty else "over"
                )
        last = len(pattern.symbols) - 1
        if last > pattern.head and pattern.symbols[last] in self._names:
            yield Slot(pattern.symbols[last], last, None, "after")

    def _is_filled(self, bracket: Bracket, pattern: Pattern) -> bool:
        """Whether this is a value, in a slot that another pattern leaves empty."""
        if not bracket.is_value:
            return False
        if (label := bracket.label) not in self._left_empty:
            holders = [self.corpus.patterns[number] for number in set(self.corpus.holding[label])]
            self._left_empty[label] = {
                other.name if each.is_whole else None  # a subclass may have nothing of its own
                for other in holders
                if other.name != label
                for each in inner_brackets(other)
                if each.label == label and each.is_empty
            }
        return not self._left_empty[label].isdisjoint((None, pattern.name))

    def _read_head(self, name: str) -> Head:
        patterns = self.corpus.patterns
        own, hosts = [], []
        for number in dict.fromkeys(self.corpus.holding[name]):
            pattern = patterns[number]
            is_own = pattern.name == name
            if is_own:
                own.append(pattern)
            if not is_own or pattern.symbols.count(name) > 1:
                hosts += [pattern for slot in self.slots(pattern) if slot.name == name]
        own.sort(key=lambda each: each.symbols)
        hosted = fsum([each.frequency for each in hosts])
        frame = self._frame(name, own, hosts)
        head = Head(
            name, _total(hosted, [frame] if frame else own), hosted, all(map(is_closed, own))
        )
        if hosts:
            self._host_patterns[head] = hosts
        self._fill(head, [frame] if frame else own, "frame" if frame else None)
        if frame and (rest := [each for each in own if each is not frame]):
            total, [branch] = _total(frame.frequency, rest), head.cases
            self._under[branch] = Head(name, total, frame.frequency, head.closed, branch)
            self._fill(self._under[branch], rest, None)
        return head

    def _frame(self, name: str, own: list[Pattern], hosts: list[Pattern]) -> Pattern | None:
        """The one that says that it is, or else the one with slots, or else the head alone.

        In brackets the head alone is an empty rule instead, if there is a slot for it to fill.
        """
        if len(own) < 2:
            return None
        wanted = [self._frames.get(name), (name,)]
        if not any(s.name == name and s.place == "inside" for h in hosts for s in self.slots(h)):
            wanted += [(name, "#" + name), ("<", name, ">")]
        frames = [each for each in own if each.role == "frame"]
        frames += [
            each for form in wanted for each in own if each.symbols == form and not each.role
        ]
        return frames[0] if frames else None

    def _fill(self, head: Head, patterns: list[Pattern], role: Role | None) -> None:
        for pattern in patterns:
            own: Role = role or ("link" if pattern.is_link else "case")
            branch = Branch(pattern, head, own, min(1.0, pattern.frequency / head.total))
            (head.links if own == "link" else head.cases).append(branch)
            self._branches[id(pattern)] = branch


def _total(hosted: float, patterns: list[Pattern]) -> float:
    """The hosts' sum, if that covers the cases' sum and each link; else the patterns' own sum.

    >>> _total(100, [Pattern("a b", 80), Pattern("a c", 60)]), _total(50, [Pattern("a b", 80)])
    (100, 80.0)
    """
    if hosted:
        cases = fsum([each.frequency for each in patterns if not each.is_link])
        most = max([cases, *(each.frequency for each in patterns if each.is_link)])
        if hosted >= most * (1 - _ROUNDING):
            return hosted
    return fsum([each.frequency for each in patterns])


def occasions_of(corpus: Corpus, *, unordered: bool = False, cases: bool = False) -> Occasions:
    """The model of a corpus, read as these options or its own directives say."""
    unordered, cases = unordered or corpus.unordered, cases or corpus.cases
    key = Occasions, unordered, cases
    if key not in corpus.derived:
        corpus.derived[key] = Occasions(corpus, unordered=unordered, cases=cases)
    model: Occasions = corpus.derived[key]
    return model
