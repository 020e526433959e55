"""Scored rows made from arrays, for testing evidence without a model."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd

from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.data.scored import Scored
from audit.pipeline import with_sections
from audit.results.inputs import DataInfo, ModelInfo, Provenance, Source
from audit.sections.results import Results
from audit.sections.subject import Subject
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


def scores_alone(test, train=None, **settings):
    """The results of every section that needs no model."""
    policy, config = test.policy, Config.model_validate(settings)
    model = ModelInfo(
        file=None,
        sha256=None,
        description="",
        task=policy.task,
        features=list(test.data.X),
        units="value",
        route="agnostic",
        probabilistic=policy.probabilistic,
    )
    made = Provenance(
        created=datetime(2027, 1, 1, tzinfo=UTC),
        name="",
        version="",
        libraries={},
        seed=0,
        config_file=None,
        config_sha256=None,
        templates_sha256="",
        config="",
        settings={},
    )
    empty = Results(title="", model=model, data=DataInfo(test=test.data.source), provenance=made)
    return with_sections(empty, Subject(config=config, test=test, train=train))


def gathered(test, train=None, **settings):
    results = scores_alone(test, train, **settings)
    return results.performance, results.evidence, results.gaps


def binary_draw(random, rows, strength=1.2):
    """Calibrated scores, and outcomes drawn from them."""
    scores = 1 / (1 + np.exp(1 - strength * random.normal(size=rows)))
    return scores, (random.random(rows) < scores).astype(float)


def multiclass_draw(random, rows):
    odds = np.exp(random.normal(size=(rows, 3)) + np.array([0.5, 0, -0.5]))
    scores = odds / odds.sum(axis=1, keepdims=True)
    return scores, (random.random((rows, 1)) > scores.cumsum(axis=1)).sum(axis=1).astype(float)
