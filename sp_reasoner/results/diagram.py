"""An alignment laid out for drawing."""

from collections import defaultdict
from itertools import groupby

from sp_reasoner.alignment import Alignment
from sp_reasoner.views.document import Diagram


def diagram(alignment: Alignment, caption: str = "") -> Diagram:
    """The projection, with a column of its own for each unmatched symbol of New."""
    unmatched = _unmatched_before(alignment)
    observed = {column for _, column in alignment.hits}
    symbols: list[str] = []
    new_row: list[int] = []
    moved: list[int] = []
    for column in range(len(alignment.projection) + 1):
        new_row += range(len(symbols), len(symbols) + len(unmatched[column]) + (column in observed))
        symbols += unmatched[column]
        moved.append(len(symbols))
        symbols += alignment.projection[column : column + 1]
    rows = alignment.rows_from_left()
    return Diagram(symbols, [new_row, *([moved[c] for c in row.columns] for row in rows)], caption)


def _unmatched_before(alignment: Alignment) -> defaultdict[int, list[str]]:
    """An unmatched symbol goes just after the previous hit of its piece, else before the first."""
    new, column_of = alignment.new, dict(alignment.hits)
    before: defaultdict[int, list[str]] = defaultdict(list)
    for _, piece in groupby(range(len(new.symbols)), new.piece_of.__getitem__):
        positions = list(piece)
        columns = (column_of[position] for position in positions if position in column_of)
        column = next(columns, len(alignment.projection))
        for position in positions:
            if position in column_of:
                column = column_of[position] + 1
            else:
                before[column].append(new.symbols[position])
    return before
