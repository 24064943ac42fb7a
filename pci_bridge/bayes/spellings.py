"""Which cells of a column spell one value: `1` and `1.0`, `Sunny` and `sunny`, `Y` and `yes`."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal, InvalidOperation

import numpy as np

from pci_bridge.factors.arrays import Floats
from sp_reasoner.base.bins import is_number

_INITIALS = ({"y": "yes", "n": "no"}, {"t": "true", "f": "false"})
_TRUTHS = {"true", "false", "yes", "no"}


def as_floats(texts: Collection[str]) -> Floats | None:
    """The values, if every text `is_number`. This is the quick way to ask of many."""
    try:
        values = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return None
    return values if np.isfinite(values).all() and "_" not in "".join(texts) else None


def folded(text: str) -> str | Decimal:
    """What all the spellings of a value have in common."""
    try:
        return Decimal(text) if is_number(text) else _evened(text).casefold()
    except InvalidOperation:  # an exponent too long for a decimal
        return text


def _evened(text: str) -> str:
    """With single spaces, letters of normal width, and no full stop."""
    even = " ".join(unicodedata.normalize("NFKC", text).split())
    return even.removesuffix(".") if even[-2:-1].isalnum() else even


def one_spelling(name: str, cells: Sequence[str]) -> tuple[Sequence[str], list[str]]:
    """The cells with one spelling for each value, and a sentence on what was joined or kept apart.

    Case is kept in a column where it may carry meaning, as in `Aa` and `aa`.

    >>> one_spelling("sky", ["sunny", "Sunny", "sunny", "1.0", "1"])[0]
    ['sunny', 'sunny', 'sunny', '1', '1']
    """
    counts, groups = Counter(cells), defaultdict(list)
    numbers = as_floats([each for each in counts if each])
    if numbers is not None and np.diff(np.sort(numbers)).all():
        return cells, []
    for text in sorted(counts, key=lambda each: (len(each), -counts[each], each.swapcase())):
        groups[folded(text)].append(text)
    for initials in _INITIALS:
        if groups.keys() <= {"", "?", *initials, *initials.values()}:
            for initial, word in initials.items():
                groups[word] += groups.pop(initial, [])
    several = [group for group in groups.values() if len(group) > 1]
    notes = []
    if doubtful := [group for group in several if not _is_one_value(group)]:
        several = [group for group in several if is_number(group[0])]
        both = " and ".join(map(repr, doubtful[0][:2]))
        notes.append(f"In {name}, {both} are two values. If they are one, spell them alike.")
    usual = {text: group[0] for group in several for text in group[1:]}
    if usual:
        text, others = min(usual), len(usual) - 1
        more = f", and {others:,} more spellings likewise" if others else ""
        otherwise = " If they are two values, rename one."
        notes.append(f"In {name}, {text!r} is read as {usual[text]!r}{more}.{otherwise}")
    return [usual.get(each, each) for each in cells] if usual else cells, notes


def with_initials(codes: dict[str | Decimal, int]) -> dict[str | Decimal, int]:
    """The codes of folded values, in which `y` and `yes` stand for each other if that is clear."""
    for initials in _INITIALS:
        if codes.keys() <= {"?", *initials, *initials.values()}:
            twins = initials | {word: initial for initial, word in initials.items()}
            return {one: codes[other] for one, other in twins.items() if other in codes} | codes
    return codes


def _is_one_value(spellings: Collection[str]) -> bool:
    """Numbers are, and words that are written in the usual ways. A code of two letters is not."""
    spellings = set(map(_evened, spellings))
    if len(spellings) == 1 or any(is_number(each) or each.lower() in _TRUTHS for each in spellings):
        return True
    return all(
        len(each) > 2 and each in (each.lower(), each.upper(), each.title(), each.capitalize())
        for each in spellings
    )
