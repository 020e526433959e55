"""Configs that release 0.1.0 accepted, and that now lack a key."""

import joblib
import pandas as pd
import pytest
import yaml
from command_line import HTML_ONLY, call, make_project, stored
from sklearn.linear_model import LogisticRegression
from stored_runs import replayed

from audit.errors import InputError


@pytest.fixture
def without_keys(tmp_path):
    """A run made with `data.features`, `examples` and `dependence.features`, and its config without them."""
    config = make_project(tmp_path, report=HTML_ONLY)
    names, rows = ["income", "debt", "age"], pd.read_csv(tmp_path / "train.csv")
    joblib.dump(LogisticRegression().fit(rows[names].to_numpy(), rows.late), tmp_path / "model.joblib")
    bare = yaml.safe_load(config.read_text())
    del bare["examples"]
    keys = {
        "examples": {"highest": 2, "lowest": 2, "errors": 2},  # that release's default
        "data": bare["data"] | {"features": names},
        "dependence": {"grid": 5, "features": "age"},
    }
    config.write_text(yaml.safe_dump(bare | keys))
    assert call("run", config, "--out", tmp_path / "run").status == 0
    config.write_text(yaml.safe_dump(bare))
    return stored(tmp_path / "run"), config


def test_only_a_run_of_the_first_release_stands_in_for_missing_keys(without_keys, tmp_path):
    run, config = without_keys
    with pytest.raises(InputError, match=r"data\.features"):
        replayed(run, config, tmp_path)

    del run["provenance"]["revisions"]
    assert run["examples"][0]["id"].startswith("A")
    problems, notes = replayed(run, config, tmp_path)
    assert not problems and "would ask for data.features" in notes and "didn't record" not in notes
