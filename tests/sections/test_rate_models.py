"""What a reviewer of a claims model needs, and the findings that rare events once got wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from small_audits import audited, check

from audit.report.document import report
from audit.sections.listed import SECTIONS
from audit.sections.rates.charts import rates as rate_charts
from audit.sections.rates.sentences import rates_lead

FEATURES = ["young", "power", "noise"]


def policies(seed, rows=12_000, level=0.1, longest=1.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)).round(2), columns=["power", "noise"])
    frame = frame.assign(
        young=random.integers(0, 2, rows), years=random.uniform(0.05, longest, rows).round(3)
    )
    rate = level * np.exp(0.8 * frame.young + 0.2 * frame.power)
    return frame.assign(claims=random.poisson(rate * frame.years))


def fitted(model, rows):
    return model.fit(rows[FEATURES], rows.claims / rows.years, sample_weight=rows.years)


TRAIN, TEST = policies(0), policies(1)
GLM = fitted(PoissonRegressor(alpha=0), TRAIN)
EXPECTED = GLM.predict(TEST[FEATURES]) * TEST.years


def reviewed(*sections, model=GLM, test=TEST, train=None, **settings):
    skip = [each.name for each in SECTIONS if not each.required and each.name not in sections]
    return audited(model, test, train, "claims", skip=skip, data={"exposure": "years"}, **settings)


def test_each_sets_deviance_is_set_against_its_own_trivial_one():
    # Longer policies have a far higher deviance by row, though the model suits them no worse.
    later = policies(2, longest=4)
    results = reviewed("performance", test=later, train=TRAIN)
    constant = TRAIN.claims.sum() / TRAIN.years.sum()
    for rows, saved in [(TRAIN, results.evidence.train_saved_loss), (later, results.evidence.saved_loss)]:
        own = mean_poisson_deviance(rows.claims, GLM.predict(rows[FEATURES]) * rows.years)
        trivial = mean_poisson_deviance(rows.claims, constant * rows.years)
        assert saved.value == pytest.approx(1 - own / trivial)
        assert 0 < saved.low < saved.value < saved.high
    assert results.performance["deviance"].value > 1.5 * results.evidence.train_performance["deviance"].value
    assert check(results, "performance.overfit").status == "pass"
    assert f"the model saves {saved.value:.1%}" in report(results).html()


def test_a_booster_that_loses_most_of_what_little_skill_there_is_is_overfitted():
    booster = fitted(HistGradientBoostingRegressor(loss="poisson", max_iter=25, early_stopping=False), TRAIN)
    results = reviewed("performance", model=booster, train=TRAIN)
    assert results.evidence.train_saved_loss.value - results.evidence.saved_loss.value < 0.15
    found = check(results, "performance.overfit")
    assert (found.status, found.severity) == ("warn", "low")


def test_a_riskier_group_is_not_served_worse_for_having_more_claims():
    results = reviewed("performance", "segments", segments=["young"])
    old, young = (group.measures["mae"].value for group in results.evidence.segments[0].groups)
    assert young > 1.7 * old
    assert check(results, "segments.gap").status == "pass"
    assert "Actual against expected in each group" in report(results).html()
    underpriced = TEST.assign(claims=TEST.claims * (1 + TEST.young))
    results = reviewed("performance", "segments", test=underpriced, segments=["young"])
    assert [case.name for case in check(results, "segments.gap").cases] == ["young = 1: actual_expected"]


def test_the_totals_are_given_and_a_gap_is_told_from_chance():
    lead = rates_lead(reviewed("rates"))
    totals = f"{TEST.claims.sum():,}, against {EXPECTED.sum():,.0f} expected"
    assert f"{totals}, over an exposure of {TEST.years.sum():,.0f}" in lead
    assert "could be chance" in lead
    underpriced = TEST.assign(claims=TEST.claims * (1 + TEST.young))
    assert "more than chance would give" in rates_lead(reviewed("rates", test=underpriced))


def test_a_thin_band_does_not_flatten_its_chart():
    rare = np.arange(len(TEST)) < 20
    results = reviewed(
        "rates", test=TEST.assign(young=np.where(rare, 2, TEST.young), claims=TEST.claims + 3 * rare)
    )
    at = [each.feature for each in results.rates.features].index("young")
    assert results.rates.features[at].bands[-1].actual.value > 4
    assert rate_charts(results)[at + 1].ax.get_ylim()[1] < 1


def test_an_example_has_its_exposure_unless_that_might_reveal_something():
    results = reviewed("examples", examples={"ids": [7]})
    assert results.examples[0].exposure == TEST.years[7]
    page = report(results).html()
    assert f"Over its exposure of {TEST.years[7]}, that comes to {EXPECTED[7]:.3g}" in page
    factor = np.exp(GLM.coef_[0] * (TEST.young[7] - TEST.young.mean()))
    assert f"multiplies the prediction by {factor:.3g}" in page
    for column in ("years", "power"):
        hidden = reviewed("examples", examples={"ids": [7]}, report={"redact": [column]})
        assert hidden.examples[0].exposure is None
