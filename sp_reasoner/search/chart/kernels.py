"""The chart's inner loops: plain Python for small work, the same functions compiled for large.

A *node* is a label over a stretch of New, and an *edge* is one way to build it from at most two
others. Node 0, edge 0 and label 0 stand for none.
"""

from typing import NamedTuple

from sp_reasoner.base.compiling import borrowed
from sp_reasoner.search.chart.arrays import Ints

OMITTED = 2
"""The faults of a slot left empty, or of a word that a rule has and New lacks."""
LEFT_OVER = 3
"""The faults of a word of New that no rule takes: more than one omission, less than two."""
UNKNOWN_LEFT_OVER = 2
"""Those of an unknown word, for which it is not worth making a place with an omission."""
NO_RULE = -1


class Productions(NamedTuple):
    """A grammar in steps of one or two labels, parent <- left right, sorted by `left`."""

    parent: Ints
    left: Ints
    right: Ints
    rule: Ints  # the rule that the step completes, or NO_RULE
    left_offsets: Ints  # (labels + 1,) where each label's steps begin
    by_right: Ints  # the steps again, sorted by `right`
    right_offsets: Ints
    absence: Ints  # (symbols,) the faults of leaving out each label that rules mention


class Chart(NamedTuple):
    """Nodes and edges as linked lists, and the tables that find them."""

    allowance: int  # the most faults that a node may have
    slack: Ints  # (words + 1,) the most that one step may add before each word, and at the end
    passed: Ints  # (words + 1,) the faults of leaving over all the words before each
    used: Ints  # (2,) nodes and edges so far; an edge that is dropped still counts, as work
    growth: Ints  # (words + 1, 2) `used` after each row
    label: Ints  # from here: one entry for each node
    start: Ints
    end: Ints
    faults: Ints
    first_edge: Ints
    next_node: Ints  # in its `pending` list, and afterwards in its `starting` list
    rule: Ints  # from here: one entry for each edge
    left: Ints
    right: Ints
    next_edge: Ints
    latest: Ints  # (words + 1, labels) the node last made with this end and label
    pending: Ints  # (words + 1,) the nodes of this row still to be extended, by their end
    starting: Ints  # (words + 1, symbols) finished nodes, by start and label
    empty: Ints  # (labels,) finished nodes that span no word


def fill(steps: Productions, chart: Chart, words: Ints) -> int:
    """Find every node within the allowance, and its edges of fewest faults.

    Rows of nodes with one start are filled from the last word back, so whatever can follow a
    node is known before it. The first row holds the empty nodes, which serve at every position.
    Returns the number of rows finished, which is short of words + 1 if the chart ran out of room.
    """
    steps, chart, size = borrowed(steps), borrowed(chart), len(words)
    for label in range(1, len(steps.absence)):
        _add(chart, label, size, size, NO_RULE, 0, 0, steps.absence[label])
    for row in range(size + 1):
        start = size - row
        for end in range(start + 1, size + 1):
            skipped = chart.passed[end] - chart.passed[start + 1]
            if skipped > chart.slack[start + 1]:
                break
            _add(chart, words[start], start, end, NO_RULE, 0, 0, skipped)
        for end in range(start, size + 1):
            while chart.pending[end]:
                _extend_least_faulty(steps, chart, end)
                if _is_full(chart):
                    return row
        if _is_full(chart):
            return row
        chart.growth[2 * row], chart.growth[2 * row + 1] = chart.used[0], chart.used[1]
    return size + 1


def _is_full(chart: Chart) -> bool:
    return bool(chart.used[0] == len(chart.label) or chart.used[1] == len(chart.rule))


def _extend_least_faulty(steps: Productions, chart: Chart, end: int) -> None:
    """Faults only add up, so the pending nodes with the fewest are final (Dijkstra's argument)."""
    fewest, node = chart.allowance, chart.pending[end]
    while node:
        fewest, node = min(fewest, chart.faults[node]), chart.next_node[node]
    node, chart.pending[end] = chart.pending[end], 0
    while node:
        following = chart.next_node[node]
        if chart.faults[node] == fewest:
            _extend(steps, chart, node)
        else:
            chart.next_node[node], chart.pending[end] = chart.pending[end], node
        node = following


def _extend(steps: Productions, chart: Chart, node: int) -> None:
    """Use a final node alone, before each node that can follow it, and after each empty one."""
    label, start, end = chart.label[node], chart.start[node], chart.end[node]
    symbols = len(steps.absence)
    for step in range(steps.left_offsets[label], steps.left_offsets[label + 1]):
        parent, wanted, rule = steps.parent[step], steps.right[step], steps.rule[step]
        other = chart.empty[wanted]
        if (other or not wanted) and (start == end or chart.faults[other] <= chart.slack[end]):
            _add(chart, parent, start, end, rule, node, other, 0)
        other = chart.starting[end * symbols + wanted]
        while other:
            _add(chart, parent, start, chart.end[other], rule, node, other, 0)
            other = chart.next_node[other]
    if start == end:
        chart.empty[label] = node
    elif label < symbols:
        cell = start * symbols + label
        chart.next_node[node], chart.starting[cell] = chart.starting[cell], node
    for index in range(steps.right_offsets[label], steps.right_offsets[label + 1]):
        step = steps.by_right[index]
        other = chart.empty[steps.left[step]]
        if other and (start == end or chart.faults[other] <= chart.slack[start]):
            _add(chart, steps.parent[step], start, end, steps.rule[step], other, node, 0)


def _add(
    chart: Chart, label: int, start: int, end: int, rule: int, left: int, right: int, faults: int
) -> None:
    faults += chart.faults[left] + chart.faults[right]
    if faults > chart.allowance or _is_full(chart):
        return
    cell = end * len(chart.empty) + label
    node, edge = chart.latest[cell], chart.used[1]
    chart.used[1] = edge + 1
    if not node or chart.start[node] != start:
        node = chart.latest[cell] = chart.used[0]
        chart.used[0] = node + 1
        chart.label[node], chart.start[node], chart.end[node] = label, start, end
        chart.next_node[node], chart.pending[end] = chart.pending[end], node
        chart.faults[node] = faults + 1
    if faults < chart.faults[node]:
        chart.faults[node], chart.first_edge[node] = faults, 0
    if faults == chart.faults[node]:
        chart.rule[edge], chart.left[edge], chart.right[edge] = rule, left, right
        chart.next_edge[edge], chart.first_edge[node] = chart.first_edge[node], edge


def least_faulty(chart: Chart, slots: int, roots: Ints) -> tuple[int, int]:
    """List in `roots` the trees with the fewest faults. Returns their number, and those faults.

    The labels of slots are those below `slots`. Words before and after a tree are left over.
    """
    listed = fewest = 0
    for node in range(1, chart.used[0]):
        start, end = chart.start[node], chart.end[node]
        if start < end and chart.label[node] < slots:
            faults = chart.faults[node] + chart.passed[start] + chart.passed[-1] - chart.passed[end]
            if not listed or faults < fewest:
                listed, fewest = 0, faults
            if faults == fewest:
                roots[listed] = node
                listed += 1
    return listed, fewest
