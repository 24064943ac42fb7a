"""Which alignments are only a step towards another (Wolff 1999, §6.1)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from math import inf

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.base.effort import Effort

_STEPS = 1_000_000


def general_members(alignments: Sequence[Alignment], complete: bool) -> frozenset[int]:
    """The numbers of the alignments that are another with rows deleted.

    Taken largest first, each need only be sought in the specific ones that have all its features.
    A pruned set may be vast and is inexact anyway, so there the work is bounded.
    """
    sizes = [len(each.rows) for each in alignments]
    if len(set(sizes)) < 2:
        return frozenset()
    specific: list[Alignment] = []
    having: defaultdict[Hashable, int] = defaultdict(int)  # a bit for each specific alignment
    general, effort = set(), Effort(inf if complete else _STEPS)
    for number in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        alignment, features = alignments[number], _features(alignments[number])
        hosts = (1 << len(specific)) - 1
        for feature in [*features, ("more rows than", sizes[number])]:
            hosts &= having[feature]
        while hosts and effort.spend(1):
            host = hosts.bit_length() - 1
            if _is_part_of(alignment, specific[host], effort):
                general.add(number)
                break
            hosts ^= 1 << host
        else:
            for feature in [*features, *(("more rows than", n) for n in range(sizes[number]))]:
                having[feature] |= 1 << len(specific)
            specific.append(alignment)
    return frozenset(general)


def _features(alignment: Alignment) -> list[Hashable]:
    """Its patterns and its joins, numbered where they repeat. Deleting rows adds none."""
    patterns = [row.pattern.symbols for row in alignment.rows]
    joins = (
        pair
        for held in alignment.shared.values()
        for pair in combinations(sorted([(patterns[number], at) for number, at in held]), 2)
    )
    counts = Counter[Hashable]([*patterns, *joins])
    return [(feature, repeat) for feature, count in counts.items() for repeat in range(count)]


def _is_part_of(part: Alignment, whole: Alignment, effort: Effort) -> bool:
    """Whether deleting rows of `whole` can leave the rows and joins of `part`.

    Which columns hold the hits does not matter, as alignments that differ only so count once.
    """
    rows = sorted(part.rows, key=lambda row: row.columns)
    placements: list[Iterator[dict[int, int]]] = [iter([{}])]
    while placements and effort.spend(len(whole.rows)):
        if (moved := next(placements[-1], None)) is None:
            placements.pop()
        elif len(placements) <= len(rows):
            placements.append(_with_last_row(moved, rows[: len(placements)], whole))
        else:
            return True
    return False


def _with_last_row(
    moved: dict[int, int], rows: Sequence[Row], whole: Alignment
) -> Iterator[dict[int, int]]:
    """Each way to extend a one-to-one map of columns over the last row. Repeats keep order."""
    *earlier, row = rows
    symbols = row.pattern.symbols
    after = max((moved[e.columns[0]] for e in earlier if e.pattern.symbols == symbols), default=-1)
    for image in whole.rows:
        if image.pattern.symbols == symbols and image.columns[0] > after:
            pairs = dict(zip(row.columns, image.columns, strict=True))
            extended = pairs | moved
            if pairs.items() <= extended.items() and len(set(extended.values())) == len(extended):
                yield extended
