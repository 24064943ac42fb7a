"""How answers move with the number of individuals."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from attrs import frozen

from pci_bridge.logic.knowledge import Semantics
from pci_bridge.maxent.answering import Failure
from pci_bridge.maxent.results.answers import METHOD_NAMES, Answers, left_out_note
from pci_bridge.maxent.results.failures import failure_blocks, status
from sp_reasoner.views.document import Block, Cell, Curve, Paragraph, Plot, Section, Table
from sp_reasoner.views.result import Json, Result


@frozen
class DomainSweep(Result):
    """The answers at each size of one sort."""

    sort: str
    queries: tuple[str, ...]
    semantics: tuple[Semantics, ...]
    by_size: Mapping[int, Answers]

    @property
    def failures(self) -> list[Failure]:
        """Why each missing answer is missing, from the smallest size up."""
        return [why for answers in self.by_size.values() for why in answers.failures.values()]

    @property
    def notes(self) -> list[str]:
        """That sizes were skipped, unless they run in even steps."""
        sizes = list(self.by_size)
        if len({later - size for size, later in pairwise(sizes)}) <= 1:
            return []
        every = f"--domain {self.sort}={sizes[0]}..{sizes[-1]}:1"
        shown = f"Only {len(sizes):,} of the {sizes[-1] - sizes[0] + 1:,} sizes are shown"
        return [f"{shown}. A step after the range gives others: {every} gives every size."]

    def to_json(self) -> Json:
        """The lists of `Answers`, end to end, with the size in each item."""
        joined: Json = {"sort": self.sort, "sizes": list(self.by_size), "notes": self.notes}
        for size, answers in self.by_size.items():
            for key, items in answers.to_json().items():
                if key in ("blocks_left_out", "given", "assumptions"):
                    joined[key] = items
                else:
                    sized = [{"domain": {self.sort: size}, **item} for item in items]
                    joined.setdefault(key, []).extend(sized)
        return joined

    def records(self) -> list[Json]:
        """A row for each size, query and semantics. One with no answer says why."""
        rows = []
        for size, answers in self.by_size.items():
            found = [record | {"status": "answered"} for record in answers.records()]
            found += [
                {"query": query, "semantics": under, "probability": None, "status": status(why)}
                for query in self.queries
                for under, why in answers.failures.items()
            ]
            rows += [{self.sort: size, **row} for row in found if "class" not in row]
        return rows

    def document(self) -> Section:
        sizes, first = list(self.by_size), next(iter(self.by_size.values()))
        columns = {
            f"{query} {under}": [_cells(each, at, under) for each in self.by_size.values()]
            for at, query in enumerate(self.queries)
            for under in self.semantics
        }
        coarsest = min(self.by_size.values(), key=lambda each: each.digits)
        interval = max((each.further_columns for each in self.by_size.values()), key=len)
        table = Table(
            [self.sort, *(name for label in columns for name in (label, *interval))],
            [
                [
                    size,
                    *(cell for cells in row for cell in [*cells, None, None][: 1 + len(interval)]),
                ]
                for size, *row in zip(sizes, *columns.values(), strict=True)
            ],
            digits=coarsest.digits,
        )
        curves = [
            Curve(label, sizes, [p if isinstance(p, float) else None for p, *_ in column])
            for label, column in columns.items()
        ]
        wide = sizes[-1] >= 20 * sizes[0] > 0
        plot = Plot("Answers by domain size", self.sort, "probability", curves, log_x=wide)
        texts = *first.premises(), *coarsest.accuracy_note(), *self.notes
        notes = [Paragraph(note, "note") for note in (*texts, *left_out_note(first.left_out))]
        return Section(f"Maximum entropy as {self.sort} grows", [table, plot, *self._why(), *notes])

    def _why(self) -> Iterator[Block]:
        """The first failure of each kind, and the methods."""
        seen = set()
        for size, answers in self.by_size.items():
            for under, why in answers.failures.items():
                if (under, status(why)) not in seen:
                    seen.add((under, status(why)))
                    yield Section(f"At {self.sort}={size}", failure_blocks(under, why))
        used = {METHOD_NAMES[m] for each in self.by_size.values() for m in each.methods.values()}
        if used:
            yield Paragraph(f"Method: {' and '.join(sorted(used))}.", "note")


def _cells(answers: Answers, query: int, semantics: Semantics) -> Sequence[Cell]:
    if semantics in answers.failures:
        return [status(answers.failures[semantics])]
    found = answers.answers[query * len(answers.methods) + list(answers.methods).index(semantics)]
    return answers.cells(found)
