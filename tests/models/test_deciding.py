from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier

from audit.models.adapting import adapt
from audit.models.deciding import own_decisions

X = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 2)), columns=["a", "b"])
NOISY = X.a + np.random.default_rng(1).normal(size=len(X))
TWO, THREE = (NOISY > 0).astype(int), np.digitize(NOISY, [-1, 1])


class WithARule(LogisticRegression):
    def predict(self, rows):
        return np.where(rows["a"] == X.a.max(), 0, super().predict(rows))


@pytest.mark.parametrize(
    ("estimator", "y", "spared"),
    [
        (LogisticRegression(), TWO, True),
        (LogisticRegression(), THREE, True),
        (RidgeClassifier(), TWO, True),
        (RandomForestClassifier(4, random_state=0), TWO, True),  # its votes often tie
        (RandomForestClassifier(4, random_state=0), THREE, True),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.501), TWO, False),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.499), TWO, False),
        (WithARule(), TWO, False),
    ],
)
def test_decisions_are_the_models_own_and_few_rows_are_scored_again(estimator, y, spared):
    model, sizes = adapt(estimator.fit(X, y)), []
    counting = replace(model, decide=lambda rows: sizes.append(len(rows)) or model.decide(rows))
    assert np.array_equal(own_decisions(counting, X, model.predict(X)), estimator.predict(X))
    assert (sum(sizes) < len(X) / 2) == spared
