"""The states of the shared atoms: those about no stand-in, and the cells of each sort."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import comb, isqrt, lgamma, prod

import numpy as np
from attrs import evolve, frozen

from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.signature import Signature
from pci_bridge.maxent.backends.lifted.blocks import Block, Obstacle, classify, on_side, stand_ins
from pci_bridge.maxent.backends.lifted.layers import Ints, Reals
from sp_reasoner.base.errors import TooLarge

MAX_STATES = 2**18
_LEAST_STEPS = 16
_MOST_PRODUCTS = 5e8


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
    strict = [[block for block in users[atom] if not block.allowed.all()] for atom in atoms]
    unbound = [atom for atom, blocks in zip(atoms, strict, strict=True) if not blocks]
    crowded = f"{len(atoms)} atoms bear on many individuals"
    if prod(map(signature.states, unbound)) > MAX_STATES:
        raise Obstacle(crowded)
    for count, atom in enumerate(atoms, 1):
        values = np.arange(signature.states(atom), dtype=np.int32)
        states = np.c_[states.repeat(len(values), axis=0), np.tile(values, len(states))]
        for block in strict[count - 1]:
            possible = _possible(block, dict(zip(atoms[:count], states.T, strict=True)))
            states = states[possible] if possible.any() else states[:1]
        if len(states) > MAX_STATES:
            raise Obstacle(crowded)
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
    observed: Sequence[tuple[int, Reals]] = ()
    """Groups among them: how many, and log P(what is known of one | its cell)."""

    @property
    def ways(self) -> int:
        """In how many ways the individuals can be shared among the cells."""
        return comb(self.individuals + len(self.examples) - 1, len(self.examples) - 1)

    def occupancies(self, temperature: int) -> tuple[Ints, Reals]:
        """Each way, as (ways, cells), and the log of its multinomial coefficient.

        At a temperature T above 1, counts go in steps of about √T, which shrink towards none and
        all. Each stands for those that it skips.
        """
        step = max(min(isqrt(temperature), self.individuals // _LEAST_STEPS), 1)
        counts, log_skipped = np.array([[self.individuals]]), np.zeros(1)
        for _ in range(len(self.examples) - 1):
            owner, moved, spacing = _parts_of(counts[:, -1], step)
            log_skipped = log_skipped[owner] + np.log(spacing)
            counts = np.c_[counts[owner, :-1], counts[owner, -1] - moved, moved]
        if len(counts) == 1 and not self.observed:
            return counts, np.zeros(1)
        if self.observed:
            return counts, self._convolved()[counts @ self._radix]
        log_factorial = _log_factorials(self.individuals)
        return counts, log_factorial[-1] - log_factorial[counts].sum(1) + temperature * log_skipped

    @property
    def _radix(self) -> Ints:
        """Numbers the ways, so that adding two ways adds their numbers."""
        return np.append(0, (self.individuals + 1) ** np.arange(len(self.examples) - 1))

    def _convolved(self) -> Reals:
        """For each way, the log of its coefficient in Π over groups (Σ_i P(facts | i)·x_i)^size.

        Pairs see only how many are in each cell, so the groups need not be counted apart.
        """
        rest = self.individuals - sum(size for size, _ in self.observed)
        product = np.zeros(1, int), np.zeros(1)
        for size, log_chances in (*self.observed, (rest, np.zeros(len(self.examples)))):
            counts, logs = evolve(self, individuals=size, observed=()).occupancies(1)
            logs = logs + np.multiply(
                counts, log_chances, where=counts > 0, out=np.zeros(counts.shape)
            ).sum(1)
            factor = counts[logs > -np.inf] @ self._radix, logs[logs > -np.inf]
            few, (places, values) = sorted([product, factor], key=lambda each: len(each[0]))
            if len(few[0]) * len(places) > _MOST_PRODUCTS:
                problem = "too large: facts of several kinds leave too many individuals' cells open"
                raise TooLarge(problem, "use a smaller domain, or observe what links individuals")
            total = np.full(self.individuals * self._radix[-1] + 1, -np.inf)
            for place, value in zip(*few, strict=True):
                total[places + place] = np.logaddexp(total[places + place], values + value)
            product = (kept := np.flatnonzero(total > -np.inf)), total[kept]
        return total


def _parts_of(totals: Ints, step: int) -> tuple[Ints, Ints, Reals]:
    """Numbers from 0 to each total: whose it is, the number, and how many it stands for."""
    choices = totals // step + 1
    owner = np.arange(len(totals)).repeat(choices)
    parts = (np.arange(len(owner)) - (choices.cumsum() - choices)[owner]) * step
    if step == 1:
        return owner, parts, np.ones(len(parts))
    near = np.minimum(np.append(0, 2 ** np.arange((step - 1).bit_length())), totals[:, None])
    span = totals.max() + 1
    ends = np.hstack([near, totals[:, None] - near]) + span * np.arange(len(totals))[:, None]
    owner, parts = np.divmod(np.union1d(span * owner + parts, ends), span)
    gaps = np.where(np.diff(owner) == 0, np.diff(parts), 1)
    return owner, parts, (np.append(gaps, 1) + np.append(1, gaps)) / 2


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
