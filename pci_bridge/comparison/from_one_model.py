"""All three models from one: a network, a table or a knowledge base."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from math import inf

import numpy as np
from attrs import evolve

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.figures import SP_METHODS, Explanation, Figure
from pci_bridge.comparison.models import UNTOLD, Account, Models, Posed
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.sp import Sp
from pci_bridge.comparison.translation.choices import Choices
from pci_bridge.comparison.translation.knowledge import Fitted
from pci_bridge.comparison.translation.network import network_knowledge, network_worlds
from pci_bridge.comparison.translation.rows import row_patterns, symbol
from pci_bridge.comparison.translation.rules import with_leaves
from pci_bridge.comparison.translation.table import Classified
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.factors.formulas import conjuncts
from pci_bridge.formats.evidence import parse_evidence, parse_questions
from pci_bridge.learning.patterns.mixture import Mixture
from pci_bridge.logic.formulas import Formula, Is, Leaf, Not, conjunction
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.maxent.engine import maximise_entropy
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text

_FEW_STATES = 100
_ENOUGH_ROWS = 30
"""The share of fewer rows than this is marked as an estimate."""


def network_models(
    name: str, network: Network, ask: Sequence[str], given: tuple[str, ...], choices: Choices
) -> Models:
    """The network as it is, its rows as conditionals, and its worlds as patterns."""
    questions = _questions(network.distribution, ask, given)
    rows = network_knowledge(network, False, choices.memory_gb)
    joined = choices.parent_joints and network_knowledge(network, True, choices.memory_gb)
    worlds = network_worlds(network, choices.worlds, choices.seed, choices.memory_gb)
    if worlds.model.weights is None:
        questions = [_with_sample(each, worlds.model, "sampled worlds") for each in questions]
    sp = _patterns(worlds, questions, choices)
    counts = "counts a sample of worlds" if worlds.model.weights is None else "counts the worlds"
    return Models(
        name,
        [_explained(each, sp.model, worlds.model) for each in questions],
        sp,
        joined or rows,
        Translated(network, ("Inference in the network is exact.", *network.notes)),
        derived=True,
        habits=dict.fromkeys(SP_METHODS, counts) | {"maxent": UNTOLD},
        weaker=rows.model if joined else None,
    )


def table_models(
    name: str, table: DataTable, ask: Sequence[str], given: tuple[str, ...], choices: Choices
) -> Models:
    """The rows as patterns, a tree of conditionals, and naive Bayes.

    Unless `choices` names the class, it is the column that the first question asks about.
    """
    target = choices.target or _first_column(ask[0], table)
    classified = Classified.of(table, evolve(choices, target=target), [*ask, *given])
    network, rows = classified.network(), classified.rows()
    mixture = cache(partial(_learnt, classified))
    questions = [
        evolve(posed, nearest=_nearest(rows.model, posed, mixture))
        for posed in _questions(network.model.distribution, ask, given)
    ]
    if rows.model.cases is not None:
        questions = [_with_sample(each, rows.model, "rows", _ENOUGH_ROWS) for each in questions]
    sp, smoothed = _patterns(rows, questions, choices), rows.model.cases is not None
    return Models(
        name,
        [_explained(each, sp.model, rows.model) for each in questions],
        sp,
        classified.knowledge(),
        network,
        derived=True,
        smoothed=smoothed,
        habits=_table_habits(questions, classified.target, smoothed),
    )


def _table_habits(questions: Sequence[Posed], target: str, smoothed: bool) -> dict[str, str]:
    """With one column beside the class, only smoothing can part the methods."""
    others = max(len({a.predicate for a in p.bayes.atoms} - {target}) for p in questions if p.bayes)
    habits = dict.fromkeys(SP_METHODS, "counts the rows that hold the evidence")
    if others < 2:
        return habits | dict.fromkeys(("maxent", "bayes") * smoothed, "adds 1 to every count")
    return habits | {
        "maxent": f"knows each column only beside {target} and one other",
        "bayes": f"takes the columns to be independent given {target}",
    }


def knowledge_models(
    name: str,
    knowledge: KnowledgeBase,
    ask: Sequence[str],
    given: tuple[str, ...],
    choices: Choices,
) -> Models:
    """The conditionals as they are, the network that they draw, and their model's worlds."""
    if knowledge.signature.sorts:
        hint = "ask it with spr maxent, or write the other two models in a scenario"
        raise InputError("a relational knowledge base has no translation into patterns", hint)
    fitted = Fitted(maximise_entropy(knowledge, memory_gb=choices.memory_gb), choices.memory_gb)
    questions = _questions(fitted.prior, ask, given)
    named = (atom.predicate for each in questions if each.bayes for atom in each.bayes.atoms)
    worlds = fitted.worlds(names := list(dict.fromkeys(named)))
    sp = _patterns(worlds, questions, choices)
    booleans = {each.name for each in knowledge.signature.predicates if not each.values}
    questions = [_explained(each, sp.model, worlds.model) for each in questions]
    return Models(
        name,
        [evolve(each, maxent=each.maxent and _stated(each.maxent, booleans)) for each in questions],
        sp,
        Translated(knowledge),
        fitted.network(names),
        fitted=fitted.model,
        habits=dict.fromkeys(SP_METHODS, "counts the worlds of maximum entropy")
        | {"bayes": "takes variables that no conditional joins to be independent"},
    )


def _stated(query: Query, booleans: set[str]) -> Query:
    """A query about the states yes and no, as one about Boolean variables."""

    def plain(leaf: Leaf) -> Formula:
        if isinstance(leaf, Is) and leaf.atom.predicate in booleans:
            return leaf.atom if leaf.value == "yes" else Not(leaf.atom)
        return leaf

    return Query(with_leaves(query.consequent, plain), with_leaves(query.antecedent, plain))


def _explained(posed: Posed, sp: Sp, table: DataTable) -> Posed:
    """An explanation is a case: the evidence, with one state of the variable that is asked."""
    if not (posed.sp and posed.bayes and isinstance(asked := posed.bayes.consequent, Is)):
        return posed
    accounts = []
    for state in table.columns[table.index(asked.atom.predicate)].states:
        case = Wording(symbol(asked.atom.predicate, state), posed.sp.given)
        shares = {
            m: each.value for m, each in sp.figures(case, "").items() if each.value is not None
        }
        pattern, event = " ".join((case.ask, *case.given)), Is(asked.atom, state)
        accounts.append(
            Account(Explanation((pattern,), state == asked.value, shares), event, event)
        )
    return evolve(posed, accounts=accounts if len(accounts) <= _FEW_STATES else ())


def _first_column(question: str, table: DataTable) -> str:
    variable = question.partition("=")[0].strip()
    candidates = [question, variable, *re.findall(r"[\w.-]+", question)]
    return next((each for each in candidates if each in table.names), variable)


def _questions(model: Distribution, ask: Sequence[str], given: tuple[str, ...]) -> list[Posed]:
    evidence = [parse_evidence(Text(each, "<given>"), model) for each in given]
    return [
        _posed(
            Wording(name, given),
            Query(query.consequent, conjunction([*evidence, *conjuncts(query.antecedent)])),
        )
        for text in ask
        for name, query in parse_questions(Text(text, "<ask>"), model).items()
    ]


def _observations(query: Query) -> list[Is] | None:
    """What is asked and then the evidence, if each is the state of one variable."""
    parts = [query.consequent, *dict.fromkeys(conjuncts(query.antecedent))]
    observations = [each for each in parts if isinstance(each, Is)]
    return observations if len(observations) == len(parts) else None


def _posed(shown: Wording, query: Query) -> Posed:
    if observations := _observations(query):
        asked, *evidence = (symbol(each.atom.predicate, each.value) for each in observations)
        return Posed(shown, Wording(asked, tuple(evidence)), query, query)
    return Posed(shown, None, query, query, "SP takes observations, VAR=STATE, and not formulas.")


def _patterns(
    cases: Translated[DataTable], questions: Sequence[Posed], choices: Choices
) -> Translated[Sp]:
    queries = [posed.bayes for posed in questions if posed.bayes]
    named = {atom.predicate for query in queries for atom in query.atoms}
    unnamed = set(cases.model.names) - named if named else set()
    pooled = ["Cases that differ only outside the questions are pooled, which changes no share."]
    assumptions = (*cases.assumptions, *pooled * bool(unnamed))
    rows = row_patterns(Translated(cases.model.without(unnamed), assumptions))
    return Translated(Sp(rows.model, choices.memory_gb, whole_rows=True), rows.assumptions)


def _cases_holding(table: DataTable, evidence: Sequence[Is]) -> float:
    holds = np.ones(len(table), bool)
    for each in evidence:
        at = table.index(each.atom.predicate)
        holds &= table.codes[:, at] == table.columns[at].states.index(each.value)
    return float(holds.sum() if table.weights is None else table.weights[holds].sum())


def _with_sample(posed: Posed, table: DataTable, kind: str, enough: float = inf) -> Posed:
    """Say how many cases hold the evidence, unless they are `enough`."""
    if not (observations := posed.bayes and _observations(posed.bayes)):
        return posed
    count = _cases_holding(table, observations[1:])
    if count >= enough:
        return posed
    return evolve(
        posed, sample=f"The evidence is in {count:,.12g} of the {table.cases:,.12g} {kind}."
    )


def _nearest(table: DataTable, posed: Posed, mixture: Callable[[], Mixture]) -> Figure | None:
    """Evidence that no row holds, as a noisy copy of a pattern that is learnt from the rows."""
    if table.cases is None or not (observations := posed.bayes and _observations(posed.bayes)):
        return None
    asked, *evidence = observations
    given = {each.atom.predicate: each.value for each in evidence}
    if (
        asked.atom.predicate in given
        or len(given) < len(evidence)
        or _cases_holding(table, evidence)
    ):
        return None
    note = "SP message reads it as a noisy copy of a pattern that spr learn patterns finds."
    return Figure(mixture().ask(asked.atom.predicate, given)[asked.value], note, ("partial",))


def _learnt(classified: Classified) -> Mixture:
    from pci_bridge.learning.patterns.learner import learn

    table = classified.table
    return learn(table, table.index(classified.target), memory_gb=classified.memory_gb).mixture
