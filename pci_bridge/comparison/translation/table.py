"""A table as cases of a class: its rows, naive Bayes, and a tree of conditionals."""

from collections.abc import Iterable

from attrs import frozen

from pci_bridge.bayes.binning import fit_binning
from pci_bridge.bayes.naive import naive_bayes
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable, mark_missing
from pci_bridge.comparison.translation.choices import Choices
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.comparison.translation.tree import tree_knowledge
from pci_bridge.formats.comparisons import thresholds
from pci_bridge.learning.chow_liu import chow_liu_parents
from pci_bridge.learning.preparation import describe_gaps, labelled_by
from pci_bridge.logic.knowledge import KnowledgeBase


@frozen
class Classified:
    """A table prepared once, so that every method sees the same cases."""

    table: DataTable
    target: str
    preparation: tuple[str, ...]
    memory_gb: float

    @classmethod
    def of(cls, table: DataTable, choices: Choices, questions: Iterable[str] = ()) -> "Classified":
        """The class is the last column, unless `choices` names another.

        A numeric column is also cut wherever one of the `questions` compares it with a number.
        """
        table = table.without(choices.ignore)
        cases = labelled_by(table, choices.target or table.names[-1], choices.bins)
        binning = fit_binning(cases.table, choices.bins, target=cases.target)
        binning = binning.cut_at(thresholds(questions, binning.cuts))
        notes = (*cases.notes, *binning.describe(), *describe_gaps(cases.table))
        return cls(mark_missing(binning.apply(cases.table)), cases.target, notes, choices.memory_gb)

    def rows(self) -> Translated[DataTable]:
        return Translated(self.table, self.preparation)

    def network(self) -> Translated[Network]:
        smoothing = 0 if self.table.cases is None else 1
        network = naive_bayes(self.table, self.target, smoothing, memory_gb=self.memory_gb)
        assumption = f"The other columns are independent given {self.target} (naive Bayes)."
        return Translated(network, (assumption, *self._smoothing(), *self.preparation))

    def knowledge(self) -> Translated[KnowledgeBase]:
        target = self.table.index(self.target)
        parents = chow_liu_parents(self.table, target, self.memory_gb)
        assumption = (
            f"The conditionals give the prior of {self.target}, and each other column given "
            f"{self.target} and at most one parent column, which a Chow-Liu tree chooses."
        )
        knowledge = tree_knowledge(self.table, target, parents, self.memory_gb)
        return Translated(knowledge, (assumption, *self._smoothing(), *self.preparation))

    def _smoothing(self) -> list[str]:
        """Probabilities, unlike counts, are taken as they are."""
        return [] if self.table.cases is None else ["Counts are smoothed by adding 1."]
