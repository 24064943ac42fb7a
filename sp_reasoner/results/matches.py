"""The answer to `align` on a word list: candidates, their edits and their probabilities."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import cast
from weakref import WeakKeyDictionary

from attrs import frozen

from sp_reasoner.readings.noisy_copy.copies import Candidates, Copies
from sp_reasoner.results.alignments import Alignments
from sp_reasoner.results.match_records import match_records
from sp_reasoner.results.ranked import Ranked
from sp_reasoner.views.document import Block, Cell, Details, Paragraph, Table
from sp_reasoner.views.result import Json


@frozen
class Matches(Alignments):
    """Alignments of New with one word each. `word`, `patterns` and the JSON build none of them."""

    entries: int = 0
    unit: str = "letters"

    @property
    def word(self) -> str | None:
        """The likeliest word, if any shares a symbol with New."""
        return self._copies.word

    @property
    def patterns(self) -> dict[str, float]:
        """The probability of each word in the reference set, highest first."""
        return {each.word: each.relative for each in self._copies.candidates}

    @cached_property
    def symbols(self) -> dict[str, float]:
        """The total probability of the words that hold each symbol."""
        return dict(self.to_json()["symbols"])

    @cached_property
    def _relative(self) -> list[float]:
        return list(self.patterns.values())

    @cached_property
    def _specific(self) -> list[float]:
        return self._relative

    @property
    def _copies(self) -> Copies:
        return cast(Copies, self.found.reference)

    def to_json(self) -> Json:
        record: Json = json.loads(_records(self._copies.batch, self.top)[self._copies.number])
        return record | {"notes": self.notes}

    def records(self) -> list[Json]:
        rows = zip(self.alignments, super().records(), strict=True)
        return [{"word": each.labels[0], **record} for each, record in rows]

    def _findings(self, shown: Sequence[Ranked]) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        for rank, each in enumerate(shown, 1):
            word, edits = each.labels[0], ", ".join(each.details["edits"]) or "none"
            drawing = each.diagram(f"Alignment {rank}: {word}")
            yield drawing if rank <= (self.top or 4) else Details(drawing.caption, [drawing])
            rows.append([rank, word, each.relative, each.code_bits, each.cd, edits])
        count = len(self._copies)
        title = "Candidates" if count == len(shown) else f"The first {len(shown)} of {count:,}"
        yield Table(["#", "word", "relative", "code bits", "CD", "edits"], rows, title)
        if self.top and self.top > count:
            rest = "Any other word is less than a thousandth as probable as the first"
            yield Paragraph(f"{rest}; --beam {self.top} brings the next ones in.", "note")
        read = f"Read as a word list: New is one of its {self.entries:,} entries, with edits to the"
        yield Paragraph(f"{read} {self.unit}.", "note")


_written: WeakKeyDictionary[Candidates, dict[int | None, list[str]]] = WeakKeyDictionary()


def _records(batch: Candidates, top: int | None) -> list[str]:
    """The answers of one batch share the work of writing their JSON."""
    if top not in (written := _written.setdefault(batch, {})):
        written[top] = match_records(batch, top, [()] * len(batch.new_bits))
    return written[top]
