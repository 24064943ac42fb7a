"""What a user may decide about a translation."""

from collections.abc import Sequence

from attrs import frozen

from sp_reasoner.errors import InputError
from sp_reasoner.limits import MEMORY_GB

WORLDS = 20_000


@frozen
class Choices:
    target: str | None = None
    """A table's class column."""
    ignore: Sequence[str] = ()
    """Columns of a table to leave out."""
    bins: int = 5
    """How many bins a table's numeric column is cut into."""
    parent_joints: bool = False
    """Whether a network's conditionals include the joint distribution of each set of parents."""
    worlds: int = WORLDS
    """The most worlds of a network that are listed, and the size of the sample used for more."""
    seed: int = 0
    memory_gb: float = MEMORY_GB

    def __attrs_post_init__(self) -> None:
        if self.worlds < 1 or self.seed < 0:
            raise InputError("worlds must be positive, and the seed not negative", "correct them")
