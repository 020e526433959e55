"""The order of a model's runs, and the date that it goes by."""

import numpy as np
import pandas as pd
import pytest
from nightly_runs import Nights, march

from audit.config.schema import Config
from audit.sections.data.data_date import data_date


@pytest.mark.parametrize(
    ("audits", "standing"),
    [
        pytest.param([(2, 1), (4, 3), (5, 2)], [0, 2, 1], id="a backfill"),
        pytest.param([(2, 1), (3, 2), (4, 1), (5, 2)], [2, 3], id="reruns"),
        pytest.param([(2, None), (3, None)], [0, 1], id="no dates"),
        pytest.param([(20, None), (21, 3), (22, 2)], [0, 2, 1], id="dates that lag come after runs without"),
        pytest.param([(2, 1), (3, None), (4, 1)], [1, 2], id="a run without dates isn't the latest for good"),
        pytest.param([(2, 1), (4, 3), (5, None), (6, 2)], [0, 3, 1, 2], id="nor does a backfill displace it"),
        pytest.param([(2, 1), (3, 400), (4, 3), (5, 1)], [3, 1, 2], id="an extract from the future"),
        pytest.param([(1, 10), (2, 12), (3, 11), (20, 10)], [3, 2, 1], id="forecasts"),
    ],
)
def test_runs_go_by_their_data(audits, standing):
    nights = Nights()
    for night, day in audits:
        nights.audit(night, day)
    assert nights.standing == standing


def test_a_retrained_model_adds_a_point_on_the_newest_data_and_replaces_one_on_older():
    nights = Nights()
    for night, day, model in [(2, 1, "a"), (3, 2, "a"), (4, 2, "b"), (5, 2, "b"), (6, 1, "b")]:
        nights.audit(night, day, model=model)
    assert nights.standing == [4, 1, 3]


def days(first, last, rows=100):
    return [str(march(day)) for day in range(first, last + 1) for _ in range(rows)]


@pytest.mark.parametrize(
    ("dates", "today", "expected"),
    [
        pytest.param(days(1, 30), 31, 30, id="a rolling window"),
        pytest.param(days(1, 29) + days(30, 30, 10), 31, 30, id="its last day is quiet"),
        pytest.param(days(1, 30, 4), 31, 28, id="the last rows are too few to show"),
        pytest.param(days(9, 9) + ["9999-12-31"] * 200 + ["1900-01-01"] * 50, 31, 9, id="placeholders"),
        pytest.param(days(1, 9) + days(12, 12, 200), 10, 9, id="days still to come"),
        pytest.param(days(1, 30) + days(40, 40, 20), 90, 30, id="a slip that has come to pass"),
        pytest.param(days(9, 9, 1000) + days(10, 10, 20), 31, 9, id="a few rows after midnight"),
        pytest.param(
            [each for month in range(40) for each in days(*[30 - 30 * month] * 2)], 31, 30, id="months"
        ),
        pytest.param(days(20, 25), 10, 25, id="all are still to come"),
        pytest.param(days(9, 9, 9), 31, None, id="too few"),
        pytest.param(["9999-12-31"] * 50, 31, None, id="only placeholders"),
        pytest.param([None] * 50, 31, None, id="only blanks"),
    ],
)
def test_the_datas_date(dates, today, expected):
    column = pd.Series(np.array(dates, "datetime64[s]"))
    assert data_date(column, Config(data={"date": "day"}), march(today)) == (expected and march(expected))


def test_a_redacted_date_is_not_stored():
    config = Config(data={"date": "day"}, report={"redact": ["day"]})
    assert data_date(pd.Series(pd.to_datetime(days(1, 2))), config, march(3)) is None
