"""What to tell someone whose knowledge base is too large: the largest domain that would fit."""

from bisect import bisect_left

from pci_bridge.logic.signature import Signature
from pci_bridge.maxent.planner import capped, fits
from pci_bridge.maxent.solver import Problem
from sp_reasoner.base.errors import TooLarge


def refusal(error: TooLarge, problem: Problem) -> TooLarge:
    """The planner's error, with a next step."""
    signature = problem.knowledge.signature
    if not any(row.variables for row in problem.rows):
        hint = "leave out conditionals that link many atoms"
    elif (smaller := _largest_domain(problem)) is None:
        hint = "no smaller domain that holds the named individuals would fit: name fewer"
    else:
        sizes = [f"{new.name}={new.size}" for new in smaller.sorts if new not in signature.sorts]
        hint = f"the largest domain that would fit is {', '.join(sizes)}"
    return TooLarge(error.problem, f"{hint}, or raise the budget with --memory", error.place)


def _largest_domain(problem: Problem) -> Signature | None:
    """Doubling, then bisection, of one cap on the size of every sort."""
    signature = problem.knowledge.signature
    verdicts: dict[Signature, bool] = {}

    def too_large(cap: int) -> bool:
        smaller = capped(signature, cap, problem.named)
        if smaller not in verdicts:
            rows = problem.within(smaller).rows
            verdicts[smaller] = smaller == signature or not fits(smaller, rows, problem.memory_gb)
        return verdicts[smaller]

    cap = 1
    while not too_large(cap):
        cap *= 2
    first = bisect_left(range(cap), True, lo=cap // 2 + 1, key=too_large)
    return capped(signature, first - 1, problem.named) if first > 1 else None
