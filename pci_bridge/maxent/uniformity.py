"""An equivalent knowledge base that is parametrically uniform.

Split by equality pattern, every conditional has one parameter for all its instances, so both
semantics give one model (Beierle et al. 2015, Proposition 2). Parts are then joined again wherever
the fit under aggregating semantics is still that model.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from attrs import evolve, frozen

from pci_bridge.logic.classes import equal_groups, merge
from pci_bridge.logic.formulas import TRUE, Equal, Not, conjunction, leaves
from pci_bridge.logic.grounding import Part, count_instances, split
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase, Query
from pci_bridge.maxent.engine import Model, fitted, maximise_entropy
from sp_reasoner.base.errors import NotConverged
from sp_reasoner.base.jobs import Progress

AGREEMENT = 1e-8
"""How closely, relative to the lesser of d and 1 − d, a refit must give each instance its d."""


@frozen
class Piece:
    """A conditional that stands for `size` instances of the one that was split."""

    conditional: Conditional
    size: int
    impossible_premise: bool = False


@frozen
class Split:
    original: Conditional
    pieces: tuple[Piece, ...]


def make_uniform(
    base: KnowledgeBase, memory_gb: float, progress: Progress | None = None
) -> tuple[KnowledgeBase, list[Split]]:
    """The uniform knowledge base with the same model under grounding, and the splits it took."""
    target = _Target.of(maximise_entropy(base, "grounding", memory_gb, progress))
    if not target.parts or target.is_met({}):
        return base, []
    splits: _Splits = {
        each: target.pieces(each, [[part] for part in target.live(each)]) for each in target.parts
    }
    for each in target.parts:
        for trial in target.joinings(each, splits):
            if target.is_met(trial):
                splits = trial
                break
    return target.rewritten(splits), [Split(*each) for each in splits.items()]


_Splits = Mapping[Conditional, tuple[Piece, ...]]


@frozen
class _Target:
    """The model under grounding semantics, and the parts of the conditionals that may differ."""

    model: Model
    parts: Mapping[Conditional, Sequence[Part[Conditional]]]
    impossible: frozenset[Conditional]

    @classmethod
    def of(cls, model: Model) -> "_Target":
        base = model.knowledge
        # A probability of 0 or 1 holds of the whole only if it holds of every instance.
        uncertain = [each for each in base.conditionals if each.interval.graded]
        every = {each: split(each, base.signature, base.named) for each in uncertain}
        parts = {each: own for each, own in every.items() if len(own) > 1}
        impossible = [
            part.rule
            for own in parts.values()
            for part in own
            if model.probability(part.instance) is None
        ]
        return cls(model, parts, frozenset(impossible))

    def live(self, conditional: Conditional) -> list[Part[Conditional]]:
        return [part for part in self.parts[conditional] if part.rule not in self.impossible]

    def pieces(
        self, conditional: Conditional, groups: Sequence[Sequence[Part[Conditional]]]
    ) -> tuple[Piece, ...]:
        """A piece for each group of live parts, then one for each part that is not live."""
        signature = self.model.knowledge.signature
        joined = [merge(conditional, group, signature) for group in groups]
        dead = [part for part in self.parts[conditional] if part.rule in self.impossible]
        return (
            *(Piece(rule, count_instances(rule, signature)) for rule in joined),
            *(Piece(_never(part.rule), part.size, impossible_premise=True) for part in dead),
        )

    def joinings(self, conditional: Conditional, splits: _Splits) -> Iterator[_Splits]:
        """Fewer pieces to try: the conditional whole, its live parts as one, and those joined
        whose fitted parameters agree."""
        yield {other: pieces for other, pieces in splits.items() if other != conditional}
        live, solution = self.live(conditional), self.model.solution
        verified, falsified = solution.point.weights
        multiplier = dict(zip(solution.problem.rows, verified - falsified, strict=True))
        alike = equal_groups([(multiplier[part.rule],) for part in live], absolute=1e-6)
        if 1 < len(live) < len(self.parts[conditional]):
            yield {**splits, conditional: self.pieces(conditional, [live])}
        if 1 < len(alike) < len(live):
            groups = [[live[index] for index in group] for group in alike]
            yield {**splits, conditional: self.pieces(conditional, groups)}

    def rewritten(self, splits: _Splits) -> KnowledgeBase:
        base = self.model.knowledge
        conditionals = [
            piece.conditional
            for each in base.conditionals
            for piece in splits.get(each, [Piece(each, 0)])
        ]
        return evolve(base, conditionals=dict.fromkeys(conditionals))

    def is_met(self, splits: _Splits) -> bool:
        """Whether aggregating semantics gives the target, with only these conditionals split.

        It maximises entropy over more distributions, so it does if it meets every instance.
        """
        problem = evolve(self.model.solution.problem, semantics="aggregating")
        with suppress(NotConverged):
            refit = fitted(evolve(problem, knowledge=self.rewritten(splits)))
            ordered = sorted(self.parts, key=splits.__contains__)  # the likeliest to fail first
            return all(self._meets(refit, part) for each in ordered for part in self.parts[each])
        return False

    def _meets(self, refit: Model, part: Part[Conditional]) -> bool:
        found = refit.probability(part.instance)
        if found is None or part.rule in self.impossible:
            return found is None
        return abs(part.rule.interval.excess(found)) <= AGREEMENT * min(found, 1 - found) + 1e-15


def _never(part: Conditional) -> Conditional:
    """(A)[0] for the premise A of a part, with the inequalities that concern its variables."""
    premise = Query(part.antecedent, TRUE, place=part.place, block=part.block)
    absent = set(part.variables).difference(premise.variables)
    tests = [each for each in leaves(part.restriction) if isinstance(each, Equal)]
    kept = [Not(each) for each in tests if absent.isdisjoint((each.left, each.right))]
    return evolve(premise, restriction=conjunction(kept)).stating(0)
