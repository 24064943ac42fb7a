"""An alignment with what it saves and what it costs, under any reading."""

from collections.abc import Mapping
from math import exp2
from typing import Any

from attrs import field, frozen

from sp_reasoner.alignment import Alignment


@frozen(weakref_slot=False)
class Scored:
    """An alignment with B_N and B_E. `details` holds what its search adds: edits, or a tree."""

    alignment: Alignment
    new_bits: float
    code_bits: float
    details: Mapping[str, Any] = field(factory=dict, hash=False)

    @property
    def cd(self) -> float:
        """CD = B_N − B_E: what encoding New through Old saves (Wolff 1999, §3.3)."""
        return self.new_bits - self.code_bits

    @property
    def absolute(self) -> float:
        """The absolute probability, 2^−B_E (§4.1)."""
        return exp2(-self.code_bits)

    def rank(self) -> tuple[float, int, list[int]]:
        """Sorts best first: by CD, then by covering more of New, then by covering it earlier."""
        covered = sorted([position for position, _ in self.alignment.hits])
        return -round(self.cd, 9), -len(covered), covered
