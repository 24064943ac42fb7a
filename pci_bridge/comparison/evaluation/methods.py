"""The three methods. Each learns from one table and gives P(class) for every row of another."""

from collections.abc import Callable

import numpy as np
from attrs import frozen

from pci_bridge.bayes.naive import naive_bayes
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.evaluation.copies import Rows
from pci_bridge.comparison.translation.tree import tree_knowledge
from pci_bridge.factors.arrays import Floats
from pci_bridge.factors.queries import row_posteriors
from pci_bridge.learning.chow_liu import chow_liu_parents
from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.knowledge import KnowledgeBase
from pci_bridge.maxent.engine import maximise_entropy


@frozen
class Split:
    """Training rows with no gaps, and test rows in which -1 is a value that training lacks."""

    train: DataTable
    test: DataTable
    target: int
    memory_gb: float


@frozen(eq=False)
class Prediction:
    """P(class) as (test rows, classes), and the price of a substitution if one was tuned."""

    probabilities: Floats
    substitution_bits: float | None = None


def by_alignment(split: Split) -> Prediction:
    rows = Rows.of(split.train, split.target, split.memory_gb)
    price = rows.best_price()
    return Prediction(rows.classify(np.delete(split.test.codes, split.target, 1), price), price)


def by_maximum_entropy(split: Split) -> Prediction:
    parents = chow_liu_parents(split.train, split.target, split.memory_gb)
    knowledge = tree_knowledge(split.train, split.target, parents, split.memory_gb)
    return Prediction(maximum_entropy_posteriors(knowledge, split))


def maximum_entropy_posteriors(knowledge: KnowledgeBase, split: Split) -> Floats:
    """Fit conditionals about the columns, and condition the model on each test row."""
    atoms, factors = maximise_entropy(knowledge, memory_gb=split.memory_gb).factors()
    rows = split.test.codes[:, [split.test.index(atom.predicate) for atom in atoms]]
    target = atoms.index(Atom(split.test.names[split.target]))
    return row_posteriors(factors, target, rows, split.memory_gb)


def by_naive_bayes(split: Split) -> Prediction:
    target = split.train.names[split.target]
    network = naive_bayes(split.train, target, prior_smoothing=1, memory_gb=split.memory_gb)
    rows = split.test.codes
    return Prediction(row_posteriors(network.factors, split.target, rows, split.memory_gb))


@frozen
class Method:
    title: str
    predict: Callable[[Split], Prediction]
    summary: str


METHODS = {
    "sp": Method(
        "SP",
        by_alignment,
        "SP reads a case as a noisy copy of a training row, under the message coding. A class gets "
        "its rows' share of the probability, smoothed once.",
    ),
    "maxent": Method(
        "maximum entropy",
        by_maximum_entropy,
        "Maximum entropy fits the class prior and (attribute | class, parent), smoothed once, with "
        "parents from a Chow-Liu tree.",
    ),
    "naive_bayes": Method(
        "naive Bayes",
        by_naive_bayes,
        "Naive Bayes takes the attributes to be independent given the class, smoothed once.",
    ),
}
