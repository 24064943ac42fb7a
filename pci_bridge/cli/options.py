"""The options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from sp_reasoner.base.errors import InputError
from sp_reasoner.views import layout
from sp_reasoner.views.result import VIEWS, view_named_by


def _savable(path: Path | None) -> Path | None:
    """Refuse now, not after a long run, an output that cannot be written."""
    if path is not None:
        view_named_by(path)
        if not os.path.isdir(path.parent):  # noqa: PTH112 (Path's raises on long names)
            raise InputError(f"cannot write {path}: its folder does not exist", "check the path")
    return path


AsJson = Annotated[bool, Option("--json", help="Print only JSON, at full precision.")]
Out = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        callback=_savable,
        help=f"Also save the result, as .{', .'.join(VIEWS)}.",
    ),
]
Direction = Annotated[
    layout.Direction | None,
    Option(help="Draw alignments across or down the page.  [default: as fits]"),
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the input files.")]
Memory = Annotated[
    float, Option("--memory", metavar="GB", min=0, help="Refuse work that would need more.")
]
Jobs = Annotated[int, Option(metavar="N", min=1, help="Worker processes to use.")]
