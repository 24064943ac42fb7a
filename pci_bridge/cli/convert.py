"""`spr convert`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pci_bridge.api.convert import convert
from pci_bridge.bayes.binning import BINS
from pci_bridge.cli.options import AsJson, Encoding, Memory
from pci_bridge.cli.output import report
from pci_bridge.cli.translation_options import Bins, Ignore, ParentJoints, Seed, Target, Worlds
from pci_bridge.comparison.translation.choices import WORLDS
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.formats.loading import Format


def command(
    source: Annotated[str, Argument(metavar="FROM", help="A model's file, or a bundled example.")],
    output: Annotated[Path, Argument(metavar="TO", help="A .sp, .rcl, .bif or .csv file.")],
    format: Annotated[
        Format | None, Option(help="The format of a corpus whose ending does not say.")
    ] = None,
    target: Target = None,
    ignore: Ignore = None,
    bins: Bins = BINS,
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
      spr convert smoke cases.rcl
      spr convert toothache worlds.sp
    """
    converted = convert(
        source,
        output,
        format=format,
        target=target,
        ignore=ignore or (),
        bins=bins,
        parent_joints=parent_joints,
        worlds=worlds,
        seed=seed,
        encoding=encoding,
        memory_gb=memory,
    )
    report(converted, as_json)
