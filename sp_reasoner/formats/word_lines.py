"""The lines of a word list, and whether a number at the end of one is its count."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.wordlist import Doubt

NUMBER = re.compile(r"\(?[-+]?\.?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?\)?")
_EITHER = "use --format counts if such numbers are counts, or --format entries if they are not"
TITLES = "name the columns in a first line, calling the entries word and their counts count"

_STRAY_COUNT = re.compile(r"[,;](?<=[^\W\d][,;])[0-9]+$", re.MULTILINE)
_ENDS_IN_SHARE = re.compile(r"\s[0-9.,]+ ?%\s*$")
_SPACED_THOUSANDS = re.compile(r" [1-9][0-9]{0,2} [0-9]{3} *$", re.MULTILINE)


class Lines(NamedTuple):
    """The lines that are neither blank nor comments, and how many lines precede each."""

    texts: list[str]
    before: list[int]
    source: str

    def place(self, line: int, part: str = "") -> Place:
        """Where one of them starts, or its last `part`."""
        column = self.texts[line].rfind(part or self.texts[line].strip()) + 1
        return Place(self.source, self.before[line] + 1, column or 1)

    def error(self, line: int, problem: str, hint: str, part: str = "") -> InputError:
        """An error at that place."""
        return InputError(problem, hint, self.place(line, part))

    def first_with(self, pattern: re.Pattern[str]) -> int | None:
        """The first that holds the pattern."""
        found = pattern.search("\n".join(self.texts))
        return found.string.count("\n", 0, found.start()) if found else None


class Columns(NamedTuple):
    """For each line below any header, its entry, and its count as it is written or else ""."""

    entries: Sequence[str]
    counts: Sequence[str]


def split_counts(lines: Sequence[str]) -> Columns:
    """Takes a number after a space or a tab, at the end of a line, for its count."""
    entries, counts = [], []
    for line in map(str.strip, lines):
        fields = line.rsplit(None, 1)
        is_counted = len(fields) == 2 and (fields[1].isdecimal() or NUMBER.fullmatch(fields[1]))
        entries.append(fields[0] if is_counted else line)
        counts.append(fields[1] if is_counted else "")
    return Columns(entries, counts)


def leading_counts(lines: Lines, is_settled: bool) -> Columns | None:
    """The columns of a list in which each line starts with a number, as `uniq -c` writes it."""
    if len(lines.texts) < 2 or not all(map(_starts_with_number, lines.texts)):
        return None
    counts, entries = zip(*(line.strip().split(None, 1) for line in lines.texts), strict=True)
    if is_settled and all(split_counts(lines.texts).counts):
        return None
    return counts_first(lines, Columns(entries, counts), is_settled)


def counts_first(lines: Lines, columns: Columns, is_settled: bool) -> Columns:
    """Numbers before single words are counts if they are padded or fall, as ranks do not."""
    if is_settled:
        return columns
    if all(map(str.isdecimal, columns.counts)) and not any(" " in each for each in columns.entries):
        sizes = [(len(count), count) for count in columns.counts]
        is_padded = any(line[0] == " " for line in lines.texts)
        if sizes == sorted(sizes, reverse=True) or (is_padded and not are_ranks(columns.counts)):
            return columns
    raise lines.error(0, "every line starts with a number", _EITHER)


def are_ranks(numbers: Sequence[str], fewest: int = 2) -> bool:
    """Whether they run 1, 2, 3 or 0, 1, 2."""
    first = int(numbers[0] != "0")
    return len(numbers) >= fewest and all(n == str(at) for at, n in enumerate(numbers, first))


def doubt_counts(lines: Lines, columns: Columns, in_tokens: bool) -> Doubt | None:
    """What to say of `split_counts`, unless it is sure. Refuses if another reading is as likely."""
    _refuse_other_columns(lines, columns, in_tokens)
    numbered = list(compress(range(len(lines.texts)), columns.counts))
    written = "".join(columns.counts)
    if not numbered or "(" in written or all("\t" in lines.texts[at] for at in numbered):
        return None
    entry, count = columns.entries[numbered[0]], columns.counts[numbered[0]]
    are_few = 2 * len(numbered) < len(lines.texts) and "," not in written
    if are_few or _are_versions(list(compress(*columns))):
        problem = f"'{entry} {count}' may be {entry!r} with the count {count}, or one whole entry"
        raise lines.error(numbered[0], problem, _EITHER)
    doubt = doubt_about(f"{entry} {count}", always=len(numbered) < len(lines.texts))
    return None if "," in written else doubt


def doubt_about(line: str, always: bool) -> Doubt:
    """Names both readings of a line."""
    note = f"'{line}' was read as an entry and its count. If such numbers are part of "
    note += "the entries, use --format entries; --format counts confirms this reading."
    return Doubt(note, always)


def _refuse_other_columns(lines: Lines, columns: Columns, in_tokens: bool) -> None:
    texts = lines.texts
    if len(texts) > 1 and all(map(_ENDS_IN_SHARE.search, texts)):
        hint = "delete the % signs if they are counts, or else use --format entries"
        raise lines.error(0, "every line ends in a percentage", hint)
    if len(texts) > 1 and not in_tokens and all(map(_has_inner_number, texts)):
        problem = "every line has a further column after a number"
        raise lines.error(0, problem, f"{TITLES}; or {_EITHER}")
    if (at := lines.first_with(_STRAY_COUNT)) is not None:
        hint = "give every line the same columns, or use --format entries to keep the lines whole"
        raise lines.error(at, f"{texts[at].strip()!r} may hold a count, or be one entry", hint)
    are_small = all(len(count) < 4 for count in columns.counts)
    if are_small and (at := lines.first_with(_SPACED_THOUSANDS)) is not None:
        problem = f"the count of {texts[at].strip()!r} may be its last number, or its last two"
        raise lines.error(at, problem, "write thousands with no space, or use --format counts")


def _starts_with_number(line: str) -> bool:
    first, *rest = line.split()
    return bool(NUMBER.fullmatch(first)) and not all(map(NUMBER.fullmatch, rest))


def _has_inner_number(line: str) -> bool:
    return any(map(NUMBER.fullmatch, line.split()[1:-1]))


def _are_versions(stems: list[str]) -> bool:
    """Whether half of them recur, as in Windows 10 and Windows 11."""
    if 4 * len(set(stems)) > 3 * len(stems):  # too many differ, which is quick to see
        return False
    return 2 * sum(times for times in Counter(stems).values() if times > 1) >= len(stems)
