"""Reads a table from CSV or ARFF."""

from collections.abc import Sequence
from math import isclose

from attrs import evolve

from pci_bridge.bayes.table import DataTable, encode
from pci_bridge.formats.arff import arff_columns, is_arff
from pci_bridge.formats.cells import Cells, amount
from pci_bridge.formats.delimited import csv_columns
from pci_bridge.formats.weights import NO_WEIGHTS, evident_weights, named_weights, read_weights
from sp_reasoner.base.limits import MEMORY_GB, require_memory
from sp_reasoner.base.text import Text

_TOTALS = {"total", "totals", "grand total", "sum"}


def parse_table(
    text: Text, weights: str | None = None, target: str | None = None, memory_gb: float = MEMORY_GB
) -> DataTable:
    """`weights` names the column that weighs the rows, or is "none". A `target` is not guessed."""
    notes: list[str] = []
    if is_arff(text):
        columns, weighing = arff_columns(text, memory_gb)
        if weighing and weights is None:
            notes.append("The numbers in braces weigh the rows.")
    else:
        cells = sum(map(text.content.count, ",;\t|\n"))
        require_memory(24 * cells, memory_gb, "the table")
        columns, notes = csv_columns(text)
        if _ends_in_totals(columns):
            line = columns[0].place(len(columns[0].values) - 1).line
            notes.append(f"Line {line} is skipped as a row of totals.")
            columns = [evolve(each, values=each.values[:-1]) for each in columns]
        weighing = evident_weights(columns, target) if weights is None else None
    if weights is not None:
        weighing = named_weights(columns, weights)
    variables = [each for each in columns if each is not weighing]
    name = weighing.name if weighing and len(variables) < len(columns) else None
    if name:
        otherwise = f" If it is a variable, give --weights {NO_WEIGHTS}." * (weights is None)
        notes.append(f"The column {name!r} weighs the rows.{otherwise}")
    coded = [encode(each.name, each.values, each.states) for each in variables]
    return evolve(
        DataTable.from_columns(coded, read_weights(weighing) if weighing else None, text.source),
        notes=(*notes, *(note for each in variables for note in each.notes)),
        weight_column=name,
        nominal=frozenset(each.name for each in variables if each.states),
    )


def _ends_in_totals(columns: Sequence[Cells]) -> bool:
    """The last row says `Total`, and then holds either nothing or some column's sum."""

    def adds_up(values: Sequence[str]) -> bool:
        *parts, total = (amount(each) or 0 for each in values)
        return total > 0 and isclose(sum(parts), total, rel_tol=0.005)

    first, *others = (each.values for each in columns)
    if first[-1].lower().rstrip(":") not in _TOTALS or len(first) < 3 or not others:
        return False
    return not any(each[-1] for each in others) or any(map(adds_up, others))
