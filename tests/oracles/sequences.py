"""Slow, obvious twins of the learners of words and grammars."""

from collections import Counter, defaultdict
from itertools import pairwise
from math import inf, lgamma, log, log2, prod

from sp_reasoner.learning.grammar.code import START


def divisions(line, allowed=lambda word: True):
    """Every way to cut a tuple into words."""
    if not line:
        yield []
    for cut in range(1, len(line) + 1):
        if allowed(line[:cut]):
            yield from ([line[:cut], *rest] for rest in divisions(line[cut:], allowed))


def substrings(line):
    return [line[a:b] for b in range(len(line) + 1) for a in range(b)]


class Sender:
    """One level of the code for words, which sends its outcomes one at a time."""

    def __init__(self, level):
        self.d, self.a, self.seen, self.bits = (
            level.discount,
            level.strength,
            defaultdict(Counter),
            0,
        )

    def chance(self, context, outcome=None):
        """Of an outcome that has been seen here, or else of an escape."""
        seen = self.seen[context]
        share = seen[outcome] - self.d if outcome in seen else self.a + self.d * len(seen)
        return share / (seen.total() + self.a)

    def is_new(self, context, outcome):
        self.bits -= log2(self.chance(context, outcome))
        self.seen[context][outcome] += 1
        return self.seen[context][outcome] == 1


def send_words(lines, levels, alphabet):
    """G and E, and the four levels once they have sent these lines. () is the end of a line."""
    senders = pair, word, spelling, letter = list(map(Sender, levels))
    for before, each in pairwise([(), *(word for line in lines for word in [*line, ()])]):
        if pair.is_new(before, each) and word.is_new(None, each):
            for left, symbol in pairwise([0, *each, 0]):
                if spelling.is_new(left, symbol) and letter.is_new(None, symbol):
                    letter.bits += log2(alphabet + 1)
    return (spelling.bits + letter.bits, pair.bits + word.bits), senders


def send_choices(rules):
    """E: a rule's first use is an escape, and each later one is as likely as its count so far."""
    bits, totals = 0, Counter()
    for rule, count in rules.items():
        for before in range(count):
            totals[rule[0]] += 1
            bits -= log2(max(before, 1) / totals[rule[0]])
    return bits


def cheapest_derivations(rules, sentence):
    """The fewest bits in which each symbol derives each substring, by relaxing until none falls."""
    totals = Counter()
    for rule, count in rules.items():
        totals[rule[0]] += count
    best = defaultdict(lambda: inf, {(symbol, symbol): 0 for symbol in sentence})

    def body_bits(body, phrase):
        if len(body) == 1:
            return best[body, phrase]
        cuts = [cut for cut in range(1, len(phrase)) if best[body[0], phrase[:cut]] < inf]
        ways = (best[body[0], phrase[:cut]] + body_bits(body[1:], phrase[cut:]) for cut in cuts)
        return min(ways, default=inf)

    for phrase in sorted(set(substrings(sentence)), key=len):
        falling = True
        while falling:
            falling = False
            for rule, count in rules.items():
                bits = log2(totals[rule[0]] / count) + body_bits(rule[1:], phrase)
                if bits < best[rule[0], phrase]:
                    best[rule[0], phrase], falling = bits, True
    return best


def derives(rules, sentence):
    return cheapest_derivations(rules, sentence)[START, sentence] < inf


def surplus(rules, sentences):
    """For counts that come from derivations, every symbol is made as often as it is used up."""
    balance = Counter({START: sum(sentences.values())})
    for rule, count in rules.items():
        balance.update({symbol: count * rule[1:].count(symbol) for symbol in rule[1:]})
        balance[rule[0]] -= count
    for sentence, count in sentences.items():
        balance.subtract(sentence * count)
    return {symbol: left for symbol, left in balance.items() if left}


def binary_trees(head, phrase, words, classes):
    """Each as its list of (body, head), numbered as the sketch numbers them."""
    if len(phrase) == 1:
        yield [(words.index(phrase), head)]
    for cut in range(1, len(phrase)):
        for pair in range(classes**2):
            for left in binary_trees(pair // classes, phrase[:cut], words, classes):
                for right in binary_trees(pair % classes, phrase[cut:], words, classes):
                    yield [(len(words) + pair, head), *left, *right]


def uses_in_all_trees(sentences, words, rules):
    uses = 0 * rules
    for sentence, count in sentences.items():
        trees = list(binary_trees(0, sentence, words, rules.shape[1]))
        weights = [prod(rules[step] for step in tree) for tree in trees]
        for tree, weight in zip(trees, weights, strict=True):
            for step in tree:
                uses[step] += count * weight / sum(weights)
    return uses


def class_nats(sentences, classes, terminals):
    """The message in which each of these classes predicts the next."""
    name = {word: each for each in classes for word in each}
    pairs, frequencies = Counter(), Counter()
    for sentence, count in sentences.items():
        named = [name.get(word, word) for word in sentence]
        pairs.update(list(pairwise(["", *named, ""])) * count)
        frequencies.update(named * count)
    within = sum(2 * lgamma(f + 1) for f in frequencies.values())
    return within + sum(log(terminals + 1) - lgamma(n) for n in pairs.values())
