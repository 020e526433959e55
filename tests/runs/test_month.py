"""The month of nightly runs in docs/scheduling.md, run as the page shows it and checked against what it says."""

import csv
import re
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import QUICK, call, stored
from guide_steps import ROOT, blocks, commands
from nightly_runs import march
from report_samples import Page
from scipy.special import expit, ndtri
from sklearn.linear_model import LogisticRegression

pytestmark = pytest.mark.slow
PAGE = ROOT / "docs" / "scheduling.md"
SHOWN_NIGHT, LAG, LOST_DAY, ROWS = 21, 14, 8, 1000


def rows_of(day, rows=ROWS):
    """Incomes creep up until the 26th. From the 10th to the 14th, debt says less of who defaults."""
    random = np.random.default_rng(0)  # the same people every day, so that nothing but the story changes
    creep = np.interp(day, [1, 11, 12, 16, 17, 26, 27], [0, 0.27, 0.34, 0.4, 0.54, 1, 0])
    income, debt = (random.permutation(ndtri((np.arange(rows) + 0.5) / rows)) for _ in range(2))
    chance = expit((0.4 if 10 <= day <= 14 else 1.6) * debt)
    columns = {"account": [f"{day}/{n}" for n in range(rows)], "day": march(day), "income": income + creep}
    columns |= {"debt": debt, "region": ["north", "south"] * (rows // 2)}
    return pd.DataFrame(columns).assign(default=(random.random(rows) < chance).astype(int))


def first(kind):
    return next(text for each, text in blocks(PAGE) if each == kind)


def on_night(night, arguments):
    """The page's command, with its date moved to another night."""
    shift = timedelta(night - SHOWN_NIGHT)
    return [
        re.sub(r"2027-\d\d-\d\d", lambda day: str(date.fromisoformat(day[0]) + shift), a) for a in arguments
    ]


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    """The working directory, and how each command ended, by night."""
    folder = tmp_path_factory.mktemp("month")
    train = rows_of(0, 4000)
    train.to_parquet(folder / "train.parquet")
    joblib.dump(
        LogisticRegression().fit(train[["income", "debt"]], train["default"]), folder / "model.joblib"
    )
    (folder / "cards.yaml").write_text(first("yaml") + yaml.safe_dump(QUICK))
    for name in ("extracts", "outcomes"):
        (folder / name).mkdir()

    def extract(day):
        rows_of(day).drop(columns="default").to_parquet(folder / f"extracts/{march(day)}.parquet")

    tonight, relabelled = commands(first("sh"))
    endings = {}
    for night in range(2, 32):
        labelled = night - 1 - LAG
        if labelled >= 1:
            outcomes = rows_of(labelled)[["account", "default"]]
            outcomes.to_parquet(folder / f"outcomes/{march(labelled)}.parquet")
        if night - 1 != LOST_DAY:
            extract(night - 1)
        todo = [on_night(night, tonight), *[on_night(night, relabelled)] * (labelled >= 1)]
        if night == LOST_DAY + 2:
            extract(LOST_DAY)
            todo.append(on_night(LOST_DAY + 1, tonight))
        for minute, arguments in enumerate(todo):
            clock = int(datetime.combine(march(night), time(2, minute), UTC).timestamp())
            endings.setdefault(night, []).append(call(*arguments, cwd=folder, SOURCE_DATE_EPOCH=str(clock)))
        (folder / f"index-{night}.html").write_bytes((folder / "reports/index.html").read_bytes())
        last_good = night - 1 if night == LOST_DAY + 1 else night
        assert (folder / "reports/cards/latest").readlink() == Path(f"202703{last_good:02}T020000Z")
    return folder, endings


def results_of(folder, ended):
    return stored(folder / ended.out.splitlines()[-1])


def codes(folder, endings, alarm):
    runs = [results_of(folder, ended) for ended in endings if ended.status < 2]
    return [check["code"] for run in runs for check in run["checks"] if check["alarm"] == alarm]


def index_text(folder, night):
    return Page((folder / f"index-{night}.html").read_text(encoding="utf-8")).text


def test_the_nights_go_as_the_table_says(month):
    folder, endings = month
    text = PAGE.read_text(encoding="utf-8")
    table = re.findall(r"^\| (\d+) March \|[^|]*\|([^|]*)\| (\d) \|$", text, re.MULTILINE)
    told = {int(night): re.findall("`(.*?)`", new) for night, new, _ in table}
    for night, ended in endings.items():
        lines = re.findall(r"^New: (.*)", "".join(each.out for each in ended), re.MULTILINE)
        printed = [code for line in lines for code in line.split(", ")]
        assert printed == codes(folder, ended, "new") == told.get(night, []), (night, ended)
    worst = {night: max(each.status for each in ended) for night, ended in endings.items()}
    assert [worst[int(night)] for night, _, _ in table] == [int(status) for _, _, status in table]
    assert "Twelve nights of this month fail. Only four nights have news" in text
    assert (list(worst.values()).count(1), sum(map(bool, told.values()))) == (12, 4)
    resolved = {
        night: found for night, ended in endings.items() if (found := codes(folder, ended, "resolved"))
    }
    assert resolved == {28: ["gate.income", "data.drift"], 30: told[25]}


def test_the_output_is_as_shown(month):
    folder, endings = month
    ended = endings[SHOWN_NIGHT][0]
    assert first("text") in ended.out
    assert "No audited row has a label. [continuing since 2027-03-02]" in ended.out
    summary = (folder / ended.out.splitlines()[-1] / "summary.md").read_text(encoding="utf-8")
    assert "(gate.income, continuing since 2027-03-18)" in summary


@pytest.mark.parametrize(("night", "command"), [(2, 0), (18, 1)])
def test_an_old_night_replays_after_the_folders_have_grown(month, night, command):
    folder, endings = month
    run = endings[night][command].out.splitlines()[-1]
    options = on_night(night, commands(first("sh"))[command])[2:]
    ended = call("verify", run, "--replay", "cards.yaml", *options, cwd=folder)
    assert ended.status == 0 and "reproduced exactly" in ended.out, ended
    assert f"left out {31 - night} files of the audited data that the run didn't have" in ended.out


def test_rows_without_labels_get_drift_and_segments(month):
    folder, endings = month
    run = results_of(folder, endings[SHOWN_NIGHT][0])
    assert (run["evidence"]["test"]["rows"], run["evidence"]["test"]["labelled"]) == (ROWS, 0)
    assert [group["rows"] for group in run["evidence"]["segments"][0]["groups"]] == [ROWS // 2] * 2
    assert run["evidence"]["drift"]["features"][0]["psi"]["value"] > 0.25


def test_the_index_follows_each_gate_by_the_datas_date(month):
    folder, endings = month
    with (folder / "reports/index.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    income, auc = (
        [row for row in rows if (row["kind"], row["check"]) == ("measure", code)]
        for code in ("gate.income", "gate.roc_auc")
    )
    assert [row["date"] for row in income] == [str(march(day)) for day in range(1, 31)]
    psi = [float(row["value"]) for row in income]
    assert psi[:26] == sorted(psi[:26]) and psi[25] > 0.8 and {row["max"] for row in income} == {"0.25"}
    for row in income:
        (shift,) = (
            s
            for s in stored(folder / "reports" / row["run"])["evidence"]["drift"]["features"]
            if s["feature"] == "income"
        )
        assert shift["psi"] == {end: float(row[end]) for end in ("value", "low", "high")}
    assert [row["status"] for row in auc] == ["pass"] * 9 + ["fail"] * 5 + ["pass"] * 2 + [
        "inconclusive"
    ] * 14
    assert [(row["date"], row["status"]) for row in rows if row["kind"] == "error"] == [
        ("2027-03-09", "bad_input")
    ]
    made = sum(ended.status < 2 for night in endings.values() for ended in night)
    assert len(list((folder / "reports/cards").glob("2027*/report.html"))) == made == 46


def test_the_index_shows_the_broken_night_and_what_is_open(month):
    folder, _ = month
    assert "Error: bad input. The audit of 9 March 2027" in index_text(folder, 9)
    assert "left no report" not in index_text(folder, 10)
    text = index_text(folder, 26)
    assert "gate.income Continuing since 2027-03-18" in text
    assert "gate.roc_auc Continuing since 2027-03-25 Last judged on the data of 2027-03-11" in text
    assert re.search("Resolved [^.]*. gate.income On 2027-03-28", index_text(folder, 31))
