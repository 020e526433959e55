"""A run with --set that asks a question of its own leaves the history as it was."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import EPOCH, QUICK, call, contents


def run(folder, *settings, minute):
    options = [word for setting in settings for word in ("--set", setting)]
    return call("run", "vendor.yaml", *options, cwd=folder, SOURCE_DATE_EPOCH=str(int(EPOCH) + 60 * minute))


@pytest.fixture(scope="module")
def three_months(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("months"), np.random.default_rng(0)
    days = pd.date_range("2023-07-01", "2023-10-31").repeat(12)
    rows = pd.DataFrame({"day": days, "pd": random.random(len(days)), "region": ["north", "south"] * 738})
    rows.assign(bad=(random.random(len(days)) < rows.pd).astype(int)).to_csv(folder / "rows.csv", index=False)
    data = {"path": "rows.csv", "date": "day", "score": "pd", "target": "bad"}
    config = {"data": data, "gates": [{"measure": "gini", "min": 0.3}], **QUICK}
    (folder / "vendor.yaml").write_text(yaml.safe_dump(config))
    for month in (7, 8, 9):
        assert run(folder, f"data.where.day=2023-0{month}", minute=month).status == 0
    return folder


@pytest.fixture
def folder(three_months, tmp_path):
    return shutil.copytree(three_months, tmp_path / "copy", symlinks=True)


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        (["data.where.day=2023-Q3"], "covers several"),
        (["data.where.day=2023-W33"], "covers only a part"),
        (["data.where={day: 2023-09, region: north}"], "sets data.where.region"),
        (["data.where.day=2023-09", "gates.0.min=0.9"], "sets gates.0.min"),
    ],
)
def test_a_one_off_changes_no_point_and_raises_no_alarm(folder, settings, why):
    series, latest = (folder / "reports/index.csv").read_text(), contents(folder / "reports/vendor/latest")
    ended = run(folder, *settings, minute=20)
    assert f"a one-off, since it {why}" in ended.err and "New:" not in ended.out
    assert (folder / "reports/index.csv").read_text() == series
    assert contents(folder / "reports/vendor/latest") == latest
    page = (folder / "reports/index.html").read_text()
    assert "1 one-off run" in page and ended.out.split()[-1].removeprefix("reports") in page


@pytest.mark.parametrize(
    ("settings", "points"),
    [
        (["data.where.day=2023-08", "data.path=rows.csv", "title=Renamed"], 3),
        (["data.where.day=2023-10", "gates.0.min=0.2"], 4),
    ],
)
def test_a_rerun_and_newer_data_join_the_series(folder, settings, points):
    ended = run(folder, *settings, minute=20)
    index = pd.read_csv(folder / "reports/index.csv")
    standing = index.run[index.kind == "run"].tolist()
    assert len(standing) == points and ended.out.split()[-1].removeprefix("reports/") in standing
    assert set(index.name[index.kind == "measure"]) == {"Gini"}  # the AUC would draw the same curve again
