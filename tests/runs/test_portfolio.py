import pickle
import re
import shutil
import signal
from pathlib import Path

import pytest
from command_line import QUICK, STAMP, call, finish, make_project, start, stored

from audit.record.history import refresh_history
from audit.runs.portfolio import folder_names


class Dies:
    def __reduce__(self):
        return signal.raise_signal, (int(signal.SIGKILL),)


@pytest.mark.slow
def test_a_portfolio_carries_on_and_its_log_tells_each_ending(tmp_path):
    make_project(tmp_path / "crash", "crash")
    (tmp_path / "crash" / "model.joblib").write_bytes(pickle.dumps(Dies()))
    make_project(tmp_path / "typo", "typo", titel="x")
    make_project(tmp_path / "lost", "lost", data={"path": "test.csv", "target": "lat"})
    make_project(tmp_path / "cards", "audit", **QUICK)
    make_project(tmp_path / "loans", "audit", **QUICK, gates=[{"measure": "roc_auc", "min": 0.999}])
    configs = ["crash/crash.yaml", "typo/typo.yaml", "lost/lost.yaml", "cards/audit.yaml", "loans/audit.yaml"]
    ended = finish(start("run", *configs, cwd=tmp_path))

    assert ended.status == 3, ended
    for config, verdict in zip(configs, ["ERROR", "ERROR", "ERROR", "PASS", "FAIL"], strict=True):
        assert f"{config}: {verdict}" in ended.out
    assert ended.out.endswith("1 passed, 1 failed a check, 2 had bad input, 1 broke down. Exit status 3.\n")
    assert ended.out.splitlines()[-4:-1] == [
        "Failed a check: loans/audit.yaml (gate.roc_auc)",
        "Had bad input: typo/typo.yaml, lost/lost.yaml",
        "Broke down: crash/crash.yaml",
    ]
    (news,) = re.findall("^New: .*", ended.out, re.MULTILINE)
    assert "loans/audit.yaml (gate.roc_auc" in news and "at least 0.999. [new]" in ended.out
    assert "crash/crash.yaml: Error: the audit's process died" in ended.err
    assert "typo/typo.yaml: Error: typo.yaml, line" in ended.err and "'late'" in ended.err
    assert re.search(r"^\d{4}-\d\d-\d\dT[\d:]{8}Z \[cards-audit\] Scoring$", ended.err, re.MULTILINE)
    assert "Traceback" not in ended.err
    reports, errors = tmp_path / "reports", ["crash", "typo", "lost"]
    assert {path.name for path in reports.iterdir()} == {
        "cards-audit",
        "loans-audit",
        "index.html",
        "index.csv",
        ".index",
        *errors,
        *(f"{name}.error.json" for name in errors),
    }
    assert stored(reports / "loans-audit" / "latest")["status"] == "fail"
    index = (reports / "index.html").read_text(encoding="utf-8")
    assert f"cards-audit/{STAMP}/report.html" in index and f"loans-audit/{STAMP}/report.html" in index
    assert "Error: broke down" in index and "Error: bad input" in index and "Unfinished" not in index


@pytest.mark.slow
def test_with_out_each_config_has_its_own_folder_and_none_is_overwritten(tmp_path):
    configs = [make_project(tmp_path, name, **QUICK) for name in ("first", "second")]
    (tmp_path / "out" / "first").mkdir(parents=True)
    (tmp_path / "out" / "first" / "notes.txt").write_text("mine")
    assert call("run", *configs, "--out", tmp_path / "out").status == 2
    assert [path.name for path in (tmp_path / "out" / "first").iterdir()] == ["notes.txt"]
    assert call("verify", tmp_path / "out" / "second").status == 0
    assert "second/report.html" in (tmp_path / "out" / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("configs", "names"),
    [
        (["a.yaml", "x/b.yaml", "x/../a.yaml"], ["a", "b"]),
        (["x/a.yaml", "y/A.yaml"], ["x-a", "y-A"]),
        (["p/x/a.yaml", "q/x/a.yaml"], ["p-x-a", "q-x-a"]),
        (["a.yaml", "a.yml"], ["a.yaml", "a.yml"]),
        (["x/a.yaml", "x/a.yml", "y/a.yaml", "y/a.yml"], ["x-a.yaml", "x-a.yml", "y-a.yaml", "y-a.yml"]),
    ],
)
def test_folder_names_are_distinct(configs, names):
    assert list(folder_names([Path(config) for config in configs]).values()) == names


def test_latest_is_the_newest_run_and_damage_stops_nothing(recorded, tmp_path):
    model = tmp_path / "tiny"
    for name in ("20200101T000000Z", "20210101T000000Z", f"{STAMP}-10", f"{STAMP}-9", ".0a1b.partial"):
        shutil.copytree(recorded[1], model / name)
    (model / "20200101T000000Z" / "manifest.json").write_bytes(b"\xff{")
    (model / "20210101T000000Z" / "manifest.json").unlink()
    refresh_history(tmp_path)
    assert (model / "latest").readlink() == Path(f"{STAMP}-10")
    index = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert f"tiny/{STAMP}-9/report.html" in index and "partial" not in index
    assert "tiny/20200101T000000Z" in index and "tiny/20210101T000000Z" in index


def test_a_run_that_lands_while_the_index_is_written_is_not_missed(recorded, tmp_path, monkeypatch):
    from audit.record import history

    def overtaken(*arguments, draw=history.index_html):
        shutil.copytree(recorded[1], tmp_path / "tiny" / f"{STAMP}-2", dirs_exist_ok=True)
        return draw(*arguments)

    shutil.copytree(recorded[1], tmp_path / "tiny" / STAMP)
    monkeypatch.setattr(history, "index_html", overtaken)
    refresh_history(tmp_path)
    assert f"{STAMP}-2/" in (tmp_path / "index.html").read_text(encoding="utf-8")
    assert (tmp_path / "tiny" / "latest").readlink() == Path(f"{STAMP}-2")


def test_someone_elses_index_and_latest_are_left_alone(recorded, tmp_path):
    shutil.copytree(recorded[1], tmp_path / "tiny" / STAMP)
    theirs = [tmp_path / "index.html", tmp_path / "index.csv", tmp_path / "tiny" / "latest"]
    for path in theirs:
        path.write_text("mine")
    refresh_history(tmp_path)
    assert [path.read_text() for path in theirs] == ["mine"] * 3


def nightly(folder, baseline="reports/tiny/latest"):
    gate = {"measure": "roc_auc", "change": True, "min": -0.01}
    return make_project(folder, baseline=baseline, gates=[gate], **QUICK)


@pytest.mark.slow
def test_a_config_that_compares_with_its_latest_run_can_make_its_first(tmp_path):
    config, latest = nightly(tmp_path), tmp_path / "reports/tiny/latest"
    assert call("validate", config, cwd=tmp_path).status == 0
    first = call("run", config, cwd=tmp_path)
    assert first.status == 1 and "inconclusive gate.roc_auc" in first.out and "no earlier run" in first.err
    assert call("run", config, cwd=tmp_path, SOURCE_DATE_EPOCH="1700086400").status == 0
    assert call("verify", latest.with_name(STAMP), "--replay", config).status == 0

    shutil.rmtree(latest.resolve())
    assert call("run", config, cwd=tmp_path, SOURCE_DATE_EPOCH="1700172800").status == 0
    assert stored(latest)["comparison"]["old"]["created"] == "2023-11-14T22:13:20Z"


@pytest.mark.parametrize("baseline", ["report/tiny/latest", "reports/other/latest", "reports/tiny/approved"])
def test_any_other_baseline_must_exist(tmp_path, baseline):
    ended = call("run", nightly(tmp_path, baseline), cwd=tmp_path)
    assert ended.status == 2 and baseline in ended.err
