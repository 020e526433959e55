import json
import shutil

import pytest
from command_line import HTML_ONLY, QUICK, STAMP, call, finish, make_project, start, stored
from PIL import Image

from audit.record import pack


def test_the_pdf_and_the_inputs_are_enough_to_replay(recorded, tmp_path):
    config, run = recorded
    project = shutil.copytree(config.parent, tmp_path / "project")
    (project / "config.yaml").write_bytes(pack.attachments((run / "report.pdf").read_bytes())["config.yaml"])
    ended = call("verify", run / "report.pdf", "--replay", project / "config.yaml")
    assert ended.status == 0 and "reproduced exactly" in ended.out, ended


def test_replay_catches_a_retrained_model(run, tmp_path):
    ended = call("verify", run, "--replay", make_project(tmp_path / "project", seed=1))
    assert ended.status == 1
    assert "the model isn't the recorded file" in ended.out and "audited data isn't" not in ended.out
    assert "values differ, in " in ended.out and "performance" in ended.out


def test_replay_catches_one_forged_number_and_names_other_versions(recorded, run, tmp_path):
    results = stored(run)
    results["examples"][0]["shap"]["contributions"]["debt"] += 1e-7
    results["provenance"]["libraries"]["numpy"] = "0.1"
    (tmp_path / "results.json").write_text(json.dumps(results))
    call("render", tmp_path / "results.json", "--out", tmp_path / "forged", "--formats", "html")
    assert call("verify", tmp_path / "forged").status == 0
    ended = call("verify", tmp_path / "forged", "--replay", recorded[0])
    assert ended.status == 1 and "Replay: 1 of" in ended.out
    assert "].shap.contributions.debt: recorded" in ended.out and "(recorded 0.1)" in ended.out


@pytest.mark.slow
def test_replay_on_a_processor_that_rounds_differently(recorded, tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}  # without fused multiply-add
    ended = finish(start("verify", recorded[1], "--replay", recorded[0], cwd=tmp_path, **plain))
    assert ended.status == 0 and "reproduced" in ended.out, ended.out


def test_replay_is_as_of_the_recorded_date(tmp_path):
    waiver = {"check": "gate.roc_auc", "reason": "Known", "owner": "Model risk", "expires": "2023-12-31"}
    gates = [{"measure": "roc_auc", "min": 0.999}]
    config = make_project(tmp_path, gates=gates, waivers=[waiver], **QUICK)
    assert call("run", config, "--out", tmp_path / "then").status == 0
    assert call("run", config, "--out", tmp_path / "now", SOURCE_DATE_EPOCH="").status == 1
    assert call("verify", tmp_path / "then", "--replay", config, SOURCE_DATE_EPOCH="").status == 0


@pytest.mark.slow
def test_replay_after_the_baseline_has_moved_on(tmp_path):
    call("run", make_project(tmp_path, report=HTML_ONLY), cwd=tmp_path)
    config = make_project(tmp_path, seed=1, baseline="reports/tiny/latest", report=HTML_ONLY)
    assert call("run", config, cwd=tmp_path, SOURCE_DATE_EPOCH="1700086400").status == 0
    ended = call("verify", tmp_path / "reports/tiny/latest", "--replay", config)
    assert ended.status == 0 and "reproduced exactly" in ended.out, ended
    shutil.rmtree(tmp_path / "reports/tiny" / STAMP)
    ended = call("verify", tmp_path / "reports/tiny/latest", "--replay", config)
    assert ended.status == 0 and "the run of 2023-11-14 22:13 UTC, isn't here" in ended.out, ended


@pytest.mark.slow
def test_a_validator_needs_no_baseline_logo_or_framework_file_and_is_told_what_was_left_out(
    recorded, tmp_path
):
    owner, validator = tmp_path / "owner", tmp_path / "validator"
    config = make_project(
        owner,
        seed=1,
        baseline=str(recorded[1]),
        examples={"lowest": 1},
        shap={"max_rows": 20},
        gates=[{"measure": "roc_auc", "change": True, "min": -0.5}],
        report={"logo": "logo.png", "frameworks": ["sr-26-2", "policy.yaml"]},
    )
    Image.new("RGB", (8, 8)).save(owner / "logo.png")
    (owner / "policy.yaml").write_text(
        "title: Policy\nas_of: 2023\nclauses: [{clause: a, asks: b, needs: [gates]}]"
    )
    assert call("run", config, "--out", owner / "run").status == 0
    assert "other numbers" not in call("verify", owner / "run", "--replay", config).out

    assert call("render", owner / "run/report.pdf", "--out", validator).status == 0
    for name in ("model.joblib", "test.csv", "train.csv"):
        shutil.copy(owner / name, validator)
    replay = ["verify", owner / "run/report.pdf", "--replay", validator / "config.yaml"]
    ended = call(*replay)
    assert ended.status == 0, ended
    for said in (
        "settings are the same",
        "isn't here",
        "without policy.yaml",
        "other numbers were reproduced exactly",
    ):
        assert said in ended.out
    shutil.copy(recorded[0].parent / "model.joblib", validator)
    ended = call(*replay)
    assert ended.status == 1 and "values differ" in ended.out
