"""The quality section and the leak test, against figures taken straight from the rows."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from small_audits import check
from study.trials import Trial

from audit.errors import InputError
from audit.sections.dependence.charts import dependence
from audit.sections.quality import probes
from audit.sections.quality.sentences import quality_notes

FEATURES = ["months", "ratio", "usage"]


def borrowers(seed, rows=1500):
    """`months` has the code −9, and `ratio` is blank; both mark bad risks."""
    random = np.random.default_rng(seed)
    coded, blank = random.random(rows) < 0.1, random.random(rows) < 0.2
    frame = pd.DataFrame(
        {
            "months": np.where(coded, -9, random.integers(0, 12, rows)),
            "ratio": np.where(blank, np.nan, random.random(rows)),
            "usage": random.random(rows),
            "weight": random.uniform(0.5, 2, rows),
        }
    )
    risk = 2 * frame.usage + 1.5 * coded + 2 * blank - 3 + random.logistic(size=rows)
    return frame.assign(default=(risk > 0).astype(int))


TRAIN, TEST = borrowers(0), borrowers(1)
TREES = HistGradientBoostingClassifier(max_iter=25, max_depth=2).fit(TRAIN[FEATURES], TRAIN.default)


def audited(test=TEST, model=TREES, sections=("quality",), train=None, **settings):
    return Trial(model, test, train, settings=settings).audited(sections)


def test_figures_are_weighted_means_of_the_labelled_rows():
    test = TEST.assign(default=TEST.default.mask(TEST.index % 5 == 0))
    results = Trial(
        TREES, test, settings={"data": {"weight": "weight"}, "model": {"adverse": "high"}}
    ).audited(["quality"])
    rows = test.assign(score=TREES.predict_proba(test[FEATURES])[:, 1])
    (code,), (blanks,) = results.quality.codes, results.quality.blanks
    for found, chosen in ((code, rows.months == -9), (blanks, rows.ratio.isna())):
        own, others, adverse = (
            rows[chosen].dropna(subset="default"),
            rows[~chosen].dropna(subset="default"),
            rows.score > 0.5,
        )
        figures = found.contrast
        assert found.rows == chosen.sum()
        assert [found.share, figures.adverse] == pytest.approx(
            [
                np.average(chosen, weights=rows.weight),
                np.average(chosen[adverse], weights=rows.weight[adverse]),
            ]
        )
        assert [
            figures.outcome.value,
            figures.score,
            figures.other_outcome.value,
            figures.other_score,
        ] == pytest.approx(
            [
                np.average(part[name], weights=part.weight)
                for part in (own, others)
                for name in ("default", "score")
            ]
        )
    assert check(results, "data.missingness").severity == "high"


def test_a_code_is_worse_for_a_slope_than_for_trees_and_its_line_settles_it():
    slope = LogisticRegression().fit(TRAIN[["months", "usage"]], TRAIN.default)
    found = check(audited(model=slope), "data.special_codes")
    assert found.severity in ("medium", "high") and "takes it as an amount" in found.message
    assert check(audited(), "data.special_codes").severity == "low"
    line = yaml.safe_load(found.next_step[found.next_step.index("special:") :].rstrip("."))
    settled = audited(model=slope, data=line)
    assert check(settled, "data.special_codes").status == "pass"
    assert settled.quality.codes[0].meaning == "MEANING"
    assert not audited(data={"special": {"months": {}}}).quality.codes


def test_a_declared_feature_must_exist():
    with pytest.raises(InputError, match="'month' is not one of the model's features"):
        audited(data={"special": {"month": {-9: "No record"}}})


def test_a_blank_that_the_model_ignores_is_no_finding():
    blind = HistGradientBoostingClassifier(max_iter=10, max_depth=2)
    blind.fit(TRAIN[FEATURES].assign(ratio=0.5), TRAIN.default)
    found = check(audited(model=blind), "data.missingness")
    assert found.status == "pass" and "hardly follow" in found.message


def test_falling_points_alone_follow_a_blank():
    test = TEST.assign(points=700 - 300 * TREES.predict_proba(TEST[FEATURES])[:, 1])
    settings = {"data": {"score": "points", "features": FEATURES}, "model": {"scores": "falling_points"}}
    results = Trial(None, test, settings=settings).audited(["quality"])
    assert "the scores follow it" in check(results, "data.missingness").message
    assert "wrong" not in check(results, "data.special_codes").message


def test_a_code_stands_apart_in_dependence_drift_and_examples():
    sections, amounts = ("dependence", "drift", "examples"), TEST.months[TEST.months >= 0]
    ids = [TEST.months.idxmin(), TEST.months.idxmax()]
    results = audited(
        sections=sections, train=TRAIN, examples={"ids": ids}, dependence={"features": FEATURES}
    )
    curve, share = results.dependence[0], (TEST.months == -9).mean()
    assert curve.grid == [*range(12), "code −9"]
    assert curve.average[-1] == pytest.approx(
        TREES.predict_proba(TEST[FEATURES].assign(months=-9))[:, 1].mean()
    )
    assert [curve.share[0], curve.share[-1]] == pytest.approx([(TEST.months == 0).mean(), share])
    assert "−9" in [text.get_text() for text in dependence(results, str)[0].ax.texts]
    shift = next(each for each in results.evidence.drift.features if each.feature == "months")
    assert (shift.bins[-1], shift.test[-1], sum(shift.test)) == (
        "code −9",
        pytest.approx(share),
        pytest.approx(1),
    )
    coded, highest = (example.distribution["months"] for example in results.examples)
    assert (coded.code, coded.percentile, coded.share) == (True, None, pytest.approx(share))
    assert highest.z_score == pytest.approx((11 - amounts.mean()) / amounts.std())


def test_no_figure_stands_for_a_few_rows():
    # The two blanks differ by three rows, and so their totals would give those rows' outcomes away.
    blank = TEST.ratio.isna()
    test = TEST.assign(usage=TEST.usage.mask(blank & (blank.cumsum() > 3)))
    test.loc[:3, "months"] = 77
    quality = audited(test, data={"special": {"months": {77: "Refused"}}}).quality
    assert [(each.feature, each.contrast is None) for each in quality.blanks] == [
        ("ratio", False),
        ("usage", True),
    ]
    assert [code.value for code in quality.codes] == [-9]
    few_labels = TEST.assign(default=TEST.default.mask((TEST.months == -9) & (TEST.index > 40)))
    assert audited(few_labels).quality.codes[0].contrast.outcome is None


def test_a_redacted_features_code_is_masked():
    results = audited(TEST.replace({"months": {-9: -98765}}), report={"redact": "months"})
    assert check(results, "data.special_codes").cases[0].name == "months = masked code 1"
    assert "98765" not in results.model_dump_json().replace("98,765", "98765")


def test_so_is_the_code_of_its_copy():
    test = TEST.assign(copy=TEST.months)
    settings = {"data": {"score": "usage", "features": ["months", "copy"]}, "report": {"redact": "months"}}
    codes = Trial(None, test, settings=settings).audited(["quality"]).quality.codes
    assert [(each.feature, each.value) for each in codes] == [("months", None), ("copy", None)]


def test_codes_and_outliers_can_be_gated():
    test = TEST.assign(usage=TEST.usage.mask(TEST.index < 2, 5000))
    gates = [
        {"measure": "special_codes", "feature": "months", "max": 0.05},
        {"measure": "outliers", "feature": "usage", "max": 0},
        {"measure": "outliers", "feature": "ratio", "max": 0, "name": "ratio"},
    ]
    results = audited(test, gates=gates)
    assert [each.status for each in results.checks if each.kind == "gate"] == ["fail", "fail", "pass"]


def test_the_gini_of_a_feature_alone():
    def later(rows, seed):
        random = np.random.default_rng(seed)
        return rows.assign(later=random.normal(-2 * rows.default), key=np.arange(len(rows)) % 700)

    train, test, features = later(TRAIN, 0), later(TEST, 1), ["usage", "later", "key"]
    model = LogisticRegression().fit(train[features], train.default)
    results = audited(test, model, ["importance"], data={"weight": "weight"})
    alone = {each.feature: each.gini for each in results.importance.alone}
    assert alone["later"].value == pytest.approx(
        2 * roc_auc_score(test.default, -test.later, sample_weight=test.weight) - 1
    )
    assert alone["key"].low == 0
    found = check(results, "importance.dominant")
    assert (found.severity, [case.name for case in found.cases]) == ("high", ["later"])


def test_among_many_features_only_the_strongest_are_probed_and_the_report_says_so(monkeypatch):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({f"{kind}{at}": random.random(1500) for kind in "cbo" for at in range(3)})
    risk = random.logistic(size=1500) - 2
    for at in range(3):
        blank = random.random(1500) < 0.15
        rows.loc[blank, f"b{at}"], risk = np.nan, risk + 2.5 * blank
        rows.loc[random.random(1500) < 0.1, f"c{at}"] = -99
        rows.loc[random.random(1500) < 0.008, f"o{at}"] *= 2e4
    model = make_pipeline(SimpleImputer(strategy="constant", fill_value=-1), LogisticRegression())
    model.fit(rows.clip(-1, 1), risk > 0)
    model[-1].coef_[:] = [0, -0.02, 0, 0, 0, -2, 0, 3e-4, 0]
    rows["default"] = (risk > 0).astype(int)
    full = audited(rows, model)
    monkeypatch.setattr(probes, "_FEWEST_PROBED", 1)
    monkeypatch.setattr(probes, "_MOST_PROBES_TIMES_FEATURES", 1)
    capped = audited(rows, model)

    assert not full.quality.probe_caps
    for kind, figure, strongest, code in (
        ("codes", "as_amount", 1, "data.special_codes"),
        ("blanks", "lean", 2, "data.missingness"),
        ("outliers", "extrapolated", 1, "data.outliers"),
    ):
        whole, found = (
            [getattr(each, figure) for each in getattr(run.quality, kind)] for run in (full, capped)
        )
        assert whole[strongest]
        assert found == [whole[at] if at == strongest else None for at in range(3)]
        assert "tested for only the 1 that" in check(capped, code).message
    assert sum(note.startswith("Of the 3 features with") for note in quality_notes(capped)) == 3
