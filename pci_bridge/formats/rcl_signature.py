"""Reads the declarations of a knowledge base.

sort      = name "=" "{" constants "}" ["[" size "]"]
predicate = name ["(" sorts ")"] ["{" values "}"]
"""

import re

from pci_bridge.formats.rcl_syntax import Tokens
from pci_bridge.logic.signature import Predicate, Signature, Sort
from sp_reasoner.base.errors import InputError

_SIZE = re.compile(r"\[\s*(\d{1,100})\s*\]")


class SignatureReader:
    """Adds declarations to an inherited signature. Repeating one does no harm."""

    def __init__(self, tokens: Tokens, inherited: Signature) -> None:
        self._tokens = tokens
        self._sorts = dict(inherited.sorts_by_name)
        self._predicates = dict(inherited.predicates_by_name)
        self._sorts_used: list[tuple[str, int]] = []
        self.has_declared = False

    def finish(self) -> Signature:
        """The signature, in which a sort may come after a predicate that uses it."""
        signature = Signature(self._sorts.values(), self._predicates.values())
        for name, offset in self._sorts_used:
            try:
                signature.sort(name)
            except InputError as error:
                raise self._error(error.problem, error.hint, offset) from None
        return signature

    def sort(self, name: str) -> None:
        """The declaration whose name has just been taken."""
        tokens, head, self.has_declared = self._tokens, self._tokens.offset, True
        tokens.expect("=")
        tokens.expect("{", "list the constants in braces, as in Person = {ann, bob}")
        constants = self._distinct_names()
        for other in self._sorts.values():
            for constant, offset in constants.items():
                if other.name != name and constant in other:
                    problem = f"{constant!r} is already in {other.name}"
                    raise self._error(problem, "a constant has one sort", offset)
        size = _size(tokens.take()) if tokens.next.startswith("[") else len(constants)
        known = self._sorts.setdefault(name, Sort(name, constants, size))
        if {*known.constants} != {*constants} or size not in (known.size, len(constants)):
            raise self._declared_twice(name, head)

    def predicate(self, name: str) -> None:
        """The declaration whose name has just been taken."""
        tokens, head, self.has_declared = self._tokens, self._tokens.offset, True
        sorts = tokens.listed(tokens.located_name, ")") if tokens.skip(("(",)) else []
        self._sorts_used += sorts
        values: dict[str, int] = {}
        if tokens.skip(("{",)) and not (values := self._distinct_names()):
            raise self._error(f"{name!r} has no values", "list them in the braces", head)
        predicate = Predicate(name, [sort for sort, _ in sorts], values)
        if self._predicates.setdefault(name, predicate) != predicate:
            raise self._declared_twice(name, head)

    def _distinct_names(self) -> dict[str, int]:
        offsets: dict[str, int] = {}
        for name, offset in self._tokens.listed(self._tokens.located_name, "}"):
            if offsets.setdefault(name, offset) != offset:
                raise self._error(f"{name!r} is listed twice", "remove one", offset)
        return offsets

    def _declared_twice(self, name: str, offset: int) -> InputError:
        problem = f"{name!r} is declared twice, in different ways"
        return self._error(problem, "keep one declaration", offset)

    def _error(self, problem: str, hint: str, offset: int) -> InputError:
        return InputError(problem, hint, self._tokens.text.place(offset))


def _size(brackets: str) -> int:
    if not (size := _SIZE.fullmatch(brackets)):
        raise InputError(f"{brackets[:40]} is not a size", "give a whole number, as in [1000]")
    return int(size[1])
