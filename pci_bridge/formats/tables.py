"""Reads a table from CSV or ARFF."""

from attrs import evolve

from pci_bridge.bayes.table import DataTable, encode
from pci_bridge.formats.arff import arff_columns, is_arff
from pci_bridge.formats.delimited import csv_columns
from pci_bridge.formats.totals import total_rows
from pci_bridge.formats.weights import (
    NO_WEIGHTS,
    evident_weights,
    named_weights,
    read_weights,
    unread_counts,
)
from sp_reasoner.base.limits import MEMORY_GB, require_memory
from sp_reasoner.base.text import Text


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
        if totals := total_rows(columns):
            line, others = columns[0].place(totals[0]).line, len(totals) - 1
            more = f", and {others:,} more likewise" * bool(others)
            otherwise = "If it is a case, give it another label."
            notes.append(f"Line {line} is skipped as a row of totals{more}. {otherwise}")
            columns = [each.without(set(totals)) for each in columns]
        weighing = evident_weights(columns, target) if weights is None else None
        if weights is None and not weighing:
            notes += unread_counts(columns, target)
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
