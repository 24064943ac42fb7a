"""The bundled examples: list them, and copy one out to edit."""

from collections.abc import Sequence
from pathlib import Path

from attrs import asdict, frozen

from sp_reasoner.base.errors import InputError, did_you_mean
from sp_reasoner.base.files import CORPORA, Source, read_text, write_file
from sp_reasoner.views.document import Paragraph, Section, Table
from sp_reasoner.views.result import Json, Result

_KINDS = {
    "scenarios": "Scenarios, for spr compare",
    "patterns": "Corpora, for spr align",
    "knowledge": "Knowledge bases, for spr maxent",
    "networks": "Networks, for spr bayes",
    "tables": "Tables, for spr evaluate",
    "sequences": "Raw text, for spr learn",
}


@frozen
class Example:
    name: str
    kind: str
    path: str
    description: str
    command: str


@frozen
class Examples(Result):
    """The bundled files, or the copies of some of them."""

    files: Sequence[Example]
    copied: bool = False

    def to_json(self) -> Json:
        return {"examples": self.records()}

    def records(self) -> list[Json]:
        return [asdict(example) for example in self.files]

    def document(self) -> Section:
        if self.copied:
            rows = [(example.path, example.command) for example in self.files]
            return Section("", [Table(("copied to", "try"), rows)])
        tables = [
            Table(("name", "what it shows"), self._listing(kind), title)
            for kind, title in _KINDS.items()
        ]
        hint = Paragraph("To copy one here, with a command to try: spr examples NAME", "note")
        return Section("", [*tables, hint])

    def _listing(self, kind: str) -> list[tuple[str, str]]:
        return [(each.name, each.description) for each in self.files if each.kind == kind]


def examples() -> Examples:
    """Every bundled example."""
    return Examples([_describe(path, path) for path in _bundled_files()])


def copy_example(name: str, folder: Source = ".") -> Examples:
    """Copy the example's files into `folder`. A file that differs is never replaced."""
    files = _bundled_files()
    copies = {Path(folder, path.name): path for path in files if name in (path.stem, path.name)}
    if not copies:
        hint = did_you_mean(name, (path.stem for path in files), "list the names: spr examples")
        raise InputError(f"no bundled example is called {name!r}", hint)
    for copy, path in copies.items():
        if copy.exists() and not (copy.is_file() and copy.read_bytes() == path.read_bytes()):
            raise InputError(f"{copy} already exists", "move it, or name another folder")
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}", "check the path") from None
    for copy, path in copies.items():
        write_file(copy, path.read_bytes())
    return Examples([_describe(path, copy) for copy, path in copies.items()], copied=True)


def _bundled_files() -> list[Path]:
    return [path for kind in _KINDS for path in sorted((CORPORA / kind).glob("*.*"))]


def _describe(path: Path, shown: Path) -> Example:
    """A bundled file starts with a comment that describes it; one after `try:` is a command."""
    lines = [line.lstrip("#/ ") for line in read_text(path).content.splitlines()]
    command = next(line.partition("try: ")[2] for line in lines if "try: " in line)
    if shown != path:
        command = command.replace(f" {path.stem}", f" {shown}", 1)
    return Example(path.stem, path.parent.name, str(shown), lines[0].rstrip("."), command)
