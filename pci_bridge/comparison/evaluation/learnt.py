"""What `spr learn patterns` answers, and the files that it saves."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import asdict, frozen

from pci_bridge.bayes.network import Network
from pci_bridge.comparison.translation.mixture import (
    mixture_corpus,
    mixture_knowledge,
    mixture_network,
)
from pci_bridge.comparison.translation.rows import symbol
from pci_bridge.formats.bif_writer import write_bif
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.learning.patterns.mixture import Mixture
from pci_bridge.learning.patterns.portraits import Portrait, Trait
from pci_bridge.logic.knowledge import KnowledgeBase
from sp_reasoner.base.bins import NUMBER
from sp_reasoner.base.files import Source, write_file
from sp_reasoner.base.wording import counted
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.patterns import write_patterns
from sp_reasoner.views.cells import visible
from sp_reasoner.views.document import Bars, Bullets, Paragraph, Section, Table
from sp_reasoner.views.layout import Direction
from sp_reasoner.views.result import Json, Result

MODELS = ("sp", "rcl", "bif")
_TRAITS_SHOWN = 6
_KEY = "After each value stands its share of the pattern's rows, the most telling first."
_PARTS = {
    "raw": "the rows, with all values equally likely",
    "independent": "the rows, with independent columns",
    "patterns": "the patterns",
    "encoding": "the rows, given the patterns",
    "total": "patterns and rows together",
}


@frozen
class OnOtherRows:
    """How the patterns fare on other rows. A value that they do not know is not charged for."""

    rows: float
    bits_per_row: float
    unobserved_cells: float
    accuracy: float | None = None
    log_loss_bits: float | None = None


@frozen
class LearntPatterns(Result):
    """A table's patterns. `save` also writes them as a .sp, .rcl or .bif file."""

    table: str
    target: str | None
    rows: float
    mixture: Mixture
    patterns: Sequence[Portrait]
    bits: Mapping[str, float]
    notes: tuple[str, ...]
    test: OnOtherRows | None = None

    @property
    def corpus(self) -> Corpus:
        """The patterns for `align`."""
        return mixture_corpus(self.mixture)

    @property
    def knowledge(self) -> KnowledgeBase:
        """The same distribution for `ask`."""
        return mixture_knowledge(self.mixture)

    @property
    def network(self) -> Network:
        """The same distribution for `infer`."""
        return mixture_network(self.mixture)

    def save(self, path: Source, direction: Direction | str | None = None) -> None:
        """Write the model or the view that the file's ending names."""
        comments = list(map(visible, [self._title, *map(self._line, self.patterns), *self.notes]))
        match Path(path).suffix.lower():
            case ".sp":
                remarks = "".join(f"// {each}\n" for each in comments)
                write_file(path, remarks + write_patterns(self.corpus))
            case ".rcl":
                write_file(path, write_knowledge(self.knowledge, comments))
            case ".bif":
                write_file(path, write_bif(self.network, comments))
            case _:
                Result.save(self, path, direction)

    def to_json(self) -> Json:
        patterns = [
            {"name": each.name, "class": each.label, "rows": each.rows, "probability": share}
            | {"values": list(map(asdict, each.traits))}
            for each, share in zip(self.patterns, self.mixture.shares.tolist(), strict=True)
        ]
        about = {"table": self.table, "target": self.target, "rows": self.rows}
        test = {f"test_{k}": v for k, v in asdict(self.test).items()} if self.test else {}
        found = {"patterns": patterns, "bits": dict(self.bits)}
        return about | found | test | {"assumptions": list(self.notes)}

    def records(self) -> list[Json]:
        return [
            {"pattern": each.name, "class": each.label, "rows": each.rows} | record
            for each in self.patterns
            for record in list(map(asdict, each.traits)) or [{}]
        ]

    def document(self) -> Section:
        lengths = [(_PARTS[part], round(bits)) for part, bits in self.bits.items()]
        shares = [(_caption(each), each.rows / self.rows) for each in self.patterns]
        return Section(
            self._title,
            [
                Bullets(list(map(self._line, self.patterns))),
                Paragraph(_KEY, "note"),
                Bars("Each pattern's share of the rows", shares),
                Table(["to write down", "bits"], lengths),
                *([Paragraph(_sentence(self.test))] if self.test else []),
                *([Bullets(self.notes, "Assumptions")] if self.notes else []),
            ],
        )

    @property
    def _title(self) -> str:
        patterns = counted(len(self.patterns), "pattern")
        purpose = f" for {self.target}" if self.target else ""
        return f"{patterns}{purpose} in {self.table}: {self.rows:,.12g} rows"

    def _line(self, pattern: Portrait) -> str:
        told = [
            f"{'not ' * (each.share < each.overall)}{_written(each)}"
            f"[{each.share if each.share > each.overall else 1 - each.share:.2f}]"
            for each in pattern.traits[:_TRAITS_SHOWN]
        ]
        told += [f"and {len(pattern.traits) - len(told)} more"] * (len(pattern.traits) > len(told))
        label = f", {self.target}={pattern.label}" if self.target else ""
        rows = counted(round(pattern.rows), "row")
        return f"{pattern.name} ({rows}{label}): {' '.join(told) or 'nothing stands out'}"


def _caption(pattern: Portrait) -> str:
    """Its name, with its class or else its most telling value."""
    common = (_written(each) for each in pattern.traits if each.share > each.overall)
    return f"{pattern.name} {pattern.label or next(common, '')}".strip()


def _written(trait: Trait) -> str:
    """`age<30` reads better than the symbol, `age=<30`."""
    whole = symbol(trait.column, trait.state)
    if re.fullmatch(rf"(<|>=){NUMBER}", trait.state):
        return whole[: -len(trait.state) - 1] + trait.state
    return whole


def _sentence(test: OnOtherRows) -> str:
    said = f"The {test.rows:,.12g} test rows take {test.bits_per_row:.4f} bits each."
    if test.unobserved_cells:
        said += f" That leaves out {test.unobserved_cells:,.12g} missing or unseen cells."
    if test.accuracy is not None:
        said += f" Accuracy is {test.accuracy:.4f}, and log loss {test.log_loss_bits:.4f} bits."
    return said
