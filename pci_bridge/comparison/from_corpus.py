"""All three models from a pattern file, with the explanations of each question."""

from collections.abc import Hashable, Sequence

from attrs import evolve

from pci_bridge.bayes.inference import ImpossibleEvidence, condition
from pci_bridge.comparison.explanations import Explainer, likely_occasions
from pci_bridge.comparison.models import UNTOLD, Account, Models, Posed
from pci_bridge.comparison.picture import reading_graph
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.sp import Sp
from pci_bridge.comparison.translation.choices import MEET
from pci_bridge.comparison.translation.corpus import INDEPENDENCE, NO_INDEPENDENCE, reading
from pci_bridge.comparison.translation.linked import Event, Linked, Untranslatable
from pci_bridge.comparison.translation.order import Piece
from pci_bridge.comparison.translation.process import Process
from pci_bridge.comparison.translation.rules import in_states, knowledge_base, network_of
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.logic.formulas import Atom, Formula, conjunction
from pci_bridge.logic.knowledge import Query
from sp_reasoner.base.errors import InputError, TooLarge, did_you_mean
from sp_reasoner.corpus import Corpus, as_symbols

HABITS = {
    "sp": "weighs an alignment by its code, not by its count",
    "sp_specific": "drops any alignment that another extends, and weighs the rest by their codes",
}
_FEWEST = {"sp_message": "supposes the fewest causes that it can"}
_SP_READING = (
    "In Wolff's coding, rows join on any symbol that they share. SP message follows the patterns "
    "as the other methods do, but takes the fewest first causes that it can."
)
_RARE = 100
"""Where causes are let meet only to see what could happen, one starts on this few occasions."""


def require_symbols(wording: Wording, corpus: Corpus) -> None:
    """What is asked is a symbol of Old, and each piece of evidence has one."""
    pieces: Sequence[Sequence[str]] = [[wording.ask], *map(as_symbols, wording.given)]
    for piece in pieces:
        if not any(symbol in corpus.holding for symbol in piece):
            name = " ".join(piece)
            hint = did_you_mean(name, corpus.holding, "name one symbol of its patterns")
            raise InputError(f"the corpus has no symbol {name!r}", hint)


class Asked:
    """Some questions with the same evidence, and the part of a corpus that is linked to them."""

    def __init__(
        self, sp: Sp, ask: Sequence[str], given: tuple[str, ...], meet: bool = False
    ) -> None:
        """With `meet`, causes start independently, whatever the corpus says."""
        self.sp, self.wordings = sp, [Wording(each, given) for each in ask]
        self.seen = [symbol for piece in given for symbol in as_symbols(piece)]
        if unknown := [each for each in self.seen if each not in sp.corpus.holding]:
            raise Untranslatable(f"no pattern has {unknown[0]!r}")
        self.linked = linked = Linked(sp.corpus, [*ask, *self.seen], rare=_RARE * meet)
        self.pieces = [Piece(linked, as_symbols(each)) for each in given]
        self.watches: dict[Hashable, list[Event]] = {each: linked.holders(each) for each in ask}
        for piece in self.pieces:
            self.watches |= piece.watches

    def process(
        self, explainers: Sequence[Explainer] = (), *, entropy: bool
    ) -> tuple[Process, Formula]:
        """The variables, and the evidence in their terms."""
        watches = self.watches | {k: own for each in explainers for k, own in each.watches.items()}
        process = Process(self.linked, watches, entropy=entropy, merge=self.linked.is_large)
        return process, conjunction(piece.formula(process) for piece in self.pieces)

    def occasions(self) -> list[set[Event]] | None:
        """Some likely occasions that hold the evidence, or None if none can; or `TooLarge`."""
        process, evidence = self.process(entropy=False)
        try:
            prior = network_of(process, self.sp.memory_gb).distribution
            found = condition(prior, [in_states(evidence)], self.sp.memory_gb)
        except ImpossibleEvidence:
            return None
        return list(likely_occasions(process, found))

    def explainers(self, occasions: Sequence[set[Event]]) -> list[Explainer]:
        own = self.wordings if self.pieces else ()
        return [Explainer(self.linked, self.sp, each, self.pieces, occasions) for each in own]


def corpus_models(
    name: str, sp: Sp, ask: Sequence[str], given: tuple[str, ...], *, explain: bool = True
) -> Models:
    """The corpus as it is, and the occasions that it counts as conditionals and as a network."""
    wordings = [Wording(each, given) for each in ask]
    for wording in wordings:
        require_symbols(wording, sp.corpus)
    try:
        return _translated(name, Asked(sp, ask, given), explain)
    except Untranslatable as error:
        remark = f"Only SP answers: {error.problem}."
    except TooLarge as error:  # maximum entropy needs all that Bayes does
        remark = f"Maximum entropy and Bayes have no figure: {error}."
    questions = [Posed(each, each, None, None, remark) for each in wordings]
    return Models(name, questions, Translated(sp), None, None, habits=HABITS)


def _translated(name: str, asked: Asked, explain: bool) -> Models:
    sp, wordings = asked.sp, asked.wordings
    ask, given = [each.ask for each in wordings], wordings[0].given
    occasions = asked.occasions()
    explainers = asked.explainers(occasions or ()) if explain else []
    for_maxent = asked.process(explainers, entropy=True)
    for_bayes = asked.process(explainers, entropy=False) if asked.linked.loose else for_maxent
    sides = for_maxent, for_bayes
    questions = [_posed(each, sides) for each in wordings]
    if occasions is None and _possible_if_causes_meet(sp, ask, given):
        remark = f"No occasion with one first cause holds this evidence; {MEET}."
        questions = [Posed(each, each, None, None, remark) for each in wordings]
    for at, explainer in enumerate(explainers):
        accounts = [
            Account(explainer.explanation(key), *(explainer.formula(key, p) for p, _ in sides))
            for key in explainer.keys
        ]
        accounts += [Account(each, None, None) for each in explainer.written()]
        questions[at] = evolve(questions[at], accounts=accounts, unlisted=explainer.unlisted())
    assumed, network = reading(asked.linked), network_of(for_bayes[0], sp.memory_gb)
    listed = (event for each in explainers for key in each.keys for event in key)
    return Models(
        name,
        questions,
        Translated(sp, (_SP_READING,)),
        Translated(knowledge_base(for_maxent[0]), (*assumed, NO_INDEPENDENCE)),
        Translated(network, (*assumed, INDEPENDENCE)),
        derived=True,
        habits=HABITS | {"maxent": UNTOLD} | (_FEWEST if asked.linked.occasions else {}),
        graph=reading_graph(asked.linked, listed, ask, asked.seen) if explain else None,
    )


def _posed(wording: Wording, sides: Sequence[tuple[Process, Formula]]) -> Posed:
    (_, for_maxent), (_, for_bayes) = sides
    asked = Atom(wording.ask)
    bayes = Query(in_states(asked), in_states(for_bayes))
    return Posed(wording, wording, Query(asked, for_maxent), bayes)


def _possible_if_causes_meet(sp: Sp, ask: Sequence[str], given: tuple[str, ...]) -> bool:
    return not sp.corpus.occasions and Asked(sp, ask, given, meet=True).occasions() is not None
