"""Words of which New may be a noisy copy. Each becomes an alignment only when it is read."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, overload

from attrs import frozen

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.corpus import New, Pattern
from sp_reasoner.readings.scoring import Scored

MATCH, SUBSTITUTE, OMIT, ADD, SWAP, END = b"=~-+x "
"""The steps of an edit script. A variant is a `MATCH` with a price."""


class Candidate(NamedTuple):
    """A word, with B_E and the script of steps that turns it into New."""

    word: str
    code_bits: float
    frequency: float
    symbols: Sequence[str]
    script: bytes

    def traced(self, new: Sequence[str]) -> tuple[list[int | None], list[str]]:
        """For each symbol of New, the position in the word that it matches; and the edits.

        >>> Candidate("cart", 30.0, 1, "cart", b"x-=+").traced("acts")
        ([None, 0, 3, None], ['swap c a', 'omit r', 'add s'])
        """
        word, at = self.symbols, 0
        if " " in word or " " in new:
            word, new = ([each.replace(" ", "␣") for each in side] for side in (word, new))
        matches: list[int | None] = []
        edits = []
        for step in self.script:
            if step == OMIT:
                edits.append(f"omit {word[at]}")
                at += 1
                continue
            seen = new[len(matches)]
            if step == MATCH and seen == word[at]:
                matches.append(at)
                at += 1
            elif step == ADD:
                edits.append(f"add {seen}")
                matches.append(None)
            elif step == SWAP:  # columns cannot cross, so only one of the two is a hit
                swapped = (word[at], new[len(matches) + 1]), (word[at + 1], seen)
                edits.append(f"swap {word[at]} {word[at + 1]}")
                edits += [f"substitute {new} for {old}" for old, new in swapped if old != new]
                matches += [None, at if swapped[0][0] == swapped[0][1] else None]
                at += 2
            else:
                edits.append(f"substitute {seen} for {word[at]}")
                matches.append(None)
                at += 1
        return matches, edits


@frozen
class Copies(Sequence[Scored]):
    """The candidates for one New, best first. Each spells out all of New, so they share B_N."""

    new: New
    new_bits: float
    candidates: Sequence[Candidate]

    @property
    def word(self) -> str | None:
        """The likeliest word, if any shares a symbol with New."""
        return self.candidates[0].word if self.candidates else None

    def __len__(self) -> int:
        return len(self.candidates)

    @overload
    def __getitem__(self, index: int) -> Scored: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Scored]: ...
    def __getitem__(self, index: int | slice) -> Scored | Sequence[Scored]:
        return self._scored[index]

    @cached_property
    def _scored(self) -> list[Scored]:
        return [self._score(each) for each in self.candidates]

    def _score(self, candidate: Candidate) -> Scored:
        matches, edits = candidate.traced(self.new.symbols)
        columns = tuple(range(len(candidate.symbols)))
        pattern = Pattern(tuple(candidate.symbols), candidate.frequency, candidate.word, columns)
        hits = tuple((at, column) for at, column in enumerate(matches) if column is not None)
        alignment = Alignment(self.new, (Row(pattern, columns),), hits)
        return Scored(alignment, self.new_bits, candidate.code_bits, {"edits": edits})
