"""Whatever the rows, evidence comes out as strict JSON, with every value inside its interval."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scored_rows import BINARY, MULTICLASS, REGRESSION, gathered, scored

from audit.sections.results import Evidence

POLICIES = [
    BINARY,
    replace(BINARY, probabilistic=False, adverse=None),
    MULTICLASS,
    replace(REGRESSION, threshold=0.5, adverse="low"),
    replace(REGRESSION, tweedie_power=1.0),
    replace(REGRESSION, tweedie_power=2.0),
    *(replace(REGRESSION, tweedie_power=power) for power in (-1.0, 0.0, 3.0)),
    replace(REGRESSION, predicts="quantile", quantile=0.9),
    replace(REGRESSION, predicts="survival"),
]


def awkward(random, policy, rows):
    def some(*values):
        return random.choice(random.choice(np.array(values), random.integers(1, len(values) + 1)), rows)

    def text():
        return pd.Series(random.choice(np.array(["a", "missing", np.nan], dtype=object), rows), dtype=object)

    scores = some(0.0, 0.3, 0.5, 1.0, 1e-12, 1e-300)
    if policy.task == "multiclass":
        scores = np.column_stack([scores, 1 - scores, np.zeros(rows)])
    weight = some(0.0, 1.0, 1e6, 0.1)
    weight[0] = 1
    return scored(
        policy,
        scores,
        some(0.0, 1.0, 1.0, np.nan),
        X={"blank": np.full(rows, np.nan), "few": some(0.0, -1e9, 2.5, np.nan), "text": text()},
        segments={"g": text(), "h": some(1.0, 2.0, np.nan)},
        weight=weight if random.random() < 0.5 else None,
        exposure=some(0.5, 2.0) if policy.tweedie_power else None,
    )


def assert_ordered(node):
    if isinstance(node, dict) and set(node) == {"value", "low", "high"} and node["low"] is not None:
        assert node["low"] <= node["value"] <= node["high"]
    return node


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=150)
@given(st.sampled_from(POLICIES), *[st.sampled_from([1, 2, 3, 12, 90])] * 2, st.integers(0, 10**6))
@example(BINARY, 90, 12, 3928)  # every training row has a twin, so the share due to chance is 1
def test_awkward_rows(policy, rows, train_rows, seed):
    random = np.random.default_rng(seed)
    test, train = awkward(random, policy, rows), awkward(random, policy, train_rows)
    report = {"min_group": int(random.choice([1, 10]))}
    _, evidence, _ = gathered(test, train, segments=[["g", "h"]], protected=["g", "h"], report=report)
    text = evidence.model_dump_json()
    json.loads(text, object_hook=assert_ordered)
    assert Evidence.model_validate_json(text) == evidence
