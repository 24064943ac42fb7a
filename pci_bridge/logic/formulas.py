"""Quantifier-free formulas, and the way that they are written."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias, assert_never

from attrs import frozen

from sp_reasoner.base.text import tidy

_SIGNS = (
    r"\s\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\xbf\xd7\xf7"  # of ASCII and Latin-1
    r"\u200b\u200e-\u2064\uff01-\uff0f\uff1a-\uff20\uff5c"  # punctuation, also in full width
    r"\u2190-\u22ff\u27c0-\u27ff\u2a00-\u2aff"  # arrows and mathematical operators
)
_LETTER = f"[^{_SIGNS}]"
PLAIN_NAME = rf"{_LETTER}+(?:[-.\/]{_LETTER}+)*"
"""A name that needs no quotes: letters of any script, digits, `_`, and `-`, `.` or `/` inside."""

_is_plain = re.compile(PLAIN_NAME).fullmatch
_KEYWORDS = {"not", "and", "or", "true", "false", "signature", "conditionals", "type"}


def quoted(name: str) -> str:
    """A name as a file holds it.

    >>> print(quoted("größe"), quoted("<5"), quoted("not"))
    größe "<5" "not"
    """
    readable = name.isprintable() and tidy(name) == name
    if readable and _is_plain(name) and name.lower() not in _KEYWORDS:
        return name
    return json.dumps(name, ensure_ascii=not readable)


@frozen
class Variable:
    name: str
    sort: str


Term: TypeAlias = str | Variable
"""A constant is its name."""


class _Written:
    __slots__ = ()

    def __str__(self) -> str:
        assert isinstance(self, Formula)
        return _write(self)


@frozen(cache_hash=True)
class Atom(_Written):
    """A random variable. As a formula, it says that a Boolean one is true."""

    predicate: str
    terms: tuple[Term, ...] = ()


@frozen
class Is(_Written):
    """A variable with several values has this one: `colour=red`."""

    atom: Atom
    value: str


@frozen
class Equal(_Written):
    """Two terms are the same individual. Only restrictions say so."""

    left: Term
    right: Term


@frozen
class Not(_Written):
    operand: "Formula"


@frozen
class And(_Written):
    operands: tuple["Formula", ...]


@frozen
class Or(_Written):
    operands: tuple["Formula", ...]


@frozen
class Iff(_Written):
    left: "Formula"
    right: "Formula"


Leaf: TypeAlias = Atom | Is | Equal
Formula: TypeAlias = Atom | Is | Equal | Not | And | Or | Iff

TRUE = And(())
FALSE = Or(())


def conjunction(formulas: Iterable[Formula]) -> Formula:
    """All of these. One formula stands for itself."""
    operands = tuple(formulas)
    return operands[0] if len(operands) == 1 else And(operands)


def disjunction(formulas: Iterable[Formula]) -> Formula:
    """Any of these. One formula stands for itself."""
    operands = tuple(formulas)
    return operands[0] if len(operands) == 1 else Or(operands)


def leaves(*formulas: Formula) -> list[Leaf]:
    """What the connectives join, in order of appearance."""
    found: list[Leaf] = []
    waiting = list(formulas)
    while waiting:
        if isinstance(formula := waiting.pop(), Leaf):
            found.append(formula)
        else:
            waiting += _operands(formula)
    return found[::-1]


def nesting(formula: Formula) -> int:
    """How many connectives deep it is, found without recursion."""
    depth, level = -1, [formula]
    while level:
        depth, level = depth + 1, [operand for each in level for operand in _operands(each)]
    return depth


def _operands(formula: Formula) -> tuple[Formula, ...]:
    match formula:
        case Atom() | Is() | Equal():
            return ()
        case And() | Or():
            return formula.operands
        case Not():
            return (formula.operand,)
        case Iff():
            return formula.left, formula.right
    assert_never(formula)


def atoms(*formulas: Formula) -> tuple[Atom, ...]:
    """The distinct random variables, in order of appearance."""
    found = [leaf.atom if isinstance(leaf, Is) else leaf for leaf in leaves(*formulas)]
    return tuple({leaf: None for leaf in found if isinstance(leaf, Atom)})


def substitute_atom(atom: Atom, binding: Mapping[Term, Term]) -> Atom:
    """The atom with terms replaced."""
    return Atom(atom.predicate, tuple([binding.get(term, term) for term in atom.terms]))


def substitute(formula: Formula, binding: Mapping[Term, Term]) -> Formula:
    """The formula with terms replaced, all at once."""
    match formula:
        case Atom():
            return substitute_atom(formula, binding)
        case Is(atom, value):
            return Is(substitute_atom(atom, binding), value)
        case Equal(left, right):
            return Equal(binding.get(left, left), binding.get(right, right))
        case Not(operand):
            return Not(substitute(operand, binding))
        case And(operands) | Or(operands):
            return type(formula)(tuple([substitute(each, binding) for each in operands]))
        case Iff(left, right):
            return Iff(substitute(left, binding), substitute(right, binding))
    assert_never(formula)


_BINDING = {Iff: 1, Or: 2, And: 3}


def _write(formula: Formula, outer: int = 0) -> str:
    """The text, in brackets unless it binds more tightly than the connective around it."""
    own = _BINDING.get(type(formula), 4)
    match formula:
        case Atom() | Is() | Equal():
            return _write_leaf(formula)
        case Not(Equal(left, right)):
            return f"{_write_term(left)} != {_write_term(right)}"
        case Not(operand):
            return "!" + _write(operand, _BINDING[And])
        case And(()):
            return "⊤"
        case Or(()):
            return "⊥"
        case And(operands) | Or(operands):
            connective = ", " if isinstance(formula, And) else "; "
            text = connective.join([_write(each, own) for each in operands])
        case Iff(left, right):
            text = f"{_write(left, own)} <=> {_write(right, own)}"
    return text if own > outer else f"({text})"


def _write_leaf(leaf: Leaf) -> str:
    match leaf:
        case Atom(predicate, ()):
            return quoted(predicate)
        case Atom(predicate, terms):
            return f"{quoted(predicate)}({','.join(map(_write_term, terms))})"
        case Is(atom, value):
            return f"{_write_leaf(atom)}={quoted(value)}"
        case Equal(left, right):
            return f"{_write_term(left)} == {_write_term(right)}"
    assert_never(leaf)


def _write_term(term: Term) -> str:
    return quoted(term.name if isinstance(term, Variable) else term)
