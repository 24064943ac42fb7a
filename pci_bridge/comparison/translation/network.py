"""A Bayesian network as conditionals, and as a table of its worlds."""

from collections.abc import Iterator, Sequence

import numpy as np

from pci_bridge.bayes.inference import family_marginals
from pci_bridge.bayes.network import Network, Node
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column
from pci_bridge.bayes.worlds import list_worlds, sample_worlds
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.formulas import TRUE, Atom, Formula, Is, conjunction
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase
from sp_reasoner.base.limits import require_memory

OCCASIONS = 1_000_000
"""A listed world has its frequency in this many."""
_BYTES_PER_CELL = 40


def network_knowledge(
    network: Network, parent_joints: bool, memory_gb: float
) -> Translated[KnowledgeBase]:
    """The network's rows as conditionals, without those whose parents are impossible.

    With the joint distribution of each node's parents, the network is the maximum-entropy model:
    H ≤ Σ H(node | parents), which the rows and joints fix, with equality for the network alone.
    """
    conditionals: list[Conditional] = []
    impossible, joined = 0, set()
    for node, family in zip(network.nodes, family_marginals(network, memory_gb), strict=True):
        parents = [network.nodes[each] for each in network.family(node)[:-1]]
        joint, premises = family.sum(axis=-1).ravel(), list(_combinations(parents))
        states = list(_combinations([node]))
        rows = node.table.reshape(-1, len(states))
        impossible += int(np.count_nonzero(joint == 0))
        for row in np.flatnonzero(joint):
            conditionals += _distribution(states, premises[row], rows[row])
        if parent_joints and len(parents) > 1 and frozenset(node.parents) not in joined:
            joined.add(frozenset(node.parents))
            conditionals += _distribution(premises, TRUE, joint)
    assumptions = (
        "Each row of the network's tables is a conditional."
        + f" The {impossible:,} whose parents are impossible are left out." * bool(impossible),
        "Each set of parents has its joint distribution, which restores the independences."
        if parent_joints
        else "The rows do not say what is independent; --parent-joints adds that.",
    )
    return Translated(KnowledgeBase(network.distribution.signature, conditionals), assumptions)


def _combinations(nodes: Sequence[Node]) -> Iterator[Formula]:
    for states in np.ndindex(*(len(node.states) for node in nodes)):
        pairs = zip(nodes, states, strict=True)
        yield conjunction(Is(Atom(node.name), node.states[state]) for node, state in pairs)


def _distribution(
    outcomes: Sequence[Formula], premise: Formula, probabilities: Floats
) -> list[Conditional]:
    """The likeliest outcome takes what is left, so that rounding cannot make a contradiction."""
    likeliest = probabilities.argmax()
    return [
        Conditional(outcome, premise, probability)
        for at, (outcome, probability) in enumerate(zip(outcomes, probabilities, strict=True))
        if at != likeliest
    ]


def network_worlds(
    network: Network, worlds: int, seed: int, memory_gb: float
) -> Translated[DataTable]:
    """Each possible world if there are at most `worlds`, and otherwise a sample of that size."""
    require_memory(_BYTES_PER_CELL * worlds * len(network.nodes), memory_gb, f"{worlds:,} worlds")
    columns = tuple(Column(node.name, node.states) for node in network.nodes)
    if listed := list_worlds(network, worlds):
        codes, probabilities = listed
        assumption = f"Each of the {len(codes):,} possible worlds has its frequency in a million."
        return Translated(DataTable(columns, codes, probabilities * OCCASIONS), (assumption,))
    sample = sample_worlds(network, worlds, np.random.default_rng(seed))
    assumption = (
        f"The worlds are too many to list, so this is a sample of {worlds:,} (seed {seed}), "
        "and its figures are estimates."
    )
    return Translated(DataTable(columns, sample), (assumption,))
