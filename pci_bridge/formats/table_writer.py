"""Writes a table as CSV, with its weights in a last column named `count`."""

from pci_bridge.bayes.table import MISSING, DataTable
from sp_reasoner.base.errors import InputError
from sp_reasoner.views.spreadsheet import to_csv

_WEIGHT = "count"


def write_table(table: DataTable) -> str:
    """Text that reads back as the same table."""
    states = [(*column.states, MISSING) for column in table.columns]
    records: list[dict[str, object]] = [
        {name: own[code] for name, own, code in zip(table.names, states, row, strict=True)}
        for row in table.codes.tolist()
    ]
    if table.weights is not None:
        if _WEIGHT in table.names:
            problem = f"a variable is called {_WEIGHT!r}, as the column of weights has to be"
            raise InputError(problem, "rename it, or write a .bif file")
        for record, weight in zip(records, table.weights.tolist(), strict=True):
            record[_WEIGHT] = int(weight) if weight.is_integer() else weight
    return to_csv(records)
