"""`spr predict` and `spr learn patterns`, as they are used."""

import csv
import json
from math import log2

import numpy as np
import pytest
from attrs import evolve

from pci_bridge import learn_patterns, load_table, parse_table, predict
from pci_bridge.formats import new_rows
from sp_reasoner.base.errors import InputError, TooLarge
from tests.oracles import mixtures as oracle

TABLE = "sky,heat,rain\n" + "".join(
    f"{'grey' if k < 24 else 'blue'},{k},{'yes' if k < 20 else '=no'}\n" for k in range(40)
)
ROWS = 'note,heat,sky\na,3,grey\nb,35,green\nc,warm,blue\nd,1\n,,\n"e,38,blue\nf,38,blue\n'


@pytest.fixture
def files(tmp_path):
    for name, text in {"t.csv": TABLE, "r.csv": ROWS}.items():
        (tmp_path / name).write_text(text)
    return tmp_path / "t.csv", tmp_path / "r.csv", "--target", "rain"


@pytest.mark.parametrize("at_once", [2, 100])
def test_each_row_gets_a_class_or_an_error(spr, files, at_once, monkeypatch):
    monkeypatch.setattr(new_rows, "CHUNK_ROWS", at_once)
    run = spr("predict", *files, "--json")
    rows = [json.loads(each) for each in run.stdout.splitlines()]
    assert [(each["row"], each["line"]) for each in rows] == [(k, k + 1) for k in range(1, 8)]
    assert ["error" in each for each in rows] == [False, False, True, True, False, True, False]
    assert [rows[at]["class"] for at in (0, 1, 6)] == ["yes", "=no", "=no"]
    assert rows[1]["unseen"] == {"sky": "green"}
    assert "r.csv:4" in rows[2]["error"]
    assert (run.exit_code, "3 of 7" in run.stderr, "note" in run.stderr) == (0, True, True)


def test_an_unseen_value_a_gap_and_a_lacking_column_are_all_unobserved():
    model = learn_patterns(parse_table(TABLE), "rain")
    rows = [{"heat": 3, "sky": "green"}, {"heat": 3, "sky": None}, {"heat": 3, "rain": "=no"}]
    [alone] = predict(model, [{"heat": 3}], "rain")
    assert [each["probabilities"] for each in predict(model, rows, "rain")] == [
        pytest.approx(alone["probabilities"])
    ] * 3


def test_a_gap_is_evidence_only_on_request():
    table = [{"test": "done", "ill": "yes"}, {"test": None, "ill": "no"}] * 20
    [row] = predict(table, [{"test": None}], "ill")
    assert row["probabilities"]["no"] == pytest.approx(0.5, abs=0.01)
    result = predict(table, [{"test": None}], "ill", gap_is_value=True)
    assert next(iter(result))["probabilities"]["no"] > 0.9
    assert "A gap counts as the value ?" in str(result)


@pytest.mark.parametrize("explain", [[], ["--explain"]])
def test_csv_and_json_say_the_same(spr, files, tmp_path, explain, monkeypatch):
    monkeypatch.setattr(new_rows, "CHUNK_ROWS", 3)
    printed = spr("predict", *files, *explain, "--json", "--out", tmp_path / "p.csv").stdout
    saved = list(csv.DictReader((tmp_path / "p.csv").read_text().splitlines()))
    shown = list(csv.DictReader(spr("predict", *files, *explain).stdout.splitlines()))
    for row, line, short in zip(map(json.loads, printed.splitlines()), saved, shown, strict=True):
        assert None not in {*line, *line.values()}
        assert line["error"] == row.get("error", "")
        if "error" not in row:
            assert line["class"] == row["class"].replace("=", "'=")
            assert float(line["P(yes)"]) == row["probabilities"]["yes"]
            assert float(short["P(yes)"]) == pytest.approx(float(line["P(yes)"]), rel=1e-5)
            assert line.get("pattern") == row.get("pattern")
    assert saved[1]["unseen"] == "sky=green"


@pytest.mark.parametrize("ending", ["csv", "jsonl", "html", "txt"])
def test_the_call_and_the_command_save_the_same(spr, files, tmp_path, ending):
    one, other = tmp_path / f"a.{ending}", tmp_path / f"b.{ending}"
    run = spr("predict", *files, "--out", one)
    predict(*files[:2], "rain").save(other)
    assert (run.stdout, one.read_bytes()) == ("", other.read_bytes())
    assert "green" in one.read_text(encoding="utf-8")


@pytest.mark.parametrize("target", [None, "c00"])
def test_the_bits_add_up_to_the_odds_of_the_pattern_against_its_rival(target):
    table, _ = oracle.planted(2, rows=300, columns=6, named=4)
    mixture = (model := learn_patterns(table, target)).mixture
    rows = list(predict(model, table.take(range(20)), "c00", explain=True))
    assert sum(row["rival"] is not None for row in rows) > 10
    for row, codes in zip(rows, table.codes.tolist(), strict=False):
        observed, label = dict(enumerate(codes[1:], 1)), int(row["class"][1:])
        best = oracle.weights_given(mixture, observed | {0: label}).argmax()
        assert row["pattern"] == mixture.names[best]
        if row["rival"]:
            rival, weights = (
                mixture.names.index(row["rival"]),
                oracle.weights_given(mixture, observed),
            )
            odds = log2(
                weights[best] / weights[rival] * mixture.shares[rival] / mixture.shares[best]
            )
            assert sum(row["bits"].values()) == pytest.approx(odds, abs=0.02)
            assert set(row["bits"]) <= {f"c{at:02}=v{state}" for at, state in observed.items()}


def test_test_rows_are_scored_with_their_counts(spr, files, tmp_path):
    (test := tmp_path / "u.csv").write_text("sky,heat,rain,count\ngrey,3,yes,3\nred,30,yes,1\n")
    run = spr(
        "learn", "patterns", files[0], *files[2:], "--test", test, "--weights", "none", "--json"
    )
    assert json.loads(run.stdout)["test_accuracy"] == 0.5
    result = learn_patterns(files[0], "rain", test=parse_table(test.read_text(), weights="count"))
    mixture = result.mixture
    seen = [{0: 1, 1: 0, 2: 1}, {1: len(mixture.columns[1].states) - 1, 2: 1}]
    one, other = (-log2(oracle.weights_given(mixture, each).sum()) for each in seen)
    assert result.test.bits_per_row == pytest.approx((3 * one + other) / 4)
    assert (result.test.accuracy, result.test.unobserved_cells) == (0.75, 1)


@pytest.mark.parametrize("command", [["learn", "patterns"], ["predict", "tic-tac-toe"]])
def test_an_input_is_never_overwritten(spr, files, command):
    run = spr(*command, files[0], "--target", "rain", "--out", files[0])
    assert (run.exit_code, "also an input" in run.stderr, files[0].read_text()) == (2, True, TABLE)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("c,x,probability\na,u,0.5\nb,v,0.5", {}, "learnt from counts"),
        ("c\n" + "".join(f"p{k}\n" for k in range(30)), {}, "only names the rows"),
        ("c,x\na,u\na,v", {"target": "c"}, "only one value"),
        ("c,x\na,u\nb,v", {"target": "c", "ignore": "c"}, "also ignored"),
        ("c,x\na,u\nb,v", {"test": [{"y": 1}]}, "none of the model's columns"),
    ],
)
def test_bad_requests_are_refused(text, options, message):
    with pytest.raises(InputError, match=message):
        learn_patterns(parse_table(text), **options)


def test_options_for_learning_are_refused_with_a_learnt_model():
    with pytest.raises(InputError, match="are for learning"):
        predict(learn_patterns(parse_table(TABLE)), [{"sky": "grey"}], "rain", bins=3)


def test_a_table_past_the_budget_is_refused():
    with pytest.raises(TooLarge):
        learn_patterns(oracle.planted(0)[0], memory_gb=1e-3)


def test_rows_with_many_more_gaps_than_in_training_are_still_told_apart(data):
    table = load_table(data / "tables" / "vote.csv")
    rng, test = np.random.default_rng(0), table.take(range(1, len(table), 2))
    hidden = (rng.random(test.codes.shape) < 0.5) & (np.array(table.names) != "Class")
    test = evolve(test, codes=np.where(hidden, -1, test.codes))
    assert (
        learn_patterns(table.take(range(0, len(table), 2)), "Class", test=test).test.accuracy > 0.88
    )


@pytest.mark.parametrize(("name", "kept"), [("id", 0), ("PassengerId", 0), ("acid", 1)])
def test_a_numbered_id_does_not_give_the_class_away(name, kept):
    rows = [{name: k, "coin": k % 2, "y": k < 30} for k in range(60)]
    assert len(learn_patterns(rows, "y").mixture.columns) == 2 + kept


def test_new_rows_are_read_as_the_table_is():
    rows = [{"heat": k, "wet": "yes" if k < 20 else "no", "y": k < 22} for k in range(40)]
    new = [{"wet": "yes"}, {"wet": "Y"}, {"wet": "y", "heat": -999}]
    plain, initial, coded = predict(rows, new, "y")
    assert plain["probabilities"] == initial["probabilities"] == coded["probabilities"]
    assert coded["unseen"] == {"heat": "-999"}


@pytest.mark.parametrize("ending", ["sp", "rcl", "bif"])
def test_a_model_says_if_it_was_learnt_for_another_target(files, tmp_path, ending):
    learn_patterns(files[0], "rain").save(saved := tmp_path / f"m.{ending}")
    assert "adjusted to predict rain" in predict(saved, files[1], "sky").notes[0]
    assert not predict(saved, files[1], "rain").notes
