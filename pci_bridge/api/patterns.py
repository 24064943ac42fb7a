"""A pattern file as conditionals or as a network, for the commands that take those."""

import os
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import TypeVar

from attrs import evolve

from pci_bridge.bayes.network import Network
from pci_bridge.comparison.translation.choices import FOR_PATTERNS, Choices
from pci_bridge.comparison.translation.translated import Translated
from pci_bridge.formats.rcl_syntax import Tokens
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import Source, bundled, locate
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus

_Other = TypeVar("_Other")

_ENDINGS = (".sp", ".sp71")
_KEYWORDS = ("not", "and", "or", "true", "false")


def as_knowledge(
    source: Corpus | _Other,
    questions: Iterable[object] = (),
    *,
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    encoding: str = "utf-8",
) -> Translated[KnowledgeBase | _Other]:
    """The conditionals of a pattern file or a scenario. Any other source comes back as it is.

    With `questions`, the texts that will be asked, only what they depend on is translated.

    >>> print(*as_knowledge(Corpus({"flu": 10, "flu fever": 8}), ["fever"]).model.conditionals)
    (fever)[0.8]
    """
    choices = Choices(occasions=occasions, unordered=unordered, cases=cases)
    if (corpus := _corpus(source, choices, encoding, "knowledge")) is not None:
        from pci_bridge.comparison.translation.corpus import corpus_knowledge

        return corpus_knowledge(corpus, _symbols(questions, corpus))
    assert not isinstance(source, Corpus)
    if isinstance(source, str | os.PathLike) and PurePath(source).suffix.lower() == ".toml":
        return _of_scenario(source, encoding)
    return Translated(source)


def as_network(
    source: Corpus | _Other,
    questions: Iterable[object] = (),
    *,
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> Network | _Other:
    """The network of a pattern file, with notes on how it was read, as for `as_knowledge`."""
    choices = Choices(occasions=occasions, unordered=unordered, cases=cases)
    if (corpus := _corpus(source, choices, encoding, "networks", "tables")) is None:
        assert not isinstance(source, Corpus)
        return source
    from pci_bridge.comparison.translation.corpus import corpus_network

    found = corpus_network(corpus, memory_gb, _symbols(questions, corpus))
    name = str(source) if isinstance(source, str | os.PathLike) else "patterns"
    return evolve(found.model, name=name, notes=found.assumptions)


def _corpus(source: object, choices: Choices, encoding: str, *folders: str) -> Corpus | None:
    """A bundled name means its patterns if `folders` lack it, or an option is for patterns."""
    if isinstance(source, str | os.PathLike):
        chosen = any(getattr(choices, name) for name in FOR_PATTERNS)
        path = os.fspath(source)
        if not os.path.isfile(path) and (chosen or path not in bundled(*folders)):  # noqa: PTH113
            path = bundled("patterns").get(path, path)
        if PurePath(path).suffix.lower() in _ENDINGS:
            from sp_reasoner.formats.loading import load_corpus

            source = load_corpus(locate(path, "patterns"), encoding=encoding)
    if isinstance(source, Corpus):
        return choices.applied_to(source)
    choices.allow("a model that is not a pattern file")
    return None


def _symbols(questions: Iterable[object], corpus: Corpus) -> list[str] | None:
    """The symbols that some formulas name. None if there are none, or if they name more."""
    names: list[str] = []
    for each in questions:
        if isinstance(each, Query):
            names += [atom.predicate for atom in each.atoms]
            continue
        text = re.sub(r"!?=\s*(?:yes|no)\b", "", str(each))
        tokens = Tokens(Text(text, "<query>"))
        while tokens.next:
            if tokens.at_name and tokens.next.lower() not in _KEYWORDS:
                try:
                    names.append(tokens.name())
                except InputError:  # the reader of the query says where
                    return None
            else:
                tokens.take()
    return names if names and all(each in corpus.holding for each in names) else None


def _of_scenario(source: Source, encoding: str) -> Translated[KnowledgeBase]:

    from pci_bridge.api.scenarios import load_scenario
    from pci_bridge.comparison.from_scenario import scenario_knowledge

    return scenario_knowledge(load_scenario(source, encoding=encoding))
