from io import BytesIO

import joblib
import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import num2date
from matplotlib.figure import Figure
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import audit
from audit.charts.style import ACCENT, INK

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(200, 3)), columns=["noise", "$x^$", "income"])
SIGNAL = 3 * X["income"] - X["$x^$"]
LINEAR = LinearRegression().fit(X, SIGNAL)


def names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def line(ax, colour):
    return next(each for each in ax.lines if each.get_color() == colour).get_xydata()


def only_axes(figure):
    """Drawing it would raise if a name were read as mathematics, and nothing may be cut off."""
    figure.savefig(BytesIO(), format="png")
    (ax,) = figure.axes
    drawn = ax.get_tightbbox()
    assert ax.axison and figure.bbox.contains(*drawn.p0) and figure.bbox.contains(*drawn.p1)
    return ax


def test_importance_is_bars_with_one_standard_deviation():
    found = audit.permutation_importance(LINEAR, X, SIGNAL, repeats=3)
    ax = only_axes(found.plot())
    assert names(ax) == ["income", "$x^$", "noise"]
    assert [bar.get_width() for bar in ax.patches] == found.mean[names(ax)].tolist()
    mean, std = found.mean["income"], found.std["income"]
    assert line(ax, INK)[:2, 0] == pytest.approx([mean - std, mean + std])


def test_many_rows_are_a_swarm_that_spans_their_values():
    found = audit.explain(LINEAR, X)
    ax = only_axes(found.plot())
    assert names(ax) == ["income", "$x^$", "noise"]
    dots = np.concatenate([each.get_xydata() for each in ax.lines[1:]])
    first, values = dots[np.abs(dots[:, 1]) < 0.5, 0], found.values["income"]
    assert [first.min(), first.max()] == pytest.approx([values.min(), values.max()], abs=np.ptp(values) / 50)


def test_one_row_is_a_waterfall_from_its_base_to_its_output():
    model = RandomForestClassifier(5, random_state=0).fit(X, np.where(SIGNAL > 0, "yes", "no"))
    found = audit.explain(model, X[:1], method="lorax")
    ax = only_axes(found.plot())
    assert ax.get_title("left").startswith("Lorax contributions for class yes")
    assert ax.patches[0].get_xy()[0, 0] == found.base.iloc[0]
    assert ax.patches[-1].get_xy()[2, 0] == pytest.approx(found.output.iloc[0])


def test_dependence_is_the_average_on_axes_that_follow_a_zoom():
    found = audit.partial_dependence(LINEAR, X, "$x^$")["$x^$"]
    ax = only_axes(found.plot())
    assert line(ax, ACCENT).tolist() == np.column_stack([found.grid, found.average]).tolist()
    ax.set_xlim(0.01, 0.02)
    ticks = {label.get_position()[0]: float(label.get_text()) for label in ax.get_xticklabels()}
    assert len(ticks) > 2 and list(ticks) == pytest.approx(list(ticks.values()))


def test_dependence_of_several_classes_names_each():
    model = RandomForestClassifier(5, random_state=0).fit(X, pd.qcut(SIGNAL, 3, ["low", "middle", "high"]))
    found = audit.partial_dependence(model, X, "income")["income"]
    ax = only_axes(found.plot())
    assert {"low", "middle", "high"} <= {text.get_text() for text in ax.texts}
    main = list(model.classes_).index(ax.get_ylabel().split()[-1])
    assert line(ax, ACCENT)[:, 1].tolist() == found.average[main].tolist()


def test_dependence_on_a_category_shows_every_level_and_claims_no_shares():
    rows = X.assign(town=[f"town {n % 14}" for n in range(len(X))])
    encoder = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough")
    found = audit.partial_dependence(
        make_pipeline(encoder, LinearRegression()).fit(rows, X["noise"] ** 2), rows, "town"
    )["town"]
    ax = only_axes(found.plot())
    assert dict(zip(names(ax), line(ax, ACCENT)[:, 0], strict=True)) == dict(
        zip(found.grid, found.average, strict=True)
    )
    assert not any("%" in text.get_text() for text in ax.texts)


def test_dependence_on_dates_has_a_time_axis():
    rows = X.assign(opened=pd.date_range("2020-01-01", periods=len(X), freq="5D"))
    days = FunctionTransformer(lambda table: (table - pd.Timestamp("2020-01-01")) / pd.Timedelta("1D"))
    model = make_pipeline(
        make_column_transformer((days, ["opened"]), remainder="passthrough"), LinearRegression()
    )
    found = audit.partial_dependence(model.fit(rows, SIGNAL), rows, "opened")["opened"]
    drawn = [num2date(x) for x, _ in line(only_axes(found.plot()), ACCENT)]
    assert drawn == list(pd.to_datetime(found.grid, utc=True))


def test_plots_draw_on_the_axes_given_and_leave_all_else_alone():
    figure, settings = Figure(), dict(matplotlib.rcParams.copy())
    axes = [*figure.subplots(1, 2), figure.subfigures(1, 2)[0].subplots()]
    places = [ax.get_position().bounds for ax in axes]
    results = [
        audit.explain(LINEAR, X),
        audit.permutation_importance(LINEAR, X, SIGNAL, repeats=2),
        audit.partial_dependence(LINEAR, X, "income")["income"],
    ]
    assert all(found.plot(ax=ax) is figure for found, ax in zip(results, axes, strict=True))
    figure.savefig(BytesIO(), format="svg")
    assert all(ax.lines for ax in axes)
    assert [ax.get_position().bounds for ax in figure.axes] == places
    assert dict(matplotlib.rcParams.copy()) == settings
    with pytest.raises(audit.InputError, match="one Matplotlib Axes"):
        results[0].plot(ax=axes)


@pytest.mark.parametrize(("values", "name"), [({}, "late"), ({"late": {0: "Paid", 1: "Missed"}}, "Missed")])
def test_an_explainer_from_a_config_names_the_class_as_the_report_does(tmp_path, values, name):
    rows = X.assign(late=(SIGNAL > 0).astype(int))
    joblib.dump(RandomForestClassifier(2, random_state=0).fit(X, rows.late), tmp_path / "model.joblib")
    rows.to_parquet(tmp_path / "rows.parquet")
    model = {"path": tmp_path / "model.joblib", "allow_pickle": True}
    data = {"path": tmp_path / "rows.parquet", "target": "late", "values": values}
    found = audit.Explainer.from_config({"model": model, "data": data}).explain(X[:1])
    assert only_axes(found.plot()).get_title("left").startswith(f"SHAP values for “{name}”")
    assert found.classes.tolist() == ["1"]
