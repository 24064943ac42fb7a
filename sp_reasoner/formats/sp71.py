"""Input files of Wolff's SP71: free text, an optional key, then `[ [ New ] [ Old ] ]`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus, Pattern, Symbols
from sp_reasoner.formats.numbers import FREQUENCY_HINT, read_frequency

_KEY_END = re.compile(r"(?<!\S)END_KEY(?![^\s\[])")
_BODY = re.compile(r"\[[\s,]*\[[\s,]*[(\]]")
_TOKEN = re.compile(
    r"""(?P<close> \) (?: \s* \* \s* (?P<frequency> (?: [^\s,()\[\]~] | ,(?=[0-9]) )* ) )? )
      | (?P<mark> [(\[\]~] | \Z )
      | (?P<id> !(?=[^\s,()\[\]]) )?
        (?: " (?P<double> [^"\n]+ ) " (?![^\s,()])
          | (?P<bare> [^\s,()\[\]]+ ) )""",
    re.VERBOSE,
)
_SHAPE = "the patterns go as [ [ (New) ... ] [ (Old)*frequency ... ] ]"


class Sp71(NamedTuple):
    """Old, and the patterns of New that the file lists."""

    corpus: Corpus
    new: tuple[Symbols, ...]


def parse_sp71(text: Text) -> Sp71:
    """What an SP71 file holds. One `!` in Old makes the marked symbols the only ID symbols.

    >>> old, new = parse_sp71(Text("[ [ (j o) ] [ (< !N j o >)*300 (< V r >) ] ]"))
    >>> new, [(each.frequency, each.ids) for each in old.patterns]
    ((('j', 'o'),), [(300, (1,)), (1, ())])
    """
    start = _after_key(text.content)
    if body := _BODY.search(text.content, start):
        start = body.start()
    elif (start := text.content.find("[", start)) < 0:
        raise InputError("there is no list of patterns", _SHAPE, text.place(0))
    tokens = _TOKEN.finditer(text.content, start + 1)
    new, old = list(_patterns(tokens, text)), list(_patterns(tokens, text))
    _expect(next(tokens), "]", text)
    if not old:
        raise InputError("Old has no patterns", _SHAPE, text.place(start))
    if (after := next(tokens))["mark"] in ("(", "["):
        hint = "move it inside the list of Old, or end the input with ~ before it"
        raise InputError("this comes after the closing ]", hint, text.place(after.start()))
    if not any(pattern.ids for pattern in old):
        old = [evolve(pattern, ids=None) for pattern in old]
    return Sp71(Corpus(old, coding="sp61"), tuple(pattern.symbols for pattern in new))


def is_sp71(text: Text) -> bool:
    """Whether a line starts the two lists of patterns, and the text closes them."""
    content = text.content
    body = _BODY.search(content, _after_key(content)) if "[" in content else None
    if body is None:
        return False
    before = content[content.rfind("\n", 0, body.start()) + 1 : body.start()]
    closed = re.compile(r"\][\s,]*\][ \t]*(?:~|$)", re.MULTILINE).search(content, body.start())
    return before.strip() in ("", "END_KEY") and closed is not None


def _after_key(content: str) -> int:
    key_end = _KEY_END.search(content)
    return key_end.end() if key_end else 0


def _patterns(tokens: Iterator[re.Match[str]], text: Text) -> Iterator[Pattern]:
    """One list, from `[` to `]`."""
    _expect(next(tokens), "[", text)
    while (token := next(tokens))["mark"] != "]":
        _expect(token, "(", text)
        yield _pattern(tokens, token.start(), text)


def _pattern(tokens: Iterator[re.Match[str]], start: int, text: Text) -> Pattern:
    symbols: list[str] = []
    ids = []
    while not (token := next(tokens))["close"]:
        if token["mark"] is not None:
            hint = f"put ) before {_named(token)}, or quote it if it is a symbol"
            raise InputError("this pattern is not closed", hint, text.place(start))
        if token["id"]:
            ids.append(len(symbols))
        symbols.append(token["bare"] or token["double"])
    if not symbols:
        raise InputError("this pattern is empty", "give it a symbol", text.place(start))
    frequency = 1 if token["frequency"] is None else read_frequency(token["frequency"])
    if frequency is None:
        problem = f"{token['frequency']!r} is not a frequency"
        raise InputError(problem, FREQUENCY_HINT, text.place(token.start("frequency")))
    return Pattern(symbols, frequency, ids=tuple(ids))


def _expect(token: re.Match[str], mark: str, text: Text) -> None:
    if token["mark"] != mark:
        problem = f"expected {mark} and found {_named(token)}"
        raise InputError(problem, _SHAPE, text.place(token.start()))


def _named(token: re.Match[str]) -> str:
    return repr(token[0]) if token[0] else "the end of the file"
