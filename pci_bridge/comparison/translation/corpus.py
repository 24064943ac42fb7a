"""A corpus read as exclusive cases: each occasion shows one pattern, and no other symbol."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from attrs import frozen

from pci_bridge.bayes.network import Network, Node
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.factors.arrays import Ints
from pci_bridge.logic.formulas import TRUE, Atom, Is, Not, disjunction
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase
from pci_bridge.logic.signature import Predicate, Signature
from sp_reasoner.base.limits import require_memory
from sp_reasoner.corpus import Corpus, Pattern, Symbols

_STATES = ("yes", "no")
_NAMED_CASES = 100
_BYTES_PER_CELL = 200  # as the text of a saved table or network


def what_cases_lose(corpus: Corpus, evidence: Sequence[Symbols] = ()) -> str | None:
    """Why these patterns, or these pieces of evidence, are more than sets of symbols.

    >>> what_cases_lose(Corpus(["dog bites man", "man bites dog"]))
    "order ('dog bites man' and 'man bites dog' have the same symbols)"
    """
    seen: dict[frozenset[str], Pattern] = {}
    for pattern in corpus.patterns:
        symbols = frozenset(pattern.symbols)
        if pattern.brackets:
            return f"nesting ({_quoted(pattern)} has a slot or a closing symbol)"
        if len(symbols) < len(pattern.symbols):
            return f"order ({_quoted(pattern)} repeats a symbol)"
        if (twin := seen.setdefault(symbols, pattern)) is not pattern:
            return f"order ({_quoted(twin)} and {_quoted(pattern)} have the same symbols)"
        for piece in evidence:
            if len(piece) > 1 and symbols.issuperset(piece):
                positions = list(map(pattern.symbols.index, piece))
                if positions != sorted(positions):
                    return f"order ({_quoted(pattern)} has the evidence in another order)"
    return None


def _quoted(pattern: Pattern) -> str:
    return repr(" ".join(pattern.symbols[:8]) + " …" * (len(pattern.symbols) > 8))


@frozen
class Cases:
    """The frequency of each case, and which of the symbols of interest it shows."""

    frequencies: dict[str, Fraction]
    showing: dict[str, list[int]]
    memory_gb: float

    @classmethod
    def of(cls, corpus: Corpus, memory_gb: float, symbols: Sequence[str] | None = None) -> "Cases":
        """Where only some symbols matter, many patterns are pooled by which of those they hold."""
        showing: dict[str, list[int]] = {each: [] for each in symbols or corpus.holding}
        pooled = symbols is not None and len(corpus.patterns) > _NAMED_CASES
        totals: defaultdict[Symbols, float] = defaultdict(float)
        for pattern in corpus.patterns:
            held = tuple(sorted(showing.keys() & pattern.symbols)) if pooled else pattern.symbols
            totals[held] += pattern.frequency
        for case, held in enumerate(totals):
            for symbol in showing.keys() & held:
                showing[symbol].append(case)
        named = {
            f"{case}: {' '.join(held)}".strip(): Fraction(repr(total))
            for case, (held, total) in enumerate(totals.items(), 1)
        }
        return cls(named, showing, memory_gb)

    def knowledge(self) -> Translated[KnowledgeBase]:
        """(case)[its share] for each case, and rules that say which cases show each symbol."""
        variable, total = Atom(self._unused("case")), sum(self.frequencies.values())
        cases = [Is(variable, name) for name in self.frequencies]
        conditionals = [
            Conditional(case, TRUE, self.frequencies[case.value] / total) for case in cases
        ]
        for symbol, showing in self.showing.items():
            shown = disjunction(cases[each] for each in showing)
            conditionals.append(Conditional(shown, Atom(symbol), 1))
            if len(showing) < len(cases):
                conditionals.append(Conditional(Not(shown), Not(Atom(symbol)), 1))
            else:  # that rule's premise would be impossible
                conditionals.append(Conditional(Atom(symbol), TRUE, 1))
        predicates = [Predicate(variable.predicate, (), tuple(self.frequencies))]
        signature = Signature((), predicates + [Predicate(symbol) for symbol in self.showing])
        return Translated(KnowledgeBase(signature, conditionals), self._assumptions())

    def network(self) -> Translated[Network]:
        """The joint distribution, as a case that decides every symbol."""
        case, weights = self._unused("case"), np.array(list(self.frequencies.values()), float)
        nodes = [Node(case, self.frequencies, (), weights / weights.sum())] + [
            Node(symbol, _STATES, (case,), np.eye(2)[codes])
            for symbol, codes in zip(self.showing, self._codes().T, strict=True)
        ]
        return Translated(Network(nodes), self._assumptions())

    def table(self) -> Translated[DataTable]:
        """The joint distribution, as a row for each case."""
        columns = tuple(Column(symbol, _STATES) for symbol in self.showing)
        weights = np.array(list(self.frequencies.values()), float)
        return Translated(DataTable(columns, self._codes(), weights), self._assumptions())

    def _codes(self) -> Ints:
        shape = len(self.frequencies), len(self.showing)
        work = f"a joint distribution of {shape[0]:,} cases and {shape[1]:,} symbols"
        require_memory(_BYTES_PER_CELL * shape[0] * shape[1], self.memory_gb, work)
        codes = np.ones(shape, np.intp)
        for column, showing in enumerate(self.showing.values()):
            codes[showing, column] = 0
        return codes

    def _unused(self, name: str) -> str:
        return self._unused(name + "_") if name in self.showing else name

    def _assumptions(self) -> tuple[str, ...]:
        total = float(sum(self.frequencies.values()))
        return (
            f"The patterns are exclusive cases: each of {total:,.12g} occasions shows exactly one.",
            "A symbol that a pattern lacks is false in that case, and order means nothing.",
        )
