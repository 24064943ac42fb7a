"""`spr examples`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from pci_bridge.api.examples import copy_example, examples
from pci_bridge.cli.options import AsJson
from pci_bridge.cli.output import report


def command(
    name: Annotated[str | None, Argument(help="The example to copy.")] = None,
    folder: Annotated[Path, Argument(help="Where to put the copy.")] = Path(),
    as_json: AsJson = False,
) -> None:
    """List the bundled examples, or copy one out to edit.

    \b
    Examples:
      spr examples
      spr examples smoke my-copy
    """
    report(examples() if name is None else copy_example(name, folder), as_json)
