"""Models that hold other models, against their members' own methods and against enumeration."""

import threading
from functools import cache

import numpy as np
import pandas as pd
import pytest
from model_zoo import BINARY, FORMS, REGRESSION, audited, cat, forest, linear, xgb
from shapley_reference import interventional_shapley
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from zoo.combined_models import (
    COMBINED,
    FOLDS,
    FULL,
    MIXED,
    SCORE,
    TWO,
    boosting,
    combined_case,
    frozen,
    margin,
    mean,
    named,
    probability,
)

import audit
from audit.explainers import cross_check
from audit.explainers.attribution import explain_rows
from audit.explainers.fidelity import call, verify
from audit.explainers.what_if import replaced
from audit.models.adapting import adapt

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@cache
def read(name):
    """The model as an audit has it, and rows as a Dataset holds them."""
    case = combined_case(name)
    model = audited(case.estimator, case.X, **({"task": case.task} if case.task else {}))
    return model, case.X.astype({key: object for key in case.X if case.X[key].dtype.kind == "O"})


def assert_close(found, expected, model):
    np.testing.assert_allclose(found, expected, rtol=0, atol=2e-5 if model.route.single_precision else 1e-9)


def column(scores, output):
    return np.reshape(scores, (len(scores), -1))[:, output]


def prediction(estimator, X):
    found = probability(estimator, X) if hasattr(estimator, "predict_proba") else estimator.predict(X)
    return found.reshape(len(X), -1)


@pytest.mark.parametrize("name", COMBINED)
def test_contributions_are_exact_for_the_members_score(name):
    case, (model, rows) = combined_case(name), read(name)
    assert (model.route.name, model.units, model.why_opaque) == (case.route, case.units, None)
    assert call(model, rows)[1].disagreeing_rows == 0
    output, row = model.outputs - 1, int(case.X.isna().any(axis=1).argmax())
    score = column(case.score(case.X), output)
    assert_close(model.output(rows)[:, output], score, model)

    explainers = [
        model.route.lorax(),
        model.route.shap(rows[:8] if model.route.needs_background else None)[0],
    ]
    for values, base in (explainer(rows, output) for explainer in explainers):
        assert_close(base + values.sum(axis=1), score, model)
    values = model.route.shap(rows[100:108])[0](rows.iloc[[row]], output)[0]
    enumerated = interventional_shapley(
        lambda X: column(case.score(X), output), case.X.iloc[[row]], case.X[100:108]
    )
    assert_close(values[0], enumerated, model)


@pytest.mark.parametrize("name", COMBINED)
def test_the_kernels_give_the_final_prediction_for_shuffled_rows(name):
    case, (model, rows) = combined_case(name), read(name)
    X, picks = case.X[:30], np.arange(30)[None, ::-1]
    shuffled = pd.concat([X.assign(**{key: X[key].iloc[::-1].set_axis(X.index)}) for key in X])
    found = replaced(model, rows[:30], [[at] for at in range(X.shape[1])], rows[:30], picks)
    assert_close(np.concatenate([each[0] for each in found]), prediction(case.estimator, shuffled), model)


@pytest.mark.parametrize("name", ["calibrated_after_steps", "target_power", "bagged_trees", "blend"])
def test_a_model_with_members_can_be_sent_to_another_process(name):
    cloudpickle, (model, rows) = pytest.importorskip("cloudpickle"), read(name)
    called, fidelity = call(cloudpickle.loads(cloudpickle.dumps(model)), rows[:20])
    assert fidelity.disagreeing_rows == 0
    np.testing.assert_array_equal(called.output, model.output(rows[:20]))


def test_path_dependent_values_are_the_mean_of_the_librarys_own():
    case = combined_case("calibrated_isotonic")
    own = mean(
        fold.estimator.predict(case.X, pred_contrib=True) for fold in case.estimator.calibrated_classifiers_
    )
    found = audit.explain(case.estimator, case.X, pred_class=1)
    assert (found.kind, found.units) == ("path_dependent", "uncalibrated_log_odds")
    np.testing.assert_allclose(np.column_stack([found.values, found.base]), own, rtol=0, atol=1e-9)


def test_members_that_only_their_library_can_read_keep_its_exact_values():
    catboost, X = pytest.importorskip("catboost"), FORMS["filled"](MIXED)
    member = cat(cat_features=("region", "grade"), iterations=15)(BINARY)
    fitted = CalibratedClassifierCV(member, cv=2).fit(X, TWO)
    pool = catboost.Pool(X, cat_features=["region", "grade"])
    own = mean(
        fold.estimator.get_feature_importance(pool, "ShapValues") for fold in fitted.calibrated_classifiers_
    )
    found = audit.explain(fitted, X, pred_class=1)
    assert (found.kind, found.units) == ("library", "uncalibrated_log_odds")
    np.testing.assert_allclose(np.column_stack([found.values, found.base]), own, rtol=0, atol=1e-9)


def test_interactions_are_the_weighted_mean_of_the_members():
    case = combined_case("vote_of_forests")
    each = [audit.interactions(one, FULL[:5], pred_class=2).values for one in case.estimator.estimators_]
    found = audit.interactions(case.estimator, FULL[:5], pred_class=2).values
    np.testing.assert_allclose(found, mean(each, [1, 2]), rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", ["calibrated_forest", "stacked_regressor", "bagged_classes"])
def test_the_cross_check_sees_credit_given_to_the_wrong_feature(name):
    model, rows = read(name)
    background = rows[100:108] if model.route.needs_background else None
    called, classes = call(model, rows[:3])[0], np.ones(3, int)
    values = explain_rows(model.route.shap(background)[0], model, called, classes).values
    right, wrong = (
        cross_check.cross_check(model, called, classes, each, background)
        for each in (values, values[:, ::-1])
    )
    assert (right.disagreeing_rows, wrong.disagreeing_rows) == (0, 3)


def test_the_first_class_gets_the_rest_of_an_uncalibrated_probability():
    case = combined_case("calibrated_forest")
    found = audit.explain(case.estimator, case.X[:5], pred_class=0)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), 1 - case.score(case.X[:5]), atol=1e-12)


@pytest.mark.parametrize("name", ["reversed_by_its_calibrator", "target_reciprocal"])
def test_under_a_falling_map_a_higher_output_is_still_a_higher_prediction(name):
    model, rows = read(name)
    ordered = model.predict(rows)[model.output(rows)[:, 0].argsort(), 0]
    assert model.map.negated and ordered[0] < ordered[-1] and (np.diff(ordered) > -1e-12).all()


def test_the_rank_correlation_is_spearmans():
    case = combined_case("calibrated_isotonic")
    expected = pd.Series(case.score(case.X)).corr(pd.Series(probability(case.estimator, case.X)), "spearman")
    assert read("calibrated_isotonic")[0].map.rank_correlation == pytest.approx(expected, abs=1e-12)


def with_ratio(X):
    return X.assign(burden=X["debt ratio"] / X["age"])


def test_a_feature_derived_inside_each_fold_is_one_player():
    model = CalibratedClassifierCV(make_pipeline(FunctionTransformer(with_ratio), boosting()), cv=2).fit(
        FULL, TWO
    )
    found = audit.explain(model, FULL[:60], background=FULL[100:108], pred_class=1)
    assert list(found.values) == [*FULL, "burden"]
    enumerated = interventional_shapley(
        lambda X: mean(margin(fold.estimator[-1], X) for fold in model.calibrated_classifiers_),
        with_ratio(FULL[:1]),
        with_ratio(FULL[100:108]),
    )
    np.testing.assert_allclose(found.values.iloc[0], enumerated, rtol=0, atol=1e-9)
    curve = audit.partial_dependence(model, FULL[:60], ["age"], grid=2)["age"]
    expected = probability(model, FULL[:60].assign(age=curve.grid[0]))
    np.testing.assert_allclose(curve.ice[..., 0], expected, rtol=0, atol=1e-9)


def test_steps_before_the_members_run_once_for_them_all(monkeypatch):
    fitted = make_pipeline(StandardScaler(), CalibratedClassifierCV(boosting(), cv=3)).fit(FULL, TWO)
    model, calls, transform = adapt(fitted), [], StandardScaler.transform
    monkeypatch.setattr(
        StandardScaler, "transform", lambda self, X: calls.append(len(X)) or transform(self, X)
    )
    cast = model.fed(lambda rows: rows.astype(float))
    cast.route.shap(None)[0](FULL, 0), cast.output(FULL)
    assert calls == [len(FULL)] * 2


def test_shared_steps_keep_the_order_of_rows_that_go_in_several_chunks():
    case, (model, rows) = combined_case("calibrated_after_steps"), read("calibrated_after_steps")
    many = np.random.default_rng(0).integers(0, len(rows), 2_500)
    assert_close(model.output(rows.iloc[many])[:, 0], case.score(case.X)[many], model)


def opposed_members():
    """Two sure members that disagree, whose mean log-odds says little about their mean probability."""
    vote = ensemble.VotingClassifier(named(linear(BINARY), linear(BINARY), linear(BINARY)), voting="soft")
    for member, weights in zip(vote.fit(FULL, TWO).estimators_, ([50, 0], [-2, 0], [-2, 0]), strict=True):
        member.coef_, member.intercept_ = np.array([[*weights, 0.0, 0.0]]), np.zeros(1)
    return vote


class Average:
    def __init__(self, models):
        self.models, self.lock = models, threading.Lock()

    def predict(self, X):
        return self.combined(X, np.array([model.predict(X) for model in self.models]))

    def combined(self, X, answers):
        return answers.mean(axis=0)


class Median(Average):
    def combined(self, X, answers):
        return np.median(answers, axis=0)


class Overridden(Average):
    def combined(self, X, answers):
        return np.where(X["income"] == FULL["income"].max(), 0, answers.mean(axis=0))


def folds():
    return [Ridge().fit(FULL[rows], SCORE[rows]) for rows in FOLDS]


def vote(*members, voting="soft"):
    return ensemble.VotingClassifier(named(*members), voting=voting).fit(FULL, TWO)


def squared():
    settings = {"func": np.sqrt, "inverse_func": np.square, "check_inverse": False}
    model = TransformedTargetRegressor(LinearRegression(), **settings).fit(FULL, SCORE)
    model.regressor_.intercept_ -= 1.2
    return model


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: vote(boosting(), linear(BINARY), voting="hard"), "count of votes"),
        (lambda: vote(forest()(BINARY), boosting()), "different units"),
        (opposed_members, "rank correlation of only"),
        (squared, "doesn't always move the same way"),
        (
            lambda: ensemble.VotingRegressor(named(Ridge(), KNeighborsRegressor())).fit(FULL, SCORE),
            "KNeighbors",
        ),
        (
            lambda: ensemble.StackingRegressor(named(Ridge()), forest()(REGRESSION), cv=2).fit(FULL, SCORE),
            "isn't linear",
        ),
        (lambda: Median(folds()), "no weighted mean"),
        (lambda: Overridden(folds()), "no weighted mean"),
    ],
)
def test_what_has_no_exact_score_is_estimated_on_the_prediction(make, why):
    model = audited(make(), FULL)
    assert model.route.calls_only and why in model.why_opaque
    assert model.to_prediction is None and model.units in ("value", "probability", "margin")
    np.testing.assert_array_equal(model.output(FULL[:5]), model.predict(FULL[:5]))


def test_a_member_without_weight_need_not_be_readable():
    model = ensemble.VotingRegressor(named(Ridge(), KNeighborsRegressor()), weights=[1, 0]).fit(FULL, SCORE)
    assert adapt(model).route.name == "linear"


def test_a_class_is_read_from_one_row_and_left_as_it_was():
    members = folds()
    average = Average(list(members))
    found = audit.explain(average, FULL[:1], method="lorax", task="regression")
    np.testing.assert_allclose(
        found.values.iloc[0], mean(one.coef_ for one in members) * FULL.iloc[0], atol=1e-12
    )
    assert all(now is before for now, before in zip(average.models, members, strict=True))


def test_a_rule_that_only_later_rows_meet_ends_the_exact_route():
    usual = FULL[FULL["income"] < FULL["income"].max()]
    model = audited(Overridden(folds()), usual)
    assert model.route.name == "linear" and "equal weights" in model.notes[-1]
    model, _, fidelity = verify(model, [FULL])
    assert model.route.calls_only and fidelity.disagreeing_rows == 1


def test_a_calibrator_that_does_something_else_is_caught(monkeypatch):
    fitted = frozen(xgb()(BINARY).fit(FULL, TWO), FULL, TWO, method="isotonic")
    model, own = adapt(fitted), CalibratedClassifierCV.predict_proba
    assert call(model, FULL)[1].disagreeing_rows == 0
    monkeypatch.setattr(CalibratedClassifierCV, "predict_proba", lambda self, X: own(self, X) * 0.999)
    model, _, fidelity = verify(adapt(fitted), [FULL])
    assert model.route.calls_only and model.units == "probability"
    assert fidelity.against == "the model's prediction" and fidelity.difference > fidelity.tolerance


def test_a_single_members_coefficients_are_those_of_the_output():
    member = LogisticRegression(max_iter=500).fit(FULL, 1 - TWO)
    np.testing.assert_array_equal(adapt(frozen(member, FULL, TWO)).coefficients, -member.coef_)
