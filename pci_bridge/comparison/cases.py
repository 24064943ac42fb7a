"""SP on the rows of a table, or on the worlds of a model: each is a pattern, and a whole case."""

from collections.abc import Callable, Mapping
from functools import cached_property
from math import inf

import numpy as np
from attrs import evolve, frozen

from pci_bridge.bayes.distribution import signature_of
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column
from pci_bridge.comparison.figures import Explanation, Figure
from pci_bridge.comparison.models import Account, Posed
from pci_bridge.comparison.scenario import Wording
from pci_bridge.comparison.sp import Sp
from pci_bridge.comparison.translation.rows import row_patterns, symbol
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.factors.formulas import conjuncts
from pci_bridge.learning.patterns.mixture import Mixture
from pci_bridge.logic.formulas import Atom, Formula, Is, Not
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.tables import Truths, holds

_FEW_STATES = 100
_POOLED = "Cases that differ only outside the questions are pooled, which changes no share."
_FORMULAS = "A formula is a symbol of each case in which it holds."
_NOISY = "SP message reads it as a noisy copy of a pattern that spr learn patterns finds."


@frozen(eq=False)
class Cases:
    """Rows with no gaps, and the questions about them.

    Where fewer than `enough` hold the evidence, their share is an estimate, and a note counts these
    `kind` of case. Evidence that none holds is put to the `mixture` that is learnt from them.
    """

    rows: Translated[DataTable]
    questions: Mapping[Wording, Query]
    memory_gb: float
    kind: str = ""
    enough: float = inf
    mixture: Callable[[], Mixture] | None = None

    @cached_property
    def sp(self) -> Translated[Sp]:
        """The patterns have a symbol for each variable and each formula that the questions name."""
        table = self.rows.model
        parts = dict.fromkeys(part for each in self.questions.values() for part in _parts(each))
        formulas = [each for each in parts if not isinstance(each, Is)]
        named = {each.atom.predicate for each in parts if isinstance(each, Is)}
        kept = [at for at, name in enumerate(table.names) if name in named]
        columns = [table.columns[at] for at in kept] + [Column(e, ("no", "yes")) for e in formulas]
        codes = np.column_stack([table.codes[:, kept], *map(self._holds, formulas)])
        assumed = [_POOLED] * (len(kept) < len(table.names)) + [_FORMULAS] * bool(formulas)
        pooled = DataTable(tuple(columns), codes, table.weights)
        patterns = row_patterns(Translated(pooled, (*self.rows.assumptions, *assumed)))
        return Translated(Sp(patterns.model, self.memory_gb, whole_rows=True), patterns.assumptions)

    def posed(self) -> list[Posed]:
        return [self._posed(*each) for each in self.questions.items()]

    def _posed(self, shown: Wording, query: Query) -> Posed:
        asked, *given = map(_symbol, _parts(query))
        table, holding = self.rows.model, self._holds(query.antecedent)
        count = float(table.row_weights[holding].sum())
        posed = Posed(shown, Wording(asked, tuple(given)), query, query)
        if self.kind and count < self.enough:
            sample = f"The evidence is in {count:,.12g} of the {table.cases:,.12g} {self.kind}."
            posed = evolve(posed, sample=sample)
        accounts = self._accounts(query.consequent, tuple(given)) if given else []
        return evolve(posed, accounts=accounts, nearest=None if count else self._nearest(query))

    def _holds(self, formula: Formula) -> Truths:
        table = self.rows.model
        states = dict(zip(map(Atom, table.names), table.codes.T, strict=True))
        return np.broadcast_to(holds(formula, states, signature_of(table.columns)), len(table))

    def _accounts(self, asked: Formula, given: tuple[str, ...]) -> list[Account]:
        """An explanation is a case: the evidence, with one state of what is asked."""
        table = self.rows.model
        events = {_symbol(asked): asked, symbol(str(asked), "no"): Not(asked)}
        if isinstance(asked, Is):
            states = table.columns[table.index(asked.atom.predicate)].states
            own = (
                [Is(asked.atom, each) for each in states] if len(states) <= _FEW_STATES else [asked]
            )
            events = {_symbol(each): each for each in own}
        accounts = []
        for name, event in events.items():
            figures = self.sp.model.figures(Wording(name, given), "")
            shares = {m: each.value for m, each in figures.items() if each.value is not None}
            explanation = Explanation((" ".join((name, *given)),), event == asked, shares)
            accounts.append(Account(explanation, event, event))
        return accounts

    def _nearest(self, query: Query) -> Figure | None:
        parts = _parts(query)
        states = {each.atom.predicate: each.value for each in parts if isinstance(each, Is)}
        if not self.mixture or len(states) < len(parts):
            return None
        (name, state), *given = states.items()
        return Figure(self.mixture().ask(name, dict(given))[state], _NOISY, ("partial",))


def _parts(query: Query) -> list[Formula]:
    """What is asked, and then the evidence."""
    return [query.consequent, *dict.fromkeys(conjuncts(query.antecedent))]


def _symbol(formula: Formula) -> str:
    if isinstance(formula, Is):
        return symbol(formula.atom.predicate, formula.value)
    return symbol(str(formula), "yes")
