"""Each model family through the public functions, against references that share no code with them."""

import warnings
from datetime import UTC, datetime

import numpy as np
import pytest
from model_zoo import NAMES, ROUTES, case
from scipy.special import logit
from shapley_reference import interventional_shapley
from sklearn.inspection import permutation_importance
from sklearn.metrics import log_loss, r2_score, roc_auc_score

import audit
from audit.config.reader import read_config
from audit.pipeline import compute
from audit.runs.preparing import prepare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = 60


def precision(name):
    return 2e-5 if "xgboost" in name else 1e-9  # XGBoost predicts in float32


def scores(model, X):
    """(rows,) or, for multiclass, (rows, classes)."""
    if hasattr(model, "predict_proba"):
        found = model.predict_proba(X)
        return np.asarray(found[:, 1] if found.shape[1] == 2 else found, float)
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    predicted = np.ravel(model.predict(X))
    return (predicted == model.classes_[1]) * 2.0 - 1 if hasattr(model, "voting") else predicted.astype(float)


def raw_output(name, X, position):
    """The output that contributions add up to, from the estimator's public methods."""
    found = case(name)
    model = found.estimator
    if found.units in ("value", "probability") or hasattr(model, "voting"):
        values = scores(model, X)
    elif found.units == "log":
        values = np.log(scores(model, X))
    elif found.units == "log_odds" and (found.task == "binary" or "_ova" in name):
        values = logit(scores(model, X))
    elif hasattr(model, "decision_function") and "lightgbm" not in name:
        values = model.decision_function(X)
    else:
        final, encoded = (model[-1], model[:-1].transform(X)) if hasattr(model, "steps") else (model, X)
        library = type(final).__module__.split(".")[0]
        options = {
            "xgboost": {"output_margin": True},
            "lightgbm": {"raw_score": True},
            "catboost": {"prediction_type": "RawFormulaVal"},
        }[library]
        values = final.predict(encoded, **options)
        if getattr(final, "boosting_type", None) == "rf":
            values = values / final.n_estimators
    return values[:, position] if values.ndim == 2 else values


@pytest.mark.parametrize("name", NAMES)
def test_interventional_shap_equals_enumeration_through_the_models_own_predict(name):
    found = case(name)
    rows = found.X.iloc[[0, int(np.argmax(found.X.isna().any(axis=1))) or 1]]
    background = found.X.iloc[100:108]
    explanation = audit.explain(found.estimator, rows, background=background)
    expected_kind = {"trees": "interventional", "linear": "linear"}.get(found.route, "enumerated")
    assert (explanation.kind, explanation.units) == (expected_kind, found.units)
    for at in range(len(rows)):
        position = None
        if found.task == "multiclass":
            position = [str(c).removesuffix(".0") for c in found.estimator.classes_].index(
                explanation.classes.iloc[at]
            )
        reference = interventional_shapley(
            lambda X, p=position: raw_output(name, X, p), rows.iloc[[at]], background
        )
        np.testing.assert_allclose(explanation.values.iloc[at], reference, rtol=0, atol=precision(name))


@pytest.mark.parametrize("name", NAMES)
def test_importance_and_dependence_equal_their_definitions(name):
    found = case(name)
    model, X, y = found.estimator, found.X.iloc[:ROWS], found.y[:ROWS]
    metric = {"regression": "r2", "binary": "roc_auc"}.get(found.task, "neg_log_loss")
    if found.task == "multiclass" and found.units == "margin":
        metric = "accuracy"

    def scorer(model, X, y):
        if metric == "accuracy":
            return np.mean(model.predict(X) == y)
        given = scores(model, X)
        if metric == "r2":
            return r2_score(y, given)
        if metric == "roc_auc":
            return roc_auc_score(y == model.classes_[1], given.round(12))
        return -log_loss(y, given, labels=model.classes_)

    ours = audit.permutation_importance(model, X, y, metric, repeats=2, seed=7)
    if name != "own_class-binary":  # scikit-learn takes only its own kind of estimator
        theirs = permutation_importance(model, X, y, scoring=scorer, n_repeats=2, random_state=7)
        np.testing.assert_allclose(ours.repeats, theirs.importances, rtol=0, atol=precision(name))

    for feature, curve in audit.partial_dependence(model, X, list(X), grid=4).items():
        for at, point in enumerate(curve.grid):
            changed = X.assign(**{feature: point}).astype({feature: X[feature].dtype})
            reference = scores(model, changed).T
            np.testing.assert_allclose(curve.ice[..., at], reference, rtol=0, atol=precision(name))
            np.testing.assert_allclose(
                curve.average[..., at], reference.mean(axis=-1), rtol=0, atol=precision(name)
            )


@pytest.mark.parametrize("name", NAMES)
def test_an_audit_takes_the_expected_route_and_passes_its_checks(name):
    found = case(name)
    config = {
        "data": {"target": "y"},
        "model": {"positive_class": found.estimator.classes_[0]} if found.task == "binary" else {},
        "importance": {"repeats": 2},
        "dependence": {"grid": 3},
        "examples": {"errors": 1},
        "shap": {"max_rows": 3, "background_rows": 5} if found.route == "agnostic" else {},
    }
    with warnings.catch_warnings(action="error"):
        prepared = prepare(
            read_config(config), model=found.estimator, data=found.X.assign(y=found.y).iloc[:ROWS]
        )
        results = compute(prepared, datetime(2027, 1, 1, tzinfo=UTC))
    statuses = {check.code: check.status for check in results.checks}
    structure = "pass" if found.route in ("trees", "linear") else "not_applicable"
    assert (results.status, results.model.route, results.model.units) == ("pass", ROUTES[name], found.units)
    assert statuses["additivity.shap"] == "pass"
    assert statuses["additivity.lorax"] == statuses["model.fidelity"] == structure
    assert (results.examples[0].lorax is not None) == (structure == "pass")
