"""The loops of a small Viterbi parser, for a grammar that changes between any two calls.

A *state* is a symbol, or a longer prefix of some rule's body. An *item* is the cheapest way for a
state to derive one span. Costs are whole numbers, so that ties fall the same way on any machine.
Texts are arrays of symbols, in which 0 ends each rule or sentence. In the tables, 0 means none.
"""

from math import lgamma, log, log2
from typing import Any, NamedTuple

from sp_reasoner.base.compiling import borrowed

# The columns of `states`, `rules`, `items` and `places`, and the entries of `tally`.
CHILD, SIBLING, LABEL, FIRST_RULE, TOTAL = range(5)
HEAD, OFFSET, LENGTH, PRICE, SAME_BODY = range(5)
STATE, STOP, COST, LEFT, RIGHT, RULE, SAME_SPAN, SAME_START = range(8)
CELL, COVER, COVER_COST = range(3)
ITEMS, STEPS, MOST_STEPS = range(3)

START = 1
UNITS_A_BIT = 1024
NEVER = 1 << 30


class Chart(NamedTuple):
    """Working space. `found` and `starting` are all 0 between sentences."""

    states: Any  # (states, 5): a trie of the bodies, and the uses of each class
    rules: Any  # (1 + rules, 5)
    items: Any  # (items, 8)
    places: Any  # (positions, 3): the items that stop here, and the cheapest cover of the rest
    found: Any  # (positions, states): the item that stops here, of those with the current start
    starting: Any  # (positions, states): the first item of a symbol that starts here
    stack: Any  # (items,)
    tally: Any  # (3,)


def parse(chart: Chart, grammar: Any, counts: Any, symbols: int, symbol_bits: float,
          text: Any, quota: int, tops: Any, steps: Any, ends: Any) -> int:  # fmt: skip
    """Derive sentences until `quota` have failed, and return how many were read.

    `tops` gets the start symbol for each, or else its cheapest cover by any symbols. `steps` gets
    the rules of their leftmost derivations, and `ends` where each sentence's steps end.
    If `steps` is too short, this returns -1.
    """
    chart = borrowed(chart)
    _index(chart, grammar, counts, symbols)
    at = read = top = step = 0
    while at < len(text) and quota > 0:
        size = 0
        while text[at + size]:
            size += 1
        item = _derive(chart, symbols, text, at, size, START, int(symbol_bits * UNITS_A_BIT))
        whole, place = item > 0, 0
        quota -= not whole
        while place < size:
            item = item if whole else chart.places[place, COVER]
            tops[top] = chart.items[item, STATE]
            top += 1
            step = _unfold(chart, item, steps, step)
            if step > len(steps):
                return -1
            place = chart.items[item, STOP]
        tops[top], ends[read] = 0, step
        at, read, top = at + size + 1, read + 1, top + 1
    return read


def subsume(chart: Chart, grammar: Any, counts: Any, symbols: int, symbol_bits: float,
            steps: Any) -> int:  # fmt: skip
    """Pass the count of each rule to others that derive its body, if that saves bits.

    The longest go first. Returns the number of rules whose count is now 0.
    """
    chart = borrowed(chart)
    rules, dropped = chart.rules, 0
    for size in range(_index(chart, grammar, counts, symbols), 0, -1):
        for rule in range(1, len(counts) + 1):
            head, count, price = rules[rule, HEAD], counts[rule - 1], rules[rule, PRICE]
            if rules[rule, LENGTH] != size or chart.states[head, TOTAL] == count:
                continue
            rules[rule, PRICE] = NEVER
            item = _derive(chart, symbols, grammar, rules[rule, OFFSET], size, head, 0)
            length = _unfold(chart, item, steps, 0) if item else 0
            if 0 < length <= len(steps):
                nats = _recount(chart, counts, rule - 1, steps, length, count)
                if nats < (size + 1) * symbol_bits * log(2) - 1e-6:
                    dropped += 1
                    continue
                _recount(chart, counts, rule - 1, steps, length, -count)
            rules[rule, PRICE] = price
    return dropped


def _recount(chart: Chart, counts: Any, rule: int, steps: Any, length: int, moved: int) -> float:
    """Move uses from a rule to the steps that derive it, and return the rise in E, in nats."""
    nats = 0.0
    for step in range(-1, length):
        used, change = (rule, -moved) if step < 0 else (int(steps[step]), moved)
        head, count = chart.rules[used + 1, HEAD], counts[used]
        total = chart.states[head, TOTAL]
        nats += lgamma(total + change + 1) - lgamma(total + 1)
        nats -= lgamma(max(count + change, 1)) - lgamma(max(count, 1))
        counts[used] += change
        chart.states[head, TOTAL] += change
    return nats


def _index(chart: Chart, grammar: Any, counts: Any, symbols: int) -> int:
    """Fill `states` and `rules`, and return the length of the longest body."""
    states, rules = chart.states, chart.rules
    for state in range(symbols + len(grammar)):
        states[state, CHILD] = states[state, FIRST_RULE] = states[state, TOTAL] = 0
    at, free, longest = 0, symbols, 0
    for rule in range(1, len(counts) + 1):
        head, state, size = grammar[at], grammar[at + 1], 1
        while grammar[at + size + 1]:
            label, child = grammar[at + size + 1], states[state, CHILD]
            while child and states[child, LABEL] != label:
                child = states[child, SIBLING]
            if not child:
                child, free = free, free + 1
                states[child, LABEL], states[child, SIBLING] = label, states[state, CHILD]
                states[state, CHILD] = child
            state, size = child, size + 1
        rules[rule, HEAD], rules[rule, OFFSET], rules[rule, LENGTH] = head, at + 1, size
        rules[rule, SAME_BODY], states[state, FIRST_RULE] = states[state, FIRST_RULE], rule
        states[head, TOTAL] += counts[rule - 1]
        at, longest = at + size + 2, max(longest, size)
    for rule in range(1, len(counts) + 1):
        bits = log2(states[rules[rule, HEAD], TOTAL] / counts[rule - 1])
        rules[rule, PRICE] = int(bits * UNITS_A_BIT + 0.5)
    chart.tally[STEPS] = len(grammar)
    return longest


def _derive(chart: Chart, symbols: int, text: Any, at: int, size: int, goal: int,
            symbol_price: int) -> int:  # fmt: skip
    """Find the items of `text[at : at + size]`, last start first. Returns the goal's, or 0."""
    items, places = chart.items, chart.places
    chart.tally[ITEMS], whole = 1, 0
    places[size, COVER_COST] = 0
    for start in range(size - 1, -1, -1):
        first = chart.tally[ITEMS]
        for stop in range(start + 1, size + 1):
            places[stop, CELL] = 0
        _offer(chart, text[at + start], start + 1, 0, 0, 0, 0)
        for stop in range(start + 1, size + 1):
            if places[stop, CELL]:
                _complete(chart, stop)
                _extend(chart, stop)
        whole = chart.found[size, goal]
        places[start, COVER_COST] = NEVER
        for item in range(first, chart.tally[ITEMS]):
            state, stop = items[item, STATE], items[item, STOP]
            chart.found[stop, state] = 0
            if state < symbols:
                items[item, SAME_START] = chart.starting[start, state]
                chart.starting[start, state] = item
                cost = items[item, COST] + symbol_price + places[stop, COVER_COST]
                if cost <= places[start, COVER_COST]:
                    places[start, COVER], places[start, COVER_COST] = item, cost
    start = size
    for item in range(1, chart.tally[ITEMS]):
        start -= items[item, LEFT] == 0  # the symbol of the text is each start's first item
        chart.starting[start, items[item, STATE]] = 0
    return whole


def _complete(chart: Chart, stop: int) -> None:
    """Add the head of every rule whose body has been found, until nothing gets cheaper."""
    changed = True
    while changed:
        changed, item = False, chart.places[stop, CELL]
        while item:
            rule = chart.states[chart.items[item, STATE], FIRST_RULE]
            while rule:
                cost = chart.items[item, COST] + chart.rules[rule, PRICE]
                if cost < NEVER:
                    changed |= _offer(chart, chart.rules[rule, HEAD], stop, cost, item, 0, rule)
                rule = chart.rules[rule, SAME_BODY]
            item = chart.items[item, SAME_SPAN]


def _extend(chart: Chart, stop: int) -> None:
    """Join each prefix that stops here to each symbol that starts here and can follow it."""
    items, item = chart.items, chart.places[stop, CELL]
    while item:
        child = chart.states[items[item, STATE], CHILD]
        while child:
            right = chart.starting[stop, chart.states[child, LABEL]]
            while right:
                cost = items[item, COST] + items[right, COST]
                _offer(chart, child, items[right, STOP], cost, item, right, 0)
                right = items[right, SAME_START]
            child = chart.states[child, SIBLING]
            chart.tally[STEPS] += 1
        item = items[item, SAME_SPAN]


def _offer(chart: Chart, state: int, stop: int, cost: int, left: int, right: int,
           rule: int) -> bool:  # fmt: skip
    """Keep a derivation if it is the cheapest yet. A full or spent chart takes only the text."""
    items, item = chart.items, chart.found[stop, state]
    chart.tally[STEPS] += 1
    if not item:
        item = chart.tally[ITEMS]
        spent = chart.tally[STEPS] > chart.tally[MOST_STEPS]
        if left and (spent or item + len(chart.places) >= len(items)):
            return False
        chart.tally[ITEMS] += 1
        chart.found[stop, state] = item
        items[item, STATE], items[item, STOP] = state, stop
        items[item, SAME_SPAN], chart.places[stop, CELL] = chart.places[stop, CELL], item
    elif items[item, COST] <= cost:
        return False
    items[item, COST], items[item, RULE] = cost, rule
    items[item, LEFT], items[item, RIGHT] = left, right
    return True


def _unfold(chart: Chart, item: int, steps: Any, step: int) -> int:
    """Write an item's rules from `steps[step]` on, as far as they fit, and return their end."""
    chart.stack[0], depth = item, 1
    while depth:
        depth -= 1
        item = chart.stack[depth]
        while item:
            rule, right = chart.items[item, RULE], chart.items[item, RIGHT]
            if rule:
                if step < len(steps):
                    steps[step] = rule - 1
                step += 1
            elif right:
                chart.stack[depth] = right
                depth += 1
            item = chart.items[item, LEFT]
    return step
