"""Whether a knowledge base is consistent and, if not, which conditionals clash."""

from collections.abc import Mapping, Sequence

from attrs import asdict, fields_dict, frozen

from pci_bridge.logic.knowledge import Semantics
from pci_bridge.maxent.answering import Failure
from pci_bridge.maxent.consistency.repair import Culprit, Range
from pci_bridge.maxent.results.answers import left_out_note
from pci_bridge.maxent.results.failures import conditional_json, failure_blocks, line_of, status
from sp_reasoner.views.document import Block, Cell, Paragraph, Section, Table
from sp_reasoner.views.result import Json, Result

_UNKNOWN = "too costly to judge"


@frozen
class Verdict(Result):
    """For each semantics that could be judged, a minimal conflict: empty if it is consistent."""

    conflicts: Mapping[Semantics, Sequence[Culprit]]
    failures: Mapping[Semantics, Failure]
    left_out: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    @property
    def consistent(self) -> bool:
        """Whether there is a model under some semantics that was judged."""
        return not all(self.conflicts.values())

    @property
    def conflict(self) -> Sequence[Culprit]:
        """Empty if consistent. A conflict under aggregating is one under grounding too."""
        return () if self.consistent else [*self.conflicts.values()][-1]

    def to_json(self) -> Json:
        judged = [
            {"semantics": semantics, **_verdict_json(conflict)}
            for semantics, conflict in self.conflicts.items()
        ]
        judged += [
            {"semantics": under, "status": status(why), "consistent": None, "message": str(why)}
            for under, why in self.failures.items()
        ]
        overall = _verdict_json(self.conflict)
        read = {"assumptions": list(self.assumptions)} if self.assumptions else {}
        return {**overall, "verdicts": judged, "blocks_left_out": list(self.left_out), **read}

    def records(self) -> list[Json]:
        """A row for each member of a conflict, or one that says that there is none."""
        return [
            {"semantics": semantics, "consistent": not conflict, **member}
            for semantics, conflict in self.conflicts.items()
            for member in list(map(_culprit_json, conflict)) or [{}]
        ]

    def document(self) -> Section:
        found = list(self.conflicts.items())
        named = [(f"{semantics} semantics", conflict) for semantics, conflict in found]
        if len(found) == 2 and found[0][1] == found[1][1]:
            named = [("both semantics", found[0][1])]
        blocks = [block for each in named for block in _verdict_blocks(*each)]
        blocks += [block for each in self.failures.items() for block in failure_blocks(*each)]
        blocks += [
            Paragraph(note, "note") for note in (*self.assumptions, *left_out_note(self.left_out))
        ]
        return Section("Consistency", blocks)


def _verdict_json(conflict: Sequence[Culprit]) -> Json:
    return {
        "consistent": not conflict,
        "status": "inconsistent" if conflict else "consistent",
        "conflict": list(map(_culprit_json, conflict)),
    }


def _culprit_json(culprit: Culprit) -> Json:
    """Every figure of the range is null where no probability helps."""
    allowed = asdict(culprit.allowed) if culprit.allowed else dict.fromkeys(fields_dict(Range))
    note = {} if culprit.judged else {"note": _UNKNOWN}
    return conditional_json(culprit.conditional) | allowed | note


def _verdict_blocks(under: str, conflict: Sequence[Culprit]) -> list[Block]:
    if not conflict:
        return [Paragraph(f"Consistent under {under}.")]
    rows: list[list[Cell]] = [
        [
            line_of(each.conditional),
            str(each.conditional),
            _words(each.allowed) if each.judged else _UNKNOWN,
        ]
        for each in conflict
    ]
    clash = "These conditionals clash, and each is needed for that"
    clash = clash if all(each.judged for each in conflict) else "These conditionals clash"
    summary = clash if len(conflict) > 1 else "This conditional cannot hold"
    return [
        Paragraph(f"Inconsistent under {under}. {summary}.", "warning"),
        Table(["line", "conditional", "the rest of the conflict allows"], rows),
    ]


def _words(allowed: Range | None) -> str:
    """A range, with digits enough to show a near miss.

    >>> _words(Range(0.5, 0.5)), _words(Range(0, 0.25, lower_open=True))
    ('only 0.5', '0 (excluded) to 0.25')
    """
    if allowed is None:
        return "no probability helps"
    lower = f"{allowed.lower:.12g}" + " (excluded)" * allowed.lower_open
    upper = f"{allowed.upper:.12g}" + " (excluded)" * allowed.upper_open
    return f"only {lower}" if lower == upper else f"{lower} to {upper}"
