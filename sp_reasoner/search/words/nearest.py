"""The inner loops of best-match retrieval: the edit scorer, and the exact search around it.

The same functions run as plain Python for small jobs and compiled for large ones.
"""

from functools import cache
from math import frexp, inf
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sp_reasoner.base.compiling import borrowed, compiled
from sp_reasoner.readings.noisy_copy.copies import ADD, END, MATCH, OMIT, SUBSTITUTE, SWAP
from sp_reasoner.readings.noisy_copy.edits import Floats

Ints: TypeAlias = NDArray[np.int64]
Numbers: TypeAlias = NDArray[np.int32]  # of symbols: half the memory is half the cache misses
Bitsets: TypeAlias = NDArray[np.uint64]
Bytes: TypeAlias = NDArray[np.uint8]

_ROUNDING = 1e-9
_PLACES = 62  # the positions of New that fit in a signed integer, with room for a carry
_NO_LIMIT = 1e300  # above every cost but that of a forbidden edit
COUNT, STEPS_LEFT = 0, 1
_ONE = np.uint64(1)


class Spelled(NamedTuple):
    """Sequences end to end: number `i` is `starts[i]:starts[i + 1]` of the other arrays."""

    starts: Ints
    symbols: Numbers
    forms: Numbers  # equal for variants of one symbol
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
    features: Numbers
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
    """What the loops write to, as they allocate nothing."""

    table: Floats  # (longest word + 1, longest New + 1) the cheapest edits between prefixes
    steps: Bytes  # likewise, the last of those edits
    hits: Bitsets  # (most features + 2, words / 64)
    places: Ints  # (forms,) the positions in New of each, as bits; late positions share the last
    leaders: Floats  # (at_least,) the lowest totals so far, in order
    news: Ints  # (over words,) the candidates so far: the New of each, its word and its B_E
    words: Ints
    totals: Floats
    tally: Ints  # at COUNT, how many those are; at STEPS_LEFT, how far the search may still go


def edit_bits(
    words: Spelled, word: int, news: Spelled, new: int, rules: Rules, work: Scratch, limit: float
) -> float:
    """The cheapest edits that turn a word into New, or `inf` once they must pass `limit`."""
    w, n = _span(words, word), _span(news, new)
    old, old_forms, omissions = words.symbols[w], words.forms[w], words.alone[w]
    seen, seen_forms, additions = news.symbols[n], news.forms[n], news.alone[n]
    substitutions, row = news.instead[n], work.table[0]
    row[0] = least = 0.0 if old_forms[0] == seen_forms[0] else rules.first
    for j in range(len(seen)):
        row[j + 1], work.steps[0, j + 1] = row[j] + additions[j], ADD
    for i in range(len(old)):
        above, row, steps = work.table[i], work.table[i + 1], work.steps[i + 1]
        form, omission = old_forms[i], omissions[i]
        before = old_forms[i - 1] if i else -1
        row[0], steps[0] = above[0] + omission, OMIT
        least_above, least, left = least, row[0], row[0]
        for j in range(len(seen)):
            bits, step = above[j] + substitutions[j], SUBSTITUTE
            if form == seen_forms[j]:
                matched = above[j] + _variant_bits(old[i], seen[j], rules)
                bits, step = _cheaper(matched, MATCH, bits, step)
            if before == seen_forms[j] and j > 0 and form == seen_forms[j - 1]:
                swapped = work.table[i - 1, j - 1] + rules.swap
                swapped += _variant_bits(old[i], seen[j - 1], rules)
                swapped += _variant_bits(old[i - 1], seen[j], rules)
                bits, step = _cheaper(swapped, SWAP, bits, step)
            bits, step = _cheaper(bits, step, above[j + 1] + omission, OMIT)
            left, steps[j + 1] = _cheaper(bits, step, left + additions[j], ADD)
            row[j + 1], least = left, min(least, left)
        if min(least_above, least) > limit:  # a swap steps over one row, never two
            return inf
    return float(row[len(seen)])


def _cheaper(bits: float, step: int, other_bits: float, other_step: int) -> tuple[float, int]:
    return (bits, step) if bits <= other_bits else (other_bits, other_step)


def _variant_bits(symbol: int, seen: int, rules: Rules) -> float:
    return 0.0 if symbol == seen else rules.variant


def _span(spelled: Spelled, number: int) -> slice:
    return slice(spelled.starts[number], spelled.starts[number + 1])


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


def _unmatchable(forms: Numbers, size: int, places: Ints) -> tuple[int, int]:
    """Floors on the symbols of New that a word lacks, and on those that it cannot match in order.

    The second is from the longest common subsequence. It is exact up to `_PLACES` symbols, with
    one bit of `left` for each that is still unmatched.
    """
    every = left = (1 << min(size, _PLACES)) - 1
    lacked, unmatched = size, 0
    for form in forms:
        met = left & places[form]
        left = ((left + met) | (left - met)) & every
        lacked -= int(places[form] != 0)
    while left:
        left, unmatched = left & (left - 1), unmatched + 1
    return lacked, unmatched


def _set_places(news: Spelled, new: int, places: Ints, on: bool) -> None:
    for at in range(_length(news, new)):
        form = news.forms[news.starts[new] + at]
        places[form] = places[form] | 1 << min(at, _PLACES) if on else 0


def _allow_a_miss(
    index: Index, features: Numbers, missed: int, hits: Bitsets, first: int, end: int
) -> None:
    """Make `hits[h]` the words that hold h or more of the first h + `missed` features.

    Only the words from `first` to `end` are brought up to date, from one miss fewer.
    """
    low, high = first >> 6, (end + 63) >> 6
    if missed == 0:
        hits[1 : len(features) + 2, low:high] = 0
    for h in range(1, len(features) - missed + 1):
        these, fewer = hits[h][low:high], hits[h - 1][low:high]
        holders = index.holders[features[h + missed - 1]][low:high]
        for block in range(len(these)):
            these[block] |= fewer[block] & holders[block]


def _limit(rules: Rules, work: Scratch) -> float:
    """The most that a member of the reference set can cost, given the candidates so far."""
    return float(max(work.leaders[0] + rules.margin, work.leaders[-1]) + _ROUNDING)


def _admit(word: int, total: float, work: Scratch) -> None:
    work.words[work.tally[COUNT]], work.totals[work.tally[COUNT]] = word, total
    work.tally[COUNT] += 1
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
) -> bool:
    """Score the words of one length that lack `missed` features. False if all cost too much."""
    news, size = queries.news, _length(queries.news, new)
    first, last = index.first_of_length[length], index.first_of_length[length + 1]
    if first == last:
        return False
    floor = _least_edit_bits(queries, new, length, missed, rules)
    end = _affordable_end(index.bits, first, last, _limit(rules, work) - floor)
    if end == first:
        return False
    features = queries.features[queries.feature_starts[new] : queries.feature_starts[new + 1]]
    _allow_a_miss(index, features, missed, work.hits, first, end)
    work.tally[STEPS_LEFT] -= 4 * len(features)
    held, in_floor = len(features) - missed, max(missed, size - length)
    miss = min(queries.misses[news.starts[new]], _NO_LIMIT)  # finite, as 0 × inf is undefined
    word = _next_holder(work.hits, held, first, end)
    while word < end and work.tally[STEPS_LEFT] > 0:
        naming = max(index.bits[word], queries.least_word_bits[new])
        spare = _limit(rules, work) - naming
        if floor > spare:
            break
        work.tally[STEPS_LEFT] -= length
        at = index.words.starts[first] + (word - first) * length
        lacked, unmatched = _unmatchable(index.words.forms[at : at + length], size, work.places)
        further = max(lacked - in_floor, 0) * miss
        further += max(unmatched - max(lacked, in_floor), 0) * min(rules.swap, miss)
        if lacked < size and floor + further <= spare:
            work.tally[STEPS_LEFT] -= length * size
            edits = edit_bits(index.words, word, news, new, rules, work, spare)
            if edits <= spare:
                _admit(word, naming + edits, work)
        word = _next_holder(work.hits, held, word + 1, end)
    return True


def _gather(index: Index, queries: Queries, new: int, rules: Rules, work: Scratch) -> None:
    """Add New's candidates to `work`: the fewest misses first, and of those the nearest lengths."""
    longest = len(index.first_of_length) - 2
    centre = min(_length(queries.news, new), longest)
    work.leaders[:] = _NO_LIMIT
    for missed in range(queries.feature_starts[new + 1] - queries.feature_starts[new]):
        hopeful = False
        for turn in range(2 * longest):
            length = centre + (turn // 2 if turn % 2 == 0 else -(turn + 1) // 2)
            if 0 < length <= longest:
                hopeful |= _scan(index, queries, new, length, missed, rules, work)
        if not hopeful or work.tally[STEPS_LEFT] <= 0:  # floors only grow with the misses
            break


def search(index: Index, queries: Queries, rules: Rules, work: Scratch, start: int) -> int:
    """Fill `work` with the reference set of each New from `start` on, and say where that ended.

    It ends early when `work` runs out of room or of steps.
    """
    index, queries, work = borrowed(index), borrowed(queries), borrowed(work)
    kept = 0
    for new in range(start, len(queries.least_word_bits)):
        work.tally[COUNT] = kept
        if kept + len(index.bits) > len(work.words):
            return new
        _set_places(queries.news, new, work.places, True)
        _gather(index, queries, new, rules, work)
        _set_places(queries.news, new, work.places, False)
        found, work.tally[COUNT] = work.tally[COUNT], kept
        if work.tally[STEPS_LEFT] <= 0:
            return new
        for at in range(kept, found):
            if work.totals[at] <= _limit(rules, work):
                work.news[kept], work.words[kept] = new, work.words[at]
                work.totals[kept] = work.totals[at]
                kept += 1
    work.tally[COUNT] = kept
    return len(queries.least_word_bits)


def trace(words: Spelled, news: Spelled, rules: Rules, work: Scratch, scripts: Bytes) -> int:
    """Write the script of each candidate, closed by `END`, and say where in `scripts` they start.

    The cheapest edits are found from the last to the first, so the array fills from its end.
    """
    words, news, work = borrowed(words), borrowed(news), borrowed(work)
    at = len(scripts)
    for candidate in range(work.tally[COUNT] - 1, -1, -1):
        word, new = work.words[candidate], work.news[candidate]
        edit_bits(words, word, news, new, rules, work, inf)
        i, j = _length(words, word), _length(news, new)
        at -= 1
        scripts[at] = END
        while i or j:
            at -= 1
            scripts[at] = step = work.steps[i, j]
            i -= 2 if step == SWAP else int(step != ADD)
            j -= 2 if step == SWAP else int(step != OMIT)
    return at


@cache
def compiled_loops() -> tuple[Any, Any]:
    """`search` and `trace` as machine code."""
    return compiled(search), compiled(trace)
