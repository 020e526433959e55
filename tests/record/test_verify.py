import json
import shutil

import pytest
from command_line import HTML_ONLY, call, contents, finish, make_project, start, stored

from audit.record import pack
from audit.record.manifest import manifest_bytes
from audit.record.stored import read_results


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def test_an_untouched_run_verifies_and_says_what_that_proves(run):
    for source in (run, run / "report.pdf"):
        ended = call("verify", source)
        assert ended.status == 0 and "only a signature" in ended.out


def test_a_flipped_byte_in_any_file_is_caught_and_only_that_file_named(run):
    for name, content in contents(run).items():
        for at in (0, len(content) // 2, len(content) - 1):
            (run / name).write_bytes(flipped(content, at))
            ended = call("verify", run)
            assert ended.status == 1 and f"{name} was changed" in ended.out, (name, at)
            assert len(ended.out.splitlines()) == 2
        (run / name).write_bytes(content)


def test_a_flipped_byte_in_a_lone_pdf_is_caught(run):
    pdf = run / "report.pdf"
    content = pdf.read_bytes()
    for at in [*range(0, len(content), len(content) // 20), *range(len(content) - 110, len(content))]:
        pdf.write_bytes(flipped(content, at))
        assert call("verify", pdf).status == 1, at
    for other in (content[:-200], content + b"% more\n"):
        pdf.write_bytes(other)
        assert call("verify", pdf).status == 1


def test_removed_and_added_files_are_named(run):
    (run / "summary.md").unlink()
    (run / "tables" / ".extra.csv").write_text("x")
    (run / "linked").symlink_to(run.parent)
    ended = call("verify", run)
    assert ended.status == 1
    for line in ("summary.md was removed", "tables/.extra.csv was added", "linked was added"):
        assert line in ended.out
    (run / "manifest.json").unlink()
    assert "manifest.json was removed" in call("verify", run).out


def test_a_rewritten_manifest_disagrees_with_the_one_in_the_pdf(run):
    (run / "summary.md").write_text("All is well.")
    files = contents(run)
    del files["manifest.json"]
    (run / "manifest.json").write_bytes(manifest_bytes(read_results(run), files))
    ended = call("verify", run)
    assert ended.status == 1 and "summary.md isn't as report.pdf records it" in ended.out


def test_the_pdf_carries_the_evidence_and_the_hash_of_every_other_file(run):
    attached = pack.attachments((run / "report.pdf").read_bytes())
    assert set(attached) == {"config.yaml", "results.json", "manifest.json"}
    assert attached["results.json"] == (run / "results.json").read_bytes()
    listed = json.loads(attached["manifest.json"])["files"]
    assert set(listed) == set(contents(run)) - {"report.pdf", "manifest.json"}


@pytest.mark.parametrize("name", ["tables", "summary.md", "nowhere"])
def test_what_is_not_a_run_is_bad_input(run, name):
    ended = call("verify", run / name)
    assert ended.status == 2 and name in ended.err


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
    call("render", tmp_path / "results.json", "--out", tmp_path / "forged")
    assert call("verify", tmp_path / "forged").status == 0
    ended = call("verify", tmp_path / "forged", "--replay", recorded[0])
    assert ended.status == 1 and "Replay: 1 of" in ended.out
    assert "examples[0].shap.contributions.debt: recorded" in ended.out and "(recorded 0.1)" in ended.out


@pytest.mark.slow
def test_replay_on_a_processor_that_rounds_differently(recorded, tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}  # without fused multiply-add
    ended = finish(start("verify", recorded[1], "--replay", recorded[0], cwd=tmp_path, **plain))
    assert ended.status == 0 and "reproduced" in ended.out, ended.out


def test_replay_is_as_of_the_recorded_date(tmp_path):
    waiver = {"check": "gate.roc_auc", "reason": "Known", "owner": "Model risk", "expires": "2023-12-31"}
    gates = [{"measure": "roc_auc", "min": 0.999}]
    config = make_project(tmp_path, gates=gates, waivers=[waiver], report=HTML_ONLY)
    assert call("run", config, "--out", tmp_path / "then").status == 0
    assert call("run", config, "--out", tmp_path / "now", SOURCE_DATE_EPOCH="").status == 1
    assert call("verify", tmp_path / "then", "--replay", config, SOURCE_DATE_EPOCH="").status == 0


def test_replay_after_the_baseline_has_moved_on(tmp_path):
    call("run", make_project(tmp_path, report=HTML_ONLY), cwd=tmp_path)
    config = make_project(tmp_path, seed=1, baseline="reports/tiny/latest", report=HTML_ONLY)
    assert call("run", config, cwd=tmp_path, SOURCE_DATE_EPOCH="1700086400").status == 0
    ended = call("verify", tmp_path / "reports/tiny/latest", "--replay", config)
    assert ended.status == 0 and "reproduced exactly" in ended.out, ended
