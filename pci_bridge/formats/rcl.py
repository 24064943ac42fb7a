"""Reads knowledge bases (.rcl, .cl, .rpcl and .pcl), queries and formulas."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from pci_bridge.formats.rcl_formulas import FormulaReader
from pci_bridge.formats.rcl_syntax import Node, parse_tree
from pci_bridge.logic.formulas import TRUE, Formula
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.logic.signature import Predicate, Signature, Sort
from sp_reasoner.errors import InputError, Place, ReasonerError
from sp_reasoner.text import Text

# The lengths are bounded, because exact arithmetic on 1e-999999999 would never end.
_NUMBER = r"\s*([-+]?(?:\d{1,400}\.?\d{0,400}|\.\d{1,400})(?:[eE][-+]?\d{1,3})?)\s*"
_PROBABILITY = re.compile(rf"\[{_NUMBER}(?:/{_NUMBER})?\]")
_SIZE = re.compile(r"\[\s*(\d{1,100})\s*\]")


def parse_knowledge(text: Text, inherited: Signature | None = None) -> KnowledgeBase:
    """The knowledge base of a file, which may use the names of an `inherited` signature."""
    items: list[Node] = parse_tree(text, "file").children
    declarations = [each for each in items if each.data in ("sort", "predicate")]
    with _reading(text, inherited) as reader:
        if not items:
            raise InputError("there are no conditionals", "write one, such as (flies | bird)[0.9]")
        if declarations:
            reader.signature = _signature(declarations, reader)
        rules = [rule for item in items for rule in _rules(item, reader)]
    signature = reader.signature or Signature(predicates=map(Predicate, reader.propositions))
    return KnowledgeBase(signature, (), unused=rules).choose()


def parse_query(text: Text, signature: Signature | None) -> Query:
    """One query, with or without its outer brackets. Without a signature, any name is Boolean."""
    consequent, antecedent, restriction = parse_tree(text, "query").children
    with _reading(text, signature) as reader:
        return Query(
            reader.formula(consequent),
            reader.formula(antecedent),
            restriction=reader.restriction(restriction),
            place=Place(text.source),
        )


def parse_formula(text: Text, signature: Signature) -> Formula:
    """One ground formula."""
    query = parse_query(text, signature)
    if query.antecedent != TRUE or query.restriction != TRUE or query.variables:
        hint = "leave out any premise, restriction or variable; 'or' is written ';'"
        raise InputError(f"{query} is not a plain formula", hint, query.place)
    return query.consequent


@contextmanager
def _reading(text: Text, signature: Signature | None) -> Iterator[FormulaReader]:
    """A reader whose errors get the place that it has reached."""
    reader = FormulaReader(text.source, signature)
    try:
        yield reader
    except ReasonerError as error:
        raise type(error)(error.problem, error.hint, reader.place) from None


def _signature(declarations: Sequence[Node], reader: FormulaReader) -> Signature:
    """The reader's signature with these declarations added. Repeating one does no harm."""
    inherited = reader.signature or Signature()
    sorts = dict(inherited.sorts_by_name)
    for node in (each for each in declarations if each.data == "sort"):
        sort = _sort(node, reader, Signature(sorts.values()))
        known = sorts.setdefault(sort.name, sort)
        if {*known.constants} != {*sort.constants} or sort.size not in (
            known.size,
            len(sort.constants),
        ):
            raise _declared_twice(sort.name)
    predicates, only_sorts = dict(inherited.predicates_by_name), Signature(sorts.values())
    for node in (each for each in declarations if each.data == "predicate"):
        predicate = _predicate(node, reader, only_sorts)
        if predicates.setdefault(predicate.name, predicate) != predicate:
            raise _declared_twice(predicate.name)
    return Signature(sorts.values(), predicates.values())


def _declared_twice(name: str) -> InputError:
    return InputError(f"{name!r} is declared twice, in different ways", "keep one declaration")


def _sort(node: Node, reader: FormulaReader, earlier: Signature) -> Sort:
    head, members, *brackets = node.children
    name, constants = reader.look_at(head), _distinct(members, reader)
    for token in members.children:
        other = earlier.sort_of(constant := reader.look_at(token))
        if other is not None and other.name != name:
            raise InputError(f"{constant!r} is already in {other.name}", "a constant has one sort")
    reader.look_at(head)
    if not brackets:
        return Sort(name, constants)
    if not (size := _SIZE.fullmatch(brackets[0])):
        raise InputError(f"{brackets[0]} is not a size", "give a whole number, as in [1000]")
    return Sort(name, constants, int(size[1]))


def _predicate(node: Node, reader: FormulaReader, signature: Signature) -> Predicate:
    head, *rest = node.children
    sorts, values = list[str](), list[str]()
    for part in rest:
        if part.data == "arguments":
            sorts = [signature.sort(reader.look_at(each)).name for each in part.children]
        elif not (values := _distinct(part, reader)):
            raise InputError(f"{reader.look_at(head)!r} has no values", "list them in the braces")
    return Predicate(reader.look_at(head), sorts, values)


def _distinct(names: Node, reader: FormulaReader) -> list[str]:
    seen: dict[str, None] = {}
    for token in names.children:
        if (name := reader.look_at(token)) in seen:
            raise InputError(f"{name!r} is listed twice", "remove one")
        seen[name] = None
    return list(seen)


def _rules(item: Node, reader: FormulaReader) -> list[Query]:
    """The conditionals and queries in one item of a file."""
    if item.data == "block":
        name = reader.look_at(item.children[0])
        return [_rule(each, reader, name) for each in item.children[1:]]
    return [_rule(item, reader, "")] if item.data == "conditional" else []


def _rule(node: Node, reader: FormulaReader, block: str) -> Query:
    opening, first, second, brackets, third = node.children
    reader.look_at(opening)
    reader.variables.clear()
    place = reader.place
    formulas = reader.formula(first), reader.formula(second)
    query = Query(*formulas, restriction=reader.restriction(third), place=place, block=block)
    return query if brackets is None else query.stating(_probability(reader.look_at(brackets)))


def _probability(brackets: str) -> Fraction:
    number = _PROBABILITY.fullmatch(brackets)
    if not number or (number[2] and not Fraction(number[2])):
        hint = "write it like [0.9], [1/3] or [1e-6]"
        raise InputError(f"{brackets[:40]} is not a probability", hint)
    return Fraction(number[1]) / Fraction(number[2]) if number[2] else Fraction(number[1])
