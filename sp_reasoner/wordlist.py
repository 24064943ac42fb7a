"""A list of words with their counts: Old, where New is a noisy copy of one entry."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import Literal, TypeAlias

from attrs import field, frozen

from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.limits import MAX_NEW_SYMBOLS
from sp_reasoner.base.text import tidy
from sp_reasoner.corpus import Corpus, New, Pattern

Unit: TypeAlias = Literal["letters", "tokens"]
PlainWords: TypeAlias = Mapping[str, float] | Iterable[str]


def _counted(words: PlainWords) -> dict[str, float]:
    """Equal words become one, and their counts add."""
    if isinstance(words, str):
        raise InputError("a WordList takes several words", "read a text with parse_corpus")
    if isinstance(words, Mapping) and _are_clean(words):
        return dict(words)
    pairs = words.items() if isinstance(words, Mapping) else ((word, 1) for word in words)
    counts: dict[str, float] = {}
    for written, count in pairs:
        word = " ".join((written if written.isascii() else tidy(written)).split())
        counts[word] = total = counts.get(word, 0) + count
        if not (word and count > 0 and total < inf):
            raise InputError(f"the word {word!r} has the count {count}", "give a word, above 0")
    if not counts:
        raise InputError("the word list is empty", "give at least one word")
    return counts


def _are_clean(counts: Mapping[str, float]) -> bool:
    """Whether these are single words that need no mending, which is quick to see all at once."""
    letters = "".join(counts)
    if not (letters and all(counts) and letters.isprintable() and " " not in letters):
        return False
    return tidy(letters) == letters and min(counts.values()) > 0 and sum(counts.values()) < inf


@frozen(eq=False)
class WordList:
    """Entries whose symbols are their letters, or their tokens where spaces separate those.

    Unless `unit` says which, they are tokens if at least half of the entries hold a space.

    >>> WordList({"cat": 3, "cart": 1}).spell("c a t")
    ('c', 'a', 't')
    >>> WordList(["the cat sat", "the dog ran"]).spell("the cat ran")
    ('the', 'cat', 'ran')
    """

    counts: dict[str, float] = field(converter=_counted, repr=lambda all: f"<{len(all)}>")
    unit: Unit = field()
    _spaced_letters: bool = field(init=False, repr=False)

    @unit.default
    def _likelier_unit(self) -> Unit:
        spaced = sum([" " in word for word in self.counts])
        return "tokens" if 2 * spaced >= len(self.counts) else "letters"

    @_spaced_letters.default
    def _tokens_are_letters(self) -> bool:
        return self.unit == "tokens" and all(map(_is_spaced, self.counts))

    def __attrs_post_init__(self) -> None:
        if self.unit not in ("letters", "tokens"):
            raise InputError(f"unknown kind of symbol {self.unit!r}", "choose letters or tokens")
        if (longest := max(map(len, self.spellings))) > MAX_NEW_SYMBOLS:
            problem = f"an entry has {longest:,} symbols, and the limit is {MAX_NEW_SYMBOLS:,}"
            raise TooLarge(problem, "put one entry on each line")

    @cached_property
    def spellings(self) -> list[Sequence[str]]:
        """The symbols of each entry."""
        return list(map(str.split, self.counts) if self.unit == "tokens" else self.counts)

    @cached_property
    def corpus(self) -> Corpus:
        """One pattern for each entry, labelled with it."""
        entries = zip(self.spellings, self.counts.items(), strict=True)
        return Corpus(Pattern(tuple(symbols), count, word) for symbols, (word, count) in entries)

    def spell(self, new: str) -> tuple[str, ...]:
        """The symbols of a query. Letters may be run together or spaced, as in the paper."""
        tokens = (new if new.isascii() else tidy(new)).split()
        if self.unit == "tokens" and not self._spaced_letters:
            return tuple(tokens)
        together = len(tokens) == 1 or self._spaced_letters or _is_spaced(new)
        return tuple(("" if together else " ").join(tokens))

    def new(self, *pieces: str) -> New:
        """A query as New."""
        return New(map(self.spell, pieces))


def _is_spaced(word: str) -> bool:
    return all(len(token) == 1 for token in tidy(word).split())
