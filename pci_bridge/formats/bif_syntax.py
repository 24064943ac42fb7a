"""The syntax of BIF: blocks of statements, and lists of names. Comments and properties go."""

import re
from collections.abc import Iterator

from attrs import define, frozen

from sp_reasoner.errors import InputError
from sp_reasoner.text import Text

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_GAP = rf"(?:\s++|{_COMMENT})*+"
_INSIDE = rf'(?:[^;{{}}"/]++|{_QUOTED}|{_COMMENT}|/(?!\*))*+'


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.DOTALL | re.IGNORECASE)


_SKIP = _pattern(rf'(?:[\s;]++|{_COMMENT}|property\b(?:(?:[^;"]|{_QUOTED})*+|[^;\n]*+);)*+')
_HEAD = _pattern(rf"(network|variable|probability)\b({_INSIDE})\{{")
_TYPE = _pattern(rf"type\b{_GAP}discrete{_GAP}\[\s*(\d{{1,9}})\s*\]{_GAP}\{{({_INSIDE})\}}")
_ROW = _pattern(rf"(table\b|default\b|\()({_INSIDE})(?:;|(?=\}}))")
_CLOSE = _pattern(r"\}")
_UNCOMMENTED = _pattern(rf"({_QUOTED})|{_COMMENT}")
_WORD = _pattern(rf'{_QUOTED}|[,|]|[^\s,|"]+')
_NEEDS_CARE = _pattern(r'["|]|[^\s,]\s+[^\s,]')
_PLAIN = _pattern(r'(?!.*/[/*])[^\s,;|"(){}\[\]]+')

_STATEMENTS = {
    "network": (_pattern("(?!)"), "a property that ends in ';', or '}'"),
    "variable": (_TYPE, "'type discrete [ 2 ] { yes, no };' or '}'"),
    "probability": (_ROW, "'(states)', 'table' or 'default', then numbers and ';', or '}'"),
}


@frozen
class Statement:
    """`head` is a keyword, the "(" of a row, or the number of states of a type."""

    head: str
    body: str
    offset: int


@define
class _Cursor:
    text: Text
    offset: int = 0

    def more(self) -> bool:
        """Move on to the next thing that means something, if there is one."""
        self.match(_SKIP)
        return self.offset < len(self.text.content)

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text.content, self.offset):
            self.offset = found.end()
        return found

    def statement(self, pattern: re.Pattern[str], expected: str) -> Statement:
        if not (found := self.match(pattern)):
            line = self.text.content[self.offset : self.offset + 40].partition("\n")[0]
            problem = f"cannot read {line!r}" if line else "the file ends inside a block"
            raise InputError(problem, f"expected {expected}", self.text.place(self.offset))
        body = found[2]
        if "/" in body:
            body = _UNCOMMENTED.sub(lambda each: each[1] or " ", body)
        return Statement(found[1].lower(), body.strip(), found.start())


def blocks(text: Text) -> Iterator[tuple[Statement, list[Statement]]]:
    """The heading of each block, and the statements in its braces."""
    cursor = _Cursor(text)
    while cursor.more():
        heading = cursor.statement(_HEAD, "'network', 'variable' or 'probability', then '{'")
        statements = []
        while not (cursor.more() and cursor.match(_CLOSE)):
            statements.append(cursor.statement(*_STATEMENTS[heading.head]))
        yield heading, statements


def names(listed: str, spaces_separate: bool = False) -> list[str]:
    """The names in a list. Commas and `|` separate them; some tools use spaces alone.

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


def quoted(name: str) -> str:
    """A name as a file holds it.

    >>> print(quoted("Asy/Patch"), quoted("very low"))
    Asy/Patch "very low"
    """
    return name if _PLAIN.fullmatch(name) else '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'
