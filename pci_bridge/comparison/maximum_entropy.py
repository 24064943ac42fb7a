"""Maximum entropy's side of a comparison: one fit, and each question's figure and bounds."""

from contextlib import suppress
from functools import cached_property
from math import floor, log10

from attrs import evolve, frozen

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.inference import Conditioned, condition
from pci_bridge.comparison.figures import Bounds, Figure
from pci_bridge.comparison.models import Effort, Models
from pci_bridge.comparison.translation.knowledge import fitted_distribution
from pci_bridge.comparison.translation.rules import in_states
from pci_bridge.logic.formulas import Formula
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.maxent.engine import Model, maximise_entropy
from sp_reasoner.base.errors import Inconsistent, NotConverged, TooLarge
from sp_reasoner.views.cells import number

TOLERANCE = 1e-8
_QUICK_ENTRIES = 20_000  # a linear program over this many takes about a second
_QUICK_GB = 0.02


@frozen
class MaximumEntropy:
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
        return fitted_distribution(self.fitted)

    @cached_property
    def weaker(self) -> Model | str | None:
        return self._fit(self.models.weaker) if self.models.weaker else None

    def given(self, evidence: Formula) -> Conditioned | None:
        """The model given some evidence that is possible, for weighing many events."""
        with suppress(TooLarge):
            if self.distribution:
                return condition(self.distribution, [in_states(evidence)], self.effort.memory_gb)
        return None

    def _fit(self, knowledge: KnowledgeBase) -> Model | str:
        try:
            return maximise_entropy(knowledge, self.models.semantics, self.effort.memory_gb)
        except (Inconsistent, TooLarge, NotConverged) as error:
            if self.strict and isinstance(error, Inconsistent):
                raise
            return f"Maximum entropy has no figure: {error}."

    def answer(self, query: Query) -> tuple[Figure, Bounds]:
        if isinstance(self.fitted, str):
            return Figure(note=self.fitted), None
        value = self.fitted.probability(query)
        if value is None:
            return Figure(note="The knowledge base makes the evidence impossible."), None
        bounds, remark = self._bounds(self.fitted, query)
        if bounds and bounds[0] - TOLERANCE <= value <= bounds[1] + TOLERANCE:
            bounds = min(bounds[0], value), max(bounds[1], value)  # it is one of the models
        return Figure(value, f"{self._contrast(query, value)} {remark}".strip()), bounds

    def _bounds(self, model: Model, query: Query) -> tuple[Bounds, str]:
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
        if other is None or abs(other - value) <= TOLERANCE:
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
