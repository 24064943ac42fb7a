"""`spr ground`."""

from typing import Annotated

from typer import Option

from pci_bridge.api.grounding import LISTED, ground
from pci_bridge.cli.knowledge_options import Blocks, Domain, KnowledgeFile, parse_domain
from pci_bridge.cli.options import AsJson, Encoding, Memory, TextOut
from pci_bridge.cli.output import progress_bar, report
from sp_reasoner.base.limits import MEMORY_GB

Classes = Annotated[
    bool | None,
    Option(
        "--classes/--instances",
        help=f"Join instances of equal probability, or not.  [default: join beyond {LISTED:,}]",
    ),
]


def command(
    knowledge: KnowledgeFile,
    domain: Domain = None,
    blocks: Blocks = None,
    classes: Classes = None,
    as_json: AsJson = False,
    out: TextOut = None,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """List every admissible instance, with its probability under each semantics.

    On a large domain, instances of equal probability are shown as one class, with its size.

    \b
    Examples:
      spr ground misanthrope
      spr ground misanthrope --domain Person=1000000
    """
    with progress_bar("fitting") as progress:
        instances = ground(
            knowledge,
            domain=parse_domain(domain),
            blocks=blocks or (),
            classes=classes,
            encoding=encoding,
            memory_gb=memory,
            progress=progress,
        )
    report(instances, as_json, out, [knowledge])
