"""`spr evaluate`: the three methods as classifiers, cross-validated on one table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pci_bridge.api.evaluate import evaluate
from pci_bridge.bayes.binning import BINS
from pci_bridge.cli.options import AsJson, Encoding, Jobs, Memory, Out, file_option
from pci_bridge.cli.output import progress_bar, report
from pci_bridge.cli.table_options import Bins, GapIsValue, Ignore, Weights
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import locate, protect_inputs
from sp_reasoner.base.limits import MEMORY_GB


def command(
    table: Annotated[str, Argument(help="A .csv or .arff table, or a bundled example.")],
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    ignore: Ignore = None,
    folds: Annotated[
        int | None, Option(metavar="K", help="The number of folds.  [default: 10]")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Decides which rows share a fold.")] = 0,
    bins: Bins = BINS,
    weights: Weights = None,
    gap_is_value: GapIsValue = False,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Run only this: sp, maxent or naive_bayes. Repeatable."),
    ] = None,
    predictions: Annotated[
        Path | None,
        file_option(["csv"], "Save each row's fold, and what each method said of it, as .csv."),
    ] = None,
    jobs: Jobs = 1,
    as_json: AsJson = False,
    out: Out = None,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Cross-validate SP, maximum entropy and naive Bayes on a table.

    Gives each method's accuracy, log loss, calibration and time, on the same folds.

    \b
    Examples:
      spr evaluate tic-tac-toe --target x-wins
      spr evaluate tic-tac-toe --target x-wins --folds 5 --out calibration.svg
      spr evaluate tic-tac-toe --target x-wins --folds 3 --predictions rows.csv
    """
    path = locate(table, "tables")
    outputs = [each for each in (out, predictions) if each is not None]
    for each in outputs:
        protect_inputs(each, [path])
    if len({each.resolve() for each in outputs}) < len(outputs):
        raise InputError(f"--out and --predictions both name {out}", "give each a file of its own")
    with progress_bar("Folds") as progress:
        result = evaluate(
            path,
            target,
            ignore=ignore or (),
            folds=folds,
            seed=seed,
            bins=bins,
            weights=weights,
            gap_is_value=gap_is_value,
            methods=method or (),
            encoding=encoding,
            memory_gb=memory,
            jobs=jobs,
            progress=progress,
        )
    if predictions is not None:
        result.save_predictions(predictions)
    report(result, as_json, out)
