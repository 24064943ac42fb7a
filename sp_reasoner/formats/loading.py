"""From a file, a bundled name or a string to Old."""

import re
from pathlib import Path
from typing import Literal, TypeAlias

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source, locate, not_text, read_text
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.grammar import parse_grammar
from sp_reasoner.formats.patterns import parse_patterns
from sp_reasoner.formats.sp71 import Sp71, is_sp71, parse_sp71
from sp_reasoner.formats.words import parse_words
from sp_reasoner.readings.message.occasions import occasions_of
from sp_reasoner.wordlist import WordList

Old: TypeAlias = Corpus | WordList
Format: TypeAlias = Literal[
    "patterns", "sp71", "words", "letters", "tokens", "counts", "entries", "grammar"
]
"""`letters` and `tokens` are word lists that say what their symbols are. `counts` and `entries`
are word lists that say whether a number at the end of a line is a count."""

NOT_TEXT = re.compile("[\0\udc80-\udcff]")
"""What a wrong encoding leaves in a line or an argument: NUL, or a byte that was not decoded."""

_ENDINGS: dict[str, Format] = {
    ".sp71": "sp71",
    ".words": "words",
    ".cfg": "grammar",
    ".pcfg": "grammar",
}


def load_corpus(source: Source, *, format: Format | None = None, encoding: str = "utf-8") -> Old:
    """Read a file or a bundled example. Without a `format`, its ending decides.

    >>> len(load_corpus("smoke").patterns)
    8
    """
    return parse_corpus(_read(source, encoding), format=format)


def parse_corpus(text: str | Text, *, format: Format | None = None) -> Old:
    r"""Read what a file would hold.

    >>> parse_corpus("fog smoke (2,000)\nstage smoke").total_frequency
    2001.0
    """
    text = Text(text) if isinstance(text, str) else text
    match format or _format_of(text):
        case "patterns":
            return _indexed(parse_patterns(text))
        case "sp71":
            return parse_sp71(text).corpus
        case "words" | "letters" | "tokens" | "counts" | "entries" as kind:
            return parse_words(text, kind)
        case "grammar":
            return parse_grammar(text)
    raise InputError(f"unknown format {format!r}", "choose patterns, sp71, words or grammar")


def load_with_new(
    source: Source, *, format: Format | None = None, encoding: str = "utf-8"
) -> Sp71 | None:
    """Old and New from one file, if it is of the kind that lists both: only SP71's are."""
    text = _read(source, encoding)
    return parse_sp71(text) if (format or _format_of(text)) == "sp71" else None


def load_batch(path: Source, encoding: str = "utf-8") -> list[str]:
    """The lines of a file of New. One with a bad byte keeps it, so that only that line fails."""
    text = read_text(Path(path), encoding, strict=False)
    lines = text.content.removesuffix("\n").split("\n") if text.content else []
    bad = NOT_TEXT.search(text.content)
    if bad and all(map(NOT_TEXT.search, filter(str.strip, lines))):
        raise not_text(f"no line is {encoding} text", text.place(bad.start()))
    return lines


def _indexed(corpus: Corpus) -> Corpus:
    """Classes are found by one pass over the whole file, which is part of loading it."""
    if corpus.coding != "sp61" and corpus.start is None:
        occasions_of(corpus)
    return corpus


def _read(source: Source, encoding: str) -> Text:
    return read_text(locate(source, "patterns"), encoding)


def _format_of(text: Text) -> Format:
    ending = Path(text.source).suffix.lower()
    return _ENDINGS.get(ending) or ("sp71" if is_sp71(text) else "patterns")
