"""From scored alignments to the reference set and its probabilities (Wolff 1999, §4)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations, product
from math import fsum
from typing import TypeAlias

from attrs import frozen

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.coding.scoring import Scored
from sp_reasoner.corpus import Pattern, Symbols

_Census: TypeAlias = frozenset[tuple[Symbols, int]]
"""How many rows each pattern has in an alignment."""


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
    general: frozenset[int] | None = None
    """The numbers of the members that are another with rows deleted, if the search knows them."""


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
    return *scored.rank(), len(rows), round(scored.code_bits, 9), rows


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


def specific_shares(reference: Sequence[Scored]) -> list[float]:
    """The shares once each alignment that is another with rows deleted is dropped (§6.1)."""
    general = _generalisations([each.alignment for each in reference])
    if not general:
        return shares([each.code_bits for each in reference])
    return shares(
        [float("inf") if e.alignment.identity() in general else e.code_bits for e in reference]
    )


def _generalisations(alignments: Sequence[Alignment]) -> set[Hashable]:
    """The identities that deleting rows gives, wherever the rows left are those of a member."""
    if len({len(each.rows) for each in alignments}) < 2:
        return set()
    censuses = [
        frozenset(Counter(row.pattern.symbols for row in each.rows).items()) for each in alignments
    ]
    uses = Counter(symbols for census in censuses for symbols, _ in census)
    by_rarest: defaultdict[Symbols, set[_Census]] = defaultdict(set)
    for census in censuses:
        by_rarest[min((symbols for symbols, _ in census), key=uses.__getitem__)].add(census)
    return {
        smaller.identity()
        for alignment, own in zip(alignments, censuses, strict=True)
        for symbols, _ in own
        for smaller in _cut_down(alignment, by_rarest[symbols] - {own})
    } & {each.identity() for each in alignments}


def _cut_down(alignment: Alignment, censuses: Iterable[_Census]) -> Iterator[Alignment]:
    """Every way to delete rows and be left with one of these censuses."""
    rows: defaultdict[Symbols, list[Row]] = defaultdict(list)
    for row in alignment.rows:
        rows[row.pattern.symbols].append(row)
    for census in censuses:
        if all(count <= len(rows.get(symbols, ())) for symbols, count in census):
            for kept in product(*(combinations(rows[symbols], n) for symbols, n in census)):
                yield alignment.keeping(list(chain.from_iterable(kept)))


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
