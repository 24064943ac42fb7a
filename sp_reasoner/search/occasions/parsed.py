"""Where nested patterns explain New in too many ways, the chart's best parses show some."""

from sp_reasoner.base.effort import Effort
from sp_reasoner.corpus import Symbols
from sp_reasoner.readings.costs import Costs
from sp_reasoner.readings.message.occasions import Branch
from sp_reasoner.search.chart import seeds
from sp_reasoner.search.chart.sentence import Sentence
from sp_reasoner.search.occasions.forest import Node, Option, Part
from sp_reasoner.search.occasions.hanging import Demand, Hanging
from sp_reasoner.search.occasions.linked import Linked
from sp_reasoner.search.settings import Settings


class Parsed(Hanging):
    """A row may explain only all that is `covered`, or just what it does in a proposed parse."""

    def __init__(self, linked: Linked, effort: Effort, settings: Settings) -> None:
        super().__init__(linked, effort)
        corpus, new = linked.model.corpus, linked.new
        sentence = Sentence.of(seeds.parser_for(corpus, new), new, settings)
        costs = Costs(corpus, new)
        trees = seeds.whole_trees(sentence, costs) or seeds.partial_trees(sentence, costs)
        self.covered = sum(1 << at for tree in trees[:1] for at in tree.alignment.covered)
        self._rows: set[tuple[Symbols, int]] = set()
        self._heads: set[tuple[str | None, int]] = set()
        for alignment in (tree.alignment for tree in trees):
            for row in alignment.rows:
                first, last = row.columns[0], row.columns[-1]
                need = sum([1 << at for at, column in alignment.hits if first < column < last])
                self._rows.add((row.pattern.symbols, need))
                self._heads.add((row.pattern.name, need))

    def row(self, branch: Branch, demand: Demand) -> list[Option]:
        proposed = (
            demand.need == self.covered or (branch.pattern.symbols, demand.need) in self._rows
        )
        return super().row(branch, demand) if proposed else []

    def child(self, part: Part, demand: Demand) -> Node | None:
        is_inner = part.kind == "head" and demand.need != self.covered
        if is_inner and (part.target.name, demand.need) not in self._heads:
            return None
        return super().child(part, demand)
