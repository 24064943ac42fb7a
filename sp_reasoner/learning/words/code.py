"""The bits of a divided text.

In a context used T times with K distinct outcomes, an outcome seen c times has the probability
(c − d) / (T + a). A new one has (a + d K) / (T + a), times its probability at the next level,
which counts only such escapes. The levels are:

1. a word, given the word before it      } the encoding, E
2. a word                                }
3. a letter of a new word, or its end, given the letter before it   } the grammar, G
4. a letter; and then all letters alike                             }

Each level takes the d and a that make it cheapest.
"""

from math import lgamma, log, log2
from typing import Any

import numpy as np
from attrs import frozen

from sp_reasoner.learning.words.lattice import Lattice

DISCOUNTS = np.arange(1, 20) / 20
STRENGTHS = 2 ** np.arange(-2, 14, 0.5)


@frozen(eq=False)
class Level:
    """The counts of one level. Each distinct (context, outcome) has a key, in sorted order."""

    keys: Any
    counts: Any
    width: int
    totals: Any  # T, by context
    kinds: Any  # K, by context
    discount: float
    strength: float
    bits: float

    @property
    def escapes(self) -> Any:
        """The outcomes that go on to the next level."""
        return self.keys % self.width

    def probabilities(self, contexts: Any, outcomes: Any, below: Any) -> Any:
        """P(outcome | context), by either route, where `below` is P(outcome) at the next level."""
        keys = contexts * self.width + outcomes
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        seen = np.where(self.keys[at] == keys, self.counts[at] - self.discount, 0)
        escape = self.strength + self.discount * self.kinds[contexts]
        return (seen + escape * below) / (self.totals[contexts] + self.strength)


def fit_level(contexts: Any, outcomes: Any, width: int) -> Level:
    """Count outcomes, all below `width`, in their contexts. Their order does not matter.

    >>> round(fit_level(np.zeros(3, int), np.array([1, 1, 2]), 3).bits, 2)
    2.57
    """
    keys, counts = np.unique(contexts.astype(np.int64) * width + outcomes, return_counts=True)
    totals, kinds = (np.bincount(each, minlength=width) for each in (contexts, keys // width))
    d, a = DISCOUNTS[:, None], STRENGTHS
    escapes = _log_rising(a / d, kinds) + len(keys) * np.log(d)
    nats = _log_rising(a, totals) - escapes - _log_rising(1 - d, counts - 1)
    row, column = np.unravel_index(nats.round(6).argmin(), nats.shape)
    best = float(d[row, 0]), float(a[column]), float(nats[row, column]) / log(2)
    return Level(keys, counts, width, totals, kinds, *best)


def _log_rising(base: Any, lengths: Any) -> Any:
    """Σ ln [base (base + 1) … (base + n − 1)] over the n in `lengths`, for an array of bases."""
    distinct, times = np.unique(lengths[lengths > 0], return_counts=True)
    log_gamma = np.vectorize(lgamma, otypes=[float])
    return log_gamma(base[..., None] + distinct) @ times - log_gamma(base) * times.sum()


@frozen(eq=False)
class Model:
    """A division, the number of each of its words in turn, and the four levels fitted to it."""

    division: Any
    words: Any
    levels: tuple[Level, Level, Level, Level]

    @property
    def parts(self) -> tuple[float, float]:
        """G and E."""
        pair, word, spelling, letter = self.levels
        first_sights = len(letter.keys) * log2(letter.width)
        return spelling.bits + letter.bits + first_sights, pair.bits + word.bits

    @property
    def bits(self) -> float:
        return sum(self.parts)

    def spelling_bits(self, before: Any, letters: Any) -> Any:
        """The bits of each letter after the one before it. 0 is both a word's start and its end."""
        spelling, letter = self.levels[2:]
        alone = letter.probabilities(0, np.arange(letter.width), 1 / letter.width)
        return -np.log2(spelling.probabilities(before, letters, alone[letters]))


def fit_model(text: Any, lattice: Lattice, division: Any) -> Model:
    """A word that is no candidate occurs only once, so the place where it ends names it."""
    ends = np.flatnonzero(division)
    lengths = division[ends]
    edges = lattice.edges[ends] + lengths - 1
    recurs = edges < lattice.edges[ends + 1]
    words = np.where(recurs, lattice.words[edges * recurs], len(lattice.lengths) + ends)
    pair = fit_level(np.roll(words, 1), words, len(lattice.lengths) + len(text))
    word = fit_level(np.zeros_like(pair.keys), pair.escapes, pair.width)
    first = np.unique(words, return_index=True)[1]
    lexicon = _lexicon(text, ends[first], lengths[first])
    spelling = fit_level(np.roll(lexicon, 1), lexicon, int(text.max()) + 1)
    letter = fit_level(np.zeros_like(spelling.keys), spelling.escapes, spelling.width)
    return Model(division, words, (pair, word, spelling, letter))


def _lexicon(text: Any, ends: Any, lengths: Any) -> Any:
    """These words, each with a 0 after it. The end of a line is the word with no letters."""
    sizes = np.where(text[ends] == 0, 0, lengths) + 1
    stops = np.cumsum(sizes)
    letters = text.take(np.arange(stops[-1]) + np.repeat(ends + 2 - stops, sizes), mode="clip")
    letters[stops - 1] = 0
    return letters
