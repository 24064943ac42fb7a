"""A model that was fitted by sampling, whose every figure has a standard error.

A chain errs twice: in the query's own frequency, and in the counts that the weights were fitted
to. The second moves the weights by δw = −H⁻¹·δE[f], and so the answer by Cov[query, N]·δw. The
chains are independent, so the scatter of their summed errors gives the standard error.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from math import hypot, sqrt
from random import Random
from typing import NamedTuple, NoReturn
from zlib import crc32

import numpy as np
from attrs import evolve, field, frozen

from pci_bridge.factors.arrays import Floats
from pci_bridge.logic.evidence import Fact, separated
from pci_bridge.logic.formulas import Term
from pci_bridge.logic.grounding import Part
from pci_bridge.logic.knowledge import KnowledgeBase, Query
from pci_bridge.maxent.backends.backend import widened
from pci_bridge.maxent.backends.sampling.chains import Chains
from pci_bridge.maxent.backends.sampling.layout import layout_of
from pci_bridge.maxent.backends.sampling.sample import CHAINS, Reweighted, Worlds
from pci_bridge.maxent.backends.sampling.settings import Sampling
from pci_bridge.maxent.engine import Estimate, Model, screen
from pci_bridge.maxent.fit.sampled import WORTH, fit_by_sampling
from pci_bridge.maxent.solver import Problem, Solution
from sp_reasoner.base.errors import InputError, NotConverged

GOAL = 0.0045
"""Further samples are drawn while a standard error is above this."""
_MOST_SAMPLES, _COPIES = 8, 32
_RARE = 0.05
"""A premise that is less likely gets chains of its own, in which it always holds."""
_FLAT = 1e-6


class _Digest(NamedTuple):
    """A sample without the counts of each world, which are most of its size."""

    worlds: Worlds
    shares: Floats
    chain_counts: Floats


@frozen(eq=False)
class _Stream:
    """Samples at the fitted weights, drawn as they are needed."""

    chains: Chains
    weights: Floats
    fitted: Reweighted | None = None
    _digests: list[_Digest] = field(factory=list, init=False)

    @cached_property
    def first(self) -> Reweighted:
        return self.fitted or self.chains.draw(self.weights, WORTH).own

    def affords(self, count: int) -> bool:
        effort = self.chains.effort
        return count <= len(self._digests) or effort.spent < 0.7 * effort.allowed

    def take(self, count: int) -> list[_Digest]:
        while len(self._digests) < count:
            drawn = self.chains.draw(self.weights, WORTH).own if self._digests else self.first
            self._digests.append(_Digest(drawn.sample.worlds, drawn.shares, drawn.chain_counts))
        return self._digests[:count]


@frozen(eq=False)
class _Fit:
    solution: Solution
    sampling: Sampling
    stream: _Stream
    earlier: "_Fit | None"

    def affords(self, samples: int) -> bool:
        return self.stream.affords(samples) and (not self.earlier or self.earlier.affords(samples))

    def errors(self, samples: int) -> Floats:
        """For each chain, the change in the weights that would make it meet the conditionals."""
        size = self.stream.weights.shape[1]
        inherited = np.zeros((CHAINS, 2 * size))
        if self.earlier:
            before = self.earlier.errors(samples).reshape(CHAINS, 2, -1)
            inherited = widened(before, size).reshape(CHAINS, -1)
        counts = np.mean([each.chain_counts for each in self.stream.take(samples)], axis=0)
        moved = counts + inherited @ self.stream.first.covariance
        return np.asarray(inherited - moved @ self._correction)

    @cached_property
    def _correction(self) -> Floats:
        """F·H⁻¹·Fᵀ, where the columns of F are the features of the conditionals that bind."""
        point = self.solution.point
        features = point.spread(np.eye(len(point.free))[point.free]).reshape(-1, point.weights.size)
        hessian = features @ self.stream.first.covariance @ features.T
        scales = np.sqrt(hessian.diagonal().clip(1e-300))[:, None]
        inverse = np.linalg.pinv(hessian / scales / scales.T, _FLAT, hermitian=True)
        return np.asarray((features / scales).T @ inverse @ (features / scales))


@frozen(eq=False, repr=False)
class SampledModel(Model):
    fit: _Fit = field(kw_only=True)
    _streams: dict[tuple[Fact, ...], _Stream] = field(factory=dict, init=False)

    @property
    def entropy_bits(self) -> None:
        return None

    @property
    def possible(self) -> bool:
        """False only where that is proved. Chains that find no world do not converge."""
        return self._stream(self.narrow_facts) is not None

    def bounds(self, query: Query | str) -> NoReturn:
        raise InputError("sampling gives no bounds", "leave out --bounds or --approximate")

    def updated(self, knowledge: KnowledgeBase) -> "SampledModel":
        problem = evolve(self.solution.problem, knowledge=knowledge, earlier=self.solution)
        return _fitted(problem, self.fit.sampling, self.fit).given(*self.facts)

    def estimates(self, parts: Sequence[Part[Query]]) -> list[Estimate]:
        if len(parts) <= 1:
            return [self._estimate(parts) if parts else Estimate(None)] * (1 + len(parts))
        return [self._estimate(each) for each in (parts, *([part] for part in parts))]

    def _estimate(self, parts: Sequence[Part[Query]]) -> Estimate:
        stream, first = self._stream(self.narrow_facts), self.under_wide_facts(parts[0].instance)
        asked = [
            (part.size / len(copies), self.under_wide_facts(each))
            for part in parts
            if (copies := self._copies(part.instance, _COPIES // len(parts)))
            for each in copies
        ]
        if stream and len(parts) == 1:
            worlds, shares = stream.first.sample.worlds, stream.first.shares
            if sum(shares @ worlds.verdicts(each)[1] for _, each in asked) < _RARE:
                held = [each for each in separated([Fact(first.antecedent)]) if each.is_narrow]
                stream, asked = self._stream((*self.narrow_facts, *held)), [(1, first)]
        if stream is None:
            return Estimate(None)
        for samples in range(1, _MOST_SAMPLES + 1):
            estimate = _pooled(stream.first, stream.take(samples), self.fit.errors(samples), asked)
            affordable = stream.affords(samples + 1) and self.fit.affords(samples + 1)
            if (estimate.standard_error or 0) <= GOAL or not affordable:
                break
        return estimate

    def _copies(self, query: Query, count: int) -> list[Query]:
        """The query, and the same about other individuals that nothing tells from its own."""
        named = self.solution.problem.named.union(*(each.individuals for each in self.facts))
        random, swaps = Random(0), [dict[Term, Term]() for _ in range(count - 1)]
        for sort in self.knowledge.signature.sorts:
            if own := sorted(each for each in query.constants - named if each in sort):
                others = islice((each for each in sort.individuals() if each not in named), 1000)
                pool = list(dict.fromkeys([*own, *others]))
                for swap in swaps:
                    swap.update(zip(own, random.sample(pool, len(own)), strict=True))
        return list(dict.fromkeys([query, *(query.bound(each) for each in swaps if each)]))

    def _stream(self, facts: tuple[Fact, ...]) -> _Stream | None:
        """Samples in which some facts hold; None if they plainly cannot."""
        if facts and facts not in self._streams:
            chains = _chains(self.solution.problem, facts, self.fit.sampling)
            if chains.layout.contradictory:
                return None
            weights = widened(self.fit.stream.weights, len(chains.layout.rows))
            for other in self._streams.keys() - {self.narrow_facts}:  # each holds a large sample
                del self._streams[other]
            self._streams[facts] = _Stream(chains, weights)
        return self._streams[facts] if facts else self.fit.stream


def approximate(problem: Problem, sampling: Sampling) -> SampledModel:
    """Fit by sampling. A conflict that is quick to prove is raised as in an exact fit."""
    screen(problem)
    return _fitted(problem, sampling, None)


def _fitted(problem: Problem, sampling: Sampling, earlier: _Fit | None) -> SampledModel:
    chains = _chains(problem, (), sampling)
    prior = widened(earlier.stream.weights if earlier else np.zeros((2, 0)), len(problem.rows))
    point = fit_by_sampling(problem, chains, prior)
    assert isinstance(point.distribution, Reweighted)
    solution = Solution(problem, (), problem.stated, point)
    stream = _Stream(chains, point.weights, point.distribution)
    return SampledModel(solution, fit=_Fit(solution, sampling, stream, earlier))


def _chains(problem: Problem, facts: Sequence[Fact], sampling: Sampling) -> Chains:
    rows = (*problem.rows, *(each.rule for each in facts))
    layout = layout_of(problem.knowledge.signature, rows, problem.memory_gb)
    purpose = crc32(" ".join(str(each.formula) for each in facts).encode())
    random = np.random.default_rng([sampling.seed, len(rows), purpose])
    return Chains(layout, sampling.jobs, problem.progress, random, problem.memory_gb)


def _pooled(
    first: Reweighted,
    digests: Sequence[_Digest],
    errors: Floats,
    asked: Sequence[tuple[float, Query]],
) -> Estimate:
    """Σ P(AB) / Σ P(A), corrected to first order for the errors of the weights."""
    tallies = [
        np.sum(
            [size * np.array(each.worlds.verdicts(query), float) for size, query in asked], axis=0
        )
        for each in digests
    ]
    masses = [tally * each.shares for tally, each in zip(tallies, digests, strict=True)]
    verified, premise = np.mean([m.reshape(2, CHAINS, -1).sum(axis=2) for m in masses], axis=0)
    if not np.count_nonzero(premise) > CHAINS / 2:
        query = asked[0][1]
        text = f"not converged: the premise of {query} is too rare to be drawn, or impossible"
        raise NotConverged(text, "ask without --approximate", query.place)
    probability = verified.sum() / premise.sum()
    deviations = masses[0][0] - masses[0][1] * masses[0][0].sum() / masses[0][1].sum()
    slopes = (deviations / masses[0][1].sum()).astype(np.float32) @ first.sample.counts
    slopes = slopes.reshape(2, -1)[:, : errors.shape[1] // 2].ravel()
    by_chain = (verified - probability * premise) / premise.mean() + errors @ slopes
    cases = sum(m[1].sum() ** 2 / max(m[1] @ m[1], 1e-300) for m in masses)
    # What no world showed may still have a probability of 3 / cases.
    error = hypot(by_chain.std(ddof=1) / sqrt(CHAINS), 1.5 / cases)
    return Estimate(float(np.clip(probability + by_chain.mean(), 0, 1)), error)
