"""Every marginal of a network whose one junction tree is large, from several small ones.

A variable's posterior depends only on its own ancestors and the evidence's: the other tables sum
to 1. Each variable is an ancestor of some childless one, so the parts are made for groups of those.
"""

from collections.abc import Collection, Sequence
from math import inf
from typing import TypeAlias

from attrs import frozen

from pci_bridge.bayes.distribution import ENTRIES_PER_VARIABLE, Distribution, joint_distribution
from pci_bridge.bayes.inference import Conditioned, condition, observed_states
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.factors.elimination import TooWide, plan_cliques
from pci_bridge.logic.formulas import Formula, atoms

Marginals: TypeAlias = dict[str, dict[str, float]]
_ENTRIES_BESIDE_A_QUERY = 10**8
"""A query waits for the other marginals only if they cost less than this."""


@frozen
class Cover:
    """Sets of nodes that hold their own ancestors, and the time that they take, in entries."""

    parts: Sequence[Collection[int]]
    cost: float


def posterior(
    model: Network | DataTable,
    prior: Distribution,
    evidence: Sequence[Formula],
    needed: Sequence[str],
    memory_gb: float,
) -> tuple[Conditioned, Marginals]:
    """A part that holds the `needed` variables, and the marginals.

    Those are all there, unless some variables are needed and the whole model is too large.
    """
    try:
        if isinstance(model, DataTable) or prior.compiled(memory_gb):
            found = condition(prior, evidence, memory_gb)
            return found, found.marginals()
        covering = cover(model, evidence, memory_gb)
        if not needed or covering.cost <= _ENTRIES_BESIDE_A_QUERY:
            return _part_by_part(model, covering, evidence, needed, memory_gb)
    except TooWide:
        if not needed:
            raise
    found = condition_part(model, evidence, needed, memory_gb)
    return found, found.marginals()


def _part_by_part(
    network: Network,
    covering: Cover,
    evidence: Sequence[Formula],
    needed: Sequence[str],
    memory_gb: float,
) -> tuple[Conditioned, Marginals]:
    *others, last = map(network.part, covering.parts)
    marginals: Marginals = {node.name: {} for node in network.nodes}
    while others:  # one tree is in memory at a time
        marginals |= condition(others.pop(0).distribution, evidence, memory_gb).marginals()
    found = condition(last.distribution, evidence, memory_gb)
    marginals |= found.marginals()
    if not found.prior.positions.keys() >= set(needed):
        found = condition_part(network, evidence, needed, memory_gb)
    return found, marginals


def condition_part(
    model: Network | DataTable, evidence: Sequence[Formula], names: Sequence[str], memory_gb: float
) -> Conditioned:
    """Condition only the part of a model that these variables and the evidence depend on."""
    names = [*names, *(atom.predicate for atom in atoms(*evidence))]
    part = model.ancestral(names) if isinstance(model, Network) else model.only(names)
    return condition(distribution_of(part, memory_gb), evidence, memory_gb)


def distribution_of(model: Network | DataTable, memory_gb: float) -> Distribution:
    return (
        model.distribution if isinstance(model, Network) else joint_distribution(model, memory_gb)
    )


def cover(network: Network, evidence: Sequence[Formula], memory_gb: float) -> Cover:
    """Parts that hold every node between them. A group is halved while that saves time.

    The cost is infinite if some part passes the budget.
    """
    families, observed = network.families, observed_states(network.distribution, evidence)
    core = network.ancestors(network.index(atom.predicate) for atom in atoms(*evidence))

    def one_part(nodes: Collection[int]) -> Cover:
        number = {node: at for at, node in enumerate(sorted(nodes))}
        sizes = [len(network.nodes[node].states) for node in number]
        scopes = [tuple(number[v] for v in families[node] if v not in observed) for node in number]
        try:
            entries = plan_cliques(sizes, scopes, memory_gb).entries
        except TooWide:
            return Cover([nodes], inf)
        return Cover([nodes], entries + ENTRIES_PER_VARIABLE * len(nodes))

    def best(sinks: Sequence[int]) -> Cover:
        nodes = core | network.ancestors(sinks)
        whole = one_part(nodes)
        if len(sinks) < 2 or whole.cost <= max(
            2 * least.cost, 2 * ENTRIES_PER_VARIABLE * len(nodes)
        ):
            return whole
        first = best(sinks[: len(sinks) // 2])
        if first.cost >= whole.cost:
            return whole if whole.cost < inf else Cover([*first.parts, nodes], inf)
        second = best(sinks[len(sinks) // 2 :])
        halves = Cover([*first.parts, *second.parts], first.cost + second.cost)
        return halves if halves.cost <= whole.cost else whole

    if (least := one_part(core)).cost == inf:
        return least
    parents = {parent for family in families for parent in family[:-1]}
    sinks = [node for node in range(len(families)) if node not in parents and node not in core]
    return best(sorted(sinks, key=families.__getitem__))
