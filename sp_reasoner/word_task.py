"""The task for a word list, whose index answers many New in one call."""

from collections.abc import Sequence
from itertools import compress
from operator import not_

from attrs import frozen

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.limits import MAX_NEW_SYMBOLS
from sp_reasoner.corpus import Corpus, New
from sp_reasoner.formats.loading import NOT_TEXT
from sp_reasoner.readings.noisy_copy.edits import EditCosts
from sp_reasoner.readings.reference import Found
from sp_reasoner.results.match_records import match_records
from sp_reasoner.results.matches import Matches
from sp_reasoner.search.words.retrieval import candidates, search_words
from sp_reasoner.task import Outcome, Piece, Task, attempt
from sp_reasoner.wordlist import WordList

_NO_PATTERNS = Corpus([])
_LETTERS_HINT = "The entries were read as tokens. To match their spelling, use --format letters."


@frozen
class WordTask(Task):
    """New is a noisy copy of one entry."""

    old: WordList

    def chunk(self, items: int) -> int:
        return 1000

    def search(self, queries: Sequence[Sequence[Piece]]) -> list[Outcome]:
        news = [attempt(self._new, pieces) for pieces in queries]
        good = [new for new in news if isinstance(new, New)]
        found = (
            Found(each, notes=self._notes(each.new.symbols, each.word is not None))
            for each in search_words(self.old, good, self.settings, self._costs)
        )
        return [(new, next(found)) if isinstance(new, New) else new for new in news]

    def records(self, numbered: Sequence[tuple[int, str]]) -> list[str]:
        """The good lines are written in bulk, with no object for any one of them."""
        spell = self.old.spelling
        spellings = ["" if NOT_TEXT.search(line) else spell(line) for _, line in numbered]
        are_good = [0 < len(each) <= MAX_NEW_SYMBOLS for each in spellings]
        good = iter(self._records(list(compress(spellings, are_good))))
        bad = iter(super().records(list(compress(numbered, map(not_, are_good)))))
        return [next(good if is_good else bad) for is_good in are_good]

    def result(self, new: New, found: Found) -> Matches:
        settings, specific = self.settings, self.options.get("specific", False)
        entries, unit = len(self.old.counts), self.old.unit
        return Matches(_NO_PATTERNS, new, "message", found, settings.top, specific, entries, unit)

    def _records(self, spellings: list[Sequence[str]]) -> list[str]:
        if not spellings:
            return []
        found = candidates(self.old, spellings, self.settings, self._costs)
        are_matched = (found.starts[1:] > found.starts[:-1]).tolist()
        return match_records(found, self.settings.top, map(self._notes, spellings, are_matched))

    def _new(self, pieces: Sequence[Piece]) -> New:
        if len(pieces) > 1:
            hint = "put one query in quotes, or give several with --batch"
            raise InputError(f"a word list takes one New, and there are {len(pieces)}", hint)
        return New(map(self._symbols, pieces))

    def _notes(self, new: Sequence[str], is_matched: bool) -> tuple[str, ...]:
        notes = self.old.notes(new)
        return notes if is_matched or self.old.unit == "letters" else (*notes, _LETTERS_HINT)

    @property
    def _costs(self) -> EditCosts:
        return self.options.get("edit_costs") or EditCosts()
