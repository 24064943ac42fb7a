import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.corpus import Corpus, New, Pattern
from sp_reasoner.readings.costs import Costs
from tests.oracles.alignments import Scorer, brackets

sequences = st.lists(st.sampled_from(["a", "b", "#a", "<", ">"]), min_size=1, max_size=5).map(tuple)


def test_identical_patterns_are_merged():
    old = Corpus(["a b", ("a", "b"), Pattern("a  b", 0.5), "b a"])
    assert [(str(each), each.frequency) for each in old.patterns] == [("a b", 2.5), ("b a", 1)]


@pytest.mark.parametrize("frequency", [0, -1, float("inf"), float("nan")])
def test_a_frequency_is_positive_and_finite(frequency):
    with pytest.raises(InputError, match="'a b' has the frequency"):
        Corpus({"a b": frequency})


@pytest.mark.parametrize("patterns", ["a b", [""], {"a b": 1e308}])
def test_what_is_no_corpus_is_refused(patterns):
    with pytest.raises(InputError):
        Corpus(patterns)


def test_new_has_from_one_to_ten_thousand_symbols():
    assert len(New(["a " * 10_000]).symbols) == 10_000
    with pytest.raises(TooLarge, match="10,001 symbols"):
        New(["a " * 10_000, "b"])
    with pytest.raises(InputError, match="empty"):
        New([" "])


def test_marked_id_symbols_replace_the_automatic_ones():
    marked, plain = Pattern("N 0 a #N", ids=(1,)), Pattern("N 1 b #N")
    old = Corpus([marked, plain])
    assert (old.id_positions(marked), old.id_positions(plain)) == ((1,), (0, 1, 3))


@given(st.dictionaries(sequences, st.integers(1, 50), min_size=1, max_size=8), sequences)
def test_costs_follow_their_definitions(frequencies, observed):
    old = Corpus(map(Pattern, frequencies, frequencies.values()))
    costs, literal = Costs(old, New([observed])), Scorer(frequencies, observed)
    for pattern in old.patterns:
        assert costs.pattern_bits(pattern) == pytest.approx(literal.encoding(pattern.symbols))
        assert list(pattern.brackets) == brackets(pattern.symbols)
    for steps in 1, 2, 7, 30:
        assert costs.gap_factor(steps) == pytest.approx(literal.gap(steps))
    assert pickle.loads(pickle.dumps(old)) == old
