"""The errors of both packages. Each gives a place, the culprit and a next step."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import ClassVar

from attrs import frozen


@frozen
class Place:
    """A position in a file or an argument. Lines and columns count from 1.

    >>> str(Place("birds.rcl", 7, 13))
    'birds.rcl:7:13'
    """

    source: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.source}:{self.line}:{self.column}"


class ReasonerError(Exception):
    """A question that cannot be answered, for a reason that the user can act on."""

    exit_code: ClassVar[int]

    def __init__(self, problem: str, hint: str = "", place: Place | None = None) -> None:
        super().__init__(problem, hint, place)
        self.problem = problem
        self.hint = hint
        self.place = place

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        return where + "; ".join(filter(None, (self.problem, self.hint)))


class InputError(ReasonerError):
    """A file or an argument is malformed."""

    exit_code = 2


class Inconsistent(ReasonerError):
    """The knowledge contradicts itself, or the evidence is impossible."""

    exit_code = 3


class TooLarge(ReasonerError):
    """The input or the computation is past a stated limit."""

    exit_code = 4


class NotConverged(ReasonerError):
    """A fit stopped before it met its constraints."""

    exit_code = 4


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    """A hint that offers the nearest known name, if one is near.

    >>> did_you_mean("brid", ["bird", "flies"], "declare it")
    "did you mean 'bird'?"
    """
    near = get_close_matches(name, list(known), n=1)
    return f"did you mean {near[0]!r}?" if near else otherwise
