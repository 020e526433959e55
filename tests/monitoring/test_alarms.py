"""What is new, continuing and resolved, night after night."""

from datetime import timedelta
from pathlib import Path

import pytest
from nightly_runs import SKIPPED, Nights, found, march

from audit.config.schema import Waiver
from audit.monitoring.timeline import PastRun
from audit.record.latest import entry_of
from audit.report.summary import summary_markdown
from audit.results.checks import Case
from audit.sections.judgement import Judgement

QUIET, RESOLVED = (None, None), ("resolved", None)
STRICT, LENIENT = {"min": 0.7}, {"min": 0.7, "inconclusive": "warn"}


def drift(*outcomes):
    nights = Nights()
    return [nights.alarm(night, data_drift=outcome) for night, outcome in enumerate(outcomes, 2)]


def test_a_finding_is_new_once_and_again_after_it_was_resolved():
    alarms = drift(found(), found("age"), found("age"), found(), found(), found("age"))
    assert alarms == [QUIET, ("new", 3), ("continuing", 3), RESOLVED, QUIET, ("new", 7)]


def test_a_check_that_cannot_be_judged_stays_open():
    blank = Judgement("inconclusive", "It is blank.", [Case(name="age", message="It is blank.")])
    alarms = drift(found("age"), SKIPPED, blank, found("age"))
    assert alarms == [("new", 2), ("unjudged", 2), ("unjudged", 2), ("continuing", 2)]


def test_another_case_or_a_graver_one_is_news_and_a_milder_one_is_not():
    nights = Nights()
    outcomes = [found("age"), found("age", "debt"), found("debt", severity="high"), found("debt")]
    outcomes += [found("debt", severity="high"), found("age", "debt")]
    checks = [nights.audit(night, data_drift=each)["data.drift"] for night, each in enumerate(outcomes, 2)]
    assert [check.alarm == "new" for check in checks] == [True, True, True, False, False, True]
    assert [check.news for check in checks] == [
        None,
        "now for debt",
        "more severe",
        None,
        None,
        "now for age",
    ]
    assert {check.since for check in checks} == {march(2)}


def test_a_warning_that_becomes_a_failure_is_news_once():
    nights = Nights()
    checks = [
        nights.audit(night, auc=auc, gate=LENIENT)["gate.roc_auc"]
        for night, auc in enumerate([0.7, 0.6, 0.7, 0.6], 2)
    ]
    assert [check.alarm for check in checks] == ["new", "new", "continuing", "continuing"]
    assert checks[1].news == "now fails"


def test_a_waiver_resolves_nothing_and_its_end_is_news():
    waivers = [Waiver(check="gate.roc_auc", reason="Known", owner="Risk", expires=march(3))]
    nights = Nights()
    assert nights.alarm(2, auc=0.6, gate=STRICT) == ("new", 2)
    assert nights.alarm(3, auc=0.6, gate=STRICT, waivers=waivers) == QUIET
    assert nights.alarm(4, auc=0.6, gate=STRICT, waivers=waivers) == ("new", 4)
    assert nights.results.checks[0].news == "no longer waived"
    assert nights.alarm(5, auc=0.6, gate=STRICT, waivers=waivers) == ("continuing", 4)


def test_an_old_day_neither_clears_nor_restarts_an_alarm():
    nights = Nights()
    for night in range(2, 8):
        nights.audit(night, data_drift=found("age") if night > 4 else found())
    assert nights.alarm(7, 1, data_drift=found()) == QUIET
    assert nights.alarm(7, 5, data_drift=found()) == QUIET
    assert nights.alarm(7, 2, data_drift=found("age")) == ("continuing", 5)
    assert nights.alarm(8, data_drift=found("age")) == ("continuing", 5)
    assert nights.alarm(9, data_drift=found()) == RESOLVED
    assert nights.alarm(9, 7, data_drift=found("age")) == ("continuing", 5)
    assert not nights.monitored().open
    assert nights.alarm(10, data_drift=found()) == QUIET


def test_what_a_backfill_finds_is_heard_once_and_hides_no_later_alarm():
    nights = Nights()
    nights.audit(10, data_drift=found())
    assert nights.alarm(10, 3, data_drift=found("age")) == ("new", 10)
    for day in (3, 4, 2):
        assert nights.alarm(11, day, data_drift=found("age")) == ("continuing", 10)
    assert nights.alarm(12, data_drift=found("age")) == ("new", 12)


NONE_OR_FEW = [{"labelled": 0}, {"labelled": 0.1, "auc": LENIENT["min"]}]  # too few to settle the gate


@pytest.mark.parametrize("at_first", NONE_OR_FEW)
def test_labels_that_come_three_days_late(at_first):
    nights, tonight, reruns = Nights(), [], []
    for night in range(2, 13):
        tonight.append(nights.alarm(night, gate=LENIENT, **at_first))
        if night > 4:
            reruns.append(nights.alarm(night, night - 4, auc=0.6 if 7 <= night <= 9 else 0.8, gate=LENIENT))
    waiting, open_ = ("continuing", 2), ("unjudged", 7)
    assert tonight == [("new", 2), *[waiting] * 5, *[open_] * 3, waiting, waiting]
    assert reruns == [QUIET, QUIET, ("new", 7), ("continuing", 7), ("continuing", 7), RESOLVED, QUIET, QUIET]


@pytest.mark.parametrize("at_first", NONE_OR_FEW)
def test_a_failure_is_news_though_the_gate_was_already_failing_for_lack_of_labels(at_first):
    nights = Nights()
    assert nights.alarm(2, gate=STRICT, **at_first) == ("new", 2)
    assert nights.alarm(2, auc=0.8, gate=STRICT) == RESOLVED
    assert nights.alarm(3, gate=STRICT, **at_first) == ("continuing", 2)
    assert nights.alarm(3, auc=0.6, gate=STRICT) == ("new", 3)


def test_a_pass_without_labels_does_not_resolve_what_the_labels_showed():
    nights = Nights()
    for night in (2, 3, 4):
        nights.audit(night, labelled=0, segments_gap=found())
    assert nights.alarm(4, 1, segments_gap=found("north: roc_auc")) == ("new", 4)
    assert nights.alarm(5, labelled=0.2, segments_gap=found()) == ("unjudged", 4)
    assert "**Still open** (segments.gap, not judged in this run; open since 2027-03-04)" in summary_markdown(
        nights.results
    )
    assert nights.alarm(5, 2, segments_gap=found("north: roc_auc")) == ("continuing", 4)
    assert nights.alarm(6, 3, segments_gap=found()) == RESOLVED
    assert "**Resolved** (segments.gap): It found nothing." in summary_markdown(nights.results)


def test_other_rows_and_other_periods_are_no_news():
    nights = Nights()
    for night in (2, 3):
        said = {
            "examples_outside_data": found(f"A{night}"),
            "performance_period": found(f"{march(night)}: age"),
        }
        checks = nights.audit(night, **said)
    assert {check.alarm for check in checks.values()} == {"continuing"}
    assert "A3" not in nights.runs[-1].entry.model_dump_json()


def test_since_outlasts_deleted_runs():
    nights = Nights()
    for night in (2, 3, 4):
        nights.audit(night, data_drift=found("age"))
    del nights.runs[:2]
    assert nights.alarm(5, data_drift=found("age")) == ("continuing", 2)


def test_a_finding_of_the_first_release_continues():
    old, nights = entry_of(Path(__file__).parents[1] / "record" / "format-1"), Nights()
    later = old.model_copy(update={"created": old.created + timedelta(1)})
    nights.runs = [PastRun("first", old), PastRun("second", later)]
    checks = nights.audit(2, importance_impurity_bias=found("age"), data_drift=found("age"))
    assert [(check.alarm, str(check.since)) for check in checks.values()] == [
        ("continuing", "2023-11-14"),
        ("new", "2027-03-02"),
    ]
    assert nights.alarm(3, importance_impurity_bias=found()) == RESOLVED
