"""Build the chart of a sentence, within the memory budget."""

from math import log

import numpy as np
from attrs import frozen

from sp_reasoner.base.limits import require_memory
from sp_reasoner.search.chart.kernels import (
    NO_RULE,
    OMITTED,
    Chart,
    Ints,
    Productions,
    Runner,
    fill,
)
from sp_reasoner.search.chart.rules import Part, Rules, name_of

_NOTHING = 1
"""The label that an empty rule is built from."""

# What one of each takes, in the chart and in the forest made from it.
_NODE_BYTES, _EDGE_BYTES = 96, 56
_FIRST_ROOM = 2_000
_SURE_GROWTH = 1_000_000
"""The edges that a chart must have before its growth so far is taken to foretell the rest."""


@frozen(eq=False)
class Parser:
    """Rules as arrays. Each part has a label, and so has each run of parts that begins a rule."""

    grammar: Rules
    words: dict[str, int]
    slots: Ints
    roots: Ints
    steps: Productions
    run: Runner

    def chart(
        self, words: Ints, allowance: int, slack: Ints, memory_gb: float, most_edges: float = np.inf
    ) -> Chart | None:
        """The chart of these labels, or None if it would pass `most_edges`.

        Each try that runs out of room shows how the chart grows, and so how much it needs.
        """
        room = np.full(2, _FIRST_ROOM + (len(self.steps.left_offsets) * 4 if allowance else 0))
        self._require(memory_gb, words, room)
        while True:
            chart = self._blank(allowance, slack, *room)
            rows = self.run(
                room[1] - _FIRST_ROOM + len(words) ** 2 / 20, fill, self.steps, chart, words
            )
            if rows > len(words):
                return chart
            needed = _extrapolate(chart.growth[:rows], len(words))
            sure = chart.used[1] >= _SURE_GROWTH
            if max(chart.used[1], needed[1] * sure) >= most_edges:
                return None
            ceiling = np.inf if sure else _SURE_GROWTH
            room = np.maximum(2 * chart.used, np.minimum(1.3 * needed, ceiling)).astype(np.int64)
            self._require(memory_gb, words, room)

    def _require(self, memory_gb: float, words: Ints, room: np.ndarray) -> None:
        tables = 4 * (len(words) + 1) * (len(self.steps.left_offsets) + len(self.steps.absence))
        estimate = tables + _NODE_BYTES * float(room[0]) + _EDGE_BYTES * float(room[1])
        hint = "split New into sentences and give them as a batch, or raise --memory"
        addressable_gb = _EDGE_BYTES * 2**31 / 1e9
        work = f"the chart of {len(words):,} words"
        require_memory(estimate, min(memory_gb, addressable_gb), work, hint)

    def _blank(self, allowance: int, slack: Ints, nodes: int, edges: int) -> Chart:
        def zeros(*shape: int) -> Ints:
            return np.zeros(shape, np.int32)

        words, labels = len(slack) - 1, len(self.steps.left_offsets)
        per_node, per_edge = np.empty((6, nodes), np.int32), np.empty((4, edges), np.int32)
        per_node[:, 0] = 0
        used, growth = np.ones(2, np.int32), zeros(words + 1, 2)
        latest, pending = zeros(words + 1, labels), zeros(words + 1)
        starting, empty = zeros(words + 1, len(self.steps.absence)), zeros(labels)
        return Chart._make(
            [allowance, slack, used, growth, *per_node, *per_edge, latest, pending, starting, empty]
        )


def _extrapolate(growth: Ints, words: int) -> np.ndarray:
    """The nodes and edges of the whole chart, if they keep to the power law of its first rows."""
    done = len(growth) - 1
    if done < 2:
        return np.zeros(2)
    half, whole = (growth[row] - growth[0] + 1.0 for row in (done // 2, done))
    power = np.clip(np.log(whole / half) / log(done / (done // 2)), 1, [2, 3])
    return np.asarray(growth[0] + whole * (words / done) ** power)


def build_parser(grammar: Rules) -> Parser:
    """Cut each rule into steps of two labels. Rules that begin alike share their first steps."""
    rules = grammar.rules
    parts = dict.fromkeys(part for rule in rules for part in (rule.slot, *rule.parts))
    marks = [part for part in parts if part.kind == "mark"]
    parts |= dict.fromkeys(Part("word", mark.symbols) for mark in marks)
    labels = {part: label for label, part in enumerate(parts, _NOTHING + 1)}
    symbols = len(labels) + _NOTHING + 1
    runs: dict[tuple[int, int], int] = {}
    steps = [(labels[mark], labels[Part("word", mark.symbols)], 0, NO_RULE) for mark in marks]
    for number, rule in enumerate(rules):
        left, *rest = [labels[part] for part in rule.parts] or [_NOTHING]
        for middle in rest[:-1]:
            left = runs.setdefault((left, middle), symbols + len(runs))
        steps.append((labels[rule.slot], left, rest[-1] if rest else 0, number))
    steps += [(run, left, right, NO_RULE) for (left, right), run in runs.items()]
    absence = np.full(symbols, OMITTED, np.int32)
    absence[[_NOTHING, *map(labels.__getitem__, marks)]] = 0
    return Parser(
        grammar,
        {name_of(part): label for part, label in labels.items() if part.kind == "word"},
        np.array([label for part, label in labels.items() if part.kind == "slot"], np.int32),
        np.array(sorted(map(labels.__getitem__, grammar.roots)), np.int32),
        _indexed(steps, absence, symbols + len(runs)),
        Runner(),
    )


def _indexed(steps: list[tuple[int, int, int, int]], absence: Ints, labels: int) -> Productions:
    table = np.array(steps, np.int32).reshape(-1, 4)
    parent, left, right, rule = table[np.argsort(table[:, 1], kind="stable")].T.copy()
    by_right = np.argsort(right, kind="stable").astype(np.int32)
    left_offsets, right_offsets = (
        np.searchsorted(each, np.arange(labels + 1)).astype(np.int32)
        for each in (left, right[by_right])
    )
    return Productions(parent, left, right, rule, left_offsets, by_right, right_offsets, absence)
