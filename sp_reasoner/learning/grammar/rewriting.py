"""The ways to rewrite a grammar. Each keeps every sentence derivable, and every count exact.

In the examples, capitals are classes.
"""

from collections.abc import Container, Iterable

from sp_reasoner.learning.grammar.code import START, Rules, heads, pooled


def fold(rules: Rules, head: str, phrase: str, within: Container[str] | None = None) -> Rules:
    """Write `head` for `phrase` in every rule, or those `within`, and have it derive the phrase.

    >>> fold({"Sabc": 2, "Sabab": 1}, "X", "ab")
    {'SXc': 2, 'SXX': 1, 'Xab': 4}
    """
    folded, uses = [], 0
    for rule, count in rules.items():
        if phrase in rule and (within is None or rule in within):
            body = rule[1:]
            while phrase in body:
                uses += count * body.count(phrase)
                body = body.replace(phrase, head)
            rule = rule[0] + body
        folded.append((rule, count))
    if uses:
        folded.append((head + phrase, uses))
    return pooled(folded)


def fill(rules: Rules, head: str, holes: Iterable[tuple[str, str, str]]) -> Rules:
    """Fold only at given places, each a rule cut into (before, filler, after).

    >>> fill({"Sab": 2, "Sac": 1, "Sbb": 1}, "X", [("Sa", "b", ""), ("Sa", "c", "")])
    {'Sbb': 1, 'SaX': 3, 'Xb': 2, 'Xc': 1}
    """
    kept, made = dict(rules), []
    for before, filler, after in holes:
        if count := kept.pop(before + filler + after, 0):
            made += [(before + head + after, count), (head + filler, count)]
    return pooled([*kept.items(), *made])


def merge(rules: Rules, one: str, other: str) -> Rules:
    """Make two classes one.

    >>> merge({"SXY": 2, "Xa": 2, "Ya": 1, "Yb": 1}, "X", "Y")
    {'SXX': 2, 'Xa': 3, 'Xb': 1}
    """
    kept, gone = sorted((one, other))  # the start symbol sorts first
    return pooled([(rule.replace(gone, kept), count) for rule, count in rules.items()])


def inline(rules: Rules, head: str) -> Rules:
    """Do without a class that has one rule, or is used in one place.

    >>> inline({"SaX": 3, "Xb": 2, "Xcd": 1}, "X")
    {'Sab': 2, 'Sacd': 1}
    """
    bodies = [(rule[1:], count) for rule, count in rules.items() if rule[0] == head]
    made = []
    for rule, count in rules.items():
        if head not in rule:
            made.append((rule, count))
        elif rule[0] != head:
            for body, uses in bodies:
                made.append((rule.replace(head, body), count if len(bodies) == 1 else uses))
    return pooled(made)


def shift_out(rules: Rules, head: str, before: str, after: str) -> Rules:
    """Move what all the bodies of a class start or end with to wherever the class is used.

    >>> shift_out({"SX": 2, "Xas": 1, "Xbs": 1}, "X", "", "s")
    {'SXs': 2, 'Xa': 1, 'Xb': 1}
    """

    def shifted(rule: str) -> str:
        body = rule[1 + len(before) : len(rule) - len(after)] if rule[0] == head else rule[1:]
        return rule[0] + body.replace(head, before + head + after)

    return pooled([(shifted(rule), count) for rule, count in rules.items()])


def shift_in(rules: Rules, head: str, before: str, after: str) -> Rules:
    """Move what always stands before or after a class into its bodies.

    >>> shift_in({"SXs": 2, "Xa": 1, "Xb": 1}, "X", "", "s")
    {'SX': 2, 'Xas': 1, 'Xbs': 1}
    """

    def shifted(rule: str) -> str:
        body = rule[1:].replace(before + head + after, head)
        return rule[0] + (before + body + after if rule[0] == head else body)

    return pooled([(shifted(rule), count) for rule, count in rules.items()])


def tidy(rules: Rules) -> Rules:
    """Remove the classes that say nothing: other names for one symbol, or for one place.

    >>> tidy({START + "aXY": 1, "Xbc": 1, "Yd": 1}) == {START + "abcd": 1}
    True
    """
    text, owners = "".join(rules), heads(rules)
    classes = dict.fromkeys(owners)
    for head in classes:
        own = owners.count(head)
        used_once = text.count(head) == own + 1
        if own == 1:
            body = list(rules)[owners.index(head)][1:]
            if len(body) == 1 and body in owners:
                return tidy(merge(rules, head, body))
            if head != START and (used_once or len(body) == 1):
                return tidy(inline(rules, head))
        elif used_once and head != START and any(each + head in rules for each in classes):
            return tidy(inline(rules, head))
    return rules
