import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from audit.stats.areas import areas_under_curves


def test_areas_are_scikit_learns_and_influences_are_the_slopes_in_each_rows_weight():
    random = np.random.default_rng(0)
    y, weight = random.integers(2, size=40), random.random(40) + 0.1
    scores = np.array([random.random(40), random.integers(4, size=40), np.zeros(40)])
    areas, influences = areas_under_curves(y * weight, (1 - y) * weight, scores)
    for own, area, influence in zip(scores, areas, influences, strict=True):
        assert area == pytest.approx(roc_auc_score(y, own, sample_weight=weight), abs=1e-14)
        nudged = [roc_auc_score(y, own, sample_weight=weight * (1 + 1e-6 * row)) for row in np.eye(40)]
        assert influence == pytest.approx((np.array(nudged) - area) / 1e-6, abs=1e-7)
