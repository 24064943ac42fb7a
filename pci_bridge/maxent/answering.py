"""Put queries to a model, under each semantics that has one."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from attrs import evolve, frozen

from pci_bridge.logic.classes import Values, equal_classes, equal_groups
from pci_bridge.logic.grounding import Part, split
from pci_bridge.logic.knowledge import KnowledgeBase, Query, Semantics
from pci_bridge.maxent.backends.backend import Method
from pci_bridge.maxent.consistency.conflict import Conflicting, cheap_conflict
from pci_bridge.maxent.engine import Model
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import Inconsistent, NotConverged, TooLarge
from sp_reasoner.base.limits import MEMORY_GB

Failure: TypeAlias = Inconsistent | TooLarge | NotConverged


@frozen
class ClassAnswer:
    """`size` instances of an open query, which all have the same probability.

    Under evidence about individuals, `query` is one of them.
    """

    query: Query
    size: int
    probability: float | None
    lower: float | None = None
    upper: float | None = None
    standard_error: float | None = None


@frozen
class Answer:
    """`probability` is None where the premise is impossible. An open query's is aggregated."""

    query: str
    semantics: Semantics
    probability: float | None
    method: Method
    lower: float | None = None
    upper: float | None = None
    classes: tuple[ClassAnswer, ...] = ()
    standard_error: float | None = None
    tolerance: float = 0.0
    """About how far rounding may have moved an exact answer."""


def answer(model: Model, query: Query, text: str, with_bounds: bool) -> Answer:
    """The probability of a query and, if it is open, of its classes."""
    asked, rest = model.assuming(query)
    parts = asked.parts(rest)
    (probability, error), *estimates = asked.estimates(parts)
    lower, upper = _interval(model, query, probability) if with_bounds else (None, None)
    classes: tuple[ClassAnswer, ...] = ()
    if query.variables:
        values = [
            (value, *(_interval(asked, part.instance, value) if with_bounds else (None, None)), own)
            for part, (value, own) in zip(parts, estimates, strict=True)
        ]
        classes = tuple(_classes(asked, rest, parts, values))
    figures = probability, model.method, lower, upper, classes, error, model.tolerance
    return Answer(text, model.semantics, *figures)


def _classes(
    model: Model, query: Query, parts: Sequence[Part[Query]], values: Sequence[Values]
) -> Iterator[ClassAnswer]:
    if model.singles_out:
        for group in equal_groups(values):
            size = sum(parts[at].size for at in group)
            yield ClassAnswer(parts[group[0]].instance, size, *values[group[0]])
    else:
        for each in equal_classes(query, model.knowledge.signature, parts, values):
            yield ClassAnswer(each.query, each.size, *each.values)


def _interval(
    model: Model, query: Query, probability: float | None
) -> tuple[float, float] | tuple[None, None]:
    """The fitted model is one of the models, so rounding must not leave it outside."""
    if probability is None or (interval := model.bounds(query)) is None:
        return None, None
    lower, upper = interval
    if not lower - 1e-6 <= probability <= upper + 1e-6:
        problem = f"not converged: the bounds of {query} are lost in rounding error"
        raise NotConverged(problem, "ask without --bounds", query.place)
    return min(lower, probability), max(upper, probability)


def under_each(
    semantics: Sequence[Semantics],
    knowledge: Sequence[KnowledgeBase],
    fit: Callable[[Semantics], Model],
    memory_gb: float = MEMORY_GB,
) -> dict[Semantics, Model | Failure]:
    """The model, or why there is none.

    A model under grounding is one under aggregating, and costs no less. So where aggregating is
    too large, grounding is only searched for a conflict; where it has one, grounding has too.
    Where no conditional splits, one fit serves both.
    """

    def attempt(under: Semantics) -> Model | Failure:
        try:
            return fit(under)
        except (Inconsistent, TooLarge, NotConverged) as error:
            return error

    if len(semantics) == 1:
        return {semantics[0]: attempt(semantics[0])}
    aggregating = attempt("aggregating")
    if _never_split(knowledge):
        grounding = _relabelled(aggregating, "grounding")
    elif isinstance(aggregating, TooLarge):
        conflict = cheap_conflict(Problem(knowledge[0], "grounding", memory_gb))
        grounding = Conflicting(conflict) if conflict else aggregating
    else:
        grounding = attempt("grounding")
        if isinstance(aggregating, Conflicting) and not isinstance(grounding, Inconsistent):
            conflict = evolve(aggregating.conflicts[0], semantics="grounding", minimal=False)
            grounding = Conflicting(conflict)
    return {"grounding": grounding, "aggregating": aggregating}


def _never_split(knowledge: Sequence[KnowledgeBase]) -> bool:
    named = frozenset[str]().union(*(base.named for base in knowledge))
    with suppress(TooLarge):
        return all(
            len(split(each, base.signature, named)) == 1
            for base in knowledge
            if base.signature.sorts
            for each in base.conditionals
        )
    return False


def gravest(failures: Collection[Failure]) -> Failure:
    """Only if every semantics is inconsistent is the knowledge base called so."""
    conflicts = [each.conflicts[0] for each in failures if isinstance(each, Conflicting)]
    undecided = [each for each in failures if not isinstance(each, Conflicting)]
    if not undecided:
        return Conflicting(*conflicts)
    error = undecided[-1]
    if conflicts:
        hint = f"{error.hint}\nThat is under aggregating semantics. It is {conflicts[0]}"
        return type(error)(error.problem, hint, error.place)
    return error


def _relabelled(outcome: Model | Failure, semantics: Semantics) -> Model | Failure:
    match outcome:
        case Model(solution):
            problem = evolve(solution.problem, semantics=semantics)
            return evolve(outcome, solution=evolve(solution, problem=problem))
        case Conflicting(conflicts=[conflict]):
            return Conflicting(evolve(conflict, semantics=semantics))
    return outcome
