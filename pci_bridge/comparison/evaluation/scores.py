"""How good a method's predictions are: accuracy, log loss and calibration."""

from collections.abc import Sequence

import numpy as np
from attrs import field, frozen

from pci_bridge.comparison.evaluation.methods import Prediction
from pci_bridge.factors.arrays import Floats, Ints

BANDS = 10


@frozen
class Band:
    """The cases whose likeliest class got a probability from `lower` to `upper`."""

    lower: float
    upper: float
    cases: int
    confidence: float
    accuracy: float


@frozen
class Score:
    """One method over all folds. Every case is predicted once, by a model that has not seen it."""

    accuracy: float
    errors: int
    log_loss_bits: float
    """The mean of −log2 P(the true class)."""
    calibration_error: float
    """The mean over the cases of |confidence − accuracy| in their band."""
    seconds: float = field(eq=False)
    fold_accuracies: Sequence[float]
    calibration: Sequence[Band]
    fold_patterns: Sequence[int]
    """How many patterns each fold learnt, if the method learns any."""


def score(folds: Sequence[tuple[Prediction, float]], labels: Sequence[Ints]) -> Score:
    """Score each fold's prediction, given with its time, against that fold's true classes."""
    predictions = [prediction for prediction, _ in folds]
    right = [
        likeliest(p.probabilities) == true for p, true in zip(predictions, labels, strict=True)
    ]
    probabilities = np.vstack([each.probabilities for each in predictions])
    truth, hits = np.concatenate(labels), np.concatenate(right)
    stated = np.maximum(probabilities[np.arange(len(truth)), truth], np.finfo(float).tiny)
    bands = calibration(probabilities.max(axis=1), hits)
    return Score(
        accuracy=float(hits.mean()),
        errors=int((~hits).sum()),
        log_loss_bits=float(np.log2(1 / stated).mean()),
        calibration_error=sum(b.cases * abs(b.confidence - b.accuracy) for b in bands) / len(hits),
        seconds=sum(seconds for _, seconds in folds),
        fold_accuracies=[float(each.mean()) for each in right],
        calibration=bands,
        fold_patterns=[each.patterns for each in predictions if each.patterns],
    )


def likeliest(probabilities: Floats) -> Ints:
    """Each row's class. A tie goes to the first, whichever way rounding error leans."""
    return np.asarray(probabilities.round(9).argmax(axis=1))


def calibration(confidence: Floats, hits: Floats) -> list[Band]:
    """The bands of confidence that hold a case.

    >>> calibration(np.array([1.0, 0.9]), np.array([True, False]))
    [Band(lower=0.9, upper=1.0, cases=2, confidence=0.95, accuracy=0.5)]
    """
    bands = np.minimum((confidence * BANDS).astype(int), BANDS - 1)
    members = {band: bands == band for band in np.unique(bands).tolist()}
    return [
        Band(
            band / BANDS,
            (band + 1) / BANDS,
            int(inside.sum()),
            float(confidence[inside].mean()),
            float(hits[inside].mean()),
        )
        for band, inside in members.items()
    ]
