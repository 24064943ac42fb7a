"""A list of words with their counts: Old, where New is a noisy copy of one entry."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple, TypeAlias, get_args

from attrs import field, frozen

from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.limits import MAX_NEW_SYMBOLS
from sp_reasoner.base.text import tidy
from sp_reasoner.corpus import Corpus, Pattern

Unit: TypeAlias = Literal["letters", "tokens"]
PlainWords: TypeAlias = Mapping[str, float] | Iterable[str]


def check_unit(unit: Unit) -> None:
    """Refuse any other kind of symbol."""
    if unit not in get_args(Unit):
        raise InputError(f"unknown kind of symbol {unit!r}", "choose letters or tokens")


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
    """Entries whose symbols are their letters, spaces included, or else their tokens.

    Unless `unit` says which, they are tokens only if every entry is written as spaced letters.

    >>> WordList({"cat": 3, "cart": 1}).spell("c a t")
    ('c', 'a', 't')
    >>> WordList(["the cat sat", "the dog ran"], "tokens").spell("the cat ran")
    ('the', 'cat', 'ran')
    """

    counts: dict[str, float] = field(converter=_counted, repr=lambda all: f"<{len(all)}>")
    unit: Unit = field()
    doubt: "Doubt | None" = field(default=None, kw_only=True, repr=False)
    _in_letters: bool = field(init=False, repr=False)

    @unit.default
    def _likelier_unit(self) -> Unit:
        spaced = all(map(_is_spaced, self.counts)) and " " in "".join(self.counts)
        return "tokens" if spaced else "letters"

    @_in_letters.default
    def _symbols_are_letters(self) -> bool:
        return self.unit == "letters" or all(map(_is_spaced, self.counts))

    def __attrs_post_init__(self) -> None:
        check_unit(self.unit)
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

    def spelling(self, new: str) -> Sequence[str]:
        """The symbols of a query. Letters may be run together or spaced, as in the paper."""
        tokens = (new if new.isascii() else tidy(new)).split()
        if not self._in_letters:
            return tokens
        if len(tokens) == 1 or self.unit == "tokens":
            return "".join(tokens)
        text = " ".join(tokens)
        return "".join(tokens) if _is_spaced(text) and text not in self.counts else text

    def spell(self, new: str) -> tuple[str, ...]:
        """`spelling` as a tuple."""
        return tuple(self.spelling(new))

    def notes(self, new: Sequence[str]) -> tuple[str, ...]:
        """What an answer to this New must say about how the list was read."""
        if self.doubt and (self.doubt.always or new[-1].isdecimal()):
            return (self.doubt.note,)
        return ()


class Doubt(NamedTuple):
    """That numbers were taken for counts: said `always`, or else of a New that ends in one."""

    note: str
    always: bool


def _is_spaced(word: str) -> bool:
    return all(len(token) == 1 for token in word.split())
