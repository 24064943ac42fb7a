"""`spr uniform`."""

from pathlib import Path
from typing import Annotated

from pci_bridge.api.grounding import uniform
from pci_bridge.cli.knowledge_options import Blocks, Domain, KnowledgeFile, parse_domain
from pci_bridge.cli.options import AsJson, Encoding, Memory, out_option
from pci_bridge.cli.output import progress_bar, report
from sp_reasoner.base.limits import MEMORY_GB

Out = Annotated[Path | None, out_option("rcl", "cl", pictures=False)]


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
    with progress_bar("fitting") as progress:
        result = uniform(
            knowledge,
            domain=parse_domain(domain),
            blocks=blocks or (),
            encoding=encoding,
            memory_gb=memory,
            progress=progress,
        )
    report(result, as_json, out, [knowledge])
