"""Why the best alignment leaves part of New over, and why a related pattern is in no member."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import filterfalse, islice, product
from operator import itemgetter

from attrs import evolve

from sp_reasoner.alignment import Alignment
from sp_reasoner.base.effort import Effort
from sp_reasoner.base.wording import cited
from sp_reasoner.corpus import Pattern, commonest_first
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.scoring import Scored
from sp_reasoner.readings.sp61.coding import score
from sp_reasoner.readings.sp61.legality import columns_before, pieces_in_order
from sp_reasoner.search.beam.checks import broken_rule_quickly
from sp_reasoner.search.beam.merge import Frame
from sp_reasoner.search.settings import Settings

_NOTES = 2
"""The most patterns that are named."""
_COMMON = 1_000
"""Sharing a symbol that more patterns than this hold does not make a pattern related."""
_MOST_COLUMNS = 300
"""Beyond this, a note names the rule but not the columns."""


def reasons(reference: Sequence[Scored], costs: Costs, settings: Settings) -> Iterator[str]:
    """Notes on the first member of the reference set."""
    holding, new = costs.corpus.holding, costs.new
    best = reference[0].alignment if reference else Alignment(new, (), ())
    left = {
        new.symbols[at]: at
        for at in sorted(settings.focus or range(len(new.symbols)))
        if at not in best.covered
    }
    if unknown := [symbol for symbol in left if symbol not in holding]:
        yield f"In no pattern: {' '.join(unknown[:10])}{' …' * (len(unknown) > 10)}"
    if not reference or len(best.rows) == settings.max_rows:
        return
    frame, named = Frame(best, costs), set()
    for symbol in islice(filter(holding.__contains__, left), _NOTES):
        own = (row.pattern for row in best.rows_from_left() if symbol in row.pattern.symbols)
        pattern = next(own, None) or _likeliest(costs, holding[symbol])[0]
        named.add(pattern)
        why = _leaves_over(frame, pattern, left[symbol])
        yield f"{symbol} is left over: {cited(pattern)} {why}."
    for pattern in islice(_shut_out(frame, reference, named), _NOTES - len(named)):
        yield f"{cited(pattern)} shares a symbol, but {_obstacle(frame, pattern, None)}."


def _likeliest(costs: Costs, numbers: Iterable[int]) -> list[Pattern]:
    patterns = map(costs.corpus.patterns.__getitem__, set(numbers))
    return sorted(patterns, key=commonest_first)


def _shut_out(frame: Frame, reference: Sequence[Scored], named: set[Pattern]) -> Iterator[Pattern]:
    """The patterns in no member that share an inferred symbol, the rarest symbols first.

    The rivals of a row for its slot are not worth a note.
    """
    best, holding = frame.alignment, frame.costs.corpus.holding
    used = {id(row.pattern) for each in reference for row in each.alignment.rows}
    filled = {row.pattern.name for row in best.rows}
    inferred = frame.columns_of.keys() - {"<", ">", *best.new.symbols}
    rare = sorted([(len(holding[s]), s) for s in inferred if len(holding[s]) <= _COMMON])
    related = (each for _, symbol in rare for each in _likeliest(frame.costs, holding[symbol]))
    unused = (each for each in related if id(each) not in used and each not in named)
    for pattern in dict.fromkeys(islice(unused, 10 * _NOTES)):
        closed = (0, len(pattern.symbols) - 1) in pattern.brackets
        rival = closed and pattern.name in filled
        if not rival and all(map(_broken(frame), _joins(frame, pattern, None))):
            yield pattern


def _leaves_over(frame: Frame, pattern: Pattern, position: int) -> str:
    best, symbol = frame.alignment, frame.costs.new.symbols[position]
    free = [column for column in frame.columns_of.get(symbol, ()) if not frame.observed[column]]
    matched = [
        evolve(best, hits=tuple(sorted([*best.hits, (position, column)], key=itemgetter(1))))
        for column in free[:10]
    ]
    options = [*matched, *_joins(frame, pattern, position)]
    if legal := list(filterfalse(_broken(frame), options)):
        cd = max(score(each, frame.costs).cd for each in legal)
        return f"could match it, but the CD would then be {cd:.2f}"
    if matched and not any(map(pieces_in_order, matched)):
        return "holds it, but New has it in another order"
    return f"holds it, but {_obstacle(frame, pattern, position)}"


def _joins(frame: Frame, pattern: Pattern, position: int | None) -> list[Alignment]:
    """The ways to add the pattern in order, matching this position of New if one is given."""
    merges = (steps for _, steps in frame.merges(pattern, 8, Effort(10_000)))
    wanted = (
        steps for steps in merges if position is None or position in map(itemgetter(1), steps)
    )
    return [frame.merged(pattern, steps) for steps in wanted]


def _broken(frame: Frame) -> Callable[[Alignment], str | None]:
    return partial(broken_rule_quickly, empty_rules=frame.costs.corpus.start is not None)


def _obstacle(frame: Frame, pattern: Pattern, position: int | None) -> str:
    rule = next(filter(None, map(_broken(frame), _joins(frame, pattern, position))), "no mismatch")
    small = len(frame.symbols) + len(pattern.symbols) <= _MOST_COLUMNS
    detail = small and rule == "no mismatch" and _disorder(frame.alignment, pattern, position)
    return f"cannot join the best alignment: {detail or f'it would break the rule {rule!r}'}"


def _disorder(best: Alignment, pattern: Pattern, position: int | None) -> str | None:
    """What is out of order when the pattern shares as many columns as it can."""
    symbols, width = [*best.projection, *pattern.symbols], len(best.projection)
    columns = list(range(width, len(symbols)))
    if all(row.pattern is not pattern for row in best.rows):
        matcher = SequenceMatcher(None, pattern.symbols, best.projection, autojunk=False)
        for at, column, size in matcher.get_matching_blocks():
            columns[at : at + size] = range(column, column + size)
    hits = list(best.hits)
    if position is not None:
        own = [c for c in columns if c >= width and symbols[c] == best.new.symbols[position]]
        if not own:
            return None
        hits.insert(sum(at < position for at, _ in hits), (position, own[0]))
    rows = [columns, [column for _, column in hits], *(row.columns for row in best.rows)]
    if (before := columns_before(rows)) is None:
        return "New has its symbols in another order"
    for mine, theirs in product(columns, range(width)):
        if (
            symbols[mine] != symbols[theirs]
            and mine not in before[theirs]
            and theirs not in before[mine]
        ):
            return f"no row says whether {symbols[mine]} or {symbols[theirs]} comes first"
    return None
