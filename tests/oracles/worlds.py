"""Every world of a pattern file, with causes that may meet; and maximum entropy over that list."""

from itertools import product

import numpy as np
from scipy.special import softmax

from sp_reasoner.readings.message.occasions import occasions_of


def every_world(corpus):
    """Each world's probability and its set: ("start", head), heads, branches and symbols."""
    model = occasions_of(corpus)
    own = {head: count for head in model.heads() if (count := model.own_count(head))}
    if corpus.occasions:
        ways = [
            [(n / corpus.occasions, [h]), (1 - n / corpus.occasions, [])] for h, n in own.items()
        ]
    else:
        ways = [[(count / sum(own.values()), [head]) for head, count in own.items()]]

    def grown(probability, world, waiting):
        if not waiting:
            yield probability, world
        elif (head := waiting[0]) in world:
            yield from grown(probability, world, waiting[1:])
        else:
            groups = [head.cases, *([link] for link in head.links)]
            for chance, branches in _chosen([_one_of(each) for each in groups]):
                held = {symbol for each in branches for symbol in each.pattern.symbols}
                brought = [below for each in branches for _, below in model.brings(each)]
                larger = world | {head, head.name, *branches, *held}
                yield from grown(probability * chance, larger, waiting[1:] + brought)

    return [
        world
        for chance, heads in _chosen(ways)
        for world in grown(chance, {("start", head) for head in heads}, heads)
    ]


def _one_of(branches):
    rest = 1 - sum(each.probability for each in branches)
    return [*((each.probability, [each]) for each in branches), (rest, [])]


def _chosen(ways):
    for choice in product(*([each for each in own if each[0] > 1e-12] for own in ways)):
        yield np.prod([p for p, _ in choice]), [each for _, own in choice for each in own]


def most_entropic(corpus, worlds):
    """The same worlds, told only each start's probability and each pattern's given its head."""
    model, sets = occasions_of(corpus), [world for _, world in worlds]
    rows = []
    for head in model.heads():
        starts = np.array([("start", head) in each for each in sets])
        rows.append(starts - starts @ [p for p, _ in worlds])
        for branch in (*head.cases, *head.links):
            rows.append([(branch in w) - branch.probability * (head in w) for w in sets])
    features, p = np.array(rows, float).T, np.array([p for p, _ in worlds])
    weights = np.linalg.lstsq(features - features.mean(0), np.log(p) - np.log(p).mean())[0]
    for _ in range(500):  # Newton's method on log Z, with steps of limited length
        p = softmax(features @ weights)
        if np.abs(slope := p @ features).max() < 1e-14:
            break
        centred = features - slope
        step = np.linalg.lstsq(centred.T @ (p[:, None] * centred), slope, rcond=1e-13)[0]
        weights -= step / max(1, np.abs(centred @ step).max())
    return list(zip(p, sets, strict=True))


def probability(worlds, asked, seen):
    matching = [(p, world) for p, world in worlds if world.issuperset(seen)]
    return (
        sum(p for p, w in matching if asked in w) / sum(p for p, _ in matching)
        if matching
        else None
    )


def diamonds(rng):
    """Links and cases on which a symbol can be reached in several ways."""
    old = {}
    for _ in range(7):
        cause, effect = sorted(rng.sample(range(6), 2))
        middle = [f"x{rng.randrange(3)}"] * (rng.random() < 0.4)
        old[f"e{cause}", *middle, f"e{effect}"] = rng.randint(1, 100)
    return old
