"""The inner loops of best-match retrieval: the edit scorer, and the exact search around it.

The same functions run as plain Python for small jobs and compiled for large ones.
"""

from collections.abc import Callable
from functools import cache
from inspect import isfunction
from math import frexp, inf
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sp_reasoner.coding.edits import Floats
from sp_reasoner.copies import ADD, END, MATCH, OMIT, SUBSTITUTE, SWAP

Ints: TypeAlias = NDArray[np.int64]
Bitsets: TypeAlias = NDArray[np.uint64]

_ROUNDING = 1e-9
_PLACES = 62  # the positions of New that fit in a signed integer, with room for a carry
_NO_LIMIT = 1e300  # above every cost but that of a forbidden edit
_COUNT, _CELLS = 0, 1
_ONE = np.uint64(1)


class Spelled(NamedTuple):
    """Sequences end to end: number `i` is `starts[i]:starts[i + 1]` of the other arrays."""

    starts: Ints
    symbols: Ints
    forms: Ints  # equal for variants of one symbol
    alone: Floats  # the price of omitting it from a word, or of adding it to New
    instead: Floats  # the price of finding it in New in place of another symbol


class Index(NamedTuple):
    """Words by length, then by cost, with the set of words that hold each feature."""

    words: Spelled
    bits: Floats  # (words,) the cost of naming each
    first_of_length: Ints  # (longest + 2,)
    holders: Bitsets  # (features, words / 64)


class Queries(NamedTuple):
    """Many News, each with what bounds its cost from below."""

    news: Spelled
    feature_starts: Ints
    features: Ints
    additions: Floats  # `news.alone`, sorted within each New
    misses: Floats  # likewise, the price of leaving a symbol unmatched at no change of length
    least_word_bits: Floats  # (news,) no word costs less to name


class Rules(NamedTuple):
    """The remaining prices, and the extent of the reference set."""

    swap: float
    variant: float
    first: float
    least_omission: float
    margin: float
    at_least: int


class Scratch(NamedTuple):
    table: Floats  # (longest word + 1, longest New + 1) the cheapest edits between prefixes
    steps: NDArray[np.uint8]  # likewise, the last of those edits
    hits: Bitsets  # (most features + 2, words / 64)
    places: Ints  # (forms,) the positions in New of each, as bits; late positions share the last
    leaders: Floats  # (at_least,) the lowest totals so far, in order
    words: Ints  # (words,) the candidates so far
    totals: Floats
    tally: Ints  # (2,) how many those are, and how many steps the search may still take


Members: TypeAlias = tuple[list[int], list[int], list[float], list[int]]


def edit_bits(
    words: Spelled, word: int, news: Spelled, new: int, rules: Rules, work: Scratch, limit: float
) -> float:
    """The cheapest edits that turn a word into New, or `inf` once they must pass `limit`."""
    w, n, table = words.starts[word] - 1, news.starts[new] - 1, work.table
    rows, columns = words.starts[word + 1] - w, news.starts[new + 1] - n
    table[0, 0] = 0.0 if words.forms[w + 1] == news.forms[n + 1] else rules.first
    for j in range(1, columns):
        table[0, j], work.steps[0, j] = table[0, j - 1] + news.alone[n + j], ADD
    least = table[0, 0]
    for i in range(1, rows):
        form, omission = words.forms[w + i], words.alone[w + i]
        table[i, 0], work.steps[i, 0] = table[i - 1, 0] + omission, OMIT
        least_above, least = least, table[i, 0]
        for j in range(1, columns):
            bits, step = table[i - 1, j - 1] + news.instead[n + j], SUBSTITUTE
            if form == news.forms[n + j]:
                matched = table[i - 1, j - 1] + _variant_bits(words, w + i, news, n + j, rules)
                bits, step = _cheaper(matched, MATCH, bits, step)
            if min(i, j) > 1 and _crossed(words, w + i, news, n + j):
                swapped = table[i - 2, j - 2] + rules.swap
                swapped += _variant_bits(words, w + i, news, n + j - 1, rules)
                swapped += _variant_bits(words, w + i - 1, news, n + j, rules)
                bits, step = _cheaper(swapped, SWAP, bits, step)
            bits, step = _cheaper(bits, step, table[i - 1, j] + omission, OMIT)
            bits, step = _cheaper(bits, step, table[i, j - 1] + news.alone[n + j], ADD)
            table[i, j], work.steps[i, j] = bits, step
            least = min(least, bits)
        if min(least_above, least) > limit:  # a swap steps over one row, never two
            return inf
    return float(table[rows - 1, columns - 1])


def _cheaper(bits: float, step: int, other_bits: float, other_step: int) -> tuple[float, int]:
    return (bits, step) if bits <= other_bits else (other_bits, other_step)


def _variant_bits(words: Spelled, i: int, news: Spelled, j: int, rules: Rules) -> float:
    return 0.0 if words.symbols[i] == news.symbols[j] else rules.variant


def _crossed(words: Spelled, i: int, news: Spelled, j: int) -> bool:
    return bool(words.forms[i] == news.forms[j - 1] and words.forms[i - 1] == news.forms[j])


def _length(spelled: Spelled, number: int) -> int:
    return int(spelled.starts[number + 1] - spelled.starts[number])


def _least_edit_bits(queries: Queries, new: int, length: int, missed: int, rules: Rules) -> float:
    """A floor for any word of this length that lacks `missed` of New's symbols."""
    start, surplus = queries.news.starts[new], _length(queries.news, new) - length
    bits = -surplus * rules.least_omission if surplus < 0 else 0.0
    for cheapest in range(surplus):
        bits += queries.additions[start + cheapest]
    for cheapest in range(missed - max(surplus, 0)):
        bits += queries.misses[start + cheapest]
    return bits


def _unmatchable(words: Spelled, word: int, size: int, places: Ints) -> int:
    """A floor on the symbols of New outside a longest common subsequence: `size` if none is shared.

    It is exact up to `_PLACES` symbols, with one bit of `left` for each that is still unmatched.
    """
    every = left = (1 << min(size, _PLACES)) - 1
    shared = count = 0
    for i in range(words.starts[word], words.starts[word + 1]):
        met = left & places[words.forms[i]]
        left = ((left + met) | (left - met)) & every
        shared += int(places[words.forms[i]] != 0)
    while left:
        left, count = left & (left - 1), count + 1
    return max(count, size - shared)


def _set_places(news: Spelled, new: int, places: Ints, on: bool) -> None:
    for at in range(_length(news, new)):
        form = news.forms[news.starts[new] + at]
        places[form] = places[form] | 1 << min(at, _PLACES) if on else 0


def _allow_a_miss(index: Index, features: Ints, missed: int, hits: Bitsets) -> None:
    """Make `hits[h]` the words that hold h or more of the first h + `missed` features."""
    if missed == 0:
        hits[1 : len(features) + 2] = 0
    for h in range(1, len(features) - missed + 1):
        these, fewer, holders = hits[h], hits[h - 1], index.holders[features[h + missed - 1]]
        for block in range(len(these)):
            these[block] |= fewer[block] & holders[block]


def _limit(rules: Rules, work: Scratch) -> float:
    """The most that a member of the reference set can cost, given the candidates so far."""
    return float(max(work.leaders[0] + rules.margin, work.leaders[-1]) + _ROUNDING)


def _admit(word: int, total: float, work: Scratch) -> None:
    work.words[work.tally[_COUNT]], work.totals[work.tally[_COUNT]] = word, total
    work.tally[_COUNT] += 1
    for rank in range(len(work.leaders)):
        work.leaders[rank], total = min(work.leaders[rank], total), max(work.leaders[rank], total)


def _next_holder(hits: Bitsets, held: int, word: int, end: int) -> int:
    """The first word from `word` on that holds exactly `held` features, if before `end`."""
    while word < end:
        block = word >> 6
        members = (hits[held, block] & ~hits[held + 1, block]) >> np.uint64(word & 63)
        if members != 0:
            return word + frexp(float(members & ~(members - _ONE)))[1] - 1
        word = (word | 63) + 1
    return end


def _affordable_end(bits: Floats, start: int, end: int, most: float) -> int:
    """Where the sorted `bits[start:end]` pass `most`, by bisection."""
    while start < end and bits[start] <= most:
        middle = (start + end) // 2
        start, end = (middle + 1, end) if bits[middle] <= most else (start, middle)
    return start


def _scan(
    index: Index, queries: Queries, new: int, length: int, missed: int, rules: Rules, work: Scratch
) -> None:
    """Score the words of one length that lack `missed` features, unless a floor rules them out."""
    news, size = queries.news, _length(queries.news, new)
    held = queries.feature_starts[new + 1] - queries.feature_starts[new] - missed
    floor = _least_edit_bits(queries, new, length, missed, rules)
    disorder = min(rules.swap, queries.misses[news.starts[new]])
    first, last = index.first_of_length[length], index.first_of_length[length + 1]
    end = _affordable_end(index.bits, first, last, _limit(rules, work) - floor)
    word = _next_holder(work.hits, held, first, end)
    while word < end and work.tally[_CELLS] > 0:
        naming = max(index.bits[word], queries.least_word_bits[new])
        spare = _limit(rules, work) - naming
        if floor > spare:
            break
        work.tally[_CELLS] -= length
        unmatched = _unmatchable(index.words, word, size, work.places)
        further = unmatched - max(missed, size - length)
        if unmatched < size and (further <= 0 or floor + further * disorder <= spare):
            work.tally[_CELLS] -= length * size
            edits = edit_bits(index.words, word, news, new, rules, work, spare)
            if edits <= spare:
                _admit(word, naming + edits, work)
        word = _next_holder(work.hits, held, word + 1, end)


def _gather(index: Index, queries: Queries, new: int, rules: Rules, work: Scratch) -> None:
    """Put New's candidates in `work`: the fewest misses first, and of those the nearest lengths."""
    features = queries.features[queries.feature_starts[new] : queries.feature_starts[new + 1]]
    longest = len(index.first_of_length) - 2
    centre = min(_length(queries.news, new), longest)
    work.tally[_COUNT], work.leaders[:] = 0, _NO_LIMIT
    for missed in range(len(features)):
        hopeful = False
        for turn in range(2 * longest):
            length = centre + (turn // 2 if turn % 2 == 0 else -(turn + 1) // 2)
            if _hopeful(index, queries, new, length, missed, rules, _limit(rules, work)):
                if not hopeful:
                    _allow_a_miss(index, features, missed, work.hits)
                    hopeful = True
                _scan(index, queries, new, length, missed, rules, work)
        if not hopeful or work.tally[_CELLS] <= 0:  # floors only grow with the misses
            break


def _hopeful(
    index: Index, queries: Queries, new: int, length: int, missed: int, rules: Rules, limit: float
) -> bool:
    """Whether there are words of this length, and the commonest could be within the limit."""
    firsts = index.first_of_length
    if not 0 < length < len(firsts) - 1 or firsts[length] == firsts[length + 1]:
        return False
    floor = _least_edit_bits(queries, new, length, missed, rules)
    return bool(index.bits[firsts[length]] + floor <= limit)


def search(
    index: Index, queries: Queries, rules: Rules, work: Scratch, cells: int
) -> tuple[bool, Members]:
    """The reference set of each New: for each member its New, word, B_E and script.

    Scripts are written backwards, and each is closed by `END`. The flag is false if the
    search gave up, after about `cells` steps.
    """
    news, words, totals, scripts = [0][:0], [0][:0], [0.0][:0], [0][:0]  # typed, for numba
    work.tally[_CELLS] = cells
    for new in range(len(queries.least_word_bits)):
        _set_places(queries.news, new, work.places, True)
        _gather(index, queries, new, rules, work)
        _set_places(queries.news, new, work.places, False)
        if work.tally[_CELLS] <= 0:
            break
        for candidate in range(work.tally[_COUNT]):
            if work.totals[candidate] > _limit(rules, work):
                continue
            word = int(work.words[candidate])
            news.append(new)
            words.append(word)
            totals.append(float(work.totals[candidate]))
            edit_bits(index.words, word, queries.news, new, rules, work, inf)
            i, j = _length(index.words, word), _length(queries.news, new)
            while i or j:
                step = int(work.steps[i, j])
                scripts.append(step)
                i -= 2 if step == SWAP else int(step != ADD)
                j -= 2 if step == SWAP else int(step != OMIT)
            scripts.append(END)
    return work.tally[_CELLS] > 0, (news, words, totals, scripts)


@cache
def compiled_search() -> Callable[[Index, Queries, Rules, Scratch, int], tuple[bool, Members]]:
    """`search` as machine code."""
    from numba import njit
    from numba.extending import register_jitable

    for each in list(globals().values()):
        if isfunction(each) and each.__module__ == __name__ and each is not search:
            # No helper allocates, so none needs to count references.
            register_jitable(_nrt=False, forceinline=True)(each)
    return njit(cache=True, nogil=True)(search)
