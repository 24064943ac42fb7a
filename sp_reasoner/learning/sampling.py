"""Random sentences of a grammar: each slot takes a rule, as often as its frequency says."""

from collections.abc import Sequence
from itertools import accumulate
from math import inf
from random import Random
from typing import TypeAlias

from attrs import frozen

from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.graphs import depths
from sp_reasoner.base.wording import clipped
from sp_reasoner.corpus import Corpus, Symbols
from sp_reasoner.readings.rules import Part, Rule, Rules, find_rules, name_of
from sp_reasoner.views.document import Section, Verbatim
from sp_reasoner.views.result import Json, Result

MAX_LENGTH = 200
MOST_FAILURES = 1000
"""Draws in a row that may be given up."""
_STEPS_A_WORD = 20
_ROOT = Part("slot", ())

_Choices: TypeAlias = dict[Part, tuple[list[list[Part]], list[float]]]
"""For each slot, its rules' parts from last to first, and their running total of frequency."""


@frozen
class Sentences(Result):
    """`abandoned` counts the draws that grew too long, or met a slot that nothing fills."""

    sentences: Sequence[Symbols]
    abandoned: int

    def to_json(self) -> Json:
        return {"sentences": list(map(list, self.sentences)), "abandoned": self.abandoned}

    def records(self) -> list[Json]:
        return [{"sentence": " ".join(each)} for each in self.sentences]

    def document(self) -> Section:
        return Section("", [Verbatim("\n".join(map(" ".join, self.sentences)))])


def sample(corpus: Corpus, count: int, random: Random, max_length: int = MAX_LENGTH) -> Sentences:
    """Independent draws from the sentences of at most `max_length` words.

    >>> sample(Corpus(["S 0 go N #N #S", "N 1 home #N"]), 2, Random(0)).sentences
    [('go', 'home'), ('go', 'home')]
    """
    rules = _context_free(corpus)
    tops = [rule for rule in rules.rules if rule.slot in rules.roots]
    choices = {
        slot: (list(map(_spoken, own)), list(accumulate(r.pattern.frequency for r in own)))
        for slot, own in {**rules.fillers, _ROOT: tops}.items()
    }
    if corpus.start is None:
        _require_plain_words(rules)
    _require_a_sentence(choices, rules, max_length)
    sentences: list[Symbols] = []
    abandoned = in_a_row = 0
    while len(sentences) < count:
        if (sentence := _draw(choices, random, max_length)) is not None:
            sentences.append(sentence)
            abandoned, in_a_row = abandoned + in_a_row, 0
        elif (in_a_row := in_a_row + 1) == MOST_FAILURES:
            problem = f"{MOST_FAILURES:,} draws gave no sentence of at most {max_length:,} words"
            raise TooLarge(problem, "raise --max-length, or make the rules that finish likelier")
    return Sentences(sentences, abandoned)


def _context_free(corpus: Corpus) -> Rules:
    rules = find_rules(corpus, range(len(corpus.patterns)))
    if not rules.roots:
        hint = "give a .cfg or .pcfg, or patterns that nest, such as S 0 N #N runs #S"
        raise InputError("these patterns are not a grammar", hint)
    used = {symbol for rule in rules.rules for symbol in rule.pattern.symbols}
    for pattern in (corpus.patterns[number] for number in rules.crossing):
        if not used.isdisjoint(pattern.symbols):
            problem = f"the pattern {str(pattern)!r} cuts across the rules, so a draw may break it"
            raise InputError(problem, "remove it, or write what it says into the rules")
    return rules


def _require_plain_words(rules: Rules) -> None:
    """Refuse brackets that are no slot, as in a class hierarchy: a draw would print them.

    Only where there is a start symbol is every other symbol a word, whatever it looks like.
    """
    fillers = rules.fillers
    used = depths(rules.roots, lambda slot: [p for r in fillers.get(slot, ()) for p in r.parts])
    for rule in rules.rules:
        symbols, words = rule.pattern.symbols, {name_of(p) for p in rule.parts if p.kind != "slot"}
        for opening, closing in rule.pattern.brackets if rule.slot in used else ():
            if words.issuperset((symbols[opening], symbols[closing])):
                inner = clipped(" ".join(symbols[opening : closing + 1]), 50)
                problem = f"these patterns are not a grammar: {inner!r} is no slot for a rule"
                raise InputError(problem, "give each pair of brackets a rule, and leave it empty")


def _spoken(rule: Rule) -> list[Part]:
    """All but the ID symbols: the leading marks that the pattern names, or else hold a digit."""
    ids = rule.pattern.ids

    def is_id(at: int, mark: Part) -> bool:
        return any(map(str.isdecimal, name_of(mark))) if ids is None else at in ids

    parts = enumerate(rule.parts, rule.body)
    return [part for at, part in parts if part.kind != "mark" or not is_id(at, part)][::-1]


def _require_a_sentence(choices: _Choices, rules: Rules, max_length: int) -> None:
    """Refuse, with the cause, a grammar for which every draw would fail."""
    fewest: dict[Part, float] = {}

    def words(part: Part) -> float:
        return fewest.get(part, inf) if part.kind == "slot" else 1

    settled = False
    while not settled and words(_ROOT) > max_length:
        settled = True
        for slot, (bodies, _) in choices.items():
            if (least := min(sum(map(words, body)) for body in bodies)) < words(slot):
                fewest[slot], settled = least, False
    if words(_ROOT) == inf:
        slot, path = _ROOT, set()
        while slot in choices and slot not in path:
            path.add(slot)
            slot = max(choices[slot][0][0], key=words)
        name = rules.nonterminal(slot)
        if slot in choices:
            raise InputError(
                f"no sentence ends, as {name!r} never does", "give it a rule that ends"
            )
        raise InputError(f"no sentence ends, as {name!r} has no rule", "give it one")
    if words(_ROOT) > max_length:
        problem = f"the shortest sentence has {words(_ROOT):,} words, more than {max_length:,}"
        raise TooLarge(problem, "raise --max-length")


def _draw(choices: _Choices, random: Random, max_length: int) -> Symbols | None:
    words: list[str] = []
    waiting = [_ROOT]
    for _ in range(_STEPS_A_WORD * (max_length + len(choices))):
        part = waiting.pop()
        if part in choices:
            bodies, totals = choices[part]
            waiting += random.choices(bodies, cum_weights=totals)[0]
        elif part.kind == "slot" or len(words) == max_length:
            break
        else:
            words.append(name_of(part))
        if not waiting:
            return tuple(words)
    return None
