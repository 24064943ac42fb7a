"""Where to cut a column of numbers: into equal shares, or where a class changes.

Both work on the column's distinct values, in order. Cut i lies between the values i - 1 and i.
"""

from itertools import pairwise
from math import floor, log2, log10

import numpy as np

from pci_bridge.factors.arrays import Floats, n_log_n


def around_common_values(weights: Floats, bins: int) -> set[int]:
    """The cuts on both sides of each value that fills a bin alone, and is twice the average.

    >>> around_common_values(np.array([90, 2, 2, 2, 2, 2]), bins=5)
    {1}
    """
    common = np.flatnonzero(weights >= max(weights.sum() / bins, 2 * weights.mean())).tolist()
    return {at + side for at in common for side in (0, 1)} - {0, len(weights)}


def equal_frequency(weights: Floats, bins: int) -> set[int]:
    """Common values have bins of their own, and the runs between them share the other bins.

    >>> sorted(equal_frequency(np.array([90, 2, 2, 2, 2, 2, 2]), bins=4))
    [1, 3, 5]
    """
    bins = min(bins, len(weights))
    cuts = around_common_values(weights, bins)
    runs = list(pairwise([0, *sorted(cuts), len(weights)]))
    shares = {run: 1 for run in runs if run[1] - run[0] > 1}
    mass = {(low, high): weights[low:high].sum() for low, high in shares}
    for _ in range(bins - len(runs) if shares else 0):
        shares[max(shares, key=lambda run: mass[run] / shares[run])] += 1
    for (low, high), count in shares.items():
        below = weights[low : high - 1].cumsum() / mass[low, high]
        cuts |= {low + 1 + int(np.abs(below - at / count).argmin()) for at in range(1, count)}
    return cuts


def shortest_description(counts: Floats, patience: int = 2) -> tuple[float, set[int]]:
    """The bits saved in sending the classes, and the cuts, from counts as (values, classes).

    The best cut of a run S into A and B saves (Fayyad and Irani's criterion)

        |S| H(S) − |A| H(A) − |B| H(B) − log₂ places − log₂(3^k − 2) + k H(S) − k_A H(A) − k_B H(B)

    where H is the classes' entropy and k their number. A cut that loses is kept if the next ones
    win it back, as at the two ends of a band; `patience` losses in a row end the search.

    >>> shortest_description(np.array([[9, 0], [8, 1], [0, 9], [1, 8]]))[1]
    {2}
    """
    total = counts.sum(axis=0)
    if len(counts) < 2 or (classes := int(np.count_nonzero(total))) < 2:
        return 0.0, set()
    below = counts[:-1].cumsum(axis=0)
    at = int((_bits(below) + _bits(total - below)).round(9).argmin())
    parts = np.array([total, below[at], total - below[at]])
    bits = _bits(parts) * (1 + np.count_nonzero(parts, axis=1) / parts.sum(axis=1))
    saved = float(bits[0] - bits[1] - bits[2]) - log2(len(below)) - log2(3**classes - 2)
    patience, cuts = 2 if saved > 0 else patience - 1, {at + 1}
    for start, part in [(0, counts[: at + 1]), (at + 1, counts[at + 1 :])] if patience else []:
        more, inner = shortest_description(part, patience)
        saved, cuts = saved + more, cuts | {start + each for each in inner}
    return (saved, cuts) if saved > 0 else (0.0, set())


def _bits(counts: Floats) -> Floats:
    """n H for each row of counts: n log n − Σ n_c log n_c."""
    return np.asarray(n_log_n(counts.sum(axis=1)) - n_log_n(counts).sum(axis=1))


def roundest(low: float, high: float) -> float:
    """The number with fewest digits above `low` and up to `high`, as near their middle as can be.

    >>> roundest(41, 42), roundest(2050, 8000), roundest(0.118, 0.131)
    (42.0, 5000.0, 0.12)
    """
    middle, first = low / 2 + high / 2, -floor(log10(max(abs(low), abs(high))))
    for digits in range(first, first + 15):
        for near in (round(middle, digits), round(high, digits)):
            if low < near <= high:
                return float(near) + 0.0
    return high
