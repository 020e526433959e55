"""Periods in which something went wrong, and grades whose outcomes aren't as predicted."""

from functools import partial

import numpy as np
from scipy.special import expit
from sklearn import linear_model

from study.sound import GRADES, fitted, with_own_labels
from study.trials import FEATURES, Defect, Trial, borrowers

_MODELS = {
    "default": ("classifier", linear_model.LogisticRegression),
    "loss": ("regression", linear_model.LinearRegression),
    "claims": ("rate model", partial(linear_model.PoissonRegressor, alpha=1e-4)),
}


def _book(target, random, rows=10_000):
    """A model, and rows on which it is right."""
    model = fitted(_MODELS[target][1](), borrowers(random, 3000), target)
    return model, with_own_labels(model, borrowers(random, rows), target, random)


def _scores(model, rows):
    X = rows[FEATURES]
    return model.predict_proba(X)[:, 1] if hasattr(model, "classes_") else model.predict(X)


def _with_means(rows, target, means, random):
    if target == "default":
        return rows.assign(default=(random.random(len(rows)) < means).astype(int))
    if target == "claims":
        return rows.assign(claims=random.poisson(means * rows.years))
    return rows.assign(loss=means + random.normal(0, 15, len(rows)))


def _trial(model, rows, target, **settings):
    data = {"date": "opened"} | ({"exposure": "years"} if target == "claims" else {})
    return Trial(model, rows, target=target, settings={"data": data, **settings})


def _in_quarter(rows):
    return rows.opened.between("2026-04-01", "2026-06-30")


def bad_quarter(target, random, everywhere=1.0, **settings):
    model, rows = _book(target, random)
    means = _scores(model, rows) * everywhere * np.where(_in_quarter(rows), 1.4, 1)
    return _trial(model, _with_means(rows, target, means, random), target, **settings)


def lasting_rise(target, random):
    model, rows = _book(target, random)
    means = _scores(model, rows) * np.where(rows.opened >= "2025-10-01", 1.5, 1)
    return _trial(model, _with_means(rows, target, means, random), target)


def lost_ranking(target, random):
    model, rows = _book(target, random)
    scores = _scores(model, rows)
    means = np.where(_in_quarter(rows), 0.75 * scores.mean() + 0.25 * scores, scores)
    return _trial(model, _with_means(rows, target, means, random), target)


def broken_feed(change, target, random):
    model, rows = _book(target, random, 4000)
    return _trial(model, change(rows, _in_quarter(rows)), target)


def wrong_grade(grade, factor, target, random):
    model, rows = _book(target, random)
    scores, grades = _scores(model, rows), GRADES[target]
    inside = np.searchsorted(list(grades.values()), scores) == list(grades).index(grade)
    rows = _with_means(rows, target, scores * np.where(inside, factor, 1), random)
    return _trial(model, rows, target, grades=grades)


def swapped_points(random):
    rows = borrowers(random, 8000)
    points = 600 - 40 * rows.risk
    edges = np.quantile(points, [0.25, 0.5, 0.75])
    place = np.searchsorted(edges, points)
    means = expit(rows.risk).groupby(place).mean().to_numpy()[[0, 2, 1, 3]][place]
    grades = dict(zip("DCBA", [*edges.tolist(), 1000], strict=True))
    rows = _with_means(rows.assign(points=points), "default", means, random)
    return Trial(None, rows, settings={"data": {"score": "points"}, "grades": grades})


def _each(code, shape, plant, named_by, targets=("default", "loss")):
    sections = ("periods" if code == "performance.period" else "grades",)
    return [
        Defect(code, f"{shape}; {_MODELS[target][0]}", partial(plant, target), named_by, sections)
        for target in targets
    ]


_period, _grade = partial(_each, "performance.period"), partial(_each, "grades.backtest")

DEFECTS = [
    *_period("A quarter 40% above prediction", bad_quarter, "2026-Q2: outcomes", _MODELS),
    *_period("The same, in a model 30% too low", partial(bad_quarter, everywhere=1.3), "2026-Q2: outcomes"),
    *_period("The same, shown by month", partial(bad_quarter, periods="month"), ": outcomes In 2026-"),
    *_period("Five quarters of eight 50% above", lasting_rise, "2026-Q4: outcomes"),
    *_period("A quarter that loses 3/4 of its ranking", lost_ranking, "2026-Q2: ranking"),
    *_period(
        "A quarter with incomes blank",
        partial(broken_feed, lambda rows, at: rows.assign(income=rows.income.mask(at))),
        "2026-Q2: income",
    ),
    *_period(
        "A quarter with usage in per cent",
        partial(broken_feed, lambda rows, at: rows.assign(usage=rows.usage.mask(at, 100 * rows.usage))),
        "2026-Q2: score",
    ),
    *_grade("A grade 40% above prediction", partial(wrong_grade, "C", 1.4), "grade C", _MODELS),
    *_grade("The best grade at twice its prediction", partial(wrong_grade, "A", 2), "grade A"),
    *_grade("The worst grade 35% below prediction", partial(wrong_grade, "D", 0.65), "grade D"),
    Defect("grades.backtest", "Two grades swapped; points", swapped_points, "B and C", ("grades",)),
]
