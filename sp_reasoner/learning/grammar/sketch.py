"""A first draft of a grammar, by the inside-outside algorithm with classes to spare.

Every rule X → Y Z and X → word starts with a random probability, and expectation-maximisation
raises the likelihood of the short sentences. The draft is far too large. But the descent can only
merge, and the draft draws the distinctions, such as agreement, that it could not add.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sp_reasoner.learning.grammar.code import START, Code, Rules

CLASSES = 32
ROUNDS = 60
MOST_PHRASES = 700
LONGEST = 24
_OVERSHOOT = 0.7
_FLOOR = 1e-9


class Phrases:
    """The distinct substrings of the shortest sentences, by length, and the halves of each."""

    def __init__(self, sentences: Mapping[str, int]) -> None:
        found: dict[str, None] = {}
        taken = []
        for each in sorted(sentences, key=len):
            if len(found) <= MOST_PHRASES and len(each) <= LONGEST:
                taken.append(each)
                found |= {each[a:b]: None for b in range(len(each) + 1) for a in range(b)}
        number = {phrase: n for n, phrase in enumerate(sorted(found, key=len))}
        self.size = len(number)
        self.words = [phrase for phrase in number if len(phrase) == 1]
        self.sentences = np.array([number[each] for each in taken], int)
        self.weights = np.array([sentences[each] for each in taken])
        self.layers = []
        for size in range(2, max(map(len, taken), default=0) + 1):
            layer = [phrase for phrase in number if len(phrase) == size]
            halves = [[(number[p[:cut]], number[p[cut:]]) for cut in range(1, size)] for p in layer]
            left, right = np.array(halves).transpose(2, 0, 1)
            self.layers.append((slice(number[layer[0]], number[layer[-1]] + 1), left, right))


def expected_uses(phrases: Phrases, rules: Any) -> Any:
    """How often the sentences use each rule, given the rules' probabilities.

    Both are (bodies, heads): first the words, then every pair of classes. Class 0 is the start.
    A phrase that several sentences share is worked out once.
    """
    classes = rules.shape[1]
    words, pairs = np.split(rules, [len(phrases.words)])
    inside = np.empty((phrases.size, classes))
    inside[: len(words)] = words
    halves = np.zeros((phrases.size, classes * classes))
    for layer, left, right in phrases.layers:
        halves[layer] = (inside[left].mT @ inside[right]).reshape(len(left), -1)
        inside[layer] = halves[layer] @ pairs
    outside = np.zeros_like(inside)
    outside[phrases.sentences, 0] = phrases.weights / inside[phrases.sentences, 0]
    for layer, left, right in reversed(phrases.layers):
        above = (outside[layer] @ pairs.T).reshape(-1, classes, classes)
        for half, share in (left, inside[right] @ above.mT), (right, inside[left] @ above):
            cells = half[..., None] * classes + np.arange(classes)
            np.add.at(outside.ravel(), cells.ravel(), share.ravel())
    return rules * np.vstack([outside[: len(words)], halves.T @ outside])


def sketch(phrases: Phrases, code: Code, seed: int) -> Rules:
    """The rules that the sentences are expected to use, weighted by tenths of a use."""
    if not phrases.size:
        return {}
    names = [START, *map(chr, range(code.first_class, code.first_class + CLASSES - 1))]
    bodies = [*phrases.words, *(a + b for a in names for b in names)]
    rules = np.random.default_rng(seed).random((len(bodies), CLASSES)) ** 5
    rules[: len(phrases.words)] *= CLASSES**2 / len(phrases.words)
    rules = _shares(rules)
    for done in range(ROUNDS):
        uses = expected_uses(phrases, rules)
        before, rules = rules, _shares(uses)
        if 2 < done < ROUNDS - 5:  # going further than each step asks halves the rounds
            rules = _shares(rules * np.clip(rules / before, 0.1, 10) ** _OVERSHOOT)
    return {names[x] + bodies[b]: int(10 * uses[b, x]) for b, x in np.argwhere(uses > 0.3)}


def _shares(weights: Any) -> Any:
    return weights / (weights.sum(axis=0) + _FLOOR) + _FLOOR
