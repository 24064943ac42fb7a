"""`spr maxent`."""

from collections.abc import Iterable
from typing import Annotated

from typer import Exit, Option

from pci_bridge.api.maxent import ask, sweep_domain
from pci_bridge.cli.knowledge_options import (
    Blocks,
    Domain,
    KnowledgeFile,
    SemanticsOption,
    parse_domain_sweep,
)
from pci_bridge.cli.options import AsJson, Encoding, Jobs, Memory, Out
from pci_bridge.cli.output import progress_bar, report
from sp_reasoner.base.errors import Inconsistent, InputError, ReasonerError
from sp_reasoner.base.limits import MEMORY_GB

Queries = Annotated[
    list[str] | None,
    Option("--query", "-q", metavar="Q", help="Ask (B|A). By default, the file's own queries."),
]
Updates = Annotated[
    list[str] | None,
    Option(
        "--update",
        metavar="KB",
        help="Then move the model to this file's or block's conditionals, changing it least.",
    ),
]
Bounds = Annotated[
    bool, Option("--bounds", help="Also give the least and greatest value the knowledge allows.")
]
Explain = Annotated[
    bool, Option("--explain", help="Also give the entropy, the weights and the likeliest worlds.")
]


def command(
    knowledge: KnowledgeFile,
    query: Queries = None,
    semantics: SemanticsOption = "both",
    domain: Domain = None,
    blocks: Blocks = None,
    update: Updates = None,
    bounds: Bounds = False,
    explain: Explain = False,
    jobs: Jobs = 1,
    as_json: AsJson = False,
    out: Out = None,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Answer queries in the maximum-entropy model of a knowledge base.

    A range such as Person=3..1000 tabulates the answers by domain size: every size of a short
    range, the round numbers of one longer than 100, or every fifth with 3..1000:5.

    \b
    Examples:
      spr maxent misanthrope --query '(likes(b,c))' --bounds
      spr maxent misanthrope --query '(likes(U,V))' --domain Person=1000
      spr maxent misanthrope --query '(likes(b,c))' --domain Person=3..1000 --out sizes.csv
    """
    fixed, swept = parse_domain_sweep(domain)
    inputs = [knowledge, *(update or ())]
    if not swept:
        answers = ask(
            knowledge,
            query or (),
            semantics,
            domain=fixed,
            blocks=blocks or (),
            update=[*(update or ())],
            bounds=bounds,
            explain=explain,
            encoding=encoding,
            memory_gb=memory,
        )
        report(answers, as_json, out, inputs)
        raise Exit(_exit_code(answers.failures.values(), answered=True))
    if explain:
        raise InputError("--explain needs one model", "give --domain one size")
    with progress_bar("domain sizes") as progress:
        sweep = sweep_domain(
            knowledge,
            *swept.popitem(),
            query or (),
            semantics,
            domain=fixed,
            blocks=blocks or (),
            update=[*(update or ())],
            bounds=bounds,
            encoding=encoding,
            memory_gb=memory,
            jobs=jobs,
            progress=progress,
        )
    report(sweep, as_json, out, inputs)
    raise Exit(_exit_code(sweep.failures, any(each.methods for each in sweep.by_size.values())))


def _exit_code(failures: Iterable[ReasonerError], answered: bool) -> int:
    """Inconsistency beside an answer is itself an answer. Work that could not be done is not."""
    codes = [
        each.exit_code for each in failures if not (answered and isinstance(each, Inconsistent))
    ]
    return max(codes, default=0)
