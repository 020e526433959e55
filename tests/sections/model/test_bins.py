"""Scorecards and weight-of-evidence steps, against the libraries' own tables."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from small_audits import audited
from specified import COLUMNS, RARE, TEST, TRAIN, run_of, section_text, specified

from audit.report.tables import csv_tables

EVERY_ROW = {"report": {"min_group": 1}}
BINNED = ["debt", "age", "region"]


def awkward(rows):
    """A code in 25 ages, and a blank in four debts."""
    return rows.assign(
        age=rows.age.mask(rows.index % 16 == 5, -9), debt=rows.debt.mask(rows.index % 100 == 7)
    )


FITTED, AUDITED = awkward(TRAIN), awkward(TEST)


def binning():
    optbinning = pytest.importorskip("optbinning")
    return optbinning.BinningProcess(
        BINNED, max_n_prebins=4, min_prebin_size=0.15, special_codes=[-9], categorical_variables=["region"]
    )


@cache
def card():
    steps, scaling = binning(), {"pdo": 20, "odds": 50, "scorecard_points": 600}
    made = pytest.importorskip("optbinning").Scorecard(
        steps, LogisticRegression(), "pdo_odds", scaling, intercept_based=True
    )
    return made.fit(FITTED[BINNED], FITTED.y, metric_missing="empirical")


def test_a_scorecards_bins_are_those_of_its_own_table():
    results = run_of(card(), AUDITED, **EVERY_ROW)
    found, table = results.specification.scorecard, card().table("detailed")
    assert (found.train_counts, found.numerator, found.event) == ("model", "non_events", "1")
    places = card().binning_process_.transform(AUDITED[BINNED], "indices", "empirical", "empirical")
    total = found.base_points
    for feature in found.features:
        theirs = table[table.Variable == feature.name]
        assert [each.points for each in feature.bins] == list(theirs.Points)
        assert [each.train.rows for each in feature.bins] == list(theirs.Count)
        assert [each.train.rate or 0 for each in feature.bins] == pytest.approx(list(theirs["Event rate"]))
        assert [each.train.woe or 0 for each in feature.bins] == pytest.approx(list(theirs.WoE))
        assert feature.train_iv == pytest.approx(theirs.IV.sum())
        counts = pd.crosstab(places[feature.name].to_numpy(), AUDITED.y)
        assert {at: each.test.rows for at, each in enumerate(feature.bins) if each.test.rows} == dict(
            counts.sum(axis=1)
        )
        shares = (counts / counts.sum())[(counts > 0).all(axis=1)]
        woe = np.log(shares[0] / shares[1])
        assert [feature.bins[at].test.woe for at in woe.index] == pytest.approx(list(woe))
        assert feature.test_iv == pytest.approx(((shares[0] - shares[1]) * woe).sum())
        total += sum(each.points * each.test.rows for each in feature.bins) / len(AUDITED)
    assert total == pytest.approx(card().score(AUDITED[BINNED]).mean())
    # The special code has its own outcomes, but the model gives it a weight of evidence of zero.
    special = found.features[1].bins[-2]
    assert (special.name, special.applied) == ("special codes", 0) and special.train.woe != 0
    text = section_text(results)
    assert "Model's value" in text and "ln(its share of “not y” ÷ its share of “y”)" in text


def test_small_bins_rare_levels_and_redacted_edges_are_withheld():
    results = run_of(card(), AUDITED, report={"redact": ["age"]})
    debt, age, region = results.specification.scorecard.features
    assert not age.bins and age.train_iv and "-9" not in str(results.specification.parts)
    assert RARE not in csv_tables(results)["bins.csv"] and any(
        "1 rare level" in each.name for each in region.bins
    )
    blank = debt.bins[-1]
    assert (blank.name, blank.train, blank.test, blank.points, blank.applied) == ("missing", *[None] * 4)
    # The points of the bin that is withheld with it would give that bin's rate, and then its own by subtraction.
    partners = [each for each in debt.bins[:-1] if not each.train]
    assert [(each.points, each.applied) for each in partners] == [(None, None)]
    for side in ("train", "test"):
        shown = [getattr(each, side) for each in debt.bins if getattr(each, side)]
        assert len(TEST) - sum(each.rows for each in shown) >= 10
    assert debt.train_iv != specified(card(), AUDITED, **EVERY_ROW).scorecard.features[0].train_iv


def test_a_binning_step_gives_terms_that_add_up_to_the_log_odds_even_without_labels():
    model = make_pipeline(binning(), LogisticRegression()).fit(FITTED[BINNED], FITTED.y)
    results = run_of(model, AUDITED, target=None, **EVERY_ROW)
    found = results.specification.scorecard
    assert results.model.features == BINNED
    bins = [each for feature in found.features for each in feature.bins]
    mean = model[-1].intercept_[0] + sum(each.points * each.test.rows for each in bins) / len(AUDITED)
    assert mean == pytest.approx(model.decision_function(AUDITED[BINNED]).mean())
    assert found.points == "terms" and {each.test.rate for each in bins} == {None}


def test_a_scorecard_of_an_amount_has_means_and_no_weight_of_evidence():
    steps = binning()
    model = (
        pytest.importorskip("optbinning").Scorecard(steps, LinearRegression()).fit(TRAIN[BINNED], TRAIN.loss)
    )
    results = run_of(model, target="loss", **EVERY_ROW)
    debt, table = (
        results.specification.scorecard.features[0],
        model.table("detailed").query("Variable == 'debt'"),
    )
    assert [each.train.rate or 0 for each in debt.bins] == pytest.approx(list(table.Mean))
    assert [each.points for each in debt.bins] == pytest.approx(list(table.Points))
    assert debt.train_iv is None and "WoE" not in section_text(results)


def test_an_encoder_keeps_its_own_sign_and_is_counted_on_the_training_rows():
    encoding = pytest.importorskip("feature_engine.encoding")
    model = make_pipeline(encoding.WoEEncoder(), LogisticRegression()).fit(TRAIN[COLUMNS], TRAIN.y)
    found, theirs = specified(model, train=TRAIN).scorecard, dict(model[0].encoder_dict_["region"])
    assert (found.train_counts, found.numerator) == ("rows", "events")
    *bins, small = found.features[0].bins
    del theirs[RARE]
    assert {each.name for each in bins} == set(theirs) and small.name == "1 small bin"
    counted = [each for each in bins if each.train]
    # The bin that is withheld with the small one shows no value either.
    assert [each.applied for each in bins] == pytest.approx(
        [each.train and theirs[each.name] for each in bins]
    )
    assert len(counted) == 2 and [each.train.woe for each in counted] == pytest.approx(
        [each.applied for each in counted]
    )


def test_one_binned_feature_is_too_little_cover_for_a_redacted_one():
    """With the table of points, a reader could try each of its bins against the hidden sum."""
    skip = ["dependence", "weak_spots", "quality"]
    results = audited(card(), AUDITED[:100], report={"redact": ["age"]}, examples={"highest": 1}, skip=skip)
    assert [place.redacted for place in results.examples[0].distribution.values()] == [True] * 3
