"""Published values, and how each stands against the value computed now."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from attrs import asdict, frozen

from sp_reasoner.views.document import Block, Bullets, Diagram, Paragraph, Section, Table
from sp_reasoner.views.result import Json, Result

Value: TypeAlias = int | float | str | None
Status: TypeAlias = Literal["match", "misprint", "differs", "not-recoverable", "mismatch"]


@frozen
class Item:
    source: str
    what: str
    published: Value
    computed: Value
    status: Status
    note: str = ""


@frozen
class Check:
    """Values that a paper prints, as `corpora/published` records them.

    `read` is a path into a result, in which `*` stands for each key of `published`. A key in
    `corrected` is a misprint. A key in `ours` is one that our method is known to give otherwise,
    and is held to that. With `unrecoverable`, the paper does not print enough to compute it.
    """

    source: str
    what: str
    read: str
    published: Value | Sequence[Value] | Mapping[str, Value]
    tolerance: float = 0.0
    corrected: Mapping[str, Value] | None = None
    ours: Mapping[str, Value] | None = None
    unrecoverable: bool = False
    note: str = ""

    def items(self, paper: str, facts: Json) -> Iterator[Item]:
        for key, name, published in self.entries():
            computed = _follow(facts, [key if s == "*" else s for s in self.read.split("/")])
            status = self._status(key, published, computed)
            note = self.note if status != "match" or not self.corrected else ""
            what = self.what.replace("*", name)
            yield Item(f"{paper}, {self.source}", what, published, computed, status, note)

    def entries(self) -> list[tuple[str, str, Value]]:
        """The key, the name and the value of each thing printed. Ranks count from 1."""
        if isinstance(self.published, Mapping):
            return [(key, key, value) for key, value in self.published.items()]
        if isinstance(self.published, Value):
            return [("", "", self.published)]
        return [(str(at), str(at + 1), value) for at, value in enumerate(self.published)]

    def _status(self, key: str, published: Value, computed: Value) -> Status:
        if self.unrecoverable:
            return "not-recoverable"
        if self.ours and key in self.ours:
            return "differs" if self._agree(self.ours[key], computed) else "mismatch"
        if self._agree(published, computed):
            return "match"
        corrected = (self.corrected or {}).get(key)
        return "misprint" if self._agree(corrected, computed) else "mismatch"

    def _agree(self, published: Value, computed: Value) -> bool:
        if isinstance(published, int | float) and isinstance(computed, int | float):
            return abs(published - computed) <= self.tolerance
        return computed is not None and published == computed


def _follow(facts: Any, path: Sequence[str]) -> Value:
    """What lies at the end of a path of keys and indices. A list of symbols reads as one text."""
    try:
        for step in path:
            facts = facts[int(step)] if isinstance(facts, list) else facts[step]
    except LookupError:
        return None
    value: Value = " ".join(facts) if isinstance(facts, list) else facts
    return value


@frozen
class Example:
    """One run of an engine, and the printed values that it recomputes."""

    title: str
    items: Sequence[Item]
    diagrams: Sequence[Diagram] = ()

    def section(self) -> Section:
        rows = [
            [each.source.partition(", ")[2], each.what, *_shown(each), each.status]
            for each in self.items
        ]
        table = Table(["where", "what", "published", "computed", "status"], rows)
        notes = [Paragraph(note, "note") for note in {e.note: None for e in self.items if e.note}]
        return Section(self.title, [table, *notes, *self.diagrams])


def _shown(item: Item) -> list[str | None]:
    """A computed number gets one more significant digit than the printed one, and at least 5."""
    digits = len(str(item.published).partition("e")[0].replace(".", "").strip("0"))

    def text(value: Value, digits: int) -> str | None:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:.{digits}g}" if isinstance(value, int | float) else value

    return [text(item.published, 12), text(item.computed, max(digits + 1, 5))]


@frozen
class Reproduction(Result):
    """The answer to `reproduce`."""

    examples: Sequence[Example]

    @property
    def items(self) -> list[Item]:
        return [item for example in self.examples for item in example.items]

    @property
    def mismatches(self) -> list[Item]:
        return [item for item in self.items if item.status == "mismatch"]

    def to_json(self) -> Json:
        return {"items": self.records()}

    def records(self) -> list[Json]:
        return [asdict(item) for item in self.items]

    def document(self) -> Section:
        counts = Counter({"mismatch": 0})
        counts.update(item.status for item in self.items)
        blocks: list[Block] = [example.section() for example in self.examples]
        blocks.append(Table(["status", "values"], counts.most_common(), "Summary"))
        if self.mismatches:
            blocks.append(Bullets([f"{e.source}: {e.what}" for e in self.mismatches], "Mismatches"))
        return Section("Published results, recomputed", blocks)
