"""Rows that cut across others, as `Num PL ; Np Vp` ties a noun to its verb.

Such a row's head is inside a row with brackets, which is not its host. It fits if the other rows
hold its symbols in its order. That is just what a further piece of New would ask of them.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import fsum, log2
from typing import NamedTuple

from attrs import define, evolve

from sp_reasoner.corpus import New, Pattern
from sp_reasoner.readings.message.brackets import is_closed
from sp_reasoner.readings.message.occasions import Branch, Occasions
from sp_reasoner.search.occasions.forest import Node, Option, choice


@define(eq=False, repr=False, weakref_slot=False)
class Crossing(Branch):
    """`anchors` maps the positions of its symbols that other rows hold to positions after New."""

    anchors: dict[int, int]


class _Fit(NamedTuple):
    rows: tuple[tuple[Crossing, list[tuple[int, int]]], ...]
    root: Node
    starts: int


def crossing_patterns(model: Occasions, rows: Iterable[Pattern]) -> dict[str, list[Pattern]]:
    """For each head inside these rows, its patterns that could cut across them."""
    found: dict[str, list[Pattern]] = {}
    for row in () if model.unordered else rows:
        inside = {symbol for symbol in row.symbols if model.is_head(symbol)}
        inside -= {row.name, *(slot.name for slot in model.slots(row))}
        for name in inside - found.keys() if inside and row.brackets else ():
            found[name] = [each for each in model.corpus.headed(name) if _anchors(model, each)]
    return {
        name: sorted(own, key=lambda p: p.symbols) for name, own in sorted(found.items()) if own
    }


def _anchors(model: Occasions, pattern: Pattern) -> list[int]:
    """The positions of the symbols that other heads' patterns hold, if it can fit at all.

    A symbol of its own must go where another pattern leaves no symbol, or they would mismatch.
    """
    corpus, symbols = model.corpus, pattern.symbols

    def others(at: int) -> Iterable[Pattern]:
        holders = (corpus.patterns[number] for number in corpus.holding[symbols[at]])
        return (each for each in holders if each.name != pattern.name)

    anchors = [at for at in range(len(symbols)) if any(others(at))]
    fits = all(
        right == left + 1
        or any((symbols[left], symbols[right]) in pairwise(each.symbols) for each in others(left))
        for left, right in pairwise(anchors)
    )
    spans = anchors[:1] == [0] and anchors[-1] == len(symbols) - 1
    return anchors if fits and spans and not (pattern.is_link or is_closed(pattern)) else []


def with_crossing_rows(
    model: Occasions,
    new: New,
    need: int,
    patterns: dict[str, list[Pattern]],
    explain: Callable[[New, int], tuple[Node, int] | None],
) -> tuple[Node, int] | None:
    """The explanations in which as many of these heads as can have a row that fits.

    Such a row costs −log2(frequency / total), and the rows that cannot fit drop out of the total.
    """
    fits: dict[tuple[Pattern, ...], _Fit] = {}
    for own in patterns.values():
        for chosen in [(*before, each) for before in [(), *fits] for each in own]:
            if fit := _fit(model, new, need, chosen, explain):
                fits[chosen] = fit
    if not fits:
        return None
    fewest = min(fit.starts for fit in fits.values())
    able = [set(chosen) for chosen, fit in fits.items() if fit.starts == fewest]
    kept = [c for c in fits if set(c) in able and not any(set(c) < other for other in able)]
    fitting = {each for chosen in kept for each in chosen}
    options = []
    for chosen in kept:
        node = fits[chosen].root
        for row, hits in fits[chosen].rows:
            total = fsum(each.frequency for each in fitting if each.name == row.pattern.name)
            row = evolve(row, probability=row.pattern.frequency / total)
            node = choice([Option(-log2(row.probability), row, hits, [(None, node)])])
        options += node.options
    return choice(options), fewest


def _fit(
    model: Occasions,
    new: New,
    need: int,
    chosen: Sequence[Pattern],
    explain: Callable[[New, int], tuple[Node, int] | None],
) -> _Fit | None:
    pieces, offset, rows = list(new.pieces), len(new.symbols), []
    for pattern in chosen:
        anchors = {at: position for position, at in enumerate(_anchors(model, pattern), offset)}
        hits = []
        for at, symbol in enumerate(pattern.symbols):
            own = [1 << p for p in new.positions.get(symbol, ()) if need >> p & 1]
            if own and at not in anchors:
                hits.append((own[0], at))
                need ^= own[0]
        rows.append((Crossing(pattern, model.branch(pattern).head, "case", 1.0, anchors), hits))
        pieces.append(tuple([pattern.symbols[at] for at in anchors]))
        need |= ((1 << len(anchors)) - 1) << offset
        offset += len(anchors)
    found = explain(New(pieces), need)
    return _Fit(tuple(rows), *found) if found else None
