"""What the search asks of a parser: to count the rules again, and to drop the needless ones."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from sp_reasoner.base.compiling import Switch
from sp_reasoner.base.effort import Effort
from sp_reasoner.learning.grammar import chart
from sp_reasoner.learning.grammar.code import END, START, Code, Rules, as_array, heads, pooled
from sp_reasoner.learning.grammar.rewriting import tidy

Fillers: TypeAlias = dict[tuple[str, int], Counter[str]]

MOST_ITEMS = 1 << 21
_RUN = Switch(patience=100_000, views=True)  # in symbols parsed
_STEPS_A_UNIT = 30


@frozen(eq=False)
class Parses:
    """The cheapest derivations of the first `read` sentences.

    Those that had none occur `failed` times. In `rules`, each has its cheapest cover as a rule.
    """

    rules: Rules
    read: int
    failed: int
    _grammar: list[str]
    _steps: Any
    _weights: Any

    def steps(self) -> list[str]:
        """The rules of the leftmost derivations, one sentence after another."""
        return [self._grammar[step] for step in self._steps.tolist()]

    def fillers(self) -> Fillers:
        """For each place in a rule where a class stands, the rules that were used there."""
        classes = {rule[0] for rule in self._grammar}
        slots = {
            rule: [(rule, at) for at in range(len(rule) - 1, 0, -1) if rule[at] in classes]
            for rule in self._grammar
        }
        fillers: Fillers = defaultdict(Counter)
        waiting: list[tuple[str, int]] = []
        for step, weight in zip(self.steps(), self._weights.tolist(), strict=True):
            if waiting:
                fillers[waiting.pop()][step] += weight
            waiting += slots[step]
        return fillers


class Parser:
    """Parses these sentences, each with its count, in their order. It pays from `effort`.

    One call takes no more than the whole allowance: past that, it finds no derivations.
    """

    def __init__(self, sentences: Mapping[str, int], code: Code, effort: Effort) -> None:
        self.sentences, self.code, self.effort = sentences, code, effort
        self._text = as_array(sentences)
        self._weights = np.array(list(sentences.values()))
        self._tops = np.zeros_like(self._text)
        self._ends = np.zeros(len(sentences), np.int32)
        self._steps = np.zeros(4 * len(self._text), np.int32)
        self._chart = self._new_chart(0)

    def parse(self, rules: Rules, quota: int) -> Parses:
        """Read sentences until `quota` of them have had no derivation."""
        arguments = *self._arguments(rules), self._text, quota, self._tops, self._steps, self._ends
        read = self._run(len(self._text), chart.parse, *arguments)
        if read < 0:
            self._steps = np.zeros(2 * len(self._steps), np.int32)
            return self.parse(rules, quota)
        ends = self._ends[:read]
        steps = self._steps[: ends[-1]].copy()
        weights = np.repeat(self._weights[:read], np.diff(ends, prepend=0))
        uses = np.bincount(steps, weights, len(rules)).astype(int).tolist()
        tops = self._tops.tobytes().decode("utf-32-le").split(END, read)[:read]
        counts = self.sentences.values()
        covers = [(START + top, n) for top, n in zip(tops, counts, strict=False) if top != START]
        used = [(rule, count) for rule, count in zip(rules, uses, strict=True) if count]
        failed = sum(count for _, count in covers)
        return Parses(tidy(pooled(used + covers)), read, failed, list(rules), steps, weights)

    def subsume(self, rules: Rules) -> Rules:
        """The grammar without the rules that others derive, where dropping them saves bits."""
        space, grammar, counts, *sizes = self._arguments(rules)
        if not self._run(len(grammar), chart.subsume, space, grammar, counts, *sizes, self._steps):
            return rules
        return tidy({rule: n for rule, n in zip(rules, counts.tolist(), strict=True) if n})

    def _run(self, work: int, loop: Any, *arguments: Any) -> int:
        outcome: int = _RUN(work, loop, *arguments)
        self.effort.spent += int(self._chart.tally[chart.STEPS]) // _STEPS_A_UNIT
        return outcome

    def _arguments(self, rules: Rules) -> tuple[chart.Chart, Any, Any, int, float]:
        grammar, classes = as_array(rules), set(heads(rules))
        symbols = max(self.code.first_class, int(grammar.max(initial=0)) + 1)
        if symbols + len(grammar) > len(self._chart.states):
            self._chart = self._new_chart(2 * (symbols + len(grammar)))
        counts = np.fromiter(rules.values(), np.int64, len(rules))
        return self._chart, grammar, counts, symbols, self.code.symbol_bits(len(classes))

    def _new_chart(self, states: int) -> chart.Chart:
        places = max(map(len, self.sentences)) + 1
        items = min(places * places * (states + 1), MOST_ITEMS)
        tables = (states, 5), (states, 5), (items, 8), (places, 3), *[(places, states)] * 2, items
        tally = np.array([0, 0, self.effort.allowed * _STEPS_A_UNIT], np.int64)
        arrays = [np.zeros(shape, np.int32) for shape in tables]
        return chart.Chart._make([*arrays, tally])
