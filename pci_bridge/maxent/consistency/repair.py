"""What each conditional of a conflict would have to say to fit the others."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import pairwise

from attrs import frozen

from pci_bridge.logic.knowledge import Conditional
from pci_bridge.maxent.consistency.bounds import bounds
from pci_bridge.maxent.consistency.conflict import Conflict, for_subsets, inconsistent
from pci_bridge.maxent.consistency.simplex import EXACT_ROWS
from pci_bridge.maxent.consistency.subsets import Subsets
from pci_bridge.maxent.solver import Clash, Problem, settle
from sp_reasoner.base.errors import NotConverged, TooLarge
from sp_reasoner.base.jobs import Progress

_HALVINGS = 30
"""An end of a range is found to this many bits."""


@frozen
class Range:
    """Probabilities from `lower` to `upper`. An open end is not itself allowed."""

    lower: float
    upper: float
    lower_open: bool = False
    upper_open: bool = False


@frozen
class Culprit:
    """A member of a conflict, and what the rest allow it; None if no probability helps."""

    conditional: Conditional
    allowed: Range | None
    judged: bool = True
    """False if the rest were too costly to solve, so that nothing is known."""


def culprits(problem: Problem, conflict: Conflict, progress: Progress | None) -> Iterator[Culprit]:
    """Each member of a conflict, with the probabilities that the rest allow it."""
    bounded = for_subsets(problem.about(conflict.conditionals))
    quick = Subsets.of(bounded)
    for index, member in enumerate(conflict.conditionals):
        if progress:
            progress(index, len(conflict.conditionals))
        try:
            yield Culprit(member, _allowed_range(bounded, index, quick))
        except (TooLarge, NotConverged):
            yield Culprit(member, None, judged=False)


def _allowed_range(problem: Problem, index: int, quick: Subsets | None) -> Range | None:
    """The probabilities for one conditional of a conflict that the rest allow; None if none do.

    They lie within the bounds that the rest give it. An end of those may leave some premise
    impossible, and under grounding all parts must agree, so candidates are tried as well.
    """
    conditionals = list(problem.knowledge.conditionals)
    target = conditionals.pop(index)

    @cache
    def fits(probability: Fraction) -> bool:
        if probability in (0, 1) and shown(int(probability)):
            return True
        with suppress(NotConverged):
            return not inconsistent(problem.about([*conditionals, target.stating(probability)]))
        return False

    @cache
    def shown(probability: int) -> bool:
        return quick is not None and quick.allows(index, probability)

    parts = problem.parts(problem.named)[index]
    found: list[Fraction | float | None] = []
    if quick and (shown(0) or quick.has_model(conditionals)):
        found = [0 if shown(0) else quick.extreme(index, 0), quick.extreme(index, 1)]
    if not found or None in found:
        if isinstance(rest := settle(problem.about(conditionals)), Clash):
            return None
        found = [end for part in parts for end in bounds(rest, part.query) or ()]
    ends = sorted({Fraction(end) for end in found if end is not None})
    if ends and len(parts) == 1 and len(problem.rows) > EXACT_ROWS:
        excluded = [end in (0, 1) and not fits(end) for end in ends]  # other ends are not exact
        if len(ends) == 1 and excluded[0]:
            return None
        return Range(float(ends[0]), float(ends[-1]), excluded[0], excluded[-1])
    trials = sorted([*ends, *((low + high) / 2 for low, high in pairwise(ends))])
    good = [at for at, probability in enumerate(trials) if fits(probability)]
    if not good:
        return None
    lower = _edge(trials[good[0]], trials[max(good[0] - 1, 0)], fits)
    upper = _edge(trials[good[-1]], trials[min(good[-1] + 1, len(trials) - 1)], fits)
    return Range(float(lower), float(upper), not fits(lower), not fits(upper))


def _edge(inside: Fraction, outside: Fraction, fits: Callable[[Fraction], bool]) -> Fraction:
    """Where the allowed probabilities end. That is nearly always at one of the two."""
    margin = (outside - inside) / 2**_HALVINGS
    if fits(outside - margin):
        return outside
    if fits(inside + margin):
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if fits(middle) else (inside, middle)
    return inside
