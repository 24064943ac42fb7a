"""The worlds of a network, listed or sampled. A world is a row with each node's state."""

import numpy as np

from pci_bridge.bayes.network import Network
from pci_bridge.factors.arrays import Floats, Ints


def _rows(network: Network, at: int, worlds: Ints) -> Floats:
    """P(node | its parents in each world), as (worlds, states)."""
    node = network.nodes[at]
    rows = node.table[tuple(worlds[:, parent] for parent in network.family(node)[:-1])]
    return np.broadcast_to(rows, (len(worlds), len(node.states)))


def list_worlds(network: Network, limit: int) -> tuple[Ints, Floats] | None:
    """Every possible world and its probability, or None if there are more than `limit`."""
    worlds, probabilities = np.zeros((1, len(network.nodes)), np.intp), np.ones(1)
    for at in network.order:
        rows = _rows(network, at, worlds)
        if np.count_nonzero(rows) > limit:  # every row has a possible state, so none dies out
            return None
        extended, states = rows.nonzero()
        worlds, probabilities = worlds[extended], probabilities[extended] * rows[extended, states]
        worlds[:, at] = states
    return worlds, probabilities


def sample_worlds(network: Network, count: int, random: np.random.Generator) -> Ints:
    """Independent draws, each node given its parents."""
    worlds = np.zeros((count, len(network.nodes)), np.intp)
    for at in network.order:
        cumulative = _rows(network, at, worlds).cumsum(axis=1)
        worlds[:, at] = (cumulative <= random.random((count, 1)) * cumulative[:, -1:]).sum(axis=1)
    return worlds
