"""From the syntax tree of a conditional to its formulas, with every name checked."""

from collections.abc import Callable, Iterable
from itertools import chain

from attrs import Factory, define
from lark import Token, Tree

from pci_bridge.formats.rcl_syntax import Node, too_deep, unquoted
from pci_bridge.logic.formulas import (
    FALSE,
    TRUE,
    And,
    Atom,
    Equal,
    Formula,
    Iff,
    Is,
    Not,
    Or,
    Term,
    Variable,
)
from pci_bridge.logic.signature import Predicate, Signature, Sort
from sp_reasoner.errors import InputError, Place, did_you_mean
from sp_reasoner.limits import MAX_NESTING

_CONNECTIVES: dict[str, Callable[[tuple[Formula, ...]], Formula]] = {
    "all": And,
    "any": Or,
    "negation": lambda operands: Not(*operands),
    "implies": lambda operands: Or((Not(operands[0]), operands[1])),
    "iff": lambda operands: Iff(*operands),
    "true": lambda _: TRUE,
    "false": lambda _: FALSE,
}
_TRUTHS: dict[str, Formula] = {"true": TRUE, "false": FALSE}
_TRUE_AND_FALSE = ({"true", "false"}, {"yes", "no"})


@define
class FormulaReader:
    """Reads formulas against a signature. Without one, each new name is a Boolean variable.

    An error is about the token last looked at, whose position is `place`.
    """

    source: str
    signature: Signature | None
    variables: dict[str, Variable] = Factory(dict)
    propositions: dict[str, Atom] = Factory(dict)
    _token: Token | None = None

    @property
    def place(self) -> Place:
        token = self._token or Token("NAME", "")
        return Place(self.source, token.line or 1, token.column or 1)

    def look_at(self, token: Token) -> str:
        """The text of a token, which becomes the culprit of the next error."""
        self._token = token
        return unquoted(token)

    def formula(self, node: Node | Token | None) -> Formula:
        """A consequent or an antecedent. None is ⊤."""
        return TRUE if node is None else self._nested(node, self._statement, 0, 0)

    def restriction(self, node: Node | None) -> Formula:
        """A restriction on the variables seen so far. None is ⊤."""
        return TRUE if node is None else self._nested(node.children[0], self._comparison, 0, 0)

    def _nested(
        self, node: Node | Token, leaf: Callable[[Node | Token], Formula], depth: int, brackets: int
    ) -> Formula:
        while not isinstance(node, Token) and node.data == "group":
            self._token, node = node.children
            brackets += 1
        if max(depth, brackets) > MAX_NESTING:
            raise too_deep()
        if isinstance(node, Token) or node.data not in _CONNECTIVES:
            return leaf(node)
        operands = [
            self._nested(each, leaf, depth + 1 + (node.data == "implies" and not index), brackets)
            for index, each in enumerate(node.children)
        ]
        return _CONNECTIVES[node.data](tuple(operands))

    def _statement(self, node: Node | Token) -> Formula:
        """`p(a)`, `colour=red` or `colour!=red`."""
        if isinstance(node, Token):
            declared = self.signature.predicates_by_name if self.signature else ()
            if node in _TRUTHS and node not in declared:
                return _TRUTHS[node]
        elif node.data == "relation":
            subject, relation, value = node.children
            if isinstance(subject, Token) and self._is_term(self.look_at(subject)):
                hint = "put that in a restriction after the probability, as in [0.9] <X != Y>"
                raise InputError("a formula cannot compare individuals", hint)
            atom, predicate = self._atom(subject)
            return _negated_if(relation, self._valued(atom, predicate, self.look_at(value)))
        atom, predicate = self._atom(node)
        return Is(atom, _true_value(predicate)) if predicate.values else atom

    def _is_term(self, name: str) -> bool:
        declared = self.signature.predicates_by_name if self.signature else ()
        return name not in declared and self._sort_name(name) is not None

    def _valued(self, atom: Atom, predicate: Predicate, value: str) -> Formula:
        if predicate.values:
            return Is(atom, predicate.values[predicate.state(value)])
        if value not in _TRUTHS:
            hint = f"declare its values in the signature, as in {predicate.name}{{{value}, other}}"
            raise InputError(f"{predicate.name!r} is Boolean, and has no value {value!r}", hint)
        return atom if value == "true" else Not(atom)

    def _atom(self, node: Node | Token) -> tuple[Atom, Predicate]:
        head, arguments = (
            (node, []) if isinstance(node, Token) else (node.children[0], node.children[1:])
        )
        name = self.look_at(head)
        if self.signature is None:
            if arguments:
                hint = "declare its sorts in a signature, before the conditionals"
                raise InputError(f"{name!r} has arguments, but is not declared", hint)
            return self.propositions.setdefault(name, Atom(name)), Predicate(name)
        predicate = self.signature.predicate(name)
        if len(arguments) != len(predicate.sorts):
            wanted = f"{len(predicate.sorts)} argument{'s' * (len(predicate.sorts) != 1)}"
            problem = f"{name!r} takes {wanted}, but has {len(arguments)} here"
            raise InputError(problem, f"it is declared as {name}({', '.join(predicate.sorts)})")
        sorts = map(self.signature.sort, predicate.sorts)
        return Atom(name, tuple(map(self._argument, arguments, sorts))), predicate

    def _argument(self, token: Token, sort: Sort) -> Term:
        name = self.look_at(token)
        if name in sort:
            return name
        if name[:1].isupper() and self._sort_name(name) is None:
            self.variables[name] = Variable(name, sort.name)
        term, found = self._term(token, sort.constants)
        if found != sort.name:
            kind = "variable" if isinstance(term, Variable) else "constant"
            problem = f"the {kind} {name!r} is of sort {found}, where {sort.name} is needed"
            raise InputError(problem, "check the order of the arguments")
        return term

    def _sort_name(self, name: str) -> str | None:
        """The sort of a variable seen so far, or of a constant."""
        if name in self.variables:
            return self.variables[name].sort
        sort = self.signature.sort_of(name) if self.signature else None
        return sort.name if sort else None

    def _term(self, token: Token, candidates: Iterable[str]) -> tuple[Term, str]:
        name = self.look_at(token)
        if (sort := self._sort_name(name)) is None:
            otherwise = "use a declared constant, or a capitalised variable of this conditional"
            hint = did_you_mean(name, candidates, otherwise)
            kind = "term" if name[:1].isupper() else "constant"
            raise InputError(f"unknown {kind} {name!r}", hint)
        return self.variables.get(name, name), sort

    def _comparison(self, node: Node | Token) -> Formula:
        """`U != V` or `U == a`."""
        if isinstance(node, Token) and node in _TRUTHS:
            return _TRUTHS[node]
        if isinstance(node, Token) or node.data == "atom" or isinstance(node.children[0], Tree):
            name = self.look_at(_first_token(node))
            raise InputError(f"{name!r} does not compare two terms", "write X != Y or X == a")
        sorts = self.signature.sorts if self.signature else ()
        known = chain(self.variables, *(sort.constants for sort in sorts))
        (left, one), (right, other) = (self._term(each, known) for each in node.children[::2])
        if one != other:
            problem = f"the restriction compares the sorts {one} and {other}"
            raise InputError(problem, "compare terms of one sort")
        return _negated_if(node.children[1], Equal(left, right))


def _first_token(node: Node | Token) -> Token:
    return node if isinstance(node, Token) else _first_token(node.children[0])


def _negated_if(relation: str, formula: Formula) -> Formula:
    return formula if relation in ("=", "==") else Not(formula)


def _true_value(predicate: Predicate) -> str:
    """The value that a bare name stands for, where the values are true and false, or yes and no."""
    values = {value.lower(): value for value in predicate.values}
    if predicate.states != 2 or set(values) not in _TRUE_AND_FALSE:
        example = Is(Atom(predicate.name), predicate.values[0])
        raise InputError(f"{predicate.name!r} has several values", f"name one, as in {example}")
    return values.get("true") or values["yes"]
