"""Unordered alignments by trying every set of patterns in every order."""

from collections import Counter
from itertools import combinations, permutations
from math import log2


def every_bag_alignment(corpus, observed):
    """B_E for each legal set of rows. A row is a frozenset of symbols."""
    bags = Counter()
    for pattern in corpus.patterns:
        bags[frozenset(pattern.symbols)] += pattern.frequency
    return {
        frozenset(rows): min(_order_bits(order, bags) for order in permutations(rows))
        for size in range(1, len(bags) + 1)
        for rows in combinations(bags, size)
        if not any(one < other for one, other in permutations(rows, 2))
        and any(_built_from(set(observed), order) for order in permutations(rows))
    }


def _built_from(observed, order):
    return all(row & observed.union(*order[:at]) for at, row in enumerate(order))


def _order_bits(order, bags):
    bits = 0.0
    for at, row in enumerate(order):
        shared = row & set().union(*order[:at])
        rivals = [sum(f for bag, f in bags.items() if symbol in bag) for symbol in shared]
        bits += log2(min([bags.total(), *rivals]) / bags[row])
    return bits
