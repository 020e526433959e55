"""Estimated SHAP values and their standard errors, against enumeration."""

from itertools import product
from math import factorial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from shapley_reference import interventional_shapley

from audit.explainers import agnostic
from audit.explainers.agnostic import Enumerator, Estimator

FEATURES = 9
ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(106, FEATURES)))
BACKGROUND, X = ROWS[:100], ROWS[100:].reset_index(drop=True)
ALL = np.ones(FEATURES, bool)
GROUPS = [[0, 1, 2], [3, 4]]


def risk(rows):
    """It ignores the last feature."""
    x = np.asarray(rows, float)
    return expit(x[:, :8] @ np.linspace(1.2, 0.2, 8) + x[:, 0] * x[:, 1] - (x[:, 2] > 0) * x[:, 3])[:, None]


@pytest.fixture(scope="module")
def exact():
    subsets = np.array(list(product([False, True], repeat=FEATURES)))
    share = np.array(
        [factorial(n) * factorial(FEATURES - 1 - n) / factorial(FEATURES) for n in range(FEATURES)]
    )
    sizes = subsets.sum(axis=1)[:, None]
    weights = np.where(subsets, share[sizes - 1], -share[np.minimum(sizes, FEATURES - 1)])
    mixed = (np.where(subsets[:, None], row, BACKGROUND).reshape(-1, FEATURES) for row in X.to_numpy())
    return np.array([risk(rows).reshape(len(subsets), -1).mean(axis=1) @ weights for rows in mixed])


@pytest.mark.parametrize("walks", [200, 120, 50, 30])  # as for up to 74, 124, 299 and 499 features
def test_two_standard_errors_cover_the_exact_values(exact, walks, monkeypatch):
    monkeypatch.setattr(agnostic, "CALLS", walks * 2 * (FEATURES + 1))
    found = [Estimator(risk, BACKGROUND, ALL, seed).estimate(X, 0, GROUPS) for seed in range(30)]
    gaps = np.array([each.values - exact for each in found])
    sums = np.stack([gaps[..., group].sum(axis=-1) for group in GROUPS], axis=-1)
    for missed, errors in [
        (gaps[..., :8], np.array([each.error[:, :8] for each in found])),
        (sums, np.array([each.group_error for each in found])),
    ]:
        assert 0.9 < np.mean(np.abs(missed) <= 2 * errors) < 0.985
        assert np.sqrt(np.mean(missed**2) / np.mean(errors**2)) == pytest.approx(1, abs=0.15)
    for each in found:
        np.testing.assert_allclose(each.base + each.values.sum(axis=1), risk(X)[:, 0], atol=1e-12, rtol=0)
        assert not each.values[:, 8].any() and not each.error[:, 8].any()


def test_a_wide_model_is_called_within_the_budget_and_an_additive_one_is_exact():
    rows, asked = pd.DataFrame(np.random.default_rng(1).normal(size=(52, 300))), []
    weights = np.linspace(-1, 1, 300)

    def squares(mixed):
        asked.append(len(mixed))
        return (mixed.to_numpy() ** 2 @ weights)[:, None]

    estimator = Estimator(squares, rows[:50], np.ones(300, bool), 0)
    together = estimator.estimate(rows[50:], 0)
    asked.clear()
    alone = estimator.estimate(rows[51:], 0)
    assert sum(asked) <= agnostic.CALLS
    assert alone.values[0].tolist() == together.values[1].tolist()
    np.testing.assert_allclose(
        together.values, weights * (rows[50:] ** 2 - (rows[:50] ** 2).mean()), atol=1e-9
    )


def test_text_blanks_and_equal_values_are_mixed_as_they_are():
    text = pd.Series(["a", np.nan, "b", "a", np.nan], dtype=object)
    rows = pd.DataFrame({"n": [np.nan, 1, 1, 2, 1], "text": text, "m": [3.0, 3, 1, 0, 3]})

    def score(mixed):
        assert mixed.dtypes.tolist() == rows.dtypes.tolist()
        return (
            mixed.n.fillna(5) * mixed.m + mixed.text.isna() * mixed.m + 2 * (mixed.text == "a")
        ).to_numpy()[:, None]

    expected = [interventional_shapley(score, rows.iloc[[at]], rows) for at in range(5)]
    np.testing.assert_allclose(Enumerator(score, rows, ALL[:3])(rows, 0)[0], expected, atol=1e-12)
    # A walk and its reverse are exact where features interact only in pairs.
    np.testing.assert_allclose(Estimator(score, rows, ALL[:3], 0)(rows, 0)[0], expected, atol=1e-12)
