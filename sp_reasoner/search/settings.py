"""What every search is told, besides Old and New."""

from attrs import frozen

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.readings.costs import COST_FACTOR


@frozen
class Settings:
    """`focus` holds the positions of New that define the reference set (Wolff 1999, §4.2).

    `top` is how many alignments will be listed, and changes no probability.
    """

    top: int | None = None
    beam: int | None = None
    focus: frozenset[int] | None = None
    max_rows: int | None = None
    cost_factor: float = COST_FACTOR
    memory_gb: float = MEMORY_GB

    def __attrs_post_init__(self) -> None:
        for name in "top", "beam", "max_rows":
            if (count := getattr(self, name)) is not None and not 1 <= count <= 10**9:
                raise InputError(f"{name} is {count}", "give a number from 1 to 1,000,000,000")
        if not 0 < self.cost_factor <= 10**6:
            hint = "give a number above 0, up to 1,000,000"
            raise InputError(f"the cost factor is {self.cost_factor}", hint)
