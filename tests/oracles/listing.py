"""Every occasion of a pattern file, listed; and generated files of the kinds that users write.

A file here is a dict from a tuple of symbols to its frequency. Nothing is shared with the product.
"""

from collections import defaultdict
from itertools import pairwise, product


def _hosted(symbols, heads, unordered):
    """The heads that a pattern hosts, each with its position."""
    return [
        (at, symbol)
        for at, symbol in enumerate(symbols)
        if at and symbol in heads
        if unordered or at == len(symbols) - 1 or "#" + symbol in symbols[at:]
    ]


def _is_frame(symbols, old):
    empty = {a for a, b in pairwise(symbols) if b == "#" + a}
    filled = {a for p in old for a, b in zip(p, p[2:], strict=False) if b == "#" + a and a != p[0]}
    return len(symbols) == 1 or bool(empty & filled)


def every_occasion(old, unordered=False):
    """Each occasion's weight, its start, its patterns, and its symbols in a row's order."""
    own = defaultdict(list)
    for symbols in old:
        own[symbols[0]].append(symbols)
    hosts = {
        head: sum(f for p, f in old.items() for _, h in _hosted(p, own, unordered) if h == head)
        for head in own
    }
    frames = {h: next((p for p in own[h] if _is_frame(p, old)), None) for h in own}

    def total(hosted, patterns):
        links = [old[p] for p in patterns if len(p) == 2]
        cases = sum(old[p] for p in patterns if len(p) != 2)
        return hosted if hosted >= max([cases, *links]) else cases + sum(links)

    def choose(patterns, out_of):
        def one_of(rivals):
            ways = [(old[p] / out_of * q, *rest) for p in rivals for q, *rest in present(p)]
            return [*ways, (1 - sum(old[p] for p in rivals) / out_of, (), ())]

        groups = [[p] for p in patterns if len(p) == 2] + [[p for p in patterns if len(p) != 2]]
        return _together(map(one_of, groups))

    def below(head):
        patterns = [frames[head]] if frames[head] else own[head]
        return choose(patterns, total(hosts[head], patterns))

    def present(symbols):
        hosted = dict(_hosted(symbols, own, unordered))
        parts = [[(1, (symbols,), ())]]
        for at in range(1, len(symbols) - (symbols[-1] == "#" + symbols[0])):
            parts += [[(1, (), (symbols[at],))], *([below(hosted[at])] if at in hosted else [])]
        if symbols == frames[symbols[0]]:
            rest = [p for p in own[symbols[0]] if p != symbols]
            parts.append(choose(rest, total(old[symbols], rest)))
        return _together(parts)

    for head in own:
        patterns = [frames[head]] if frames[head] else own[head]
        closed = all(p[-1] == "#" + head for p in own[head])
        count = 0 if hosts[head] and closed else total(hosts[head], patterns) - hosts[head]
        for probability, used, symbols in below(head) if count else ():
            yield count * probability, head, used, (head, *symbols, *["#" + head] * closed)


def _together(parts):
    ways = [(1, (), ())]
    for part in parts:
        ways = [(p * q, a + b, s + t) for (p, a, s), (q, b, t) in product(ways, part) if q > 1e-14]
    return ways


def in_order(piece, symbols):
    remaining = iter(symbols)
    return all(each in remaining for each in piece)


def posterior(occasions, pieces):
    """P(symbol | every piece is on the occasion, in its order), or None if none has them."""
    kept = [each for each in occasions if all(in_order(piece, each[3]) for piece in pieces)]
    total, held = sum(each[0] for each in kept), defaultdict(float)
    for weight, _, _, symbols in kept:
        for symbol in set(symbols):
            held[symbol] += weight / total
    return dict(held) or None


def case_list(rng):
    signs = [f"s{n}" for n in range(7)]
    return {
        (f"d{rng.randrange(4)}", *sorted(rng.sample(signs, rng.randint(2, 4)))): rng.randint(1, 900)
        for _ in range(rng.randint(2, 8))
    }


def causal_links(rng):
    """Causes that meet, and effects that branch, with one way at most from a cause to an effect."""
    tree = {n: n for n in range(9)}
    old = {}
    for _ in range(10):
        cause, effect = sorted(rng.sample(range(9), 2))
        if (joined := tree[cause]) != (other := tree[effect]):
            tree = {n: joined if own == other else own for n, own in tree.items()}
            old[f"e{cause}", f"e{effect}"] = rng.randint(1, 100)
    return old


def decision_tree(rng):
    count = rng.randint(500, 2000)
    old, waiting, made = {("Start", "q0"): count}, [("q0", count, 0)], 0
    for question, count, depth in waiting:
        share = rng.randint(1, count - 1)
        for answer, own in ("yes", share), ("no", count - share - rng.randint(0, 1)):
            made += 1
            goes_on = depth < 3 and own > 3 and rng.random() < 0.7
            if own > 0:
                old[question, answer, f"q{made}" if goes_on else f"advice{made % 5}"] = own
            waiting += [(f"q{made}", own, depth + 1)] * goes_on
    return old


def hierarchy(rng, classes=9, values=3):
    """Each level of classes fills its own slot of the frame, and a name may fill another."""
    slots = [each for n in range(4) for each in (f"a{n}", f"#a{n}")]
    old = {("k0", "d", "name", "#name", *slots, "#d", "#k0"): 10**6}
    old |= {("name", f"n{n}", "#name"): rng.randint(1, 400_000) for n in range(2)}
    known = [("k0", 10**6, 0)]
    for n in range(1, classes):
        parent, count, depth = rng.choice([each for each in known if each[2] < 4])
        own, value = (
            rng.randint(count // 8 + 1, count // 2 + 1),
            f"v{depth}_{rng.randrange(values)}",
        )
        slot = f"a{depth}", value, f"#a{depth}"
        old[parent, f"k{n}", "d", *slot, "#d", f"#k{n}", f"#{parent}"] = own
        known.append((f"k{n}", own, depth + 1))
    return old


def nested(rng):
    """A small grammar with no recursion, in which a word may come from several slots."""
    old = {}
    for level, head in enumerate("SABC"):
        for number in range(rng.randint(1, 2)):
            choices = ["x", "y", "z", "w", *(f"{h} #{h}" for h in "SABC"[level + 1 :])]
            body = " ".join(rng.choices(choices, k=rng.randint(1, 3))).split()
            old[head, f"{level}{number}", *body, f"#{head}"] = rng.randint(1, 9)
    return old
