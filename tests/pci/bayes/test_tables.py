import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pci_bridge.api.bayes import infer, load_table, parse_table
from pci_bridge.bayes.table import DataTable
from sp_reasoner.base.errors import InputError

CLEAN = "sky,depth,wet\nsun,0.5,no\nrain,12.25,yes\ngrün,?,yes\n"
ARFF = """% weather
@RELATION 'the weather'
@attribute sky {grün, rain, 'sun'}
@attribute "depth" REAL % millimetres
@attribute wet{no,yes}
@data
sun, 0.5, no
'rain',12.25,"yes"
{1 ?, 2 yes}
"""
JOINT = "a,b,probability\nx,x,0.125\nx,y,0.375\ny,y,0.5\n"


@pytest.mark.parametrize(
    "text",
    [
        ARFF,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("0.5", '"0,5"').replace("12.25", '"12,25"'),
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace("ü", "u\u0308").rstrip(),
        "Weather in May\n\n" + CLEAN,
        "Weather,,\n,,\n" + CLEAN,
        "# from the roof, hourly\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("?", ""),
        CLEAN.replace("?", "NA"),
        CLEAN.replace("rain", "sky,depth,wet\nrain"),
        CLEAN + "Total,,\n",
        CLEAN + "Total,12.75,\n",
        CLEAN.replace("?,yes", "?,YES"),
        "".join(f"{at or ''},{line}\n" for at, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_files_as_people_save_them(text):
    rows = [("sun", 0.5, "no"), ("rain", 12.25, "yes"), ("grün", None, "yes")]
    assert parse_table(text) == DataTable.from_rows(["sky", "depth", "wet"], rows)


@pytest.mark.parametrize(
    "text",
    [
        JOINT,
        JOINT.replace("probability", "P"),
        JOINT.replace("probability", '"P(a,b)"'),
        JOINT.replace(",", ";").replace(".", ","),
        JOINT.replace("0.125", "1/8").replace("0.375", "37.5%"),
        JOINT + "Total,,1\n",
        "a,b,Count\nx,x,1\nx,y,3\ny,y,4\n",
        'a,b,count\nx,x,"250,000"\nx,y,"750,000"\ny,y,"1,000,000"\n',
        "a,b\nx,x\n" + "x,y\n" * 3 + "y,y\n" * 4,
    ],
)
def test_joint_tables(text):
    assert infer(parse_table(text), ["a=x"]).marginals["b"] == pytest.approx({"x": 0.25, "y": 0.75})


@pytest.mark.parametrize("text", ["p,q\n0,1\n1,1\n", "frequency,q\nlow,1\nhigh,1\n"])
def test_a_variable_may_have_the_name_of_a_weight(text):
    assert parse_table(text).weights is None


def test_a_state_may_be_called_total():
    assert len(parse_table("eclipse,count\npartial,7\nannular,4\ntotal,5\n")) == 3


def test_a_gap_in_a_joint_table_is_a_state_and_is_noted():
    found = infer(parse_table("a,b\nx,u\nx,?\ny,u\ny,v\n"), ["a=x"])
    assert found.marginals["b"] == {"u": 0.5, "v": 0, "?": 0.5}
    assert "missing" in found.notes[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1:1: the table has no rows"),
        ("a,b\n", "1:1: the table has no rows"),
        (CLEAN + "fog,1\n", "5:1: this row has 2 cells, and the header on line 1 has 3"),
        (CLEAN + "fog,1,5,no\n", "5:1: this row has 4 cells"),
        (CLEAN.replace("sun", '"sun'), "2:1: a quote opens here"),
        (CLEAN.replace("depth", "sky"), "1:1: the column 'sky' is listed twice"),
        (CLEAN.replace("depth", ""), "1:1: column 2 has no name"),
        ("sun,no\nsun,yes\nrain,no\n", "1:1: the first row looks like data"),
        ('a,depth\nx,"1,200"\ny,7\n', "2:3: '1,200' in 'depth' may be 1200 or 1.200"),
        ("a;count\nx;7\ny;1.200\n", "3:3: '1.200' in 'count' may be 1.200 or 1200"),
        (JOINT.replace("0.5", "0.6"), "2:5: the column 'probability' sums to 1.1"),
        (JOINT.replace("0.5", "-0.5"), "4:5: '-0.5' is not a weight"),
        (JOINT.replace("0.5", ""), "4:5: this row has no weight"),
        ("a,count,freq\nx,1,1\n", "2:5: both 'count' and 'freq'"),
        (ARFF.replace("sun, 0", "snu, 0"), "7:1: 'sky' cannot be 'snu'; did you mean 'sun'"),
        (ARFF.replace("0.5", "deep"), "7:1: 'depth' cannot be 'deep'"),
        (ARFF.replace("0.5, ", ""), "7:1: this row has 2 values for 3 attributes"),
        (ARFF.replace("2 yes", "3 yes"), "9:1: cannot read '3'"),
        (ARFF.replace("@data\n", ""), "6:1: cannot read 'sun"),
    ],
)
def test_faults_are_located(text, message):
    with pytest.raises(InputError, match=f"^<text>:{message}"):
        parse_table(text)


def test_csv_and_arff_agree_on_a_real_table(data):
    assert load_table(data / "tables" / "vote.csv") == load_table(data / "tables" / "vote.arff")


CELL = st.text('ab",;\t é', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELL, CELL, CELL), min_size=1), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_reads_back(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(["xyz", *rows])
    assert parse_table(file.getvalue()) == DataTable.from_rows("xyz", rows)


@given(st.sampled_from([CLEAN, ARFF, JOINT]), st.data())
def test_damage_gives_a_table_or_a_located_error(text, data):
    start, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 30))
    insert = data.draw(st.text("01.-e,;\t \n\"'{}%?@/", max_size=4))
    try:
        source = parse_table(text[:start] + insert + text[start + length :]).source
    except InputError as error:
        source = error.place.source
    assert source == "<text>"


def test_what_the_reader_skips_is_said():
    table = parse_table("Survey\n,a,b,count\n1,x,u,2\n,a,b,count\n2,y,v,3\n")
    said = " ".join(infer(table).notes)
    for part in ("title", "repeat the header", "rows' labels", "'count' weighs"):
        assert part in said
    with pytest.raises(InputError, match="weighs the rows"):
        table.index("count")
    assert "Line 4" in parse_table("a,count\nx,2\ny,3\nTotal,5").notes[0]
    assert parse_table("# a comment\na,b\nx,y").notes == ()
