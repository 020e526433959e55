"""Rows and shortcuts for the tests of models that arrive as folders, graphs, dictionaries or code."""

import numpy as np
import pandas as pd
import yaml

from audit.config.reader import read_config
from audit.data.inputs import load_inputs

_random = np.random.default_rng(0)
NUMBERS = ["income", "debt.ratio", "age"]
ROWS = pd.DataFrame(
    {
        "account": [f"A{number}" for number in range(120)],
        # The file's order isn't the models'.
        "age": _random.integers(20, 70, 120),
        "debt.ratio": _random.normal(size=120).round(2),
        "income": _random.normal(size=120).round(2),
        "region": _random.choice(["north", "south", "west"], 120),
        "branch": _random.choice(["01", "02"], 120),
    }
)
ROWS["late"] = (
    ROWS["debt.ratio"] - ROWS.income + (ROWS.region == "west") + _random.normal(size=120) > 0
).astype(int)
ARRAY = ROWS[NUMBERS].to_numpy(np.float32)
LABELS = np.where(ROWS.late, "late", "paid")
QUICK = {
    "report": {"formats": ["html"]},
    "examples": {"highest": 1},
    "skip": ["importance", "dependence"],
    "shap": {"max_rows": 4, "background_rows": 5},
}


def opened(path, rows=ROWS, features=None, **model):
    config = {"model": {"path": path, **model}, "data": {"features": features}}
    return load_inputs(read_config(config), data=rows)


def scores(inputs):
    return inputs.model.predict(inputs.test.X).squeeze()


def write_config(folder, model, **data):
    """A quick audit of ROWS."""
    folder.mkdir(exist_ok=True)
    ROWS.to_csv(folder / "rows.csv", index=False)
    config = {
        "model": model,
        "data": {"path": "rows.csv", "target": "late", "id": "account", **data},
        **QUICK,
    }
    (folder / "audit.yaml").write_text(yaml.safe_dump(config))
    return folder / "audit.yaml"


CARD = """
import functools
import risk.units

@functools.cache
def weight():
    return risk.units.WEIGHT

class Card:
    def predict(self, rows):
        from features import used  # only when it is called
        return weight() * used(rows) + 0 * rows["age"]
"""


def card_project(folder, weight, column):
    """A pickle and its code: a package without __init__.py, and a module. It predicts weight * column."""
    (folder / "src/risk").mkdir(parents=True)
    (folder / "src/risk/card.py").write_text(CARD)
    (folder / "src/risk/units.py").write_text(f"WEIGHT = {weight}")
    (folder / "src/features.py").write_text(f"def used(rows): return rows['{column}']")
    (folder / "src/train.py").write_text("raise SystemExit")
    (folder / "card.pkl").write_bytes(b"crisk.card\nCard\n)R.")
    return {"path": folder / "card.pkl", "code": folder / "src", "allow_pickle": True, "features": NUMBERS}
