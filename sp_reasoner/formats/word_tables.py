"""Word lists that are tables: which column holds the entries, and which the counts."""

import csv
import re
from collections.abc import Sequence
from itertools import zip_longest

from sp_reasoner.formats.word_lines import (
    NUMBER,
    TITLES,
    Columns,
    Lines,
    are_ranks,
    counts_first,
    split_counts,
)

_MIXED = "give this line a count as the others have, or use --format counts"
_GROUPED = re.compile(r"(?:^|[\s(])[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?\)?$")
_COUNT_TITLE = re.compile(
    r"(?i)(?:(?:word|token|term|raw|total|corpus|abs\w*|rel\w*|freq\w*)[ _]?)?"
    r"(?:counts?|freqs?|frequency|occurrences)|n"
)
_OTHER_MARKS = re.compile(r".*[^\W\d] ?([|=:]) ?[0-9][0-9.,]*\s*")
_QUOTED_CELLS = re.compile(r'"[^"]*"(?: (?:"[^"]*"|[^\s"]+))*\s*')
"""As R's `write.table` writes a line."""
_FEWEST_RANKS = 5
_ENTRY_TITLE = re.compile(r"(?i)(?:word|term|token|name|phrase)s?|entry")


def table_columns(lines: Lines, is_settled: bool) -> Columns | None:
    """The two columns, if this is a table. `is_settled` takes any column of numbers for counts."""
    texts = lines.texts
    if delimiter := _delimiter(texts):
        rows = [_cells(lines, at, delimiter) for at in range(len(texts))]
    elif len(texts) > 1 and _is_header(texts[0].split(), texts[1].split()):
        rows = list(map(str.split, texts))
    else:
        return None
    if delimiter == " " and len(rows) > 1 and len(rows[0]) + 1 == len(rows[1]):
        rows[0] = ["", *rows[0]]  # R writes nothing above the rows' labels
    columns = [each for each in zip_longest(*rows, fillvalue="") if any(each)] or [
        ("",) * len(rows)
    ]
    titles = [column[0] for column in columns]
    if len(rows) > 1 and any(titles[1:]) and not any(map(NUMBER.fullmatch, titles)):
        below = [column[1:] for column in columns]
        if any(map(_is_numeric, below)) or any(map(_ENTRY_TITLE.fullmatch, titles)):
            return _by_title(lines, titles, below, is_settled)
    return _by_position(lines, columns, is_settled)


def _is_header(titles: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a cell is titled as counts are, above a number."""
    pairs = zip(titles, below, strict=False)
    return any(len(a) > 1 and _COUNT_TITLE.fullmatch(a) and NUMBER.fullmatch(b) for a, b in pairs)


def _delimiter(lines: list[str]) -> str | None:
    """What parts a header, or most lines. The commas of 1,200 and of Paris, Texas do not."""
    for mark in filter("\n".join(lines).__contains__, "\t;,"):
        if lines[1:] and mark in lines[0] and _is_header(*(each.split(mark) for each in lines[:2])):
            return mark
        parted = re.compile(r"\S *\t\s*\S" if mark == "\t" else rf"{mark}(?! +[^\W\d])")
        plain = (_GROUPED.sub("", line) for line in lines) if mark == "," else lines
        if 2 * sum(1 for line in plain if parted.search(line)) > len(lines):
            return mark
    if len(lines) > 1 and all(map(_QUOTED_CELLS.fullmatch, lines)):
        return " "
    if len(lines) > 1 and all(map(_OTHER_MARKS.fullmatch, lines)):
        mark = _OTHER_MARKS.sub(r"\1", lines[0])
        return mark if len({line.partition(mark)[0] for line in lines}) == len(lines) else None
    return None


def _cells(lines: Lines, at: int, delimiter: str) -> list[str]:
    """Each line is one row. Between tabs, a quote that encloses nothing is part of an entry."""
    cells = (line := lines.texts[at]).split(delimiter)
    if '"' in line:
        try:
            cells = next(csv.reader([line], delimiter=delimiter, strict=True))
        except csv.Error:
            if delimiter != "\t" or len(cells) == 1:
                hint = 'keep each entry on one line, and write "" for a quote'
                raise lines.error(at, "the quotes do not enclose a cell", hint) from None
    return list(map(str.strip, cells))


def _by_title(
    lines: Lines, titles: list[str], columns: Sequence[Sequence[str]], is_settled: bool
) -> Columns:
    if not titles[-1]:
        at = next(at for at, cell in enumerate(columns[-1], 1) if cell)
        raise lines.error(at, "this line has more cells than the first", "put the entry in quotes")
    named = [at for at, title in enumerate(titles) if _ENTRY_TITLE.fullmatch(title)]
    numeric = [at for at, each in enumerate(columns) if at not in named and _is_numeric(each)]
    possible = [at for at in numeric if titles[at]]  # row numbers have no title
    counts = [at for at, title in enumerate(titles) if _COUNT_TITLE.fullmatch(title)]
    counts = counts or possible * is_settled
    texts = [at for at in range(len(titles)) if at not in numeric + counts]
    texts = named or sorted(texts, key=lambda at: -len(set(columns[at])))
    if len(counts) > 1 or (possible and not counts):
        may = " or ".join(repr(titles[at]) for at in counts or possible)
        hint = "title one column count, or delete those that hold no counts"
        raise lines.error(0, f"it is not clear whether {may} holds the counts", hint)
    if not texts:
        raise lines.error(0, "no column holds the entries", TITLES)
    return Columns(columns[texts[0]], columns[counts[0]] if counts else [""] * len(columns[0]))


def _by_position(lines: Lines, columns: Sequence[Sequence[str]], is_settled: bool) -> Columns:
    """With no header, there must be just the entries and then their counts."""
    if len(columns) > 2 and are_ranks(columns[0], fewest=2):
        columns = columns[1:]
    if len(columns) == 2 and _is_numeric(columns[0]) and not _is_numeric(columns[1]):
        return counts_first(lines, Columns(columns[1], columns[0]), is_settled)
    entries, counts, *others = *map(list, columns), [""] * len(columns[0])
    if len(others) > 1:
        at = next(at for at, cell in enumerate(others[0]) if cell)
        hint = f"{TITLES}; or put an entry that holds a comma in quotes"
        raise lines.error(at, "this line has a third column", hint)
    if are_ranks(counts, _FEWEST_RANKS) and not is_settled:
        hint = "use --format counts if they are counts, or else delete them"
        raise lines.error(0, "the numbers run 1, 2, 3, so they may be ranks", hint)
    bare = [at for at, count in enumerate(counts) if not count]
    for at, entry, count in zip(bare, *split_counts([entries[at] for at in bare]), strict=True):
        if count and not is_settled:
            raise lines.error(at, f"{count} may be the count of {entry!r}, or part of it", _MIXED)
        entries[at], counts[at] = entry, count
    return Columns(entries, counts)


def _is_numeric(column: Sequence[str]) -> bool:
    cells = list(filter(None, column))
    return 2 * sum(1 for cell in cells if cell.isdecimal() or NUMBER.fullmatch(cell)) > len(cells)
