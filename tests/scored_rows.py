"""Scored rows made from arrays, for testing evidence without a model."""

import numpy as np
import pandas as pd

from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.data.scored import Scored
from audit.results.inputs import Source
from audit.sections.importance.result import Importance, ImportanceResults
from audit.sections.segments.compute import gather
from audit.stats.policy import Policy

BINARY = Policy("binary", ("no", "yes"), positive=1, threshold=0.5, adverse="high")
MULTICLASS = Policy("multiclass", ("a", "b", "c"))
REGRESSION = Policy("regression")


def scored(policy, scores, y=None, X=None, segments=None, ids=None, **columns):
    scores = np.asarray(scores, dtype=float)
    rows = len(scores)
    decided = None
    if policy.task == "binary":
        decided = np.where(scores >= policy.threshold, policy.positive, 1 - policy.positive)
    elif policy.task == "multiclass":
        decided = scores.argmax(axis=1)
    data = Dataset(
        X=pd.DataFrame({"x": np.zeros(rows)} if X is None else X),
        ids=pd.DataFrame(ids, index=range(rows)),
        source=Source(file=None, sha256=None, rows_read=rows, rows_used=rows),
        y=None if y is None else np.asarray(y, dtype=float),
        segments=None if segments is None else pd.DataFrame(segments),
        **columns,
    )
    return Scored(data, policy, scores, decided)


def gathered(test, train=None, **settings):
    """Performance, evidence and gaps, with every feature taken as important."""
    importance = ImportanceResults(shap=[Importance(feature=name, mean=1) for name in test.data.X])
    return gather(test, train, Config.model_validate(settings), importance)


def binary_draw(random, rows, strength=1.2):
    """Calibrated scores, and outcomes drawn from them."""
    scores = 1 / (1 + np.exp(1 - strength * random.normal(size=rows)))
    return scores, (random.random(rows) < scores).astype(float)


def multiclass_draw(random, rows):
    odds = np.exp(random.normal(size=(rows, 3)) + np.array([0.5, 0, -0.5]))
    scores = odds / odds.sum(axis=1, keepdims=True)
    return scores, (random.random((rows, 1)) > scores.cumsum(axis=1)).sum(axis=1).astype(float)
