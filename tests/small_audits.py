"""Whole audits of small models, made in memory."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from audit.config.reader import read_config
from audit.pipeline import compute
from audit.runs.preparing import prepare
from audit.verdict.judging import judge

CREATED = datetime(2027, 3, 31, 23, 59, tzinfo=UTC)
FEATURES = ["a", "b", "c", "d"]


def population(seed=0, rows=1500):
    """Four independent features that all matter, a `y` and an `amount` drawn from them, and bystanders."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=FEATURES)
    signal = frame.a - 0.8 * frame.b + 0.6 * frame.c + 0.5 * frame.d
    return frame.assign(
        y=(signal + random.logistic(size=rows) > 0.5).astype(int),
        amount=signal + random.normal(size=rows),
        sex=random.choice(["F", "M"], rows),
        age=random.integers(18, 80, rows),
        noise=random.normal(size=rows),
        key=[f"{seed}-{row}" for row in range(rows)],
    )


def configured(target="y", **settings):
    data = {"target": target} if target else {}
    quick = {"importance": {"repeats": 5}, "dependence": {"grid": 12}, "shap": {"max_rows": 100}}
    return read_config(quick | settings | {"data": data | settings.get("data", {})})


def fitted(model, train, features=FEATURES, target="y"):
    return model.fit(train[features], train[target])


def audited(estimator=None, test=None, train=None, target="y", **settings):
    if estimator is None:
        estimator = fitted(LogisticRegression(), population(0))
    test = population(1) if test is None else test
    return compute(prepare(configured(target, **settings), model=estimator, data=test, train=train), CREATED)


def rejudged(results, **settings):
    return judge(results, configured(**settings).config)


def check(results, code):
    (found,) = (each for each in results.checks if each.code == code)
    return found
