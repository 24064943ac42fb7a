"""Each step of the learner against its definition, and the search on tables with a known answer."""

from math import log

import numpy as np
import pytest
from attrs import evolve

from pci_bridge.api.learn_patterns import learn_patterns
from pci_bridge.bayes.table import DataTable
from pci_bridge.learning.patterns import cases as cases_module
from pci_bridge.learning.patterns import fitting, learner, search
from pci_bridge.learning.patterns.cases import Cases
from pci_bridge.learning.patterns.descent import minimise
from pci_bridge.learning.patterns.fitting import estimate, expect, improve
from pci_bridge.learning.patterns.joining import pair_gains
from pci_bridge.learning.patterns.repricing import WHOLE_ROWS, Prices, Sample
from pci_bridge.learning.patterns.splitting import merge_costs, split_scores
from tests.oracles import mixtures as oracle

seeds = pytest.mark.parametrize("seed", range(5))


def some_fit(seed, classes=1):
    """Four patterns, a few steps away from a random start, on rows with counts and perhaps gaps."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 6, 6)
    codes = oracle.planted(seed, 80, 6, 5, named=4)[0].codes % sizes
    codes[:, 2:][rng.random((80, 4)) < 0.15 * (seed % 2)] = -1
    cases = Cases.of(codes, sizes, rng.integers(0, classes, 80), classes, rng.integers(1, 9, 80))
    owner = cases.labels + classes * (cases.codes.sum(axis=1) % (4 // classes))
    counts = cases.tally((owner == np.arange(4)[:, None]).astype(np.float32))
    return improve(cases, counts, cases.normalised(rng.random(cases.values) + 0.2), 3)


@seeds
@pytest.mark.parametrize("wide", [False, True])
def test_an_estimate_names_and_prices_values_by_the_rule(seed, wide, monkeypatch):
    monkeypatch.setattr(cases_module, "_FEW_VALUES", 0 if wide else 400)
    fit = some_fit(seed)
    cases, background = fit.cases, fit.patterns.background
    found = estimate(cases, fit.counts, background)
    assert found.named.any()
    for counts, named, table in zip(fit.counts, found.named, found.tables, strict=True):
        for slot in oracle.slots_of(cases):
            price = log(cases.values) + log(max(counts[slot].sum(), 1)) / 2
            expected = oracle.named_values(counts[slot], background[slot], price)
            assert set(np.flatnonzero(named[slot])) == expected
            assert list(table[slot]) == pytest.approx(
                oracle.slot_table(counts[slot], background[slot], expected)
            )


@seeds
@pytest.mark.parametrize("classes", [1, 2])
def test_shares_and_length_follow_their_definitions(seed, classes):
    fit = some_fit(seed, classes)
    weights = oracle.row_weights(fit.cases, fit.patterns)
    assert pytest.approx(weights / weights.sum(axis=1, keepdims=True), abs=1e-5) == fit.shares.T
    assert fit.length == pytest.approx(oracle.code_length(fit.cases, fit.patterns))


def test_rows_taken_in_several_runs_count_the_same(monkeypatch):
    codes = oracle.planted(0, rows=1500)[0].codes
    cases = Cases.of(codes, [3] * 12, np.zeros(1500, int), 1, np.ones(1500))
    counts = cases.tally((cases.codes[:, 0] == np.arange(3)[:, None]).astype(np.float32))
    whole = improve(cases, counts, np.full(36, 1 / 3), 2)
    monkeypatch.setattr(fitting, "_CELLS_AT_ONCE", 1)
    parts = expect(cases, whole.patterns)
    assert parts.encoding == pytest.approx(whole.encoding)
    assert parts.counts == pytest.approx(whole.counts, rel=1e-4)


@seeds
def test_a_split_is_scored_by_mutual_information(seed):
    fit = some_fit(seed)
    cases, scores = fit.cases, split_scores(fit)
    for pattern, own in enumerate(scores):
        rows = fit.shares.argmax(axis=0) == pattern
        for slot, values in enumerate(oracle.slots_of(cases)):
            for value in range(len(values) == 2, len(values)):
                expected = oracle.split_score(cases, rows, slot, value)
                assert own[values[value]] == pytest.approx(expected, abs=0.01)


@seeds
def test_a_merge_costs_no_more_than_was_reckoned(seed):
    fit = some_fit(seed)
    cases, background = fit.cases, fit.patterns.background
    merged = np.vstack([fit.counts[0] + fit.counts[1], fit.counts[2:]])

    def bound(counts, shares):
        """L with these shares of the rows held fixed."""
        patterns = estimate(cases, counts, background)
        weights = oracle.row_weights(cases, patterns).T
        rows = (shares * np.log(shares / weights)).sum(axis=0) @ cases.counts
        return fitting.description(cases, patterns) + rows

    shares = fit.shares.astype(float)
    after = bound(merged, np.vstack([shares[0] + shares[1], shares[2:]]))
    [cost] = merge_costs(fit, np.array([0]), np.array([1]))
    assert cost == pytest.approx(after - bound(fit.counts, shares), abs=0.01)
    assert expect(cases, estimate(cases, merged, background)).length <= after + 0.01


@seeds
def test_a_deletion_costs_the_change_in_length(seed):
    fit = some_fit(seed)
    costs, patterns = search.deletion_costs(fit), fit.patterns
    for at in np.flatnonzero(np.isfinite(costs)):
        rest = patterns.take(np.arange(len(patterns)) != at)
        change = oracle.code_length(fit.cases, rest) - fit.length
        # A row that only this pattern fits costs more than single precision can show.
        exact = fit.shares[at].max() < 0.9999
        assert (
            costs[at] == pytest.approx(change, rel=1e-3, abs=0.05)
            if exact
            else costs[at] < change + 1
        )
    assert np.isinf(costs).sum() == 1


@seeds
def test_a_pair_gains_what_the_patterns_leave_unexplained(seed):
    fit = some_fit(seed)
    cases, patterns = fit.cases, fit.patterns
    first, second = oracle.slots_of(cases)[:2]
    observed = np.zeros((len(first), len(second)))
    np.add.at(observed, tuple(cases.codes.T[:2]), cases.counts)
    tables = zip(patterns.rows, patterns.tables, strict=True)
    expected = sum(rows * np.outer(table[first], table[second]) for rows, table in tables)
    gain = sum(o * log(o / e) for o, e in zip(observed.flat, expected.flat, strict=True) if o)
    free = (observed.any(axis=0).sum() - 1) * (observed.any(axis=1).sum() - 1)
    assert pair_gains(fit)[0, 1] == pytest.approx(gain - free * log(cases.total) / 2, abs=1e-3)


@seeds
def test_repricing_descends_the_loss_that_it_states(seed):
    fit, rng = some_fit(seed, classes=2), np.random.default_rng(seed)
    cases, prices = (
        fit.cases,
        Prices(fit.cases, fit.patterns, rng.normal(size=(seed, fit.cases.values))),
    )
    sample, count = Sample.of(prices, cases, cases.counts), len(fit.patterns)

    def stated(point):
        patterns = prices.patterns(point, 1.5)
        own, every = (oracle.row_weights(cases, patterns, any_).sum(1) for any_ in (False, True))
        pull = point[count:] @ point[count:] + 0.01 * point[:count] @ point[:count]
        return pull / 2 - cases.counts @ (np.log(own / every) + WHOLE_ROWS * np.log(own))

    one, other, way = rng.normal(size=(3, len(prices.origin))) / 3
    (value, gradient), (other_value, _) = sample.loss(one, 1.5), sample.loss(other, 1.5)
    assert value - other_value == pytest.approx(stated(one) - stated(other), abs=0.01)
    slope = (stated(one + 1e-5 * way) - stated(one - 1e-5 * way)) / 2e-5
    assert gradient @ way == pytest.approx(slope, rel=1e-3, abs=0.01)


@seeds
def test_the_descent_finds_what_shrinking_one_coordinate_at_a_time_finds(seed):
    rng = np.random.default_rng(seed)
    design, wanted, prices = rng.normal(size=(30, 8)), rng.normal(size=30), np.arange(8.0)
    expected = np.zeros(8)
    for at in list(range(8)) * 200:
        pull = design[:, at] @ (wanted - design @ expected + design[:, at] * expected[at])
        expected[at] = np.sign(pull) * max(abs(pull) - prices[at], 0) / (design[:, at] ** 2).sum()

    def squares(point):
        misses = design @ point - wanted
        return misses @ misses / 2, design.T @ misses

    found = minimise(squares, np.zeros(8), prices, 200, 1e-13)
    assert found == pytest.approx(expected, abs=1e-5)
    assert (found == 0).tolist() == (expected == 0).tolist()


@seeds
def test_noise_is_one_pattern_that_names_nothing(seed):
    table, _ = oracle.planted(seed, 100 * 3**seed, values=2 + seed, patterns=1, named=0)
    assert [each.traits for each in learn_patterns(table).patterns] == [()]


def likely_values(result):
    found = [{(t.column, t.state) for t in p.traits if t.share > 0.7} for p in result.patterns]
    return sorted(map(sorted, found))


@seeds
def test_eight_planted_patterns_are_found(seed):
    table, truth = oracle.planted(seed, 2000, 20, 4, patterns=8, named=6)
    assert likely_values(learn_patterns(table)) == sorted(map(sorted, truth))


def test_a_search_on_a_sample_is_fitted_to_every_row(monkeypatch):
    table, truth = oracle.planted(0, 2000)
    whole = learn_patterns(table)
    monkeypatch.setattr(learner, "SEARCHED", 500)
    sampled = learn_patterns(table)
    assert likely_values(sampled) == sorted(map(sorted, truth))
    assert sampled.bits["total"] == pytest.approx(whole.bits["total"], rel=0.002)
    assert "The search began on" in str(sampled)


def test_a_sample_keeps_a_rare_class(monkeypatch):
    codes = oracle.planted(0, 2000)[0].codes
    codes[:, 0] = np.arange(2000) == 7
    monkeypatch.setattr(learner, "SEARCHED", 200)
    result = learn_patterns(oracle.table_of(codes), "c00")
    assert (result.patterns[-1].label, round(result.patterns[-1].rows)) == ("v1", 1)


@pytest.mark.parametrize("searched", [300, 10_000])
def test_independent_pairs_of_columns_are_joined(searched, monkeypatch):
    monkeypatch.setattr(learner, "SEARCHED", searched)
    result = learn_patterns(table := oracle.paired(0, rows=500), test=table)
    assert [slot.columns for slot in result.mixture.slots] == [(at, at + 7) for at in range(7)]
    assert len(result.patterns) == 1
    assert result.bits["encoding"] == pytest.approx(500 * result.test.bits_per_row)


def test_a_search_that_meets_its_limit_says_so(monkeypatch):
    for module in (search, learner):
        monkeypatch.setattr(module, "MOST_PATTERNS", 4)
    table, _ = oracle.planted(0, 2000, 20, 4, patterns=8, named=6)
    assert "stopped at its limit" in str(learn_patterns(table, "c00"))


@pytest.mark.parametrize("target", [None, "c03"])
def test_the_order_of_rows_and_columns_and_the_use_of_counts_change_nothing(target):
    table, _ = oracle.planted(1, rows=300, columns=6, named=4)
    codes, counts = np.unique(table.codes, axis=0, return_counts=True)
    other = evolve(table, columns=table.columns[::-1], codes=codes[:, ::-1], weights=counts * 1.0)
    one, two = (learn_patterns(each, target).mixture for each in (table, other))
    assert one.bits(table.codes) == pytest.approx(two.bits(table.codes[:, ::-1]), abs=1e-9)


def test_a_class_that_needs_two_columns_together_is_learnt():
    codes = np.random.default_rng(0).integers(0, 2, (400, 6))
    codes[:, 0] = codes[:, 1] ^ codes[:, 2]
    table = oracle.table_of(codes)
    assert learn_patterns(table.take(range(200)), "c00", test=table).test.accuracy == 1


@pytest.mark.parametrize(
    "rows", [[["a", "x"]], [["a", "x"], ["b", "x"]], [["a", None], ["b", None]]]
)
def test_the_smallest_tables_are_learnt(rows):
    result = learn_patterns(DataTable.from_rows(["p", "q"], rows))
    assert [round(each.rows) for each in result.patterns] == [len(rows)]
