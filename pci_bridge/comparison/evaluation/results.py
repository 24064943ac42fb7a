"""What `spr evaluate` answers."""

from collections.abc import Mapping

from attrs import asdict, frozen

from pci_bridge.comparison.evaluation.methods import METHODS
from pci_bridge.comparison.evaluation.scores import Score
from sp_reasoner.views.document import Bullets, Curve, Plot, Section, Table
from sp_reasoner.views.result import Json, Result

_HEADLINES = {
    "accuracy": "accuracy",
    "errors": "errors",
    "log_loss_bits": "log loss (bits)",
    "calibration_error": "calibration error",
    "seconds": "seconds",
}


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

    @property
    def assumptions(self) -> list[str]:
        """What was done to the table, and what each method does with it."""
        return [
            *self.notes,
            *(METHODS[name].summary + _prices(score) for name, score in self.methods.items()),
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


def _prices(score: Score) -> str:
    ends = sorted(score.substitution_bits)
    if not ends:
        return ""
    chosen = " to ".join(f"{bits:g}" for bits in dict.fromkeys((ends[0], ends[-1])))
    return f" A substitution costs {chosen} bits, as tuned inside each training fold."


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
