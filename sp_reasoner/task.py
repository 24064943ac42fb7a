"""Old, ready for any New. The format, a directive or an option picks the reading."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, TypedDict, TypeVar, get_args

from attrs import evolve, frozen

from sp_reasoner.base.bins import binned_symbol
from sp_reasoner.base.errors import InputError, ReasonerError
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import tidy
from sp_reasoner.corpus import Coding, Corpus, New, Symbols, as_symbols
from sp_reasoner.formats.loading import NOT_TEXT, Format, Old
from sp_reasoner.formats.numbers import read_frequency
from sp_reasoner.readings.costs import COST_FACTOR, Costs
from sp_reasoner.readings.message.occasions import occasions_of
from sp_reasoner.readings.reference import Found
from sp_reasoner.readings.sp61.combination import Combination, with_combinations
from sp_reasoner.results.alignments import Alignments, Failure
from sp_reasoner.results.explanations import Explanations
from sp_reasoner.search.occasions.search import search_occasions
from sp_reasoner.search.settings import Settings
from sp_reasoner.views.result import json_line
from sp_reasoner.wordlist import WordList

if TYPE_CHECKING:
    from sp_reasoner.readings.noisy_copy.edits import EditCosts

Piece: TypeAlias = str | Sequence[str]
"""Symbols separated by spaces, or in a sequence."""

Reading: TypeAlias = Literal["sp61", "occasions", "grammar", "noisy copy"]

_SP61_NOTE = (
    "Read by sp61, the paper's method{}: these are shares of a set of alignments. "
    "For probabilities that follow the counts, add --coding message."
)
_WORDS_HINT = "Old looks like a word list. To match its entries by spelling, add --format words."


class Options(TypedDict, total=False):
    """The keywords of `align` and of the batch calls."""

    coding: Coding | None
    """`message`, unless the file declares `sp61` or is SP71's."""
    top: int | None
    """List only this many alignments. No probability changes."""
    beam: int | None
    """How far to search: 100 is usual, and 1000 thorough."""
    focus: Piece | None
    """The symbols of New that define the reference set."""
    max_rows: int | None
    """The most Old rows in an alignment. 1 reads the patterns as exclusive cases."""
    specific: bool
    """Show the specific probabilities when the result is printed."""
    unordered: bool
    """Treat New, and each pattern after its head, as a bag of symbols."""
    cases: bool
    """Treat every pattern as an occasion by itself, so that nothing chains."""
    combine: Sequence[Combination]
    """Add these side-by-side combinations, such as `"2+4"` or `[1, "burglary"]`."""
    edit_costs: "EditCosts | None"
    """The price of each edit, where Old is a word list."""
    cost_factor: float
    memory_gb: float
    format: Format | None
    encoding: str


Outcome: TypeAlias = tuple[New, Found] | ReasonerError
_Given = TypeVar("_Given")
_Answer = TypeVar("_Answer")


@frozen
class Task:
    """Old with the options: what a worker is sent once."""

    old: Old
    settings: Settings
    options: Options
    reading: Reading

    @classmethod
    def of(cls, corpus: Old, options: Options, reading: Reading) -> Self:
        """Refuses the options that mean nothing under this reading."""
        is_one_row = isinstance(corpus, WordList) or (
            reading == "sp61" and _is_cases(corpus, options)
        )
        settings = Settings(
            top=options.get("top"),
            beam=options.get("beam"),
            max_rows=1 if is_one_row else options.get("max_rows"),
            cost_factor=options.get("cost_factor", COST_FACTOR),
            memory_gb=options.get("memory_gb", MEMORY_GB),
        )
        if reading == "noisy copy" and options.get("focus") is not None:
            problem = "a noisy copy of one word has no parts to focus on"
            raise InputError(problem, "leave the option out, or use --coding sp61")
        if reading != "sp61" and options.get("combine"):
            problem = "only the paper's alignments have parts to combine"
            raise InputError(problem, "leave the option out, or use --coding sp61")
        return cls(old=corpus, settings=settings, options=options, reading=reading)

    @property
    def corpus(self) -> Corpus:
        """Old as patterns, which the word index does without."""
        return self.old if isinstance(self.old, Corpus) else self.old.corpus

    def chunk(self, items: int) -> int:
        """How many New make a job: enough to hide its cost, and few enough to share out evenly."""
        return max(1, min(items // 100, 50))

    def search(self, queries: Sequence[Sequence[Piece]]) -> list[Outcome]:
        """What is found for each query, or why it was refused."""
        news = [attempt(self._new, pieces) for pieces in queries]
        return [attempt(self._search, new) if isinstance(new, New) else new for new in news]

    def search_each(self, items: Sequence[Piece]) -> list[Outcome]:
        """`search` where each New is one piece."""
        return self.search([[item] for item in items])

    def records(self, numbered: Sequence[tuple[int, str]]) -> list[str]:
        """The JSON for each line of a file. An error gives the line's number."""
        outcomes, records = self.search_each([line for _, line in numbered]), []
        for (number, line), outcome in zip(numbered, outcomes, strict=True):
            place = {"line": number} if isinstance(outcome, ReasonerError) else {}
            records.append(json_line(self.report(line, outcome).to_json() | place))
        return records

    def result(self, new: New, found: Found) -> Alignments:
        """What was found, as the answer."""
        settings, specific = self.settings, self.options.get("specific", False)
        kind = Explanations if self.reading == "occasions" else Alignments
        coding: Coding = "sp61" if self.reading == "sp61" else "message"
        return kind(self.corpus, new, coding, found, settings.top, specific)

    def report(self, item: Piece, outcome: Outcome) -> Alignments | Failure:
        """The answer for one item of a batch."""
        if isinstance(outcome, ReasonerError):
            return Failure(as_symbols(item), str(outcome), outcome.exit_code)
        return self.result(*outcome)

    def _new(self, pieces: Sequence[Piece]) -> New:
        new = New(map(self._symbols, pieces))
        is_bag = self.reading == "occasions" and _is_unordered(self.old, self.options)
        return New([symbol] for symbol in sorted(new.positions)) if is_bag else new

    def _symbols(self, piece: Piece) -> Symbols:
        if not isinstance(piece, str):
            return self._binned(map(tidy, piece))
        if NOT_TEXT.search(piece):
            hint = "give it in UTF-8, or name the --encoding of its file"
            raise InputError("New holds bytes that are not text", hint)
        if isinstance(self.old, WordList):
            return self.old.spell(piece)
        symbols = self._binned(as_symbols(piece))
        whole = self._binned(["␣".join(as_symbols(piece))])  # how a table's names keep their spaces
        if whole[0] in self.old.holding:
            return whole
        is_unbroken = self.reading == "grammar" and not self.old.holding.keys() & set(symbols)
        return tuple("".join(symbols)) if is_unbroken and _is_of_letters(self.old) else symbols

    def _binned(self, symbols: Iterable[str]) -> Symbols:
        """`age=28` stands for its bin, in patterns that were made from a table."""
        known = self.old.holding if isinstance(self.old, Corpus) else ()
        return tuple([binned_symbol(each, known) if known else each for each in symbols])

    def _search(self, new: New) -> tuple[New, Found]:
        settings, corpus = self.settings, self.corpus
        if (focus := self.options.get("focus")) is not None:
            settings = evolve(settings, focus=new.find(self._symbols(focus)))
        found = self._found(new, settings)
        if not found.reference and self.old is corpus and _lists_words(corpus):
            found = evolve(found, notes=[*found.notes, _WORDS_HINT])
        return new, found

    def _found(self, new: New, settings: Settings) -> Found:
        """A reading's search is loaded only when it is used."""
        corpus, options = self.corpus, self.options
        if self.reading == "occasions":
            cases = _is_cases(corpus, options) or settings.max_rows == 1
            model = occasions_of(corpus, unordered=_is_unordered(corpus, options), cases=cases)
            return search_occasions(model, new, settings)
        if self.reading == "grammar":
            from sp_reasoner.search.chart.search import search_grammar

            return search_grammar(corpus, new, settings)
        from sp_reasoner.search.beam.search import search_sp61

        found = search_sp61(corpus, new, settings)
        if combinations := options.get("combine"):
            costs = Costs(corpus, new, settings.cost_factor)
            found = with_combinations(found, combinations, costs, settings.focus)
        note = _SP61_NOTE.format("" if options.get("coding") else ", as the file asks")
        return evolve(found, notes=[*found.notes, note])


def reading_of(old: Old, options: Options) -> Reading:
    """An option overrules a directive, and that the format. No size has any say."""
    coding = options.get("coding")
    if coding and coding not in get_args(Coding):
        raise InputError(f"unknown coding {coding!r}", "choose sp61 or message")
    if coding == "sp61" and options.get("unordered"):
        raise InputError("sp61 scores the order of symbols", "use message for unordered bags")
    if coding is None and isinstance(old, Corpus) and not options.get("unordered"):
        coding = None if options.get("cases") else old.coding
    if coding == "sp61":
        return "sp61"
    if _is_unordered(old, options):
        return "occasions"
    if isinstance(old, WordList):
        return "noisy copy"
    return "grammar" if old.start is not None and not _is_cases(old, options) else "occasions"


def _is_unordered(old: Old, options: Options) -> bool:
    return options.get("unordered") or (isinstance(old, Corpus) and old.unordered)


def _is_cases(old: Old, options: Options) -> bool:
    return options.get("cases") or (isinstance(old, Corpus) and old.cases)


def _is_of_letters(grammar: Corpus) -> bool:
    """Whether every word is one character, so that New may run them together."""
    from sp_reasoner.search.chart.parser import parser_of

    return all(len(word) == 1 for word in parser_of(grammar).words)


def _lists_words(corpus: Corpus) -> bool:
    """Whether the first patterns are each one symbol, perhaps with a count."""
    after_first = ["".join(each.symbols[1:]) for each in corpus.patterns[:100]]
    return bool(after_first) and all(read_frequency(rest or "1") for rest in after_first)


def attempt(step: Callable[[_Given], _Answer], given: _Given) -> _Answer | ReasonerError:
    """The outcome of a step, or its refusal."""
    try:
        return step(given)
    except ReasonerError as error:
        return error
