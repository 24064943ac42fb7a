"""The options of the commands that learn patterns from a table."""

from typing import Annotated

from typer import Option

GapIsValue = Annotated[
    bool,
    Option(
        "--gap-is-value",
        help="Let patterns take a missing cell as one more value, where a gap has a meaning.",
    ),
]
