"""The learner, its three saved forms and the slow twin give one answer."""

import json
from functools import cache

import numpy as np
import pytest
from attrs import evolve

from pci_bridge import fit, infer, learn_patterns, predict
from pci_bridge.bayes.variables import Column
from pci_bridge.comparison.translation.rows import symbol
from pci_bridge.logic.formulas import Atom, Is, conjunction
from pci_bridge.logic.knowledge import Query
from sp_reasoner import align
from sp_reasoner.base.errors import InputError
from tests.oracles import mixtures as oracle

AWKWARD = ["pattern", "a b", "x=y", "#n", "<", "größe"]


@cache
def learnt(kind):
    table, _ = oracle.planted(2, rows=300, columns=6, named=4)
    match kind:
        case "joined":
            return learn_patterns(oracle.paired(1, pairs=5))
        case "numbers":
            columns = [Column(each.name, ["1", "20", "3"]) for each in table.columns]
            return learn_patterns(evolve(table, columns=tuple(columns)), "c00")
        case "awkward":
            columns = [Column(name, ["<=5", "<=very low", "(3)"]) for name in AWKWARD]
            return learn_patterns(evolve(table, columns=tuple(columns)))
        case "gaps" | "gap values":
            gaps = np.random.default_rng(0).random(table.codes.shape) < [0, 0.2, 0, 0, 0.1, 1]
            return learn_patterns(
                evolve(table, codes=np.where(gaps, -1, table.codes)),
                "c00",
                gap_is_value=kind == "gap values",
            )
    return learn_patterns(table, "c01" if kind == "target" else None)


kinds = pytest.mark.parametrize(
    "kind", ["plain", "target", "joined", "awkward", "gaps", "gap values", "numbers"]
)


def questions(mixture, count=6):
    """A column, some of the others' states in any order, and the twin's answer."""
    rng, columns = np.random.default_rng(0), mixture.columns
    for _ in range(count):
        target, *others = rng.permutation(len(columns)).tolist()
        seen = others[: rng.integers(1, len(others) + 1)]
        observed = {at: int(rng.integers(len(columns[at].states))) for at in seen}
        given = {columns[at].name: columns[at].states[state] for at, state in observed.items()}
        expected = oracle.posterior(mixture, target, observed)
        yield columns[target], given, observed, pytest.approx(expected, abs=1e-9)


def saved(kind, path):
    learnt(kind).save(path)
    return path


def test_the_models_hold_what_they_are_meant_to():
    assert any(len(slot.columns) > 1 for slot in learnt("joined").mixture.slots)
    assert all(len(learnt(kind).patterns) >= 3 for kind in ("plain", "target", "awkward"))


@kinds
def test_the_learner_sums_over_what_is_not_observed(kind):
    mixture = learnt(kind).mixture
    for column, given, _, expected in questions(mixture):
        assert list(mixture.ask(column.name, given).values()) == expected


@kinds
def test_bayes_answers_from_the_network(kind, tmp_path):
    path = saved(kind, tmp_path / "m.bif")
    for column, given, _, expected in questions(learnt(kind).mixture):
        assert list(infer(path, given).marginals[column.name].values()) == expected


@kinds
def test_maximum_entropy_answers_from_the_conditionals(kind, tmp_path):
    model = fit(saved(kind, tmp_path / "m.rcl"))
    for column, given, _, expected in questions(learnt(kind).mixture):
        premise = conjunction(Is(Atom(name), state) for name, state in given.items())
        queries = [Query(Is(Atom(column.name), state), premise) for state in column.states]
        assert list(map(model.probability, queries)) == expected


@kinds
def test_alignment_answers_from_the_patterns(kind, tmp_path):
    path, mixture = saved(kind, tmp_path / "m.sp"), learnt(kind).mixture
    for column, given, observed, expected in questions(mixture):
        found = align(path, *(symbol(*each) for each in given.items())).to_json()["symbols"]
        assert [found.get(symbol(column.name, state), 0) for state in column.states] == expected
        weights = oracle.weights_given(mixture, observed)
        shares = [found.get(name, 0) for name in mixture.names]
        assert shares == pytest.approx(weights / weights.sum(), abs=1e-9)


@kinds
@pytest.mark.parametrize("ending", ["sp", "rcl", "bif"])
def test_predict_answers_from_each_file(kind, ending, tmp_path):
    path = saved(kind, tmp_path / f"m.{ending}")
    for column, given, _, expected in questions(learnt(kind).mixture, 3):
        [row] = predict(path, [given], column.name)
        assert [row["probabilities"][state] for state in column.states] == expected


@pytest.mark.parametrize("ending", ["sp", "rcl", "bif"])
def test_a_saved_model_carries_its_bins(spr, ending, tmp_path):
    table, model, rows = (tmp_path / each for each in ("t.csv", f"m.{ending}", "r.csv"))
    table.write_text("age,old\n" + "".join(f"{age},{age >= 47}\n" for age in range(20, 80)))
    rows.write_text("age\n-3\n46.5\n47\n1e3\n")
    spr("learn", "patterns", table, "--target", "old", "--out", model)
    lines = spr("predict", model, rows, "--target", "old", "--json").stdout.splitlines()
    assert [json.loads(each)["class"].lower() for each in lines] == ["false"] * 2 + ["true"] * 2


def test_an_edited_frequency_is_used_and_a_slot_left_short_is_refused(tmp_path):
    path = tmp_path / "m.sp"
    text = "p1 c:1 #c:1 x:1 #x:1 #p1 (3)\nc:1 c=a #c:1 (1)\nc:1 c=b #c:1 (3)\nx:1 x=u #x:1 ({})\n"
    path.write_text(text.format(3))
    assert next(iter(predict(path, [{"x": "u"}], "c")))["probabilities"] == {"a": 0.25, "b": 0.75}
    path.write_text(text.format(2))
    with pytest.raises(InputError, match="add up to less"):
        predict(path, [{"x": "u"}], "c")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.sp", "fog smoke (3)"),
        ("m.sp", "p a #a #p (1)\na x=1 #a (1)"),
        ("m.rcl", "(flies | bird)[0.9]"),
        ("m.bif", "variable c { type discrete [2] {a, b}; } probability (c) { table 0.5, 0.5; }"),
    ],
)
def test_a_model_of_another_shape_is_refused(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="not a list of learnt patterns"):
        predict(tmp_path / name, [{"c": "a"}], "c")
