"""Where the shap library can't be trusted, that is a reason and never a wrong value."""

import numpy as np
import pandas as pd
import pytest
from model_zoo import case, xgb
from sklearn.tree import DecisionTreeRegressor

from audit.models.adapting import adapt
from audit.models.libraries.sklearn import trees as sklearn_trees
from audit.trees import shap


def chain(estimator):
    """A tree with another column at every level."""
    random = np.random.default_rng(0)
    X = pd.DataFrame((random.random((1500, 150)) < 0.02) * random.random((1500, 150))).add_prefix("x")
    return adapt(estimator.fit(X, X.sum(axis=1))), X


def test_deep_trees_give_a_reason_or_right_values():
    outcomes = []
    for depth in (20, 30, 35, 40, 45, 55, 80):
        model, X = chain(DecisionTreeRegressor(max_depth=depth, random_state=0))
        reference, width = model.route.reference(X[:3], 0, None), len(model.route.owner)
        outcomes.append(isinstance(reference, str))
        if not outcomes[-1]:
            ours = shap.path_dependent(
                model.route.ensemble, model.route.encode(X[:3]), 0, np.arange(width), width
            )
            np.testing.assert_allclose(reference.values, ours, rtol=0, atol=5e-10)
    assert (outcomes[0], outcomes[-1]) == (False, True)
    assert "deep" in model.route.reference(X[:3], 0, X[:10])


def test_float32_loses_precision_sooner():
    model, X = chain(xgb(n_estimators=1, max_depth=25, reg_lambda=0)("regression"))
    assert "deep" in model.route.reference(X[:3], 0, None)


def test_a_tree_that_would_crash_shap_is_never_given_to_it(monkeypatch):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((17_000, 2)), columns=["a", "b"])
    model = adapt(DecisionTreeRegressor().fit(X, X["a"]))
    monkeypatch.setattr("shap.TreeExplainer", lambda *_, **__: pytest.fail("shap was called"))
    assert "32,767 nodes" in model.route.reference(X[:3], 0, X[:10])


def test_a_forest_in_parts_gives_the_same_values(monkeypatch):
    zoo = case("extra_trees-multiclass")
    model = adapt(zoo.estimator)
    whole = model.route.reference(zoo.rows[:3], 1, None).values
    monkeypatch.setattr(sklearn_trees, "PART_NODES", 260)
    np.testing.assert_allclose(model.route.reference(zoo.rows[:3], 1, None).values, whole, rtol=0, atol=1e-14)


def test_an_error_in_shap_is_a_reason(monkeypatch):
    zoo = case("extra_trees-binary")
    monkeypatch.setattr("shap.TreeExplainer", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in adapt(zoo.estimator).route.reference(zoo.rows[:3], 0, None)
