"""Two quick models fitted on the training rows: a regularised linear one, and histogram boosting."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from audit.arrays import Floats, Ints
from audit.config.schema import BENCHMARKS
from audit.data.scored import measurable
from audit.sections.challengers.design import Design, design, most_related
from audit.sections.challengers.result import Fit
from audit.sections.subject import Subject
from audit.stats.lorenz import is_rate_model
from audit.stats.outcomes import Outcomes
from audit.stats.sampling import sample
from audit.stats.ties import significant

MOST_ROWS, MOST_FEATURES, MOST_CLASSES = 20_000, 50, 8
FEWEST_ROWS, FEWEST_OF_A_CLASS = 100, 10

Loss = Literal["log_loss", "poisson", "squared_error"]


@dataclass(frozen=True)
class Benchmarks:
    fit: Fit
    scored: dict[str, Outcomes]  # by name. Only the order of their scores means anything.
    classes: list[int]  # those that they have a score for


def fit_benchmarks(subject: Subject, features: list[str], rows: Ints) -> Benchmarks | str:
    """The benchmarks' scores of the audited `rows`, or a sentence on why there are none."""
    train, test = subject.train, subject.test.outcomes(rows)
    assert train and test
    labelled = np.flatnonzero(measurable(train.data))
    known = train.outcomes(labelled)
    if not known or len(labelled) < FEWEST_ROWS:
        return f"Benchmarks need {FEWEST_ROWS} labelled training rows."
    values, counts = np.unique(known.y, return_counts=True)
    common = [
        at for at in np.argsort(-counts, kind="stable")[:MOST_CLASSES] if counts[at] >= FEWEST_OF_A_CLASS
    ]
    if len(common) < 2 if test.policy.classes else len(labelled) - counts.max() < FEWEST_OF_A_CLASS:
        return f"Benchmarks need {FEWEST_OF_A_CLASS} training rows with an outcome other than the usual one."
    classes = sorted(values[common].astype(int).tolist()) if test.policy.classes else []
    most = MOST_ROWS // 2 if len(classes) > 2 else MOST_ROWS  # each class has trees of its own
    subject.note_cap("Fitting the benchmarks", len(labelled), most)
    drawn, boost = _drawn(known.y == values[counts.argmax()], most, subject.config.seed)
    weight = (known.weight * known.exposure)[drawn] * boost
    loss: Loss = "log_loss" if classes else "poisson" if is_rate_model(known) else "squared_error"
    y = _target(known, drawn, classes, loss)
    # Ranks, so that a few large amounts don't choose the features.
    targets = np.equal.outer(y, np.unique(y)) if classes else np.searchsorted(np.sort(y), y)[:, None]
    used = most_related(train.data.X, features, labelled[drawn], targets.astype(float), MOST_FEATURES)
    X, new = (side.data.X[used] for side in (train, subject.test))
    columns = design(X.iloc[labelled[drawn]], new.iloc[rows], subject.date_features)
    if columns is None:
        return "No feature varies enough in the training rows to fit a benchmark on."
    predictions = _predictions(columns, y, weight / weight.mean(), loss)
    return Benchmarks(
        Fit(rows=len(drawn), features=len(used), of_features=len(features)),
        {name: _as_outcomes(each, test, classes) for name, each in zip(BENCHMARKS, predictions, strict=True)},
        classes,
    )


def _drawn(usual: np.ndarray, most: int, seed: int) -> tuple[Ints, Floats]:
    """A case-control sample of the rows, and the weights that undo its imbalance.

    `usual` marks the rows with the commonest outcome. The others get up to half of the places.
    """
    rare, rest = np.flatnonzero(~usual), np.flatnonzero(usual)
    if len(rest) < len(rare):  # no outcome is rare
        drawn = sample(len(usual), most, seed)
        return drawn, np.ones(len(drawn))
    for_rare = min(len(rare), most // 2)
    drawn = np.union1d(
        rare[sample(len(rare), for_rare, seed)], rest[sample(len(rest), most - for_rare, seed)]
    )
    return drawn, np.where(usual[drawn], len(rest) / (len(drawn) - for_rare), len(rare) / for_rare)


def _target(known: Outcomes, drawn: Ints, classes: list[int], loss: Loss) -> Floats:
    """Positions in `classes`, with one more for all the others; or amounts of about unit size."""
    y = (known.y / known.exposure)[drawn]
    if classes:
        return np.where(np.isin(y, classes), np.searchsorted(classes, y), len(classes))
    y = y / np.abs(y).max()
    return np.asarray(y / y.mean() if loss == "poisson" else (y - y.mean()) / (y.std() or 1.0))


def _predictions(columns: Design, y: Floats, weight: Floats, loss: Loss) -> list[Floats]:
    from sklearn import ensemble, linear_model  # slow to import, and only audits with training rows need them
    from threadpoolctl import threadpool_limits

    known, outputs = len(y), len(np.unique(y)) if loss == "log_loss" else 1
    rounds = 30 if outputs > 2 else 50 if known < 2_000 else 80
    boosting: dict[str, Any] = {
        "max_iter": rounds,
        "learning_rate": 0.2 if outputs > 2 else 0.12,
        "max_leaf_nodes": int(np.clip(known // 500, 4, 8 if outputs > 2 else 20)),
        "l2_regularization": 20.0,
        "min_samples_leaf": int(np.clip(known // 80, 10, 50)),
        "categorical_features": np.array(columns.categorical),
        "early_stopping": False,
        "random_state": 0,
    }
    if loss == "log_loss":
        linear = linear_model.LogisticRegression(C=0.3, max_iter=60)
        trees = ensemble.HistGradientBoostingClassifier(**boosting)
    else:
        poisson = linear_model.PoissonRegressor(alpha=3 / known, max_iter=60)
        linear = poisson if loss == "poisson" else linear_model.Ridge(3)
        trees = ensemble.HistGradientBoostingRegressor(loss, **boosting)
    found = []
    # A fit that stops short of convergence still ranks, which is all that is asked of it.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for model, X in [(linear, columns.linear), (trees, columns.binned)]:
            model.fit(X[:known], y, sample_weight=weight)
            found.append((model.predict_proba if loss == "log_loss" else model.predict)(X[known:]))
    return found


def _as_outcomes(prediction: Floats, test: Outcomes, classes: list[int]) -> Outcomes:
    scores = prediction
    if test.policy.task == "binary":
        scores = prediction[:, test.policy.positive]
    elif classes:
        scores = np.zeros_like(test.scores)
        scores[:, classes] = prediction[:, : len(classes)]
    # Rounded, since BLAS may give equal rows results that differ in the last digit.
    return replace(test, policy=replace(test.policy, falling=False), scores=significant(scores), second=None)
