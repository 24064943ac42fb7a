"""Where words probably break: after what lines end with, and before what they start with.

The ends of lines are the only breaks that are given. So a place gets the odds

    P(the symbols before it | a line ends) / P(the symbols before it)

times the like odds of the symbols after it. Their square root multiplies the weight of a word
that ends there, as lines do not end quite as words do.
"""

from typing import Any

import numpy as np

CONTEXT = 4
_PRIOR = 2
"""How many expected ends a context needs to count as much as the next shorter one."""


def break_odds(text: Any) -> Any:
    """The factor for a break after each position.

    >>> break_odds(np.array([1, 2, 0, 1, 2, 0, 1, 2, 1, 2, 0])).round(1).tolist()[6:9]
    [0.4, 2.3, 0.4]
    """
    odds = _ending_odds(text) * np.roll(_ending_odds(text[::-1])[::-1], -1)
    return np.where((text == 0) | (np.roll(text, -1) == 0), 1, odds**0.5)


def _ending_odds(text: Any) -> Any:
    """Ends seen over ends expected, at the other places that have the same symbols before them."""
    ends = np.roll(text, -1) == 0
    rate = ends[text > 0].mean()
    odds, context = np.ones(len(text)), np.zeros(len(text), np.int64)
    for back in range(CONTEXT):
        longer = context * (int(text.max()) + 1) + np.roll(text, back)
        context = np.unique(longer, return_inverse=True)[1]
        seen, places = np.bincount(context, ends)[context] - ends, np.bincount(context)[context] - 1
        odds = (seen + _PRIOR * odds) / (rate * places + _PRIOR)
    return odds
