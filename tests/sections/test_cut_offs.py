"""Outcomes across cut-offs, against the rows that each one approves."""

from itertools import accumulate

import numpy as np
import pytest
from scipy.special import expit
from study.trials import Trial, borrowers

from audit.report.document import report


def scored_rows(count=1500):
    random = np.random.default_rng(0)
    rows = borrowers(random, count)
    rows = rows.assign(pd=expit(rows.risk + 0.5 * (rows.sex == "M")), weight=random.integers(1, 4, count))
    return rows.assign(points=(600 - 40 * rows.risk).round(), default=rows.default.mask(rows.index % 5 == 0))


def audit(rows, score, model, target="default", **data):
    settings = {"data": {"score": score, **data}, "model": model, "protected": ["sex"]}
    return Trial(None, rows, target=target, settings=settings).audited(
        ["cut_offs", "segments", "performance"]
    )


@pytest.mark.parametrize(
    ("score", "target", "model"),
    [
        ("pd", "default", {"adverse": "high", "threshold": 0.25}),
        ("pd", "default", {"adverse": "high"}),
        ("points", "default", {"adverse": "low", "threshold": 650, "scores": "falling_points"}),
        ("risk", "loss", {"adverse": "high", "threshold": -1}),
    ],
)
def test_each_cut_off_has_the_figures_of_the_rows_that_it_approves(score, target, model):
    rows = scored_rows()
    results = audit(rows, score, model, target, weight="weight")
    assert len(results.cut_offs) >= 8
    assert [each.cut_off for each in results.cut_offs if each.current] == [model.get("threshold")] * (
        "threshold" in model
    )
    for entry in results.cut_offs:
        approved = (rows[score] < entry.cut_off) == (model["adverse"] == "high")
        assert entry.favourable_rate.value == pytest.approx(np.average(approved, weights=rows.weight))
        known = rows[approved & rows[target].notna()]
        assert entry.approved_outcome.value == pytest.approx(np.average(known[target], weights=known.weight))
        rates = [np.average(approved, weights=rows.weight * (rows.sex == sex)) for sex in "FM"]
        assert entry.lowest_ratio.ratio.value == pytest.approx(min(rates) / max(rates))


def test_no_subtraction_leaves_a_few_outcomes():
    rows = scored_rows(600)
    results = audit(rows, "pd", {"adverse": "high", "threshold": 0.25})
    scores = rows.pd[rows.default.notna()]
    bands = {0, *accumulate(band.rows for band in results.evidence.calibration.bands[::-1])}
    own = {int((scores < each.cut_off).sum()) for each in results.cut_offs if not each.current}
    others = own | bands | {int((scores < 0.25).sum())}
    assert "The current cut-off approves" in report(results).html()
    assert len(own) >= 5 and min(abs(a - b) for a in own for b in others if a != b) >= 10


def test_it_needs_an_adverse_end_and_something_to_choose_between():
    rows = scored_rows(300)
    assert audit(rows, "pd", {}).absence("cut_offs").cause == "not_asked"
    results = audit(rows.assign(pd=0.2), "pd", {"adverse": "high"})
    assert (
        results.absence("cut_offs").cause == "not_applicable"
        and '<section id="cut_offs">' not in report(results).html()
    )
