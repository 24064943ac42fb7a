"""Divide each line again, as the code of all the other lines would have it.

A long line is taken in stretches, between words that are held fixed.
"""

from math import inf, log2
from typing import Any, NamedTuple

import numpy as np

from sp_reasoner.base.compiling import borrowed
from sp_reasoner.learning.words.code import Model
from sp_reasoner.learning.words.lattice import LONGEST, RUN, Lattice

STRETCH = 64
"""The words in a stretch of a long line. Its first stretch may have twice as many."""
TOTAL, KINDS, ESCAPES = range(3)
FIRST, NEXT, LAST = range(3)


class Counts(NamedTuple):
    """Levels 1 and 2 of the code, as they change."""

    keys: Any  # a hash table of pairs of words, in which 0 is a free place
    pairs: Any  # the count at each place
    words: Any  # (words + 1, 3): T, K and the count at level 2. The last row is level 2's T and K
    settings: Any  # d and a at level 1, then at level 2


class Paths(NamedTuple):
    """For each position in a stretch, and each length of the word that ends there."""

    bits: Any
    word: Any
    before: Any  # the length of the word before


def sweep(text: Any, lattice: Lattice, model: Model, random: np.random.Generator) -> Any:
    """A new division, made one stretch at a time in a random order."""
    pair, word, *_ = model.levels
    places = 1 << (len(text) + 2 * len(model.words)).bit_length()
    settings = np.array([pair.discount, pair.strength, word.discount, word.strength])
    by_word = np.zeros((pair.width + 1, 3), np.int32)
    counts = Counts(np.zeros(places, np.int64), np.zeros(places, np.int32), by_word, settings)
    spelling, stretches = _spelling(text, model), _stretches(model, random)
    shape = (2 * STRETCH + 2) * LONGEST, LONGEST + 1
    paths = Paths(np.zeros(shape), np.zeros(shape, np.int64), np.zeros(shape, np.int8))
    division = model.division.copy()
    RUN(50 * len(text), redivide, lattice, counts, paths, spelling, stretches, division)
    return division


def _spelling(text: Any, model: Model) -> Any:
    """The bits of each symbol as a word's first, as its last, and (summed) after the one before."""
    letters, edge = np.arange(text.max() + 1), np.zeros(text.max() + 1, int)
    first, last = model.spelling_bits(edge, letters), model.spelling_bits(letters, edge)
    following = np.cumsum(model.spelling_bits(np.roll(text, 1).astype(int), text))
    return np.stack([first[text], following, last[text]], axis=1)


def _stretches(model: Model, random: np.random.Generator) -> Any:
    """The ends of the fixed words before and after each stretch. A long line's differ each time."""
    number = np.arange(len(model.words))
    in_line = number - np.maximum.accumulate(np.where(model.words, 0, number))
    anchors = (in_line > STRETCH) & (number % STRETCH == random.integers(STRETCH))
    fixed = np.flatnonzero(model.division)[anchors | (model.words == 0)]
    return random.permutation(np.stack([np.append(-1, fixed[:-1]), fixed], axis=1))


def redivide(lattice: Lattice, counts: Counts, paths: Paths, spelling: Any, stretches: Any,
             division: Any) -> None:  # fmt: skip
    """Take each stretch out of the counts, divide it at the least cost, and put it back."""
    lattice, counts, paths = borrowed(lattice), borrowed(counts), borrowed(paths)
    spelling, division = borrowed(spelling), borrowed(division)
    _count(lattice, counts, division, -1, len(division) - 1, 1)
    for number in range(len(stretches)):
        before, after = stretches[number, 0], stretches[number, 1]
        _count(lattice, counts, division, before, after, -1)
        _search(lattice, counts, paths, spelling, division, before, after)
        at, length = after, int(division[after])
        while at > before:
            for inside in range(at - length + 1, at):
                division[inside] = 0
            division[at] = length
            at, length = at - length, int(paths.before[at - before, length])
        _count(lattice, counts, division, before, after, 1)


def _search(lattice: Lattice, counts: Counts, paths: Paths, spelling: Any, division: Any,
            before: int, after: int) -> None:  # fmt: skip
    """Viterbi's algorithm, whose state is the last word. Column 0 holds the cheapest escape."""
    last = after - division[after]
    for at in range(before, after + 1):
        row = at - before
        paths.bits[row, 0] = inf
        for length in range(1, LONGEST + 1):
            paths.word[row, length] = -1  # where no pair can start with it
            if not before < at < after:
                if length != max(division[at], 1):
                    continue
            elif at > last or length > row:
                continue
            word = _word(lattice, at, length)
            bits = 0.0
            if at > before:
                bits = _arrive(counts, paths, row, length, word, _spell(spelling, at, length))
            total = counts.words[word, TOTAL]
            if total:
                paths.bits[row, length], paths.word[row, length] = bits, word
                discount, strength = counts.settings[0], counts.settings[1]
                bits += log2((total + strength) / (strength + discount * counts.words[word, KINDS]))
            if bits < paths.bits[row, 0]:
                paths.bits[row, 0], paths.before[row, 0] = bits, length


def _arrive(counts: Counts, paths: Paths, row: int, length: int, word: int, spelt: float) -> float:
    """The fewest bits up to and including a word: by an escape, or as the second of a pair."""
    start, escapes, level = row - length, counts.words[word, ESCAPES], len(counts.words) - 1
    discount, strength = counts.settings[2], counts.settings[3]
    paths.before[row, length] = paths.before[start, 0]
    total = counts.words[level, TOTAL] + strength
    if not escapes:
        new = strength + discount * counts.words[level, KINDS]
        return float(paths.bits[start, 0] + log2(total / new) + spelt)
    best = paths.bits[start, 0] + log2(total / (escapes - discount))
    discount, strength = counts.settings[0], counts.settings[1]
    for other in range(1, LONGEST + 1):
        previous = paths.word[start, other]
        if previous >= 0 and paths.bits[start, other] < best:
            seen = counts.pairs[_place(counts, previous, word)]
            if seen:
                total = counts.words[previous, TOTAL] + strength
                bits = paths.bits[start, other] + log2(total / (seen - discount))
                if bits < best:
                    best, paths.before[row, length] = bits, other
    return float(best)


def _spell(spelling: Any, at: int, length: int) -> float:
    start = at - length + 1
    inner = spelling[at, NEXT] - spelling[start, NEXT]
    return float(spelling[start, FIRST] + inner + spelling[at, LAST])


def _count(lattice: Lattice, counts: Counts, division: Any, before: int, after: int,
           change: int) -> None:  # fmt: skip
    """Add or remove each pair whose second word ends after `before`, up to `after`."""
    at, level = after, len(counts.words) - 1
    while at > before:
        word = _word(lattice, at, division[at])
        at -= division[at]
        previous = _word(lattice, at, division[at])
        place = _place(counts, previous, word)
        counts.keys[place] = previous * len(counts.words) + word + 1
        counts.words[previous, TOTAL] += change
        counts.pairs[place] += change
        if counts.pairs[place] == (change > 0):  # its first sight, or its last
            counts.words[previous, KINDS] += change
            counts.words[word, ESCAPES] += change
            counts.words[level, TOTAL] += change
            counts.words[level, KINDS] += change * (counts.words[word, ESCAPES] == (change > 0))


def _word(lattice: Lattice, at: int, length: int) -> int:
    if at < 0:
        return 0
    edge = lattice.edges[at] + length - 1
    return int(lattice.words[edge] if edge < lattice.edges[at + 1] else len(lattice.lengths) + at)


def _place(counts: Counts, previous: int, word: int) -> int:
    """Where a pair is in the hash table, or else a free place for it."""
    key, mask = previous * len(counts.words) + word + 1, len(counts.keys) - 1
    place = (previous * 2_654_435_761 + word * 40_503) & mask
    while counts.keys[place] != 0 and counts.keys[place] != key:
        place = (place + 1) & mask
    return place
