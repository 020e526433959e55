"""Libraries that keep their names and their kind in places of their own."""

import joblib
import numpy as np
import pytest
from model_zoo import audited, table, target

from audit.errors import InputError
from audit.models.adapting import adapt

X, SCORE = table()
X = X.fillna({"income": 0.0, "region": "north"})
TWO, THREE = target(SCORE, "binary"), target(SCORE, "multiclass")
NUMBERS = X[["income", "age"]]
BACKWARDS = X[X.columns[::-1]]


@pytest.fixture
def sm():
    return pytest.importorskip("statsmodels.api")


def assert_scores(model, expected):
    found = model.predict(X[model.names])
    np.testing.assert_allclose(found, np.reshape(np.asarray(expected), (len(X), -1)), rtol=0, atol=1e-12)


def test_a_formula_names_its_variables_and_levels(sm, tmp_path):
    formula = "y ~ income + np.log(age) + C(grade) + C(region, Treatment('west')) + Q('debt ratio')"
    fitted = sm.Logit.from_formula(formula, X.assign(y=TWO, west=0, log=0)).fit(disp=0)
    joblib.dump(fitted, tmp_path / "model.joblib")
    model = audited(tmp_path / "model.joblib", BACKWARDS, TWO, allow_pickle=True)
    assert (model.task, model.names) == ("binary", ["income", "age", "grade", "region", "debt ratio"])
    assert [len(feature.levels) for feature in model.features] == [0, 0, 3, 4, 0]
    assert_scores(model, fitted.predict(X))


@pytest.mark.parametrize("prepend", [True, False])
def test_the_constant_is_no_feature(sm, prepend):
    design = sm.add_constant(NUMBERS, prepend=prepend)
    fitted = sm.GLM(TWO, design, family=sm.families.Binomial()).fit()
    model = audited(fitted, BACKWARDS, TWO)
    assert (model.task, model.names) == ("binary", list(NUMBERS))
    assert_scores(model, fitted.predict(design))


def test_results_fitted_on_an_array_have_no_names(sm):
    fitted = sm.OLS(SCORE, sm.add_constant(NUMBERS.to_numpy())).fit()
    assert not adapt(fitted).named
    assert_scores(adapt(fitted, list(NUMBERS)), fitted.fittedvalues)


def test_results_saved_without_their_data(sm):
    fitted = sm.Logit(TWO, sm.add_constant(NUMBERS)).fit(disp=0)
    expected = fitted.predict()
    fitted.remove_data()
    model = adapt(fitted, list(NUMBERS))
    assert model.task == "binary"
    assert_scores(model, expected)


@pytest.mark.parametrize(
    ("y", "classes"), [(TWO == 1, ("True", "False")), (np.array(["paid", "bad"])[TWO], ("paid", "bad"))]
)
def test_a_formula_fits_the_first_level_of_its_outcome(sm, y, classes):
    fitted = sm.GLM.from_formula("y ~ income", X.assign(y=y), family=sm.families.Binomial()).fit()
    model = adapt(fitted)
    assert model.classes == classes
    assert model.predict(X[["income"]]).mean() == pytest.approx((y.astype(str) == classes[1]).mean())


def test_other_kinds_of_results(sm):
    rows = X.assign(y=SCORE, share=SCORE / SCORE.max(), kind=THREE + 1)
    several = sm.MNLogit.from_formula("kind ~ income", rows).fit(disp=0)
    assert adapt(several).classes == ("1", "2", "3")
    assert_scores(adapt(several), several.predict(X))
    shares = sm.GLM.from_formula("share ~ income", rows, family=sm.families.Binomial()).fit()
    assert audited(shares, X, rows["share"]).task == "regression"
    assert adapt(sm.QuantReg.from_formula("y ~ income", rows).fit(0.8)).quantile == 0.8
    hazards = sm.PHReg(SCORE, NUMBERS).fit()
    assert adapt(hazards).predicts == "survival"
    assert_scores(adapt(hazards), NUMBERS @ hazards.params)
    with pytest.raises(InputError, match="hasn't been fitted"):
        adapt(sm.OLS(SCORE, NUMBERS))


@pytest.mark.parametrize("formula", [None, "income + region"])
@pytest.mark.parametrize(
    ("kind", "method"), [("CoxPHFitter", "predict_partial_hazard"), ("WeibullAFTFitter", "predict_median")]
)
def test_lifelines(kind, method, formula):
    rows = (X if formula else NUMBERS).assign(time=SCORE)
    fitter = getattr(pytest.importorskip("lifelines"), kind)().fit(rows, "time", formula=formula)
    model = audited(fitter, BACKWARDS, TWO)
    assert model.predicts == "survival"
    assert_scores(model, getattr(fitter, method)(X))


def test_scikit_survival():
    cox = pytest.importorskip("sksurv.linear_model").CoxPHSurvivalAnalysis()
    model = audited(cox.fit(NUMBERS, np.rec.fromarrays([TWO == 1, SCORE])), BACKWARDS, TWO)
    assert model.predicts == "survival"
    assert_scores(model, cox.predict(NUMBERS))
