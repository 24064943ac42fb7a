"""Alignments with one Old row, by dynamic programming over the hits of each pattern.

One row costs the same however it is matched, so its best alignment is the chain of hits with
the highest B_N. This is all that a flat corpus needs, however many of its patterns match.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import heappush, heappushpop, nlargest
from math import isqrt
from operator import itemgetter
from typing import TypeAlias

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.base.effort import Effort
from sp_reasoner.corpus import Pattern
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.readings.sp61.coding import score

_PAIRS = 300_000
"""About how many pairs of hits are tried for one pattern."""
_EARLIEST = 1 << 256
_UNIT = 2**40
"""Bits are summed as integers, so that equal sums tie exactly."""

_Merit: TypeAlias = tuple[int, int, int]
"""B_N, the number of hits, and a number that is higher the earlier they are in New."""
_Chain: TypeAlias = tuple[_Merit, int, int, int, "_Chain | None"]
"""Its merit, its last hit in the row and in New, the pieces it has used, and its other hits."""

_merit = itemgetter(0)


def relevant_patterns(costs: Costs) -> dict[int, float]:
    """The patterns that hold a symbol of New, by the most B_N that each could give alone."""
    ceilings: defaultdict[int, float] = defaultdict(float)
    for symbol, positions in costs.new.positions.items():
        bits = costs.most_bits(positions[:1])
        for number, count in Counter(costs.corpus.holding.get(symbol, ())).items():
            ceilings[number] += bits * min(count, len(positions))
    return dict(sorted(ceilings.items(), key=lambda each: -each[1]))


def best_single_rows(
    ceilings: Mapping[int, float], costs: Costs, count: int, effort: Effort
) -> Iterator[Scored]:
    """The best alignment of each pattern that could be among the best `count`."""
    best: list[float] = []
    for number, ceiling in ceilings.items():
        floor = best[0] - 1e-6 if len(best) == count else float("-inf")
        pattern = costs.corpus.patterns[number]
        if ceiling < floor or not effort.spend(10):
            return
        hits = _best_hits(pattern, costs.new.positions, costs, effort)
        scored = score(_one_row(pattern, costs, hits), costs)
        (heappushpop if len(best) == count else heappush)(best, scored.cd)
        if scored.cd >= floor:
            yield scored


def single_rows_covering(covered: frozenset[int], costs: Costs, effort: Effort) -> Iterator[Scored]:
    """Every one-row alignment that covers exactly these positions of New."""
    wanted: defaultdict[str, list[int]] = defaultdict(list)
    for position in sorted(covered):
        wanted[costs.new.symbols[position]].append(position)
    rarest, *others = sorted((costs.corpus.holding.get(each, ()) for each in wanted), key=len)
    for number in sorted(set(rarest).intersection(*others)):
        pattern = costs.corpus.patterns[number]
        if len(pattern.symbols) >= len(covered) and effort.spend(10):
            hits = _best_hits(pattern, wanted, costs, effort, longest=True)
            if len(hits) == len(covered):
                yield score(_one_row(pattern, costs, hits), costs)


def _one_row(pattern: Pattern, costs: Costs, hits: tuple[tuple[int, int], ...]) -> Alignment:
    return Alignment(costs.new, (Row(pattern, _columns(len(pattern.symbols))),), hits)


@lru_cache(maxsize=64)
def _columns(count: int) -> tuple[int, ...]:
    return tuple(range(count))


def _best_hits(
    pattern: Pattern,
    positions: Mapping[str, Sequence[int]],
    costs: Costs,
    effort: Effort,
    longest: bool = False,
) -> tuple[tuple[int, int], ...]:
    """The chain of hits with the highest B_N, or with `longest` the best of the longest.

    Where there are too many hits to pair them all, only those near the best chain so far are tried.
    """
    places = [(at, positions[each]) for at, each in enumerate(pattern.symbols) if each in positions]
    per_place = max(_PAIRS // len(places), 32)
    most = min(max([len(own) for _, own in places]), isqrt(per_place // 2))
    window = per_place // most
    chains: list[_Chain] = []
    for (column, own), ahead in zip(places, _pieces_ahead(places, costs), strict=True):
        if len(chains) > window or len(own) > most:
            effort.dropped = True
            chains = nlargest(window, chains, key=_merit)
            middle = bisect(own, chains[0][2]) if chains else 0
            own = own[max(0, middle - most // 2) :][:most]
        if not effort.spend(len(own) * (len(chains) + 4)) and chains:
            break
        worth = costs.most_bits(own[:1]) * _UNIT
        chains += [
            longer
            for position in own
            for longer in _extend(chains, column, position, ahead, worth, longest, costs)
        ]
    hits = []
    chain: _Chain | None = max(chains, key=_merit)
    while chain is not None:
        _, column, position, _, chain = chain
        hits.append((position, column))
    return tuple(reversed(hits))


def _pieces_ahead(places: Sequence[tuple[int, Sequence[int]]], costs: Costs) -> list[int]:
    """After each place in the row, a bit for each piece of New that can still be hit."""
    piece_of, ahead = costs.new.piece_of, [0] * len(places)
    if len(costs.new.pieces) > 1:
        types = {own[0]: own for _, own in places}
        pieces = {first: sum({1 << piece_of[at] for at in own}) for first, own in types.items()}
        for at in range(len(places) - 1, 0, -1):
            ahead[at - 1] = ahead[at] | pieces[places[at][1][0]]
    return ahead


def _extend(
    earlier: Sequence[_Chain],
    column: int,
    position: int,
    ahead: int,
    worth: float,
    longest: bool,
    costs: Costs,
) -> Iterator[_Chain]:
    """The best chains that end in this hit: one for each set of pieces that they rule out."""
    piece_of = costs.new.piece_of
    piece = piece_of[position]
    bit, early, bonus = 1 << piece, _EARLIEST >> position, longest * _UNIT**2
    best: dict[int, tuple[_Merit, _Chain | None]] = {
        bit & ahead: ((bonus + int(worth), 1, early), None)
    }
    for chain in earlier:
        (bits, length, earliness), last_column, last_position, used, _ = chain
        if piece_of[last_position] != piece:
            if used & bit:
                continue
            gain = worth
        elif last_position < position:
            gain = worth * costs.gap_factor((position - last_position) * (column - last_column))
        else:
            continue
        merit = bits + bonus + int(gain), length + 1, earliness + early
        used = (used | bit) & ahead
        if used not in best or merit > best[used][0]:
            best[used] = merit, chain
    return ((merit, column, position, used, rest) for used, (merit, rest) in best.items())
