"""An Explainer gives new rows what audit.explain gives them, or says why it can't."""

import pickle
import shutil
from functools import cache

import joblib
import numpy as np
import pandas as pd
import pytest
from command_line import call, make_project
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import audit
from audit import InputError

_random = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "income": _random.normal(50, 10, 200),
        "loans": _random.integers(0, 6, 200),
        "region": _random.choice(["north", "south", "west"], 200),
    }
)
NUMBERS = X[["income", "loans"]]
Y = (X.income - 4 * X.loans + 8 * (X.region == "west") + _random.normal(0, 5, 200) < 42).astype(int)


def forest():
    return RandomForestClassifier(4, max_depth=4, random_state=0)


def encoded(final):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return make_pipeline(
        make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["region"]), remainder=numbers),
        final,
    )


def booster(library, name, **settings):
    return getattr(pytest.importorskip(library), name)(n_estimators=5, **settings)


MODELS = {
    "forest": (forest, NUMBERS),
    "linear": (LogisticRegression, NUMBERS),
    "xgboost": (lambda: booster("xgboost", "XGBClassifier"), NUMBERS),
    "lightgbm": (lambda: booster("lightgbm", "LGBMClassifier", verbose=-1), NUMBERS),
    "pipeline": (lambda: encoded(forest()), X),
    "calibrated": (lambda: CalibratedClassifierCV(encoded(LogisticRegression()), cv=2), X),
}


@cache
def fitted(name):
    make, rows = MODELS[name]
    return make().fit(rows, Y), rows


def warmed(model, rows, **options):
    """Two calls make it take its shortcuts."""
    explainer = audit.Explainer(model, **options)
    for at in range(2):
        explainer.explain(rows.iloc[[at]])
        explainer.explain(rows.iloc[at].to_dict())
    return explainer


@pytest.mark.parametrize("name", MODELS)
def test_one_row_in_any_form_gets_what_it_gets_among_many(name):
    model, rows = fitted(name)
    whole = audit.explain(model, rows[:40], background=rows[100:120])
    explainer = pickle.loads(pickle.dumps(warmed(model, rows, background=rows[100:120])))
    for at in (8, 9):
        row = rows.iloc[[at]]
        backwards = row.iloc[:, ::-1].assign(note="unused")
        for form in (row, row.to_dict("records")[0], backwards, row.astype({"loans": float}), row.iloc[0]):
            found = explainer.explain(form)
            assert list(found.values) == list(whole.values) and found.units == whole.units
            np.testing.assert_allclose(found.values, whole.values.iloc[[at]], atol=1e-12, rtol=0)
            np.testing.assert_allclose(found.output, whole.output.iloc[[at]], atol=1e-12, rtol=0)
    assert explainer.explain(rows.iloc[[9]]).values.index.tolist() == [9]


@pytest.mark.parametrize(
    "change", [{"region": "east"}, {"region": None}, {"income": None}, {"loans": 2.5}, {"loans": "3"}]
)
def test_unusual_values_get_the_models_own_output(change):
    model, _ = fitted("pipeline")
    row = X.iloc[3].to_dict() | change
    own = model.predict_proba(pd.DataFrame([row]).astype({"income": float, "loans": float, "region": object}))
    for options in ({}, {"background": X[:20]}):
        found = warmed(model, X, **options).explain(row)
        assert found.base.iloc[0] + found.values.iloc[0].sum() == pytest.approx(own[0, 1], abs=1e-12)


def test_a_multiclass_row_is_explained_for_the_class_that_the_model_gives_it():
    model = forest().fit(NUMBERS, X.region)
    explainer = warmed(model, NUMBERS)
    found = [explainer.explain(row).classes.iloc[0] for row in NUMBERS[:30].to_dict("records")]
    assert found == model.predict(NUMBERS[:30]).tolist() and len(set(found)) == 3


def test_rows_that_cant_be_read_are_refused():
    explainer, row = warmed(fitted("pipeline")[0], X), X.iloc[3].to_dict()
    with pytest.raises(InputError, match="no column 'loans'"):
        explainer.explain({name: value for name, value in row.items() if name != "loans"})
    with pytest.raises(InputError, match="not a number"):
        explainer.explain(row | {"income": "high"})
    for batch in (NUMBERS[:1], NUMBERS[:50]):  # a row must not be explained against its batch
        with pytest.raises(InputError, match="background="):
            audit.Explainer(fitted("linear")[0]).explain(batch)
    with pytest.raises(InputError, match="from_config"):
        explainer.reasons(row)


def test_a_model_without_names_keeps_those_of_its_first_rows():
    model = LinearRegression().fit(NUMBERS.to_numpy(), Y)
    found = audit.Explainer(model, NUMBERS).explain(NUMBERS.iloc[:2, ::-1])
    np.testing.assert_allclose(found.values, model.coef_ * (NUMBERS[:2] - NUMBERS.mean()), atol=1e-12)


def test_a_frame_reaches_the_model_in_its_own_precision():
    def rounding(rows):
        return rows.income.to_numpy() * 3.1 + (rows.income.dtype == np.float32)

    explainer, single = warmed(rounding, NUMBERS, background=NUMBERS[:3]), NUMBERS[5:6].astype(np.float32)
    assert explainer.explain(single).output.iloc[0] == rounding(single)[0]
    assert explainer.explain(NUMBERS[5:6]).output.iloc[0] == rounding(NUMBERS[5:6])[0]


def test_the_background_shows_that_text_stands_for_a_category():
    def by_code(rows):
        return rows.region.astype("category").cat.codes.to_numpy(float) + rows.income.to_numpy()

    typed = X.astype({"region": pd.CategoricalDtype(["west", "south", "north"])})
    explainer, row = audit.Explainer(by_code, typed[:20]), X.iloc[[0]].assign(region="north")
    for form in (row, row.iloc[0].to_dict()):
        assert explainer.explain(form).output.iloc[0] == 2 + X.income[0]


def test_every_answer_is_checked_against_the_model():
    model = DecisionTreeRegressor(max_depth=1).fit(NUMBERS, Y)
    explainer = warmed(model, NUMBERS, background=NUMBERS[:5])
    model.tree_.value[:] += 1  # the trees that were read are now wrong
    with pytest.warns(UserWarning, match="doesn't reproduce"):
        found = explainer.explain(NUMBERS.iloc[[5]])
    assert (found.kind, found.output.iloc[0]) == ("enumerated", model.predict(NUMBERS.iloc[[5]])[0])


def capped(rows):
    """The rule touches no value that a probe could guess."""
    special = (rows.income.to_numpy() * 7919).round(3) % 1000 == 679.0
    return rows.assign(loans=np.where(special, rows.income, rows.loans))


def test_a_rule_that_the_first_rows_didnt_show_is_learned():
    model = make_pipeline(FunctionTransformer(capped), LinearRegression()).fit(NUMBERS, Y)
    explainer = warmed(model, NUMBERS, background=NUMBERS[:20])
    assert list(explainer.explain(NUMBERS[:1]).values) == ["income", "loans"]
    with pytest.warns(UserWarning, match="show more of the pipeline's steps"):
        found = explainer.explain({"income": 41.0, "loans": 1})
    # By the first reading, all of the rule's effect would have gone to loans.
    assert abs(found.values["loans"].iloc[0]) < abs(model[-1].coef_[1]) * 5


@pytest.mark.parametrize(("later_steps", "calls"), [([], 2), ([FunctionTransformer(np.negative)], 3)])
def test_one_row_shows_a_derived_feature_as_it_was_made_with_few_calls(later_steps, calls):
    sizes = []

    def with_product(rows):
        sizes.append(len(rows))
        return rows.assign(both=rows.income * rows.loans)

    steps = [FunctionTransformer(with_product), *later_steps]
    model = make_pipeline(*steps, booster("lightgbm", "LGBMClassifier", verbose=-1)).fit(
        NUMBERS, np.median(Y) < Y
    )
    explainer = warmed(model, NUMBERS)
    sizes.clear()
    row = NUMBERS.iloc[[7]]
    assert explainer.explain(row).data["both"].tolist() == (row.income * row.loans).tolist()
    assert len(sizes) == calls and 1 in sizes  # the model's own output is for the row alone


def test_reasons_are_those_of_the_explain_command_without_its_files(tmp_path):
    config = make_project(
        tmp_path / "project",
        model={"path": "model.joblib", "allow_pickle": True, "adverse": "high", "threshold": 0.6},
        data={"path": "test.csv", "target": "late", "read": {"missing": [-9]}},
        patterns={"money": "income|debt", "age": "age"},
        reasons={"reference": "near_threshold", "codes": {"money": {"code": "R1", "text": "Finances"}}},
    )
    rows = pd.read_csv(config.parent / "test.csv")
    rows.loc[:9, "income"] = -9
    rows.to_csv(config.parent / "test.csv", index=False)
    assert call("explain", config, "--out", tmp_path / "rows.parquet").status == 0
    table, saved = pd.read_parquet(tmp_path / "rows.parquet"), tmp_path / "explainer.joblib"
    joblib.dump(audit.Explainer.from_config(config), saved)
    shutil.rmtree(config.parent)

    explainer = joblib.load(saved)
    found = explainer.reasons(rows)
    assert found["reason_1_text"].nunique() > 1
    pd.testing.assert_frame_equal(found, table[found.columns], check_exact=True)
    np.testing.assert_array_equal(explainer.explain(rows).values, table.filter(like="shap:"))
    at = found["adverse"].idxmax()
    assert explainer.reasons(rows.loc[at].to_dict()).iloc[0].dropna().equals(found.loc[at].dropna())
