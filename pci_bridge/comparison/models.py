"""Three models of one situation, and the questions in the terms of each."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen

from pci_bridge.bayes.network import Network
from pci_bridge.comparison.figures import Explanation, Figure
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.sp import Sp
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.logic.formulas import Formula
from pci_bridge.logic.knowledge import KnowledgeBase, Query, Semantics
from pci_bridge.maxent.engine import Model
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.views.document import Graph

UNTOLD = "is not told what is independent"


@frozen
class Account:
    """An explanation with SP's weights, and the event that it is to each other method, if any."""

    explanation: Explanation
    maxent: Formula | None
    bayes: Formula | None


@frozen
class Posed:
    """A question in each method's terms.

    A method without one gives no figure, and `remark` says why. `nearest` is the `message` coding's
    answer where no pattern holds all the evidence. `sample` says what SP's figures rest on, where
    that makes them estimates.
    """

    shown: Wording
    sp: Wording | None
    maxent: Query | None
    bayes: Query | None
    remark: str = ""
    nearest: Figure | None = None
    sample: str = ""
    accounts: Sequence[Account] = ()
    unlisted: Sequence[Explanation] | None = None
    """The alignments that name no cause and are not among the accounts, if they are known."""


@frozen
class Models:
    """Any of the three may be absent."""

    name: str
    questions: Sequence[Posed]
    corpus: Translated[Sp] | None
    knowledge: Translated[KnowledgeBase] | None
    network: Translated[Network] | None
    semantics: Semantics = "aggregating"
    derived: bool = False
    """Whether the knowledge base is our translation, and not the user's."""
    smoothed: bool = False
    """Whether its counts are smoothed, so that the patterns' own need not satisfy it."""
    weaker: KnowledgeBase | None = None
    """Part of the knowledge base, whose answer is noted where it differs."""
    fitted: Model | None = None
    habits: Mapping[str, str] = field(factory=dict)
    """What sets a method apart, as a clause that follows its name."""
    graph: Graph | None = None
    files: tuple[str, ...] = ()

    def assumptions(self) -> list[str]:
        """Each assumption once, after the methods that make it."""
        sides = {"SP": self.corpus, "Maximum entropy": self.knowledge, "Bayes": self.network}
        makers: dict[str, list[str]] = {}
        for side, model in sides.items():
            for assumption in model.assumptions if model else ():
                makers.setdefault(assumption, []).append(side)
        return [f"{', '.join(sides)}: {assumption}" for assumption, sides in makers.items()]


@frozen
class Effort:
    """`bounds` is None to find them only where that is quick."""

    bounds: bool | None = None
    memory_gb: float = MEMORY_GB
