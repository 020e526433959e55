"""Runs on a database whose tables of scores and outcomes go on growing."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import QUICK, call, stored
from sklearn.metrics import roc_auc_score

pytest.importorskip("sqlalchemy")

random = np.random.default_rng(0)
ROWS = pd.DataFrame({"account": random.permutation(600), "score": random.integers(400, 800, 600)})
ROWS["day"] = (pd.Timestamp("2023-06-01") + pd.to_timedelta(np.arange(600) // 6, "D")).astype(str)
ROWS["bad"] = (ROWS.score + random.normal(0, 100, 600) < 520).astype(int)


def query(text):
    return {"sql": {"url_env": "BANK", "query": text}}


def fill(scored_to, outcomes):
    with closing(sqlite3.connect("bank.db")) as bank:
        ROWS[ROWS.day <= scored_to].drop(columns="bad").to_sql(
            "scores", bank, if_exists="replace", index=False
        )
        outcomes[["account", "bad"]].to_sql("outcomes", bank, if_exists="replace", index=False)


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BANK", "sqlite:///bank.db")
    data = query("select * from scores") | {
        "where": {"day": "2023-07"},
        "train": query("select * from scores") | {"where": {"day": "2023-06"}},
        "outcomes": query("select * from outcomes"),
    }
    data |= {"id": "account", "date": "day", "score": "score", "target": "bad"}
    settings = {"model": {"scores": "falling_points"}, "data": data, **QUICK}
    (tmp_path / "vendor.yaml").write_text(yaml.safe_dump(settings))


def replay():
    return call("verify", "run", "--replay", "vendor.yaml")


@pytest.mark.parametrize("known_to", ["2023-05-31", "2023-06-20", "2023-07-20", "2023-07-31"])
def test_a_run_replays_after_more_scores_and_outcomes_have_come(tmp_path, known_to):
    known = ROWS[ROWS.day <= known_to]
    fill("2023-08-02", known)
    assert call("run", "vendor.yaml", "--out", "run").status == 0
    results, july = stored(tmp_path / "run"), known[known.day >= "2023-07-01"]
    source = results["data"]["test"]
    assert (source["rows_read"], source["unlabelled"]) == (186, 186 - len(july))
    if len(july):
        assert results["performance"]["roc_auc"]["value"] == pytest.approx(
            roc_auc_score(july.bad, -july.score)
        )
    fill("2023-12-31", ROWS)
    ended = replay()
    assert ended.status == 0 and "reproduced exactly" in ended.out and "wording" not in ended.out, ended
    assert ("audited rows had no outcome at the time" in ended.out) == (len(july) < 186)


@pytest.mark.parametrize(("row", "side"), [(10, "training"), (200, "audited")])
def test_a_corrected_outcome_fails_the_replay(row, side):
    fill("2023-12-31", ROWS)
    call("run", "vendor.yaml", "--out", "run")
    fill("2023-12-31", ROWS.assign(bad=ROWS.bad.mask(ROWS.index == row, 1 - ROWS.bad)))
    ended = replay()
    assert ended.status == 1 and f"the {side} rows' outcomes aren't those that the run had" in ended.out


def test_outcomes_that_came_out_of_order_fail_the_replay_with_a_remedy():
    fill("2023-12-31", ROWS.drop(index=200))
    call("run", "vendor.yaml", "--out", "run")
    fill("2023-12-31", ROWS)
    ended = replay()
    assert ended.status == 1 and "leave them out with data.outcomes.where" in ended.out


@pytest.mark.parametrize(
    ("period", "first", "last"),
    [("2023-W27", "2023-07-03", "2023-07-09"), ("2023-q2", "2023-04-01", "2023-06-30")],
)
def test_a_filter_hashes_as_the_same_condition_in_the_query(tmp_path, period, first, last):
    fill("2023-12-31", ROWS)
    inside = f"data.sql.query=select * from scores where day between '{first}' and '{last}'"
    call("run", "vendor.yaml", "--set", f"data.where.day={period}", "--out", "filter")
    call("run", "vendor.yaml", "--set", "data.where=null", "--set", inside, "--out", "query")
    filtered, queried = (stored(tmp_path / name)["data"]["test"] for name in ("filter", "query"))
    assert filtered == queried and filtered["rows_read"] == ROWS.day.between(first, last).sum()
