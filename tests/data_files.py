"""A small loan book, models of it, and short ways to load them."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from audit.config.reader import read_config
from audit.data.inputs import load_inputs

FEATURES = ["income", "debt ratio", "children", "region", "owner"]
ROLES = {"id": "id", "target": "default", "date": "as_of"}


def loans(rows=120):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"{at:05d}" for at in range(rows)],
            "as_of": pd.date_range("2024-01-01", periods=rows),
            "income": random.uniform(500, 90_000, rows).round(2),
            "debt ratio": random.normal(size=rows).round(9),
            "children": random.integers(0, 4, rows),
            "region": random.choice(["Zürich", "NA", "Cork, IE", 'the "West"'], rows),
            "owner": random.random(rows) > 0.5,
            "sex": random.choice(["F", "M"], rows),
            "default": random.choice(["yes", "no"], rows),
        }
    )
    frame.loc[[3, 90], "income"] = np.nan
    return frame


@cache
def loan_model(unknown="ignore"):
    encoder = OneHotEncoder(handle_unknown=unknown, sparse_output=False)
    steps = make_column_transformer((encoder, ["region"]), remainder="passthrough")
    return make_pipeline(steps, DecisionTreeClassifier(max_depth=3)).fit(
        loans()[FEATURES], loans()["default"]
    )


def load_loans(source, settings=None, model=None, **data):
    config = {"model": {"positive_class": "yes"}, "data": ROLES | data, "protected": "sex"} | (settings or {})
    return load_inputs(read_config(config), model=model or loan_model(), data=source)


@cache
def numeric_model(*names):
    return DecisionTreeRegressor().fit(pd.DataFrame(np.eye(len(names)), columns=names), range(len(names)))


def load_text(folder, text, names=("a", "b"), model=None, **data):
    path = folder / "rows.csv"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return load_inputs(read_config({"data": data}), model=model or numeric_model(*names), data=path).test


def assert_same(found, expected):
    for name in ("X", "ids", "segments"):
        pd.testing.assert_frame_equal(getattr(found, name), getattr(expected, name), check_exact=True)
    pd.testing.assert_series_equal(found.dates, expected.dates)
    np.testing.assert_array_equal(found.y, expected.y)
