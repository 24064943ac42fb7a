"""The options of the commands that translate one model into another."""

from typing import Annotated

from typer import Option

Occasions = Annotated[
    float | None,
    Option(
        metavar="N",
        help="A pattern file counted N occasions, on which causes start independently.",
    ),
]
Unordered = Annotated[
    bool, Option("--unordered", help="A pattern leads on to every head that it holds.")
]
Cases = Annotated[
    bool, Option("--cases", help="Each pattern is an occasion by itself, and nothing chains.")
]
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
