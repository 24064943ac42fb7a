"""A semantics that gives no model, as JSON and as text."""

from pci_bridge.logic.knowledge import Conditional, Semantics
from pci_bridge.maxent.answering import Failure
from pci_bridge.maxent.consistency.conflict import Conflicting
from sp_reasoner.base.errors import Inconsistent, TooLarge
from sp_reasoner.views.document import Block, Bullets, Paragraph
from sp_reasoner.views.result import Json


def status(failure: Failure) -> str:
    """The three ways to have no answer, which must never be confused."""
    if isinstance(failure, Inconsistent):
        return "inconsistent"
    return "too large" if isinstance(failure, TooLarge) else "not converged"


def line_of(conditional: Conditional) -> int | None:
    """Conditionals that were built in Python have none."""
    return conditional.place.line if conditional.place else None


def conditional_json(conditional: Conditional) -> Json:
    return {"line": line_of(conditional), "conditional": str(conditional)}


def failure_json(semantics: Semantics, failure: Failure) -> Json:
    described: Json = {"semantics": semantics, "status": status(failure), "message": str(failure)}
    if isinstance(failure, Conflicting):
        (conflict,) = failure.conflicts
        clashing = conflict.earlier + conflict.conditionals
        described["conflict"] = list(map(conditional_json, clashing))
    return described


def failure_blocks(semantics: Semantics, failure: Failure) -> list[Block]:
    if not isinstance(failure, Conflicting):
        return [Paragraph(f"No answer under {semantics} semantics. {failure}", "warning")]
    headline, *listed = str(failure.conflicts[0]).split("\n  ")
    return [Paragraph(f"The knowledge is {headline}.", "warning"), Bullets(listed)]
