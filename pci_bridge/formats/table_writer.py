"""Writes a table as CSV, with its weights in a last column."""

import re

import numpy as np
from attrs import evolve

from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import require_distinct
from pci_bridge.formats.cells import GAP, Cells
from pci_bridge.formats.weights import ALWAYS_WEIGHTS, evident_weights
from sp_reasoner.base.bins import MISSING
from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.views.spreadsheet import to_csv

_LOOKS_LIKE_GAP = re.compile(rf'("(?:[^"]|"")*+")|(?<![^,\n])({GAP})(?![^,\n])')


def write_table(table: DataTable) -> str:
    """Text that reads back as the same table."""
    columns = [
        Cells(
            column.name,
            np.array([*column.states, MISSING], object)[codes].tolist(),
            lambda _: Place(""),
        )
        for column, codes in zip(table.columns, table.codes.T, strict=True)
    ]
    if table.weights is not None:
        weights = [repr(each).removesuffix(".0") for each in table.weights.tolist()]
        columns.append(evolve(columns[0], name="count", values=weights))
        if "count" in table.names or not _ends_in_weights(columns):
            columns[-1] = evolve(columns[-1], name=ALWAYS_WEIGHTS)
    names = [each.name for each in columns]
    require_distinct(names, "column")
    rows = zip(*(each.values for each in columns), strict=True)
    text = to_csv([dict(zip(names, row, strict=True)) for row in rows])
    return _LOOKS_LIKE_GAP.sub(lambda found: found[1] or f'"{found[2]}"', text)


def _ends_in_weights(columns: list[Cells]) -> bool:
    try:
        return evident_weights(columns, None) is columns[-1]
    except InputError:
        return False
