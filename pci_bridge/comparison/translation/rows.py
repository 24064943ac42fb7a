"""The rows of a table, or the worlds of a network, as patterns."""

import numpy as np

from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.translation.translated import Translated
from sp_reasoner.corpus import Corpus, Pattern


def symbol(variable: str, state: str) -> str:
    """An observation as one symbol.

    >>> symbol("blood pressure", "very low")
    'blood␣pressure=very␣low'
    """
    return f"{variable}={state}".replace(" ", "␣")


def row_patterns(cases: Translated[DataTable]) -> Translated[Corpus]:
    """A pattern for each distinct row. A missing value has no symbol.

    Each starts with an ID of its own, as Wolff's do. That keeps two rows out of one alignment,
    and makes a row's code length follow its frequency under either coding.
    """
    table = cases.model
    codes, row_of = np.unique(table.codes, axis=0, return_inverse=True)
    frequencies = np.bincount(row_of, table.weights).tolist()
    symbols = [[symbol(each.name, state) for state in each.states] for each in table.columns]
    patterns = [
        Pattern(
            (
                f"case{case}",
                *[own[code] for own, code in zip(symbols, row, strict=True) if code >= 0],
            ),
            frequency,
        )
        for case, (row, frequency) in enumerate(zip(codes.tolist(), frequencies, strict=True), 1)
        if frequency > 0
    ]
    assumption = "Each distinct case is a pattern: an ID, then a symbol for each variable's value."
    return Translated(Corpus(patterns), (*cases.assumptions, assumption))
