"""Bins as names, and the names that `age=28` or `age>=42` stands for.

The states `<30`, `30..42` and `>=42` spell out their own cuts, so a model carries its bins in any
format. A bin holds its lower end.
"""

import operator
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from math import inf, nextafter

from sp_reasoner.base.errors import InputError

MISSING = "?"
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"≤": operator.le, "≥": operator.ge}
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
RELATION = re.compile(rf"(?P<name>[^=<>≤≥]+)(?P<sign>[<>]=?|[=≤≥])\s*(?P<number>{NUMBER})")
"""A name, then `=` or a comparison, then a number."""
_END = rf"\s*(?:{NUMBER}|[-+]?[Ii]nf)\s*"
INTERVAL = rf"[(\[]{_END},{_END}[)\]]"
"""A bin as R and pandas name it: `(0,40]`."""
_LOWER_END = re.compile(rf"(?:>=|(?P<above>>))?(?P<number>{NUMBER})(?P<plus>\+)?(?:\.\.|$)")


def is_number(text: str) -> bool:
    """Whether this is a finite number, as a data file writes one.

    >>> is_number("-1.5e3"), is_number("nan"), is_number("10_20")
    (True, False, False)
    """
    try:
        return "_" not in text and abs(float(text)) < inf
    except ValueError:
        return False


def bin_labels(cuts: Sequence[float]) -> list[str]:
    """The names of the bins between these cuts. `42+` is the first number above 42.

    >>> bin_labels([30.0, 42.5]), bin_labels([30.0, nextafter(42, inf)])
    (['<30', '30..42.5', '>=42.5'], ['<30', '30..42+', '>42'])
    """
    middle = [f"{low}..{high}" for low, high in pairwise(map(_written, cuts))]
    return [_below(cuts[0]), *middle, _from(cuts[-1])]


def _written(cut: float) -> str:
    own, before = (repr(each).removesuffix(".0") for each in (cut, nextafter(cut, -inf)))
    return f"{before}+" if len(before) < len(own) - 4 else own


def _below(cut: float) -> str:
    return f"<={end[:-1]}" if (end := _written(cut)).endswith("+") else f"<{end}"


def _from(cut: float) -> str:
    return f">{end[:-1]}" if (end := _written(cut)).endswith("+") else f">={end}"


def cuts_of(states: Iterable[str]) -> tuple[float, ...]:
    """The cuts, if these states are bins in any order, and perhaps `?`. Otherwise none.

    >>> cuts_of([">=42", "<30", "30..42", "?"]), cuts_of(["<5", "5-12", "12+"])
    ((30.0, 42.0), ())
    """
    states = set(states) - {MISSING}
    ends = [found for each in states if (found := _LOWER_END.match(each))]
    cuts = sorted(
        nextafter(float(end["number"]), inf)
        if end["above"] or end["plus"]
        else float(end["number"])
        for end in ends
    )
    return tuple(cuts) if cuts and states == set(bin_labels(cuts)) else ()


def spans_of(states: Collection[str]) -> dict[str, tuple[float, float]]:
    """The least and the greatest number in each state, if all but `?` are numbers, or all bins."""
    known = [each for each in states if each != MISSING]
    if all(map(is_number, known)):
        return {each: (float(each), float(each)) for each in known}
    if all(re.fullmatch(INTERVAL, each) for each in known):
        return {each: _span(each) for each in known}
    if not (cuts := cuts_of(known)):
        return {}
    ends = ((low, nextafter(high, -inf)) for low, high in pairwise([-inf, *cuts, inf]))
    return dict(zip(bin_labels(cuts), ends, strict=True))


def _span(interval: str) -> tuple[float, float]:
    low, high = map(float, interval[1:-1].split(","))
    return (
        nextafter(low, inf) if interval[0] == "(" else low,
        nextafter(high, -inf) if interval[-1] == ")" else high,
    )


def state_holding(states: Collection[str], number: str) -> str | None:
    """The bin that a number falls in, or the one state that is this number.

    >>> state_holding(["<30", "30..40", ">=40"], "30"), state_holding(["0", "1"], "1.0")
    ('30..40', '1')
    """
    if not is_number(number):
        return None
    value, spans = float(number), spans_of(list(filter(is_number, states)) or states)
    holding = [state for state, (low, high) in spans.items() if low <= value <= high]
    return holding[0] if len(holding) == 1 else None


def states_where(
    name: str, states: Collection[str], sign: str, number: str, *, observed: bool = False
) -> list[str]:
    """The states in which a comparison holds. They are numbers or bins, or one is spelt like it.

    A comparison that splits a bin has two readings, and is refused. But a model says the same of
    all values in a bin, so an `observed` range that lies within one is that bin.

    >>> states_where("age", ["<30", "30..42", ">=42"], ">=", "30")
    ['30..42', '>=42']
    >>> states_where("age", ["<30", "30..42", ">=42"], ">", "65", observed=True)
    ['>=42']
    """
    if not (spans := spans_of(states)):
        if sign + number in states:
            return [sign + number]
        problem = f"{name!r} cannot be compared with {number}: its values are not numbers or bins"
        raise InputError(problem, f"name one, as in {name}={next(iter(states))}")
    holds, bound = COMPARISONS[sign], float(number)
    at_ends = {state: [holds(end, bound) for end in span] for state, span in spans.items()}
    touched = [state for state, ends in at_ends.items() if any(ends)]
    split = [state for state in touched if not all(at_ends[state])]
    if not split or (observed and len(touched) == 1):
        return touched
    (low, high), side = spans[split[0]], _from if holds(inf, bound) else _below
    edges = [each for each in (low, nextafter(high, inf)) if abs(each) < 1e308]
    problem = f"{name}{sign}{number} takes only part of the bin {split[0]}"
    readings = " or ".join(name + side(each) for each in edges)
    raise InputError(problem, f"write {readings}, or ask the table that the model was learnt from")


def binned_symbol(symbol: str, known: Collection[str]) -> str:
    """The symbol, among the `known`, for an observed number or range. Any other stays as it is.

    >>> [binned_symbol(each, {"age=<42", "age=>=42"}) for each in ("age=28", "age>=42", "old")]
    ['age=<42', 'age=>=42', 'old']
    """
    if symbol in known or not (found := RELATION.fullmatch(symbol)):
        return symbol
    name, sign, number = found.groups()
    states = [each[len(name) + 1 :] for each in known if each.startswith(f"{name}=")]
    if sign == "=" or not states:
        state = state_holding(states, number)
        return f"{name}={state}" if state else symbol
    chosen = states_where(name, states, sign, number, observed=True)
    if len(chosen) != 1:
        problem = f"{symbol} stands for {len(chosen)} symbols, and New takes one"
        raise InputError(problem, f"give a number, as in {name}={number}")
    return f"{name}={chosen[0]}"
