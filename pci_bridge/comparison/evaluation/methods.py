"""The three methods. Each learns from one table and gives P(class) for every row of another."""

from collections.abc import Callable

from attrs import frozen

from pci_bridge.bayes.naive import fit_node, naive_bayes
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.factors.arrays import Floats
from pci_bridge.factors.queries import row_posteriors
from pci_bridge.learning.chow_liu import chow_liu_parents
from pci_bridge.learning.patterns.learner import learn


@frozen
class Split:
    """Training and test rows, in which -1 is a value that is not observed."""

    train: DataTable
    test: DataTable
    target: int
    memory_gb: float


@frozen(eq=False)
class Prediction:
    """P(class) as (test rows, classes), and the number of patterns if any were learnt."""

    probabilities: Floats
    patterns: int | None = None


def by_patterns(split: Split) -> Prediction:
    mixture = learn(split.train, split.target, memory_gb=split.memory_gb).mixture
    return Prediction(mixture.classify(split.test.codes, split.target), len(mixture.names))


def by_maximum_entropy(split: Split) -> Prediction:
    """The conditionals fix each family's distribution, so their product has the most entropy."""
    train, target, memory_gb = split.train, split.target, split.memory_gb
    nodes = {target: fit_node(train, target, memory_gb=memory_gb)}
    for child, parent in chow_liu_parents(train, target, memory_gb).items():
        parents = [target] if parent is None else [target, parent]
        nodes[child] = fit_node(train, child, parents, memory_gb=memory_gb)
    network = Network([nodes[at] for at in sorted(nodes)])
    return Prediction(row_posteriors(network.factors, target, split.test.codes, memory_gb))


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
    own_table: bool = False
    """Whether it gets its rows as `spr learn patterns` does: finer bins, and gaps as they are."""


METHODS = {
    "sp": Method(
        "SP",
        by_patterns,
        "SP learns a few patterns for each class, and reads a case as a noisy copy of one. A class "
        "gets its patterns' share of the probability.",
        own_table=True,
    ),
    "maxent": Method(
        "maximum entropy",
        by_maximum_entropy,
        "Maximum entropy takes the class prior and (attribute | class, parent), smoothed once, "
        "with parents from a Chow-Liu tree.",
    ),
    "naive_bayes": Method(
        "naive Bayes",
        by_naive_bayes,
        "Naive Bayes takes the attributes to be independent given the class, smoothed once.",
    ),
}
