"""`spr align`: multiple alignments of New with Old, and the probabilities that follow."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pci_bridge.cli import options
from pci_bridge.cli.output import progress_bar, report
from sp_reasoner.api import Options, align, align_batch_json
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import locate
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Coding
from sp_reasoner.formats.loading import Format, load_batch, load_with_new
from sp_reasoner.readings.costs import COST_FACTOR


def command(
    corpus: Annotated[str, Argument(help="Old: a file, or the name of a bundled example.")],
    new: Annotated[
        list[str] | None,
        Argument(help="New: symbols in quotes. Several arguments are pieces in no set order."),
    ] = None,
    coding: Annotated[
        Coding | None,
        Option(help="sp61 is the paper's method.  [default: message, or as the file declares]"),
    ] = None,
    format: Annotated[Format | None, Option(help="[default: by the file's ending]")] = None,
    top: Annotated[
        int | None, Option(metavar="K", help="List and draw the best K. No probability changes.")
    ] = None,
    beam: Annotated[
        int | None,
        Option(
            metavar="N",
            help="How far to search: 1000 is thorough. Under sp61, the alignments kept for each "
            "symbol of New; for a word list, the least number of candidates.  "
            "[default: as far as a bound on the work allows]",
        ),
    ] = None,
    specific: Annotated[
        bool, Option("--specific", help="Also show the specific probabilities.")
    ] = False,
    focus: Annotated[
        str | None,
        Option(metavar="SYMBOLS", help="The symbols of New that define the reference set."),
    ] = None,
    combine: Annotated[
        list[str] | None,
        Option(metavar="PARTS", help="Add alignments and symbols side by side: 2+4, 1+burglary."),
    ] = None,
    unordered: Annotated[
        bool, Option("--unordered", help="Treat patterns as bags: a head, then its symbols.")
    ] = False,
    cases: Annotated[
        bool, Option("--cases", help="Treat each pattern as a whole occasion: nothing chains.")
    ] = False,
    max_rows: Annotated[
        int | None, Option(metavar="N", help="Use at most N Old rows. 1 suits exclusive cases.")
    ] = None,
    cost_factor: Annotated[
        float, Option(metavar="X", help="A symbol of New costs X times its minimum.")
    ] = COST_FACTOR,
    batch: Annotated[
        Path | None,
        Option(metavar="FILE", help="Read one New a line, and print one JSON object a line."),
    ] = None,
    jobs: options.Jobs = 1,
    as_json: options.AsJson = False,
    out: options.Out = None,
    direction: options.Direction = None,
    encoding: options.Encoding = "utf-8",
    memory_gb: options.Memory = MEMORY_GB,
) -> None:
    """Explain New by aligning it with the patterns in Old.

    \b
    Examples:
      spr align smoke smoke
      spr align vertebrates purrs --coding message
      spr align tweety "bird Tweety" --specific
      spr align explaining-away phone_alarm_call radio_earthquake_announcement
    """
    chosen = Options(
        coding=coding,
        format=format,
        top=top,
        beam=beam,
        specific=specific,
        focus=focus,
        combine=combine or (),
        unordered=unordered,
        cases=cases,
        max_rows=max_rows,
        cost_factor=cost_factor,
        encoding=encoding,
        memory_gb=memory_gb,
    )
    if batch is not None:
        if new or out:
            problem = f"--batch cannot be used with {'NEW' if new else '--out'}"
            raise InputError(problem, "put each New in the file, and redirect the output with >")
        _print_batch(corpus, batch, jobs, chosen)
        return
    if new:
        found = align(corpus, *new, **chosen)
    elif (listed := load_with_new(corpus, format=format, encoding=encoding)) and listed.new:
        found = align(listed.corpus, *listed.new, **chosen)
    else:
        raise InputError("there is no New", "give its symbols after the corpus, or use --batch")
    report(found, as_json, out, [locate(corpus, "patterns")], direction)


def _print_batch(corpus: str, batch: Path, jobs: int, chosen: Options) -> None:
    lines = load_batch(batch, chosen["encoding"])
    with progress_bar("Aligning") as progress:
        for record in align_batch_json(corpus, lines, jobs=jobs, progress=progress, **chosen):
            sys.stdout.write(record + "\n")
