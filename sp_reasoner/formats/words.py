"""Word lists: one entry a line, with an optional count."""

import re

from sp_reasoner.base.errors import InputError, Place, TooLarge
from sp_reasoner.base.text import Text
from sp_reasoner.formats.numbers import FREQUENCY_HINT, read_frequency
from sp_reasoner.wordlist import Unit, WordList

_COUNT_LIKE = re.compile(r"\(?[-+]?\.?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?\)?")
_DELIMITED = re.compile(r'^("?)(.*?\S)\1\s*[,;]\s*([-+]?[0-9][0-9.eE+-]*)$')
_COLUMNS = re.compile(r"[^\t]+\t[0-9]+\t[^\t0-9]+")
_HEADER = re.compile(
    r'\s*"?\w+"?[\s,;]+"?(?:counts?|freq|frequency|occurrences)"?\s*', re.IGNORECASE
)
_COMMENTS = "//", "# ", "#\t", "##"


def parse_words(text: Text, unit: Unit | None = None) -> WordList:
    r"""The entries of a word list. `unit` says whether their symbols are letters or tokens.

    >>> parse_words(Text("// pets\ncat 1,200\ndog\nO'Brien\t3\ncat")).counts
    {'cat': 1201, 'dog': 1, "O'Brien": 3}
    """
    rows = text.content.split("\n")
    lines = [line for line in map(str.strip, rows) if line and not line.startswith(_COMMENTS)]

    def place(line: str, offset: int = 0) -> Place:
        at = list(map(str.strip, rows)).index(line)
        return Place(text.source, at + 1, rows[at].index(line) + offset + 1)

    if not lines:
        raise InputError("there are no words", "write one a line", Place(text.source))
    if len(lines) > 1 and _has_header(lines):
        del lines[0]
    if all(map(_starts_with_count, lines)):
        hint = "put each count after its word; if the numbers belong to the entries, add a count"
        raise InputError("every line starts with a number", hint, place(lines[0]))
    if len(lines) > 1 and all(map(_COLUMNS.fullmatch, lines)):
        hint = "keep only two columns: the word, then its count"
        raise InputError("every line has a further column after its count", hint, place(lines[0]))
    counts: dict[str, float] = {}
    delimited = all(map(_is_delimited, lines))
    for line in lines:
        fields = _DELIMITED.split(line)[2:4] if delimited else line.rsplit(None, 1)
        word, written = line, fields[-1]
        count: float | None = 1
        if len(fields) == 2 and (written.isdecimal() or _COUNT_LIKE.fullmatch(written)):
            word, count = fields[0], read_frequency(written.strip("()"))
        if count is None:
            where = place(line, line.rindex(written))
            raise InputError(f"{written!r} is not a count", FREQUENCY_HINT, where)
        counts[word] = counts.get(word, 0) + count
    try:
        return WordList(counts) if unit is None else WordList(counts, unit)
    except TooLarge as error:
        raise TooLarge(error.problem, error.hint, place(max(lines, key=len))) from None


def _has_header(lines: list[str]) -> bool:
    """`word count` is a header, and so is any `term,n` above lines such as `cat,12`."""
    if _HEADER.fullmatch(lines[0]):
        return True
    titles = re.search("[,;]", lines[0]) and not _is_delimited(lines[0])
    return bool(titles) and all(map(_is_delimited, lines[1:]))


def _starts_with_count(line: str) -> bool:
    fields = re.split(r"[\s,;]+", line)
    return len(fields) == 2 and fields[0].isdecimal() and not _COUNT_LIKE.fullmatch(fields[1])


def _is_delimited(line: str) -> bool:
    """`cat,12` is, but neither `cat 1,200` nor `1,200` is."""
    found = _DELIMITED.fullmatch(line)
    return found is not None and not _COUNT_LIKE.fullmatch(found[2].split()[-1])
