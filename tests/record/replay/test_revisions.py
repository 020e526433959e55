"""Stored runs still replay. `python tests/record/replay/test_revisions.py` stores a new current run."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[2]))

from command_line import HTML_ONLY, call, stored
from stored_runs import full_project, named, replayed, with_rebuilt_inputs

from audit.sections.listed import SECTIONS

FORMAT_1 = Path(__file__).parents[1] / "format-1"
CURRENT = Path(__file__).with_name("current.json")


def current_project(folder):
    report = HTML_ONLY | {"frameworks": ["sr-26-2"]}
    return full_project(
        folder, baseline=str(FORMAT_1), protected=["age"], expect={"debt": "decreasing"}, report=report
    )


def problems_of_current_run(folder):
    config = current_project(folder)
    return replayed(with_rebuilt_inputs(json.loads(CURRENT.read_bytes()), config), config, folder)[0]


def test_no_number_changes_without_a_revision(tmp_path):
    problems = problems_of_current_run(tmp_path)
    assert not problems, (
        f"Filed reports would no longer replay. If that is meant, add a Revision.\n{problems}"
    )
    revisions = json.loads(CURRENT.read_bytes())["provenance"]["revisions"]
    behind = [each.name for each in SECTIONS if revisions.get(each.name, each.revision) != each.revision]
    assert not behind, f"{behind} have new revisions. Store a run of them: python {__file__}"


def test_the_run_of_the_first_release_replays(tmp_path):
    config = full_project(tmp_path)
    old = with_rebuilt_inputs(stored(FORMAT_1), config)
    problems, notes = replayed(old, config, tmp_path)
    assert not problems and "other numbers were reproduced" in notes
    assert "use model-audit 0.1.0" in notes and "importance: importance.swarms" in notes


def test_its_revisions_excuse_none_of_the_main_figures(tmp_path):
    config = full_project(tmp_path)
    old = with_rebuilt_inputs(stored(FORMAT_1), config)
    old["performance"]["roc_auc"]["value"] += 1e-6
    old["importance"]["test"][0]["mean"] += 1e-6
    old["examples"][0]["shap"]["contributions"]["debt"] += 1e-6
    old["reasons"]["counts"][0]["first"] += 1e-6
    old["evidence"]["drift"]["score"]["psi"]["value"] += 1e-6
    old["evidence"]["segments"][0]["groups"][0]["measures"]["favourable_rate"]["value"] += 1e-6
    named(old["checks"], "data.overlap")["status"] = "warn"
    problems, _ = replayed(old, config, tmp_path)
    assert "Replay: 7 of" in problems and "the versions differ" in problems


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        if CURRENT.exists() and (found := problems_of_current_run(Path(scratch))):
            sys.exit(f"Add a Revision for these first.\n{found}")
        call("run", current_project(Path(scratch)), "--out", Path(scratch, "run"))
        CURRENT.write_bytes(Path(scratch, "run/results.json").read_bytes())
