"""Writes a knowledge base as .rcl text that reads back as the same one."""

from collections.abc import Iterable, Iterator, Sequence

from pci_bridge.logic.formulas import quoted
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.logic.signature import Predicate, Sort


def write_knowledge(base: KnowledgeBase, comments: Sequence[str] = ()) -> str:
    """The text of a knowledge base, under some lines of comment."""
    lines = [
        *(f"# {line}".rstrip() for comment in comments for line in comment.splitlines() or [""]),
        "signature",
        *(f"  {_sort(sort)}" for sort in base.signature.sorts),
        *(f"  {_predicate(predicate)}" for predicate in base.signature.predicates),
        "",
        "conditionals",
        *(f"  {line}" for line in _blocks(base)),
    ]
    return "\n".join(lines) + "\n"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def _sort(sort: Sort) -> str:
    size = f"[{sort.size}]" if sort.size > len(sort.constants) else ""
    return f"{quoted(sort.name)} = {{{_listed(sort.constants)}}}{size}"


def _predicate(predicate: Predicate) -> str:
    sorts = f"({_listed(predicate.sorts)})" if predicate.sorts else ""
    values = f"{{{_listed(predicate.values)}}}" if predicate.values else ""
    return quoted(predicate.name) + sorts + values


def _blocks(base: KnowledgeBase) -> Iterator[str]:
    """The blocks, with the conditionals in use joined in the first, which a reader chooses."""
    stating = {each.block: None for each in base.conditionals if each.block}
    first = next(iter(stating), "")
    blocks: dict[str, list[Query]] = {}
    for rule in (*base.conditionals, *base.queries, *base.unused):
        blocks.setdefault(first if rule.block in stating else rule.block, []).append(rule)
    for name, rules in blocks.items():
        if name:
            yield from (f"{quoted(name)}{{", *(f"  {rule}" for rule in rules), "}")
        else:
            yield from map(str, rules)
