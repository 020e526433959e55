"""What `latest` means where runs have dates, in a workspace that is fresh, and for the documented jobs."""

import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml
from command_line import QUICK, call, contents, make_project, stored
from guide_steps import ROOT, blocks, commands

from audit.record import overviews
from audit.record.history import refresh_history

PAGE = blocks(ROOT / "docs" / "scheduling.md")
DATA = {"path": "test.csv", "target": "late", "date": "day"}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def audit(night, day, *, labels=True, seed=0, gates=()):
    """The run's folder, and the night on which its baseline was made. Both count the days of November."""
    config = make_project(
        Path(), seed=seed, data=DATA, baseline="reports/tiny/latest", gates=[*gates], **QUICK
    )
    rows = pd.read_csv("test.csv").assign(day=f"2023-11-{day:02}")
    (rows if labels else rows.assign(late=None)).to_csv("test.csv", index=False)
    ended = call("run", config, SOURCE_DATE_EPOCH=str(1_700_000_000 + 86_400 * (night - 14)))
    run = Path(ended.out.splitlines()[-1])
    comparison = stored(run)["comparison"]
    return run, comparison and int(comparison["old"]["created"][8:10])


@pytest.mark.slow
def test_latest_is_never_a_later_period_nor_the_same_run_again():
    assert audit(11, 2)[1] is None
    assert audit(12, 4, labels=False)[1] == 11
    assert audit(13, 6)[1] == 11  # the run of the 12th has no performance to compare with
    assert audit(14, 1)[1] is None
    assert audit(15, 4)[1] == 11
    assert audit(16, 6)[1] == 15
    assert audit(17, 6, seed=1)[1] == 16


@pytest.mark.slow
def test_a_run_repeats_and_replays_after_its_history_has_moved_on():
    gates = [{"measure": "roc_auc", "min": 0.999}]
    audit(11, 1, gates=gates)
    run, _ = audit(12, 2, gates=gates)
    assert [check["since"] for check in stored(run)["checks"] if check["kind"] == "gate"] == ["2023-11-11"]
    audit(13, 1)
    again, _ = audit(12, 2, gates=gates)
    assert again != run and contents(again) == contents(run)
    ended = call("verify", run, "--replay", "tiny.yaml")
    assert ended.status == 0 and "other numbers" not in ended.out, ended


def test_the_index_is_redrawn_only_for_a_history_that_changed(monkeypatch):
    run, _ = audit(11, 1)
    page = Path("reports/index.html").read_bytes()
    with monkeypatch.context() as patch:
        patch.delattr(overviews, "overview_of")
        refresh_history(Path("reports"))
    Path("reports/.index/tiny.json").write_text("{")
    refresh_history(Path("reports"))
    assert Path("reports/index.html").read_bytes() == page
    (run / "manifest.json").write_text("{}")
    refresh_history(Path("reports"))
    assert b"be read: tiny/" in Path("reports/index.html").read_bytes()
    Path("reports/tiny").rename("retired")
    refresh_history(Path("reports"))
    assert not list(Path("reports/.index").iterdir())


def test_a_fresh_workspace_takes_the_documented_baseline_with_out():
    shown = next(yaml.safe_load(text) for _, text in PAGE if text.startswith("baseline:"))
    ended = call("run", make_project(Path("models"), "cards", **shown, **QUICK), "--out", "audit-run")
    assert ended.status == 0 and "no baseline yet" in ended.err and "inconclusive gate.auc_drop" in ended.out
    assert not Path("reports").exists() and "New:" not in ended.out
    assert call("run", make_project(Path("models"), "loans", **shown, **QUICK), "--out", "other").status == 2


def test_the_documented_job_keeps_its_history_in_the_cache(tmp_path):
    job = next(yaml.safe_load(text)["audit"] for _, text in PAGE if text.startswith("audit:"))
    (arguments,) = commands(job["script"][-1])
    for number, alarm in enumerate(["new", "continuing"]):
        work = tmp_path / str(number)
        make_project(work, "audit", gates=[{"measure": "roc_auc", "min": 0.999}], **QUICK)
        for path in job["cache"]["paths"] * number:
            (tmp_path / "0" / path).rename(work / path)
        (work / "audit.log").write_text(call(*arguments, cwd=work, SOURCE_DATE_EPOCH=str(number)).out)
        subprocess.run(["sh", "-c", *job["after_script"]], cwd=work, check=True)
        assert f"(gate.roc_auc, {alarm}" in (work / "audit-run/summary.md").read_text(encoding="utf-8")
        assert (work / job["artifacts"]["reports"]["junit"]).exists()


def ended_as(script, output, status):
    """Runs the script with a stand-in for the command."""
    stand_in = re.sub(r"(\.venv/bin/)?model-audit", "audit", script)
    defined = f"audit() {{ echo '{output}'; return {status}; }}\n{stand_in}"
    return subprocess.run(["bash", "-c", defined], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("status", [0, 1])
def test_the_documented_job_ends_as_the_audit_does(status):
    job = next(yaml.safe_load(text)["audit"] for _, text in PAGE if text.startswith("audit:"))
    script = "\n".join(line for line in job["script"] if "install" not in line)
    assert ended_as(script, "FAIL", status).returncode == status


@pytest.mark.parametrize(
    ("output", "status", "mailed"),
    [
        ("PASS", 0, False),
        ("FAIL", 1, False),
        ("New: data.drift", 0, True),
        ("Error", 2, True),
        ("Traceback", 1, True),
    ],
)
def test_the_documented_cron_line_prints_only_news_and_errors(output, status, mailed):
    line = next(text for _, text in PAGE if text.startswith("0 2 * * *"))
    assert "%" not in line  # cron would end the command there
    assert ended_as(line.partition(" && ")[2], output, status).stdout == f"{output}\n" * mailed
