"""Knowledge bases from files, from text and from plain values."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from pci_bridge.formats import rcl
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.logic.knowledge import KnowledgeBase, Stated
from pci_bridge.logic.signature import Predicate, Signature, Sort
from sp_reasoner.base.files import Source, locate, read_text
from sp_reasoner.base.text import Text

Knowledge: TypeAlias = KnowledgeBase | Source
"""A knowledge base, its path, or the name of a bundled one."""


def load_knowledge(
    source: Knowledge,
    *,
    blocks: Sequence[str] = (),
    domain: Mapping[str, int] | None = None,
    inherited: Signature | None = None,
    encoding: str = "utf-8",
) -> KnowledgeBase:
    """Read a .rcl, .cl, .rpcl or .pcl file.

    `blocks` chooses among its named blocks, and `domain` fills sorts up to a size. The file may
    use the names of an `inherited` signature.

    >>> load_knowledge("misanthrope", domain={"Person": 1000}).signature.sort("Person").size
    1000
    """
    if not isinstance(source, KnowledgeBase):
        source = rcl.parse_knowledge(read_text(locate(source, "knowledge"), encoding), inherited)
    base = source.choose([blocks] if isinstance(blocks, str) else blocks) if blocks else source
    return base.resized(domain) if domain else base


def parse_knowledge(
    text: str | Text,
    *,
    blocks: Sequence[str] = (),
    domain: Mapping[str, int] | None = None,
    inherited: Signature | None = None,
) -> KnowledgeBase:
    """Read a knowledge base from a string, as `load_knowledge` does from a file.

    >>> print(*parse_knowledge("(flies | bird and not penguin)[9/10]").conditionals)
    (flies | bird, !penguin)[0.9]
    """
    base = rcl.parse_knowledge(Text(text) if isinstance(text, str) else text, inherited)
    return load_knowledge(base, blocks=blocks, domain=domain)


def build_knowledge(
    conditionals: Mapping[str, Stated],
    *,
    sorts: Mapping[str, Sequence[str]] | None = None,
    predicates: Mapping[str, Sequence[str]] | None = None,
    values: Mapping[str, Sequence[str]] | None = None,
) -> KnowledgeBase:
    """A knowledge base from the probability of each conditional, or a pair for an interval.

    `sorts` lists constants, `predicates` the sorts of arguments, and `values` what a variable that
    is not Boolean can be. Boolean variables alone need none of them.

    >>> base = build_knowledge(
    ...     {"(likes(U,V) | likes(V,U)) <U != V>": 0.9},
    ...     sorts={"Person": ["a", "b"]},
    ...     predicates={"likes": ["Person", "Person"]},
    ... )
    >>> print(*base.conditionals)
    (likes(U,V) | likes(V,U))[0.9] <U != V>
    """
    sorts, predicates, values = sorts or {}, predicates or {}, values or {}
    declared = Signature(
        [Sort(name, constants) for name, constants in sorts.items()],
        [
            Predicate(name, predicates.get(name, ()), values.get(name, ()))
            for name in {**predicates, **values}
        ],
    )
    signature = None
    if declared != Signature():  # declarations are checked as those of a file are
        signature = parse_knowledge(write_knowledge(KnowledgeBase(declared, ()))).signature
    rules = [
        rcl.parse_query(Text(text, f"<conditional {number}>"), signature).stating(probability)
        for number, (text, probability) in enumerate(conditionals.items(), 1)
    ]
    names = {atom.predicate: None for rule in rules for atom in rule.atoms}
    inferred = Signature(predicates=map(Predicate, names), inferred=True)
    return KnowledgeBase(signature or inferred, rules)
