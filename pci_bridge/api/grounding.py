"""The instances of a knowledge base, and its parametrically uniform form."""

from collections.abc import Mapping, Sequence
from functools import partial

from pci_bridge.api.knowledge import Knowledge, load_knowledge
from pci_bridge.logic.classes import InstanceClass, equal_classes
from pci_bridge.logic.grounding import count_instances, instances, split
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase
from pci_bridge.maxent.answering import gravest, under_each
from pci_bridge.maxent.engine import Model, maximise_entropy
from pci_bridge.maxent.results.instances import Grounded, Instances, Uniform
from pci_bridge.maxent.uniformity import make_uniform
from sp_reasoner.base.jobs import Progress
from sp_reasoner.base.limits import MEMORY_GB, require_memory

LISTED = 1000
"""Up to this many instances are listed singly, unless classes are asked for."""

_BYTES_AN_INSTANCE = 3000


def ground(
    knowledge: Knowledge,
    *,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    classes: bool | None = None,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    progress: Progress | None = None,
) -> Instances:
    """Every admissible instance, with its probability under each semantics.

    With `classes`, the default beyond 1,000 instances, those of equal probability come together.

    >>> first = ground("misanthrope").records()[0]
    >>> first["instance"], round(first["grounding"], 4), round(first["aggregating"], 4)
    ('(likes(a,b) | likes(b,a))', 0.9, 0.4602)
    """
    base = load_knowledge(knowledge, blocks=blocks, domain=domain, encoding=encoding)
    total = sum(count_instances(each, base.signature) for each in base.conditionals)
    if classes is None:
        classes = total > max(LISTED, len(base.conditionals))
    if not classes:
        work = f"listing {total:,} instances"
        require_memory(total * _BYTES_AN_INSTANCE, memory_gb, work, "ask for --classes")
    fit = partial(maximise_entropy, base, memory_gb=memory_gb, progress=progress)
    outcomes = under_each(("grounding", "aggregating"), [base], fit)
    models = [each for each in outcomes.values() if isinstance(each, Model)]
    failures = {under: each for under, each in outcomes.items() if not isinstance(each, Model)}
    if not models:
        raise gravest(failures.values())
    grounded = tuple(_grounded(each, base, models, classes) for each in base.conditionals)
    semantics = tuple(model.semantics for model in models)
    tolerance = max(model.tolerance for model in models)
    return Instances(grounded, semantics, classes, failures, base.left_out, tolerance)


def _grounded(
    conditional: Conditional, base: KnowledgeBase, models: Sequence[Model], classes: bool
) -> Grounded:
    query = conditional.query
    parts = split(query, base.signature, base.named)
    values = [tuple(model.probability(part.instance) for model in models) for part in parts]
    if classes:
        return Grounded(conditional, tuple(equal_classes(query, base.signature, parts, values)))
    singly = [
        InstanceClass(instance, 1, instance, own)
        for part, own in zip(parts, values, strict=True)
        for instance in instances(part.rule, base.signature)
    ]
    return Grounded(conditional, tuple(singly))


def uniform(
    knowledge: Knowledge,
    *,
    domain: Mapping[str, int] | None = None,
    blocks: Sequence[str] = (),
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
    progress: Progress | None = None,
) -> Uniform:
    """A knowledge base for which both semantics give the model that grounding gives this one.

    >>> print(*uniform("misanthrope").knowledge.conditionals, sep="\\n")
    (likes(a,V) | likes(V,a))[0.9] <V != a>
    (likes(U,a) | likes(a,U))[0.9] <U != a>
    (likes(U,V) | likes(V,U))[0.9] <U != V, U != a, V != a>
    (likes(a,V))[0.05] <V != a>
    """
    base = load_knowledge(knowledge, blocks=blocks, domain=domain, encoding=encoding)
    return Uniform(*make_uniform(base, memory_gb, progress))
