"""Pattern files (`.sp`): one pattern a line, as the paper prints them."""

import gc
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple, TypeAlias, get_args

from sp_reasoner.base.errors import InputError, Place, did_you_mean
from sp_reasoner.base.text import Text, tidy
from sp_reasoner.corpus import Coding, Corpus, Pattern, Role, Symbols, closer_of
from sp_reasoner.formats.numbers import FREQUENCY_HINT, read_frequency

_COMMENT = re.compile(r"(?<!\S)//")
_DIRECTIVE = re.compile(r':(?: (?=\{)|\s*(?=\{\s*"))')
_ESCAPE = re.compile(r"\\x\{([0-9a-fA-F]{1,5}|10[0-9a-fA-F]{4})\}")
_GLUED_CLOSER = re.compile(r"#(?<=[^\s#]#)(?=\S)")
_INNER_FREQUENCY = re.compile(r"(?<!\S)\([0-9][0-9.,]*\)(?=\s+\S)")
_SPOILT_FREQUENCY = re.compile(
    r"""(?<!\S) \( (?: [-+.]*[0-9][^\s()]* | nan | inf ) \)? $    # (-3)  (3x)  (300
      | \( \s* [0-9] [0-9\s.,]* \) [.,;]? $                     # smoke(300)  (15 000)  (300).""",
    re.VERBOSE,
)
_WORD_FREQUENCY = re.compile(r"(?<!\S)\([^\s()]{3,}\)$")  # (many), but not (a) or (ii)
_ANY_FREQUENCY = re.compile(r"\([0-9][0-9.,]*\)[ \t]*(?:$|//)", re.MULTILINE)
_CAPTION = re.compile(r"\s*Figure [0-9]+:")
_MEANINGFUL = re.compile(r"\s|\\(?=x\{)|^/(?=/)|^\((?=.)|(?<=[^#])#(?=.)", re.DOTALL)
_RECENT = 10_000
_AS_SYMBOLS = "if it is part of the pattern, end the line with a frequency such as (1)"


_Check: TypeAlias = tuple[str, Callable[[Any], bool]]
_TEXT: _Check = "text in double quotes", lambda value: type(value) is str
_FLAG: _Check = "true or false", lambda value: type(value) is bool
_OF_PATTERNS: dict[str, _Check] = {
    "label": _TEXT,
    "ids": ("a list of positions", lambda value: type(value) is list),
    "role": ('"frame", "link" or "case"', lambda value: value in get_args(Role)),
}
_OF_FILES: dict[str, _Check] = {
    "start": _TEXT,
    "coding": ('"message" or "sp61"', lambda value: value in get_args(Coding)),
    "unordered": _FLAG,
    "cases": _FLAG,
    "occasions": (
        "a number above 0",
        lambda value: type(value) in (int, float) and 0 < value < inf,
    ),
}


class _Line(NamedTuple):
    source: str
    number: int
    written: str  # without its comment
    symbols: Symbols
    frequency: float | None
    notes: dict[str, Any]

    @property
    def indent(self) -> int:
        spaced = self.written.expandtabs()
        return len(spaced) - len(spaced.lstrip())

    def error(self, problem: str, hint: str, offset: int | None = None) -> InputError:
        at = len(self.written) - len(self.written.lstrip()) if offset is None else offset
        return InputError(problem, hint, Place(self.source, self.number, at + 1))


def parse_patterns(text: Text) -> Corpus:
    r"""The corpus that a pattern file holds.

    >>> corpus = parse_patterns(Text("fog smoke (15,000)  // seen at sea\nstage smoke"))
    >>> [(str(each), each.frequency) for each in corpus.patterns]
    [('fog smoke', 15000), ('stage smoke', 1)]
    """
    header: dict[str, Any] = {}
    with _no_cycle_collection():
        patterns = list(_patterns(_lines(text, header)))
        if not patterns:
            hint = "write one a line, as in: fog smoke (2000)"
            raise InputError("there are no patterns", hint, Place(text.source))
        return Corpus(patterns, **header)


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """Patterns form no cycles, and looking for some among a million doubles the time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _lines(text: Text, header: dict[str, Any]) -> Iterator[_Line]:
    """The lines that hold symbols. Notes on a line of their own go into `header`."""
    none: dict[str, Any] = {}
    counted = _ANY_FREQUENCY.search(text.content) is not None
    glued = _GLUED_CLOSER.search(text.content) is not None
    recent: dict[str, str] = {}  # equal symbols share one string; a larger table would be slow
    for number, written in enumerate(text.content.split("\n"), 1):
        notes = none
        if "//" in written and (comment := _COMMENT.search(written)):
            written, remark = written[: comment.start()], written[comment.end() :]
            if directive := _DIRECTIVE.match(remark):
                place = Place(text.source, number, comment.end() + directive.end() + 1)
                notes = _notes(remark[directive.end() :], written, place)
        words = written.split()
        if not words:
            header.update(notes)
            continue
        last = words[-1]
        frequency = read_frequency(last[1:-1]) if last[0] == "(" and last[-1] == ")" else None
        if frequency:
            words.pop()
        if "\\x{" in written:
            words = [_ESCAPE.sub(lambda code: chr(int(code[1], 16)), word) for word in words]
        if len(recent) > _RECENT:
            recent.clear()
        symbols = tuple(map(recent.setdefault, words, words))
        line = _Line(text.source, number, written, symbols, frequency, notes)
        if not (frequency and words and written.count("(") == 1):
            _check_intent(line, counted)
        if glued:
            _check_spacing(line, symbols)
        yield line


def _notes(written: str, pattern: str, place: Place) -> dict[str, Any]:
    """The JSON after `//:`: directives for a pattern, or on a line of its own for the file."""
    allowed = _OF_PATTERNS if pattern.strip() else _OF_FILES
    try:
        notes: dict[str, Any] = json.loads(written)
    except (ValueError, RecursionError):
        hint = f"write a JSON object with {' or '.join(allowed)}, or start a comment with // alone"
        raise InputError("this is not a note that //: can carry", hint, place) from None
    for key, value in notes.items():
        if key not in allowed:
            where = "after a pattern" if pattern.strip() else "on a line of its own"
            hint = did_you_mean(key, allowed, f"{where} it takes {', '.join(allowed)}")
            raise InputError(f"{key!r} is not a note that //: can carry here", hint, place)
        wanted, is_valid = allowed[key]
        if not is_valid(value):
            problem = f"{json.dumps(value)} is not a note that //: can carry as {key}"
            raise InputError(problem, f"give {wanted}", place)
    return notes


def _check_intent(line: _Line, counted: bool) -> None:
    """Refuse what was probably meant as a frequency, a comment or a caption, not as symbols.

    `counted` says whether the file gives any frequency.
    """
    written = line.written.rstrip()
    if not line.symbols:
        raise line.error("this frequency has no pattern", "put it at the end of its pattern's line")
    if not line.frequency:
        if not written.split(None, 1)[0].strip("#"):
            hint = f"start a comment with //; {_AS_SYMBOLS}"
            raise line.error("# starts a symbol, not a comment", hint)
        if line.symbols[0] == "Figure" and _CAPTION.match(written):
            hint = f"delete it or put // first; {_AS_SYMBOLS}"
            raise line.error("this looks like a caption", hint)
    if written.count("(") == bool(line.frequency):
        return
    if inner := _INNER_FREQUENCY.search(written):
        hint = r"start a new line or a // comment after it, or write a symbol's bracket as \x{28}"
        raise line.error(f"the frequency {inner[0]} does not end its line", hint, inner.start())
    spoilt = _SPOILT_FREQUENCY.search(written) or (counted and _WORD_FREQUENCY.search(written))
    if spoilt and not line.frequency:
        hint = f"{FREQUENCY_HINT}, in brackets after a space; {_AS_SYMBOLS}"
        raise line.error(f"{spoilt[0]!r} is not read as a frequency", hint, spoilt.start())


def _check_spacing(line: _Line, symbols: Symbols) -> None:
    """Refuse `y#x` where a pattern closes other symbols but not its `x`, as the paper's Fig 6."""
    if not (_GLUED_CLOSER.search(line.written) and any(each[0] == "#" for each in symbols)):
        return
    present = set(symbols)
    for word in re.finditer(r"\S+", line.written):
        before, _, name = word[0].rpartition("#")
        if before.strip("#") and name in present and f"#{name}" not in present:
            hint = rf"write '{before} #{name}', or '{before}\x{{23}}{name}' for one symbol"
            raise line.error(f"{word[0]!r} seems to lack a space", hint, word.start())


def _patterns(lines: Iterator[_Line]) -> Iterator[Pattern]:
    """A frequency always ends a pattern, so only the lines since the last one can be wrapped."""
    pending: list[_Line] = []
    for line in lines:
        if line.frequency and not pending:
            yield _pattern(line)
            continue
        pending.append(line)
        if line.frequency:
            yield from map(_pattern, _unwrapped(pending))
            pending = []
    yield from map(_pattern, _unwrapped(pending))


def _unwrapped(lines: list[_Line]) -> Iterator[_Line]:
    """Join a line that leaves its first symbol open to the later line that ends by closing it."""
    starts: list[int] = []  # the first line of each pattern so far
    awaited: dict[str, int] = {}  # for each closing symbol, the pattern that it would end
    for number, line in enumerate(lines):
        first, last, count = line.symbols[0], line.symbols[-1], line.symbols.count
        if last in awaited and count(last) > count("<" if last == ">" else last[1:]):
            del starts[awaited[last] + 1 :]
            while last in awaited:
                awaited.popitem()
            continue
        closer = closer_of(first)
        if count(first) > count(closer):
            awaited.pop(closer, None)
            awaited[closer] = len(starts)
        starts.append(number)
    for start, end in pairwise([*starts, len(lines)]):
        yield lines[start] if end - start == 1 else _joined(lines[start:end])


def _joined(lines: list[_Line]) -> _Line:
    head, tail = lines[0], lines[-1]
    if any(line.indent <= head.indent for line in lines[1:]):
        problem = (
            f"this pattern seems to wrap, as line {tail.number} closes its {head.symbols[0]!r}"
        )
        hint = "join the lines or indent all but the first; give separate patterns a frequency each"
        raise head.error(problem, hint)
    symbols = tuple(symbol for line in lines for symbol in line.symbols)
    for line in lines:
        _check_spacing(line, symbols)
    return head._replace(symbols=symbols, frequency=tail.frequency, notes=tail.notes)


def _pattern(line: _Line) -> Pattern:
    if not line.notes:
        return Pattern(line.symbols, line.frequency or 1)
    ids = line.notes.get("ids")
    if any(type(at) is not int or not 0 <= at < len(line.symbols) for at in ids or ()):
        raise line.error(f"the ids {ids} are not positions in this pattern", "count from 0")
    marked = None if ids is None else tuple(sorted(set(ids)))
    label, role = line.notes.get("label"), line.notes.get("role")
    return Pattern(line.symbols, line.frequency or 1, label, marked, role)


def write_patterns(corpus: Corpus) -> str:
    r"""The text that `parse_patterns` reads back as this corpus.

    >>> print(write_patterns(Corpus([Pattern(["New York", "fog"], 3, label="NY")])), end="")
    New\x{20}York fog (3) //: {"label": "NY"}
    """
    written = {symbol: _escaped(symbol) for symbol in corpus.holding}
    lines = [_written_notes(**corpus.directives).lstrip()]
    for pattern in corpus.patterns:
        symbols = " ".join([written[symbol] for symbol in pattern.symbols])
        notes = _written_notes(label=pattern.label, ids=pattern.ids, role=pattern.role)
        lines.append(f"{symbols} ({pattern.frequency}){notes}")
    return "".join(f"{line}\n" for line in lines if line)


def _escaped(symbol: str) -> str:
    if not symbol:
        raise InputError("a pattern file cannot hold an empty symbol", "give the symbol a name")
    symbol = _MEANINGFUL.sub(lambda found: _code(found[0]), symbol)
    if _survives(symbol):
        return symbol
    return "".join(each if "!" <= each <= "~" else _code(each) for each in symbol)


def _code(character: str) -> str:
    return rf"\x{{{ord(character):x}}}"


def _survives(text: str) -> bool:
    """Whether it reads back from a file unchanged."""
    return text.isprintable() and tidy(text) == text


def _written_notes(**values: object) -> str:
    notes = {key: value for key, value in values.items() if value is not None}
    if not notes:
        return ""
    readable = json.dumps(notes, ensure_ascii=False)
    return f" //: {readable if _survives(readable) else json.dumps(notes)}"
