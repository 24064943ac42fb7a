"""Which translation leads from each kind of model to each kind of file."""

from typing import TypeAlias

from attrs import evolve

from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.translation.choices import FOR_PATTERNS, FOR_TABLES, FOR_WORLDS, Choices
from pci_bridge.comparison.translation.corpus import corpus_knowledge, corpus_network, corpus_table
from pci_bridge.comparison.translation.network import network_knowledge, network_worlds
from pci_bridge.comparison.translation.rows import row_patterns
from pci_bridge.comparison.translation.table import Classified
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.logic.knowledge import KnowledgeBase
from sp_reasoner.base.errors import InputError
from sp_reasoner.corpus import Corpus

AnyModel: TypeAlias = Corpus | KnowledgeBase | Network | DataTable

ENDINGS = {".sp": Corpus, ".rcl": KnowledgeBase, ".bif": Network, ".csv": DataTable}


def translate(model: AnyModel, ending: str, choices: Choices) -> Translated[AnyModel]:
    """The model as the kind that files with this ending hold."""
    choices.allow(f"this translation into {ending}", *_open_choices(model, ending))
    if isinstance(model, DataTable) and ending == ".csv":
        return Translated(model.without(choices.ignore), model.notes)
    if isinstance(model, Corpus):
        return _from_corpus(choices.applied_to(model), ending, choices)
    if isinstance(model, ENDINGS[ending]):
        return Translated(model)
    match model, ending:
        case Network() as network, ".rcl":
            return network_knowledge(network, choices.parent_joints, choices.memory_gb)
        case Network() as network, _:
            worlds = network_worlds(network, choices.worlds, choices.seed, choices.memory_gb)
            return _as_cases(worlds) if ending == ".sp" else worlds
        case DataTable() as table, _:
            return _from_table(Classified.of(table, choices), ending)
    raise InputError(f"a knowledge base has no translation into {ending}", "write it as .rcl")


def _open_choices(model: AnyModel, ending: str) -> tuple[str, ...]:
    if isinstance(model, DataTable):
        return ("ignore", "weights") if ending == ".csv" else FOR_TABLES
    if isinstance(model, Corpus):
        return FOR_PATTERNS + FOR_WORLDS * (ending == ".csv")
    if isinstance(model, Network) and ending != ".bif":
        return ("parent_joints",) if ending == ".rcl" else FOR_WORLDS
    return ()


def _from_corpus(corpus: Corpus, ending: str, choices: Choices) -> Translated[AnyModel]:
    match ending:
        case ".rcl":
            return corpus_knowledge(corpus)
        case ".bif":
            return corpus_network(corpus, choices.memory_gb)
        case ".csv":
            return corpus_table(corpus, choices.worlds, choices.seed, choices.memory_gb)
    return Translated(corpus)


def _from_table(classified: Classified, ending: str) -> Translated[AnyModel]:
    if ending == ".rcl":
        return classified.knowledge()
    return classified.network() if ending == ".bif" else _as_cases(classified.rows())


def _as_cases(rows: Translated[DataTable]) -> Translated[Corpus]:
    patterns = row_patterns(rows)
    return evolve(patterns, model=evolve(patterns.model, cases=True))
