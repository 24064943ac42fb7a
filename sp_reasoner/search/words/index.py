"""A word list and its queries as the arrays that the search runs on."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, cast

import numpy as np

from sp_reasoner.readings.noisy_copy.edits import EditCosts, Floats, pattern_bits, plain_form
from sp_reasoner.search.words.nearest import Bitsets, Index, Ints, Numbers, Queries, Spelled
from sp_reasoner.wordlist import WordList

# A feature is "the k-th occurrence of a symbol". In a large alphabet symbols share features,
# which can only lower a floor.
_BUCKETS, _OCCURRENCES = 256, 4


class WordIndex:
    """The entries of a word list by length and then by frequency, priced for one set of costs."""

    def __init__(self, word_list: WordList, costs: EditCosts) -> None:
        self.costs = costs
        self.least_omission = min(costs.omission, costs.doubling)
        self.counts, self._spaced = word_list.counts, word_list.unit == "tokens"
        frequencies = np.fromiter(self.counts.values(), np.float64)
        lengths = np.fromiter(map(len, word_list.spellings), np.int64)
        order = np.lexsort((-frequencies, lengths))
        self.words = _reordered(self.counts, order)
        self.spellings = _reordered(word_list.spellings, order) if self._spaced else self.words
        self._log_total = np.log2(frequencies.max()) + pattern_bits(frequencies).min()

        alphabet, numbers = _alphabet(self.spellings)
        self._symbols = {symbol: number for number, symbol in enumerate(alphabet)}
        plain = dict.fromkeys(map(plain_form, alphabet))
        self._forms = {form: number for number, form in enumerate(plain)}
        starts, symbols, forms = self._numbered(self.spellings, alphabet, numbers)
        counts = np.append(np.bincount(forms), 1)  # the last stands for any unknown symbol
        # M(x), rounded in binary so that sums of equal prices are equal in any order
        self.form_bits = np.round(pattern_bits(counts) * 1024) / 1024
        omissions = self._or_doubling(costs.omission, starts, forms)
        self.arrays = Index(
            Spelled(starts, symbols, forms, omissions, instead=np.empty(0)),
            self._log_total - np.log2(frequencies[order]),
            np.searchsorted(lengths[order], np.arange(lengths.max() + 2)),
            _holders(starts, forms, len(counts)),
        )

    def queries(self, news: Sequence[Sequence[str]]) -> Queries:
        """The News, each of one symbol or more, as arrays."""
        costs, (starts, symbols, forms) = self.costs, self._numbered(news, *_alphabet(news))
        naming = self.form_bits[forms] * costs.names_symbols
        additions = self._or_doubling(costs.addition + naming, starts, forms)
        substitutions = costs.substitution + naming
        misses = np.minimum(substitutions, additions + self.least_omission)
        owners, features = _features(starts, forms)
        join = (" " if self._spaced else "").join
        exact = np.array([self.counts.get(join(new), np.inf) for new in news], np.float64)
        return Queries(
            Spelled(starts, symbols, forms, additions, substitutions),
            np.searchsorted(owners, np.arange(len(starts))),
            features,
            _sorted_within(additions, starts),
            _sorted_within(misses, starts),
            np.maximum(self._log_total - np.log2(exact), 0) * costs.exact_first,
        )

    def _numbered(
        self, spellings: Sequence[Sequence[str]], alphabet: list[str], numbers: Numbers
    ) -> tuple[Ints, Numbers, Numbers]:
        """Where each sequence starts, and the list's numbers for its symbols and their forms."""
        starts = np.append(0, np.fromiter(map(len, spellings), np.int64).cumsum())
        symbols = [self._symbols.get(each, -1) for each in alphabet]
        forms = [self._forms.get(plain_form(each), len(self._forms)) for each in alphabet]
        return starts, np.array(symbols, np.int32)[numbers], np.array(forms, np.int32)[numbers]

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
        return list(map(chr, np.flatnonzero(used))), (used.cumsum(dtype=np.int32) - 1)[codes]
    alphabet = sorted(set(chain.from_iterable(spellings)))
    places = {symbol: at for at, symbol in enumerate(alphabet)}
    return alphabet, np.fromiter(map(places.__getitem__, chain.from_iterable(spellings)), np.int32)


def _owners(starts: Ints) -> Ints:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def _sorted_within(values: Floats, starts: Ints) -> Floats:
    distinct, ranks = np.unique(values, return_inverse=True)
    keys: Ints = np.sort(_owners(starts) * len(distinct) + ranks)
    return distinct[keys % len(distinct)]


def _features(starts: Ints, forms: Numbers) -> tuple[Ints, Numbers]:
    """Each (sequence, feature) pair, in the order of the sequences."""
    keys = np.repeat(np.arange(len(starts) - 1) * _BUCKETS, np.diff(starts))
    keys += forms.astype(np.uint8)  # the remainder by _BUCKETS
    keys.sort()
    earlier = np.zeros(len(keys), np.uint8)  # occurrences of the same key
    for back in range(1, _OCCURRENCES + 1):
        earlier[back:] += keys[back:] == keys[:-back]
    kept = earlier < _OCCURRENCES
    keys = keys[kept]
    features = keys.astype(np.uint8).astype(np.int32) * _OCCURRENCES + earlier[kept]
    keys //= _BUCKETS
    return keys, features


def _holders(starts: Ints, forms: Numbers, alphabet: int) -> Bitsets:
    words, features = _features(starts, forms)
    shape = min(alphabet, _BUCKETS) * _OCCURRENCES, (len(starts) + 62) // 64
    holders = np.zeros(shape, np.uint64)
    # A byte at a time, to keep the working arrays small. Word 0 is the lowest bit.
    members = np.uint8(1) << words.astype(np.uint8) % 8
    words //= 8
    words += features * np.int64(shape[1] * 8)
    np.add.at(holders.reshape(-1).view(np.uint8), words, members)
    return holders.view("<u8").astype(np.uint64, copy=False)
