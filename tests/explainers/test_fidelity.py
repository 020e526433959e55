from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor

from audit.explainers import fidelity
from audit.models.adapting import adapt

ROWS = 3000
X = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 3)), columns=["a", "b", "c"])
SMALL = {"n_estimators": 5, "verbose": -1, "n_jobs": 1}


def counting(model):
    """The model, and the sizes of the frames whose output is asked for."""
    sizes = []
    return replace(model, output=lambda rows: sizes.append(len(rows)) or model.output(rows)), sizes


@pytest.mark.parametrize("booster", [LGBMClassifier(**SMALL), LGBMRegressor(objective="poisson", **SMALL)])
def test_many_rows_get_the_librarys_own_output_from_one_pass(booster):
    model, sizes = counting(adapt(booster.fit(X, X.a + X.b > 0)))
    called, agreed = fidelity.call(model, X)
    assert np.array_equal(called.output[:, 0], booster.predict(X, raw_score=True))
    assert (agreed.rows, agreed.disagreeing_rows) == (ROWS, 0)
    assert sum(sizes) < ROWS / 5


@pytest.mark.parametrize("learning_rate", [0.1, 30])  # at 30, a probability is 1 whatever the error
def test_one_misread_row_is_found_wherever_it_is(monkeypatch, learning_rate):
    y = X.a > 1.5
    booster = LGBMClassifier(**SMALL | {"n_estimators": 1}, learning_rate=learning_rate).fit(X, y)
    model, rebuilt, raw = adapt(booster), fidelity._rebuilt, booster.predict(X, raw_score=True)
    for row in np.flatnonzero(y)[:5]:
        wrong = 1e-5 * (np.arange(ROWS) == row)[:, None]
        monkeypatch.setattr(fidelity, "_rebuilt", lambda *both, by=wrong: (rebuilt(*both)[0] + by, 0.0))
        called, agreed = fidelity.call(model, X)
        assert agreed.disagreeing_rows == 1
        assert np.array_equal(called.output[:, 0], raw)
