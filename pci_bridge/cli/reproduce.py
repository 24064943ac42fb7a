"""`spr reproduce`"""

import typer

from pci_bridge.api.reproduce import reproduce
from pci_bridge.cli.options import AsJson, Direction, Out
from pci_bridge.cli.output import report


def command(as_json: AsJson = False, out: Out = None, direction: Direction = None) -> None:
    """Recompute the papers' results, and show published beside computed.

    The exit code is 1 if any of them differs without a known cause.

    \b
    Example:
      spr reproduce --out papers.html
    """
    result = reproduce()
    report(result, as_json, out, direction=direction)
    if result.mismatches:
        raise typer.Exit(1)
