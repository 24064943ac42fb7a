"""Best-match retrieval: the entries of a word list of which New may be a noisy copy.

The reference set is every entry within `MARGIN_BITS` of the best, and at least the best few.
None is missed: the search passes over an entry only where a floor on its cost, from its
frequency, its length and the symbols that it lacks, rules it out.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from sp_reasoner.base.text import tidy
from sp_reasoner.corpus import New
from sp_reasoner.readings.noisy_copy.copies import END, Candidate, Copies
from sp_reasoner.readings.noisy_copy.edits import EditCosts
from sp_reasoner.search.settings import Settings
from sp_reasoner.search.words import nearest
from sp_reasoner.search.words.index import WordIndex
from sp_reasoner.search.words.nearest import COUNT, STEPS_LEFT, Queries, Rules, Scratch
from sp_reasoner.wordlist import WordList

MARGIN_BITS = 10.0
AT_LEAST = 2

# Plain Python gets about as much work as it can do in the time that numba takes to start.
_PLAIN_STEPS = 150_000
_PLAIN_PAIRS = 1_000_000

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
    candidates: list[list[Candidate]] = [[] for _ in news]
    for owner, candidate in _members(index, queries, rules):
        candidates[owner].append(candidate)
    for rivals in candidates:
        rivals.sort(key=_rank)
    symbol_bits = index.form_bits[queries.news.forms]
    new_bits = settings.cost_factor * np.add.reduceat(symbol_bits, queries.news.starts[:-1])
    return list(map(Copies, news, new_bits.tolist(), candidates))


def best_of_each(word_list: WordList, queries: Sequence[str]) -> list[str | None]:
    """The first of each query's reference set. With no rivals to weigh, more can be pruned."""
    news = {query: word_list.new(query) for query in queries if tidy(query).strip()}
    found = search_words(word_list, list(news.values()), Settings(beam=1), EditCosts(), margin=0.0)
    best = {query: each.word for query, each in zip(news, found, strict=True)}
    return list(map(best.get, queries))


def _members(index: WordIndex, queries: Queries, rules: Rules) -> Iterator[tuple[int, Candidate]]:
    """Each member of a reference set, with the number of its New."""
    arrays, work = index.arrays, _scratch(index, queries, rules)
    done, news = 0, len(queries.least_word_bits)
    if len(index.words) * news <= _PLAIN_PAIRS and not nearest.compiled_loops.cache_info().currsize:
        work.tally[STEPS_LEFT] = _PLAIN_STEPS
    while done < news:
        search, trace = nearest.search, nearest.trace
        if not 0 < work.tally[STEPS_LEFT] <= _PLAIN_STEPS:
            search, trace = nearest.compiled_loops()
            work.tally[STEPS_LEFT] = sys.maxsize
        done = search(arrays, queries, rules, work, done)
        owners, numbers, totals = (
            each[: work.tally[COUNT]].tolist() for each in (work.news, work.words, work.totals)
        )
        spellings = [index.spellings[number] for number in numbers]
        room = sum(map(len, spellings)) + np.diff(queries.news.starts)[owners].sum() + len(owners)
        written = np.empty(room, np.uint8)
        start = trace(arrays.words, queries.news, rules, work, written)
        scripts = written[start:].tobytes().split(bytes([END]))[:-1]
        words = [index.words[number] for number in numbers]
        counts = [index.counts[word] for word in words]
        yield from zip(
            owners, map(Candidate, words, totals, counts, spellings, scripts), strict=True
        )


def _scratch(index: WordIndex, queries: Queries, rules: Rules) -> Scratch:
    cells = len(index.arrays.first_of_length) - 1, np.diff(queries.news.starts).max() + 1
    blocks = index.arrays.holders.shape[1]
    hits = np.zeros((np.diff(queries.feature_starts).max() + 2, blocks), np.uint64)
    hits[0] = np.iinfo(np.uint64).max
    room = 2 * len(index.words) + 4 * len(queries.least_word_bits)
    return Scratch(
        table=np.empty(cells),
        steps=np.empty(cells, np.uint8),
        hits=hits,
        places=np.zeros(len(index.form_bits), np.int64),
        leaders=np.empty(rules.at_least),
        news=np.empty(room, np.int64),
        words=np.empty(room, np.int64),
        totals=np.empty(room),
        tally=np.zeros(2, np.int64),
    )


def _rank(candidate: Candidate) -> tuple[float, float, str]:
    """By cost; on a tie, the more frequent word, then the first in the alphabet."""
    return candidate.code_bits, -candidate.frequency, candidate.word
