"""What both learners report: the bits, how they fell, and the rules as patterns."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from attrs import asdict, frozen

from sp_reasoner.base.files import Source, write_file
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.patterns import write_patterns
from sp_reasoner.learning.sequences import Sequences
from sp_reasoner.views.document import Block, Curve, Paragraph, Plot, Table
from sp_reasoner.views.layout import Direction
from sp_reasoner.views.result import Json, Result

_ROWS = 5


@frozen
class Bits:
    """The raw data's cost; and that of the grammar, G, and of the data given the grammar, E."""

    raw: float
    grammar: float
    encoding: float

    @property
    def total(self) -> float:
        return self.grammar + self.encoding


@frozen(eq=False)
class Learnt(Result):
    data: Sequences
    trail: Sequence[tuple[float, float]]
    """G and E before the search, and after each improvement."""
    stopped_early: bool

    _BEFORE: ClassVar[str]

    @property
    def bits(self) -> Bits:
        return Bits(self.data.raw_bits, *self.trail[-1])

    @property
    @abstractmethod
    def corpus(self) -> Corpus:
        """What was learnt, as Old for `align` and `generate`."""

    def _summary(self) -> Json:
        return {
            "bits": asdict(self.bits),
            "search": [{"grammar": g, "encoding": e} for g, e in self.trail],
            "symbols": self.data.unit,
            "stopped_early": self.stopped_early,
        }

    def _account(self) -> list[Block]:
        bits, last = self.bits, len(self.trail) - 1
        steps = sorted({last * row // (_ROWS - 1) for row in range(_ROWS)})
        names = {step: f"step {step}" for step in steps} | {0: self._BEFORE, last: "learnt"}
        grammar, encoding = zip(*self.trail, strict=True)
        totals, raw = list(map(sum, self.trail)), [bits.raw] * len(self.trail)
        rows = [(names[n], *(round(y[n], 1) for y in (grammar, encoding, totals))) for n in steps]
        heights = {"total": totals, "grammar": grammar, "encoding": encoding, "raw data": raw}
        curves = [Curve(name, range(last + 1), y) for name, y in heights.items()]
        columns = "", "grammar", "encoding", "total"
        blocks: list[Block] = [
            Table(columns, [("raw data", None, None, bits.raw), *rows], "Bits", digits=1),
            Plot("Bits during the search", "step", "bits", curves),
            Paragraph(f"Read {self.data}.", "note"),
        ]
        plain, way = min(
            (bits.raw, "raw"),
            (totals[0], self._BEFORE),
            (self.data.unordered_bits, f"by the frequencies of its {self.data.unit} alone"),
        )
        if bits.total > 0.98 * plain:
            verdict = f"The search gained next to nothing: the data takes {plain:,.1f} bits {way}."
            blocks.append(Paragraph(verdict, "warning"))
        if self.stopped_early:
            verdict = "The search stopped early, at its limit of work. A cheaper answer may exist."
            blocks.append(Paragraph(verdict, "warning"))
        return blocks

    def save(self, path: Source, direction: Direction | str | None = None) -> None:
        """Write what was learnt, or else a view, as the file's ending says."""
        if writer := self._writers().get(Path(path).suffix.lower()):
            write_file(path, writer())
        else:
            super().save(path, direction)

    def _writers(self) -> dict[str, Callable[[], str]]:
        return {".sp": lambda: write_patterns(self.corpus)}
