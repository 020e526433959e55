"""Polars frames and DuckDB relations give what a pandas frame gives."""

import numpy as np
import pytest
from data_files import FEATURES, assert_same, load_loans, loan_model, loans
from sklearn.linear_model import LogisticRegression
from small_audits import configured, population

import audit
from audit.runs.preparing import prepare

KINDS = {
    "Polars": lambda frame: pytest.importorskip("polars").from_pandas(frame),
    "lazy Polars": lambda frame: pytest.importorskip("polars").from_pandas(frame).lazy(),
    "DuckDB": lambda frame: pytest.importorskip("duckdb").from_df(frame),
}


@pytest.mark.parametrize("convert", KINDS.values(), ids=KINDS)
def test_every_function_that_takes_rows(convert):
    model, frame = loan_model(), loans()
    rows = convert(frame)
    assert_same(load_loans(rows).test, load_loans(frame).test)
    calls = [
        lambda X, y: audit.explain(model, X, background=X).values,
        lambda X, y: audit.interactions(model, X).values,
        lambda X, y: audit.partial_dependence(model, X, ["income"])["income"].average,
        lambda X, y: audit.permutation_importance(model, X, y, repeats=2).mean,
        lambda X, y: audit.TheLorax(model, X, id_col="id").explain_example("00007", graph=False).contribution,
    ]
    for call in calls:
        np.testing.assert_array_equal(call(rows, convert(frame[["default"]])), call(frame, frame["default"]))
    assert list(audit.Explainer(model).explain(convert(frame[FEATURES][:1])).values) == FEATURES


def test_a_query_runs_once_so_that_a_challenger_sees_the_same_order():
    duckdb = pytest.importorskip("duckdb")
    frame = population(rows=200).assign(rival=lambda rows: rows.a)
    model = LogisticRegression().fit(frame[["a", "b"]], frame.y)
    config = configured(challengers={"rival": {"score": "rival", "scores": "rising_points"}})
    prepared = prepare(config, model=model, data=duckdb.from_df(frame).order("random()"))
    assert np.array_equal(
        *(
            np.argsort(each, axis=None)
            for each in (prepared.challengers[0].scored.scores, prepared.inputs.test.X.a.to_numpy())
        )
    )
