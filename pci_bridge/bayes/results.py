"""The answers of classical inference."""

import re
from collections.abc import Mapping, Sequence
from math import exp, floor, log

from attrs import asdict, frozen

from pci_bridge.bayes.independence import Dependence
from sp_reasoner.views.document import Block, Details, Paragraph, Section, Table
from sp_reasoner.views.result import Json, Result


@frozen
class Answer:
    """`probability` is None where the query's premise is impossible."""

    query: str
    probability: float | None


@frozen
class Posterior(Result):
    """Every variable's distribution, and each query's probability, given the evidence.

    `log_evidence` is the natural logarithm of the evidence's probability.
    """

    model: str
    given: Sequence[str]
    log_evidence: float
    marginals: Mapping[str, Mapping[str, float]]
    answers: Sequence[Answer]
    notes: Sequence[str]

    def to_json(self) -> Json:
        return {
            "marginals": {name: dict(states) for name, states in self.marginals.items()},
            "answers": [asdict(answer) for answer in self.answers],
            "given": list(self.given),
            "evidence_probability": exp(self.log_evidence),
            "log_evidence": self.log_evidence,
            "notes": list(self.notes),
        }

    def records(self) -> list[Json]:
        """The answers, or without queries the marginals."""
        return [asdict(answer) for answer in self.answers] or [
            {"variable": name, "state": state, "probability": probability}
            for name, states in self.marginals.items()
            for state, probability in states.items()
        ]

    def document(self) -> Section:
        rows = [
            (name if at == 0 else "", state, probability)
            for name, states in self.marginals.items()
            for at, (state, probability) in enumerate(states.items())
        ]
        blocks: list[Block] = [Table(("variable", "state", "probability"), rows)]
        if self.answers:
            answers = [(answer.query, answer.probability) for answer in self.answers]
            blocks = [Table(("query", "probability"), answers), Details("All marginals", blocks)]
        blocks += [
            Paragraph(f"{answer.query} is undefined: its premise is impossible.", "warning")
            for answer in self.answers
            if answer.probability is None
        ]
        notes = list(self.notes)
        if self.given:
            notes.insert(0, f"The evidence has probability {_from_log(self.log_evidence)}.")
        return _section(self.model, self.given, blocks, notes)


@frozen
class Independence(Result):
    """Whether `variables` are independent in every state of `conditions`, given the evidence."""

    model: str
    given: Sequence[str]
    variables: Sequence[str]
    conditions: Sequence[str]
    dependence: Dependence
    notes: Sequence[str]

    @property
    def independent(self) -> bool:
        return self.dependence.independent

    def to_json(self) -> Json:
        asked = {"variables": self.variables, "conditions": self.conditions, "given": self.given}
        listed: Json = {key: list(names) for key, names in asked.items()}
        return listed | asdict(self.dependence) | {"notes": list(self.notes)}

    def records(self) -> list[Json]:
        asked = {"variables": ", ".join(self.variables), "conditions": ", ".join(self.conditions)}
        return [asked | asdict(self.dependence)]

    def document(self) -> Section:
        found = self.dependence
        verdict = "independent" if found.independent else "not independent"
        given = f" given {_in_words(self.conditions)}" if self.conditions else ""
        sample = "" if found.p_value is None else " in this sample"
        rows = [
            ("largest gap between the joint and the product", found.largest_gap),
            ("mutual information in bits", found.information_bits),
        ]
        if found.p_value is not None:
            rows.append(("G-test: chance of so much, were they independent", found.p_value))
        sentence = Paragraph(f"{_in_words(self.variables)} are {verdict}{given}{sample}.")
        blocks: list[Block] = [sentence, Table(("measure", "value"), rows)]
        return _section(self.model, self.given, blocks, self.notes)


def _section(
    model: str, given: Sequence[str], blocks: list[Block], notes: Sequence[str]
) -> Section:
    evidence = ", ".join(given) if len(given) <= 12 else f"{len(given):,} observations"
    evidence = re.sub(r"=(?=(?:<|>=)-?\d)", "", evidence)  # the bin <30 would read as =<30
    title = f"{model}, given {evidence}" if given else model
    return Section(title, [*blocks, *(Paragraph(note, "note") for note in notes)])


def _in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _from_log(log_probability: float) -> str:
    """A probability that may be too small for a float.

    >>> _from_log(-1), _from_log(-5000)
    ('0.3679', '3.37e-2172')
    """
    if log_probability > -700:
        return f"{exp(log_probability):.4g}"
    exponent = floor(log_probability / log(10))
    return f"{exp(log_probability - exponent * log(10)):.4g}e{exponent}"
