"""Rounds of independent starts, until they stop finding a cheaper grammar.

The first round takes its word classes from neighbours, or does without. Each later one takes them
from the best grammar so far.
"""

from collections.abc import Mapping
from random import Random

from attrs import frozen

from sp_reasoner.base.effort import Effort
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.learning.grammar.classes import interchangeable, word_classes
from sp_reasoner.learning.grammar.code import FIRST_TERMINAL, START, Code, Rules
from sp_reasoner.learning.grammar.start import Draft, Outcome, Start, polish, run_starts

EFFORT = 40_000_000
"""For the whole search. A unit is about the work of rewriting and pricing one rule."""
_FIRST_SHARE, _LATER_SHARE = 20, 8
_QUIET = 2
"""The rounds in a row that may find nothing cheaper."""
_LATER: tuple[Draft, ...] = "sketch", "sketch", "sketch", "nothing"


@frozen
class Found:
    """The cheapest grammar, with G and E at each improvement, from the sentences as they came."""

    rules: Rules
    trail: list[tuple[float, float]]
    stopped_early: bool


def search(sentences: Mapping[str, int], terminals: int, seed: int, jobs: int = 1,
           progress: Progress | None = None, effort: int = EFFORT) -> Found:  # fmt: skip
    """`sentences` have their counts, and their terminals are numbered from the commonest."""
    code, random = Code(terminals, FIRST_TERMINAL + terminals), Random(seed)
    rote = {START + sentence: count for sentence, count in sentences.items()}
    best, trail = Outcome(rote, code.bits(rote), [], Effort(0)), [code.parts(rote)]
    classes = word_classes(sentences, terminals)
    plan: list[tuple[Draft, list[str]]] = [
        ("chain", classes), ("nothing", classes), ("sketch", classes), ("nothing", [])
    ]  # fmt: skip
    spent, quiet, allowed = 0, 0, effort // _FIRST_SHARE
    while quiet < _QUIET and spent < effort:
        starts = [Start(*each, random.getrandbits(32), allowed) for each in plan]
        outcomes = []
        for outcome in run_jobs(run_starts, (sentences, code), starts, jobs=jobs):
            outcomes.append(outcome)
            spent += outcome.effort.spent
            if progress:
                progress(min(spent, effort), effort)
        winner = min(outcomes, key=lambda each: each.bits)
        cut_short = all(each.effort.dropped for each in outcomes if each.bits == winner.bits)
        if winner.bits < best.bits:
            best, quiet = polish(sentences, code, winner, random, allowed), 0
            spent += best.effort.spent
            for parts in best.trail:
                if sum(parts) < sum(trail[-1]) - 1e-6:
                    trail.append(parts)
        elif winner.bits == best.bits:
            return Found(best.rules, trail, stopped_early=cut_short)
        else:
            quiet += 1
        plan = [(draft, interchangeable(best.rules)) for draft in _LATER]
        allowed = effort // _LATER_SHARE
    return Found(
        best.rules, trail, stopped_early=quiet < _QUIET or cut_short or best.effort.dropped
    )
