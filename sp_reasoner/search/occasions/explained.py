"""The explanations of one New. Each is laid out, and each probability found, when it is read."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import fsum
from typing import Any, TypedDict

from sp_reasoner.readings.message.brackets import inner_brackets, slot_values
from sp_reasoner.readings.message.occasions import Branch
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.search.occasions.crossing import Crossing
from sp_reasoner.search.occasions.details import Inferences
from sp_reasoner.search.occasions.forest import Option, best_first
from sp_reasoner.search.occasions.layout import Hung, hung_rows, laid_out, likely_details, tree
from sp_reasoner.search.occasions.linked import Linked, Start, is_head_alone
from sp_reasoner.search.occasions.positions import each_position
from sp_reasoner.search.settings import Settings

LISTED = 100
"""How many explanations are listed, unless `top` says."""
_DETAILS_DRAWN = 100


class SlotShare(TypedDict):
    """A value's slot, how often that is empty, and the value's share where it is not."""

    slot: str
    empty: float
    among_filled: float


class Explained(Sequence[Scored]):
    """The best explanations in order, and the probabilities that follow from all of them."""

    def __init__(
        self, linked: Linked, inferences: Inferences, covered: int, starts: int, settings: Settings
    ) -> None:
        root = inferences.root
        self.covered, self.starts = frozenset(each_position(covered)), starts
        self.number, self.log2_total = root.count, -root.total
        self._settings, self._linked = settings, linked
        self._inferences = inferences
        self._unlisted = best_first(root)
        self._listed: list[Scored] = []

    def __len__(self) -> int:
        return min(self.number, self._settings.top or LISTED)

    def __getitem__(self, index: Any) -> Any:
        wanted = range(len(self))[index]
        last = max(wanted, default=-1) if isinstance(wanted, range) else wanted
        while len(self._listed) <= last:
            self._listed.append(self._scored(next(self._unlisted)))
        return self._listed[index if isinstance(wanted, range) else wanted]

    def __getstate__(self) -> dict[str, Any]:
        """A worker sends back the answers, and not the forest."""
        names = (
            "covered",
            "starts",
            "number",
            "log2_total",
            "symbols",
            "patterns",
            "slots",
            "overlaps",
        )
        answers = {name: getattr(self, name) for name in names}
        return answers | {"_listed": list(self), "_settings": self._settings}

    @cached_property
    def symbols(self) -> dict[str, float]:
        """P(symbol | New), highest first."""
        body = self._linked.body
        return _sorted(
            self._inferences.holding(lambda b: [b.pattern.symbols[at] for at in body(b)])
        )

    @cached_property
    def patterns(self) -> dict[str, float]:
        """P(pattern | New), by its label, highest first."""
        return _sorted(
            self._inferences.holding(lambda b: [] if is_head_alone(b) else [str(b.pattern)])
        )

    @cached_property
    def slots(self) -> dict[str, SlotShare]:
        """For each symbol that is the value of one slot alone, its share where that is filled."""
        held = self._inferences.holding(_filling)
        values: dict[str, list[str]] = {}
        for slot, state, value in held:
            if state == "holds" and (slot, "is left", "") in held:
                values.setdefault(value, []).append(slot)
        shares: dict[str, SlotShare] = {}
        for value in [each for each in self.symbols if len(values.get(each, ())) == 1]:
            [slot] = values[value]
            there, filled = held[slot, "is there", ""], held[slot, "is filled", ""]
            share = min(1.0, held[slot, "holds", value] / filled)
            shares[value] = {"slot": slot, "empty": max(0.0, there - filled), "among_filled": share}
        return shares

    @cached_property
    def overlaps(self) -> bool:
        """Whether a symbol can be reached in two ways on one occasion."""
        return self._inferences.overlaps

    def _scored(self, explanation: list[Option]) -> Scored:
        linked, rows = self._linked, hung_rows(explanation)
        own = [each for each in rows if not is_head_alone(each.branch)]
        room = min(_DETAILS_DRAWN, (self._settings.max_rows or 10**9) - len(own))
        drawn = [*rows, *islice(likely_details(rows, self._inferences.details), room)]
        alignment = laid_out(drawn, linked.new, unordered=linked.model.unordered)
        details: dict[str, Any] = {
            "starts": [row.branch.pattern.name for row in rows if isinstance(row.branch, Start)],
            "patterns": [str(row.branch.pattern) for row in sorted(own, key=_is_crossing)],
        }
        if parse := tree(rows, linked.new):
            details["tree"] = parse
        worth = fsum([linked.symbol_bits[at] for at in self.covered])
        code_bits = fsum([option.bits for option in explanation])
        return Scored(alignment, self._settings.cost_factor * worth, code_bits, details)


def _is_crossing(row: Hung) -> bool:
    return isinstance(row.branch, Crossing)


def _filling(branch: Branch) -> Iterator[tuple[str, str, str]]:
    """What a row says of each slot: that it is there, and is left empty or holds a value."""
    if not is_head_alone(branch):
        pattern = branch.pattern
        for slot in [each.label for each in inner_brackets(pattern) if each.is_empty]:
            yield from [(slot, "is there", ""), (slot, "is left", "")]
        for at, slot in slot_values(pattern).items():
            value = pattern.symbols[at]
            yield from [(slot, "is there", ""), (slot, "is filled", ""), (slot, "holds", value)]


def _sorted(held: dict[str, float]) -> dict[str, float]:
    return dict(sorted(held.items(), key=lambda each: (-round(each[1], 12), each[0])))
