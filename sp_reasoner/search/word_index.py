"""A word list and its queries as the arrays that the search runs on."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from sp_reasoner.coding.edits import EditCosts, Floats, pattern_bits, plain_form
from sp_reasoner.search.nearest import Bitsets, Index, Ints, Queries, Spelled
from sp_reasoner.wordlist import WordList

# A feature is "the k-th occurrence of a symbol". In a large alphabet symbols share features,
# which can only lower a floor.
_BUCKETS, _OCCURRENCES = 256, 4


class WordIndex:
    """The entries of a word list by length and then by frequency, priced for one set of costs."""

    def __init__(self, word_list: WordList, costs: EditCosts) -> None:
        self.costs = costs
        self.least_omission = min(costs.omission, costs.doubling)
        words, spellings = list(word_list.counts), word_list.spellings
        bits = pattern_bits(list(word_list.counts.values()))
        lengths = np.fromiter(map(len, spellings), np.int64)
        order = np.lexsort((bits, lengths))
        self.words = [words[each] for each in order.tolist()]
        self.spellings = [spellings[each] for each in order.tolist()]
        self._spaced = word_list.unit == "tokens"
        self._bits_of = dict(zip(words, bits.tolist(), strict=True))

        alphabet = sorted(set(chain.from_iterable(spellings)))
        self._symbols = {symbol: number for number, symbol in enumerate(alphabet)}
        plain = dict.fromkeys(map(plain_form, alphabet))
        self._forms = {form: number for number, form in enumerate(plain)}
        starts, symbols, forms = self._numbered(self.spellings)
        counts = np.append(np.bincount(forms), 1)  # the last stands for any unknown symbol
        # M(x), rounded in binary so that sums of equal prices are equal in any order
        self.form_bits = np.round(pattern_bits(counts) * 1024) / 1024
        omissions = self._or_doubling(np.full(len(forms), costs.omission), starts, forms)
        self.arrays = Index(
            Spelled(starts, symbols, forms, omissions, instead=np.empty(0)),
            bits[order],
            np.searchsorted(lengths[order], np.arange(lengths.max() + 2)),
            _holders(starts, forms, len(counts)),
        )

    def queries(self, news: Sequence[Sequence[str]]) -> Queries:
        """The News, each of one symbol or more, as arrays."""
        costs, (starts, symbols, forms) = self.costs, self._numbered(news)
        naming = self.form_bits[forms] * costs.names_symbols
        additions = self._or_doubling(costs.addition + naming, starts, forms)
        substitutions = costs.substitution + naming
        misses = np.minimum(substitutions, additions + self.least_omission)
        owners, features = _features(starts, forms)
        join = (" " if self._spaced else "").join
        exact_bits = np.array([self._bits_of.get(join(new), 0.0) for new in news])
        return Queries(
            Spelled(starts, symbols, forms, additions, substitutions),
            np.searchsorted(owners, np.arange(len(starts))),
            features,
            _sorted_within(additions, starts),
            _sorted_within(misses, starts),
            exact_bits * costs.exact_first,
        )

    def _numbered(self, spellings: Sequence[Sequence[str]]) -> tuple[Ints, Ints, Ints]:
        """Where each sequence starts, and the numbers of its symbols and of their plain forms."""
        starts = np.cumsum([0, *map(len, spellings)], dtype=np.int64)
        met = {symbol: at for at, symbol in enumerate(set(chain.from_iterable(spellings)))}
        numbers = np.fromiter(map(met.__getitem__, chain.from_iterable(spellings)), np.int64)
        symbols = np.array([self._symbols.get(each, -1) for each in met])
        forms = np.array([self._forms.get(plain_form(each), len(self._forms)) for each in met])
        return starts, symbols[numbers], forms[numbers]

    def _or_doubling(self, prices: Floats, starts: Ints, forms: Ints) -> Floats:
        repeats = (forms == np.roll(forms, 1)) & (forms < len(self._forms))
        repeats[starts[:-1]] = False
        return np.where(repeats, np.minimum(prices, self.costs.doubling), prices)


def _owners(starts: Ints) -> Ints:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def _sorted_within(values: Floats, starts: Ints) -> Floats:
    distinct, ranks = np.unique(values, return_inverse=True)
    keys: Ints = np.sort(_owners(starts) * len(distinct) + ranks)
    return distinct[keys % len(distinct)]


def _features(starts: Ints, forms: Ints) -> tuple[Ints, Ints]:
    """Each (sequence, feature) pair, in the order of the sequences."""
    keys = np.sort(_owners(starts) * _BUCKETS + forms % _BUCKETS)
    at = np.arange(len(keys))
    occurrences = at - np.maximum.accumulate(np.where(np.diff(keys, prepend=-1), at, 0))
    kept = occurrences < _OCCURRENCES
    owners, buckets = np.divmod(keys[kept], _BUCKETS)
    return owners, buckets * _OCCURRENCES + occurrences[kept]


def _holders(starts: Ints, forms: Ints, alphabet: int) -> Bitsets:
    words, features = _features(starts, forms)
    shape = min(alphabet, _BUCKETS) * _OCCURRENCES, (len(starts) + 62) // 64
    holders = np.zeros(shape, np.uint64)
    members = np.uint64(1) << (words % 64).astype(np.uint64)
    np.add.at(holders.reshape(-1), features * shape[1] + words // 64, members)
    return holders
