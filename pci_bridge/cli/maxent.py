"""`spr maxent`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from pci_bridge.api.maxent import ask, sweep_domain
from pci_bridge.api.patterns import as_knowledge
from pci_bridge.cli.knowledge_options import (
    Blocks,
    Domain,
    ReadAsKnowledge,
    SemanticsOption,
    parse_domain_sweep,
)
from pci_bridge.cli.options import PICTURES, AsJson, Encoding, Jobs, Memory, Out, Seed
from pci_bridge.cli.output import progress_bar, report
from pci_bridge.cli.translation_options import Cases, Occasions, Unordered
from sp_reasoner.base.errors import Inconsistent, InputError, ReasonerError
from sp_reasoner.base.limits import MEMORY_GB

Queries = Annotated[
    list[str] | None,
    Option("--query", "-q", metavar="Q", help="Ask (B|A). By default, the file's own queries."),
]
Given = Annotated[
    list[str] | None,
    Option("--given", metavar="FORMULA", help="A fact that every query is conditional on."),
]
Evidence = Annotated[
    Path | None,
    Option("--evidence", metavar="FILE", help="A file of such facts, one on each line."),
]
Approximate = Annotated[
    bool, Option("--approximate", help="Fit and answer by sampling, with standard errors.")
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
    knowledge: ReadAsKnowledge,
    query: Queries = None,
    given: Given = None,
    evidence: Evidence = None,
    semantics: SemanticsOption = "both",
    domain: Domain = None,
    blocks: Blocks = None,
    update: Updates = None,
    bounds: Bounds = False,
    explain: Explain = False,
    approximate: Approximate = False,
    seed: Seed = 0,
    jobs: Jobs = 1,
    occasions: Occasions = None,
    unordered: Unordered = False,
    cases: Cases = False,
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
      spr maxent cold --query 'cold(anna)' --given 'cold(bob)' --domain Person=1000
      spr maxent explaining-away --occasions 100000 -q 'burglary | phone_alarm_call'
      spr maxent misanthrope --query '(likes(b,c))' --domain Person=3..1000 --out sizes.csv
    """
    fixed, swept = parse_domain_sweep(domain)
    inputs = [knowledge, *(update or ()), *filter(None, [evidence])]
    shared: dict[str, Any] = {
        "given": given or (),
        "evidence": evidence,
        "domain": fixed,
        "blocks": blocks or (),
        "update": [*(update or ())],
        "bounds": bounds,
        "approximate": approximate,
        "seed": seed,
        "jobs": jobs,
        "encoding": encoding,
        "memory_gb": memory,
    }
    reading: dict[str, Any] = {"occasions": occasions, "unordered": unordered, "cases": cases}
    if not swept:
        if out and out.suffix.lower()[1:] in PICTURES:
            hint = "save it as .html, .tex or .csv"
            raise InputError("only a range of domain sizes has a picture", hint)
        with progress_bar("sampling" if approximate else "fitting") as progress:
            answers = ask(
                knowledge,
                query or (),
                semantics,
                explain=explain,
                progress=progress,
                **shared,
                **reading,
            )
        report(answers, as_json, out, inputs)
        raise Exit(_exit_code(answers.failures.values(), answered=True))
    if explain:
        raise InputError("--explain needs one model", "give --domain one size")
    base = as_knowledge(knowledge, encoding=encoding, **reading).model
    with progress_bar("domain sizes") as progress:
        sweep = sweep_domain(
            base, *swept.popitem(), query or (), semantics, progress=progress, **shared
        )
    report(sweep, as_json, out, inputs)
    raise Exit(_exit_code(sweep.failures, any(each.methods for each in sweep.by_size.values())))


def _exit_code(failures: Iterable[ReasonerError], answered: bool) -> int:
    """Inconsistency beside an answer is itself an answer. Work that could not be done is not."""
    codes = [
        each.exit_code for each in failures if not (answered and isinstance(each, Inconsistent))
    ]
    return max(codes, default=0)
