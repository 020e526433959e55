"""The functions are told what a model predicts, as a config is by model.task and model.classes."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import accuracy_score, f1_score, r2_score, roc_auc_score

import audit

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(80, 2)), columns=["a", "b"])
Y = (X["a"] + RANDOM.logistic(size=len(X)) > 0).astype(int)
WORDS = Y.map({0: "good", 1: "bad"})


class PredictOnly:
    feature_names_in_ = np.array(["a", "b"], object)

    def __init__(self, answer):
        self.answer = answer

    def predict(self, rows):
        return self.answer(rows["a"].to_numpy() + rows["b"].to_numpy() / 4)


PROBABILITIES = PredictOnly(expit)
POINTS = PredictOnly(lambda margin: 600 + 50 * margin)
LABELS = PredictOnly(lambda margin: np.where(margin > 0, "bad", "good"))


def test_a_two_valued_target_is_not_silently_scored_as_a_regression():
    with pytest.raises(audit.InputError, match=r"set `task` to binary.*set `task='regression'`"):
        audit.permutation_importance(PROBABILITIES, X, Y)


@pytest.mark.parametrize(
    ("task", "metric", "reference"), [("binary", "roc_auc", roc_auc_score), ("regression", "r2", r2_score)]
)
def test_the_task_chooses_the_metric(task, metric, reference):
    found = audit.permutation_importance(PROBABILITIES, X, Y, task=task)
    assert found.metric == metric
    assert found.score == pytest.approx(reference(Y, PROBABILITIES.predict(X)), abs=1e-12)


def test_a_continuous_target_needs_no_task():
    assert audit.permutation_importance(POINTS, X, X["a"]).metric == "r2"


def test_points_need_a_threshold():
    with pytest.raises(audit.InputError, match="set `threshold`"):
        audit.permutation_importance(POINTS, X, Y, task="binary")
    found = audit.permutation_importance(POINTS, X, Y, "f1", task="binary", threshold=620)
    assert found.score == pytest.approx(f1_score(Y, POINTS.predict(X) >= 620), abs=1e-12)


def test_labels_are_named_by_classes():
    found = audit.permutation_importance(LABELS, X, WORDS, "accuracy", classes=["good", "bad"])
    assert found.score == pytest.approx(accuracy_score(WORDS, LABELS.predict(X)), abs=1e-12)
    curves = audit.partial_dependence(LABELS, X, "a", classes=["good", "bad"])["a"]
    # A model that gives only labels scores 1 for its second class, and -1 for its first.
    expected = [np.where(LABELS.predict(X.assign(a=at)) == "bad", 1, -1).mean() for at in curves.grid]
    np.testing.assert_allclose(curves.average, expected, atol=1e-12)


@pytest.mark.parametrize("model", [PROBABILITIES, POINTS])
def test_a_score_is_explained_for_its_class(model):
    found = audit.explain(model, X[:3], background=X[:10], classes=["good", "bad"])
    assert list(found.classes) == ["bad"] * 3
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), model.predict(X[:3]), atol=1e-9)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"task": "classification"}, "^`task` must be"),
        ({"task": "binary", "threshold": 3}, "`threshold` must be from 0 to 1"),
        ({"task": "binary", "threshold": "high"}, "^`threshold` must be a number"),
        ({"task": "binary", "classes": [0, 1, 2]}, "`task` is binary, but `classes` lists 3"),
    ],
)
def test_bad_arguments_are_named(given, message):
    with pytest.raises(audit.InputError, match=message):
        audit.permutation_importance(PROBABILITIES, X, Y, **given)
