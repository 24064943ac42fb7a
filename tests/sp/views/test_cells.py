import unicodedata
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sp_reasoner.views.cells import number, spell, visible
from sp_reasoner.views.document import Flagged


@given(st.floats(5e-324, 1 - 1e-13), st.integers(1, 6))
def test_an_uncertain_probability_never_reads_as_certain(probability, digits):
    shown = float(number(probability, digits))
    assert 0 < shown < 1
    assert shown == pytest.approx(probability, abs=10**-digits)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (-0.0, "0.0000"),
        (-3e-9, "-3.00e-09"),
        (1 - 2**-53, "1.0000"),
        (0.99996, "0.99996"),
        (123456789.0, "123456789.0000"),
        (np.int64(7), "7"),
        (np.float32(0.5), "0.5000"),
        (Fraction(1, 3), "0.3333"),
        (Flagged(0.25, "*"), "0.2500 *"),
        (None, "-"),
    ],
)
def test_cells_are_spelled(cell, expected):
    assert spell(cell) == expected


def test_a_count_may_have_any_number_of_digits():
    assert spell(3 * 10**5000) == "3.0000e+5000"


@given(st.text(st.characters(exclude_categories=())))
def test_no_control_character_stays_raw(text):
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, visible(text)))
