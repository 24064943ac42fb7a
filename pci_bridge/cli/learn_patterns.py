"""`spr learn patterns`: a table as a short list of patterns."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pci_bridge.api.learn_patterns import learn_patterns
from pci_bridge.bayes.binning import BINS
from pci_bridge.cli.options import AsJson, Encoding, Memory
from pci_bridge.cli.output import report
from pci_bridge.cli.saving import require_writable
from pci_bridge.cli.table_options import Bins, Weights
from pci_bridge.cli.translation_options import Ignore
from pci_bridge.comparison.evaluation.learnt import MODELS
from sp_reasoner.base.files import locate
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.views.result import VIEWS

_OUT = f"Save the model as .{', .'.join(MODELS)}, or the list as .{', .'.join(VIEWS)}."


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
    seed: Annotated[int, Option(metavar="N", help="Decides the search's random choices.")] = 0,
    as_json: AsJson = False,
    out: Annotated[Path | None, Option(metavar="FILE", help=_OUT)] = None,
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
    inputs = [locate(each, "tables") for each in (table, test) if each is not None]
    if out is not None:
        require_writable(out, (*MODELS, *VIEWS), inputs)
    result = learn_patterns(
        table,
        target,
        test=test,
        ignore=ignore or (),
        bins=bins,
        weights=weights,
        seed=seed,
        encoding=encoding,
        memory_gb=memory,
    )
    report(result, as_json, out, inputs)
