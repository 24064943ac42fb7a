"""`spr predict`: the class of each new row, with its probabilities and its reasons."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pci_bridge.api.predict import predict
from pci_bridge.bayes.binning import BINS
from pci_bridge.cli import options
from pci_bridge.cli.progress import Status
from pci_bridge.cli.table_options import Bins, GapIsValue, Ignore, Weights
from pci_bridge.comparison.evaluation.predictions import Predictions, Run
from sp_reasoner.base.files import locate, protect_inputs, write_file
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.views.cells import visible


def command(
    model: Annotated[
        str,
        Argument(help="Patterns that were saved as .sp, .rcl or .bif, or a table to learn from."),
    ],
    rows: Annotated[str, Argument(help="A .csv or .arff table of new rows, of any length.")],
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    explain: Annotated[
        bool, Option("--explain", help="Add each row's pattern, and the values that counted most.")
    ] = False,
    ignore: Ignore = None,
    bins: Bins = BINS,
    weights: Weights = None,
    gap_is_value: GapIsValue = False,
    seed: options.Seed = 0,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a row.")] = False,
    out: Annotated[Path | None, options.out_option("jsonl", pictures=False)] = None,
    encoding: options.Encoding = "utf-8",
    memory: options.Memory = MEMORY_GB,
) -> None:
    """Predict a column of new rows, in which any value may be missing or unseen.

    Prints a line of CSV for each row, unless --out takes them. A bad row gets an error on its line.

    \b
    Examples:
      spr predict tic-tac-toe tic-tac-toe --target x-wins --explain
      spr predict tic-tac-toe tic-tac-toe --target x-wins --out predictions.csv
    """
    if out is not None:
        protect_inputs(out, [locate(each, "tables") for each in (model, rows)])
    result = predict(
        model,
        rows,
        target,
        explain=explain,
        ignore=ignore or (),
        bins=bins,
        weights=weights,
        gap_is_value=gap_is_value,
        seed=seed,
        encoding=encoding,
        memory_gb=memory,
    )
    runs = _announced(result, as_json, out)
    if out is not None and (write := result.writer(out)):
        write_file(out, map(write, runs))
        return
    if out is not None:
        result.save(out)
    for _ in runs:
        pass


def _announced(result: Predictions, as_json: bool, out: Path | None) -> Iterator[Run]:
    """The runs, each printed as it passes. Then the notes, and how many rows went wrong."""
    notes, rows, errors, unseen = list(result.notes), 0, 0, 0
    for run in result.runs():
        if as_json or out is None:
            if Status.current and sys.stdout.isatty():
                Status.current.end()
            print(result.json_lines(run) if as_json else result.csv(run, "%.6g"), end="")
        notes += run.chunk.notes
        rows, errors = rows + len(run.classes), errors + len(run.errors)
        unseen += len(run.unseen)
        yield run
    if unseen:
        notes.append(f"Rows with an unseen value, which is taken as not observed: {unseen:,}.")
    if errors:
        notes.append(f"Rows with an error in place of a class: {errors:,} of {rows:,}.")
    if out:
        notes.append(f"Wrote {rows:,} rows to {out}.")
    _say(notes)


def _say(notes: Iterable[str]) -> None:
    sys.stdout.flush()
    if Status.current:
        Status.current.end()
    for note in notes:
        print(visible(note), file=sys.stderr)
