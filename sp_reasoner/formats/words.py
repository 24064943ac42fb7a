"""Word lists: one entry a line with an optional count, or a table with a column for each."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, cast

from sp_reasoner.base.errors import InputError, Place, TooLarge
from sp_reasoner.base.text import Text
from sp_reasoner.formats.numbers import FREQUENCY_HINT, read_frequency
from sp_reasoner.wordlist import Doubt, Unit, WordList

WordFormat: TypeAlias = Literal["words", "letters", "tokens", "counts", "entries"]
"""`letters` and `tokens` name the symbols. Under `counts` a line's last number is its count, and
under `entries` each line is one whole entry."""

_Columns: TypeAlias = tuple[Sequence[str], Sequence[str]]
"""The entry of each line, and its count as it is written, or ""."""
_Refuse: TypeAlias = Callable[[int, str, str], InputError]
"""Makes an error from the number of one of the lines, a problem and a hint."""

_NUMBER = re.compile(r"\(?[-+]?\.?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?\)?")
_GROUPED = re.compile(r"(?:^|[\s(])[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?\)?$")
_STRAY_COUNT = re.compile(r"[,;](?<=[^\W\d][,;])[0-9]+$", re.MULTILINE)
_COUNT_TITLE = re.compile(r"(?i)(?:\w+[ _])?(?:counts?|freqs?|frequency|occurrences)|n")
_ENTRY_TITLE = re.compile(r"(?i)(?:word|term|token|name|phrase)s?|entry")
_DIRECTIVE = re.compile(r'//:\s*\{\s*"unit"\s*:\s*"(letters|tokens)"\s*\}')
_COMMENTS = "//", "# ", "#\t", "##"
_EITHER = "use --format counts if such numbers are counts, or --format entries if they are not"
_TITLES = "name the columns in a first line, calling the entries word and their counts count"


def parse_words(text: Text, format: WordFormat = "words") -> WordList:
    r"""The entries of a word list, with their counts.

    >>> parse_words(Text("// pets\ncat 1,200\ndog\nO'Brien\t3\ncat")).counts
    {'cat': 1201, 'dog': 1, "O'Brien": 3}
    """
    rows = text.content.split("\n")
    declared = _DIRECTIVE.fullmatch(rows[0].strip())
    is_entry = _is_written_entry if declared else _is_entry
    kept = [at for at, row in enumerate(map(str.lstrip, rows)) if is_entry(row)]
    if not kept:
        raise InputError("there are no words", "write one a line", Place(text.source))
    lines = [rows[at] for at in kept]

    def refuse(line: int, problem: str, hint: str, part: str = "") -> InputError:
        column = lines[line].rfind(part or lines[line].strip()) + 1
        return InputError(problem, hint, Place(text.source, kept[line] + 1, column or 1))

    if declared:
        (entries, written), doubt = _from_lines(lines), None
        format = format if format in ("letters", "tokens") else cast(Unit, declared[1])
    else:
        (entries, written), doubt = _columns(lines, format, refuse)
    counts: dict[str, float] = {}
    for line, (entry, number) in enumerate(zip(entries, written, strict=True), -len(entries)):
        count = read_frequency(number.strip("()")) if number else 1
        if count is None:
            hint = FREQUENCY_HINT + "; if it is part of the entry, use --format entries"
            raise refuse(line, f"{number!r} is not a count", hint, number)
        if not entry:
            raise refuse(line, "the entry is missing", "write it, or delete the line")
        counts[entry] = counts.get(entry, 0) + count
    try:
        if format in ("letters", "tokens"):
            return WordList(counts, format, doubt=doubt)
        return WordList(counts, doubt=doubt)
    except TooLarge as error:
        place = Place(text.source, rows.index(max(lines, key=len)) + 1)
        raise TooLarge(error.problem, error.hint, place) from None


def write_words(words: WordList) -> str:
    r"""A file that reads back as this list, whatever its entries look like.

    >>> write_words(WordList({"cat": 3, "#": 1}))
    '//: {"unit": "letters"}\ncat\t3\n#\t1\n'
    """
    lines = (f"{entry}\t{count}\n" for entry, count in words.counts.items())
    return f'//: {{"unit": "{words.unit}"}}\n' + "".join(lines)


def _is_written_entry(row: str) -> bool:
    return "\t" in row or _is_entry(row)


def _is_entry(row: str) -> bool:
    """Not blank, a comment, or the delimiters that a spreadsheet saves for an empty row."""
    return bool(row.strip(",;\t ")) and not row.startswith(_COMMENTS)


def _columns(
    lines: list[str], format: WordFormat, refuse: _Refuse
) -> tuple[_Columns, Doubt | None]:
    if format == "entries":
        return (list(map(str.strip, lines)), [""] * len(lines)), None
    if delimiter := _delimiter(lines):
        return _from_table(_cells(lines, delimiter, refuse), format == "counts", refuse), None
    titles = lines[0].split()
    has_header = len(lines) > 1 and len(titles) == 2 and _is_header(titles, ["", "0"])
    if len(lines) > 1 and not has_header and _is_header(titles, lines[1].split()):
        return _from_table(list(map(str.split, lines)), format == "counts", refuse), None
    entries, written = _from_lines(lines[has_header:])
    if has_header or format == "counts":
        return (entries, written), None
    return (entries, written), _doubt(lines, entries, written, refuse)


def _from_lines(lines: list[str]) -> _Columns:
    """A number after a space or a tab, at the end of a line, is its count."""
    entries, written = [], []
    for line in map(str.strip, lines):
        fields = line.rsplit(None, 1)
        is_counted = len(fields) == 2 and (fields[1].isdecimal() or _NUMBER.fullmatch(fields[1]))
        entries.append(fields[0] if is_counted else line)
        written.append(fields[1] if is_counted else "")
    return entries, written


def _doubt(
    lines: list[str], entries: Sequence[str], written: Sequence[str], refuse: _Refuse
) -> Doubt | None:
    """Whether numbers after a space may be part of the entries. Refuses if that is as likely."""
    if len(lines) > 1 and all(map(_starts_with_number, lines)):
        hint = "put each count after its word, or use --format entries to keep the lines whole"
        raise refuse(0, "every line starts with a number", hint)
    if len(lines) > 1 and all(map(_has_inner_number, lines)):
        raise refuse(
            0, "every line has a further column after a number", f"{_TITLES}; or {_EITHER}"
        )
    if stray := _STRAY_COUNT.search("\n".join(lines)):
        at = stray.string.count("\n", 0, stray.start())
        hint = "give every line the same columns, or use --format entries to keep the lines whole"
        raise refuse(at, f"{lines[at].strip()!r} may hold a count, or be one whole entry", hint)
    numbered = [at for at, number in enumerate(written) if number]
    if (
        not numbered
        or any("(" in n or "," in n for n in set(written))
        or "\t" in lines[numbered[0]]
    ):
        return None
    first = numbered[0]
    entry, number = entries[first], written[first]
    either = f"may be {entry!r} with the count {number}, or one whole entry"
    if 2 * len(numbered) < len(lines) or _are_versions([entries[at] for at in numbered]):
        raise refuse(first, f"{lines[first].strip()!r} {either}", _EITHER)
    note = f"{entry} {number} was read as {entry} with a count. If such numbers are part of the "
    note += "entries, use --format entries; --format counts confirms this reading."
    return Doubt(note, always=len(numbered) < len(lines))


def _starts_with_number(line: str) -> bool:
    first, *rest = line.split()
    return bool(_NUMBER.fullmatch(first)) and not all(map(_NUMBER.fullmatch, rest))


def _has_inner_number(line: str) -> bool:
    return any(map(_NUMBER.fullmatch, line.split()[1:-1]))


def _are_versions(stems: list[str]) -> bool:
    """Whether half of them recur, as in Windows 10 and Windows 11."""
    return 2 * sum(times for times in Counter(stems).values() if times > 1) >= len(stems)


def _delimiter(lines: list[str]) -> str | None:
    """What separates the cells of most lines. The commas of 1,200 and of Paris, Texas do not."""
    whole = "\n".join(lines)
    for mark in filter(whole.__contains__, "\t;,"):
        parted = re.compile(r"\S *\t\s*\S" if mark == "\t" else rf"{mark}(?! +[^\W\d])")
        plain = (_GROUPED.sub("", line) for line in lines) if mark == "," else lines
        if 2 * sum(1 for line in plain if parted.search(line)) > len(lines):
            return mark
    return None


def _cells(lines: list[str], delimiter: str, refuse: _Refuse) -> list[list[str]]:
    """Each line is one row. Word lists hold stray quotes, so only a whole cell's are taken off."""
    rows = []
    for at, line in enumerate(lines):
        cells = line.split(delimiter)
        if '"' in line:
            try:
                cells = next(csv.reader([line], delimiter=delimiter, strict=True))
            except csv.Error:
                if len(cells) > 2:
                    raise refuse(at, "a quote is not closed", 'write "" for a quote') from None
        rows.append([cell.strip() for cell in cells])
    return rows


def _is_header(titles: list[str], below: list[str]) -> bool:
    """Whether a cell is titled as counts are, above a number."""
    pairs = zip(titles, below, strict=False)
    return any(len(a) > 1 and _COUNT_TITLE.fullmatch(a) and _NUMBER.fullmatch(b) for a, b in pairs)


def _from_table(rows: list[list[str]], is_settled: bool, refuse: _Refuse) -> _Columns:
    """Two columns are an entry and its count. Any other table must say which is which."""
    width = max((at for row in rows for at, cell in enumerate(row, 1) if cell), default=1)
    rows = [(row + [""] * width)[:width] for row in rows] if {*map(len, rows)} != {width} else rows
    titles, columns = rows[0], list(zip(*rows[1:], strict=True))
    numeric = [at for at, column in enumerate(columns) if _is_numeric(column)]
    is_titled = not any(map(_NUMBER.fullmatch, titles)) and any(titles[1:])
    named = [at for at, title in enumerate(titles) if _ENTRY_TITLE.fullmatch(title)]
    if not (is_titled and columns and (numeric or named)):
        return _from_bare_table(rows, is_settled, refuse)
    if over := [at for at, row in enumerate(rows) if row[-1] and not titles[-1]]:
        raise refuse(over[0], "this line has more cells than the first", "put the entry in quotes")
    numeric = [at for at in numeric if at not in named[:1] and titles[at]]
    counts = [at for at, title in enumerate(titles) if _COUNT_TITLE.fullmatch(title)]
    counts = counts or numeric * is_settled
    texts = named or [at for at in range(width) if at not in numeric + counts and titles[at]]
    if len(counts) > 1 or (numeric and not counts):
        may = " or ".join(repr(titles[at]) for at in counts or numeric)
        hint = "title one column count, or delete those that hold no counts"
        raise refuse(0, f"it is not clear whether {may} holds the counts", hint)
    if not texts:
        raise refuse(0, "no column holds the entries", _TITLES)
    return columns[texts[0]], columns[counts[0]] if counts else [""] * (len(rows) - 1)


def _from_bare_table(rows: list[list[str]], is_settled: bool, refuse: _Refuse) -> _Columns:
    entries, *others = zip(*rows, strict=True)
    if len(others) > 1:
        at = next(at for at, row in enumerate(rows) if any(row[2:]))
        raise refuse(at, "this line has a third column", f"{_TITLES}; quote an entry with commas")
    if others and not is_settled and _is_numeric(entries) and not _is_numeric(others[0]):
        raise refuse(0, "every line starts with a number", _TITLES)
    return entries, others[0] if others else [""] * len(rows)


def _is_numeric(column: Sequence[str]) -> bool:
    cells = list(filter(None, column))
    return 2 * sum(1 for cell in cells if _NUMBER.fullmatch(cell)) > len(cells)
