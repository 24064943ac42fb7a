"""Weights, spellings, gaps and the forms of R and Weka: nothing is misread in silence."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pci_bridge.api.bayes import load_table, parse_table
from pci_bridge.api.compare import compare
from pci_bridge.api.evaluate import evaluate
from pci_bridge.api.rows import read_rows
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column
from pci_bridge.formats import new_rows
from pci_bridge.formats.table_writer import write_table
from sp_reasoner.base.errors import InputError, TooLarge

CASES = Path(__file__).parents[2] / "cases" / "tables"


@pytest.mark.parametrize(
    ("arguments", "expected", "said"),
    [
        ("count.arff --ignore Count --query site=a", 0.5, ""),
        ("p_prop.csv --query ill=yes", 0.9, "'proportion' weighs"),
        ("p_prop.csv --query ill=yes --weights none", 0.5, ""),
        ("numbers.csv --query buy|kids=1", 2 / 3, "'0.0' is read as '0'"),
        ("numbers.csv --query buy --given kids=1.00", 2 / 3, ""),
        ("case.csv --query play|sky=sunny", 0.75, "'Sunny' is read as 'sunny'"),
        ("r-na.csv --target sick --given smoker=yes", 10 / 19, "'NA' (line 3) is read as missing"),
        ("few-numbers.csv --target play --given income=1000", 50 / 57, "income is cut"),
        ("r_write_table.csv --query ill=b|smoker=no", 1, "rows' labels"),
        ("trailing.arff --query b|a=x", 0.5, ""),
        ("a_weight.arff --query a=x", 5 / 6, "braces"),
        ("a_weight.arff --query a=x --weights none", 0.5, ""),
        ("a_qmark.arff --query a=?", 2 / 3, ""),
        ("a_qmark.arff --query a=n", 0, ""),
    ],
)
def test_files_that_are_easy_to_misread(spr, arguments, expected, said):
    name, *options = arguments.split()
    found = json.loads(spr("bayes", CASES / name, *options, "--json").stdout)
    assert found["answers"][0]["probability"] == pytest.approx(expected)
    assert said in " ".join(found["notes"])


def test_a_column_called_frequency_is_asked_about(spr):
    done = spr("evaluate", CASES / "frequency.csv", "--target", "churn")
    assert done.exit_code == 2
    assert "--weights Frequency for weights, or --weights none for a variable" in done.stderr
    table = load_table(CASES / "frequency.csv", weights="none")
    found = evaluate(table, "churn", methods=["naive_bayes"])
    assert found.methods["naive_bayes"].accuracy == pytest.approx(0.5, abs=0.15)


def test_an_error_cell_is_a_gap():
    found = evaluate(CASES / "dirty.csv", "sick", methods=["naive_bayes"])
    assert found.methods["naive_bayes"].accuracy >= 0.9166
    assert "'#DIV/0!' (line 6) is read as missing" in " ".join(found.notes)


def test_the_order_of_the_columns_changes_no_answer():
    one, other = (
        compare(CASES / name, ask=["y=p"], given=["a=u", "b=u"]).records()[0]
        for name in ("cols_A.csv", "cols_B.csv")
    )
    figures = [key for key, value in one.items() if isinstance(value, float)]
    assert len(figures) >= 3
    assert [one[key] for key in figures] == pytest.approx([other[key] for key in figures])


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("a,b,Freq\nx,u,0\nx,v,3\n", [0, 3]),
        ("a,b,n\nx,u,2\nx,v,3\n", [2, 3]),
        ("share,a\n0.25,x\n0.75,y\n", [0.25, 0.75]),
        ("a,p\nx,0.33\ny,0.33\nz,0.33\n", [1 / 3] * 3),
        ("a,row weight\nx,2\nx,3\n", [2, 3]),
        ("a,weight,b\nx,70,u\ny,80,v\n", None),
        ("a,size\nx,1\nx,2\n", None),
        ("a,dose\nx,0.5\nx,0.25\nx,0.25\n", None),
        ("@relation r\n@attribute a {x,y}\n@attribute count real\n@data\nx,2\ny,3", None),
        ("@relation r\n@attribute a {x,y}\n@data\n{0 y}, {2}\n{}\nx {3}", [2, 1, 3]),
    ],
)
def test_weights_that_are_certain(text, weights):
    found = parse_table(text).weights
    assert found is None if weights is None else found.tolist() == pytest.approx(weights)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("count,a\n2,x\n3,y\n", "count"),
        ("a,count\nx,2\nx,3\n", "count"),
        ("height,count\n1.72,2\n1.85,3\n1.6,1\n", "count"),
        ("id,a,count\n" + "".join(f"r{at},x,2\n" for at in range(5)), "count"),
        ("a,b,0\nx,u,2\nx,v,3\n", "0"),
        ("a,weight\nx,70\ny,80\n", "weight"),
        ("a,p\nx,0.04\ny,0.5\n", "p"),
    ],
)
def test_other_weights_are_asked_about(text, name):
    with pytest.raises(InputError, match=f"--weights {name} for weights, or --weights none"):
        parse_table(text)
    assert name not in parse_table(text, weights=name).names
    assert name in parse_table(text, weights="none").names


def test_the_target_is_not_weights(spr, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,count\nx,1\ny,2\n")
    assert "count=2" in spr("bayes", path, "--target", "count").stdout


@pytest.mark.parametrize(
    ("cells", "states", "said"),
    [
        ("1 1.0 1e0 3+", ("1", "3+"), "is read as '1'"),
        ("9007199254740993 9007199254740992", ("9007199254740992", "9007199254740993"), ""),
        ("Y yes no N No", ("no", "yes"), "is read as"),
        ("Aa aa AA", ("AA", "Aa", "aa"), "are two values"),
        ("AaBb aabb AABB", ("AABB", "AaBb", "aabb"), "are two values"),
        ('EU "NA" Na', ("EU", "NA", "Na"), "are two values"),
        ('EU "NA"', ("EU", "NA"), "is in quotes"),
        ("EU NA NULL #REF!", ("EU",), "put it in double quotes"),
        ('1.5 "NA" - unknown 2', ("1.5", "2"), "is read as missing"),
        (">50K >50K. ｓｕｎ sun", (">50K", "sun"), "and 1 more"),
        (" ".join(f"${at}" for at in range(11)), tuple(map(str, range(11))), "without the $"),
        ("none 1 2", ("1", "2", "none"), ""),
    ],
)
def test_spellings_and_gaps(cells, states, said):
    table = parse_table("a,b\n" + "".join(f"{each},u\n" for each in cells.split()))
    assert table.columns[0].states == states
    assert said in " ".join(table.notes) if said else not table.notes


@pytest.mark.parametrize(
    "text",
    [
        '"a" "b"\n"1" "x" 2\n"2" NA 3\n',
        '"a","b"\n"Mazda","x",2\n"Fiat",NA,3\n',
        "a\tb\n1\tx\t2\n2\tNA\t3\n",
        "Unnamed: 0,a,b\n0,x,2\n1,,3\n",
    ],
)
def test_row_labels_of_r_and_pandas(text):
    assert parse_table(text) == DataTable.from_rows("ab", [("x", 2), (None, 3)])


def test_the_gaps_of_pandas():
    pandas = pytest.importorskip("pandas")
    table = DataTable.from_rows("a", [[1], [pandas.NA], [1.0], [pandas.NaT]])
    assert table.codes.ravel().tolist() == [0, -1, 0, -1]


def test_the_memory_budget_is_obeyed():
    for name in ("count.arff", "case.csv"):
        with pytest.raises(TooLarge, match="budget is 1e-09"):
            load_table(CASES / name, memory_gb=1e-9)


CELL = st.sampled_from(["x", "NA", "a,NA,b", "1", "20.5", "300", "null", None])


@given(st.lists(st.tuples(CELL, CELL, st.integers(1, 9)), min_size=1))
def test_a_written_table_reads_back(rows):
    rows = [*rows, ("x", "y", 1)]  # among numbers alone, NA is always a gap
    cells, weights = [row[:2] for row in rows], [row[2] for row in rows]
    table = DataTable.from_rows("ab", cells, weights)
    assert parse_table(write_table(table)) == table


MODEL = [Column("age", ["<30", ">=30"]), Column("sky", ["rain", "sun", "?"]), Column("y", "u")]


def test_new_rows_in_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(new_rows, "CHUNK_ROWS", 3)
    monkeypatch.setattr("pci_bridge.api.rows._BLOCK_CHARACTERS", 30)
    rows = 'Sun,1,$29.5\nNA,2,"30,5"\nfog,3,#N/A\n,,\nsun,4\n"sun,5,1\nrain,6,old\n\nrain,7,1e3\n'
    (path := tmp_path / "new.csv").write_text("sky,id,age\n" + rows)
    first, second, third = chunks = list(read_rows(path, MODEL, optional=["y"]))
    codes = np.concatenate([each.codes for each in chunks])[:, :2].tolist()
    assert codes == [[0, 1], [1, 2], [-1, -1], [-1, 2], *[[-1, -1]] * 3, [1, 0]]
    assert (first.unseen, third.lines) == ({2: [("sky", "fog")]}, [8, 10])
    assert [error.place.line for each in chunks for error in each.errors.values()] == [6, 7, 8]
    assert (first.notes, second.notes) == (("The model does not use these columns: id.",), ())


def test_new_rows_from_arff_and_from_a_table(tmp_path):
    text = "@relation r\n@attribute sky {sun,rain}\n@attribute age real\n@data\nrain,45\n{1 7}\n"
    (path := tmp_path / "new.arff").write_text(text)
    for chunk in [*read_rows(path, MODEL), new_rows.recode(parse_table(text), MODEL)]:
        assert chunk.codes.tolist() == [[1, 0, -1], [0, 1, -1]]


def test_a_header_in_other_case_names_the_same_column(tmp_path):
    (path := tmp_path / "new.csv").write_text("SKY,Age\nrain,45\n")
    assert [each.codes.tolist() for each in read_rows(path, MODEL)] == [[[1, 0, -1]]]
