"""Put the same questions to SP, maximum entropy and Bayes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import exp, inf

from attrs import evolve

from pci_bridge.bayes.inference import Conditioned, ImpossibleEvidence, condition
from pci_bridge.comparison.figures import METHODS, SP_METHODS, Bounds, Explanation, Figure
from pci_bridge.comparison.maximum_entropy import TOLERANCE, MaximumEntropy
from pci_bridge.comparison.models import Account, Effort, Models, Posed
from pci_bridge.comparison.reasons import Gaps
from pci_bridge.comparison.results import Answer, Compared
from pci_bridge.comparison.sp import TWICE
from pci_bridge.comparison.translation.rules import in_states
from pci_bridge.factors.formulas import conjuncts
from pci_bridge.factors.propagation import propagate
from pci_bridge.logic.formulas import FALSE, Formula, atoms
from pci_bridge.logic.tables import truth_table
from sp_reasoner.base.errors import TooLarge

_LISTED = 60
_SMOOTHED = "The bounds are widened to hold the table's own share, which smoothing moves."


def compare_models(models: Models, effort: Effort, *, strict: bool = True) -> Compared:
    """Every method's answer to every question. If `strict`, inconsistent knowledge raises."""
    maxent = MaximumEntropy(models, effort, strict)
    answers = [_answer(models, posed, maxent, effort) for posed in models.questions]
    assumptions, listing = models.assumptions(), _listing(models)
    return Compared(models.name, answers, assumptions, listing, models.files, graph=models.graph)


def _answer(models: Models, posed: Posed, maxent: MaximumEntropy, effort: Effort) -> Answer:
    figures = dict.fromkeys(METHODS, Figure(note=posed.remark))
    bounds, slot, diagrams, habits, twice = None, None, [], dict(models.habits), False
    if models.knowledge and posed.maxent:
        figures["maxent"], bounds = maxent.answer(posed.maxent)
    figures["bayes"], posterior = _bayes(models, posed, effort)
    if models.corpus and posed.sp:
        sp = models.corpus.model
        figures |= sp.figures(posed.sp, posed.sample)
        slot = sp.slot(posed.sp)
        diagrams = sp.diagrams(posed.sp, possible=bool(figures["bayes"].value))
        if twice := bool((found := sp.explained(posed.sp.given)) and found.overlaps):
            habits["sp_message"] = ", and ".join(filter(None, [habits.get("sp_message"), TWICE]))
    if bounds and models.smoothed:
        figures["maxent"], bounds = _widened(figures, bounds)
    elif bounds and not posed.sample:
        figures |= _marked(figures, bounds, translated=models.derived and not twice)
    figures["sp_message"] = posed.nearest or figures["sp_message"]
    weighs = posed.accounts and figures["maxent"].value is not None
    fitted = maxent.given(posed.maxent.antecedent) if weighs and posed.maxent else None
    explanations = _weighed(posed.accounts, {"maxent": fitted, "bayes": posterior})
    reason = Gaps(figures, explanations, posed.unlisted, slot, habits, twice).reason()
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
        and not lower - TOLERANCE <= each.value <= upper + TOLERANCE
    }
    return {} if translated and "sp_message" in outside else outside


def _widened(figures: Mapping[str, Figure], bounds: tuple[float, float]) -> tuple[Figure, Bounds]:
    (lower, upper), share, maxent = bounds, figures["sp"].value, figures["maxent"]
    if share is None or lower - TOLERANCE <= share <= upper + TOLERANCE:
        return maxent, bounds
    return evolve(maxent, note=f"{maxent.note} {_SMOOTHED}"), (min(lower, share), max(upper, share))


def _bayes(models: Models, posed: Posed, effort: Effort) -> tuple[Figure, Conditioned | None]:
    """Only the ancestors of what is asked and weighed can matter."""
    if not (models.network and (query := posed.bayes)):
        return Figure(note=posed.remark), None
    events = [each.bayes for each in posed.accounts if each.bayes]
    names = [atom.predicate for atom in atoms(query.consequent, query.antecedent, *events)]
    try:
        prior = models.network.model.ancestral(names).distribution
        found = condition(prior, [query.antecedent], effort.memory_gb)
        return Figure(found.probability(query.consequent)), found
    except ImpossibleEvidence as error:
        return Figure(note=f"Bayes has no figure: {error.problem}.", clash=error), None
    except TooLarge as error:
        return Figure(note=f"Bayes has no figure: {error}."), None


def _weighed(
    accounts: Sequence[Account], given: Mapping[str, Conditioned | None]
) -> list[Explanation]:
    """The explanations with every method's weight, the heaviest first."""
    weighed = []
    for account in accounts:
        weights = dict(account.explanation.weights)
        for method, event in ("maxent", account.maxent), ("bayes", account.bayes):
            if event and (found := given[method]):
                with suppress(TooLarge):
                    weights[method] = _probability(found, in_states(event))
        if any(weights.values()):
            weighed.append(evolve(account.explanation, weights=weights))
    return sorted(weighed, key=lambda each: -round(max(each.weights.values()), 12))


def _probability(found: Conditioned, event: Formula) -> float:
    """Most events only rule out states, which takes one more pass over the same junction tree."""
    prior, tree, whole = found.prior, found.calibration.tree, found.calibration.log_z
    parts = list(conjuncts(event))
    if FALSE in parts:
        return 0.0
    if any(len(atoms(each)) != 1 for each in parts):
        return found.probability(event) or 0.0
    cells = found.calibration.log_cells[: tree.size].copy()
    for each in parts:
        [atom] = atoms(each)
        tree.table(cells, prior.atoms[atom])[~truth_table(each, [atom], prior.signature)] = -inf
    return min(1.0, exp(propagate(tree, cells).log_z - whole))


def _listing(models: Models) -> list[str]:
    conditionals = models.knowledge.model.conditionals if models.knowledge else ()
    rest = len(conditionals) - _LISTED
    return [*map(str, conditionals[:_LISTED]), *[f"… and {rest:,} more"] * (rest > 0)]
