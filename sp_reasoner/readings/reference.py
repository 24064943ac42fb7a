"""From scored alignments to the reference set and its probabilities (Wolff 1999, §4)."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import fsum, inf

from attrs import frozen

from sp_reasoner.corpus import Pattern
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.readings.sp61.specificity import general_members

PRUNED = "The search was pruned, so the reference set may have more members than these."


@frozen
class Found:
    """What a search hands back: the reference set and some other alignments, each best first.

    `complete` is true only if the search is known to have missed nothing of the reference set.

    A reference set may have more members than are listed. Then `log2_total` is log2 Σ 2^−B_E over
    them all, and `holding` gives the probability of each item that its argument finds in a pattern.
    """

    reference: Sequence[Scored]
    others: Sequence[Scored] = ()
    complete: bool = True
    log2_total: float | None = None
    notes: Sequence[str] = ()
    holding: Callable[[Callable[[Pattern], Iterable[str]]], dict[str, float]] | None = None
    caveat: str = PRUNED + " A larger --beam searches further."
    """What may be missing and what would find it, said if the search is not complete."""


def split_reference(
    scored: Iterable[Scored], complete: bool, focus: frozenset[int] | None = None
) -> Found:
    """The reference set covers exactly the positions of `focus`, or those of the best alignment."""
    distinct: dict[Hashable, Scored] = {}
    for each in sorted(scored, key=_tie_broken_rank):
        distinct.setdefault(each.alignment.identity(), each)
    ranked = list(distinct.values())
    if focus is None and ranked:
        focus = ranked[0].alignment.covered
    reference = [each for each in ranked if each.alignment.covered == focus]
    others = [each for each in ranked if each.alignment.covered != focus]
    return Found(reference, others, complete)


def _tie_broken_rank(scored: Scored) -> tuple[object, ...]:
    """Equal ranks are settled by content, so that no answer depends on the order of a file."""
    rows = sorted([(row.pattern.symbols, row.columns) for row in scored.alignment.rows])
    return *scored.rank(), len(rows), round(scored.code_bits, 9), rows, scored.alignment.hits


def shares(code_bits: Sequence[float], log2_total: float | None = None) -> list[float]:
    """2^−B_E over the total of them all, without underflow.

    >>> shares([2000.0, 2001.0, 2001.0])
    [0.5, 0.25, 0.25]
    """
    if log2_total is not None:
        return [min(1.0, 2.0 ** (-bits - log2_total)) for bits in code_bits]
    least = min(code_bits, default=0.0)
    weights = [2.0 ** (least - bits) for bits in code_bits]
    total = fsum(weights)
    return [weight / total for weight in weights]


def specific_shares(found: Found) -> list[float]:
    """The shares once each alignment that is another with rows deleted is dropped (§6.1)."""
    reference = found.reference
    general = general_members([each.alignment for each in reference], found.complete)
    return shares([inf if at in general else each.code_bits for at, each in enumerate(reference)])


def holding_probabilities(
    contents: Iterable[Iterable[str]], probabilities: Iterable[float]
) -> dict[str, float]:
    """For each item, the total probability of the alignments that hold it, highest first (§4.3).

    >>> holding_probabilities([["a", "b", "b"], ["b"]], [0.25, 0.75])
    {'b': 1.0, 'a': 0.25}
    """
    terms: defaultdict[str, list[float]] = defaultdict(list)
    for items, probability in zip(contents, probabilities, strict=True):
        for item in dict.fromkeys(items):
            terms[item].append(probability)
    totals = [(item, min(1.0, fsum(own))) for item, own in terms.items()]
    return dict(sorted(totals, key=lambda each: -each[1]))
