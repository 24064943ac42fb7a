"""Which cells of a column spell one value: `1` and `1.0`, `Sunny` and `sunny`, `Y` and `yes`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal, InvalidOperation

from sp_reasoner.base.bins import is_number

_INITIALS = ({"y": "yes", "n": "no"}, {"t": "true", "f": "false"})
_TRUTHS = {"true", "false", "yes", "no"}


def folded(text: str) -> str | Decimal:
    """What all the spellings of a value have in common."""
    try:
        return Decimal(text) if is_number(text) else " ".join(text.casefold().split())
    except InvalidOperation:  # an exponent too long for a decimal
        return text


def one_spelling(name: str, cells: Sequence[str]) -> tuple[Sequence[str], list[str]]:
    """The cells with one spelling for each value, and a sentence on what was joined or kept apart.

    Case is kept in a column where it may carry meaning, as in `Aa` and `aa`.

    >>> one_spelling("sky", ["sunny", "Sunny", "sunny", "1.0", "1"])[0]
    ['sunny', 'sunny', 'sunny', '1', '1']
    """
    counts, groups = Counter(cells), defaultdict(list)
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
        notes.append(f"In {name}, {text!r} is read as {usual[text]!r}{more}.")
    return [usual.get(each, each) for each in cells] if usual else cells, notes


def _is_one_value(spellings: Collection[str]) -> bool:
    """Numbers are, and words that are written in the usual ways. A code of two letters is not."""
    return any(is_number(each) or each.lower() in _TRUTHS for each in spellings) or all(
        len(each) > 2 and each in (each.lower(), each.upper(), each.title(), each.capitalize())
        for each in spellings
    )
