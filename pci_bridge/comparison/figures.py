"""One method's answer, and the weight that each method gives an explanation."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Literal, TypeAlias

from attrs import field, frozen

from sp_reasoner.base.errors import Inconsistent
from sp_reasoner.results.ranked import telling
from sp_reasoner.views.document import Cell, Flagged
from sp_reasoner.views.result import Json

Doubt: TypeAlias = Literal["outside_bounds", "pruned", "partial", "sampled"]
Bounds: TypeAlias = tuple[float, float] | None

METHODS = {
    "sp": "SP",
    "sp_specific": "SP specific",
    "sp_message": "SP message",
    "maxent": "max. entropy",
    "bayes": "Bayes",
}
SP_METHODS = ("sp", "sp_specific", "sp_message")
MARKS: dict[Doubt, tuple[str, str]] = {
    "outside_bounds": ("!", "lies outside the bounds that the knowledge base allows."),
    "pruned": ("~", "comes from a pruned search, which may have missed alignments."),
    "partial": ("*", "rests on alignments that leave part of the evidence unexplained."),
    "sampled": ("?", "is an estimate, from a sample of worlds or from few rows."),
}
_ROOM, _PARTS = 24, 6


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _shortened(pattern: str) -> str:
    """Without its closing symbols, and after the second with as many others as there is room for.

    >>> _shortened("mammal carnivore description food flesh_eating #food #carnivore #mammal")
    'mammal carnivore…'
    """
    symbols = telling(pattern.split())
    ends = accumulate(len(each) + 1 for each in symbols)
    kept = max(2, sum(end <= _ROOM for end in ends))
    return " ".join(symbols[:kept]) + "…" * (kept < len(symbols))


@frozen
class Figure:
    """One method's answer. With no value, `note` says why, and `clash` is impossible evidence."""

    value: float | None = None
    note: str = field(default="", converter=_one_line)
    doubts: tuple[Doubt, ...] = ()
    clash: Inconsistent | None = field(default=None, eq=False, repr=False)

    def cell(self) -> Cell:
        marks = "".join(MARKS[doubt][0] for doubt in self.doubts)
        return Flagged(self.value, marks) if marks and self.value is not None else self.value


@frozen
class Explanation:
    """Patterns that lead to the evidence and, if it `infers` that, to what is asked.

    A method's figure is the sum of its weights on those that infer. A weight is 0 if the method
    cannot form the explanation, and absent if it is not known. `uncaused` has those of the `starts`
    that, by the counts, never come without a cause.
    """

    patterns: tuple[str, ...]
    infers: bool
    weights: Mapping[str, float]
    starts: tuple[str, ...] = ()
    uncaused: tuple[str, ...] = ()

    def __str__(self) -> str:
        """Long patterns are cut short, and a long chain keeps its ends."""
        heads = {each.split()[0] for each in self.patterns if " " in each}
        parts = [_shortened(each) for each in self.patterns if each not in heads]
        if len(parts) > _PARTS:
            parts = [parts[0], f"{len(parts) - _PARTS + 1} more", *parts[2 - _PARTS :]]
        starts, chain = " with ".join(map(_shortened, self.starts)), " + ".join(parts)
        return f"{starts}: {chain}" if chain and len(self.starts) > 1 else chain or starts

    def to_json(self) -> Json:
        own = {"patterns": list(self.patterns), "starts": list(self.starts), "infers": self.infers}
        return own | {method: self.weights.get(method) for method in METHODS}


@frozen
class Slot:
    """The slot whose value is asked about, and each method's weight on its being empty."""

    name: str
    empty: Mapping[str, float]
