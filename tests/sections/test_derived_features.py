"""An audit of a model that derives features from its inputs."""

from functools import cache

import joblib
import numpy as np
import pandas as pd
import pytest
from report_samples import CREATED
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from zoo.learned_steps import loans

from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.errors import InputError
from audit.results.attribution import POOLED
from audit.runs.explaining import write_explanations
from audit.runs.running import compute_results
from audit.sections.comparison.compare import compare
from audit.sections.privacy.redaction import pooled_alike

X, SCORE = loans(400)
X["debt"] = np.random.default_rng(2).normal(size=len(X))
Y = (SCORE + X["debt"] > np.median(SCORE)).astype(int)
ROWS = X.assign(outcome=Y)


def engineer(X):
    """The model takes `years` only through a derived feature."""
    made = X.assign(ltv=X["loan"] / X["value"], pilot_years=X["years"] * (X["job"] == "pilot"))
    return made[["ltv", "pilot_years", "debt", "loan"]]


@cache
def pipeline():
    final = GradientBoostingClassifier(n_estimators=15, random_state=0)
    return make_pipeline(FunctionTransformer(engineer), final).fit(X, Y)


def audited(rows=ROWS, model=None, **settings):
    config = {"model": {"adverse": "high"}, "data": {"target": "outcome"}, "importance": {"repeats": 1}}
    config |= {"examples": {"highest": 2}, "dependence": {"grid": 3}, "skip": ["interactions"]} | settings
    return compute_results(read_config(config), CREATED, 1, model=model or pipeline(), data=rows)


@cache
def with_patterns():
    return audited(
        patterns={"amounts": "^(loan|value)$", "work": "^job"},
        unmatched="keep",
        protected=["years"],
        reasons={"codes": {"pilot_years": {"code": "R7", "text": "Time as a pilot"}}},
    )


def test_derived_features_have_contributions_values_and_ranks():
    results = with_patterns()
    assert results.model.derived == {"ltv": ["loan", "value"], "pilot_years": ["years", "job"]}
    assert not [check.code for check in results.checks if check.status == "fail"]
    example = results.examples[0]
    assert list(example.lorax.contributions) == list(example.shap.contributions) == results.model.players
    row = X.iloc[int(example.id)]
    assert example.distribution["ltv"].value == pytest.approx(row["loan"] / row["value"])
    assert {entry.feature for entry in results.importance.test} == set(X)
    assert "ltv" in [swarm.feature for swarm in results.importance.swarms]
    assert {ranks.feature for ranks in results.importance.ranks} == set(results.model.players)


def test_a_derived_feature_joins_the_pattern_that_holds_its_inputs_or_stands_alone():
    results = with_patterns()
    members = results.patterns.members
    assert (members["amounts"], members["pilot_years"]) == (["loan", "value", "ltv"], ["pilot_years"])
    shap = results.examples[0].shap
    assert shap.groups["amounts"] == pytest.approx(
        sum(shap.contributions[name] for name in members["amounts"])
    )
    assert "pilot_years" not in [entry.feature for entry in results.importance.groups]


def test_a_protected_column_is_seen_through_a_derived_feature():
    results = with_patterns()
    (cited,) = [count for count in results.reasons.counts if count.factor == "pilot_years"]
    assert (cited.code, cited.text) == ("R7", "Time as a pilot")
    assert results.reasons.protected == {"years": round(cited.among * results.reasons.explained_rows)}
    (used,) = [check for check in results.checks if check.code == "protected.used"]
    assert used.status == "warn"
    assert "It derives pilot_years from such input." in used.message


def test_a_pattern_that_matches_only_a_derived_feature_is_in_use():
    results = audited(patterns={"cover": "^ltv$", "rest": "^(loan|value|years|job|debt)$"})
    assert (results.patterns.members["cover"], results.patterns.unused) == (["ltv"], [])


def test_what_is_derived_from_a_redacted_input_or_from_its_cover_is_masked():
    results = audited(ROWS.drop(columns="outcome"), data={}, report={"redact": ["value"]}, reasons={})
    for example in results.examples:
        masked = {name for name, place in example.distribution.items() if place.redacted}
        inputs = masked & set(X)
        assert {"value", "ltv"} <= masked
        assert len(inputs) > 1
        assert masked == inputs | set(results.model.made_from(inputs))
        assert set(example.shap.contributions) == set(results.model.players) - masked | {POOLED}
        assert not masked & {reason.factor for reason in example.reasons}
    # Without labels SHAP ranks the features, and dependence is still drawn for inputs alone.
    assert {curve.feature for curve in results.dependence} <= set(X)
    assert {"loan", "value"} <= {curve.feature for curve in results.dependence}


def test_a_misspelt_derived_feature_is_named():
    config = read_config({"data": {"target": "outcome", "labels": {"ltvv": "Loan to value"}}})
    with pytest.raises(InputError, match=r"'ltvv' is not a column or a pattern.*'ltv'"):
        load_inputs(config, model=pipeline(), data=ROWS)


def test_the_explain_file_has_derived_features(tmp_path):
    joblib.dump(pipeline(), tmp_path / "model.joblib")
    ROWS.to_parquet(tmp_path / "rows.parquet")
    model = {"path": str(tmp_path / "model.joblib"), "allow_pickle": True}
    data = {"path": str(tmp_path / "rows.parquet"), "target": "outcome"}
    config = read_config(
        {"model": model, "data": data, "patterns": {"amounts": "^(loan|value)$"}, "unmatched": "keep"}
    )
    write_explanations(config, tmp_path / "out.parquet")
    table, example = pd.read_parquet(tmp_path / "out.parquet"), with_patterns().examples[0]
    row = table.iloc[int(example.id)]
    assert row["shap:ltv"] == pytest.approx(example.shap.contributions["ltv"])
    assert row["lorax_pattern:amounts"] == pytest.approx(example.lorax.groups["amounts"])


def test_a_comparison_names_a_derived_feature_that_has_gone_and_masks_it_with_its_input():
    old = with_patterns()
    plainer = make_pipeline(
        FunctionTransformer(lambda X: engineer(X).drop(columns="ltv")), clone(pipeline()[-1])
    )
    new = audited(model=plainer.fit(X, Y), report={"redact": ["value"]})
    found = compare(old, new)
    assert (found.features_added, found.features_removed) == ([], ["ltv"])
    before, after = pooled_alike(old.examples[0], new.examples[0], old.model, new.model)
    assert not {"ltv", "value"} & {*before.shap.contributions, *after.shap.contributions}


def test_a_rule_that_acts_on_no_audited_row_is_said_to_change_nothing():
    def rule(X):
        return X.assign(debt=X["debt"].mask(X["years"] > 500, 9.0))[["debt", "loan"]]

    model = make_pipeline(FunctionTransformer(rule), clone(pipeline()[-1])).fit(X, Y)
    rows = ROWS.assign(debt=ROWS["debt"].mask(ROWS.index == 0, 99.0))
    config = {"data": {"target": "outcome"}, "examples": {"ids": ["0"]}, "skip": ["importance", "dependence"]}
    results = compute_results(read_config(config), CREATED, 1, model=model, data=rows, train=ROWS)
    assert results.specification.unchanged == {"debt (with years)": "debt"}
    assert not with_patterns().specification.unchanged
    outside = next(check for check in results.checks if check.code == "examples.outside_data")
    assert [case.name for case in outside.cases] == ["0: debt"]
