"""The housing audit's numbers from scikit-learn and shap alone, with no report. Run it in the demo's folder.

SHAP is timed on a few rows and dependence on every tenth point. The seconds that the rest would take are written
down with the numbers.
"""

import json
import time
from pathlib import Path

import joblib
import pandas as pd
import shap
from sklearn.inspection import partial_dependence, permutation_importance

TIMED_ROWS, POINT_STEP = 20, 10
results = json.loads(Path("run/results.json").read_text())
model = joblib.load("model.joblib").set_params(n_jobs=-1)
test, train = (pd.read_csv(f"{name}.csv", float_precision="round_trip") for name in ("test", "train"))
y, y_train = test.pop("MedHouseVal"), train.pop("MedHouseVal")

numbers = [model.score(test, y)]
for side, X, labels in [("test", test, y), ("train", train, y_train)]:
    means = permutation_importance(model, X, labels, n_repeats=10, random_state=42).importances_mean
    numbers += [means[X.columns.get_loc(entry["feature"])] for entry in results["importance"][side]]
untimed = 0.0
for curve in results["dependence"]:
    name, points, start = curve["feature"], curve["grid"][::POINT_STEP], time.perf_counter()
    numbers += list(
        partial_dependence(model, train, [name], custom_values={name: points}, method="brute").average[0]
    )
    untimed += (time.perf_counter() - start) * (len(curve["grid"]) / len(points) - 1)

explainer = shap.TreeExplainer(model)
examples = [int(example["id"]) for example in results["examples"]]
start = time.perf_counter()
values = explainer.shap_values(
    test.iloc[[*examples, *range(TIMED_ROWS - len(examples))]], check_additivity=False
)
untimed += (time.perf_counter() - start) / TIMED_ROWS * (results["integrity"]["shap"]["rows"] - TIMED_ROWS)
numbers += list(values[: len(examples)].ravel())
Path("plain.json").write_text(
    json.dumps({"numbers": numbers, "point_step": POINT_STEP, "untimed_seconds": untimed})
)
