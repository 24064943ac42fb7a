"""Build the chart of a sentence, within the memory budget."""

from array import array
from itertools import accumulate, chain
from math import inf, log
from operator import itemgetter
from typing import cast

from attrs import frozen

from sp_reasoner.base.limits import require_memory
from sp_reasoner.corpus import Corpus
from sp_reasoner.readings.grammar import UNKNOWN, open_classes
from sp_reasoner.readings.rules import Part, Rule, Rules, find_rules, name_of
from sp_reasoner.search.chart.arrays import Ints, Runner, ints
from sp_reasoner.search.chart.kernels import (
    LEFT_OVER,
    NO_RULE,
    OMITTED,
    UNKNOWN_LEFT_OVER,
    Chart,
    Productions,
    fill,
)

_NEVER = 10**9

# What one of each takes, in the chart and in the forest made from it.
_NODE_BYTES, _EDGE_BYTES = 96, 56
_FIRST_ROOM = 2_000
_SURE_GROWTH = 1_000_000
"""The edges that a chart must have before its growth so far is taken to foretell the rest."""


@frozen(eq=False)
class Parser:
    """Rules as arrays. Each part has a label, and so has each run of parts that begins a rule."""

    grammar: Rules
    rules: tuple[Rule, ...]
    """The grammar's, and then one for an unknown word in each open class."""
    words: dict[str, int]
    unknown: int
    """The label of any other word."""
    slots: int
    """The labels below this are those of slots."""
    roots: list[int]
    steps: Productions
    run: Runner

    def chart(
        self, words: Ints, allowance: int, slack: Ints, memory_gb: float, most_edges: float = inf
    ) -> Chart | None:
        """The chart of these labels, or None if it would pass `most_edges`.

        Each try that runs out of room shows how the chart grows, and so how much it needs.
        """
        nodes = edges = _FIRST_ROOM + (len(self.steps.left_offsets) * 4 if allowance else 0)
        left_over = (UNKNOWN_LEFT_OVER if word == self.unknown else LEFT_OVER for word in words)
        passed = array("i", accumulate(left_over, initial=0))
        while True:
            self._require(memory_gb, words, nodes, edges)
            chart = self._blank(allowance, slack, passed, nodes, edges)
            work = edges + len(words) ** 2 / 20
            if (rows := self.run(work, fill, self.steps, chart, words)) > len(words):
                return chart
            needed = [
                _extrapolate(chart.growth[k : 2 * rows : 2], len(words), 2 + k) for k in (0, 1)
            ]
            sure = chart.used[1] >= _SURE_GROWTH
            if max(chart.used[1], needed[1] * sure) >= most_edges:
                return None
            nodes, edges = (
                int(max(2 * used, min(1.3 * more, inf if sure else _SURE_GROWTH)))
                for used, more in zip(chart.used, needed, strict=True)
            )

    def _require(self, memory_gb: float, words: Ints, nodes: int, edges: int) -> None:
        tables = 4 * (len(words) + 1) * (len(self.steps.left_offsets) + len(self.steps.absence))
        estimate = tables + _NODE_BYTES * nodes + _EDGE_BYTES * edges
        hint = "split New into sentences and give them as a batch, or raise --memory"
        addressable_gb = _EDGE_BYTES * 2**31 / 1e9
        work = f"the chart of {len(words):,} words"
        require_memory(estimate, min(memory_gb, addressable_gb), work, hint)

    def _blank(self, allowance: int, slack: Ints, passed: Ints, nodes: int, edges: int) -> Chart:
        rows, labels = len(slack), len(self.steps.left_offsets)
        sizes = [2 * rows, *[nodes] * 6, *[edges] * 4, rows * labels, rows]
        sizes += [rows * len(self.steps.absence), labels]
        return Chart(allowance, slack, passed, ints(2, 1), *map(ints, sizes))


def _extrapolate(growth: Ints, words: int, highest_power: int) -> float:
    """The nodes or edges of the whole chart, if they keep to the power law of its first rows."""
    done = len(growth) - 1
    if done < 2:
        return 0.0
    half, whole = (growth[row] - growth[0] + 1 for row in (done // 2, done))
    power = min(max(log(whole / half) / log(done / (done // 2)), 1), highest_power)
    return float(growth[0] + whole * (words / done) ** power)


def parser_of(corpus: Corpus, loose: bool = False) -> Parser:
    """The parser of a corpus, built once. `loose` is as for `find_rules`."""
    key = Parser, loose and corpus.start is not None
    if key not in corpus.derived:
        corpus.derived[key] = build_parser(find_rules(corpus, range(len(corpus.patterns)), loose))
    return cast(Parser, corpus.derived[key])


def build_parser(grammar: Rules) -> Parser:
    """Cut each rule into steps of two labels. Rules that begin alike share their first steps."""
    rules = (*grammar.rules, *open_classes(grammar))
    parts = dict.fromkeys(chain(grammar.fillers, *[rule.parts for rule in rules]))
    slots = [part for part in parts if part.kind == "slot"]
    marks = [part for part in parts if part.kind == "mark"]
    words = [Part("word", mark.symbols) for mark in marks]
    named = dict.fromkeys([*slots, *parts, *words, UNKNOWN])
    labels = {part: label for label, part in enumerate(named, 1)}
    nothing = len(labels) + 1  # what an empty rule is built from
    symbols = nothing + 1
    runs: dict[tuple[int, int], int] = {}
    steps = [(labels[m], labels[w], 0, NO_RULE) for m, w in zip(marks, words, strict=True)]
    for number, rule in enumerate(rules):
        left, *rest = [labels[part] for part in rule.parts] or [nothing]
        for middle in rest[:-1]:
            left = runs.setdefault((left, middle), symbols + len(runs))
        steps.append((labels[rule.slot], left, rest[-1] if rest else 0, number))
    steps += [(run, left, right, NO_RULE) for (left, right), run in runs.items()]
    absence = ints(symbols, OMITTED)
    for label in nothing, *map(labels.__getitem__, marks):
        absence[label] = 0
    absence[labels[UNKNOWN]] = _NEVER
    return Parser(
        grammar,
        rules,
        {name_of(part): labels[part] for part in named if part.kind == "word" and part != UNKNOWN},
        labels[UNKNOWN],
        len(slots) + 1,
        sorted(map(labels.__getitem__, grammar.roots)),
        _indexed(steps, absence, symbols + len(runs)),
        Runner(),
    )


def _indexed(steps: list[tuple[int, int, int, int]], absence: Ints, labels: int) -> Productions:
    steps.sort(key=itemgetter(1))
    parent, left, right, rule = (array("i", map(itemgetter(at), steps)) for at in range(4))
    by_right = array("i", sorted(range(len(right)), key=right.__getitem__))
    left_offsets, right_offsets = (_offsets(each, labels) for each in (left, right))
    return Productions(parent, left, right, rule, left_offsets, by_right, right_offsets, absence)


def _offsets(keys: Ints, labels: int) -> Ints:
    """Where each label's steps begin, once they are sorted by these keys."""
    counts = [0] * (labels + 1)
    for key in keys:
        counts[key + 1] += 1
    return array("i", accumulate(counts))
