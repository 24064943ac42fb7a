"""How a pattern file was read, as a graph: what starts an occasion, and what leads on to what."""

from collections.abc import Collection, Iterable

from pci_bridge.comparison.translation.linked import Event, Linked, Start, named, said
from sp_reasoner.base.wording import clipped
from sp_reasoner.results.ranked import telling
from sp_reasoner.views.document import Graph, Vertex

_MOST = 30
_WIDTH = 26
_KEY = (
    "Each pattern has its count over its head's total, and leads on to those at its right. "
    "Dark ones hold evidence, and dashed ones what is asked."
)


def reading_graph(
    linked: Linked, listed: Iterable[Event], asked: Collection[str], seen: Collection[str]
) -> Graph:
    """Every linked pattern if they are few, and otherwise those of the listed explanations."""
    few = len(linked.below) <= _MOST
    chosen = [
        each for each in dict.fromkeys(linked.below if few else listed) if each in linked.below
    ]
    events = sorted(
        chosen[: 2 * _MOST], key=lambda each: (linked.place[each.head], not isinstance(each, Start))
    )
    arrows = [
        (one, other)
        for one, cause in enumerate(events)
        for other, each in enumerate(events)
        if not isinstance(each, Start) and each.head in linked.below[cause]
    ]
    title = "How the patterns were read" + ", as far as the explanations go" * (not few)
    return Graph([_vertex(linked, each, asked, seen) for each in events], arrows, title, _KEY)


def _vertex(linked: Linked, event: Event, asked: Collection[str], seen: Collection[str]) -> Vertex:
    if isinstance(event, Start):
        text, symbols = f"start: {named(event)}", {event.head.name}
        count, total = linked.starts[event.head], linked.occasions or linked.all_starts
    else:
        text = event.pattern.label or " ".join(telling(event.pattern.symbols))
        symbols = {*said(event)}
        count, total = event.pattern.frequency, event.head.total
    text = f"{clipped(text, _WIDTH)} {count:.6g}/{total:.9g}"
    if not symbols.isdisjoint(asked):
        return Vertex(text, "inferred")
    return Vertex(text, "matched" if symbols.isdisjoint(seen) else "observed")
