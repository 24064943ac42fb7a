"""The paper's coding: rows are named by their ID symbols, less what other rows imply."""

from sp_reasoner.alignment import Alignment
from sp_reasoner.corpus import Corpus, Symbols
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.scoring import Scored


def score(alignment: Alignment, costs: Costs) -> Scored:
    """A legal alignment with its B_N and B_E."""
    return Scored(alignment, costs.new_bits(alignment), sp61_bits(alignment, costs))


def sp61_bits(alignment: Alignment, costs: Costs) -> float:
    """B_E = Σ V over the Old rows.

    V starts at E and stops at 0. In each shared column the row that starts furthest left leads,
    and every other row loses M(x)·F(s), where s = (steps in the row) × (steps in columns) since
    that row's previous hit.
    """
    rows, shared = alignment.rows, alignment.shared
    full = [costs.pattern_bits(row.pattern) for row in rows]
    if not shared:
        return sum(full)
    hit_columns = shared.keys() | [column for _, column in alignment.hits]
    leaders_first = sorted(
        range(len(rows)),
        key=lambda n: (rows[n].columns[0], -round(full[n], 9), rows[n].pattern.symbols),
    )
    led: set[int] = set()
    total = 0.0
    for number in leaders_first:
        row, bits, previous = rows[number], full[number], -1
        columns, symbols = row.columns, row.pattern.symbols
        for position, column in enumerate(columns):
            if column in led:
                steps = 1 if previous < 0 else (position - previous) * (column - columns[previous])
                bits -= costs.symbol_bits(symbols[position]) * costs.gap_factor(steps)
            if column in hit_columns:
                previous = position
        led.update(columns)
        total += max(bits, 0.0)
    return total


def code_symbols(alignment: Alignment, corpus: Corpus) -> Symbols:
    """The ID symbols whose column holds no other kind of Old symbol."""
    return tuple([alignment.projection[column] for column in code_columns(alignment, corpus)])


def code_columns(alignment: Alignment, corpus: Corpus) -> list[int]:
    """The column of each symbol of the code."""
    ids = [corpus.id_positions(row.pattern) for row in alignment.rows]
    columns = {row.columns[at] for row, own in zip(alignment.rows, ids, strict=True) for at in own}
    return [
        column
        for column in sorted(columns)
        if all(position in ids[number] for number, position in alignment.shared.get(column, ()))
    ]
