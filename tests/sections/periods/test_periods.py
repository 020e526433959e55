"""The model over time."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from small_audits import check
from study.trials import Trial

from audit.errors import InputError
from audit.report.document import report
from audit.report.tables import csv_tables

CODE = "performance.period"


def loans(rows=8000, days=730, factor=lambda frame: 1):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "opened": pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, days, rows), "D"),
            "pd": random.uniform(0.02, 0.5, rows),
            "level": random.choice(["a", "b", "c"], rows),
            "w": random.uniform(1, 3, rows),
        }
    )
    frame["quarter"] = frame.opened.dt.to_period("Q").dt.strftime("%Y-Q%q")
    return frame.assign(default=1.0 * (random.random(rows) < frame.pd * factor(frame)))


def followed(rows, data=None, target="default", **settings):
    settings["data"] = {"score": "pd", "date": "opened", "features": ["level"], **(data or {})}
    sections = ["periods", "performance", "segments", "grades"]
    return Trial(None, rows, target=target, settings=settings).audited(sections)


def cases(results):
    return [case.name for case in check(results, CODE).cases]


def in_quarter(name, factor):
    return lambda frame: np.where(frame.quarter == name, factor, 1)


def test_an_interval_that_the_chart_cuts_short_is_marked():
    rows = loans(40_000)
    assert "Cut short" not in report(followed(rows, periods="quarter")).html()
    thin = rows[(rows.quarter != "2026-Q4") | (rows.index % 100 == 0)]
    assert "Cut short" in report(followed(thin, periods="quarter")).html()


def test_the_figures_are_those_of_each_quarters_rows():
    rows = loans()
    results = followed(rows, {"weight": "w"}, model={"threshold": 0.3, "adverse": "high"})
    assert [each.period for each in results.periods] == sorted(set(rows.quarter))
    for period in results.periods:
        own = rows[rows.quarter == period.period]
        expected = {
            "mean_prediction": np.average(own.pd, weights=own.w),
            "mean_actual": np.average(own.default, weights=own.w),
            "actual_expected": own.default @ own.w / (own.pd @ own.w),
            "roc_auc": roc_auc_score(own.default, own.pd, sample_weight=own.w),
            "favourable_rate": np.average(own.pd < 0.3, weights=own.w),
        }
        assert {key: period.measures[key].value for key in expected} == pytest.approx(expected)
        shares = rows.w.groupby([rows.quarter == period.period, rows.level]).sum().unstack().to_numpy()
        p, q = shares / shares.sum(axis=1, keepdims=True)
        assert period.rows == len(own)
        assert period.moved_most_psi == pytest.approx(((q - p) * np.log(q / p)).sum(), rel=0.01)
    assert check(results, CODE).status == "pass"
    assert '"2026-10-01","2026-12-31"' in csv_tables(results)["periods.csv"]


def test_one_bad_quarter_is_named_and_gated():
    gates = [{"measure": "latest_actual_expected", "max": 1.2}]
    results = followed(loans(factor=in_quarter("2026-Q4", 1.5)), gates=gates)
    assert cases(results) == ["2026-Q4: outcomes"]
    assert check(results, CODE).severity == "high"
    assert check(results, "gate.latest_actual_expected").status == "fail"
    assert "†" in report(results).page


def test_a_model_that_is_always_off_is_calibrations_finding():
    results = followed(loans(factor=lambda frame: 1.4))
    assert (check(results, CODE).status, check(results, "performance.calibration").status) == ("pass", "warn")


@pytest.mark.parametrize(("since", "named"), [("2025-10-01", 5), ("2026-01-01", 4)])
def test_a_lasting_change_names_the_wrong_periods_and_is_one_finding(since, named):
    rows = loans(factor=lambda frame: np.where(frame.opened >= since, 1.6, 1))
    results = followed(rows, grades={"A": 0.2, "B": 1})
    assert sorted(cases(results)) == [f"{name}: outcomes" for name in sorted(set(rows.quarter))[-named:]]
    for code in ("performance.calibration", "grades.backtest"):
        assert "follows from the finding “Some periods stand apart”" in check(results, code).message


def test_a_grade_that_fails_through_a_bad_quarter_alone_isnt_raised_again():
    def grades_check(elsewhere):
        rows = loans(
            factor=lambda frame: np.where(
                frame.pd > 0.2, 1, np.where(frame.quarter == "2026-Q2", 5, elsewhere)
            )
        )
        return check(followed(rows, grades={"A": 0.2, "B": 1}), "grades.backtest")

    assert "follows from the finding “Some periods stand apart”" in grades_check(1).message
    assert [case.name for case in grades_check(1.5).cases] == ["A"]


def test_of_two_periods_the_wrong_one_is_named():
    results = followed(loans(4000, 180, in_quarter("2025-Q1", 1.5)), periods="quarter")
    assert cases(results) == ["2025-Q1: outcomes"]


def test_a_bad_quarter_shows_among_hundreds_of_days():
    results = followed(loans(12000, 300, in_quarter("2025-Q2", 1.4)), periods="day")
    assert len(results.periods) == 300
    assert cases(results) == ["2025-Q2: outcomes"]
    assert "24 of 300" in report(results).page


def test_labels_that_are_still_arriving_arent_judged():
    rows = loans()
    late = (rows.quarter == "2026-Q4") & (rows.default == 0) & (rows.index % 3 > 0)
    results = followed(rows.assign(default=rows.default.mask(late)))
    assert [each.unjudged for each in results.periods] == [None] * 7 + ["arriving"]
    assert results.periods[-1].measures["actual_expected"].value > 1.5
    assert check(results, CODE).status == "pass"
    assert "in 2026-Q4, where labels are still arriving" in report(results).page
    evenly = followed(rows.assign(default=rows.default.mask(rows.index % 2 == 0)))
    assert not any(each.unjudged for each in evenly.periods)


def test_jumps_need_no_labels_and_a_calendar_feature_makes_none():
    rows = loans(4000).drop(columns="default")
    rows["level"] = rows.level.mask(rows.opened >= "2026-01-01", "a")
    rows["pd"] *= in_quarter("2025-Q2", 0.5)(rows)
    rows["year"] = rows.opened.dt.year
    results = followed(rows, {"features": ["level", "year"]}, target=None)
    assert sorted(cases(results)) == ["2025-Q2: score", *(f"2026-Q{n}: level" for n in range(1, 5))]
    assert results.period_summary.ever_moving == ["year"]
    message = check(results, CODE).message
    assert message.startswith("In 2025-Q2, the distribution of the score") and "level in 2026-Q1" in message


def test_a_recent_shift_is_told_as_lasting_and_the_average_drift_points_to_it():
    train, rows = loans(), loans()
    rows.loc[rows.opened >= "2026-11-01", "level"] = "a"
    data = {"score": "pd", "date": "opened", "features": ["level"]}
    trial = Trial(None, rows, train, settings={"data": data, "periods": "month"})
    results = trial.audited(["periods", "performance", "drift"])
    assert check(results, CODE).message.startswith("From 2026-11 on, the distribution of level differs")
    assert "Also" not in check(results, CODE).message
    assert check(results, "data.drift").message.endswith("some months do stand apart from the others.")


@pytest.mark.parametrize(
    ("rows", "days", "first"),
    [
        (8000, 365, "2025-01"),
        (1000, 365, "2025-Q1"),
        (8000, 60, "2025-W01"),
        (8000, 7, "2025-01-01"),
        (8000, 5000, "2025"),
    ],
)
def test_the_default_length_suits_the_rows(rows, days, first):
    assert followed(loans(rows, days)).periods[0].period == first


@pytest.mark.parametrize(("strays", "kept"), [(3, 2000), (600, 1400)])
@pytest.mark.parametrize("date", [pd.Timestamp("1900-01-01"), pd.NaT])
def test_stray_and_blank_dates_make_no_period_and_cant_be_subtracted(date, strays, kept):
    rows = loans(2000)
    results = followed(rows.assign(opened=rows.opened.mask(rows.index < strays, date)), periods="quarter")
    assert [each.period for each in results.periods] == sorted(set(rows.quarter))
    assert sum(each.rows for each in results.periods) == kept
    assert results.period_summary.stray + results.period_summary.undated == strays


def test_a_tiny_period_joins_its_neighbour_or_is_pooled_as_its_segment_is():
    rows = loans(2000)
    rows = pd.concat([rows[~rows.quarter.isin(["2025-Q3", "2026-Q4"])], rows[rows.quarter == "2026-Q4"][:4]])
    sizes = rows.groupby("quarter").size()
    results = followed(rows, periods="quarter")
    assert [each.period for each in results.periods] == list(sizes.index[:-1])
    assert results.periods[-1].rows == sizes["2026-Q3"] + 4
    both = followed(rows, periods="quarter", segments="quarter")
    assert [each.rows for each in both.periods] == [each.rows for each in both.evidence.segments[0].groups]


def test_a_few_labels_cant_be_had_by_subtraction():
    rows = loans(2000)
    last = rows.index[rows.quarter == "2026-Q4"]
    rows.loc[last[:4], "default"], rows.loc[last[4:], "default"] = 1, np.nan
    *earlier, latest = followed(rows, periods="quarter").periods
    assert (latest.share_labelled, latest.measures.get("mean_actual")) == (None, None)
    host = max(earlier, key=lambda each: each.rows)
    together = rows[rows.quarter.isin([host.period, latest.period])]
    assert host.measures["mean_actual"].value == pytest.approx(together.default.mean())


def test_periods_too_short_to_show_are_lengthened_and_few_outcomes_are_no_pass():
    results = followed(loans(300), periods="day")
    assert results.period_summary.asked == "day"
    assert min(each.rows for each in results.periods) >= 10
    assert check(results, CODE).status == "not_applicable"
    assert "would give too much away" in report(results).page


def test_a_redacted_date_leaves_only_the_periods_order():
    results = followed(loans(factor=in_quarter("2026-Q2", 1.5)), report={"redact": "opened"})
    assert cases(results) == ["period 6: outcomes"]
    assert "2026-" not in results.model_dump_json(include={"periods", "period_summary", "checks"})
    assert "2026" not in csv_tables(results)["periods.csv"]
    assert "period 6" in report(results).page


@pytest.mark.parametrize("dates", [pd.Timestamp("2026-01-01"), pd.Timestamp("1900-01-01"), pd.NaT])
def test_one_date_or_none_gives_no_section(dates):
    results = followed(loans(200).assign(opened=dates))
    assert not results.periods
    assert check(results, CODE).status == "not_applicable"


def test_periods_need_dates():
    with pytest.raises(InputError, match=r"Set data\.date"):
        followed(loans(200), {"date": None}, periods="month")


def test_points_quantiles_and_many_classes_are_followed_too():
    rows = loans(factor=in_quarter("2026-Q2", 1.6))
    bad, random = rows.quarter == "2026-Q2", np.random.default_rng(1)
    rows["amount"] = random.normal(size=len(rows)) + 0.6 * bad
    rows["stage"] = np.digitize(rows.pd + random.normal(0, 0.05, len(rows)), [0.2, 0.4])
    classifier = LogisticRegression(C=1e4).fit(rows[["pd"]], rows.stage)
    rows["stage"] = rows.stage.mask(bad & (rows.index % 3 == 0), 1)
    quantile = DummyRegressor(strategy="quantile", quantile=0.8).fit(rows[["pd"]], rows.amount)
    dated = {"data": {"date": "opened"}}
    for results in (
        followed(rows.assign(pd=700 - 400 * rows.pd)),
        Trial(quantile, rows, target="amount", settings=dated).audited(["periods"]),
        Trial(classifier, rows, target="stage", settings=dated).audited(["periods"]),
    ):
        assert cases(results)[0] == "2026-Q2: outcomes"
        assert "In 2026-Q2, the " in report(results).page


@pytest.mark.parametrize("also_bad, status", [(1, "not_applicable"), (1.6, "warn")])
def test_a_lasting_shift_is_left_to_the_drift_finding(also_bad, status):
    train, rows = loans(), loans(factor=in_quarter("2025-Q2", also_bad))
    rows.loc[rows.opened >= "2025-10-01", "level"] = "a"
    data = {"score": "pd", "date": "opened", "features": ["level"]}
    results = Trial(None, rows, train, settings={"data": data}).audited(["periods", "performance", "drift"])
    assert check(results, "data.drift").status == "warn"
    assert check(results, CODE).status == status
    assert "2025-Q4" in check(results, CODE).message
    assert check(followed(rows), CODE).status == "warn"  # without training rows, nothing else raises it


@pytest.mark.parametrize("placeholder", ["9999-12-31", "31/12/9999 00:00", "0001-01-01"])
def test_a_databases_placeholder_is_no_date(placeholder):
    rows = loans(1000).astype({"opened": str})
    rows.loc[:49, "opened"] = placeholder
    results = followed(rows)
    assert results.period_summary.undated == 50
    assert sum(each.rows for each in results.periods) == 950


def test_redacting_what_is_no_column_says_how_to_hide_a_derived_feature():
    with pytest.raises(InputError, match=r"no column 'ratio'.*redact one of its inputs"):
        followed(loans(100), report={"redact": ["ratio"]})
