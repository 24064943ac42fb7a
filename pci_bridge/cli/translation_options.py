"""The options of the commands that translate one model into another."""

from typing import Annotated

from typer import Option

Target = Annotated[str | None, Option(metavar="COLUMN", help="A table's class column.")]
Ignore = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column to leave out. Repeatable.")
]
Bins = Annotated[int, Option(metavar="N", min=2, help="Bins for a table's numeric column.")]
ParentJoints = Annotated[
    bool,
    Option(
        "--parent-joints",
        help="Add the joint distribution of each set of parents to a network's conditionals.",
    ),
]
Worlds = Annotated[
    int,
    Option(metavar="N", min=1, help="List this many worlds of a network; if it has more, sample."),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="The seed of that sample.")]
