"""Additive models' values, against enumeration through their libraries' own predictions."""

import re
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from model_zoo import audited
from sklearn.base import clone
from sklearn.ensemble import VotingRegressor
from zoo.additive_models import ADDITIVE_NAMES, CLAIMS, NUMBERS, SCORE, TRAINING, additive_case

from audit.explainers.fidelity import call
from audit.explainers.what_if import replaced
from audit.models.adapting import adapt
from audit.models.routes.population import Population

WITH_PRODUCTS = [name for name in ADDITIVE_NAMES if name.endswith("products")]
ROWS, BEHIND = slice(0, 3), slice(3, 15)
WEIGHTS = np.arange(1.0, 13)


@cache
def adapted(name):
    zoo = additive_case(name)
    return adapt(zoo.estimator).learned(zoo.X.astype(dict.fromkeys(zoo.X.select_dtypes(int), float)))


def outputs(zoo, X):
    return np.asarray(zoo.output(X.reset_index(drop=True))).reshape(len(X), -1)


def weighted_background(zoo):
    return Population(lambda: [(zoo.X[BEHIND], WEIGHTS)], len(WEIGHTS))


@cache
def worths(name):
    """For every set of features, (rows, outputs): the mean output when only those keep the row's values."""
    zoo = additive_case(name)
    width = zoo.X.shape[1]
    sets = [known for size in range(width + 1) for known in combinations(range(width), size)]
    own, behind = np.repeat(range(len(zoo.X))[ROWS], 12), np.tile(range(len(zoo.X))[BEHIND], 3)
    mixed = {
        column: zoo.X[column].take(np.concatenate([own if at in known else behind for known in sets])).array
        for at, column in enumerate(zoo.X)
    }
    scores = outputs(zoo, pd.DataFrame(mixed)).reshape(len(sets), 3, 12, -1)
    return dict(zip(map(frozenset, sets), np.average(scores, axis=2, weights=WEIGHTS), strict=True))


def shapley(worth, players):
    """The Shapley value of one player, or the Shapley interaction index of two."""
    others = len(max(worth, key=len)) - len(players)
    return sum(
        (-1) ** len(players - known) * value / ((others + 1) * comb(others, len(known - players)))
        for known, value in worth.items()
    )


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", ADDITIVE_NAMES)
def test_route_units_and_output(name):
    zoo, model = additive_case(name), adapted(name)
    assert (model.route.name, model.units, model.why_opaque) == (zoo.route, zoo.units, None)
    assert model.players == [*zoo.X, *zoo.derived]
    called, fidelity = call(model, zoo.X)
    assert fidelity.disagreeing_rows == 0
    assert_close(called.output[:15], outputs(zoo, zoo.X[:15]))
    for output in range(model.outputs):
        values, base = model.route.lorax()(zoo.X, output)
        assert_close(base + values.sum(axis=1), called.output[:, output])


@pytest.mark.parametrize("name", [name for name in ADDITIVE_NAMES if name not in WITH_PRODUCTS])
def test_shap_and_interaction_values_equal_enumeration(name):
    zoo, model, worth = additive_case(name), adapted(name), worths(name)
    explain, _ = model.route.shap(weighted_background(zoo))
    pairs, pair_values = model.route.interactions(weighted_background(zoo))
    for output in range(model.outputs):
        values, base = explain(zoo.X[ROWS], output)
        assert_close(base, worth[frozenset()][0, output])
        listed = dict(zip(map(frozenset, pairs), pair_values(zoo.X[ROWS], output), strict=True))
        for players in (known for known in worth if len(known) in (1, 2)):
            expected = shapley(worth, players)[:, output]
            assert_close(listed.get(players, 0), expected)
            if len(players) == 1:
                assert_close(values[:, min(players)], expected)


@pytest.mark.parametrize("name", ADDITIVE_NAMES)
def test_replacing_features_gives_the_models_own_predictions(name):
    model, X = adapted(name), additive_case(name).X[:20]
    amounts = [feature.name for feature in model.features if feature.kind != "category"]
    X = X.astype(dict.fromkeys(X.select_dtypes(int).filter(amounts), float))  # as an audit holds its rows
    picks = np.array([np.arange(20)[::-1]])
    groups = [[0], list(range(2, X.shape[1])), [1], []]
    for group, found in zip(groups, replaced(model, X, groups, X, picks), strict=True):
        changed = X.assign(**{column: X[column].array[::-1] for column in X.columns[group]})
        assert_close(found[0], model.predict(changed))


def test_a_formulas_term_of_several_inputs_is_a_player_of_its_own():
    zoo, model = additive_case("ols_products"), adapted("ols_products")
    fitted = zoo.estimator
    products = pd.DataFrame(fitted.model.exog * fitted.params.to_numpy(), columns=fitted.params.index)
    terms = products.T.groupby(lambda column: re.sub(r"\[.*?\]", "", column)).sum().T
    expected = terms.rename(columns={"C(region)": "region"}).reindex(columns=model.players, fill_value=0.0)
    assert [feature.inputs for feature in model.derived] == [(0, 1), (2, 3)]
    values, base = model.route.lorax()(zoo.X, 0)
    assert_close(values, expected)
    assert_close(base, fitted.params["Intercept"])
    assert_close(model.route.shap(zoo.X)[0](zoo.X, 0)[0], expected - expected.mean())
    assert_close(model.player_values(zoo.X)["I(debt / age)"], zoo.X["debt"] / zoo.X["age"])


@pytest.mark.parametrize("name", ["ols_formula", "ols_products"])
def test_a_formula_gives_many_rows_the_terms_that_it_gives_a_few(name):
    X, explain = additive_case(name).X, adapted(name).route.lorax()
    assert_close(explain(pd.concat([X] * 3), 0)[0], np.tile(explain(X, 0)[0], (3, 1)))


@pytest.mark.parametrize("first", ["income + region:age", "income"])
def test_members_with_different_formulas_credit_the_right_players(first):
    zoo, formulas = additive_case("glum_products"), [first, "region + age:income"]
    vote = VotingRegressor(
        [(formula, clone(zoo.estimator).set_params(formula=formula)) for formula in formulas]
    )
    model = audited(vote.fit(zoo.X, SCORE), zoo.X)
    assert (model.route.name, model.players[:3], model.players[-1]) == ("linear", list(zoo.X), "age:income")
    second = dict(zip(vote.estimators_[1].feature_names_, vote.estimators_[1].coef_ / 2, strict=True))
    values = model.route.lorax()(zoo.X, 0)[0]
    assert_close(values[:, 1], [second[f"region[{level}]"] for level in zoo.X["region"]])
    assert_close(values[:, -1], second["age:income"] * zoo.X["income"] * zoo.X["age"])


@pytest.mark.parametrize("name", [name for name in ADDITIVE_NAMES if name.startswith("ebm")])
def test_lorax_shares_each_of_an_ebms_terms_equally_between_its_features(name):
    zoo, model = additive_case(name), adapted(name)
    terms = zoo.estimator.eval_terms(zoo.X).reshape(len(zoo.X), -1, model.outputs)
    shares = np.array([np.isin(range(5), term) / len(term) for term in zoo.estimator.term_features_])
    assert terms[:, -1].any()
    for output in range(model.outputs):
        assert_close(model.route.lorax()(zoo.X, output)[0], terms[:, :, output] @ shares)


def test_a_formula_read_by_formulaic(monkeypatch):
    options = getattr(pytest.importorskip("statsmodels.formula"), "options", None)
    if options is None or not pytest.importorskip("formulaic"):
        pytest.skip("This statsmodels reads formulas only with patsy.")
    zoo = additive_case("ols_products")
    expected = adapted("ols_products").route.lorax()(zoo.X, 0)[0]
    monkeypatch.setattr(options, "formula_engine", "formulaic")
    model = adapt(type(zoo.estimator.model).from_formula(zoo.estimator.model.formula, TRAINING).fit())
    found = pd.DataFrame(model.route.lorax()(zoo.X, 0)[0], columns=model.players)
    assert_close(found[adapted("ols_products").players], expected)
    picks = np.array([np.arange(len(zoo.X))[::-1]])
    changed = zoo.X.assign(income=zoo.X["income"].array[::-1])
    assert_close(next(replaced(model, zoo.X, [[1]], zoo.X, picks))[0], model.predict(changed))


def test_results_that_are_no_sum_of_terms_are_only_called():
    inflated = pytest.importorskip("statsmodels.api").ZeroInflatedPoisson(CLAIMS, NUMBERS).fit(disp=0)
    assert adapt(inflated).route.name == "agnostic"


def test_a_scorecards_unselected_variable_need_not_be_in_the_data():
    zoo = additive_case("scorecard")
    model = audited(zoo.estimator, zoo.X.drop(columns="noise"))
    assert (model.route.name, model.names) == ("additive", list(zoo.X)[:-1])
    points = model.route.points
    assert_close(points.base + points.of(zoo.X[model.names]).sum(axis=1), zoo.estimator.score(zoo.X))


@pytest.mark.parametrize("name", ["scorecard", "ols_formula", "glum_products", "ebm_binary"])
def test_a_model_and_its_explainer_can_be_sent_to_another_process(name):
    cloudpickle, X = pytest.importorskip("cloudpickle"), additive_case(name).X
    explain = adapted(name).route.shap(X)[0]
    _, sent = cloudpickle.loads(cloudpickle.dumps((adapted(name), explain)))
    np.testing.assert_array_equal(sent(X, 0)[0], explain(X, 0)[0])
