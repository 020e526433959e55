"""Cut-offs, grades and stored scores in a scorecard's points, against the card's own `score`."""

from functools import cache

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from small_audits import FEATURES, audited, check, population

import audit
from audit.errors import InputError
from audit.report.document import report

TRAIN, TEST = population(0), population(1, 800)
X = TEST[FEATURES]
SKIP = ["importance", "dependence", "interactions", "weak_spots", "drivers", "quality"]


@cache
def card(reverse=False):
    """Its points are rounded, and so coarse that no probability cuts the rows where they do."""
    optbinning = pytest.importorskip("optbinning")
    steps = optbinning.BinningProcess(FEATURES, max_n_prebins=5)
    scale = {"pdo": 4, "odds": 1, "scorecard_points": 100}
    made = optbinning.Scorecard(
        steps, LogisticRegression(), "pdo_odds", scale, reverse_scorecard=reverse, rounding=True
    )
    return made.fit(TRAIN[FEATURES], TRAIN.y)


@cache
def in_points():
    return audited(
        card(),
        TEST.assign(stored=card().score(X)),
        skip=SKIP[1:],  # sensitivity needs importance
        model={"threshold": 100, "adverse": "low"},
        data={"score": "stored"},
        grades={"C": 95, "B": 105, "A": 200},
        protected="sex",
        scenarios={"worse": {"a": {"plus": 1}}},
        examples={"near_cut_off": 3},
        reasons={"reference": "near_threshold"},
    )


def test_rows_with_fewer_points_than_the_cut_off_are_turned_down():
    points, probability = card().score(X), card().predict_proba(X)[:, 1]
    declined, results = points < 100, in_points()
    assert probability[declined].min() < probability[~declined].max()
    assert (points == 100).any()
    assert results.performance["accuracy"].value == pytest.approx(accuracy_score(TEST.y, declined))
    assert results.reasons.adverse_rows == declined.sum()
    assert [(each.points, each.adverse) for each in results.examples] == [(99, True)] * 3


def test_grades_go_by_points_and_are_tested_against_the_probability():
    names = pd.cut(card().score(X), [0, 95, 105, 200], labels=["C", "B", "A"])
    own = TEST.assign(p=card().predict_proba(X)[:, 1]).groupby(names, observed=True)
    found = in_points().grades
    assert [(each.grade, each.above, each.highest) for each in found] == [
        ("A", 105, 200),
        ("B", 95, 105),
        ("C", None, 95),
    ]
    for each in found:
        rows = own.get_group(each.grade)
        assert (each.rows, each.events) == (len(rows), rows.y.sum())
        assert each.predicted == pytest.approx(rows.p.mean())
        assert each.jeffreys_p is not None


def test_other_cut_offs_are_in_points():
    points, found = card().score(X), in_points().cut_offs
    assert len(found) > 4
    assert [each.cut_off for each in found if each.current] == [100]
    for each in found:
        assert each.favourable_rate.value == pytest.approx((points >= each.cut_off).mean())
        assert each.approved_outcome.value == pytest.approx(TEST.y[points >= each.cut_off].mean())


def test_stress_counts_the_decisions_and_grades_that_points_change():
    before, after = card().score(X), card().score(X.assign(a=X.a + 1))
    measures = in_points().scenarios[0].measures
    assert measures["changed_decisions"].value == pytest.approx(((before < 100) != (after < 100)).mean())
    moved = np.searchsorted([95, 105], before) != np.searchsorted([95, 105], after)
    assert measures["changed_grades"].value == pytest.approx(moved.mean())
    blank = card().score(X.assign(a=np.nan))
    (found,) = (each.blank for each in in_points().sensitivity.features if each.feature == "a")
    assert found.changed_decisions.value == pytest.approx(((before < 100) != (blank < 100)).mean())


def test_the_report_words_the_rule_in_points():
    page = " ".join(report(in_points()).page.split())
    assert "A total below 100 points is decided as “y”; a low total counts against a person." in page
    assert "A total at or above the cut-off is approved. Cut-offs are in points." in page
    assert "over 95 to 105" in page
    assert "No cut-off is set" not in page


def test_stored_points_are_compared_with_points():
    assert check(in_points(), "model.score_match").status == "pass"
    rows = TEST.assign(stored=card().score(X) + (TEST.index < 7))
    results = audited(card(), rows, skip=[*SKIP, "stress"], data={"score": "stored"})
    assert results.integrity.score_match.disagreeing_rows == 7


@pytest.mark.parametrize(
    ("reverse", "positive", "adverse"), [(False, 0, "low"), (True, 1, "high"), (True, 0, "high")]
)
def test_the_adverse_end_is_that_of_the_points(reverse, positive, adverse):
    model = {"threshold": 100, "adverse": adverse, "positive_class": positive}
    grades = {"low": 0.4, "high": 1}
    results = audited(card(reverse), TEST, skip=[*SKIP, "stress"], model=model, grades=grades)
    risky = (card(reverse).score(X) < 100) != reverse
    (current,) = (each for each in results.cut_offs if each.current)
    assert current.favourable_rate.value == pytest.approx(1 - risky.mean())
    assert results.performance["accuracy"].value == pytest.approx(accuracy_score(TEST.y, risky))
    assert results.grades[0].rows == (card(reverse).predict_proba(X)[:, positive] <= 0.4).sum()


def test_a_challengers_own_cut_off_can_be_in_points(tmp_path):
    joblib.dump(card(), tmp_path / "card.joblib")
    rival = {"path": str(tmp_path / "card.joblib"), "allow_pickle": True, "threshold": 104, "adverse": "low"}
    model = {"threshold": 0.5, "adverse": "high"}
    results = audited(None, TEST, skip=[*SKIP, "stress"], model=model, challengers={"card": rival})
    assert results.challengers[0].swaps.own_rate == pytest.approx((card().score(X) >= 104).mean())


def test_served_reasons_and_importance_decide_by_points(tmp_path):
    joblib.dump(card(), tmp_path / "card.joblib")
    TEST.to_parquet(tmp_path / "rows.parquet")
    model = {"path": tmp_path / "card.joblib", "allow_pickle": True, "threshold": 104, "adverse": "low"}
    config = {"model": model, "data": {"path": tmp_path / "rows.parquet"}, "reasons": {"top": 2}}
    declined = card().score(X) < 104
    assert (audit.Explainer.from_config(config).reasons(X).adverse == declined).all()
    found = audit.permutation_importance(card(), X, TEST.y, metric="accuracy", threshold=104, repeats=1)
    assert found.score == pytest.approx(accuracy_score(TEST.y, declined))


def test_changed_rows_are_decided_by_points_where_the_audited_rows_agree_with_the_probability():
    points, probability = card().score(X), card().predict_proba(X)[:, 1]
    rows = TEST[(points < 103) == (probability > 0.5)]
    inputs, declined = rows[FEATURES], card().score(rows[FEATURES]) < 103
    results = audited(card(), rows, skip=SKIP[1:], model={"threshold": 103}, importance={"repeats": 1})
    for each in results.sensitivity.features:
        blank = card().score(inputs.assign(**{each.feature: np.nan})) < 103
        assert each.blank.changed_decisions.value == pytest.approx((blank != declined).mean())


def test_an_adverse_end_beside_grades_in_points_needs_the_cut_offs_scale():
    with pytest.raises(InputError, match="an end of the points or of the probability"):
        audited(card(), TEST, model={"adverse": "low"}, grades={"B": 100, "A": 200})


def test_a_model_without_points_takes_only_probabilities():
    with pytest.raises(InputError, match="must be from 0 to 1"):
        audited(model={"threshold": 100})
