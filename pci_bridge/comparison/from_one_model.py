"""All three models from one: a network, a table or a knowledge base."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, partial

from attrs import evolve

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.cases import Cases
from pci_bridge.comparison.figures import SP_METHODS
from pci_bridge.comparison.models import UNTOLD, Models
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.translation.choices import Choices
from pci_bridge.comparison.translation.knowledge import Fitted
from pci_bridge.comparison.translation.network import network_knowledge, network_worlds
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
    sampled = "sampled worlds" * (worlds.model.weights is None)
    cases = Cases(worlds, questions, choices.memory_gb, sampled)
    return Models(
        name,
        cases.posed(),
        cases.sp,
        joined or rows,
        Translated(network, ("Inference in the network is exact.", *network.notes)),
        derived=True,
        weaker=rows.model if joined else None,
        habits=dict.fromkeys(SP_METHODS, f"counts {sampled or 'worlds'}") | {"maxent": UNTOLD},
    )


def table_models(
    name: str, table: DataTable, ask: Sequence[str], given: tuple[str, ...], choices: Choices
) -> Models:
    """The rows as patterns, a tree of conditionals, and naive Bayes.

    Unless `choices` names the class, it is the column that the first question asks about.
    """
    target = choices.target or _first_column(ask[0], table)
    classified = Classified.of(table, evolve(choices, target=target), [*ask, *given])
    network, counted = classified.network(), classified.table.cases is not None
    questions = _questions(network.model.distribution, ask, given)
    mixture = cache(partial(_learnt, classified)) if counted else None
    rows = classified.rows()
    cases = Cases(rows, questions, choices.memory_gb, "rows" * counted, _ENOUGH_ROWS, mixture)
    return Models(
        name,
        cases.posed(),
        cases.sp,
        classified.knowledge(),
        network,
        derived=True,
        smoothed=counted,
        habits=_table_habits(questions.values(), classified.target, counted),
    )


def _first_column(question: str, table: DataTable) -> str:
    variable = question.partition("=")[0].strip()
    candidates = [question, variable, *re.findall(r"[\w.-]+", question)]
    return next((each for each in candidates if each in table.names), variable)


def _learnt(classified: Classified) -> Mixture:
    from pci_bridge.learning.patterns.learner import learn

    table = classified.table
    return learn(table, table.index(classified.target), memory_gb=classified.memory_gb).mixture


def _table_habits(questions: Iterable[Query], target: str, smoothed: bool) -> dict[str, str]:
    """With one column beside the class, only smoothing can part the methods."""
    others = max(len({atom.predicate for atom in each.atoms} - {target}) for each in questions)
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
    names = list({atom.predicate: None for each in questions.values() for atom in each.atoms})
    cases = Cases(fitted.worlds(names), questions, choices.memory_gb)
    booleans = {each.name for each in knowledge.signature.predicates if not each.values}
    return Models(
        name,
        [evolve(each, maxent=_stated(questions[each.shown], booleans)) for each in cases.posed()],
        cases.sp,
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


def _questions(
    model: Distribution, ask: Sequence[str], given: tuple[str, ...]
) -> dict[Wording, Query]:
    evidence = [parse_evidence(Text(each, "<given>"), model) for each in given]
    return {
        Wording(name, given): Query(
            query.consequent, conjunction([*evidence, *conjuncts(query.antecedent)])
        )
        for text in ask
        for name, query in parse_questions(Text(text, "<ask>"), model).items()
    }
