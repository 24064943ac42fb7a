"""The syntax of BIF: blocks of statements, and lists of names. Of properties, ours are kept."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sp_reasoner.base.bins import INTERVAL
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text

ORIGINAL = "original_name"
"""The property that holds a variable's own name or, followed by `_` and its alias, a state's."""
PADDING = "impossible_state"

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_SKIP = rf'(?:[\s;]++|{_COMMENT}|property\b(?:(?:[^;"]|{_QUOTED})*+|[^;\n]*+);)*+'
_GAP = rf"(?:\s++|{_COMMENT})*+"
_INSIDE = rf'(?:[^;{{}}"/]++|{_QUOTED}|{_COMMENT}|/(?!\*))*+'
_TYPE_BODY = rf"\d++\s*\]{_GAP}\{{{_INSIDE}"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.DOTALL | re.IGNORECASE)


_NOTHING = _pattern(_SKIP)
_HEAD = _pattern(rf"{_SKIP}(network|variable|probability)\b({_INSIDE})\{{")
_TYPE = _pattern(rf"{_SKIP}(type)\b{_GAP}discrete{_GAP}\[\s*(?=\d{{1,9}}\s*\])({_TYPE_BODY})\}}")
_ROW = _pattern(rf"{_SKIP}(table\b|default\b|\()({_INSIDE})(?:;|(?=\}}))")
_CLOSE = _pattern(rf"{_SKIP}\}}")
_UNCOMMENTED = _pattern(rf"({_QUOTED})|{_COMMENT}")
_OURS = re.compile(rf'property\s+({ORIGINAL}[\w.-]*|{PADDING})\s*=\s*"([^"]*)"\s*;')
_WORD = _pattern(rf'{_QUOTED}|[,|]|(?:{INTERVAL}|[^\s,|"])+')
_NEEDS_CARE = _pattern(r'["|(\[]|[^\s,]\s+[^\s,]')
_PLAIN = _pattern(r'(?!.*/[/*])[^\s,;|"(){}\[\]]+')

_STATEMENTS = {
    "network": (_pattern("(?!)"), "a property that ends in ';', or '}'"),
    "variable": (_TYPE, "'type discrete [ 2 ] { yes, no };' or '}'"),
    "probability": (_ROW, "'(states)', 'table' or 'default', then numbers and ';', or '}'"),
}


class Statement(NamedTuple):
    """`head` is a keyword, a property's name or a row's "(". A type's body is like `2 ] { y, n`."""

    head: str
    body: str
    offset: int


def blocks(text: Text) -> Iterator[tuple[Statement, list[Statement]]]:
    """The heading of each block, and the statements in its braces."""
    content, offset = text.content, 0
    while heading := _HEAD.match(content, offset):
        pattern, expected = _STATEMENTS[heading[1].lower()]
        statements, offset = [], heading.end()
        while found := pattern.match(content, offset):
            statements.append(_statement(found))
            offset = found.end()
        if not (close := _CLOSE.match(content, offset)):
            raise _unreadable(text, offset, expected)
        offset = close.end()
        if pattern is _TYPE:
            ours = _OURS.finditer(content, heading.end(), offset)
            statements += [Statement(each[1], each[2], each.start()) for each in ours]
        yield _statement(heading), statements
    if not _NOTHING.fullmatch(content, offset):
        raise _unreadable(text, offset, "'network', 'variable' or 'probability', then '{'")


def _statement(found: re.Match[str]) -> Statement:
    head, body = found.groups()
    if "/" in body:
        body = _UNCOMMENTED.sub(lambda each: each[1] or " ", body)
    return Statement(head.lower(), body.strip(), found.start(1))


def _unreadable(text: Text, offset: int, expected: str) -> InputError:
    offset = next(_NOTHING.finditer(text.content, offset)).end()
    line = text.content[offset : offset + 40].partition("\n")[0]
    problem = f"cannot read {line!r}" if line else "the file ends inside a block"
    return InputError(problem, f"expected {expected}", text.place(offset))


def names(listed: str, spaces_separate: bool = False) -> list[str]:
    """The names in a list. Commas and `|` separate them; some tools use spaces alone.

    An interval such as `(0,40]` keeps its comma.

    >>> names('very low, "a, b"'), names("yes no", spaces_separate=True)
    (['very low', 'a, b'], ['yes', 'no'])
    """
    if not spaces_separate and not _NEEDS_CARE.search(listed):
        return listed.replace(",", " ").split()
    groups: list[list[str]] = [[]]
    for word in _WORD.findall(listed):
        if word in ",|" or spaces_separate:
            groups.append([])
        if word not in ",|":
            groups[-1].append(re.sub(r'\\(["\\])', r"\1", word[1:-1]) if word[0] == '"' else word)
    return [" ".join(group) for group in groups if group]


@lru_cache(maxsize=1024)
def quoted(name: str) -> str:
    """A name as a file holds it.

    >>> print(quoted("Asy/Patch"), quoted("very low"))
    Asy/Patch "very low"
    """
    return name if _PLAIN.fullmatch(name) else '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'
