import json
import pickle
import subprocess
import sys
from math import comb, inf, log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_reasoner.api import align, load_corpus
from sp_reasoner.base.errors import TooLarge
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus, New, Pattern
from sp_reasoner.formats.grammar import parse_grammar
from sp_reasoner.formats.patterns import write_patterns
from sp_reasoner.readings.costs import Costs
from sp_reasoner.search.beam.stages import search_patterns
from sp_reasoner.search.chart.decoding import decode
from sp_reasoner.search.chart.kernels import LEFT_OVER, OMITTED
from sp_reasoner.search.chart.search import parser_of
from sp_reasoner.search.settings import Settings
from tests.oracles.parses import (
    as_pcfg,
    by_iteration,
    every_parse,
    fewest_faults,
    grammars,
    sentences,
    written,
)

SAW = "she saw the man with a telescope"
LONG = "the old man saw a dog on the hill with a small telescope on the hill"


def grammar(text):
    return parse_grammar(Text(text))


def trees(result):
    return [each.details["tree"] for each in result.alignments]


def in_angle_brackets(corpus):
    def restyled(symbols):
        for symbol in symbols:
            yield from ["<", symbol] if "#" + symbol in symbols else [symbol]

    return Corpus(
        Pattern([">" if x[0] == "#" else x for x in restyled(each.symbols)], each.frequency)
        for each in corpus.patterns
    )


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
    faults = OMITTED * best.details["tree"].count("?") + LEFT_OVER * len(best.alignment.unexplained)
    assert faults == fewest_faults(rules, words, OMITTED, LEFT_OVER)


@given(grammars(), st.sampled_from(["sp61", "message"]), st.booleans(), st.integers(1, 2**13 - 1))
@settings(max_examples=25)
def test_the_chart_ranks_pattern_files_as_the_scorer_does(rules, coding, angled, seed):
    rules = [("S", "SS"), ("S", "AB"), ("S", "b"), ("B", "a"), *rules]
    corpus = Corpus(grammar("\n".join(written(*rule[:2]) for rule in rules)).patterns)
    corpus = in_angle_brackets(corpus) if angled else corpus
    words = " ".join("ab"[seed >> at & 1] for at in range(13))
    result = align(corpus, words, coding=coding, top=4)
    bits = [each.code_bits for each in result.alignments]
    assert bits == pytest.approx(sorted(bits))
    assert bits[0] == pytest.approx(result.found.reference.parses.best[-1])
    assert result.unexplained == ()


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


@pytest.mark.parametrize("coding", ["message", "sp61"])
def test_top_changes_no_probability(coding):
    one, many = (align("telescope", LONG, top=top, coding=coding) for top in (1, 100))
    assert one.alignments == many.alignments[:1]
    assert (one.symbols, one.patterns) == (many.symbols, many.patterns)
    assert sum(each.relative for each in many.alignments) == pytest.approx(1)
    assert one.complete == (coding == "message")


@pytest.mark.parametrize(
    ("new", "tree", "left_over"),
    [
        ("she often waited", "(S (NP she) (VP (V waited)))", ("often",)),
        ("she waited 2", "(S (NP she) (VP (V waited)))", ("2",)),
        ("the cat waited", "(S (NP (Det the) (Adjs) (N ?)) (VP (V waited)))", ("cat",)),
        ("a dog", "(NP (Det a) (Adjs) (N dog))", ()),
    ],
)
def test_sentences_that_the_grammar_does_not_generate(new, tree, left_over):
    result = align("telescope", new)
    assert (trees(result), result.unexplained, result.complete) == ([tree], left_over, False)
    assert "does not generate" in str(result)


def test_unknown_words_are_mended_in_a_sentence_too_long_for_other_repairs():
    result = align("telescope", "she saw a dog" + " on the hill with a kite on the hill" * 60)
    assert result.unexplained == ("kite",) * 60


def test_only_unknown_words_match_nothing():
    assert align("telescope", "colourless ideas").alignments == []


def test_the_code_of_a_parse_gives_the_sentence_back():
    corpus = grammar("S -> N V\nN -> 'john' | 'susan'\nV -> 'walks' | 'runs'")
    parsed = align(corpus, "john runs").best
    assert align(corpus, " ".join(parsed.code)).best.projection == parsed.projection


@pytest.mark.parametrize("style", ["grammar", "hash", "angle"])
def test_the_code_of_a_long_parse_gives_the_sentence_back(style, data):
    corpus = load_corpus(data / "grammars" / "generated.pcfg")
    if style != "grammar":
        corpus = in_angle_brackets(corpus) if style == "angle" else Corpus(corpus.patterns)
    lines = (data / "grammars" / "generated_sentences.txt").read_text().splitlines()
    parsed = align(corpus, max(lines, key=len)).best
    decoded = align(corpus, parsed.code).best
    assert (decoded.projection, decoded.details) == (parsed.projection, parsed.details)


def test_a_code_is_decoded_where_an_empty_slot_ranks_higher():
    code = align("ambiguity", "fruit flies like a banana").best.code
    assert "code of (S (A fruit) (N flies) (V like)" in str(align("ambiguity", code))


def test_a_rule_that_expands_for_ever_is_no_code():
    corpus = grammar("S -> A 'x' | 'y'\nA -> A 'z'")
    assert decode(parser_of(corpus).grammar, Costs(corpus, New(["S 0 #S"])), "message") is None


@pytest.mark.parametrize("others", [0, 40])
@pytest.mark.parametrize("coding", ["message", "sp61"])
def test_a_class_that_new_spells_out_does_not_hide_its_rivals(coding, others):
    classes = {"bird name #name canfly #bird": 80, "bat name #name canfly fur #bat": 20}
    names = {f"name {n} {name} #name": 1 for n, name in enumerate(["Tweety", *range(others + 1)])}
    result = align(classes | names, "Tweety canfly", coding=coding)
    assert result.symbols["fur"] > 0
    if coding == "message":
        assert result.symbols["fur"] == pytest.approx(0.2)


def test_a_short_phrase_of_a_large_nested_file_needs_no_beam(data, monkeypatch):
    monkeypatch.delattr("sp_reasoner.search.chart.search.search_patterns")
    corpus = Corpus(load_corpus(data / "grammars" / "generated.pcfg").patterns)
    result = align(corpus, "det0 unheard vi17 p0 det0 n0")
    assert result.unexplained == ("unheard",)
    assert "--beam" not in str(result)


def test_pieces_parse_in_any_order():
    result = align("telescope", "waited", "the dog")
    assert trees(result) == trees(align("telescope", "the dog waited"))
    assert not result.complete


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


def test_results_pickle():
    result = align("telescope", SAW)
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_a_batch(spr, tmp_path):
    lines = [SAW, "he often waited", "nothing known"]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    printed = spr("align", "telescope", "--batch", tmp_path / "lines.txt", "--json").stdout
    expected = [align("telescope", line).to_json() for line in lines]
    assert list(map(json.loads, printed.splitlines())) == expected


def test_a_small_grammar_does_not_load_numba():
    script = (
        "import sys; from sp_reasoner.api import align;"
        f"align('telescope', {LONG!r}).to_json(); align('telescope', {LONG!r} + ' the x').best;"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("name", "new", "tree"),
    [
        ("john-runs", "j o h n r u n s", "(S (N j o h n) (V r u n s))"),
        ("brackets", "j o h n r u n s", "(S (N j o h n) (V r u n s))"),
        ("agreement", "the dogs bark", "(S (NP (D the) (N dogs)) (V bark))"),
    ],
)
def test_a_small_pattern_file_gets_the_beams_answer_and_a_tree(name, new, tree):
    result, alone = align(name, new), search_patterns(load_corpus(name), New([new]), Settings())
    assert result.best.details["tree"] == tree
    assert [each.cd for each in result.reference] == pytest.approx(
        [each.cd for each in alone.reference]
    )


def test_a_cycle_that_sp61_leaves_free_still_gives_probabilities():
    corpus = Corpus(["< S < S > >", "< S 1 a < S > >", "< S 2 >"])
    result = align(corpus, "a " * 13)
    assert sum(each.relative for each in result.reference) == pytest.approx(1)
    assert (result.unexplained, result.complete) == ((), False)


def test_a_category_that_no_rule_uses_does_not_cut_across():
    unused = ["A 0 o l d s #A", "A 1 q #A"]
    corpus = Corpus([*load_corpus("john-runs").patterns, *unused])
    result = align(corpus, "j o h n r u n s", coding="message")
    assert (trees(result), result.complete) == (["(S (N j o h n) (V r u n s))"], True)


def test_unrelated_patterns_change_no_parse():
    unrelated = [f"p{n} u{n} u{n + 1} #p{n}" for n in range(2000)]
    corpus = Corpus([*unrelated, *load_corpus("ambiguity").patterns])
    alone, among = (
        align(each, "fruit flies like a banana", coding="message") for each in ("ambiguity", corpus)
    )
    assert (trees(among), among.complete) == (trees(alone), True)
    assert among.patterns == pytest.approx(alone.patterns)


def test_agreement_applies_on_top_of_a_long_parse():
    patterns = [*load_corpus("agreement").patterns, "NP and NP #NP + NP #NP #NP"]
    best = align(Corpus(patterns), "the dogs + " * 12 + "the cats bark").best
    assert best.alignment.unexplained == ()
    assert "Num PL ; Np Vp" in best.labels
    assert best.details["tree"].endswith("(V bark))")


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
