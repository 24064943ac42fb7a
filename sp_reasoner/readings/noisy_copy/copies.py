"""The words of which each New may be a noisy copy, as columns over many News at once.

A candidate becomes an alignment only when it is read.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeAlias, TypeVar, overload

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.corpus import New, Pattern
from sp_reasoner.readings.noisy_copy.edits import Floats
from sp_reasoner.readings.scoring import Scored

Ints: TypeAlias = NDArray[np.int64]
Value = TypeVar("Value")


def owners_of(starts: Ints) -> Ints:
    """For runs that lie end to end, the number of the run at each place.

    >>> owners_of(np.array([0, 2, 2, 3]))
    array([0, 0, 2])
    """
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def starts_of(owners: Ints, runs: int) -> Ints:
    """The inverse of `owners_of`."""
    return np.append(0, np.bincount(owners, minlength=runs).cumsum())


@frozen(eq=False)
class Runs(Generic[Value]):
    """Lists that lie end to end, each item as its place in `values`.

    >>> Runs(np.array([0, 2, 3]), np.array([1, 0, 1]), "ab")[0]
    ['b', 'a']
    """

    starts: Ints
    codes: Ints
    values: Sequence[Value]

    def __getitem__(self, run: int) -> list[Value]:
        return [self.values[code] for code in self.codes[self.starts[run] : self.starts[run + 1]]]


class Candidate(NamedTuple):
    """A word, with B_E and its relative probability."""

    word: str
    code_bits: float
    relative: float


@frozen(eq=False)
class Candidates:
    """Those of New number `i` are `starts[i]:starts[i + 1]` of the later columns, best first."""

    news: Runs[str]
    new_bits: Floats
    """B_N. Each candidate spells out all of its New, so they share it."""
    starts: Ints
    words: list[str]
    frequencies: list[float]
    code_bits: Floats
    spellings: Runs[str]
    """These have the same `values` as `news`."""
    matches: Runs[int | None]
    """For each symbol of New, the position in the word that it matches. Code 0 is for none."""
    edits: Runs[str]

    @cached_property
    def owners(self) -> Ints:
        """The number of each candidate's New."""
        return owners_of(self.starts)

    @cached_property
    def relative(self) -> Floats:
        """2^−B_E over the total for the same New."""
        weights = np.exp2(self.code_bits[self.starts[self.owners]] - self.code_bits)
        return weights / np.bincount(self.owners, weights)[self.owners]


@frozen(eq=False)
class Copies(Sequence[Scored]):
    """The candidates for one New, which is number `number` of a batch."""

    new: New
    batch: Candidates
    number: int

    @property
    def candidates(self) -> list[Candidate]:
        """The reference set, best first."""
        own = slice(self._rows.start, self._rows.stop)
        figures = self.batch.code_bits[own].tolist(), self.batch.relative[own].tolist()
        return list(map(Candidate, self.batch.words[own], *figures))

    @property
    def word(self) -> str | None:
        """The likeliest word, if any shares a symbol with New."""
        return next((self.batch.words[row] for row in self._rows), None)

    @property
    def _rows(self) -> range:
        return range(self.batch.starts[self.number], self.batch.starts[self.number + 1])

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Scored: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Scored]: ...
    def __getitem__(self, index: int | slice) -> Scored | Sequence[Scored]:
        return self._scored[index]

    @cached_property
    def _scored(self) -> list[Scored]:
        return list(map(self._score, self._rows))

    def _score(self, row: int) -> Scored:
        batch, symbols = self.batch, tuple(self.batch.spellings[row])
        columns = tuple(range(len(symbols)))
        pattern = Pattern(symbols, batch.frequencies[row], batch.words[row], columns)
        hits = tuple((at, hit) for at, hit in enumerate(batch.matches[row]) if hit is not None)
        alignment = Alignment(self.new, (Row(pattern, columns),), hits)
        bits = float(batch.new_bits[self.number]), float(batch.code_bits[row])
        return Scored(alignment, *bits, {"edits": batch.edits[row]})
