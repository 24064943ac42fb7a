"""Reads knowledge bases (.rcl, .cl, .rpcl and .pcl), queries, formulas and facts.

file        = ["signature" {sort | predicate}] ["conditionals"] {sort | "type(" predicate ")"}
              {conditional | name "{" {conditional} "}"}
conditional = "(" formula ["|" formula] ")" [probability] ["<" restriction ">"]
              or as the paper prints it: "⟨(" ... ")" [probability] "," restriction "⟩"
probability = "[" (number | number "," number | ">=" number | "<=" number) "]"
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache

from attrs import evolve

from pci_bridge.formats.rcl_formulas import FormulaReader
from pci_bridge.formats.rcl_signature import SignatureReader
from pci_bridge.formats.rcl_syntax import END, Tokens
from pci_bridge.logic.evidence import Fact
from pci_bridge.logic.formulas import TRUE, Atom, Formula, Not
from pci_bridge.logic.knowledge import Conditional, Interval, KnowledgeBase, Query, exact_interval
from pci_bridge.logic.signature import Predicate, Signature
from sp_reasoner.base.errors import InputError, Place, ReasonerError, did_you_mean
from sp_reasoner.base.text import Text

# The lengths are bounded, because exact arithmetic on 1e-999999999 would never end.
_NUMBER = r"\s*([-+]?(?:\d{1,400}\.?\d{0,400}|\.\d{1,400})(?:[eE][-+]?\d{1,3})?)\s*"
_RATIO = re.compile(rf"{_NUMBER}(?:/{_NUMBER})?")
_ONE_END = re.compile(r"\s*(?:(?P<least>>=|≥|⩾)|<=|≤|⩽)(?P<end>.*)", re.DOTALL)
_DECIMAL_COMMA = re.compile(r"\s*\d,\d+(?:[eE]-?\d+)?\s*")
_FULL_STOP = re.compile(r"[.,]+(?=\s*(?:(?:[#%]|//)[^\"']*)?$)")
_LITERAL = re.compile(r"(!?)(?!not\b|NOT\b)(\w+)\(([\w,]+)\)\.?")
_BARS = ("|", "\N{DIVIDES}")
_OPENINGS = ("(", "⟨")

_FORM = "a conditional is written in brackets, as in (flies | bird)[0.9]"
_ORDER = "declarations come first, after the word 'signature', and then the word 'conditionals'"


def parse_knowledge(text: Text, inherited: Signature | None = None) -> KnowledgeBase:
    """The knowledge base of a file, which may use the names of an `inherited` signature."""
    with _reading(text) as tokens:
        reader = FormulaReader(tokens, _signature(tokens, inherited))
        rules = list(_rules(reader))
        if not rules and reader.signature in (None, inherited):
            raise InputError("there are no conditionals", "write one, such as (flies | bird)[0.9]")
        if rules and not inherited and not any(isinstance(each, Conditional) for each in rules):
            hint = f"give each one, as in {rules[0].stating(0.9)}; without one it is a query"
            raise InputError("no conditional has a probability", hint, rules[0].place)
    names = [*(inherited.predicates_by_name if inherited else ()), *reader.propositions]
    inferred = Signature(predicates=map(Predicate, dict.fromkeys(names)), inferred=True)
    signature = reader.signature or inferred
    return KnowledgeBase(signature, (), unused=rules).choose()


def parse_query(text: Text, signature: Signature | None, *, observed: bool = False) -> Query:
    """One query, with or without its outer brackets. Without a signature, any name is Boolean."""
    with _reading(text) as tokens:
        return _queries(FormulaReader(tokens, signature), observed, whole=False)[0]


def parse_queries(text: Text, signature: Signature) -> dict[str, Query]:
    """One query, or one for each value of a variable that it asks about, under their labels."""
    with _reading(text) as tokens:
        queries = _queries(reader := FormulaReader(tokens, signature), observed=False, whole=True)
    if len(queries) == 1 and not reader.compared:
        return {text.content.strip(): queries[0]}
    return {str(each): each for each in queries}


def _queries(reader: FormulaReader, observed: bool, whole: bool) -> list[Query]:
    tokens = reader.tokens
    bracketed = tokens.skip(("(",))
    consequent = reader.formula(observed=observed)
    if bracketed and tokens.skip((")",)):  # they held only the start of the formula
        bracketed, consequent = False, reader.formula(start=consequent, observed=observed)
    antecedent = _premise(reader, bracketed, observed=True)
    consequents, restriction = reader.alternatives(consequent, whole), _restriction(reader)
    if tokens.next.startswith("["):
        raise tokens.unexpected("a query has no probability, so leave it out")
    tokens.expect(END, "expected a connective, or nothing more")
    place = Place(tokens.text.source)
    return [Query(each, antecedent, restriction=restriction, place=place) for each in consequents]


def parse_formula(text: Text, signature: Signature) -> Formula:
    """One ground formula."""
    query = parse_query(text, signature, observed=True)
    if query.antecedent != TRUE or query.restriction != TRUE or query.variables:
        hint = "leave out any premise, restriction or variable; 'or' is written ';'"
        raise InputError(f"{query} is not a plain formula", hint, query.place)
    return query.consequent


def parse_facts(text: Text, signature: Signature) -> list[Fact]:
    """Evidence: a ground formula on each line, which may end in a full stop or a comma."""
    facts = []
    for number, line in enumerate(text.content.split("\n"), 1):
        place = Place(text.source, number)
        if literal := _plain_literal(line, signature):
            facts.append(Fact(literal, place))
            continue
        try:
            with _reading(Text(_FULL_STOP.sub("", line), text.source)) as tokens:
                if tokens.next != END:
                    facts.append(Fact(_fact(tokens, signature), place))
        except ReasonerError as error:
            column = error.place.column if error.place else 1
            raise type(error)(error.problem, error.hint, evolve(place, column=column)) from None
    return facts


def _plain_literal(line: str, signature: Signature) -> Formula | None:
    """Most lines of a long file are like `!smokes(ann)`, and need no tokens."""
    found = _LITERAL.fullmatch(line)
    if not found or not (predicate := signature.predicates_by_name.get(found[2])):
        return None
    terms, sorts = tuple(found[3].split(",")), predicate.sorts
    if predicate.values or len(terms) != len(sorts):
        return None
    if not all(term in signature.sorts_by_name[s] for term, s in zip(terms, sorts, strict=True)):
        return None
    atom = Atom(predicate.name, terms)
    return Not(atom) if found[1] else atom


def _fact(tokens: Tokens, signature: Signature) -> Formula:
    reader = FormulaReader(tokens, signature)
    (formula,) = reader.alternatives(reader.formula(observed=True), asked=False)
    for name, variable in reader.variables.items():
        hint = "a fact is about individuals that the signature declares, and has no variables"
        hint = did_you_mean(name, signature.sort(variable.sort).constants, hint)
        raise InputError(f"unknown constant {name!r}", hint, Place(reader.tokens.text.source))
    if reader.tokens.next.startswith("["):
        raise reader.tokens.unexpected("a fact is certain; give a probability with --update")
    reader.tokens.expect(END, "expected a connective, or the next fact on a new line")
    return formula


@contextmanager
def _reading(text: Text) -> Iterator[Tokens]:
    """The tokens of a text. An error with no place gets that of the one last taken."""
    tokens = Tokens(text)
    try:
        yield tokens
    except ReasonerError as error:
        raise type(error)(error.problem, error.hint, error.place or tokens.place()) from None


def _signature(tokens: Tokens, inherited: Signature | None) -> Signature | None:
    """With Log4KR's declarations, which stand between two keywords, and TweetyProject's."""
    reader = SignatureReader(tokens, inherited or Signature())
    if tokens.next.lower() == "signature":
        tokens.take()
        if not re.search(r"(?i)\bconditionals\b", tokens.text.content):
            raise InputError("the signature does not end", "write 'conditionals' after it")
        while tokens.next.lower() != "conditionals":
            if not tokens.skip((",",)):
                name = tokens.name("a declaration or 'conditionals'")
                (reader.sort if tokens.next == "=" else reader.predicate)(name)
    if tokens.next.lower() == "conditionals" and tokens.after_next != "{":  # else it names a block
        tokens.take()
    while True:
        if tokens.at_name and tokens.after_next == "=":
            reader.sort(tokens.name())
        elif (tokens.next, tokens.after_next) == ("type", "("):
            tokens.take()
            tokens.take()
            reader.predicate(tokens.name())
            tokens.expect(")")
        elif not tokens.skip((",",)):
            break
    if reader.has_declared:
        return reader.finish()
    return None if inherited and inherited.inferred else inherited  # that one stays open


def _rules(reader: FormulaReader) -> Iterator[Query]:
    """The conditionals and queries, in and out of blocks."""
    tokens = reader.tokens
    yield from _block(reader, "")
    while tokens.next != END:
        if not tokens.at_name or tokens.after_next != "{":
            raise tokens.unexpected(_what_was_meant(tokens))
        name = tokens.name()
        tokens.take()
        yield from _block(reader, name)
        tokens.expect("}", f"expected a conditional, or the '}}' that ends the block {name!r}")
        yield from _block(reader, "")


def _what_was_meant(tokens: Tokens) -> str:
    """Advice on an item that is neither a conditional nor a block."""
    if tokens.next == "<" or tokens.after_next in ("!=", "==", "≠"):
        return "one restriction may follow the probability, as in (likes(X,Y))[0.9] <X != Y>"
    if tokens.next.startswith("["):
        return "one probability follows the round brackets, before any restriction"
    declaration = tokens.at_name and tokens.after_next in ("=", "(")
    return f"{_FORM}; {_ORDER}" if declaration else _FORM


def _block(reader: FormulaReader, name: str) -> Iterator[Query]:
    while True:
        if reader.tokens.next in _OPENINGS:
            yield from _rule(reader, name)
        elif not reader.tokens.skip((",",)):
            return


def _rule(reader: FormulaReader, block: str) -> list[Query]:
    """A conditional, a query, or a query for each value of a variable."""
    tokens = reader.tokens
    as_in_the_paper, place = tokens.take() == "⟨", tokens.place()
    if as_in_the_paper:
        tokens.expect("(", "write ⟨(likes(X,Y))[0.9], X ≠ Y⟩ or (likes(X,Y))[0.9] <X != Y>")
    reader.variables.clear()
    consequent, antecedent = reader.formula(), _premise(reader, bracketed=True)
    consequents = reader.alternatives(consequent, asked=not tokens.next.startswith("["))
    probability = _probability(tokens.take()) if tokens.next.startswith("[") else None
    if as_in_the_paper:
        restriction = reader.restriction() if tokens.skip((",",)) else TRUE
        tokens.expect("⟩")
    else:
        restriction = _restriction(reader)
    if probability is None:
        return [
            Query(each, antecedent, restriction=restriction, place=place, block=block)
            for each in consequents
        ]
    return [
        Conditional(
            consequent, antecedent, probability, restriction=restriction, place=place, block=block
        )
    ]


def _premise(reader: FormulaReader, bracketed: bool, observed: bool = False) -> Formula:
    """What follows a consequent, up to and with the closing bracket."""
    tokens = reader.tokens
    has_premise = tokens.skip(_BARS)
    antecedent = reader.formula(observed=observed) if has_premise else TRUE
    if tokens.next in _BARS:
        raise tokens.unexpected("a conditional has one '|'; 'or' is written ';'")
    if bracketed:
        tokens.expect(")", "expected ')' or a connective" + ("" if has_premise else " or '|'"))
    return antecedent


def _restriction(reader: FormulaReader) -> Formula:
    if not reader.tokens.skip(("<",)):
        return TRUE
    restriction = reader.restriction()
    reader.tokens.expect(">", "expected '>' or a connective")
    return restriction


@lru_cache(maxsize=1024)
def _probability(brackets: str) -> Interval:
    if brackets == "[":
        raise InputError("these brackets are not closed", "write a probability like [0.9]")
    inside, shown = brackets[1:-1].replace("\N{MINUS SIGN}", "-"), " ".join(brackets[:40].split())
    ends = inside.split(",")
    if one := _ONE_END.fullmatch(inside):
        ends = [one["end"], "1"] if one["least"] else ["0", one["end"]]
    numbers = [number for end in ends if (number := _number(end)) is not None]
    hint = "write it like [0.9], [1/3] or [1e-6], or an interval like [0.8, 0.95] or [>= 0.8]"
    if _DECIMAL_COMMA.fullmatch(inside):
        spaced = f"; the interval is {shown.replace(',', ', ')}" * (numbers == [0, 1])
        hint = f"write a decimal point, as in {shown.replace(',', '.')}{spaced}"
    elif len(numbers) == len(ends) <= 2:
        return exact_interval(numbers[0] if len(ends) == 1 else (numbers[0], numbers[1]))
    raise InputError(f"{shown} is not a probability", hint)


def _number(text: str) -> Fraction | None:
    number = _RATIO.fullmatch(text)
    if number is None or not (divisor := Fraction(number[2] or 1)):
        return None
    return Fraction(number[1]) / divisor
