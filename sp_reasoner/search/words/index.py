"""A word list and its queries as the arrays that the search runs on."""

from collections.abc import Iterable, Sequence
from itertools import chain, count, repeat
from typing import Any, cast

import numpy as np

from sp_reasoner.readings.noisy_copy.copies import Ints, owners_of, starts_of
from sp_reasoner.readings.noisy_copy.edits import (
    VOWELS,
    EditCosts,
    Floats,
    pattern_bits,
    plain_form,
)
from sp_reasoner.search.words.arrays import (
    BUCKETS,
    OCCURRENCES,
    Bitsets,
    Index,
    Numbers,
    Queries,
    Spelled,
)
from sp_reasoner.wordlist import WordList

_DEAR = 1000.0  # a floor may take a forbidden omission for one of this price


class WordIndex:
    """The entries of a word list by length and then by frequency, priced for one set of costs."""

    def __init__(self, word_list: WordList, costs: EditCosts) -> None:
        self.costs = costs
        self.least_omission = min(costs.omission, costs.doubling, _DEAR)
        self.counts, self._spaced = word_list.counts, word_list.unit == "tokens"
        frequencies = np.fromiter(self.counts.values(), np.float64)
        lengths = np.fromiter(map(len, word_list.spellings), np.int64)
        order = np.lexsort((-frequencies, lengths))
        self.words = _reordered(self.counts, order)
        self.frequencies = frequencies = frequencies[order]
        spellings = _reordered(word_list.spellings, order) if self._spaced else self.words
        self._log_total = np.log2(frequencies.max()) + pattern_bits(frequencies).min()

        self.alphabet, numbers = _alphabet(spellings)
        self._symbols = {symbol: number for number, symbol in enumerate(self.alphabet)}
        plain = sorted(set(map(plain_form, self.alphabet)), key=lambda f: (f not in VOWELS, f))
        self._forms = {form: number for number, form in enumerate(plain)}
        self.vowels = len(VOWELS.intersection(plain))
        starts, symbols, forms = self._numbered(spellings, self.alphabet, numbers)
        counts = np.append(np.bincount(forms), 1)  # the last stands for any unknown symbol
        # M(x), rounded in binary so that sums of equal prices are equal in any order
        self.form_bits = np.round(pattern_bits(counts) * 1024) / 1024
        omissions = self._or_doubling(costs.omission, starts, forms)
        buckets = min(len(counts), BUCKETS)
        self.arrays = Index(
            Spelled(starts, symbols, forms, omissions),
            self._log_total - np.log2(frequencies),
            np.searchsorted(lengths[order], np.arange(lengths.max() + 2)),
            _sets(*_features(starts, forms), buckets * OCCURRENCES, len(order)),
            _sets(np.arange(len(order)), forms[starts[:-1]] % BUCKETS, buckets, len(order)),
        )

    def queries(self, news: Sequence[Sequence[str]]) -> tuple[Queries, list[str]]:
        """The News, each of one symbol or more, as arrays; and the symbols that the list lacks."""
        costs, (alphabet, numbers) = self.costs, _alphabet(news)
        starts, symbols, forms = self._numbered(news, alphabet, numbers)
        naming = self.form_bits[forms]
        additions = self._or_doubling(costs.addition + naming, starts, forms)
        is_vowel = np.array([plain_form(each) in VOWELS for each in alphabet])[numbers]
        vowel = costs.substitution - min(costs.vowel, costs.substitution, _DEAR)
        instead = np.array([costs.substitution + naming] * 2)
        instead[1, is_vowel] = vowel + naming[is_vowel]
        misses = np.minimum(instead[1], additions + self.least_omission)
        owners, features = _features(starts, forms)
        texts = map(" ".join if self._spaced else "".join, news)
        exact = np.fromiter(map(self.counts.get, texts, repeat(np.inf)), np.float64)
        queries = Queries(
            Spelled(starts, symbols, forms, additions),
            instead,
            misses,
            _sorted_within(additions, starts),
            _sorted_within(misses, starts),
            starts_of(owners, len(news)),
            features,
            np.maximum(self._log_total - np.log2(exact), 0),
        )
        return queries, [each for each in alphabet if each not in self._symbols]

    def _numbered(
        self, spellings: Sequence[Sequence[str]], alphabet: list[str], numbers: Numbers
    ) -> tuple[Ints, Numbers, Numbers]:
        """Where each sequence starts, and the list's numbers for its symbols and their forms.

        Symbols that the list lacks are numbered on from its last, and share one form.
        """
        starts = np.append(0, np.fromiter(map(len, spellings), np.int64).cumsum())
        known, further = self._symbols, count(len(self._symbols))
        symbols = [known[each] if each in known else next(further) for each in alphabet]
        forms = [self._forms.get(plain_form(each), len(self._forms)) for each in alphabet]
        return starts, np.array(symbols, np.uint32)[numbers], np.array(forms, np.uint32)[numbers]

    def _or_doubling(self, prices: Floats | float, starts: Ints, forms: Numbers) -> Floats:
        repeats = (forms == np.roll(forms, 1)) & (forms < len(self._forms))
        repeats[starts[:-1]] = False
        return np.where(repeats, np.minimum(prices, self.costs.doubling), prices)


def _reordered(items: Iterable[Any], order: Ints) -> list[Any]:
    return list(np.fromiter(items, object)[order])


def _alphabet(spellings: Sequence[Sequence[str]]) -> tuple[list[str], Numbers]:
    """The distinct symbols in sorted order, and the place among them of each symbol in turn."""
    if isinstance(spellings[0], str):  # letters are numbers already
        text = "".join(cast(Sequence[str], spellings))
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        used = np.bincount(codes) > 0
        return list(map(chr, np.flatnonzero(used))), (used.cumsum(dtype=np.uint32) - 1)[codes]
    alphabet = sorted(set(chain.from_iterable(spellings)))
    places = {symbol: at for at, symbol in enumerate(alphabet)}
    return alphabet, np.fromiter(map(places.__getitem__, chain.from_iterable(spellings)), np.uint32)


def _sorted_within(values: Floats, starts: Ints) -> Floats:
    distinct, ranks = np.unique(values, return_inverse=True)
    keys: Ints = np.sort(owners_of(starts) * len(distinct) + ranks)
    return distinct[keys % len(distinct)]


def _features(starts: Ints, forms: Numbers) -> tuple[Ints, Numbers]:
    """Each (sequence, feature) pair, in the order of the sequences."""
    keys = np.repeat(np.arange(len(starts) - 1) * BUCKETS, np.diff(starts))
    keys += forms.astype(np.uint8)  # the remainder by BUCKETS
    keys.sort()
    earlier = np.zeros(len(keys), np.uint8)  # occurrences of the same key
    for back in range(1, OCCURRENCES + 1):
        earlier[back:] += keys[back:] == keys[:-back]
    kept = earlier < OCCURRENCES
    keys = keys[kept]
    features = keys.astype(np.uint8).astype(np.uint32) * OCCURRENCES + earlier[kept]
    keys //= BUCKETS
    return keys, features


def _sets(words: Ints, features: Numbers, count: int, size: int) -> Bitsets:
    """For each of `count` features, which of `size` words are paired with it."""
    shape = count, (size + 63) // 64
    holders = np.zeros(shape, np.uint64)
    # A byte at a time, to keep the working arrays small. Word 0 is the lowest bit.
    members = np.uint8(1) << words.astype(np.uint8) % 8
    words //= 8
    words += features * np.int64(shape[1] * 8)
    np.add.at(holders.reshape(-1).view(np.uint8), words, members)
    return holders.view("<u8").astype(np.uint64, copy=False)
