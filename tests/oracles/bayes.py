"""Classical inference by enumeration, one world at a time, and models to try it on."""

from itertools import product
from math import prod

import numpy as np

from pci_bridge.bayes.network import Network, Node
from pci_bridge.logic.formulas import And, Atom, Iff, Is, Not, Or


def random_network(random, most_nodes=7):
    """A third of the probabilities are 0, and parents may be listed after their children."""
    nodes = []
    for at in range(random.integers(1, most_nodes + 1)):
        parents = [nodes[each] for each in random.permutation(at)[: random.integers(0, 4)]]
        shape = [*(len(each.states) for each in parents), random.choice([1, 2, 2, 2, 3])]
        table = random.random(shape)
        table[(random.random(shape) < 0.5) & (table < table.max(axis=-1, keepdims=True))] = 0
        table /= table.sum(axis=-1, keepdims=True)
        states = ["a", "b", "c"][: shape[-1]]
        nodes.append(Node(f"v{at}", states, [each.name for each in parents], table))
    return Network([nodes[each] for each in random.permutation(len(nodes))])


def random_formula(random, network, depth):
    if depth == 0:
        node = network.nodes[random.integers(len(network.nodes))]
        return Is(Atom(node.name), str(random.choice(node.states)))
    operands = [random_formula(random, network, random.integers(depth)) for _ in range(3)]
    forms = [Not(operands[0]), And(tuple(operands)), Or(tuple(operands)), Iff(*operands[:2])]
    return forms[random.integers(len(forms))]


def worlds(network):
    """Each world, as the state of each variable, with its probability."""
    nodes = {node.name: node for node in network.nodes}

    def chance(node, world):
        family = (*node.parents, node.name)
        return node.table[tuple(nodes[name].states.index(world[name]) for name in family)]

    every = (dict(zip(nodes, s, strict=True)) for s in product(*(n.states for n in nodes.values())))
    return [(world, prod(chance(node, world) for node in network.nodes)) for world in every]


def holds(formula, world):
    match formula:
        case Is(atom, state):
            return world[atom.predicate] == state
        case Not(operand):
            return not holds(operand, world)
        case And(operands):
            return all(holds(each, world) for each in operands)
        case Or(operands):
            return any(holds(each, world) for each in operands)
        case Iff(left, right):
            return holds(left, world) == holds(right, world)


def probability(weighted, *formulas):
    """P(all of the formulas) = the sum over the worlds in which they hold."""
    return sum(chance for world, chance in weighted if holds(And(formulas), world))


def largest_gap(weighted, first, second, conditions):
    """The greatest |P(a, b | c) - P(a | c) P(b | c)|."""
    gaps = [0.0]
    for states in {tuple(w[n] for n in (first, second, *conditions)) for w, _ in weighted}:
        a, b, *c = map(Is, map(Atom, (first, second, *conditions)), states)
        if total := probability(weighted, *c):
            both, one, other = (probability(weighted, *f, *c) / total for f in ([a, b], [a], [b]))
            gaps.append(abs(both - one * other))
    return float(np.max(gaps))
