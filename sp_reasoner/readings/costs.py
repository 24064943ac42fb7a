"""What symbols and gaps cost, and what the matched symbols of New are worth."""

from collections.abc import Iterable
from functools import cache
from math import exp, expm1, log, log1p, log2

from sp_reasoner.alignment import Alignment
from sp_reasoner.corpus import Corpus, New, Pattern, Symbols

COST_FACTOR = 10.0
"""How many times its minimum cost a symbol of New takes before it is encoded."""


class Costs:
    """The costs in bits for one Old and one New, each worked out when it is first needed.

    >>> costs = Costs(Corpus({"fog smoke": 3, "fire": 1}), New(["smoke"]))
    >>> costs.symbol_bits("smoke"), costs.gap_factor(1)
    (1.0, 1.0)
    """

    def __init__(self, corpus: Corpus, new: New, cost_factor: float = COST_FACTOR) -> None:
        self.corpus, self.new, self.cost_factor = corpus, new, cost_factor
        self._log_total = log2(corpus.total_symbols + len(new.symbols))
        self._types = len(corpus.holding) + sum(s not in corpus.holding for s in new.positions)
        self._pattern_bits: dict[Symbols, float] = {}
        self.symbol_bits = cache(self._symbol_bits)
        self.gap_factor = cache(self._gap_factor)

    def _symbol_bits(self, symbol: str) -> float:
        """M(x) = log2(Σf / f(x)), where f counts the occurrences in Old and in New."""
        frequency = self.corpus.symbol_frequency(symbol) + len(self.new.positions.get(symbol, ()))
        return max(0.0, self._log_total - log2(frequency))

    def _gap_factor(self, steps: int) -> float:
        """F(s) = log(1 − (1 − 1/A)^s) / log(1/A), for A types of symbol."""
        if steps == 1 or self._types == 1:
            return 1.0
        log_miss = steps * log1p(-1 / self._types)
        log_hit = log(-expm1(log_miss)) if log_miss > -1 else log1p(-exp(log_miss))
        return log_hit / -log(self._types)

    def pattern_bits(self, pattern: Pattern) -> float:
        """E = Σ M over the pattern's ID symbols."""
        symbols = pattern.symbols
        if (bits := self._pattern_bits.get(symbols)) is None:
            ids = self.corpus.id_positions(pattern)
            bits = self._pattern_bits[symbols] = sum([self.symbol_bits(symbols[at]) for at in ids])
        return bits

    def most_bits(self, positions: Iterable[int]) -> float:
        """The highest B_N that these positions of New can give: that with no gaps."""
        symbols = self.new.symbols
        return self.cost_factor * sum([self.symbol_bits(symbols[at]) for at in positions])

    def new_bits(self, alignment: Alignment) -> float:
        """B_N = Σ 10·M(x)·F(s) over the matched symbols of New.

        s = (steps in New) × (the fewest steps in an Old row that holds this hit and the last).
        """
        row_steps = _fewest_row_steps(alignment)
        symbols, piece_of = self.new.symbols, self.new.piece_of
        bits, previous = 0.0, None
        for hit, (position, _) in enumerate(alignment.hits):
            steps = 1
            if previous is not None and piece_of[previous] == piece_of[position]:
                steps = (position - previous) * row_steps.get(hit, 1)
            bits += self.symbol_bits(symbols[position]) * self.gap_factor(steps)
            previous = position
        return self.cost_factor * bits


def _fewest_row_steps(alignment: Alignment) -> dict[int, int]:
    """For each hit that an Old row holds with the one before it, the fewest steps between them."""
    hits = alignment.hits
    if len(alignment.rows) == 1:
        return {hit: hits[hit][1] - hits[hit - 1][1] for hit in range(1, len(hits))}
    hit_at = {column: hit for hit, (_, column) in enumerate(hits)}
    fewest: dict[int, int] = {}
    for row in alignment.rows:
        previous_hit = previous = -2
        for position, column in enumerate(row.columns):
            if column in hit_at:
                hit = hit_at[column]
                if hit == previous_hit + 1:
                    fewest[hit] = min(position - previous, fewest.get(hit, position))
                previous_hit, previous = hit, position
    return fewest
