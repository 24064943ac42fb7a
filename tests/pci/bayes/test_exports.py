"""What R, pandas and spreadsheets write round a table's cases does not count among them."""

import pytest

from pci_bridge.api.bayes import parse_table
from sp_reasoner.base.errors import InputError

TALLY = "sex,ill,count\nf,yes,4\nf,no,3\nm,yes,1\nm,no,9\n"
CASES = "a,b\nu,x\nv,y\nu,y\n"


@pytest.mark.parametrize(
    "margins",
    [
        "f Total,,7\nm Total,,10\nGrand Total,,17",
        "f,Sum,7\nm,Sum,10\nSum,yes,5\nSum,no,12\nSum,Sum,17",
        "All,,17",
        "f,(all),7\nm,(all),10",
        "Total,,17\n\nSource: a survey,,\nAll rights reserved,,",
    ],
)
def test_totals_are_not_cases(margins):
    table = parse_table(TALLY + margins)
    assert table == parse_table(TALLY)
    assert any("a row of totals" in note for note in table.notes)


def test_totals_are_found_whatever_the_order_of_the_columns():
    table = parse_table("count,sex\n7,f\n10,m\n17,All\n", weights="count")
    assert table.cases == 17


@pytest.mark.parametrize("rows", ["all,yes,6\nall,no,12", "Total,yes,2\nf,maybe,1"])
def test_a_value_that_only_looks_like_a_total_stays(rows):
    assert len(parse_table(TALLY + rows)) == 6


@pytest.mark.parametrize(
    "text",
    [
        "a b\nu x\nv y\nu y\n",
        "a b\n1 u x\n2 v y\n3 u y\n",
        ",a,b\n0,u,x\n1,v,y\n0,u,y\n",
        "Unnamed: 0.1,Unnamed: 0,a,b\n0,0,u,x\n1,1,v,y\n2,2,u,y\n",
        CASES + ",\nSource: a survey,\n",
    ],
)
def test_labels_and_footnotes_are_not_cases(text):
    assert parse_table(text) == parse_table(CASES)


def test_a_last_case_with_gaps_is_no_footnote():
    assert len(parse_table(CASES + "New York,\n")) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5.1,3.5,a\n4.9,3.0,b\n7.0,3.2,c\n6.4,3.8,c\n", "looks like data"),
        ("n,sex,ill\n4,f,yes\n6,f,no\n1,m,yes\n9,m,no\n", "--weights n"),
        (TALLY.replace("count", "len"), "--weights len"),
        ('x,y\n"63,402",1\n"80,050",2\n', "may be 63402 or 63.402"),
    ],
)
def test_two_readings_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_table(text)


def test_counts_under_any_name_are_pointed_out():
    assert "give --weights Anzahl" in parse_table(TALLY.replace("count", "Anzahl")).notes[0]
    joint = "n,a,probability\n2,u,0.1\n2,v,0.4\n3,u,0.4\n3,v,0.1\n"
    assert parse_table(joint).names == ["n", "a"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("x;y\n9,862;1,5\n9,870;2\n", "9.862"),
        ('x,y\n"9,862",1.5\n"9,870",2\n', "9862"),
        ("x,y\n" + "".join(f'"${k},500",u\n' for k in range(20, 40)), "20500"),
    ],
)
def test_other_columns_or_a_currency_settle_the_decimal_mark(text, first):
    assert parse_table(text).columns[0].states[0] == first


@pytest.mark.parametrize(("least", "gaps"), [(-20, 1), (-500, 0)])
def test_minus_999_is_a_gap_far_below_the_measurements(least, gaps):
    table = parse_table("x,y\n" + "".join(f"{k},u\n" for k in [-999, least, *range(20)]))
    assert (table.codes < 0).sum() == gaps == len(table.notes)
