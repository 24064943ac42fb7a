"""Plain functions as machine code, through numba. Import this only when a job is large."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Loop = TypeVar("Loop", bound=Callable[..., Any])


class _Cache(FunctionCache):
    """Loads machine code without first setting up the compiler, which takes far longer.

    That is enough for loops that allocate nothing, as they need none of numba's runtime.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return cast(Any, self)._load_overload(sig, target_context)


def inline(helpers: Iterable[Callable[..., Any]]) -> None:
    """Let compiled loops call these. They must be in the loop's file, which the cache watches."""
    for helper in helpers:
        register_jitable(_nrt=False, forceinline=True)(helper)


def compiled(loop: Loop) -> Loop:
    """A loop that allocates nothing, compiled at its first call and then kept on disk."""
    dispatcher = cast(Any, njit)(loop, _nrt=False, nogil=True)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles its own
        dispatcher._cache = cast(Any, _Cache)(loop)
    return cast(Loop, dispatcher)
