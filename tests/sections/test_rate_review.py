"""Actual against expected by feature, and the Lorenz curve."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, PoissonRegressor
from small_audits import CREATED, check, configured, fitted, population

from audit.pipeline import compute
from audit.report.document import report
from audit.runs.preparing import prepare
from audit.sections.listed import SECTIONS
from audit.sections.rates.banding import feature_bands

SKIP = [each.name for each in SECTIONS if not each.required and each.name not in ("rates", "importance")]
RANDOM = np.random.default_rng(0)
ROWS = population(1).assign(years=RANDOM.uniform(0.2, 1, 1500), weight=RANDOM.uniform(1, 3, 1500))
ROWS = ROWS.assign(rate=np.exp(ROWS.a / 2 + ROWS.age / 100 + 0.3 * (ROWS.sex == "F")))
ROWS = ROWS.assign(claims=RANDOM.poisson(ROWS.rate * ROWS.years))
MODEL = fitted(PoissonRegressor(alpha=0), ROWS, ["a", "age"], "rate")
DATA = {"exposure": "years", "weight": "weight"}


def reviewed(estimator=MODEL, data=DATA, **settings):
    config = configured("claims", skip=SKIP, data=data, **settings)
    return compute(prepare(config, model=estimator, data=ROWS), CREATED)


def test_the_gini_counts_pairs_and_can_be_gated():
    results = reviewed(gates=[{"measure": "lorenz_gini", "min": 0.9}])
    rate = MODEL.predict(ROWS[["a", "age"]])
    claims, exposure = (ROWS.weight * ROWS.claims).to_numpy(), (ROWS.weight * ROWS.years).to_numpy()
    gini = claims @ np.sign(np.subtract.outer(rate, rate)) @ exposure / (claims.sum() * exposure.sum())
    assert results.rates.gini.value == pytest.approx(gini)
    x, y = map(np.array, (results.rates.lorenz.x, results.rates.lorenz.y))
    assert 1 - np.diff(x) @ (y[1:] + y[:-1]) == pytest.approx(gini, abs=0.005)
    assert check(results, "gate.lorenz_gini").status == "fail"
    assert "Lorenz curve" in report(results).html()


def test_with_scores_alone_each_band_is_its_own_rows_totals():
    review = reviewed(None, DATA | {"score": "rate", "features": ["noise", "sex", "a"]}).rates
    assert [each.feature for each in review.features] == ["a", "sex", "noise"]
    lowest = review.features[0].bands[0]
    pairs = [(band, ROWS[ROWS.sex == band.band]) for band in review.features[1].bands]
    edge = float(lowest.band.removeprefix("at most ").replace("−", "-"))
    for band, rows in [*pairs, (lowest, ROWS[ROWS.a <= edge])]:
        exposure, claims, expected = (
            rows.weight @ each for each in (rows.years, rows.claims, rows.rate * rows.years)
        )
        found = band.exposure, band.actual.value, band.expected, band.actual_expected.value
        assert found == pytest.approx((exposure, claims / exposure, expected / exposure, claims / expected))


def test_it_is_for_a_log_link_or_an_exposure():
    assert reviewed(data={}).rates
    assert not reviewed(fitted(LinearRegression(), ROWS, ["a"], "claims"), data={}).rates


def test_a_redacted_feature_is_left_out_and_a_segment_keeps_its_groups():
    (age,) = reviewed(report={"redact": ["a"]}, segments=[{"column": "age", "bins": [40]}]).rates.features
    assert [band.band for band in age.bands] == ["under 40", "40 and over"]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["x"] * 50 + ["y"] * 30 + ["rare"] * 3, ["x, and a few other rows", "y"]),
        (["x"] * 50 + list("abcdefghijkl"), ["x", "all others"]),
        (
            [0.0] * 50 + [1.0] * 20 + [7.0] * 2 + [np.nan] * 12 + [-9.0] * 15,
            ["0", "above 0", "code −9", "missing"],
        ),
        (["2025-01-01"] * 20 + ["2025-02-01"] * 20, ["2025-01-01", "2025-02-01"]),
    ],
)
def test_the_bands_hold_every_row_and_none_is_small(values, names):
    bands = feature_bands(pd.Series(values), np.ones(len(values)), [-9.0], 10, "2025" in str(values[0]))
    assert [band.name for band in bands] == names
    assert sorted(np.concatenate([band.rows for band in bands])) == list(range(len(values)))
