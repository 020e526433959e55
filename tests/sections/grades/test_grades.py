"""Back-tests of rating grades."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from small_audits import check
from study.trials import Trial

from audit.errors import InputError
from audit.report.document import report
from audit.report.tables import csv_tables

# Rows, events, probability, Jeffreys' p and the binomial p, from the tests of the meliora package.
REFERENCE = {
    "A": (406, 55, 0.1034290609, 0.01995857, 0.02389227),
    "B": (480, 41, 0.0995239599, 0.84955196, 0.86744061),
    "C": (114, 10, 0.0957193244, 0.59864873, 0.66055279),
}
BY_COLUMN = {"column": "grade"}


def book(**grades):
    """Each grade has its rows, events and score."""
    return pd.concat(
        [
            pd.DataFrame({"grade": name, "pd": score, "default": 1 * (np.arange(rows) < events)})
            for name, (rows, events, score, *_) in grades.items()
        ],
        ignore_index=True,
    )


def graded(rows, grades=BY_COLUMN, data=None, target="default", **settings):
    settings |= {"grades": grades, "data": {"score": "pd", **(data or {})}}
    return Trial(None, rows, target=target, settings=settings).audited(["grades", "performance", "segments"])


def listed(results, field="grade"):
    return [getattr(grade, field) for grade in results.grades]


def test_the_reference_values_are_reproduced():
    rows = book(**REFERENCE)
    results = graded(rows)
    for grade in results.grades:
        found = (grade.rows, grade.events, grade.predicted, grade.jeffreys_p, grade.binomial_p)
        assert found == pytest.approx(REFERENCE[grade.grade], abs=1e-8)
    summary = results.grade_summary
    assert summary.variation == pytest.approx(0.474021, abs=1e-6)
    assert summary.measures["grade_concentration"].value == pytest.approx(0.184499, abs=1e-6)
    assert summary.measures["grade_auc"].value == pytest.approx(roc_auc_score(rows.default, rows.pd))
    assert check(results, "grades.backtest").status == "pass"  # A's p is under 5% only before the correction
    assert "0.0200" in report(results).page
    assert '"jeffreys_p"' in csv_tables(results)["grades.csv"]


def test_a_score_on_a_cut_off_has_that_grade_and_one_beyond_them_has_its_own():
    rows = book(a=(50, 1, 0.01), b=(60, 1, 0.011), c=(70, 30, 0.4))
    results = graded(rows, {"A": 0.01, "B": 0.04, "C": 0.15})
    assert listed(results) == ["A", "B", "C", "(above C)"]
    assert listed(results, "rows") == [50, 60, 0, 70]
    assert "(above C)" in report(results).page
    in_per_cent = graded(
        rows.assign(pd=100 * rows.pd), {"A": 1, "B": 4, "C": 15}, model={"scores": "percentages"}
    )
    assert listed(in_per_cent, "rows") == [50, 60, 0, 70]


def test_a_wrong_grade_is_one_finding():
    results = graded(book(A=(2000, 40, 0.02), B=(1000, 100, 0.05), C=(500, 100, 0.2)))
    found = check(results, "grades.backtest")
    assert [case.name for case in found.cases] == ["B"]
    assert "10.0%, against 5.0% predicted (100 events in 1,000 rows)" in found.message
    assert (
        "follows from the finding “Some grades fail their back-test”"
        in check(results, "performance.calibration").message
    )


def test_a_gap_must_be_material_and_caution_is_less_grave():
    assert check(graded(book(A=(20000, 2200, 0.1), B=(500, 100, 0.2))), "grades.backtest").status == "pass"
    cautious = book(A=(4000, 280, 0.1), B=(8000, 2400, 0.3))
    assert check(graded(cautious, model={"adverse": "high"}), "grades.backtest").severity == "low"
    assert check(graded(cautious, model={"adverse": "low"}), "grades.backtest").severity == "medium"


def test_too_few_rows_are_no_pass_and_certainty_is_left_to_calibration():
    assert check(graded(book(A=(20, 0, 0.01), B=(20, 1, 0.05))), "grades.backtest").status == "not_applicable"
    certain = graded(book(A=(300, 2, 0.0), B=(500, 100, 0.2)))
    assert certain.grades[0].binomial_p == 0
    assert not check(certain, "grades.backtest").cases
    assert [case.name for case in check(certain, "performance.calibration").cases] == ["certainty"]


@pytest.mark.parametrize(
    "names",
    [
        ["AAA", "AA", "A", "BBB"],
        ["8", "9", "10", "11"],
        ["4", "3", "2", "1"],
        ["good", "fair", "weak", "bad"],
    ],
)
def test_a_columns_grades_follow_the_score(names):
    rows = book(**{name: (50, 5, 0.05 * (at + 1)) for at, name in enumerate(names)})
    assert listed(graded(rows.sample(frac=1, random_state=0))) == names


def test_ordered_names_keep_their_order_and_a_reversal_is_found():
    scores = [0.01, 0.02, 0.05, 0.04, 0.1, 0.2]
    rows = book(**{name: (2000, 2000 * score, score) for name, score in zip("ABCDEF", scores, strict=True)})
    assert listed(results := graded(rows)) == list("ABCDEF")
    assert [(pair.lower, pair.clear) for pair in results.grade_summary.reversals] == [("C", False)]

    points = book(A=(900, 10, 700), B=(900, 120, 650), C=(900, 50, 600), D=(900, 300, 500))
    results = graded(points, {"A": 999, "B": 660, "C": 620, "D": 550})
    assert listed(results) == list("ABCD")
    assert listed(results, "jeffreys_p") == [None] * 4
    assert [case.name for case in check(results, "grades.backtest").cases] == ["B and C"]
    assert "Jeffreys" not in report(results).page.split('id="grades"')[1].split("</section>")[0]


def test_weights_give_effective_counts_whatever_their_scale():
    rows = book(**REFERENCE).assign(w=np.tile([100.0, 300.0], 500))
    grade = graded(rows, data={"weight": "w"}).grades[-1]
    own = rows[rows.grade == "A"]
    size, rate = own.w.sum() ** 2 / (own.w**2).sum(), np.average(own.default, weights=own.w)
    assert (grade.rows, grade.events, grade.observed.value) == (406, 55, pytest.approx(rate))
    assert grade.jeffreys_p == pytest.approx(
        stats.beta.cdf(own.pd[0], size * rate + 0.5, size * (1 - rate) + 0.5)
    )


def test_rates_are_per_unit_of_exposure():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"pd": random.choice([0.1, 0.5], 3000), "years": random.uniform(0.2, 1, 3000)})
    rows["claims"] = random.poisson(rows.years * np.where(rows.pd > 0.2, 0.8, 0.1))
    results = graded(
        rows, {"low": 0.2, "high": 9}, {"exposure": "years"}, "claims", model={"scores": "rates"}
    )
    high, own = results.grades[1], rows[rows.pd > 0.2]
    assert (high.events, high.jeffreys_p) == (own.claims.sum(), None)
    assert high.observed.value == pytest.approx(own.claims.sum() / own.years.sum())
    assert [case.name for case in check(results, "grades.backtest").cases] == ["high"]


def test_without_labels_only_the_sizes_are_given():
    results = graded(book(**REFERENCE).drop(columns="default"), target=None)
    assert (listed(results, "rows"), listed(results, "events")) == ([114, 480, 406], [None] * 3)
    assert check(results, "grades.backtest").status == "not_applicable"
    assert "Herfindahl index of 0.18" in report(results).page


SMALL = {"A": (300, 3, 0.01), "B": (100, 5, 0.05), "Secret": (3, 2, 0.5)}


def test_a_small_grade_joins_its_neighbour_or_is_pooled_as_its_segment_is():
    results = graded(book(**SMALL))
    assert [(each.rows, each.events, each.joined) for each in results.grades] == [
        (300, 3, False),
        (103, 7, True),
    ]
    assert "Secret" not in results.model_dump_json()
    both = graded(book(**SMALL), segments="grade")
    groups = both.evidence.segments[0].groups
    assert [(each.rows, each.events) for each in groups] == [(303, 5), (100, 5)]
    assert [(each.rows, each.events) for each in both.grades] == [(303, 5), (100, 5)]


@pytest.mark.parametrize(("blank", "sizes"), [(3, [300, 100]), (12, [288, 100, 12])])
def test_rows_without_a_grade_cant_be_had_by_subtraction(blank, sizes):
    rows = book(A=SMALL["A"], B=SMALL["B"])
    assert listed(graded(rows.assign(grade=rows.grade.mask(rows.index < blank))), "rows") == sizes


def test_a_redacted_column_is_masked():
    results = graded(book(Prime=SMALL["A"], Subprime=SMALL["B"]), report={"redact": "grade"})
    assert listed(results) == ["masked 1 of 2", "masked 2 of 2"]
    assert "Subprime" not in results.model_dump_json()


def test_a_segments_events_are_withheld_with_its_labels():
    rows = book(A=(300, 3, 0.01), B=(100, 5, 0.05), C=(50, 2, 0.1))
    rows["default"] = rows.default.mask(rows.index >= 404)
    results = graded(rows, segments="grade")
    assert [group.events for group in results.evidence.segments[0].groups] == [5, 5, None]
    assert listed(results, "events") == [5, 5]


@pytest.mark.parametrize(
    ("grades", "message"),
    [
        ({"A": 1, "B": 4, "C": 100}, "from 0 to 1"),
        ({"A": 0.1, "B": 0.05, "C": 1}, "must all rise"),
        ({"A": 1}, "2 to 100 grades"),
        ({"column": "grde"}, "no column 'grde'"),
        ({"column": "key"}, "the limit is 100 grades"),
    ],
)
def test_mistakes_are_refused(grades, message):
    with pytest.raises(InputError, match=message):
        graded(book(**REFERENCE).assign(key=range(1000)), grades)


def test_the_measures_can_be_gated():
    gates = [{"measure": "grade_concentration", "max": 0.1}, {"measure": "grades_failed", "max": 0}]
    results = graded(book(**REFERENCE), gates=gates)
    assert [check(results, f"gate.{gate['measure']}").status for gate in gates] == ["fail", "pass"]


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("falling", [False, True])
def test_no_few_rows_lie_between_a_grades_edge_and_a_deciles(by_column, falling):
    rows = pd.DataFrame({"pd": np.arange(1, 1001) / 2000, "default": 1 * (np.arange(1000) % 4 == 0)})
    highest = {"A": 103 / 2000, "B": 499 / 2000, "C": 750 / 2000, "D": 1}
    rows["grade"] = pd.cut(rows.pd, [0, *highest.values()], labels=list(highest)).astype(str)
    model = {"scores": "falling_points"} if falling else {}
    results = graded(rows, BY_COLUMN if by_column else highest, model=model)
    bands = sorted(results.evidence.calibration.bands, key=lambda band: band.low)
    edges = np.cumsum([band.rows for band in bands])
    assert edges.tolist() == [103, 200, 300, 400, 499, 600, 700, 800, 900, 1000]
    assert bands[0].actual.value == pytest.approx(rows.default[:103].mean())
