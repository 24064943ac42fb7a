"""From a table to its patterns. A gap is a value that was not observed."""

from collections.abc import Sequence
from math import log

import numpy as np
from attrs import evolve, frozen

from pci_bridge.bayes.table import DataTable
from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.learning.patterns.cases import Cases, Flags
from pci_bridge.learning.patterns.fitting import Fit, description, expect, improve
from pci_bridge.learning.patterns.joining import Group
from pci_bridge.learning.patterns.mixture import Mixture, Slot
from pci_bridge.learning.patterns.numbers import trends
from pci_bridge.learning.patterns.repricing import Prices, reprice, smoothed
from pci_bridge.learning.patterns.search import MOST_PATTERNS, grow, search
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB, require_memory

SEARCHED = 10_000
"""Of a table with more distinct rows, the search starts on a sample."""
_SHARES = 3_000_000
"""It goes on with all rows while they times the patterns are fewer than this."""


@frozen(eq=False)
class Learnt:
    """The model, the rows that each pattern explains and their values' shares, and L in bits."""

    mixture: Mixture
    observed: Mixture
    pattern_bits: float
    encoding_bits: float
    notes: tuple[str, ...]


def learn(
    table: DataTable, target: int | None = None, seed: int = 0, memory_gb: float = MEMORY_GB
) -> Learnt:
    """Search for a short code. With a target, each pattern has one class, and is priced for it."""
    rng = np.random.default_rng(seed)
    cases, groups = _cases(table, target)
    _require_room(cases, 1, memory_gb)
    some = cases.sample(SEARCHED, rng)
    _require_room(some, MOST_PATTERNS, memory_gb)
    fit, slots = search(some, groups, rng)
    notes = []
    if some is not cases:
        notes.append(
            f"The search began on {some.total:,.0f} cases, and its patterns were fitted to all."
        )
        _require_room(cases, len(fit.patterns), memory_gb)
        whole = _regrouped(cases, groups, slots)
        fit = improve(whole, expect(whole, fit.patterns).counts, fit.patterns.background, 3)
        fit = grow(fit, min(_SHARES // len(whole.counts), MOST_PATTERNS), rng)
    if len(fit.patterns) >= MOST_PATTERNS:
        notes.append(f"The search stopped at its limit of {MOST_PATTERNS} patterns.")
    pattern_nats = description(fit.cases, fit.patterns) + sum(each.length for each in slots)
    encoding_nats = fit.encoding + _spreading(fit, slots)
    if cases.classes > 1:
        prices = Prices(cases, fit.patterns, trends(table, [each.columns[0] for each in slots]))
        fit = expect(cases, reprice(prices, some, rng))
    model, observed = _mixtures(table, target, fit, slots)
    return Learnt(model, observed, pattern_nats / log(2), encoding_nats / log(2), tuple(notes))


def _cases(table: DataTable, target: int | None) -> tuple[Cases, list[Group]]:
    """The columns go in the order of their names, so that the file's order breaks no tie."""
    if (table.cases or 0) < 1:
        problem = f"{table.source} weighs its rows by shares, and patterns are learnt from counts"
        raise InputError(problem, "give a row for each case, or a column of counts")
    order = [at for at in map(table.index, sorted(table.names)) if at != target]
    sizes = [len(table.columns[each].states) for each in order]
    labels, classes = np.zeros(len(table), np.intp), 1
    if target is not None:
        labels, classes = table.codes[:, target], len(table.columns[target].states)
    gaps = (table.codes.min(axis=0) < 0).tolist()
    groups = [Group((at,), np.arange(n), gaps[at]) for at, n in zip(order, sizes, strict=True)]
    return Cases.of(table.codes[:, order], sizes, labels, classes, table.row_weights), groups


def _require_room(cases: Cases, patterns: int, memory_gb: float) -> None:
    patterns = max(patterns, cases.classes)
    pairs = cases.values * (cases.values * (cases.classes == 1) + 8 * patterns)
    needed = 16 * len(cases.counts) * (cases.values + patterns) + 32 * pairs
    work = f"learning from {len(cases.counts):,} distinct rows with {cases.values:,} values"
    require_memory(
        needed, memory_gb, work, "ignore the columns with most values, or use fewer rows"
    )


def _regrouped(cases: Cases, columns: Sequence[Group], slots: Sequence[Group]) -> Cases:
    codes = {group.columns[0]: own for group, own in zip(columns, cases.codes.T, strict=True)}
    own = [tuple(codes[each] for each in slot.columns) for slot in slots]
    joined = [
        at[0] if slot.has_gaps else slot.values[at] for slot, at in zip(slots, own, strict=True)
    ]
    sizes = np.array([slot.values.max() + 1 for slot in slots])
    return evolve(cases, codes=np.column_stack(joined), sizes=sizes)


def _spreading(fit: Fit, slots: Sequence[Group]) -> float:
    """What it takes to tell apart the combinations that share a value."""
    sharing = np.concatenate([np.bincount(slot.values.ravel()) for slot in slots])
    return float(fit.counts.sum(axis=0)[: fit.cases.values] @ np.log(sharing))


def _mixtures(
    table: DataTable, target: int | None, fit: Fit, groups: Sequence[Group]
) -> tuple[Mixture, Mixture]:
    """The model and what was observed, with the patterns in order of class and then of size."""
    cases, patterns = fit.cases, fit.patterns
    rows = fit.counts[:, cases.values :].sum(axis=1)
    order = np.lexsort((-rows.round(3), patterns.labels))
    names = tuple(f"pattern{number}" for number in range(1, len(order) + 1))
    own = patterns.labels[order] == np.arange(cases.classes)[:, None]

    def mixture(frequencies: Floats, tables: Floats, classes: Floats) -> Mixture:
        slots = _slots(groups, cases.starts, tables[order].T, patterns.named[order].T)
        slots += [] if target is None else [Slot((target,), classes, own)]
        slots.sort(key=lambda slot: slot.columns)
        return Mixture(table.columns, names, frequencies[order], tuple(slots))

    counts = fit.counts[:, : cases.values] + 1e-300
    shown = cases.by_slot(counts)[:, cases.slot_of] >= 0.5  # a pattern's rows may all have a gap
    seen = cases.normalised(np.where(shown, counts, counts.sum(axis=0)))
    return (
        mixture(patterns.rows, patterns.tables, smoothed(own * 1.0, cases.total, cases.classes)),
        mixture(rows, seen, own * 1.0),
    )


def _slots(groups: Sequence[Group], starts: Ints, tables: Floats, named: Flags) -> list[Slot]:
    slots = []
    for group, start in zip(groups, starts, strict=True):
        values = group.values.transpose(np.argsort(group.columns))
        sharing = np.bincount(values.ravel())[values][..., None]
        columns = tuple(sorted(group.columns))
        slots.append(Slot(columns, tables[start + values] / sharing, named[start + values]))
    return slots
