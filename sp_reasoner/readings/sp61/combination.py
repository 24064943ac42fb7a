"""Alignments and bare symbols set side by side, as rival explanations (Wolff 1999, §13.7)."""

import re
from collections.abc import Iterable, Sequence
from heapq import merge
from typing import TypeAlias

from attrs import evolve

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.base.errors import InputError, did_you_mean
from sp_reasoner.base.text import tidy
from sp_reasoner.corpus import Pattern
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.reference import Found, split_reference
from sp_reasoner.readings.scoring import Scored

Combination: TypeAlias = str | Sequence[int | str]
"""The ranks of alignments, from 1, and symbols of Old: `[1, "burglary"]` or `"1+burglary"`."""


def with_combinations(
    found: Found, combinations: Iterable[Combination], costs: Costs, focus: frozenset[int] | None
) -> Found:
    """What was found, ranked afresh with these combinations of it."""
    listed = list(merge(found.reference, found.others, key=Scored.rank))
    combined = [_side_by_side(_parts(each), listed, costs) for each in combinations]
    complete = found.complete and found.log2_total is None
    note = "The list includes the side-by-side combinations that were asked for, and no others."
    afresh = split_reference([*listed, *combined], complete, focus)
    partly = "The probabilities are shares of the parses listed, not of all."
    return evolve(afresh, notes=[note], caveat=partly if found.complete else found.caveat)


def _parts(combination: Combination) -> Sequence[int | str]:
    """A symbol that is a number, or that holds a `+`, goes in single quotes.

    >>> _parts("2 + burglary+'17'")
    [2, 'burglary', '17']
    """
    if not isinstance(combination, str):
        return combination
    return [
        int(bare) if re.fullmatch("[0-9]{1,9}", bare) else quoted or bare
        for quoted, bare in re.findall(r"'([^']+)'|([^+\s]+)", tidy(combination))
    ]


def _side_by_side(parts: Sequence[int | str], listed: Sequence[Scored], costs: Costs) -> Scored:
    """B_N and B_E add up over the parts."""
    ranked = [_ranked(part, listed) for part in parts if isinstance(part, int)]
    bare = [_bare(part, costs) for part in parts if isinstance(part, str)]
    written = "+".join(map(str, parts))
    if not ranked or len(parts) < 2:
        hint = "join the rank of an alignment to other ranks or symbols, as in 2+4 or 1+burglary"
        raise InputError(f"{written!r} is not a combination", hint)
    whole, *rest = *sorted(ranked, key=lambda each: each.alignment.hits[:1]), *bare
    for part in rest:
        if whole.alignment.covered & part.alignment.covered:
            problem = f"the alignments in {written!r} explain the same symbol of New"
            raise InputError(problem, "combine alignments of different parts of New")
        bits = whole.new_bits + part.new_bits, whole.code_bits + part.code_bits
        whole = Scored(whole.alignment.beside(part.alignment), *bits)
    return whole


def _ranked(rank: int, listed: Sequence[Scored]) -> Scored:
    if not 1 <= rank <= len(listed):
        hint = f"there are {len(listed)}; a symbol that is a number goes in single quotes"
        raise InputError(f"there is no alignment {rank} to combine", hint)
    return listed[rank - 1]


def _bare(symbol: str, costs: Costs) -> Scored:
    """A symbol by itself explains nothing of New, and costs its M."""
    if symbol not in costs.corpus.holding:
        hint = did_you_mean(symbol, costs.corpus.holding, "name a symbol of Old")
        raise InputError(f"cannot combine the unknown symbol {symbol!r}", hint)
    row = Row(Pattern([symbol], ids=(0,)), (0,))
    return Scored(Alignment(costs.new, (row,), ()), 0.0, costs.symbol_bits(symbol))
