"""Patterns in the nested style, read as the rules of a context-free grammar.

A *rule* ends by closing its first symbol: `NP 0 D #D N #N #NP`, or `< NP 0 < D > < N > >`.
Any other pattern *cuts across* the rules, as an agreement pattern does.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from math import fsum
from typing import Literal, NamedTuple

from attrs import frozen

from sp_reasoner.corpus import Corpus, New, Pattern, Symbols


class Part(NamedTuple):
    """A slot for another rule, a word for New to match, or a mark that New need not match."""

    kind: Literal["slot", "word", "mark"]
    symbols: Symbols


class Rule(NamedTuple):
    """A pattern, the slot that it fills, and its parts, which begin at the position `body`."""

    pattern: Pattern
    slot: Part
    body: int
    parts: tuple[Part, ...]


@frozen
class Rules:
    """The rules of a corpus, in an order that ignores the file's, and its other patterns."""

    rules: tuple[Rule, ...]
    crossing: tuple[int, ...]
    """The numbers of the patterns that are not rules."""
    start: str | None

    @cached_property
    def fillers(self) -> dict[Part, list[Rule]]:
        """The rules that can fill each slot."""
        fillers: dict[Part, list[Rule]] = {}
        for rule in self.rules:
            fillers.setdefault(rule.slot, []).append(rule)
        return fillers

    @cached_property
    def totals(self) -> dict[Part, float]:
        """The total frequency of the rules that can fill each slot."""
        fillers = self.fillers.items()
        return {slot: fsum([rule.pattern.frequency for rule in own]) for slot, own in fillers}

    def nonterminal(self, slot: Part) -> str:
        """The slot's name as the grammar spells it, less any primes that set it apart."""
        rules = self.fillers.get(slot)
        head, *rest = ((rules and rules[0].pattern.label) or "").split(" ", 2)
        return head if rest[:1] == ["->"] else name_of(slot).rstrip("'")

    @cached_property
    def roots(self) -> frozenset[Part]:
        """The slots that a full parse may fill: the start symbol's, or else the outermost."""
        if self.start is not None:
            return frozenset(slot for slot in self.fillers if name_of(slot) == self.start)
        inner, outer = defaultdict(set), defaultdict(set)
        for rule in self.rules:
            for part in rule.parts:
                if part.kind == "slot":
                    inner[rule.slot].add(part)
                    outer[part].add(rule.slot)
        tops = list(inner)
        for _ in range(2):  # reversed, the second pass drops those that a later one holds
            reached: set[Part] = set()
            tops = [top for top in reversed(tops) if _reach([top], inner, reached)]
        holders: set[Part] = set()
        _reach(tops, outer, holders)
        return frozenset(holders)


def _reach(slots: Iterable[Part], links: Mapping[Part, set[Part]], reached: set[Part]) -> bool:
    """Add what the links lead to from `slots`. True if any of it is new."""
    before, frontier = len(reached), set(slots)
    while frontier := frontier - reached:
        reached |= frontier
        frontier = set().union(*(links.get(slot, ()) for slot in frontier))
    return len(reached) > before


def name_of(part: Part) -> str:
    """The word, or the label of the slot: `N` for both `N #N` and `< N >`."""
    return part.symbols[-2 if part.kind == "slot" else 0]


def find_rules(corpus: Corpus, numbers: Collection[int], loose: bool = False) -> Rules:
    """Sort these patterns into rules and the rest.

    An ID holds a digit. If `loose`, or with no start symbol, any first word of a rule may be one.

    >>> found = find_rules(Corpus(["S N #N runs #S", "N 0 Ns john #N", "Ns Vs"]), range(3))
    >>> [[part.kind for part in rule.parts] for rule in found.rules], found.crossing
    ([['mark', 'word'], ['slot', 'word']], (2,))
    """
    patterns = corpus.patterns
    closed = {
        number: Part("slot", brackets)
        for number in numbers
        if (brackets := _outer_brackets(patterns[number].symbols))
    }
    # A primed label makes a slot even if no rule fills it: a grammar's undefined nonterminal.
    labels = corpus.holding if corpus.start else ()
    primed = [Part("slot", (each, "#" + each)) for each in labels if each.endswith("'")]
    slots = {slot.symbols: slot for slot in (*primed, *closed.values())}
    rules = _whole({n: _rule(patterns[n], slot, slots) for n, slot in closed.items()})
    if corpus.start is None:
        rules = _nested(rules)
    crossing = tuple(n for n in numbers if n not in rules)
    shared = {symbol for n in crossing for symbol in patterns[n].symbols}
    marked = (_with_marks(rule, shared, loose or corpus.start is None) for rule in rules.values())
    return Rules(tuple(sorted(marked, key=_content)), crossing, corpus.start)


def _content(rule: Rule) -> tuple[Symbols, Symbols]:
    """All but the ID, which follows the order of a file. Ties between parses fall by this."""
    return rule.slot.symbols, rule.pattern.symbols[rule.body :]


def meets_rules(corpus: Corpus, new: New) -> bool:
    """Whether a pattern that holds a symbol of New may be a rule. Old is not scanned."""
    numbers = (number for symbol in new.positions for number in corpus.holding.get(symbol, ()))
    return any(_may_nest(corpus, corpus.patterns[number]) for number in numbers)


def _may_nest(corpus: Corpus, pattern: Pattern) -> bool:
    symbols, label = pattern.symbols, pattern.name
    return bool(_outer_brackets(symbols)) and (
        corpus.start is not None
        or len(corpus.holding[label]) > len(corpus.starting(label))
        or any(symbol.startswith("#") for symbol in symbols[1:-1])
    )


def slot_opened_by(symbols: Symbols) -> Part:
    """The slot that begins as these symbols do."""
    angled = symbols[0] == "<" and len(symbols) > 1
    return Part("slot", ("<", symbols[1], ">") if angled else (symbols[0], "#" + symbols[0]))


def _outer_brackets(symbols: Symbols) -> Symbols:
    brackets = slot_opened_by(symbols).symbols
    return brackets if symbols[-1] == brackets[-1] and len(symbols) >= len(brackets) else ()


def _rule(pattern: Pattern, slot: Part, slots: Mapping[Symbols, Part]) -> Rule:
    """A number straight after the label only tells the rule from its rivals, and is no part."""
    symbols, width = pattern.symbols[:-1], len(slot.symbols)
    at = width - 1
    at = body = at + (at < len(symbols) and symbols[at].isdecimal())
    parts = []
    while at < len(symbols):
        part = slots.get(symbols[at : at + width]) or Part("word", symbols[at : at + 1])
        parts.append(part)
        at += len(part.symbols)
    return Rule(pattern, slot, body, tuple(parts))


def _whole(rules: Mapping[int, Rule]) -> dict[int, Rule]:
    """Drop those that reach inside another rule, or that are no more than their own slot."""
    slots = {rule.slot for rule in rules.values()}
    brackets = {Part("word", (symbol,)) for slot in slots for symbol in slot.symbols}
    return {
        number: rule
        for number, rule in rules.items()
        if brackets.isdisjoint(rule.parts) and rule.pattern.symbols != rule.slot.symbols
    }


def _nested(rules: Mapping[int, Rule]) -> dict[int, Rule]:
    """Nothing if no rule has a slot, and otherwise all but those like `Agr 0 Ns Vs #Agr`.

    Such a label is in no nesting, and it ties together words that are in other rules but end none.
    """
    links = ((rule.slot, part) for rule in rules.values() for part in rule.parts)
    linked = {slot for link in links if link[1].kind == "slot" for slot in link}
    bodies = [rule.parts for rule in rules.values() if rule.slot in linked]
    endings = {part for parts in bodies for part in parts[-1:]}
    features = {part for parts in bodies for part in parts} - endings
    return {
        number: rule
        for number, rule in (rules.items() if linked else ())
        if rule.slot in linked
        or sum(part in features for part in rule.parts) < 2
        or not endings.isdisjoint(rule.parts)
    }


def _with_marks(rule: Rule, shared: Collection[str], loose: bool) -> Rule:
    """Marks are the words that cross-cutting patterns share, and those that may be ID symbols."""
    numbered = rule.body == len(rule.slot.symbols)
    if numbered and not shared:
        return rule
    ids = 0 if numbered else _id_count(rule.parts, shared, loose)
    parts = (
        Part("mark", part.symbols)
        if part.kind == "word" and (at < ids or part.symbols[0] in shared)
        else part
        for at, part in enumerate(rule.parts)
    )
    return rule._replace(parts=tuple(parts))


def _id_count(parts: Sequence[Part], shared: Collection[str], loose: bool) -> int:
    """The leading words up to one with a digit, or else up to the first that is not shared.

    Unless `loose`, it must be both.
    """
    leading = list(map(name_of, takewhile(lambda part: part.kind == "word", parts[:-1])))
    with_digit = [at for at, word in enumerate(leading, 1) if any(map(str.isdecimal, word))]
    own = [at for at, word in enumerate(leading, 1) if word not in shared]
    ends = with_digit + own if loose else [at for at in own[:1] if at in with_digit]
    return ends[0] if ends else 0
