from pathlib import Path

import pytest
from small_audits import audited, configured, population, rejudged

from audit.errors import InputError
from audit.results.measures import MEASURES
from audit.sections.reconciliation import checks as integrity
from audit.verdict.findings import findings_for
from audit.verdict.frameworks import BUILT_IN, SUPPLIES

KEYS = sorted(file.stem for file in BUILT_IN.glob("*.yaml"))


def coverage(results, key):
    (framework,) = (each for each in results.frameworks if each.key == key)
    return {clause.asks: clause for clause in framework.clauses}


def test_coverage_follows_what_the_run_holds():
    bare = audited(target=None, report={"frameworks": KEYS})
    full = audited(
        train=population(0),
        about={"purpose": "Lending"},
        model={"adverse": "high"},
        data={"sample": "holdout"},
        reasons={"top": 2},
        report={"frameworks": KEYS},
    )
    asked = [
        "The model's purpose is stated.",
        "The model is tested out of sample.",
        "The model is tested out of time.",
    ]
    assert [coverage(bare, "sr-26-2")[asks].coverage for asks in asked] == ["missing"] * 3
    assert [coverage(full, "sr-26-2")[asks].coverage for asks in asked] == ["supplied", "computed", "missing"]
    assert "about.purpose" in coverage(bare, "sr-26-2")[asked[0]].note
    assert {clause.coverage for clause in coverage(bare, "reg-b").values()} == {"missing"}
    assert {clause.coverage for clause in coverage(full, "reg-b").values()} == {"computed"}
    assert not any("complian" in each.model_dump_json().lower() for each in full.frameworks)


def test_rows_found_in_training_are_not_out_of_sample():
    results = audited(
        None, population(0), population(0), data={"sample": "holdout"}, report={"frameworks": KEYS}
    )
    assert coverage(results, "sr-26-2")["The model is tested out of sample."].coverage == "missing"


def test_a_users_own_framework(tmp_path):
    file = tmp_path / "policy.yaml"
    file.write_text(
        "title: Ours\nas_of: 2027\nclauses:\n- {clause: 3.10, asks: Tested, needs: [performance]}\n"
    )
    (framework,) = rejudged(audited(), report={"frameworks": [str(file)]}).frameworks
    (clause,) = framework.clauses
    assert (framework.key, clause.clause, clause.sections) == ("policy", "3.10", ["performance"])


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (None, "can't be read"),
        ("title: [", "isn't valid YAML"),
        ("title: Ours\nclauses: []", "as_of"),
        ("title: t\nas_of: now\nclauses: [{clause: '1', asks: a, needs: [drfit]}]", "nearest is 'drift'"),
    ],
)
def test_a_bad_framework_file_is_refused(tmp_path, text, phrase):
    file = tmp_path / "policy.yaml"
    if text:
        file.write_text(text)
    with pytest.raises(InputError, match=phrase):
        audited(report={"frameworks": [str(file)]})


def test_the_manual_covers_every_code_measure_and_need():
    docs = Path(__file__).parents[2] / "docs"
    text = "".join((docs / name).read_text(encoding="utf-8") for name in ("checks.md", "evidence.md"))
    names = [*integrity.CODES, *findings_for(configured().config), *MEASURES, *SUPPLIES, *KEYS]
    assert [name for name in names if f"`{name}`" not in text] == []


def test_what_no_audit_does_is_never_called_computed():
    results = audited(train=population(0), report={"frameworks": KEYS})
    clauses = [clause for framework in results.frameworks for clause in framework.clauses]
    for word in ("quality", "sensitivity", "representative", "approved", "recommendations"):
        assert {clause.coverage for clause in clauses if word in clause.asks} == {"missing"}, word
    quality = coverage(results, "sr-26-2")["The quality of the data is assessed."]
    assert quality.sections == ["data", "quality"] and quality.note.startswith("Lacks an assessment")


@pytest.mark.parametrize(
    ("key", "asks", "wrong", "right"),
    [
        (
            "ss1-23",
            "Performance is monitored against thresholds.",
            {"gates": [{"measure": "missing", "feature": "a", "max": 0.1}]},
            {"gates": [{"measure": "roc_auc", "min": 0.5}]},
        ),
        ("eu-ai-act", "Discriminatory impacts.", {"segments": ["sex"]}, {"protected": ["sex"]}),
        ("eu-ai-act", "Accuracy for specific groups.", {"segments": ["one"]}, {"segments": ["sex"]}),
    ],
)
def test_evidence_of_something_else_does_not_count(key, asks, wrong, right):
    rows = population(1, 400).assign(one="all")
    runs = (
        audited(test=rows, model={"adverse": "high"}, report={"frameworks": [key]}, **s)
        for s in (wrong, right)
    )
    assert [coverage(results, key)[asks].coverage for results in runs] == ["missing", "computed"]


@pytest.mark.parametrize(("day", "wanted"), [("2026-03-01", "computed"), ("2025-03-01", "missing")])
def test_dates_can_contradict_out_of_time(day, wanted):
    test, train = population(1, 300).assign(day=day), population(0, 300).assign(day="2026-01-01")
    data = {"sample": "out_of_time", "date": "day"}
    results = audited(None, test, train, data=data, report={"frameworks": ["sr-26-2"]})
    assert coverage(results, "sr-26-2")["The model is tested out of time."].coverage == wanted
