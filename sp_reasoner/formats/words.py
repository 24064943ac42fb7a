"""Word lists: one entry a line, with an optional count."""

import re

from sp_reasoner.errors import InputError, Place
from sp_reasoner.formats.numbers import FREQUENCY_HINT, read_frequency
from sp_reasoner.text import Text
from sp_reasoner.wordlist import Unit, WordList

_COUNT_LIKE = re.compile(r"\(?[-+]?\.?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?\)?")
_DELIMITED = re.compile(r'\s*("?)(.*?\S)\1\s*[,;]\s*([-+]?[0-9][0-9.eE+-]*)\s*')
_HEADER = re.compile(r'\s*"?\w+"?[\s,;]+"?(?:counts?|freq|frequency)"?\s*', re.IGNORECASE)


def parse_words(text: Text, unit: Unit | None = None) -> WordList:
    r"""The entries of a word list. `unit` says whether their symbols are letters or tokens.

    >>> parse_words(Text("// pets\ncat 1,200\ndog\nO'Brien\t3\ncat")).counts
    {'cat': 1201, 'dog': 1, "O'Brien": 3}
    """
    numbered = enumerate(text.content.split("\n"), 1)
    lines = {at: line for at, line in numbered if line.strip()[:2] not in ("", "//")}
    if len(lines) > 1 and _HEADER.fullmatch(lines[first := min(lines)]):
        del lines[first]
    if not lines:
        raise InputError("there are no words", "write one a line", Place(text.source))
    if all(map(_starts_with_count, lines.values())):
        hint = "put each count after its word; if the numbers belong to the entries, add a count"
        raise InputError("every line starts with a number", hint, Place(text.source, min(lines)))
    if all(map(_is_delimited, lines.values())):
        lines = {at: _DELIMITED.sub(r"\2 \3", line, count=1) for at, line in lines.items()}
    counts: dict[str, float] = {}
    for number, line in lines.items():
        word, count = _entry(line)
        if count is None:
            written = line.split()[-1]
            place = Place(text.source, number, line.rindex(written) + 1)
            raise InputError(f"{written!r} is not a count", FREQUENCY_HINT, place)
        counts[word] = counts.get(word, 0) + count
    return WordList(counts) if unit is None else WordList(counts, unit)


def _entry(line: str) -> tuple[str, float | None]:
    fields = line.rsplit(None, 1)
    if len(fields) == 2 and (fields[1].isdecimal() or _COUNT_LIKE.fullmatch(fields[1])):
        return fields[0], read_frequency(fields[1].strip("()"))
    return line, 1


def _starts_with_count(line: str) -> bool:
    fields = line.split()
    return len(fields) == 2 and fields[0].isdecimal() and not _COUNT_LIKE.fullmatch(fields[1])


def _is_delimited(line: str) -> bool:
    """`cat,12` is, but neither `cat 1,200` nor `1,200` is."""
    found = _DELIMITED.fullmatch(line)
    return found is not None and not _COUNT_LIKE.fullmatch(found[2].split()[-1])
