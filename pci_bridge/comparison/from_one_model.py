"""All three models from one: a corpus, a network or a table."""

import re
from collections.abc import Sequence
from math import inf

import numpy as np
from attrs import evolve

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.evaluation.copies import PRICE, noisy_copy_shares
from pci_bridge.comparison.methods import Models, Posed
from pci_bridge.comparison.results import Figure
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.translation.choices import Choices
from pci_bridge.comparison.translation.network import network_knowledge, network_worlds
from pci_bridge.comparison.translation.rows import row_patterns, symbol
from pci_bridge.comparison.translation.table import Classified
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.factors.formulas import conjuncts
from pci_bridge.formats.evidence import parse_evidence, parse_questions
from pci_bridge.logic.formulas import Is, conjunction
from pci_bridge.logic.knowledge import Query
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus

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
    return Models(
        name,
        questions,
        _patterns(worlds, questions),
        joined or rows,
        Translated(network, ("Inference in the network is exact.", *network.notes)),
        exclusive=True,
        weaker=rows.model if joined else None,
    )


def table_models(
    name: str, table: DataTable, ask: Sequence[str], given: tuple[str, ...], choices: Choices
) -> Models:
    """The rows as patterns, a tree of conditionals, and naive Bayes.

    Unless `choices` names the class, it is the column that the first question asks about.
    """
    target = choices.target or _first_column(ask[0], table)
    classified = Classified.of(table, evolve(choices, target=target))
    network, rows = classified.network(), classified.rows()
    questions = [
        evolve(posed, nearest=_nearest(rows.model, posed))
        for posed in _questions(network.model.distribution, ask, given)
    ]
    if rows.model.cases is not None:
        questions = [_with_sample(each, rows.model, "rows", _ENOUGH_ROWS) for each in questions]
    patterns = _patterns(rows, questions)
    return Models(name, questions, patterns, classified.knowledge(), network, exclusive=True)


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


def _patterns(cases: Translated[DataTable], questions: Sequence[Posed]) -> Translated[Corpus]:
    queries = [posed.bayes for posed in questions if posed.bayes]
    named = {atom.predicate for query in queries for atom in query.atoms}
    unnamed = set(cases.model.names) - named if named else set()
    pooled = ["Cases that differ only outside the questions are pooled, which changes no share."]
    assumptions = (*cases.assumptions, *pooled * bool(unnamed))
    return row_patterns(Translated(cases.model.without(unnamed), assumptions))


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


def _nearest(table: DataTable, posed: Posed) -> Figure | None:
    """Evidence that no row holds, as a noisy copy of one: each change costs a substitution."""
    if not (observations := posed.bayes and _observations(posed.bayes)):
        return None
    asked, *evidence = observations
    given = {each.atom.predicate: each.value for each in evidence}
    if asked.atom.predicate in given or _cases_holding(table, evidence):
        return None
    note = f"SP message reads it as a noisy copy of a row, at {PRICE:g} bits a change."
    return Figure(
        noisy_copy_shares(table, asked.atom.predicate, given)[asked.value], note, ("partial",)
    )
