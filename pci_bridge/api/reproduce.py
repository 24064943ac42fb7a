"""Run the papers' examples through the real engines, and hold them against the printed values."""

import tomllib
from collections.abc import Sequence
from itertools import chain
from typing import Any, get_args

from pci_bridge.api.grounding import uniform
from pci_bridge.api.knowledge import load_knowledge
from pci_bridge.api.maxent import fit
from pci_bridge.comparison.published import Check, Example, Reproduction
from pci_bridge.logic.knowledge import Semantics
from sp_reasoner.api import align
from sp_reasoner.base.errors import Inconsistent
from sp_reasoner.base.files import CORPORA, read_text
from sp_reasoner.readings.costs import Costs
from sp_reasoner.views.document import Diagram
from sp_reasoner.views.result import Json

_PAPERS = ("wolff-1999.toml", "beierle-2015.toml")


def reproduce() -> Reproduction:
    """Every number and alignment that the two papers print, beside the one computed now.

    >>> reproduce().mismatches
    []
    """
    papers = [tomllib.loads(read_text(CORPORA / "published" / name).content) for name in _PAPERS]
    return Reproduction([_example(p["paper"], each) for p in papers for each in p["examples"]])


def _example(paper: str, example: dict[str, Any]) -> Example:
    checks = [Check(**each) for each in example["checks"]]
    if "align" in example:
        facts, diagrams = _alignment_facts(**example["align"])
    else:
        facts, diagrams = _entropy_facts(checks, **example["maxent"]), []
    items = [item for each in checks for item in each.items(paper, facts)]
    return Example(f"{paper}: {example['title']}", items, diagrams)


def _alignment_facts(
    corpus: str, new: Sequence[str], drawn: int = 1, **options: Any
) -> tuple[Json, list[Diagram]]:
    """The result's JSON, with the costs and counts that the paper also prints."""
    found = align(CORPORA / "patterns" / corpus, *new, **options)
    old, costs = found.corpus, Costs(found.corpus, found.new)
    in_new = found.new.symbols.count
    facts = found.to_json() | {
        "count": len(found.alignments),
        "reference_count": len(found.reference),
        "row_counts": [len(each.labels) for each in found.alignments],
        "frequencies": {str(each): each.frequency for each in old.patterns},
        "pattern_bits": {str(each): costs.pattern_bits(each) for each in old.patterns},
        "symbol_frequencies": {s: old.symbol_frequency(s) + in_new(s) for s in old.holding},
        "symbol_bits": {symbol: costs.symbol_bits(symbol) for symbol in old.holding},
    }
    ranked = enumerate(found.alignments[:drawn], 1)
    return facts, [each.diagram(f"Alignment {rank}: CD {each.cd:.2f}") for rank, each in ranked]


def _entropy_facts(checks: Sequence[Check], knowledge: str, block: str) -> Json:
    """Each semantics' verdict and answers, and the parametrically uniform form."""
    base = load_knowledge(CORPORA / "knowledge" / knowledge, blocks=[block])
    facts: Json = {"consistent": {}}
    for under in get_args(Semantics):
        try:
            model = fit(base, under)
        except Inconsistent:
            facts["consistent"][under] = False
        else:
            facts["consistent"][under] = True
            asked = (each.entries() for each in checks if each.read == f"{under}/*")
            facts[under] = {query: model.probability(query) for query, _, _ in chain(*asked)}
    if facts["consistent"]["grounding"]:
        split = uniform(base)
        facts["uniform"] = split.to_json()
        facts["uniform_conditionals"] = list(map(str, split.knowledge.conditionals))
    return facts
