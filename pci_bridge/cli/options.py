"""The options that several commands share."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sp_reasoner.base.errors import InputError
from sp_reasoner.views import layout
from sp_reasoner.views.result import VIEWS


def out_option(*endings: str) -> Any:
    """`--out`, for a result that can be saved as these kinds of file as well as any view."""
    listed = f".{', .'.join([*endings, *VIEWS])}"

    def savable(path: Path | None) -> Path | None:
        """Refuse now, not after a long run, an output that cannot be written."""
        if path is not None and path.suffix.lower()[1:] not in (*endings, *VIEWS):
            raise InputError(
                f"cannot tell how to save {str(path)!r}", f"end it with one of {listed}"
            )
        if path is not None and not os.path.isdir(path.parent):  # noqa: PTH112 (Path's can raise)
            raise InputError(f"cannot write {path}: its folder does not exist", "check the path")
        return path

    return Option(metavar="FILE", callback=savable, help=f"Also save the result, as {listed}.")


AsJson = Annotated[bool, Option("--json", help="Print only JSON, at full precision.")]
Out = Annotated[Path | None, out_option()]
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
