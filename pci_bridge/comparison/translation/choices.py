"""What a user may decide about a translation."""

from math import inf

from attrs import evolve, fields, frozen

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Corpus

WORLDS = 20_000
MEET = "--occasions N lets causes meet"
FOR_TABLES = ("target", "ignore", "bins", "weights")
FOR_PATTERNS = ("occasions", "unordered", "cases")
FOR_WORLDS = ("worlds", "seed")


@frozen(kw_only=True)
class Choices:
    target: str | None = None
    """A table's class column."""
    ignore: tuple[str, ...] = ()
    """Columns of a table to leave out."""
    bins: int | None = None
    """How many bins a table's numeric column is cut into, unless the data is to decide."""
    parent_joints: bool = False
    """Whether a network's conditionals include the joint distribution of each set of parents."""
    worlds: int = WORLDS
    """The most worlds of a network that are listed, and the size of the sample used for more."""
    seed: int = 0
    memory_gb: float = MEMORY_GB
    weights: str | None = None
    """The column that weighs a table's rows."""
    occasions: float | None = None
    """How many occasions a pattern file counted, if its causes start independently."""
    unordered: bool = False
    cases: bool = False

    def __attrs_post_init__(self) -> None:
        if self.worlds < 1 or self.seed < 0:
            raise InputError("worlds must be positive, and the seed not negative", "correct them")
        if self.occasions is not None and not 0 < self.occasions < inf:
            raise InputError(f"there cannot be {self.occasions:g} occasions", "give a count")

    def applied_to(self, corpus: Corpus) -> Corpus:
        """The corpus with these choices as its directives."""
        own = corpus.directives
        made = {n: v for n in FOR_PATTERNS if (v := getattr(self, n)) and v != own.get(n)}
        return evolve(corpus, **made) if made else corpus

    def allow(self, subject: str, *names: str) -> None:
        """Refuse any other choice that was made, as it would have no effect on `subject`."""
        for each in fields(Choices):
            made = getattr(self, each.name) != each.default
            if made and each.name not in (*names, "memory_gb"):
                option = "--" + each.name.replace("_", "-")
                raise InputError(f"{option} has no effect on {subject}", "leave it out")
