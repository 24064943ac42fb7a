"""The patterns that lead towards a symbol of New, though they do not hold it.

A class hierarchy is aligned from the top down, and no row gains anything until the one that holds
the observed attribute. Told the way, a beam need not keep every branch until then.
"""

from collections import defaultdict

from sp_reasoner.corpus import Corpus, New

_WORK = 20_000
"""How many entries of the index may be read, the rarest symbols of New first."""


def leads_to(corpus: Corpus, new: New) -> dict[int, set[str]]:
    """For each pattern, the symbols of New whose patterns can hang from it, directly or not.

    >>> old = Corpus(["animal cat", "animal dog", "cat tabby", "tabby stripes"])
    >>> leads_to(old, New(["stripes"]))
    {2: {'stripes'}, 0: {'stripes'}}
    """
    holding, patterns = corpus.holding, corpus.patterns
    leads: defaultdict[int, set[str]] = defaultdict(set)
    work = _WORK
    for symbol in sorted(new.positions.keys() & holding.keys(), key=lambda s: (len(holding[s]), s)):
        frontier, met = holding[symbol], set[str]()
        while frontier and (work := work - len(frontier)) > 0:
            heads = {patterns[number].name for number in frontier} - met
            met |= heads
            if (work := work - sum([len(holding[head]) for head in heads])) <= 0:
                break
            frontier = [
                number
                for head in heads
                for number in holding[head]
                if patterns[number].name != head
            ]
            for number in frontier:
                leads[number].add(symbol)
    return dict(leads)
