"""One alignment as it is reported."""

from collections import Counter
from collections.abc import Iterable, Sequence

from attrs import field, frozen

from sp_reasoner.alignment import Alignment
from sp_reasoner.base.wording import clipped
from sp_reasoner.corpus import Symbols
from sp_reasoner.results.diagram import diagram
from sp_reasoner.views.document import Diagram
from sp_reasoner.views.result import Json

_SHORT = 80


@frozen
class Ranked:
    """An alignment as it is reported. Its probabilities are `None` outside the reference set."""

    alignment: Alignment = field(repr=False)
    cd: float
    code_bits: float
    absolute: float | None
    relative: float | None
    specific: float | None
    code: Symbols
    details: Json = field(repr=False, hash=False)

    @property
    def projection(self) -> Symbols:
        """The Old symbols of the alignment as one sequence."""
        return self.alignment.projection

    @property
    def labels(self) -> list[str]:
        """The Old rows, from left to right."""
        return [row["label"] for row in self._rows()]

    def diagram(self, caption: str = "") -> Diagram:
        """The block that draws this alignment."""
        return diagram(self.alignment, caption)

    def to_json(self) -> Json:
        """Columns count along the projection, and `matches` gives one for each symbol of New."""
        column_of = dict(self.alignment.hits)
        return {
            **self.figures(),
            "rows": self._rows(),
            "projection": list(self.projection),
            "code": list(self.code),
            "matches": list(map(column_of.get, range(len(self.alignment.new.symbols)))),
            "left_over": list(self.alignment.unexplained),
            **self.details,
        }

    def figures(self) -> dict[str, float | None]:
        """The scores and probabilities, by name."""
        names = "cd", "code_bits", "absolute", "relative", "specific"
        return {name: getattr(self, name) for name in names}

    def _rows(self) -> list[Json]:
        return [
            {
                "label": str(row.pattern),
                "symbols": list(row.pattern.symbols),
                "frequency": row.pattern.frequency,
                "columns": list(row.columns),
            }
            for row in self.alignment.rows_from_left()
        ]


def summaries(listed: Sequence[Ranked]) -> list[str]:
    """A line for each alignment. One that would read like an earlier one says which rows differ."""
    first_with: dict[tuple[str, frozenset[int]], int] = {}
    lines = []
    for number, each in enumerate(listed):
        line = _summary(each, listed[0])
        twin = first_with.setdefault((line, each.alignment.covered), number)
        if twin != number:
            own, other = ([f"[{label}]" for label in one.labels] for one in (each, listed[twin]))
            line = _compared(twin + 1, own, other, otherwise="joined otherwise")
        lines.append(clipped(line, _SHORT))
    return lines


def _summary(ranked: Ranked, first: Ranked) -> str:
    """The alignment itself if it is short, or else how it differs from the first."""
    rows = ranked.alignment.rows
    whole = str(rows[0].pattern) if len(rows) == 1 else " ".join(ranked.projection)
    for line in ranked.details.get("tree", whole), whole:
        if len(line) <= _SHORT:
            return str(line)
    if ranked is first:
        return whole
    otherwise = "rearranged" if ranked.projection != first.projection else ""
    return _compared(1, telling(ranked.projection), telling(first.projection), otherwise=otherwise)


def _compared(rank: int, own: Iterable[str], other: Iterable[str], *, otherwise: str) -> str:
    """How `own` differs from `other`, which belongs to the alignment of this rank.

    >>> _compared(1, "abc", "ad", otherwise="rearranged")
    'as 1, with b c, without d'
    """
    ours, theirs = Counter(own), Counter(other)
    differences = {"with": ours - theirs, "without": theirs - ours}
    changes = [f"{word} {' '.join(each.elements())}" for word, each in differences.items() if each]
    return ", ".join(filter(None, [f"as {rank}", *(changes or [otherwise])]))


def telling(symbols: Iterable[str]) -> list[str]:
    """The symbols, less the brackets and closing symbols, which only repeat their partners."""
    listed = list(symbols)
    idle = {"<", ">", *("#" + symbol for symbol in listed)}
    return [symbol for symbol in listed if symbol not in idle]
