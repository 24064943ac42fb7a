"""`spr compare`"""

from typing import Annotated

from typer import Argument, Option

from pci_bridge.api import compare as api
from pci_bridge.cli.options import AsJson, Direction, Encoding, Jobs, Memory, Out
from pci_bridge.cli.output import progress_bar, report
from pci_bridge.cli.table_options import Bins, Ignore, Target, Weights
from pci_bridge.cli.translation_options import (
    Cases,
    Occasions,
    ParentJoints,
    Seed,
    Unordered,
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
            help="A scenario; or, with --ask, a pattern file, knowledge base, network or table. "
            "By default every bundled scenario.",
        ),
    ] = None,
    ask: Annotated[
        list[str] | None, Option(metavar="X", help="A symbol, or VAR=STATE. Repeatable.")
    ] = None,
    given: Annotated[
        list[str] | None, Option(metavar="Y", help="Evidence, in the same terms. Repeatable.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Also list each method's weight for each explanation.")
    ] = False,
    occasions: Occasions = None,
    unordered: Unordered = False,
    cases: Cases = False,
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
    weights: Weights = None,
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
      spr compare vertebrates --ask cat --given flesh_eating --explain
      spr compare diagnosis --unordered --occasions 100000 --ask pneumonia --given "fever cough"
      spr compare toothache --ask cavity --given toothache
    """
    if sweep is None:
        result = api.compare(
            subject,
            ask or (),
            given or (),
            occasions=occasions,
            unordered=unordered,
            cases=cases,
            explain=explain,
            target=target,
            ignore=ignore or (),
            bins=bins,
            weights=weights,
            parent_joints=parent_joints,
            worlds=worlds,
            seed=seed,
            bounds=bounds,
            encoding=encoding,
            memory_gb=memory,
        )
    elif subject is None:
        raise InputError("--sweep varies one count", "name a scenario, or a pattern file")
    else:
        Choices(
            target=target,
            ignore=tuple(ignore or ()),
            bins=bins,
            weights=weights,
            parent_joints=parent_joints,
            worlds=worlds,
            seed=seed,
        ).allow("a sweep")
        with progress_bar("Sweeping") as progress:
            result = api.sweep(
                subject,
                *parse_sweep(tidy(sweep)),
                ask=ask or (),
                given=given or (),
                occasions=occasions,
                unordered=unordered,
                cases=cases,
                explain=explain,
                bounds=bounds,
                encoding=encoding,
                memory_gb=memory,
                jobs=jobs,
                progress=progress,
            )
    inputs = [file for scenario in result.scenarios for file in scenario.files]
    report(result, as_json, out, inputs, direction)
