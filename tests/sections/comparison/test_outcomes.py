"""A comparison opens with what changed in outcome."""

import pytest
from sklearn.linear_model import LogisticRegression
from small_audits import audited, fitted, population

from audit.report import document
from audit.report.comparison_text import comparison_lines
from audit.results.base import Estimate
from audit.results.checks import Check
from audit.results.numbers import point
from audit.sections.comparison.compare import compare

SKIPPED = [
    "importance",
    "dependence",
    "interactions",
    "examples",
    "challengers",
    "stress",
    "drivers",
    "weak_spots",
]


def rows(seed):
    frame = population(seed)
    return frame.assign(sex=frame.sex.where(frame.index >= 20, "X"), male=(frame.sex == "M") * 1.0)


ROWS = rows(1)


def version(lean, threshold, **settings):
    """A model that adds `lean` to men's log-odds, its run, and each group's approval rate worked out directly."""
    features = ["a", "b", "male"] if lean else ["a", "b"]
    model = fitted(LogisticRegression(), rows(0), features)
    if lean:
        model.coef_[0, -1] = lean
    approved = (
        ROWS.assign(approved=model.predict_proba(ROWS[features])[:, 1] < threshold).groupby("sex").approved
    )
    run = audited(
        model,
        ROWS,
        skip=SKIPPED,
        model={"adverse": "high", "threshold": threshold},
        **{"protected": ["sex"]} | settings,
    )
    return run, approved.mean(), approved.sum().sum() / len(ROWS)


@pytest.fixture(scope="module")
def old():
    gate = {"measure": "favourable_ratio", "segment": "sex", "min": 0.8}
    return version(1.5, 0.5, gates=[gate], segments=[{"column": "sex", "reference": "M"}])


@pytest.fixture(scope="module")
def new():
    names = {"values": {"sex": {"F": "Women", "M": "Men"}}}
    return version(0, 0.4, data=names, segments=[{"column": "sex", "reference": "F"}])


def test_ratios_are_to_the_new_reference_and_leave_out_groups_that_are_now_too_small(old, new):
    comparison = compare(old[0], new[0])
    assert (comparison.approval.old.value, comparison.approval.new.value) == pytest.approx((old[2], new[2]))
    found = {each.group: (each.old.value, each.new.value) for each in comparison.ratios}
    assert found == {
        group: pytest.approx((old[1][group] / old[1]["F"], new[1][group] / new[1]["F"])) for group in "MX"
    }
    stricter = version(0, 0.4, report={"min_group": 25})[0]
    assert not [each for each in compare(old[0], stricter).ratios if "X" in (each.group, each.reference)]


def test_a_new_failure_comes_before_a_new_warning(new):
    def run(status, gate):
        finding = Check(code="data.drift", status=status, message="Moved.", kind="finding", section="drift")
        limit = Check(code="gate.ks", status=gate, message="Low.", kind="gate", section="performance")
        return new[0].model_copy(update={"checks": [finding, limit]})

    changes = compare(run("pass", "pass"), run("warn", "fail")).checks
    assert [each.code for each in changes] == ["gate.ks", "data.drift"]


def test_a_count_has_no_decimals():
    assert point(Estimate(value=3), "grades_failed", signed=True) == "+3"


def test_the_outcome_comes_first_and_the_settings_last(old, new):
    results = new[0].model_copy(update={"comparison": compare(old[0], new[0])})
    text, page = "\n".join(comparison_lines(results)), document.diff(results).html()
    for shown in (text, page[page.index("<main") :].replace("&#39;", "'")):
        order = [
            "The old run failed, and the new one doesn't.",
            f"The approval rate went from {old[2]:.1%} to {new[2]:.1%}.",
            "LogisticRegression",
            "Features removed: male.",
            "Resolved",
            "sex: Men against Women",
            "model.threshold",
        ]
        assert sorted(order, key=shown.index) == order
    # A gate that was taken out of the config hasn't been met.
    assert "Resolved, protected.proxy" in text
    assert "Not judged now, gate.favourable_ratio: In the old run: " in text
