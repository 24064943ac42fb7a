"""Class hierarchies: which patterns are frames, and which values are only defaults.

A slot is filled once. Where a subclass fills a slot that its class fills too, the class's value is
a default: it moves down to the other subclasses, and to a case for the members of none. That is
how Wolff (1999, Fig 14) writes a default by hand.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from itertools import chain
from math import fsum, isclose
from typing import NamedTuple

from attrs import evolve

from sp_reasoner.corpus import Corpus, Pattern, Role, Symbols
from sp_reasoner.readings.message.brackets import Bracket, inner_brackets, is_closed, whole_label


class Classes(NamedTuple):
    """The corpus with its defaults moved down, each head's frame, and what was moved."""

    corpus: Corpus
    frames: dict[str, Symbols]
    defaults: list[tuple[Pattern, str]]


def read_classes(corpus: Corpus, heads: Container[str]) -> Classes:
    """Find the frames that have slots, and settle the defaults."""
    if not any(symbol.startswith(("#", ">")) for symbol in corpus.holding):
        return Classes(corpus, {}, [])
    hierarchy = _Hierarchy(corpus, heads)
    frames = {name: frame.symbols for name, frame in hierarchy.frames.items()}
    if not (defaults := list(hierarchy.defaults())):
        return Classes(corpus, frames, [])
    return Classes(evolve(corpus, patterns=hierarchy.settled()), frames, defaults)


class _Hierarchy:
    """The patterns that have brackets inside. Those of a subclass's name hang below it."""

    def __init__(self, corpus: Corpus, heads: Container[str]) -> None:
        self.corpus, self.heads = corpus, heads
        self.nested = [(p, inner) for p in corpus.patterns if (inner := inner_brackets(p))]
        self.parents: defaultdict[str, list[str]] = defaultdict(list)
        for pattern, inner in self.nested:
            if inner[-1].is_whole and inner[-1].label in heads:
                self.parents[inner[-1].label].append(pattern.name)
        self.filled = self._below(lambda bracket: bracket.is_value)
        self.hosted = self._below(self._is_hosted)
        candidates = sorted(
            (p for p, inner in self.nested if self._may_be_frame(p, inner)),
            key=lambda p: (p.role == "frame", _opens_with_a_bracket(p), p.frequency, p.symbols),
        )
        self.frames = {each.name: each for each in candidates}

    def _is_hosted(self, bracket: Bracket) -> bool:
        return bracket.is_empty and bracket.label in self.heads

    def _below(self, counts: Callable[[Bracket], bool]) -> dict[str, set[str]]:
        """For each head, the labels of such brackets in its patterns and in those below them."""
        below: defaultdict[str, set[str]] = defaultdict(set)
        for pattern, inner in self.nested:
            for bracket in filter(counts, inner):
                names = [pattern.name]
                while names:
                    if bracket.label not in below[name := names.pop()]:
                        below[name].add(bracket.label)
                        names += self.parents.get(name, ())
        return below

    def _may_be_frame(self, pattern: Pattern, inner: list[Bracket]) -> bool:
        """It leaves empty a slot that is filled below its head, and has no number or name."""
        if pattern.role:
            return pattern.role == "frame"
        filled = self.filled.get(pattern.name, ())
        return (
            any(each.is_empty and each.label in filled for each in inner)
            and not pattern.symbols[pattern.head + 1].isdecimal()
            and not (inner[-1].is_whole and self._names(inner[-1].label, pattern))
        )

    def _names(self, label: str, pattern: Pattern) -> bool:
        """Whether a label is this subclass's own, as `dog` is and `description` is not."""
        holders = (self.corpus.patterns[number] for number in self.corpus.holding[label])
        return all(
            other is pattern
            or other.name == label
            or (other.name != pattern.name and whole_label(other) == label and label in self.heads)
            for other in holders
        )

    def _children(self, pattern: Pattern) -> list[Pattern]:
        """The cases that hang from a frame, or from a subclass that has one parent."""
        if self.frames.get(pattern.name) is pattern:
            own = [each for each in self.corpus.headed(pattern.name) if each is not pattern]
        elif len(self.parents.get(label := whole_label(pattern), ())) == 1:
            own = [self.frames[label]] if label in self.frames else self.corpus.headed(label)
        else:
            return []
        return [each for each in own if not each.is_link]

    def _refilled(self, pattern: Pattern, inner: list[Bracket]) -> set[str]:
        """The slots that are used somewhere below a pattern."""
        if self.frames.get(pattern.name) is pattern:
            below = [(each, inner_brackets(each)) for each in self._children(pattern)]
            own = {slot.label for _, brackets in below for slot in self._used(brackets)}
            return own.union(*(self._refilled(*each) for each in below))
        if not inner or not inner[-1].is_whole or len(self.parents.get(inner[-1].label, ())) != 1:
            return set()
        label = inner[-1].label
        return {*self.filled.get(label, ()), *self.hosted.get(label, ())} - {label}

    def _used(self, inner: list[Bracket]) -> list[Bracket]:
        return [each for each in inner if each.is_value or self._is_hosted(each)]

    def defaults(self) -> Iterator[tuple[Pattern, str]]:
        """Each pattern with a slot of it that is used again below it."""
        for pattern, inner in self.nested:
            if refilled := self._refilled(pattern, inner):
                yield from ((pattern, b.label) for b in self._used(inner) if b.label in refilled)

    def settled(self) -> list[Pattern]:
        """The patterns, with each default moved down to where nothing overrules it."""
        children = {each.symbols: self._children(each) for each in self.corpus.patterns}
        hanging = {child.symbols for own in children.values() for child in own}
        work: list[tuple[Pattern, dict[str, Symbols], list[str]]]
        work = [(each, {}, []) for each in self.corpus.patterns if each.symbols not in hanging]
        done = {each.symbols: each for each in self.corpus.patterns}
        rests = []
        while work:
            pattern, inherited, order = work.pop()
            inner, own = inner_brackets(pattern), children[pattern.symbols]
            used, refilled = self._used(inner), self._refilled(pattern, inner)
            values = {b.label: pattern.symbols[b.start : b.end + 1] for b in used}
            order = list(dict.fromkeys([*order, *(each.label for each in inner)]))
            every = inherited | values
            passed = {slot: every[slot] for slot in order if slot in every and slot in refilled}
            kept = {slot: each for slot, each in inherited.items() if slot not in values | passed}
            is_frame = self.frames.get(pattern.name) is pattern
            is_class = bool(label := whole_label(pattern)) and self._names(label, pattern)
            moved = _moved(pattern, passed.keys() & values, kept, order, is_class)
            role: Role = "frame" if is_frame else "link" if pattern.is_link else "case"
            if is_frame or moved != pattern.symbols:
                done[pattern.symbols] = Pattern(
                    moved, pattern.frequency, str(pattern), (pattern.head,), role
                )
            work += [(child, passed, order) for child in own]
            counted = fsum(each.frequency for each in own)
            if passed and counted < pattern.frequency and not isclose(counted, pattern.frequency):
                rests.append(_rest(own[0], list(passed.values()), pattern.frequency - counted))
        return [*done.values(), *rests]


def _opens_with_a_bracket(pattern: Pattern) -> bool:
    """Whether it has no word after its head, which could be a name of its own."""
    return any(each.start == pattern.head + 1 for each in inner_brackets(pattern))


def _moved(
    pattern: Pattern, lost: set[str], gained: dict[str, Symbols], order: list[str], is_class: bool
) -> Symbols:
    """Its symbols without some slots, and with others where the classes above it have them."""
    places = [[symbol] for symbol in (*pattern.symbols, "")]
    slots = [each for each in inner_brackets(pattern) if each.is_value or each.is_empty]
    slots = slots[:-1] if is_class and slots and slots[-1].is_whole else slots
    for each in (each for each in slots if each.label in lost):
        places[each.start : each.end + 1] = [[] for _ in range(each.start, each.end + 1)]
    end = len(pattern.symbols) - is_closed(pattern) - is_class
    for label in reversed(gained):
        later = [each.start for each in slots if order.index(each.label) > order.index(label)]
        places[min(later, default=end)][:0] = gained[label]
    return tuple([symbol for place in places for symbol in place if symbol])


def _rest(sibling: Pattern, values: list[Symbols], frequency: float) -> Pattern:
    """The case for the members of a class that are in none of its subclasses."""
    opening, closing = sibling.symbols[: sibling.head + 1], sibling.symbols[-1:]
    symbols = (*opening, *chain.from_iterable(values), *closing * is_closed(sibling))
    return Pattern(symbols, frequency, f"any other {sibling.name}", (sibling.head,), "case")
