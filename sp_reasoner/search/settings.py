"""What every search is told, besides Old and New."""

from attrs import frozen

from sp_reasoner.coding.costs import COST_FACTOR
from sp_reasoner.coding.scoring import Coding


@frozen
class Settings:
    """`focus` holds the positions of New that define the reference set (Wolff 1999, §4.2).

    `top` is how many alignments will be listed, and changes no probability.
    """

    coding: Coding = "sp61"
    top: int | None = None
    beam: int | None = None
    focus: frozenset[int] | None = None
    max_rows: int | None = None
    cost_factor: float = COST_FACTOR
