import pickle
import threading

import joblib
import numpy as np
import pytest
from model_zoo import case
from threadpoolctl import threadpool_info

from audit import threads
from audit.errors import InputError
from audit.models.adapting import adapt


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(threads, "_available", lambda: 4)


@pytest.mark.parametrize(
    "family",
    [
        "forest",
        "histogram_categories",
        "network",
        "stacked",
        "calibrated_lightgbm",
        "pipeline_sparse_xgboost",
        "xgboost_dart",
        "xgboost_linear",
        "catboost",
        "catboost_statistics",
    ],
)
def test_same_bits_on_any_number_of_threads_and_the_model_is_untouched(family, capfd):
    zoo = case(f"{family}-binary")
    before = pickle.dumps(zoo.estimator)
    model, rows = adapt(zoo.estimator), zoo.rows.sample(5000, replace=True, random_state=0)
    capfd.readouterr()
    for function in filter(
        None, [model.predict, model.output, model.decide, getattr(model.route, "encode", None)]
    ):
        with threads.limited(1):
            alone = function(rows)
        np.testing.assert_array_equal(function(rows), alone)
    assert capfd.readouterr() == ("", "")
    assert pickle.dumps(zoo.estimator) == before


def test_a_nested_forest_starts_no_threads_of_its_own(monkeypatch):
    zoo = case("calibrated-binary")
    estimator = pickle.loads(pickle.dumps(zoo.estimator))
    for calibrated in estimator.calibrated_classifiers_:
        calibrated.estimator[-1].n_jobs = -1
    model, asked, original = adapt(estimator), [], joblib.Parallel.__call__
    monkeypatch.setattr(
        joblib.Parallel, "__call__", lambda self, work: asked.append(self.n_jobs) or original(self, work)
    )
    model.predict(zoo.rows)
    assert set(asked) == {1}
    assert estimator.calibrated_classifiers_[0].estimator[-1].n_jobs == -1


class Watcher:
    def __init__(self):
        self.threads, self.pools = set(), set()

    def predict(self, rows):
        self.threads.add(threading.get_ident())
        self.pools.update(pool["num_threads"] for pool in threadpool_info())
        return np.zeros(len(rows))


def test_unknown_code_runs_on_one_thread_and_the_limits_are_put_back():
    before, watcher = threadpool_info(), Watcher()
    adapt(watcher).predict(case("linear-binary").rows.sample(20_000, replace=True, random_state=0))
    assert (watcher.threads, watcher.pools) == ({threading.get_ident()}, {1})
    assert threadpool_info() == before


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("linear-binary", {"age": np.nan}, "NaN"),
        ("pipeline_catboost-binary", {"region": "abroad"}, "unknown categories"),
        ("catboost-binary", {"region": np.nan}, "'region' has missing values"),
        ("own_class-binary", {"age": np.nan}, "missing or infinite score"),
    ],
)
def test_rows_that_a_model_cannot_score_are_an_input_error(name, change, cause):
    with pytest.raises(InputError, match=cause):
        adapt(case(name).estimator).predict(case(name).rows.assign(**change))
