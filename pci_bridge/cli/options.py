"""The options that several commands share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sp_reasoner.base.errors import InputError
from sp_reasoner.views import layout
from sp_reasoner.views.result import VIEWS

PICTURES = ("svg", "pdf", "png")


def out_option(*endings: str, pictures: bool = True) -> Any:
    """`--out`, for a result that can be saved as these kinds of file as well as its views."""
    kinds = [*endings, *(each for each in VIEWS if pictures or each not in PICTURES)]
    return file_option(kinds, f"Also save the result, as {_listed(kinds)}.")


def file_option(kinds: Sequence[str], help: str) -> Any:
    """An output file. One that cannot be written is refused now, not after a long run."""

    def savable(path: Path | None) -> Path | None:
        if path is not None and path.suffix.lower()[1:] not in kinds:
            raise InputError(f"cannot save this as {str(path)!r}", f"end it with {_listed(kinds)}")
        if path is not None and not os.path.isdir(path.parent):  # noqa: PTH112 (Path's can raise)
            raise InputError(f"cannot write {path}: its folder does not exist", "check the path")
        return path

    return Option(metavar="FILE", callback=savable, help=help)


def _listed(kinds: Sequence[str]) -> str:
    return "one of " * (len(kinds) > 1) + ", ".join(f".{each}" for each in kinds)


AsJson = Annotated[bool, Option("--json", help="Print only JSON, at full precision.")]
Out = Annotated[Path | None, out_option()]
TextOut = Annotated[Path | None, out_option(pictures=False)]
Direction = Annotated[
    layout.Direction | None,
    Option(help="Draw alignments across or down the page.  [default: as fits]"),
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the input files.")]
Memory = Annotated[
    float, Option("--memory", metavar="GB", min=0, help="Refuse work that would need more.")
]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same result.")]
Jobs = Annotated[int, Option(metavar="N", min=1, help="Worker processes to use.")]
