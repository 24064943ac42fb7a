"""`spr learn words`: the recurring chunks of unbroken lines."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pci_bridge.cli.options import AsJson, Encoding, Jobs, Memory, Seed, out_option
from pci_bridge.cli.output import progress_bar, report
from pci_bridge.cli.sequence_options import Symbols, source_of
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.learning.api import learn_words
from sp_reasoner.learning.words.result import SHOWN


def command(
    text: Annotated[str, Argument(help="A file with one sequence a line, or a bundled example.")],
    symbols: Symbols = None,
    show: Annotated[
        int, Option(metavar="N", min=0, help="Lines and words to print, or 0 for all.")
    ] = SHOWN,
    seed: Seed = 0,
    jobs: Jobs = 1,
    as_json: AsJson = False,
    out: Annotated[Path | None, out_option("words", "sp")] = None,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Find the words in unbroken lines of letters, or the routines in lines of events.

    Prints the divided text, the words with their counts, and the bits saved. For spr align, a
    saved .words file mends a misspelt word, and a .sp file divides a new line.

    \b
    Examples:
      spr learn words unspaced
      spr learn words visits --out routines.sp
    """
    path = source_of(text, out)
    with progress_bar("Passes") as progress:
        result = learn_words(
            path,
            symbols=symbols,
            seed=seed,
            show=show,
            jobs=jobs,
            encoding=encoding,
            memory_gb=memory,
            progress=progress,
        )
    report(result, as_json, out)
