"""Which translation leads from each kind of model to each kind of file."""

from typing import TypeAlias

from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.translation.choices import FOR_TABLES, FOR_WORLDS, Choices
from pci_bridge.comparison.translation.corpus import Cases, what_cases_lose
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
    if isinstance(model, ENDINGS[ending]):
        return Translated(model)
    match model, ending:
        case Corpus() as corpus, _:
            return _from_corpus(corpus, ending, choices)
        case Network() as network, ".rcl":
            return network_knowledge(network, choices.parent_joints, choices.memory_gb)
        case Network() as network, _:
            worlds = network_worlds(network, choices.worlds, choices.seed, choices.memory_gb)
            return row_patterns(worlds) if ending == ".sp" else worlds
        case DataTable() as table, _:
            return _from_table(Classified.of(table, choices), ending)
    raise InputError(f"a knowledge base has no translation into {ending}", "write it as .rcl")


def _open_choices(model: AnyModel, ending: str) -> tuple[str, ...]:
    if isinstance(model, DataTable):
        return ("ignore",) if ending == ".csv" else FOR_TABLES
    if isinstance(model, Network) and ending != ".bif":
        return ("parent_joints",) if ending == ".rcl" else FOR_WORLDS
    return ()


def _from_corpus(corpus: Corpus, ending: str, choices: Choices) -> Translated[AnyModel]:
    if lost := what_cases_lose(corpus):
        hint = "write that model by hand, and compare the two in a scenario"
        raise InputError(f"a translation into {ending} would lose {lost}", hint)
    cases = Cases.of(corpus, choices.memory_gb)
    if ending == ".rcl":
        return cases.knowledge()
    return cases.network() if ending == ".bif" else cases.table()


def _from_table(classified: Classified, ending: str) -> Translated[AnyModel]:
    if ending == ".rcl":
        return classified.knowledge()
    return classified.network() if ending == ".bif" else row_patterns(classified.rows())
