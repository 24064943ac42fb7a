"""The answers of `spr ground` and `spr uniform`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import evolve, frozen

from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.logic.classes import InstanceClass
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase, Semantics
from pci_bridge.maxent.answering import Failure
from pci_bridge.maxent.results.answers import (
    digits_within,
    left_out_note,
    rounding_note,
    tolerance_json,
)
from pci_bridge.maxent.results.failures import conditional_json, failure_blocks, failure_json
from pci_bridge.maxent.uniformity import Split
from sp_reasoner.base.files import Source, write_file
from sp_reasoner.views.document import Block, Cell, Paragraph, Section, Table, Verbatim
from sp_reasoner.views.layout import Direction
from sp_reasoner.views.result import Json, Result


@frozen
class Grounded:
    """The instances of one conditional: singly, as classes of one, or in larger classes."""

    conditional: Conditional
    classes: tuple[InstanceClass, ...]


@frozen
class Instances(Result):
    """The probability of every admissible instance, under each semantics that has a model."""

    conditionals: tuple[Grounded, ...]
    semantics: tuple[Semantics, ...]
    in_classes: bool
    failures: Mapping[Semantics, Failure]
    left_out: tuple[str, ...]
    tolerance: float
    """About how far rounding may have moved a probability."""

    @property
    def digits(self) -> int:
        return digits_within([self.tolerance])

    def to_json(self) -> Json:
        return {
            "instances": self.records(),
            "in_classes": self.in_classes,
            "unanswered": [failure_json(*each) for each in self.failures.items()],
            "blocks_left_out": list(self.left_out),
        }

    def records(self) -> list[Json]:
        return [
            conditional_json(grounded.conditional)
            | {"instance": str(each.instance), "class": str(each.query), "size": each.size}
            | dict(zip(self.semantics, each.values, strict=True))
            | dict.fromkeys(self.failures)
            | tolerance_json(self.tolerance)
            for grounded in self.conditionals
            for each in grounded.classes
        ]

    def document(self) -> Section:
        title = "Classes of instances" if self.in_classes else "Admissible instances"
        return Section(title, [*map(self._table, self.conditionals), *self._notes()])

    def _table(self, grounded: Grounded) -> Block:
        if not grounded.classes:
            return Paragraph(f"{grounded.conditional} has no admissible instance.", "warning")
        columns = ["class", "instances"] if self.in_classes else ["instance"]
        rows: list[list[Cell]] = [
            [str(each.query), *[each.size] * self.in_classes, *each.values]
            for each in grounded.classes
        ]
        return Table([*columns, *self.semantics], rows, str(grounded.conditional), self.digits)

    def _notes(self) -> Iterator[Block]:
        if any(None in each.values for grounded in self.conditionals for each in grounded.classes):
            yield Paragraph("A dash marks an instance whose premise is impossible.", "note")
        for semantics, failure in self.failures.items():
            yield from failure_blocks(semantics, failure)
        for note in (*rounding_note(self.digits), *left_out_note(self.left_out)):
            yield Paragraph(note, "note")


@frozen
class Uniform(Result):
    """A parametrically uniform knowledge base, and how it came from the one given."""

    knowledge: KnowledgeBase
    splits: Sequence[Split]

    @property
    def already_uniform(self) -> bool:
        return not self.splits

    @property
    def text(self) -> str:
        """The knowledge base as .rcl text, with the splits in a comment."""
        return write_knowledge(evolve(self.knowledge, unused=()), list(self._comments()))

    def _comments(self) -> Iterator[str]:
        if self.already_uniform:
            yield "The input is already parametrically uniform: both semantics give one model."
        else:
            yield "The input is not parametrically uniform. With these splits, both semantics give"
            yield "the model that grounding semantics gives it."
        for split in self.splits:
            yield from ("", f"{split.original} splits into")
            for piece in split.pieces:
                size = f"{piece.size:,} instance{'s' * (piece.size > 1)}"
                reason = " whose premise is impossible" * piece.impossible_premise
                yield f"  {piece.conditional}  for {size}{reason}"
        for note in left_out_note(self.knowledge.left_out):
            yield from ("", note)

    def to_json(self) -> Json:
        return {
            "already_uniform": self.already_uniform,
            "conditionals": list(map(str, self.knowledge.conditionals)),
            "splits": [
                conditional_json(each.original) | {"parts": _parts(each)} for each in self.splits
            ],
            "blocks_left_out": list(self.knowledge.left_out),
            "text": self.text,
        }

    def records(self) -> list[Json]:
        return [
            conditional_json(each.original) | part for each in self.splits for part in _parts(each)
        ]

    def document(self) -> Section:
        return Section("", [Verbatim(self.text.rstrip())])  # untitled, so that it loads as printed

    def save(self, path: Source, direction: Direction | str | None = None) -> None:
        """Write the knowledge base to an .rcl file, or the view that another ending names."""
        if is_knowledge_file(path):
            write_file(path, self.text)
        else:
            super().save(path, direction)


def is_knowledge_file(path: Source) -> bool:
    """Whether a file's ending asks for the knowledge base itself, not for a view."""
    return Path(path).suffix.lower() in (".rcl", ".cl")


def _parts(split: Split) -> list[Json]:
    return [
        {"part": str(p.conditional), "size": p.size, "impossible_premise": p.impossible_premise}
        for p in split.pieces
    ]
