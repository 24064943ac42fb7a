"""Knowledge bases from files, from text and from plain values; and what is asked of them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from attrs import evolve

from pci_bridge.formats import rcl
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.logic.evidence import Fact
from pci_bridge.logic.knowledge import KnowledgeBase, Query, Stated, every_atom
from pci_bridge.logic.signature import Predicate, Signature, Sort
from sp_reasoner.base.errors import InputError, Place
from sp_reasoner.base.files import Source, locate, read_text
from sp_reasoner.base.text import Text

Knowledge: TypeAlias = KnowledgeBase | Source
"""A knowledge base, its path, or the name of a bundled one."""
Queries: TypeAlias = str | Query | Iterable[str | Query]
Given: TypeAlias = str | Iterable[str]
Updates: TypeAlias = Knowledge | list[Knowledge] | tuple[Knowledge, ...] | None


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


def read_stages(
    knowledge: Knowledge,
    domain: Mapping[str, int] | None,
    blocks: Sequence[str],
    update: Updates,
    encoding: str,
) -> list[KnowledgeBase]:
    """The knowledge base and its updates, over one signature. An update may be a block's name."""
    first = load_knowledge(knowledge, blocks=blocks, domain=domain, encoding=encoding)
    stages = [first]
    for source in update if isinstance(update, list | tuple) else [update] if update else []:
        signature = stages[-1].signature
        if isinstance(source, str) and source in first.left_out:
            stated = [each for each in first.choose([source]).conditionals if each.block == source]
            stages[0] = evolve(stages[0], unused=[e for e in stages[0].unused if e.block != source])
            stages.append(KnowledgeBase(signature, stated))
        else:
            stage = load_knowledge(source, inherited=signature, encoding=encoding)
            stages.append(evolve(stage, signature=_joined(signature, stage.signature)))
    return [evolve(stage, signature=stages[-1].signature) for stage in stages]


def _joined(old: Signature, new: Signature) -> Signature:
    """An update may bring new names, but not change what an old one means."""
    for each in new.predicates:
        if old.predicates_by_name.get(each.name, each) != each:
            raise InputError(f"the update declares {each.name!r} differently", "make them agree")
    sorts = {**new.sorts_by_name, **old.sorts_by_name}
    predicates = {**old.predicates_by_name, **new.predicates_by_name}
    return Signature(sorts.values(), predicates.values(), old.inferred and new.inferred)


def read_queries(queries: Queries, stages: Sequence[KnowledgeBase]) -> list[tuple[str, Query]]:
    """Each query, with the text that its answer carries. By default the files', or every atom."""
    signature = stages[-1].signature
    asked = [queries] if isinstance(queries, str | Query) else list(queries)
    asked = asked or list(dict.fromkeys(query for stage in stages for query in stage.queries))
    labelled: list[tuple[str, Query]] = []
    for number, each in enumerate(asked or every_atom(signature), 1):
        if isinstance(each, str):
            labelled += rcl.parse_queries(Text(each, f"<query {number}>"), signature).items()
        else:
            labelled.append((str(each), each))
    return labelled


def read_facts(
    given: Given, evidence: Source | None, signature: Signature, encoding: str
) -> tuple[Fact, ...]:
    """The formulas that are given, then the facts of a file."""
    facts = []
    for number, each in enumerate([given] if isinstance(given, str) else given, 1):
        text = Text(each, f"<given {number}>")
        facts.append(Fact(rcl.parse_formula(text, signature), Place(text.source)))
    if evidence is not None:
        if not (read := rcl.parse_facts(read_text(Path(evidence), encoding), signature)):
            raise InputError(f"{evidence} holds no facts", "write one on each line, as in !rain")
        facts += read
    return tuple(facts)
