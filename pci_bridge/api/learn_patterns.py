"""Learn a few readable patterns from a table."""

from collections.abc import Iterable
from math import log2
from pathlib import PurePath

import numpy as np

from pci_bridge.api.training import Rows, classes_to_learn, require_seed, table_from
from pci_bridge.bayes.binning import BINS
from pci_bridge.bayes.naive import counts
from pci_bridge.bayes.table import DataTable, mark_missing
from pci_bridge.comparison.evaluation.learnt import LearntPatterns, OnOtherRows
from pci_bridge.comparison.evaluation.scores import likeliest
from pci_bridge.factors.arrays import Floats
from pci_bridge.formats.new_rows import Chunk, recode
from pci_bridge.learning.patterns.learner import Learnt, learn
from pci_bridge.learning.patterns.mixture import Mixture
from pci_bridge.learning.patterns.numbers import fine_binning
from pci_bridge.learning.patterns.portraits import portraits
from pci_bridge.learning.preparation import describe_gaps, describe_identifiers, identifiers
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB

REPRICED = (
    "The model's probabilities are adjusted to predict {}, so they are not the table's "
    "frequencies. The rows, shares and bits that are listed are counted."
)
_ROWS_AT_ONCE = 20_000


def learn_patterns(
    table: Rows,
    target: str | None = None,
    *,
    test: Rows | None = None,
    ignore: Iterable[str] = (),
    bins: int | None = BINS,
    weights: str | None = None,
    gap_is_value: bool = False,
    seed: int = 0,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> LearntPatterns:
    """The patterns that describe a table in the fewest bits that the search can find.

    `table` and `test` are tables, their paths, or a dictionary for each row. With a `target`, each
    pattern belongs to one of its classes, and is adjusted to predict it. With `gap_is_value`, a
    missing cell is one more value, `?`.

    >>> rows = [dict.fromkeys("abcd", state) for state in "xxy" * 20]
    >>> [(round(each.rows), each.traits[0].state) for each in learn_patterns(rows).patterns]
    [(40, 'x'), (20, 'y')]
    """
    require_seed(seed)
    cases, notes = _prepared(
        table_from(table, target, ignore, weights, encoding, memory_gb), target, bins
    )
    if gap_is_value:
        cases, notes = mark_missing(cases), notes + describe_gaps(cases)
    elif gaps := np.count_nonzero(cases.codes < 0):
        notes.append(f"Missing cells, {gaps:,} here, are not observed, unless --gap-is-value.")
    if test is not None:
        test = table_from(test, target, (), weights, encoding, memory_gb)
    at = None if target is None else cases.index(target)
    learnt = learn(cases, at, seed, memory_gb)
    target = None if at is None else cases.names[at]
    notes += [*learnt.notes, *_joins(learnt.mixture), *([REPRICED.format(target)] * bool(target))]
    tested = None
    if test is not None:
        chunk = recode(test, learnt.mixture.columns)
        notes += [f"Test rows: {each}" for each in chunk.notes]
        tested = _tested(learnt.mixture, chunk, test.row_weights, at)
    return LearntPatterns(
        PurePath(cases.source).name,
        target,
        cases.cases or 0,
        learnt.mixture,
        portraits(learnt, at),
        _bits(cases, learnt),
        tuple(notes),
        tested,
    )


def _prepared(
    table: DataTable, target: str | None, bins: int | None
) -> tuple[DataTable, list[str]]:
    """Without columns of names, and with numbers in bins; and notes that say so."""
    notes = list(table.notes)
    if target is not None:
        cases = classes_to_learn(table, target, bins)
        table, notes = cases.table, list(cases.notes)
    elif names := identifiers(table):
        if len(names) == len(table.columns):
            problem = "every column only names the rows: most rows have a value of their own"
            raise InputError(problem, "give a table in which values repeat")
        notes.append(describe_identifiers(table, names))
        table = table.without(names)
    binning = fine_binning(table, bins, target)
    return binning.apply(table), [*notes, *binning.describe()]


def _joins(mixture: Mixture) -> list[str]:
    groups = [[mixture.columns[at].name for at in slot.columns] for slot in mixture.slots]
    joined = ", ".join("&".join(names) for names in groups if len(names) > 1)
    return [f"Columns that vary together inside the patterns are joined: {joined}."] * bool(joined)


def _bits(table: DataTable, learnt: Learnt) -> dict[str, float]:
    """L, beside the lengths with no model and with the columns' own frequencies."""
    rows, raw, independent = table.cases or 1, 0.0, 0.0
    for seen in (counts(table, [at]) for at in range(len(table.columns))):
        raw += float(seen.sum()) * log2(len(seen))
        independent -= float(seen @ np.log2((seen + 0.5) / (seen + 0.5).sum()))
        independent += (len(seen) - 1) * log2(rows) / 2
    own = {"patterns": learnt.pattern_bits, "encoding": learnt.encoding_bits}
    return {"raw": raw, "independent": independent} | own | {"total": sum(own.values())}


def _tested(mixture: Mixture, chunk: Chunk, weights: Floats, target: int | None) -> OnOtherRows:
    for error in chunk.errors.values():
        raise error
    runs = np.array_split(chunk.codes, 1 + len(weights) // _ROWS_AT_ONCE)
    bits = float(np.average(np.concatenate(list(map(mixture.bits, runs))), weights=weights))
    about = float(weights.sum()), bits, float(weights @ (chunk.codes < 0).sum(axis=1))
    if target is None or not weights[chunk.codes[:, target] >= 0].any():
        return OnOtherRows(*about)
    found = np.vstack([mixture.classify(run, target) for run in runs])
    truth = chunk.codes[:, target]
    known = weights * (truth >= 0)
    loss = np.average(-np.log2(found[np.arange(len(truth)), truth]), weights=known)
    return OnOtherRows(
        *about, float(np.average(likeliest(found) == truth, weights=known)), float(loss)
    )
