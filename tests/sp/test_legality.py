"""One alignment that breaks each rule, and the legality check against its slow twin."""

from itertools import islice
from random import Random

import pytest

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.corpus import New, Pattern
from sp_reasoner.readings.sp61.legality import broken_rule
from sp_reasoner.search.beam.checks import broken_rule_quickly
from tests.oracles.alignments import Layout, random_case


def drawn(new, *rows, hits):
    """Each row is its symbols and a digit for the column of each."""
    placed = (Row(Pattern(symbols), tuple(map(int, columns))) for symbols, columns in rows)
    return Alignment(New(new.split(",")), tuple(placed), tuple(hits.items()))


RADIO = ("quake alarm", "01"), ("alarm call", "13"), ("quake radio", "02")


@pytest.mark.parametrize(
    ("alignment", "rule"),
    [
        (drawn("b", ("a b", "01"), ("b c", "12"), hits={0: 1}), None),
        (drawn("radio call", *RADIO, hits={0: 2, 1: 3}), None),
        (drawn("b,a", ("a b", "01"), hits={1: 0, 0: 1}), None),
        (drawn("c", ("a b", "01"), hits={0: 1}), "built from New"),
        (drawn("b a", ("a b", "01"), hits={1: 0, 0: 1}), "no mismatch"),
        (drawn("a c,b", ("a b c", "012"), hits={0: 0, 2: 1, 1: 2}), "no mismatch"),
        (drawn("b", ("a b", "02"), ("c b", "12"), hits={0: 2}), "no mismatch"),
        (drawn("b b", ("a b", "01"), ("a b", "02"), hits={0: 1, 1: 2}), "no self-match"),
        (drawn("a", ("a b c", "012"), ("a c", "02"), hits={0: 0}), "no redundant row"),
        (drawn("a b", ("N a #N", "012"), ("N b #N", "034"), hits={}), "built from New"),
        (drawn("#N b", ("N #N", "01"), ("N b #N", "023"), hits={0: 1, 1: 2}), "brackets pair up"),
        (drawn("a b", ("< a", "01"), ("< b", "02"), hits={0: 1, 1: 2}), "brackets pair up"),
        (
            drawn("a b", ("N 0 a #N", "0124"), ("N 0 b #N", "0134"), hits={0: 2, 1: 3}),
            "brackets pair up",
        ),
        (
            drawn("x", ("x a", "01"), ("a b", "12"), ("b a", "23"), ("a b", "34"), hits={0: 0}),
            "no idle repeats",
        ),
    ],
)
def test_the_broken_rule_is_named(alignment, rule):
    assert broken_rule(alignment) == rule
    assert rule == "built from New" or broken_rule_quickly(alignment) == rule


def test_empty_rules_may_repeat():
    rows = ("S x E #E E #E #S", "0123456"), ("E #E", "23"), ("E #E", "45")
    filled = ("S x E #E E #E #S", "0124578"), ("E 0 #E", "234"), ("E 0 #E", "567")
    assert broken_rule(drawn("x", *rows, hits={0: 1}), empty_rules=True) == "no redundant row"
    assert broken_rule(drawn("x", *filled, hits={0: 1})) == "no idle repeats"
    assert broken_rule(drawn("x", *filled, hits={0: 1}), empty_rules=True) is None


def test_the_definition_its_fast_form_and_the_enumerator_agree():
    verdicts = []
    for random in map(Random, range(150)):
        old, pieces = random_case(random)
        new = New([sum(pieces, ())])
        layouts = [Layout([(at, 0, symbol) for at, symbol in enumerate(new.symbols)], [])]
        for _ in range(3):
            grown = [
                child for each in layouts for p in old for child in islice(each.with_row(p), 30)
            ]
            layouts = [each for each in grown if each.order()][-4:]
            for layout in layouts:
                column = layout.order().index
                rows = tuple(Row(Pattern(p), tuple(map(column, row))) for p, row in layout.rows)
                hits = tuple((name[1], column(name)) for name in layout.observed)
                alignment = Alignment(new, rows, hits)
                verdicts.append(broken_rule(alignment) is None)
                assert broken_rule_quickly(alignment) == broken_rule(alignment)
                assert verdicts[-1] == bool(layout.legal_order())
    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9
