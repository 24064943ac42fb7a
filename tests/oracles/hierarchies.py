"""Class hierarchies in the paper's style, with queries whose answer is known by construction."""

from sp_reasoner.corpus import Corpus


def deep_query(random, classes, values=12):
    """Old, and a New that the rows from the top class down to a deep one match in full.

    Each class fills the slot of its level, and New gives the values of the three lowest levels.
    """
    above, level, value = {}, {0: 0}, {}
    for own in range(1, classes):
        above[own] = random.choice(
            [each for each in range(own)[-classes // 3 :] if level[each] < 7] or [0]
        )
        level[own] = level[above[own]] + 1
        value[own] = f"v{level[own]}_{random.randrange(values)}"
    slots = " ".join(f"a{n} #a{n}" for n in range(8))
    old = {f"k0 description {slots} #description #k0": 100_000}
    for own, parent in above.items():
        filled = f"description a{level[own]} {value[own]} #a{level[own]} #description"
        old[f"k{parent} k{own} {filled} #k{own} #k{parent}"] = random.randint(1, 1000)
    path = [random.choice([own for own in level if level[own] >= max(level.values()) - 2])]
    while above[path[-1]]:
        path.append(above[path[-1]])
    new = ["description", *[value[own] for own in sorted(path[:3])], "#description"]
    return Corpus(old), " ".join(new)
