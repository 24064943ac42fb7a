"""What each method answers, side by side."""

from collections.abc import Iterator, Mapping, Sequence
from math import fsum

from attrs import field, frozen

from pci_bridge.comparison.figures import MARKS, METHODS, Bounds, Explanation, Figure
from pci_bridge.comparison.scenario import Wording
from sp_reasoner.views.cells import number
from sp_reasoner.views.document import (
    Bars,
    Block,
    Bullets,
    Cell,
    Curve,
    Details,
    Diagram,
    Graph,
    Paragraph,
    Plot,
    Section,
    Table,
    Verbatim,
)
from sp_reasoner.views.result import Json, Result

_READING = (
    "SP's figures are shares of a reference set of alignments, not posterior probabilities. "
    "SP specific supposes that the case is as specific as Old can make it. SP message counts "
    "occasions instead. The bounds are what the knowledge base alone allows."
)
_SLIGHT = 5e-5


@frozen
class Answer:
    """`diagrams` starts with the alignment that bears on it. `reason` explains gaps."""

    question: Wording
    figures: Mapping[str, Figure]
    bounds: Bounds = None
    diagrams: Sequence[Diagram] = field(default=(), repr=False)
    explanations: Sequence[Explanation] = field(default=(), repr=False)
    reason: str = ""

    def __getitem__(self, method: str) -> float | None:
        """The value that a method gives: sp, sp_specific, sp_message, maxent or bayes."""
        return self.figures[method].value

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(each.note for each in self.figures.values() if each.note))

    def to_json(self) -> Json:
        return self.record() | {"explanations": [each.to_json() for each in self.explanations]}

    def record(self) -> Json:
        lower, upper = self.bounds or (None, None)
        doubted: Json = {
            doubt: [method for method, figure in self.figures.items() if doubt in figure.doubts]
            for doubt in MARKS
        }
        return {
            "ask": self.question.ask,
            "given": list(self.question.given),
            **{method: self[method] for method in METHODS},
            "lower": lower,
            "upper": upper,
            **doubted,
            "notes": self.notes,
            "reason": self.reason,
        }

    def cells(self) -> list[Cell]:
        *first, bayes = (self.figures[method].cell() for method in METHODS)
        return [*first, " to ".join(map(number, self.bounds)) if self.bounds else None, bayes]

    def weights(self) -> Table:
        """The explanations side by side, and what is left for those that are not listed."""
        methods = [m for m in METHODS if any(m in each.weights for each in self.explanations)]
        rows: list[list[Cell]] = [
            [str(each), "yes" if each.infers else "no", *map(each.weights.get, methods)]
            for each in self.explanations
        ]
        left = [1 - fsum(each.weights.get(m, 0) for each in self.explanations) for m in methods]
        if max(left) > _SLIGHT:
            rows.append(["all others", "", *(round(max(each, 0.0), 9) for each in left)])
        columns = ["explanation", f"{self.question.ask}?", *map(METHODS.__getitem__, methods)]
        return Table(columns, rows, f"Each method's weights for {self.question}")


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
    graph: Graph | None = field(default=None, repr=False)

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
            return [{"scenario": self.name, **answer.record()} for answer in self.answers]
        return [
            {"scenario": self.name, "count": self.sweep.count, "value": value, **answer.record()}
            for value, answers in zip(self.sweep.values, self.sweep.answers, strict=True)
            for answer in answers
        ]

    def section(self, explain: bool) -> Section:
        rows = [[str(answer.question), *answer.cells()] for answer in self.answers]
        blocks: list[Block] = [Table(["question", *_HEADINGS], rows)]
        blocks += _remarks([(str(answer.question), answer) for answer in self.answers])
        for answer in self.answers:
            blocks += self._opened(answer, explain)
        blocks += [self.graph] if self.graph else []
        blocks += self.sweep.blocks() if self.sweep else self._best_alignments()
        if self.assumptions:
            blocks.append(Bullets(self.assumptions, "Assumptions"))
        return Section(self.name, blocks)

    def _opened(self, answer: Answer, explain: bool) -> Iterator[Block]:
        values = [(_label(method, [answer]), answer[method]) for method in METHODS]
        yield Bars(str(answer.question), values, answer.bounds)
        if answer.reason:
            yield Paragraph(f"{answer.question}: " * (len(self.answers) > 1) + answer.reason)
        if answer.explanations:
            table = answer.weights()
            yield table if explain else Details("Explanations", [table], opened=True)
        conditionals = [Verbatim("\n".join(self.conditionals))] if self.conditionals else []
        yield Details("Alignments and conditionals", [*answer.diagrams, *conditionals])

    def _best_alignments(self) -> list[Diagram]:
        """Several questions may rest on one alignment."""
        firsts = [each.diagrams[0] for each in self.answers if each.diagrams]
        best = {str((each.symbols, each.rows)): each for each in firsts}
        return list(best.values())


def _label(method: str, answers: Sequence[Answer]) -> str:
    """A picture has no key to the marks, so the name of a bar or curve carries its doubts."""
    doubts = {doubt for answer in answers for doubt in answer.figures[method].doubts}
    named = ", ".join(sorted(doubts - {"outside_bounds"}))
    return f"{METHODS[method]} ({named})" if named else METHODS[method]


def _remarks(answers: Sequence[tuple[str, Answer]]) -> Iterator[Paragraph]:
    """The key to the marks in a table, and each note once."""
    doubts = {d for _, answer in answers for each in answer.figures.values() for d in each.doubts}
    for doubt, (mark, meaning) in MARKS.items():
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
    """The answer to `compare`. With `explain`, its text has the tables of explanations too."""

    scenarios: Sequence[Compared]
    explain: bool = False

    @property
    def answers(self) -> list[Answer]:
        return [answer for scenario in self.scenarios for answer in scenario.answers]

    def to_json(self) -> Json:
        return {"scenarios": [scenario.to_json() for scenario in self.scenarios]}

    def records(self) -> list[Json]:
        return [record for scenario in self.scenarios for record in scenario.records()]

    def document(self) -> Section:
        sections = [scenario.section(self.explain) for scenario in self.scenarios]
        return Section("SP, maximum entropy and Bayes", [Paragraph(_READING, "note"), *sections])
