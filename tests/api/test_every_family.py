"""Each model family through the public functions, against references that share no code with them."""

import warnings
from datetime import UTC, datetime
from functools import cache

import numpy as np
import pandas as pd
import pytest
from model_zoo import NAMES, RECIPES, ROUTES, case
from scipy.special import logit
from shapley_reference import interventional_shapley
from sklearn.dummy import DummyRegressor
from sklearn.inspection import permutation_importance
from sklearn.metrics import log_loss, r2_score, roc_auc_score
from zoo import learned_steps
from zoo.additive_models import additive_case
from zoo.combined_models import combined_case, margin, mean

import audit
from audit.config.reader import read_config
from audit.pipeline import compute
from audit.runs.preparing import prepare
from audit.sections.listed import SECTIONS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS, REPEATS = 60, 2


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
    if found.units.startswith("uncalibrated"):
        of = scores if found.units.endswith("probability") else margin
        values = mean(of(fold.estimator, X) for fold in model.calibrated_classifiers_)
    elif found.units == "transformed_target":
        values = model.regressor_.predict(X)
    elif found.units in ("value", "probability") or hasattr(model, "voting"):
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
    expected_kind = {"trees": "interventional", "mixed": "interventional", "linear": "linear"}.get(
        found.route, "enumerated"
    )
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


@cache
def donors(width):
    """(features, repeats, rows): whose value each row gets when scikit-learn shuffles a feature."""
    places, seen = np.repeat(np.arange(ROWS)[:, None], width, axis=1), []

    def note(model, X, y):
        seen.append(X.copy())
        return 0.0

    model = DummyRegressor().fit(places, places[:, 0])
    permutation_importance(model, places, places[:, 0], scoring=note, n_repeats=REPEATS, random_state=7)
    tables = np.reshape(seen[1:], (width, REPEATS, ROWS, width))
    return np.stack([tables[at, ..., at] for at in range(width)])


def with_column(X, feature, values):
    """`X` over and over, with these values for one feature."""
    rows = X.iloc[np.arange(len(values)) % len(X)].reset_index(drop=True)
    return rows.assign(**{feature: pd.Series(values, dtype=X[feature].dtype)})


@pytest.mark.parametrize("name", NAMES)
def test_importance_and_dependence_equal_their_definitions(name):
    """The model is asked about all the changed rows at once, since each call of a pipeline is slow."""
    found = case(name)
    model, X, y = found.estimator, found.X.iloc[:ROWS], found.y[:ROWS]
    metric = {"regression": "r2", "binary": "roc_auc"}.get(found.task, "neg_log_loss")
    if found.task == "multiclass" and found.units == "margin":
        metric = "accuracy"
    measure = {
        "accuracy": lambda given: np.mean(given == y),
        "r2": lambda given: r2_score(y, given),
        "roc_auc": lambda given: roc_auc_score(y == model.classes_[1], given.round(12)),
        "neg_log_loss": lambda given: -log_loss(y, given, labels=model.classes_),
    }[metric]

    picks = zip(X, donors(X.shape[1]), strict=True)
    rows = pd.concat([X, *(with_column(X, feature, X[feature].array[at.ravel()]) for feature, at in picks)])
    given = model.predict(rows) if metric == "accuracy" else scores(model, rows)
    unshuffled, *shuffled = map(measure, np.split(given, len(rows) // ROWS))
    ours = audit.permutation_importance(model, X, y, metric, repeats=REPEATS, seed=7)
    drops = unshuffled - np.reshape(shuffled, (-1, REPEATS))
    np.testing.assert_allclose(ours.repeats, drops, rtol=0, atol=precision(name))

    curves = audit.partial_dependence(model, X, list(X), grid=4)
    rows = pd.concat(
        [with_column(X, key, [x for x in curve.grid for _ in y]) for key, curve in curves.items()]
    )
    by_point = iter(np.split(scores(model, rows), len(rows) // ROWS))
    for curve in curves.values():
        reference = np.stack([next(by_point).T for _ in curve.grid], axis=-1)
        np.testing.assert_allclose(curve.ice, reference, rtol=0, atol=precision(name))
        np.testing.assert_allclose(curve.average, reference.mean(axis=-2), rtol=0, atol=precision(name))


def assert_audit_passes(estimator, data, config, route):
    config = {"importance": {"repeats": 2}, "dependence": {"grid": 3}} | config
    if route == "agnostic":
        config["shap"] = {"max_rows": 3, "background_rows": 5}
    with warnings.catch_warnings(action="error"):
        prepared = prepare(read_config(config), model=estimator, data=data.iloc[:ROWS])
        results = compute(prepared, datetime(2027, 1, 1, tzinfo=UTC))
    statuses = {check.code: check.status for check in results.checks}
    structure = "not_applicable" if route in ("agnostic", "library") else "pass"
    assert (results.status, results.model.route) == ("pass", route)
    assert statuses["additivity.shap"] == "pass"
    assert statuses["additivity.lorax"] == statuses["model.fidelity"] == structure
    assert (results.examples[0].lorax is not None) == (structure == "pass")
    assert list(results.examples[0].shap.contributions) == results.model.players
    return results


def kinds(name):
    """All that the sections can tell of a case, which they see only through its `Model`."""
    family, task = name.split("-")
    recipe = RECIPES[family]
    return (recipe.route, task, recipe.units), (recipe.route, recipe.form)


# One case of each kind gets every section. The others' importance and dependence are tested above.
IN_FULL = set({kind: name for name in NAMES for kind in kinds(name)}.values())
OPTIONAL = [
    each.name for each in SECTIONS if not each.required and each.name not in ("performance", "examples")
]


@pytest.mark.parametrize("name", NAMES)
def test_an_audit_takes_the_expected_route_and_passes_its_checks(name):
    found = case(name)
    config = {
        "data": {"target": "y"},
        "model": {"positive_class": found.estimator.classes_[0]} if found.task == "binary" else {},
        "examples": {"errors": 1},
        "skip": [] if name in IN_FULL else OPTIONAL,
    }
    results = assert_audit_passes(found.estimator, found.X.assign(y=found.y), config, ROUTES[name])
    assert results.model.units == found.units


@pytest.mark.parametrize("name", ["calibrated_vote", "stacked_classes", "bagged_after_steps", "fold_average"])
def test_an_audit_of_a_model_with_members_passes_its_checks(name):
    found = combined_case(name)
    config = {"model": {"task": found.task} if found.task else {}}
    results = assert_audit_passes(found.estimator, found.X, config, found.route)
    assert results.model.units == found.units


@pytest.mark.parametrize("name", ["function", "binned"])
def test_an_audit_of_a_model_with_derived_features_passes_its_checks(name):
    _, X, route, derived = learned_steps.CASES[name]
    results = assert_audit_passes(learned_steps.fitted(name), X, {}, route)
    assert sorted(results.model.players) == sorted([*X, *derived])


@pytest.mark.parametrize("name", ["ols_products", "scorecard_continuous"])
def test_an_audit_of_an_additive_model_passes_its_checks(name):
    found = additive_case(name)
    results = assert_audit_passes(found.estimator, found.X, {}, found.route)
    assert results.model.players == [*found.X, *found.derived]
