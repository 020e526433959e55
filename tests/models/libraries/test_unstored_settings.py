"""What a booster doesn't keep of its training is settled by the model and the rows, or asked for."""

import numpy as np
import pandas as pd
import pytest
from model_zoo import audited, cat, lgbm, xgb
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from audit.errors import InputError
from audit.trees import paths

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(2000, 3)), columns=list("abc"))
YEARS = RANDOM.uniform(0.2, 2, len(X))
CLAIMS = RANDOM.poisson(0.3 * YEARS * np.exp(X["a"] / 2))
EVENT = (X["a"] - X["b"] + RANDOM.logistic(size=len(X)) > 0).astype(int)
DRAW = RANDOM.random(len(X))


def expect_needless_stop(request, affected):
    """On some versions the trees don't settle the matter, so the audit asks for a key that it could do without."""
    version = tuple(map(int, pytest.importorskip("xgboost").__version__.split(".")[:2]))
    reason = "This XGBoost's trees leave it in doubt."
    request.applymarker(pytest.mark.xfail(affected(version), raises=InputError, reason=reason))


def with_exposure(estimator, **settings):
    return audited(estimator, X.assign(years=YEARS), CLAIMS, {"exposure": "years"}, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "count:poisson"},
        {"objective": "reg:tweedie", "subsample": 0.7},
        {"objective": "count:poisson", "base_score": 0.5},
        {"objective": "count:poisson", "booster": "gblinear", "max_depth": None},
    ],
)
@pytest.mark.parametrize("bare", [False, True])
def test_xgboost_with_a_base_margin(settings, bare):
    fitted = xgb(**settings)("regression").fit(X, CLAIMS, base_margin=np.log(YEARS))
    estimator, before = fitted.get_booster() if bare else fitted, fitted.predict(X)
    with pytest.raises(InputError, match=r"model\.base_margin"):
        with_exposure(estimator)
    model = with_exposure(estimator, base_margin=True)
    counts = fitted.predict(X, base_margin=np.log(YEARS))
    np.testing.assert_allclose(model.predict(X)[:, 0] * YEARS, counts, rtol=2e-6)
    if model.route.name == "trees":
        summed = paths.predict(model.route.ensemble, model.route.encode(X))
        np.testing.assert_allclose(summed[:, 0], np.log(counts / YEARS), rtol=0, atol=5e-6)
    np.testing.assert_array_equal(fitted.predict(X), before)
    np.testing.assert_array_equal(with_exposure(estimator, base_margin=False).predict(X)[:, 0], before)


@pytest.mark.parametrize("objective", ["count:poisson", "reg:tweedie", "reg:gamma"])
def test_xgboost_fitted_on_rates_shows_it(objective):
    fitted = xgb(objective=objective)("regression").fit(X, CLAIMS / YEARS + 0.1, sample_weight=YEARS)
    np.testing.assert_array_equal(with_exposure(fitted).predict(X)[:, 0], fitted.predict(X))


def test_lightgbm_and_catboost_predict_rates_anyway():
    light = lgbm(objective="poisson")("regression").fit(X, CLAIMS, init_score=np.log(YEARS))
    other = cat(loss_function="Poisson")("regression").fit(X, CLAIMS, baseline=np.log(YEARS))
    for fitted in (light, other):
        for settings in ({}, {"base_margin": True}):
            np.testing.assert_array_equal(
                with_exposure(fitted, **settings).predict(X)[:, 0], fitted.predict(X)
            )


def test_a_base_margin_needs_a_log_link_and_an_exposure():
    with pytest.raises(InputError, match="log link"):
        with_exposure(Ridge().fit(X, CLAIMS), base_margin=True)
    fitted = xgb(objective="count:poisson")("regression").fit(X, CLAIMS, base_margin=np.log(YEARS))
    with pytest.raises(InputError, match=r"data\.exposure"):
        audited(fitted, X, CLAIMS, base_margin=True)


CODED = {
    "where it is high": (X.assign(a=X["a"].mask(X["a"] > 0.5, -999)), -999),
    "at random": (X.assign(a=X["a"].mask(DRAW < 0.2, -9999)), -9999),
    "seldom": (X.assign(a=X["a"].mask(DRAW < 0.01, 9999)), 9999),
    "below a count": (X.assign(a=(X["a"] + 4).round().clip(0).mask(X["a"] > 0.5, -1)), -1),
}


@pytest.mark.parametrize("name", CODED)
def test_an_xgboost_file_that_lost_its_missing_value(name):
    rows, code = CODED[name]
    fitted = xgb(missing=code, n_estimators=20)("binary").fit(rows, EVENT)
    reloaded = type(fitted)()
    reloaded.load_model(fitted.get_booster().save_raw())
    for estimator in (fitted.get_booster(), reloaded):
        with pytest.raises(InputError, match=rf"add {code} to data\.read\.missing"):
            audited(estimator, rows, EVENT)
    assert audited(fitted.get_booster(), rows, EVENT, {"read": {"missing": [str(code)]}}).task == "binary"
    assert audited(fitted.get_booster(), rows, EVENT, {"read": {"missing": []}}).task == "binary"


@pytest.mark.parametrize("name", CODED)
@pytest.mark.parametrize("method", ["hist", "exact"])
def test_a_code_that_was_a_number_in_training_stops_nothing(name, method):
    rows = CODED[name][0].assign(c=(X["c"] > 0) * 1.0, b=X["b"].mask(DRAW > 0.9))
    fitted = xgb(n_estimators=20, tree_method=method)("binary").fit(rows[:1200], EVENT[:1200])
    for part in (rows[1200:], rows[1200:1240], rows[rows["b"] > 0]):
        assert audited(fitted.get_booster(), part).task == "binary"


def test_xgboost_fitted_on_a_sparse_matrix_and_given_zeros():
    rows = (X > 0.3) * 1.0
    fitted = xgb()("binary").fit(sparse.csr_matrix(rows), EVENT)
    for estimator in (fitted, fitted.get_booster()):
        with pytest.raises(InputError, match=r"add 0 to data\.read\.missing"):
            audited(estimator, rows, EVENT, {"features": list(rows)})


def two_candidates(levels):
    """Both `code` and `term` hold 0, 1 and 2 inside LightGBM."""
    code, term = np.arange(len(X)) % 3, np.arange(len(X)) // 3 % 3
    rows = X.assign(code=code, term=pd.Categorical.from_codes(term, levels, ordered=True))
    return rows, ((code == 1) * 2 - term + X["a"] > 0).astype(int)


@pytest.mark.parametrize("levels", [[36, 12, 24], ["short", "medium", "long"], [1, 2, 3], [0, 1, 2]])
@pytest.mark.parametrize("declared", [["code"], "auto"])
def test_the_cells_show_which_column_has_lightgbms_levels(levels, declared):
    rows, y = two_candidates(levels)
    fitted = lgbm()("binary").fit(rows, y, categorical_feature=declared)
    untyped = rows.astype({"term": rows["term"].cat.categories.dtype})
    model = audited(fitted, untyped, y)
    np.testing.assert_array_equal(model.predict(untyped)[:, 0], fitted.predict_proba(rows)[:, 1])


def test_lightgbms_levels_are_placed_inside_wrappers():
    rows, y = two_candidates([36, 12, 24])
    steps = make_column_transformer((StandardScaler(), ["c"]), remainder="passthrough")
    for estimator in (
        make_pipeline(steps.set_output(transform="pandas"), lgbm()("binary")),
        CalibratedClassifierCV(lgbm()("binary"), cv=2),
    ):
        estimator.fit(rows, y)
        untyped = rows.astype({"term": object})
        model = audited(estimator, untyped, y)
        np.testing.assert_array_equal(model.predict(untyped)[:, 0], estimator.predict_proba(rows)[:, 1])


def test_only_a_type_tells_two_columns_with_the_same_cells_apart():
    rows, y = two_candidates([2, 1, 0])
    fitted = lgbm()("binary").fit(rows, y)
    with pytest.raises(InputError, match="category type"):
        audited(fitted, rows.astype({"term": int}), y)
    model = audited(fitted, rows, y)
    np.testing.assert_array_equal(
        model.predict(rows.astype({"term": object}))[:, 0], fitted.predict_proba(rows)[:, 1]
    )


@pytest.mark.parametrize(
    "settings", [{"subsample": 0.8}, {"objective": "reg:tweedie", "subsample": 0.7}, {"base_score": 0.5}]
)
def test_a_rate_near_the_mean_exposure_is_no_sign_of_a_margin(request, settings):
    expect_needless_stop(request, lambda version: version < (3, 0) and settings == {"subsample": 0.8})
    years = YEARS * 0.4
    claims = np.random.default_rng(1).poisson(0.35 * years * np.exp(X["a"] / 2))
    make = xgb(**{"objective": "count:poisson"} | settings)
    on_rates = make("regression").fit(X, claims / years, sample_weight=years)
    model = audited(on_rates, X.assign(years=years), claims, {"exposure": "years"})
    np.testing.assert_array_equal(model.predict(X)[:, 0], on_rates.predict(X))
    with_margin = make("regression").fit(X, claims, base_margin=np.log(years))
    with pytest.raises(InputError, match=r"model\.base_margin"):
        audited(with_margin, X.assign(years=years), claims, {"exposure": "years"})


@pytest.mark.parametrize(("values", "code"), [((48 + 10 * X["a"]).round(), 99), (5 * X["a"], -1)])
def test_a_lost_missing_value_that_lies_near_the_others(values, code):
    rows, y = X.assign(a=values.mask(DRAW < 0.2, code)), EVENT.mask(DRAW < 0.2, int(code < 0) ^ (DRAW < 0.02))
    y = y.astype(int)
    lost = xgb(missing=code, n_estimators=20)("binary").fit(rows, 1 - y if code < 0 else y)
    with pytest.raises(InputError, match=rf"add {code} to data\.read\.missing"):
        audited(lost.get_booster(), rows)
    assert audited(xgb(n_estimators=20)("binary").fit(rows, y).get_booster(), rows).task == "binary"


@pytest.mark.parametrize("code", [-1, -999, 99999])
def test_a_real_code_beside_blanks_that_only_training_had(request, code):
    expect_needless_stop(request, lambda version: version > (3, 2) and code < 0)
    rows = X.assign(a=np.exp(3 + X["a"] / 2).mask(DRAW < 0.02, code))
    y = EVENT.mask(DRAW < 0.02, int(code < 0))
    fitted = xgb(n_estimators=20)("binary").fit(rows.assign(a=rows["a"].mask(DRAW > 0.97)), y)
    assert audited(fitted.get_booster(), rows[:600]).task == "binary"


def test_a_booster_fitted_on_shares_names_the_key():
    lightgbm = pytest.importorskip("lightgbm")
    booster = lightgbm.train({"objective": "cross_entropy", "verbose": -1}, lightgbm.Dataset(X, DRAW), 3)
    with pytest.raises(InputError, match=r"model\.task: regression"):
        audited(booster, X, DRAW)
    assert audited(booster, X, DRAW, task="regression").task == "regression"


def test_a_formula_that_transforms_the_target():
    formulas = pytest.importorskip("statsmodels.formula.api")
    price = np.exp(3 + X["a"] / 2 + X["c"] / 9)
    fitted = formulas.ols("np.log(outcome) ~ a + b", X.assign(outcome=price)).fit()
    with pytest.raises(InputError, match=r"predicts np\.log\(outcome\)"):
        audited(fitted, X, price)
    assert audited(fitted, X, np.log(price)).task == "regression"


@pytest.mark.parametrize("given", [{"offset": np.log(YEARS)}, {"exposure": YEARS}])
def test_counts_fitted_with_an_offset_need_the_exposure(given):
    sm = pytest.importorskip("statsmodels.api")
    fitted = sm.GLM(CLAIMS, sm.add_constant(X), sm.families.Poisson(), **given).fit()
    with pytest.raises(InputError, match=r"data\.exposure"):
        audited(fitted, X, CLAIMS)
    np.testing.assert_allclose(with_exposure(fitted).predict(X)[:, 0] * YEARS, fitted.fittedvalues)
    assert audited(fitted, X, CLAIMS / YEARS).task == "regression"
