"""In simulation, 95% intervals cover the truth 92 to 98% of the time."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scored_rows import BINARY, MULTICLASS, REGRESSION, binary_draw, multiclass_draw, scored

from audit.sections.comparison.measure_changes import paired_change
from audit.sections.data.tallies import tally
from audit.sections.drift.bins import Sizes
from audit.sections.drift.shifts import shift
from audit.sections.performance.breakdowns import fold_influences
from audit.sections.performance.calibration import calibrate
from audit.stats import intervals
from audit.stats.measures import measure

TRIALS = 600
POPULATION = 600_000


def assert_covers(draw, rows, truth=None):
    """`draw(random, rows)` gives estimates by name. By default the truth is what a huge sample gives."""
    random = np.random.default_rng(0)
    truth = truth or {key: found.value for key, found in draw(random, POPULATION).items()}
    covered = Counter()
    for _ in range(TRIALS):
        for key, found in draw(random, rows).items():
            covered[key] += found.low <= truth[key] <= found.high
    rates = {key: covered[key] / TRIALS for key in truth}
    assert all(0.92 <= rate <= 0.98 for rate in rates.values()), rates


def binary(random, rows):
    return scored(BINARY, *binary_draw(random, rows))


def weighted_with_ties(random, rows):
    scores, y = binary_draw(random, rows)
    return scored(BINARY, scores.round(1).clip(0.05, 0.95), y, weight=random.uniform(0.2, 3, rows) * (1 + y))


def multiclass(random, rows):
    return scored(MULTICLASS, *multiclass_draw(random, rows))


def regression(random, rows):
    scores = random.normal(size=rows)
    return scored(REGRESSION, scores, 1.1 * scores + random.laplace(size=rows) / 2)


def rates(random, rows):
    scores, exposure = np.exp(random.normal(-1, 0.6, rows)), random.uniform(0.1, 2, rows)
    counts = random.poisson(1.1 * scores * exposure)
    return scored(replace(REGRESSION, tweedie_power=1.0), scores, counts, exposure=exposure)


def quantile(random, rows):
    scores = random.normal(size=rows)
    policy = replace(REGRESSION, predicts="quantile", quantile=0.9)
    return scored(policy, scores + 1.2, scores + random.normal(size=rows))


@pytest.mark.parametrize("make", [binary, weighted_with_ties, multiclass, regression, rates, quantile])
def test_performance(make):
    assert_covers(lambda random, rows: intervals.estimates(measure(make(random, rows).outcomes())), 600)


def test_calibration_error_and_deciles():
    def draw(random, rows):
        scores, y = binary_draw(random, rows)
        calibration, error = calibrate(scored(BINARY, scores**0.7, y).outcomes(), 10)
        return {"error": error.estimate, "fourth decile": calibration.bands[3].actual}

    assert_covers(draw, 1000)


@pytest.mark.parametrize("moved", [0.3, 0.7])
def test_psi(moved):
    def draw(random, rows):
        train = tally(pd.Series(random.normal(size=2 * rows)), None)
        test = tally(pd.Series(random.normal(moved, size=rows)), None)
        return {"psi": shift("x", train, test, Sizes(2 * rows, rows, 10)).psi}

    assert_covers(draw, 500)


@pytest.mark.parametrize(("first", "second"), [(0.6, 0.8), (0.1, 0.15)])
def test_ratio_and_difference_of_rates(first, second):
    def draw(random, rows):
        small = intervals.share(random.random(rows) < first, np.ones(rows)).estimate
        large = intervals.share(random.random(3 * rows) < second, np.ones(3 * rows)).estimate
        return {"ratio": intervals.ratio(small, large), "difference": intervals.difference(small, large)}

    assert_covers(draw, 80, {"ratio": first / second, "difference": first - second})


def test_change_between_two_models_on_the_same_rows():
    def draw(random, rows):
        scores, y = binary_draw(random, rows)
        noisier = scores ** np.exp(random.normal(0, 0.3, rows))
        old, new = (measure(scored(BINARY, each, y).outcomes()) for each in (scores, noisier))
        before, after = fold_influences(old, rows, 10), fold_influences(new, rows, 10)
        return {
            key: paired_change(new[key].estimate.value - old[key].estimate.value, before[key], after[key])
            for key in ("roc_auc", "average_precision", "brier", "log_loss", "accuracy", "recall", "ks")
        }

    assert_covers(draw, 800)
