"""The monitoring page and its CSV."""

import csv
from datetime import timedelta
from io import StringIO

import numpy as np
import pytest
from nightly_runs import SKIPPED, Nights, found, index_of_a_year, march
from report_samples import Page

from audit.charts.style import ORANGE, styled
from audit.config.schema import Waiver
from audit.report.index.attempt import Attempt
from audit.report.index.overview import overview_of
from audit.report.index.page import Monitored, index_csv, index_html
from audit.report.index.series import trends_of
from audit.report.index.trends import trends


def rows(kind, *models):
    return [row for row in csv.DictReader(StringIO(index_csv(models))) if row["kind"] == kind]


def test_failures_and_new_runs_come_first_and_are_linked():
    sound, failing = Nights("a #1"), Nights("javascript:z")
    for night in range(2, 14):
        sound.audit(night, auc=0.8)
    failing.audit(2, auc=0.6, gate={"min": 0.7})
    html = index_html([sound.monitored(), failing.monitored()], ["broken/1"])
    page = Page(html)
    assert html == index_html([failing.monitored(), sound.monitored()], ["broken/1"])
    assert "13 runs of 2 models. The latest run failed for javascript:z. 1 finding is open" in page.text
    assert "Runs that can't be read: broken/1." in page.text
    links = [attributes["href"] for tag, attributes in page.tags if tag == "a"]
    assert links[-13:] == [
        "./javascript%3Az/20270302T000000Z/report.html",
        *(f"./a%20%231/202703{n + 2:02}T00{n:02}00Z/report.html" for n in range(11, -1, -1)),
    ]
    assert "0 runs" in Page(index_html([])).text


def test_no_id_is_used_twice():
    ids = [attributes["id"] for _, attributes in Page(index_of_a_year()).tags if "id" in attributes]
    assert len(ids) == len(set(ids)) > 3


def test_a_measure_is_drawn_by_date_against_the_limit_of_its_time():
    nights = Nights()
    nights.audit(2, auc=0.81)
    for night, auc, limit in [(3, 0.8, 0.7), (4, 0.78, 0.7), (8, 0.72, 0.75), (9, None, 0.75)]:
        nights.audit(night, auc=auc, gate={"min": limit})
    with styled():
        (panel,) = trends(trends_of(nights.runs), [run.entry.day for run in nights.runs])
    drawn = {line.get_color(): line.get_xydata() for line in panel.ax.lines if line.get_marker() == "None"}
    limits = drawn[ORANGE]
    assert limits[~np.isnan(limits[:, 0])].tolist() == [[0.5, 0.7], [4, 0.7], [4, 0.75], [7.5, 0.75]]
    assert [[0, 0.81], [1, 0.8], [2, 0.78], [6, 0.72]] in [points.tolist() for points in drawn.values()]
    listed = [
        [row[key] for key in ("date", "value", "min", "status")]
        for row in rows("measure", nights.monitored())
    ]
    assert listed[::2] == [
        ["2027-03-01", "0.81", "", ""],
        ["2027-03-03", "0.78", "0.7", "pass"],
        ["2027-03-08", "", "0.75", "inconclusive"],
    ]


def test_a_gate_that_is_taken_out_is_no_longer_open():
    nights = Nights()
    nights.audit(2, auc=0.6, gate={"min": 0.7}, data_drift=found("age"))
    nights.audit(3, auc=0.6, data_drift=found("age"))
    assert [row["check"] for row in rows("finding", nights.monitored())] == ["data.drift"]


@pytest.mark.parametrize("at_first", [{"labelled": 0}, {"labelled": 0.1, "auc": 0.7}])
def test_a_failure_that_late_labels_showed_is_on_top_until_later_ones_resolve_it(at_first):
    nights, gate = Nights(), {"min": 0.7, "inconclusive": "warn"}
    nights.audit(9, gate=gate, **at_first)
    nights.audit(9, 1, auc=0.6, gate=gate)
    text = Page(index_html([nights.monitored()])).text
    assert (
        "1 model. A failure on earlier data is still open for cards. 1 finding is open, 1 of them new."
        in text
    )
    nights.audit(9, 2, auc=0.8, gate=gate)
    states = [(row["status"], row["alarm"]) for row in rows("finding", nights.monitored())]
    assert states == [("inconclusive", "new"), ("pass", "resolved")]


def test_a_finding_is_new_for_one_night_though_no_later_run_can_judge_it():
    nights = Nights()
    nights.audit(2, data_drift=found("age"))
    for night, alarm in [(2, "new"), (3, "continuing")]:
        nights.audit(night, night, data_drift=SKIPPED)
        assert [row["alarm"] for row in rows("finding", nights.monitored())] == [alarm]


def test_waivers_show_for_a_month_either_side_of_their_end_unless_renewed():
    terms = [("a", 10), ("b", 39), ("c", 45), ("d", 70), ("e", 71), ("f", 45), ("f", 400), ("g", 9)]
    waivers = [Waiver(check=code, reason="Known", owner="Risk", expires=march(day)) for code, day in terms]
    nights = Nights()
    nights.audit(40, waivers=waivers)
    assert [row["check"] for row in rows("waiver", nights.monitored())] == ["a", "b", "c", "d"]
    text = Page(index_html([nights.monitored()])).text
    assert "2027-04-08 expired" in text and "2027-04-14 in 5 days" in text


def test_an_error_stays_on_top_until_a_run_becomes_the_latest():
    nights = Nights()
    nights.audit(5)
    errors = [Attempt(name="cards", created=nights.runs[0].entry.created + timedelta(1), ending="bad_input")]
    for night, day, on_top in [(7, 1, True), (8, 7, False)]:
        nights.audit(night, day)
        model = Monitored(overview_of(nights.runs, errors))
        assert ("left no report for cards" in index_html([model])) == on_top
        assert [(row["date"], row["status"]) for row in rows("error", model)] == [("2027-03-06", "bad_input")]


def test_users_text_stays_text():
    nights = Nights("=1+1", "<script>{{7*7}}")
    waiver = Waiver(check="data.drift", case="<b>", reason="Known", owner="@<script>", expires=march(3))
    nights.audit(2, data_drift=found("<script><!--chart 0-->"), waivers=[waiver])
    page = Page(index_html([nights.monitored()]))
    assert "script" not in {tag for tag, _ in page.tags} and "<script>{{7*7}}" in page.text
    (row,) = rows("waiver", nights.monitored())
    assert (row["model"], row["owner"]) == ("'=1+1", "'@<script>")
