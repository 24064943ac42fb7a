"""Best-match retrieval: the entries of a word list of which New may be a noisy copy.

The reference set is every entry within `MARGIN_BITS` of the best, and at least the best few.
None is missed: the search passes over an entry only where a floor on its cost, from its
frequency, its length and the symbols that it lacks, rules it out.
"""

import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sp_reasoner.coding.edits import EditCosts
from sp_reasoner.copies import END, Candidate, Copies
from sp_reasoner.corpus import New
from sp_reasoner.search import nearest
from sp_reasoner.search.nearest import Members, Queries, Rules, Scratch
from sp_reasoner.search.settings import Settings
from sp_reasoner.search.word_index import WordIndex
from sp_reasoner.text import tidy
from sp_reasoner.wordlist import WordList

MARGIN_BITS = 10.0
AT_LEAST = 2

# Plain Python gets about as much work as it can do in the time that numba takes to start.
_PLAIN_CELLS = 300_000
_PLAIN_PAIRS = 2_000_000

_index = lru_cache(maxsize=4)(WordIndex)


def search_words(
    word_list: WordList,
    news: Sequence[New],
    settings: Settings,
    costs: EditCosts,
    margin: float = MARGIN_BITS,
) -> list[Copies]:
    """The reference set of each New. `settings.beam` is the least number of its members."""
    if not news:
        return []
    index = _index(word_list, costs)
    queries = index.queries([new.symbols for new in news])
    at_least = min(settings.beam or AT_LEAST, len(index.words))
    rules = Rules(costs.swap, costs.variant, costs.first, index.least_omission, margin, at_least)
    candidates = _candidates(_members(index, queries, rules), index, word_list, len(news))
    symbol_bits = index.form_bits[queries.news.forms]
    new_bits = settings.cost_factor * np.add.reduceat(symbol_bits, queries.news.starts[:-1])
    return list(map(Copies, news, new_bits.tolist(), candidates))


def best_of_each(word_list: WordList, queries: Sequence[str]) -> list[str | None]:
    """The first of each query's reference set. With no rivals to weigh, more can be pruned."""
    news = {query: word_list.new(query) for query in queries if tidy(query).strip()}
    found = search_words(word_list, list(news.values()), Settings(beam=1), EditCosts(), margin=0.0)
    best = {query: each.word for query, each in zip(news, found, strict=True)}
    return list(map(best.get, queries))


def _members(word_index: WordIndex, queries: Queries, rules: Rules) -> Members:
    index = word_index.arrays
    words, news = len(index.bits), len(queries.least_word_bits)
    cells = len(index.first_of_length) - 1, np.diff(queries.news.starts).max() + 1
    hits = np.zeros((np.diff(queries.feature_starts).max() + 2, index.holders.shape[1]), np.uint64)
    hits[0] = np.iinfo(np.uint64).max
    work = Scratch(
        table=np.empty(cells),
        steps=np.empty(cells, np.uint8),
        hits=hits,
        places=np.zeros(len(word_index.form_bits), np.int64),
        leaders=np.empty(rules.at_least),
        words=np.empty(words, np.int64),
        totals=np.empty(words),
        tally=np.zeros(2, np.int64),
    )
    if words * news <= _PLAIN_PAIRS and not nearest.compiled_search.cache_info().currsize:
        finished, members = nearest.search(index, queries, rules, work, _PLAIN_CELLS)
        if finished:
            return members
    return nearest.compiled_search()(index, queries, rules, work, sys.maxsize)[1]


def _candidates(
    members: Members, index: WordIndex, word_list: WordList, news: int
) -> list[list[Candidate]]:
    """Each New's members by cost; on a tie, the more frequent word, then the first in order."""
    owners, numbers, totals, steps = members
    scripts = bytes(reversed(steps)).split(bytes([END]))[:0:-1]
    words = [index.words[number] for number in numbers]
    counts = map(word_list.counts.__getitem__, words)
    spellings = map(index.spellings.__getitem__, numbers)
    found = list(map(Candidate._make, zip(words, totals, counts, spellings, scripts, strict=True)))
    bounds = np.searchsorted(owners, np.arange(news + 1)).tolist()
    return [sorted(found[start:end], key=_rank) for start, end in pairwise(bounds)]


def _rank(candidate: Candidate) -> tuple[float, float, str]:
    return candidate.code_bits, -candidate.frequency, candidate.word
