"""`spr learn words`, `spr learn grammar` and `spr generate`, and the files that they save."""

import json
from collections import Counter
from math import log2
from pathlib import Path
from random import Random

import nltk
import pytest

from sp_reasoner import (
    Corpus,
    InputError,
    TooLarge,
    align,
    generate,
    learn_grammar,
    learn_words,
    load_corpus,
    parse_corpus,
)
from sp_reasoner.learning import api

ODD = ["S", "W1", "x", "#x", "<", ">", "0", "12", "it's", '"so"', "(3)", "//", "\\", "|", "é"]
ODD += ["->", "#", "[0.5]", r"a\\b", r"\x07"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_three_sentences_predict_the_fourth_in_either_kind_of_file(spr):
    result = learn_grammar(["johnruns", "johnwalks", "maryruns"])
    for name in "john.sp", "john.pcfg":
        result.save(name)
        assert align(name, "m a r y w a l k s").reference
        assert not align(name, "w a l k s m a r y").reference
        assert {"".join(each) for each in generate(name, 60).sentences} == {
            name + verb for name in ("john", "mary") for verb in ("runs", "walks")
        }


def test_any_symbol_survives_in_a_saved_grammar():
    result = learn_grammar([ODD, ODD[:2]] * 20)
    for name in "odd.sp", "odd.pcfg":
        result.save(name)
        assert set(generate(name, 20).sentences) == {tuple(ODD), tuple(ODD[:2])}
        assert align(name, " ".join(ODD)).reference
    grammar = nltk.PCFG.fromstring(Path("odd.pcfg").read_text(encoding="utf-8"))
    assert [tree.prob() for tree in nltk.ViterbiParser(grammar).parse(ODD)] == [0.5]


def test_nltk_reads_a_rare_rule_and_a_word_that_it_cannot_read_is_refused():
    rare = learn_grammar(["yes"] * 20_000 + ["no"], symbols="tokens").to_pcfg()
    assert nltk.PCFG.fromstring(rare).productions()[1].prob() == pytest.approx(1 / 20_001)
    for word in "'\"", r"it's\\":
        with pytest.raises(InputError, match=r"because of its quotes; save the grammar as \.sp"):
            learn_grammar([[word]]).save("quotes.pcfg")
    assert not Path("quotes.pcfg").exists()


def test_saved_words_mend_a_routine_and_divide_a_new_line(spr):
    printed = json.loads(spr("learn", "words", "visits", "--json", "--out", "a.words").stdout)
    assert printed["words"] == Counter(word for line in printed["lines"] for word in line)
    assert printed["bits"]["grammar"] + printed["bits"]["encoding"] < printed["bits"]["raw"]
    assert load_corpus("a.words").counts == printed["words"]
    assert "search filter sort" in spr("align", "a.words", "search sort").stdout
    spr("learn", "words", "visits", "--out", "a.sp")
    divided = spr("align", "a.sp", "add basket view zoom").stdout
    assert "(Line (Word add basket) (Line (Word view zoom)))" in divided


@pytest.mark.parametrize("unit", ["letters", "tokens"])
def test_no_symbol_is_lost_from_the_lines_or_the_saved_words(unit):
    random = Random(0)
    lines = [random.choices(ODD, k=3) for _ in range(12)]
    result, gap = learn_words(lines, symbols=unit), " " * (unit == "tokens")
    assert list(map(gap.join, result.lines)) == list(map(gap.join, lines))
    result.save("odd.words")
    assert (load_corpus("odd.words").counts, load_corpus("odd.words").unit) == (result.words, unit)
    result.save("odd.sp")
    assert align("odd.sp", " ".join(result.data.lines[0])).reference


def test_the_seed_and_not_the_number_of_jobs_fixes_the_result():
    lines = ["a b", "a a b b", "c b", "a c b b"]
    assert learn_grammar(lines, seed=3).to_json() == learn_grammar(lines, seed=3, jobs=2).to_json()


def test_a_file_as_windows_saves_it_reads_the_same():
    Path("a.txt").write_bytes("\ufeff// note\r\ngo\thome \r\n\r\ngo  cafe\u0301\r\n".encode())
    assert learn_words("a.txt").data.lines == [["go", "home"], ["go", "café"]]


@pytest.mark.parametrize(
    ("command", "content", "code", "message"),
    [
        ("learn words a.txt", "\n// none\n", 2, "a.txt:1:1: there is nothing to learn from"),
        ("learn words a.txt --out a.txt", "abab", 2, "is also an input"),
        ("learn words a.txt --out a.pcfg", "abab", 2, "end it with one of .words, .sp"),
        ("learn words a.txt --memory 0.0001", "ab" * 200, 4, "learning from 400 symbols needs"),
        ("learn grammar a.txt", "a b\n\n" + "a " * 201, 4, "a.txt:3:1: a sentence has 201 tokens"),
        ("generate a.txt", "fog smoke", 2, "not a grammar"),
        ("generate spelling", "", 2, "a word list is not a grammar"),
        ("generate tweety", "", 2, "#canfly' is no slot for a rule"),
        ("generate a.txt", "S 0 N #N V go #V #S\nN 1 we #N", 2, "'V go #V' is no slot"),
        ("generate a.txt", "< S 0 < N > < V > >\n< N 1 we >", 2, "not a grammar"),
        ("generate agreement", "", 2, "cuts across the rules"),
    ],
)
def test_bad_input_is_refused_with_its_cause(spr, command, content, code, message):
    Path("a.txt").write_text(content)
    outcome = spr(*command.split())
    assert (outcome.exit_code, message in outcome.stderr) == (code, True), outcome.output
    assert Path("a.txt").read_text() == content


@pytest.mark.parametrize("limit", ["MOST_SYMBOLS", "MOST_DISTINCT_SYMBOLS", "MOST_TERMINALS"])
def test_each_limit_of_a_grammar_is_kept(limit, monkeypatch):
    monkeypatch.setattr(api, limit, 2)
    assert learn_grammar(["a b"]).rules
    with pytest.raises(TooLarge, match=r"there are 3 .*, and the limit is 2"):
        learn_grammar(["a b c"])


def test_jobs_that_would_be_idle_need_no_memory():
    for jobs in 6, 1000:
        with pytest.raises(TooLarge, match=r"needs about 1\.2 GB"):
            learn_words(["a" * 399_999], jobs=jobs, memory_gb=1)


def test_the_warning_names_the_plain_code_that_does_as_well():
    random = Random(0)
    text = "".join(random.choices("abc ", [16, 3, 1, 8], k=500)).split()
    for lines, way in (text, "by the frequencies of its letters alone"), (["hello"] * 9, "by rote"):
        assert f"bits {way}." in " ".join(str(learn_grammar(lines)).split())
    assert "next to nothing" not in str(learn_grammar("john-and-mary"))
    assert learn_grammar(["aa"]).data.unordered_bits == pytest.approx(log2(2 * 3 / 2 * 4))


def test_bits_are_shown_to_one_place():
    assert "e-0" not in str(learn_words(["abc"]))


@pytest.mark.parametrize(
    ("grammar", "error", "message"),
    [
        ("S -> S 'a'", InputError, "no sentence ends, as 'S' never does"),
        ("S -> 'a' A\nA -> B A | A\nB -> 'b'", InputError, "as 'A' never does"),
        ("S -> A 'runs'\nA -> 'the' Noun", InputError, "as 'Noun' has no rule"),
        ("S -> A A\nA -> A A A | 'a' 'a' 'a'", TooLarge, "shortest sentence has 6 words"),
        ("S -> 'a' S [0.999999] | 'a' [0.000001]", TooLarge, "1,000 draws gave no sentence"),
    ],
)
def test_a_grammar_that_gives_no_sentence_is_refused_with_its_cause(grammar, error, message):
    with pytest.raises(error, match=message):
        generate(parse_corpus(grammar, format="grammar"), max_length=5)


def test_ids_that_a_file_names_are_not_words():
    named = 'S a N #N unit #S //: {"ids": [0, 1, 5]}\nN r2 d2 #N //: {"ids": [0, 3]}'
    assert generate(parse_corpus(named), 1).sentences == [("r2", "d2", "unit")]


def test_a_token_with_a_space_is_refused():
    with pytest.raises(InputError, match="<lines>:2:1: 'log in' is not a token"):
        learn_words([["a"], ["log in"]])


def test_sentences_are_as_frequent_as_the_grammar_says_among_the_short_enough():
    grammar = parse_corpus("S -> 'a' S [0.6] | [0.3] | Lost [0.1]", format="grammar")
    drawn = generate(grammar, 4000, max_length=2)
    shares = [drawn.sentences.count(("a",) * n) / (4000 + drawn.abandoned) for n in range(4)]
    assert shares == pytest.approx([0.3, 0.18, 0.108, 0], abs=0.02)
    assert generate(grammar, seed=1) == generate(grammar, seed=1) != generate(grammar, seed=2)


def test_draws_that_were_left_out_are_reported_apart_from_the_sentences(spr):
    outcome = spr("generate", "telescope", "--count", 30, "--max-length", 4)
    assert [len(line.split()) <= 4 for line in outcome.stdout.splitlines()] == [True] * 30
    assert "Draws left out" in outcome.stderr


def test_ids_are_not_words_and_unrelated_patterns_do_not_matter():
    patterns = Corpus(["S s1 N #N runs #S", "N 0 john #N", "fog smoke", "a b #b #a"])
    assert generate(patterns, 1).sentences == [("john", "runs")]
