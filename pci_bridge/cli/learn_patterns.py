"""`spr learn patterns`: a table as a short list of patterns."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pci_bridge.api.learn_patterns import learn_patterns
from pci_bridge.bayes.binning import BINS
from pci_bridge.cli.options import AsJson, Encoding, Memory, Seed, out_option
from pci_bridge.cli.output import report
from pci_bridge.cli.table_options import Bins, GapIsValue, Ignore, Weights
from pci_bridge.comparison.evaluation.learnt import MODELS
from sp_reasoner.base.files import locate, protect_inputs
from sp_reasoner.base.limits import MEMORY_GB


def command(
    table: Annotated[str, Argument(help="A .csv or .arff table, or a bundled example.")],
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="Learn patterns that predict this column.")
    ] = None,
    test: Annotated[
        str | None, Option(metavar="TABLE", help="Also score the patterns on these rows.")
    ] = None,
    ignore: Ignore = None,
    bins: Bins = BINS,
    weights: Weights = None,
    gap_is_value: GapIsValue = False,
    seed: Seed = 0,
    as_json: AsJson = False,
    out: Annotated[Path | None, out_option(*MODELS)] = None,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Find a few patterns that describe a table's rows in few bits.

    A saved model serves spr predict, and also spr align (.sp), maxent (.rcl) or bayes (.bif).

    \b
    Examples:
      spr learn patterns tic-tac-toe
      spr learn patterns tic-tac-toe --target x-wins --out wins.sp
    """
    if out is not None:
        protect_inputs(out, [locate(each, "tables") for each in (table, test) if each is not None])
    result = learn_patterns(
        table,
        target,
        test=test,
        ignore=ignore or (),
        bins=bins,
        weights=weights,
        gap_is_value=gap_is_value,
        seed=seed,
        encoding=encoding,
        memory_gb=memory,
    )
    report(result, as_json, out)
