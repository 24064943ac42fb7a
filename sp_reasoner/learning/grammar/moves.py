"""The grammars one step from a given one. Each kind of step offers only its likeliest few."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, islice
from typing import TypeAlias

from sp_reasoner.learning.grammar.code import END, START, Rules, heads
from sp_reasoner.learning.grammar.rewriting import fill, fold, inline, merge, shift_in, shift_out

Frame: TypeAlias = tuple[str, str]
"""A rule with a hole: what stands before it, head included, and what after."""
Pair: TypeAlias = tuple[str, str]

LONGEST_FILLER = 5
LONGEST_CHUNK = 8
FEW = 10


def successors(rules: Rules, new: str) -> Iterator[Rules]:
    """`new` is a free name, for the steps that make a class."""
    classes = dict.fromkeys(heads(rules))
    frames = _frames(rules)
    shared = _shared_frames(frames)
    alike = sorted(shared, key=lambda pair: -sum([len(a) + len(b) for a, b in shared[pair]]))
    for pair in dict.fromkeys([*alike[: 3 * FEW], *_similar_symbols(rules, classes)]):
        yield from _unified(rules, pair, classes, new)
    for pair in alike[:FEW]:
        yield fill(rules, new, [(a, filler, b) for a, b in shared[pair] for filler in pair])
    for a, b in sorted(frames, key=lambda at: -len(frames[at]) * len("".join(at)))[: FEW // 2]:
        yield fill(rules, new, [(a, filler, b) for filler in frames[a, b]])
    for chunk in _chunks(rules):
        yield fold(rules, new, chunk)
    yield from islice(_folded(rules), 4 * FEW)
    yield from islice(_reshaped(rules, classes), 2 * FEW)


def _frames(rules: Rules) -> dict[Frame, list[str]]:
    """The frames that several fillers fit. A whole body is no filler: its frame is its class."""
    frames = defaultdict(list)
    for rule in rules:
        size = len(rule)
        for start in range(1, size):
            before = rule[:start]
            for end in range(start + 1, min(start + LONGEST_FILLER, size - (start == 1)) + 1):
                frames[before, rule[end:]].append(rule[start:end])
    return {frame: fillers for frame, fillers in frames.items() if len(fillers) > 1}


def _shared_frames(frames: dict[Frame, list[str]]) -> dict[Pair, list[Frame]]:
    """Two phrases that start or end alike are left out: a smaller hole shows their difference."""
    shared = defaultdict(list)
    for frame, fillers in frames.items():
        for a, b in combinations(sorted(fillers, key=lambda each: (len(each), each))[:FEW], 2):
            if len(a) == 1 or (a[0] != b[0] and a[-1] != b[-1]):
                shared[a, b].append(frame)
    return shared


def _similar_symbols(rules: Rules, classes: dict[str, None]) -> list[Pair]:
    """Symbols with like neighbours, classes with a like body, and those that derive each other."""
    company: defaultdict[tuple[int, str], dict[str, None]] = defaultdict(dict)
    for rule in rules:
        company[0, rule[1:]][rule[0]] = None
        if len(rule) > 2:
            for left, symbol, right in zip(rule, rule[1:], rule[2:] + rule[0], strict=False):
                company[-1, left][symbol] = company[1, right][symbol] = None
    places = Counter([symbol for symbols in company.values() for symbol in symbols])
    common = Counter(
        [pair for each in company.values() for pair in combinations(sorted(each)[-FEW:], 2)]
    )
    similar = sorted(common, key=lambda ab: -(common[ab] ** 2) / (places[ab[0]] * places[ab[1]]))
    units = [(min(rule), max(rule)) for rule in rules if rule[1:] in classes]
    whole = [(START, head) for head in classes if head != START]
    return [*similar[: 2 * FEW], *units[:FEW], *whole[:FEW]]


def _unified(rules: Rules, pair: Pair, classes: dict[str, None], new: str) -> Iterator[Rules]:
    """Make two phrases interchangeable everywhere. If one holds the other, it may also keep it."""
    short, long = pair
    if short in classes and long in classes:
        yield merge(rules, short, long)
    elif long in classes:
        yield fold(rules, long, short)
    elif short in classes:
        yield fold(rules, short, long)
    else:
        folded = fold(rules, new, long)
        yield fold(folded, new, short)
        if short in long:
            yield fold(folded, new, short, folded.keys() - {new + long})


def _chunks(rules: Rules) -> list[str]:
    """The phrases whose naming would save the most symbols."""
    counts = Counter(
        [
            rule[start:end]
            for rule in rules
            for start in range(1, len(rule) - 1)
            for end in range(start + 2, min(start + LONGEST_CHUNK, len(rule)) + 1)
        ]
    )
    repeated = [phrase for phrase, count in counts.items() if count > 1]
    return sorted(repeated, key=lambda phrase: (1 - counts[phrase]) * (len(phrase) - 1))[:FEW]


def _folded(rules: Rules) -> Iterator[Rules]:
    """Write a class for one of its bodies: everywhere, or in the rules of one class."""
    bodies = END.join([rule[1:] for rule in rules])
    savings = {rule: (bodies.count(rule[1:]) - 1) * (len(rule) - 1) for rule in rules}
    for source in sorted(filter(savings.get, rules), key=lambda rule: -savings[rule]):
        head, phrase = source[0], source[1:]
        yield fold(rules, head, phrase)
        holders = defaultdict(list)
        for rule in rules:
            if phrase in rule[1:] and rule != source:
                holders[rule[0]].append(rule)
        if len(holders) > 1:
            for within in holders.values():
                yield fold(rules, head, phrase, within)


def _reshaped(rules: Rules, classes: dict[str, None]) -> Iterator[Rules]:
    """Move the edges of a class, or remove it. The language stays the same."""
    text = END + END.join([rule[1:] for rule in rules]) + END
    bodies = defaultdict(list)
    for rule in rules:
        bodies[rule[0]].append(rule[1:])
    for head in classes:
        if head == START:
            continue
        own, uses, at = bodies[head], text.count(head), text.index(head)
        if uses == 1 or len(own) == 1:
            yield inline(rules, head)
        for before, after in (own[0][0], ""), ("", own[0][-1]):
            fits = (len(b) > 1 and b.startswith(before) and b.endswith(after) for b in own)
            if before + after != head and all(fits):
                yield shift_out(rules, head, before, after)
        for before, after in (text[at - 1], ""), ("", text[at + 1]):
            if before + after not in (END, head) and text.count(before + head + after) == uses:
                yield shift_in(rules, head, before, after)
