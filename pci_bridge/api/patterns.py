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
from sp_reasoner.base.errors import InputError, TooLarge, did_you_mean
from sp_reasoner.base.files import Source, bundled, locate
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.base.text import Text
from sp_reasoner.corpus import Corpus

_Other = TypeVar("_Other")

_ENDINGS = (".sp", ".sp71")
_KEYWORDS = ("not", "and", "or", "true", "false")
_WITNESS = "The network of the same counts satisfies every conditional, so they cannot clash."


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


def why_consistent(
    source: object,
    *,
    occasions: float | None = None,
    unordered: bool = False,
    cases: bool = False,
    encoding: str = "utf-8",
) -> tuple[str, ...]:
    """How a pattern file is read, and why it needs no fit to be judged. Empty for other sources.

    Raises `InputError` if the patterns have no translation, or do not fit in the occasions.
    """
    choices = Choices(occasions=occasions, unordered=unordered, cases=cases)
    if (corpus := _corpus(source, choices, encoding, "knowledge")) is None:
        return ()
    from pci_bridge.comparison.translation.corpus import reading
    from pci_bridge.comparison.translation.linked import Linked

    return *reading(Linked(corpus)), _WITNESS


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
    """The symbols that some formulas name. None, for all, if there are none or they name more."""
    from pci_bridge.comparison.translation.corpus import MOST_SYMBOLS, every_symbol

    names = _names(questions)
    unknown = [each for each in names if each not in corpus.holding]
    if names and not unknown:
        return names
    if (count := len(every_symbol(corpus))) <= MOST_SYMBOLS:
        return None
    if unknown:
        hint = did_you_mean(unknown[0], corpus.holding, "name symbols of its patterns")
        raise InputError(f"the corpus has no symbol {unknown[0]!r}", hint)
    problem = (
        f"too large: this needs a model of all {count:,} symbols, and the limit is {MOST_SYMBOLS:,}"
    )
    raise TooLarge(problem, "ask with --query and --given alone, or list them all with spr align")


def _names(questions: Iterable[object]) -> list[str]:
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
                    return []
            else:
                tokens.take()
    return names


def _of_scenario(source: Source, encoding: str) -> Translated[KnowledgeBase]:
    from pci_bridge.api.scenarios import load_scenario
    from pci_bridge.comparison.from_scenario import scenario_knowledge

    return scenario_knowledge(load_scenario(source, encoding=encoding))
