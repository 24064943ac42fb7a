"""Learnt patterns as a corpus, as conditionals and as a network: one distribution, three times."""

from collections.abc import Iterator

import numpy as np

from pci_bridge.bayes.distribution import signature_of
from pci_bridge.bayes.network import Network, Node
from pci_bridge.bayes.variables import Column, require_distinct
from pci_bridge.comparison.translation.rows import symbol
from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.learning.patterns.cases import Flags
from pci_bridge.learning.patterns.mixture import Mixture, Slot
from pci_bridge.logic.formulas import TRUE, Atom, Is, conjunction
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase
from sp_reasoner.corpus import Corpus, Pattern


def mixture_corpus(mixture: Mixture) -> Corpus:
    """Each pattern holds an empty slot for each column, and a slot has a case for each value.

    A case's frequency is that of the patterns which hold its slot, times T.
    """
    frames = [[name] for name in mixture.names]
    cases, names = [], []
    for slot in mixture.slots:
        values = [[symbol(*each) for each in value] for value in mixture.values(slot)]
        stem = symbol("+".join(mixture.columns[at].name for at in slot.columns), "")[:-1]
        for suffix, holders in _sharing(slot).items():
            names.append(name := f"{stem}:{suffix}".replace("#", "♯"))
            frequencies = mixture.frequencies[holders].sum() * slot.tables[..., holders[0]].ravel()
            for value, frequency in zip(values, frequencies.tolist(), strict=True):
                cases.append(Pattern((name, *value, f"#{name}"), frequency))
            for holder in holders:
                frames[holder] += name, f"#{name}"
        names += {each for value in values for each in value}
    require_distinct(names, "symbol")
    whole = zip(frames, mixture.frequencies.tolist(), strict=True)
    return Corpus([*(Pattern((*each, f"#{each[0]}"), count) for each, count in whole), *cases])


def _sharing(slot: Slot) -> dict[str, list[int]]:
    """Patterns that say the same of a column share its slot: `any`, or the first one's number."""
    suffixes, holders = dict[bytes, str](), dict[str, list[int]]()
    for at in range(slot.tables.shape[-1]):
        own = suffixes.setdefault(slot.tables[..., at].round(14).tobytes(), str(at + 1))
        holders.setdefault(own if slot.named[..., at].any() else "any", []).append(at)
    return holders


def _hub(mixture: Mixture) -> Column:
    """The variable whose states are the patterns."""
    name = "pattern"
    while any(each.name == name for each in mixture.columns):
        name += "_"
    return Column(name, mixture.names)


def mixture_network(mixture: Mixture) -> Network:
    """The pattern is a parent of every column, and so is each earlier column of the same slot."""
    hub = _hub(mixture)
    nodes = {-1: Node(hub.name, hub.states, (), mixture.shares)}
    for slot in mixture.slots:
        joint = np.moveaxis(slot.tables, -1, 0)
        for *earlier, at in (slot.columns[:end] for end in range(len(slot.columns), 0, -1)):
            own, parents = mixture.columns[at], [mixture.columns[each].name for each in earlier]
            table = joint / joint.sum(axis=-1, keepdims=True)
            nodes[at] = Node(own.name, own.states, [hub.name, *parents], table)
            joint = joint.sum(axis=-1)
    return Network([nodes[at] for at in sorted(nodes)])


def mixture_knowledge(mixture: Mixture) -> KnowledgeBase:
    """The patterns' shares, what each names, and the values' overall shares.

    Maximum entropy then gives every unnamed value one weight under all patterns: the background.
    Nothing is stated that the rest implies, so rounding cannot make a contradiction.
    """
    hub, shares = _hub(mixture), mixture.shares
    premises = [Is(Atom(hub.name), name) for name in hub.states]
    conditionals = [
        Conditional(premise, TRUE, share)
        for at, (premise, share) in enumerate(zip(premises, shares.tolist(), strict=True))
        if at != shares.argmax()
    ]
    stated, overall = [list[Conditional]() for _ in premises], []
    for slot in mixture.slots:
        values = [conjunction(Is(Atom(n), s) for n, s in value) for value in mixture.values(slot)]
        tables = slot.tables.reshape(len(values), -1)
        named = slot.named.reshape(tables.shape).copy()
        full = np.flatnonzero(named.all(axis=0))
        named[tables[:, full].argmax(axis=0), full] = False
        for value, at in np.argwhere(named):
            stated[at].append(Conditional(values[value], premises[at], tables[value, at]))
        for value in _not_implied(~named, (tables * ~named) @ shares):
            overall.append(Conditional(values[value], TRUE, tables[value] @ shares))
    conditionals += [each for own in stated for each in own] + overall
    return KnowledgeBase(signature_of((hub, *mixture.columns)), conditionals)


def _not_implied(unnamed: Flags, mass: Floats) -> Iterator[int]:
    """Values that some pattern leaves unnamed together have a known sum: one of each group goes."""
    group: Ints = np.arange(len(mass))
    for together in unnamed.T:
        group[np.isin(group, group[together])] = group[together][0]
    implied = {int(np.where(group == each, mass, -1).argmax()) for each in set(group.tolist())}
    return (value for value in range(len(mass)) if value not in implied)
