"""Records as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from sp_reasoner.base.bins import NUMBER
from sp_reasoner.views.cells import visible

_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]")
_NUMBER = re.compile(NUMBER)


def to_csv(records: Sequence[Mapping[str, object]]) -> str:
    """A header of every key, then a line for each record, at full precision.

    >>> print(to_csv([{"symbol": "=1+1", "cd": -2.5}, {"symbol": "fire"}]), end="")
    symbol,cd
    '=1+1,-2.5
    fire,
    """
    keys = list(dict.fromkeys(key for record in records for key in record))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, keys))
    writer.writerows([_cell(record.get(key)) for key in keys] for record in records)
    return text.getvalue()


def _cell(value: object) -> str:
    """A leading apostrophe is how spreadsheets mark text that only looks like a formula."""
    if value is None:
        return ""
    text = visible(" ".join(map(str, value)) if isinstance(value, list | tuple) else str(value))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that `to_csv` puts before what looks like a formula."""
    is_guarded = cell.startswith("'") and not cell.endswith("'") and _FORMULA.match(cell, 1)
    return cell[1:] if is_guarded else cell
