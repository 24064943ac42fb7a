"""Name a minimal set of conditionals that clash."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias, TypeVar

from attrs import evolve, frozen

from pci_bridge.logic.knowledge import Conditional, Semantics
from pci_bridge.maxent.consistency.neighbours import neighbourhoods
from pci_bridge.maxent.consistency.simplex import EXACT_ROWS
from pci_bridge.maxent.consistency.subsets import Subsets
from pci_bridge.maxent.planner import capped
from pci_bridge.maxent.solver import Clash, Problem, Solution, settle
from sp_reasoner.base.errors import Inconsistent, NotConverged, TooLarge

_CHEAP_GB = 0.001
_CHEAP_TRIALS = 20
_CHEAP_RULES = 2000
_LARGE_DOMAIN, _SMALL_GB, _SPARE_INDIVIDUALS = 200, 0.02, (1, 12, 60)
_SUBSET_GB, _SUBSET_GB_PER_ENTRY = 0.1, 2e-6

Item = TypeVar("Item")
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
    certain = [at for at, each in enumerate(conditionals) if each.interval.certain]
    likely = [conditionals[at] for at in dict.fromkeys([*certain, *sorted(clash.suspects)])]
    bounded, unjudged = for_subsets(problem), list[Subset]()

    def clashes(subset: Subset) -> bool:
        try:
            return inconsistent(bounded.about(subset))
        except (TooLarge, NotConverged):
            unjudged.append(subset)
            return False

    core = likely if clashes(likely) else list(conditionals)
    quick = Subsets.of(bounded.about(core))
    core = shrink(core, lambda subset: not (quick and quick.has_model(subset)) and clashes(subset))
    if unjudged:  # a wrong "no" may have kept too much, and what is left may be easier to judge
        unjudged.clear()
        core = shrink(core, clashes)
    earlier = _earlier_causes(problem.about(core))
    return Conflict(problem.semantics, _in_order(core, conditionals), earlier, not unjudged)


def for_subsets(problem: Problem) -> Problem:
    """The problem, made ready to be solved again without some of its conditionals.

    Without one of its 0/1 rules it has more cells, and can cost far more. That is not allowed.
    """
    try:
        allowance_gb = _SUBSET_GB + _SUBSET_GB_PER_ENTRY * problem.start.cost
    except TooLarge:
        return evolve(problem, memory_gb=min(problem.memory_gb, _SUBSET_GB))
    return evolve(problem, memory_gb=min(problem.memory_gb, allowance_gb), whole=problem)


def _earlier_causes(problem: Problem) -> tuple[Conditional, ...]:
    if problem.earlier is None:
        return ()
    before = problem.earlier.problem

    def clashes(subset: Subset) -> bool:
        with suppress(TooLarge, NotConverged):
            earlier = settle(before.about(subset))
            return isinstance(earlier, Solution) and inconsistent(evolve(problem, earlier=earlier))
        return False

    if clashes([]):  # then any cause lies further back
        return _earlier_causes(evolve(problem, earlier=before.earlier))
    old = before.knowledge.conditionals
    return _in_order(shrink(list(old), clashes), old)


def shrink(candidates: list[Item], clashes: Callable[[list[Item]], bool]) -> list[Item]:
    """Leave out ever longer runs from the end while the rest clash, and shorter ones once not.

    Finding k among n takes about k·log(n/k) tests, and only k where all are needed.
    """
    undecided, needed, run = candidates, list[Item](), 1
    while undecided:
        rest = undecided[:-run]
        if (rest or needed) and clashes(rest + needed):
            undecided, run = rest, min(2 * run, len(rest))
        elif run > 1:
            run //= 2
        else:
            undecided, needed = rest, [undecided[-1], *needed]
    return needed


def _in_order(subset: Subset, conditionals: Sequence[Conditional]) -> tuple[Conditional, ...]:
    chosen = set(map(id, subset))  # equal conditionals on two lines are not the same
    return tuple({id(each): each for each in conditionals if id(each) in chosen}.values())


def inconsistent(problem: Problem) -> bool:
    """Whether there is no model, which does not need a finished fit."""
    return _inconsistent_in_small(problem) or isinstance(settle(problem), Clash)


def _inconsistent_in_small(problem: Problem) -> bool:
    """Under grounding, a model's marginal is a model for any domain that still has every part.

    Conditionals that are a single part say the same under aggregating semantics.
    """
    signature, conditionals = problem.knowledge.signature, problem.knowledge.conditionals
    largest = max((sort.size for sort in signature.sorts), default=0)
    if problem.earlier or largest < _LARGE_DOMAIN:
        return False
    small = evolve(problem, semantics="grounding", memory_gb=min(problem.memory_gb, _SMALL_GB))
    if problem.semantics == "aggregating":
        parts = small.parts(problem.named)
        small = small.about(
            [c for c, own in zip(conditionals, parts, strict=True) if len(own) == 1]
        )
    least = len(problem.named) + max((len(each.variables) for each in conditionals), default=0)
    with suppress(TooLarge, NotConverged):
        for spare in _SPARE_INDIVIDUALS if small.knowledge.conditionals else ():
            domain = capped(signature, least + spare, problem.named)
            if isinstance(settle(small.within(domain)), Clash):
                return True
    return False


def cheap_conflict(problem: Problem) -> Conflict | None:
    """A conflict in a domain or in subsets that are quick to solve, for a problem that is not."""
    if _inconsistent_in_small(problem):
        return minimal_conflict(problem, Clash(frozenset()))
    cheap = evolve(problem, memory_gb=min(problem.memory_gb, _CHEAP_GB))
    for subset in _cheap_subsets(cheap):
        with suppress(TooLarge, NotConverged):
            part = cheap.about(subset)
            if isinstance(clash := settle(part), Clash):
                return minimal_conflict(evolve(part, memory_gb=problem.memory_gb), clash)
    return None


def _cheap_subsets(problem: Problem) -> Iterator[Subset]:
    """The largest families on the same predicates or atoms, then as many simple rules as fit."""
    conditionals = problem.knowledge.conditionals
    families = defaultdict(list)
    for each in conditionals:
        families[frozenset(atom.predicate for atom in each.atoms)].append(each)
    for family in sorted(families.values(), key=len, reverse=True)[: _CHEAP_TRIALS // 4]:
        if 1 < len(family) <= EXACT_ROWS:
            yield family
    simple = sorted(conditionals, key=lambda each: (len(each.variables), len(each.atoms)))
    nearby = neighbourhoods(simple, range(min(len(simple), _CHEAP_RULES)))
    for group in sorted(nearby, key=len, reverse=True)[:_CHEAP_TRIALS]:
        yield list(_in_order([simple[at] for at in group[:EXACT_ROWS]], conditionals))
    simple = simple[: _CHEAP_TRIALS**2]
    step, kept = 1 + (len(simple) - 1) // _CHEAP_TRIALS, list[Conditional]()
    for start in range(0, len(simple), step or 1):
        with suppress(TooLarge):
            trial = kept + simple[start : start + step]
            problem.about(trial).backend()
            kept = trial
    yield list(_in_order(kept, conditionals))
