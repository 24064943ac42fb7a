import json

import pytest


def answer(spr, *arguments):
    done = spr("bayes", *arguments, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def test_toothache(spr):
    found = answer(spr, "toothache", "--given", "toothache=true")
    assert found["marginals"]["cavity"] == pytest.approx({"true": 0.6, "false": 0.4})
    assert found["marginals"]["toothache"] == {"true": 1, "false": 0}
    assert found["evidence_probability"] == pytest.approx(0.2)
    asked = ["--query", "cavity or toothache", "--query", "catch | cavity, !cavity"]
    assert answer(spr, "toothache", *asked)["answers"] == [
        {"query": "cavity or toothache", "probability": pytest.approx(0.28)},
        {"query": "catch | cavity, !cavity", "probability": None},
    ]
    assert "undefined" in spr("bayes", "toothache", *asked).stdout


@pytest.mark.parametrize(
    "query",
    ["cavity => catch", "cavity=false + catch=true", "cavity!=true;catch", "!cavity || catch"],
)
def test_an_equals_sign_may_be_part_of_a_formula(spr, query):
    found = answer(spr, "toothache", "--query", query)
    assert found["answers"][0]["probability"] == pytest.approx(0.98)


def test_independence(spr):
    assert answer(spr, "toothache", "--independent", "toothache, catch | cavity")["independent"]
    assert "not independent" in spr("bayes", "toothache", "--independent", "toothache,catch").stdout


def test_impossible_evidence_names_only_the_clash(spr, data):
    given = [f"--given={each}" for each in ("either=yes", "smoke=yes", "lung=no", "tub=no")]
    done = spr("bayes", data / "networks" / "asia.bif", *given, "--json")
    assert (done.exit_code, done.stdout) == (3, "")
    assert "either=yes, lung=no, tub=no together" in done.stderr


def test_odd_labels_are_typed_as_they_are(spr, data):
    given = ["CO2Report=>=7.5", "LowerBodyO2=12+", "RUQO2=<5", "ChestXray=Asy/Patch"]
    arguments = [f"--given={each}" for each in given]
    found = answer(spr, data / "networks" / "child.bif", *arguments, "--query", "Disease")
    assert found["given"] == given
    assert sum(each["probability"] for each in found["answers"]) == pytest.approx(1)


def test_a_table_as_frequencies_and_as_training_data(spr, tmp_path):
    path = tmp_path / "flu.CSV"
    path.write_text("id,flu,fever\n1,yes,yes\n2,yes,yes\n3,no,no\n4,no,no\n")
    assert answer(spr, path, "--given", "fever")["marginals"]["flu"]["yes"] == 1
    found = answer(spr, path, "--given", "fever", "--target", "flu", "--ignore", "id")
    assert found["answers"] == [{"query": "flu", "probability": pytest.approx(0.75)}]
    assert list(found["marginals"]) == ["flu", "fever"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--given", "cavty=true"], 2, "<given 1>:1:1: unknown variable 'cavty'; did you mean"),
        (["--given", "cavity=maybe"], 2, "<given 1>:1:8: unknown cavity state 'maybe'"),
        (["--query", "cavity or"], 2, "<query 1>:1:10:"),
        (["--independent", "cavity"], 2, "two variables or more"),
        (["--independent", "cavity, catch | catch"], 2, "listed twice"),
        (["--target", "cavity"], 2, "for tables"),
        (["--given", "cavity=true", "--given", "cavity=false"], 3, "cavity=true, cavity=false"),
        (["--memory", "1e-9"], 4, "too large"),
    ],
)
def test_errors(spr, arguments, code, message):
    done = spr("bayes", "toothache", *arguments)
    assert done.exit_code == code
    assert message in done.stderr
