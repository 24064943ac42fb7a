import json
import shlex
import shutil
from typing import get_args

import pytest

from pci_bridge.api import reproduce as module
from pci_bridge.api.examples import examples
from pci_bridge.comparison.published import Check, Status
from sp_reasoner.base.files import CORPORA


def test_only_the_known_misprints_differ(spr):
    outcome = spr("reproduce", "--json")
    items = json.loads(outcome.stdout)["items"]
    sources = {status: set() for status in get_args(Status)}
    for item in items:
        sources[item["status"]].add(item["source"].partition(", ")[2])
    assert outcome.exit_code == 0
    assert sources["misprint"] == {"Table 2", "Table 4", "Table 7", "§5.2"}
    assert sources["not-recoverable"] == {"Fig 5", "§5", "Fig 8", "Fig 9"}
    assert sources["differs"] == {"§6.1"}
    assert not sources["mismatch"]
    assert all(item["computed"] is not None for item in items)


def test_a_changed_corpus_is_a_mismatch(spr, tmp_path, monkeypatch):
    smoke = shutil.copytree(CORPORA, tmp_path / "corpora") / "patterns" / "smoke.sp"
    smoke.write_text(smoke.read_text(encoding="utf-8") + "barbecue smoke (5)\n", encoding="utf-8")
    monkeypatch.setattr(module, "CORPORA", tmp_path / "corpora")
    outcome = spr("reproduce")
    assert outcome.exit_code == 1
    assert "Table 5: probability of fire" in outcome.stdout


@pytest.mark.parametrize(
    ("computed", "status"),
    [([0.5], "match"), ([0.7], "misprint"), ([0.6], "mismatch"), ([], "mismatch")],
)
def test_a_misprint_is_one_only_if_the_correction_is_computed(computed, status):
    check = Check("Table 1", "p", "p/*", [0.5], 0.01, corrected={"0": 0.7})
    assert [item.status for item in check.items("A paper", {"p": computed})] == [status]


@pytest.mark.parametrize(("computed", "status"), [(0.7, "differs"), (0.6, "mismatch")])
def test_a_known_difference_is_held_to_our_value(computed, status):
    check = Check("§1", "p", "p/*", [0.5], 0.01, ours={"0": 0.7})
    assert [item.status for item in check.items("A paper", {"p": [computed]})] == [status]


@pytest.mark.parametrize("name", sorted({example.name for example in examples().files}))
def test_an_example_is_copied_and_its_command_runs(spr, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for copy in json.loads(spr("examples", name, "mine", "--json").stdout)["examples"]:
        assert copy["path"] in copy["command"]
        assert spr(*shlex.split(copy["command"])[1:]).exit_code == 0


def test_an_edited_copy_is_never_replaced(spr, tmp_path):
    (tmp_path / "smoke.sp").write_text("mine")
    assert spr("examples", "smoke", tmp_path).exit_code == 2
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("smoke.sp", "mine")]
