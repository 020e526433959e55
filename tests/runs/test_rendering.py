"""`render` with notes, templates and formats makes a whole run, with the same numbers."""

import hashlib
import shutil
from pathlib import Path

import pytest
from command_line import HTML_ONLY, call, contents, make_project, stored
from stored_runs import full_project, replayed, with_rebuilt_inputs

FORMAT_1 = Path(__file__).parents[1] / "record" / "format-1"
NOTES = """\
opinion: {outcome: Rejected, text: The first opinion.}
findings: [{severity: high, title: Too lax, check: gate.roc_auc}]
"""
QUICK = {
    "skip": ["challengers", "stress", "dependence", "weak_spots", "interactions", "drivers", "importance"],
    "gates": [{"measure": "roc_auc", "min": 0.5}],
    "report": HTML_ONLY,
}


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def evidence(run):
    of_the_rendering = ("format", "notes", "provenance", "presentation")
    return {key: part for key, part in stored(run).items() if key not in of_the_rendering}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run, and its rendering with notes."""
    folder = tmp_path_factory.mktemp("rendering")
    config = make_project(folder / "project", **QUICK)
    (folder / "notes.yaml").write_text(NOTES)
    assert call("run", config, "--out", folder / "run").status == 0
    hidden = config.parent.rename(folder / "elsewhere")
    assert call("render", "run", "--notes", "notes.yaml", "--out", "noted", cwd=folder).status == 0
    hidden.rename(config.parent)
    return folder


def rendered(source, out, *options):
    assert call("render", source, "--out", out, "--formats", "HTML", *options).status == 0
    return out


def test_notes_change_no_number_and_the_record_says_where_it_came_from(folder):
    run, noted = folder / "run", folder / "noted"
    assert evidence(noted) == evidence(run)
    before, after = contents(run), contents(noted)
    changed = {name for name in after if after[name] != before.get(name)}
    assert changed == {
        "results.json",
        "manifest.json",
        "summary.md",
        "report.html",
        "report.pdf",
        "tables/notes.csv",
    }
    inputs = stored(noted, "manifest.json")["inputs"]
    assert inputs["notes"] == {"file": "notes.yaml", "sha256": sha256(folder / "notes.yaml")}
    assert inputs["rendered_from"]["sha256"] == sha256(run / "results.json")
    assert sha256(run / "results.json") in after["report.html"].decode()


def test_the_new_folder_verifies_and_replays(folder):
    ended = call("verify", folder / "noted", "--replay", folder / "project/tiny.yaml")
    assert ended.status == 0 and "numbers were reproduced exactly" in ended.out, ended


def test_rendering_again_keeps_the_notes_and_new_ones_replace_them(folder, tmp_path):
    again = rendered(folder / "noted/report.pdf", tmp_path / "again")
    assert not (again / "report.pdf").exists()
    for name in ("results.json", "report.html"):
        assert (again / name).read_bytes() == (folder / "noted" / name).read_bytes()
    (tmp_path / "new.yaml").write_text("opinion: The second opinion.")
    twice = rendered(again, tmp_path / "twice", "--notes", tmp_path / "new.yaml")
    assert contents(twice) == contents(
        rendered(folder / "run", tmp_path / "once", "--notes", tmp_path / "new.yaml")
    )
    assert b"The second opinion." in contents(twice)["report.html"]


def test_templates_are_stored_beside_the_notes(folder, tmp_path):
    (tmp_path / "house").mkdir()
    (tmp_path / "house/signoff.html").write_text("<p>Under policy MR-7.</p>")
    styled = rendered(folder / "noted", tmp_path / "styled", "--templates", tmp_path / "house")
    page = (styled / "report.html").read_text("utf-8")
    assert "Under policy MR-7." in page and "The first opinion." in page
    assert list(stored(styled)["presentation"]["templates"]) == ["signoff.html"]
    hashes = [stored(run, "manifest.json")["inputs"]["templates"] for run in (styled, folder / "noted")]
    assert hashes[0] != hashes[1] and evidence(styled) == evidence(folder / "run")


def test_the_configs_notes_change_nothing_and_a_replay_can_do_without_them(folder, tmp_path):
    config = make_project(tmp_path, notes="notes.yaml", **QUICK)
    (tmp_path / "notes.yaml").write_text(NOTES.replace("gate.roc_auc", "gate.auc"))
    refused = call("validate", config)
    assert refused.status == 2 and "notes.yaml, line 2" in refused.err and "'gate.roc_auc'" in refused.err
    shutil.copy(folder / "notes.yaml", tmp_path)
    assert call("run", config, "--out", tmp_path / "run").status == 0
    assert evidence(tmp_path / "run") == evidence(folder / "run")
    assert stored(tmp_path / "run")["notes"] == stored(folder / "noted")["notes"]
    assert not any(str(tmp_path).encode() in content for content in contents(tmp_path / "run").values())
    (tmp_path / "notes.yaml").unlink()
    assert call("verify", tmp_path / "run", "--replay", config).status == 0


def test_a_run_of_the_first_release_takes_notes_and_still_replays(folder, tmp_path):
    noted = rendered(FORMAT_1, tmp_path / "noted", "--notes", folder / "notes.yaml")
    assert evidence(noted) == evidence(FORMAT_1) and b"Too lax" in contents(noted)["report.html"]
    config = full_project(tmp_path / "project")
    record = with_rebuilt_inputs(stored(noted), config)
    assert not replayed(record, config, tmp_path)[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--formats", "html,word"], "'word' isn't a format. Choose among html, pdf and docx"),
        (["--notes", "absent.yaml"], "Can't read the notes absent.yaml"),
        (["--templates", "absent"], "--templates: 'absent' isn't a folder"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(folder, tmp_path, options, message):
    ended = call("render", folder / "run", "--out", "out", *options, cwd=tmp_path)
    assert (ended.status, message in ended.err, list(tmp_path.iterdir())) == (2, True, [])
