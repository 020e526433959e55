"""Audits whose SHAP values are estimates, or are of the prediction."""

import joblib
import numpy as np
import pandas as pd
import pytest
from command_line import call, make_project
from shapley_reference import interventional_shapley
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from small_audits import FEATURES, audited, check, fitted, population

import audit
from audit.sections.examples import sentences

WIDE = [f"f{at}" for at in range(9)]


def with_product(rows):
    return rows.assign(ab=rows.a * rows.b)


@pytest.fixture(scope="module")
def engineered():
    booster = GradientBoostingClassifier(n_estimators=8, random_state=0)
    return fitted(make_pipeline(FunctionTransformer(with_product), booster), population(0, 300))


def test_values_of_the_prediction_are_its_shapley_values_on_the_inputs(engineered):
    X = population(1, 30)[FEATURES]
    found = audit.explain(engineered, X[:2], background=X[10:], of="prediction", pred_class=0)
    expected = [
        interventional_shapley(lambda rows: engineered.predict_proba(rows)[:, 0], X.iloc[[at]], X[10:])
        for at in range(2)
    ]
    assert (list(found.values), found.units, found.error) == (FEATURES, "probability", None)
    np.testing.assert_allclose(found.values, expected, atol=1e-12)
    np.testing.assert_allclose(found.output, engineered.predict_proba(X[:2])[:, 0], atol=1e-12)


def test_lorax_stays_in_its_own_units_beside_them(engineered):
    shap = {"of": "prediction", "max_rows": 5, "background_rows": 10}
    results = audited(
        engineered, population(1, 200), shap=shap, model={"adverse": "high"}, reasons={"max_rows": 5}
    )
    example = results.examples[0]
    assert (results.status, results.model.units, results.shap_units) == ("pass", "log_odds", "probability")
    assert (list(example.shap.contributions), list(example.lorax.contributions)) == (
        FEATURES,
        [*FEATURES, "ab"],
    )
    assert example.shap.base + sum(example.shap.contributions.values()) == pytest.approx(example.prediction)
    assert example.reasons[0].contribution == max(example.shap.contributions.values())
    assert "= prediction" in sentences.sum_line(results, example, example.shap)
    assert "in log-odds" in sentences.sum_line(results, example, example.lorax)
    assert check(results, "explanations.disagree").status == "not_applicable"


def test_a_derived_feature_of_a_redacted_one_stays_hidden_though_shap_lacks_it(engineered):
    shap = {"of": "prediction", "max_rows": 5, "background_rows": 10}
    example = audited(engineered, population(1, 200), shap=shap, report={"redact": ["a"]}).examples[0]
    assert not {"a", "ab"} & {*example.lorax.contributions, *example.shap.contributions}
    assert example.distribution["ab"].redacted


@pytest.fixture(scope="module")
def twins():
    """f0 and f1 are worth the same in every row, so no estimate can order them."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 9)), columns=WIDE)
    X["f1"] = X.f0
    model = LogisticRegression().fit(X, X.f0 > 0)
    model.coef_[0] = [1.5, 1.5, *[0.3] * 7]
    return model, X


def estimated(twins, **settings):
    shap, top = {"of": "prediction", "max_rows": 4}, {"max_rows": 4}
    return audited(*twins, target=None, shap=shap, model={"adverse": "high"}, reasons=top, **settings)


def test_reasons_that_cant_be_told_apart_are_marked(twins):
    results = estimated(twins)
    example = results.examples[0]
    first, second = example.reasons[:2]
    assert (first.close_to, second.close_to) == ([second.factor], [first.factor])
    assert first.error == pytest.approx(example.shap.errors[first.factor]) and first.error > 0
    assert "†" in sentences.reason_notes(results, example) and results.reasons.uncertain_rows


def test_errors_give_nothing_away_of_a_redacted_feature(twins):
    for example in estimated(twins, report={"redact": ["f8", "f0"]}).examples:
        hidden = {name for name, place in example.distribution.items() if place.redacted}
        named = {*example.shap.errors, *(name for reason in example.reasons for name in reason.close_to)}
        assert hidden >= {"f0", "f8"} and named and not named & hidden


def test_the_explain_file_has_the_errors(twins, tmp_path):
    config = make_project(
        tmp_path,
        features=WIDE,
        model={"path": "model.joblib", "allow_pickle": True, "adverse": "high"},
        data={"path": "test.csv"},
        shap={"of": "prediction"},
        reasons={},
    )
    model, X = twins[0], twins[1][:60]
    joblib.dump(model, tmp_path / "model.joblib")
    X.to_csv(tmp_path / "test.csv", index=False)
    assert call("explain", config, "--out", tmp_path / "rows.parquet").status == 0
    table, found = (
        pd.read_parquet(tmp_path / "rows.parquet"),
        audit.explain(model, X[:3], "shap", X, of="prediction"),
    )
    np.testing.assert_allclose(table.filter(like="shap_error:")[:3], found.error, atol=1e-12)
    np.testing.assert_allclose(
        table.shap_base + table.filter(like="shap:").sum(axis=1), table.prediction, atol=1e-12
    )
    np.testing.assert_allclose(
        table.lorax_base + table.filter(like="lorax:").sum(axis=1), table.output, atol=1e-12
    )
    assert table.reason_1_uncertain.any() and (table.reason_1_error.dropna() > 0).all()
