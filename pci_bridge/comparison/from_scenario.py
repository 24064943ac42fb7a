"""A scenario's three models, at the present values of its counts."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial
from typing import TypeVar

from attrs import evolve

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.comparison.arithmetic import decimal
from pci_bridge.comparison.explanations import Explainer
from pci_bridge.comparison.from_corpus import HABITS, Asked, require_symbols
from pci_bridge.comparison.models import Account, Models, Posed
from pci_bridge.comparison.scenario import Question, Scenario, Template, Wording, fill
from pci_bridge.comparison.sp import Sp
from pci_bridge.comparison.translation.linked import Untranslatable
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.formats.bif import parse_bif
from pci_bridge.formats.evidence import parse_evidence
from pci_bridge.formats.rcl import parse_formula, parse_knowledge
from pci_bridge.logic.formulas import Formula, Not, conjunction, quoted
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.logic.signature import Signature
from sp_reasoner.base.errors import InputError, Place, TooLarge
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.loading import parse_corpus

_Model = TypeVar("_Model")

_NEVER_SEEN = re.compile(r"^.*\s\(0\)[ \t]*(//.*)?$", re.MULTILINE)


def scenario_models(scenario: Scenario, memory_gb: float = MEMORY_GB) -> Models:
    """Fill in the counts, read the three models, and put each question in their terms."""
    values = scenario.values()
    corpus = _read(scenario.corpus, _corpus, values)
    knowledge = _read(scenario.knowledge, parse_knowledge, values, form=str)
    network = _read(scenario.network, partial(parse_bif, memory_gb=memory_gb), values)
    questions = [
        _posed(
            question,
            corpus.model if corpus else None,
            knowledge.model.signature if knowledge else None,
            network.model.distribution if network else None,
        )
        for question in scenario.questions
    ]
    templates = scenario.corpus, scenario.knowledge, scenario.network
    files = tuple(each.text.source for each in templates if each)
    sp = None
    if corpus:
        searched = Sp(corpus.model, memory_gb, empty_slots=scenario.empty_slots)
        sp = Translated(searched, corpus.assumptions)
    return Models(
        scenario.name,
        questions,
        sp,
        knowledge,
        network,
        scenario.semantics,
        habits=HABITS,
        files=files,
    )


def with_explanations(models: Models) -> Models:
    """The corpus's explanations, which the other models know by the symbols that they share."""
    questions = list(models.questions)
    for at, posed in enumerate(questions):
        if models.corpus and posed.sp:
            with suppress(Untranslatable, TooLarge):
                asked = Asked(models.corpus.model, [posed.sp.ask], posed.sp.given, meet=True)
                for explainer in asked.explainers(asked.occasions() or ()):
                    questions[at] = evolve(posed, accounts=_accounts(models, posed, explainer))
    return evolve(models, questions=questions)


def _accounts(models: Models, posed: Posed, explainer: Explainer) -> list[Account]:
    explanations = list(map(explainer.explanation, explainer.keys))
    held = [explainer.symbols(key) - {explainer.wording.ask} for key in explainer.keys]

    def events(query: Query | None, signature: Signature | None) -> list[Formula | None]:
        """Of those that a model cannot tell apart, the first stands for all if SP has no other."""
        if not (query and signature):
            return [None] * len(held)
        shared = {}
        for symbol in sorted(signature.predicates_by_name.keys() & set().union(*held)):
            with suppress(InputError):
                shared[symbol] = parse_formula(Text(quoted(symbol)), signature)
        found = [
            conjunction(
                [query.consequent if each.infers else Not(query.consequent)]
                + [true if symbol in own else Not(true) for symbol, true in shared.items()]
            )
            for each, own in zip(explanations, held, strict=True)
        ]
        rivals = [
            each for each, own in zip(found, explanations, strict=True) if any(own.weights.values())
        ]
        return [
            each if found.index(each) == at and rivals.count(each) < 2 else None
            for at, each in enumerate(found)
        ]

    maxent = events(posed.maxent, models.knowledge.model.signature if models.knowledge else None)
    prior = models.network.model.distribution if models.network else None
    bayes = events(posed.bayes, prior.signature if prior else None)
    written = [Account(each, None, None) for each in explainer.written()]
    return [*map(Account, explanations, maxent, bayes), *written]


def _read(
    template: Template | None,
    parse: Callable[[Text], _Model],
    values: Mapping[str, Fraction],
    form: Callable[[Fraction], object] = decimal,
) -> Translated[_Model] | None:
    if template is None:
        return None
    assumptions = tuple(fill(each, values).content.strip() for each in template.assumptions)
    return Translated(parse(fill(template.text, values, form)), assumptions)


def _corpus(text: Text) -> Corpus:
    """A pattern whose count comes to 0 is not in Old."""
    old = parse_corpus(Text(_NEVER_SEEN.sub("", text.content), text.source))
    return old if isinstance(old, Corpus) else old.corpus


def _posed(
    question: Question,
    corpus: Corpus | None,
    signature: Signature | None,
    network: Distribution | None,
) -> Posed:
    maxent = bayes = None
    if corpus is not None:
        with _blaming(question.place, "sp"):
            require_symbols(question.sp, corpus)
    if signature is not None:
        with _blaming(question.place, "maxent"):
            maxent = _query(question.maxent, lambda text: parse_formula(text, signature))
    if network is not None:
        with _blaming(question.place, "bayes"):
            bayes = _query(question.bayes, lambda text: parse_evidence(text, network))
    return Posed(question.shown, question.sp, maxent, bayes)


def _query(wording: Wording, parse: Callable[[Text], Formula]) -> Query:
    consequent, *evidence = (parse(Text(each)) for each in (wording.ask, *wording.given))
    return Query(consequent, conjunction(evidence))


@contextmanager
def _blaming(place: Place | None, method: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problem = f"in this question's wording for {method}: {error.problem}"
        raise InputError(problem, error.hint, place) from None


def scenario_knowledge(scenario: Scenario) -> Translated[KnowledgeBase]:
    """A scenario's knowledge base, with its questions as the queries."""
    models = scenario_models(evolve(scenario, corpus=None, network=None))
    if models.knowledge is None:
        raise InputError(f"the scenario {scenario.name!r} has no knowledge base", "add [knowledge]")
    queries = [posed.maxent for posed in models.questions if posed.maxent]
    return evolve(models.knowledge, model=evolve(models.knowledge.model, queries=queries))
