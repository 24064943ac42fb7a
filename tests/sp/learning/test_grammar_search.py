"""The learner of grammars, against its slow twins."""

from collections import Counter
from itertools import combinations, islice
from math import inf, log2
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_reasoner import align, generate, learn_grammar, parse_corpus
from sp_reasoner.base.effort import Effort
from sp_reasoner.learning.grammar import classes, parser
from sp_reasoner.learning.grammar.code import START, Code, heads
from sp_reasoner.learning.grammar.kicks import kicks
from sp_reasoner.learning.grammar.moves import successors
from sp_reasoner.learning.grammar.parser import Parser
from sp_reasoner.learning.grammar.rewriting import tidy
from sp_reasoner.learning.grammar.search import search
from sp_reasoner.learning.grammar.sketch import Phrases, expected_uses
from sp_reasoner.learning.grammar.start import chain
from tests.oracles import sequences as slow

TERMINALS = "\2\3\4\5"
CODE = Code(4, 6)


def sentences(longest=6):
    return st.dictionaries(
        st.text(TERMINALS, min_size=1, max_size=longest), st.integers(1, 4), min_size=1, max_size=5
    )


RULES = st.dictionaries(
    st.builds(
        str.__add__, st.sampled_from("\1\6\7"), st.text("\1\2\3\6\7", min_size=1, max_size=3)
    ),
    st.integers(1, 9),
    max_size=10,
).map(lambda rules: {**rules, "\1\6": 1, "\6\2": 2, "\7\3": 3, "\1\1\7": 1})


def parser_of(counts, allowed=1e9):
    return Parser(counts, CODE, Effort(allowed))


def wandered(counts, random):
    """A grammar of the sentences, some random steps from the one that lists them."""
    rules = {START + sentence: count for sentence, count in counts.items()}
    for _ in range(random.randrange(6)):
        rules = tidy(random.choice([rules, *successors(rules, CODE.new_class(rules))]))
    return rules


@given(RULES)
def test_the_bits_are_those_of_a_message_sent_choice_by_choice(rules):
    spelt = sum(len(rule[1:]) + 1 for rule in rules) * log2(4 + 3 + 1)
    assert CODE.parts(rules) == pytest.approx((spelt, slow.send_choices(rules)))


@given(RULES, st.text("\2\3", min_size=1, max_size=6))
def test_the_parser_finds_the_cheapest_derivation_or_else_the_cheapest_cover(rules, sentence):
    best = slow.cheapest_derivations(rules, sentence)
    parses = parser_of({sentence: 1}).parse(rules, 1)
    totals = Counter()
    for rule, count in rules.items():
        totals[rule[0]] += count
    bits = sum(log2(totals[rule[0]] / rules[rule]) for rule in parses.steps())
    assert parses.failed == (best[START, sentence] == inf)
    if parses.failed:
        cost = {
            part: min(best[s, part] for s in "\1\2\3\6\7") for part in slow.substrings(sentence)
        }
        covers = (sum(cost[part] + 3 for part in way) for way in slow.divisions(sentence))
        pieces = len(sentence) - sum(len(rule) - 2 for rule in parses.steps())
        assert bits + 3 * pieces == pytest.approx(min(covers), abs=0.02)
    else:
        assert bits == pytest.approx(best[START, sentence], abs=0.02)


@settings(max_examples=30)
@given(sentences(), st.integers(0, 999))
def test_every_step_keeps_the_sentences_and_exact_counts(counts, seed):
    random = Random(seed)
    rules = wandered(counts, random)
    steps = [chain(counts, CODE), *map(tidy, successors(rules, CODE.new_class(rules)))]
    assert [each for each in steps if slow.surplus(each, counts)] == []
    for each in random.sample(steps, min(len(steps), 3)):
        fewer = parser_of(counts).subsume(each)
        assert not slow.surplus(fewer, counts)
        assert fewer == each or CODE.bits(fewer) < CODE.bits(each)
        assert all(slow.derives(fewer, sentence) for sentence in counts)


@pytest.mark.parametrize(("uses", "dropped"), [(1, True), (30, False)])
def test_a_rule_that_others_derive_goes_only_if_that_saves_bits(uses, dropped):
    counts = {"\2\4": 30, "\3\4": 30, "\2\5": uses, "\3\5": 1}
    rules = {"\1\6\4": 60, "\1\6\5": 1, "\1\2\5": uses, "\6\2": 30, "\6\3": 31}
    assert ("\1\2\5" not in parser_of(counts).subsume(rules)) == dropped


@settings(max_examples=30)
@given(sentences(), st.integers(0, 999), st.sampled_from([0, 1, 1e9]))
def test_parsing_mends_any_kick_however_little_work_is_allowed(counts, seed, allowed):
    random = Random(seed)
    parses = parser_of(counts).parse(wandered(counts, random), len(counts))
    fillers = parses.fillers()
    for (rule, at), used in fillers.items():
        assert heads(used) == rule[at] * len(used)
    rules = dict(Counter(parses.steps()))
    for damaged in [rules, *islice(kicks(rules, fillers, CODE, random), 3)]:
        mended = parser_of(counts, allowed).parse(damaged, len(counts)).rules
        assert not slow.surplus(mended, counts)
        assert all(slow.derives(mended, sentence) for sentence in counts)


def test_a_full_chart_and_a_long_derivation_lose_no_sentence(monkeypatch):
    counts = {"\2" * 9: 1}
    units = {chr(n) + chr(n + 1): 1 for n in range(6, 16)}
    rules = {"\1\1\1": 1, "\1\6": 1, **units, chr(16) + "\2": 1}
    assert len(parser_of(counts).parse(rules, 1).steps()) == 8 + 9 * 12
    monkeypatch.setattr(parser, "MOST_ITEMS", 40)
    parses = parser_of(counts).parse(rules, 1)
    assert parses.failed
    assert not slow.surplus(parses.rules, counts)


@settings(max_examples=15)
@given(sentences(longest=3) | st.just({"\2\3\2\3": 2, "\3\2": 1}), st.integers(0, 99))
def test_expected_uses_are_those_of_all_the_trees(counts, seed):
    phrases = Phrases(counts)
    rules = np.random.default_rng(seed).random((len(phrases.words) + 4, 2))
    right = slow.uses_in_all_trees(counts, phrases.words, rules)
    assert expected_uses(phrases, rules) == pytest.approx(right)


@given(sentences())
def test_word_classes_save_bits_and_no_further_merger_does(counts):
    counts = {**counts, TERMINALS: 1}
    found = classes.word_classes(counts, 4)
    nats = slow.class_nats(counts, found, 4)
    assert not found or nats < slow.class_nats(counts, [], 4)
    every = [*found, *(word for word in TERMINALS if word not in "".join(found))]
    for one, other in combinations(every, 2):
        assert slow.class_nats(counts, [*found, one + other], 4) > nats - 1e-5


def test_the_rarest_words_start_as_one_class(monkeypatch):
    counts = {TERMINALS: 50}
    assert classes.word_classes(counts, 4) == []
    monkeypatch.setattr(classes, "MOST_WORDS", 2)
    assert classes.word_classes(counts, 4) == ["\4\5"]


def test_plain_and_compiled_loops_agree(monkeypatch):
    results = []
    for patience in inf, -1:
        monkeypatch.setattr(parser._RUN, "patience", patience)
        results.append(learn_grammar(["a c", "a a c", "b c", "b a c d"]).to_json())
    assert results[0] == results[1]


def test_a_search_that_runs_out_of_work_says_so_and_still_covers_every_sentence():
    counts = {"\2" * n + "\3" * n: 5 - n for n in range(1, 5)}
    short, full = search(counts, 2, seed=0, effort=200), search(counts, 2, seed=0)
    assert (short.stopped_early, full.stopped_early) == (True, False)
    assert not slow.surplus(short.rules, counts)
    assert full.rules == {"\1\2\1\3": 10, "\1\2\3": 10}


def test_starts_that_run_out_of_work_before_they_gain_anything_say_so():
    random = Random(0)
    counts = {"".join(map(chr, random.choices(range(2, 22), k=6))): 50 for _ in range(12)}
    found = search(counts, 20, seed=0, effort=2000)
    assert (len(found.trail), found.stopped_early) == (1, True)


LANGUAGES = {
    "mirror": "S -> 'x' | 'up' S 'up' | 'down' S 'down'",
    "agreement": """
        S -> 'this' A 'is' C | 'these' B 'are' C
        A -> 'fox' | 'owl' | 'old' A
        B -> 'foxes' | 'owls' | 'old' B
        C -> 'here' | 'gone' | 'asleep'""",
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_language_is_recovered_from_its_sentences(name):
    true = parse_corpus(LANGUAGES[name], format="grammar")
    result = learn_grammar(generate(true, 120, max_length=15).sentences)
    for source, judge in (true, result.corpus), (result.corpus, true):
        for sentence in set(generate(source, 40, seed=1).sentences):
            assert align(judge, " ".join(sentence)).reference, sentence
    totals = list(map(sum, result.trail))
    assert totals == sorted(set(totals), reverse=True)
