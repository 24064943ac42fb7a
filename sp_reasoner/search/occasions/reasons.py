"""Why an answer is as it is: how the file was read, and what could not join."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from sp_reasoner.base.wording import cited, counted, listed
from sp_reasoner.corpus import Pattern, Role, commonest_first
from sp_reasoner.readings.message.brackets import is_closed, whole_label
from sp_reasoner.readings.message.occasions import Branch, Head, Occasions
from sp_reasoner.search.occasions.crossing import Crossing
from sp_reasoner.search.occasions.layout import Hung
from sp_reasoner.search.occasions.linked import Linked, Start
from sp_reasoner.search.occasions.positions import each_position

_MOST = 3
_ANY_ORDER = "Give symbols as separate arguments to match them in any order."


def reasons(
    linked: Linked, rows: Sequence[Hung], left_over: int, in_any_order: Callable[[int, int], bool]
) -> list[str]:
    """`rows` are those of the best explanation.

    `in_any_order` says whether, but for New's order, so many starts could cover more positions too.
    """
    starts = [each.branch.pattern.name for each in rows if isinstance(each.branch, Start)]
    notes = [_reading(linked)]
    if len(starts) > 1:
        order = in_any_order(len(starts) - 1, 0)
        notes.append(
            f"No one occasion holds all of New{' in its order' * order}, so it is explained by "
            f"{len(starts)} that start apart, such as {listed(starts)}.{f' {_ANY_ORDER}' * order}"
        )
    symbols, holding = linked.new.symbols, linked.model.corpus.holding
    unknown = [symbols[at] for at in each_position(left_over) if symbols[at] not in holding]
    if unknown:
        notes.append(f"No pattern holds {listed(list(dict.fromkeys(unknown)), 'or')}.")
    barred = (at for at in each_position(left_over) if symbols[at] in holding)
    notes += [
        _barred(linked, rows, at, in_any_order(len(starts), 1 << at))
        for at in islice(barred, _MOST)
    ]
    unjoined = chain(_not_inherited(linked, rows), _unjoined(linked.model, rows))
    return [*notes, *islice(unjoined, _MOST)]


def _reading(linked: Linked) -> str:
    model = linked.model
    if model.cases:
        return "Read as cases: each pattern is an occasion by itself, and nothing chains."
    roles = Counter([each.role for each in linked.branches])
    meanings: dict[Role, str] = {
        "frame": ", the general pattern of a class",
        "case": ", of which one at most holds under each head",
        "link": ", by which one symbol brings another",
    }
    kinds = [counted(n, role) + meaning for role, meaning in meanings.items() if (n := roles[role])]
    order = ", with no order after a pattern's first symbol" * model.unordered
    text = f"Read as counts of occasions{order}. Linked to New: {'; '.join(kinds)}."
    frames = [each.pattern for each in linked.branches if each.role == "frame"]
    for frame in sorted([each for each in frames if len(each.symbols) > 1], key=commonest_first)[
        :_MOST
    ]:
        text += f" Every {frame.name!r} inherits {cited(frame)}."
    names = {each.pattern.name for each in linked.branches} if model.defaults else ()
    defaults = sorted((slot, str(p)) for p, slot in model.defaults if p.name in names)
    for slot, label in defaults[:_MOST]:
        text += f" The slot {slot!r} of {cited(label)} is a default, which a subclass overrules."
    return text


def _barred(linked: Linked, rows: Sequence[Hung], position: int, only_order: bool) -> str:
    model, symbol = linked.model, linked.new.symbols[position]
    holders = [each for each in linked.branches if symbol in each.pattern.symbols]
    used = {each.branch for each in rows}
    holder = min(holders, key=lambda b: (b not in used, commonest_first(b.pattern)))
    is_written = not holder.pattern.role or symbol in str(holder.pattern).split()
    has = "holds it" if is_written else "has it by default"
    opening = f"{symbol!r} is left over: {cited(holder.pattern)} {has}, but"
    if any(
        linked.new.symbols[at] == symbol
        for row in rows
        for at in row.hits
        if at < len(linked.new.symbols)
    ):
        return f"{opening} there is no place for it to come again."
    if only_order:
        return f"{opening} not in New's order. {_ANY_ORDER}"
    cases = {each.head: each for each in used if type(each) is Branch and each.role == "case"}
    queue, seen = [holder], set[Head]()
    for branch in queue:
        rival = cases.get(branch.head, branch)
        if rival is not branch and branch.role == "case":
            route = "" if branch is holder else f"it comes only with {cited(branch.pattern)}, and "
            taken = f"{cited(rival.pattern)} is already the one case under {branch.head.name!r}"
            return f"{opening} {route}{taken}."
        if branch.head not in seen:
            seen.add(branch.head)
            queue += sorted(model.hosts(branch.head), key=lambda each: each.pattern.symbols)
    return f"{opening} it cannot hang from the other rows, nor start an occasion beside them."


def _not_inherited(linked: Linked, rows: Sequence[Hung]) -> Iterator[str]:
    """A general pattern that stands beside a subclass, in a hierarchy that has no frame."""
    if any(each.role == "frame" for each in linked.branches):
        return
    for branch in [each.branch for each in rows if type(each.branch) is Branch]:
        if _is_subclass(branch.pattern):
            rivals = [each.pattern for each in branch.head.cases if not each.pattern.role]
            general = [each for each in rivals if not _is_subclass(each)]
            if general and is_closed(first := min(general, key=commonest_first)):
                yield (
                    f"{cited(first)} is read as a rival of {cited(branch.pattern)}, as it has "
                    'no empty slot that a subclass fills. To inherit it, add //: {"role": "frame"}'
                )


def _is_subclass(pattern: Pattern) -> bool:
    return bool(whole_label(pattern)) and not pattern.role


def _unjoined(model: Occasions, rows: Sequence[Hung]) -> Iterator[str]:
    """Heads that a row holds and does not host, and patterns that hold a start in that way."""
    if model.cases or model.unordered:
        return
    said = {each.branch.pattern.name for each in rows if isinstance(each.branch, Crossing)}
    corpus = model.corpus
    for branch in [each.branch for each in rows if not isinstance(each.branch, Crossing)]:
        pattern = branch.pattern
        if isinstance(branch, Start):
            pairs = [(corpus.patterns[n], pattern.name) for n in corpus.holding[pattern.name]]
        else:
            pairs = [(pattern, symbol) for symbol in pattern.symbols if model.is_head(symbol)]
        pairs = [(holder, name) for holder, name in pairs if name != holder.name]
        for holder, name in sorted(pairs, key=lambda each: commonest_first(each[0])):
            if name not in said and all(slot.name != name for slot in model.slots(holder)):
                said.add(name)
                yield _cannot_join(min(corpus.headed(name), key=commonest_first), holder)


def _cannot_join(pattern: Pattern, holder: Pattern) -> str:
    opening = f"{cited(pattern)} cannot join {cited(holder)}"
    if holder.brackets:
        return f"{opening}: that has no slot for {pattern.name!r}, and it does not fit across it."
    return f"{opening}: that does not end with {pattern.name!r}. With --unordered it would join."
