"""scikit-learn's classifiers on the folds that `spr evaluate` used."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from pci_bridge.bayes.binning import fit_binning
from pci_bridge.bayes.table import DataTable
from pci_bridge.comparison.evaluation.folds import Experiment, stratified_folds
from pci_bridge.comparison.evaluation.methods import Prediction
from pci_bridge.comparison.evaluation.scores import Score, score
from pci_bridge.factors.arrays import Floats, Ints
from pci_bridge.learning.patterns.repricing import smoothed
from pci_bridge.learning.preparation import labelled_by
from sp_reasoner.base.limits import MEMORY_GB


def _encoder(numeric: list[bool]) -> Any:
    """Standardised numbers, and an indicator for each category."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    return make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numeric),
        (OneHotEncoder(handle_unknown="ignore"), [not each for each in numeric]),
    )


def logistic(numeric: list[bool]) -> Any:
    """Its penalty is chosen inside each training fold, as ours is."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.pipeline import make_pipeline

    def fit(model: Any, rows: Any, labels: Ints) -> float:
        found = model.predict_proba(rows)[labels[:, None] == model.classes_]
        return float(np.log(found + 1e-4).mean())

    inner = StratifiedKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1, 10, 100]}, scoring=fit, cv=inner)
    return make_pipeline(_encoder(numeric), search)


def boosting(numeric: list[bool]) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    categorical = [not each for each in numeric]
    return HistGradientBoostingClassifier(
        max_depth=4,
        min_samples_leaf=5,
        l2_regularization=1,
        early_stopping=False,
        categorical_features=categorical,
    )


def neighbours(numeric: list[bool]) -> Any:
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline

    encoder = _encoder(numeric).set_params(sparse_threshold=0)
    return make_pipeline(encoder, KNeighborsClassifier(7, weights="distance"))


PEERS: dict[str, Callable[[list[bool]], Any]] = {
    "logistic": logistic,
    "boosting": boosting,
    "neighbours": neighbours,
}


def peer_score(peer: str, table: DataTable, target: str, fold_of: Ints) -> Score:
    """A peer gets numbers as they are, a gap as a category, and the same smoothing as SP."""
    table = labelled_by(table, target).table
    labels, others = table.codes[:, table.index(target)], table.without([target])
    binned, classes = fit_binning(others).cuts, int(labels.max()) + 1
    rows: Floats = others.codes + 1.0
    for at in map(others.index, binned):
        rows[:, at] = np.array([*others.columns[at].states, "nan"], float)[others.codes[:, at]]
    folds = []
    for test in (fold_of == fold for fold in range(fold_of.max() + 1)):
        start, model = time.perf_counter(), PEERS[peer]([name in binned for name in others.names])
        with warnings.catch_warnings(action="ignore"):
            model.fit(rows[~test], labels[~test])
        found = np.zeros((test.sum(), classes))
        found[:, model.classes_] = model.predict_proba(rows[test])
        prediction = Prediction(smoothed(found, (~test).sum(), classes))
        folds.append((prediction, time.perf_counter() - start))
    return score(folds, [labels[fold_of == fold] for fold in range(len(folds))])


def categorical_nb(table: DataTable, target: str, folds: int = 10) -> int:
    """The errors of CategoricalNB with a smoothed prior. An unseen value adds nothing."""
    from sklearn.naive_bayes import CategoricalNB

    table = labelled_by(table, target).table
    at = table.index(target)
    fold_of = stratified_folds(table.codes[:, at], folds, np.random.default_rng(0))
    errors = 0
    for split in map(Experiment(table, target, fold_of, (), None, MEMORY_GB).split, range(folds)):
        train, test = (np.delete(each.codes, at, axis=1) for each in (split.train, split.test))
        labels = split.train.codes[:, at]
        prior = (np.bincount(labels) + 1) / len(labels)
        model = CategoricalNB(class_prior=prior).fit(train, labels)
        model.feature_log_prob_ = [np.pad(p, ((0, 0), (0, 1))) for p in model.feature_log_prob_]
        unseen = np.where(test < 0, model.n_categories_, test)
        errors += int((model.predict(unseen) != split.test.codes[:, at]).sum())
    return errors
