"""The inner loops of best-match retrieval: the edit scorer, and the exact search around it.

The same functions run as plain Python for small jobs and compiled for large ones. They share
one file, as that is all that numba's cache watches.
"""

from math import inf
from typing import Any

import numpy as np

from sp_reasoner.base.compiling import borrowed
from sp_reasoner.readings.noisy_copy.copies import Ints
from sp_reasoner.readings.noisy_copy.edits import Floats
from sp_reasoner.search.words.arrays import (
    BUCKETS,
    Bitsets,
    Index,
    Numbers,
    Queries,
    Rules,
    Scratch,
    Spelled,
    Traces,
)

EDITS = "substitute {1} for {0}", "omit {0}", "add {1}", "swap {0} {1}"
SUBSTITUTE, OMIT, ADD, SWAP = range(4)
COUNT, STEPS_LEFT = 0, 1

_ROUNDING = 1e-9
_PLACES = 62  # the positions of New that fit in a signed integer, with room for a carry
_NO_LIMIT = 1e300  # above every cost but that of a forbidden edit
_ONE = np.uint64(1)


def edit_bits(
    words: Spelled, word: int, queries: Queries, new: int, rules: Rules, table: Floats, limit: float
) -> float:
    """The cheapest edits that turn a word into New, or `inf` once they must pass `limit`."""
    news = queries.news
    w, n = _span(words, word), _span(news, new)
    old, old_forms, omissions = words.symbols[w], words.forms[w], words.alone[w]
    seen, seen_forms, additions, row = news.symbols[n], news.forms[n], news.alone[n], table[0]
    row[0] = least = 0.0 if old_forms[0] == seen_forms[0] else rules.first
    for j in range(len(seen)):
        row[j + 1] = row[j] + additions[j]
    for i in range(len(old)):
        above, row, form, omission = table[i], table[i + 1], old_forms[i], omissions[i]
        substitutions = queries.instead[int(form < rules.vowels)][n]
        before = int(old_forms[i - 1]) if i else -1
        row[0] = above[0] + omission
        least_above, least, left = least, row[0], row[0]
        for j in range(len(seen)):
            bits = min(above[j] + substitutions[j], above[j + 1] + omission)
            if form == seen_forms[j]:
                bits = min(bits, above[j] + _variant_bits(old[i], seen[j], rules))
            if before == seen_forms[j] and j > 0 and form == seen_forms[j - 1]:
                bits = min(bits, table[i - 1, j - 1] + _swap_bits(old, i, seen, j, rules))
            row[j + 1] = left = min(bits, left + additions[j])
            least = min(least, left)
        if min(least_above, least) > limit:  # a swap steps over one row, never two
            return inf
    return float(row[len(seen)])


def _swap_bits(old: Numbers, i: int, seen: Numbers, j: int, rules: Rules) -> float:
    crossed = _variant_bits(old[i], seen[j - 1], rules) + _variant_bits(old[i - 1], seen[j], rules)
    return rules.swap + crossed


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
        bits += queries.least_additions[start + cheapest]
    for cheapest in range(missed - max(surplus, 0)):
        bits += queries.least_misses[start + cheapest]
    return bits


def _is_hopeless(
    forms: Numbers,
    queries: Queries,
    new: int,
    missed: int,
    floor: float,
    spare: float,
    rules: Rules,
    places: Ints,
) -> bool:
    """Whether a word's edits must pass `spare`, by the symbols that it lacks and by their order.

    The order is that of the longest common subsequence. Up to `_PLACES` symbols, `left` keeps one
    bit for each symbol of New that is still unmatched.
    """
    start, size = queries.news.starts[new], _length(queries.news, new)
    if forms[0] != queries.news.forms[start]:
        spare -= rules.first
    if floor > spare:
        return True
    every = left = (1 << min(size, _PLACES)) - 1
    held = 0
    for form in forms:
        met = left & places[form]
        left, held = ((left + met) | (left - met)) & every, held | places[form]
    unmatched = _ones(left)
    miss = min(queries.least_misses[start], _NO_LIMIT)  # finite, as 0 × inf is undefined
    missed, lacked = max(missed, size - len(forms)), every & ~held
    if held == 0 or floor + max(unmatched - missed, 0) * min(rules.swap, miss) > spare:
        return True
    bits = (len(forms) - size) * rules.least_omission
    while lacked:
        bits += queries.misses[start + _ones(~lacked & (lacked - 1))]
        lacked, missed, unmatched = lacked & (lacked - 1), missed - 1, unmatched - 1
    missed = max(missed, 0)
    return bool(bits + missed * miss + max(unmatched - missed, 0) * min(rules.swap, miss) > spare)


def _ones(bits: Any) -> int:
    """How many bits are set. This compiles to one instruction."""
    count, left = 0, np.uint64(bits)
    while left:
        count, left = count + 1, left & (left - _ONE)
    return count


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


def _next_holder(hits: Bitsets, among: Bitsets, held: int, word: int, end: int) -> int:
    """The first word from `word` on that holds exactly `held` features, if before `end`."""
    while word < end:
        block = word >> 6
        members = among[block] & hits[held, block] & ~hits[held + 1, block]
        members >>= np.uint64(word & 63)
        if members != 0:
            return word + _ones(~members & (members - _ONE))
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
    held = len(features) - missed
    among = work.hits[0]  # every word
    word = _next_holder(work.hits, among, held, first, end)
    while word < end and work.tally[STEPS_LEFT] > 0:
        naming = max(index.bits[word], queries.least_word_bits[new])
        spare = _limit(rules, work) - naming
        if floor > spare:
            break
        if floor + rules.first > spare:
            among = index.starters[queries.news.forms[queries.news.starts[new]] % BUCKETS]
        work.tally[STEPS_LEFT] -= length
        at = index.words.starts[first] + (word - first) * length
        forms = index.words.forms[at : at + length]
        if not _is_hopeless(forms, queries, new, missed, floor, spare, rules, work.places):
            work.tally[STEPS_LEFT] -= length * _length(queries.news, new)
            edits = edit_bits(index.words, word, queries, new, rules, work.table, spare)
            if edits <= spare:
                _admit(word, naming + edits, work)
        word = _next_holder(work.hits, among, held, word + 1, end)
    return True


def _gather(index: Index, queries: Queries, new: int, rules: Rules, work: Scratch) -> None:
    """Add New's candidates to `work`: the fewest misses first, and of those the nearest lengths."""
    shortest, longest = 1, len(index.first_of_length) - 2
    size = _length(queries.news, new)
    work.leaders[:] = _NO_LIMIT
    for missed in range(queries.feature_starts[new + 1] - queries.feature_starts[new]):
        centre, low, high = max(shortest, min(size, longest)), longest + 1, 0
        for turn in range(2 * max(longest - centre, centre - shortest) + 1):
            length = centre + (turn // 2 if turn % 2 == 0 else -(turn + 1) // 2)
            is_open = shortest <= length <= longest
            if is_open and _scan(index, queries, new, length, missed, rules, work):
                low, high = min(low, length), max(high, length)
        shortest, longest = low, high  # floors only grow with the misses
        if shortest > longest or work.tally[STEPS_LEFT] <= 0:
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


def trace(words: Spelled, queries: Queries, rules: Rules, table: Floats, traces: Traces) -> int:
    """Fill `traces` with each candidate's cheapest edits, and say how many those are.

    They are found from the last to the first, and are listed in that order.
    """
    words, queries, traces = borrowed(words), borrowed(queries), borrowed(traces)
    table, count, start = borrowed(table), 0, len(traces.matches)
    for row in range(len(traces.words) - 1, -1, -1):
        word, new = traces.words[row], traces.news[row]
        edit_bits(words, word, queries, new, rules, table, inf)
        old, seen = (
            words.symbols[_span(words, word)],
            queries.news.symbols[_span(queries.news, new)],
        )
        i, j, start = len(old) - 1, len(seen) - 1, start - len(seen)
        while i >= 0 or j >= 0:
            step = _last_step(words, word, i, queries, new, j, rules, table)
            if step == OMIT:
                count = _note(traces, count, row, OMIT, old[i], 0)
            elif step == ADD:
                count = _note(traces, count, row, ADD, 0, seen[j])
            elif step == SWAP and old[i] != seen[j - 1]:
                count = _note(traces, count, row, SUBSTITUTE, old[i], seen[j - 1])
            i -= int(step == SWAP)  # columns cannot cross, so only one of the two is a hit
            if step in (SUBSTITUTE, SWAP) and old[i] == seen[j]:
                traces.matches[start + j] = i + 1
            elif step in (SUBSTITUTE, SWAP):
                count = _note(traces, count, row, SUBSTITUTE, old[i], seen[j])
            if step == SWAP:
                count = _note(traces, count, row, SWAP, old[i], old[i + 1])
            i, j = i - int(step != ADD), j - int(step != OMIT) - int(step == SWAP)
    return count


def _last_step(
    words: Spelled,
    word: int,
    i: int,
    queries: Queries,
    new: int,
    j: int,
    rules: Rules,
    table: Floats,
) -> int:
    """The step that ends the cheapest way to `table[i + 1, j + 1]`. A match is a substitution."""
    if i < 0 or j < 0:
        return ADD if i < 0 else OMIT
    news, bits = queries.news, table[i + 1, j + 1]
    w, n = words.starts[word] + i, news.starts[new] + j
    if i and j and words.forms[w] == news.forms[n - 1] and words.forms[w - 1] == news.forms[n]:
        swapped = table[i - 1, j - 1] + _swap_bits(words.symbols, w, news.symbols, n, rules)
        if bits == swapped and words.forms[w] != news.forms[n]:
            return SWAP
    price = queries.instead[int(words.forms[w] < rules.vowels), n]
    if words.forms[w] == news.forms[n]:
        price = min(price, _variant_bits(words.symbols[w], news.symbols[n], rules))
    if bits == table[i, j] + price:
        return SUBSTITUTE
    if bits == table[i, j + 1] + words.alone[w]:
        return OMIT
    return ADD if bits == table[i + 1, j] + news.alone[n] else SWAP


def _note(traces: Traces, count: int, row: int, kind: int, one: int, other: int) -> int:
    edit = traces.edits[count]
    edit[0], edit[1], edit[2], edit[3] = row, kind, one, other
    return count + 1
