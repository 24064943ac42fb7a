"""The one switch between plain and compiled loops. Importing this loads neither numba nor NumPy.

A *loop* is a module-level function over numbers, arrays and named tuples of them, which runs the
same as plain Python and through numba. It may allocate. The functions that it calls must be in its
own file, which is all that numba's cache watches.
"""

from collections.abc import Callable, Iterable
from functools import cache
from threading import Lock
from types import FunctionType
from typing import Any, TypeVar, cast

from attrs import define

Loop = TypeVar("Loop", bound=Callable[..., Any])
Outcome = TypeVar("Outcome")

_SETTING_UP = Lock()


@define
class Switch:
    """Runs loops as plain Python until they have used up its patience, and compiled from then on.

    Loading numba takes about half a second, so `patience` is the work that plain Python does in
    that time, in the caller's own unit. No job then takes much over twice its best time.

    >>> run = Switch(patience=1000)
    >>> run(3, sum, [1, 2, 3]), run.patience
    (6, 997)
    """

    patience: float
    views: bool = False
    """Whether plain loops get arrays as memory views: quicker, but only to index and measure."""

    def __call__(self, work: float, loop: Callable[..., Outcome], *arguments: Any) -> Outcome:
        self.patience -= work
        if self.patience < 0:
            return compiled(loop)(*arguments)
        return loop(*(map(_viewed, arguments) if self.views else arguments))


def _viewed(argument: Any) -> Any:
    if isinstance(argument, tuple) and hasattr(argument, "_fields"):
        return type(argument)(*map(_viewed, argument))
    return argument.data if hasattr(argument, "__array_interface__") else argument


def compiled(loop: Loop) -> Loop:
    """A loop as machine code, made at its first call and then kept on disk. This loads numba."""
    with _SETTING_UP:
        return cast(Loop, _dispatcher(loop))


@cache
def _dispatcher(loop: FunctionType) -> Any:
    from numba import njit

    _compile_borrowed()
    _inline(_called_by(loop))
    try:
        return njit(loop, cache=True, nogil=True)
    except RuntimeError:  # no folder is writable, so each process compiles its own
        return njit(loop, nogil=True)


_inlined: set[Callable[..., Any]] = set()


def _inline(helpers: Iterable[Callable[..., Any]]) -> None:
    """Let compiled loops call these, and all that they call by name."""
    from numba.extending import register_jitable

    for helper in helpers:
        if helper not in _inlined:
            _inlined.add(helper)
            register_jitable(forceinline=True)(helper)
            _inline(_called_by(helper))


def _called_by(function: Callable[..., Any]) -> list[FunctionType]:
    named = map(function.__globals__.get, function.__code__.co_names)
    functions = (each for each in named if isinstance(each, FunctionType))
    return [each for each in functions if each.__module__ == function.__module__]


def borrowed(argument: Outcome) -> Outcome:
    """A loop's own argument, an array or a tuple of them, freed from counting its references.

    Compiled code counts every slice, and every array that it hands to a helper, which can treble
    its time. The loop's caller keeps the argument alive, so return no part of what is borrowed.
    """
    return argument


@cache
def _compile_borrowed() -> None:
    import numba
    from numba.extending import intrinsic, overload

    types, carray = cast(Any, numba).types, cast(Any, numba).carray

    def as_pointer(_: Any, address: Any) -> Any:
        def cast_it(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.inttoptr(values[0], context.get_value_type(types.voidptr))

        return types.voidptr(address), cast_it

    pointer: Any = intrinsic(as_pointer)

    def for_type(argument: Any) -> Any:
        if isinstance(argument, types.Array) and argument.layout == "C":
            dtype = argument.dtype
            return lambda argument: carray(pointer(argument.ctypes.data), argument.shape, dtype)
        if isinstance(argument, types.BaseNamedTuple):
            made = argument.instance_class
            return lambda argument: made(*borrowed(argument[:]))
        if isinstance(argument, types.BaseTuple) and len(argument):
            return lambda argument: (borrowed(argument[0]), *borrowed(argument[1:]))
        return lambda argument: argument

    overload(borrowed, jit_options={"forceinline": True}, strict=False)(for_type)
