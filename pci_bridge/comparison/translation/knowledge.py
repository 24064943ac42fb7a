"""A propositional knowledge base as a joint distribution, and as a network."""

from collections.abc import Sequence
from contextlib import suppress
from math import isclose

import numpy as np

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.inference import condition
from pci_bridge.bayes.network import Network, Node
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column
from pci_bridge.comparison.translation.network import OCCASIONS
from pci_bridge.comparison.translation.rules import in_states
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.factors.arrays import Floats
from pci_bridge.factors.propagation import Calibration
from pci_bridge.factors.queries import Factor, log_joint
from pci_bridge.logic.formulas import atoms
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase
from pci_bridge.maxent.engine import Model
from sp_reasoner.base.errors import InputError, TooLarge


def fitted_distribution(model: Model) -> Distribution:
    """The fitted model, in the form that a network's questions take."""
    predicates = model.knowledge.signature.predicates
    columns = [Column(each.name, each.values or ("no", "yes")) for each in predicates]
    place = {each.name: at for at, each in enumerate(columns)}
    used, factors = model.factors()
    tables = [
        Factor(tuple(place[used[axis].predicate] for axis in each.scope), each.log_table)
        for each in factors
    ]
    return Distribution(columns, tables, "maximum entropy")


class Fitted:
    """The maximum-entropy model of a knowledge base, as the source of the other two models."""

    def __init__(self, model: Model, memory_gb: float) -> None:
        self.model, self.memory_gb = model, memory_gb
        self.prior = fitted_distribution(model)
        self._calibration: Calibration = condition(self.prior, (), memory_gb).calibration

    def _joint(self, names: Sequence[str]) -> Floats:
        scope = tuple(map(self.prior.index, names))
        return np.exp(log_joint(self._calibration, scope, self.memory_gb))

    def _columns(self, names: Sequence[str]) -> tuple[Column, ...]:
        return tuple(self.prior.variables[self.prior.index(name)] for name in names)

    def worlds(self, names: Sequence[str]) -> Translated[DataTable]:
        """The possible worlds over some variables."""
        joint = self._joint(names)
        table = DataTable(self._columns(names), np.argwhere(joint), joint[joint > 0] * OCCASIONS)
        assumption = "Each world of the maximum-entropy model has its frequency in a million."
        return Translated(table, (assumption,))

    def network(self, names: Sequence[str]) -> Translated[Network]:
        """The network that the conditionals draw, if that satisfies them all; or else the joint."""
        knowledge = self.model.knowledge
        with suppress(InputError, TooLarge):  # the arrows have a cycle, or too many meet
            drawn = self._over(_parents(knowledge))
            if all(self._satisfies(drawn, each) for each in knowledge.conditionals):
                return Translated(
                    drawn,
                    (
                        "Each variable depends only on the premises of its conditionals.",
                        "Maximum entropy fills any row of its table that they leave open.",
                    ),
                )
        assumption = "The conditionals draw no network, so Bayes takes the maximum-entropy model."
        return Translated(self._over({n: names[:at] for at, n in enumerate(names)}), (assumption,))

    def _over(self, parents: dict[str, Sequence[str]]) -> Network:
        nodes = []
        for column in self._columns([*parents]):
            joint = self._joint([*parents[column.name], column.name])
            joint += ~joint.any(axis=-1, keepdims=True)
            table = joint / joint.sum(axis=-1, keepdims=True)
            nodes.append(Node(column.name, column.states, parents[column.name], table))
        return Network(nodes)

    def _satisfies(self, network: Network, rule: Conditional) -> bool:
        found = condition(network.distribution, (), self.memory_gb)
        value = found.probability(in_states(rule.consequent), in_states(rule.antecedent))
        return value is not None and isclose(rule.interval.excess(value), 0, abs_tol=1e-7)


def _parents(knowledge: KnowledgeBase) -> dict[str, Sequence[str]]:
    """An arrow from each premise to its conclusion, unless an earlier one points the other way."""
    parents: dict[str, list[str]] = {each.name: [] for each in knowledge.signature.predicates}
    for rule in knowledge.conditionals:
        if len(concluded := atoms(rule.consequent)) == 1:
            child = concluded[0].predicate
            for name in (each.predicate for each in atoms(rule.antecedent)):
                if name not in (child, *parents[child]) and child not in parents[name]:
                    parents[child].append(name)
    return dict(parents)
