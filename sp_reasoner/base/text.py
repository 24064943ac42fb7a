"""Text as every reader gets it: one line ending, one kind of space, one form of each accent."""

import unicodedata

from attrs import field, frozen

from sp_reasoner.base.errors import Place

_PLAIN = {"\r\n": "\n", "\r": "\n", "\u00a0": " ", "\u2007": " ", "\u202f": " ", "\ufeff": ""}


def tidy(text: str) -> str:
    r"""Undo what editors and keyboards vary, so that equal-looking text is equal.

    >>> tidy("\ufeffcafe\u0301\u00a0noir\r\n")
    'café noir\n'
    """
    for variant, plain in _PLAIN.items():
        text = text.replace(variant, plain)
    return unicodedata.normalize("NFC", text)


@frozen
class Text:
    """Tidied content, with the name that messages give it."""

    content: str = field(converter=tidy, repr=False)
    source: str = "<text>"

    def place(self, offset: int) -> Place:
        """The line and column of a character offset."""
        line = self.content.count("\n", 0, offset) + 1
        return Place(self.source, line, offset - self.content.rfind("\n", 0, offset))
