"""What `spr predict` answers: a record for each row, made a run of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import starmap
from pathlib import Path

import numpy as np
from attrs import frozen

from pci_bridge.comparison.evaluation.scores import likeliest
from pci_bridge.comparison.translation.rows import symbol
from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.formats.new_rows import Chunk
from pci_bridge.learning.patterns.mixture import Mixture
from sp_reasoner.base.bins import MISSING
from sp_reasoner.base.files import Source, write_file
from sp_reasoner.views.document import Bullets, Section, Table
from sp_reasoner.views.layout import Direction
from sp_reasoner.views.result import Json, Result, json_line
from sp_reasoner.views.spreadsheet import to_csv

_MOST_REASONS = 5
_LEAST_BITS = 0.005
_IMPOSSIBLE = "every pattern gives this row the probability 0"


@frozen(eq=False)
class Run:
    """Some rows with their answers. `first` is the number of the first, counting from 1."""

    first: int
    chunk: Chunk
    probabilities: Floats
    classes: Ints
    errors: dict[int, str]
    unseen: dict[int, dict[str, str]]
    explanations: Sequence[Json] | None


@frozen(eq=False)
class Predictions(Result):
    """Iterate for a record of each row. Rows are read as they are needed, and none is kept."""

    mixture: Mixture
    target: int
    chunks: Callable[[], Iterator[Chunk]]
    explain: bool
    notes: tuple[str, ...]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.mixture.columns[self.target].states

    def runs(self) -> Iterator[Run]:
        first = 1
        for chunk in self.chunks():
            found = self.mixture.classify(chunk.codes, self.target)
            errors = dict.fromkeys(np.flatnonzero(np.isnan(found[:, 0])).tolist(), _IMPOSSIBLE)
            errors |= {at: str(error) for at, error in chunk.errors.items()}
            classes = likeliest(found)
            why = list(self._explanations(chunk.codes, classes)) if self.explain else None
            yield Run(first, chunk, found, classes, errors, self._unseen(chunk), why)
            first += len(found)

    def _unseen(self, chunk: Chunk) -> dict[int, dict[str, str]]:
        """A row's own class is not evidence, so it does not matter if that is new."""
        target = self.mixture.columns[self.target].name
        found = {at: {k: v for k, v in own if k != target} for at, own in chunk.unseen.items()}
        return {at: own for at, own in found.items() if own and at not in chunk.errors}

    def _explanations(self, codes: Ints, classes: Ints) -> Iterator[Json]:
        mixture, reasons = self.mixture, self.mixture.explain(codes, self.target, classes)
        bits = np.nan_to_num(reasons.bits)
        order = np.argsort(-np.abs(bits).round(9), kind="stable")[:, :_MOST_REASONS]
        values = np.column_stack([self._shown(codes, slot.columns) for slot in mixture.slots])
        told = (np.take_along_axis(each, order, axis=1).tolist() for each in (values, bits))
        names = (*mixture.names, None)
        for pattern, rival, *own in zip(reasons.patterns, reasons.rivals, *told, strict=True):
            counted = {v: b for v, b in zip(*own, strict=True) if abs(b) >= _LEAST_BITS}
            yield {"pattern": names[pattern], "rival": names[rival], "bits": counted}

    def _shown(self, codes: Ints, columns: Sequence[int]) -> Ints:
        """What each row shows in a slot, as a word."""
        own = [(at, self.mixture.columns[at]) for at in columns if at != self.target]
        words = np.empty([len(column.states) + 1 for _, column in own] or 1, object)
        for states in np.ndindex(words.shape):
            pairs = zip(own, states, strict=False)
            seen = [(each.name, each.states[s]) for (_, each), s in pairs if s < len(each.states)]
            words[states] = "&".join(starmap(symbol, seen))
        return np.broadcast_to(words[tuple(codes[:, at] for at, _ in own)], len(codes))

    def objects(self, run: Run) -> Iterator[Json]:
        """What `--json` prints for each row of a run."""
        states = self.classes
        rows = zip(run.chunk.lines, run.classes.tolist(), run.probabilities.tolist(), strict=True)
        for at, (line, best, found) in enumerate(rows):
            record: Json = {"row": run.first + at, "line": line}
            if at in run.errors:
                yield record | {"error": run.errors[at]}
                continue
            record["class"] = states[best]
            record["probabilities"] = dict(zip(states, found, strict=True))
            record["unseen"] = run.unseen.get(at, {})
            yield record | run.explanations[at] if run.explanations else record

    def __iter__(self) -> Iterator[Json]:
        return (record for run in self.runs() for record in self.objects(run))

    @property
    def _header(self) -> list[str]:
        why = ["pattern", "rival", "bits"] * self.explain
        return ["row", "class", *(f"P({each})" for each in self.classes), *why, "unseen", "error"]

    def _remarks(self, run: Run, at: int) -> list[str]:
        """The cells of a row that follow its probabilities."""
        if at in run.errors:
            return [""] * (1 + 3 * self.explain) + [run.errors[at]]
        cells = [" ".join(starmap(symbol, run.unseen.get(at, {}).items())), ""]
        if not run.explanations:
            return cells
        why = run.explanations[at]
        bits = " ".join(f"{value}[{bits:+.2f}]" for value, bits in why["bits"].items())
        return [why["pattern"], why["rival"] or "", bits, *cells]

    def csv(self, run: Run, digits: str = "%r") -> str:
        """The lines of a run, under the header if it is the first."""
        names = list(map(_csv_cell, self.classes))
        numbers = range(run.first, run.first + len(run.classes))
        ends = [","] * len(numbers)
        for at in range(len(ends)) if self.explain else {*run.errors, *run.unseen}:
            ends[at] = ",".join(map(_csv_cell, self._remarks(run, at)))
        form = f"%d,%s,{','.join([digits] * len(names))},%s\n"
        chosen = map(names.__getitem__, run.classes.tolist())
        rows = zip(numbers, chosen, *run.probabilities.T.tolist(), ends, strict=True)
        lines = list(map(form.__mod__, rows))
        for at in run.errors:
            lines[at] = f"{numbers[at]},,{',' * len(names)}{ends[at]}\n"
        return (",".join(map(_csv_cell, self._header)) + "\n") * (run.first == 1) + "".join(lines)

    def json_lines(self, run: Run) -> str:
        return "".join([json_line(record) + "\n" for record in self.objects(run)])

    def writer(self, path: Source) -> Callable[[Run], str] | None:
        """What turns a run into text, for the endings that are written a run at a time."""
        writers: dict[str, Callable[[Run], str]]
        writers = {".csv": self.csv, ".json": self.json_lines, ".jsonl": self.json_lines}
        return writers.get(Path(path).suffix.lower())

    def save(self, path: Source, direction: Direction | str | None = None) -> None:
        """Write CSV or JSON lines as the rows are read, or any other view once all are."""
        if write := self.writer(path):
            write_file(path, map(write, self.runs()))
        else:
            Result.save(self, path, direction)

    def to_json(self) -> Json:
        rows, notes = list[Json](), list(self.notes)
        for run in self.runs():
            rows += self.objects(run)
            notes += run.chunk.notes
        return {"rows": rows, "assumptions": notes}

    def records(self) -> list[Json]:
        return [dict(zip(self._header, row, strict=True)) for row in self._rows([])]

    def _rows(self, notes: list[str]) -> Iterator[list[str | float | None]]:
        blank = [None] * (1 + len(self.classes))
        for run in self.runs():
            notes += run.chunk.notes
            for at, found in enumerate(run.probabilities.tolist()):
                answer = blank if at in run.errors else [self.classes[run.classes[at]], *found]
                yield [run.first + at, *answer, *self._remarks(run, at)]

    def document(self) -> Section:
        notes = list(self.notes)
        table = Table(self._header, list(self._rows(notes)))
        return Section(self._title, [table, *([Bullets(notes, "Assumptions")] if notes else [])])

    @property
    def _title(self) -> str:
        return f"Predicting {self.mixture.columns[self.target].name}"

    def __repr__(self) -> str:
        return f"<Predictions: {self._title!r}>"


@lru_cache(maxsize=1024)
def _csv_cell(text: str) -> str:
    return text and to_csv([{text: None}]).partition("\n")[0]


def describe_gaps_in_rows(mixture: Mixture, target: int) -> list[str]:
    """A sentence on the columns in which a gap is evidence."""
    names = [
        c.name
        for at, c in enumerate(mixture.columns)
        if MISSING in c.states and len(c.states) > 1 and at != target
    ]
    listed = ", ".join(names[:8]) + f" and {len(names) - 8} more" * (len(names) > 8)
    said = f"A gap counts as the value {MISSING} in these columns: {listed}."
    return [said] if names else []
