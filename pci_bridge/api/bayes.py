"""Bayesian networks, joint tables and naive Bayes: load one, then ask it."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import PurePath
from typing import TYPE_CHECKING, TypeAlias

from attrs import evolve

from pci_bridge.bayes import naive
from pci_bridge.bayes.binning import BINS, fit_binning
from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.independence import measure_dependence
from pci_bridge.bayes.inference import written
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.parts import condition_part, distribution_of, posterior
from pci_bridge.bayes.results import Answer, Independence, Posterior
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import label, labels
from pci_bridge.formats.bif import parse_bif
from pci_bridge.formats.comparisons import thresholds
from pci_bridge.formats.evidence import observation, parse_evidence, parse_questions
from pci_bridge.logic.formulas import Formula
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source, locate, read_text
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import Text

if TYPE_CHECKING:
    from sp_reasoner.corpus import Corpus

Model: TypeAlias = "Network | DataTable | Corpus | Source"
"""A network, a table or patterns, the path of one, or the name of a bundled example."""
Evidence: TypeAlias = Mapping[str, object] | Iterable[str]
"""The state of each observed variable, or texts: `VAR=STATE`, or any formula."""


def load_network(
    source: Network | Source, *, encoding: str = "utf-8", memory_gb: float = MEMORY_GB
) -> Network:
    """Read a BIF file.

    >>> [node.name for node in load_network("toothache").nodes]
    ['cavity', 'toothache', 'catch']
    """
    if isinstance(source, Network):
        return source
    return parse_bif(read_text(locate(source, "networks"), encoding), memory_gb)


def parse_network(text: str | Text) -> Network:
    """Read a network from a string in BIF."""
    return parse_bif(Text(text) if isinstance(text, str) else text)


def load_table(
    source: DataTable | Source,
    *,
    weights: str | None = None,
    target: str | None = None,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> DataTable:
    """Read a CSV or ARFF file.

    `weights` names the column that weighs the rows, or is "none". By default a column does only
    where that is certain, and never if it is the `target`.
    """
    if not isinstance(source, DataTable):
        from pci_bridge.formats import tables  # a network starts sooner without the table readers

        text = read_text(locate(source, "tables"), encoding)
        return tables.parse_table(text, weights, target, memory_gb)
    if weights is not None:
        raise InputError("this table is loaded already", "give `weights` to load_table")
    return source


def parse_table(text: str | Text, *, weights: str | None = None) -> DataTable:
    r"""Read a table from a string in CSV or ARFF.

    >>> parse_table("rain;probability\nyes;0,25\nno;0,75").weights.tolist()
    [0.25, 0.75]
    """
    from pci_bridge.formats import tables

    return tables.parse_table(Text(text) if isinstance(text, str) else text, weights)


def load_model(
    source: Model,
    *,
    weights: str | None = None,
    target: str | None = None,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> Network | DataTable:
    """Read a network from a .bif or a pattern file, and otherwise a table."""
    if may_be_patterns(source):
        from pci_bridge.api.patterns import as_network

        source = as_network(source, encoding=encoding, memory_gb=memory_gb)
    if isinstance(source, Network | DataTable):
        return source
    assert isinstance(source, str | PathLike)
    path = locate(source, "networks", "tables")
    if path.suffix.lower() == ".bif":
        return load_network(path, encoding=encoding, memory_gb=memory_gb)
    return load_table(path, weights=weights, target=target, encoding=encoding, memory_gb=memory_gb)


def may_be_patterns(source: Model) -> bool:
    """False for the usual models, which then need not wait for the code of patterns to load."""
    if isinstance(source, str | PathLike):
        return PurePath(source).suffix.lower() not in (".bif", ".csv", ".tsv", ".arff")
    return not isinstance(source, Network | DataTable)


def naive_bayes(
    table: DataTable | Source,
    target: str,
    *,
    smoothing: float | None = None,
    ignore: Iterable[str] = (),
    bins: int | None = BINS,
    weights: str | None = None,
    questions: Iterable[str] = (),
    memory_gb: float = MEMORY_GB,
) -> Network:
    r"""Learn the network in which `target` is the cause of every other column.

    `smoothing` is added to each count of an effect: by default 1, or 0 in a table of
    probabilities. A numeric effect is cut into bins, and evidence may give it as a number.
    It is also cut wherever one of the `questions` to come, such as `age>=42`, compares it.

    >>> model = naive_bayes(parse_table("flu,fever\nyes,yes\nyes,yes\nno,no\nno,no"), "flu")
    >>> round(infer(model, {"fever": "yes"}).marginals["flu"]["yes"], 9)
    0.75
    """
    table = load_table(table, weights=weights, target=target, memory_gb=memory_gb)
    table = table.without(labels(ignore))
    binning = fit_binning(table, bins, target=target)
    binning = binning.cut_at(thresholds(labels(questions), binning.cuts))
    if smoothing is None:
        smoothing = 0 if table.cases is None else 1
    network = naive.naive_bayes(binning.apply(table), target, smoothing, memory_gb=memory_gb)
    return evolve(network, notes=(*network.notes, *table.notes, *binning.describe()))


def infer(
    model: Model, given: Evidence = (), queries: Iterable[str] = (), *, memory_gb: float = MEMORY_GB
) -> Posterior:
    """Every marginal given the evidence, and the probability of each query.

    A query is a formula, or `formula | premise`. A network is compiled on first use, so load it
    once to ask it many times.

    >>> found = infer("toothache", ["toothache"], ["cavity", "cavity | catch"])
    >>> [round(answer.probability, 3) for answer in found.answers]
    [0.6, 0.871]
    """
    model = load_model(model, memory_gb=memory_gb)
    prior = distribution_of(model, memory_gb)
    evidence = _evidence(given, prior)
    texts = _texts(queries, "query")
    asked = [each for text in texts for each in parse_questions(text, prior).items()]
    needed = [atom.predicate for _, query in asked for atom in query.atoms]
    found, marginals = posterior(model, prior, evidence, needed, memory_gb)
    notes = prior.notes
    if len(marginals) < len(prior.variables):
        notes = (*notes, "The whole model is too large, so what cannot matter is left out.")
    answers = [
        Answer(typed, found.probability(query.consequent, query.antecedent))
        for typed, query in asked
    ]
    return Posterior(
        PurePath(prior.name).name,
        tuple(map(written, evidence)),
        found.log_evidence,
        marginals,
        tuple(answers),
        notes,
    )


def independence(
    model: Model,
    variables: Iterable[str],
    conditions: Iterable[str] = (),
    given: Evidence = (),
    *,
    memory_gb: float = MEMORY_GB,
) -> Independence:
    """Test whether `variables` are independent in every state of `conditions`, given evidence.

    >>> independence("toothache", ["toothache", "catch"], ["cavity"]).independent
    True
    """
    model = load_model(model, memory_gb=memory_gb)
    variables, conditions = labels(variables), labels(conditions)
    if len(variables) < 2:
        raise InputError("independence needs two variables or more", "write them like: a, b | c")
    evidence = _evidence(given, distribution_of(model, memory_gb))
    found = condition_part(model, evidence, [*variables, *conditions], memory_gb)
    dependence = measure_dependence(found, variables, conditions)
    name, shown = PurePath(found.prior.name).name, tuple(map(written, evidence))
    return Independence(name, shown, variables, conditions, dependence, found.prior.notes)


def _texts(texts: Iterable[str], kind: str) -> list[Text]:
    return [Text(text, f"<{kind} {number}>") for number, text in enumerate(labels(texts), 1)]


def _evidence(given: Evidence, prior: Distribution) -> list[Formula]:
    if isinstance(given, Mapping):
        return [observation(prior, name, label(state)) for name, state in given.items()]
    return [parse_evidence(text, prior) for text in _texts(given, "given")]
