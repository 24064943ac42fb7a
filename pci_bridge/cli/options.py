"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print only JSON, at full precision.")]
Out = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also save the result: .html, .tex, .csv, .svg, .pdf or .png."),
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the input files.")]
Memory = Annotated[
    float, Option("--memory", metavar="GB", min=0, help="Refuse work that would need more.")
]
Jobs = Annotated[int, Option(metavar="N", min=1, help="Worker processes to use.")]
