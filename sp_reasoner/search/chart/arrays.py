"""The chart's tables are flat arrays of the standard library, so a small job loads no NumPy."""

from array import array
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from attrs import define

from sp_reasoner.base.compiling import Switch

Ints: TypeAlias = "array[int]"
Floats: TypeAlias = "array[float]"
_Outcome = TypeVar("_Outcome")


def ints(size: int, value: int = 0) -> Ints:
    """An array that holds one integer, `size` times."""
    return array("i", [value]) * size


def floats(size: int, value: float = 0.0) -> Floats:
    """An array that holds one number, `size` times."""
    return array("d", [value]) * size


@define
class Runner(Switch):
    """A switch whose work is in edges, and whose compiled loops see the arrays as NumPy's."""

    patience: float = 400_000

    def __call__(self, work: float, loop: Callable[..., _Outcome], *arguments: Any) -> _Outcome:
        viewed = map(_as_numpy, arguments) if work > self.patience else arguments
        return super().__call__(work, loop, *viewed)


def _as_numpy(argument: Any) -> Any:
    from numpy import frombuffer

    def viewed(each: Any) -> Any:
        return frombuffer(each, each.typecode) if isinstance(each, array) else each

    return (
        type(argument)(*map(viewed, argument)) if isinstance(argument, tuple) else viewed(argument)
    )
