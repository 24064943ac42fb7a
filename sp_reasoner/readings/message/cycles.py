"""The strongly connected components of a graph that is explored as it is needed (Tarjan)."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


def components(
    start: Vertex, onward: Callable[[Vertex], Iterable[Vertex]], known: Container[Vertex]
) -> Iterator[tuple[list[Vertex], bool]]:
    """Each component that `start` leads to, furthest first, and whether it has a cycle.

    The caller adds each component's vertices to `known` as it gets them.

    >>> known = set()
    >>> for group, is_cycle in components("a", {"a": "b", "b": "cd", "c": "b", "d": ""}.get, known):
    ...     known.update(group)
    ...     print(group, is_cycle)
    ['d'] False
    ['b', 'c'] True
    ['a'] False
    """
    waiting, place, lowest = [start], {start: 0}, {start: 0}
    path, looped = [(start, iter(onward(start)))], set()
    while path:
        vertex, edges = path[-1]
        for other in edges:
            if other in known:
                continue
            if other not in place:
                place[other] = lowest[other] = len(waiting)
                waiting.append(other)
                path.append((other, iter(onward(other))))
                break
            looped.add(other)
            lowest[vertex] = min(lowest[vertex], place[other])
        else:
            path.pop()
            if lowest[vertex] == place[vertex]:
                yield waiting[place[vertex] :], vertex in looped
                del waiting[place[vertex] :]
            else:
                lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[vertex])
