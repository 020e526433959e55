"""Each integrity check fails when a value is corrupted, and the run with it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from command_line import HTML_ONLY, call, make_project, stored
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor
from small_audits import FEATURES, audited, check, fitted, population

import audit
from audit.api import arguments
from audit.explainers import shapley
from audit.models.adapting import adapt
from audit.models.routes import trees
from audit.trees import paths

FOREST = fitted(RandomForestClassifier(5, max_depth=4, random_state=0), population(0))
BOOSTER = fitted(GradientBoostingClassifier(n_estimators=5, random_state=0), population(0))
ROWS = population(1, 300)


def corrupt(monkeypatch, module, name, change):
    original = getattr(module, name)

    def corrupted(*arguments):
        values = original(*arguments)
        change(values)
        return values

    monkeypatch.setattr(module, name, corrupted)


def nudge(by):
    def change(values):
        values[len(values) // 2, 0] += by

    return change


def failing(results):
    return [each.code for each in results.checks if each.fails_run]


@pytest.mark.parametrize("by", [1e-7, np.nan])
@pytest.mark.parametrize(
    ("module", "name", "code"),
    [(paths, "lorax", "additivity.lorax"), (trees, "path_dependent", "additivity.shap")],
)
def test_one_wrong_value_in_a_row_that_is_no_example_fails_additivity(monkeypatch, module, name, code, by):
    assert audited(FOREST, ROWS).status == "pass"
    corrupt(monkeypatch, module, name, nudge(by))
    results = audited(FOREST, ROWS, examples={"ids": [0]})
    assert (results.status, failing(results)) == ("fail", [code])
    assert results.examples[0].lorax.residual == pytest.approx(0, abs=1e-12)


def test_wrong_values_behind_reasons_fail_their_own_check(monkeypatch):
    corrupt(monkeypatch, trees, "interventional", nudge(1e-7))
    assert failing(audited(FOREST, ROWS, model={"adverse": "high"}, reasons={})) == ["additivity.reasons"]


def test_credit_to_the_wrong_feature_adds_up_but_fails_the_cross_check(monkeypatch):
    def swap(values):
        values[:, [0, 1]] = values[:, [1, 0]]

    corrupt(monkeypatch, trees, "path_dependent", swap)
    assert failing(audited(FOREST, ROWS)) == ["shap.cross_check"]


def misread(monkeypatch, change):
    monkeypatch.setattr(
        "audit.models.files.loading.adapt", lambda *given, **named: change(adapt(*given, **named))
    )


def wrong_threshold(model):
    model.route.ensemble.nodes["threshold"][0] += 0.5
    return model


@pytest.mark.parametrize("change", [wrong_threshold, lambda model: replace(model, inverse_link=np.tanh)])
def test_a_misread_model_warns_and_is_explained_through_its_own_predictions(monkeypatch, change):
    misread(monkeypatch, change)
    results = audited(BOOSTER, ROWS, shap={"max_rows": 2, "background_rows": 5})
    assert (results.status, results.model.route, results.model.units) == ("pass", "agnostic", "probability")
    assert check(results, "model.fidelity").status == "warn"
    assert check(results, "additivity.lorax").status == "not_applicable"
    example = results.examples[0]
    own = BOOSTER.predict_proba(ROWS[FEATURES].iloc[[int(example.id)]])[0, 1]
    assert example.shap.base + sum(example.shap.contributions.values()) == pytest.approx(own, abs=1e-12)


def test_the_python_function_notices_a_misreading_that_touches_one_row(monkeypatch):
    X = pd.DataFrame({"a": np.arange(3000.0)})
    stump, adapt = DecisionTreeRegressor().fit(X, X["a"] > 1500), arguments.adapt
    monkeypatch.setattr(arguments, "adapt", lambda model, **named: wrong_threshold(adapt(model, **named)))
    monkeypatch.setattr(
        shapley.Enumerator, "__call__", lambda _, rows, k: (stump.predict(rows)[:, None], 0.0)
    )
    with pytest.warns(UserWarning, match="doesn't reproduce"):
        found = audit.explain(stump, X.iloc[np.r_[2999, 0:2999]])
    assert found.kind == "enumerated"


def test_explain_starts_again_when_the_model_was_misread(monkeypatch, tmp_path):
    config = make_project(tmp_path, shap={"background_rows": 2})
    pd.read_csv(tmp_path / "test.csv")[:40].to_csv(tmp_path / "test.csv", index=False)
    misread(monkeypatch, wrong_threshold)
    ended = call("explain", config, "--out", tmp_path / "rows.parquet")
    table = pd.read_parquet(tmp_path / "rows.parquet")
    assert (ended.status, len(table), "lorax_base" in table) == (0, 40, False)
    assert "model.fidelity" in ended.out


def test_a_failure_is_exit_status_1_and_heads_the_report(monkeypatch, tmp_path):
    corrupt(monkeypatch, paths, "lorax", nudge(1e-6))
    config = make_project(tmp_path, report=HTML_ONLY)
    assert call("run", config, "--out", tmp_path / "run").status == 1
    assert stored(tmp_path / "run")["status"] == "fail"
    page = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert page.index("The Lorax contributions don") < page.index("Contents")
    assert call("explain", config, "--out", tmp_path / "rows.csv").status == 1


def test_the_python_functions_refuse_to_return_numbers_that_do_not_add_up(monkeypatch):
    corrupt(monkeypatch, paths, "lorax", nudge(1e-6))
    with pytest.raises(ArithmeticError, match="add up"):
        audit.explain(FOREST, ROWS, "lorax")


@pytest.mark.parametrize(
    ("save", "status"),
    [
        (lambda p: p, "pass"),
        (lambda p: p.round(4), "pass"),
        (lambda p: p.astype("float32"), "pass"),
        (lambda p: [float(f"{x:.4g}") for x in p], "pass"),
        (lambda p: np.where(np.arange(len(p)) % 2, p, np.nan), "pass"),
        (lambda p: p.round(), "fail"),
        (lambda p: 1 - p, "fail"),
        (lambda p: (p + 0.0003).round(4), "fail"),
        (lambda p: p + 1e-5 * (np.arange(len(p)) == 7), "fail"),
    ],
)
def test_stored_scores_must_match_to_the_digits_that_they_have(save, status):
    rows = ROWS.assign(production=save(BOOSTER.predict_proba(ROWS[FEATURES])[:, 1]))
    results = audited(BOOSTER, rows, data={"score": "production"})
    assert check(results, "model.score_match").status == results.status == status


@pytest.mark.parametrize(("stored", "status"), [(0, "fail"), (3, "fail"), (60, "warn"), (299, "pass")])
def test_blank_stored_scores_prove_nothing(stored, status):
    own = BOOSTER.predict_proba(ROWS[FEATURES])[:, 1]
    rows = ROWS.assign(production=np.where(ROWS.index < stored, own, np.nan))
    found = check(audited(BOOSTER, rows, data={"score": "production"}), "model.score_match")
    assert (found.status, found.fails_run, "blank" in found.message) == (status, status == "fail", True)


@pytest.mark.parametrize(
    ("save", "status"),
    [
        (lambda p: p, "pass"),
        (lambda p: [float(f"{x:.5g}") for x in p], "pass"),
        (lambda p: p[::-1], "fail"),
        (lambda p: p.round(6), "fail"),
    ],
)
def test_tiny_stored_scores_dont_match_merely_by_being_tiny(save, status):
    model = fitted(LogisticRegression(), population(0))
    model.intercept_ -= 30
    rows = ROWS.assign(production=save(model.predict_proba(ROWS[FEATURES])[:, 1]))
    assert check(audited(model, rows, data={"score": "production"}), "model.score_match").status == status
