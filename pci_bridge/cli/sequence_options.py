"""What the learners of sequences share on the command line."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sp_reasoner.base.files import locate, protect_inputs
from sp_reasoner.wordlist import Unit

Symbols = Annotated[
    Unit | None,
    Option(help="What a line is made of.  [default: tokens if most lines have spaces]"),
]


def source_of(name: str, out: Path | None) -> Path:
    """The file to learn from. An output that would replace it is refused before the search."""
    path = locate(name, "sequences")
    if out is not None:
        protect_inputs(out, [path])
    return path
