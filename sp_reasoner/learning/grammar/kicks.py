"""Damage to a grammar. Most kinds make it stricter, which no step of a descent does.

Afterwards the counts are mere weights, and some sentences may have no derivation.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import log2
from random import Random

from sp_reasoner.learning.grammar.code import START, Code, Rules, pooled
from sp_reasoner.learning.grammar.parser import Fillers

_LONG = 12
_NARROWED = 3
_SURPRISING = 5
"""In bits."""


def kicks(rules: Rules, fillers: Fillers, code: Code, random: Random) -> Iterator[Rules]:
    """First the changes that the sentences suggest, and then random ones without end."""
    if any(rule[0] == START and len(rule) > _LONG for rule in rules):
        yield _listed(rules)
    yield from islice(_narrowed(rules, fillers, code.new_class(rules)), _NARROWED)
    while fillers:
        yield _damaged(rules, fillers, code, random)


def _listed(rules: Rules) -> Rules:
    """Let a sentence be any list of the parts of sentences. Long ones share too few frames."""
    parts = [(START + s, n) for rule, n in rules.items() if rule[0] == START for s in rule[1:]]
    others = [(rule, count) for rule, count in rules.items() if rule[0] != START]
    return pooled([*parts, *((rule + START, count) for rule, count in parts), *others])


def _narrowed(rules: Rules, fillers: Fillers, new: str) -> Iterator[Rules]:
    """Where a slot shuns some rules of its class, make a subclass of the others."""
    totals: Counter[str] = Counter()
    for rule, count in rules.items():
        totals[rule[0]] += count
    surprise: Counter[frozenset[str]] = Counter()
    for (rule, at), used in fillers.items():
        share = sum(rules[each] for each in used) / totals[rule[at]]
        surprise[frozenset(used)] -= int(used.total() * log2(share))
    for subclass, bits in surprise.most_common():
        if bits >= _SURPRISING:
            slots = {slot for slot, used in fillers.items() if used.keys() <= subclass}
            slots |= {(rule, 0) for rule in subclass}
            head = min(subclass)[0]
            renamed = [
                ("".join(new if (rule, at) in slots else s for at, s in enumerate(rule)), count)
                for rule, count in rules.items()
            ]
            yield pooled([*renamed, (head + new, totals[head])])


def _damaged(rules: Rules, fillers: Fillers, code: Code, random: Random) -> Rules:
    """Make one or two changes, each at a random slot: a place in a rule where a class stands."""
    for _ in range(random.choice((1, 2))):
        slots = [slot for slot in fillers if slot[0] in rules]
        if not slots:
            break
        rule, at = slot = random.choice(slots)
        before, after = rule[:at], rule[at + 1 :]
        others = [(each, count) for each, count in rules.items() if each != rule]
        used = [(each[1:], count) for each, count in fillers[slot].items()]
        match random.choice(("clone", "expand", "drop the class", "drop a rule")):
            case "clone":
                new = chr(max(code.first_class, 1 + ord(max("".join(rules)))))
                own = [(new + body, count) for body, count in used]
                rules = pooled([*others, (before + new + after, rules[rule]), *own])
            case "expand":
                rules = pooled([*others, *((before + body + after, n) for body, n in used)])
            case "drop the class" if rule[at] != START:
                rules = {each: count for each, count in others if rule[at] not in each}
            case _:
                rules = dict(others)
    return rules
