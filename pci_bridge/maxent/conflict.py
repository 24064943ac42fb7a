"""Name a minimal set of conditionals that clash."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from attrs import evolve, frozen

from pci_bridge.logic.knowledge import Conditional, Semantics
from pci_bridge.maxent.simplex import EXACT_ROWS
from pci_bridge.maxent.solver import Clash, Problem, Solution, settle
from sp_reasoner.errors import Inconsistent, NotConverged, TooLarge

_CHEAP_GB = 0.001
_CHEAP_TRIALS = 20

Subset: TypeAlias = list[Conditional]


@frozen
class Conflict:
    """Conditionals that have no model, though they have one if any is left out."""

    semantics: Semantics
    conditionals: tuple[Conditional, ...]
    earlier: tuple[Conditional, ...] = ()
    """In an update: the old conditionals that ruled out what the new ones need."""
    minimal: bool = True
    """False if some smaller set could not be judged."""

    def __str__(self) -> str:
        several = len(self.conditionals) > 1
        if self.earlier:
            summary = "the update needs worlds that the knowledge base makes impossible"
        elif several:
            summary = f"these {len(self.conditionals)} conditionals cannot all hold"
        else:
            summary = "this conditional cannot hold"
        summary += "" if self.minimal else " (a smaller set was too costly to judge)"
        listed = [
            f"  {each.place}: {each}" if each.place else f"  {each}"
            for each in self.earlier + self.conditionals
        ]
        return "\n".join([f"inconsistent under {self.semantics} semantics: {summary}", *listed])


class Conflicting(Inconsistent):
    """The knowledge is inconsistent under each semantics that was asked for."""

    def __init__(self, *conflicts: Conflict) -> None:
        super().__init__(str(conflicts[-1]).partition("\n")[0], "change or remove one of them")
        self.args = self.conflicts = conflicts

    def __str__(self) -> str:
        first, *others = self.conflicts
        if others and evolve(others[0], semantics=first.semantics) == first:
            listing = str(first).replace(f"{first.semantics} semantics", "both semantics", 1)
        else:
            listing = "\n".join(map(str, self.conflicts))
        advice = "" if first.earlier else "; `spr check` gives the probabilities that would fit"
        return f"{listing}\n{self.hint}{advice}"


def minimal_conflict(problem: Problem, clash: Clash) -> Conflict:
    """Shrink an inconsistent problem until every conditional is needed."""
    conditionals = problem.knowledge.conditionals
    certain = [at for at, each in enumerate(conditionals) if each.probability.denominator == 1]
    likely = [conditionals[at] for at in dict.fromkeys([*certain, *sorted(clash.suspects)])]
    bounded, unjudged = no_dearer(problem), list[Subset]()

    def clashes(subset: Subset) -> bool:
        try:
            return inconsistent(bounded.about(subset))
        except (TooLarge, NotConverged):
            unjudged.append(subset)
            return False

    core = _shrink(likely if clashes(likely) else list(conditionals), clashes)
    if unjudged:  # a wrong "no" may have kept too much, so see whether each member is needed
        unjudged.clear()
        for member in list(core):
            rest = [each for each in core if each is not member]
            core = rest if clashes(rest) else core
    earlier = _earlier_causes(problem.about(core))
    return Conflict(problem.semantics, _in_order(core, conditionals), earlier, not unjudged)


def no_dearer(problem: Problem) -> Problem:
    """Without one of its 0/1 rules a problem has more cells, and can cost far more than with it."""
    return evolve(problem, memory_gb=min(problem.memory_gb, 0.1 + problem.start.cost * 2e-6))


def _earlier_causes(problem: Problem) -> tuple[Conditional, ...]:
    if problem.earlier is None:
        return ()
    before = problem.earlier.problem

    def clashes(subset: Subset) -> bool:
        return inconsistent(evolve(problem, earlier=_settled(before.about(subset))))

    old = before.knowledge.conditionals
    return () if clashes([]) else _in_order(_shrink(list(old), clashes), old)


def _shrink(candidates: Subset, clashes: Callable[[Subset], bool]) -> Subset:
    """Junker's QuickXplain, which needs about k·log(n/k) tests to find k among n."""

    def needed(kept: Subset, rest: Subset, grown: bool) -> Subset:
        if grown and clashes(kept):
            return []
        if len(rest) <= 1:
            return rest
        first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        of_second = needed(kept + first, second, True)
        return needed(kept + of_second, first, bool(of_second)) + of_second

    return needed([], candidates, False)


def _in_order(subset: Subset, conditionals: Sequence[Conditional]) -> tuple[Conditional, ...]:
    chosen = set(map(id, subset))  # equal conditionals on two lines are not the same
    return tuple({id(each): each for each in conditionals if id(each) in chosen}.values())


def inconsistent(problem: Problem) -> bool:
    """Whether there is no model, which does not need a finished fit."""
    return isinstance(settle(problem), Clash)


def _settled(problem: Problem) -> Solution:
    solution = settle(problem)
    assert isinstance(solution, Solution), "part of a consistent whole is consistent"
    return solution


def cheap_conflict(problem: Problem) -> Conflict | None:
    """A conflict within a few subsets that are quick to solve, for a problem that is not."""
    cheap = evolve(problem, memory_gb=min(problem.memory_gb, _CHEAP_GB))
    for subset in _cheap_subsets(cheap):
        with suppress(TooLarge, NotConverged):
            part = cheap.about(subset)
            if isinstance(clash := settle(part), Clash):
                return minimal_conflict(evolve(part, memory_gb=problem.memory_gb), clash)
    return None


def _cheap_subsets(problem: Problem) -> Iterator[Subset]:
    """The largest families on the same predicates, then as many simple conditionals as fit."""
    conditionals = problem.knowledge.conditionals
    families = defaultdict(list)
    for each in conditionals:
        families[frozenset(atom.predicate for atom in each.atoms)].append(each)
    for family in sorted(families.values(), key=len, reverse=True)[: _CHEAP_TRIALS // 4]:
        if 1 < len(family) <= EXACT_ROWS:
            yield family
    simple = sorted(conditionals, key=lambda each: (len(each.variables), len(each.atoms)))[:400]
    step, kept = 1 + (len(simple) - 1) // _CHEAP_TRIALS, list[Conditional]()
    for start in range(0, len(simple), step or 1):
        with suppress(TooLarge):
            trial = kept + simple[start : start + step]
            problem.about(trial).backend()
            kept = trial
    yield list(_in_order(kept, conditionals))
