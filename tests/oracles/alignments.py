"""Every legal alignment, found and scored by reading the rules literally.

Nothing here is shared with the product. An alignment is a list of rows, New first, and each row
gives the name of the column of each of its symbols.
"""

from collections import Counter
from itertools import combinations, pairwise, permutations, product
from math import log, log2
from typing import NamedTuple


class Outcome(NamedTuple):
    cd: float
    code_bits: float
    covered: tuple[int, ...]
    patterns: tuple[tuple[str, ...], ...]
    layout: "Layout"
    order: list


class TooMany(Exception):
    """The corpus has more alignments than the caller will wait for."""


class Layout:
    def __init__(self, new, rows):
        """`new` lists (position, piece, symbol). `rows` lists (pattern, names of columns)."""
        self.new, self.rows = new, rows
        self.new_row = [("new", position) for position, _, _ in new]
        self.symbol = {("new", position): symbol for position, _, symbol in new}
        self.cells = {}
        for number, (pattern, columns) in enumerate(rows):
            for at, column in enumerate(columns):
                self.symbol[column] = pattern[at]
                self.cells.setdefault(column, []).append((number, at))
        self.observed = [column for column in self.new_row if column in self.cells]

    def order(self):
        """The projection, or None if there is a cycle or a mismatch."""
        later = {column: set() for column in self.cells}
        for line in [self.observed, *(columns for _, columns in self.rows)]:
            for left, right in pairwise(line):
                later[left].add(right)
        for middle, column in product(later, repeat=2):
            if middle in later[column]:
                later[column] |= later[middle]
        if any(column in later[column] for column in later):
            return None
        for one, other in combinations(later, 2):
            if one not in later[other] and other not in later[one]:
                if self.may_follow(one, other):
                    later[other].add(one)
                elif self.may_follow(other, one):
                    later[one].add(other)
                else:
                    return None
        return sorted(later, key=lambda column: -len(later[column]))

    def may_follow(self, column, other):
        last = all(at == len(self.rows[number][0]) - 1 for number, at in self.cells[column])
        joined = other not in self.observed and len(self.cells[other]) > 1
        return column in self.observed and last and joined

    def pair_is_legal(self, one, other, order):
        (pattern, columns), (other_pattern, other_columns) = one, other
        if set(columns) <= set(other_columns):
            return False
        if pattern == other_pattern and (
            any(a == b for a, b in zip(columns, other_columns, strict=True))
            or self.span(columns, order) == self.span(other_columns, order)
        ):
            return False
        for (a, b), (c, d) in product(brackets(pattern), brackets(other_pattern)):
            if (columns[a] == other_columns[c]) != (columns[b] == other_columns[d]):
                return False
        for at, column in enumerate(columns):
            if pattern[at] == "<" and column in other_columns:
                there = other_columns.index(column)
                if columns[at + 1 : at + 2] != other_columns[there + 1 : there + 2]:
                    return False
        return second(*one) is None or second(*one) != second(*other)

    def span(self, columns, order):
        before, up_to = order[: order.index(columns[0])], order[: order.index(columns[-1]) + 1]
        return len(set(before) & set(self.observed)), len(set(up_to) & set(self.observed))

    def legal_order(self):
        order = self.order()
        pairs = permutations(self.rows, 2)
        return order if order and all(self.pair_is_legal(*pair, order) for pair in pairs) else None

    def with_row(self, pattern):
        choices = [
            [(len(self.rows), at), *(c for c, other in self.symbol.items() if other == symbol)]
            for at, symbol in enumerate(pattern)
        ]
        for columns in product(*choices):
            if len(set(columns)) == len(columns) and self.symbol.keys() & columns:
                yield Layout(self.new, [*self.rows, (pattern, columns)])


def brackets(pattern):
    pairs = []
    for at, symbol in enumerate(pattern):
        opener = "<" if symbol == ">" else symbol[1:] if symbol.startswith("#") else None
        closed = [start for start, _ in pairs]
        still_open = [i for i in range(at) if pattern[i] == opener and i not in closed]
        if still_open:
            pairs.append((still_open[-1], at))
    return pairs


def second(pattern, columns):
    at = 2 if pattern[0] == "<" else 1
    return columns[at] if (0, len(pattern) - 1) in brackets(pattern) and at < len(pattern) else None


class Scorer:
    def __init__(self, old, new_symbols):
        self.old, self.counts = old, Counter(new_symbols)
        for pattern, frequency in old.items():
            for symbol in pattern:
                self.counts[symbol] += frequency

    def minimum(self, symbol):
        return log2(self.counts.total() / self.counts[symbol])

    def gap(self, steps):
        types = len(self.counts)
        return log(1 - (1 - 1 / types) ** steps) / log(1 / types) if types > 1 else 1

    def encoding(self, pattern):
        others = [other for other in self.old if other != pattern]
        lengths = range(1, len(pattern) + 1)
        unique = (n for n in lengths if all(other[:n] != pattern[:n] for other in others))
        ids = set(range(next(unique, len(pattern))))
        if pattern[-1].startswith("#"):
            ids.add(len(pattern) - 1)
        return sum(self.minimum(pattern[at]) for at in ids)

    def new_bits(self, layout):
        hits = [(at, piece) for at, piece, _ in layout.new if ("new", at) in layout.cells]
        bits = 0
        for (before, piece_before), (at, piece) in pairwise([(None, None), *hits]):
            here, there, steps = ("new", at), ("new", before), 1
            if piece == piece_before:
                both = [row for _, row in layout.rows if here in row and there in row]
                steps = (at - before) * min(
                    (r.index(here) - r.index(there) for r in both), default=1
                )
            bits += 10 * self.minimum(layout.symbol[here]) * self.gap(steps)
        return bits

    def sp61(self, layout, order):
        def precedence(number):
            pattern, columns = layout.rows[number]
            return order.index(columns[0]), -round(self.encoding(pattern), 9), pattern

        bits = 0
        for number, (pattern, columns) in enumerate(layout.rows):
            hits = [c for c in columns if c in layout.observed or len(layout.cells[c]) > 1]
            value = self.encoding(pattern)
            for before, column in pairwise([None, *hits]):
                if min((row for row, _ in layout.cells[column]), key=precedence) != number:
                    steps = 1
                    if before is not None:
                        steps *= columns.index(column) - columns.index(before)
                        steps *= order.index(column) - order.index(before)
                    value -= self.minimum(layout.symbol[column]) * self.gap(steps)
            bits += max(value, 0)
        return bits


def every_layout(old, new, most):
    """Each legal alignment with its projection, for one order of the pieces."""
    stage, tried = [Layout(new, [])], 0
    while stage:
        grown = {}
        for layout in (child for each in stage for p in old for child in each.with_row(p)):
            if (tried := tried + 1) > most:
                raise TooMany
            if order := layout.legal_order():
                rows = frozenset((p, tuple(map(order.index, row))) for p, row in layout.rows)
                hits = tuple((column, order.index(column)) for column in layout.observed)
                grown[rows, hits] = layout, order
        yield from grown.values()
        stage = [layout for layout, _ in grown.values()]


def every_alignment(old, pieces, most=20_000):
    """Best first. `old` maps tuples of symbols to frequencies, and `pieces` are such tuples."""
    flat = [(piece, symbol) for piece, symbols in enumerate(pieces) for symbol in symbols]
    scorer, best = Scorer(old, [symbol for _, symbol in flat]), {}
    for pieces_order in permutations(range(len(pieces))):
        new = [(at, p, s) for piece in pieces_order for at, (p, s) in enumerate(flat) if p == piece]
        for layout, order in every_layout(old, new, most):
            code_bits = scorer.sp61(layout, order)
            covered = tuple(sorted(position for _, position in layout.observed))
            patterns = tuple(sorted(pattern for pattern, _ in layout.rows))
            cd = scorer.new_bits(layout) - code_bits
            outcome = Outcome(cd, code_bits, covered, patterns, layout, order)
            key = identity(layout, order)
            best[key] = min(outcome, best.get(key, outcome), key=rank)
    return sorted(best.values(), key=rank)


def identity(layout, order):
    """The hits, rows and joins. A row is named by its pattern and its place among its repeats."""

    def name(number):
        pattern, columns = layout.rows[number]
        starts = [order.index(row[0]) for other, row in layout.rows if other == pattern]
        return pattern, sorted(starts).index(order.index(columns[0]))

    shared = (cells for cells in layout.cells.values() if len(cells) > 1)
    joins = frozenset(frozenset((name(number), at) for number, at in cells) for cells in shared)
    return frozenset(layout.observed), frozenset(map(name, range(len(layout.rows)))), joins


def rank(outcome):
    return -round(outcome.cd, 9), -len(outcome.covered), outcome.covered, outcome.code_bits


def reference_set(outcomes):
    return [each for each in outcomes if each.covered == outcomes[0].covered]


def specific_shares(reference):
    general = {
        identity(Layout(each.layout.new, rows), each.order)[1:]
        for each in reference
        for size in range(1, len(each.patterns))
        for rows in combinations(each.layout.rows, size)
    }
    weights = [
        2**-e.code_bits * (identity(e.layout, e.order)[1:] not in general) for e in reference
    ]
    return [weight / sum(weights) for weight in weights]


def random_case(random):
    """A small corpus and a New: plain, with brackets of either style, or with New in pieces."""
    letters = "abcdefgh"[: random.randint(4, 8)]
    style = random.choice(["plain", "plain", "plain", "hash", "angle"])

    def pattern():
        if style == "plain" or random.random() < 0.2:
            return tuple(random.choices(letters, k=random.randint(1, 4)))
        wrap = (lambda x, *y: (x, *y, "#" + x)) if style == "hash" else lambda *x: ("<", *x, ">")
        slot = wrap(random.choice("XY")) if random.random() < 0.5 else ()
        words = random.choices(letters, k=random.randint(0 if slot else 1, 2))
        return wrap(random.choice("XY"), *words[:1], *slot, *words[1:])

    old = {pattern(): random.randint(1, 100) for _ in range(random.randint(2, 5))}
    new = tuple(random.choices(letters, k=random.randint(1, 4)))
    cut = random.randint(1, len(new)) if random.random() < 0.3 else len(new)
    return old, [piece for piece in (new[:cut], new[cut:]) if piece]
