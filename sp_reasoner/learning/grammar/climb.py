"""Local search: take in sentences a few at a time, go downhill, and kick out of hollows."""

from collections.abc import Mapping
from itertools import islice
from math import ceil, inf
from operator import itemgetter
from random import Random
from typing import TypeAlias

from sp_reasoner.base.effort import Effort
from sp_reasoner.learning.grammar.code import Code, Rules
from sp_reasoner.learning.grammar.kicks import kicks
from sp_reasoner.learning.grammar.moves import successors
from sp_reasoner.learning.grammar.parser import Parser
from sp_reasoner.learning.grammar.rewriting import tidy

Priced: TypeAlias = tuple[float, Rules]

QUOTA = 10
BEAM = 3
SUBSUMED = 6
_BITS = itemgetter(0)


class Climb:
    """A search over the sentences in one order. Once its effort is spent, it only finishes up."""

    def __init__(self, sentences: Mapping[str, int], code: Code, effort: Effort) -> None:
        self.code, self.effort, self.size = code, effort, len(sentences)
        self.parser = Parser(sentences, code, effort)
        self.bits = inf
        self.trail: list[Rules] = []
        """Each grammar of all the sentences that was cheaper than any before it."""
        self._ahead: dict[tuple[float, int], list[Priced]] = {}

    def consider(self, bits: float, rules: Rules) -> None:
        """Keep a grammar of all the sentences, if it is the cheapest yet."""
        if bits < self.bits:
            self.bits = bits
            self.trail.append(rules)

    def take_in(self, rules: Rules, lookahead: int) -> None:
        """Add a few sentences that do not parse, descend, and go on with a few more.

        Once all are in, parse them and descend again for as long as that helps.
        """
        quota, last = QUOTA, inf
        while True:
            parses = self.parser.parse(rules, quota if self.effort.spend(0) else self.size)
            whole = parses.read == self.size
            bits, rules = self.descend(parses.rules, lookahead, whole)
            if whole and (bits >= last or self.effort.dropped):
                return
            quota, last = ceil(1.5 * quota), bits if whole else inf

    def descend(self, rules: Rules, lookahead: int, whole: bool = True) -> Priced:
        """Take the best step while one saves bits. Where none does, look a few steps ahead.

        `whole` says that the rules' counts are those of all the sentences.
        """
        beam, depth = [self._priced(self.parser.subsume(rules))], 0
        best: Priced = inf, rules
        seen: set[float] = set()
        while beam:
            if beam[0][0] < best[0]:
                best, beam, depth = beam[0], beam[:1], 0
                if whole:
                    self.consider(*best)
            if depth > lookahead or not self.effort.spend(0):
                break
            seen.update(map(_BITS, beam))
            ahead = {bits: each for at in beam for bits, each in self._next(at) if bits not in seen}
            beam, depth = sorted(ahead.items(), key=_BITS)[:BEAM], depth + 1
        return best

    def kick(self, patience: int, random: Random) -> None:
        """Damage the best grammar and mend it, until `patience` tries in a row have not helped."""
        before = inf
        while self.bits < before and self.effort.spend(0):
            before, rules = self.bits, self.trail[-1]
            fillers = self.parser.parse(rules, self.size).fillers()
            for damaged in islice(kicks(rules, fillers, self.code, random), patience):
                self.take_in(damaged, lookahead=1)
                if self.bits < before or self.effort.dropped:
                    self.descend(self.trail[-1], lookahead=3)
                    break

    def _next(self, at: Priced) -> list[Priced]:
        """The best few successors. A grammar is known by its price, whatever its classes' names."""
        bits, rules = at
        if (key := (bits, len(rules))) not in self._ahead:
            steps = successors(rules, self.code.new_class(rules))
            priced = [self._priced(tidy(each)) for each in steps]
            symbols = len("".join(rules))
            self.effort.spent += 6 * symbols + len(priced) * (len(rules) + symbols // 20)
            best = sorted(dict(priced).items(), key=_BITS)[:SUBSUMED]
            self._ahead[key] = [self._priced(self.parser.subsume(each)) for _, each in best]
        return self._ahead[key]

    def _priced(self, rules: Rules) -> Priced:
        return self.code.bits(rules), rules
