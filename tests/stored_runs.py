"""Replays of a results.json, which a test may have edited."""

import hashlib
import json

import numpy as np
import pandas as pd
from command_line import make_project

from audit.record.verifying import Verification
from audit.runs.replaying import replay_run


def full_project(folder, **settings):
    """The project that tests/record/format-1 was made from. It has every section of that release."""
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


def review_project(folder, baseline):
    """The project that tests/record/format-2 was made from. It has every section for a classifier, and notes."""
    config = full_project(
        folder,
        data={"path": "test.csv", "train": "train.csv", "target": "late", "id": "account", "date": "opened"}
        | {"values": {"late": {0: "Paid", 1: "Late"}}},
        protected=["age"],
        grades={"A": 0.3, "B": 0.7, "C": 1},
        challengers={"bureau": {"score": "bureau"}},
        scenarios={"recession": {"income": {"plus": -0.5}}},
        notes="notes.yaml",
        baseline=str(baseline),
    )
    random = np.random.RandomState(1)  # its numbers are the same in every version of NumPy
    rows = pd.DataFrame(random.normal(size=(900, 3)).round(2), columns=["income", "debt", "age"])
    rows.assign(
        late=(rows.income - rows.debt + random.normal(size=len(rows)) > 0).astype(int),
        account=[f"B{number}" for number in rows.index],
        opened=pd.Timestamp("2023-01-01") + pd.to_timedelta(rows.index // 5, "D"),
        bureau=(1 / (1 + np.exp(rows.debt - rows.income))).round(3),
    ).to_csv(folder / "test.csv", index=False)
    (folder / "notes.yaml").write_text("findings: [{severity: low, title: An example finding}]")
    return config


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
