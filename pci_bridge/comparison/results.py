"""What each method answers, side by side."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypeAlias

from attrs import field, frozen

from pci_bridge.comparison.scenario import Wording
from sp_reasoner.base.errors import Inconsistent
from sp_reasoner.views.cells import number
from sp_reasoner.views.document import (
    Bars,
    Block,
    Bullets,
    Cell,
    Curve,
    Details,
    Diagram,
    Flagged,
    Paragraph,
    Plot,
    Section,
    Table,
    Verbatim,
)
from sp_reasoner.views.result import Json, Result

Doubt: TypeAlias = Literal["outside_bounds", "pruned", "partial", "sampled"]

METHODS = {
    "sp": "SP",
    "sp_specific": "SP specific",
    "sp_message": "SP message",
    "maxent": "max. entropy",
    "bayes": "Bayes",
}
_MARKS: dict[Doubt, tuple[str, str]] = {
    "outside_bounds": ("!", "lies outside the bounds that the knowledge base allows."),
    "pruned": ("~", "comes from a pruned search, which may have missed alignments."),
    "partial": ("*", "rests on alignments that leave part of the evidence unexplained."),
    "sampled": ("?", "is an estimate, from a sample of worlds or from few rows."),
}
_READING = (
    "SP's figures are shares of a reference set of alignments, not posterior probabilities. "
    "SP specific supposes that the case is as specific as Old can make it; SP message is the same "
    "under the message coding. The bounds are what the knowledge base alone allows."
)


def _one_line(text: str) -> str:
    return " ".join(text.split())


@frozen
class Figure:
    """One method's answer. With no value, `note` says why, and `clash` is impossible evidence."""

    value: float | None = None
    note: str = field(default="", converter=_one_line)
    doubts: tuple[Doubt, ...] = ()
    clash: Inconsistent | None = field(default=None, eq=False, repr=False)

    def cell(self) -> Cell:
        marks = "".join(_MARKS[doubt][0] for doubt in self.doubts)
        return Flagged(self.value, marks) if marks and self.value is not None else self.value


@frozen
class Answer:
    """`diagrams` draws the first alignments of the reference set."""

    question: Wording
    figures: Mapping[str, Figure]
    bounds: tuple[float, float] | None = None
    diagrams: Sequence[Diagram] = field(default=(), repr=False)

    def __getitem__(self, method: str) -> float | None:
        """The value that a method gives: sp, sp_specific, sp_message, maxent or bayes."""
        return self.figures[method].value

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(each.note for each in self.figures.values() if each.note))

    def to_json(self) -> Json:
        lower, upper = self.bounds or (None, None)
        doubted: Json = {
            doubt: [method for method, figure in self.figures.items() if doubt in figure.doubts]
            for doubt in _MARKS
        }
        return {
            "ask": self.question.ask,
            "given": list(self.question.given),
            **{method: self[method] for method in METHODS},
            "lower": lower,
            "upper": upper,
            **doubted,
            "notes": self.notes,
        }

    def cells(self) -> list[Cell]:
        *first, bayes = (self.figures[method].cell() for method in METHODS)
        return [*first, " to ".join(map(number, self.bounds)) if self.bounds else None, bayes]


_HEADINGS = [*list(METHODS.values())[:-1], "bounds", METHODS["bayes"]]


@frozen
class Sweep:
    """The answers at each value of one count."""

    count: str
    values: Sequence[float]
    answers: Sequence[Sequence[Answer]]
    logarithmic: bool = False

    def blocks(self) -> Iterator[Block]:
        for answers in zip(*self.answers, strict=True):
            title = f"{answers[0].question} as {self.count} varies"
            points = list(zip(self.values, answers, strict=True))
            rows = [[f"{value:.10g}", *answer.cells()] for value, answer in points]
            yield Table([self.count, *_HEADINGS], rows, title)
            yield from _remarks([(f"At {value:.10g}", answer) for value, answer in points])
            curves = [
                Curve(_label(method, answers), self.values, [answer[method] for answer in answers])
                for method in METHODS
            ]
            yield Plot(title, self.count, "probability", curves, self.logarithmic)


@frozen
class Compared:
    """One scenario's answers, and what each side had to assume."""

    name: str
    answers: Sequence[Answer]
    assumptions: Sequence[str]
    conditionals: Sequence[str] = field(default=(), repr=False)
    files: Sequence[str] = field(default=(), eq=False, repr=False)
    sweep: Sweep | None = None

    def to_json(self) -> Json:
        answers = [answer.to_json() for answer in self.answers]
        json: Json = {"name": self.name, "assumptions": list(self.assumptions), "answers": answers}
        if self.sweep:
            points = [
                {"value": value, "answers": [answer.to_json() for answer in answers]}
                for value, answers in zip(self.sweep.values, self.sweep.answers, strict=True)
            ]
            json["sweep"] = {"count": self.sweep.count, "points": points}
        return json

    def records(self) -> list[Json]:
        if self.sweep is None:
            return [{"scenario": self.name, **answer.to_json()} for answer in self.answers]
        return [
            {"scenario": self.name, "count": self.sweep.count, "value": value, **answer.to_json()}
            for value, answers in zip(self.sweep.values, self.sweep.answers, strict=True)
            for answer in answers
        ]

    def section(self) -> Section:
        rows = [[str(answer.question), *answer.cells()] for answer in self.answers]
        blocks: list[Block] = [Table(["question", *_HEADINGS], rows)]
        blocks += _remarks([(str(answer.question), answer) for answer in self.answers])
        for answer in self.answers:
            blocks += self._opened(answer)
        blocks += self.sweep.blocks() if self.sweep else self._best_alignments()
        if self.assumptions:
            blocks.append(Bullets(self.assumptions, "Assumptions"))
        return Section(self.name, blocks)

    def _opened(self, answer: Answer) -> Iterator[Block]:
        values = [(_label(method, [answer]), answer[method]) for method in METHODS]
        yield Bars(str(answer.question), values, answer.bounds)
        conditionals = [Verbatim("\n".join(self.conditionals))] if self.conditionals else []
        yield Details("Alignments and conditionals", [*answer.diagrams, *conditionals])

    def _best_alignments(self) -> list[Diagram]:
        """Questions with the same evidence have the same alignments."""
        best = {each.question.given: each.diagrams[0] for each in self.answers if each.diagrams}
        return list(best.values())


def _label(method: str, answers: Sequence[Answer]) -> str:
    """A picture has no key to the marks, so the name of a bar or curve carries its doubts."""
    doubts = {doubt for answer in answers for doubt in answer.figures[method].doubts}
    named = ", ".join(sorted(doubts - {"outside_bounds"}))
    return f"{METHODS[method]} ({named})" if named else METHODS[method]


def _remarks(answers: Sequence[tuple[str, Answer]]) -> Iterator[Paragraph]:
    """The key to the marks in a table, and each note once."""
    doubts = {d for _, answer in answers for each in answer.figures.values() for d in each.doubts}
    for doubt, (mark, meaning) in _MARKS.items():
        if doubt in doubts:
            yield Paragraph(f"A figure marked {mark} {meaning}", "warning")
    labels: dict[str, list[str]] = {}
    for label, answer in answers:
        for note in answer.notes:
            labels.setdefault(note, []).append(label)
    for note, where in labels.items():
        everywhere = len(where) == len(answers)
        yield Paragraph(note if everywhere else f"{'; '.join(where)}: {note}", "note")


@frozen
class Comparison(Result):
    """The answer to `compare`."""

    scenarios: Sequence[Compared]

    @property
    def answers(self) -> list[Answer]:
        return [answer for scenario in self.scenarios for answer in scenario.answers]

    def to_json(self) -> Json:
        return {"scenarios": [scenario.to_json() for scenario in self.scenarios]}

    def records(self) -> list[Json]:
        return [record for scenario in self.scenarios for record in scenario.records()]

    def document(self) -> Section:
        sections = [scenario.section() for scenario in self.scenarios]
        return Section("SP, maximum entropy and Bayes", [Paragraph(_READING, "note"), *sections])
