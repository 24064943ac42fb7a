"""`spr check`."""

from typer import Exit

from pci_bridge.api.maxent import check
from pci_bridge.cli.knowledge_options import (
    Blocks,
    Domain,
    ReadAsKnowledge,
    SemanticsOption,
    parse_domain,
)
from pci_bridge.cli.options import AsJson, Encoding, Memory, TextOut
from pci_bridge.cli.output import progress_bar, report
from pci_bridge.cli.translation_options import Cases, Occasions, Unordered
from sp_reasoner.base.errors import Inconsistent
from sp_reasoner.base.limits import MEMORY_GB


def command(
    knowledge: ReadAsKnowledge,
    semantics: SemanticsOption = "both",
    domain: Domain = None,
    blocks: Blocks = None,
    occasions: Occasions = None,
    unordered: Unordered = False,
    cases: Cases = False,
    as_json: AsJson = False,
    out: TextOut = None,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Say whether a knowledge base is consistent, or name a minimal set of rules that clash.

    Each comes with the probabilities that the rest of the conflict would allow it. The exit code
    is 3 if every semantics asked for is inconsistent, and 4 if one could not be judged.

    \b
    Example:
      spr check elephant-keeper
    """
    with progress_bar("checking") as progress:
        verdict = check(
            knowledge,
            semantics,
            domain=parse_domain(domain),
            blocks=blocks or (),
            occasions=occasions,
            unordered=unordered,
            cases=cases,
            encoding=encoding,
            memory_gb=memory,
            progress=progress,
        )
    report(verdict, as_json, out, [knowledge])
    if not verdict.consistent:
        raise Exit(Inconsistent.exit_code)
    raise Exit(max((each.exit_code for each in verdict.failures.values()), default=0))
