"""The answer to `align` on a word list: candidates, their edits and their probabilities."""

from collections.abc import Iterator, Sequence
from math import exp2
from typing import cast

from attrs import frozen

from sp_reasoner.readings.noisy_copy.copies import Candidate, Copies
from sp_reasoner.readings.reference import holding_probabilities, shares
from sp_reasoner.results.alignments import Alignments
from sp_reasoner.results.ranked import Ranked
from sp_reasoner.views.document import Block, Cell, Details, Paragraph, Table
from sp_reasoner.views.result import Json


@frozen
class Matches(Alignments):
    """Alignments of New with one word each. `word`, `patterns` and the JSON build none of them."""

    @property
    def word(self) -> str | None:
        """The likeliest word, if any shares a symbol with New."""
        return self._copies.word

    @property
    def patterns(self) -> dict[str, float]:
        """The probability of each word in the reference set, highest first."""
        candidates = self._copies.candidates
        probabilities = shares([each.code_bits for each in candidates])
        return {each.word: share for each, share in zip(candidates, probabilities, strict=True)}

    @property
    def _copies(self) -> Copies:
        return cast(Copies, self.found.reference)

    def to_json(self) -> Json:
        candidates, words = self._copies.candidates, self.patterns
        held = holding_probabilities([each.symbols for each in candidates], words.values())
        symbols = self._with_observed(held)
        return {
            "new": [list(self.new.symbols)],
            "coding": self.coding,
            "alignments": [self._entry(each, words[each.word]) for each in candidates[: self.top]],
            "symbols": symbols,
            "symbols_specific": symbols,
            "patterns": words,
            "complete": self.complete,
            "notes": list(self.found.notes),
        }

    def _entry(self, candidate: Candidate, probability: float) -> Json:
        new, symbols = self.new.symbols, list(candidate.symbols)
        matches, edits = candidate.traced(new)
        row = {
            "label": candidate.word,
            "symbols": symbols,
            "frequency": candidate.frequency,
            "columns": list(range(len(symbols))),
        }
        return {
            "cd": self._copies.new_bits - candidate.code_bits,
            "code_bits": candidate.code_bits,
            "absolute": exp2(-candidate.code_bits),
            "relative": probability,
            "specific": probability,
            "rows": [row],
            "projection": symbols,
            "code": symbols,
            "matches": matches,
            "left_over": [each for each, at in zip(new, matches, strict=True) if at is None],
            "edits": edits,
        }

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
