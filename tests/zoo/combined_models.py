"""Small models that hold other models. `combined_case(name)` fits one, once, or skips the test.

Each has a `score`: what its contributions must add up to, from its members' own public methods.
"""

import warnings
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest
from model_zoo import (
    BINARY,
    FORMS,
    MULTICLASS,
    REGRESSION,
    cat,
    encoded,
    encoding,
    forest,
    lgbm,
    linear,
    table,
    target,
    xgb,
)
from scipy.special import expit, logit
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

MIXED, SCORE = table()
FULL, CATEGORICAL = FORMS["complete"](MIXED), FORMS["categorical"](MIXED)
TWO, THREE = target(SCORE, BINARY), target(SCORE, MULTICLASS)
FOLDS = [np.arange(len(FULL)) % 3 != fold for fold in range(3)]


class CombinedCase(NamedTuple):
    estimator: Any
    X: pd.DataFrame
    route: str
    units: str
    score: Callable[[pd.DataFrame], Any]
    task: str | None = None  # for a class that doesn't say


def mean(answers, weights=None):
    return np.average(np.array(list(answers), float), axis=0, weights=weights)


def probability(model, X):
    found = model.predict_proba(X)
    return found[:, 1] if found.shape[1] == 2 else found


def margin(model, X):
    """A classifier's log-odds."""
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    if hasattr(model, "steps"):
        return margin(model[-1], model[:-1].transform(X))
    options = {"xgboost": {"output_margin": True}, "lightgbm": {"raw_score": True}}
    return model.predict(
        X, **options.get(type(model).__module__.split(".")[0], {"prediction_type": "RawFormulaVal"})
    )


def boosting(task=BINARY, **settings):
    stem = ensemble.GradientBoostingRegressor if task == REGRESSION else ensemble.GradientBoostingClassifier
    return stem(n_estimators=6, learning_rate=0.4, random_state=0, **settings)


def by_folds(member, X, y, route, units, of=margin, **settings):
    if settings.get("method") == "temperature":
        pytest.importorskip("sklearn", minversion="1.8")
    model = CalibratedClassifierCV(member, **{"cv": 2} | settings).fit(X, y)
    members = [fold.estimator for fold in model.calibrated_classifiers_]
    return CombinedCase(model, X, route, units, lambda X: mean(of(one, X) for one in members))


def frozen(member, X, y, **settings):
    """A calibrator for a fitted model, written as the installed scikit-learn wants it."""
    try:
        model = CalibratedClassifierCV(import_module("sklearn.frozen").FrozenEstimator(member), **settings)
    except ImportError:
        model = CalibratedClassifierCV(member, cv="prefit", **settings)
    return model.fit(X, y)


def frozen_booster():
    member = encoded(xgb(n_estimators=12))(BINARY).fit(MIXED[:250], TWO[:250])
    model = frozen(member, MIXED[250:], TWO[250:], method="isotonic")
    return CombinedCase(model, MIXED, "trees", "uncalibrated_log_odds", lambda X: margin(member, X))


def reversed_by_its_calibrator():
    member = forest()(BINARY).fit(FULL, 1 - TWO)
    return CombinedCase(frozen(member, FULL, TWO), FULL, "trees", "score", lambda X: -probability(member, X))


def calibrated_after_steps():
    model = make_pipeline(encoding(), CalibratedClassifierCV(boosting(), cv=2)).fit(MIXED, TWO)
    members = [fold.estimator for fold in model[-1].calibrated_classifiers_]

    def score(X):
        return mean(margin(one, model[0].transform(X)) for one in members)

    return CombinedCase(model, MIXED, "trees", "uncalibrated_log_odds", score)


def transformed(regressor, route, units, sign=1, **settings):
    model = TransformedTargetRegressor(regressor, **settings).fit(FULL, SCORE)
    score = model.predict if units == "value" else lambda X: sign * model.regressor_.predict(X)
    return CombinedCase(model, FULL, route, units, score)


def named(*members):
    return [(f"member{at}", member) for at, member in enumerate(members)]


def voting_regressor():
    members = named(encoded(forest())(REGRESSION), "drop", encoded(linear)(REGRESSION))
    model = ensemble.VotingRegressor(members, weights=[3, 5, 1]).fit(MIXED, SCORE)
    return CombinedCase(model, MIXED, "mixed", "value", model.predict)


def soft_vote(members, y, route, units, of=margin, weights=None):
    model = ensemble.VotingClassifier(named(*members), voting="soft", weights=weights).fit(FULL, y)
    return CombinedCase(
        model, FULL, route, units, lambda X: mean((of(one, X) for one in model.estimators_), weights)
    )


def bagged_trees(y):
    member = DecisionTreeClassifier(max_depth=4)
    model = ensemble.BaggingClassifier(member, 4, max_features=3, bootstrap_features=True, random_state=0)
    return CombinedCase(model.fit(FULL, y), FULL, "trees", "probability", lambda X: probability(model, X))


def bagged_after_steps():
    bag = ensemble.BaggingRegressor(Ridge(), 3, max_features=0.7, random_state=0)
    model = make_pipeline(encoding(sparse=True), bag).fit(MIXED, SCORE)
    return CombinedCase(model, MIXED, "linear", "value", model.predict)


def bagged_logistic():
    model = ensemble.BaggingClassifier(linear(BINARY), 3, random_state=0).fit(FULL, TWO)
    return CombinedCase(model, FULL, "linear", "mean_log_odds", model.decision_function)


def stacked_regressor():
    members = named(forest()(REGRESSION), "drop", boosting(REGRESSION))
    final = make_pipeline(StandardScaler(), Ridge())
    model = ensemble.StackingRegressor(members, final, cv=2, passthrough=True).fit(FULL, SCORE)
    return CombinedCase(model, FULL, "mixed", "value", model.predict)


def stacked_forests(y, route="trees", **settings):
    members = named(forest()(BINARY), forest("ExtraTrees")(BINARY))
    model = ensemble.StackingClassifier(members, linear(BINARY), cv=2, **settings).fit(FULL, y)
    return CombinedCase(model, FULL, route, "log_odds", model.decision_function)


def stacked_probabilities():
    model = ensemble.StackingClassifier(named(boosting(), linear(BINARY)), cv=2).fit(FULL, TWO)
    weights = model.final_estimator_.coef_[0]
    return CombinedCase(
        model,
        FULL,
        "mixed",
        "mean_log_odds",
        lambda X: mean((margin(one, X) for one in model.estimators_), weights),
    )


def one_against_rest():
    model = OneVsRestClassifier(boosting()).fit(FULL, THREE)
    return CombinedCase(model, FULL, "trees", "log_odds", model.decision_function)


def calibrated_vote():
    vote = ensemble.VotingClassifier(named(boosting(), linear(BINARY)), voting="soft").fit(FULL, TWO)

    def score(X):
        return mean(margin(one, X) for one in vote.estimators_)

    return CombinedCase(frozen(vote, FULL, TWO), FULL, "mixed", "uncalibrated_log_odds", score)


def transformed_vote():
    vote = ensemble.VotingRegressor(named(forest()(REGRESSION), Ridge()))
    return transformed(vote, "mixed", "transformed_target", func=np.log, inverse_func=np.exp)


def vote_of_rates():
    members = named(
        PoissonRegressor(alpha=0.01), ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=6)
    )
    model = ensemble.VotingRegressor(members).fit(FULL, SCORE)
    return CombinedCase(
        model, FULL, "mixed", "mean_log", lambda X: mean(np.log(one.predict(X)) for one in model.estimators_)
    )


class FoldAverage:
    """The mean of the folds' probabilities, after a cast that the class makes itself."""

    def __init__(self, models, features):
        self.models, self.features = models, features

    def predict_proba(self, X):
        X = X[self.features].astype({"region": "category", "grade": "category"})
        return np.mean([model.predict_proba(X) for model in self.models], axis=0)


def fold_average():
    models = [lgbm()(BINARY).fit(CATEGORICAL[rows], TWO[rows]) for rows in FOLDS]

    def score(X):
        return mean(margin(one, FORMS["categorical"](X)) for one in models)

    return CombinedCase(FoldAverage(models, list(MIXED)), MIXED, "trees", "mean_log_odds", score, BINARY)


class BoosterFolds:
    """Bare boosters in a mapping, fitted on the logarithm of the target."""

    def __init__(self, boosters):
        self.boosters = boosters

    def predict(self, X):
        total = np.zeros(len(X))
        for booster in self.boosters.values():
            total += booster.predict(import_module("xgboost").DMatrix(X)) / len(self.boosters)
        return np.expm1(total)


def booster_folds():
    models = [xgb()(REGRESSION).fit(FULL[rows], np.log1p(SCORE[rows])) for rows in FOLDS]
    model = BoosterFolds({f"fold {at}": one.get_booster() for at, one in enumerate(models)})
    return CombinedCase(
        model,
        FULL,
        "trees",
        "transformed_target",
        lambda X: mean(one.predict(X) for one in models),
        REGRESSION,
    )


class FlooredFolds:
    def __init__(self, models):
        self.models = models

    def predict(self, X):
        return np.clip(np.mean([model.predict(X.to_numpy()) for model in self.models], axis=0), 0, None)


def floored_folds():
    models = [Ridge().fit(FULL[rows].to_numpy(), SCORE[rows] - 1.5) for rows in FOLDS]
    return CombinedCase(
        FlooredFolds(models),
        FULL,
        "linear",
        "score",
        lambda X: mean(one.predict(X.to_numpy()) for one in models),
    )


class Blend:
    """Weights that are written into the code, on the log-odds of members that take different inputs."""

    def __init__(self, trees, scaler, terms):
        self.trees, self.scaler, self.terms = trees, scaler, terms

    def predict(self, X):
        first = self.trees.predict_proba(X)[:, 1]
        second = self.terms.predict_proba(self.scaler.transform(X))[:, 1]
        return expit(0.7 * logit(first) + 0.3 * logit(second))


def blend():
    scaler = StandardScaler().fit(FULL)
    model = Blend(boosting().fit(FULL, TWO), scaler, LogisticRegression().fit(scaler.transform(FULL), TWO))
    return CombinedCase(model, FULL, "mixed", "log_odds", lambda X: logit(model.predict(X)), BINARY)


BEFORE, ODDS_BEFORE = "uncalibrated_probability", "uncalibrated_log_odds"
_CASES = {
    "calibrated_forest": lambda: by_folds(
        encoded(forest())(BINARY), MIXED, TWO, "trees", BEFORE, probability
    ),
    "calibrated_classes": lambda: by_folds(boosting(), FULL, THREE, "trees", ODDS_BEFORE),
    "calibrated_isotonic": lambda: by_folds(
        lgbm()(BINARY), CATEGORICAL, TWO, "trees", ODDS_BEFORE, method="isotonic"
    ),
    "calibrated_isotonic_classes": lambda: by_folds(
        forest()(BINARY), FULL, THREE, "trees", BEFORE, probability, method="isotonic", ensemble=False
    ),
    "calibrated_svm": lambda: by_folds(
        encoded(lambda _: LinearSVC())(BINARY), MIXED, TWO, "linear", "margin"
    ),
    "calibrated_exponential": lambda: by_folds(
        boosting(loss="exponential"),
        FULL,
        TWO,
        "trees",
        ODDS_BEFORE,
        lambda one, X: logit(probability(one, X)),
    ),
    # Its leaves are large, since the logarithm magnifies rounding in a probability of exactly 1.
    "temperature_forest": lambda: by_folds(
        forest(min_samples_leaf=30)(BINARY), FULL, TWO, "trees", BEFORE, probability, method="temperature"
    ),
    "temperature_linear": lambda: by_folds(
        linear(BINARY), FULL, TWO, "linear", ODDS_BEFORE, method="temperature"
    ),
    "temperature_classes": lambda: by_folds(
        xgb()(BINARY), FULL, THREE, "trees", ODDS_BEFORE, method="temperature"
    ),
    "frozen_booster": frozen_booster,
    "reversed_by_its_calibrator": reversed_by_its_calibrator,
    "calibrated_after_steps": calibrated_after_steps,
    "calibrated_vote": calibrated_vote,
    "target_power": lambda: transformed(
        boosting(REGRESSION), "trees", "transformed_target", transformer=PowerTransformer()
    ),
    "target_scaled": lambda: transformed(Ridge(), "linear", "value", transformer=StandardScaler()),
    "target_reciprocal": lambda: transformed(
        forest()(REGRESSION), "trees", "score", -1, func=np.reciprocal, inverse_func=np.reciprocal
    ),
    "target_of_a_vote": transformed_vote,
    "voting_regressor": voting_regressor,
    "vote_of_rates": vote_of_rates,
    "vote_of_forests": lambda: soft_vote(
        [forest()(BINARY), forest("ExtraTrees")(BINARY)], THREE, "trees", "probability", probability, [1, 2]
    ),
    "vote_of_boosters": lambda: soft_vote(
        [xgb()(BINARY), lgbm()(BINARY), cat(learning_rate=0.3)(BINARY)],
        TWO,
        "trees",
        "mean_log_odds",
        weights=[2, 1, 1],
    ),
    "bagged_trees": lambda: bagged_trees(TWO),
    "bagged_classes": lambda: bagged_trees(THREE),
    "bagged_after_steps": bagged_after_steps,
    "bagged_logistic": bagged_logistic,
    "stacked_regressor": stacked_regressor,
    "stacked_forests": lambda: stacked_forests(TWO),
    "stacked_classes": lambda: stacked_forests(THREE, "mixed", passthrough=True),
    "stacked_probabilities": stacked_probabilities,
    "one_against_rest": one_against_rest,
    "fold_average": fold_average,
    "booster_folds": booster_folds,
    "floored_folds": floored_folds,
    "blend": blend,
}
COMBINED = list(_CASES)


@cache
def combined_case(name):
    with warnings.catch_warnings(action="ignore"):
        return _CASES[name]()
