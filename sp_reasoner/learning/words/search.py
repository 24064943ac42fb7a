"""Try a few penalties on length, and keep the division that costs the fewest bits.

The search is narrow on purpose. Free to join and split words, it would save more bits, but by
fusing common phrases and cutting off endings.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.learning.words.code import Model, fit_model
from sp_reasoner.learning.words.edges import break_odds
from sp_reasoner.learning.words.lattice import LONGEST, Lattice, divide, find_candidates
from sp_reasoner.learning.words.sweep import sweep

EXPONENTS = 1.6, 1.4, 1.8, 2.1, 1.2, 2.4
"""The likeliest first, in case there is no time for all."""
REFINEMENTS = 0.1, 0.05
SWEEPS = 2
PASSES = len(EXPONENTS) + 2 * len(REFINEMENTS) + SWEEPS
EFFORT = 40_000_000
"""In symbols, summed over the passes."""
BYTES_A_SYMBOL = 500
_OFTEN = 4


class _Task(NamedTuple):
    text: Any
    lattice: Lattice
    breaks: Any
    seed: int


class _Tried(NamedTuple):
    exponent: float
    division: Any
    parts: tuple[float, float]


@frozen
class Found:
    """The cheapest division, with G and E at each improvement, from a word for each symbol."""

    division: Any
    trail: list[tuple[float, float]]
    stopped_early: bool


def search(text: Any, seed: int, jobs: int = 1, progress: Progress | None = None,
           effort: int = EFFORT) -> Found:  # fmt: skip
    """`text` numbers the symbols from 1, and has 0 after each line."""
    task = _Task(text, find_candidates(text), break_odds(text), seed)
    passes, done = min(max(effort // len(text), 1), PASSES), 0
    records: list[_Tried] = []

    def consider(tried: _Tried) -> None:
        nonlocal done
        done += 1
        if not records or sum(tried.parts) < sum(records[-1].parts) - 1e-6:
            records.append(tried)
        if progress:
            progress(done, passes)

    def attempt(*exponents: float) -> None:
        for tried in run_jobs(_try_exponents, task, exponents[: passes - done], jobs=jobs):
            consider(tried)

    attempt(*EXPONENTS)
    for step in REFINEMENTS:
        attempt(records[-1].exponent - step, records[-1].exponent + step)
    while done < passes:
        consider(_swept(task, records[-1].exponent, records[-1].division, done))
    undivided = fit_model(text, task.lattice, np.ones(len(text), np.int8)).parts
    gains = [each.parts for each in records[:-1] if sum(each.parts) < sum(undivided)]
    trail = [undivided, *gains, records[-1].parts]
    return Found(records[-1].division, trail, passes < PASSES)


def _try_exponents(task: _Task, exponents: Sequence[float]) -> list[_Tried]:
    return [_swept(task, each, divide(task.lattice, task.breaks, each), 0) for each in exponents]


def _swept(task: _Task, exponent: float, division: Any, turn: int) -> _Tried:
    text, lattice, _, seed = task
    random = np.random.default_rng([seed, turn])
    model = fit_model(text, lattice, division)
    while (division := _joined(model)) is not None:
        model = fit_model(text, lattice, division)
    division = sweep(text, lattice, model, random)
    return _Tried(exponent, division, fit_model(text, lattice, division).parts)


def _joined(model: Model) -> Any:
    """Make one word of two that are often seen together and never apart, if there are any.

    The penalty on length cuts up long words, and the code hardly minds.
    """
    words, pair = model.words, model.levels[0]
    ends = np.flatnonzero(model.division)
    lengths, first, second = model.division[ends], words[:-1], words[1:]
    together = pair.counts[np.searchsorted(pair.keys, first * pair.width + second)]
    bound = (together == pair.totals[first]) & (together == pair.totals[second])
    bound &= (together >= _OFTEN) & (first > 0) & (second > 0)
    bound &= lengths[:-1] + lengths[1:] <= LONGEST
    at = np.flatnonzero(bound & ~np.append(False, bound[:-1]))
    if not len(at):
        return None
    division = model.division.copy()
    division[ends[at]], division[ends[at + 1]] = 0, lengths[at] + lengths[at + 1]
    return division
