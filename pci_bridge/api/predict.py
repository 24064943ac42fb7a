"""Predict a column of new rows from learnt patterns."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from pci_bridge.api.bayes import load_network
from pci_bridge.api.knowledge import load_knowledge
from pci_bridge.api.learn_patterns import REPRICED, learn_patterns
from pci_bridge.api.rows import read_rows
from pci_bridge.api.training import Rows
from pci_bridge.bayes.binning import BINS
from pci_bridge.bayes.network import Network
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.evaluation.learnt import LearntPatterns
from pci_bridge.comparison.evaluation.predictions import Predictions, describe_gaps_in_rows
from pci_bridge.comparison.translation.saved_mixture import saved_mixture
from pci_bridge.formats.new_rows import Chunk, recode
from pci_bridge.logic.knowledge import KnowledgeBase
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.files import locate, read_text
from sp_reasoner.base.limits import MEMORY_GB
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.patterns import parse_patterns

Learnt: TypeAlias = LearntPatterns | Corpus | KnowledgeBase | Network


def predict(
    model: Learnt | Rows,
    rows: Rows,
    target: str,
    *,
    explain: bool = False,
    ignore: Iterable[str] = (),
    bins: int | None = BINS,
    weights: str | None = None,
    gap_is_value: bool = False,
    seed: int = 0,
    encoding: str = "utf-8",
    memory_gb: float = MEMORY_GB,
) -> Predictions:
    """P(`target`) for each of `rows`, from saved patterns or from a table to learn them from.

    `ignore`, `bins`, `weights`, `gap_is_value` and `seed` are for that learning. A file of rows is
    read as the result is used, so it can be of any length.

    >>> table = [{"sky": "grey", "rain": "yes"}, {"sky": "blue", "rain": "no"}] * 10
    >>> [(row["class"], row["unseen"]) for row in predict(table, [{"sky": "grey"}], "rain")]
    [('yes', {})]
    """
    learnt_for = None
    if isinstance(model, str | PathLike):
        model = _saved(path := locate(model, "tables"), memory_gb)
        learnt_for = None if model is path else _learnt_for(path)
    if not isinstance(model, Learnt):
        model = learn_patterns(
            model,
            target,
            ignore=ignore,
            bins=bins,
            weights=weights,
            gap_is_value=gap_is_value,
            seed=seed,
            encoding=encoding,
            memory_gb=memory_gb,
        )
    elif ignore or bins is not None or weights is not None or gap_is_value or seed:
        problem = "--ignore, --bins, --weights, --gap-is-value and --seed are for learning"
        raise InputError(problem, "this model is learnt, so give them to spr learn patterns")
    if isinstance(model, LearntPatterns):
        mixture, notes, learnt_for = model.mixture, model.notes, model.target
    else:
        mixture, notes = saved_mixture(model, memory_gb), ()
    at = mixture.index(target)
    optional = [name := mixture.columns[at].name]
    if learnt_for in {each.name for each in mixture.columns} - {name}:
        said = f"The model was adjusted to predict {learnt_for}, so it may misjudge {name}."
        notes = (*notes, f"{said} Learn it again with {name} as the target, or with none.")
    if isinstance(rows, str | PathLike):
        rows = locate(rows, "tables")
    elif not isinstance(rows, DataTable):
        rows = DataTable.from_records(rows)

    def chunks() -> Iterator[Chunk]:
        if isinstance(rows, DataTable):
            return iter([recode(rows, mixture.columns, optional)])
        return read_rows(rows, mixture.columns, encoding=encoding, optional=optional)

    return Predictions(mixture, at, chunks, explain, (*notes, *describe_gaps_in_rows(mixture, at)))


def _learnt_for(path: Path) -> str | None:
    """The target that the comment of a saved model names."""
    sentence = "(.+)".join(map(re.escape, REPRICED.split("{}")))
    return found[1] if (found := re.search(sentence, read_text(path).content)) else None


def _saved(path: Path, memory_gb: float) -> Learnt | Path:
    """The model in a file, which is UTF-8 whatever the rows' encoding. A table stays a path."""
    match path.suffix.lower():
        case ".sp":
            return parse_patterns(read_text(path))
        case ".rcl":
            return load_knowledge(path)
        case ".bif":
            return load_network(path, memory_gb=memory_gb)
    return path
