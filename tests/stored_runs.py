"""Replays of a results.json, which a test may have edited."""

import hashlib
import json

from command_line import make_project

from audit.record.verifying import Verification
from audit.runs.replaying import replay_run


def full_project(folder, **settings):
    """The project that tests/record/format-1 was made from. It has something in every section."""
    usual = {
        "model": {"path": "model.joblib", "allow_pickle": True, "adverse": "high"},
        "patterns": {"money": "income|debt", "age": "age"},
        "dependence": {"grid": 5, "pairs": [["income", "debt"]]},
        "segments": [{"column": "age", "bins": [0]}],
        "reasons": {"top": 2},
        "gates": [{"measure": "roc_auc", "min": 0.99}],
        "waivers": [
            {"check": "gate.roc_auc", "reason": "Known", "owner": "Model risk", "expires": "2024-01-01"}
        ],
        "baseline": "earlier",
        "report": {"frameworks": ["sr-26-2"]},
    }
    return make_project(folder, **usual | settings)


def with_rebuilt_inputs(stored, config):
    """The same forest and rows have other bytes with another scikit-learn, or with other line ends."""
    for source in (stored["model"], stored["data"]["test"], stored["data"]["train"]):
        source["sha256"] = hashlib.sha256((config.parent / source["file"]).read_bytes()).hexdigest()
    return stored


def replayed(stored, config, folder):
    """The problems and the notes, each as one text."""
    (folder / "edited.json").write_text(json.dumps(stored))
    found = Verification()
    replay_run(folder / "edited.json", config, None, found)
    return "\n".join(found.problems), "\n".join(found.notes)


def named(entries, name):
    return next(each for each in entries if name in (each.get("code"), each.get("feature"), each.get("name")))
