"""Bins that are fine where classes mix, the slope over them, and ranges as they are told."""

import numpy as np
import pytest

from pci_bridge import DataTable, learn_patterns
from pci_bridge.bayes.binning import fit_binning
from pci_bridge.bayes.variables import Column
from pci_bridge.learning.patterns.numbers import fine_binning, in_order, trends

# Below 100 every row is `a`. From there on the classes alternate.
HALF_MIXED = DataTable.from_rows(["x", "c"], [[x, "ab"[x >= 100 and x % 2]] for x in range(250)])


def test_only_a_bin_that_mixes_classes_is_cut_again():
    assert fit_binning(HALF_MIXED, target="c").cuts == {"x": (101,)}
    assert fine_binning(HALF_MIXED, None, "c").cuts == {"x": (101, 151, 200)}
    assert fine_binning(HALF_MIXED, 2, "c").cuts == {"x": (125,)}


@pytest.mark.parametrize(
    ("states", "order"),
    [
        (["10", "?", "9", "-1"], [3, 2, 0]),
        ([">=5", "<2", "2..5"], [1, 2, 0]),
        (["1", "2", "x"], []),
    ],
)
def test_numbers_and_bins_have_an_order(states, order):
    assert in_order(Column("x", states)) == order


def test_a_trend_rises_with_the_values_of_one_column():
    table = DataTable.from_rows("abc", [["u", 1, 0], ["v", 2, 1], ["w", 7, 1]])
    [trend] = trends(table, [0, 1, 2])
    assert trend == pytest.approx([0, 0, 0, -(1.5**0.5), 0, 1.5**0.5, 0, 0])


def test_a_class_that_depends_on_a_sum_is_learnt():
    numbers = np.random.default_rng(0).integers(0, 10, (1200, 6))
    table = DataTable.from_rows("abcdefy", [[*row, sum(row) > 27] for row in numbers.tolist()])
    assert learn_patterns(table.take(range(200)), "y", test=table).test.accuracy > 0.9


def test_neighbouring_bins_are_told_as_one_range():
    rows = [[x, "b" if 40 <= x < 80 else "a" if x < 40 else "c"] for x in range(120)]
    result = learn_patterns(DataTable.from_rows(["x", "c"], rows), "c", bins=12)
    assert [each.traits[0].state for each in result.patterns] == ["<40", "40..80", ">=80"]
    assert "x<40[1.00]" in str(result)
