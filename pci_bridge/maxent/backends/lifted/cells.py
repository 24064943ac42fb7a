"""The states of the shared atoms: those about no stand-in, and the cells of each sort."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import comb, isqrt, lgamma, log, prod

import numpy as np
from attrs import frozen

from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.signature import Signature
from pci_bridge.maxent.backends.lifted.blocks import Block, Obstacle, classify, on_side, stand_ins
from pci_bridge.maxent.backends.lifted.circuit import Ints, Reals

MAX_STATES = 2**18


@frozen(eq=False)
class Assignments:
    """Some ways to give states to atoms."""

    atoms: Sequence[Atom]
    states: Ints  # (assignments, atoms)

    def __len__(self) -> int:
        return len(self.states)

    def along(self, axis: int, side: int = 0) -> dict[Atom, Ints]:
        """Each atom's states, laid along one of three axes."""
        shape = [-1 if each == axis else 1 for each in range(3)]
        columns = zip(self.atoms, self.states.T, strict=True)
        return {on_side(side, atom): column.reshape(shape) for atom, column in columns}


def assignments(signature: Signature, blocks: Sequence[Block], sort: str | None) -> Assignments:
    """The states of the shared atoms about one individual of a sort, or about none.

    Those that a single block rules out are dropped, unless that would leave none.
    """
    users: dict[Atom, list[Block]] = {}
    for block in blocks:
        for atom in block.shared:
            if [each.sort for each in stand_ins(atom)] == ([sort] if sort else []):
                users.setdefault(on_side(0, atom), []).append(block)
    atoms, states = list(users), np.zeros((1, 0), np.int32)
    for count, atom in enumerate(atoms, 1):
        values = np.arange(signature.states(atom), dtype=np.int32)
        states = np.c_[states.repeat(len(values), axis=0), np.tile(values, len(states))]
        for block in users[atom]:
            possible = _possible(block, dict(zip(atoms[:count], states.T, strict=True)))
            states = states[possible] if possible.any() else states[:1]
        if len(states) > MAX_STATES:
            raise Obstacle(f"{len(atoms)} atoms bear on many individuals", users[atom][0].cause)
    return Assignments(atoms, states)


def _possible(block: Block, known: Mapping[Atom, Ints]) -> Ints:
    """Whether the block allows these states, for some states of the atoms not yet known."""
    unknown = tuple(axis for axis, atom in enumerate(block.shared) if atom not in known)
    table = np.asarray(block.allowed[block.case].any(axis=(*unknown, -1)))
    possible = table[tuple(known[atom] for atom in block.shared if atom in known)]
    return np.broadcast_to(possible, len(next(iter(known.values()))))


@frozen(eq=False)
class Cells:
    """The states of an individual, merged where they behave alike towards all others."""

    members: Assignments
    cell: Ints  # of each member
    examples: Assignments  # one member of each cell
    individuals: int

    @property
    def ways(self) -> int:
        """In how many ways the individuals can be shared among the cells."""
        return comb(self.individuals + len(self.examples) - 1, len(self.examples) - 1)

    def occupancies(self, temperature: int) -> tuple[Ints, Reals]:
        """Each way, as (ways, cells), and the log of its multinomial coefficient.

        At a temperature T above 1, counts go in steps of √T, and each stands for those it skips.
        """
        counts, log_skipped, step = np.array([[self.individuals]]), np.zeros(1), isqrt(temperature)
        for _ in range(len(self.examples) - 1):
            choices = -(-counts[:, -1] // step) + 1
            counts, log_skipped = counts.repeat(choices, axis=0), log_skipped.repeat(choices)
            nth = np.arange(len(counts)) - (choices.cumsum() - choices).repeat(choices)
            moved = np.minimum(nth * step, counts[:, -1])
            log_skipped += log(step) * ((moved > 0) & (moved < counts[:, -1]))
            counts = np.c_[counts[:, :-1], counts[:, -1] - moved, moved]
        if len(counts) == 1:
            return counts, np.zeros(1)
        log_factorial = _log_factorials(self.individuals)
        return counts, log_factorial[-1] - log_factorial[counts].sum(1) + temperature * log_skipped


@lru_cache(maxsize=4)  # queries and the search for a conflict count the same crowd again
def _log_factorials(most: int) -> Reals:
    return np.fromiter(map(lgamma, range(1, most + 2)), float, most + 1)


def cells(signature: Signature, blocks: Sequence[Block], sort: str, individuals: int) -> Cells:
    """The cells of a sort."""
    members = assignments(signature, blocks, sort)
    behaviours = [np.zeros(len(members), int)] + [
        _behaviour(block, members.along(0, side))
        for block in blocks
        if block.sides == (0, 1)
        for side in block.sides
        if block.sorts[side] == sort
    ]
    first, cell = classify(np.column_stack(behaviours))
    return Cells(members, cell, Assignments(members.atoms, members.states[first]), individuals)


def _behaviour(block: Block, states: Mapping[Atom, Ints]) -> Ints:
    """For each member, a number that is equal where the block cannot tell members apart."""
    axes = [axis for axis, atom in enumerate(block.shared) if atom in states]
    table = np.moveaxis(block.case, axes, range(len(axes)))
    shape = table.shape[: len(axes)]
    classes = classify(table.reshape(prod(shape), -1))[1].reshape(shape)
    return classes[tuple(states[block.shared[axis]].ravel() for axis in axes)]
