"""What an audit adds to the plain functions: groups, weights, caps, examples, local effects and pairs."""

import json

import numpy as np
import pandas as pd
import pytest
from dependence_reference import brute_dependence
from scipy import stats
from sklearn import inspection
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.metrics import mean_poisson_deviance, r2_score
from sklearn.tree import DecisionTreeRegressor
from small_audits import FEATURES, audited, fitted, population

import audit
from audit.explainers.permutation import shuffles

TRAIN, ROWS = population(0, 600), population(1, 300)
X = ROWS[FEATURES]
REGRESSOR = fitted(RandomForestRegressor(5, max_depth=5, random_state=0), TRAIN, target="amount")
CLASSIFIER = fitted(RandomForestClassifier(5, max_depth=5, random_state=0), TRAIN)
PATTERNS = {"first": "^[ab]$", "second": "^[cd]$"}


def means(entries):
    return {entry.feature: entry.mean for entry in entries}


def test_a_pattern_is_shuffled_as_one_and_its_contributions_are_summed():
    results = audited(REGRESSOR, ROWS, TRAIN, "amount", patterns=PATTERNS)
    shuffled = [X.assign(a=X.a.to_numpy()[order], b=X.b.to_numpy()[order]) for order in shuffles(300, 5, 42)]
    drops = [REGRESSOR.score(X, ROWS.amount) - REGRESSOR.score(rows, ROWS.amount) for rows in shuffled]
    assert means(results.importance.groups)["first"] == pytest.approx(np.mean(drops), abs=1e-12)
    on_train = inspection.permutation_importance(REGRESSOR, TRAIN[FEATURES], TRAIN.amount, random_state=42)
    assert means(results.importance.train) == pytest.approx(
        dict(zip(FEATURES, on_train.importances_mean, strict=True))
    )
    assert means(results.importance.impurity) == pytest.approx(
        dict(zip(FEATURES, REGRESSOR.feature_importances_, strict=True))
    )
    for method in (results.examples[0].lorax, results.examples[0].shap):
        assert method.groups["second"] == pytest.approx(method.contributions["c"] + method.contributions["d"])


def test_weights_apply_to_every_average():
    weight = np.arange(300) % 4
    results = audited(REGRESSOR, ROWS.assign(w=weight), target="amount", data={"weight": "w"}, shap={})
    repeated = X.loc[X.index.repeat(weight)]
    theirs = inspection.permutation_importance(
        REGRESSOR, X, ROWS.amount, random_state=42, sample_weight=weight
    )
    assert means(results.importance.test) == pytest.approx(
        dict(zip(FEATURES, theirs.importances_mean, strict=True))
    )
    assert means(results.importance.shap) == pytest.approx(
        audit.explain(REGRESSOR, repeated).values.abs().mean().to_dict()
    )
    assert results.explainers.mean_output == pytest.approx(REGRESSOR.predict(repeated).mean())
    curve = results.dependence[0]
    assert curve.average[3] == pytest.approx(
        REGRESSOR.predict(repeated.assign(**{curve.feature: curve.grid[3]})).mean()
    )
    placed = results.examples[0].distribution["a"]
    assert placed.percentile == pytest.approx(
        stats.percentileofscore(repeated.a, placed.value) / 100, abs=0.005
    )
    assert placed.z_score == pytest.approx((placed.value - repeated.a.mean()) / repeated.a.std(), rel=0.005)


def test_a_rate_model_is_scored_on_its_expected_counts():
    random = np.random.default_rng(0)
    years = random.uniform(0.1, 3, 300)
    rows = ROWS.assign(years=years, claims=random.poisson(np.exp(ROWS.a / 2) * years))
    model = PoissonRegressor().fit(X, rows.claims / years, sample_weight=years)
    results = audited(model, rows, target="claims", data={"exposure": "years"})
    theirs = inspection.permutation_importance(
        model,
        X,
        rows.claims,
        scoring=lambda m, X, y: -mean_poisson_deviance(y, m.predict(X) * years),
        random_state=42,
    )
    assert means(results.importance.test) == pytest.approx(
        dict(zip(FEATURES, theirs.importances_mean, strict=True))
    )


def test_unlabelled_rows_are_left_out_only_of_what_needs_labels():
    rows = ROWS.assign(amount=ROWS.amount.mask(ROWS.index >= 200))
    results = audited(REGRESSOR, rows, target="amount")
    assert results.importance.test_score == pytest.approx(
        r2_score(ROWS.amount[:200], REGRESSOR.predict(X[:200]))
    )
    assert results.integrity.lorax.rows == 300
    without = audited(REGRESSOR, ROWS, target=None)
    assert not without.importance.test
    assert "needs labels" in without.gaps["importance.test"]
    assert len(without.dependence) == 4


def test_the_importance_error_matches_the_spread_over_fresh_samples():
    model = fitted(LinearRegression(), TRAIN, target="amount")
    found = [
        audited(model, population(seed, 200), target="amount", dependence={"features": []}).importance
        for seed in range(25)
    ]
    entries = [next(entry for entry in each.test if entry.feature == "b") for each in found]
    assert (
        0.7
        < np.mean([entry.error for entry in entries]) / np.std([entry.mean for entry in entries], ddof=1)
        < 1.4
    )


def test_caps_are_stated_and_examples_are_explained_beyond_them():
    capped = {name: {"max_rows": 20} for name in ("importance", "dependence", "shap")}
    results = audited(CLASSIFIER, ROWS, examples={"ids": list(range(30))}, **capped)
    assert [(cap.rows, cap.of) for cap in results.caps] == [
        (20, 300)
    ] * 4  # shap.max_rows caps interactions too
    assert 30 < results.integrity.shap.rows <= 50
    expected = audit.explain(CLASSIFIER, X[:30]).values
    assert [example.shap.contributions for example in results.examples] == expected.to_dict("records")


@pytest.mark.parametrize("positive", [0, 1])
def test_examples_are_chosen_by_the_positive_classs_score(positive):
    results = audited(
        CLASSIFIER,
        ROWS,
        model={"positive_class": positive},
        examples={"highest": 1, "lowest": 1, "errors": 1},
    )
    score = CLASSIFIER.predict_proba(X)[:, positive].round(12)
    chosen = {why: example for example in results.examples for why in example.why}
    rows = {
        "highest": score.argmax(),
        "lowest": score.argmin(),
        "error": np.abs((ROWS.y == positive) - score).argmax(),
    }
    assert {why: int(example.id) for why, example in chosen.items()} == rows
    assert (chosen["highest"].label, chosen["highest"].prediction) == (
        str(positive),
        pytest.approx(score.max()),
    )
    curve = results.dependence[0]
    swept = CLASSIFIER.predict_proba(X.assign(**{curve.feature: curve.grid[0]}))[:, positive]
    assert curve.average[0] == pytest.approx(swept.mean())


def test_a_missing_value_shows_its_share_and_is_a_point_of_the_curve():
    rows = ROWS.assign(a=ROWS.a.mask(ROWS.index < 30))
    model = fitted(DecisionTreeRegressor(max_depth=4), rows, target="amount")
    results = audited(model, rows, TRAIN, "amount", examples={"ids": [0]}, dependence={"features": ["a"]})
    placed, curve = results.examples[0].distribution["a"], results.dependence[0]
    assert (placed.value, placed.percentile, placed.share, placed.outside) == (
        None,
        None,
        pytest.approx(0.1),
        True,
    )
    assert (curve.grid[-1], curve.share[-1], sum(curve.share)) == (None, pytest.approx(0.1), pytest.approx(1))
    assert curve.average[-1] == pytest.approx(model.predict(X.assign(a=np.nan)).mean())


def test_pairs_equal_scikit_learns():
    (pair,) = audited(REGRESSOR, ROWS, target="amount", dependence={"pairs": [["c", "a"]]}).pairs
    theirs = brute_dependence(REGRESSOR, X, ["c", "a"], 14)
    np.testing.assert_allclose(pair.grids, theirs.grid_values, atol=1e-12)
    np.testing.assert_allclose(pair.average, theirs.average[0], atol=1e-9)


def test_local_effects_appear_for_correlated_features_and_equal_their_definition():
    rows = ROWS.assign(b=ROWS.a + ROWS.b / 10)
    curves = {curve.feature: curve for curve in audited(REGRESSOR, rows, target="amount").dependence}
    assert (curves["a"].ale.correlated_with, curves["c"].ale) == ("b", None)
    edges, steps = curves["a"].ale.grid, []
    for _, inside in rows[FEATURES].groupby(
        pd.cut(rows.a, edges, include_lowest=True, precision=17), observed=True
    ):
        low, high = edges[len(steps)], edges[len(steps) + 1]
        steps.append(
            (REGRESSOR.predict(inside.assign(a=high)) - REGRESSOR.predict(inside.assign(a=low))).mean()
        )
    np.testing.assert_allclose(np.diff(curves["a"].ale.effect), steps, atol=1e-12)


def test_redaction_masks_ids_values_and_what_would_give_them_away():
    results = audited(
        CLASSIFIER, ROWS, data={"id": "key"}, examples={"ids": ["1-77"]}, report={"redact": ["key", "a"]}
    )
    text = results.model_dump_json()
    assert "1-77" not in text
    assert repr(float(ROWS.a[77])) not in text
    assert sum(repr(float(ROWS[name][77])) in text for name in "bcd") == 2  # one is the cover
    assert not any(
        json.loads(text)["examples"][0]["distribution"]["a"][key] for key in ("percentile", "z_score")
    )


def test_swarms_and_ice_lines_hold_no_row_order():
    results = audited(REGRESSOR, ROWS, target="amount")
    assert all(
        np.sum(swarm.counts) == 100 and swarm.shap == sorted(swarm.shap)
        for swarm in results.importance.swarms
    )
    assert all(curve.ice == sorted(curve.ice) for curve in results.dependence)
