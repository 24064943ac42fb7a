"""NLTK's `.cfg` and `.pcfg` files, read as patterns in the nested style.

The rule `PP -> 'of' NP [0.4]` becomes the pattern `PP 0 of NP #NP #PP`, with frequency 0.4.

NLTK prints more than it reads: a treebank's labels may be `PRP$`, `,`, `''` or `NP|<DT-NN>`. So the
left sides are read first, and whatever is on the left of a rule is a nonterminal on the right too.
"""

import re
from ast import literal_eval
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from sp_reasoner.base.errors import InputError, did_you_mean
from sp_reasoner.base.text import Text, tidy
from sp_reasoner.corpus import Corpus, Pattern

_NAME = r"[\w/][\w/^<>-]*"
_LINE = re.compile(
    r"""^[^\S\n]*+ ( [^#\n] (?: .* \\ [^\S\n]* \n )* .*
                   | \#[ ]->[ ]['"]\S+['"] (?: [ ] \[ [^\]\n]* \] )? [^\S\n]* $  # a treebank's tag
                   )""",
    re.MULTILINE | re.VERBOSE,
)
_GAP = r"(?:\s|\\(?=\s*?(?:\n|\Z)))*+"
_LABEL = r"""(?!['"]\S+['"]\s|\|\s)[^\s\[\]\\]"""
_HEAD = re.compile(rf"({_NAME}(?={_GAP}->(?!\S*\s+->\s))|(?={_LABEL})[^\s\[\]]++){_GAP}->")
_START = re.compile(rf"%\s*start\s{_GAP}(\S+)\s*(?:#.*)?")
_TITLE = re.compile(r"Grammar with \d+ productions \(start state = (\S+)\)\s*")
_ESCAPED = r"""'(?:[^'\\\s]|\\\S)*\\'(?:[^'\\\s]|\\\S)*'(?!\S)"""
_TOKEN = re.compile(
    rf"""{_GAP}(?=(?P<spaced>\S*))({_NAME}|{_ESCAPED}|'[^']*'|"[^"]*"|\[[^\[\]]*\]|#.*|\S|\Z)"""
)
_PROBABILITY = re.compile(r"\[\s*((?:\d++\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?)\s*\]")
_PRINTED = re.compile(r"(?:[^\\]*+\\[\\'xuU])+[^\\]*")
_QUOTES = "'\""
_TOLERANCE = 0.01
"""How far from 1 the probabilities of a nonterminal may sum, as in NLTK."""


class _Production(NamedTuple):
    head: str
    body: list[str]  # as written: a terminal keeps its quotes, and is the head of no rule
    probability: float | None
    offset: int


def parse_grammar(text: Text) -> Corpus:
    """The patterns of a grammar, with its start symbol.

    >>> grammar = parse_grammar(Text("S -> 'go' | S 'and' S"))
    >>> [" ".join(each.symbols) for each in grammar.patterns], grammar.start
    (['S 0 go #S', 'S 1 S #S and S #S #S'], 'S')
    """
    lines, directive = [], None
    for line in _LINE.finditer(text.content):
        start, end = line.span(1)
        if head := _HEAD.match(text.content, start, end):
            lines.append((head, end))
        else:
            directive = _read_directive(text, start, end)
    if not lines:
        raise InputError("the grammar has no rules", "write one as S -> NP 'runs'", text.place(0))
    heads = {head[1] for head, _ in lines}
    productions = [each for line in lines for each in _read_line(text, *line, heads)]
    if not any(token[0] in _QUOTES for each in productions for token in each.body):
        hint = "put each word in quotes, as in N -> 'dog'"
        raise InputError("the grammar has no terminals", hint, text.place(productions[-1].offset))
    if directive and directive[1] not in heads:
        hint = did_you_mean(directive[1], heads, "give it one, or name another")
        problem = f"the start symbol {directive[1]!r} has no rule"
        raise InputError(problem, hint, text.place(directive.start(1)))
    _check_probabilities(text, productions)
    return _as_patterns(productions, directive[1] if directive else productions[0].head, _unquoted)


def _read_directive(text: Text, start: int, end: int) -> re.Match[str]:
    """A line that names the start symbol, as NLTK reads it or as NLTK prints it."""
    for form in _START, _TITLE:
        if directive := form.fullmatch(text.content, start, end):
            return directive
    line = text.content[start:end].strip()[:60]
    if line.startswith("%"):
        problem, hint = f"cannot read the directive {line!r}", "write %start NAME"
    else:
        problem = f"expected a nonterminal and '->' in {line!r}"
        hint = "write a rule as S -> NP 'runs', and end a line with \\ to continue it"
    raise InputError(problem, hint, text.place(start))


def _read_line(
    text: Text, head: re.Match[str], end: int, heads: Collection[str]
) -> Iterator[_Production]:
    """The alternatives of one rule, which a backslash may continue on the next line."""
    body: list[str] = []
    probability, at = None, head.end()
    while match := _TOKEN.match(text.content, at, end):
        spaced, token = match.groups()
        if spaced in heads and (probability is None or spaced != "#"):
            token = spaced
        at = match.start(2) + len(token)
        if token in heads:
            body.append(token)
        elif token in ("|", ""):
            yield _Production(head[1], body, probability, head.start())
            body, probability = [], None
            if not token:
                return
        elif token[0] in "/_" or token[0].isalnum() or (token[0] in _QUOTES and len(token) > 1):
            body.append(re.sub(r"\\\s*\n", " ", token) if "\n" in token else token)
        elif probability is None and (number := _PROBABILITY.fullmatch(token)):
            probability = float(number[1])
        elif token[0] != "#":
            raise InputError(*_complaint(token), text.place(match.start(2)))


def _complaint(token: str) -> tuple[str, str]:
    if token in _QUOTES:
        return f"the quote {token} is not closed", "close it on the same line"
    if token[0] == "[":
        hint = "give each alternative one number, as in [0.25]; features are not supported"
        return f"cannot read {token[:60]!r} as a probability", hint
    return (
        f"unexpected {token!r}",
        "put a terminal in straight quotes, give a nonterminal a rule, and write one rule a line",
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


def grammar_corpus(rules: Iterable[tuple[str, Sequence[str], float]], start: str) -> Corpus:
    """The patterns of rules given as head, body and weight. A terminal is any text in quotes.

    >>> grammar_corpus([("S", ["'it's'", "S"], 3), ("S", [], 1)], "S").patterns[0].symbols
    ('S', '0', "it's", 'S', '#S', '#S')
    """
    productions = [_Production(head, list(body), weight, 0) for head, body, weight in rules]
    return _as_patterns(productions, start, lambda terminal: terminal[1:-1])


def _as_patterns(
    productions: list[_Production], start: str, unquoted: Callable[[str], str]
) -> Corpus:
    """Terminals keep their spelling, to match New. Labels and IDs give way to them.

    A label takes a prime where it could be mistaken for something else: one spelled like a word,
    an ID, a bracket or another label, or one with no rules.
    """
    heads = {each.head for each in productions}
    tokens = {token for each in productions for token in each.body} - heads
    symbols = {token: tuple(unquoted(token).split()) for token in tokens if token[0] in _QUOTES}
    words = {word for each in symbols.values() for word in each}
    taken = words | {"<", ">"}
    for token in *sorted(heads), *sorted(tokens - symbols.keys()):
        label = token if token in heads else token + "'"
        while label in taken or "#" + label in taken or label.isdecimal():
            label += "'"
        symbols[token] = label, "#" + label
        taken.update(symbols[token])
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


def _unquoted(terminal: str) -> str:
    r"""NLTK prints a terminal as Python does. Any other backslash stands for itself.

    >>> print(*map(_unquoted, [r"'1\\/2'", r"'1\/2'", r"'\times'"]))
    1\/2 1\/2 \times
    """
    if _PRINTED.fullmatch(terminal, 1, len(terminal) - 1):
        with suppress(SyntaxError):
            if repr(word := literal_eval(terminal)) == terminal:
                return tidy(word)
    return terminal[1:-1]
