import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import audit

NAMES = ["pay_1", "pay_2", "bill_1", "bill_2", "$x^$"]


@pytest.fixture(scope="module")
def published():
    X, y = make_classification(n_samples=10000, n_features=5, n_informative=3, n_redundant=2, random_state=42)
    X = pd.DataFrame(X, columns=NAMES)
    return RandomForestClassifier(2, max_depth=2, random_state=42).fit(X, y), X, y


def test_published_values(published):
    model, X, _ = published
    table = audit.TheLorax(model, X).explain_example(0, pred_class=1, graph=False)
    assert table.loc["pay_1", "contribution"] == pytest.approx(0.04889021376498209, abs=1e-12)
    assert table.loc["$x^$", "contribution"] == pytest.approx(-0.31556073962118303, abs=1e-12)
    assert "bill_1" not in table.index


def test_the_table_equals_scipy_and_pandas(published):
    _, X, y = published
    X = X[:500].round(1).mask(np.random.default_rng(0).random((500, 5)) < 0.1)
    model = RandomForestClassifier(5, random_state=0).fit(X, y[:500])
    row = int(X.dropna().index[0])
    table = audit.TheLorax(model, X).explain_example(row, num_features=1, graph=False)
    assert len(table) == 5
    assert table["contribution"].is_monotonic_decreasing
    importance = pd.Series(model.feature_importances_, NAMES)
    for place, name in enumerate(table.index, 1):
        column, value = X[name].dropna(), X.loc[row, name]
        rank = importance.rank(ascending=False)[name]
        expected = {
            "example_value": value,
            "example_pctl": stats.percentileofscore(column, value) / 100,
            "mean": column.mean(),
            "mean_pctl": stats.percentileofscore(column, column.mean()) / 100,
            "stdev": column.std(),
            "median": column.median(),
            "p5": column.quantile(0.05),
            "p95": column.quantile(0.95),
            "z_score": (value - column.mean()) / column.std(),
            "sample_rank": place,
            "overall_imp": importance[name],
            "overall_rank": rank,
            "rank_change": rank - place,
        }
        assert list(table) == ["contribution", *expected]
        assert table.loc[name].drop("contribution").to_dict() == pytest.approx(expected, abs=1e-12)


def test_the_predicted_class_is_the_default(published):
    model, X, _ = published
    lorax, row = audit.TheLorax(model, X), int(np.argmax(model.predict(X) == 0))
    default, other = (lorax.explain_example(row, label, graph=False)["contribution"] for label in (None, 1))
    assert default.to_dict() == (-other).to_dict()


def test_patterns_sum_their_members_and_are_strict(published):
    model, X, _ = published
    lorax = audit.TheLorax(model, X)
    with pytest.raises(audit.InputError, match="set_name_patterns"):
        lorax.explain_example(0, how="patterns")
    with pytest.raises(audit.InputError, match=r"(?s)bill_2.*pay_1|pay_1.*bill_2"):
        lorax.set_name_patterns(["^pay", "_1", "x"])
    lorax.set_name_patterns(["^pay", re.compile("^BILL", re.IGNORECASE), "x"])
    features = lorax.explain_example(0, graph=False)["contribution"]
    patterns = lorax.explain_example(0, graph=False, how="patterns")
    assert list(patterns) == ["contribution"]
    assert patterns.loc["^pay", "contribution"] == pytest.approx(features.filter(like="pay").sum())


def test_ids_come_from_the_index_or_columns_and_other_columns_are_ignored(published):
    model, X, y = published
    expected = audit.TheLorax(model, X[:50]).explain_example(7, graph=False)
    table = X[:50].assign(
        entity=np.arange(50) // 2, day=pd.to_datetime(["2017-08-20", "2017-08-21"] * 25), y=y[:50]
    )
    for lorax in (
        audit.TheLorax(model, table, id_col=["entity", "day"]),
        audit.TheLorax(model, table.set_index(["entity", "day"])),
    ):
        for day in ("2017-08-21", pd.Timestamp("2017-08-21")):
            pd.testing.assert_frame_equal(lorax.explain_example((3, day), graph=False), expected)
    with pytest.raises(audit.InputError, match="names rows 6 and 7"):
        audit.TheLorax(model, table, id_col="entity").explain_example(3)


def test_a_linear_models_contribution_is_coefficient_times_value(published):
    _, X, y = published
    model = LogisticRegression().fit(X.to_numpy(), y)
    table = audit.TheLorax(model, X.assign(key=X.index + 5), id_col="key").explain_example(5, 1, graph=False)
    np.testing.assert_allclose(table.loc[NAMES, "contribution"], model.coef_[0] * X.iloc[0], rtol=1e-12)
    np.testing.assert_allclose(table.loc[NAMES, "overall_imp"], model.coef_[0], rtol=1e-12)


def test_the_chart_shows_the_largest_contributions_of_either_sign(published, tmp_path):
    model, X, _ = published
    lorax = audit.TheLorax(model, X)
    largest = lorax.explain_example(0, 1, graph=False)["contribution"].abs().nlargest(2).index
    figure = lorax.explain_example(0, 1, num_features=2)
    assert isinstance(figure, Figure)
    assert {text.get_text() for text in figure.findobj(Text)} & set(NAMES) == set(largest)
    figure.savefig(tmp_path / "chart.png")


@pytest.mark.parametrize("how", ["features", "patterns"])
def test_the_table_and_the_figure_name_the_class(published, how):
    _, X, y = published
    X = X[:200]
    model = LogisticRegression().fit(X, np.where(y[:200], "late", "paid"))
    lorax = audit.TheLorax(model, X, ["^pay", "^[^p]"])
    for asked, named in [(None, model.predict(X)[0]), ("late", "late"), ("paid", "paid")]:
        table = lorax.explain_example(0, asked, graph=False, how=how)
        assert table.attrs["class"] == named and f"class {named}" in repr(table)
        assert table.to_csv().splitlines()[0].split(",")[:2] == [how[:-1], "contribution"]
    texts = lorax.explain_example(0, "late", how=how).findobj(Text)
    assert any("class late" in text.get_text() for text in texts)
