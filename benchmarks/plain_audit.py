"""The housing audit's numbers from scikit-learn and shap alone, with no report. Run it in the demo's folder.

SHAP is timed on a few rows, and the seconds that the rest would take are written down with the numbers.
"""

import json
import time
from pathlib import Path

import joblib
import pandas as pd
import shap
from sklearn.inspection import partial_dependence, permutation_importance

TIMED_ROWS = 20
results = json.loads(Path("run/results.json").read_text())
model = joblib.load("model.joblib").set_params(n_jobs=-1)
test, train = (pd.read_csv(f"{name}.csv", float_precision="round_trip") for name in ("test", "train"))
y, y_train = test.pop("MedHouseVal"), train.pop("MedHouseVal")

numbers = [model.score(test, y)]
for side, X, labels in [("test", test, y), ("train", train, y_train)]:
    means = permutation_importance(model, X, labels, n_repeats=10, random_state=42).importances_mean
    numbers += [means[X.columns.get_loc(entry["feature"])] for entry in results["importance"][side]]
for curve in results["dependence"]:
    grid = {curve["feature"]: curve["grid"]}
    numbers += list(
        partial_dependence(model, train, list(grid), custom_values=grid, method="brute").average[0]
    )

explainer = shap.TreeExplainer(model)
examples = [int(example["id"]) for example in results["examples"]]
start = time.perf_counter()
values = explainer.shap_values(
    test.iloc[[*examples, *range(TIMED_ROWS - len(examples))]], check_additivity=False
)
untimed = (time.perf_counter() - start) / TIMED_ROWS * (results["integrity"]["shap"]["rows"] - TIMED_ROWS)
numbers += list(values[: len(examples)].ravel())
Path("plain.json").write_text(json.dumps({"numbers": numbers, "untimed_seconds": untimed}))
