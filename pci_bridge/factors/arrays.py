"""The array types of the engines, and the index arithmetic of C-ordered tables."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Scope: TypeAlias = tuple[int, ...]
"""Distinct variables, in the order of a table's axes."""


def projection(cardinalities: Sequence[int], variables: Scope, onto: Scope) -> Ints:
    """For each entry of a table over `variables`, the entry over `onto` that agrees with it.

    >>> projection([2, 3], (0, 1), onto=(1,)).tolist()
    [0, 1, 2, 0, 1, 2]
    """
    strides, stride = {}, 1
    for variable in reversed(onto):
        strides[variable] = stride
        stride *= cardinalities[variable]
    axes = tuple([(cardinalities[each], strides.get(each, 0)) for each in variables])
    return _short_walk(axes) if prod([length for length, _ in axes]) <= 1024 else _walk(axes)


def _walk(axes: tuple[tuple[int, int], ...]) -> Ints:
    """The offsets visited by nested loops, each given as (length, stride)."""
    offsets = np.zeros(1, np.intp)
    for length, stride in reversed(axes):
        offsets = np.add.outer(np.arange(length) * stride, offsets).ravel()
    offsets.flags.writeable = False
    return offsets


_short_walk = lru_cache(maxsize=1024)(_walk)  # a long chain repeats a few shapes


def log(values: Floats) -> Floats:
    """The natural logarithm, where log 0 = -inf is an ordinary value."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def n_log_n(counts: ArrayLike) -> Floats:
    """n log₂ n, where 0 log 0 = 0. Entropies and informations are sums of these."""
    counts = np.asarray(counts)
    return np.asarray(counts * np.log2(np.where(counts > 0, counts, 1)))
