"""A row or a head as the parts among which New is shared out, in the order that they take it."""

from typing import NamedTuple

from sp_reasoner.readings.message.brackets import inner_brackets
from sp_reasoner.readings.message.occasions import Branch, Head, Slot
from sp_reasoner.search.occasions.forest import Part
from sp_reasoner.search.occasions.linked import Linked, Start
from sp_reasoner.search.occasions.positions import union, unions_onward


class Plan(NamedTuple):
    """The parts, what those from each onward can reach, and what the words among them hold."""

    parts: list[Part]
    onward: list[int]
    held: int


def plan_of(whole: Branch | Head, linked: Linked) -> Plan:
    parts = _of_head(whole, linked) if isinstance(whole, Head) else _of_row(whole, linked)
    held = union([each.reach for each in parts if each.kind == "word"])
    return Plan(parts, unions_onward([each.reach for each in parts]), held)


def _of_head(head: Head, linked: Linked) -> list[Part]:
    reach = linked.reach
    links = [Part("link", reach.get(each, 0), each, head) for each in head.links]
    cases = union([reach[each] for each in linked.relevant[head] if each.role != "link"])
    return [*links, Part("cases", cases, head, head)] if head.cases else links


def _of_row(branch: Branch, linked: Linked) -> list[Part]:
    """A subclass comes first, in no order. It shares the row's brackets, so cannot match them."""
    within = branch.head
    words = [Part("word", held, at, within, None, True) for at, held in linked.words(branch)]
    if not (hosted := _brought_by(branch, linked)):
        return words
    is_adrift = isinstance(branch, Start) and not branch.is_counted
    places = [(each.target, each) for each in words]
    for slot, head in hosted:
        reach = linked.reach.get(head, 0)
        if slot.place == "over":
            reach &= ~_bracketed(branch, words)
            places.append((-1, Part("head", reach, head, within, slot)))
        else:
            part = Part("adrift" if is_adrift else "head", reach, head, within, slot, True)
            places.append((slot.at + 0.5, part))
    return [part for _, part in sorted(places, key=lambda each: each[0])]


def _bracketed(branch: Branch, words: list[Part]) -> int:
    brackets = inner_brackets(branch.pattern) if words else ()
    ends = {at for each in brackets for at in (each.start, each.body - 1, each.end)}
    return union([each.reach for each in words if each.target in ends])


def _brought_by(branch: Branch, linked: Linked) -> list[tuple[Slot, Head]]:
    if not isinstance(branch, Start):
        return linked.model.brings(branch)
    if (name := branch.head.name) is None:
        return []
    at, last = branch.pattern.head, len(branch.pattern.symbols) - 1
    return [(Slot(name, at, last or None, "inside" if last else "after"), branch.head)]
