"""Scenario files, in TOML."""

import re
import tomllib
from collections.abc import Callable
from keyword import iskeyword
from pathlib import PurePath
from typing import Any, TypeAlias

from attrs import frozen

from pci_bridge.comparison.scenario import Count, Question, Scenario, Template, Wording
from pci_bridge.logic.knowledge import Semantics
from sp_reasoner.base.errors import InputError, Place, did_you_mean
from sp_reasoner.base.text import Text

Resolver: TypeAlias = Callable[[str, str], Text]
"""Gives the text of the model file that a scenario names, from the model's key and the name."""

_MODELS = ("corpus", "knowledge", "network")
_METHODS = ("sp", "maxent", "bayes")
_SEMANTICS: dict[str, Semantics] = {"aggregating": "aggregating", "grounding": "grounding"}


@frozen
class _Table:
    """A TOML table, and where it starts: `tomllib` keeps no positions, so keys are searched for."""

    entries: dict[str, Any]
    text: Text
    start: int = 0

    def offset(self, key: str, start: int | None = None) -> int:
        start = self.start if start is None else start
        written = re.compile(
            rf"^(?:[^#\n]*[{{,.])??[ \t\[]*[\"']?({re.escape(key)})[\"']?\s*[=.\]]", re.MULTILINE
        )
        line_start = self.text.content.rfind("\n", 0, start) + 1
        found = written.finditer(self.text.content, line_start)
        return next((match.start(1) for match in found if match.start(1) >= start), start)

    def place(self, key: str) -> Place:
        return self.text.place(self.offset(key))

    def allow(self, *keys: str) -> None:
        for key in self.entries:
            if key not in keys:
                hint = did_you_mean(key, keys, f"the keys here are {', '.join(keys)}")
                raise InputError(f"unknown key {key!r}", hint, self.place(key))

    def wrong(self, key: str, expected: str) -> InputError:
        problem = f"{key!r} is {'not valid' if key in self.entries else 'missing'}"
        return InputError(problem, f"give {expected}", self.place(key))

    def string(self, key: str, default: str | None = None) -> str:
        value = self.entries.get(key, default)
        if not isinstance(value, str) or not value.strip():
            raise self.wrong(key, "some text in quotes")
        return value

    def strings(self, key: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        value = self.entries.get(key, list(default))
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) and item.strip() for item in items):
            raise self.wrong(key, 'a list of texts, as in ["smoke", "heat"]')
        return tuple(items)

    def table(self, key: str) -> "_Table":
        value = self.entries.get(key, {})
        if not isinstance(value, dict):
            raise self.wrong(key, "a table of keys and values")
        return _Table(value, self.text, self.offset(key))

    def tables(self, key: str) -> list["_Table"]:
        values = self.entries.get(key)
        if not (values and isinstance(values, list) and all(isinstance(v, dict) for v in values)):
            raise self.wrong(key, f"one or more [[{key}]] tables")
        tables, start = [], self.start
        for value in values:
            start = self.offset(key, start)
            tables.append(_Table(value, self.text, start))
            start += 1
        return tables

    def in_place(self, value: str) -> Text:
        """A string of this table, padded so that its lines and columns are the file's."""
        offset = self.text.content.find(value, self.start)
        place = self.text.place(offset if offset >= 0 else self.start)
        return Text("\n" * (place.line - 1) + " " * (place.column - 1) + value, place.source)


def parse_scenario(text: Text, resolve: Resolver) -> Scenario:
    """The scenario that a TOML text describes."""
    top = _Table(_parse_toml(text), text)
    top.allow("name", "semantics", "empty_slots", "counts", "questions", *_MODELS)
    if not top.entries.keys() & set(_MODELS):
        hint = "name a corpus, a knowledge base or a network; see: spr examples smoke"
        raise InputError("the scenario has no model", hint, text.place(0))
    if (semantics := top.string("semantics", "aggregating")) not in _SEMANTICS:
        raise top.wrong("semantics", " or ".join(map(repr, _SEMANTICS)))
    if not isinstance(empty_slots := top.entries.get("empty_slots", False), bool):
        raise top.wrong("empty_slots", "true or false")
    corpus, knowledge, network = (_template(top, key, resolve) for key in _MODELS)
    return Scenario(
        top.string("name", PurePath(text.source).stem),
        tuple(map(_question, top.tables("questions"))),
        corpus,
        knowledge,
        network,
        _counts(top.table("counts")),
        _SEMANTICS[semantics],
        empty_slots,
    )


def _parse_toml(text: Text) -> dict[str, Any]:
    try:
        return tomllib.loads(text.content)
    except (ValueError, RecursionError) as error:
        # Before Python 3.14 the position is only in the message.
        problem, _, where = str(error).partition(" (at ")
        position = map(int, re.findall(r"\d+", where))
        place = Place(text.source, *position) if "line" in where else text.place(len(text.content))
        raise InputError(f"not valid TOML: {problem}", "check quotes and brackets", place) from None


def _counts(table: _Table) -> dict[str, Count]:
    for name, value in table.entries.items():
        if not name.isidentifier() or iskeyword(name):
            hint = "use letters, digits and _, and avoid reserved words such as 'in'"
            raise InputError(f"{name!r} cannot name a count", hint, table.place(name))
        if type(value) not in (int, float, str):
            raise table.wrong(name, "a number, or arithmetic in quotes")
    return {name: Count(str(value), table.place(name)) for name, value in table.entries.items()}


def _template(top: _Table, key: str, resolve: Resolver) -> Template | None:
    if key not in top.entries:
        return None
    if isinstance(top.entries[key], str):
        return Template(_named(key, top.string(key), resolve, top.place(key)))
    table = top.table(key)
    table.allow("file", "text", "assumptions")
    if ("file" in table.entries) == ("text" in table.entries):
        raise top.wrong(key, "either its 'file' or its 'text'")
    assumptions = tuple(map(table.in_place, table.strings("assumptions")))
    if "text" in table.entries:
        return Template(table.in_place(table.string("text")), assumptions)
    return Template(_named(key, table.string("file"), resolve, table.place("file")), assumptions)


def _named(key: str, name: str, resolve: Resolver, place: Place) -> Text:
    try:
        return resolve(key, name)
    except InputError as error:
        raise InputError(error.problem, error.hint, error.place or place) from None


def _question(table: _Table) -> Question:
    table.allow("ask", "given", *_METHODS)
    shown = Wording(table.string("ask"), table.strings("given"))
    sp, maxent, bayes = (_wording(table.table(method), shown) for method in _METHODS)
    return Question(shown, sp, maxent, bayes, table.place("ask"))


def _wording(table: _Table, shown: Wording) -> Wording:
    table.allow("ask", "given")
    return Wording(table.string("ask", shown.ask), table.strings("given", shown.given))
