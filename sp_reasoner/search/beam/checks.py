"""The rules of legality in time about linear in an alignment, for the many that a beam builds."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import pairwise

from sp_reasoner.alignment import Alignment
from sp_reasoner.readings.sp61.legality import pieces_in_order


def broken_rule_quickly(alignment: Alignment, *, empty_rules: bool = False) -> str | None:
    """`legality.broken_rule`, for an alignment that is known to be built from New."""
    if not _keeps_order(alignment):
        return "no mismatch"
    return broken_row_rule(alignment, empty_rules=empty_rules)


def broken_row_rule(alignment: Alignment, *, empty_rules: bool = False) -> str | None:
    """Rules 2, 4, 5 and 6: all that is left to check where rows were merged in order."""
    if len(alignment.rows) == 1:
        return None
    for name, holds in _ROW_RULES:
        if not holds(alignment):
            return name
    return None if _no_idle_repeat(alignment, empty_rules) else "no idle repeats"


def _keeps_order(alignment: Alignment) -> bool:
    """Rule 3: the rows order the columns just as they are numbered, but for the one exception.

    The order is total exactly if each column is directly before the next in some row.
    """
    observed = [column for _, column in alignment.hits]
    lines = [observed, *(row.columns for row in alignment.rows)]
    links = {link for line in lines for link in pairwise(line)}
    if any(left >= right for left, right in links) or not pieces_in_order(alignment):
        return False
    if links.issuperset(pairwise(range(len(alignment.projection)))):
        return True
    going_on = {column for row in alignment.rows for column in row.columns[:-1]}
    trailing = set(observed) - going_on
    inferred = sum(1 << column for column in alignment.shared.keys() - observed)
    return all(
        (before | inferred if column in trailing else before) & (every := (1 << column) - 1)
        == every
        for column, before in enumerate(bits_before(alignment))
    )


def bits_before(alignment: Alignment) -> list[int]:
    """For each column, a bit for every column that the rows and New put before it."""
    lines = [[column for _, column in alignment.hits], *(row.columns for row in alignment.rows)]
    before = [0] * len(alignment.projection)
    for left, right in sorted(link for line in lines for link in pairwise(line)):
        before[right] |= before[left] | 1 << left
    return before


def _no_self_match(alignment: Alignment) -> bool:
    rows = alignment.rows
    if len({row.pattern.symbols for row in rows}) == len(rows):
        return True
    return all(
        len({(rows[number].pattern.symbols, position) for number, position in held}) == len(held)
        for held in alignment.shared.values()
    )


def _no_redundant_row(alignment: Alignment) -> bool:
    rows, shared = alignment.rows, alignment.shared
    return not any(
        other != number and set(rows[other].columns).issuperset(row.columns)
        for number, row in enumerate(rows)
        if all(map(shared.__contains__, row.columns))
        for other, _ in shared[row.columns[0]]
    )


def _brackets_pair_up(alignment: Alignment) -> bool:
    partner: dict[int, int] = {}
    seconds: list[int] = []
    for row in alignment.rows:
        columns, pairs = row.columns, row.pattern.brackets
        for opening, closing in pairs:
            left, right = columns[opening], columns[closing]
            if partner.setdefault(left, right) != right or partner.setdefault(right, left) != left:
                return False
        if pairs and pairs[-1] == (0, len(columns) - 1):
            seconds += columns[row.pattern.head + 1 : row.pattern.head + 2]
    return len(set(seconds)) == len(seconds)


def _labels_follow_brackets(alignment: Alignment) -> bool:
    rows, projection = alignment.rows, alignment.projection
    return "<" not in projection or all(
        len({rows[number].columns[position + 1 : position + 2] for number, position in held}) == 1
        for column, held in alignment.shared.items()
        if projection[column] == "<"
    )


def _no_idle_repeat(alignment: Alignment, empty_rules: bool) -> bool:
    observed = [column for _, column in alignment.hits]
    spans = set()
    for row in alignment.rows:
        start, end = bisect_left(observed, row.columns[0]), bisect_right(observed, row.columns[-1])
        span = row.pattern.symbols, start, end
        if span in spans and not (empty_rules and start == end):
            return False
        spans.add(span)
    return True


_ROW_RULES: tuple[tuple[str, Callable[[Alignment], bool]], ...] = (
    ("brackets pair up", _brackets_pair_up),
    ("brackets pair up", _labels_follow_brackets),
    ("no self-match", _no_self_match),
    ("no redundant row", _no_redundant_row),
)
