"""The syntax of knowledge bases: Log4KR's and TweetyProject's files, in one grammar."""

import json
import re
from functools import cache
from typing import Any, Literal, Protocol

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from pci_bridge.logic.formulas import PLAIN_NAME
from sp_reasoner.errors import InputError, Place, TooLarge
from sp_reasoner.limits import MAX_NESTING
from sp_reasoner.text import Text

MAX_TOKENS = 10_000_000
"""The syntax tree of this many fills the default memory budget."""


class Node(Protocol):
    """A rule of the grammar, with the tokens and nodes that it matched."""

    data: str
    children: list[Any]


_GRAMMAR = r"""
file: ("signature"i (_declaration | ",")* "conditionals"i | "conditionals"i)? _item*
_item: conditional | block | sort | _TYPE predicate ")" | ","
_declaration: sort | predicate
sort: NAME "=" values BRACKETS?
predicate: NAME arguments? values?
arguments: "(" _names? ")"
values: "{" _names? "}"
_names: NAME ("," NAME)*
block: NAME "{" (conditional | ",")* "}"

conditional: OPEN formula ["|" formula] ")" [BRACKETS] [restriction]
query: formula ["|" formula] [restriction] | "(" formula "|" formula ")" [restriction]
restriction: "<" formula ">"

?formula: any | any "=>" formula -> implies | any "<=>" formula -> iff
?any: all ((_OR | "+") all)*
?all: literal ((_AND | ",") literal)*
?literal: NAME | atom | (NAME | atom) RELATION NAME -> relation
    | _NOT literal -> negation | OPEN formula ")" -> group
    | ("⊤" | "+") -> true | ("⊥" | "-") -> false
atom: NAME "(" _names? ")"

OPEN: "("
BRACKETS: /\[[^\[\]()]*\]/
RELATION: /==|=(?!>)|!=|≠/
_NOT.1: /[!¬]|not(?!{name}|[-.\/]{name})/
_AND.1: /&&?|[*∧]|and(?!{name})/
_OR.1: /\|\||[;∨]|or(?!{name})/
_TYPE.1: /type\s*\(/
NAME: /{name}|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'/
%ignore /\s+|(?:#|%|\/\/)[^\n]*/
""".replace("{name}", PLAIN_NAME.replace(r"\x5b-\x5e", r"\[-^"))

_EXPECTED = {
    "NAME": "a name",
    "BRACKETS": "a probability such as [0.9]",
    "RPAR": "')'",
    "OPEN": "'('",
    "VBAR": "'|'",
    "_AND": "a connective",
    "MORETHAN": "'>'",
    "LBRACE": "'{'",
    "RBRACE": "'}'",
    "EQUAL": "'='",
    "CONDITIONALS": "'conditionals'",
}
_UNENDED_SIGNATURE = re.compile(r"(?is)(?!.*\bconditionals\b).*\bsignature\b")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["file", "query"])


def parse_tree(text: Text, start: Literal["file", "query"]) -> Node:
    """The syntax tree of a whole file, or of one query."""
    parser = _parser().parse_interactive(text.content, start)
    stack = parser.parser_state.state_stack
    try:
        for count, token in enumerate(parser.iter_parse()):
            if len(stack) > 10 * MAX_NESTING:  # no formula within the limit comes near this
                raise too_deep(text.place(token.start_pos or 0))
            if count > MAX_TOKENS:
                problem = f"too large: there are over {MAX_TOKENS:,} names and signs"
                raise TooLarge(problem, "split the file", text.place(token.start_pos or 0))
        tree: Node = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        raise _syntax_error(text, error, parser.accepts()) from None  # type: ignore[no-untyped-call]
    return tree


def too_deep(place: Place | None = None) -> TooLarge:
    """The refusal of a formula that is nested past the limit."""
    problem = f"too large: a formula is nested over {MAX_NESTING} deep"
    return TooLarge(problem, "write it with fewer levels", place)


def _syntax_error(text: Text, error: UnexpectedInput, accepted: set[str]) -> InputError:
    offset = error.pos_in_stream or 0
    found = repr(text.content[offset : offset + 1])
    if isinstance(error, UnexpectedToken):
        found = repr(error.token[:40])
        if error.token.type == "$END":
            found, offset = "end of the text", len(text.content.rstrip())
    expected = [words for terminal, words in _EXPECTED.items() if terminal in accepted]
    hint = "expected " + " or ".join(expected or ["nothing more"])
    if found == "'['" and "BRACKETS" in accepted:
        hint = "these brackets are not closed"
    elif _UNENDED_SIGNATURE.match(text.content):
        hint += "; the word 'conditionals' must follow the signature"
    elif accepted == {"LBRACE", "EQUAL"}:
        hint = "a conditional is written in brackets, as in (flies | bird)[0.9]"
    elif expected == ["a name"]:
        hint += ', in quotes if it holds other signs than letters and digits, as in "<5"'
    return InputError(f"unexpected {found}", hint, text.place(offset))


def unquoted(name: Token) -> str:
    """The name that a token spells. Double quotes hold a JSON string."""
    if name[0] != '"':
        return name[1:-1] if name[0] == "'" else str(name)
    try:
        return str(json.loads(name, strict=False).encode().decode())
    except ValueError:
        raise InputError(f"bad escape in the name {name}", r"write a backslash as \\") from None
