"""Align one New, or many, with Old. The format, a directive or an option picks the reading."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from os import PathLike
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, TypeVar, Unpack

from attrs import evolve, frozen

from sp_reasoner.base.bins import binned_symbol
from sp_reasoner.base.errors import InputError, ReasonerError, did_you_mean
from sp_reasoner.base.files import Source
from sp_reasoner.base.jobs import Progress, run_jobs
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import tidy
from sp_reasoner.corpus import Corpus, New, PlainPatterns, Symbols, as_symbols
from sp_reasoner.formats.loading import NOT_TEXT, Format, Old, load_corpus
from sp_reasoner.formats.numbers import read_frequency
from sp_reasoner.readings.costs import COST_FACTOR, Costs
from sp_reasoner.readings.message.occasions import occasions_of
from sp_reasoner.readings.reference import Found
from sp_reasoner.readings.scoring import Coding
from sp_reasoner.readings.sp61.combination import Combination, with_combinations
from sp_reasoner.results.alignments import Alignments, Failure
from sp_reasoner.results.explanations import Explanations
from sp_reasoner.results.matches import Matches
from sp_reasoner.search.occasions.search import search_occasions
from sp_reasoner.search.settings import Settings
from sp_reasoner.views.result import json_line
from sp_reasoner.wordlist import WordList

if TYPE_CHECKING:
    from sp_reasoner.readings.noisy_copy.edits import EditCosts

AnyOld: TypeAlias = Old | Source | PlainPatterns
"""A model, a path, the name of a bundled example, or patterns as plain values."""
Piece: TypeAlias = str | Sequence[str]
"""Symbols separated by spaces, or in a sequence."""

Reading: TypeAlias = Literal["sp61", "occasions", "grammar", "noisy copy"]

_SP61_NOTE = (
    "Read by sp61, the paper's method{}: these are shares of a set of alignments. "
    "For probabilities that follow the counts, add --coding message."
)
_NO_PATTERNS = Corpus([])
_LETTERS_HINT = "The entries were read as tokens. To match their spelling, use --format letters."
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


def align(corpus: AnyOld, *new: Piece, **options: Unpack[Options]) -> Alignments:
    """Align New with Old. Several pieces of New match in any order.

    >>> round(align("smoke", "smoke").symbols["fire"], 5)
    0.89286
    >>> align({"fog smoke": 1, "fire smoke": 3}, "smoke").best.projection
    ('fire', 'smoke')
    """
    task = _Task.of(corpus, options)
    [outcome] = task.search([new])
    if isinstance(outcome, ReasonerError):
        raise outcome
    return task.result(*outcome)


def align_batch(
    corpus: AnyOld,
    news: Iterable[Piece],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> list[Alignments | Failure]:
    """One result for each New, in order. A bad New gives a `Failure`, and the rest go on.

    >>> [each.to_json().get("error") for each in align_batch("smoke", ["rain", ""])]
    [None, 'New is empty; give at least one symbol']
    """
    task, items = _Task.of(corpus, options), _listed(news)
    outcomes = task.run(_search_chunk, items, jobs, executor, progress)
    return [task.report(item, outcome) for item, outcome in zip(items, outcomes, strict=True)]


def align_batch_json(
    corpus: AnyOld,
    lines: Iterable[str],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Iterator[str]:
    """`align_batch` for the lines of a file, as a stream of JSON lines that the workers write.

    Blank lines are skipped, and an error record gives the number of its `line`.
    """
    numbered = [(number, line) for number, line in enumerate(_listed(lines), 1) if line.strip()]
    return _Task.of(corpus, options).run(_json_chunk, numbered, jobs, executor, progress)


def best_words(words: WordList | Source, queries: Iterable[str]) -> list[str | None]:
    """The word that `align` ranks first for each query: quicker, as it gives no probabilities.

    >>> best_words("spelling", ["cmpuxtar", "rivre", "42"])
    ['computer', 'river', None]
    """
    from sp_reasoner.search.words.retrieval import best_of_each  # this loads NumPy

    old = words if isinstance(words, WordList) else load_corpus(words, format="words")
    assert isinstance(old, WordList)
    return list(run_jobs(best_of_each, old, _listed(queries), chunk=10_000))


_Outcome: TypeAlias = tuple[New, Found] | ReasonerError
_Given = TypeVar("_Given")
_Answer = TypeVar("_Answer")


@frozen
class _Task:
    """Old with the options: what a worker is sent once."""

    old: Old
    settings: Settings
    options: Options
    reading: Reading

    @classmethod
    def of(cls, corpus: AnyOld, options: Options) -> "_Task":
        for name in options.keys() - Options.__annotations__.keys():
            hint = did_you_mean(name, Options.__annotations__, "see sp_reasoner.api.Options")
            raise TypeError(f"unknown option {name!r}; {hint}")
        corpus = _as_old(corpus, options)
        reading = _reading_of(corpus, options)
        is_one_row = isinstance(corpus, WordList) or (
            reading == "sp61" and _is_cases(corpus, options)
        )
        settings = Settings(
            coding=options.get("coding") or ("sp61" if reading == "sp61" else "message"),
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
        return cls(corpus, settings, options, reading)

    @property
    def words(self) -> WordList | None:
        """The word list, if New is a noisy copy of one of its entries."""
        return self.old if self.reading == "noisy copy" and isinstance(self.old, WordList) else None

    @property
    def corpus(self) -> Corpus:
        """Old as patterns, which the word index does without."""
        return self.old if isinstance(self.old, Corpus) else self.old.corpus

    def run(
        self,
        work: "Callable[[_Task, Sequence[_Given]], Sequence[_Answer]]",
        items: Sequence[_Given],
        jobs: int | None,
        executor: Executor | None,
        progress: Progress | None,
    ) -> Iterator[_Answer]:
        """Chunks are large enough to hide their cost, and small enough to share out evenly."""
        chunk = 1000 if self.words else max(1, min(len(items) // 100, 50))
        return run_jobs(
            work, self, items, chunk=chunk, jobs=jobs, executor=executor, progress=progress
        )

    def search(self, queries: Sequence[Sequence[Piece]]) -> list[_Outcome]:
        """The word index answers all the queries in one call."""
        news = [_attempt(self._new, pieces) for pieces in queries]
        if self.words is None:
            return [_attempt(self._search, new) if isinstance(new, New) else new for new in news]
        from sp_reasoner.readings.noisy_copy.edits import EditCosts  # these load NumPy
        from sp_reasoner.search.words.retrieval import search_words

        good = [new for new in news if isinstance(new, New)]
        costs = self.options.get("edit_costs") or EditCosts()
        hints = [_LETTERS_HINT] if self.words.unit == "tokens" else []
        copies = search_words(self.words, good, self.settings, costs)
        found = (Found(each, notes=() if each.candidates else hints) for each in copies)
        return [(new, next(found)) if isinstance(new, New) else new for new in news]

    def result(self, new: New, found: Found) -> Alignments:
        settings, specific = self.settings, self.options.get("specific", False)
        if self.words:
            return Matches(_NO_PATTERNS, new, settings.coding, found, settings.top, specific)
        kind = Explanations if self.reading == "occasions" else Alignments
        return kind(self.corpus, new, settings.coding, found, settings.top, specific)

    def report(self, item: Piece, outcome: _Outcome) -> Alignments | Failure:
        if isinstance(outcome, ReasonerError):
            return Failure(as_symbols(item), str(outcome), outcome.exit_code)
        return self.result(*outcome)

    def _new(self, pieces: Sequence[Piece]) -> New:
        new = New(map(self._symbols, pieces))
        if len(pieces) > 1 and self.words:
            hint = "put one query in quotes, or give several with --batch"
            raise InputError(f"a word list takes one New, and there are {len(pieces)}", hint)
        is_bag = self.reading == "occasions" and _is_unordered(self.old, self.options)
        return New([symbol] for symbol in sorted(new.positions)) if is_bag else new

    def _symbols(self, piece: Piece) -> Symbols:
        if not isinstance(piece, str):
            return self._binned(map(tidy, piece))
        if NOT_TEXT.search(piece):
            hint = "give it in UTF-8, or name the --encoding of its file"
            raise InputError("New holds bytes that are not text", hint)
        return (
            self.old.spell(piece)
            if isinstance(self.old, WordList)
            else self._binned(as_symbols(piece))
        )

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


def _reading_of(old: Old, options: Options) -> Reading:
    """An option overrules a directive, and that the format. No size has any say."""
    coding = options.get("coding")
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


def _as_old(corpus: AnyOld, options: Options) -> Old:
    if isinstance(corpus, str | PathLike):
        encoding = options.get("encoding", "utf-8")
        return load_corpus(corpus, format=options.get("format"), encoding=encoding)
    return corpus if isinstance(corpus, Old) else Corpus(corpus)


def _listed(news: Iterable[_Given]) -> list[_Given]:
    if isinstance(news, str):
        raise InputError("a batch takes a list of New, not one string", "split it into lines")
    return list(news)


def _lists_words(corpus: Corpus) -> bool:
    """Whether the first patterns are each one symbol, perhaps with a count."""
    after_first = ["".join(each.symbols[1:]) for each in corpus.patterns[:100]]
    return bool(after_first) and all(read_frequency(rest or "1") for rest in after_first)


def _attempt(step: Callable[[_Given], _Answer], given: _Given) -> _Answer | ReasonerError:
    try:
        return step(given)
    except ReasonerError as error:
        return error


def _search_chunk(task: _Task, items: Sequence[Piece]) -> list[_Outcome]:
    return task.search([[item] for item in items])


def _json_chunk(task: _Task, numbered: Sequence[tuple[int, str]]) -> list[str]:
    outcomes = _search_chunk(task, [line for _, line in numbered])
    records = []
    for (number, line), outcome in zip(numbered, outcomes, strict=True):
        place = {"line": number} if isinstance(outcome, ReasonerError) else {}
        records.append(json_line(task.report(line, outcome).to_json() | place))
    return records
