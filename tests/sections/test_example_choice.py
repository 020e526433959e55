"""Which rows become examples."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from small_audits import FEATURES, audited, fitted, population

ROWS = population(1, 300)
CLASSIFIER = fitted(LogisticRegression(), population(0))
SCORES = CLASSIFIER.predict_proba(ROWS[FEATURES])[:, 1]
SKIP = ["importance", "dependence", "interactions", "stress", "drivers", "quality", "cut_offs"]


def chosen(model, rows=ROWS, target="y", policy=None, **examples):
    results = audited(model, rows, target=target, skip=SKIP, model=policy or {}, examples=examples)
    return {why: int(example.id) for example in results.examples for why in example.why}


@pytest.mark.parametrize(
    ("policy", "why", "candidates"),
    [
        ({"threshold": 0.3, "adverse": "high"}, "near_cut_off", SCORES - 0.3),
        ({"threshold": 0.3, "adverse": "low"}, "near_cut_off", 0.3 - SCORES),
        ({"threshold": 0.3, "positive_class": 0}, "near_cut_off", 0.7 - SCORES),
        ({}, "close_call", SCORES - 0.5),
    ],
)
def test_the_nearest_row_is_on_the_adverse_or_else_the_positive_side(policy, why, candidates):
    nearest = np.where(candidates > 0, candidates, np.inf).argmin()
    assert chosen(CLASSIFIER, policy=policy, near_cut_off=1) == {why: nearest}


def test_a_regression_has_one_only_with_a_cut_off():
    model = fitted(LinearRegression(), population(0), target="amount")
    above = model.predict(ROWS[FEATURES]) - 1
    found = chosen(model, target="amount", policy={"threshold": 1}, near_cut_off=1)
    assert found == {"near_cut_off": np.where(above > 0, above, np.inf).argmin()}
    assert set(chosen(model, target="amount")) == {"highest", "lowest", "error"}


def test_with_several_classes_it_is_the_closest_call():
    rows = ROWS.assign(y=np.digitize(ROWS.amount, [-1, 1]))
    model = fitted(LogisticRegression(), rows)
    *_, second, first = np.sort(model.predict_proba(rows[FEATURES])).T
    assert chosen(model, rows, near_cut_off=1) == {"close_call": (first - second).argmin()}


def test_by_default_an_error_replaces_the_extreme_that_it_resembles():
    rows, runner_up = ROWS.assign(y=(SCORES > 0.5).astype(int)), np.argsort(SCORES)[-2]
    rows.loc[runner_up, "y"] = 0
    found = chosen(CLASSIFIER, rows)
    assert set(found) == {"close_call", "lowest", "error"} and found["error"] == runner_up
    assert chosen(CLASSIFIER, rows, highest=1, errors=1) == {"highest": SCORES.argmax(), "error": runner_up}
