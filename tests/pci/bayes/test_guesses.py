"""Every command says what was guessed about a table, and the edit that it names overrules that."""

import pytest

from pci_bridge.api.bayes import parse_table
from pci_bridge.learning.preparation import identifiers

ROWS = [f"{k},{k * 2},{'mM'[k % 2]},{'no' if k < 15 else 'yes'}" for k in range(1, 30)]
TABLE = "\n".join(["id,heat,sex,ill", *ROWS, "30,-999,m,yes", "", "Source: a survey,,,"])
TALLY = "sex,ill,count\nf,yes,4\nf,no,3\nm,yes,1\nm,no,9\nAll,All,17\n"
SAID = {
    TABLE: ["write it as -999e0", "delete the empty row", "spell them alike"],
    TALLY: ["give it another label", "give --weights none"],
}
AS_IT_STANDS = [
    "bayes t.csv --query ill",
    "bayes t.csv --independent sex,ill",
    "bayes t.csv --target ill",
    "convert t.csv u.csv",
]
LEARNING = [
    "compare t.csv --ask ill",
    "convert t.csv u.bif",
    "evaluate t.csv --target ill --folds 2 --method naive_bayes",
    "learn patterns t.csv",
    "predict t.csv t.csv --target ill",
]


@pytest.mark.parametrize("form", ["", "--json"])
@pytest.mark.parametrize("command", AS_IT_STANDS + LEARNING)
@pytest.mark.parametrize("text", SAID, ids=["cases", "tally"])
def test_each_command_says_each_guess(spr, tmp_path, monkeypatch, text, command, form):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(text)
    run = spr(*f"{command} {form}".split())
    leaves_out_id = ["If id is a measurement"] * (text is TABLE and command in LEARNING)
    assert run.exit_code == 0
    assert [each for each in SAID[text] + leaves_out_id if each not in run.output] == []


def test_guesses_about_the_test_rows_are_said(spr, tmp_path):
    (clean := tmp_path / "clean.csv").write_text("\n".join(["id,heat,sex,ill", *ROWS]))
    (test := tmp_path / "test.csv").write_text(TABLE)
    assert "Test rows: In heat, '-999'" in spr("learn", "patterns", clean, "--test", test).stdout


def test_the_edits_that_are_named_overrule_the_guesses():
    measured = parse_table(TABLE.replace("-999", "-999e0"))
    assert (float(measured.columns[1].states[0]), measured.codes.min()) == (-999, 0)
    assert len(parse_table(TABLE.replace("\n\n", "\n"))) == len(parse_table(TABLE)) + 1
    assert len(parse_table(TALLY.replace("All", "any"))) == len(parse_table(TALLY)) + 1
    assert identifiers(parse_table(TABLE)) == ["id"]
    assert identifiers(parse_table(TABLE.replace("id", "day"))) == []
