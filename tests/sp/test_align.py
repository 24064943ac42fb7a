"""The `align` calls and `spr align`, as they are used."""

import json
import pickle
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sp_reasoner.api import align, align_batch
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import bundled
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.loading import parse_corpus
from sp_reasoner.results.alignments import Failure

PATTERN_FILES = {name: path for name, path in bundled("patterns").items() if path.suffix == ".sp"}


def answer(spr, *arguments):
    outcome = spr("align", *arguments, "--json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)


def test_the_json_has_the_documented_keys(spr):
    result = answer(spr, "smoke", "smoke")
    best = result["alignments"][0]
    figures = {"cd": 21.97, "code_bits": 3.52, "absolute": 0.0872, "relative": 0.5102}
    assert {name: best[name] for name in figures} == pytest.approx(figures, rel=1e-3)
    assert best["specific"] == best["relative"] == result["patterns"]["tobacco fire smoke"]
    assert [row["label"] for row in best["rows"]] == ["tobacco fire smoke"]
    assert (best["projection"], best["code"]) == (["tobacco", "fire", "smoke"], ["tobacco"])
    assert result["symbols"] == result["symbols_specific"]
    assert result["complete"] is True


@pytest.mark.parametrize("name", PATTERN_FILES)
def test_each_example_runs_as_its_file_says(spr, name):
    description, suggestion, *_ = PATTERN_FILES[name].read_text(encoding="utf-8").split("\n")
    assert description.startswith("// ")
    outcome = spr(*shlex.split(suggestion.removeprefix("// try: spr ")))
    assert (outcome.exit_code, "Alignment 1" in outcome.stdout) == (0, True)


def test_top_trims_the_list_and_changes_no_probability(spr):
    whole = answer(spr, "tweety", "bird Tweety")
    trimmed = answer(spr, "tweety", "bird Tweety", "--top", 2)
    assert trimmed == whole | {"alignments": whole["alignments"][:2]}


def test_alignments_come_best_first_in_or_out_of_the_reference_set():
    listed = align("arson", "accused petrol smoke the-barn").alignments
    differences = [round(each.cd, 6) for each in listed]
    assert differences == sorted(differences, reverse=True)


def test_focus_picks_the_reference_set(spr):
    call = "phone_alarm_call"
    result = answer(spr, "explaining-away", call, "radio_earthquake_announcement", "--focus", call)
    assert result["symbols"]["burglary"] == pytest.approx(0.3281, abs=1e-4)
    assert [each["relative"] is None for each in result["alignments"]] == [1, 1, 0, 0, 0]
    unmet = spr("align", "smoke", "smoke cream", "--focus", "smoke cream")
    assert "No alignment covers exactly" in unmet.stdout


def test_specific_probabilities_are_printed_only_when_asked(spr):
    assert "specific" not in spr("align", "tweety", "bird Tweety").stdout.lower()
    assert "specific" in spr("align", "tweety", "bird Tweety", "--specific").stdout


def test_long_alignments_are_listed_by_how_they_differ_from_the_first():
    assert "as 1, with penguin stubby no" in str(align("tweety", "bird Tweety"))


def test_no_match_is_an_answer(spr):
    result = answer(spr, "smoke", "unicorn")
    assert (result["alignments"], result["symbols"], result["complete"]) == ([], {}, True)
    assert "Nothing in Old matches New" in spr("align", "smoke", "unicorn").stdout


def test_a_wider_beam_searches_further(spr):
    arguments = "car-faults", "Start no no yes no", "--beam"
    assert [answer(spr, *arguments, width)["complete"] for width in (1, 1000)] == [False, True]


def test_pieces_match_in_any_order():
    old = Corpus(["a b c d"])
    assert align(old, "c d", "a b").unexplained == ()
    assert len(align(old, "c d a b").unexplained) == 2
    assert len(align(old, "c d a b", coding="sp61").best.labels) == 2


def test_the_diagram_gives_unmatched_symbols_of_new_their_own_columns():
    diagram = align(Corpus(["a b c"]), "x a y c", "z").best.diagram()
    assert diagram.symbols == ["x", "a", "y", "b", "c", "z"]
    assert diagram.rows == [[0, 1, 2, 4, 5], [1, 3, 4]]


def test_tiny_frequencies_and_accents_are_handled():
    old = parse_corpus("café open (3)\ncafé shut (1)")
    assert align(old, ["cafe\u0301"], coding="message").symbols["open"] == pytest.approx(0.75)
    rare = Corpus({"a x": 3e-300, "b x": 1e-300, "c y": 1e20})
    assert align(rare, "x").symbols["a"] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["smok", "smoke"], 2, "did you mean 'smoke'"),
        (["smoke"], 2, "there is no New"),
        (["smoke", " "], 2, "New is empty"),
        (["smoke", "a " * 10_001], 4, "limit is 10,000"),
        (["smoke", "smoke", "--top", 0], 2, "top is 0"),
        (["smoke", "smoke", "--beam", -1], 2, "beam is -1"),
        (["smoke", "smoke", "--cost-factor", "nan"], 2, "cost factor"),
        (["smoke", "smoke", "--coding", "morse"], 2, "morse"),
        (["smoke", "smoke", "--focus", "smok"], 2, "did you mean 'smoke'"),
        (["smoke", "smoke", "--combine", "1+2"], 2, "the same symbol"),
        (["smoke", "smoke", "--combine", "1+9"], 2, "no alignment 9"),
        (["smoke", "smoke", "--combine", "1+rian"], 2, "did you mean 'rain'"),
        (["smoke", "smoke", "--combine", "rain"], 2, "not a combination"),
        (["smoke", "smoke", "--batch", "lines.txt"], 2, "cannot be used with NEW"),
        (["smoke", "--batch", "absent.txt"], 2, "absent.txt"),
    ],
)
def test_bad_input_is_named(spr, arguments, code, message):
    outcome = spr("align", *arguments)
    assert (outcome.exit_code, outcome.stdout) == (code, "")
    assert message in outcome.stderr


def test_a_misspelt_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="did you mean 'beam'"):
        align("smoke", "smoke", baem=3)


def test_one_string_is_no_batch():
    with pytest.raises(InputError, match="list of New"):
        align_batch("smoke", "smoke")


def test_the_output_never_replaces_the_corpus(spr, tmp_path):
    corpus = tmp_path / "old.txt"
    corpus.write_text("fog smoke\n")
    assert spr("align", corpus, "smoke", "--out", corpus).exit_code == 2
    assert corpus.read_text() == "fog smoke\n"
    assert spr("align", corpus, "smoke", "--out", tmp_path / "fog.svg").exit_code == 0
    assert "fog" in (tmp_path / "fog.svg").read_text()


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_line_gives_an_error_record_and_the_batch_goes_on(spr, tmp_path, jobs):
    lines = tmp_path / "lines.txt"
    lines.write_bytes(b"\xef\xbb\xbfsmoke\r\n" + b"a " * 10_001 + b"\r\n\r\nrain")
    outcome = spr("align", "smoke", "--batch", lines, "--jobs", jobs)
    smoke, bad, blank, rain = map(json.loads, outcome.stdout.splitlines())
    assert (smoke, rain) == (answer(spr, "smoke", "smoke"), answer(spr, "smoke", "rain"))
    assert (outcome.exit_code, bad["exit_code"], "10,000" in bad["error"]) == (0, 4, True)
    assert (bad["line"], blank["line"], outcome.stderr) == (2, 3, "")


@pytest.mark.parametrize("corpus", ["smoke", "spelling"])
def test_a_bad_byte_spoils_only_its_line(spr, tmp_path, corpus):
    lines = tmp_path / "lines.txt"
    lines.write_bytes(b"smoke\ncaf\xe9\na\0b\nrain\n\n")
    outcome = spr("align", corpus, "--batch", lines)
    records = map(json.loads, outcome.stdout.splitlines())
    assert ([each.get("line") for each in records], outcome.stderr) == ([None, 2, 3, None, 5], "")
    lines.write_text("smoke\nrain\n", "utf-16")
    outcome = spr("align", corpus, "--batch", lines)
    assert (outcome.exit_code, "--encoding" in outcome.stderr) == (2, True)


def test_a_word_list_read_as_patterns_gets_a_hint():
    assert "--format words" in str(align(parse_corpus("cat 12\ndog"), "cta"))
    assert "--format words" not in str(align("smoke", "cta"))


def test_a_batch_is_the_same_on_any_workers():
    news, steps = ["bird Tweety", "", "penguin", "zebra", "name John"], []
    serial = align_batch("tweety", news, progress=lambda *step: steps.append(step))
    assert [isinstance(each, Failure) for each in serial] == [False, True, False, False, False]
    assert steps[-1] == (5, 5)
    with ThreadPoolExecutor(2) as executor:
        for workers in {"jobs": 2}, {"executor": executor}:
            results = align_batch("tweety", news, **workers)
            assert [each.to_json() for each in results] == [each.to_json() for each in serial]


def test_results_pickle_and_flatten():
    result = align("tweety", "bird Tweety", top=3)
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()
    assert [record["rank"] for record in result.records()] == [1, 2, 3]


def test_a_small_pattern_file_loads_no_numerical_library():
    program = (
        "import sys, pci_bridge.cli.align as cli; cli.command('smoke', ['smoke']);"
        "sys.exit(len(sys.modules.keys() & {'numpy', 'scipy', 'numba'}))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
