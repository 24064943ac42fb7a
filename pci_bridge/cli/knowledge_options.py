"""The argument and options of the commands that read a knowledge base."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from typer import Argument, Option

from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.text import tidy

KnowledgeFile = Annotated[
    str, Argument(metavar="KB", help="A .rcl, .cl, .rpcl or .pcl file, or a bundled name.")
]
ReadAsKnowledge = Annotated[
    str,
    Argument(
        metavar="KB",
        help="A .rcl, .cl, .rpcl or .pcl file, a pattern file, a scenario, or a bundled name.",
    ),
]
SemanticsOption = Annotated[
    Literal["grounding", "aggregating", "both"],
    Option("--semantics", help="How a conditional with variables is read."),
]
Blocks = Annotated[
    list[str] | None,
    Option("--kb", metavar="BLOCK", help="Use this named block. Several are fitted together."),
]
Domain = Annotated[
    list[str] | None,
    Option("--domain", metavar="SORT=N", help="Fill a sort up to N with unnamed individuals."),
]

_EVERY_SIZE, _MAX_SIZES = 100, 10_000
_NUMBER = r"\d[\d_]{0,30}"
_SIZES = re.compile(rf"({_NUMBER})(?:\.\.({_NUMBER})(?::({_NUMBER}))?)?")


def parse_domain(options: Sequence[str] | None) -> dict[str, int]:
    """The size of each sort.

    >>> parse_domain(["Person=1,000"])
    {'Person': 1000}
    """
    fixed, swept = parse_domain_sweep(options)
    for sort in swept:
        raise InputError(f"--domain gives a range for {sort}", "only `spr maxent` takes a range")
    return fixed


def parse_domain_sweep(
    options: Sequence[str] | None,
) -> tuple[dict[str, int], dict[str, list[int]]]:
    """The sorts that have one size, and the one that has a range, if any.

    >>> parse_domain_sweep(["Person=7..300", "Dog=2"])[1]["Person"]
    [7, 8, 9, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 200, 300]
    """
    fixed, swept = dict[str, int](), dict[str, list[int]]()
    for option in options or ():
        sort, _, sizes = (part.strip() for part in tidy(option).rpartition("="))
        found = _SIZES.fullmatch(re.sub(r"(?<=\d),(?=\d{3}\b)", "", sizes))
        if not sort or not found:
            raise InputError(f"cannot read --domain {option!r}", "write Person=1000 or Person=3..9")
        if sort in fixed or sort in swept:
            raise InputError(f"--domain gives {sort} twice", "give each sort once")
        first, last, step = (each and int(each.replace("_", "")) for each in found.groups())
        if last is None:
            fixed[sort] = int(first)
        else:
            swept[sort] = _range(int(first), int(last), None if step is None else int(step))
    if len(swept) > 1:
        raise InputError(f"--domain gives ranges for {' and '.join(swept)}", "vary one at a time")
    return fixed, swept


def _range(first: int, last: int, step: int | None) -> list[int]:
    """Every size of a short range; the ends and the round numbers of a long one."""
    if last < first or step == 0:
        raise InputError(
            f"the range {first}..{last} is empty", "go upwards, as in 3..30 or 3..30:3"
        )
    if step is None and last - first > _EVERY_SIZE:
        rounded = (digit * 10**power for power in range(len(str(last))) for digit in range(1, 10))
        return [first, *(size for size in rounded if first < size < last), last]
    if (last - first) // (step or 1) >= _MAX_SIZES:
        raise TooLarge(f"too large: a range of over {_MAX_SIZES:,} sizes", "take a longer step")
    return list(range(first, last + 1, step or 1))
