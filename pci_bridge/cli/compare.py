"""`spr compare`"""

from typing import Annotated

from typer import Argument, Option

from pci_bridge.api import compare as api
from pci_bridge.cli.options import AsJson, Direction, Encoding, Jobs, Memory, Out
from pci_bridge.cli.output import progress_bar, report
from pci_bridge.cli.table_options import Bins
from pci_bridge.cli.translation_options import (
    Ignore,
    ParentJoints,
    Seed,
    Target,
    Worlds,
)
from pci_bridge.comparison.sweep import parse_sweep
from pci_bridge.comparison.translation.choices import WORLDS, Choices
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import tidy


def command(
    subject: Annotated[
        str | None,
        Argument(
            metavar="[SCENARIO|FILE]",
            help="A scenario; or, with --ask, a corpus, network or table. By default every "
            "bundled scenario.",
        ),
    ] = None,
    ask: Annotated[
        list[str] | None, Option(metavar="X", help="A symbol, or VAR=STATE. Repeatable.")
    ] = None,
    given: Annotated[
        list[str] | None, Option(metavar="Y", help="Evidence, in the same terms. Repeatable.")
    ] = None,
    sweep: Annotated[
        str | None,
        Option(metavar="NAME=A..B", help="Vary a count: over a range, A..B:POINTS, or A,B,C."),
    ] = None,
    bounds: Annotated[
        bool | None,
        Option(help="Find what the knowledge base alone allows.  [default: where that is quick]"),
    ] = None,
    target: Target = None,
    ignore: Ignore = None,
    bins: Bins = None,
    parent_joints: ParentJoints = False,
    worlds: Worlds = WORLDS,
    seed: Seed = 0,
    as_json: AsJson = False,
    out: Out = None,
    direction: Direction = None,
    jobs: Jobs = 1,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Put the same questions to SP, maximum entropy and Bayes.

    \b
    Examples:
      spr compare
      spr compare tweety --out report.html
      spr compare explaining-away --sweep occasions=2000..1000000
      spr compare toothache --ask cavity --given toothache
    """
    if sweep is None:
        result = api.compare(
            subject,
            ask or (),
            given or (),
            target=target,
            ignore=ignore or (),
            bins=bins,
            parent_joints=parent_joints,
            worlds=worlds,
            seed=seed,
            bounds=bounds,
            encoding=encoding,
            memory_gb=memory,
        )
    elif subject is None or ask or given:
        raise InputError("--sweep varies a scenario's count", "name one scenario, without --ask")
    else:
        Choices(target, tuple(ignore or ()), bins, parent_joints, worlds, seed).allow("a scenario")
        with progress_bar("Sweeping") as progress:
            result = api.sweep(
                subject,
                *parse_sweep(tidy(sweep)),
                bounds=bounds,
                encoding=encoding,
                memory_gb=memory,
                jobs=jobs,
                progress=progress,
            )
    inputs = [file for scenario in result.scenarios for file in scenario.files]
    report(result, as_json, out, inputs, direction)
