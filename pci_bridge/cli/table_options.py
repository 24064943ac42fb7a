"""The options of every command that reads a table."""

from typing import Annotated

from typer import Option

Target = Annotated[str | None, Option(metavar="COLUMN", help="A table's class column.")]
Ignore = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column to leave out. Repeatable.")
]
Weights = Annotated[
    str | None,
    Option(
        metavar="COLUMN|none",
        help="A table's column of counts or probabilities, or none if each row is one case.",
    ),
]
Bins = Annotated[
    int | None,
    Option(
        metavar="N",
        min=2,
        help="Cut a table's numeric columns into N bins of about equal frequency.  "
        "[default: where the target changes]",
    ),
]
GapIsValue = Annotated[
    bool,
    Option(
        "--gap-is-value",
        help="Let patterns take a missing cell as one more value, where a gap has a meaning.",
    ),
]
