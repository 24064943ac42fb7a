from fractions import Fraction

import numpy as np
import pytest

from pci_bridge.api.bayes import parse_table
from pci_bridge.api.knowledge import parse_knowledge
from pci_bridge.bayes.table import mark_missing
from pci_bridge.comparison.evaluation import methods
from pci_bridge.comparison.evaluation.folds import Experiment
from pci_bridge.comparison.translation.tree import tree_knowledge
from pci_bridge.factors.queries import row_posteriors
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.learning.chow_liu import chow_liu_parents
from pci_bridge.logic.formulas import Atom
from pci_bridge.maxent.engine import maximise_entropy
from tests.oracles import classifiers as oracle

seeds = pytest.mark.parametrize("seed", range(8))


def split_of(seed):
    """Few enough training rows that the test rows hold unseen values."""
    table = oracle.random_table(seed, rows=24, gaps=0.1)
    return Experiment(table, "c0", np.arange(24) % 2, (), 5, 1.0).split(1)


def test_the_splits_hold_unseen_values():
    assert sum((split_of(seed).test.codes < 0).any() for seed in range(8)) >= 4


@seeds
def test_the_tree_has_the_most_information(seed):
    table = oracle.random_table(seed, columns=6)
    edges = [(child, up) for child, up in chow_liu_parents(table, 0).items() if up is not None]
    total = sum(oracle.information(table, *edge) for edge in edges)
    assert total == pytest.approx(oracle.best_tree_information(table))


@seeds
def test_maximum_entropy_is_the_product_of_its_tables(seed):
    split = split_of(seed)
    parents = chow_liu_parents(split.train, 0)
    expected = [oracle.tree_posterior(split.train, parents, case) for case in split.test.codes]
    assert methods.by_maximum_entropy(split).probabilities == pytest.approx(np.array(expected))


def fitted_posteriors(knowledge, split):
    atoms, factors = maximise_entropy(knowledge).factors()
    rows = split.test.codes[:, [split.test.index(atom.predicate) for atom in atoms]]
    return row_posteriors(factors, atoms.index(Atom("c0")), rows)


@seeds
def test_that_product_is_what_the_fitter_finds(seed):
    split = split_of(seed)
    knowledge = tree_knowledge(split.train, 0, chow_liu_parents(split.train, 0))
    found = methods.by_maximum_entropy(split).probabilities
    assert found == pytest.approx(fitted_posteriors(knowledge, split), abs=1e-10)


@seeds
def test_maximum_entropy_with_no_parents_is_naive_bayes(seed):
    split = split_of(seed)
    fitted = fitted_posteriors(tree_knowledge(split.train, 0, dict.fromkeys([1, 2, 3])), split)
    assert fitted == pytest.approx(methods.by_naive_bayes(split).probabilities, abs=1e-10)


def test_a_table_becomes_exact_conditionals_that_can_be_saved():
    table = parse_table("flu,high fever,same,count\nyes,yes,a,4\nno,no,a,6\nno,?,a,1")
    knowledge = tree_knowledge(mark_missing(table), 0, {1: None, 2: 1})
    assert knowledge.conditionals[0].probability == Fraction(4 + 1, 11 + 2)
    assert parse_knowledge(write_knowledge(knowledge)).conditionals == knowledge.conditionals


def test_probabilities_are_not_smoothed():
    table = parse_table("c,x,y,probability\nt,a,a,0.5\nt,b,b,0.2\nf,a,a,0.1\nf,a,b,0.2")
    model = maximise_entropy(tree_knowledge(table, 0, chow_liu_parents(table, 0)))
    assert model.probability("(c=t | y=b)") == pytest.approx(0.5)
    assert model.probability("(c=f | x=b)") == 0
