"""The answers to queries, under one semantics or both."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import frozen

from pci_bridge.logic.evidence import Fact
from pci_bridge.logic.formulas import conjunction
from pci_bridge.logic.knowledge import Semantics
from pci_bridge.maxent.answering import Answer, ClassAnswer, Failure
from pci_bridge.maxent.backends.backend import Method
from pci_bridge.maxent.explanation import Explanation, Impossible, Weight
from pci_bridge.maxent.results.failures import (
    conditional_json,
    failure_blocks,
    failure_json,
    line_of,
)
from sp_reasoner.views.cells import number
from sp_reasoner.views.document import Block, Bullets, Cell, Paragraph, Section, Table
from sp_reasoner.views.result import Json, Result

_DIGITS, _SAMPLED_DIGITS, _LISTED_FACTS = 8, 4, 8
_ESTIMATES = (
    "These are estimates: about 19 in 20 lie within two standard errors of the exact value."
    " Sampling does not show that the knowledge is consistent."
)
METHOD_NAMES: Mapping[Method, str] = {
    "lifted": "lifted counting",
    "junction-tree": "junction tree",
    "sampling": "sampling",
}


def digits_within(tolerances: Iterable[float]) -> int:
    """The decimals to show, so that rounding error spoils none.

    >>> digits_within([0.0, 1e-12]), digits_within([3e-7])
    (8, 6)
    """
    worst = max(tolerances, default=0)
    return sum(2 * worst <= 0.1**digits for digits in range(1, _DIGITS + 1))


def rounding_note(digits: int) -> list[str]:
    """The note that says why fewer decimals are shown, if they are."""
    note = f"Among so many individuals, rounding leaves only {digits} decimals."
    return [note] if digits < _DIGITS else []


def tolerance_json(tolerance: float) -> Json:
    """Nothing, where all the usual decimals are right."""
    return {"tolerance": tolerance} if digits_within([tolerance]) < _DIGITS else {}


@frozen
class Answers(Result):
    """One answer for each query and each semantics that has a model, in the order asked."""

    answers: tuple[Answer, ...]
    methods: Mapping[Semantics, Method]
    failures: Mapping[Semantics, Failure]
    impossible: Mapping[Semantics, Sequence[Impossible]]
    explanations: tuple[Explanation, ...] = ()
    with_bounds: bool = False
    propositional: bool = False
    """Then the semantics coincide, and the text shows them once."""
    left_out: tuple[str, ...] = ()
    given: tuple[Fact, ...] = ()
    by_example: bool = False
    """Then the evidence singles out individuals, and a class is shown by one of its instances."""
    assumptions: tuple[str, ...] = ()
    """How a file that is no knowledge base was read as one."""

    @property
    def sampled(self) -> bool:
        return "sampling" in self.methods.values()

    @property
    def digits(self) -> int:
        return _SAMPLED_DIGITS if self.sampled else digits_within(a.tolerance for a in self.answers)

    @property
    def further_columns(self) -> list[str]:
        """Those that follow each probability."""
        return ["lower", "upper"] * self.with_bounds + ["standard error"] * self.sampled

    def to_json(self) -> Json:
        described: Json = {
            "answers": list(map(self._answer_json, self.answers)),
            "unanswered": [failure_json(*each) for each in self.failures.items()],
            "impossible_premises": [
                {"semantics": semantics, **conditional_json(each.instances), "size": each.size}
                for semantics, found in self.impossible.items()
                for each in found
            ],
            "blocks_left_out": list(self.left_out),
        }
        if self.given:
            described["given"] = [str(each.formula) for each in self.given]
        if self.assumptions:
            described["assumptions"] = list(self.assumptions)
        if self.explanations:
            described["explanations"] = list(map(_explanation_json, self.explanations))
        return described

    def records(self) -> list[Json]:
        """A row for each answer, then one for each of its classes."""
        rows = []
        for each in self.answers:
            whole = self._answer_json(each)
            classes = whole.pop("classes", [])
            rows += [whole]
            rows += [whole | {"class": part.pop("query")} | part for part in classes]
        return rows

    def document(self) -> Section:
        blocks: list[Block] = [*self._tables()]
        if any(each.probability is None for each in self.answers):
            blocks.append(
                Paragraph(
                    "Undefined: the query's premise is impossible, or it has no instance.", "note"
                )
            )
        for semantics, failure in self.failures.items():
            blocks += failure_blocks(semantics, failure)
        for semantics, found in self.impossible.items():
            if found:
                listed = [f"{each.instances} ({_instances(each.size)})" for each in found]
                blocks.append(Bullets(listed, f"Impossible premises under {semantics} semantics"))
        blocks += [Paragraph(note, "note") for note in self._notes()]
        shown = self.explanations[:1] if self.propositional else self.explanations
        blocks += [_explanation_section(each, self.propositional) for each in shown]
        return Section("Maximum entropy", blocks)

    def _answer_json(self, answer: Answer) -> Json:
        described: Json = {"query": answer.query, "semantics": answer.semantics}
        described |= self._numbers(answer) | {"method": answer.method}
        described |= tolerance_json(answer.tolerance)
        classes = [
            {"query": str(each.query), "size": each.size, **self._numbers(each)}
            for each in answer.classes
        ]
        return described | ({"classes": classes} if classes else {})

    def _numbers(self, answer: Answer | ClassAnswer) -> Json:
        interval = {"lower": answer.lower, "upper": answer.upper} if self.with_bounds else {}
        error = {"standard_error": answer.standard_error} if self.sampled else {}
        return {"probability": answer.probability, **interval, **error}

    def cells(self, answer: Answer | ClassAnswer) -> list[Cell]:
        probability, *interval = self._numbers(answer).values()
        return ["undefined" if probability is None else probability, *interval]

    def _tables(self) -> Iterator[Table]:
        """The semantics side by side, then the classes of each open query."""
        count = len(self.methods)
        names: list[str] = ["probability"] if self.propositional else list(self.methods)
        interval = self.further_columns
        runs = [self.answers[at : at + len(names)] for at in range(0, len(self.answers), count)]
        yield Table(
            ["query", *(column for name in names for column in (name, *interval))],
            [[run[0].query, *(cell for each in run for cell in self.cells(each))] for run in runs],
            digits=self.digits,
        )
        rows: list[list[Cell]] = [
            [each.query, each.semantics, str(part.query), part.size, *self.cells(part)]
            for each in self.answers
            if len(each.classes) > 1
            for part in each.classes
        ]
        if rows:
            shown_by = "for example" if self.by_example else "class"
            columns = ["query", "semantics", shown_by, "instances", "probability", *interval]
            title = "Classes of instances" if self.sampled else "Classes of equal probability"
            yield Table(columns, rows, title, self.digits)

    def premises(self) -> Iterator[str]:
        """What every answer rests on, beside the conditionals."""
        if len(self.given) > _LISTED_FACTS:
            yield f"Given {len(self.given):,} facts."
        elif self.given:
            yield f"Given: {conjunction(each.formula for each in self.given)}."
        yield from self.assumptions

    def accuracy_note(self) -> list[str]:
        return [_ESTIMATES] if self.sampled else rounding_note(self.digits)

    def _notes(self) -> Iterator[str]:
        yield from self.premises()
        if any(each.classes for each in self.answers):
            yield "An open query's value is aggregated over its instances."
        names = [f"{METHOD_NAMES[method]} ({under})" for under, method in self.methods.items()]
        methods = {METHOD_NAMES[method] for method in self.methods.values()}
        yield f"Method: {methods.pop() if len(methods) == 1 else ', '.join(names)}."
        yield from self.accuracy_note()
        if self.propositional and len(self.methods) > 1:
            yield "There are no individuals, so both semantics give the same."
        yield from left_out_note(self.left_out)


def left_out_note(blocks: Sequence[str]) -> list[str]:
    """The note that names the blocks not in use, if there are any."""
    return [f"Blocks left out: {', '.join(blocks)}. Choose with --kb."] if blocks else []


def _instances(size: int) -> str:
    return "1 instance" if size == 1 else f"{size:,} instances"


def _explanation_json(explanation: Explanation) -> Json:
    worlds = explanation.worlds
    return {
        "semantics": explanation.semantics,
        "entropy_bits": explanation.entropy_bits,
        "conditionals": [
            conditional_json(each.conditional)
            | {"weight": each.weight, "residual": each.residual}
            | {"probability": each.probability, "binds": each.binds}
            for each in explanation.weights
        ],
        "likeliest_worlds": worlds
        and [{"probability": each.probability, "true": list(each.facts)} for each in worlds],
    }


def _binds(weight: Weight) -> str:
    if weight.conditional.interval.is_point:
        return ""
    return f"{weight.binds} end" if weight.binds else "neither"


def _explanation_section(explanation: Explanation, propositional: bool) -> Section:
    ranged = not all(each.conditional.interval.is_point for each in explanation.weights)
    weights: list[list[Cell]] = [
        [
            line_of(each.conditional),
            str(each.conditional),
            each.weight,
            each.residual,
            *((each.probability, _binds(each)) if ranged else ()),
        ]
        for each in explanation.weights
    ]
    columns = ["line", "conditional", "weight", "residual"] + ["fitted", "binds"] * ranged
    note = (
        "With weight w, a world gains exp(w(1 - d)) for each instance of (B | A)[d] that it"
        " verifies, and exp(-wd) for each that it falsifies. A conditional with no weight only"
        " removes worlds." + " For an interval, d is the end that binds." * ranged
    )
    blocks: list[Block] = [
        Table(columns, weights, digits=6),
        Paragraph(note, "note"),
    ]
    if explanation.entropy_bits is not None:
        blocks.insert(0, Paragraph(f"Entropy: {number(explanation.entropy_bits, 6)} bits."))
    if explanation.entropy_bits is None:
        blocks.append(Paragraph("The weights are estimates, and the entropy is unknown.", "note"))
    elif explanation.worlds is None:
        blocks.append(Paragraph("The domain is too large to list the likeliest worlds.", "note"))
    else:
        rows = [(w.probability, ", ".join(w.facts) or "(none)") for w in explanation.worlds]
        title = "Likeliest worlds, over the atoms that the conditionals mention"
        blocks.append(Table(["probability", "true atoms"], rows, title, 6))
    under = "" if propositional else f", under {explanation.semantics} semantics"
    return Section(f"Why these numbers{under}", blocks)
