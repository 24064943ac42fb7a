"""`spr convert`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pci_bridge.api.convert import convert
from pci_bridge.cli.options import AsJson, Encoding, Memory
from pci_bridge.cli.output import report
from pci_bridge.cli.table_options import Bins, Ignore, Target, Weights
from pci_bridge.cli.translation_options import (
    Cases,
    Occasions,
    ParentJoints,
    Seed,
    Unordered,
    Worlds,
)
from pci_bridge.comparison.translation.choices import WORLDS
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.formats.loading import Format


def command(
    source: Annotated[str, Argument(metavar="FROM", help="A model's file, or a bundled example.")],
    output: Annotated[Path, Argument(metavar="TO", help="A .sp, .rcl, .bif or .csv file.")],
    format: Annotated[
        Format | None, Option(help="The format of a corpus whose ending does not say.")
    ] = None,
    occasions: Occasions = None,
    unordered: Unordered = False,
    cases: Cases = False,
    target: Target = None,
    ignore: Ignore = None,
    bins: Bins = None,
    weights: Weights = None,
    parent_joints: ParentJoints = False,
    worlds: Worlds = WORLDS,
    seed: Seed = 0,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Save a model in another format, and say what that assumes.

    \b
    Examples:
      spr convert telescope telescope.sp
      spr convert explaining-away alarm.rcl --occasions 100000
      spr convert toothache worlds.sp
    """
    converted = convert(
        source,
        output,
        format=format,
        target=target,
        ignore=ignore or (),
        bins=bins,
        weights=weights,
        occasions=occasions,
        unordered=unordered,
        cases=cases,
        parent_joints=parent_joints,
        worlds=worlds,
        seed=seed,
        encoding=encoding,
        memory_gb=memory,
    )
    report(converted, as_json)
