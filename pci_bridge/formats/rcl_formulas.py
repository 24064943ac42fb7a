"""Reads formulas and restrictions, with every name checked.

formula   = literal {connective literal}
literal   = {not} ("(" formula ")" | true | false | leaf)
leaf      = name ["(" terms ")"] [relation value], or in a restriction: term relation term
"""

import re
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import chain

from attrs import Factory, define

from pci_bridge.formats.comparisons import Comparisons
from pci_bridge.formats.rcl_syntax import Tokens
from pci_bridge.logic.formulas import (
    FALSE,
    TRUE,
    Atom,
    Equal,
    Formula,
    Iff,
    Is,
    Not,
    Or,
    Term,
    Variable,
    conjunction,
    disjunction,
    nesting,
)
from pci_bridge.logic.signature import Predicate, Signature
from sp_reasoner.base.errors import InputError, TooLarge, did_you_mean
from sp_reasoner.base.limits import MAX_NESTING

_NEGATIONS = {"!", "¬", "~", "not", "NOT"}
_CONNECTIVES = {
    **dict.fromkeys([",", "*", "&", "&&", "∧", "and", "AND"], "and"),
    **dict.fromkeys([";", "+", "||", "∨", "or", "OR"], "or"),
    **dict.fromkeys(["^^", "⊕", "⊻"], "xor"),
    **dict.fromkeys(["=>", "->", "⇒", "→"], "implies"),
    **dict.fromkeys(["<=>", "<->", "⇔", "↔"], "iff"),
}
_JOINS: dict[str, Callable[[list[Formula]], Formula]] = {  # from the loosest to the tightest
    "iff": lambda operands: reduce(lambda right, left: Iff(left, right), operands[::-1]),
    "implies": lambda operands: reduce(lambda right, left: Or((Not(left), right)), operands[::-1]),
    "xor": lambda operands: reduce(lambda left, right: Not(Iff(left, right)), operands),
    "or": disjunction,
    "and": conjunction,
}
_TRUTHS: dict[str, Formula] = {
    **dict.fromkeys(["⊤", "+", "true", "True", "TRUE"], TRUE),
    **dict.fromkeys(["⊥", "-", "false", "False", "FALSE"], FALSE),
}
_SAYS_EQUAL = {"=": True, "==": True, "!=": False, "≠": False}
_TRUE_AND_FALSE = ({"true", "false"}, {"yes", "no"})
_NUMBER = re.compile(r"[01]|\d+[./]\d+")
_BOOLEAN = Predicate("")

_Leaf = Callable[[], Formula]


@define
class FormulaReader:
    """Reads formulas against a signature. Without one, each new name is a Boolean variable."""

    tokens: Tokens
    signature: Signature | None
    variables: dict[str, Variable] = Factory(dict)
    propositions: dict[str, Atom] = Factory(dict)
    comparisons: Comparisons = Factory(Comparisons)
    compared: bool = False
    """Whether a number has been read as the bins that it stands for."""
    _bare: list[tuple[Atom, InputError]] = Factory(list)

    def formula(self, start: Formula | None = None, *, observed: bool = False) -> Formula:
        """A consequent or an antecedent, whose first literal may have been read already.

        `alternatives` must follow, since a variable with several values may stand bare in it.
        """
        return self.comparisons.settle(self._limited(self._statement, start), observed)

    def alternatives(self, consequent: Formula, asked: bool) -> list[Formula]:
        """The consequent; or each value of a variable, if that alone is what is `asked` about."""
        if self._bare:
            atom, error = self._bare.pop()
            if self._bare or not asked or atom is not consequent:
                raise error
            assert self.signature is not None
            return [Is(atom, value) for value in self.signature.predicate(atom.predicate).values]
        return [consequent]

    def restriction(self) -> Formula:
        """A restriction on the variables seen so far."""
        return self._limited(self._comparison, None)

    def _limited(self, leaf: _Leaf, start: Formula | None) -> Formula:
        formula = self._joined(leaf, 0, start)
        if not isinstance(formula, Atom) and nesting(formula) > MAX_NESTING:
            raise _too_deep()
        return formula

    def _joined(self, leaf: _Leaf, brackets: int, start: Formula | None = None) -> Formula:
        """Literals and connectives. Each connective closes the runs of those that bind tighter."""
        first = start or self._literal(leaf, brackets)
        if self.tokens.next not in _CONNECTIVES:
            return first
        runs, last = {connective: list[Formula]() for connective in _JOINS}, first
        while True:
            coming = _CONNECTIVES.get(self.tokens.next)
            for connective, run in reversed(runs.items()):
                if connective == coming:
                    run.append(last)
                    break
                if run:
                    last, runs[connective] = _JOINS[connective]([*run, last]), []
            else:
                return last
            self.tokens.take()
            last = self._literal(leaf, brackets)

    def _literal(self, leaf: _Leaf, brackets: int) -> Formula:
        tokens, negations = self.tokens, 0
        while tokens.next in _NEGATIONS:
            tokens.take()
            negations += 1
        if max(brackets, negations) > MAX_NESTING:
            raise _too_deep()
        if tokens.next == "(":
            tokens.take()
            formula = self._joined(leaf, brackets + 1)
            tokens.expect(")", "expected ')' or a connective")
        elif tokens.next in _TRUTHS and not self._is_declared(tokens.next):
            formula = _TRUTHS[tokens.take()]
        else:
            formula = leaf()
        for _ in range(negations):
            formula = Not(formula)
        return formula

    def _statement(self) -> Formula:
        """`p(a)`, `colour=red` or `colour!=red`."""
        tokens = self.tokens
        written, name = tokens.next, tokens.name("a formula")
        if tokens.next in _SAYS_EQUAL and self._is_term(name):
            hint = "put that in a restriction after the probability, as in [0.9] <X != Y>"
            raise InputError("a formula cannot compare individuals", hint)
        if self.signature is None:
            atom, predicate = self._proposition(name, written), _BOOLEAN
        else:
            predicate = self.signature.predicate(name)
            atom = Atom(name, self._arguments(predicate))
        if predicate.values and (bins := self.comparisons.read(tokens, atom, predicate.values)):
            self.compared = True
            return bins
        if tokens.next not in _SAYS_EQUAL:
            return self._without_value(atom, predicate.values) if predicate.values else atom
        equal, value = _SAYS_EQUAL[tokens.take()], tokens.name("a value")
        formula = _valued(atom, predicate, value)
        return formula if equal else Not(formula)

    def _without_value(self, atom: Atom, values: tuple[str, ...]) -> Formula:
        """A bare name says that it is true, where the values are true and false, or yes and no."""
        spelled = {value.lower(): value for value in values}
        if len(values) == 2 and set(spelled) in _TRUE_AND_FALSE:
            return Is(atom, spelled.get("true") or spelled["yes"])
        problem = f"{atom.predicate!r} has several values"
        hint = f"name one, as in {Is(atom, values[0])}"
        self._bare.append((atom, InputError(problem, hint, self.tokens.place())))
        return atom

    def _is_declared(self, name: str) -> bool:
        return self.signature is not None and (
            name in self.signature.predicates_by_name or self._sort_name(name) is not None
        )

    def _is_term(self, name: str) -> bool:
        """Whether a name is that of an individual or, being a lone capital, of a variable."""
        if self.signature is None or name in self.signature.predicates_by_name:
            return False
        lone_capital = len(name) == 1 and name.isupper() and bool(self.signature.sorts)
        return lone_capital or self._sort_name(name) is not None

    def _proposition(self, name: str, written: str) -> Atom:
        if self.tokens.next == "(":
            offset = self.tokens.offset
            self.tokens.take()
            if not self.tokens.skip((")",)):
                hint = "declare its sorts in a signature, before the conditionals"
                place = self.tokens.text.place(offset)
                raise InputError(f"{name!r} has arguments, but is not declared", hint, place)
        if name not in self.propositions:
            if _NUMBER.fullmatch(written):
                hint = "a probability goes in square brackets, and a number as a name in quotes"
                raise InputError(f"{name} is not a formula", hint)
            self.propositions[name] = Atom(name)
        return self.propositions[name]

    def _arguments(self, predicate: Predicate) -> tuple[Term, ...]:
        tokens, sorts = self.tokens, predicate.sorts
        if tokens.next != "(" and not sorts:
            return ()
        head = tokens.offset
        found = tokens.listed(tokens.located_name, ")") if tokens.skip(("(",)) else []
        if len(found) != len(sorts):
            wanted = f"{len(sorts)} argument{'s' * (len(sorts) != 1)}"
            problem = f"{predicate.name!r} takes {wanted}, but has {len(found)} here"
            hint = f"it is declared as {predicate.name}({', '.join(sorts)})"
            if predicate.values and not sorts:
                hint = f"give it a value, as in {Is(Atom(predicate.name), predicate.values[0])}"
            raise InputError(problem, hint, tokens.text.place(head))
        return tuple([self._argument(*each, sort) for each, sort in zip(found, sorts, strict=True)])

    def _argument(self, name: str, offset: int, wanted: str) -> Term:
        assert self.signature is not None
        sort = self.signature.sort(wanted)
        if name in sort:
            return name
        if name[:1].isupper() and self._sort_name(name) is None:
            self.variables[name] = Variable(name, wanted)
        term, found = self._term(name, offset, sort.constants)
        if found != wanted:
            kind = "variable" if isinstance(term, Variable) else "constant"
            problem = f"the {kind} {name!r} is of sort {found}, where {wanted} is needed"
            place = self.tokens.text.place(offset)
            raise InputError(problem, "check the order of the arguments", place)
        return term

    def _sort_name(self, name: str) -> str | None:
        """The sort of a variable seen so far, or of a constant."""
        if name in self.variables:
            return self.variables[name].sort
        sort = self.signature.sort_of(name) if self.signature else None
        return sort.name if sort else None

    def _term(self, name: str, offset: int, candidates: Iterable[str]) -> tuple[Term, str]:
        if (sort := self._sort_name(name)) is None:
            otherwise = "declare it in the signature; only a conditional's variables need not be"
            hint = did_you_mean(name, candidates, otherwise)
            kind = "term" if name[:1].isupper() else "constant"
            raise InputError(f"unknown {kind} {name!r}", hint, self.tokens.text.place(offset))
        return self.variables.get(name, name), sort

    def _comparison(self) -> Formula:
        """`U != V` or `U == a`."""
        tokens = self.tokens
        if not tokens.at_name:
            raise tokens.unexpected("expected a comparison, such as X != Y or X == a")
        first = tokens.located_name()
        if tokens.next not in _SAYS_EQUAL:
            raise InputError(f"{first[0]!r} does not compare two terms", "write X != Y or X == a")
        equal, second = _SAYS_EQUAL[tokens.take()], tokens.located_name()
        sorts = self.signature.sorts if self.signature else ()
        known = chain(self.variables, *(sort.constants for sort in sorts))
        (left, one), (right, other) = self._term(*first, known), self._term(*second, known)
        if one != other:
            problem = f"the restriction compares the sorts {one} and {other}"
            raise InputError(problem, "compare terms of one sort")
        return Equal(left, right) if equal else Not(Equal(left, right))


def _too_deep() -> TooLarge:
    problem = f"too large: a formula is nested over {MAX_NESTING} deep"
    return TooLarge(problem, "write it with fewer levels")


def _valued(atom: Atom, predicate: Predicate, value: str) -> Formula:
    name = atom.predicate
    if predicate.values:
        return Is(atom, predicate.values[predicate.state(value)])
    if value not in _TRUTHS:
        hint = f"declare its values in the signature, as in {name}{{{value}, other}}"
        raise InputError(f"{name!r} is Boolean, and has no value {value!r}", hint)
    return atom if _TRUTHS[value] == TRUE else Not(atom)
