"""A pattern file as conditionals, as a network, and as a table of its occasions."""

from collections.abc import Collection

import numpy as np
from attrs import evolve

from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.translation.choices import MEET
from pci_bridge.comparison.translation.draws import Watches
from pci_bridge.comparison.translation.linked import Linked
from pci_bridge.comparison.translation.network import network_worlds
from pci_bridge.comparison.translation.process import Definition, Process
from pci_bridge.comparison.translation.rules import knowledge_base, network_of, rules
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.logic.formulas import TRUE, Atom, atoms
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from sp_reasoner.corpus import Corpus

_FEW_JOINS = 12
MOST_SYMBOLS = 3_000
"""With more, a model that holds them all is only for saving: its tables grow with the square."""

NO_INDEPENDENCE = "The conditionals give each pattern's share, and do not say what is independent."
INDEPENDENCE = "Given its head, a pattern is independent of all that it does not lead to."


def reading(linked: Linked) -> tuple[str, ...]:
    """How the file was read, in sentences."""
    model = linked.model
    if not model.cases:
        hosts = "holds" if model.unordered else "ends with, or has a slot for"
        patterns = f"A pattern leads on to the patterns whose head it {hosts}."
    elif linked.occasions:
        patterns = "The patterns are not chained."
    else:
        patterns = "The patterns are exclusive cases: each is an occasion by itself."
    if linked.occasions:
        starts = f"Causes start independently on each of {linked.occasions:,.12g} occasions."
    else:
        starts = f"Each of {linked.all_starts:,.12g} occasions has one first cause; {MEET}."
    return patterns, starts, "A symbol is false on an occasion unless one of its patterns holds it."


def every_symbol(corpus: Corpus) -> list[str]:
    """All but those that only close a bracket."""
    held = corpus.holding
    opening = [s for s in held if s not in ("<", ">") and not (s[0] == "#" and s[1:] in held)]
    return opening or [*held]


def _process(linked: Linked, symbols: Collection[str] | None, entropy: bool) -> Process:
    """For some symbols, or for every one."""
    watched = symbols or every_symbol(linked.model.corpus)
    watches: Watches = {symbol: linked.holders(symbol) for symbol in watched}
    merge = symbols is not None and linked.is_large
    process = Process(linked, watches, entropy=entropy, merge=merge)
    if entropy and not merge and len(watches) <= MOST_SYMBOLS and _joins(process) > _FEW_JOINS:
        return Process(linked, watches, merge=True)
    return process


def _joins(process: Process) -> int:
    """How many definitions join several variables. Each widens the junction tree."""
    defined = (each for each in process.variables if isinstance(each, Definition))
    return sum(len(atoms(*each.terms)) > 1 for each in defined)


def _symbols(process: Process) -> list[str]:
    held = process.linked.model.corpus.holding
    return [each.name for each in process.signature.predicates if each.name in held]


def corpus_knowledge(
    corpus: Corpus, symbols: Collection[str] | None = None
) -> Translated[KnowledgeBase]:
    """All the conditionals, or those on which answers about some symbols depend.

    >>> print(*corpus_knowledge(Corpus({"flu": 10, "flu fever": 8})).model.conditionals, sep="  ")
    (flu)[1]  (fever | flu)[0.8]  (flu | fever)[1]
    """
    process = _process(Linked(corpus, symbols), symbols, entropy=True)
    queries = [Query(Atom(symbol), TRUE) for symbol in _symbols(process)]
    knowledge = evolve(knowledge_base(process), queries=queries)
    return Translated(
        knowledge, (*reading(process.linked), NO_INDEPENDENCE), lambda: _text(process)
    )


def _text(process: Process) -> str:
    """The conditionals of each variable as a paragraph, with every count's pattern beside it."""
    paragraphs = ("".join(f"  {rule}\n" for rule in own) for own in rules(process))
    return write_knowledge(KnowledgeBase(process.signature, ())) + "\n".join(paragraphs)


def corpus_network(
    corpus: Corpus, memory_gb: float, symbols: Collection[str] | None = None
) -> Translated[Network]:
    """The whole network, or the part on which answers about some symbols depend."""
    process = _process(Linked(corpus, symbols), symbols, entropy=False)
    return Translated(network_of(process, memory_gb), (*reading(process.linked), INDEPENDENCE))


def corpus_table(corpus: Corpus, worlds: int, seed: int, memory_gb: float) -> Translated[DataTable]:
    """A row for each kind of occasion, and a column for each symbol."""
    network = corpus_network(corpus, memory_gb)
    worlds = max(worlds, len(corpus.patterns))
    listed = network_worlds(network.model, worlds, seed, memory_gb)
    hidden = [name for name in listed.model.names if name not in corpus.holding]
    table = listed.model.without(hidden)
    if table.weights is None:
        return Translated(table, (*network.assumptions, *listed.assumptions))
    total = corpus.occasions or Linked(corpus, ()).all_starts
    counts = table.weights * (total / table.weights.sum())
    whole = np.allclose(counts, counts.round(), rtol=1e-12, atol=0)
    return Translated(
        evolve(table, weights=counts.round() if whole else counts), network.assumptions
    )
