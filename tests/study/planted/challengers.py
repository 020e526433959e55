"""Models that another clearly outdoes: a column of better scores, or a benchmark on the same features."""

from functools import partial

import numpy as np
from sklearn import linear_model, tree

from study.sound import fitted
from study.trials import FEATURES, Defect, Trial, borrowers, with_outcomes

_KINDS = {"default": "classifier", "loss": "regression", "claims": "rate model", "stage": "three classes"}
_LINEAR = {
    "default": linear_model.LogisticRegression,
    "loss": linear_model.LinearRegression,
    "claims": partial(linear_model.PoissonRegressor, alpha=1e-4),
    "stage": linear_model.LogisticRegression,
}


def _settings(target):
    return {"data": {"exposure": "years"}} if target == "claims" else {}


def lacks_features(target, random):
    """The challenger knows the true risk but for some noise, and has no score for a tenth of the rows."""
    features = [name for name in FEATURES if name not in ("usage", "arrears")]
    model = fitted(_LINEAR[target](), borrowers(random, 4000), target, features)
    test = borrowers(random, 8000)
    risk = (test.risk + random.normal(0, 0.2, len(test))).mask(random.random(len(test)) < 0.1)
    other = {"default": (600 - 40 * risk).round(), "loss": 100 + 20 * risk, "claims": np.exp(0.6 * risk)}
    settings = _settings(target) | {"challengers": {"vendor": {"score": "other"}}}
    return Trial(model, test.assign(other=other[target]), target=target, settings=settings)


def misses(effect, target, random):
    train, test = (borrowers(random, 8000) for _ in range(2))
    train, test = (
        with_outcomes(rows.assign(risk=rows.risk + effect(rows)), random) for rows in (train, test)
    )
    return Trial(fitted(_LINEAR[target](), train, target), test, train, target, _settings(target))


def too_coarse(target, random):
    make = tree.DecisionTreeClassifier if target == "default" else tree.DecisionTreeRegressor
    train = borrowers(random, 4000)
    return Trial(fitted(make(max_depth=2), train, target), borrowers(random, 8000), train, target)


def _bend(rows):
    return 2.4 * (np.abs(rows.age - 47) / 28 - 0.5)


def _crossing(rows):
    return 1.6 * (((rows.age > 47) == (rows.usage > 0.35)) - 0.5)


_SHAPES = [
    ("A column knows two features that the model lacks", lacks_features, "vendor", "default loss claims"),
    ("A linear model misses a U shape", partial(misses, _bend), "boosting", "default loss claims stage"),
    ("A linear model misses an interaction", partial(misses, _crossing), "boosting", "default loss"),
    ("A tree has only four leaves", too_coarse, "linear", "default loss"),
]
DEFECTS = [
    Defect(
        "challenger.better",
        f"{shape}; {_KINDS[target]}",
        partial(plant, target),
        named_by,
        ("performance", "challengers"),
    )
    for shape, plant, named_by, targets in _SHAPES
    for target in targets.split()
]
