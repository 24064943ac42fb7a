"""Word lists: one entry a line with an optional count, or a table with a column for each."""

import re
from typing import Literal, TypeAlias, cast

from sp_reasoner.base.errors import InputError, Place, TooLarge
from sp_reasoner.base.text import Text
from sp_reasoner.formats.numbers import FREQUENCY_HINT, read_frequency
from sp_reasoner.formats.word_lines import (
    Columns,
    Lines,
    doubt_about,
    doubt_counts,
    leading_counts,
    split_counts,
)
from sp_reasoner.formats.word_tables import table_columns
from sp_reasoner.wordlist import Doubt, Unit, WordList

WordFormat: TypeAlias = Literal["words", "letters", "tokens", "counts", "entries"]
"""`letters` and `tokens` name the symbols. Under `counts` a line's last number is its count, and
under `entries` each line is one whole entry."""

_DIRECTIVE = re.compile(r'//:\s*\{\s*"unit"\s*:\s*"(letters|tokens)"\s*\}')
_SPACED_HEADER = re.compile(r"(?i) *\w+ +(?:counts?|freq|frequency|occurrences) *")
_PAIR = re.compile(r"""\A[ \[]?\((['"])([^\\]+)\1, ([0-9]+)\)[,\]]?\Z""")
"""As Python prints the items of `most_common()`."""
_COMMENTS = "//", "# ", "#\t", "##"
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


def parse_words(text: Text, format: WordFormat = "words") -> WordList:
    r"""The entries of a word list, with their counts.

    >>> parse_words(Text("// pets\ncat 1,200\ndog\nO'Brien\t3\ncat")).counts
    {'cat': 1201, 'dog': 1, "O'Brien": 3}
    """
    rows = text.content.split("\n")
    declared = _DIRECTIVE.fullmatch(rows[0].strip())
    kept = [
        at
        for at, row in enumerate(map(str.lstrip, rows))
        # A spreadsheet saves an empty row as its delimiters.
        if (row.strip(",;\t ") and not row.startswith(_COMMENTS)) or (declared and "\t" in row)
    ]
    if not kept:
        raise InputError("there are no words", "write one a line", Place(text.source))
    lines = Lines([rows[at] for at in kept], kept, text.source)
    if declared:
        columns, doubt = split_counts(lines.texts), None
        format = format if format in ("letters", "tokens") else cast(Unit, declared[1])
    else:
        columns, doubt = _columns(lines, format)
        _check_points(lines, columns)
    counts = _counts(lines, columns)
    if not declared and _ends_in_total(counts):
        counts.popitem()
    try:
        if format in ("letters", "tokens"):
            return WordList(counts, format, doubt=doubt)
        return WordList(counts, doubt=doubt)
    except TooLarge as error:
        longest = lines.texts.index(max(lines.texts, key=len))
        raise TooLarge(error.problem, error.hint, lines.place(longest)) from None


def write_words(words: WordList) -> str:
    r"""A file that reads back as this list, whatever its entries look like.

    >>> write_words(WordList({"cat": 3, "#": 1}))
    '//: {"unit": "letters"}\ncat\t3\n#\t1\n'
    """
    lines = (f"{entry}\t{count}\n" for entry, count in words.counts.items())
    return f'//: {{"unit": "{words.unit}"}}\n' + "".join(lines)


def _columns(lines: Lines, format: WordFormat) -> tuple[Columns, Doubt | None]:
    texts, is_settled = lines.texts, format == "counts"
    if format == "entries":
        return Columns(list(map(str.strip, texts)), [""] * len(texts)), None
    if all(map(_PAIR.fullmatch, texts)):
        return split_counts([_PAIR.sub(r"\2 \3", each) for each in texts]), None
    if len(texts) > 1 and _SPACED_HEADER.fullmatch(texts[0]):  # the entries may hold spaces
        return split_counts(texts[1:]), None
    if table := table_columns(lines, is_settled):
        return table, None
    if leading := leading_counts(lines, is_settled):
        is_sure = is_settled or any(each[0] == " " for each in texts)
        return leading, None if is_sure else doubt_about(texts[0], always=True)
    columns = split_counts(texts)
    return columns, None if is_settled else doubt_counts(lines, columns, format == "tokens")


def _check_points(lines: Lines, columns: Columns) -> None:
    """Among whole numbers below a thousand, 1.200 is more likely 1200 than 1.2."""
    if "." in "".join(written := columns.counts):
        others = [each for each in written if not (each.isdecimal() and len(each) < 4) and each]
        if all(map(_THOUSANDS.fullmatch, others)):
            number = others[0]
            problem = f"{number} may be {number.replace('.', '')} or {float(number):g}"
            hint = "write thousands with no point, or one decimal with a further digit"
            raise lines.error(written.index(number) - len(written), problem, hint, number)


def _counts(lines: Lines, columns: Columns) -> dict[str, float]:
    counts: dict[str, float] = {}
    for line, (entry, number) in enumerate(zip(*columns, strict=True), -len(columns.entries)):
        count = read_frequency(number.strip("()")) if number else 1
        if count is None:
            hint = FREQUENCY_HINT + "; if it is part of the entry, use --format entries"
            raise lines.error(line, f"{number!r} is not a count", hint, number)
        if not entry:
            raise lines.error(line, "the entry is missing", "write it, or delete the line")
        counts[entry] = counts.get(entry, 0) + count
    return counts


def _ends_in_total(counts: dict[str, float]) -> bool:
    """Whether the last line is the sum of the others, as a spreadsheet adds it."""
    last, count = next(reversed(counts.items()))
    is_named = last.lower().rstrip(":") in ("total", "sum", "grand total")
    return is_named and len(counts) > 2 and 2 * count == sum(counts.values())
