"""Put the same questions to SP, maximum entropy and Bayes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from math import floor, log10

from attrs import evolve, frozen

from pci_bridge.bayes.inference import ImpossibleEvidence, condition
from pci_bridge.bayes.network import Network
from pci_bridge.comparison.results import METHODS, Answer, Compared, Doubt, Figure
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.logic.knowledge import KnowledgeBase, Query, Semantics
from pci_bridge.maxent.engine import Model, maximise_entropy
from sp_reasoner.api import align
from sp_reasoner.base.errors import Inconsistent, NotConverged, TooLarge
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Corpus
from sp_reasoner.readings.scoring import Coding
from sp_reasoner.results.alignments import Alignments
from sp_reasoner.views.cells import number
from sp_reasoner.views.document import Diagram

_DRAWN = 5
_LISTED = 60
_TOLERANCE = 1e-8
_QUICK_ENTRIES = 20_000  # a linear program over this many takes about a second
_QUICK_GB = 0.02


@frozen
class Posed:
    """A question in each method's terms.

    A method without one gives no figure, and `remark` says why. `nearest` is the `message` coding's
    answer where no pattern holds all the evidence. `sample` says what SP's figures rest on, where
    that makes them estimates.
    """

    shown: Wording
    sp: Wording | None
    maxent: Query | None
    bayes: Query | None
    remark: str = ""
    nearest: Figure | None = None
    sample: str = ""


@frozen
class Models:
    """Three models of one situation, any of which may be absent.

    `exclusive` says that each pattern is a whole case. `weaker` is part of the knowledge base,
    whose answer is noted where it differs. `files` are those that the models were read from.
    """

    name: str
    questions: Sequence[Posed]
    corpus: Translated[Corpus] | None
    knowledge: Translated[KnowledgeBase] | None
    network: Translated[Network] | None
    semantics: Semantics = "aggregating"
    exclusive: bool = False
    weaker: KnowledgeBase | None = None
    files: tuple[str, ...] = ()

    def assumptions(self) -> list[str]:
        """Each assumption once, after the methods that make it."""
        sides = {"SP": self.corpus, "Maximum entropy": self.knowledge, "Bayes": self.network}
        makers: dict[str, list[str]] = {}
        for side, model in sides.items():
            for assumption in model.assumptions if model else ():
                makers.setdefault(assumption, []).append(side)
        return [f"{', '.join(sides)}: {assumption}" for assumption, sides in makers.items()]


@frozen
class Effort:
    """`bounds` is None to find them only where that is quick."""

    bounds: bool | None = None
    memory_gb: float = MEMORY_GB


def compare_models(models: Models, effort: Effort, *, strict: bool = True) -> Compared:
    """Every method's answer to every question. If `strict`, inconsistent knowledge raises."""
    search = cache(partial(_search, models, effort))
    maxent = _MaximumEntropy(models, effort, strict)
    answers = []
    for posed in models.questions:
        figures = dict.fromkeys(METHODS, Figure(note=posed.remark))
        bounds, diagrams = None, []
        if models.knowledge and posed.maxent:
            figures["maxent"], bounds = maxent.answer(posed.maxent)
        if models.network and posed.bayes:
            figures["bayes"] = _bayes(models.network.model, posed.bayes, effort)
        if models.corpus and posed.sp:
            figures |= _sp(search, posed.sp, bounds, posed.sample)
            diagrams = list(_diagrams(search, posed.sp))
            if posed.nearest:
                figures["sp_message"] = posed.nearest
        answers.append(Answer(posed.shown, figures, bounds, diagrams))
    return Compared(models.name, answers, models.assumptions(), _listing(models), models.files)


_Bounds = tuple[float, float] | None
_Search = Callable[[tuple[str, ...], Coding], Alignments]


def _search(models: Models, effort: Effort, given: tuple[str, ...], coding: Coding) -> Alignments:
    assert models.corpus
    return align(
        models.corpus.model,
        *given,
        coding=coding,
        max_rows=1 if models.exclusive else None,
        focus=given if models.exclusive else None,
        top=_DRAWN,
        memory_gb=effort.memory_gb,
    )


def _sp(search: _Search, wording: Wording, bounds: _Bounds, sample: str) -> dict[str, Figure]:
    if not wording.given:
        return {"sp": Figure(note="SP needs evidence: with no New there is nothing to align.")}
    sp61, message = search(wording.given, "sp61"), search(wording.given, "message")
    shares = {
        "sp": (sp61, sp61.symbols),
        "sp_specific": (sp61, sp61.symbols_specific),
        "sp_message": (message, message.symbols_specific),
    }
    return {
        method: _share(found, symbols.get(wording.ask, 0.0), bounds, sample)
        for method, (found, symbols) in shares.items()
    }


def _share(found: Alignments, share: float, bounds: _Bounds, sample: str) -> Figure:
    if not found.symbols:
        return Figure(note=f"No alignment accounts for the evidence. {sample}")
    lower, upper = bounds or (0, 1)
    doubts: dict[Doubt, bool] = {
        "outside_bounds": not lower - _TOLERANCE <= share <= upper + _TOLERANCE,
        "pruned": not found.complete,
        "partial": bool(found.unexplained),
        "sampled": bool(sample),
    }
    return Figure(share, sample, tuple(doubt for doubt, holds in doubts.items() if holds))


def _diagrams(search: _Search, wording: Wording) -> Iterator[Diagram]:
    ranked = search(wording.given, "sp61").alignments if wording.given else []
    for rank, each in enumerate(ranked, 1):
        if each.relative is not None:
            which = "Best alignment" if rank == 1 else f"Alignment {rank}"
            figures = f"CD {each.cd:.2f}, share {number(each.relative)}"
            yield each.diagram(f"{which} of {', '.join(wording.given)}: {figures}")


@frozen
class _MaximumEntropy:
    """Fits once for all the questions. Where it cannot, the other methods still answer."""

    models: Models
    effort: Effort
    strict: bool

    @cached_property
    def fitted(self) -> Model | str:
        assert self.models.knowledge
        return self._fit(self.models.knowledge.model)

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


def _bayes(network: Network, query: Query, effort: Effort) -> Figure:
    relevant = network.ancestral([atom.predicate for atom in query.atoms]).distribution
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
