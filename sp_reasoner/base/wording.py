"""Users' names and patterns, cut and joined to fit in a sentence."""

from collections.abc import Sequence


def clipped(text: str, width: int = 120) -> str:
    """The text, cut to `width` with an ellipsis.

    >>> clipped("tobacco fire smoke", 8)
    'tobacco…'
    """
    return text if len(text) <= width else text[: width - 1] + "…"


def cited(pattern: object) -> str:
    """A pattern or its label, as a note names it."""
    return f"[{clipped(str(pattern), 50)}]"


def counted(number: int, noun: str) -> str:
    """A number with a noun whose plural takes an s.

    >>> counted(1, "line"), counted(1200, "line")
    ('1 line', '1,200 lines')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str], last: str = "and") -> str:
    """The first five names in quotes, and the number of the rest.

    >>> print(listed(["fog", "fire", "rain"], "or"))
    'fog', 'fire' or 'rain'
    """
    shown = [*map(repr, names[:5]), *[f"{len(names) - 5:,} more"] * (len(names) > 5)]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
