"""The noisy-copy score of every word in a list, by plain recursion over the edits."""

from collections import Counter
from functools import cache
from math import inf, log2

from sp_reasoner.readings.noisy_copy.edits import VOWELS, plain_form


def full_scan(word_list, new, costs):
    """B_E for each word that shares a symbol with New and can be edited into it."""
    spellings = dict(zip(word_list.counts, map(tuple, word_list.spellings), strict=True))
    forms = Counter(plain_form(symbol) for spelling in spellings.values() for symbol in spelling)
    total = sum(word_list.counts.values())
    exact = [count for word, count in word_list.counts.items() if spellings[word] == new]
    ceiling = exact[0] if exact else inf
    scores = {
        word: log2(total / min(count, ceiling)) + _edit_bits(spellings[word], new, forms, costs)
        for word, count in word_list.counts.items()
        if set(map(plain_form, spellings[word])) & set(map(plain_form, new))
    }
    return {word: bits for word, bits in scores.items() if bits < inf}


def _edit_bits(word, new, forms, costs):
    def naming(symbol):
        bits = log2((forms.total() + 1) / forms.get(plain_form(symbol), 1))
        return round(bits * 1024) / 1024

    def doubling(symbols, at):
        form = plain_form(symbols[at])
        repeats = at > 0 and form == plain_form(symbols[at - 1]) and form in forms
        return costs.doubling if repeats else inf

    def copying(old, seen):
        return 0 if old == seen else costs.variant if plain_form(old) == plain_form(seen) else inf

    def replacing(old, seen):
        discount = costs.vowel if {plain_form(old), plain_form(seen)} <= VOWELS else 0
        return max(costs.substitution - discount, 0) + naming(seen)

    @cache
    def rest(i, j):
        ways = [0] if (i, j) == (len(word), len(new)) else []
        if i < len(word):
            ways.append(min(costs.omission, doubling(word, i)) + rest(i + 1, j))
        if j < len(new):
            ways.append(min(costs.addition + naming(new[j]), doubling(new, j)) + rest(i, j + 1))
        if i < len(word) and j < len(new):
            step = min(copying(word[i], new[j]), replacing(word[i], new[j]))
            ways.append(step + rest(i + 1, j + 1))
        if i + 1 < len(word) and j + 1 < len(new):
            swap = costs.swap + copying(word[i], new[j + 1]) + copying(word[i + 1], new[j])
            ways.append(swap + rest(i + 2, j + 2))
        return min(ways)

    return rest(0, 0) + (0 if plain_form(word[0]) == plain_form(new[0]) else costs.first)
