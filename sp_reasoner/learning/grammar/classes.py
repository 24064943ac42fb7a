"""Word classes from neighbours alone, which give the search a head start.

Classes are merged while that shortens a message in which each class predicts the next:

    Σ_classes 2 log f! + Σ_{pairs seen} [log(terminals + 1) − log (n − 1)!]

where a class occurs f times, and a pair of neighbouring classes n times.
"""

from collections import defaultdict
from collections.abc import Mapping
from heapq import heapify, heappop, heappush
from math import log
from typing import Any

import numpy as np

from sp_reasoner.learning.grammar.code import FIRST_TERMINAL, Rules, as_array, heads

MOST_WORDS = 500
_USUAL = 0.15
"""A place with less than this share of the uses at a word's commonest may be a slip."""


def word_classes(sentences: Mapping[str, int], terminals: int) -> list[str]:
    r"""The classes of several terminals, as strings. Those past `MOST_WORDS` start as one class.

    >>> word_classes({"\2\4": 9, "\3\4": 9, "\2\5": 9, "\3\5": 9}, 4)
    ['\x02\x03', '\x04\x05']
    """
    last = FIRST_TERMINAL + min(terminals - 1, MOST_WORDS)
    text = np.minimum(as_array(["", *sentences]), last)
    weights = np.repeat(list(sentences.values()), [len(each) + 1 for each in sentences])
    pairs = np.zeros((last + 1, last + 1), np.int64)
    np.add.at(pairs, (text[:-1], text[1:]), weights)
    merger = _Merger(pairs, log(terminals + 1))
    members = {number: chr(number) for number in range(FIRST_TERMINAL, last)}
    members[last] = "".join(map(chr, range(last, FIRST_TERMINAL + terminals)))
    before = 0
    while len(members) != before:
        before = len(members)
        queue = [(merger.best_partner(each)[0], each) for each in members]
        heapify(queue)
        while queue and queue[0][0] < 0:
            _, one = heappop(queue)
            if one in members:
                change, other = merger.best_partner(one)
                if change < 0 and not (queue and queue[0][0] < change):
                    merger.merge(one, other)
                    members[one] += members.pop(other)
                heappush(queue, (change, one))
    return sorted("".join(sorted(each)) for each in members.values() if len(each) > 1)


def interchangeable(rules: Rules) -> list[str]:
    """The classes of several terminals that usually stand in the same places of a grammar.

    >>> interchangeable({"SXc": 2, "SXd": 2, "Sd": 1, "Xa": 2, "Xb": 2})
    ['ab']
    """
    classes = set(heads(rules))
    places: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for rule, count in rules.items():
        for at, symbol in enumerate(rule):
            if symbol not in classes:
                places[symbol][rule[:at], rule[at + 1 :]] = count
    alike: defaultdict[frozenset[tuple[str, str]], str] = defaultdict(str)
    for word, own in sorted(places.items()):
        usual = _USUAL * max(own.values())
        alike[frozenset(place for place, count in own.items() if count >= usual)] += word
    return [each for each in alike.values() if len(each) > 1]


class _Merger:
    """The counts of neighbouring classes, and what merging two would change, in nats."""

    def __init__(self, pairs: Any, pair_nats: float) -> None:
        self.pairs, self.frequencies = pairs, pairs.sum(axis=1)
        logs = np.log(np.arange(1, 2 * self.frequencies.sum() + 1))
        self.log_factorial = np.concatenate([[0], np.cumsum(logs)])
        self.price = np.concatenate([[0], pair_nats - self.log_factorial])

    def best_partner(self, one: int) -> tuple[float, int]:
        pairs, price, factorial = self.pairs, self.price, self.log_factorial
        others = np.flatnonzero(self.frequencies)
        others = others[(others >= FIRST_TERMINAL) & (others != one)]
        if not len(others):
            return 0, one
        own, theirs = self.frequencies[one], self.frequencies[others]
        change = 2 * (factorial[own + theirs] - factorial[own] - factorial[theirs])
        for table in pairs, pairs.T:
            beside = np.flatnonzero(table[one])
            beside = beside[beside != one]
            mine, rest = table[one, beside], table[np.ix_(others, beside)]
            rest[others[:, None] == beside] = 0  # pairs within the two are counted below
            change += (price[mine + rest] - price[mine] - price[rest]).sum(axis=1)
        within = pairs[one, one], pairs[one, others], pairs[others, one], pairs[others, others]
        change += price[sum(within)] - sum(price[each] for each in within)
        best = change.round(6).argmin()
        return round(float(change[best]), 6), int(others[best])

    def merge(self, one: int, other: int) -> None:
        for table in self.pairs, self.pairs.T, self.frequencies:
            table[one] += table[other]
            table[other] = 0
