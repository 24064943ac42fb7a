"""Rows that a model has not seen, as codes of its columns. A bad row does not stop the rest."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
from attrs import Factory, define

from pci_bridge.bayes.spellings import folded, with_initials
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column, positions_of
from pci_bridge.factors.arrays import Ints
from pci_bridge.formats.arff import arff_rows, is_arff
from pci_bridge.formats.cells import (
    FAR_BELOW,
    QUOTED,
    Cells,
    Style,
    is_gap,
    is_gap_code,
    is_no_number,
    looks_numeric,
    read_numbers,
    without_unit,
)
from pci_bridge.formats.delimited import Layout
from sp_reasoner.base.bins import MISSING, bin_labels, cuts_of
from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.base.text import Text

CHUNK_ROWS = 20_000
_UNSEEN, _BAD = -2, -3


@define
class Chunk:
    """`codes` is (rows, columns), with -1 for what is not observed. The keys are its rows."""

    codes: Ints
    lines: list[int]
    errors: dict[int, InputError] = Factory(dict)
    unseen: dict[int, list[tuple[str, str]]] = Factory(dict)
    notes: tuple[str, ...] = ()


def parse_rows(
    blocks: Iterator[Text], columns: Sequence[Column], optional: Collection[str] = ()
) -> Iterator[Chunk]:
    """The rows of a CSV or ARFF file that comes in blocks of whole lines."""
    head = next(blocks)
    source, contents = head.source, (each.content for each in chain([head], blocks))
    rows: Iterator[tuple[int, list[str] | InputError]]
    if is_arff(head):
        attributes, weighted = arff_rows(contents, source)
        names, style = [each.name for each in attributes], Style()
        rows = ((line, cells) for line, cells, _ in weighted)
    else:
        layout = Layout.of(head)
        names, rows, style = layout.names, layout.body(contents, keep_gaps=True), layout.style
    names = _as_in_model(names, columns)
    notes, blank = _matching(names, columns, optional, source), [""] * len(names)
    while batch := list(islice(rows, CHUNK_ROWS)):
        lines = [line for line, _ in batch]
        chunk = Chunk(np.full((len(batch), len(columns)), -1), lines, notes=notes)
        chunk.errors = {at: row for at, (_, row) in enumerate(batch) if isinstance(row, InputError)}
        good = (blank if isinstance(row, InputError) else row for _, row in batch)
        _fill(chunk, zip(names, zip(*good, strict=True), strict=True), columns, source, style)
        yield chunk
        notes = ()


def recode(table: DataTable, columns: Sequence[Column], optional: Collection[str] = ()) -> Chunk:
    """The rows of a table that is loaded. Its `lines` count the rows from 1."""
    names = _as_in_model(table.names, columns)
    notes = (*table.notes, *_matching(names, columns, optional, table.source))
    lines = list(range(1, len(table) + 1))
    chunk = Chunk(np.full((len(table), len(columns)), -1), lines, notes=notes)
    cells = (
        (name, np.array([*column.states, ""], object)[codes].tolist())
        for name, column, codes in zip(names, table.columns, table.codes.T, strict=True)
    )
    _fill(chunk, cells, columns, table.source, Style())
    return chunk


def _as_in_model(names: Sequence[str], columns: Sequence[Column]) -> list[str]:
    """A header that differs from a column's only in case is that column, if no other could be."""
    lacking = [each.name for each in columns if each.name not in names]
    spelt, keys = {folded(each): each for each in lacking}, Counter(map(folded, [*names, *lacking]))
    return [spelt.get(folded(each), each) if keys[folded(each)] == 2 else each for each in names]


def _matching(
    names: Sequence[str], columns: Sequence[Column], optional: Collection[str], source: str
) -> tuple[str, ...]:
    """Sentences on the columns that only the file or only the model has."""
    wanted = [each.name for each in columns]
    if set(names).isdisjoint(wanted):
        hint = f"name them in the first row: {', '.join(wanted[:12])}"
        raise InputError("the table has none of the model's columns", hint, Place(source))
    lacking = [each for each in wanted if each not in names and each not in optional]
    unused = [each for each in names if each and each not in wanted]
    said = {"The rows lack these columns": lacking, "The model does not use these columns": unused}
    return tuple(f"{what}: {', '.join(which)}." for what, which in said.items() if which)


def _fill(
    chunk: Chunk,
    cells: Iterable[tuple[str, Sequence[str]]],
    columns: Sequence[Column],
    source: str,
    style: Style,
) -> None:
    def place(row: int) -> Place:
        return Place(source, chunk.lines[row])

    positions = positions_of(each.name for each in columns)
    for name, values in cells:
        if name not in positions:
            continue
        code = _codes(Cells(name, values, place), columns[positions[name]], style)
        codes = np.fromiter(map(code.__getitem__, values), np.intp, len(values))
        for row in np.flatnonzero(codes == _UNSEEN).tolist():
            chunk.unseen.setdefault(row, []).append((name, values[row].removesuffix(QUOTED)))
        for row in np.flatnonzero(codes == _BAD).tolist():
            problem = f"{values[row][:40]!r} in {name!r} is not a number with one reading"
            hint = f"write it like 1234.5, or {MISSING} for a gap"
            chunk.errors.setdefault(row, InputError(problem, hint, place(row)))
        chunk.codes[:, positions[name]] = np.maximum(codes, -1)
    chunk.codes[list(chunk.errors)] = -1


def _codes(cells: Cells, column: Column, style: Style) -> dict[str, int]:
    """The code of each distinct cell."""
    states, cuts = positions_of(column.states), cuts_of(column.states)
    keys = [folded(each) for each in states]
    spelt = {key: at for at, key in enumerate(keys)} if len(set(keys)) == len(keys) else {}
    spelt = spelt and with_initials(spelt)
    distinct, gap = set(cells.values), states.get(MISSING, -1)
    codes = {each: states[each] for each in distinct & states.keys()}
    others = [each for each in distinct - codes.keys() if not is_gap(each)]
    numbers = _numbers(cells, others, style)
    if cuts:
        bins = np.array([states[each] for each in bin_labels(cuts)])
        found = bins[np.searchsorted(cuts, [*map(float, numbers.values())], side="right")]
        codes.update(zip(numbers, found.tolist(), strict=True))
        codes.update(
            dict.fromkeys(filter(is_gap_code, numbers if cuts[0] > FAR_BELOW else ()), _UNSEEN)
        )
    for each in distinct - codes.keys():
        if is_gap(each) or (cuts and is_no_number(each)):
            codes[each] = gap
        else:
            text = numbers.get(each, each.removesuffix(QUOTED))
            codes[each] = spelt.get(folded(text), states.get(text, _BAD if cuts else _UNSEEN))
    return codes


def _numbers(cells: Cells, distinct: Sequence[str], style: Style) -> dict[str, str]:
    """The cells that are numbers: in the column's one style, or else each in its only one."""

    def read(texts: Sequence[str]) -> dict[str, str]:
        try:
            return read_numbers(Cells(cells.name, texts, cells.place), texts, style) or {}
        except InputError:
            return {}

    if found := read(distinct):
        return found
    amounts = {each: without_unit([each])[1].get(each, each) for each in distinct}
    style = style.in_unit(without_unit([k for k, v in amounts.items() if looks_numeric(v)])[0])
    written = list(filter(looks_numeric, amounts.values()))
    found = read(written) or {
        text: plain for each in written for text, plain in read([each]).items()
    }
    return {cell: found[each] for cell, each in amounts.items() if each in found}
