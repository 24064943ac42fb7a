"""`spr learn grammar`: classes, phrases and recursion from sentences alone."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from pci_bridge.cli.options import AsJson, Encoding, Jobs, Seed, out_option
from pci_bridge.cli.output import progress_bar, report
from pci_bridge.cli.sequence_options import Symbols, source_of
from sp_reasoner.learning.api import learn_grammar


def command(
    sentences: Annotated[
        str, Argument(help="A file with one sentence a line, or a bundled example.")
    ],
    symbols: Symbols = None,
    seed: Seed = 0,
    jobs: Jobs = 1,
    as_json: AsJson = False,
    out: Annotated[Path | None, out_option("pcfg", "sp")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Find the grammar that describes some sentences in the fewest bits.

    Prints its rules and the bits saved. spr align and spr generate use a saved .pcfg or .sp file
    as it is.

    \b
    Examples:
      spr learn grammar john-and-mary --out john.sp
      spr learn grammar john-and-mary --symbols letters --out john.pcfg
    """
    path = source_of(sentences, out)
    with progress_bar("Work allowed") as progress:
        result = learn_grammar(
            path, symbols=symbols, seed=seed, jobs=jobs, encoding=encoding, progress=progress
        )
    report(result, as_json, out)
