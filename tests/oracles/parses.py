"""Parsing by trying everything: the slow twin of the chart.

A grammar here is a list of (head, body, probability). Capitals are nonterminals, and S starts.
"""

from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, pairwise, product
from math import inf, prod

from hypothesis import strategies as st


@st.composite
def grammars(draw, empty_rules=True):
    """Small grammars, with whatever recursion, cycles and undefined nonterminals come up."""
    bodies = st.lists(st.sampled_from("SABab"), min_size=not empty_rules, max_size=4).map(tuple)
    weights = {("S", ("a",)): 1, ("A", ("b",)): 1}
    rules = st.tuples(st.sampled_from("SSAB"), bodies)
    weights |= draw(st.dictionaries(rules, st.integers(1, 4), min_size=2, max_size=6))
    totals = Counter()
    for (head, _), weight in weights.items():
        totals[head] += weight
    return [(head, body, weight / totals[head]) for (head, body), weight in weights.items()]


def written(head, body):
    return " ".join([head, "->", *(each if each.isupper() else repr(each) for each in body)])


def as_pcfg(grammar):
    return "\n".join(f"{written(head, body)} [{p!r}]" for head, body, p in grammar)


def sentences(longest):
    return [words for size in range(1, longest + 1) for words in product("ab", repeat=size)]


def _splits(start, end, parts):
    if not parts:
        return [[]] if start == end else []
    cuts = combinations_with_replacement(range(start, end + 1), parts - 1)
    return [list(pairwise([start, *inner, end])) for inner in cuts]


def every_parse(grammar, words):
    """The probability of each tree that uses no rule twice over one stretch. No empty rules."""

    @cache
    def trees(symbol, start, end, above=frozenset()):
        if not symbol.isupper() or start == end:
            return {symbol: 1.0} if words[start:end] == (symbol,) else {}
        found = {}
        for rule in grammar:
            head, body, probability = rule
            if head != symbol or rule in above:
                continue
            chain = above | {rule} if len(body) == 1 else frozenset()
            for spans in _splits(start, end, len(body)):
                if all(left < right for left, right in spans):
                    below = [
                        trees(x, *at, chain).items() for x, at in zip(body, spans, strict=True)
                    ]
                    for children in product(*below):
                        tree = f"({head} {' '.join(child for child, _ in children)})"
                        found[tree] = probability * prod(p for _, p in children)
        return found

    return trees("S", 0, len(words))


def by_iteration(grammar, words, combine):
    """The probability of all parses (`sum`) or of the best (`max`), from ever deeper trees."""
    spans = list(combinations_with_replacement(range(len(words) + 1), 2))
    value = {(word, at, at + 1): 1.0 for at, word in enumerate(words)}
    for start, end in sorted(spans, key=lambda span: span[1] - span[0]):
        ways = [
            (head, p, [(x, *at) for x, at in zip(body, split, strict=True)])
            for head, body, p in grammar
            for split in _splits(start, end, len(body))
        ]
        for _ in range(2000):
            before = dict(value)
            for symbol in "SAB":
                own = (p * prod(value.get(x, 0) for x in xs) for h, p, xs in ways if h == symbol)
                value[symbol, start, end] = combine([0.0, *own])
            if value == before:
                break
    return value["S", 0, len(words)]


def fewest_faults(grammar, words, omitted, left_over):
    """Over every subsequence, the faults of the best tree that matches all of it."""
    return min(
        sum(map(left_over.get, words))
        - sum(map(left_over.get, kept))
        + omitted * _fewest_omissions(tuple(grammar), kept)
        for size in range(1, len(words) + 1)
        for kept in combinations(words, size)
    )


@cache
def _fewest_omissions(grammar, words):
    heads = {head for head, _, _ in grammar}
    spans = list(combinations_with_replacement(range(len(words) + 1), 2))
    cost = {(word, at, at + 1): 0 for at, word in enumerate(words)}
    cost |= {(x, at, at): 1 for x in "SABab" for at in range(len(words) + 1)}
    before = None
    while cost != before:
        before = dict(cost)
        for (head, body, _), (start, end) in product(grammar, spans):
            for split in _splits(start, end, len(body)):
                total = sum(cost.get((x, *at), inf) for x, at in zip(body, split, strict=True))
                cost[head, start, end] = min(total, cost.get((head, start, end), inf))
    return min(cost.get((head, 0, len(words)), inf) for head in heads)
