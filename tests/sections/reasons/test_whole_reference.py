"""An additive model's reasons are against every row, by its weight, whatever the seed."""

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import HTML_ONLY, call, stored
from sklearn.linear_model import LogisticRegression
from small_audits import FEATURES, audited, fitted, population
from zoo.additive_models import TWO, additive_case

from audit.data.dataset import Dataset
from audit.explainers import background
from audit.models.routes import population as populations
from audit.models.routes.population import mean_over
from audit.sections.reasons import giving

LINEAR = fitted(LogisticRegression(), population(0))
# Rounding makes rows tie at the cut-off.
ROWS = population(1, 1200).round(0).assign(weight=np.arange(1200) % 4)
ONLY_REASONS = ["dependence", "drift", "segments"]


@pytest.fixture(autouse=True)
def small_pool(monkeypatch):
    """There are then far more rows than a sampled background is drawn from."""
    monkeypatch.setattr(background, "FAST_ROWS", 50)
    monkeypatch.setattr(populations, "_BLOCK_ROWS", 128)
    monkeypatch.setattr(giving, "_BATCH_ROWS", 200)


def project(folder, estimator, rows, **settings):
    joblib.dump(estimator, folder / "model.joblib")
    rows.to_csv(folder / "rows.csv", index=False)
    config = {
        **settings,
        "title": "Additive",
        "model": {
            "path": "model.joblib",
            "allow_pickle": True,
            "adverse": "high",
            **settings.get("model", {}),
        },
        "data": {"path": "rows.csv", "weight": "weight", "target": "y"},
    }
    (folder / "audit.yaml").write_text(yaml.safe_dump(config))
    return folder / "audit.yaml"


def explain_file(config):
    out = config.with_name("rows.parquet")
    assert call("explain", config, "--out", out).status == 0
    return pd.read_parquet(out)


@pytest.mark.parametrize(("reference", "seed"), [("all", 1), ("near_threshold", 2)])
def test_a_linear_models_reasons_need_no_seed(tmp_path, reference, seed):
    X, weight = ROWS[FEATURES], ROWS["weight"]
    score = LINEAR.decision_function(X).round(9)
    used = weight > 0
    if reference == "near_threshold":
        used &= (score < 0) & (score >= np.sort(score[used & (score < 0)])[-100])
        assert used.sum() > 100
    against = (X - np.average(X[used], axis=0, weights=weight[used])) * LINEAR.coef_[0]
    settings = {"seed": seed, "reasons": {"reference": reference, "top": 1}}

    table = explain_file(project(tmp_path, LINEAR, ROWS, **settings))
    np.testing.assert_allclose(
        table["reason_1_contribution"][score > 0], against.max(axis=1)[score > 0], atol=1e-12
    )
    shap = (X - np.average(X, axis=0, weights=weight)) * LINEAR.coef_[0]
    np.testing.assert_allclose(table.filter(like="shap:"), shap, atol=1e-12)

    found = audited(
        LINEAR, ROWS, model={"adverse": "high"}, data={"weight": "weight"}, skip=ONLY_REASONS, **settings
    )
    first = weight[score > 0].groupby(against.idxmax(axis=1)).sum()
    assert {count.factor: count.first for count in found.reasons.counts} == pytest.approx(
        dict(first / first.sum())
    )
    assert (found.reasons.reference_rows, found.explainers.background_rows) == (used.sum(), 900)


def test_a_mean_has_the_same_bits_however_the_rows_are_batched():
    X, weight = population(2, 700)[FEATURES], np.arange(700.0) % 3

    def mean(size):
        batches = [
            Dataset(X[at : at + size], X[[]], None, weight=weight[at : at + size])
            for at in range(0, 700, size)
        ]
        return mean_over(
            background.Candidates(batches, 0).whole, lambda X, w: np.array([sum(X[name] * w) for name in X])
        )

    assert list(mean(700)) == list(mean(1)) == list(mean(300))
    np.testing.assert_allclose(mean(700), np.average(X, axis=0, weights=weight))


def points_by_variable(card, X):
    bins, table = card.binning_process_.transform(X, "indices", "empirical", "empirical"), card.table()
    return bins.apply(lambda column: table["Points"][table["Variable"] == column.name].to_numpy()[column])


@pytest.mark.parametrize(
    ("name", "model", "worse"),
    [
        ("scorecard_rounded", {}, -1),
        ("scorecard_reversed", {}, 1),
        ("scorecard", {"positive_class": 0, "adverse": "low"}, -1),
    ],
)
def test_a_scorecards_reasons_are_its_points_from_the_mean(tmp_path, name, model, worse):
    card, X = additive_case(name).estimator, additive_case(name).X
    X = X[X["region"] != "abroad"].reset_index(drop=True)
    rows = X.assign(weight=1 + X.index % 3, y=TWO[: len(X)])
    table = explain_file(project(tmp_path, card, rows, model=model, reasons={"top": 2}))
    points = points_by_variable(card, X)
    np.testing.assert_allclose(table["points"], card.score(X))
    np.testing.assert_allclose(table[[f"points:{name}" for name in points]], points)
    from_mean = (points - np.average(points, axis=0, weights=rows["weight"]))[card.predict(X) == 1]
    given = table[table["adverse"]]
    assert list(given["reason_1_factor"]) == list((worse * from_mean).idxmax(axis=1))
    np.testing.assert_allclose(given["reason_1_points"], worse * (worse * from_mean).max(axis=1))


@pytest.mark.parametrize("redact", [[], ["age"]])
def test_the_report_gives_points_unless_they_would_show_a_masked_feature(tmp_path, redact):
    card, X = additive_case("scorecard_rounded").estimator, additive_case("scorecard_rounded").X
    settings = {"reasons": {}, "skip": ONLY_REASONS, "examples": {"highest": 1}, "importance": {"repeats": 2}}
    config = project(
        tmp_path, card, X.assign(weight=1, y=TWO), report=HTML_ONLY | {"redact": redact}, **settings
    )
    call("run", config, "--out", tmp_path / "run")
    example, page = stored(tmp_path / "run")["examples"][0], next(tmp_path.rglob("*.html")).read_text("utf-8")
    score = card.score(X)[card.predict_proba(X)[:, 1].argmax()]
    assert example["points"] == (None if redact else score)
    assert (f"The scorecard gives it {score:.0f} points." in page) == (not redact)
    assert f"mean score is {card.score(X).mean():.1f} points" in page
    # The card's other two features that count are masked too, as cover, and their reasons go with them.
    assert ("Points, from the mean" in page) == bool(example["reasons"]) == (not redact)


def test_an_unscaled_scorecard_has_no_points(tmp_path):
    zoo = additive_case("scorecard_unscaled")
    table = explain_file(project(tmp_path, zoo.estimator, zoo.X.assign(weight=1, y=TWO), reasons={}))
    assert "reason_1_contribution" in table
    assert not [name for name in table if "points" in name]


def test_a_term_of_several_columns_is_not_worded_as_missing():
    zoo = additive_case("ols_products")
    model = {"adverse": "low", "threshold": 1.7}
    found = audited(zoo.estimator, zoo.X, target=None, model=model, reasons={}, skip=ONLY_REASONS)
    assert {count.text for count in found.reasons.counts} == {"region", "income", *zoo.derived}
