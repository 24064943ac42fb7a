"""The answer to `align`: alignments, best first, and the probabilities that follow from them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from heapq import merge
from itertools import chain, islice, starmap
from operator import attrgetter
from typing import Any, TypeAlias

from attrs import field, frozen

from sp_reasoner.base.wording import clipped
from sp_reasoner.corpus import Coding, Corpus, New, Pattern, Symbols
from sp_reasoner.readings.reference import Found, holding_probabilities, shares, specific_shares
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.readings.sp61.coding import code_symbols
from sp_reasoner.results.ranked import Ranked, summaries, telling
from sp_reasoner.views.document import (
    Block,
    Cell,
    Details,
    Paragraph,
    Section,
    Table,
    Verbatim,
)
from sp_reasoner.views.result import Json, Result

SHOWN = 10
"""How many alignments a document lists, unless `top` says."""
SYMBOLS_SHOWN = 30

_NO_MATCH = "Nothing in Old matches New."
_SPECIFIC = "Specific probabilities suppose that the case is as specific as Old can make it."

_Entry: TypeAlias = tuple[Scored, float | None, float | None]
"""An alignment with its relative and specific probabilities."""


@frozen
class Alignments(Result):
    """What a search found for one New. Each probability is worked out when it is first read.

    `top` trims `alignments` and changes no probability. `specific` adds the specific
    probabilities to the document; the JSON always has them.
    """

    corpus: Corpus
    new: New
    coding: Coding
    found: Found = field(repr=False)
    top: int | None = None
    specific: bool = False

    @property
    def complete(self) -> bool:
        """Whether the search is known to have missed nothing in the reference set."""
        return self.found.complete

    @cached_property
    def alignments(self) -> list[Ranked]:
        """The reference set and the best of the others, best first."""
        return list(islice(self._ranked(), self.top))

    @cached_property
    def reference(self) -> list[Ranked]:
        """The alignments that the relative probabilities are shared among, whatever `top` is."""
        return list(starmap(self._rank, self._members()))

    @property
    def best(self) -> Ranked | None:
        """The first alignment, if anything in Old matches New."""
        return next(self._ranked(), None)

    @property
    def unexplained(self) -> Symbols:
        """The symbols of New that the reference set leaves unmatched."""
        listed = self.found.reference or self.found.others
        return listed[0].alignment.unexplained if listed else self.new.symbols

    @property
    def notes(self) -> list[str]:
        """How the file was read, and why anything is left out."""
        return list(self.found.notes)

    @cached_property
    def symbols(self) -> dict[str, float]:
        """The relative probability of each symbol in the reference set."""
        return self._with_observed(self._holding(attrgetter("symbols")))

    @cached_property
    def symbols_specific(self) -> dict[str, float]:
        """The specific probability of each symbol in the reference set."""
        if self.found.log2_total is not None or self._specific == self._relative:
            return self.symbols
        projections = (each.alignment.projection for each in self.found.reference)
        return self._with_observed(holding_probabilities(projections, self._specific))

    @cached_property
    def patterns(self) -> dict[str, float]:
        """The relative probability of each pattern in the reference set, by its label."""
        return self._holding(lambda pattern: [str(pattern)])

    @cached_property
    def _relative(self) -> list[float]:
        return shares([each.code_bits for each in self.found.reference], self.found.log2_total)

    @cached_property
    def _specific(self) -> list[float]:
        return specific_shares(self.found)

    def _holding(self, items: Callable[[Pattern], Iterable[str]]) -> dict[str, float]:
        if self.found.holding:
            return self.found.holding(items)
        contents = (
            chain.from_iterable([items(row.pattern) for row in each.alignment.rows])
            for each in self.found.reference
        )
        return holding_probabilities(contents, self._relative)

    def _with_observed(self, held: dict[str, float]) -> dict[str, float]:
        """A symbol of New is observed, not inferred, so it has probability 1 (§4.3)."""
        observed = {symbol: 1.0 for symbol in self.new.positions if symbol in held}
        return observed | held | observed

    def _members(self) -> Iterable[_Entry]:
        """Where the total is known, no member is built until it is asked for."""
        reference, total = self.found.reference, self.found.log2_total
        if total is None:
            return zip(reference, self._relative, self._specific, strict=True)
        return (
            (each, share, share) for each in reference for share in shares([each.code_bits], total)
        )

    def _ranked(self) -> Iterator[Ranked]:
        others: Iterable[_Entry] = ((each, None, None) for each in self.found.others)
        return starmap(self._rank, merge(self._members(), others, key=lambda each: each[0].rank()))

    def _rank(self, scored: Scored, relative: float | None, specific: float | None) -> Ranked:
        code = code_symbols(scored.alignment, self.corpus)
        bits = scored.cd, scored.code_bits, None if "repair" in scored.details else scored.absolute
        return Ranked(scored.alignment, *bits, relative, specific, code, dict(scored.details))

    def to_json(self) -> Json:
        return {
            "new": [list(piece) for piece in self.new.pieces],
            "coding": self.coding,
            "alignments": [each.to_json() for each in self.alignments],
            "symbols": self.symbols,
            "symbols_specific": self.symbols_specific,
            "patterns": self.patterns,
            "complete": self.complete,
            "notes": self.notes,
        }

    def records(self) -> list[Json]:
        return [
            {
                "rank": rank,
                **each.figures(),
                "projection": " ".join(each.projection),
                "code": " ".join(each.code),
                **{name: _cell(value) for name, value in each.details.items()},
                "complete": self.complete,
            }
            for rank, each in enumerate(self.alignments, 1)
        ]

    def document(self) -> Section:
        shown = list(islice(self._ranked(), self.top or SHOWN))
        is_known = any(each in self.corpus.holding for each in self.new.positions)
        nothing = "No alignment was found." if is_known else _NO_MATCH
        blocks = list(self._findings(shown)) if shown else [Paragraph(nothing)]
        blocks += [Paragraph(note, "note") for note in self.notes]
        if not self.complete:
            blocks.append(Paragraph(self.found.caveat, "warning"))
        return Section(f"Alignments of {clipped(str(self.new))} ({self.coding} coding)", blocks)

    def _findings(self, shown: Sequence[Ranked]) -> Iterator[Block]:
        for rank, each in enumerate(shown, 1):
            blocks = _drawing(rank, each)
            yield from blocks if rank == 1 or self.top else [Details(f"Alignment {rank}", blocks)]
        yield self._alignment_table(shown)
        if not self.found.reference and "repair" not in shown[0].details:
            yield Paragraph("No alignment covers exactly the symbols in focus.", "warning")
        elif self.unexplained:
            yield Paragraph(f"Left over from New: {clipped(' '.join(self.unexplained))}")
        if not self.found.holding and self.corpus.start is None:
            yield from self._symbol_table()
        if self.specific and self.coding == "sp61":
            yield Paragraph(_SPECIFIC, "note")

    def _alignment_table(self, shown: Sequence[Ranked]) -> Table:
        names = ["CD", "code bits", "absolute", "relative", "specific"][: 4 + self.specific]
        rows: list[list[Cell]] = [
            [rank, *islice(each.figures().values(), len(names)), summary]
            for rank, (each, summary) in enumerate(zip(shown, summaries(shown), strict=True), 1)
        ]
        columns = ["#", *names, "alignment"]
        if any(each.relative is None for each in shown):
            columns.append("left over")
            for row, each in zip(rows, shown, strict=True):
                row.append(clipped(" ".join(each.alignment.unexplained), 40))
        return Table(columns, rows, self._title(len(shown)))

    def _title(self, shown: int) -> str:
        members = len(self.found.reference)
        title = f"The best {shown}" if members + len(self.found.others) > shown else ""
        if title and self.found.log2_total is None:
            title += f"; the reference set has {members:,}"
        return title or "Alignments"

    def _inferred(self) -> list[str]:
        return [symbol for symbol in telling(self.symbols) if symbol not in self.new.positions]

    def _cut(self, count: int) -> str:
        return f": the likeliest {SYMBOLS_SHOWN} of {count:,}" * (count > SYMBOLS_SHOWN)

    def _symbol_table(self) -> Iterator[Block]:
        inferred = self._inferred()
        columns = {"relative": self.symbols}
        if self.specific:
            columns["specific"] = self.symbols_specific
        rows: list[list[Cell]] = [
            [symbol, *(column[symbol] for column in columns.values())]
            for symbol in inferred[:SYMBOLS_SHOWN]
        ]
        if rows:
            yield Table(["symbol", *columns], rows, "Inferred symbols" + self._cut(len(inferred)))


@frozen
class Failure(Result):
    """A New in a batch that could not be aligned, with the exit code that it would have given."""

    new: Symbols
    error: str
    exit_code: int

    def to_json(self) -> Json:
        return {"new": [list(self.new)], "error": self.error, "exit_code": self.exit_code}

    def records(self) -> list[Json]:
        return [{"error": self.error}]

    def document(self) -> Section:
        title = f"No alignments of {clipped(' '.join(self.new))}"
        return Section(title, [Paragraph(self.error, "warning")])


def _drawing(rank: int, ranked: Ranked) -> list[Block]:
    caption = f"Alignment {rank}: CD {ranked.cd:.2f}, code {clipped(' '.join(ranked.code))}"
    if "repair" in ranked.details:
        caption += ". This is a repair, not a parse"
    tree = [Verbatim(ranked.details["tree"])] if "tree" in ranked.details else []
    return [ranked.diagram(caption), *tree]


def _cell(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value
