"""Codes, informative blanks, absurd values and leaks."""

import numpy as np
from sklearn import ensemble, linear_model
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from study.trials import FEATURES, Defect, Trial, borrowers, with_outcomes

_BOOSTING = {"max_iter": 25, "max_depth": 3, "random_state": 0}
_MODELS = {
    "logistic regression": ("default", linear_model.LogisticRegression, {}),
    "boosted classifier": ("default", ensemble.HistGradientBoostingClassifier, _BOOSTING),
    "linear regression": ("loss", linear_model.LinearRegression, {}),
    "boosted regression": ("loss", ensemble.HistGradientBoostingRegressor, _BOOSTING),
    "boosted rate model": ("claims", ensemble.HistGradientBoostingRegressor, _BOOSTING | {"loss": "poisson"}),
    "multiclass model": ("stage", linear_model.LogisticRegression, {}),
}


def trial(change, kind, random, rows=2000):
    """A model of that kind, fitted and audited on borrowers that `change` has been made to."""
    target, make, options = _MODELS[kind]
    train, test = (change(borrowers(random, count), random) for count in (3000, rows))
    features = [*FEATURES, *(name for name in train if name.startswith("later"))]
    numbers = list(train[features].select_dtypes("number"))
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler()), numbers),
        (OneHotEncoder(sparse_output=False), [n for n in features if n not in numbers]),
    )
    model = make_pipeline(steps, make(**options))
    model.fit(train[features], train[target] / (train.years if target == "claims" else 1))
    settings = {"data": {"exposure": "years"}} if target == "claims" else {}
    return Trial(model, test, train, target, settings | {"importance": {"repeats": 2}})


def replacing(columns, value, share, risk=0.0):
    """Puts the value, or a function of the old one, in a share of rows, whose risk rises by `risk`."""

    def change(rows, random):
        chosen = random.random(len(rows)) < share
        new = {
            name: rows[name].mask(chosen, value(rows[name]) if callable(value) else value) for name in columns
        }
        return with_outcomes(rows.assign(**new, risk=rows.risk + risk * chosen), random)

    return change


def adding(**columns):
    """Adds columns that are recorded after the outcome. Each is a function of the rows and the generator."""
    return lambda rows, random: rows.assign(**{name: make(rows, random) for name, make in columns.items()})


def _noisy(target, noise):
    return lambda rows, random: rows[target] + random.normal(0, noise, len(rows))


def _told(rows, random):
    """The default, wrong in one row of twenty."""
    return (rows.default == 1) != (random.random(len(rows)) < 0.05)


def _status(rows, random):
    return np.where(_told(rows, random), "collections", random.choice(["open", "closed"], len(rows)))


def _blank_unless_default(rows, random):
    return np.where(_told(rows, random), random.lognormal(6, 1, len(rows)), np.nan)


def _loss_band(rows, random):
    return np.array(list("cadb"))[np.searchsorted([55, 70, 85], _noisy("loss", 8)(rows, random))]


_CODES, _BLANKS, _OUTLIERS, _LEAK = (
    "data.special_codes",
    "data.missingness",
    "data.outliers",
    "importance.dominant",
)
_BUREAU = ["tenure", "enquiries", "arrears"]
_PLANTED = [
    (
        _CODES,
        "−9 in three features of 5% of rows",
        replacing(_BUREAU, -9, 0.05, 1),
        "logistic regression",
        "tenure = -9",
    ),
    (
        _CODES,
        "98 in a count, in 1% of rows",
        replacing(["arrears"], 98, 0.01, 2),
        "boosted classifier",
        "arrears = 98",
    ),
    (
        _CODES,
        "365243 in 18% of rows",
        replacing(["tenure"], 365243, 0.18, -1),
        "linear regression",
        "tenure = 365243",
    ),
    (
        _CODES,
        "99999999 in 2% of incomes",
        replacing(["income"], 99999999, 0.02),
        "boosted regression",
        "income = 99999999",
    ),
    (_CODES, "−1 in 5% of ages", replacing(["age"], -1, 0.05, 1.5), "boosted rate model", "age = -1"),
    (_CODES, "99 in 3% of ages", replacing(["age"], 99, 0.03, 1), "multiclass model", "age = 99"),
    (
        _BLANKS,
        "20% blank, with five times the odds",
        replacing(["usage"], np.nan, 0.2, 1.8),
        "boosted classifier",
        "usage",
    ),
    (
        _BLANKS,
        "5% blank in three features, with seven times the odds",
        replacing(_BUREAU, np.nan, 0.05, 2.2),
        "logistic regression",
        "tenure",
    ),
    (
        _BLANKS,
        "10% of a category blank, a deviation higher",
        replacing(["region"], np.nan, 0.1, 1.2),
        "linear regression",
        "region",
    ),
    (
        _BLANKS,
        "15% blank, with three times the rate",
        replacing(["savings"], np.nan, 0.15, 1.9),
        "boosted rate model",
        "savings",
    ),
    (
        _OUTLIERS,
        "a ratio of thousands in 0.3% of rows",
        replacing(["usage"], lambda x: 50_000 * x, 0.003),
        "boosted classifier",
        "usage",
    ),
    (
        _OUTLIERS,
        "the same, which flattens the slope",
        replacing(["usage"], lambda x: 50_000 * x, 0.003),
        "logistic regression",
        "usage",
    ),
    (
        _OUTLIERS,
        "0.5% of incomes 1,000 times too large",
        replacing(["income"], lambda x: 1000 * x, 0.005),
        "linear regression",
        "income",
    ),
    (
        _OUTLIERS,
        "3% of a share typed in per cent",
        replacing(["usage"], lambda x: 100 * x, 0.03),
        "boosted regression",
        "usage",
    ),
    (
        _LEAK,
        "a noisy number, with a Gini of 0.75",
        adding(later=_noisy("default", 0.6)),
        "logistic regression",
        "later",
    ),
    (_LEAK, "a category", adding(later=_status), "boosted classifier", "later"),
    (_LEAK, "a blank", adding(later=_blank_unless_default), "boosted classifier", "later"),
    (
        _LEAK,
        "two leaks at once",
        adding(later=_noisy("default", 0.5), later_2=_noisy("default", 0.5)),
        "logistic regression",
        "later_2",
    ),
    (_LEAK, "a noisy copy of the amount", adding(later=_noisy("loss", 14)), "boosted regression", "later"),
    (_LEAK, "bands of the amount", adding(later=_loss_band), "linear regression", "later"),
    (_LEAK, "a noisy count of claims", adding(later=_noisy("claims", 0.3)), "boosted rate model", "later"),
    (_LEAK, "a noisy copy of the class", adding(later=_noisy("stage", 0.3)), "multiclass model", "later"),
]

DEFECTS = [
    Defect(
        code,
        f"{shape}; {kind}",
        lambda random, change=change, kind=kind: trial(change, kind, random),
        named_by,
        ("quality", "importance"),
    )
    for code, shape, change, kind, named_by in _PLANTED
]
