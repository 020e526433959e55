"""Audits of a column of scores, with no model."""

import numpy as np
import pytest
import yaml
from command_line import HTML_ONLY, call
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from small_audits import CREATED, FEATURES, audited, check, configured, fitted, population

from audit.errors import InputError
from audit.pipeline import compute
from audit.runs.preparing import prepare

MODEL = fitted(LogisticRegression(), population(0))


def with_scores(seed):
    rows = population(seed)
    rows["pd"] = MODEL.predict_proba(rows[FEATURES])[:, 1]
    return rows.assign(
        percent=100 * rows.pd,
        points=np.round(600 - 40 * MODEL.decision_function(rows[FEATURES])),
        outcome=np.where(rows.y == 1, "Bad", "Good"),
        years=(years := np.random.default_rng(seed).uniform(0.1, 1, len(rows))),
        expected=rows.pd * years,
        claims=np.random.default_rng(seed).poisson(rows.pd * years),
    )


ROWS, TRAIN = with_scores(1), with_scores(0)


def alone(score="pd", rows=ROWS, train=None, target="y", data=None, **settings):
    config = configured(target, data={"score": score} | (data or {}), **settings)
    return compute(prepare(config, data=rows, train=train), CREATED)


@pytest.mark.parametrize(("score", "kind", "cut_off"), [("pd", None, 0.4), ("percent", "percentages", 40)])
def test_the_figures_equal_those_of_an_audit_with_the_model(score, kind, cut_off):
    decision = {"threshold": 0.4, "adverse": "high"}
    skip = ["importance", "dependence", "examples"]
    whole = audited(MODEL, ROWS, TRAIN, model=decision, protected="sex", skip=skip)
    settings = {"model": decision | {"scores": kind, "threshold": cut_off}, "protected": "sex"}
    found = alone(score, train=TRAIN, data={"features": FEATURES}, **settings)
    assert found.performance.keys() == whole.performance.keys()
    for key, estimate in whole.performance.items():
        assert dict(found.performance[key]) == pytest.approx(dict(estimate))
    assert found.evidence.drift == whole.evidence.drift
    for ours, theirs in zip(*(run.evidence.segments[0].groups for run in (found, whole)), strict=True):
        assert ours.measures["favourable_rate"] == theirs.measures["favourable_rate"]
    assert (
        check(found, "protected.used").status == check(found, "model.repeatable").status == "not_applicable"
    )


def test_points_that_fall_with_risk():
    found = alone("points", model={"threshold": 600, "adverse": "low"}, segments="sex")
    assert found.model.scores == "falling_points" and "log_loss" not in found.performance
    assert found.performance["roc_auc"].value == pytest.approx(metrics.roc_auc_score(ROWS.y, -ROWS.points))
    assert found.performance["recall"].value == pytest.approx(metrics.recall_score(ROWS.y, ROWS.points < 600))
    women = next(group for group in found.evidence.segments[0].groups if group.name == "F")
    points = ROWS.points[ROWS.sex == "F"]
    assert women.measures["favourable_rate"].value == pytest.approx((points >= 600).mean())
    assert women.measures["mean_prediction"].value == pytest.approx(points.mean())
    for band in found.evidence.calibration.bands:
        inside = ROWS[ROWS.points.between(band.low, band.high)]
        assert (band.rows, band.actual.value) == (len(inside), pytest.approx(inside.y.mean()))


def test_points_that_run_against_their_stated_direction_fail():
    assert check(alone("points", model={"scores": "rising_points"}), "performance.skill").status == "fail"


@pytest.mark.parametrize(("first_id", "status"), [(10_000, "not_applicable"), (0, "warn")])
def test_other_people_who_agree_in_a_few_coarse_inputs_are_no_repeats(first_id, status):
    random = np.random.default_rng(0)
    train = TRAIN.assign(person=range(len(TRAIN)), limit=random.geometric(0.002, len(TRAIN)))
    rows = ROWS.assign(person=first_id + np.arange(len(ROWS)), limit=random.geometric(0.02, len(ROWS)))
    results = alone(rows=rows, train=train, target=None, data={"id": "person", "features": ["limit"]})
    assert check(results, "data.overlap").status == status
    assert check(results, "data.drift").status == "warn"


def test_without_a_cut_off_no_decision_is_made_up():
    found = alone(model={"adverse": "high"}, segments="sex")
    measures = {*found.performance, *found.evidence.segments[0].measures}
    assert not measures & {"accuracy", "recall", "favourable_rate", "selection_rate", "false_positive_rate"}
    assert found.evidence.confusion is None and "brier" in measures


def test_rows_without_a_score_are_counted_and_left_out():
    rows = ROWS.assign(points=ROWS.points.mask(ROWS.index < 50, 0).mask(ROWS.index >= 1490))
    rows.loc[::7, "outcome"] = "bad "
    found = alone(
        "points", rows, target="outcome", data={"read": {"missing": [0]}}, model={"positive_class": "Bad"}
    )
    assert found.data.test.left_out == {"without a score": 60} and found.data.test.rows_used == 1440
    kept = rows[50:1490]
    expected = metrics.roc_auc_score(kept.outcome != "Good", -kept.points)
    assert found.performance["roc_auc"].value == pytest.approx(expected)


@pytest.mark.parametrize(("score", "kind"), [("pd", None), ("expected", "counts")])
def test_rates_and_expected_counts(score, kind):
    found = alone(score, target="claims", data={"exposure": "years"}, model={"scores": kind})
    assert found.performance["actual_expected"].value == pytest.approx(
        ROWS.claims.sum() / ROWS.expected.sum()
    )


def test_predicted_amounts():
    found = alone("a", target="amount")
    assert found.performance["r2"].value == pytest.approx(metrics.r2_score(ROWS.amount, ROWS.a))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"score": "noise"}, "which way they run"),
        ({"rows": ROWS.assign(pd=ROWS.pd.mask(ROWS.index < 9, -1))}, "codes for no score"),
        ({"rows": ROWS.assign(pd=np.nan)}, "Every score"),
        ({"score": "expected", "target": "claims", "data": {"exposure": "years"}}, "grow with the exposure"),
        (
            {
                "target": "claims",
                "data": {"exposure": "years"},
                "model": {"scores": "counts", "threshold": 0.2},
            },
            "a cut-off has no one place",
        ),
        ({"score": "points", "model": {"scores": "probabilities"}}, "lie from 0 to 1"),
        ({"rows": ROWS.assign(y=np.nan)}, "no labels yet.*model.scores"),
        ({"target": "outcome"}, "model.positive_class"),
        ({"target": "key"}, "doesn't show what the scores predict"),
        ({"model": {"threshold": 40}}, "must be from 0 to 1"),
        ({"model": {"sha256": "a" * 64}}, "there is none"),
        ({"train": TRAIN.drop(columns="pd")}, "no model can score it"),
        (
            {"gates": [{"measure": "importance", "feature": "a", "max": 1}], "data": {"features": "a"}},
            "the model",
        ),
    ],
)
def test_what_is_in_doubt_is_asked(settings, message):
    with pytest.raises(InputError, match=message):
        alone(**settings)


def test_the_report_says_what_it_could_not_examine_and_replays(tmp_path):
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    data = {"path": "rows.csv", "train": "rows.csv", "score": "points", "target": "y"}
    (tmp_path / "vendor.yaml").write_text(yaml.safe_dump({"data": data, "report": HTML_ONLY}))
    assert call("run", "vendor.yaml", "--out", "run", cwd=tmp_path).status == 0
    page = (tmp_path / "run/report.html").read_text()
    assert "Not examined without the model" in page and "more make “y” less likely" in page
    assert 'id="importance"' not in page and "Handed over in Python" not in page
    assert call("verify", "run", "--replay", "vendor.yaml", cwd=tmp_path).status == 0
    assert "can't be explained" in call("explain", "vendor.yaml", "--out", "x.csv", cwd=tmp_path).err
