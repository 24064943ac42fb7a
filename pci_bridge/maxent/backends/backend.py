"""What the fitter needs from a way of summing over worlds.

A world ω is seen only through its *counts* N(ω), of shape (2, rows): for each conditional
(B|A), how many admissible instances it verifies (AB) and how many it falsifies (A¬B).
*Weights* of the same shape give it the score w·N(ω), and P(ω) = exp(w·N(ω)) / Z.

A backend starts without the worlds that its conditionals of probability 0 or 1 forbid. It makes
no other use of probabilities, so a row may be a query.
"""

from collections import Counter
from collections.abc import Sequence
from math import log, prod
from typing import Literal, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.knowledge import Conditional, Query
from pci_bridge.logic.signature import Signature

Method: TypeAlias = Literal["junction-tree", "lifted", "sampling"]


class Distribution(Protocol):
    """The distribution that some weights give. All but `log_z` may be computed on demand."""

    @property
    def log_z(self) -> float:
        """log Σ exp(w·N(ω)) over all declared ground atoms; -inf if no world is left."""

    @property
    def log_counts(self) -> Floats:
        """log E[N], as (2, rows); -inf exactly where no world has such an instance."""

    def slopes(self, directions: Floats) -> Floats:
        """d log E[N] = Cov[N, v·N] / E[N] for each change v of the weights; 0 where E[N] = 0.

        Both the directions and the slopes are (k, 2, rows).
        """

    def log_odds(self, query: Query) -> tuple[float, float]:
        """log P(AB) and log P(A¬B) of a ground query (B|A); -inf exactly where impossible."""


class Backend(Protocol):
    """A set of possible worlds, and the rows that are counted in them."""

    @property
    def method(self) -> Method: ...

    @property
    def cost(self) -> float:
        """About how many array entries one pass visits."""

    def weigh(self, weights: Floats) -> Distribution:
        """The distribution for finite weights."""

    def heaviest(self, weights: Floats) -> NDArray[np.int64]:
        """The counts N(ω) of a possible world with the highest score."""

    def face(self, weights: Floats) -> Self:
        """Where the highest score is 0, keep only the worlds within rounding error of it."""


def forbidden_counts(rows: Sequence[Query]) -> NDArray[np.bool_]:
    """As (2, rows): probability 0 forbids verifying a row, and 1 forbids falsifying it."""
    forbidden = np.zeros((2, len(rows)), bool)
    for at, row in enumerate(rows):
        if isinstance(row, Conditional) and row.interval.certain:
            forbidden[row.interval.lower.numerator, at] = True
    return forbidden


def widened(weights: Floats, size: int) -> Floats:
    """The same weights, for a backend with further rows."""
    return np.pad(weights, [(0, 0)] * (weights.ndim - 1) + [(0, size - weights.shape[-1])])


def log_free_states(signature: Signature, mentioned: Counter[str]) -> float:
    """The log of the number of states of all atoms but so many `mentioned` of each predicate."""
    return sum(
        (prod(signature.sort(sort).size for sort in each.sorts) - mentioned[each.name])
        * log(each.states)
        for each in signature.predicates
    )
