"""Dependence on skewed features, special codes and dates, and what is found from it."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats.mstats import mquantiles
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from small_audits import audited, check, fitted, population

import audit
from audit.sections.dependence.grids import make_grid

ROWS = population(1, 400)


@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential", "lognormal"])
def test_an_ordinary_features_grid_is_even(draw):
    values = getattr(np.random.default_rng(0), draw)(size=500)
    even = np.linspace(*mquantiles(values, [0.05, 0.95]), 50)
    np.testing.assert_allclose(make_grid(pd.Series(values), 50).points, even)


@pytest.mark.parametrize(("codes", "share"), [([-999], 0.06), ([-9], 0.3), ([9999], 0.93), ([-99, 99], 0.4)])
def test_a_special_code_takes_one_point(codes, share):
    random = np.random.default_rng(0)
    values = np.where(random.random(2000) < share, random.choice(codes, 2000), random.normal(size=2000))
    points = make_grid(pd.Series(values), 50).points
    real = points[np.abs(points) < 4]
    assert set(points) - set(real) == set(codes)
    assert len(real) == 50 - len(codes) and real[0] < -1.3 and real[-1] > 1.3


def test_a_skewed_features_grid_follows_its_quantiles():
    values = np.random.default_rng(0).lognormal(sigma=3, size=1000)
    points = make_grid(pd.Series([*values, np.inf]), 10).points
    np.testing.assert_allclose(
        [(values <= x).mean() for x in points], np.linspace(0.05, 0.95, 10), atol=0.002
    )


@pytest.mark.parametrize(("slope", "status"), [(-0.01, "warn"), (0.01, "pass"), (0, "pass")])
def test_a_wrong_sign_is_found_however_small(slope, status):
    model = fitted(LogisticRegression(), ROWS)
    model.coef_[0, 3] = slope
    found = check(audited(model, ROWS, expect={"d": "increasing"}), "expect.d")
    assert (found.status, [case.name for case in found.cases]) == (status, ["d"] * (status == "warn"))


def dated(start, form):
    hours = np.random.default_rng(0).integers(0, 24 * 300, len(ROWS))
    return ROWS.assign(day=(pd.Timestamp(start) + pd.to_timedelta(hours, "h")).strftime(form))


def years_since_2024(rows, form):
    days = (pd.to_datetime(rows.day, format=form) - pd.Timestamp("2024-01-01")).dt.days
    return rows.assign(day=days / 365)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M"])
def test_dates_are_ordered_everywhere(form):
    train, test = dated("2024-01-01", form), dated("2024-07-01", form)
    test.loc[0, "day"] = pd.Timestamp("2030-01-01").strftime(form)
    model = make_pipeline(FunctionTransformer(years_since_2024, kw_args={"form": form}), LinearRegression())
    model.fit(train[["a", "day"]], train.a + years_since_2024(train, form).day)
    settings = {"expect": {"day": "decreasing"}, "dependence": {"grid": 8, "pairs": [["a", "day"]]}}
    results = audited(model, test, train, None, examples={"ids": [0, 1]}, shap={"max_rows": 2}, **settings)

    curve = next(each for each in results.dependence if each.feature == "day")
    assert (curve.kind, len(curve.grid), results.pairs[0].dates) == ("date", 8, (False, True))
    assert curve.grid == sorted(curve.grid)
    assert curve.average == pytest.approx(
        [model.predict(test[["a"]].assign(day=x)).mean() for x in curve.grid]
    )
    profile = results.evidence.test.features[1]
    assert (profile.kind, profile.maximum) == ("date", None)
    assert abs(pd.Timestamp(profile.median) - pd.to_datetime(test.day).median()).days <= 1
    assert results.examples[1].distribution["day"].percentile == pytest.approx(test.day.rank(pct=True)[1])
    found = {
        code: check(results, code).cases for code in ("data.drift", "expect.day", "examples.outside_data")
    }
    assert [cases[-1].name for cases in found.values()] == ["day", "day", "0: day"]


def test_dates_that_are_the_models_levels_stay_levels():
    rows = ROWS.assign(day=["2024-01-31", "2024-02-29"] * 200)
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(rows[["day"]], rows.y)
    assert audited(model, rows).dependence[0].kind == "category"


@pytest.mark.parametrize(("change", "status"), [({"d": 1.0}, "pass"), ({}, "inconclusive")])
def test_drift_passes_only_on_evidence(change, status):
    test = ROWS.assign(**change) if change else ROWS[:8]
    assert check(audited(None, test, population(0, 400).assign(**change)), "data.drift").status == status


def test_a_figure_of_a_sample_says_so(tmp_path):
    config = {"dependence": {"max_rows": 50}, "examples": {"highest": 0}, "report": {"formats": "html"}}
    results = audit.run(config, tmp_path, model=fitted(LogisticRegression(), ROWS), data=ROWS)
    page = (results.folder / "report.html").read_text(encoding="utf-8")
    assert "in a sample of 50 audited rows" in page and "every audited row" not in page
