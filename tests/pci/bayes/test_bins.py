import json
from collections import Counter
from math import inf, log2, nextafter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pci_bridge.api.bayes import infer, load_table, naive_bayes
from pci_bridge.bayes.binning import fit_binning
from pci_bridge.bayes.cuts import equal_frequency, roundest, shortest_description
from pci_bridge.bayes.table import DataTable
from sp_reasoner.base.bins import COMPARISONS, bin_labels, cuts_of, state_holding, states_where
from sp_reasoner.base.errors import InputError

CASES = Path(__file__).parents[2] / "cases"
NUMBERS = st.floats(-1e30, 1e30)


def slow_cuts(values, patience=2):
    """`values` holds the classes seen at each value. The bits saved, and the cuts."""

    def entropy_and_classes(part):
        seen = Counter(each for classes in part for each in classes)
        size = seen.total()
        return size, -sum(n / size * log2(n / size) for n in seen.values()), len(seen)

    size, entropy, classes = entropy_and_classes(values)
    if len(values) < 2 or classes < 2 or not patience:
        return 0, set()
    sides = {
        at: [entropy_and_classes(values[:at]), entropy_and_classes(values[at:])]
        for at in range(1, len(values))
    }
    at = min(sides, key=lambda at: round(sum(n * h for n, h, _ in sides[at]), 9))
    saved = (size + classes) * entropy - sum((n + k) * h for n, h, k in sides[at])
    saved -= log2(len(sides)) + log2(3**classes - 2)
    patience = 2 if saved > 0 else patience - 1
    (left, lower), (right, upper) = (
        slow_cuts(values[:at], patience),
        slow_cuts(values[at:], patience),
    )
    total = saved + left + right
    return (total, {at, *lower, *(at + each for each in upper)}) if total > 0 else (0, set())


@given(st.lists(st.lists(st.integers(0, 12), min_size=3, max_size=3).filter(any), min_size=1))
def test_cuts_match_the_criterion_spelt_out(counts):
    saved, cuts = slow_cuts([[k for k, n in enumerate(row) for _ in range(n)] for row in counts])
    assert shortest_description(np.array(counts, float)) == (pytest.approx(saved), cuts)


def test_a_band_is_found_and_noise_is_halved():
    noise = np.random.default_rng(0).permutation(36).tolist()
    rows = [(at, noise[at], 12 <= at < 24) for at in range(36)]
    found = fit_binning(DataTable.from_rows(["x", "noise", "y"], rows), target="y")
    assert found.cuts == {"x": (12, 24), "noise": (18,)}


def test_a_common_value_does_not_swallow_the_rest(spr):
    path = CASES / "tables" / "skew.csv"
    assert fit_binning(load_table(path), target="rich").cuts == {"gain": (100, 5000)}
    assert len(fit_binning(load_table(path), bins=5).cuts["gain"]) == 4
    assert equal_frequency(np.array([1, 1, 1, 1, 90, 1, 1, 1, 1]), 5) == {2, 4, 5, 7}
    done = spr("compare", path, "--ask", "rich=yes", "--given", "gain=500", "--json")
    answer = json.loads(done.stdout)["scenarios"][0]["answers"][0]
    assert [answer["maxent"], answer["bayes"]] == pytest.approx([0.0236] * 2, abs=2e-4)


@pytest.mark.parametrize(
    ("values", "binned"),
    [
        (range(11), True),
        (range(10), False),
        ([800, 1200, 15000, 950], True),
        ([10, 20, 50] * 2, False),
        ([0.5, 1.5, 2.5], True),
    ],
)
def test_which_numbers_are_measurements(values, binned):
    assert bool(fit_binning(DataTable.from_rows("x", [[each] for each in values])).cuts) == binned


def test_a_word_among_measurements_is_named():
    table = DataTable.from_rows(["age"], [[age] for age in [*range(20), "4O"]])
    with pytest.raises(InputError, match=r"20 different numbers, and '4O'.* --ignore age"):
        fit_binning(table)


@given(st.sets(NUMBERS, min_size=2, max_size=2))
def test_a_cut_separates_its_neighbours(pair):
    assert min(pair) < roundest(*sorted(pair)) <= max(pair)


@given(st.sets(NUMBERS, min_size=1), st.sampled_from(sorted(COMPARISONS)), NUMBERS, st.data())
def test_names_carry_their_cuts_and_comparisons_pick_whole_bins(cuts, sign, value, data):
    bound = data.draw(st.sampled_from(sorted(cuts)))
    cuts = sorted({*cuts, nextafter(bound, inf)})
    labels = bin_labels(cuts)
    assert cuts_of(labels[::-1]) == tuple(cuts)
    chosen = states_where("x", labels, sign, repr(bound))
    for each in (value, bound):
        assert (state_holding(labels, repr(each)) in chosen) == COMPARISONS[sign](each, bound)


AGES = DataTable.from_rows(["age", "ill"], [(age, age >= 42) for age in range(20, 70)])


@pytest.mark.parametrize(
    ("question", "share"),
    [
        ("age>=30", 0.8),
        ("age > 30", 0.78),
        ("age<=30 and age>24.5", 0.12),
        ("ill | age<50", 8 / 30),
    ],
)
def test_a_table_is_cut_where_it_is_asked(question, share):
    model = naive_bayes(AGES, "ill", smoothing=0, questions=[question])
    for each in (model, AGES):
        assert infer(each, queries=[question]).answers[0].probability == pytest.approx(share)


def test_a_split_bin_names_both_readings():
    model = naive_bayes(AGES, "ill", bins=5)
    for given_, asked in (["age>=42"], []), ([], ["ill | age>=42"]):
        with pytest.raises(InputError, match=r"bin 40..50; write age>=40 or age>=50"):
            infer(model, given_, asked)
    assert infer(model, ["age>=65"]).given == infer(model, ['age="65"']).given == ("age=>=60",)
    assert "given age>=60" in str(infer(model, ["age=65"]))
    for asked in ("age>=65", "ill | not age>=65"):
        with pytest.raises(InputError, match="write age>=60"):
            infer(model, queries=[asked])
    assert infer(model, queries=["age=28"]).answers[0].query == "age=28 (as age=<30)"


@pytest.mark.parametrize(("evidence", "ill"), [("age>=42", 29 / 30), ("age=28", 1 / 24)])
@pytest.mark.parametrize("ending", [".bif", ".rcl", ".sp"])
def test_saved_models_carry_their_bins(spr, tmp_path, ending, evidence, ill):
    table, saved = tmp_path / "ages.csv", tmp_path / f"ages{ending}"
    table.write_text("age,ill\n" + "".join(f"{age},{age >= 42}\n" for age in range(20, 70)))
    assert spr("convert", table, saved).exit_code == 0
    if ending == ".sp":
        found = json.loads(spr("align", saved, evidence, "--json").stdout)
        assert found["symbols"][f"ill={ill > 0.5}"] == pytest.approx(1)
        return
    command = "bayes" if ending == ".bif" else "maxent"
    found = json.loads(spr(command, saved, "--query", f"ill | {evidence}", "--json").stdout)
    assert found["answers"][0]["probability"] == pytest.approx(ill, abs=0.01)


@pytest.mark.parametrize(
    ("name", "evidence", "query", "probability"),
    [
        ("binned.bif", ["age=28", "blood pressure=very low"], "ill", 0.09174311926605501),
        ("worlds.csv", ["toothache"], "cavity", 0.6),
        ("cases.csv", ["cough"], "flu", 0.25),
    ],
)
def test_files_of_the_first_release_give_their_answers(name, evidence, query, probability):
    found = infer(CASES / "stored" / name, evidence, [query])
    assert found.answers[0].probability == pytest.approx(probability)


def test_stored_counts_with_equal_rows_need_their_column_named():
    path = CASES / "stored" / "ignored.csv"
    with pytest.raises(InputError, match="--weights count"):
        load_table(path)
    assert load_table(path, weights="count").cases == 103
