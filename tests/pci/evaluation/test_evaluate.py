import csv
import json
from concurrent.futures import ThreadPoolExecutor
from math import isfinite

import numpy as np
import pytest
from attrs import evolve

from benchmarks.classifiers import categorical_nb
from pci_bridge.api.bayes import load_table, parse_table
from pci_bridge.api.evaluate import evaluate
from pci_bridge.api.predict import predict
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.evaluation.folds import Experiment, stratified_folds
from pci_bridge.comparison.evaluation.methods import Prediction
from pci_bridge.comparison.evaluation.scores import score
from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.views.spreadsheet import to_csv
from tests.oracles.classifiers import random_table


def test_folds_share_out_each_class_evenly():
    labels = np.repeat([0, 1, 2], [31, 14, 2])
    folds = stratified_folds(labels, 5, np.random.default_rng(3))
    for rows in (labels >= 0, labels == 0, labels == 1, labels == 2):
        assert np.ptp(np.bincount(folds[rows], minlength=5)) <= 1


def test_scores_follow_their_definitions():
    folds = [(Prediction(np.array(p)), 1.0) for p in ([[0.75, 0.25], [0.75, 0.25]], [[0.0, 1.0]])]
    found = score(folds, [np.array([0, 1]), np.array([1])])
    assert (found.errors, found.fold_accuracies, found.seconds) == (1, [0.5, 1.0], 2.0)
    assert found.log_loss_bits == pytest.approx((np.log2(4 / 3) + 2) / 3)
    assert found.calibration_error == pytest.approx(2 / 3 * 0.25)


def test_test_rows_decide_neither_bins_nor_values():
    def training_rows(last):
        rows = [*([k % 2, k, "ab"[k % 3 > 0]] for k in range(30)), last]
        table = DataTable.from_rows(["c", "size", "kind"], rows)
        return Experiment(table, "c", np.arange(31) // 30, (), 5, 1.0).split(1).train

    assert training_rows([0, 3, "a"]) == training_rows([1, -500, "new"])
    assert training_rows([0, 3, "a"]) == training_rows([1, None, None])


def test_labels_that_mean_nothing_cannot_be_predicted():
    table = random_table(0, rows=300, columns=8)
    codes = table.codes.copy()
    codes[:, 0] = np.random.default_rng(1).integers(0, 2, 300)
    scores = evaluate(evolve(table, codes=codes), "c0", folds=4).methods.values()
    assert all(0.35 < each.accuracy < 0.62 for each in scores)


def test_parallel_folds_equal_serial_ones_and_the_seed_matters():
    table = random_table(1, gaps=0.1)
    serial = evaluate(table, "c0", folds=3)
    with ThreadPoolExecutor(2) as executor:
        assert evaluate(table, "c0", folds=3, executor=executor) == serial
    assert evaluate(table, "c0", folds=3, jobs=2) == serial
    assert evaluate(table, "c0", folds=3, seed=1).methods != serial.methods


def test_an_untidy_table_is_scored_and_what_was_done_is_said():
    rows = [{"id": f"p{k}", "age": k, "same": 1, "blank": None, "old": k > 29} for k in range(60)]
    result = evaluate([*rows, {"age": 3}, {"age": 5, "old": "rare"}], "old", folds=3)
    assert result.rows == 61
    assert all(s.accuracy > 0.8 and isfinite(s.log_loss_bits) for s in result.methods.values())
    for phrase in ("no old are left out: 1", "left out: id", "age is cut", "missing"):
        assert phrase in str(result)


def test_the_order_of_the_columns_does_not_matter():
    table = random_table(2, rows=20, columns=6)
    reverse = evolve(table, columns=table.columns[::-1], codes=table.codes[:, ::-1])
    assert evaluate(reverse, "c0", folds=2) == evaluate(table, "c0", folds=2)


def test_a_numeric_target_is_binned():
    result = evaluate([{"x": k // 10, "y": k / 7} for k in range(50)], "y", folds=2)
    assert result.methods["naive_bayes"].accuracy == 1
    assert "y is cut into bins" in str(result)


def test_counts_stand_for_repeated_rows():
    counted = parse_table("c,x,count\na,u,7\na,v,2\nb,v,5")
    repeated = parse_table("c,x\n" + "a,u\n" * 7 + "a,v\n" * 2 + "b,v\n" * 5)
    assert evaluate(counted, "c", folds=2).methods == evaluate(repeated, "c", folds=2).methods


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("klass,x\na,u\nb,v", {}, "did you mean 'klass'"),
        ("class,x\na,u\nb,v", {"folds": 3}, "from 2 to 2"),
        ("class,x\na,u\nb,v", {"ignore": "x"}, "no column is left"),
        ("class,x\na,u\nb,v", {"ignore": ["class"]}, "also ignored"),
        ("class,x\na,u\nb,v", {"methods": "maxnet"}, "did you mean 'maxent'"),
        ("class,x\na,u\nb,v", {"seed": -1}, "seed"),
        ("class,x\na,u\na,v\n?,v", {}, "only one value"),
        ("class,x\n?,u\n?,v", {}, "no values"),
        ("class,x,probability\na,u,0.5\nb,v,0.5", {}, "not counts"),
        ("class,x\n" + "".join(f"p{k},u\n" for k in range(30)), {}, "too many values"),
    ],
)
def test_bad_requests_are_refused(text, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(parse_table(text), "class", **options)


def test_too_many_cases_are_refused():
    with pytest.raises(TooLarge):
        evaluate(parse_table("c,x,count\na,u,1e12\nb,v,5"), "c")


def test_the_command_prints_json_and_saves_the_calibration_plot(spr, tmp_path):
    options = "--target", "x-wins", "--folds", 2, "--json", "--out", tmp_path / "a.svg"
    methods = json.loads(spr("evaluate", "tic-tac-toe", *options).stdout)["methods"]
    assert list(methods) == ["sp", "maxent", "naive_bayes"]
    assert methods["sp"]["log_loss_bits"] < methods["naive_bayes"]["log_loss_bits"]
    assert "Calibration" in (tmp_path / "a.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("out", "message"), [("t.csv", "also an input"), ("a.doc", ".html"), ("no/a.csv", "folder")]
)
def test_the_command_refuses_a_bad_output(spr, tmp_path, out, message):
    (table := tmp_path / "t.csv").write_text("c,x\na,u\nb,v\n")
    run = spr("evaluate", table, "--target", "c", "--out", tmp_path / out)
    assert (run.exit_code, run.stdout, table.read_text()) == (2, "", "c,x\na,u\nb,v\n")
    assert message in run.stderr


@pytest.mark.parametrize(("name", "target"), [("zoo", "type"), ("vote", "Class")])
def test_both_methods_beat_naive_bayes_on_real_tables(data, name, target):
    scores = evaluate(data / "tables" / f"{name}.csv", target).methods
    assert max(scores["sp"].errors, scores["maxent"].errors) < scores["naive_bayes"].errors


def test_naive_bayes_makes_the_same_errors_as_scikit_learn(data):
    pytest.importorskip("sklearn")
    table = load_table(data / "tables" / "soybean.csv")
    ours = evaluate(table, "class", folds=3, methods=["naive_bayes"]).methods["naive_bayes"]
    assert ours.errors == categorical_nb(table, "class", folds=3)


def test_each_row_is_saved_with_its_fold_and_what_predict_says_of_it(spr, tmp_path):
    rows = [{"c": "ab"[k % 2], "x": "uvw"[k % 2 + (k % 5 == 0)], "y": k % 3} for k in range(40)]
    rows[3]["c"] = "?"
    (table := tmp_path / "t.csv").write_text(to_csv(rows))
    spr("evaluate", table, "--target", "c", "--folds", 2, "--predictions", tmp_path / "p.csv")
    saved = list(csv.DictReader((tmp_path / "p.csv").read_text().splitlines()))
    assert [int(each["row"]) for each in saved] == [k for k in range(1, 41) if k != 4]
    assert all(each["class"] == rows[int(each["row"]) - 1]["c"] for each in saved)
    train, test = ([rows[int(e["row"]) - 1] for e in saved if e["fold"] == f] for f in "12")
    expected = [each["probabilities"]["a"] for each in predict(train, test, "c")]
    assert [float(e["sp P(a)"]) for e in saved if e["fold"] == "2"] == pytest.approx(expected)


def test_a_counted_row_is_saved_once_for_each_case():
    result = evaluate(parse_table("c,x,count\na,u,3\n?,u,2\nb,v,2"), "c", folds=2)
    assert [each["row"] for each in result.predictions()] == [1, 1, 1, 3, 3]
