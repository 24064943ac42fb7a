import json
import pickle
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import pytest
from attrs import fields
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from sp_reasoner.api import align, align_batch, align_batch_json, best_words
from sp_reasoner.base.compiling import Switch
from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.corpus import New
from sp_reasoner.formats.loading import load_corpus
from sp_reasoner.readings.noisy_copy.edits import EditCosts
from sp_reasoner.readings.sp61.legality import broken_rule
from sp_reasoner.results.alignments import Alignments
from sp_reasoner.search.settings import Settings
from sp_reasoner.search.words import retrieval
from sp_reasoner.search.words.retrieval import MARGIN_BITS, search_words
from sp_reasoner.wordlist import Doubt, WordList
from tests.oracles.edits import full_scan

spellings = st.text("abcAé'", min_size=1, max_size=7)
word_lists = st.dictionaries(spellings, st.integers(1, 10**9), min_size=1, max_size=25).map(
    WordList
)
queries = st.text("abceAZ’", min_size=1, max_size=9)
prices = st.sampled_from([0, 1, 4, 9, 20, float("inf")])
edit_costs = st.builds(EditCosts, *[prices] * 8)


def rounded(record):
    return json.loads(json.dumps(record), parse_float=lambda text: f"{float(text):.9g}")


def assert_equals_full_scan(words, queries, costs, beam=2):
    news = [New([words.spell(query)]) for query in queries]
    for new, copies in zip(
        news, search_words(words, news, Settings(beam=beam), costs), strict=True
    ):
        scores = full_scan(words, new.symbols, costs)
        ranked = sorted(scores.values()) or [0]
        limit = max(ranked[0] + MARGIN_BITS, ranked[:beam][-1]) + 1e-9
        expected = {word: bits for word, bits in scores.items() if bits <= limit}
        assert {each.word: each.code_bits for each in copies.candidates} == approx(expected)


@given(word_lists, queries, st.just(EditCosts()) | edit_costs, st.integers(1, 4))
def test_the_index_equals_a_full_scan(words, query, costs, beam):
    assert_equals_full_scan(words, [query], costs, beam)


@pytest.mark.parametrize(
    ("alphabet", "longest", "entries"),
    [("abcdefgh", 9, 300), ("ACGT", 70, 4), ([f"w{n} " for n in range(600)], 6, 300)],
    ids=["letters", "long", "tokens"],
)
def test_the_compiled_index_equals_a_full_scan(monkeypatch, alphabet, longest, entries):
    monkeypatch.setattr(retrieval, "_RUN", Switch(patience=-1))
    rng = random.Random(1)

    def entry():
        return rng.choices(alphabet, k=rng.randint(longest - 5, longest))

    spelt = [entry() for _ in range(entries)]
    words = WordList(
        {"".join(each): rng.choice([1, 30, 10**5]) for each in spelt},
        "tokens" if len(alphabet) > 9 else "letters",
    )
    garbled = [each[:1] + each[2:4][::-1] + each[4:] + entry()[:1] for each in spelt[:3]]
    assert_equals_full_scan(words, map("".join, [*garbled, entry(), spelt[0]]), EditCosts())


@given(word_lists, queries, st.randoms(), st.integers(0, 3000))
def test_an_answer_depends_on_neither_the_search_nor_the_order(words, query, rng, patience):
    result = align(words, query)
    shuffled = WordList(dict(rng.sample(list(words.counts.items()), len(words.counts))))
    idle = {"beam": max(len(result.patterns), 2), "top": 99, "max_rows": 5, "memory_gb": 1}
    others = [align(shuffled, query), align(words, query, **idle)]
    others.append(align_batch(words, ["cab", query, "Z9"])[1])
    for steps in -1, patience, 10**9:  # compiled, compiled part of the way, and plain
        with patch.object(retrieval, "_RUN", Switch(steps)):
            others.append(align(words, query))
    assert result.complete
    assert all(each.to_json() == result.to_json() for each in others)


@given(word_lists, queries, st.just(EditCosts()) | edit_costs)
def test_the_edits_and_matches_account_for_both_words(words, query, costs):
    for each in align(words, query, edit_costs=costs).to_json()["alignments"]:
        word, edits = each["projection"], [edit.split() for edit in each["edits"]]
        lost = Counter(edit[-1] for edit in edits if edit[0] in ("omit", "substitute"))
        gained = Counter(edit[1] for edit in edits if edit[0] in ("add", "substitute"))
        assert Counter(word) + gained == Counter(query) + lost
        hits = [(at, hit) for at, hit in enumerate(each["matches"]) if hit is not None]
        assert all(query[at] == word[hit] for at, hit in hits)
        assert len(hits) >= len(word) - 2 * len(edits)


@given(word_lists, st.data())
def test_an_exact_match_ranks_first(words, data):
    word = data.draw(st.sampled_from(sorted(words.counts)))
    best, *others = align(words, word).alignments
    assert (best.labels, best.details) == ([word], {"edits": []})
    assert all(each.relative < best.relative for each in others)


@given(word_lists, queries, st.none() | st.integers(1, 3))
def test_the_quick_json_is_that_of_the_alignments(words, query, top):
    result = align(words, query, top=top)
    general = Alignments(*(getattr(result, each.name) for each in fields(Alignments)))
    assert rounded(result.to_json()) == rounded(general.to_json())
    assert list(result.symbols.values()) == approx(list(general.symbols.values()))
    assert not any(broken_rule(each.alignment) for each in result.alignments if each.alignment.hits)


@given(word_lists, queries)
def test_best_words_gives_the_first_alignment(words, query):
    assert best_words(words, [" ", query]) == [None, align(words, query).word]


def test_fig_5():
    result = align("spelling", "c m p u x t a r", beam=4)
    assert list(result.patterns)[:2] == ["computer", "commuter"]
    assert result.best.details["edits"] == ["omit o", "add x", "substitute a for e"]
    assert sum(each.relative for each in result.alignments) == approx(1)
    assert result.complete
    assert align("spelling", "cmpuxtar", coding="sp61").best.labels == ["computer"]


def test_top_changes_no_probability():
    words = WordList({"cat": 5, "cut": 3, "cot": 2})
    assert align(words, "ct", top=1).alignments[0].relative == approx(0.5)
    assert align(words, "ct", top=1).patterns == approx({"cat": 0.5, "cut": 0.3, "cot": 0.2})


@pytest.mark.parametrize(
    ("query", "word", "edits"),
    [
        ("paris", "Paris", ["substitute p for P"]),
        ("cafe", "café", ["substitute e for é"]),
        ("cafe\u0301", "café", []),
        ("dont", "don't", ["omit '"]),
        ("москав", "москва", ["swap в а"]),
        ("ice crem", "ice cream", ["omit a"]),
    ],
)
def test_any_script_case_and_accent(query, word, edits):
    words = WordList(["Paris", "pairs", "café", "cake", "don't", "москва", "ice cream"])
    result = align(words, query)
    assert (result.word, result.best.details["edits"]) == (word, edits)


def test_symbols_may_be_tokens():
    result = align(WordList(["the cat sat down", "the dog ran off"], "tokens"), "the sat cat")
    assert result.best.projection == ("the", "cat", "sat", "down")
    assert result.best.details["edits"] == ["swap cat sat", "omit down"]


def test_names_read_as_tokens_get_a_hint():
    assert "--format letters" in str(
        align(WordList(["New York", "San Diego"], "tokens"), "Nwe Yrok")
    )


def test_there_is_no_cut_off_on_the_edits():
    assert align(WordList(["a" + "bc" * 20, "xyz"]), "a").word == "a" + "bc" * 20


def test_a_query_that_shares_no_symbol_matches_nothing():
    result = align("spelling", "123")
    assert (result.word, result.to_json()["alignments"]) == (None, [])
    assert "Nothing in Old matches New" in str(result)


def test_a_batch_equals_single_queries_and_pickles():
    words, news = load_corpus("spelling"), ["rivre", "", "wintr", "?"]
    batch = pickle.loads(pickle.dumps(align_batch(pickle.loads(pickle.dumps(words)), news)))
    assert "empty" in batch.pop(1).error
    assert [each.to_json() for each in batch] == [align(words, n).to_json() for n in news if n]


@given(
    st.dictionaries(
        st.text('ab "\\\x1b\u202e', min_size=1).filter(str.strip), st.just(1), min_size=1
    ),
    st.sampled_from(["letters", "tokens"]),
    st.lists(st.text('abc1 "\\\x1b\u202e\0', max_size=6)),
)
def test_every_line_of_a_batch_has_the_record_that_it_would_have_alone(counts, unit, lines):
    words = WordList(counts, unit, doubt=Doubt("said of a number", always=False))
    records = list(align_batch_json(words, lines, top=2))
    assert all(map(str.isprintable, records))
    for number, (line, record) in enumerate(zip(lines, records, strict=True), 1):
        alone = align_batch(words, [line], top=2)[0].to_json()
        assert json.loads(record) == alone | ({"line": number} if "error" in alone else {})


@pytest.mark.parametrize(
    ("text", "errors"), [("rivre\n\n \nwintr\n", [None, 2, 3, None]), ("", [])]
)
@pytest.mark.parametrize("old", ["spelling", "smoke"])
def test_the_output_of_a_batch_lines_up_with_its_input(spr, tmp_path, old, text, errors):
    (tmp_path / "lines.txt").write_text(text)
    printed = spr("align", old, "--batch", tmp_path / "lines.txt").stdout.splitlines()
    assert [json.loads(line).get("line") for line in printed] == errors


def test_what_a_noisy_copy_cannot_do_is_refused():
    with pytest.raises(InputError, match="one New"):
        align("spelling", "rivre", "wintr")
    with pytest.raises(InputError, match="focus"):
        align("spelling", "rivre", focus="r")
    with pytest.raises(TooLarge):
        WordList(["a" * 10_001])


def test_the_command_shows_words_edits_and_probabilities(spr, tmp_path):
    (tmp_path / "cities.txt").write_text("New York 3\nSan Diego 1\n")
    shown = spr("align", tmp_path / "cities.txt", "Nwe York", "--format", "letters").stdout
    assert "New York" in shown
    assert "swap e w" in shown
    assert "1.0000" in shown or "0.9999" in shown


def test_one_query_does_not_load_numba():
    script = "import sys, sp_reasoner.api as a; a.align('spelling', 'rivre'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "numpy" in loaded.split()
    assert "numba" not in loaded.split()


def test_cached_machine_code_runs_in_a_fresh_process():
    script = (
        "import sys, sp_reasoner as sp;"
        "print(set(sp.best_words('spelling', [f'rivre{n}' for n in range(3000)])), *sys.modules)"
    )
    for _ in range(2):  # the first run may compile
        run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert run.stdout.startswith("{'river'}"), run.stderr
    assert "numba" in run.stdout.split()


def test_more_candidates_than_the_scratch_holds():
    words = WordList(["cat", "cut", "cot", "cart", "coat"])
    assert_equals_full_scan(words, ["ct", "cta", "act"] * 10, EditCosts(), beam=5)


def test_real_misspellings(data):
    words = load_corpus(data / "spelling" / "words.txt", format="words")
    pairs = [line.split() for line in (data / "spelling/misspellings.tsv").read_text().splitlines()]
    results = align_batch(words, [wrong for wrong, _ in pairs])
    held_out = list(zip(results, pairs, strict=True))[1::2]
    gaps = Counter()
    for result, (_, word) in held_out:
        given = result.patterns[result.word]
        gaps[min(int(10 * given), 9)] += given - (result.word == word)
    assert sum(result.word == word for result, (_, word) in held_out) >= 0.946 * len(held_out)
    assert sum(map(abs, gaps.values())) <= 0.03 * len(held_out)


CASES = Path(__file__).parents[1] / "cases"


def test_entries_of_several_words_are_matched_by_spelling():
    assert align(CASES / "cities.words", "new dehli").word == "new delhi"


def test_a_further_column_is_no_part_of_the_entry():
    assert align(CASES / "columns.words", "csa").patterns == approx(
        {"casa": 5000 / 5020, "cosa": 20 / 5020}
    )


def test_names_that_end_in_numbers_are_asked_about(spr):
    asked = spr("align", CASES / "versions.words", "Windows 11")
    assert (asked.exit_code, "--format entries" in asked.stderr) == (2, True)
    assert align(CASES / "versions.words", "Windows 11", format="entries").word == "Windows 11"
