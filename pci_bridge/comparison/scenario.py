"""A scenario: three models of one situation, written over shared counts, and its questions."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction

from attrs import evolve, field, frozen

from pci_bridge.comparison.arithmetic import calculate, decimal
from pci_bridge.logic.knowledge import Semantics
from sp_reasoner.base.errors import InputError, Place, did_you_mean
from sp_reasoner.base.text import Text

_PLACEHOLDER = re.compile(r"\$\{([^{}\n]*)\}")


@frozen
class Wording:
    """A question in the terms of one method."""

    ask: str
    given: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"P({self.ask} | {', '.join(self.given)})" if self.given else f"P({self.ask})"


@frozen
class Question:
    """What the reader sees, then the same as SP symbols and as formulas for the other two."""

    shown: Wording
    sp: Wording
    maxent: Wording
    bayes: Wording
    place: Place | None = None


@frozen
class Template:
    """A model's text and assumptions, in which `${...}` is arithmetic over the counts."""

    text: Text
    assumptions: tuple[Text, ...] = ()


@frozen
class Count:
    expression: str
    place: Place


@frozen
class Scenario:
    """A method whose model is None gives no answers."""

    name: str
    questions: tuple[Question, ...]
    corpus: Template | None = None
    knowledge: Template | None = None
    network: Template | None = None
    counts: Mapping[str, Count] = field(factory=dict)
    semantics: Semantics = "aggregating"
    empty_slots: bool = False
    """Whether SP message counts the occasions on which the slot that is asked about is empty."""

    def values(self) -> dict[str, Fraction]:
        """Each count's value. A count may use those above it."""
        values: dict[str, Fraction] = {}
        for name, count in self.counts.items():
            values[name] = calculate(count.expression, values, count.place)
        return values

    def with_count(self, name: str, value: Fraction) -> "Scenario":
        """The scenario in which one count, and so all that is derived from it, has changed."""
        if name not in self.counts:
            known = ", ".join(self.counts) or "none"
            hint = did_you_mean(name, self.counts, f"its counts are: {known}")
            raise InputError(f"the scenario {self.name!r} has no count {name!r}", hint)
        changed = evolve(self.counts[name], expression=str(value))
        return evolve(self, counts={**self.counts, name: changed})


def fill(
    text: Text, values: Mapping[str, Fraction], form: Callable[[Fraction], object] = decimal
) -> Text:
    """The text with the value of each `${...}` in its place, written as `form` gives it.

    >>> fill(Text("(a)[${n / 8}]"), {"n": Fraction(2)}).content
    '(a)[0.25]'
    """

    def written(match: re.Match[str]) -> str:
        return str(form(calculate(match[1], values, text.place(match.start()))))

    return Text(_PLACEHOLDER.sub(written, text.content), text.source)
