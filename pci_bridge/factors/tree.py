"""The junction tree of a set of scopes, compiled once for any number of propagations."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from math import prod

import numpy as np
from attrs import Factory, define, frozen

from pci_bridge.factors.arrays import Floats, Ints, Scope, projection
from pci_bridge.factors.elimination import Plan, plan_cliques
from pci_bridge.factors.steps import LARGE, Input, Step, batch, single
from sp_reasoner.base.limits import MEMORY_GB


@frozen
class Clique:
    """`variables` ends with `separator`, those shared with the parent."""

    variables: Scope
    separator: Scope
    parent: int | None
    message: slice
    inputs: tuple[Input, ...]

    @property
    def residual(self) -> Scope:
        """The variables that no clique nearer the root has."""
        return self.variables[: len(self.variables) - len(self.separator)]


@frozen(eq=False)
class JunctionTree:
    """Factor i has the cells `offsets[i]:offsets[i + 1]`. The cliques' messages follow them.

    Children come before their parents, in `cliques` and in `steps`. Each tree of the forest
    sends a message of one cell, its log Z; `totals` lists those, and the factors of no variables.
    """

    cardinalities: tuple[int, ...]
    scopes: tuple[Scope, ...]
    offsets: Ints
    cliques: tuple[Clique, ...]
    steps: tuple[Step, ...]
    totals: Ints
    entries: int

    @property
    def size(self) -> int:
        """The number of cells in the factors."""
        return int(self.offsets[-1])

    @cached_property
    def _homes(self) -> dict[int, int]:
        """For each variable, the clique that has it in its residual."""
        return {each: at for at, clique in enumerate(self.cliques) for each in clique.residual}

    @cached_property
    def _inputs(self) -> dict[int, list[Input]]:
        """For each variable, the factors and messages that have it, narrowest first."""
        inputs, having = [each for one in self.cliques for each in one.inputs], defaultdict(list)
        for offset, scope in sorted(inputs, key=lambda each: len(each[1])):
            for variable in scope:
                having[variable].append((offset, scope))
        return having

    def covering(self, variables: Collection[int]) -> Input | None:
        """The narrowest factor or message that has all these variables, if one does."""
        candidates = min((self._inputs.get(each, []) for each in variables), key=len, default=[])
        return next((each for each in candidates if set(each[1]).issuperset(variables)), None)

    def path_to_root(self, variable: int) -> Iterator[int]:
        """The highest clique that has a variable, and those above it."""
        index = self._homes.get(variable)
        while index is not None:
            yield index
            index = self.cliques[index].parent

    def shape(self, scope: Scope) -> tuple[int, ...]:
        return tuple(self.cardinalities[each] for each in scope)

    def table(self, cells: Floats, factor: int) -> Floats:
        """One factor's part of `cells`, with an axis for each variable."""
        part = cells[..., self.offsets[factor] : self.offsets[factor + 1]]
        return part.reshape(cells.shape[:-1] + self.shape(self.scopes[factor]))

    def projection(self, variables: Scope, onto: Scope) -> Ints:
        """For each entry of a table over `variables`, the entry over `onto` that agrees with it."""
        return projection(self.cardinalities, variables, onto)


@define(eq=False)
class _Draft:
    """A clique while the tree is put together."""

    variables: frozenset[int]
    size: int
    parent: "_Draft | None" = None
    factors: list[int] = Factory(list)
    children: list["_Draft"] = Factory(list)
    level: int = 0

    @property
    def separator(self) -> Scope:
        return tuple(sorted(self.variables & self.parent.variables)) if self.parent else ()


def junction_tree(
    cardinalities: Sequence[int], scopes: Sequence[Scope], memory_gb: float = MEMORY_GB
) -> JunctionTree:
    """Compile factors over variables 0..n-1, or raise `TooWide`.

    >>> junction_tree([2, 2, 3], [(0, 1), (1, 2)]).entries
    10
    """
    cardinalities, scopes = tuple(map(int, cardinalities)), tuple(map(tuple, scopes))
    drafts = _drafts(cardinalities, scopes, plan_cliques(cardinalities, scopes, memory_gb))
    drafts = [each for draft in drafts for each in _with_helpers(cardinalities, scopes, draft)]
    for draft in drafts:
        draft.level = max([child.level + 1 for child in draft.children], default=0)
    drafts.sort(key=lambda draft: (draft.level, draft.size >= LARGE))

    offsets = list(accumulate((_size(cardinalities, scope) for scope in scopes), initial=0))
    cliques = _cliques(cardinalities, scopes, offsets, drafts)
    totals = [offsets[factor] for factor, scope in enumerate(scopes) if not scope]
    totals += [clique.message.start for clique in cliques if clique.parent is None]
    return JunctionTree(
        cardinalities,
        scopes,
        np.array(offsets),
        tuple(cliques),
        _steps(cardinalities, drafts, cliques),
        np.array(totals, np.intp),
        entries=sum(draft.size for draft in drafts),
    )


def _size(cardinalities: Sequence[int], variables: Scope | frozenset[int]) -> int:
    return prod([cardinalities[each] for each in variables])


def _drafts(cardinalities: Sequence[int], scopes: Sequence[Scope], plan: Plan) -> list[_Draft]:
    """The plan's cliques, children first, with each factor in the smallest that holds it."""
    drafts = [_Draft(clique, _size(cardinalities, clique)) for clique in plan.cliques]
    for draft, parent in zip(drafts, plan.parents, strict=True):
        if parent is not None:
            draft.parent = drafts[parent]
            draft.parent.children.append(draft)
    holders: list[list[_Draft]] = [[] for _ in cardinalities]
    for draft in sorted(drafts, key=lambda draft: draft.size):
        for variable in draft.variables:
            holders[variable].append(draft)
    for factor, scope in enumerate(scopes):
        for draft in min([holders[each] for each in scope], key=len, default=()):
            if draft.variables.issuperset(scope):
                draft.factors.append(factor)
                break
    return [drafts[each] for each in plan.order]


def _with_helpers(
    cardinalities: Sequence[int], scopes: Sequence[Scope], draft: _Draft
) -> list[_Draft]:
    """Add up the inputs of a big clique in smaller cliques first, so that few reach its table."""
    if (len(draft.factors) + len(draft.children)) * draft.size < 4 * LARGE or draft.size < 64:
        return [draft]
    parts = [_Draft(frozenset(scopes[each]), 0, factors=[each]) for each in draft.factors]
    parts += [_Draft(frozenset(each.separator), 0, children=[each]) for each in draft.children]
    draft.factors, draft.children, helpers = [], [], []
    for group in _pack(cardinalities, parts, draft.size // 8):
        owner = group if len(group.factors) + len(group.children) > 1 else draft
        for child in group.children:
            child.parent = owner
        if owner is group:
            group.parent = draft
            draft.children.append(group)
            helpers += _with_helpers(cardinalities, scopes, group)
        else:
            draft.factors += group.factors
            draft.children += group.children
    return [*helpers, draft]


def _pack(cardinalities: Sequence[int], parts: list[_Draft], capacity: int) -> list[_Draft]:
    """Merge parts, widest first, each into the first group that then stays within `capacity`."""
    groups: list[_Draft] = []
    for part in sorted(parts, key=lambda part: (-len(part.variables), sorted(part.variables))):
        for group in groups:
            size = group.size * _size(cardinalities, part.variables - group.variables)
            if size <= capacity:
                group.variables, group.size = group.variables | part.variables, size
                group.factors += part.factors
                group.children += part.children
                break
        else:
            part.size = _size(cardinalities, part.variables)
            groups.append(part)
    return groups


def _cliques(
    cardinalities: Sequence[int], scopes: Sequence[Scope], offsets: list[int], drafts: list[_Draft]
) -> list[Clique]:
    """Fix the order of each clique's axes, and the cells of its message."""
    position = {draft: index for index, draft in enumerate(drafts)}
    cliques: list[Clique] = []
    cell = offsets[-1]
    for draft in drafts:
        separator = draft.separator
        variables = (*sorted(draft.variables.difference(separator)), *separator)
        children = [cliques[position[child]] for child in draft.children]
        inputs = [(offsets[factor], scopes[factor]) for factor in draft.factors]
        inputs += [(child.message.start, child.separator) for child in children]
        message = slice(cell, cell + _size(cardinalities, separator))
        parent = position[draft.parent] if draft.parent else None
        cliques.append(Clique(variables, separator, parent, message, tuple(inputs)))
        cell = message.stop
    return cliques


def _steps(
    cardinalities: Sequence[int], drafts: list[_Draft], cliques: list[Clique]
) -> tuple[Step, ...]:
    """One step for the small cliques of each level, and one for each large clique."""
    levels = defaultdict(list)
    for draft, clique in zip(drafts, cliques, strict=True):
        layout = clique.variables, clique.message, clique.inputs
        levels[draft.level, draft.size >= LARGE].append(layout)
    steps: list[Step] = []
    for (_, large), layouts in levels.items():
        if large:
            steps += [single(cardinalities, *layout) for layout in layouts]
        else:
            steps.append(batch(cardinalities, layouts))
    return tuple(steps)
