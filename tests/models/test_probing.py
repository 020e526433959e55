"""Steps are learned from their behaviour, and what can't be learned is left to estimates."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from scipy import sparse
from shapley_reference import enumerate_shapley
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, PolynomialFeatures
from zoo.learned_steps import CASES, NUMBERS, X, Y, as_fitted_on, encoding, fitted, trees

import audit
from audit.api import arguments
from audit.models.routes import routing


def learned(pipeline, rows):
    model, rows = arguments.aligned(pipeline, rows, task=None, classes=None)
    return model.learned(rows)


def derived(model):
    return {name: [model.names[at] for at in inputs] for name, inputs in model.derived}


def after(function, rows=X[NUMBERS], final=Ridge):
    return make_pipeline(FunctionTransformer(function), final()).fit(rows.copy(), Y[: len(rows)])


def encoded(pipeline, rows):
    for _, step in pipeline.steps[:-1]:
        rows = step.transform(rows)
    return rows.toarray() if sparse.issparse(rows) else np.asarray(rows, float)


SCALED, JOBS = ["loan", "value", "years"], ["job"] * 3
# The player of each encoded column, from reading the pipelines.
OWNERS = {
    "function": [*SCALED, "ltv", *JOBS],
    "function_linear": [*SCALED, "ltv", *JOBS],
    "own_class": ["loan", "value", "years (with job)", *JOBS],
    "binned": [*["ltv"] * 3, *SCALED, "equity", *JOBS],
    "unnamed": [*SCALED, *JOBS, "loan × value"],
    "dummies": [*SCALED, *["ltv"] * 3],
    "branch": ["ltv", *SCALED, *JOBS],
    "text": [*["note"] * 30, *SCALED, *JOBS],
    "category_encoders": [*SCALED, "job", "job"],
    "feature_engine": [*SCALED, *JOBS, "loan_div_value"],
    "skrub": [*SCALED, *JOBS, *["opened"] * 4],
    "polars": [*SCALED, "job", "ltv"],
    "binning_process": [*SCALED, "job"],
}


@pytest.mark.filterwarnings("ignore:X does not have valid feature names", "ignore:The inplace keyword")
@pytest.mark.parametrize("name", CASES)
def test_values_equal_enumeration_over_the_players(name):
    pipeline, (_, rows, route, made) = fitted(name), CASES[name]
    found = audit.explain(pipeline, rows[:40], background=rows[40:44])
    assert found.kind == {"trees": "interventional", "linear": "linear"}[route]
    assert list(found.values) == [*rows, *made]
    columns, players = encoded(pipeline, as_fitted_on(name)), list(found.values)
    owner = [players.index(player) for player in OWNERS[name]]

    def worth(present):
        return pipeline[-1].predict(np.where(np.array(present)[owner], columns[0], columns[40:44])).mean()

    np.testing.assert_allclose(found.values.iloc[0], enumerate_shapley(worth, len(players)), atol=1e-9)


@pytest.mark.parametrize("name", ["function", "text", "category_encoders"])
def test_one_row_is_enough_to_learn_from(name):
    _, rows, route, made = CASES[name]
    model = learned(fitted(name), rows[:1])
    assert (model.route.name, derived(model)) == (route, made)
    if route == "trees":
        owners = np.array(OWNERS[name])[model.route.ensemble.columns]
        assert [model.players[at] for at in model.route.owner] == list(owners)


def test_a_derived_feature_has_the_value_that_it_was_made_with():
    ratio = X["loan"] / X["value"]
    for name in ("binned", "branch"):
        np.testing.assert_array_equal(audit.explain(fitted(name), X).data["ltv"], ratio)
    bands = np.select([ratio <= 0.2, ratio <= 0.5], ["low", "middle"], "high")
    assert list(audit.explain(fitted("dummies"), X).data["ltv"]) == list(bands)


def test_lorax_gives_a_derived_feature_its_own_term():
    pipeline = fitted("function_linear")
    lorax = audit.TheLorax(pipeline, X, name_patterns={"amounts": "loan|value", "person": "years|job"})
    terms = encoded(pipeline, X.copy())[5] * pipeline[-1].coef_
    table = lorax.explain_example(5, graph=False)
    assert table.loc["ltv", "contribution"] == pytest.approx(terms[3])
    assert table.loc["ltv", "example_value"] == X["loan"][5] / X["value"][5]
    by_pattern = lorax.explain_example(5, graph=False, how="patterns")["contribution"]
    assert by_pattern["amounts"] == pytest.approx(terms[[0, 1, 3]].sum())


@pytest.mark.parametrize("name", ["function", "binned"])
def test_importance_and_dependence_stay_on_the_inputs(name):
    pipeline = fitted(name)

    def score(_, rows, y):
        return -np.mean((pipeline.predict(rows.copy()) - y) ** 2)

    theirs = permutation_importance(pipeline, X, Y, scoring=score, n_repeats=2, random_state=3)
    ours = audit.permutation_importance(pipeline, X, Y, metric="neg_mean_squared_error", repeats=2, seed=3)
    np.testing.assert_allclose(ours.mean[list(X)], theirs.importances_mean, atol=1e-9)
    curves = audit.partial_dependence(pipeline, X, ["loan", "value", "years"], grid=4)
    for feature in NUMBERS:
        curve = curves[feature]
        means = [pipeline.predict(X.assign(**{feature: point})).mean() for point in curve.grid]
        np.testing.assert_allclose(curve.average, means, atol=1e-9)


def test_a_rule_that_touches_one_row_is_found():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 6)), columns=list("abcdef"))
    # The rule's number is nowhere to be read, so only the row itself can show it.
    secret = rows["a"][3777].tobytes()

    def rule(X):
        return X.assign(e=X["e"] + (X["a"] == np.frombuffer(secret)[0]))

    pipeline = after(rule, rows[:300])
    assert derived(learned(pipeline, rows)) == {"e (with a)": ["a", "e"]}
    model = learned(pipeline, rows[:300])
    assert not model.derived
    assert model.learned(rows[300:600]) is model
    assert derived(model.learned(rows[3777:3778])) == {"e (with a)": ["a", "e"]}


def test_a_rule_for_values_that_no_audited_row_has_is_found():
    def rule(X):
        return X[NUMBERS].assign(years=X["years"].mask((X["job"] == "judge") & (X["loan"] == -99), 0))

    assert derived(learned(after(rule, X), X)) == {"years (with loan and job)": ["loan", "years", "job"]}


def test_a_rule_that_needs_two_rare_values_at_once_is_found():
    rows = X[NUMBERS].assign(first=np.arange(len(X)) == 7, second=np.arange(len(X)) == 200).astype(float)
    pipeline = after(lambda X: X.assign(loan=X["loan"] * (1 + X["first"] * X["second"])), rows)
    assert list(derived(learned(pipeline, rows)).values()) == [["loan", "first", "second"]]


def test_an_input_that_is_constant_in_the_audited_rows_keeps_its_derived_feature():
    assert derived(learned(fitted("function"), X.assign(value=9000.0))) == {"ltv": ["loan", "value"]}


def test_wide_data_takes_far_fewer_transforms_than_inputs():
    rows, seen = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 60))).add_prefix("f"), []

    def product(X):
        seen.append(len(X))
        return X.assign(both=X["f3"] * X["f50"])

    pipeline = after(product, rows[:300])
    model = learned(pipeline, rows[:50])
    assert derived(model) == {"both": ["f3", "f50"]}
    seen.clear()
    assert model.learned(rows) is model
    assert len(rows) < sum(seen) <= 11 * len(rows)


def _noisy(X):
    return X + np.random.default_rng().normal(size=X.shape)


def _refusing(X):
    if (X["loan"] != X["twin"]).any():
        raise ValueError(f"{X['loan'].iloc[0]} isn't its twin")
    return X


@pytest.mark.parametrize(
    ("function", "why"),
    [
        (lambda X: X - X.mean(), "depends on the other rows"),
        (lambda X: X.fillna(X.median()), "depends on the other rows"),
        (lambda X: X.clip(upper=X.quantile(0.999), axis=1), "depends on the other rows"),
        (lambda X: X.sort_values("value"), "or on their order"),
        (_noisy, "different values each time"),
        (_refusing, "fail on rows that mix several rows' values (ValueError)"),
    ],
)
def test_steps_that_cannot_be_learned_are_left_to_estimates(function, why):
    rows = X[NUMBERS].assign(twin=X["loan"])
    model = learned(after(function, rows), rows)
    assert (model.route.name, model.players, model.learn) == ("agnostic", list(rows), None)
    assert why in model.why_opaque


def test_a_step_that_drops_rows_is_left_to_estimates():
    pipeline = after(lambda X: X[X["years"] != 31])
    assert "drop or add rows" in learned(pipeline, X[NUMBERS].replace({"years": {5: 31}})).why_opaque


@pytest.mark.parametrize("step", [PCA(3), Normalizer()])
def test_columns_that_mix_all_the_inputs_are_left_to_estimates(step):
    pipeline = make_pipeline(encoding(), step, trees()).fit(X, Y)
    model = learned(pipeline, X)
    assert (model.route.name, model.derived) == ("agnostic", ())
    assert f"{type(step).__name__} step mixes" in model.why_opaque


def test_a_column_of_ones_belongs_to_no_input():
    pipeline = make_pipeline(PolynomialFeatures(2), Ridge(fit_intercept=False)).fit(X[NUMBERS] / 1000, Y)
    found = audit.explain(pipeline, X[NUMBERS] / 1000, method="lorax").values
    assert list(found) == [*NUMBERS, "loan value", "loan years", "value years", "constant"]
    np.testing.assert_allclose(found["constant"], pipeline[-1].coef_[0])


def test_names_that_clash_are_told_apart():
    def made(name):
        return FunctionTransformer(lambda X: (X.iloc[:, 0] / X.iloc[:, 1]).to_frame(name))

    steps = ColumnTransformer(
        [
            ("cover", made("ratio"), ["loan", "value"]),
            ("yearly", made("ratio"), ["loan", "years"]),
            ("pipeline-1", made("loan"), ["value", "years"]),
        ]
    )
    model = learned(make_pipeline(steps, Ridge()).fit(X[NUMBERS], Y), X[NUMBERS])
    assert list(derived(model)) == ["cover__ratio", "yearly__ratio", "loan (value and years)"]


def test_a_name_that_holds_a_level_is_not_used():
    def by_job(X):
        return X[NUMBERS].join(pd.get_dummies(X["job"], prefix="job").mul(X["loan"], axis=0))

    pipeline = after(
        lambda X: by_job(X).reindex(columns=[*NUMBERS, "job_nurse", "job_pilot"], fill_value=0), X
    )
    assert derived(learned(pipeline, X)) == {"loan × job": ["loan", "job"]}


@pytest.mark.parametrize("name", ["region_{}", "region={:.1f}", "C(region)[T.{}]"])
def test_nor_is_a_name_that_holds_a_code(name):
    rows = X[NUMBERS].assign(region=np.resize([11, 42, 97], len(X)))

    def by_region(X):
        return X[NUMBERS].assign(**{f"loan:{name.format(42)}": X["loan"] * (X["region"] == 42)})

    assert derived(learned(after(by_region, rows), rows)) == {"loan × region": ["loan", "region"]}


def test_trees_that_cant_be_read_have_no_impurity_for_a_derived_feature():
    pipeline = after(
        lambda X: X.assign(ltv=X["loan"] / X["value"]),
        final=partial(LGBMRegressor, n_estimators=3, linear_tree=True, verbose=-1),
    )
    model = learned(pipeline, X[NUMBERS])
    assert model.players == NUMBERS
    assert model.impurity is None


def test_trees_that_split_on_a_column_that_never_changes_are_left_to_estimates():
    pipeline = after(lambda X: np.c_[X["years"], np.zeros(len(X))], final=trees)
    pipeline[-1].fit(np.c_[X["years"], Y > 4], Y)
    assert "no input was seen to change" in learned(pipeline, X[NUMBERS]).why_opaque


def test_credit_given_to_the_wrong_input_is_caught(monkeypatch):
    honest = routing.input_owners
    monkeypatch.setattr(routing, "input_owners", lambda *given: honest(*given)[[0, 2, 1, 3, 4, 5, 6]])
    assert "doesn't reproduce its predictions for shuffled rows" in learned(fitted("function"), X).why_opaque
