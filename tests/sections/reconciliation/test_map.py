"""What a run stores and says of the step from the members' scores to the prediction."""

from functools import cache

import numpy as np
import pytest
from report_samples import Page
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import brier_score_loss
from small_audits import FEATURES, audited, check, fitted, population
from zoo.combined_models import frozen

from audit.report import document

TRAIN, TEST = population(0, 400), population(1, 300)
QUICK = {
    "skip": ["importance", "dependence", "interactions"],
    "examples": {"highest": 1, "lowest": 0, "errors": 0},
}


def forest():
    return RandomForestClassifier(8, max_depth=4, class_weight={0: 1, 1: 6}, random_state=0)


@cache
def by_folds():
    model = fitted(CalibratedClassifierCV(forest(), cv=2), TRAIN)
    return model, audited(model, TEST, **QUICK)


def test_the_model_is_measured_before_and_after_its_calibrator():
    model, results = by_folds()
    X, before = TEST[FEATURES], results.evidence.uncalibrated
    own = np.mean([fold.estimator.predict_proba(X)[:, 1] for fold in model.calibrated_classifiers_], axis=0)
    assert before.measures["brier"].value == pytest.approx(brier_score_loss(TEST.y, own))
    assert results.performance["brier"].value == pytest.approx(
        brier_score_loss(TEST.y, model.predict_proba(X)[:, 1])
    )
    assert sum(band.share * band.predicted for band in before.bands) == pytest.approx(own.mean())
    assert not {end for band in before.bands for end in (band.low, band.high) if band.low < band.high} & set(
        own
    )


def test_the_report_shows_and_reconciles_the_map():
    model, results = by_folds()
    found, (example,) = results.integrity.map, results.examples
    assert (found.rows, found.disagreeing_rows, found.ranked_rows) == (300, 0, 300)
    assert example.prediction == pytest.approx(model.predict_proba(TEST[FEATURES])[:, 1].max())
    assert check(results, "shap.cross_check").status == "pass"
    text = Page(document.report(results).html()).text
    assert "through sigmoid calibration, then the mean of 2 folds" in text
    assert f"rank correlation of {int(found.rank_correlation * 1e3) / 1e3:.3f} with the prediction" in text
    assert "in uncalibrated probability" in text and "in probability" not in text
    assert "Before the calibrator" in text


def test_reasons_count_against_a_row_under_a_falling_calibrator():
    backwards = forest().fit(TRAIN[FEATURES], 1 - TRAIN.y)
    model = frozen(backwards, TRAIN[FEATURES], TRAIN.y)
    config = {"model": {"adverse": "high"}, "reasons": {}} | QUICK
    results = audited(model, TEST, **config)
    (example,) = results.examples
    # The outcome rises with `a`, so a high value of it is a reason for the highest score.
    assert results.integrity.map.negated and example.distribution["a"].value > 0
    assert "a" in [reason.factor for reason in example.reasons]
