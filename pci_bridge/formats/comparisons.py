"""Reads `age>=42` and `age=28` in a formula, where a variable's values are bins or numbers."""

import re
from collections.abc import Iterable, Sequence
from math import inf, nextafter

from attrs import Factory, define

from pci_bridge.formats.rcl_syntax import Tokens
from pci_bridge.logic.formulas import And, Atom, Formula, Is, Not, disjunction
from sp_reasoner.base.bins import NUMBER, state_holding, states_where
from sp_reasoner.base.errors import InputError

_RELATION = re.compile(
    r"\s*(?P<sign>[=!]=|≠|[<>]=?|[=≤≥])\s*(?P<quote>['\"]?)"
    rf"(?P<value>(?:[<>]=?|{NUMBER}\.\.)?{NUMBER})(?P=quote)(?![\w./]|-\w)"
)
_SAYS_EQUAL = {"=": True, "==": True, "!=": False, "≠": False}


@define
class Comparisons:
    """A range within one bin is that bin only if it is observed, so it waits in `doubts`."""

    doubts: list[tuple[Formula, InputError]] = Factory(list)

    def read(self, tokens: Tokens, atom: Atom, values: Sequence[str]) -> Formula | None:
        """What follows an atom, if it is a comparison with a number, or a bin's name."""
        if not values or not (found := _RELATION.match(tokens.text.content, tokens.end)):
            return None
        sign, value = found["sign"], found["value"]
        state = value if value in values else state_holding(values, value)
        if not (state if sign in _SAYS_EQUAL else re.fullmatch(NUMBER, value)):
            return None
        while tokens.end < found.end():
            tokens.take()
        if state and sign in _SAYS_EQUAL:
            return Is(atom, state) if _SAYS_EQUAL[sign] else Not(Is(atom, state))
        states = states_where(atom.predicate, values, sign, value, observed=True)
        formula = disjunction(Is(atom, each) for each in states)
        try:
            states_where(atom.predicate, values, sign, value)
        except InputError as error:
            self.doubts.append((formula, InputError(error.problem, error.hint, tokens.place())))
        return formula

    def settle(self, formula: Formula, observed: bool) -> Formula:
        """The formula just read, unless a range in it has two readings."""
        while self.doubts:
            doubted, error = self.doubts.pop()
            if not (observed and _asserts(formula, doubted)):
                raise error
        return formula


def _asserts(formula: Formula, part: Formula) -> bool:
    operands = formula.operands if isinstance(formula, And) else ()
    return formula is part or any(_asserts(each, part) for each in operands)


def thresholds(texts: Iterable[str], names: Iterable[str]) -> list[tuple[str, float]]:
    """The cuts that would make each comparison of these variables one of whole bins.

    >>> thresholds(["ill | age>=42", "age > 60.5"], ["age"])
    [('age', 42.0), ('age', 60.50000000000001)]
    """
    joined = "\n".join(texts)
    return [
        (name, float(number) if sign in ("<", ">=", "≥") else nextafter(float(number), inf))
        for name in names
        for sign, number in re.findall(
            rf"(?<!\w){re.escape(name)}['\"]?\s*([<>]=?|[≤≥])\s*({NUMBER})", joined
        )
    ]
