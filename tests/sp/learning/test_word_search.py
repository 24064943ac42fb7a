"""The learner of words, against its slow twins."""

from collections import Counter
from itertools import pairwise
from math import inf, log2, prod
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sp_reasoner import learn_words
from sp_reasoner.learning.words import lattice as lattices
from sp_reasoner.learning.words import sweep as sweeps
from sp_reasoner.learning.words.code import fit_model
from sp_reasoner.learning.words.edges import CONTEXT, break_odds
from sp_reasoner.learning.words.lattice import LONGEST, cheapest, expect, find_candidates
from sp_reasoner.learning.words.search import PASSES, search
from tests.oracles.sequences import divisions, send_words, substrings

WORDS = st.lists(st.integers(1, 3), min_size=1, max_size=3).map(tuple)
DIVIDED = st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=6)
LINES = DIVIDED.map(lambda lines: [sum(line, ()) for line in lines])


def as_text(lines):
    return np.array([symbol for line in lines for symbol in (*line, 0)], np.int32)


def as_arrays(divided):
    words = [word for line in divided for word in [*line, (0,)]]
    division = [size for word in words for size in [0] * (len(word) - 1) + [len(word)]]
    return np.array(sum(words, ()), np.int32), np.array(division, np.int8)


def words_of(text, division):
    cuts = pairwise([0, *np.flatnonzero(division) + 1])
    return [tuple(text[start:stop].tolist()) for start, stop in cuts]


def numbered(text, lattice):
    """The pairs of a candidate's symbols and its number, from every place where it is listed."""
    return {
        (tuple(text[end - size : end].tolist()), int(word))
        for end in range(1, len(text) + 1)
        for size, word in enumerate(lattice.words[lattice.edges[end - 1] : lattice.edges[end]], 1)
    }


@given(LINES | st.just([(1, 2) * LONGEST]))
def test_the_candidates_are_the_symbols_and_the_substrings_that_recur(lines):
    counts = Counter(each for line in lines for each in substrings(line) if len(each) <= LONGEST)
    lattice = find_candidates(text := as_text(lines))
    found = numbered(text, lattice)
    assert sorted(word for word, _ in found) == sorted(
        [(0,), *(word for word, count in counts.items() if count > 1 or len(word) == 1)]
    )
    assert len({number for _, number in found}) == len(found)
    assert all(lattice.lengths[number] == len(word) for word, number in found)


@given(LINES, st.sampled_from([1, 1e-9, 1e9]), st.integers(0, 99))
def test_expected_counts_and_the_best_division_are_those_of_all_divisions(lines, scale, seed):
    lines, random = lines * 3, np.random.default_rng(seed)  # the far scales force rescaling
    lattice = find_candidates(text := as_text(lines))
    number = dict(numbered(text, lattice))
    weights = scale * random.random(len(lattice.lengths))
    weights[(lattice.lengths > 1) & (weights < scale / 4)] = 0
    breaks = 0.5 + random.random(len(text))
    right, best, start = np.zeros_like(weights), 0, 0
    for line in lines:
        ways = [
            [number[word] for word in way] for way in divisions((*line, 0), number.__contains__)
        ]
        ends = [start - 1 + np.cumsum(lattice.lengths[way]) for way in ways]
        odds = [prod(weights[way] * breaks[at]) for way, at in zip(ways, ends, strict=True)]
        for way, each in zip(ways, odds, strict=True):
            np.add.at(right, way, each / sum(odds))
        best, start = best - log2(max(odds)), start + len(line) + 1
    counts, sums = np.zeros_like(weights), np.empty(len(text) + 1)
    expect(lattice, weights, breaks, np.empty(len(lattice.words)), sums, counts)
    assert counts == pytest.approx(right)
    division, bits = np.zeros(len(text), np.int8), -np.log2(np.maximum(weights, 1e-300))
    cheapest(lattice, bits, -np.log2(breaks), sums, division)
    found = sum(bits[number[word]] for word in words_of(text, division))
    assert found - np.log2(breaks[division > 0]).sum() == pytest.approx(best)


@given(DIVIDED)
def test_the_bits_are_those_of_a_message_sent_word_by_word(divided):
    text, division = as_arrays(divided)
    model = fit_model(text, find_candidates(text), division)
    assert model.parts == pytest.approx(send_words(divided, model.levels, text.max())[0], abs=1e-6)


@given(DIVIDED.filter(lambda lines: len(lines) > 1))
def test_a_sweep_gives_a_line_its_cheapest_division_given_the_others(divided):
    class FirstLineOnly:
        integers = staticmethod(lambda _: 0)
        permutation = staticmethod(lambda stretches: stretches[:1])

    text, division = as_arrays(divided)
    model = fit_model(text, lattice := find_candidates(text), division)
    pair, word, *_ = send_words(divided[1:], model.levels, text.max())[1]

    def bits(before, each):
        chance = word.chance(None, each)
        if each not in word.seen[None]:
            spelt = np.array([0, *each, 0])
            chance /= 2 ** model.spelling_bits(spelt[:-1], spelt[1:]).sum()
        seen = pair.chance(before, each) if each in pair.seen[before] else 0
        return -log2(max(seen, pair.chance(before) * chance))

    def line_bits(line):
        return sum(bits(*each) for each in pairwise([(), *line, ()]))

    words = words_of(text, sweeps.sweep(text, lattice, model, FirstLineOnly))
    best = min(map(line_bits, divisions(sum(divided[0], ()))))
    assert line_bits(words[: words.index((0,))]) == pytest.approx(best)
    assert words[words.index((0,)) + 1 :] == [w for line in divided[1:] for w in [*line, (0,)]]


@given(LINES)
def test_the_odds_of_a_break_come_from_the_other_places_with_its_context(lines):
    def ending(text, at):
        ends = [n for n in range(len(text)) if text[(n + 1) % len(text)] == 0]
        odds, rate = 1, len(ends) / np.count_nonzero(text)
        for size in range(1, CONTEXT + 1):
            context = [text.take(range(n + 1 - size, n + 1), mode="wrap") for n in range(len(text))]
            others = [n for n, each in enumerate(context) if n != at and all(each == context[at])]
            odds = (len({*others} & {*ends}) + 2 * odds) / (rate * len(others) + 2)
        return odds

    text = as_text([(1, 2), *lines])
    right = (ending(text, 0) * ending(text[::-1], len(text) - 2)) ** 0.5
    assert break_odds(text)[:3] == pytest.approx([right, 1, 1])


def made_up_lines(count, words_a_line, vocabulary=12):
    random = Random(1)
    words = ["".join(random.choices("abcdefghijkl", k=size % 9 + 2)) for size in range(vocabulary)]
    return [random.choices(words, k=random.choice(words_a_line)) for _ in range(count)]


@pytest.mark.parametrize("shape", [(80, [2, 3, 5]), (1, [5 * sweeps.STRETCH])], ids=str)
def test_made_up_words_are_found_in_short_lines_and_in_one_long_one(shape):
    lines = made_up_lines(*shape)
    assert learn_words(map("".join, lines)).lines == lines


def test_plain_and_compiled_loops_agree(monkeypatch):
    lines, results = list(map("".join, made_up_lines(12, [2, 4]))), []
    for patience in inf, -1:
        monkeypatch.setattr(lattices.RUN, "patience", patience)
        results.append(learn_words(lines).to_json())
    assert results[0] == results[1]


def test_random_letters_make_no_words():
    random = Random(0)
    result = learn_words("".join(random.choices("abcdefgh", k=20)) for _ in range(200))
    assert sorted(result.words) == list("abcdefgh")
    assert "next to nothing" in str(result)


def test_a_division_that_costs_more_than_none_is_no_step_of_the_search():
    random = Random(4)
    lines = ["".join(random.choices("abcde", [16, 8, 4, 2, 1], k=n % 11 + 5)) for n in range(150)]
    first, *steps, _ = map(sum, learn_words(lines).trail)
    assert max(steps, default=0) < first


@pytest.mark.parametrize("passes", [0, 3, PASSES - 1, PASSES])
def test_the_work_is_bounded_and_the_bound_is_reported(passes):
    text, calls = as_text([(1, 2, 3), (3, 1, 2)] * 4), []
    found = search(text, 0, progress=lambda *call: calls.append(call), effort=passes * len(text))
    assert calls[-1] == (max(passes, 1),) * 2
    assert found.stopped_early == (passes < PASSES)
    assert found.division.sum() == len(text)


def test_speech_to_children_is_divided_mostly_right(data):
    lines = list(map(str.split, (data / "text" / "br-phono.txt").read_text().splitlines()))
    found = learn_words(map("".join, lines)).lines
    assert sum(map(list.__eq__, found, lines)) > 0.65 * len(lines)
