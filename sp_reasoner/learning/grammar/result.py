"""The grammar that was learnt, with names for its classes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count, groupby
from operator import attrgetter

from attrs import frozen

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.grammar import grammar_corpus, parse_grammar
from sp_reasoner.learning.grammar.code import FIRST_TERMINAL, START, Rules
from sp_reasoner.learning.learnt import Learnt
from sp_reasoner.views.document import Section, Verbatim
from sp_reasoner.views.result import Json

_WIDTH = 80


@frozen
class Rule:
    """`body` has its terminals in quotes, as in a grammar file. `count` is the rule's uses."""

    head: str
    body: tuple[str, ...]
    count: int
    probability: float


def named(rules: Rules, alphabet: Iterable[str]) -> list[Rule]:
    """The rules from the top down: S, then classes of phrases P1…, then those of words W1…."""
    by_head = defaultdict(list)
    for rule, _ in Counter(rules).most_common():
        by_head[rule[0]].append(rule)
    order = [START]
    for head in order:
        used = dict.fromkeys("".join(by_head[head]))
        order += [symbol for symbol in used if symbol in by_head and symbol not in order]
    lexical = {h: not any(s in by_head for r in by_head[h] for s in r[1:]) for h in order[1:]}
    phrases, words = (f"P{n}" for n in count(1)), (f"W{n}" for n in count(1))
    names = {START: "S"} | {head: next(words if lexical[head] else phrases) for head in lexical}
    names |= {chr(n): _quoted(word) for n, word in enumerate(alphabet, FIRST_TERMINAL)}
    totals = {head: sum(rules[rule] for rule in own) for head, own in by_head.items()}
    return [
        Rule(names[head], tuple(names[s] for s in r[1:]), rules[r], rules[r] / totals[head])
        for head in sorted(order, key=lambda head: lexical.get(head, False))
        for r in by_head[head]
    ]


def _quoted(word: str) -> str:
    """Single quotes round a backslash could be read as Python's, and the backslash as an escape."""
    return f'"{word}"' if "'" in word or ("\\" in word and '"' not in word) else f"'{word}'"


def _reads_back(word: str) -> bool:
    if "'" in word and '"' in word:
        return False
    rule = Text(f"S -> {_quoted(word)}")
    return "\\" not in word or parse_grammar(rule).patterns[0].symbols[-2] == word


@frozen(eq=False)
class LearntGrammar(Learnt):
    """A context-free grammar that derives every sentence that it was learnt from."""

    rules: Sequence[Rule]

    _BEFORE = "by rote"

    @property
    def corpus(self) -> Corpus:
        return grammar_corpus([(rule.head, rule.body, rule.count) for rule in self.rules], "S")

    def to_pcfg(self) -> str:
        """The grammar in NLTK's format, which allows no exponent in a probability."""
        for word in self.data.alphabet:
            if not _reads_back(word):
                problem = f"a .pcfg cannot hold {word}, because of its quotes"
                raise InputError(problem, "save the grammar as .sp")
        return "".join(
            f"{rule.head} -> {' '.join(rule.body)} [{_decimal(rule.probability)}]\n"
            for rule in self.rules
        )

    def to_json(self) -> Json:
        rules = [
            {**record, "body": list(rule.body)}
            for record, rule in zip(self.records(), self.rules, strict=True)
        ]
        return {"rules": rules, "start": "S", **self._summary()}

    def records(self) -> list[Json]:
        return [
            {
                "head": r.head,
                "body": " ".join(r.body),
                "count": r.count,
                "probability": r.probability,
            }
            for r in self.rules
        ]

    def document(self) -> Section:
        lines = []
        for head, own in groupby(self.rules, attrgetter("head")):
            first, *others = (f"{' '.join(rule.body)} ({rule.count:,})" for rule in own)
            lines.append(f"{head} -> {first}")
            for body in others:
                if len(lines[-1]) + len(body) + 3 > _WIDTH:
                    lines.append(" " * (len(head) + 1))
                lines[-1] += f" | {body}"
        title = "Grammar, with the uses of each rule"
        return Section(title, [Verbatim("\n".join(lines)), *self._account()])

    def _writers(self) -> dict[str, Callable[[], str]]:
        return {".pcfg": self.to_pcfg, **super()._writers()}


def _decimal(probability: float) -> str:
    digits = f"{probability:.12f}".rstrip("0")
    return digits + "0" * digits.endswith(".")
