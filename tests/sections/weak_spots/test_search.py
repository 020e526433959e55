"""Weak spots' figures, against the rows that their conditions pick."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from small_audits import check
from statsmodels.stats.multitest import multipletests
from study.trials import Trial

from audit.report.document import report
from audit.stats.holm import holm


def scored_rows(seed, rows=8000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    frame["town"] = random.choice(["Ely", "Rye", "Wem", "<b>Diss</b>"], rows)
    frame["days"] = np.where(random.random(rows) < 0.1, 999, random.integers(0, 30, rows))
    frame["gappy"] = pd.Series(random.normal(size=rows)).mask(random.random(rows) < 0.1)
    return frame.assign(pd=expit(frame.a - 1.5), luck=random.random(rows), weight=random.integers(1, 4, rows))


def audit(rows, odds=0.0, score="pd", data=None, **settings):
    rows = rows.assign(default=1 * (rows.luck < expit(rows.a - 1.5 + odds)))
    data = {"score": score, "features": ["a", "b", "c", "town", "days", "gappy"]} | (data or {})
    return rows, Trial(None, rows, settings={"data": data, **settings}).audited(["weak_spots"])


def test_holm_equals_statsmodels():
    p_values = np.random.default_rng(0).random(12) ** 4
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_the_figures_are_of_the_rows_held_back():
    rows = scored_rows(0)
    rows, results = audit(rows, 1.5 * ((rows.b > 0.5) & (rows.town == "Ely")), data={"weight": "weight"})
    (spot,) = results.weak_spots
    on_b, on_town = spot.conditions
    assert (on_b.low, on_b.high, on_town.level) == (pytest.approx(0.5, abs=0.2), None, "Ely")
    held_back = rows[np.random.RandomState(42).permutation(len(rows)) % 2 == 1]
    inside = held_back[(held_back.b > on_b.low) & (held_back.town == "Ely")]
    assert spot.rows == len(inside) and spot.share == pytest.approx(
        inside.weight.sum() / held_back.weight.sum()
    )
    for key, column in {"mean_actual": "default", "mean_prediction": "pd"}.items():
        assert spot.measures[key].value == pytest.approx(np.average(inside[column], weights=inside.weight))


@pytest.mark.parametrize(
    ("where", "words"),
    [
        (lambda rows: rows.gappy.isna(), "Where gappy is blank ("),
        (lambda rows: rows.days == 999, "Where days is code 999 ("),
        (lambda rows: rows.days.between(24, 29), "(other than 999) ("),
        (lambda rows: rows.town == "<b>Diss</b>", "Where town is &lt;b&gt;Diss&lt;/b&gt; ("),
    ],
)
def test_a_spot_reads_as_a_sentence(where, words):
    rows = scored_rows(1)
    results = audit(rows, 1.5 * where(rows))[1]
    assert len(results.weak_spots) == 1 and words in report(results).html()


def test_a_score_that_is_wrong_everywhere_alike_has_no_weak_spot():
    rows = scored_rows(2)
    assert not audit(rows, 1 + rows.a / 2)[1].weak_spots


def test_points_are_searched_like_probabilities():
    rows = scored_rows(3).assign(points=lambda rows: np.round(600 - 40 * rows.a))
    (spot,) = audit(rows, -2.0 * (rows.town == "Rye"), score="points")[1].weak_spots
    assert spot.conditions[0].level == "Rye" and "mean_prediction" not in spot.measures


def test_a_redacted_feature_names_no_spot():
    rows = scored_rows(4)
    assert not audit(rows, 1.5 * (rows.town == "Ely"), report={"redact": "town"})[1].weak_spots


def test_nor_does_its_copy_and_the_finding_says_what_was_left_out():
    rows = scored_rows(4).assign(place=lambda frame: frame.town)
    data = {"features": ["a", "town", "place"]}
    results = audit(rows, 1.5 * (rows.town == "Ely"), data=data, report={"redact": "town"})[1]
    assert not results.weak_spots
    assert "Redacted features weren't searched" in check(results, "performance.weak_spot").message


def test_the_gap_that_would_have_shown_does():
    gap, found = audit(scored_rows(5, 4000))[1].weak_spot_search.detectable_gap, 0
    for seed in range(10):
        rows = scored_rows(seed, 4000)
        rows["luck"] -= gap * (rows.b > 1.28)
        found += bool(audit(rows)[1].weak_spots)
    assert found >= 8


def test_few_rows_are_no_pass():
    assert check(audit(scored_rows(6, 300))[1], "performance.weak_spot").status == "not_applicable"
