"""Learnt patterns, back from the corpus, the conditionals or the network that holds them."""

import re
from collections.abc import Sequence
from math import fsum, prod

import numpy as np

from pci_bridge.bayes.network import Network
from pci_bridge.bayes.variables import Column
from pci_bridge.factors.arrays import Scope
from pci_bridge.factors.queries import Factor, calibrate, log_joint
from pci_bridge.learning.patterns.joining import MOST_COMBINATIONS
from pci_bridge.learning.patterns.mixture import Mixture, Slot
from pci_bridge.logic.knowledge import KnowledgeBase
from sp_reasoner.base.errors import InputError
from sp_reasoner.corpus import Corpus, Pattern


def saved_mixture(model: Corpus | KnowledgeBase | Network, memory_gb: float) -> Mixture:
    """The patterns that a model holds. Its numbers may have been edited, but not its shape."""
    match model:
        case Corpus():
            return _from_corpus(model)
        case Network():
            return _from_factors(model.nodes, model.factors, memory_gb)
    return _from_knowledge(model, memory_gb)


def _from_knowledge(knowledge: KnowledgeBase, memory_gb: float) -> Mixture:
    from pci_bridge.comparison.translation.knowledge import fitted_distribution  # slow to import
    from pci_bridge.maxent.engine import maximise_entropy

    predicates = knowledge.signature.predicates
    if any(each.sorts or not each.values for each in predicates):
        raise _misshapen("it has a predicate that is not a column with listed values")
    _hub([Column(each.name, each.values) for each in predicates])  # refuses before the fit
    fitted = fitted_distribution(maximise_entropy(knowledge, memory_gb=memory_gb))
    return _from_factors(fitted.variables, fitted.tables, memory_gb)


def _misshapen(why: str) -> InputError:
    hint = "give a table, or a file that `spr learn patterns --out` wrote"
    return InputError(f"the model is not a list of learnt patterns: {why}", hint)


def _hub(variables: Sequence[Column]) -> int:
    for at, variable in enumerate(variables):
        if re.fullmatch("pattern_*", variable.name):
            return at
    raise _misshapen("it has no variable called 'pattern'")


def _from_factors(variables: Sequence[Column], factors: Sequence[Factor], gb: float) -> Mixture:
    """Columns that share a factor share a slot."""
    hub = _hub(variables)
    others = [at for at in range(len(variables)) if at != hub]
    groups: dict[int, Scope] = {at: (at,) for at in others}
    for factor in factors:
        joined = tuple(sorted({each for at in factor.scope for each in groups.get(at, ())}))
        groups |= dict.fromkeys(joined, joined)
    blanks = [Factor((at,), np.zeros(len(each.states))) for at, each in enumerate(variables)]
    calibration, slots = calibrate([*blanks, *factors], gb), []
    log_shares = log_joint(calibration, (hub,), gb)
    for group in sorted(set(groups.values())):
        if len(group) > 1 and prod(len(variables[at].states) for at in group) > MOST_COMBINATIONS:
            raise _misshapen(f"{variables[group[0]].name!r} is linked to too many columns")
        tables = np.exp(log_joint(calibration, (*group, hub), gb) - np.nan_to_num(log_shares))
        slots.append(Slot(tuple(map(others.index, group)), tables, tables >= 0))
    columns = tuple(Column(variables[at].name, variables[at].states) for at in others)
    return Mixture(columns, variables[hub].states, np.exp(log_shares), tuple(slots))


def _from_corpus(corpus: Corpus) -> Mixture:
    frames, cases = list[Pattern](), dict[str, list[Pattern]]()
    for pattern in corpus.patterns:
        head, *inside = pattern.symbols[:-1] or [""]
        if not inside or pattern.symbols[-1] != f"#{head}":
            raise _misshapen(f"{str(pattern)[:60]!r} is neither a pattern nor a case of a slot")
        is_frame = [f"#{each}" for each in inside[::2]] == inside[1::2]
        (frames if is_frame else cases.setdefault(head, [])).append(pattern)
    held = [frame.symbols[1:-1:2] for frame in frames]
    if len({tuple(name.rpartition(":")[0] for name in names) for names in held}) != 1:
        raise _misshapen("its patterns do not hold the same columns in the same order")
    frequencies = np.array([frame.frequency for frame in frames], float)
    columns, slots = list[Column](), list[Slot]()
    for names in zip(*held, strict=True):
        for name in set(names):
            hosts = frequencies[[each == name for each in names]].sum()
            if hosts > fsum(each.frequency for each in cases.get(name, ())) * (1 + 1e-6):
                raise _misshapen(f"the cases of {name!r} add up to less than its patterns")
        slots.append(_slot([cases[name] for name in names], columns))
    return Mixture(tuple(columns), tuple(f.symbols[0] for f in frames), frequencies, tuple(slots))


def _slot(cases: Sequence[Sequence[Pattern]], columns: list[Column]) -> Slot:
    """The slot in which each pattern has these cases. Its columns are added to `columns`."""
    values = {case: _observations(case) for own in cases for case in own}
    if len({tuple(value) for value in values.values()}) != 1:
        raise _misshapen(f"the cases of {cases[0][0].symbols[0]!r} differ in their columns")
    own = [
        Column(name, dict.fromkeys(value[name] for value in values.values()))
        for name in values[cases[0][0]]
    ]
    tables = np.zeros((*(len(each.states) for each in own), len(cases)))
    for at, listed in enumerate(cases):
        for case in listed:
            tables[*(c.states.index(values[case][c.name]) for c in own), at] = case.frequency
        tables[..., at] /= tables[..., at].sum()
    columns += own
    return Slot(tuple(range(len(columns) - len(own), len(columns))), tables, tables >= 0)


def _observations(case: Pattern) -> dict[str, str]:
    """The state of each column. The slot's name tells which `=` ends a column's name."""
    names, found = case.symbols[0].rpartition(":")[0] + "+", {}
    for text in case.symbols[1:-1]:
        ends = [at for at, sign in enumerate(text) if sign == "="]
        ends = [at for at in ends if names.startswith(text[:at].replace("#", "♯") + "+")]
        if not ends:
            raise _misshapen(f"{text!r} is not a value of the slot {case.symbols[0]!r}")
        names, text = names[ends[0] + 1 :], text.replace("␣", " ")
        found[text[: ends[0]]] = text[ends[0] + 1 :]
    return found
