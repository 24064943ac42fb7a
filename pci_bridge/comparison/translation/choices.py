"""What a user may decide about a translation."""

from attrs import fields, frozen

from pci_bridge.bayes.binning import BINS
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB

WORLDS = 20_000
FOR_TABLES = ("target", "ignore", "bins")
FOR_WORLDS = ("worlds", "seed")


@frozen
class Choices:
    target: str | None = None
    """A table's class column."""
    ignore: tuple[str, ...] = ()
    """Columns of a table to leave out."""
    bins: int = BINS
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

    def allow(self, subject: str, *names: str) -> None:
        """Refuse any other choice that was made, as it would have no effect on `subject`."""
        for each in fields(Choices):
            made = getattr(self, each.name) != each.default
            if made and each.name not in (*names, "memory_gb"):
                option = "--" + each.name.replace("_", "-")
                raise InputError(f"{option} has no effect on {subject}", "leave it out")
