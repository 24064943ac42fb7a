"""NLTK's `.cfg` and `.pcfg` files, read as patterns in the nested style.

The rule `PP -> 'of' NP [0.4]` becomes the pattern `PP 0 of NP #NP #PP`, with frequency 0.4.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from sp_reasoner.base.errors import InputError, did_you_mean
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus, Pattern

_NAME = r"[\w/][\w/^<>-]*"
_LINE = re.compile(r"^[^\S\n]*+([^#\n](?:.*\\[^\S\n]*\n)*.*)", re.MULTILINE)
_GAP = r"(?:\s|\\(?=\s*?(?:\n|\Z)))*+"
_HEAD = re.compile(rf"({_NAME}){_GAP}->")
_START = re.compile(rf"%\s*start\s{_GAP}({_NAME})\s*(?:#.*)?")
_TOKEN = re.compile(rf"""{_GAP}({_NAME}|'[^']*'|"[^"]*"|\[[^\[\]]*\]|#.*|\S|\Z)""")
_PROBABILITY = re.compile(r"\[\s*((?:\d++\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?)\s*\]")
_QUOTES = "'\""
_TOLERANCE = 0.01
"""How far from 1 the probabilities of a nonterminal may sum, as in NLTK."""


class _Production(NamedTuple):
    head: str
    body: list[str]  # as written, so that a terminal keeps its quotes
    probability: float | None
    offset: int


def parse_grammar(text: Text) -> Corpus:
    """The patterns of a grammar, with its start symbol.

    >>> grammar = parse_grammar(Text("S -> 'go' | S 'and' S"))
    >>> [" ".join(each.symbols) for each in grammar.patterns], grammar.start
    (['S 0 go #S', 'S 1 S #S and S #S #S'], 'S')
    """
    productions: list[_Production] = []
    directive = None
    for line in _LINE.finditer(text.content):
        if line[1].startswith("%"):
            directive = _START.fullmatch(text.content, *line.span(1))
            if not directive:
                problem = f"cannot read the directive {line[1].strip()!r}"
                raise InputError(problem, "write %start NAME", text.place(line.start(1)))
        else:
            productions += _read_line(text, *line.span(1))
    if not productions:
        raise InputError("the grammar has no rules", "write one as S -> NP 'runs'", text.place(0))
    if not any(token[0] in _QUOTES for each in productions for token in each.body):
        hint = "put each word in quotes, as in N -> 'dog'"
        raise InputError("the grammar has no terminals", hint, text.place(productions[-1].offset))
    heads = {each.head for each in productions}
    if directive and directive[1] not in heads:
        hint = did_you_mean(directive[1], heads, "give it one, or name another")
        problem = f"the start symbol {directive[1]!r} has no rule"
        raise InputError(problem, hint, text.place(directive.start(1)))
    _check_probabilities(text, productions)
    return _as_patterns(productions, directive[1] if directive else productions[0].head)


def _read_line(text: Text, start: int, end: int) -> Iterator[_Production]:
    """The alternatives of one rule, which a backslash may continue on the next line."""
    head = _HEAD.match(text.content, start, end)
    if not head:
        problem = f"expected a nonterminal and '->' in {text.content[start:end].strip()[:60]!r}"
        hint = "write a rule as S -> NP 'runs', and end a line with \\ to continue it"
        raise InputError(problem, hint, text.place(start))
    body: list[str] = []
    probability = None
    for match in _TOKEN.finditer(text.content, head.end(), end):
        token = match[1]
        if token in ("|", ""):
            yield _Production(head[1], body, probability, start)
            body, probability = [], None
            if not token:
                return
        elif token[0] in "/_" or token[0].isalnum() or (token[0] in _QUOTES and len(token) > 1):
            body.append(re.sub(r"\\\s*\n", " ", token) if "\n" in token else token)
        elif probability is None and (number := _PROBABILITY.fullmatch(token)):
            probability = float(number[1])
        elif token[0] != "#":
            raise InputError(*_complaint(token), text.place(match.start(1)))


def _complaint(token: str) -> tuple[str, str]:
    if token in _QUOTES:
        return f"the quote {token} is not closed", "close it on the same line"
    if token[0] == "[":
        hint = "give each alternative one number, as in [0.25]; features are not supported"
        return f"cannot read {token[:60]!r} as a probability", hint
    return (
        f"unexpected {token!r}",
        "put a terminal in straight quotes, and each rule on its own line",
    )


def _check_probabilities(text: Text, productions: list[_Production]) -> None:
    if all(each.probability is None for each in productions):
        return
    totals: defaultdict[str, float] = defaultdict(float)
    for head, body, probability, offset in productions:
        if probability is None or probability > 1:
            fault = "no probability" if probability is None else f"the probability {probability:g}"
            hint = "give every alternative one between 0 and 1, as in [0.25], or give none"
            raise InputError(f"{_written(head, body)} has {fault}", hint, text.place(offset))
        totals[head] += probability
    for head, _, _, offset in productions:
        if not 1 - _TOLERANCE < totals[head] < 1 + _TOLERANCE:
            problem = f"the probabilities of {head!r} sum to {totals[head]:.6g}"
            raise InputError(problem, "make them sum to 1", text.place(offset))


def _written(head: str, body: list[str]) -> str:
    return " ".join([head, "->", *body])


def _as_patterns(productions: list[_Production], start: str) -> Corpus:
    """Terminals keep their spelling, to match New. Labels and IDs give way to them.

    A label takes a prime where it could be mistaken for a word: one spelled like a word or an ID,
    or one with no rules.
    """
    tokens = {token for each in productions for token in (each.head, *each.body)}
    symbols = {token: tuple(token[1:-1].split()) for token in tokens if token[0] in _QUOTES}
    words = {word for each in symbols.values() for word in each}
    heads = {each.head for each in productions}
    for token in tokens - symbols.keys():
        label = token if token in heads else token + "'"
        while label in words or "#" + label in words or label.isdecimal():
            label += "'"
        symbols[token] = label, "#" + label
    ids = (number for number in map(str, count()) if number not in words)
    rules: dict[tuple[str, ...], _Production] = {}
    for each in productions:
        key = (each.head, *[symbol for token in each.body for symbol in symbols[token]])
        if (first := rules.get(key)) and first.probability is not None:
            each = each._replace(probability=first.probability + (each.probability or 0))
        rules[key] = each
    patterns = (
        Pattern(
            (symbols[head][0], next(ids), *key[1:], symbols[head][1]),
            probability or 1,
            _written(head, body),
        )
        for key, (head, body, probability, _) in rules.items()
        if probability != 0
    )
    return Corpus(patterns, start=symbols[start][0])
