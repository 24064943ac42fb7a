"""The names and signs of a knowledge base, and the way to step through them."""

import json
import re
from collections.abc import Callable, Container
from itertools import islice
from typing import TypeVar

from pci_bridge.logic.formulas import PLAIN_NAME
from sp_reasoner.base.errors import InputError, Place, TooLarge
from sp_reasoner.base.text import Text

MAX_TOKENS = 10_000_000
END = ""

T = TypeVar("T")

_QUOTED = r""" "[^"\\\n]*(?:\\.[^"\\\n]*)*"? | '[^'\n]*'? | “[^”\n]*”? | ‘[^’\n]*’? """
_CLOSING_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_TOKEN = re.compile(
    rf"""[\s\u200b]* (?: (?:[#%]|//) .* [\s\u200b]* )*
    ( (?P<plain>{PLAIN_NAME}) | \[[^\[\]()]*\] | <[-=]> | [-=]> | [=!]= | && | \|\| | \^\^
    | {_QUOTED} | . | \Z )""",
    re.VERBOSE,
)


class Tokens:
    """A cursor. `next` is the token to come, and an error is about the one last taken."""

    def __init__(self, text: Text) -> None:
        _require_few_tokens(text)
        self.text = text
        self._matches = _TOKEN.finditer(text.content)
        self._last = self._coming = next(self._matches)
        self.next: str = self._coming[1]
        self._line, self._line_start, self._counted = 1, 0, 0

    @property
    def offset(self) -> int:
        """Where the token last taken starts."""
        return self._last.start(1)

    @property
    def end(self) -> int:
        """Where the token last taken ends."""
        return self._last.end()

    @property
    def after_next(self) -> str:
        return next(_TOKEN.finditer(self.text.content, self._coming.end()))[1]

    def place(self) -> Place:
        """The line and column of `offset`. Counting goes on from the last call."""
        content, offset = self.text.content, self.offset
        if lines := content.count("\n", self._counted, offset):
            self._line += lines
            self._line_start = content.rindex("\n", self._counted, offset) + 1
        self._counted = offset
        return Place(self.text.source, self._line, offset - self._line_start + 1)

    def take(self) -> str:
        token, self._last = self.next, self._coming
        self._coming = next(self._matches, self._last)
        self.next = self._coming[1]
        return token

    def skip(self, signs: Container[str]) -> bool:
        """Take the next token if it is one of these."""
        found = self.next in signs
        if found:
            self.take()
        return found

    def expect(self, sign: str, hint: str = "") -> None:
        if self.next != sign:
            raise self.unexpected(hint or f"expected {sign!r}")
        self.take()

    @property
    def at_name(self) -> bool:
        return self._coming["plain"] is not None or self.next[:1] in _CLOSING_QUOTES

    def name(self, wanted: str = "a name") -> str:
        """The name that the next token spells."""
        if self._coming["plain"]:
            return self.take()
        if not self.at_name:
            hint = f"expected {wanted}"
            if self.next not in "|,)}":
                hint += '; a name with other signs than letters and digits goes in quotes, as "<5"'
            raise self.unexpected(hint)
        return _unquoted(self.take())

    def located_name(self) -> tuple[str, int]:
        """A name and its offset, for a check that has to wait."""
        return self.name(), self.offset

    def listed(self, item: Callable[[], T], closing: str) -> list[T]:
        """Items between commas, up to a closing bracket."""
        items = []
        while not self.skip((closing,)):
            items.append(item())
            if self.next != closing:
                self.expect(",", f"expected ',' or {closing!r}")
        return items

    def unexpected(self, hint: str) -> InputError:
        """The error of finding the next token here."""
        if self.next == END:
            return InputError("unexpected end of the text", hint, self.text.place(self._last.end()))
        place = self.text.place(self._coming.start(1))
        return InputError(f"unexpected {self.next[:40]!r}", hint, place)


def _require_few_tokens(text: Text) -> None:
    if len(text.content) > MAX_TOKENS:
        for extra in islice(_TOKEN.finditer(text.content), MAX_TOKENS + 1, None):
            problem = f"too large: there are over {MAX_TOKENS:,} names and signs"
            raise TooLarge(problem, "split the file", text.place(extra.start(1)))


def _unquoted(token: str) -> str:
    """Straight double quotes hold a JSON string, and other quotes plain text."""
    closing = _CLOSING_QUOTES[token[0]]
    if not token[1:].endswith(closing):
        raise InputError("this quote is not closed", f"end the name with {closing} on its line")
    if closing != '"':
        return token[1:-1]
    try:
        return str(json.loads(token, strict=False).encode().decode())  # refuses lone surrogates
    except ValueError:
        raise InputError(f"bad escape in the name {token}", r"write a backslash as \\") from None
