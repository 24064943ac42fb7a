"""`spr ground`."""

import json
import pickle

import pytest

from pci_bridge.api.grounding import ground
from pci_bridge.api.knowledge import parse_knowledge

TABLE_2 = {
    "R1": [0.46016768, 0.96674480, 0.96674480],
    "R2": [0.45380549, 0.9, 0.96860780],
    "R3": [0.9, 0.9, 0.9],
}


def listed(spr, *arguments):
    return json.loads(spr("ground", *arguments, "--json").stdout)


@pytest.mark.parametrize("block", TABLE_2)
def test_table_2(spr, block):
    rows = {row["instance"]: row for row in listed(spr, "misanthrope", "--kb", block)["instances"]}
    assert len(rows) == 8
    for pairs, value in zip(["ab ac", "ba ca", "bc cb"], TABLE_2[block], strict=True):
        for u, v in pairs.split():
            row = rows[f"(likes({u},{v}) | likes({v},{u}))"]
            assert (row["grounding"], row["aggregating"]) == pytest.approx((0.9, value), abs=2e-8)


def test_a_large_domain_is_shown_in_classes(spr):
    answer = listed(spr, "misanthrope", "--domain", "Person=1000000")
    assert answer["in_classes"]
    assert [(row["class"], row["size"]) for row in answer["instances"]] == [
        ("(likes(a,V) | likes(V,a)) <V != a>", 999_999),
        ("(likes(U,V) | likes(V,U)) <U != V, U != a>", 999_999**2),
        ("(likes(a,V)) <V != a>", 999_999),
    ]
    refused = spr("ground", "misanthrope", "--domain", "Person=1000000", "--instances")
    assert refused.exit_code == 4
    assert "--classes" in refused.stderr


def test_one_inconsistent_semantics_is_reported_beside_the_other(spr):
    answer = listed(spr, "elephant-keeper")
    assert [each["semantics"] for each in answer["unanswered"]] == ["grounding"]
    assert {row["grounding"] for row in answer["instances"]} == {None}
    assert answer["instances"][-1]["aggregating"] == pytest.approx(0.85)
    assert "inconsistent under grounding" in spr("ground", "elephant-keeper").stdout


def test_two_inconsistent_semantics_give_no_number(spr, tmp_path):
    path = tmp_path / "clash.rcl"
    path.write_text("(b|a)[0.9] (b|a)[0.1]")
    outcome = spr("ground", path)
    assert (outcome.exit_code, outcome.stdout) == (3, "")


def test_impossible_premises_and_empty_conditionals_are_pointed_out():
    base = parse_knowledge(
        "signature S = {a, b} p(S) q(S) conditionals"
        " (p(a))[0] (q(X) | p(X))[0.9] (q(X))[0.1] <X != a, X != b>"
    )
    result = pickle.loads(pickle.dumps(ground(base)))
    assert [row["aggregating"] for row in result.records()] == [0, None, pytest.approx(0.9)]
    assert "premise is impossible" in str(result)
    assert "no admissible instance" in str(result)
