"""Raw data: lines of letters, or of tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from math import lgamma, log, log2
from typing import TypeAlias

from attrs import frozen

from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.base.text import Text, tidy
from sp_reasoner.base.wording import counted
from sp_reasoner.wordlist import Unit, check_unit

Lines: TypeAlias = Iterable[str | Sequence[str]]
"""Each line is a string, or its tokens."""


@frozen(eq=False)
class Sequences:
    """The lines that hold symbols, and the number that each had in its source."""

    lines: list[Sequence[str]]
    numbers: list[int]
    unit: Unit
    source: str

    @cached_property
    def alphabet(self) -> dict[str, int]:
        """Each symbol with its count, commonest first."""
        return dict(Counter(chain.from_iterable(self.lines)).most_common())

    @cached_property
    def size(self) -> int:
        """The number of symbols."""
        return sum(map(len, self.lines))

    @property
    def raw_bits(self) -> float:
        """The cost of every symbol and every end of a line, if all are equally likely."""
        return (self.size + len(self.lines)) * log2(len(self.alphabet) + 1)

    @property
    def unordered_bits(self) -> float:
        """Their cost if each is as likely as its count so far, plus one, whatever came before."""
        counts = len(self.lines), *self.alphabet.values()
        orders = lgamma(sum(counts) + len(counts)) - sum(lgamma(n + 1) for n in counts)
        return (orders - lgamma(len(counts))) / log(2)

    def __str__(self) -> str:
        lines = counted(len(self.lines), "line")
        return f"{lines} of {self.unit}: {self.size:,} in all, {len(self.alphabet):,} distinct"


def parse_sequences(text: Text, unit: Unit | None = None) -> Sequences:
    r"""One sequence a line. Blank lines are skipped, and so are those that start with `// `.

    Unless `unit` says which, the symbols are tokens if lines with a space in them make up half of
    the text. Otherwise they are letters, and spaces are dropped.

    >>> parse_sequences(Text("// a log\nopen read close\n\nping")).lines
    [['open', 'read', 'close'], ['ping']]
    >>> parse_sequences(Text("johnruns\nmarywalks\nI ran")).lines
    ['johnruns', 'marywalks', 'Iran']
    """
    rows = text.content.split("\n")
    tokens = [[] if row.startswith("// ") else row.split() for row in rows]
    return _sequences(tokens, unit, text.source)


def as_sequences(lines: Lines, unit: Unit | None = None) -> Sequences:
    """Strings are divided as the lines of a file are. Lists are tokens, and hold no spaces."""
    tokens: list[list[str]] = []
    for line in lines:
        if not isinstance(line, str):
            unit, given = unit or "tokens", list(line)
            if bad := [
                each for each in given if not isinstance(each, str) or len(each.split()) != 1
            ]:
                hint = "give strings without spaces, such as 'log_in'"
                raise InputError(
                    f"{bad[0]!r} is not a token", hint, Place("<lines>", len(tokens) + 1)
                )
            line = " ".join(given)
        tokens.append(tidy(line).split())
    return _sequences(tokens, unit, "<lines>")


def _sequences(rows: list[list[str]], unit: Unit | None, source: str) -> Sequences:
    numbers = [number for number, row in enumerate(rows, 1) if row]
    if not numbers:
        raise InputError(
            "there is nothing to learn from", "write a sequence on each line", Place(source)
        )
    if unit is not None:
        check_unit(unit)
    rows = list(filter(None, rows))
    letters = ["".join(row) for row in rows]
    spaced = sum([len(line) for line, row in zip(letters, rows, strict=True) if len(row) > 1])
    unit = unit or ("tokens" if 2 * spaced >= sum(map(len, letters)) else "letters")
    return Sequences([*rows] if unit == "tokens" else [*letters], numbers, unit, source)
