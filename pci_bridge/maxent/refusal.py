"""What to tell someone whose knowledge base is too large: the cause, and what would work."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from attrs import evolve

from pci_bridge.logic.knowledge import Conditional
from pci_bridge.logic.signature import Signature
from pci_bridge.maxent.backends.sampling.layout import can_sample
from pci_bridge.maxent.planner import Oversized, fits
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import TooLarge

_MOST_CAUSES = 4


def refusal(error: TooLarge, problem: Problem) -> TooLarge:
    """The planner's error, with a cause that has been tried, and the next steps."""
    if not isinstance(error, Oversized):
        return error
    suspect, own = problem.rows[error.row], error.row - problem.first_row
    if own >= 0:
        suspect = problem.knowledge.conditionals[problem.origins[own]]
    if causes := _causes(problem, suspect):
        blame = f"the cause is {' with '.join(map(str, causes))}"
    else:
        blame = f"no one conditional is the cause, but {suspect} is part of it"
    steps = "; ".join([*_next_steps(problem), f"or {error.hint}"]).removeprefix("or ")
    return TooLarge(f"{error.problem}; {blame}", steps, (causes or [suspect])[0].place)


def _causes(problem: Problem, suspect: Conditional) -> list[Conditional]:
    """A few conditionals without which the rest would fit, all of them needed; or none."""
    conditionals = problem.knowledge.conditionals

    def fits_without(left_out: Sequence[Conditional]) -> bool:
        rest = problem.about([each for each in conditionals if each not in left_out])
        return fits(rest.knowledge.signature, rest.rows, rest.memory_gb)

    widest = sorted(conditionals, key=lambda each: (-len(each.variables), -len(each.atoms)))
    suspects = [each for each in widest[:_MOST_CAUSES] if each.variables] or [suspect]
    count = next((n for n in range(1, len(suspects) + 1) if fits_without(suspects[:n])), 0)
    causes = suspects[:count]
    for each in causes[:-1]:
        if fits_without(fewer := [other for other in causes if other is not each]):
            causes = fewer
    return causes


def _next_steps(problem: Problem) -> Iterator[str]:
    signature = problem.knowledge.signature
    if can_sample(signature, problem.rows):
        yield "`spr maxent --approximate` estimates by sampling"
    if any(row.variables for row in problem.rows) and (smaller := _largest_domain(problem)):
        sizes = [f"{new.name}={new.size}" for new in smaller.sorts if new not in signature.sorts]
        yield f"the largest domain that would fit is {', '.join(sizes)}"


def _largest_domain(problem: Problem) -> Signature | None:
    """Doubling, then bisection, of one cap on every sort. No sort loses a declared constant."""
    signature = problem.knowledge.signature
    verdicts = {signature: True}

    def capped(cap: int) -> Signature:
        sizes = {s.name: min(s.size, max(cap, len(s.constants))) for s in signature.sorts}
        return signature.resized(sizes)

    def too_large(cap: int) -> bool:
        if (smaller := capped(cap)) not in verdicts:
            dearer = evolve(problem, semantics="grounding").within(smaller)
            lost = not all(map(smaller.sort_of, problem.named))
            verdicts[smaller] = not lost and not fits(smaller, dearer.rows, problem.memory_gb)
        return verdicts[smaller]

    cap = 1
    while not too_large(cap):
        cap *= 2
    first = bisect_left(range(cap), True, lo=cap // 2 + 1, key=too_large)
    smaller = capped(first - 1)
    return smaller if first > 1 and all(map(smaller.sort_of, problem.named)) else None
