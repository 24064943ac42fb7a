"""The answer to `align` under `message`: explanations of New, and P(symbol | New)."""

from collections.abc import Iterator
from functools import cached_property
from typing import cast

from attrs import frozen

from sp_reasoner.corpus import Symbols
from sp_reasoner.results.alignments import SYMBOLS_SHOWN, Alignments
from sp_reasoner.search.occasions.explained import Explained, SlotShare
from sp_reasoner.views.document import Block, Cell, Table
from sp_reasoner.views.result import Json

_OVERLAP = (
    "A symbol can be reached in two ways on one occasion, which may then count twice. So these "
    "figures may differ from the posterior, which spr compare gives where there is no cycle."
)


@frozen
class Explanations(Alignments):
    """Only the best explanations are listed, but every probability is a sum over all of them."""

    @property
    def starts(self) -> int:
        """How many heads each explanation starts from. Above 1, no one occasion holds New."""
        return self._explained.starts if self.found.reference else 0

    @property
    def overlaps(self) -> bool:
        """Whether a symbol can be reached in two ways, so that occasions count twice."""
        return bool(self.found.reference) and self._explained.overlaps

    @property
    def unexplained(self) -> Symbols:
        covered = self._explained.covered if self.found.reference else frozenset()
        return tuple(each for at, each in enumerate(self.new.symbols) if at not in covered)

    @cached_property
    def symbols(self) -> dict[str, float]:
        """P(symbol | New), highest first."""
        return self._with_observed(self._explained.symbols) if self.found.reference else {}

    @cached_property
    def patterns(self) -> dict[str, float]:
        """P(pattern | New), by its label, highest first."""
        return self._explained.patterns if self.found.reference else {}

    @property
    def slots(self) -> dict[str, SlotShare]:
        """For each value of a slot: how often that is empty, and the value's share of the rest."""
        return self._explained.slots if self.found.reference else {}

    @property
    def notes(self) -> list[str]:
        return [*self.found.notes, *[_OVERLAP] * self.overlaps]

    @property
    def _explained(self) -> Explained:
        return cast(Explained, self.found.reference)

    def to_json(self) -> Json:
        number = self._explained.number if self.found.reference else 0
        return super().to_json() | {
            "explanations": number,
            "starts": self.starts,
            "slots": self.slots,
        }

    def _title(self, shown: int) -> str:
        number = self._explained.number
        count = f"{number:,}" if number < 10**15 else "very many"
        return "Explanations" if shown == number else f"The best {shown} of {count} explanations"

    def _symbol_table(self) -> Iterator[Block]:
        inferred = self._inferred()
        shown = inferred[:SYMBOLS_SHOWN]
        unsure = {s: own for s in shown if (own := self.slots.get(s)) and own["empty"] > 1e-9}
        rows: list[list[Cell]] = [[symbol, self.symbols[symbol]] for symbol in shown]
        for row, symbol in zip(rows, shown, strict=True) if unsure else ():
            own = unsure.get(symbol)
            row += [own["slot"], own["empty"], own["among_filled"]] if own else ["", "", ""]
        columns = ["symbol", "probability", *["slot", "slot empty", "where filled"] * bool(unsure)]
        if rows:
            yield Table(columns, rows, "Inferred symbols" + self._cut(len(inferred)))
