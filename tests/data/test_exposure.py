"""A rate is never set against a count: `init` finds the exposure, and a config that misreads it is refused."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import call
from sklearn.linear_model import GammaRegressor, PoissonRegressor
from sklearn.tree import DecisionTreeRegressor

from audit.config.reader import read_config
from audit.data.challengers.loading import load_challengers
from audit.data.exposure import holds_rates, named_like_exposure
from audit.data.inputs import load_inputs
from audit.errors import InputError

random = np.random.default_rng(0)
X = pd.DataFrame({"age": random.normal(size=4000).round(2), "power": random.normal(size=4000).round(2)})
YEARS = random.uniform(0.05, 1, len(X)).round(4)
CLAIMS = random.poisson(0.3 * np.exp(0.4 * X.age) * YEARS)
ROWS = X.assign(claims=CLAIMS, Exposure=YEARS)


def rate_model(model=None, X=X):
    return (model or PoissonRegressor(alpha=0)).fit(X, CLAIMS / YEARS, sample_weight=YEARS)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(model, rows):
    joblib.dump(model, "model.joblib")
    rows.to_csv("rows.csv", index=False)


def started(model, *options, rows=ROWS):
    saved(model, rows)
    ended = call("init", "model.joblib", "rows.csv", "--allow-pickle", *options)
    assert ended.status == 0, ended
    assert call("validate", "audit.yaml").status == 0
    return yaml.safe_load(Path("audit.yaml").read_bytes()), ended.out


def validated(model, rows=ROWS, **keys):
    saved(model, rows)
    config = {"model": {"path": "model.joblib", "allow_pickle": True}, "data": {"path": "rows.csv", **keys}}
    Path("audit.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    return call("validate", "audit.yaml")


@pytest.mark.parametrize(
    "model", [rate_model(), rate_model(DecisionTreeRegressor(max_depth=2)), rate_model(X=X.to_numpy())]
)
def test_init_finds_the_exposure_and_then_the_target(model):
    config, said = started(model)
    assert (config["data"]["exposure"], config["data"]["target"]) == ("Exposure", "claims")
    assert "'Exposure' was taken for the exposure" in said


def test_init_takes_an_exposure_of_any_name():
    config, said = started(rate_model(), "--exposure", "t", rows=ROWS.rename(columns={"Exposure": "t"}))
    assert config["data"]["exposure"] == "t"
    assert "exposure" not in said


def test_init_leaves_the_exposure_out_for_a_model_of_counts():
    config, said = started(PoissonRegressor(alpha=0).fit(X, CLAIMS))
    assert "exposure" not in config["data"]
    assert "was not taken for the exposure" in said


def test_init_weights_a_target_that_is_a_rate():
    config, _ = started(rate_model(), rows=ROWS.assign(claims=CLAIMS / YEARS))
    assert config["data"] == {"path": "rows.csv", "target": "claims", "weight": "Exposure"}


def test_a_loans_exposure_is_no_time_at_risk():
    rows = X.assign(loss=np.exp(X.age / 4), exposure=random.uniform(1e3, 1e5, len(X)))
    config, said = started(DecisionTreeRegressor(max_depth=3).fit(X, rows.loss), rows=rows)
    assert "exposure" not in config["data"]
    assert "exposure" not in said


def test_init_settles_a_base_margin_from_the_totals():
    booster = pytest.importorskip("xgboost").XGBRegressor(objective="count:poisson", max_depth=2)
    model = booster.fit(X, CLAIMS, base_margin=np.log(YEARS))
    assert "data.exposure: Exposure" in validated(model, target="claims").err
    ended = call("init", "model.joblib", "rows.csv", "--allow-pickle", "--out", "first.yaml")
    assert "fitted with log(exposure) as its base margin" in ended.out
    assert call("validate", "first.yaml").status == 0


@pytest.mark.parametrize("weight", [None, "Exposure"])
def test_a_rate_is_not_set_against_counts(weight):
    model = rate_model()
    ended = validated(model, target="claims", weight=weight)
    assert ended.status == 2
    assert f"add up to {CLAIMS.sum() / model.predict(X).sum():.2f} times its predictions" in ended.err
    assert ("in place of data.weight" in ended.err) == bool(weight)


def test_a_target_is_not_divided_by_the_exposure_twice():
    rows = ROWS.assign(claims=(CLAIMS / YEARS).round(4))
    ended = validated(rate_model(), rows, target="claims", exposure="Exposure")
    assert (ended.status, "'claims' holds rates" in ended.err) == (2, True)


def test_an_exposure_that_the_model_allows_for_is_not_counted_twice():
    rows = ROWS.assign(log_exposure=np.log(YEARS))
    inputs = rows[["age", "log_exposure"]]
    keys = {"target": "claims", "exposure": "Exposure"}
    assert "would count twice" in validated(PoissonRegressor(alpha=0).fit(inputs, CLAIMS), rows, **keys).err
    assert validated(rate_model(X=inputs), rows, **keys).status == 0


@pytest.mark.parametrize("inputs", [["age", "log_exposure"], ["age", "log_years"], ["age"]])
@pytest.mark.parametrize("form", [{"path": "other.joblib", "allow_pickle": True}, {"score": "expected"}])
def test_a_challengers_counts_are_not_multiplied_by_the_exposure(inputs, form):
    rows = ROWS.assign(log_exposure=np.log(YEARS), log_years=np.log(YEARS))
    other = PoissonRegressor(alpha=0).fit(rows[inputs], CLAIMS)
    joblib.dump(other, "other.joblib")
    rows["expected"] = other.predict(rows[inputs])

    def rates(**keys):
        data = {"target": "claims", "exposure": "Exposure"}
        config = read_config({"data": data, "challengers": {"other": form | keys}})
        (found,) = load_challengers(config, load_inputs(config, model=rate_model(), data=rows), rows)
        return found.scored.scores

    with pytest.raises(InputError, match=r"challengers\.other\.scores to counts"):
        rates()
    np.testing.assert_allclose(rates(scores="counts") * YEARS, rows.expected)
    np.testing.assert_allclose(rates(scores="rates"), rows.expected)


def test_a_model_of_counts_that_is_merely_off_is_audited():
    assert validated(PoissonRegressor(alpha=0).fit(X, CLAIMS * 0.6), target="claims").status == 0


def test_a_model_of_claim_sizes_that_is_off_by_the_mean_exposure_is_no_rate_model():
    sizes = np.random.default_rng(1).gamma(2, 500 * np.exp(0.2 * X.age))
    model, rows = GammaRegressor(alpha=0).fit(X, sizes / YEARS.mean()), ROWS.assign(claims=sizes)
    # This also validates the config, which then has no exposure.
    assert "exposure" not in started(model, "--target", "claims", rows=rows)[0]["data"]


def test_weights_that_restore_dropped_rows_are_no_sign_of_a_rate():
    kept = (CLAIMS > 0) | (X.index % 10 == 0)
    rows = ROWS.assign(w=np.where(CLAIMS > 0, 1, 10))[kept]
    assert validated(PoissonRegressor(alpha=0).fit(X, CLAIMS), rows, target="claims", weight="w").status == 0


def test_few_rows_prove_nothing():
    assert validated(rate_model(), ROWS[:40], target="claims").status == 0


def test_amounts_are_not_taken_for_rates():
    amounts = CLAIMS * random.gamma(2, 500, len(X)).round(2)
    assert not holds_rates(amounts, YEARS)
    assert not holds_rates(amounts, np.full(len(X), 100.0))
    assert not holds_rates(amounts * 1e-7, YEARS)


def test_names_of_exposures():
    names = ["Exposure", "earned expo", "PolicyYears", "log_exposure", "exponent", "expenses", "years"]
    assert named_like_exposure(names) == names[:3]
