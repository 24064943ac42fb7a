"""A table's counts as the conditionals of a knowledge base."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import compress, product
from math import prod

from pci_bridge.bayes.distribution import signature_of
from pci_bridge.bayes.naive import counts, fit_node
from pci_bridge.bayes.table import DataTable
from pci_bridge.bayes.variables import Column
from pci_bridge.logic.formulas import Atom, Is, conjunction
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase
from sp_reasoner.base.limits import MEMORY_GB, require_memory

_BYTES_PER_CONDITIONAL = 3000
_DENOMINATOR = 10**7


def tree_knowledge(
    table: DataTable, target: int, parents: Mapping[int, int | None], memory_gb: float = MEMORY_GB
) -> KnowledgeBase:
    """(class) and each (attribute | class, parent), from a table with no gaps."""
    families = [[target]] + [
        [target, child] if parent is None else [target, parent, child]
        for child, parent in parents.items()
    ]
    cells = sum(prod(len(table.columns[each].states) for each in family) for family in families)
    work, hint = f"stating {cells:,} conditionals", "ignore the columns with most values"
    require_memory(cells * _BYTES_PER_CONDITIONAL, memory_gb, work, hint)
    conditionals = [each for *given, own in families for each in _conditionals(table, own, given)]
    return KnowledgeBase(signature_of(table.columns), conditionals)


def _conditionals(table: DataTable, column: int, given: list[int]) -> Iterator[Conditional]:
    """One column's table, less each row's likeliest value.

    The others imply it, and the fit is far better conditioned than if a rare one were left out.
    Counts are smoothed once. Probabilities are not, so their impossible premises are left out.
    """
    node = fit_node(table, column, given, smoothing=table.cases is not None)
    premises = product(*(_literals(table.columns[each]) for each in given))
    rows = zip(premises, node.table.reshape(-1, len(node.states)).tolist(), strict=True)
    possible = counts(table, [*given, column]).any(axis=-1) | (table.cases is not None)
    values, limit = _literals(node), _DENOMINATOR + int(table.cases or 0)
    for premise, row in compress(rows, possible.flat):
        antecedent, implied = conjunction(premise), values[row.index(max(row))]
        for value, probability in zip(values, row, strict=True):
            if value is not implied:
                yield Conditional(value, antecedent, _ratio(probability, limit))


def _literals(column: Column) -> list[Is]:
    atom = Atom(column.name)
    return [Is(atom, state) for state in column.states]


@lru_cache(maxsize=2**14)
def _ratio(probability: float, limit: int) -> Fraction:
    """The ratio of counts that a float was rounded from."""
    return Fraction(probability).limit_denominator(limit) or Fraction(probability)
