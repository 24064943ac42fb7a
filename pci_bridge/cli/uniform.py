"""`spr uniform`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pci_bridge.api.grounding import uniform
from pci_bridge.cli.knowledge_options import Blocks, Domain, KnowledgeFile, parse_domain
from pci_bridge.cli.options import AsJson, Encoding, Memory
from pci_bridge.cli.output import report
from sp_reasoner.base.limits import MEMORY_GB

Out = Annotated[
    Path | None, Option(metavar="FILE", help="Also save the result, as .rcl, .html, .tex or .csv.")
]


def command(
    knowledge: KnowledgeFile,
    domain: Domain = None,
    blocks: Blocks = None,
    as_json: AsJson = False,
    out: Out = None,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Print an equivalent, parametrically uniform knowledge base, as .rcl text.

    Under both semantics it has the model that the input has under grounding. A comment says
    whether the input was already uniform, and lists each split.

    \b
    Example:
      spr uniform misanthrope --out uniform.rcl
    """
    result = uniform(
        knowledge,
        domain=parse_domain(domain),
        blocks=blocks or (),
        encoding=encoding,
        memory_gb=memory,
    )
    report(result, as_json, out, [knowledge])
