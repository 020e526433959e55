"""Coefficients, their scales and errors, and variance inflation, against the libraries' own figures."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    MinMaxScaler,
    OneHotEncoder,
    StandardScaler,
)
from specified import AMOUNTS, COLUMNS, RARE, TEST, TRAIN, run_of, section_text, specified

from audit.report.tables import csv_tables
from audit.stats.inflation import variance_inflation

EVERY_ROW = {"report": {"min_group": 1}}


def by_name(found):
    (equation,) = found.equations
    return {each.name: each for each in equation.coefficients}


def pipeline(numbers, train=TRAIN, **encoding):
    levels = OneHotEncoder(handle_unknown="ignore", **encoding)
    steps = ColumnTransformer([("numbers", numbers, AMOUNTS), ("levels", levels, ["region"])])
    return make_pipeline(steps, LogisticRegression()).fit(train[COLUMNS], train.y)


def test_each_coefficient_has_a_readable_name_and_its_scale():
    train, test = (rows.assign(age=rows.age.mask(rows.index % 9 == 0)) for rows in (TRAIN, TEST))
    model = pipeline(make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), train, drop="first")
    results = run_of(model, test, **EVERY_ROW)
    found = by_name(results.specification)
    names = ["Intercept", *AMOUNTS, "age is missing", f"region: {RARE}", "region: north", "region: west"]
    assert list(found) == names
    assert [each.value for each in found.values()] == [*model[-1].intercept_, *model[-1].coef_[0]]
    row = test[COLUMNS].iloc[[10]]
    for name in AMOUNTS:
        moved = row.assign(**{name: row[name] + found[name].unit})
        assert model.decision_function(moved) - model.decision_function(row) == pytest.approx(
            found[name].value
        )
    assert (found["region: west"].scale, found["region: west"].reference) == ("indicator", "east")
    assert f"income Per {train.income.std(ddof=0):.4g} units" in section_text(results)


def test_bins_of_an_amount_are_named_by_the_values_in_them():
    steps = KBinsDiscretizer(3, strategy="uniform", subsample=None)
    model = make_pipeline(steps, Ridge()).fit(TRAIN[["age"]], TRAIN.loss)
    names = list(by_name(specified(model, target="loss", **EVERY_ROW)))
    assert list(steps.bin_edges_[0].round(1)) == [18, 38.3, 58.7, 79]
    assert names == ["Intercept", "age: up to 38", "age: 39 to 58", "age: 59 or more"]


def test_each_class_has_its_own_coefficients():
    rows = TRAIN.assign(band=pd.qcut(TRAIN.loss, 3, ["a", "b", "c"]).astype(str))
    model = LogisticRegression(max_iter=500).fit(rows[AMOUNTS], rows.band)
    results = run_of(model, rows, target="band")
    (equation,) = results.specification.equations
    debts = {each.output: each.value for each in equation.coefficients if each.name == "debt"}
    assert debts == dict(zip("abc", model.coef_[:, 1], strict=True))
    assert "Class c Intercept" in section_text(results)


def test_rare_levels_extremes_and_redacted_features_are_withheld():
    results = run_of(pipeline(MinMaxScaler()), report={"redact": ["age"]})
    found = by_name(results.specification)
    assert RARE not in results.specification.model_dump_json() + csv_tables(results)["coefficients.csv"]
    assert found["region: 1 rare column"].value is None and found["age: 1 masked column"].value is None
    assert (found["income"].scale, found["income"].unit) == ("scaled", None)
    whole = by_name(specified(pipeline(MinMaxScaler()), **EVERY_ROW))
    assert whole["income"].unit == pytest.approx(np.ptp(TRAIN.income))


def test_statsmodels_errors_and_inflation_are_its_own():
    api, formulas = pytest.importorskip("statsmodels.api"), pytest.importorskip("statsmodels.formula.api")
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    formula = "y ~ np.log(income) + debt + age + C(region)"
    fit = formulas.glm(formula, TRAIN, family=api.families.Binomial()).fit(cov_type="HC1")
    found = specified(fit, train=TRAIN, **EVERY_ROW)
    assert found.parts[0].hyperparameters == {
        "formula": formula,
        "family": "Binomial",
        "link": "Logit",
        "cov_type": "HC1",
    }
    ours = by_name(found)
    assert [each.value for each in ours.values()] == list(fit.params)
    assert [each.error for each in ours.values()] == list(fit.bse)
    for name in ("np.log(income)", "debt", "age"):
        theirs = variance_inflation_factor(fit.model.exog, fit.model.exog_names.index(name))
        assert ours[name].inflation == pytest.approx(theirs, rel=1e-6)


def test_a_formula_keeps_rare_levels_and_redacted_edges_to_itself():
    formulas = pytest.importorskip("statsmodels.formula.api")
    fit = formulas.ols(f"loss ~ I(age > 64.25) + debt + C(region, Treatment('{RARE}'))", TRAIN).fit()
    stored = specified(fit, target="loss", report={"redact": ["age"]}).model_dump_json()
    assert "f(age) + debt" in stored and RARE not in stored and "64.25" not in stored


def test_a_penalised_fit_of_arrays_says_that_it_has_no_errors():
    api = pytest.importorskip("statsmodels.api")
    fit = api.OLS(TRAIN.loss, api.add_constant(TRAIN[AMOUNTS])).fit_regularized(
        alpha=0.1, L1_wt=0.5, maxiter=3
    )
    found = specified(fit, target="loss")
    assert [(each.value, each.error) for each in by_name(found).values()] == [(x, None) for x in fit.params]
    assert "no standard errors" in found.equations[0].notes[0]


def test_glums_errors_are_its_own():
    glum = pytest.importorskip("glum")
    model = glum.GeneralizedLinearRegressor(alpha=0, drop_first=True, formula="loss ~ debt + C(region)")
    found = by_name(specified(model.fit(TRAIN, store_covariance_matrix=True), target="loss", **EVERY_ROW))
    table = model.coef_table()
    assert list(found)[:2] == ["Intercept", "debt"] and found["region: west"].reference == "east"
    assert [each.value for each in found.values()] == pytest.approx(list(table.coef))
    assert [each.error for each in found.values()] == pytest.approx(list(table.se))


def test_a_categorys_inflation_is_the_generalised_factor_whichever_level_is_left_out():
    rows = TRAIN.assign(debt=TRAIN.debt + 9 * (TRAIN.region == "west"))
    correlation = np.corrcoef(pd.get_dummies(rows[COLUMNS], drop_first=True).to_numpy(float).T)
    det = np.linalg.det
    expected = (det(correlation[:3, :3]) * det(correlation[3:, 3:]) / det(correlation)) ** (1 / 3)
    for drop in (None, ["west"]):
        found = by_name(specified(pipeline(StandardScaler(), drop=drop), rows))
        assert found["region: north"].inflation == pytest.approx(expected, rel=1e-6) and expected > 1.2


def test_inflation_of_copies_constants_and_weighted_sparse_rows():
    a, b, c = TRAIN[AMOUNTS].to_numpy().T
    alone, ones = [[0], [1], [2], [3], [4]], np.ones(len(a))
    found = variance_inflation(np.c_[a, b, a - b, c, 0.1 * ones], alone, ones)
    reference = np.linalg.inv(np.corrcoef([a, b, c]))[2, 2]
    np.testing.assert_allclose(found, [np.inf, np.inf, np.inf, reference, np.nan])
    times = np.arange(len(a)) % 3
    repeated = np.linalg.inv(np.corrcoef(np.repeat([a, b, c], times, axis=1))).diagonal()
    np.testing.assert_allclose(
        variance_inflation(sparse.csr_array(np.c_[a, b, c]), alone[:3], times), repeated
    )


def test_a_wide_model_is_cut_in_the_report_and_says_why_it_has_no_inflation():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(60, 80))).add_prefix("f")
    model = Ridge().fit(rows, rows.f0)
    results = run_of(model, rows.assign(loss=rows.f0 + 1), target="loss")
    text = section_text(results)
    assert "The first 70 of 81 coefficients" in text and "needs more rows than the 80 columns" in text
    assert len(csv_tables(results)["coefficients.csv"].splitlines()) == 82


def test_the_section_says_that_glum_is_scored_without_its_offset():
    model = pytest.importorskip("glum").GeneralizedLinearRegressor(family="poisson", alpha=0)
    model.fit(TRAIN[AMOUNTS], TRAIN.y, offset=np.full(len(TRAIN), -1.0))
    assert "keeps no offset" in section_text(run_of(model))


def test_the_dummies_of_a_derived_feature_share_one_inflation_factor():
    def crossed(X):
        return X[["debt"]].assign(cell=2 * (X.income > 40) + (X.age > 50))

    encoder = make_column_transformer((OneHotEncoder(), ["cell"]), remainder="passthrough")
    model = make_pipeline(FunctionTransformer(crossed), encoder, LogisticRegression()).fit(
        TRAIN[AMOUNTS], TRAIN.y
    )
    dummies = [each for each in specified(model).equations[0].coefficients if len(each.inputs) == 2]
    assert len(dummies) == 4 and len({each.inflation for each in dummies}) == 1
    assert all(each.grouped and not each.collinear for each in dummies)
