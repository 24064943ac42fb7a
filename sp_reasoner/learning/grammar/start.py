"""One start of the search: a draft over word classes, improved, with the words put back."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Literal, TypeAlias

from attrs import frozen

from sp_reasoner.base.effort import Effort
from sp_reasoner.learning.grammar.climb import Climb
from sp_reasoner.learning.grammar.code import START, Code, Rules, pooled
from sp_reasoner.learning.grammar.rewriting import tidy
from sp_reasoner.learning.grammar.sketch import ROUNDS, Phrases, sketch

Draft: TypeAlias = Literal["chain", "nothing", "sketch"]

PATIENCE = 15
"""Kicks in a row that may fail."""


@frozen
class Start:
    """What a start begins from, which words it takes to be alike, and how much work it may do."""

    draft: Draft
    classes: Sequence[str]
    seed: int
    allowed: int


@frozen
class Outcome:
    """A grammar with its bits, and G and E after each improvement on the way to it."""

    rules: Rules
    bits: float
    trail: list[tuple[float, float]]
    effort: Effort


def run_starts(task: tuple[Mapping[str, int], Code], starts: Sequence[Start]) -> list[Outcome]:
    return [run_start(*task, start) for start in starts]


def run_start(sentences: Mapping[str, int], code: Code, start: Start) -> Outcome:
    """Each class of words gets a name, which the first climb takes for a terminal."""
    random, effort, more = Random(start.seed), Effort(start.allowed), len(start.classes)
    names = {ord(w): code.first_class + n for n, words in enumerate(start.classes) for w in words}
    counts: Counter[str] = Counter()
    lexicon: Counter[str] = Counter()
    for sentence, count in sentences.items():
        counts[sentence.translate(names)] += count
        for word in filter(names.get, map(ord, sentence)):
            lexicon[chr(names[word]) + chr(word)] += count
    roughly_by_length = sorted(counts, key=lambda each: len(each) + 3 * random.random())
    classed = {each: counts[each] for each in roughly_by_length}
    climb = Climb(classed, Code(code.terminals + more, code.first_class + more), effort)
    match start.draft:
        case "chain":
            climb.descend(chain(classed, climb.code), lookahead=1)
        case "nothing":
            climb.take_in({}, lookahead=3)
        case "sketch":
            phrases = Phrases(classed)
            effort.spent += 10 * ROUNDS * phrases.size
            climb.take_in(sketch(phrases, climb.code, start.seed), lookahead=2)
    if start.draft != "chain":
        climb.kick(PATIENCE, random)
    trail = [{**rules, **lexicon} for rules in climb.trail]
    climb = Climb(sentences, code, effort)
    climb.descend(tidy(trail[-1]), lookahead=1)
    return Outcome(climb.trail[-1], climb.bits, list(map(code.parts, trail + climb.trail)), effort)


def polish(sentences: Mapping[str, int], code: Code, best: Outcome, random: Random,
           allowed: int) -> Outcome:  # fmt: skip
    """Kick a grammar with its words in place, which can also break up a wrong word class."""
    climb = Climb(sentences, code, Effort(allowed))
    climb.consider(best.bits, best.rules)
    climb.kick(PATIENCE, random)
    climb.descend(climb.trail[-1], lookahead=3)
    trail = [*best.trail, *map(code.parts, climb.trail)]
    return Outcome(climb.trail[-1], climb.bits, trail, climb.effort)


def chain(sentences: Mapping[str, int], code: Code) -> Rules:
    """Each symbol predicts the next. This needs no parsing, so that any input has an answer."""
    after: dict[str, str] = {}

    def rules(sentence: str) -> Iterator[str]:
        head = START
        for symbol in sentence[:-1]:
            rest = after.setdefault(symbol, chr(code.first_class + len(after)))
            yield head + symbol + rest
            head = rest
        yield head + sentence[-1]

    return tidy(pooled((rule, n) for each, n in sentences.items() for rule in rules(each)))
