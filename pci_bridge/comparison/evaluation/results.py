"""What `spr evaluate` answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import asdict, field, frozen

from pci_bridge.comparison.evaluation.methods import METHODS
from pci_bridge.comparison.evaluation.scores import Score, likeliest
from pci_bridge.factors.arrays import Floats, Ints
from sp_reasoner.base.files import Source, write_file
from sp_reasoner.views.document import Bullets, Curve, Plot, Section, Table
from sp_reasoner.views.result import Json, Result
from sp_reasoner.views.spreadsheet import to_csv

_HEADLINES = {
    "accuracy": "accuracy",
    "errors": "errors",
    "log_loss_bits": "log loss (bits)",
    "calibration_error": "calibration error",
    "seconds": "seconds",
}


@frozen(eq=False)
class HeldOut:
    """For each case: its row of the table, its fold, its class, and each method's P(class)."""

    classes: Sequence[str]
    rows: Ints
    folds: Ints
    labels: Ints
    probabilities: Mapping[str, Floats]


@frozen
class Evaluation(Result):
    """Each method's score on the same folds of one table."""

    table: str
    target: str
    rows: int
    folds: int
    seed: int
    methods: Mapping[str, Score]
    notes: tuple[str, ...]
    cases: HeldOut = field(eq=False)

    @property
    def assumptions(self) -> list[str]:
        """What was done to the table, and what each method does with it."""
        return [
            *self.notes,
            *(METHODS[name].summary + _sizes(score) for name, score in self.methods.items()),
        ]

    def to_json(self) -> Json:
        about = {key: getattr(self, key) for key in ("table", "target", "rows", "folds", "seed")}
        methods = {name: asdict(score) for name, score in self.methods.items()}
        return about | {"methods": methods, "assumptions": self.assumptions}

    def records(self) -> list[Json]:
        return [
            {"method": name} | {key: getattr(score, key) for key in _HEADLINES}
            for name, score in self.methods.items()
        ]

    def predictions(self) -> list[Json]:
        """A record for each case, as predicted when held out. Rows and folds count from 1."""
        cases, name = self.cases, self.cases.classes.__getitem__
        columns: dict[str, list[Any]] = {
            "row": (cases.rows + 1).tolist(),
            "fold": (cases.folds + 1).tolist(),
            "class": list(map(name, cases.labels)),
        }
        for method, found in cases.probabilities.items():
            columns[method] = list(map(name, likeliest(found)))
            for state, own in zip(cases.classes, found.T.tolist(), strict=True):
                columns[f"{method} P({state})"] = own
        return [
            dict(zip(columns, each, strict=True)) for each in zip(*columns.values(), strict=True)
        ]

    def save_predictions(self, path: Source) -> None:
        """Write `predictions()` as CSV."""
        write_file(path, to_csv(self.predictions()))

    def document(self) -> Section:
        scores = {METHODS[name].title: score for name, score in self.methods.items()}
        rows = [[name, *(getattr(s, key) for key in _HEADLINES)] for name, s in scores.items()]
        return Section(
            f"Predicting {self.target} in {self.table}: {self.rows:,} rows, {self.folds} folds",
            [
                Table(["method", *_HEADLINES.values()], rows),
                _calibration_plot(scores),
                _calibration_table(scores),
                Bullets(self.assumptions, "Assumptions"),
            ],
        )


def _sizes(score: Score) -> str:
    ends = sorted(score.fold_patterns)
    if not ends:
        return ""
    chosen = " to ".join(map(str, dict.fromkeys((ends[0], ends[-1]))))
    return f" Each fold learnt {chosen} patterns."


def _calibration_table(scores: Mapping[str, Score]) -> Table:
    rows = [
        (name, f"{band.lower:.1f} to {band.upper:.1f}", band.cases, band.confidence, band.accuracy)
        for name, score in scores.items()
        for band in score.calibration
    ]
    title = "Calibration: how sure each method was of its answer, and how often it was right"
    return Table(["method", "band", "cases", "confidence", "accuracy"], rows, title)


def _calibration_plot(scores: Mapping[str, Score]) -> Plot:
    curves = [
        Curve(
            name, [b.confidence for b in each.calibration], [b.accuracy for b in each.calibration]
        )
        for name, each in scores.items()
    ]
    return Plot("Calibration", "confidence", "accuracy", curves, diagonal=True)
