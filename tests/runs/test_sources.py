"""A partitioned folder, a filter and joined outcomes, through every command."""

import hashlib
import shutil

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import call, contents, stored
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from small_audits import FEATURES, fitted, population

from audit.sections.listed import SECTIONS

ROWS = population(rows=900).assign(
    opened=pd.date_range("2026-01-01", periods=900, freq="144min"),
    month=lambda rows: rows.opened.dt.strftime("%Y-%m"),
    split=np.tile(["one", "two"], 450),
)
AUDITED = ROWS[(ROWS.month == "2026-03") & (ROWS.split == "one")]
LABELLED = ROWS[:800]
MODEL = fitted(LogisticRegression(), ROWS)
KEPT = ("performance", "challengers", "comparison")
CONFIG = {
    "model": {"path": "model.joblib", "allow_pickle": True},
    "data": {
        "path": "private/loans",
        "where": {"opened": {"from": "2026-03-01", "to": "2026-03-31"}, "split": "one"},
        "train": {"path": "private/loans", "where": {"month": "2026-01"}},
        "outcomes": "private/outcomes/*.csv",
        "id": "key",
        "target": "y",
    },
    "challengers": {"age": {"score": "age", "scores": "rising_points"}},
    "skip": [each.name for each in SECTIONS if not each.required and each.name not in KEPT],
    "report": {"formats": ["html"]},
}


def run(project, out, *changes):
    ended = call("run", "audit.yaml", "--out", out, *(f"--set={each}" for each in changes), cwd=project)
    assert ended.status == 0, ended.err
    return project / out


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    joblib.dump(MODEL, folder / "model.joblib")
    ROWS.drop(columns="y").to_parquet(
        folder / "private/loans",
        partition_cols=["month", "sex"],
        basename_template="{i}.parquet",
        index=False,
    )
    (folder / "private/outcomes").mkdir()
    for split, rows in LABELLED.groupby("split"):
        rows[["key", "y"]].to_csv(folder / f"private/outcomes/{split}.csv", index=False)
    (folder / "audit.yaml").write_text(yaml.safe_dump(CONFIG))
    run(folder, "run")
    return folder


def test_the_record_and_the_report(project):
    known = AUDITED[AUDITED.key.isin(LABELLED.key)]
    auc = roc_auc_score(known.y, MODEL.predict_proba(known[FEATURES])[:, 1])
    assert stored(project / "run")["performance"]["roc_auc"]["value"] == pytest.approx(auc, abs=1e-12)
    inputs = stored(project / "run", "manifest.json")["inputs"]
    for role, folder, start in [
        ("data", "loans", "month=2026-03"),
        ("train", "loans", "month=2026-01"),
        ("outcomes", "outcomes", ""),
    ]:
        files = contents(project / "private" / folder).items()
        hashes = {name: hashlib.sha256(each).hexdigest() for name, each in files if name.startswith(start)}
        assert inputs[role]["files"] == hashes
    page = " ".join((project / "run/report.html").read_text().split())
    assert "only the rows where opened is from 2026-03-01 to 2026-03-31 and split is one." in page
    assert "left out 155 of the 310 rows read, and 590 rows in 4 files that it ruled out unread." in page
    assert "155 rows of loans where opened is from" in page
    assert "155 rows where opened is from" in (project / "run/summary.md").read_text()
    assert "No match was found for 50 rows" in page
    assert not any(b"private" in content for content in contents(project / "run").values())


def test_the_stored_config_replays_beside_only_the_files_that_were_read(project, tmp_path):
    shutil.copytree(project / "private", tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "loans/month=2026-02")
    for file in ("model.joblib", "run/config.yaml"):
        shutil.copy(project / file, tmp_path)
    replay = ("verify", project / "run", "--replay", tmp_path / "config.yaml")
    # These come later, and would change the rows and the labels.
    shutil.copytree(tmp_path / "loans/month=2026-03", tmp_path / "loans/month=2026-04")
    ROWS[800:][["key", "y"]].to_csv(tmp_path / "outcomes/late.csv", index=False)
    ended = call(*replay)
    assert ended.status == 0, ended
    assert "numbers were reproduced exactly" in ended.out

    with (tmp_path / "outcomes/two.csv").open("a") as late:
        late.write("unknown,1\n")
    ended = call(*replay)
    assert ended.status == 1
    assert "the outcome data isn't as recorded. These files differ: two.csv." in ended.out + ended.err
    (tmp_path / "outcomes/two.csv").unlink()
    ended = call(*replay)
    assert ended.status == 1 and "These files differ: two.csv." in ended.out
    shutil.rmtree(tmp_path / "loans/month=2026-03")
    ended = call(*replay)
    assert ended.status == 1 and "the audited data lacks 2 files" in ended.out


def test_masked_folders_replay_after_one_of_the_same_masked_name_has_come(project, tmp_path):
    shutil.copytree(project, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("run"))
    made, march = run(tmp_path, "run", "report.redact=sex"), tmp_path / "private/loans/month=2026-03"
    (march / "sex=X").mkdir()
    pd.read_parquet(march / "sex=F/0.parquet")[:50].to_parquet(march / "sex=X/0.parquet")
    ended = call("verify", made, "--replay", "audit.yaml", "--set=report.redact=sex", cwd=tmp_path)
    assert ended.status == 0 and "left out 1 file of the audited data" in ended.out, ended


@pytest.mark.parametrize(
    ("path", "status"),
    [("waiting", 0), ("waiting/*.csv", 0), ("wating", 2), ("waiting/2026/*.csv", 2), ("private/*.csv", 2)],
)
def test_an_empty_folder_has_no_outcomes_yet_but_a_mistyped_path_is_refused(project, path, status):
    (project / "waiting").mkdir(exist_ok=True)
    ended = call("validate", "audit.yaml", f"--set=data.outcomes={path}", cwd=project)
    assert ended.status == status and ("Check the path" in ended.err) == bool(status), ended


def test_another_filter_on_the_same_files_is_other_data(project):
    other = stored(run(project, "other", "data.where.split=two", f"baseline={project / 'run'}"))
    changed = {each["what"]: each["changed"] for each in other["comparison"]["inputs"]}
    assert other["data"]["test"]["sha256"] == stored(project / "run")["data"]["test"]["sha256"]
    assert [changed[f"{name} data"] for name in ("Audited", "Training", "Outcome")] == [True, False, False]


def test_a_redacted_column_shows_in_no_filter_or_folder_and_no_label_is_needed(project):
    late = "data.outcomes={path: private/outcomes, where: {key: none}}"
    files = contents(run(project, "masked", "data.where.sex=F", "report.redact=sex", late))
    assert b"sex is redacted" in files["report.html"]
    assert not [name for name, content in files.items() if b"sex=F" in content or b"sex: F" in content]
    assert stored(project / "masked")["data"]["test"]["unmatched"] == (AUDITED.sex == "F").sum()


@pytest.mark.parametrize("path", ["sides", "[sides/windward.csv, sides/leeward]"])
def test_files_named_by_a_redacted_columns_values_are_masked_and_replay(project, tmp_path, path):
    shutil.copytree(project, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("run"))
    (tmp_path / "sides/leeward").mkdir(parents=True)
    rows = ROWS.drop(columns="y")
    rows[:700].assign(side="windward").to_csv(tmp_path / "sides/windward.csv", index=False)
    rows[700:].assign(side="leeward").to_csv(tmp_path / "sides/leeward/all.csv", index=False)
    changes = f"data.path={path}", "report.redact=side"
    made = run(tmp_path, "by-side", *changes)
    assert not [name for name, text in contents(made).items() if b"windward" in text or b"leeward" in text]
    ended = call(
        "verify", made, "--replay", "audit.yaml", *(f"--set={each}" for each in changes), cwd=tmp_path
    )
    assert ended.status == 0, ended


def test_explain_and_init(project):
    assert call("explain", "audit.yaml", "--out", "rows.parquet", cwd=project).status == 0
    found = pd.read_parquet(project / "rows.parquet").set_index("key").prediction
    assert len(found) == len(AUDITED)
    np.testing.assert_allclose(found[AUDITED.key], MODEL.predict_proba(AUDITED[FEATURES])[:, 1])

    pattern = "private/loans/month=2026-0[12]/*"
    assert call("init", "model.joblib", pattern, "--allow-pickle", "--out=new.yaml", cwd=project).status == 0
    assert call("validate", "new.yaml", cwd=project).status == 0
