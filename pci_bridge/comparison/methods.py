"""Put the same questions to SP, maximum entropy and Bayes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import exp, floor, log10
from typing import TypeAlias

from attrs import evolve, frozen

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.inference import ImpossibleEvidence, condition
from pci_bridge.bayes.network import Network
from pci_bridge.comparison.figures import METHODS, SP_METHODS, Explanation, Figure
from pci_bridge.comparison.models import Models, Posed
from pci_bridge.comparison.reasons import Gaps
from pci_bridge.comparison.results import Answer, Compared
from pci_bridge.comparison.translation.knowledge import distribution_of
from pci_bridge.comparison.translation.rules import in_states
from pci_bridge.logic.formulas import FALSE, Formula, atoms
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.maxent.engine import Model, maximise_entropy
from sp_reasoner.base.errors import Inconsistent, NotConverged, TooLarge
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.views.cells import number

_LISTED = 60
_TOLERANCE = 1e-8
_QUICK_ENTRIES = 20_000  # a linear program over this many takes about a second
_QUICK_GB = 0.02
_TWICE = "counts an occasion twice where a symbol comes in two ways"
_SMOOTHED = "The bounds are widened to hold the table's own share, which smoothing moves."

_Bounds: TypeAlias = tuple[float, float] | None


@frozen
class Effort:
    """`bounds` is None to find them only where that is quick."""

    bounds: bool | None = None
    memory_gb: float = MEMORY_GB


def compare_models(models: Models, effort: Effort, *, strict: bool = True) -> Compared:
    """Every method's answer to every question. If `strict`, inconsistent knowledge raises."""
    maxent = _MaximumEntropy(models, effort, strict)
    answers = [_answer(models, posed, maxent, effort) for posed in models.questions]
    assumptions, listing = models.assumptions(), _listing(models)
    return Compared(models.name, answers, assumptions, listing, models.files, graph=models.graph)


def _answer(models: Models, posed: Posed, maxent: "_MaximumEntropy", effort: Effort) -> Answer:
    figures = dict.fromkeys(METHODS, Figure(note=posed.remark))
    bounds, slot, diagrams, habits, twice = None, None, [], dict(models.habits), False
    if models.knowledge and posed.maxent:
        figures["maxent"], bounds = maxent.answer(posed.maxent)
    if models.network and posed.bayes:
        figures["bayes"] = _bayes(models.network.model, posed.bayes, effort)
    if models.corpus and posed.sp:
        sp = models.corpus.model
        figures |= sp.figures(posed.sp, posed.sample)
        slot, diagrams = sp.slot(posed.sp), sp.diagrams(posed.sp)
        if twice := bool((found := sp.explained(posed.sp.given)) and found.overlaps):
            habits["sp_message"] = _TWICE
    if bounds and models.smoothed:
        figures["maxent"], bounds = _widened(figures, bounds)
    elif bounds and not posed.sample:
        figures |= _marked(figures, bounds, translated=models.derived and not twice)
    figures["sp_message"] = posed.nearest or figures["sp_message"]
    explanations = _weighed(models, posed, figures, maxent, effort)
    reason = Gaps(figures, explanations, slot, habits).reason()
    return Answer(posed.shown, figures, bounds, diagrams, explanations, reason)


def _marked(
    figures: Mapping[str, Figure], bounds: tuple[float, float], translated: bool
) -> dict[str, Figure]:
    """A translation is to blame if SP's own counting of the occasions is outside its bounds."""
    lower, upper = bounds
    outside = {
        method: evolve(each, doubts=("outside_bounds", *each.doubts))
        for method in SP_METHODS
        if (each := figures[method]).value is not None
        and "partial" not in each.doubts
        and not lower - _TOLERANCE <= each.value <= upper + _TOLERANCE
    }
    return {} if translated and "sp_message" in outside else outside


def _widened(figures: Mapping[str, Figure], bounds: tuple[float, float]) -> tuple[Figure, _Bounds]:
    (lower, upper), share, maxent = bounds, figures["sp"].value, figures["maxent"]
    if share is None or lower - _TOLERANCE <= share <= upper + _TOLERANCE:
        return maxent, bounds
    return evolve(maxent, note=f"{maxent.note} {_SMOOTHED}"), (min(lower, share), max(upper, share))


def _weighed(
    models: Models,
    posed: Posed,
    figures: Mapping[str, Figure],
    maxent: "_MaximumEntropy",
    effort: Effort,
) -> list[Explanation]:
    """The explanations with every method's weight, the heaviest first."""
    weights = [dict(each.explanation.weights) for each in posed.accounts]
    for method, query in ("maxent", posed.maxent), ("bayes", posed.bayes):
        events = {at: e for at, a in enumerate(posed.accounts) if (e := getattr(a, method))}
        if events and query and figures[method].value is not None:
            with suppress(TooLarge):
                prior = maxent.distribution if method == "maxent" else None
                if method == "bayes" and models.network:
                    prior = _relevant(models.network.model, query.antecedent, *events.values())
                if prior:
                    found = _probabilities(prior, [*events.values()], query.antecedent, effort)
                    for at, weight in zip(events, found, strict=True):
                        weights[at][method] = weight
    weighed = [
        evolve(each.explanation, weights=own)
        for each, own in zip(posed.accounts, weights, strict=True)
        if any(own.values())
    ]
    return sorted(weighed, key=lambda each: -round(max(each.weights.values()), 12))


def _probabilities(
    prior: Distribution, events: Sequence[Formula], evidence: Formula, effort: Effort
) -> Iterator[float]:
    """P(event and evidence) / P(evidence), which for conjunctions needs just one junction tree."""

    def log_weight(*formulas: Formula) -> float:
        return condition(prior, [*map(in_states, formulas)], effort.memory_gb).calibration.log_z

    whole = log_weight(evidence)
    for event in events:
        try:
            yield 0.0 if event == FALSE else min(1.0, exp(log_weight(evidence, event) - whole))
        except ImpossibleEvidence:
            yield 0.0


@frozen
class _MaximumEntropy:
    """Fits once for all the questions. Where it cannot, the other methods still answer."""

    models: Models
    effort: Effort
    strict: bool

    @cached_property
    def fitted(self) -> Model | str:
        assert self.models.knowledge
        return self.models.fitted or self._fit(self.models.knowledge.model)

    @cached_property
    def distribution(self) -> Distribution | None:
        if isinstance(self.fitted, str) or self.fitted.knowledge.signature.sorts:
            return None
        return distribution_of(self.fitted)

    @cached_property
    def weaker(self) -> Model | str | None:
        return self._fit(self.models.weaker) if self.models.weaker else None

    def _fit(self, knowledge: KnowledgeBase) -> Model | str:
        try:
            return maximise_entropy(knowledge, self.models.semantics, self.effort.memory_gb)
        except (Inconsistent, TooLarge, NotConverged) as error:
            if self.strict and isinstance(error, Inconsistent):
                raise
            return f"Maximum entropy has no figure: {error}."

    def answer(self, query: Query) -> tuple[Figure, _Bounds]:
        if isinstance(self.fitted, str):
            return Figure(note=self.fitted), None
        value = self.fitted.probability(query)
        if value is None:
            return Figure(note="The knowledge base makes the evidence impossible."), None
        bounds, remark = self._bounds(self.fitted, query)
        if bounds and bounds[0] - _TOLERANCE <= value <= bounds[1] + _TOLERANCE:
            bounds = min(bounds[0], value), max(bounds[1], value)  # it is one of the models
        return Figure(value, f"{self._contrast(query, value)} {remark}".strip()), bounds

    def _bounds(self, model: Model, query: Query) -> tuple[_Bounds, str]:
        if self.effort.bounds is False:
            return None, ""
        if self.effort.bounds is None and not _has_quick_bounds(model, query):
            return None, "The bounds would take long to find; --bounds asks for them."
        try:
            return model.bounds(query), ""
        except (TooLarge, NotConverged) as error:
            return None, f"There are no bounds: {error}."

    def _contrast(self, query: Query, value: float) -> str:
        other = self.weaker.probability(query) if isinstance(self.weaker, Model) else None
        if other is None or abs(other - value) <= _TOLERANCE:
            return ""
        digits = max(4, 1 - floor(log10(abs(other - value))))  # enough to show the difference
        return f"From the network's rows alone, maximum entropy gives {number(other, digits)}."


def _has_quick_bounds(model: Model, query: Query) -> bool:
    """The bounds need the whole question in one clique, so its evidence decides their cost."""
    solution = model.solution
    frugal = evolve(solution.problem, memory_gb=_QUICK_GB)  # gives up early on a wide tree
    try:
        return frugal.backend(solution.proofs, [query]).cost <= _QUICK_ENTRIES
    except TooLarge:
        return False


def _relevant(network: Network, *formulas: Formula) -> Distribution:
    return network.ancestral([atom.predicate for atom in atoms(*formulas)]).distribution


def _bayes(network: Network, query: Query, effort: Effort) -> Figure:
    relevant = _relevant(network, query.consequent, query.antecedent)
    try:
        found = condition(relevant, [query.antecedent], effort.memory_gb)
        return Figure(found.probability(query.consequent))
    except ImpossibleEvidence as error:
        return Figure(note=f"Bayes has no figure: {error.problem}.", clash=error)
    except TooLarge as error:
        return Figure(note=f"Bayes has no figure: {error}.")


def _listing(models: Models) -> list[str]:
    conditionals = models.knowledge.model.conditionals if models.knowledge else ()
    rest = len(conditionals) - _LISTED
    return [*map(str, conditionals[:_LISTED]), *[f"… and {rest:,} more"] * (rest > 0)]
