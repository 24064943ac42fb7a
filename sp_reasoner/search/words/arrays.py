"""What the loops of the word index read and write."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sp_reasoner.readings.noisy_copy.copies import Ints
from sp_reasoner.readings.noisy_copy.edits import Floats

Numbers: TypeAlias = NDArray[np.uint32]  # of symbols: half the memory is half the cache misses
Bitsets: TypeAlias = NDArray[np.uint64]

# A feature is "the k-th occurrence of a symbol". In a large alphabet symbols share features,
# which can only lower a floor.
BUCKETS, OCCURRENCES = 256, 4


class Spelled(NamedTuple):
    """Sequences end to end: number `i` is `starts[i]:starts[i + 1]` of the other arrays."""

    starts: Ints
    symbols: Numbers
    forms: Numbers  # equal for variants of one symbol; the vowels come first
    alone: Floats  # the price of omitting it from a word, or of adding it to New


class Index(NamedTuple):
    """Words by length, then by cost, with the set of words that hold each feature."""

    words: Spelled
    bits: Floats  # (words,) the cost of naming each
    first_of_length: Ints  # (longest + 2,)
    holders: Bitsets  # (features, words / 64)
    starters: Bitsets  # (buckets, words / 64) the words that start with each


class Queries(NamedTuple):
    """Many News, each with what bounds its cost from below."""

    news: Spelled
    instead: Floats  # (2, symbols) the price of finding it in place of a consonant, or of a vowel
    misses: Floats  # (symbols,) the least price of leaving it unmatched at no change of length
    least_additions: Floats  # `news.alone`, sorted within each New
    least_misses: Floats  # `misses`, likewise
    feature_starts: Ints
    features: Numbers
    least_word_bits: Floats  # (news,) no word costs less to name than one that equals New


class Rules(NamedTuple):
    """The remaining prices, and the extent of the reference set."""

    swap: float
    variant: float
    first: float
    least_omission: float
    vowels: int  # how many of the forms are
    margin: float
    at_least: int


class Scratch(NamedTuple):
    """What the search writes to."""

    table: Floats  # (longest word + 1, longest New + 1) the cheapest edits between prefixes
    hits: Bitsets  # (most features + 2, words / 64)
    places: Ints  # (forms,) the positions in New of each, as bits; late positions share the last
    leaders: Floats  # (at_least,) the lowest totals so far, in order
    news: Ints  # (over words,) the candidates so far: the New of each, its word and its B_E
    words: Ints
    totals: Floats
    tally: Ints  # how many those are, and how many steps the search may still take


class Traces(NamedTuple):
    """Candidates, and room for how each turns into its New."""

    news: Ints
    words: Ints
    matches: Ints  # for each symbol of each one's New, 1 + the position that it matches, or 0
    edits: Ints  # (enough, 4) the candidate, the kind of edit and the two symbols that it names
