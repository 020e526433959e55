"""No two tables of outcomes by score differ by only a few rows."""

from itertools import accumulate, combinations

import numpy as np
import pandas as pd
import pytest
from study.trials import Trial

from audit.report.document import report
from audit.stats.bands import aligned

ROWS = 400
SCORES = (np.arange(ROWS) + 0.5) / ROWS
OUTCOMES = 1 * (np.random.default_rng(0).random(ROWS) < SCORES)


def audited(rows_below, grades=None, **settings):
    rows = pd.DataFrame({"pd": SCORES, "default": OUTCOMES, "grade": np.digitize(SCORES, [0.26, 0.66])})
    settings |= {"data": {"score": "pd"}, "model": {"threshold": rows_below / ROWS, "adverse": "high"}}
    trial = Trial(None, rows, settings=settings | ({"grades": grades} if grades else {}))
    return trial.audited(["performance", "grades", "cut_offs", "segments"])


def published_edges(results):
    """The numbers of lowest-scored rows whose outcomes the tables add up to."""
    return {
        *accumulate(band.rows for band in reversed(results.evidence.calibration.bands)),
        *accumulate(grade.rows for grade in results.grades),
        *(round(ROWS * each.favourable_rate.value) for each in results.cut_offs),
        sum(row[0] for row in results.evidence.confusion.rows),
    }


@pytest.mark.parametrize("grades", [None, {"A": 0.26, "B": 0.66, "C": 1}, {"column": "grade"}])
@pytest.mark.parametrize("rows_below", [101, 104, 113, 114, 197, 203, 267])
def test_no_subtraction_leaves_a_few_rows(rows_below, grades):
    edges = published_edges(audited(rows_below, grades))
    assert rows_below in edges
    assert min(abs(first - second) for first, second in combinations(edges, 2)) >= 10


def test_the_report_says_that_a_grades_edge_moved():
    moved, exact = (audited(below, {"A": 0.26, "B": 1}) for below in (107, 114))
    assert [(each.rows, each.events) for each in moved.grades] == [
        (107, OUTCOMES[:107].sum()),
        (293, OUTCOMES[107:].sum()),
    ]
    assert [each.rows for each in exact.grades] == [104, 296]
    said = ["between the cut-off and a grade" in report(run).page for run in (moved, exact)]
    assert said == [True, False]


def test_a_grade_that_the_cut_off_splits_in_two_small_parts_joins_its_neighbours():
    results = audited(110, {"A": 0.26, "B": 0.29, "C": 1})
    assert {each.grade: each.rows for each in results.grades} == {"A": 110, "C": 290}


def test_grades_that_are_a_segment_keep_its_groups():
    results = audited(107, {"column": "grade"}, segments="grade")
    assert [each.rows for each in results.grades] == [104, 160, 136]


def test_bands_are_joined_where_rounded_points_cut_the_rows_almost_as_their_edge_does():
    scores = np.arange(400.0)
    above = scores >= 200
    above[[198, 203]] = True, False
    bands = aligned(np.split(np.arange(400), 4), scores, [above.astype(int)], 10)
    assert [len(band) for band in bands] == [100, 200, 100]
