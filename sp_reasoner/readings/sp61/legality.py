"""Which alignments are legal: the six rules of docs/methods/sp.md, each as it is stated there.

The beam uses a faster form of them, which the tests hold to this one.
"""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, groupby, pairwise, permutations, product

from sp_reasoner.alignment import Alignment, Row


def broken_rule(alignment: Alignment, *, empty_rules: bool = False) -> str | None:
    """The name of a rule that `alignment` breaks, or `None` if it is legal.

    `empty_rules` exempts the rows that span nothing of New from rule 6, as a grammar needs.
    """
    pairs = list(permutations(alignment.rows, 2))
    if not built_from_new(alignment):
        return "built from New"
    if not keeps_order(alignment):
        return "no mismatch"
    if not all(brackets_pair_up(*pair) for pair in pairs):
        return "brackets pair up"
    if any(self_match(*pair) for pair in pairs):
        return "no self-match"
    if any(redundant(*pair) for pair in pairs):
        return "no redundant row"
    if any(idle_repeat(*pair, alignment, empty_rules) for pair in pairs):
        return "no idle repeats"
    return None


def built_from_new(alignment: Alignment) -> bool:
    """Rule 1, as far as its outcome shows: New is matched, and a column holds one symbol."""
    cells = {(column, alignment.new.symbols[position]) for position, column in alignment.hits}
    for row in alignment.rows:
        cells.update(zip(row.columns, row.pattern.symbols, strict=True))
    return bool(alignment.hits) and len(cells) == len(alignment.projection)


def self_match(row: Row, other: Row) -> bool:
    """Against rule 2: a symbol shares a column with itself in another appearance of its pattern."""
    return _repeats(row, other) and any(
        mine == theirs for mine, theirs in zip(row.columns, other.columns, strict=True)
    )


def keeps_order(alignment: Alignment) -> bool:
    """Rule 3: the rows, New included, put every two columns in the order of their numbers.

    The exception: an observed column that ends each row in it may be unordered against an
    unobserved one that joins rows, and then goes after it.
    """
    observed = [column for _, column in alignment.hits]
    before = columns_before([observed, *(row.columns for row in alignment.rows)])
    if before is None or not pieces_in_order(alignment):
        return False
    trailing = set(observed).difference(*(row.columns[:-1] for row in alignment.rows))
    inferred = alignment.shared.keys() - observed
    return all(
        right not in before[left]
        and (left in before[right] or (left in inferred and right in trailing))
        for left, right in combinations(sorted(before), 2)
    )


def columns_before(rows: Iterable[Sequence[int]]) -> dict[int, set[int]] | None:
    """For each column, all that these rows put before it. `None` if they disagree.

    >>> columns_before([[0, 1], [1, 2]]), columns_before([[0, 1], [1, 0]])
    ({0: set(), 1: {0}, 2: {0, 1}}, None)
    """
    before: dict[int, set[int]] = {}
    for row in rows:
        for at, column in enumerate(row):
            before.setdefault(column, set()).update(row[at - 1 : at] if at else ())
    try:
        for column in TopologicalSorter(before).static_order():
            before[column].update(*[before[each] for each in before[column]])
    except CycleError:
        return None
    return before


def pieces_in_order(alignment: Alignment) -> bool:
    """Each piece of New is matched from left to right, with no other piece in between."""
    piece_of, positions = alignment.new.piece_of, [position for position, _ in alignment.hits]
    runs = [piece for piece, _ in groupby(positions, piece_of.__getitem__)]
    return len(set(runs)) == len(runs) and all(
        left < right for left, right in pairwise(positions) if piece_of[left] == piece_of[right]
    )


def redundant(row: Row, other: Row) -> bool:
    """Against rule 4: all the columns of a row belong to one other row."""
    return set(row.columns) <= set(other.columns)


def brackets_pair_up(row: Row, other: Row) -> bool:
    """Rule 5: pairs share both ends or neither, `<` brings its label, and no ID is borrowed."""
    ends_agree = all(
        (row.columns[a] == other.columns[c]) == (row.columns[b] == other.columns[d])
        for (a, b), (c, d) in product(row.pattern.brackets, other.pattern.brackets)
    )
    labels, other_labels = _labels(row), _labels(other)
    labels_agree = all(
        labels[column] == other_labels[column] for column in labels.keys() & other_labels
    )
    return ends_agree and labels_agree and set(id_column(row)).isdisjoint(id_column(other))


def _labels(row: Row) -> dict[int, tuple[int, ...]]:
    """For the column of each `<`, that of the symbol after it."""
    opened = (at for at, symbol in enumerate(row.pattern.symbols) if symbol == "<")
    return {row.columns[at]: row.columns[at + 1 : at + 2] for at in opened}


def id_column(row: Row) -> tuple[int, ...]:
    """The column after the label, if the row ends by closing its first symbol."""
    after, closed = row.pattern.head + 1, (0, len(row.columns) - 1) in row.pattern.brackets
    return row.columns[after : after + 1] if closed else ()


def idle_repeat(row: Row, other: Row, alignment: Alignment, empty_rules: bool) -> bool:
    """Against rule 6: two appearances of one pattern span the same stretch of New."""

    def stretch(each: Row) -> tuple[int, int]:
        start = sum(column < each.columns[0] for _, column in alignment.hits)
        return start, sum(column <= each.columns[-1] for _, column in alignment.hits)

    if not _repeats(row, other):
        return False
    start, end = stretch(row)
    return (start, end) == stretch(other) and not (empty_rules and start == end)


def _repeats(row: Row, other: Row) -> bool:
    return row.pattern.symbols == other.pattern.symbols
