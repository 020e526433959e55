"""Challengers that a config names: how they are read, compared, recorded and replayed."""

import hashlib
import json
from importlib import metadata

import joblib
import numpy as np
import pytest
import yaml
from command_line import call
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.metrics import roc_auc_score
from small_audits import CREATED, FEATURES, check, configured, fitted, population

from audit.errors import InputError
from audit.pipeline import compute
from audit.report.document import report
from audit.runs.preparing import prepare
from audit.sections.challengers import benchmarks
from audit.sections.listed import SECTIONS

SKIP = [
    each.name for each in SECTIONS if not each.required and each.name not in ("challengers", "frameworks")
]
TRAIN, TEST = population(0), population(1)
WEAK, FULL = fitted(LogisticRegression(), TRAIN, ["a", "b"]), fitted(LogisticRegression(), TRAIN)
OWN, BETTER = WEAK.predict_proba(TEST[["a", "b"]])[:, 1], FULL.predict_proba(TEST[FEATURES])[:, 1]
LEAD = roc_auc_score(TEST.y, BETTER) - roc_auc_score(TEST.y, OWN)
DECIDING = {"threshold": 0.5, "adverse": "high"}


def against(challenger, test=TEST, estimator=WEAK, target="y", **settings):
    config = configured(target, **({"skip": SKIP} | settings), challengers={"other": challenger})
    return compute(prepare(config, model=estimator, data=test), CREATED)


@pytest.fixture
def saved(tmp_path):
    def save(model, **keys):
        joblib.dump(model, tmp_path / "other.joblib")
        return {"path": str(tmp_path / "other.joblib"), "allow_pickle": True, **keys}

    return save


def test_a_model_with_other_inputs_is_paired_and_its_swaps_counted(saved):
    settings = {"model": DECIDING, "protected": "sex", "report": {"frameworks": ["sr-26-2"]}}
    results = against(saved(FULL, threshold=0.4, adverse="high"), **settings)
    (found,) = results.challengers
    assert found.difference["roc_auc"].value == pytest.approx(LEAD)
    approved = OWN < 0.5
    instead = np.sort(BETTER)[approved.sum()] > BETTER
    for swap, rows in [
        (found.swaps.swap_in, instead & ~approved),
        (found.swaps.swap_out, approved & ~instead),
    ]:
        assert (swap.rows, swap.outcome.value) == pytest.approx((rows.sum(), TEST.y[rows].mean()))
    assert found.swaps.own_rate == pytest.approx((BETTER < 0.4).mean())
    rates = TEST.assign(rate=instead).groupby("sex").rate.mean()
    ratios = {each.group: each.challenger.value for each in found.swaps.ratios}
    assert ratios == pytest.approx(dict(rates / rates.max()))
    assert check(results, "challenger.better").severity == "medium"
    assert [each.coverage for each in results.frameworks[0].clauses if "challengers" in each.sections] == [
        "computed"
    ]
    assert "Approved only by the challenger" in report(results).html()


@pytest.mark.parametrize(
    ("column", "keys"),
    [
        (BETTER, {}),
        (1 - BETTER, {"positive_class": 0, "adverse": "low"}),
        (100 * BETTER, {"scores": "percentages"}),
        (300 + 500 * BETTER, {}),
        (900 - 500 * BETTER, {"adverse": "low"}),
    ],
)
@pytest.mark.parametrize("alone", [False, True])
def test_a_column_means_the_same_whichever_way_it_runs(column, keys, alone):
    test = TEST.assign(vendor=column, own=800 - 400 * OWN)
    settings = {"data": {"score": "own"}, "model": {"threshold": 600, "adverse": "low"}, "estimator": None}
    (found,) = against(
        {"score": "vendor", **keys}, test, **(settings if alone else {"model": DECIDING})
    ).challengers
    assert found.difference["roc_auc"].value == pytest.approx(LEAD)
    assert found.swaps.challenger_outcome.value == pytest.approx(
        TEST.y[np.argsort(BETTER)[: (OWN < 0.5).sum()]].mean()
    )
    assert ("brier" in found.difference) == (not alone and column.max() <= 100)


def test_blank_scores_on_either_side_leave_the_rows_aligned(saved):
    own, vendor = np.where(TEST.noise > 1, np.nan, OWN), np.where(TEST.age < 30, np.nan, BETTER)
    test, settings = TEST.assign(own=own, vendor=vendor), {"estimator": None, "data": {"score": "own"}}
    for challenger, at in [({"score": "vendor"}, ~np.isnan(own + vendor)), (saved(FULL), ~np.isnan(own))]:
        (found,) = against(challenger, test, **settings).challengers
        assert found.rows == at.sum()
        assert found.model["roc_auc"].value == pytest.approx(roc_auc_score(TEST.y[at], OWN[at]))
        assert found.measures["roc_auc"].value == pytest.approx(roc_auc_score(TEST.y[at], BETTER[at]))


def test_classes_are_matched_by_name_or_by_the_stated_positive_class(saved):
    named = LogisticRegression().fit(TRAIN[FEATURES], np.where(TRAIN.y, "bad", "good"))
    with pytest.raises(InputError, match=r"Set challengers\.other\.positive_class to the one that means '1'"):
        against(saved(named))
    found = against(saved(named, positive_class="bad")).challengers[0]
    assert found.difference["roc_auc"].value == pytest.approx(LEAD, abs=1e-4)

    def staged(rows):
        return np.searchsorted([-1, 1], rows.amount)

    # Its labels sort as text, so its columns come in the order 10, 8, 9.
    own, other = (
        LogisticRegression().fit(TRAIN[FEATURES], y)
        for y in (staged(TRAIN) + 8, (staged(TRAIN) + 8).astype(str))
    )
    found = against(saved(other), TEST.assign(y=staged(TEST) + 8), own).challengers[0]
    assert found.difference["log_loss"].value == pytest.approx(0, abs=1e-4)


def test_a_challenger_that_ranks_backwards_clears_nothing():
    results = against(
        {"score": "vendor"}, TEST.assign(vendor=1 - BETTER), gates=[{"measure": "challenger_lead", "max": 0}]
    )
    assert check(results, "challenger.better").status == "not_applicable"
    assert check(results, "gate.challenger_lead").status == "inconclusive"


def test_a_few_swapped_rows_keep_their_outcomes():
    nearly = OWN.copy()
    nearly[[OWN.argmin(), OWN.argmax()]] = nearly[[OWN.argmax(), OWN.argmin()]]
    swaps = against({"score": "vendor"}, TEST.assign(vendor=nearly), model=DECIDING).challengers[0].swaps
    assert swaps.swap_in.rows == 1
    assert not (swaps.swap_in.outcome or swaps.swap_out.outcome or swaps.challenger_outcome)


def test_without_labels_there_are_still_swaps():
    results = against({"score": "vendor"}, TEST.assign(vendor=BETTER), target=None, model=DECIDING)
    assert results.challengers[0].swaps.swap_in.rows and not results.challengers[0].difference
    assert "of decisions change" in report(results).html()


def test_double_lift_sorts_by_the_ratio_in_bands_of_equal_exposure():
    random = np.random.default_rng(0)
    rate, years = np.exp(TEST.a / 2 + TEST.c / 2), random.uniform(0.2, 1, len(TEST))
    test = TEST.assign(years=years, claims=random.poisson(rate * years), tariff=rate)
    model = PoissonRegressor(alpha=0).fit(test[["a"]], rate)
    found = against({"score": "tariff"}, test, model, "claims", data={"exposure": "years"}).challengers[0]
    top, at = (
        found.double_lift[-1],
        np.argsort(rate / model.predict(test[["a"]]))[-found.double_lift[-1].rows :],
    )
    assert top.share == pytest.approx(0.1, abs=0.002)
    assert top.actual.value == pytest.approx(test.claims[at].sum() / years[at].sum())
    assert top.challenger == pytest.approx(np.average(rate[at], weights=years[at]))


@pytest.mark.parametrize(
    ("challenger", "said"),
    [
        (lambda save: save(FULL, allow_pickle=False), r"challengers\.other\.allow_pickle"),
        (lambda save: save(FULL, sha256="0" * 64), "It wasn't loaded"),
        (lambda save: save(FULL, sha265="0" * 64), r"unknown key 'challengers\.other\.sha265'.*'sha256'"),
        (lambda save: save(FULL, score="a"), "either path"),
        (lambda save: save(FULL, adverse="low"), "counts against the very outcome"),
        (lambda save: save(fitted(LinearRegression(), TRAIN)), "It predicts an amount"),
        (lambda save: save(fitted(LogisticRegression(), TRAIN, ["a", "y"])), "is one of its inputs"),
        (lambda save: save(fitted(LogisticRegression(), TRAIN.assign(e=1), ["a", "e"])), "no column 'e'"),
        (lambda save: {"score": "nois"}, "no column 'nois'.*'noise'"),
        (lambda save: {"score": "noise"}, r"Set challengers\.other\.scores to rising_points"),
        (lambda save: {"score": "y"}, "is the outcome"),
        (lambda save: {"score": "a", "allow_pickle": True}, "takes no allow_pickle"),
    ],
)
def test_bad_input_names_the_challengers_own_key(saved, challenger, said):
    with pytest.raises(InputError, match=said):
        against(challenger(saved), model=DECIDING)


def test_its_file_is_recorded_and_a_replay_forgives_only_a_slight_refit(saved, tmp_path, monkeypatch):
    joblib.dump(WEAK, tmp_path / "model.joblib")
    for name, rows in {"train": TRAIN[:600], "test": TEST[:600]}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    config, run = tmp_path / "audit.yaml", tmp_path / "run"
    settings = {
        "model": {"path": "model.joblib", "allow_pickle": True},
        "data": {"path": "test.csv", "train": "train.csv", "target": "y"},
        "challengers": {"other": saved(FULL)},
        "gates": [{"measure": "benchmark_lead", "max": 0.1}],
        "report": {"formats": ["html"]},
        "skip": SKIP,
    }
    config.write_text(yaml.safe_dump(settings))
    assert call("run", config, "--out", run).status == 0
    digest = hashlib.sha256((tmp_path / "other.joblib").read_bytes()).hexdigest()
    inputs = json.loads((run / "manifest.json").read_text())["inputs"]
    assert inputs["challenger other"] == {"file": "other.joblib", "sha256": digest}
    assert not any(str(tmp_path) in path.read_text() for path in run.rglob("*.*"))

    def replays():
        return call("verify", run, "--replay", config).status == 0

    assert replays()
    fit, version = benchmarks._predictions, metadata.version

    def refit(noise):
        random = np.random.default_rng(0)
        moved = lambda *given: [expit(p + random.normal(0, noise, p.shape)) for p in fit(*given)]  # noqa: E731
        monkeypatch.setattr(benchmarks, "_predictions", moved)

    refit(0.02)
    assert not replays()
    monkeypatch.setattr(metadata, "version", lambda name: "9.0" if name == "scikit-learn" else version(name))
    assert replays()
    refit(2)
    assert not replays()
    monkeypatch.undo()
    joblib.dump(FULL, tmp_path / "other.joblib", compress=3)
    assert not replays()
    (tmp_path / "other.joblib").unlink()
    assert call("validate", config).status == 2
