"""`spr bayes`: exact inference in a Bayesian network, a joint table or naive Bayes."""

from typing import Annotated

from typer import Argument, Option

from pci_bridge.api.bayes import (
    Model,
    independence,
    infer,
    load_model,
    may_be_patterns,
    naive_bayes,
)
from pci_bridge.bayes.inference import ImpossibleEvidence
from pci_bridge.bayes.network import Network
from pci_bridge.cli.options import AsJson, Encoding, Memory, TextOut
from pci_bridge.cli.output import report
from pci_bridge.cli.table_options import Bins, Ignore, Weights
from pci_bridge.cli.translation_options import Cases, Occasions, Unordered
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.views.result import Result


def command(
    model: Annotated[
        str, Argument(help="A .bif network, a .csv or .arff table, a pattern file, or an example.")
    ],
    given: Annotated[
        list[str] | None,
        Option(metavar="VAR=STATE", help="An observation, or any formula that holds. Repeatable."),
    ] = None,
    query: Annotated[
        list[str] | None,
        Option(
            metavar="FORMULA", help="Such as 'a or not b', or 'a | b' for a given b. Repeatable."
        ),
    ] = None,
    independent: Annotated[
        str | None,
        Option(metavar="'A, B | C'", help="Test whether A and B are independent given C."),
    ] = None,
    target: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Learn naive Bayes from the table, with this class."),
    ] = None,
    smoothing: Annotated[
        float | None,
        Option(metavar="N", min=0, help="What naive Bayes adds to each count.  [default: 1]"),
    ] = None,
    bins: Bins = None,
    weights: Weights = None,
    ignore: Ignore = None,
    occasions: Occasions = None,
    unordered: Unordered = False,
    cases: Cases = False,
    as_json: AsJson = False,
    out: TextOut = None,
    encoding: Encoding = "utf-8",
    memory: Memory = MEMORY_GB,
) -> None:
    """Exact probabilities from a Bayesian network, a joint table or naive Bayes.

    A table is a joint distribution: each row counts once, or as its column of --weights says.
    With --target it is training data for naive Bayes.

    \b
      spr bayes toothache --given toothache=true
      spr bayes toothache --query "cavity or toothache" --query "cavity | catch"
      spr bayes toothache --independent "toothache, catch | cavity"
      spr bayes explaining-away --occasions 100000 --query "burglary | phone_alarm_call"
    """
    if target is None and (smoothing is not None or bins is not None):
        raise InputError(
            "--smoothing and --bins are for naive Bayes", "name the class with --target"
        )
    if query and independent is not None:
        raise InputError("--query and --independent are separate questions", "ask one at a time")
    given, query = given or [], query or []
    source: Model = model
    if may_be_patterns(model) or occasions is not None or unordered or cases:
        from pci_bridge.api.patterns import as_network

        source = as_network(
            model,
            [*given, *query] if query else (),
            occasions=occasions,
            unordered=unordered,
            cases=cases,
            encoding=encoding,
            memory_gb=memory,
        )
    loaded = load_model(source, weights=weights, target=target, encoding=encoding, memory_gb=memory)
    if isinstance(loaded, Network):
        if target is not None or ignore or weights is not None:
            problem = "--target, --ignore and --weights are for tables"
            raise InputError(problem, "ask a network with --query")
    elif target is not None:
        loaded = naive_bayes(
            loaded,
            target,
            smoothing=smoothing,
            ignore=ignore or (),
            bins=bins,
            questions=[*given, *query],
            memory_gb=memory,
        )
    else:
        loaded = loaded.without(ignore or ())
    try:
        if independent is None:
            queries = query or ([] if target is None else [target])
            result: Result = infer(loaded, given, queries, memory_gb=memory)
        else:
            variables, _, conditions = map(_names, independent.partition("|"))
            result = independence(loaded, variables, conditions, given, memory_gb=memory)
    except ImpossibleEvidence as error:
        from pci_bridge.comparison.translation.choices import MEET

        error.hint += f"; {MEET}" * any(MEET in note for note in loaded.notes)
        raise
    report(result, as_json, out, [model])


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",") if name.strip()]
