"""Explain New under `message`: all of it if that can be done, and otherwise as much as can be."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from sp_reasoner.base.effort import Effort
from sp_reasoner.base.errors import TooLarge
from sp_reasoner.corpus import New
from sp_reasoner.readings.message.occasions import Occasions
from sp_reasoner.readings.reference import Found
from sp_reasoner.readings.rules import meets_rules
from sp_reasoner.search.occasions.covering import Covering
from sp_reasoner.search.occasions.crossing import crossing_patterns, with_crossing_rows
from sp_reasoner.search.occasions.details import Details, Inferences
from sp_reasoner.search.occasions.explained import Explained
from sp_reasoner.search.occasions.forest import Node, Option, best_first, choice, only
from sp_reasoner.search.occasions.hanging import Demand, Hanging, Spent
from sp_reasoner.search.occasions.layout import hung_rows
from sp_reasoner.search.occasions.linked import Linked, is_head_alone
from sp_reasoner.search.occasions.positions import union
from sp_reasoner.search.occasions.reasons import reasons
from sp_reasoner.search.occasions.starts import fewest_starts
from sp_reasoner.search.settings import Settings

Engine = TypeVar("Engine", bound=Hanging)

BEAM = 100
_STEPS = 1_500  # for each unit of the beam
_STEPS_A_PATTERN = 40
_SUMS_A_STEP = 10
_LOOKED_AT = 1_000

_FURTHER = "The probabilities are shares of what was found. A larger --beam searches further."
_DIRECT = f"The search was pruned: it took only the shortest ways round cycles. {_FURTHER}"
_PARSED = (
    f"The search was pruned: it took only a few parses. {_FURTHER} If New is a whole sentence, the "
    'line //: {"start": "S"} makes the file a grammar, and then every parse is summed quickly.'
)
_GREEDY = f"The search was pruned: it took the starts one by one, best first. {_FURTHER}"
_TOO_MANY_ROWS = "Explanations with more rows than --max-rows were left out, so these are not all."
_NOT_IN_FOCUS = "No occasion holds all the symbols in focus."


class _Answer(NamedTuple):
    """`inferences` keeps its passes over the forest, so no later step repeats them."""

    inferences: Inferences
    covered: int
    starts: int


def search_occasions(model: Occasions, new: New, settings: Settings) -> Found:
    """The reference set: the explanations, with the fewest starts, of what is covered."""
    search = _Search(Linked(model, new), settings)
    answer, caveat = search.answer()
    if answer is None:
        return Found(
            [], notes=[_NOT_IN_FOCUS] if settings.focus else [], complete=not caveat, caveat=caveat
        )
    try:
        answer = search.crossed(answer)
    except Spent:
        caveat = f"The search was pruned: it left out the cross-cutting patterns. {_FURTHER}"
    root = answer.inferences.root
    if settings.max_rows and _most_rows(root) > settings.max_rows:
        listed = islice(best_first(root), _LOOKED_AT)
        few = [only(each) for each in listed if sum(map(_is_row, each)) <= settings.max_rows]
        root, caveat = choice([Option(below=[(None, each)]) for each in few]), _TOO_MANY_ROWS
        if not few:
            return Found([], complete=False, caveat=caveat)
        answer = search.answer_of(root, answer.covered, answer.starts)
    explained = Explained(search.linked, *answer, settings)
    left_over = 0 if settings.focus else ((1 << len(new.symbols)) - 1) ^ answer.covered
    rows = hung_rows(next(best_first(root)))
    notes = reasons(search.linked, rows, left_over, partial(search.fits_in_any_order, answer))
    return Found(explained, (), not caveat, explained.log2_total, notes, caveat=caveat)


class _Search:
    """Each attempt has its own allowance of work, which is the same on every machine."""

    def __init__(self, linked: Linked, settings: Settings) -> None:
        self.linked, self.settings = linked, settings
        self.most = 1 if settings.max_rows == 1 else len(linked.starts)
        self.allowed = _STEPS * (settings.beam or BEAM) + _STEPS_A_PATTERN * len(linked.reach)
        self.direct = False
        self.need = sum(1 << at for at in settings.focus or ())
        self.need = self.need or union([linked.reach[each] for each in linked.starts])

    def answer(self) -> tuple[_Answer | None, str]:
        """The answer, and how the search for it was narrowed, if it had to be."""
        for attempt, caveat in (
            (self._exact, ""),
            (self._parsed, _PARSED),
            (self._direct, _DIRECT),
            (self._greedy, _GREEDY),
        ):
            with suppress(Spent):
                return attempt() if self.need else None, caveat
        hint = "give fewer symbols, or raise --beam"
        raise TooLarge("too large: New can be shared among these patterns in too many ways", hint)

    def answer_of(self, root: Node, covered: int, starts: int) -> _Answer:
        return _Answer(Inferences(root, Details(self.linked.model)), covered, starts)

    def _exact(self) -> _Answer | None:
        hanging, starts, need = self._engine(Hanging), self.linked.starts, self.need
        found = fewest_starts(hanging, starts, need, self.most)
        if not (found or self.settings.focus):
            need = sum(self._engine(Covering).one_by_one(starts, need, self.most).values())
            if not (found := fewest_starts(hanging, starts, need, self.most)):
                raise Spent
        answer = found and self.answer_of(found[0], need, found[1])
        if answer and hanging.effort.spent > _STEPS:
            hanging.spend(answer.inferences.steps // _SUMS_A_STEP)
        return answer

    def _parsed(self) -> _Answer | None:
        model, new = self.linked.model, self.linked.new
        if (
            model.cases
            or model.unordered
            or self.settings.focus
            or not meets_rules(model.corpus, new)
        ):
            raise Spent
        from sp_reasoner.search.occasions.parsed import Parsed  # this loads the chart

        hanging = Parsed(self.linked, Effort(self.allowed), self.settings)
        if not (found := fewest_starts(hanging, self.linked.starts, hanging.covered, 1)):
            raise Spent
        return self.answer_of(found[0], hanging.covered, 1)

    def _direct(self) -> _Answer | None:
        self.direct = True
        if not any(map(self.linked.model.cycle, self.linked.relevant)):
            raise Spent
        return self._exact()

    def _greedy(self) -> _Answer | None:
        hanging = self._engine(Hanging)
        shares = self._engine(Covering).one_by_one(self.linked.starts, self.need, self.most)
        nodes = [hanging.node(hanging.row, start, Demand(own)) for start, own in shares.items()]
        root = choice([Option(below=[(None, each) for each in nodes])])
        if not (shares and root.count):
            raise Spent
        covered = sum(shares.values())
        is_out_of_focus = self.settings.focus and covered != self.need
        return None if is_out_of_focus else self.answer_of(root, covered, len(shares))

    def _engine(self, kind: type[Engine]) -> Engine:
        return kind(self.linked, Effort(self.allowed), direct=self.direct)

    def crossed(self, answer: _Answer) -> _Answer:
        """The answer with the cross-cutting rows of each head that every explanation holds."""
        model, effort = self.linked.model, Effort(self.allowed)
        best = [each.row.pattern for each in next(best_first(answer.inferences.root)) if each.row]
        if not (patterns := crossing_patterns(model, best)):
            return answer
        held = Explained(self.linked, *answer, self.settings).symbols
        patterns = {name: own for name, own in patterns.items() if held[name] > 1 - 1e-9}
        explain = partial(self._explain, effort, patterns, answer.starts)
        found = with_crossing_rows(model, self.linked.new, answer.covered, patterns, explain)
        return self.answer_of(found[0], answer.covered, found[1]) if found else answer

    def fits_in_any_order(self, answer: _Answer, starts: int, more: int) -> bool:
        """Whether so many starts could cover these positions too, if New had no order."""
        loose = New([symbol] for symbol in self.linked.new.symbols)
        with suppress(Spent):
            need, effort = answer.covered | more, Effort(_STEPS)
            return bool(self.linked.order.pieces and self._explain(effort, (), starts, loose, need))
        return False

    def _explain(
        self, effort: Effort, barred: Collection[str], most: int, new: New, need: int
    ) -> tuple[Node, int] | None:
        linked = Linked(self.linked.model, new)
        hanging = Hanging(linked, effort, direct=self.direct)
        hanging.spend(len(linked.reach) // 8)
        return fewest_starts(
            hanging, [s for s in linked.starts if s.head.name not in barred], need, most
        )


def _is_row(option: Option) -> bool:
    return option.row is not None and not is_head_alone(option.row)


def _most_rows(root: Node) -> int:
    most: dict[Node, int] = {}
    stack = [root]
    while stack:
        options = stack[-1].options
        if unknown := [node for each in options for _, node in each.below if node not in most]:
            stack += unknown
        else:
            most[stack.pop()] = max(_is_row(o) + sum(most[n] for _, n in o.below) for o in options)
    return most[root]
