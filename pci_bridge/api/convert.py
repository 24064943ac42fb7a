"""Save a model in another format, translating it where the kind of model changes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from attrs import asdict, frozen

from pci_bridge.api.models import read_model
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import labels
from pci_bridge.comparison.translation.choices import WORLDS, Choices
from pci_bridge.comparison.translation.routes import ENDINGS, AnyModel, translate
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.formats.bif_writer import write_bif
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.formats.table_writer import write_table
from pci_bridge.logic.knowledge import KnowledgeBase
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source, locate, protect_inputs, write_file
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.loading import Format
from sp_reasoner.formats.patterns import write_patterns
from sp_reasoner.views.cells import visible
from sp_reasoner.views.document import Bullets, Paragraph, Section
from sp_reasoner.views.result import Json, Result


@frozen
class Converted(Result):
    """What was written, and what the translation had to assume."""

    output: str
    content: str
    assumptions: Sequence[str]

    def to_json(self) -> Json:
        return asdict(self)

    def records(self) -> list[Json]:
        return [self.to_json()]

    def document(self) -> Section:
        assumed = [Bullets(self.assumptions, "Assumptions")] if self.assumptions else []
        return Section("", [Paragraph(f"Wrote {self.content} to {self.output}."), *assumed])


def convert(
    source: AnyModel | Source,
    output: Source,
    *,
    format: Format | None = None,
    target: str | None = None,
    ignore: Iterable[str] = (),
    bins: int | None = None,
    weights: str | None = None,
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    parent_joints: bool = False,
    worlds: int = WORLDS,
    seed: int = 0,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> Converted:
    """Write a model, a file or a bundled example as the kind that the ending of `output` names."""
    ending = Path(output).suffix.lower()
    if ending not in ENDINGS:
        raise InputError(
            f"cannot tell what to write to {output}", f"end it in {', '.join(ENDINGS)}"
        )
    choices = Choices(
        target=target,
        ignore=labels(ignore),
        bins=bins,
        parent_joints=parent_joints,
        worlds=worlds,
        seed=seed,
        memory_gb=memory_gb,
        weights=weights,
        occasions=occasions,
        unordered=unordered,
        cases=cases,
    )
    if isinstance(source, str | os.PathLike):
        path = locate(source, "patterns", "knowledge", "networks", "tables")
        protect_inputs(output, [path])
        source = read_model(path, format, encoding, choices)
    translated = translate(source, ending, choices)
    text, content = _written(translated)
    write_file(output, text)
    return Converted(str(output), content, translated.assumptions)


def _written(translated: Translated[AnyModel]) -> tuple[str, str]:
    """The file's text, and a few words on what it holds."""
    model, comments = translated.model, list(map(visible, translated.assumptions))
    match model:
        case Corpus():
            text = write_patterns(model) + "".join(f"// {each}\n" for each in comments)
            return text, f"{len(model.patterns):,} patterns"
        case KnowledgeBase():
            body = translated.written() if translated.written else write_knowledge(model)
            text = "".join(f"# {each}\n" for each in comments) + body
            return text, f"{len(model.conditionals):,} conditionals"
        case Network():
            return write_bif(model, comments), f"a network of {len(model.nodes):,} variables"
        case DataTable():
            return write_table(model), f"a table of {len(model):,} rows"
