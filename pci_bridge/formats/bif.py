"""Reads Bayesian networks in BIF, the Bayesian Interchange Format."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import filterfalse, product
from math import isfinite, prod
from urllib.parse import unquote

import numpy as np
from attrs import Factory, define

from pci_bridge.bayes.network import ROW_HINT, Network, Node, find_cycle, first_bad_row
from pci_bridge.bayes.variables import Column, look_up, positions_of, require_distinct
from pci_bridge.factors.arrays import Floats
from pci_bridge.formats.bif_syntax import ORIGINAL, PADDING, Statement, blocks, names, quoted
from sp_reasoner.base.bins import is_number
from sp_reasoner.base.errors import InputError, ReasonerError
from sp_reasoner.base.limits import MEMORY_GB, require_memory
from sp_reasoner.base.text import Text

_DEFAULT = -1
"""Stands for the index of the row that fills in all those not given."""
_MOST_PARENTS = 60
"""NumPy's arrays have at most 64 axes."""


def parse_bif(text: Text, memory_gb: float = MEMORY_GB) -> Network:
    """The network of a file. Its blocks, and the rows in them, may come in any order."""
    reader, parsed = _Reader(text, memory_gb), list(blocks(text))
    with reader.locating():
        for heading, statements in parsed:
            if heading.head == "variable":
                reader.declare(heading, statements)
        for heading, statements in parsed:
            if heading.head == "probability":
                reader.define(heading, statements)
        return reader.network()


@define
class _Reader:
    """An error is about the statement that starts at `offset`."""

    text: Text
    memory_gb: float
    offset: int = 0
    columns: list[Column] = Factory(list)
    positions: dict[str, int] = Factory(dict)
    declared_at: dict[str, int] = Factory(dict)
    defined_at: dict[str, int] = Factory(dict)
    nodes: dict[str, Node] = Factory(dict)
    properties: dict[str, dict[str, str]] = Factory(dict)

    @contextmanager
    def locating(self) -> Iterator[None]:
        try:
            yield
        except ReasonerError as error:
            place = self.text.place(self.offset)
            raise type(error)(error.problem, error.hint, place) from None

    def declare(self, heading: Statement, statements: Sequence[Statement]) -> None:
        self.offset, types = heading.offset, [each for each in statements if each.head == "type"]
        if len(found := names(heading.body)) != 1 or len(types) != 1:
            hint = "write it like: variable rain { type discrete [ 2 ] { yes, no }; }"
            raise InputError("a variable needs one name and one type", hint)
        if (name := found[0]) in self.positions:
            raise InputError(f"the variable {name!r} is declared twice", "rename or remove one")
        size, _, listed = types[0].body.partition("{")
        self.offset, count = types[0].offset, int(size.partition("]")[0])
        states = _listed(listed, lambda states: len(states) == count)
        if len(states) != count:
            problem = f"{name!r} is declared with {count} states, but lists {len(states)}"
            raise InputError(problem, "correct the number or the list")
        self.positions[name], self.declared_at[name] = len(self.columns), heading.offset
        self.columns.append(Column(name, states))
        if len(statements) > 1:
            self.properties[name] = {each.head: unquote(each.body) for each in statements}

    def define(self, heading: Statement, rows: Sequence[Statement]) -> None:
        self.offset = heading.offset
        inside = heading.body.removeprefix("(").removesuffix(")")
        family = _listed(inside, lambda found: all(each in self.positions for each in found))
        if not 0 < len(family) <= _MOST_PARENTS + 1:
            hint = "write it like: probability ( child | parent, other ) {"
            raise InputError(f"a table needs a variable and at most {_MOST_PARENTS} parents", hint)
        require_distinct(family, "variable")
        child, *parents = (self.columns[look_up(n, self.positions, "variable")] for n in family)
        if child.name in self.nodes:
            raise InputError(f"{child.name!r} has a second probability block", "keep one")
        self.nodes[child.name] = self._node(child, parents, rows)
        self.defined_at[child.name] = heading.offset

    def _node(self, child: Column, parents: Sequence[Column], rows: Sequence[Statement]) -> Node:
        shape, width = [len(parent.states) for parent in parents], len(child.states)
        require_memory((250 + 40 * width) * prod(shape), self.memory_gb, "this table")
        own = child.name, child.states, [each.name for each in parents]
        with suppress(KeyError, ValueError, InputError):  # row by row, any fault gets its place
            return Node(*own, _in_bulk(parents, rows).reshape(*shape, width))
        heading, given = self.offset, self._rows(child, parents, rows)
        default = given.get(_DEFAULT, ([0.0] * width, heading))
        found = [given.get(at, default) for at in range(prod(shape))]
        table = np.array([values for values, _ in found])
        try:
            return Node(*own, table.reshape(*shape, width))
        except InputError:
            if not (bad := first_bad_row(table)):
                raise
        which, self.offset = _row_name(child, parents, bad[0]), found[bad[0]][1]
        if self.offset == heading:
            raise InputError(f"{which} is missing", "add it, or a 'default' row")
        raise InputError(f"{which} {bad[1]}", ROW_HINT)

    def _rows(
        self, child: Column, parents: Sequence[Column], rows: Sequence[Statement]
    ) -> dict[int, tuple[list[float], int]]:
        """By index: each row that is given, and where it is written."""
        width, count = len(child.states), prod([len(parent.states) for parent in parents])
        states = {parent.name: positions_of(parent.states) for parent in parents}
        given: dict[int, tuple[list[float], int]] = {}
        for head, body, self.offset in rows:
            if head == "(":
                labels, _, written = body.rpartition(")")
                entries = [(_row_index(labels, states), _numbers(written, width))]
            elif head == "table":  # the child's state varies slowest
                numbers = _numbers(body, count * width)
                entries = [(index, numbers[index::count]) for index in range(count)]
            else:
                entries = [(_DEFAULT, _numbers(body, width))]
            for index, values in entries:
                if index in given:
                    raise InputError(f"a row of {child.name!r} is given twice", "remove one")
                given[index] = values, self.offset
        return given

    def network(self) -> Network:
        for name, self.offset in self.declared_at.items():  # noqa: B020
            if name not in self.nodes:
                raise InputError(f"{name!r} has no probabilities", "add a probability block")
        nodes = [self.nodes[name] for name in self.positions]
        try:
            network = Network(nodes, self.text.source)
        except InputError:
            if cycle := find_cycle(nodes):
                self.offset = self.defined_at[cycle[0]]
            raise
        return _restored(network, self.properties) if self.properties else network


def _in_bulk(parents: Sequence[Column], rows: Sequence[Statement]) -> Floats:
    """A table that has each row once, labelled just as we would write it."""
    split = [body.rpartition(")") for head, body, _ in rows if head == "("]
    written = {labels: numbers for labels, _, numbers in split}
    usual = list(map(", ".join, product(*[map(quoted, each.states) for each in parents])))
    lines = [written[labels].replace(",", " ").strip() or "?" for labels in usual]
    if len(rows) != len(lines):
        raise ValueError
    return np.loadtxt(lines, comments=None, ndmin=2)


def _restored(network: Network, properties: Mapping[str, Mapping[str, str]]) -> Network:
    """With the names that were written under aliases, and without the states that only pad."""
    said = [properties.get(node.name, {}) for node in network.nodes]
    names = [own.get(ORIGINAL, node.name) for node, own in zip(network.nodes, said, strict=True)]
    kept = [
        slice(
            1 if node.states[1:] == (own.get(PADDING),) and not node.table[..., 1].any() else None
        )
        for node, own in zip(network.nodes, said, strict=True)
    ]
    nodes = [
        Node(
            names[family[-1]],
            [own.get(f"{ORIGINAL}_{each}", each) for each in node.states[kept[family[-1]]]],
            [names[each] for each in family[:-1]],
            node.table[tuple(kept[each] for each in family)],
        )
        for node, own, family in zip(network.nodes, said, network.families, strict=True)
    ]
    return Network(nodes, network.name)


def _listed(text: str, fits: Callable[[list[str]], bool]) -> list[str]:
    """A list of names: separated by commas, or by spaces if only that reading fits."""
    by_commas = names(text)
    if fits(by_commas):
        return by_commas
    by_spaces = names(text, spaces_separate=True)
    return by_spaces if fits(by_spaces) or '"' in text else by_commas


def _row_index(text: str, states: Mapping[str, Mapping[str, int]]) -> int:
    labels, index = _listed(text, lambda labels: len(labels) == len(states)), 0
    if len(labels) != len(states):
        problem = f"this row names {len(labels)} states, not {len(states)}"
        raise InputError(problem, "name one for each parent, and end each row with ';'")
    for label, (parent, positions) in zip(labels, states.items(), strict=True):
        index = index * len(positions) + look_up(label, positions, f"{parent} state")
    return index


def _numbers(text: str, count: int) -> list[float]:
    words = text.replace(",", " ").split()
    try:
        numbers = list(map(float, words))
    except ValueError:
        numbers = []
    if len(numbers) != count or "_" in text or not isfinite(sum(numbers)):
        for word in filterfalse(is_number, words):
            hint = "write numbers like 0.25, and end each row with ';'"
            raise InputError(f"{word[:40]!r} is not a number", hint)
    if len(words) != count:
        hint = "give one for each state, with a point for decimals"
        raise InputError(f"{len(words)} numbers are given where {count} are needed", hint)
    return numbers


def _row_name(child: Column, parents: Sequence[Column], index: int) -> str:
    states = np.unravel_index(index, [len(parent.states) for parent in parents])
    given = [f"{each.name}={each.states[at]}" for each, at in zip(parents, states, strict=True)]
    return f"the row of {child.name!r}" + (f" for {', '.join(given)}" if given else "")
