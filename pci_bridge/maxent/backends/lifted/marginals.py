"""The joint distribution of the atoms about named individuals, which answers ground queries."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np
from attrs import frozen

from pci_bridge.logic.formulas import Atom
from pci_bridge.logic.knowledge import Query
from pci_bridge.logic.signature import Signature
from pci_bridge.logic.tables import holds
from pci_bridge.maxent.backends.lifted.blocks import Block
from pci_bridge.maxent.backends.lifted.cells import Assignments
from pci_bridge.maxent.backends.lifted.census import Census
from pci_bridge.maxent.backends.lifted.circuit import Evaluation
from pci_bridge.maxent.backends.lifted.layers import Ints, Reals
from sp_reasoner.base.limits import require_memory


@frozen(eq=False)
class Marginals:
    """Given the global state g, the blocks are independent, and any other atom is uniform."""

    signature: Signature
    globals: Assignments
    log_globals: Reals  # log P(g)
    log_own: Mapping[Block, Reals]  # log P(own state | case), as (cases, own states)
    owner: Mapping[Atom, Block]

    @classmethod
    def of(cls, census: Census, cases: Mapping[Block, Ints], at: Evaluation) -> "Marginals":
        root = at.log_shares(np.array([at.circuit.size - 1])).reshape(len(census.globals), -1)
        log_own = {block: at.log_shares(cases[block]) for block in cases if not block.sorts}
        owner = {atom: block for block in log_own for atom in block.own}
        return cls(census.signature, census.globals, np.logaddexp.reduce(root, 1), log_own, owner)

    def log_odds(self, query: Query, memory_gb: float) -> tuple[float, float]:
        """log P(AB) and log P(A¬B), with all their digits, since both may be near −n²."""
        states = dict(zip(self.globals.atoms, self.globals.states.T, strict=True))
        axes = [atom for atom in query.atoms if atom not in states]
        shape = [self.signature.states(atom) for atom in axes]
        work = f"the query {query}"
        require_memory(32 * prod(shape) * len(self.globals), memory_gb, work, place=query.place)
        states.update(zip(axes, np.indices([*shape, 1], sparse=True), strict=False))

        log_joint = np.zeros([*shape, 1]) + self.log_globals
        log_joint -= sum(np.log(self.signature.states(a)) for a in axes if a not in self.owner)
        for block in {self.owner[atom]: None for atom in axes if atom in self.owner}:
            asked = [atom for atom in block.own if atom in states]
            where = (block.case_of(states), *(states[atom] for atom in asked))
            log_joint += self._log_marginal(block, asked)[where]

        premise = holds(query.antecedent, states, self.signature)
        conclusion = holds(query.consequent, states, self.signature)
        verified, falsified = (
            np.logaddexp.reduce(log_joint, None, where=premise & each, initial=-np.inf)
            for each in (conclusion, ~conclusion)
        )
        return verified, falsified

    def _log_marginal(self, block: Block, asked: Sequence[Atom]) -> Reals:
        """log P(asked atoms | case), with an axis for the case and one for each atom."""
        table = self.log_own[block].reshape(-1, *map(self.signature.states, block.own))
        others = tuple(axis for axis, atom in enumerate(block.own, 1) if atom not in asked)
        return np.asarray(np.logaddexp.reduce(table, others))
