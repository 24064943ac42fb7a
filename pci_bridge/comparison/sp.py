"""SP's side of a comparison: its searches, its three figures and its alignments."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from math import fsum

from attrs import define, evolve, field

from pci_bridge.comparison.figures import Doubt, Figure, Slot
from pci_bridge.comparison.reasons import percent
from pci_bridge.comparison.scenario import Wording
from sp_reasoner.api import align
from sp_reasoner.base.errors import TooLarge
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Coding, Corpus
from sp_reasoner.readings.message.brackets import slot_values
from sp_reasoner.results.alignments import Alignments
from sp_reasoner.results.explanations import Explanations
from sp_reasoner.results.ranked import Ranked
from sp_reasoner.views.cells import number
from sp_reasoner.views.document import Diagram

LISTED = 24
"""How many of the `message` coding's explanations are listed."""
LONGEST = 200
"""An explanation of more patterns than this is neither listed nor drawn."""
TWICE = "counts an occasion twice where a symbol comes in two ways"
_DRAWN = 5


@define(eq=False)
class Sp:
    """A corpus, and each search of it once.

    With `whole_rows`, an alignment is one pattern that holds all the evidence. Unless
    `empty_slots` count, SP message gives a slot's value its share where the slot is filled.
    """

    corpus: Corpus
    memory_gb: float = MEMORY_GB
    whole_rows: bool = False
    empty_slots: bool = True
    _found: dict[tuple[tuple[str, ...], Coding], Alignments | str] = field(factory=dict, init=False)

    def search(self, given: tuple[str, ...], coding: Coding) -> Alignments | str:
        """The alignments, or why there are none."""
        if (given, coding) not in self._found:
            self._found[given, coding] = self._search(given, coding)
        return self._found[given, coding]

    def explained(self, given: tuple[str, ...]) -> Explanations | None:
        """The answer under `message`, if the patterns are read as occasions and there is one."""
        found = self.search(given, "message")
        return found if isinstance(found, Explanations) else None

    def _search(self, given: tuple[str, ...], coding: Coding) -> Alignments | str:
        if not given:
            return "SP needs evidence: with no New there is nothing to align."
        if coding == "sp61" and self.corpus.unordered:
            return "Wolff's coding scores the order of symbols, so only SP message reads bags."
        try:
            found = align(
                self.corpus,
                *given,
                coding=coding,
                cases=self.whole_rows,
                focus=given if self.whole_rows else None,
                top=LISTED,
                memory_gb=self.memory_gb,
            )
        except TooLarge as error:
            return f"SP has no figure under {coding}: {error}."
        return found if found.found.reference else "No alignment accounts for the evidence."

    def figures(self, wording: Wording, sample: str) -> dict[str, Figure]:
        sp61, message = self.search(wording.given, "sp61"), self.search(wording.given, "message")
        return {
            "sp": _figure(sp61, "symbols", wording.ask, sample),
            "sp_specific": _figure(sp61, "symbols_specific", wording.ask, sample),
            "sp_message": self._with_notes(
                _figure(message, "symbols", wording.ask, sample), wording
            ),
        }

    def _with_notes(self, figure: Figure, wording: Wording) -> Figure:
        found = self.explained(wording.given)
        if found and found.overlaps:
            figure = evolve(figure, note=f"{figure.note} SP message {TWICE}.")
        if not found or not (share := found.slots.get(wording.ask)) or share["empty"] < 1e-9:
            return figure
        empty = f"By the counts, the slot {share['slot']!r} is empty on {percent(share['empty'])}"
        empty, filled = f"{empty} of such occasions", share["among_filled"]
        if self.empty_slots:
            note = f"{empty}. Among the rest, {wording.ask!r} has {number(filled)}."
            return evolve(figure, note=f"{figure.note} {note}")
        note = f"{figure.note} {empty}. SP message counts only the rest."
        return evolve(figure, value=filled, note=note)

    def slot(self, wording: Wording) -> Slot | None:
        """How much weight is on explanations that say nothing of the slot that is asked about."""
        found = self.explained(wording.given)
        if not found or not (share := found.slots.get(wording.ask)):
            return None
        counted = share["empty"] * self.empty_slots
        empty = dict.fromkeys(("sp_message", "maxent", "bayes"), counted)
        if isinstance(sp61 := self.search(wording.given, "sp61"), Alignments):
            silent = [each for each in sp61.reference if share["slot"] not in _filled(each)]
            empty["sp"] = fsum(each.relative or 0 for each in silent)
            empty["sp_specific"] = fsum(each.specific or 0 for each in silent)
        return Slot(share["slot"], empty)

    def diagrams(self, wording: Wording, possible: bool) -> list[Diagram]:
        """First the best alignment that bears on the question, and then the best of the others.

        What is asked may be `possible` only through a second cause, which no alignment supposes.
        """
        searches = (self.search(wording.given, coding) for coding in ("sp61", "message"))
        ranked = [
            (rank, each, found)
            for found in searches
            if isinstance(found, Alignments)
            for rank, each in enumerate(_reference(found), 1)
        ]
        if not ranked:
            return []
        slots = self._slots_of(wording.ask)
        inferring = (own for own in ranked if wording.ask in own[1].projection)
        filling = (own for own in ranked if slots.intersection(_filled(own[1])))
        supposed = self._supposing(wording, possible and bool(self.corpus.occasions))
        chosen = next(chain(inferring, supposed, filling), ranked[0])
        others = [own for own in ranked if own[2] is chosen[2] and own is not chosen]
        if len(chosen[1].alignment.rows) > LONGEST:
            return []
        return [_diagram(*own, wording, own is chosen) for own in (chosen, *others[: _DRAWN - 1])]

    def _supposing(
        self, wording: Wording, anyway: bool
    ) -> Iterator[tuple[int, Ranked, Alignments]]:
        """What is asked may be a detail that is too improbable to be drawn unasked."""
        found = self.explained(wording.given)
        is_possible = found and (anyway or found.symbols.get(wording.ask))
        if is_possible and (both := self.explained((*wording.given, wording.ask))):
            yield 1, both.alignments[0], both

    def _slots_of(self, symbol: str) -> set[str]:
        holders = (self.corpus.patterns[at] for at in self.corpus.holding.get(symbol, ()))
        return {
            slot
            for pattern in islice(holders, LISTED)
            for at, slot in slot_values(pattern).items()
            if pattern.symbols[at] == symbol
        }


def _figure(found: Alignments | str, shares: str, ask: str, sample: str) -> Figure:
    if isinstance(found, str):
        return Figure(note=f"{found} {sample}")
    doubts: dict[Doubt, bool] = {
        "pruned": not found.complete,
        "partial": bool(found.unexplained),
        "sampled": bool(sample),
    }
    held = tuple(doubt for doubt, holds in doubts.items() if holds)
    return Figure(getattr(found, shares).get(ask, 0.0), sample, held)


def _reference(found: Alignments) -> Iterable[Ranked]:
    """The paper's whole reference set, or the first of the other reading's explanations."""
    if found.coding == "sp61":
        return found.reference
    return [each for each in found.alignments if each.relative is not None]


def _filled(ranked: Ranked) -> Iterator[str]:
    return (slot for row in ranked.alignment.rows for slot in slot_values(row.pattern).values())


def _diagram(rank: int, each: Ranked, found: Alignments, wording: Wording, bears: bool) -> Diagram:
    which = f"{'Best alignment' if rank == 1 else f'Alignment {rank}'} of {found.new}"
    if bears and rank > 1:
        which += f", the best that bears on {wording.ask}"
    coding = " under message" * (found.coding != "sp61")
    return each.diagram(f"{which}: CD {each.cd:.2f}, share {number(each.relative or 0)}{coding}")
