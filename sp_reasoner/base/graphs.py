"""Walks over a graph that is explored as it is needed."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


def depths(
    starts: Iterable[Vertex], onward: Callable[[Vertex], Iterable[Vertex]]
) -> dict[Vertex, int]:
    """Each vertex that `starts` lead to, nearest first, with the fewest steps to it.

    >>> depths("a", {"a": "bc", "b": "d", "c": "a", "d": ""}.get)
    {'a': 0, 'b': 1, 'c': 1, 'd': 2}
    """
    found = dict.fromkeys(starts, 0)
    queue = list(found)
    for vertex in queue:
        for other in onward(vertex):
            if other not in found:
                found[other] = found[vertex] + 1
                queue.append(other)
    return found
