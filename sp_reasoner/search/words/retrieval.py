"""Best-match retrieval: the entries of a word list of which New may be a noisy copy.

The reference set is every entry within `MARGIN_BITS` of the best, and at least the best few.
None is missed: the search passes over an entry only where a floor on its cost, from its
frequency, its length and the symbols that it lacks or has out of order, rules it out.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from sp_reasoner.base.compiling import Switch
from sp_reasoner.corpus import New
from sp_reasoner.readings.noisy_copy.copies import (
    Candidates,
    Copies,
    Ints,
    Runs,
    owners_of,
    starts_of,
)
from sp_reasoner.readings.noisy_copy.edits import EditCosts, Floats
from sp_reasoner.search.settings import Settings
from sp_reasoner.search.words.arrays import Queries, Rules, Scratch, Traces
from sp_reasoner.search.words.index import WordIndex
from sp_reasoner.search.words.nearest import COUNT, EDITS, STEPS_LEFT, search, trace
from sp_reasoner.wordlist import WordList

MARGIN_BITS = 10.0
AT_LEAST = 2

_RUN = Switch(patience=400_000)  # in steps, each about one cell of an edit table
_index = lru_cache(maxsize=4)(WordIndex)


def search_words(
    word_list: WordList, news: Sequence[New], settings: Settings, costs: EditCosts
) -> list[Copies]:
    """The reference set of each New. `settings.beam` is the least number of its members."""
    if not news:
        return []
    found = candidates(word_list, [new.symbols for new in news], settings, costs)
    return [Copies(new, found, number) for number, new in enumerate(news)]


def candidates(
    word_list: WordList, spellings: Sequence[Sequence[str]], settings: Settings, costs: EditCosts
) -> Candidates:
    """`search_words` as columns, for one spelling or more."""
    index = _index(word_list, costs)
    queries, strangers = index.queries(spellings)
    rules = _rules(index, MARGIN_BITS, settings.beam or AT_LEAST)
    owners, words, code_bits = _ranked(index, queries, rules)
    news, entries = queries.news, index.arrays.words
    starts = np.append(0, (entries.starts[words + 1] - entries.starts[words]).cumsum())
    places = np.arange(starts[-1]) + (entries.starts[words] - starts[:-1])[owners_of(starts)]
    symbols = np.append(news.symbols, entries.symbols[places])
    used, alphabet = np.bincount(symbols) > 0, index.alphabet + strangers
    codes, values = (used.cumsum() - 1)[symbols], [alphabet[at] for at in np.flatnonzero(used)]
    names = [index.words[word] for word in words.tolist()]
    return Candidates(
        Runs(news.starts, codes[: len(news.symbols)], values),
        settings.cost_factor * np.add.reduceat(index.form_bits[news.forms], news.starts[:-1]),
        starts_of(owners, len(spellings)),
        names,
        [index.counts[name] for name in names],
        code_bits,
        Runs(starts, codes[len(news.symbols) :], values),
        *_traced(index, queries, rules, owners, words, alphabet),
    )


def best_of_each(word_list: WordList, texts: Sequence[str]) -> list[str | None]:
    """The first of each query's reference set. With no rivals to weigh, more can be pruned."""
    spelled = {text: spelling for text in texts if (spelling := word_list.spelling(text))}
    if not spelled:
        return [None] * len(texts)
    index, asked = _index(word_list, EditCosts()), list(spelled)
    queries, _ = index.queries(list(spelled.values()))
    owners, words, _ = _ranked(index, queries, _rules(index, margin=0.0, at_least=1))
    worst_first = zip(owners[::-1].tolist(), words[::-1].tolist(), strict=True)
    return list(map({asked[owner]: index.words[word] for owner, word in worst_first}.get, texts))


def _rules(index: WordIndex, margin: float, at_least: int) -> Rules:
    costs, at_least = index.costs, min(at_least, len(index.words))
    prices = costs.swap, costs.variant, costs.first, index.least_omission
    return Rules(*prices, index.vowels, margin, at_least)


def _ranked(index: WordIndex, queries: Queries, rules: Rules) -> tuple[Ints, Ints, Floats]:
    """The New, word and B_E of each member. Ties go to the frequent, then by the alphabet."""
    owners, words, bits = map(np.concatenate, zip(*_members(index, queries, rules), strict=True))
    order = np.lexsort((bits, owners))
    follows = (np.diff(owners[order], prepend=-1) == 0) & (np.diff(bits[order], prepend=-1) == 0)
    tied = order[is_tied := follows | np.roll(follows, -1)]
    names = [index.words[word] for word in words[tied].tolist()]
    keys = (~follows[is_tied]).cumsum().tolist(), (-index.frequencies[words[tied]]).tolist(), names
    order[is_tied] = [key[-1] for key in sorted(zip(*keys, tied.tolist(), strict=True))]
    return owners[order], words[order], bits[order]


def _members(
    index: WordIndex, queries: Queries, rules: Rules
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """The reference sets, a scratchful at a time. Plain Python stops where its patience ends."""
    work, done, news = _scratch(index, queries, rules), 0, len(queries.least_word_bits)
    least_steps = news * (100 + len(index.words) / 10)
    while done < news:
        if least_steps <= _RUN.patience:
            work.tally[STEPS_LEFT] = _RUN.patience
            done = search(index.arrays, queries, rules, work, done)
            _RUN.patience = int(work.tally[STEPS_LEFT])
        else:
            work.tally[STEPS_LEFT] = sys.maxsize
            done = _RUN(least_steps, search, index.arrays, queries, rules, work, done)
        found = slice(work.tally[COUNT])
        yield work.news[found].copy(), work.words[found].copy(), work.totals[found].copy()


def _traced(
    index: WordIndex, queries: Queries, rules: Rules, owners: Ints, words: Ints, alphabet: list[str]
) -> tuple[Runs[int | None], Runs[str]]:
    """What each candidate matches, and its edits in words."""
    entries, sizes = index.arrays.words, np.diff(queries.news.starts)[owners]
    lengths = entries.starts[words + 1] - entries.starts[words]
    room = np.empty((sizes.sum() + lengths.sum(), 4), np.int64)
    traces = Traces(owners, words, np.zeros(sizes.sum(), np.int64), room)
    count = _RUN(sizes @ lengths, trace, entries, queries, rules, _table(index, queries), traces)
    rows, *named = traces.edits[:count][::-1].T
    shape = len(EDITS), len(alphabet), len(alphabet)
    distinct, codes = np.unique(np.ravel_multi_index(named, shape), return_inverse=True)
    edits = [
        EDITS[kind].format(alphabet[one].replace(" ", "␣"), alphabet[other].replace(" ", "␣"))
        for kind, one, other in np.transpose(np.unravel_index(distinct, shape)).tolist()
    ]
    positions: list[int | None] = [None, *range(lengths.max(initial=0))]
    matches = Runs(np.append(0, sizes.cumsum()), traces.matches, positions)
    return matches, Runs(starts_of(rows, len(words)), codes, edits)


def _table(index: WordIndex, queries: Queries) -> Floats:
    return np.empty((len(index.arrays.first_of_length) - 1, np.diff(queries.news.starts).max() + 1))


def _scratch(index: WordIndex, queries: Queries, rules: Rules) -> Scratch:
    blocks = index.arrays.holders.shape[1]
    hits = np.zeros((np.diff(queries.feature_starts).max() + 2, blocks), np.uint64)
    hits[0] = np.iinfo(np.uint64).max
    room = 2 * len(index.words) + 4 * len(queries.least_word_bits)
    return Scratch(
        table=_table(index, queries),
        hits=hits,
        places=np.zeros(len(index.form_bits), np.int64),
        leaders=np.empty(rules.at_least),
        news=np.empty(room, np.int64),
        words=np.empty(room, np.int64),
        totals=np.empty(room),
        tally=np.zeros(2, np.int64),
    )
