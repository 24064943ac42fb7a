"""The words that were learnt, and the text divided into them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain

from attrs import frozen

from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.grammar import grammar_corpus
from sp_reasoner.formats.words import write_words
from sp_reasoner.learning.learnt import Learnt
from sp_reasoner.views.document import Block, Paragraph, Section, Table, Verbatim
from sp_reasoner.views.result import Json
from sp_reasoner.wordlist import WordList

SHOWN = 20


@frozen(eq=False)
class LearntWords(Learnt):
    """In a word of tokens, spaces separate them."""

    lines: Sequence[Sequence[str]]
    shown: int = SHOWN
    """How many lines and words the views show, or 0 for all."""

    _BEFORE = "undivided"

    @cached_property
    def words(self) -> dict[str, int]:
        """Each word with its count, commonest first."""
        return dict(Counter(chain.from_iterable(self.lines)).most_common())

    @property
    def word_list(self) -> WordList:
        """The words, as Old for mending a misspelt one."""
        return WordList(self.words, self.data.unit)

    @property
    def corpus(self) -> Corpus:
        """The grammar `Line → Word | Word Line`, whose parse of a new line divides it."""
        lines, count = len(self.lines), sum(self.words.values())
        spelt = zip(self.word_list.spellings, self.words.values(), strict=True)
        rules = [("Line", ["Word"], lines), ("Line", ["Word", "Line"], count - lines)]
        rules += [("Word", [f"'{symbol}'" for symbol in word], n) for word, n in spelt]
        return grammar_corpus([rule for rule in rules if rule[2]], "Line")

    def to_json(self) -> Json:
        return {"lines": list(map(list, self.lines)), "words": self.words, **self._summary()}

    def records(self) -> list[Json]:
        return [{"word": word, "count": count} for word, count in self.words.items()]

    def document(self) -> Section:
        gap, most = " " if self.data.unit == "letters" else " | ", self.shown or None
        blocks: list[Block] = [
            Verbatim("\n".join(map(gap.join, self.lines[:most]))),
            Table(("word", "count"), list(self.words.items())[:most]),
        ]
        if most and max(len(self.lines), len(self.words)) > most:
            sizes = {"lines": len(self.lines), "words": len(self.words)}
            cut = [f"{most:,} of {n:,} {what}" for what, n in sizes.items() if n > most]
            blocks.append(Paragraph(f"Shown: {' and '.join(cut)}. For all: --show 0", "note"))
        return Section("Words", [*blocks, *self._account()])

    def _writers(self) -> dict[str, Callable[[], str]]:
        return {".words": lambda: write_words(self.word_list), **super()._writers()}
