"""The two benchmarks that are fitted on the training rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from small_audits import CREATED, FEATURES, check, configured, fitted, population

from audit.pipeline import compute
from audit.runs.preparing import prepare
from audit.sections.challengers import benchmarks
from audit.sections.challengers.design import design
from audit.sections.listed import SECTIONS

SKIP = [each.name for each in SECTIONS if not each.required and each.name != "challengers"]
TRAIN, TEST = population(0), population(1)
MODEL = fitted(LogisticRegression(), TRAIN)


def benchmarked(test=TEST, train=TRAIN, estimator=MODEL, **settings):
    return compute(
        prepare(configured(**{"skip": SKIP} | settings), model=estimator, data=test, train=train), CREATED
    )


@pytest.mark.parametrize("positive", [0, 1])
def test_a_sound_model_is_matched_on_ranking_alone_and_repeatably(positive):
    results, again = (benchmarked(model={"positive_class": positive}) for _ in range(2))
    linear, boosting = results.challengers
    assert list(linear.difference) == ["roc_auc"] and not linear.swaps
    assert linear.measures["roc_auc"].value == pytest.approx(
        roc_auc_score(TEST.y, MODEL.decision_function(TEST[FEATURES])), abs=0.002
    )
    assert -0.03 < boosting.difference["roc_auc"].value < 0
    assert check(results, "challenger.better").status == "pass"
    assert again.challengers == results.challengers


def test_rows_that_were_trained_on_are_not_compared():
    for results in (benchmarked(TRAIN), benchmarked(TRAIN[:500]), benchmarked(data={"sample": "in_sample"})):
        assert not results.challengers and "memorised" in check(results, "challenger.better").message
    mixed = benchmarked(pd.concat([TRAIN[:700], TEST]))
    assert mixed.challenger_rows.repeats == 700
    assert mixed.challengers == benchmarked().challengers


def test_the_regulatory_index_cites_only_a_comparison_on_held_out_rows():
    skip = [name for name in SKIP if name != "frameworks"]
    for test, train, coverage in [
        (TEST, TRAIN, "computed"),
        (TRAIN, TRAIN, "missing"),
        (TEST, None, "missing"),
    ]:
        (index,) = benchmarked(test, train, skip=skip, report={"frameworks": ["sr-26-2"]}).frameworks
        assert [each.coverage for each in index.clauses if "benchmarked" in each.asks] == [coverage]


def test_awkward_columns_become_finite_arrays():
    def awkward(rows):
        return pd.DataFrame(
            {
                "wild": rows.a.mask(rows.b > 1, np.inf).mask(rows.b < -1, -1e308).mask(rows.c > 1),
                "blank": np.nan,
                "same": 1.0,
                "unique": rows.key.astype(object),
                "level": rows.sex.astype(object).mask(rows.d > 1),
                "day": [f"2025-{1 + age % 12:02}-01" for age in rows.age],
            }
        )

    made = design(awkward(TRAIN), awkward(TEST).assign(level="new"), {"day"})
    assert made.categorical == [False, True, False]
    assert np.isfinite(made.linear).all() and not np.isinf(made.binned).any()
    assert design(awkward(TRAIN)[["blank", "same"]], awkward(TEST)[["blank", "same"]], ()) is None


def test_wide_data_is_screened_and_rare_events_survive_the_cap(monkeypatch):
    monkeypatch.setattr(benchmarks, "MOST_ROWS", 300)
    monkeypatch.setattr(benchmarks, "MOST_FEATURES", 3)
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(6000, 30))).add_prefix("x")
    names = list(rows)
    rows = rows.assign(y=(rows.x17.abs() > 2.3).astype(int), score=0.02)
    results = benchmarked(rows[:3000], rows[3000:], None, data={"score": "score", "features": names})
    boosting = results.challengers[1]
    assert dict(boosting.fit) == {"rows": 300, "features": 3, "of_features": 30}
    assert boosting.measures["roc_auc"].value > 0.97


def test_of_many_classes_the_commonest_are_compared():
    train, test = (
        rows.assign(y=(3 * rows.amount).round().astype(int).clip(-10, 10)) for rows in (TRAIN, TEST)
    )
    boosting = benchmarked(test, train, fitted(DummyClassifier(), train)).challengers[1]
    sizes = train.y.value_counts()
    assert sorted(sizes[list(map(int, boosting.classes))]) == sorted(sizes[:8])
    assert boosting.model["roc_auc"].value == pytest.approx(0.5)
