"""One explanation as rows that hang from each other, and those as an alignment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import define, field

from sp_reasoner.alignment import Alignment, Row
from sp_reasoner.corpus import New, Pattern
from sp_reasoner.readings.message.brackets import is_closed, slot_values
from sp_reasoner.readings.message.occasions import Branch, Slot
from sp_reasoner.search.occasions.crossing import Crossing
from sp_reasoner.search.occasions.details import Detail, Details
from sp_reasoner.search.occasions.forest import Option, Part
from sp_reasoner.search.occasions.linked import is_head_alone
from sp_reasoner.search.occasions.positions import each_position

_LIKELY = 0.5 + 1e-9


@define(eq=False)
class Hung:
    """A row, where it hangs, the position in it of each hit, and its parts that explain nothing."""

    branch: Branch
    host: "Hung | None"
    slot: Slot | None
    hits: dict[int, int] = field(factory=dict)
    spare: list[tuple[Slot | None, Part]] = field(factory=list)


def hung_rows(explanation: Sequence[Option]) -> list[Hung]:
    """The rows of an explanation, each after its host."""
    rows: list[Hung] = []
    places: list[tuple[Hung | None, Slot | None]] = [(None, None)]
    for option in explanation:
        row, slot = places.pop()
        if option.row:
            row, slot = Hung(option.row, row if slot else None, slot), None
            rows.append(row)
        if row:
            row.hits |= {p: at for positions, at in option.hits for p in each_position(positions)}
            row.spare += [(part.slot or slot, part) for part in option.details]
        places += [(row, own or slot) for own, _ in reversed(option.below)]
    return rows


def likely_details(rows: Sequence[Hung], details: Details) -> Iterator[Hung]:
    """The further rows that are more likely than not. None leads back round a cycle."""
    drawn = {each.branch for each in rows}
    heads = {each.head for each in drawn}
    queue: list[tuple[Hung, Slot | None, Detail, float]]
    queue = [(row, slot, details.of_part(part), 1.0) for row in rows for slot, part in row.spare]
    for host, slot, detail, chance in queue:
        cases, links = details.rows(detail)
        for branch in (*cases, *links):
            likely = chance * branch.probability
            if likely <= _LIKELY:
                continue
            goes_back = detail.entry and any(h in heads for _, h in details.model.brings(branch))
            if (slot and slot.place == "inside") or not (branch in drawn or goes_back):
                drawn.add(branch)
                heads.add(branch.head)
                yield (row := Hung(branch, host, slot))
                queue += [(row, *each, likely) for each in details.below(branch, detail.entry)]


def laid_out(rows: Sequence[Hung], new: New, *, unordered: bool) -> Alignment:
    """The alignment, with as many columns joined as the order of the rows allows."""
    columns = _bag_columns(rows) if unordered else _Columns(rows, new).numbered()
    hosts = {each.host for each in rows}
    drawn = [
        _row(each, columns[each])
        for each in rows
        if not (is_head_alone(each.branch) and each in hosts)
    ]
    hits = {
        (p, columns[row][at]) for row in rows for p, at in row.hits.items() if p < len(new.symbols)
    }
    used = sorted({column for row in drawn for column in row.columns})
    kept = sorted((hit for hit in hits if hit[1] in used), key=lambda hit: hit[::-1])
    moved = {column: place for place, column in enumerate(used)}
    return Alignment(new, tuple(drawn), tuple(kept)).renumbered(moved)


def _row(row: Hung, columns: list[int]) -> Row:
    """A bag's symbols take the order of the columns."""
    pattern = row.branch.pattern
    held = dict(sorted(zip(columns, pattern.symbols, strict=True)))
    if list(held) != columns:
        head = list(held).index(columns[pattern.head])
        pattern = Pattern(tuple(held.values()), pattern.frequency, str(pattern), (head,))
    return Row(pattern, tuple(held))


def _bag_columns(rows: Sequence[Hung]) -> dict[Hung, list[int]]:
    column: dict[str, int] = {}
    return {r: [column.setdefault(s, len(column)) for s in r.branch.pattern.symbols] for r in rows}


class _Columns:
    """The columns of some rows, and which comes directly after which in one of them."""

    def __init__(self, rows: Sequence[Hung], new: New) -> None:
        self.new = new
        self.after: list[list[int]] = []
        self.own: dict[Hung, list[int]] = {}
        self.hit: dict[int, int] = {}
        self._lineage: dict[Hung, dict[tuple[str, str | None], int]] = {}
        for row in sorted(rows, key=lambda each: isinstance(each.branch, Crossing)):
            self._add(row)

    def _add(self, row: Hung) -> None:
        pattern = row.branch.pattern
        fixed = self._fixed(row)
        shared = self._inherited(row)
        last, slots = fixed.get(len(pattern.symbols) - 1), slot_values(pattern) if shared else {}
        own: list[int] = []
        for at, symbol in enumerate(pattern.symbols):
            column = fixed.get(at)
            if column is None and (column := shared.get((symbol, slots.get(at)))) is not None:
                too_late = last is not None and self._leads(last, column)
                column = None if too_late or self._leads(column, own[-1]) else column
            elif column is not None and isinstance(row.branch, Crossing) and own:
                column = None if self._leads(column, own[-1]) else column
            if column is None:
                column = len(self.after)
                self.after.append([])
            if own and column not in self.after[own[-1]]:
                self.after[own[-1]].append(column)
            own.append(column)
        if row.host and row.slot and row.slot.place == "inside" and last is None:
            self.after[own[-1]].append(self.own[row.host][row.slot.end or 0])
        self.own[row] = own
        self.hit |= {position: own[at] for position, at in row.hits.items()}

    def _fixed(self, row: Hung) -> dict[int, int]:
        """The columns that a row must share: its head, and its brackets if its host has them."""
        pattern, slot = row.branch.pattern, row.slot
        if isinstance(row.branch, Crossing):
            return {at: self.hit[position] for at, position in row.branch.anchors.items()}
        if not (row.host and slot):
            return {}
        host, symbols = self.own[row.host], row.host.branch.pattern.symbols
        fixed = {pattern.head: host[slot.at]}
        if pattern.head and slot.at and symbols[slot.at - 1] == "<":
            fixed[0] = host[slot.at - 1]
        if slot.end and is_closed(pattern) and symbols[slot.end] == pattern.symbols[-1]:
            fixed[len(pattern.symbols) - 1] = host[slot.end]
        return fixed

    def _inherited(self, row: Hung) -> dict[tuple[str, str | None], int]:
        is_over = row.slot is not None and row.slot.place == "over"
        return self._columns_of(row.host) if row.host and is_over else {}

    def _columns_of(self, row: Hung) -> dict[tuple[str, str | None], int]:
        """By symbol and slot, the columns of a class and of the classes that it lies over."""
        if row not in self._lineage:
            pattern = row.branch.pattern
            slots = slot_values(pattern)
            own = {(s, slots.get(at)): self.own[row][at] for at, s in enumerate(pattern.symbols)}
            self._lineage[row] = self._inherited(row) | own
        return self._lineage[row]

    def _leads(self, column: int, to: int) -> bool:
        seen, stack = {column}, [column]
        while stack and to not in seen:
            fresh = [each for each in self.after[stack.pop()] if each not in seen]
            seen.update(fresh)
            stack += fresh
        return to in seen

    def numbered(self) -> dict[Hung, list[int]]:
        """Each row's columns, in an order that keeps New's too wherever the rows allow."""
        piece_of = self.new.piece_of
        matched = sorted(position for position in self.hit if position < len(piece_of))
        steps = [
            (self.hit[a], self.hit[b]) for a, b in pairwise(matched) if piece_of[a] == piece_of[b]
        ]
        order = self._order(steps)
        if len(order) < len(self.after):
            order = self._order([])
        place = {column: at for at, column in enumerate(order)}
        return {row: [place[column] for column in own] for row, own in self.own.items()}

    def _order(self, steps: list[tuple[int, int]]) -> list[int]:
        """Depth first, so that what hangs from one row stays together."""
        after = [list(each) for each in self.after]
        for left, right in steps:
            after[left].append(right)
        waiting: defaultdict[int, int] = defaultdict(int)
        for column in (each for own in after for each in own):
            waiting[column] += 1
        ready, order = [c for c in reversed(range(len(after))) if not waiting[c]], []
        while ready:
            order.append(ready.pop())
            for column in reversed(after[order[-1]]):
                waiting[column] -= 1
                if not waiting[column]:
                    ready.append(column)
        return order


def tree(rows: Sequence[Hung], new: New) -> str | None:
    """The rows in brackets, if they are a parse: they nest, and New spells out the outermost."""
    nested = [each for each in rows if not isinstance(each.branch, Crossing)]
    if len(nested) < 3 or len(new.pieces) > 1 or not all(map(_has_no_gap, nested)):
        return None
    inside: defaultdict[Hung | None, list[tuple[float, str]]] = defaultdict(list)
    for row in reversed(nested[1:]):
        words = [(at, new.symbols[p]) for p, at in row.hits.items() if p < len(new.symbols)]
        empty = [(slot.at + 0.5, f"({slot.name})") for slot, _ in row.spare if slot]
        parts = sorted([*words, *empty, *inside.pop(row, ())])
        if not (parts and row.slot and row.slot.place == "inside"):
            return None
        written = " ".join([row.slot.name, *(each for _, each in parts)])
        inside[row.host].append((row.slot.at + 0.5, f"({written})"))
    outermost = nested[1].branch.pattern.symbols
    ends_in_new = outermost[-2][0] in "#>" or len(outermost) - 2 in nested[1].hits.values()
    return inside[nested[0]][0][1] if ends_in_new else None


def _has_no_gap(row: Hung) -> bool:
    """Whether each slot in which New has nothing can be filled by an empty rule."""
    return all(
        part.kind == "head" and any(map(_is_empty, part.target.cases)) for _, part in row.spare
    )


def _is_empty(branch: Branch) -> bool:
    pattern = branch.pattern
    return is_closed(pattern) and all(map(str.isdecimal, pattern.symbols[pattern.head + 1 : -1]))
