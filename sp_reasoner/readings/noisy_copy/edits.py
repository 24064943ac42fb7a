"""The `message` coding where New is a noisy copy of one pattern: name it, then list the edits.

B_E = −log2(frequency / total frequency) + Σ price(edit)
"""

import unicodedata
from math import inf
from typing import TypeAlias

import numpy as np
from attrs import field, frozen
from attrs.validators import ge
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]

VOWELS = frozenset("aeiouyæøœıαεηιουωаеиіоуыэюяє")
"""The plain forms of the vowels of the Latin, Greek and Cyrillic alphabets."""


def _price(bits: float) -> float:
    return field(default=bits, converter=float, validator=ge(0))


@frozen
class EditCosts:
    """The bits that a sender pays for each edit. `inf` forbids one."""

    omission: float = _price(6)
    swap: float = _price(6)
    """Two neighbours change places."""
    doubling: float = _price(4)
    """The omission or addition of a symbol that repeats the one before it."""
    addition: float = _price(7)
    substitution: float = _price(8)
    """Like an addition, this also pays M(x), to name New's symbol."""
    variant: float = _price(3)
    """A substitution that changes only case or accents."""
    first: float = _price(4)
    """Paid as well when New and the pattern start differently."""
    vowel: float = _price(3)
    """Taken off the substitution of one vowel for another, down to a price of 0."""


def pattern_bits(frequencies: ArrayLike) -> Floats:
    """−log2(frequency / total frequency): what it takes to name each pattern.

    >>> pattern_bits([2, 1, 1])
    array([1., 2., 2.])
    """
    logs = np.log2(np.asarray(frequencies, dtype=np.float64))
    logs -= logs.max(initial=-inf)
    return np.asarray(np.log2(np.exp2(logs).sum()) - logs)


def plain_form(symbol: str) -> str:
    """A symbol without case or accents. Symbols with one plain form are variants of each other.

    >>> plain_form("Éclair")
    'eclair'
    """
    parts = unicodedata.normalize("NFKD", symbol.replace("’", "'").casefold())
    return "".join(part for part in parts if not unicodedata.combining(part)) or symbol
