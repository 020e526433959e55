"""The report's ranking of pairs, its sentences, and what it leaves out."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
import shap
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from small_audits import FEATURES, audited, fitted, population

from audit.models.routes.pair_terms import PairTerms
from audit.models.routes.route import TreeSize
from audit.report import document
from audit.report.tables import csv_tables
from audit.sections.interactions.compute import affordable_rows
from audit.sections.interactions.sentences import interaction_notes, interactions_lead

OTHERS = ["performance", "importance", "dependence", "examples", "drift"]
ROWS = population(0, 300).assign(amount=lambda rows: 2 * rows.a + 3 * rows.b * rows.d)
TEST = ROWS[:80]


def booster(depth=3):
    return GradientBoostingRegressor(n_estimators=15, max_depth=depth, learning_rate=0.5, random_state=0)


MODEL = fitted(booster(), ROWS, target="amount")


def run(model=MODEL, test=TEST, **settings):
    return audited(model, test, target="amount", skip=OTHERS, **settings)


def test_a_planted_pair_is_ranked_first_drawn_and_described():
    weight = 1.0 + (TEST.a > 0)
    results = run(test=TEST.assign(w=weight), data={"weight": "w"})
    found, share = results.interactions, (weight / weight.sum()).to_numpy()
    sizes = np.abs(shap.TreeExplainer(MODEL).shap_interaction_values(TEST[FEATURES]))
    means, whole = np.tensordot(share, sizes, 1), 2 * sizes[:, 1, 3]
    first = found.pairs[0]
    assert first.features == found.dependence.features == ("b", "d")
    assert first.mean == pytest.approx(share @ whole)
    assert first.error == pytest.approx(np.linalg.norm(share * (whole - first.mean)))
    b, d = found.dependence.grids
    changed = TEST[FEATURES].assign(b=b[0], d=d[-1])
    assert found.dependence.average[0][-1] == pytest.approx(share @ MODEL.predict(changed))

    page = document.report(results).html()
    assert f"account for {1 - np.trace(means) / means.sum():.0%} of the effects" in page
    assert "The strongest pair, b with d, moves" in page and "in 80 audited rows" in page
    assert csv_tables(results)["interactions.csv"].splitlines()[1].startswith('"b","d"')


def test_the_totals_cover_the_pairs_that_are_not_stored(monkeypatch):
    whole = run().interactions
    monkeypatch.setattr("audit.sections.interactions.compute._STORED_PAIRS", 2)
    results = run()
    assert results.interactions == whole.model_copy(update={"pairs": whole.pairs[:2]})
    assert "for 6 pairs" in " ".join(interaction_notes(results, str))


def test_stumps_take_one_line():
    results = run(fitted(booster(depth=1), ROWS, target="amount"))
    section = re.search('<section id="interactions">.*?</section>', document.report(results).html(), re.S)[0]
    assert "No two features interact:" in section and "<figure" not in section
    assert "interactions.csv" not in csv_tables(results)


def test_an_opaque_model_has_only_its_reason_listed():
    page = document.report(run(fitted(KNeighborsRegressor(), ROWS, target="amount"), TEST[:12])).html()
    assert '<section id="interactions">' not in page and "Interaction values need" in page


def test_a_derived_feature_is_ranked_but_not_swept():
    step = FunctionTransformer(lambda rows: rows.assign(gap=rows.a - rows.c))
    rows = ROWS.assign(amount=(ROWS.a - ROWS.c) * (3 + 2 * np.sign(ROWS.b)))
    results = run(fitted(make_pipeline(step, booster()), rows, target="amount"), rows[:80])
    found = results.interactions
    assert found.pairs[0].features == ("b", "gap") and "gap" not in found.dependence.features
    assert "b with gap" in interactions_lead(results, str)
    assert "a derived feature can't be set" in " ".join(interaction_notes(results, str))


def test_a_linear_model_with_a_product_is_not_said_to_have_no_interaction():
    step = FunctionTransformer(lambda rows: rows.assign(product=rows.b * rows.d))
    results = run(fitted(make_pipeline(step, LinearRegression()), ROWS, target="amount"))
    assert "only within derived features: product." in interactions_lead(results, str)


def test_nothing_is_stored_of_too_few_rows():
    results = run(test=TEST[:9])
    assert results.interactions is None and results.absence("interactions.values").cause == "withheld"
    # Twelve rows have means, but no range of values with ten rows at each end.
    results = run(test=TEST[:12])
    assert results.interactions.pairs and results.interactions.dependence is None
    assert "too few rows share its values" in " ".join(interaction_notes(results, str))


def test_the_rows_follow_the_models_size_and_the_cap_on_shap():
    terms = PairTerms(np.column_stack(np.triu_indices(8)), None)
    routes = [SimpleNamespace(size=TreeSize(300, nodes, 20)) for nodes in (10_000, 400_000, 6_000_000)]
    assert [affordable_rows(SimpleNamespace(route=route), terms) for route in routes] == [2_000, 500, 200]
    results = run(shap={"max_rows": 30})
    assert results.interactions.rows == 30
    assert [(cap.rows, cap.of) for cap in results.caps if cap.method == "Interactions"] == [(30, 80)]
