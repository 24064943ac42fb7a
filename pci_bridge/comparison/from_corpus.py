"""All three models from a pattern file."""

from collections.abc import Sequence

from pci_bridge.comparison.from_scenario import require_symbols
from pci_bridge.comparison.methods import Models, Posed
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.translation.choices import Choices
from pci_bridge.comparison.translation.corpus import corpus_knowledge, corpus_network
from pci_bridge.comparison.translation.linked import Untranslatable
from pci_bridge.comparison.translation.rules import in_states
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.logic.formulas import Atom, conjunction
from pci_bridge.logic.knowledge import Query
from sp_reasoner.corpus import Corpus, as_symbols


def corpus_models(
    name: str, corpus: Corpus, ask: Sequence[str], given: tuple[str, ...], choices: Choices
) -> Models:
    wordings = [Wording(each, given) for each in ask]
    for wording in wordings:
        require_symbols(wording, corpus)
    observed = [symbol for piece in given for symbol in as_symbols(piece)]
    try:
        knowledge = corpus_knowledge(corpus, [*ask, *observed])
    except Untranslatable as error:
        questions = [Posed(each, each, None, None, error.problem) for each in wordings]
        return Models(name, questions, Translated(corpus), None, None)
    seen = conjunction(map(Atom, observed))
    questions = [
        Posed(
            each,
            each,
            Query(Atom(each.ask), seen),
            Query(in_states(Atom(each.ask)), in_states(seen)),
        )
        for each in wordings
    ]
    network = corpus_network(corpus, choices.memory_gb, [*ask, *observed])
    return Models(name, questions, Translated(corpus), knowledge, network)
