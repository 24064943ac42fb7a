"""`spr generate`: random sentences of a grammar."""

from typing import Annotated

from typer import Argument, Option, echo

from pci_bridge.cli.options import AsJson, Encoding, Seed, TextOut
from pci_bridge.cli.output import report
from sp_reasoner.base.files import locate
from sp_reasoner.learning.api import generate
from sp_reasoner.learning.sampling import MAX_LENGTH


def command(
    grammar: Annotated[
        str, Argument(help="A .cfg, a .pcfg, patterns that nest, or a bundled example.")
    ],
    count: Annotated[int, Option(metavar="N", min=1, help="How many sentences.")] = 10,
    max_length: Annotated[
        int, Option(metavar="N", min=1, help="Draw again when a sentence has more words.")
    ] = MAX_LENGTH,
    seed: Seed = 0,
    as_json: AsJson = False,
    out: TextOut = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draw random sentences from a grammar, one a line.

    Each is as likely as the grammar says, so they show what a learnt grammar allows.

    \b
    Examples:
      spr generate telescope
      spr generate john-runs --count 3 --seed 1
    """
    path = locate(grammar, "patterns")
    result = generate(path, count, seed=seed, max_length=max_length, encoding=encoding)
    report(result, as_json, out, [path])
    if result.abandoned:
        why = f"passed {max_length:,} words, or met a class with no rule"
        echo(f"Draws left out because they {why}: {result.abandoned:,}", err=True)
