"""A first division: expectation-maximisation over the substrings that recur.

A candidate u that is expected n(u) times has the weight n(u) / Σ n · exp(−|u|^β). The penalty on
length stops whole lines from becoming words. A *division* gives, at each position, the length of
the word that ends there, or 0. The end of a line is the symbol 0, and a word by itself.
"""

from typing import Any, NamedTuple

import numpy as np

from sp_reasoner.base.compiling import Switch

LONGEST = 16
ROUNDS = 15
RUN = Switch(patience=1_000_000, views=True)  # in edges visited
_NEGLIGIBLE = 1e-7
_TINY = 1e-100


class Lattice(NamedTuple):
    """The candidates that end at position j are `words[edges[j] : edges[j + 1]]`, shortest first.

    A symbol's candidate has the symbol's own number.
    """

    edges: Any  # (positions + 1,)
    words: Any  # (edges,)
    lengths: Any  # (candidates,)


def find_candidates(text: Any) -> Lattice:
    """Every symbol, and every substring of a line that occurs twice or more.

    >>> find_candidates(np.array([1, 2, 1, 2, 0])).words.tolist()
    [1, 2, 3, 1, 2, 3, 0]
    """
    alphabet = int(text.max()) + 1
    ends, words = np.arange(len(text), dtype=np.int32), text
    layers, sizes = [(ends, words)], [alphabet]
    for length in range(1, LONGEST):
        inside = (text[ends] != 0) & (text[ends - length] != 0)  # the text ends with 0
        ends, words = ends[inside], words[inside]
        longer = words.astype(np.int64) * alphabet + text[ends - length]
        _, kinds, counts = np.unique(longer, return_inverse=True, return_counts=True)
        recurs = counts > 1
        numbers = (sum(sizes) + np.cumsum(recurs) - 1).astype(np.int32)
        ends, words = ends[recurs[kinds]], numbers[kinds[recurs[kinds]]]
        layers.append((ends, words))
        sizes.append(int(recurs.sum()))
    edges = np.zeros(len(text) + 1, np.int64)
    for ends, _ in layers:
        edges[ends + 1] += 1
    edges = np.cumsum(edges)
    found = np.empty(edges[-1], np.int32)
    for shorter, (ends, words) in enumerate(layers):
        found[edges[ends] + shorter] = words
    return Lattice(edges, found, np.repeat(np.arange(1, LONGEST + 1, dtype=np.int8), sizes))


def divide(lattice: Lattice, breaks: Any, exponent: float) -> Any:
    """The likeliest division, after `ROUNDS` rounds from equal counts.

    `breaks` multiplies the weight of a word that ends at each position.
    """
    left = Lattice(lattice.edges.copy(), lattice.words.copy(), lattice.lengths)
    penalties = np.exp(-(np.arange(LONGEST + 1) ** exponent))[left.lengths]
    least = _NEGLIGIBLE * (left.lengths == 1)  # so that every line has a division
    shares, sums = np.empty(len(left.words)), np.empty(len(left.edges))
    weights = penalties / (len(penalties) - 1)
    for _ in range(ROUNDS):
        counts = np.zeros_like(weights)
        RUN(2 * left.edges[-1], expect, left, weights, breaks, shares, sums, counts)
        weights = np.where(counts < _NEGLIGIBLE, least, counts) / counts[1:].sum() * penalties
    division = np.zeros(len(breaks), np.int8)
    with np.errstate(divide="ignore"):
        RUN(left.edges[-1], cheapest, left, -np.log2(weights), -np.log2(breaks), sums, division)
    return division


def expect(
    lattice: Lattice, weights: Any, breaks: Any, shares: Any, sums: Any, counts: Any
) -> None:
    """Add each candidate's expected uses to `counts`, and drop the edges that have no weight.

    Going forward, `sums[j]` is the weight of all divisions of the first j symbols, up to a scale,
    and `shares` is each last word's part in it. Going back, `sums[j]` is P(a word ends there).
    """
    edges, words, lengths = lattice
    size, kept, first = len(edges) - 1, 0, 0
    sums[0] = 1.0
    for end in range(1, size + 1):
        total = 0.0
        for edge in range(first, edges[end]):
            word = words[edge]
            if weights[word] > 0:
                words[kept], shares[kept] = word, weights[word] * sums[end - lengths[word]]
                total += shares[kept]
                kept += 1
        first, edges[end], sums[end] = edges[end], kept, total * breaks[end - 1]
        for edge in range(edges[end - 1], kept):
            shares[edge] /= total
        if not _TINY < total < 1 / _TINY:
            for recent in range(max(0, end - LONGEST), end + 1):
                sums[recent] /= total
    for end in range(size + 1):
        sums[end] = 1.0 if end == size else 0.0
    for end in range(size, 0, -1):
        for edge in range(edges[end - 1], edges[end]):
            word, expected = words[edge], sums[end] * shares[edge]
            counts[word] += expected
            sums[end - lengths[word]] += expected


def cheapest(lattice: Lattice, bits: Any, breaks: Any, sums: Any, division: Any) -> None:
    """Viterbi's algorithm: write the division whose words have the fewest `bits`."""
    edges, words, lengths = lattice
    sums[0] = 0.0
    for end in range(1, len(edges)):
        sums[end] = np.inf
        for edge in range(edges[end - 1], edges[end]):
            word = words[edge]
            cost = sums[end - lengths[word]] + bits[word] + breaks[end - 1]
            if cost < sums[end]:
                sums[end], division[end - 1] = cost, lengths[word]
    inside = 0
    for at in range(len(division) - 1, -1, -1):
        if inside:
            division[at] = 0
        inside = (inside or division[at]) - 1
