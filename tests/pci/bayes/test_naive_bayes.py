import numpy as np
import pytest

from pci_bridge.api.bayes import infer, load_table, naive_bayes
from pci_bridge.bayes.binning import fit_binning
from pci_bridge.bayes.table import DataTable
from pci_bridge.factors.queries import row_posteriors

FLU = DataTable.from_records(
    [
        {"flu": True, "fever": "high", "cough": True},
        {"flu": True, "fever": "high"},
        {"flu": False, "fever": "none", "cough": True},
        {"flu": False, "fever": "mild", "cough": False},
        {"flu": False, "fever": float("nan"), "cough": False},
    ]
)


def test_smoothing_and_missing_values():
    flu, healthy = 2 / 5 * 3 / 5 * 2 / 3, 3 / 5 * 1 / 5 * 2 / 5
    found = infer(naive_bayes(FLU, "flu"), {"fever": "high", "cough": True})
    assert found.marginals["flu"]["true"] == pytest.approx(flu / (flu + healthy))
    assert infer(naive_bayes(FLU, "flu", smoothing=0), ["fever=high"]).marginals["flu"]["true"] == 1


def test_a_table_of_probabilities_is_not_smoothed():
    table = DataTable.from_rows(["a", "b"], ["xx", "xy", "yy"], [0.1, 0.3, 0.6])
    assert infer(naive_bayes(table, "a"), ["b=y"]).marginals["a"]["x"] == pytest.approx(1 / 3)


def test_matches_scikit_learn(data):
    peer = pytest.importorskip("sklearn.naive_bayes")
    table = load_table(data / "tables" / "zoo.csv").without(["animal"])
    effects, cause = table.codes[:, :-1], table.codes[:, -1]
    found = row_posteriors(naive_bayes(table, "type").factors, table.index("type"), table.codes)
    assert found == pytest.approx(peer.CategoricalNB().fit(effects, cause).predict_proba(effects))


def test_bins_come_from_the_training_rows_alone():
    rows = [[size, at % 4] for at, size in enumerate([*range(20), -50, 1000, None])]
    table = DataTable.from_rows(["size", "legs"], rows)
    binning = fit_binning(table.take(np.arange(20)), bins=2)
    binned = binning.apply(table)
    assert binning.cuts == {"size": (10,)}
    assert binned.columns[0].states == ("<10", ">=10")
    assert binned.codes[:, 0].tolist() == [0] * 10 + [1] * 10 + [0, 1, -1]


def test_a_number_as_evidence_picks_its_bin():
    table = DataTable.from_rows(["height", "tall"], [[cm, cm >= 170] for cm in range(150, 190)])
    found = infer(naive_bayes(table, "tall", bins=2), ["height=183.5"])
    assert found.given == ("height=>=170",)
    assert found.marginals["tall"]["true"] == pytest.approx(21 / 22)
    assert "<170, >=170" in found.notes[-1]


def test_a_stray_word_among_numbers_is_reported():
    table = DataTable.from_rows(["age"], [[age] for age in [*range(20), "old"] * 3])
    assert fit_binning(table).describe() == ["age is not binned, because 'old' is not a number."]
