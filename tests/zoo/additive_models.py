"""Small fitted scorecards, GLMs and EBMs. `additive_case(name)` fits one, once, or skips the test."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest
from model_zoo import table, target
from scipy.special import logit, ndtri
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

GAPPY, SCORE = table()
GAPPY = GAPPY.rename(columns={"debt ratio": "debt"})
FULL = GAPPY.fillna({"income": 0.0, "region": "north"})
NUMBERS = FULL[["income", "age", "debt"]]
TWO, THREE = target(SCORE, "binary"), target(SCORE, "multiclass")
EXPOSURE = np.random.default_rng(1).uniform(0.2, 1, len(FULL))
CLAIMS = np.random.default_rng(2).poisson(SCORE * EXPOSURE)
TRAINING = FULL.assign(amount=SCORE, bad=TWO, kind=THREE, claims=CLAIMS)
# A special code, and a column that a scorecard doesn't select.
CODED = GAPPY.assign(age=GAPPY["age"].mask(GAPPY.index % 9 == 0, -9), noise=np.arange(len(GAPPY)) % 2)
# A level and a blank that training didn't have.
STRANGE = GAPPY.assign(
    region=GAPPY["region"].mask(GAPPY.index % 4 == 1, "abroad"), debt=GAPPY["debt"].mask(GAPPY.index % 5 == 2)
)
POINTS = {
    "scaling_method": "pdo_odds",
    "scaling_method_params": {"pdo": 20, "odds": 50, "scorecard_points": 600},
}
RANGE = {"scaling_method": "min_max", "scaling_method_params": {"min": 300, "max": 850}}


class AdditiveCase(NamedTuple):
    estimator: Any
    X: pd.DataFrame  # its features, in order
    route: str
    units: str
    output: Callable[[pd.DataFrame], Any]  # worked out from its library's own predictions
    derived: tuple[str, ...] = ()


def binning(X, **settings):
    return pytest.importorskip("optbinning").BinningProcess(
        list(X), max_n_prebins=6, categorical_variables=["grade"], special_codes=[-9], **settings
    )


def scorecard(fitting=None, **settings):
    process = binning(CODED, selection_criteria={"iv": {"min": 0.03}})
    card = pytest.importorskip("optbinning").Scorecard(process, LogisticRegression(), **settings)
    card.fit(CODED, TWO, **(fitting or {}))
    rows = CODED.assign(region=STRANGE["region"])
    return AdditiveCase(card, rows, "additive", "log_odds", lambda X: logit(card.predict_proba(X)[:, 1]))


def continuous_scorecard():
    card = pytest.importorskip("optbinning").Scorecard(binning(GAPPY), LinearRegression(), **RANGE)
    return AdditiveCase(card.fit(GAPPY, SCORE), GAPPY, "additive", "value", card.predict)


def evidence_pipeline(X, *steps):
    pipeline = make_pipeline(*steps, LogisticRegression(max_iter=500)).fit(X, TWO)
    return AdditiveCase(pipeline, X, "linear", "log_odds", pipeline.decision_function)


def category_encoders():
    return evidence_pipeline(
        FULL, pytest.importorskip("category_encoders").WOEEncoder(cols=["region", "grade"])
    )


def feature_engine():
    bins = pytest.importorskip("feature_engine.discretisation").EqualFrequencyDiscretiser
    evidence = pytest.importorskip("feature_engine.encoding").WoEEncoder
    return evidence_pipeline(FULL, bins(["age"], q=3, return_object=True), evidence())


def after_steps(zoo):
    """The same kind of estimator, which picks its columns by name, after a step that reorders them."""
    pipeline = make_pipeline(FunctionTransformer(backwards), clone(zoo.estimator)).fit(zoo.X, SCORE)
    return zoo._replace(estimator=pipeline, output=pipeline.predict)


def backwards(X):
    return X[X.columns[::-1]]


def statsmodels():
    return pytest.importorskip("statsmodels.api")


def on_formula(kind, formula, units, link=lambda p: p, derived=(), fit=lambda model: model.fit(), **settings):
    fitted = fit(getattr(statsmodels(), kind).from_formula(formula, TRAINING, **settings))
    names = sorted((name for name in FULL if name in formula), key=formula.index)
    return AdditiveCase(fitted, FULL[names], "linear", units, lambda X: link(fitted.predict(X)), derived)


def on_columns(kind, y, units, link=lambda p: p, constant=True, fit=lambda model: model.fit(), **settings):
    def design(X):
        return X.assign(const=1.0) if constant else X

    fitted = fit(getattr(statsmodels(), kind)(y, design(NUMBERS), **settings))
    return AdditiveCase(fitted, NUMBERS, "linear", units, lambda X: link(fitted.predict(design(X))))


def distribution(name, link=None):
    families = statsmodels().families
    return getattr(families, name)(*([getattr(families.links, link)()] if link else []))


def without_data(model):
    fitted = model.fit()
    fitted.remove_data()
    return fitted


def cloglog(p):
    return np.log(-np.log1p(-p))


def against_first(probabilities):
    return np.log(np.asarray(probabilities) / np.asarray(probabilities)[:, :1])


def glum(
    X,
    y,
    units,
    to_output=lambda p: p,
    derived=(),
    kind="GeneralizedLinearRegressor",
    fitting=None,
    **settings,
):
    fitted = getattr(pytest.importorskip("glum"), kind)(**settings).fit(X, y, **(fitting or {}))
    return AdditiveCase(fitted, X, "linear", units, lambda X: to_output(fitted.predict(X)), derived)


def with_categories(X):
    return X.astype({"region": "category", "grade": "category"})


def ebm(y, units, kind="Classifier", **settings):
    make = getattr(pytest.importorskip("interpret.glassbox"), f"ExplainableBoosting{kind}")
    quick = {
        "max_bins": 12,
        "max_interaction_bins": 6,
        "max_rounds": 15,
        "learning_rate": 0.2,
        "smoothing_rounds": 0,
    }
    types = ["continuous", "nominal", "continuous", "nominal", "continuous"]
    fitted = make(
        feature_types=types, outer_bags=1, n_jobs=1, interaction_smoothing_rounds=0, **quick, **settings
    )
    fitted.fit(GAPPY, y)
    link = np.log if units == "log" else np.asarray
    output = getattr(fitted, "decision_function", lambda X: link(fitted.predict(X)))
    return AdditiveCase(fitted, STRANGE, "additive", units, output)


_EMPIRICAL = {"metric_special": "empirical", "metric_missing": "empirical"}
_CURVES = "income + C(region) + np.log(age) + C(grade) + bs(debt, df=4) + I(income ** 2)"
_MAKERS: dict[str, Callable[[], AdditiveCase]] = {
    "scorecard": lambda: scorecard(_EMPIRICAL, **POINTS),
    "scorecard_rounded": lambda: scorecard(rounding=True, intercept_based=True, **POINTS),
    "scorecard_reversed": lambda: scorecard(_EMPIRICAL, reverse_scorecard=True, rounding=True, **RANGE),
    "scorecard_unscaled": scorecard,
    "scorecard_continuous": continuous_scorecard,
    "scorecard_after_steps": lambda: after_steps(additive_case("scorecard_continuous")),
    "evidence_binning_process": lambda: evidence_pipeline(CODED, binning(CODED)),
    "evidence_category_encoders": category_encoders,
    "evidence_feature_engine": feature_engine,
    "ols_formula": lambda: on_formula("OLS", f"amount ~ {_CURVES}", "value"),
    "ols_products": lambda: on_formula(
        "OLS",
        "amount ~ C(region) * income + I(debt / age)",
        "value",
        derived=("C(region):income", "I(debt / age)"),
    ),
    "wls_no_constant": lambda: on_columns("WLS", SCORE, "value", constant=False, weights=EXPOSURE),
    "ols_lasso": lambda: on_columns(
        "OLS", SCORE, "value", fit=lambda model: model.fit_regularized(alpha=0.02)
    ),
    "logit_formula": lambda: on_formula("Logit", "bad ~ 0 + region + income", "log_odds", logit),
    "logit_lasso": lambda: on_columns(
        "Logit", TWO, "log_odds", logit, fit=lambda model: model.fit_regularized(alpha=1)
    ),
    "logit_without_data": lambda: on_formula(
        "Logit", "bad ~ region + income", "log_odds", logit, fit=without_data
    ),
    "probit": lambda: on_columns("Probit", TWO, "probit", ndtri),
    "multinomial": lambda: on_formula("MNLogit", "kind ~ region + income", "log_odds", against_first),
    "poisson_exposure": lambda: on_columns("Poisson", CLAIMS, "log", np.log, exposure=EXPOSURE),
    "negative_binomial": lambda: on_columns("NegativeBinomial", CLAIMS**2, "log", np.log),
    "glm_offset": lambda: on_formula(
        "GLM", "claims ~ region + age", "log", np.log, family=distribution("Poisson"), offset=np.log(EXPOSURE)
    ),
    "glm_cloglog": lambda: on_columns(
        "GLM", TWO, "cloglog", cloglog, family=distribution("Binomial", "CLogLog")
    ),
    "glm_reciprocal": lambda: on_columns(
        "GLM", SCORE + 2, "link", lambda p: -1 / p, family=distribution("Gamma")
    ),
    "glm_elastic_net": lambda: on_columns(
        "GLM",
        CLAIMS,
        "log",
        np.log,
        fit=lambda model: model.fit_regularized(alpha=0.01),
        family=distribution("Poisson"),
    ),
    "glum_numbers": lambda: glum(NUMBERS, SCORE, "value", alpha=0.01),
    "glum_categories": lambda: glum(
        with_categories(FULL),
        CLAIMS,
        "log",
        np.log,
        fitting={"offset": np.log(EXPOSURE)},
        family="poisson",
        drop_first=True,
    ),
    "glum_blank_level": lambda: glum(
        with_categories(FULL.assign(region=GAPPY["region"])),
        TWO,
        "log_odds",
        logit,
        family="binomial",
        alpha=0.01,
        cat_missing_method="convert",
    ),
    "glum_cloglog": lambda: glum(
        NUMBERS, TWO, "cloglog", cloglog, family="binomial", link="cloglog", alpha=0.01
    ),
    "glum_cv": lambda: glum(
        with_categories(FULL),
        SCORE,
        "log",
        np.log,
        kind="GeneralizedLinearRegressorCV",
        family="tweedie (1.5)",
        alphas=[0.1, 0.01],
        cv=2,
    ),
    "glum_formula": lambda: glum(FULL, SCORE, "log", np.log, formula=_CURVES, family="gamma", alpha=0.01),
    "glum_products": lambda: glum(
        FULL[["income", "region", "age"]],
        SCORE,
        "value",
        derived=("region:age",),
        formula="income + region:age",
        alpha=0.01,
    ),
    "glum_after_steps_products": lambda: after_steps(additive_case("glum_products")),
    "ebm_regression": lambda: ebm(SCORE, "value", "Regressor", interactions=[(0, 3), (1, 4)]),
    "ebm_poisson": lambda: ebm(CLAIMS, "log", "Regressor", interactions=0, objective="poisson_deviance"),
    "ebm_binary": lambda: ebm(TWO, "log_odds", interactions=[(0, 3), (0, 1, 2)]),
    "ebm_multiclass": lambda: ebm(THREE, "log_odds", interactions=[(3, 0)]),
}
ADDITIVE_NAMES = list(_MAKERS)


@cache
def additive_case(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _MAKERS[name]()
