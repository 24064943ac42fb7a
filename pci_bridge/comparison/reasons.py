"""Name the largest cause of the gap between two methods, from their weights on explanations.

A cause is a kind of explanation. It accounts for as much of the gap as closes when both methods
leave that kind out.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import fsum, isclose
from typing import NamedTuple

from attrs import frozen

from pci_bridge.comparison.figures import METHODS, Explanation, Figure, Slot
from sp_reasoner.views.cells import number

_NAMES = METHODS | {"maxent": "maximum entropy"}
_WORTH_A_SENTENCE = 0.005
_NEARLY_ALL = 0.95
_LARGE_PART = 1 / 3


class _Kind(NamedTuple):
    """The two methods' weights on it, and on the part of it that infers what is asked."""

    words: str
    weights: Sequence[float]
    inferring: Sequence[float]
    whole: bool = True
    """Whether none of it can be among the explanations that are not listed."""

    def part(self, figures: Sequence[float]) -> float:
        """The share of the gap between the two figures that closes without it."""
        if max(self.weights) > _NEARLY_ALL:
            return float(min(self.weights) <= 1 / 2)
        one, other = (
            (figure - inferring) / (1 - weight)
            for figure, weight, inferring in zip(figures, self.weights, self.inferring, strict=True)
        )
        return round(1 - abs((one - other) / (figures[0] - figures[1])), 9)

    def contrast(self, methods: Sequence[str]) -> str:
        (most, one), (least, other) = sorted(zip(self.weights, methods, strict=True), reverse=True)
        shares = percent(most), percent(least)
        if shares[0] == shares[1]:
            shares = f"{most:.3%}", f"{least:.3%}"
        puts = f"{_NAMES[one]} puts {'at least ' * (not self.whole)}{shares[0]} of its weight"
        return f"{puts} on {self.words}, and {_NAMES[other]} {shares[1]}"


def percent(share: float) -> str:
    """A share, to as many digits as tell it from none and from all.

    >>> [percent(each) for each in (0, 0.00552, 0.656, 0.9994, 1)]
    ['0%', '0.55%', '66%', '99.94%', '100%']
    """
    if share > 0.99:
        return f"{100 - float(f'{100 * round(1 - share, 9):.1g}'):.10g}%"
    return f"{100 * round(max(share, 0), 12) + 0.0:.2g}%"


@frozen
class Gaps:
    """`habits` says of a method, in a clause, what sets it apart on this question.

    `unlisted` has all the other alignments that name no cause, if they are known.
    """

    figures: Mapping[str, Figure]
    explanations: Sequence[Explanation]
    unlisted: Sequence[Explanation] | None
    slot: Slot | None
    habits: Mapping[str, str]
    counts_twice: bool

    def reason(self) -> str:
        """The widest gap from Bayes, or from the next best; and any that the paper's SP hides."""
        values = {m: each.value for m, each in self.figures.items() if each.value is not None}
        if len(values) < 2:
            return ""
        *others, base = values
        gaps = {method: abs(values[method] - values[base]) for method in others}
        widest = max(others, key=lambda method: (round(gaps[method], 9), method == "sp_message"))
        if isclose(values[widest], values[base], rel_tol=5e-5, abs_tol=1e-9):
            return "The methods agree." if base in ("maxent", "bayes") else ""
        rest = [m for m in ("sp_message", "maxent") if gaps.get(m, 0) > _WORTH_A_SENTENCE]
        second = [max(rest, key=gaps.__getitem__)] if rest and widest not in rest else []
        return " ".join(
            self._sentence({m: values[m] for m in (each, base)}) for each in (widest, *second)
        )

    def _sentence(self, values: Mapping[str, float]) -> str:
        (one, first), (other, second) = values.items()
        digits = next((n for n in range(4, 9) if number(first, n) != number(second, n)), 9)
        gives = f"{_NAMES[one]} gives {number(first, digits)} and {_NAMES[other]}"
        return f"{gives[0].upper()}{gives[1:]} {number(second, digits)}: {self._cause(values)}."

    def _cause(self, values: Mapping[str, float]) -> str:
        """A kind of explanation, or else one explanation, or else only the methods' habits."""
        methods, figures = list(values), list(values.values())
        if "partial" in self.figures[methods[0]].doubts:
            return f"{_NAMES[methods[0]]} leaves part of the evidence unexplained"
        kind = max(self._kinds(values), key=lambda each: each.part(figures), default=None)
        if kind and kind.part(figures) > _LARGE_PART:
            return kind.contrast(methods)
        habits = ", and ".join(f"{_NAMES[m]} {self.habits[m]}" for m in methods if m in self.habits)
        alone = ((e, _Kind(repr(str(e)), *_sums([e], methods))) for e in self._weighed(methods))
        large = [(e, kind) for e, kind in alone if e.starts and kind.part(figures) > _LARGE_PART]
        if not large:
            return habits or "their models differ"
        most, kind = max(large, key=lambda each: (each[0].infers, each[1].part(figures)))
        if methods[0] in ("sp", "sp_specific") and most.weights["sp"] == 0:
            puts = f"{_NAMES[methods[1]]} puts {percent(kind.weights[1])} of its weight"
            return f"{puts} on {kind.words}, which SP does not form"
        return kind.contrast(methods) + f", as {habits}" * bool(habits)

    def _weighed(self, methods: Sequence[str]) -> list[Explanation]:
        return [each for each in self.explanations if each.weights.keys() >= {*methods}]

    def _kinds(self, values: Mapping[str, float]) -> Iterator[_Kind]:
        methods = list(values)
        if self.slot and methods[0] in self.slot.empty:
            empty = [self.slot.empty.get(method, 0) for method in methods]
            yield _Kind(f"explanations that leave the slot {self.slot.name!r} empty", empty, [0, 0])
        weighed = self._weighed(methods)
        whole = min(_sums(weighed, methods)[0]) > 1 - _WORTH_A_SENTENCE
        if uncaused := [each for each in (*weighed, *(self.unlisted or ())) if each.uncaused]:
            symbol = uncaused[0].uncaused[0]
            such_as = "a symbol such as " * any(symbol not in each.uncaused for each in uncaused)
            words = f"alignments that name no cause of {such_as}{symbol!r}"
            yield _Kind(words, *_sums(uncaused, methods), whole or self.unlisted is not None)
        possible = (e for e in self.explanations if e.starts and e.weights.get(methods[1]))
        fewest = min((len(each.starts) for each in possible), default=1)
        several = [each for each in weighed if len(each.starts) > fewest]
        if several and (whole or methods[0] == "sp_message"):  # or both sums would be partial
            weights, inferring = _sums(several, methods)
            simple = [each for each in weighed if len(each.starts) <= fewest]
            if not whole and self._are_all_that_sp_message_forms(simple):
                weights, inferring = _sums(simple, methods)
                weights, whole = [1 - each for each in weights], True
                inferring = [values[m] - each for m, each in zip(methods, inferring, strict=True)]
            count = "two causes at once" if fewest == 1 else f"over {fewest} causes at once"
            example = max(several, key=lambda each: each.infers)
            words = f"{count}, such as {' with '.join(map(repr, example.starts))}"
            yield _Kind(words, weights, inferring, whole)

    def _are_all_that_sp_message_forms(self, explanations: Sequence[Explanation]) -> bool:
        """Where nothing counts twice, it forms every explanation that has the fewest starts."""
        formed = fsum(each.weights.get("sp_message", 0) for each in explanations)
        return isclose(formed, 1) and not self.counts_twice


def _sums(
    members: Sequence[Explanation], methods: Sequence[str]
) -> tuple[list[float], list[float]]:
    """Each method's weight on some explanations, and on those of them that infer what is asked."""
    return (
        [fsum(each.weights[m] for each in members) for m in methods],
        [fsum(each.weights[m] for each in members if each.infers) for m in methods],
    )
