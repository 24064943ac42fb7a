"""Frequencies as people write them."""

import re
from math import inf

_NUMBER = re.compile(r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]*)(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?")
_WHOLE_DIGITS = 300

FREQUENCY_HINT = "write a number above 0, such as 300, 15,000 or 0.25"


def read_frequency(written: str) -> float | None:
    """A number above 0, or None. Whole numbers stay exact.

    >>> [read_frequency(each) for each in ("15,000", "1e-3", "5,00", "0")]
    [15000, 0.001, None, None]
    """
    if written.isdecimal() and len(written) <= _WHOLE_DIGITS:
        return int(written) or None
    if not _NUMBER.fullmatch(written):
        return None
    digits = written.replace(",", "")
    try:
        value = float(digits)
    except ValueError:
        return None
    if not 0 < value < inf:
        return None
    return int(value) if digits.isdecimal() else value
