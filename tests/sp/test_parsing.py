import json
import pickle
import subprocess
import sys
from itertools import permutations
from math import comb, inf, log2
from operator import mul
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_reasoner.api import align, load_corpus
from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus, New, Pattern
from sp_reasoner.formats.grammar import parse_grammar
from sp_reasoner.formats.patterns import write_patterns
from sp_reasoner.search.chart.decoding import decode
from sp_reasoner.search.chart.kernels import LEFT_OVER, OMITTED, UNKNOWN_LEFT_OVER
from sp_reasoner.search.chart.parser import parser_of
from tests.oracles.parses import (
    as_pcfg,
    by_iteration,
    every_parse,
    fewest_faults,
    grammars,
    sentences,
    written,
)

CASES = Path(__file__).parents[1] / "cases" / "grammars"
SAW = "she saw the man with a telescope"
LONG = "the old man saw a dog on the hill with a small telescope on the hill"


def grammar(text):
    return parse_grammar(Text(text))


def trees(result):
    return [each.details["tree"] for each in result.alignments]


@given(grammars(empty_rules=False))
def test_parses_come_in_order_and_none_is_missed(rules):
    corpus = grammar(as_pcfg(rules))
    for words in sentences(3):
        expected = every_parse(rules, words)
        result = align(corpus, " ".join(words), top=40)
        assert result.complete == bool(expected) or not result.alignments
        if expected:
            found = [each.absolute for each in result.alignments]
            assert found == pytest.approx(sorted(expected.values(), reverse=True)[:40], rel=1e-9)
            assert found == pytest.approx([expected[tree] for tree in trees(result)], rel=1e-9)
            assert len(set(trees(result))) == len(found)


@pytest.mark.parametrize("patience", [inf, 0], ids=["plain", "compiled"])
@given(grammars(), st.lists(st.sampled_from(sentences(3)), min_size=3, max_size=3))
def test_probabilities_are_shares_of_all_parses(patience, rules, examples):
    corpus = grammar(as_pcfg(rules))
    parser_of(corpus).run.patience = patience
    for words in examples:
        if total := by_iteration(rules, words, sum):
            result = align(corpus, " ".join(words), top=5)
            assert result.complete
            assert result.best.absolute == pytest.approx(by_iteration(rules, words, max), rel=1e-9)
            for each in result.alignments:
                assert each.relative == pytest.approx(each.absolute / total, rel=1e-7)
            for rule in rules:
                without = by_iteration([each for each in rules if each != rule], words, sum)
                share = result.patterns.get(written(*rule[:2]), 0)
                assert share == pytest.approx(1 - without / total, abs=1e-7)


@given(grammars(), st.lists(st.sampled_from("aabbx"), min_size=1, max_size=4))
@settings(max_examples=100)
def test_a_partial_parse_has_the_fewest_faults(rules, words):
    words = ["a", *words]
    best = align(grammar(as_pcfg(rules)), " ".join(words), top=1).best
    lexical = [head for head, body, _ in rules if body in {("a",), ("b",)}]
    rules = [*rules, *{(head, ("x",), 0) for head in lexical if lexical.count(head) > 1}]
    left_over = {"a": LEFT_OVER, "b": LEFT_OVER, "x": UNKNOWN_LEFT_OVER}
    faults = OMITTED * best.details["tree"].count("?")
    faults += sum(map(left_over.get, best.alignment.unexplained))
    assert faults == fewest_faults(rules, words, OMITTED, left_over)


def test_an_ambiguous_sentence(spr):
    answer = json.loads(spr("align", "telescope", SAW, "--json").stdout)
    first, second = answer["alignments"]
    assert first["tree"] == (
        "(S (NP she) (VP (VP (V saw) (NP (Det the) (Adjs) (N man)))"
        " (PP (P with) (NP (Det a) (Adjs) (N telescope)))))"
    )
    assert (first["relative"], second["relative"]) == pytest.approx((2 / 3, 1 / 3))
    assert first["rows"][0]["label"] == "S -> NP VP"
    assert answer["patterns"]["NP -> NP PP"] == pytest.approx(1 / 3)
    assert (answer["coding"], answer["complete"]) == ("message", True)
    assert first["tree"] in spr("align", "telescope", SAW).stdout


def test_top_changes_no_probability():
    one, many = (align("telescope", LONG, top=top) for top in (1, 100))
    assert one.alignments == many.alignments[:1]
    assert (one.symbols, one.patterns) == (many.symbols, many.patterns)
    assert sum(each.relative for each in many.alignments) == pytest.approx(1)


@given(grammars(), st.sampled_from(sentences(3)), st.randoms(use_true_random=False))
@settings(max_examples=40)
def test_no_option_and_no_order_of_the_rules_moves_an_answer(rules, words, random):
    def answer(rules, **options):
        result = align(grammar("%start S\n" + as_pcfg(rules)), words, **options)
        listed = [(each.details, each.relative, each.code_bits) for each in result.alignments]
        return listed, result.patterns, result.complete

    expected = answer(rules)
    for options in {"beam": 1}, {"beam": 500}, {"max_rows": 1000}, {"focus": words}, {"top": 10}:
        assert answer(rules, **options) == expected
    assert answer(random.sample(rules, len(rules))) == expected


def test_a_limit_on_rows_only_trims_the_list():
    corpus = grammar("S -> A [0.75] | 'a' [0.25]\nA -> 'a' [1]")
    result = align(corpus, "a", max_rows=1)
    assert (trees(result), result.best.relative) == (["(S a)"], pytest.approx(0.25))
    assert result.patterns == align(corpus, "a").patterns
    with pytest.raises(InputError, match="more rows than 3"):
        align("telescope", "she waited", max_rows=3)
    assert align("telescope", "she waited", max_rows=1000).best.relative == pytest.approx(1)


def test_the_words_in_focus_are_the_sentence():
    result = align("telescope", "he said she waited", focus="she waited")
    assert (trees(result), result.complete) == (trees(align("telescope", "she waited")), True)
    assert (result.best.relative, result.unexplained) == (pytest.approx(1), ("he", "said"))


@pytest.mark.parametrize(
    ("new", "tree", "left_over", "unknown"),
    [
        ("she old waited", "(S (NP she) (VP (V waited)))", ("old",), []),
        ("the waited", "(S (NP (Det the) (Adjs) (N ?)) (VP (V waited)))", (), []),
        ("she often waited", "(S (NP she) (VP (V waited)))", ("often",), []),
        ("the cat waited", "(S (NP (Det the) (Adjs) (N cat)) (VP (V waited)))", (), ["cat"]),
        ("a cat", "(NP (Det a) (Adjs) (N cat))", (), ["cat"]),
    ],
)
def test_a_repair_is_labelled_and_has_no_probability(new, tree, left_over, unknown):
    result = align("telescope", new, top=1)
    assert result.best.details == {"tree": tree, "repair": True, "unknown": unknown}
    assert (result.best.alignment.unexplained, result.best.relative) == (left_over, None)
    assert (result.complete, result.patterns, result.symbols) == (False, {}, {})
    assert "does not generate" in str(result)


def test_an_unknown_word_takes_the_likeliest_open_class():
    result = align(CASES / "unknown.pcfg", "the dog saw the wombat")
    assert trees(result) == ["(S (NP (DT the) (NN dog)) (VP (VB saw) (NP (DT the) (NN wombat))))"]
    assert "open class: wombat" in str(result)
    rivals = "S -> 'a' M [0.6] | 'a' N [0.4]\nM -> 'can' [0.99] | 'may' [0.01]\n"
    result = align(grammar(rivals + "N -> 'x' [0.5] | 'y' [0.25] | 'z' [0.25]"), "a new")
    assert trees(result) == ["(S a (N new))", "(S a (M new))"]
    assert [each.code_bits for each in result.alignments] == pytest.approx(
        [-log2(0.4 * 0.5), -log2(0.6 * 0.01)]
    )


def test_a_class_of_one_word_is_closed():
    best = align(CASES / "treebank.pcfg", "my dog barks loudly").best
    assert (best.details["unknown"], best.alignment.unexplained) == ([], ("loudly",))


def test_a_whole_tree_under_another_root_names_the_start_symbol():
    [note] = align(CASES / "start.cfg", "1 + 2").found.notes
    assert "the start symbol is L" in note
    assert "%start E" in note


def test_a_pattern_that_is_no_rule_is_named_and_changes_nothing():
    rules = load_corpus("telescope")
    result = align(Corpus([*rules.patterns, Pattern("NP tag", 5)], "S"), SAW)
    assert result.patterns == align(rules, SAW).patterns
    assert "no part of any parse: [NP tag]" in str(result)


def test_unknown_words_are_mended_in_a_sentence_too_long_for_other_repairs(monkeypatch):
    monkeypatch.setattr("sp_reasoner.search.chart.sentence._REPAIR_EDGES", 20_000)
    best = align("telescope", "she saw a dog" + " on the hill quite with the hill" * 8).best
    assert best.alignment.unexplained == ("quite",) * 8


def test_only_unknown_words_match_nothing():
    assert align("telescope", "colourless ideas").alignments == []


def test_the_code_of_a_parse_gives_the_sentence_back():
    corpus = grammar("S -> N V\nN -> 'john' | 'susan'\nV -> 'walks' | 'runs'")
    parsed = align(corpus, "john runs").best
    assert align(corpus, " ".join(parsed.code)).best.projection == parsed.projection


def test_the_code_of_a_long_parse_gives_the_sentence_back(data):
    corpus = load_corpus(data / "grammars" / "generated.pcfg")
    lines = (data / "grammars" / "generated_sentences.txt").read_text().splitlines()
    parsed = align(corpus, max(lines, key=len)).best
    decoded = align(corpus, parsed.code).best
    assert (decoded.projection, decoded.details) == (parsed.projection, parsed.details)
    assert (decoded.code_bits, decoded.relative) == (parsed.code_bits, 1)


def test_the_code_of_a_repair_is_a_repair():
    decoded = align("telescope", align("telescope", "the waited").best.code).best
    assert (decoded.details["repair"], decoded.relative) == (True, None)


def test_a_rule_that_expands_for_ever_is_no_code():
    corpus = grammar("S -> A 'x' | 'y'\nA -> A 'z'")
    assert decode(parser_of(corpus).grammar, corpus, New(["S 0 #S"])) is None


@given(grammars(), st.lists(st.sampled_from(sentences(2)), min_size=2, max_size=3))
@settings(max_examples=15)
def test_pieces_parse_in_any_order(rules, pieces):
    orders = {sum(order, ()) for order in permutations(pieces)}
    corpus = grammar(as_pcfg(rules))
    each_order = [one for words in orders if (one := align(corpus, words)).reference]
    result = align(corpus, *pieces)
    assert result.complete == bool(each_order)
    if each_order:
        weights = [2**one.found.log2_total for one in each_order]
        best = max(one.best.absolute for one in each_order)
        assert result.best.relative == pytest.approx(best / sum(weights))
        for rule, share in result.patterns.items():
            own = [one.patterns.get(rule, 0) for one in each_order]
            assert share == pytest.approx(sum(map(mul, own, weights)) / sum(weights))


def test_a_sentence_left_out_of_its_quotes_says_so():
    result = align("telescope", *SAW.split())
    assert (result.complete, "put it in quotes" in str(result)) == (False, True)


@pytest.mark.parametrize("new", ["S 0 #S", "< S > 1", "a #a", "// ( 5 )", "< a >"])
def test_terminals_spelled_like_labels_ids_and_brackets(new, tmp_path):
    corpus = grammar(
        "S -> 'S' 0 '#S' | '<' 0 '>' | '<' 0 '>' '1' | 'a' '#a' | '//' '(' 0 ')'\n"
        "0 -> '0' | 'S' | '5' | 'a'"
    )
    converted = tmp_path / "converted.sp"
    converted.write_text(write_patterns(corpus), encoding="utf-8")
    result = align(corpus, new)
    assert (result.best.relative, result.unexplained, result.complete) == (
        pytest.approx(1),
        (),
        True,
    )
    assert result.best.details["tree"].startswith("(S ")
    assert align(converted, new).to_json() == result.to_json()


def test_a_likely_cycle_is_summed_and_a_nearly_certain_one_is_flagged():
    result = align(grammar("S -> A [0.99] | 'a' [0.01]\nA -> S [1]"), "a")
    assert trees(result) == ["(S a)", "(S (A (S a)))"]
    assert (result.best.relative, result.complete) == (pytest.approx(0.01), True)
    assert not align(grammar("S -> S [0.9999999] | 'a' [0.0000001]"), "a").complete


def test_a_long_sentence_neither_underflows_nor_overflows():
    size = 150
    best = align(grammar("S -> S S [0.001] | 'a' [0.999]"), "a " * size, top=1).best
    catalan = comb(2 * size - 2, size - 1) // size
    assert best.code_bits == pytest.approx(-(size - 1) * log2(0.001) - size * log2(0.999))
    assert best.relative == pytest.approx(1 / catalan, rel=1e-6, abs=0)


def test_a_deep_tree_needs_no_recursion():
    result = align(grammar("S -> 'a' S | 'b'"), "a " * 3000 + "b")
    assert trees(result) == ["(S a " * 3000 + "(S b" + ")" * 3001]


def test_a_chart_that_would_not_fit_is_refused():
    with pytest.raises(TooLarge, match=r"the chart of 5,000 words needs about \d"):
        align(grammar("S -> S S | 'a'"), "a " * 5000)


def test_more_rules_than_one_pass_takes():
    corpus = grammar(
        "\n".join(f"S -> A{n}\nA{n} -> 'a' | 'b'" + " | 'c'" * (n % 2) for n in range(100))
    )
    held = align(corpus, "a").patterns
    assert [held[f"S -> A{n}"] for n in range(100)] == pytest.approx([0.012, 0.008] * 50)


def test_results_pickle():
    result = align("telescope", SAW)
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_a_batch(spr, tmp_path):
    lines = [SAW, "he often waited", "nothing known"]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    printed = spr("align", "telescope", "--batch", tmp_path / "lines.txt", "--json").stdout
    expected = [align("telescope", line).to_json() for line in lines]
    assert list(map(json.loads, printed.splitlines())) == expected


def test_a_small_grammar_loads_neither_numba_nor_numpy():
    script = (
        "import sys; from sp_reasoner.api import align;"
        f"align('telescope', {LONG!r}).to_json(); align('telescope', {LONG!r} + ' the x').best;"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_best_parse_has_nltks_probability(data):
    nltk = pytest.importorskip("nltk")
    path = data / "grammars" / "generated.pcfg"
    corpus, viterbi = load_corpus(path), nltk.ViterbiParser(nltk.PCFG.fromstring(path.read_text()))
    for line in (data / "grammars" / "generated_sentences.txt").read_text().splitlines()[:3]:
        (tree,) = viterbi.parse(line.split())
        assert align(corpus, line).best.code_bits == pytest.approx(-tree.logprob(), abs=1e-6)


def test_commandtalk_has_the_published_numbers_of_parses(data):
    corpus = load_corpus(data / "grammars" / "commandtalk.cfg", encoding="latin-1")
    lines = (data / "grammars" / "commandtalk_sentences.txt").read_text("latin-1").splitlines()
    published = [line.split(" : ") for line in lines if line[:1].isdigit()]
    assert len(published) == 162
    for count, sentence in published:
        result = align(corpus, sentence, top=100)
        assert len(result.alignments) * result.complete == int(count)
        assert result.best


def test_a_first_word_is_a_word_unless_only_an_id_gives_a_parse():
    rules = {"S NP #NP runs #S": 1, "NP the N #N #NP": 3, "N n1 dog #N": 1}
    bare = Corpus(rules | {"NP N #N #NP": 1}, start="S")
    for sentence, probability in ("the dog runs", 0.75), ("dog runs", 0.25):
        result = align(bare, sentence)
        assert (len(result.alignments), result.complete) == (1, True)
        assert result.best.absolute == pytest.approx(probability)
    supposed = align(Corpus(rules, start="S"), "dog runs")
    assert (supposed.best.relative, supposed.complete) == (1, False)
    assert "If those are words" in str(supposed)


def test_the_picture_of_a_repair_says_so(tmp_path):
    for sentence, is_repair in ("the waited", True), ("she waited", False):
        align("telescope", sentence).save(path := tmp_path / "parse.svg")
        assert ("repair" in path.read_text(encoding="utf-8")) == is_repair
