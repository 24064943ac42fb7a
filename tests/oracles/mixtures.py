"""Slow, obvious twins of the learner of patterns, and tables to try it on."""

from itertools import product
from math import factorial, log, prod

import numpy as np

from pci_bridge.bayes.table import DataTable


def table_of(codes, names=None):
    names = names or [f"c{at:02}" for at in range(codes.shape[1])]
    return DataTable.from_rows(names, [[f"v{each}" for each in row] for row in codes.tolist()])


def planted(seed, rows=600, columns=12, values=3, patterns=3, named=5):
    """Uniform noise, in which each row copies one pattern's values nine times in ten."""
    rng = np.random.default_rng(seed)
    codes, owner = rng.integers(0, values, (rows, columns)), rng.integers(0, patterns, rows)
    truth = []
    for pattern in range(patterns):
        own = {int(at): int(rng.integers(values)) for at in rng.choice(columns, named, False)}
        for column, value in own.items():
            codes[(owner == pattern) & (rng.random(rows) < 0.9), column] = value
        truth.append({(f"c{column:02}", f"v{value}") for column, value in own.items()})
    return table_of(codes), truth


def paired(seed, rows=400, pairs=7):
    """Independent pairs of columns, in each of which the second is the first or the next."""
    rng = np.random.default_rng(seed)
    first = rng.integers(0, 3, (rows, pairs))
    return table_of(np.hstack([first, (first + (rng.random(first.shape) < 0.1)) % 3]))


def slots_of(cases):
    return [
        range(start, start + size) for start, size in zip(cases.starts, cases.sizes, strict=True)
    ]


def named_values(counts, background, price):
    """The values that one pattern names in one slot."""
    rest = list(range(len(counts)))
    while len(rest) > 1:
        s, whole = sum(counts[v] for v in rest), sum(background[v] for v in rest)
        gains = {}
        for v in rest:
            p, q = background[v] / whole, (counts[v] + 0.5) / (s + 1)
            gain = counts[v] * log(q / p) + (s - counts[v]) * log((1 - q) / (1 - p))
            gains[v] = (round(gain, 8), q > p)
        best = max(rest, key=gains.get)
        if gains[best][0] <= price:
            break
        rest.remove(best)
    return set(range(len(counts))) - set(rest)


def slot_table(counts, background, named):
    z = sum(counts) + (len(named) + 1) / 2
    rest = [v for v in range(len(counts)) if v not in named]
    s, whole = sum(counts[v] for v in rest), sum(background[v] for v in rest)
    return [
        (counts[v] + 0.5) / z if v in named else (s + 0.5) / z * background[v] / whole
        for v in range(len(counts))
    ]


def row_weights(cases, patterns, any_class=False):
    """π · Π T for each distinct row and pattern, or 0 where their classes differ."""
    return np.array(
        [
            [
                (any_class or own == label)
                * n
                / patterns.rows.sum()
                * prod(t[cases.starts + row][row >= 0])
                for own, n, t in zip(patterns.labels, patterns.rows, patterns.tables, strict=True)
            ]
            for row, label in zip(cases.codes, cases.labels, strict=True)
        ]
    )


def code_length(cases, patterns):
    values, rows = sum(cases.sizes), sum(cases.counts)
    length = (values - len(cases.sizes)) * log(rows) / 2 - log(factorial(len(patterns)))
    for m, n in zip(patterns.named.sum(axis=1).tolist(), patterns.rows, strict=True):
        length += m * (log(values) + log(max(n, 1)) / 2) - log(factorial(m))
        length += 2 * log(m + 1) + log(2) + log(rows) / 2
    return length - cases.counts @ np.log(row_weights(cases, patterns).sum(axis=1))


def split_score(cases, rows, slot, value):
    """Σ max(0, n·I − (r − 1) / 2) over the other slots, among some of the distinct rows."""
    score = 0.0
    for other in set(range(len(cases.sizes))) - {slot}:
        both_shown = rows & (cases.codes[:, [slot, other]] >= 0).all(axis=1)
        codes, counts = cases.codes[both_shown], cases.counts[both_shown]
        has = codes[:, slot] == value
        shown, information = set(codes[:, other]), 0.0
        for side, state in product((has, ~has), shown):
            there = codes[:, other] == state
            if both := counts[side & there].sum():
                expected = counts[side].sum() * counts[there].sum() / counts.sum()
                information += both * log(both / expected)
        score += max(0, information - max(len(shown) - 1, 0) / 2)
    return score


def weights_given(mixture, observed):
    """P(pattern, observations) for each pattern, listing the values of every slot."""
    return np.array(
        [
            share
            * prod(
                sum(
                    slot.tables[*states, at]
                    for states in np.ndindex(slot.tables.shape[:-1])
                    if all(
                        observed.get(c, s) == s for c, s in zip(slot.columns, states, strict=True)
                    )
                )
                for slot in mixture.slots
            )
            for at, share in enumerate(mixture.shares)
        ]
    )


def posterior(mixture, target, observed):
    states = range(len(mixture.columns[target].states))
    joint = np.array([weights_given(mixture, observed | {target: s}).sum() for s in states])
    return joint / joint.sum()
