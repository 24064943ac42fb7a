"""Vary a count of a scenario, or the occasions of a pattern file, and answer at each value."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from attrs import evolve

from pci_bridge.comparison.arithmetic import calculate
from pci_bridge.comparison.figures import METHODS, Figure
from pci_bridge.comparison.from_corpus import corpus_models
from pci_bridge.comparison.from_scenario import scenario_models
from pci_bridge.comparison.methods import compare_models
from pci_bridge.comparison.models import Effort, Models
from pci_bridge.comparison.results import Answer
from pci_bridge.comparison.scenario import Scenario, Wording
from pci_bridge.comparison.sp import Sp
from pci_bridge.comparison.translation.choices import Choices
from sp_reasoner.base.errors import InputError, Place, ReasonerError, TooLarge
from sp_reasoner.corpus import Corpus

_POINTS = 11
_MAX_POINTS = 10_000
_PLACE = Place("<sweep>")
_RANGE = re.compile(r"(.+?)\.\.([^:]+)(?::\s*(\d{1,9})\s*)?")


def parse_sweep(text: str) -> tuple[str, list[Fraction]]:
    """`NAME=A,B,C`, or `NAME=FIRST..LAST` with an optional `:POINTS`.

    >>> name, values = parse_sweep("occasions=1000..100000:3")
    >>> name, [int(value) for value in values]
    ('occasions', [1000, 10000, 100000])
    """
    name, _, listed = map(str.strip, text.partition("="))
    if not (name and listed):
        hint = "write NAME=FIRST..LAST, NAME=FIRST..LAST:POINTS or NAME=A,B,C"
        raise InputError(f"{text!r} is not a sweep", hint, _PLACE)
    if re.search(r",0\d", listed) or (".." in listed and "," in listed):
        raise InputError(f"a comma in {listed!r} is ambiguous", "write 1000, not 1,000", _PLACE)
    if not (ends := _RANGE.fullmatch(listed)):
        return name, [calculate(each, {}, _PLACE) for each in listed.split(",")]
    first, last = (calculate(each, {}, _PLACE) for each in ends.group(1, 2))
    return name, _spread(first, last, int(ends[3] or _POINTS))


def _spread(first: Fraction, last: Fraction, points: int) -> list[Fraction]:
    if points < 2:
        raise InputError("a range needs at least 2 points", "ask for more", _PLACE)
    if points > _MAX_POINTS:
        raise TooLarge(f"a sweep has at most {_MAX_POINTS:,} points", "ask for fewer", _PLACE)
    steps = [Fraction(step, points - 1) for step in range(1, points - 1)]
    if is_logarithmic([first, last]):
        between = [Fraction(f"{first ** (1 - s) * last**s:.4g}") for s in steps]
    else:
        between = [first + (last - first) * step for step in steps]
    return list(dict.fromkeys([first, *between, last]))


def is_logarithmic(values: Sequence[Fraction]) -> bool:
    """Values that span a factor of 100 are spaced, and drawn, by ratio."""
    return 0 < 100 * min(values) <= max(values)


def of_scenario(scenario: Scenario, count: str, memory_gb: float, value: Fraction) -> Models:
    return scenario_models(scenario.with_count(count, value), memory_gb)


def of_corpus(
    corpus: Corpus, ask: Sequence[str], given: tuple[str, ...], memory_gb: float, value: Fraction
) -> Models:
    sp = Sp(Choices(occasions=float(value)).applied_to(corpus), memory_gb)
    return corpus_models("", sp, ask, given, explain=False)


def answers_at(
    job: tuple[Callable[[Fraction], Models], Sequence[Wording], Effort], values: Sequence[Fraction]
) -> list[Sequence[Answer]]:
    """The answers at each value. Where the models have no meaning, each answer says why."""
    models_at, questions, effort = job
    answered: list[Sequence[Answer]] = []
    for value in values:
        try:
            answers = compare_models(models_at(value), effort, strict=False).answers
            answered.append([evolve(each, reason="", diagrams=()) for each in answers])
        except ReasonerError as error:
            figures = dict.fromkeys(METHODS, Figure(note=f"There are no figures: {error}."))
            answered.append([Answer(each, figures) for each in questions])
    return answered
