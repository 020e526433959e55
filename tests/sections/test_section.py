"""Sections can be skipped, run without a model, and added without touching the rest of the program."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from scored_rows import BINARY, binary_draw, scored, scores_alone
from sklearn.linear_model import LogisticRegression
from small_audits import audited, check, fitted, population

import audit
from audit.errors import InputError
from audit.report import document
from audit.report.summary import summary_markdown
from audit.report.templating import built_in
from audit.sections.listed import SECTIONS
from audit.sections.results import place_of
from audit.sections.section import Need

SKIPPABLE = [section.name for section in SECTIONS if not section.required]
FULL = {
    "model": {"adverse": "high"},
    "protected": "sex",
    "reasons": {},
    "expect": {"a": "increasing"},
    "dependence": {"features": ["a"], "grid": 5},
    "examples": {"highest": 1},
    "report": {"frameworks": "reg-b", "redact": "b"},
}


def everything(**settings):
    return audited(test=population(1, 300), train=population(0, 300), **FULL | settings)


def at(results, path):
    for name in path.split("."):
        results = getattr(results, name)
    return results


@pytest.fixture(scope="module")
def whole():
    return everything()


@pytest.mark.parametrize("name", SKIPPABLE)
def test_a_skipped_section_is_left_out_and_named_and_changes_no_other(whole, name):
    results = everything(skip=name)
    (skipped,) = (section for section in SECTIONS if section.name == name)
    assert results.absence(name).cause == "skipped"
    assert {each.status for each in results.checks if each.section == name} <= {"not_applicable"}
    assert f"Skipped by the config | {skipped.title}" in summary_markdown(results)
    # These follow from what was explained, or from which features matter.
    knock_on = {"integrity", "evidence.proxies", "examples"}
    # These take their groups, their features or the boundaries to keep clear of from the skipped section.
    knock_on |= {
        "performance": {"cut_offs"},
        "importance": {"sensitivity"},
        "segments": {"cut_offs", "drivers"},
        "drift": {"drivers"},
    }.get(skipped.name, set())
    for section in SECTIONS:
        for path in map(place_of, section.result.model_fields if section.result else ()):
            if section is skipped:
                assert at(results, path) != at(whole, path) or not at(whole, path)
            elif path not in knock_on:
                assert at(results, path) == at(whole, path), path


def test_a_report_with_every_skippable_section_skipped():
    results = everything(skip=SKIPPABLE)
    page = document.report(results).html()
    assert results.explainers is None and check(results, "additivity.shap").status == "not_applicable"
    assert not any(f'<section id="{name}">' in page for name in SKIPPABLE)
    assert "Skipped by the config" in page and '<section id="reconciliation">' in page


def test_redaction_still_has_its_cover_without_importance():
    (example,) = everything(skip="importance").examples
    hidden = {name for name, place in example.distribution.items() if place.redacted}
    assert "b" in hidden and len(hidden) == 2 and not hidden & set(example.shap.contributions)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"skip": "importnace"}, "'importnace' isn't a section"),
        ({"skip": "reconciliation"}, "is in every audit"),
        (
            {"skip": "performance", "gates": [{"measure": "roc_auc", "min": 0.5}]},
            "needs the performance section",
        ),
        (
            {"skip": "segments", "gates": [{"measure": "roc_auc", "segment": "sex", "min": 0.5}]},
            "needs the segments section",
        ),
    ],
)
def test_what_cannot_be_skipped_is_bad_input(settings, message):
    with pytest.raises(InputError, match=message):
        everything(**settings)


def test_only_the_sections_that_need_a_model_go_without_one():
    random = np.random.default_rng(0)
    test, train = (
        scored(BINARY, *binary_draw(random, 400), segments={"g": random.choice(["a", "b"], 400)})
        for _ in range(2)
    )
    results = scores_alone(test, train, protected="g")
    without = {each.part for each in results.absences if each.cause == "no_model"}
    assert without == {section.name for section in SECTIONS if Need.MODEL in section.needs}
    assert (
        results.performance and results.evidence.drift and results.evidence.segments and results.evidence.test
    )


def test_each_section_has_a_template_and_fields_of_its_own():
    assert all(f"{section.name}.html" in built_in() for section in SECTIONS)
    paths = [place_of(name) for section in SECTIONS if section.result for name in section.result.model_fields]
    assert len(paths) == len(set(paths))


TOY = {
    "__init__.py": "",
    "result.py": """
from audit.results.base import Record
from audit.results.measures import Measure, declared

class ToyResult(Record):
    toy: float

TOY_MEASURES = declared({"high_share": Measure("high share", None, "The share of high scores.", exact=True)})
""",
    "compute.py": """
from audit.sections.section import Computed
from audit.sections.toy.result import ToyResult

def compute(subject, results):
    return Computed(ToyResult(toy=(subject.test.scores > subject.config.toy).mean()))
""",
    "sentences.py": """
__all__ = ["toy_lead"]

def toy_lead(results):
    return f"{results.toy:.0%} of the scores are high."
""",
    "section.py": """
from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.judgement import warn
from audit.sections.section import Bearing, Finding, Section
from audit.sections.toy.result import TOY_MEASURES, ToyResult

SECTION = Section(
    name="toy",
    title="High scores",
    result=ToyResult,
    measures=TOY_MEASURES,
    figures=lambda run: {} if run.toy is None else {FigureKey("high_share"): Estimate(value=run.toy)},
    tables={"toy": lambda run: [] if run.toy is None else [{"share": run.toy}]},
    findings=lambda config: [Finding("toy.high", Bearing.FIT, lambda run: warn("High.", []), "Look.")],
)
""",
}
ENTRIES = {
    "sections/listed.py": ('        "comparison",\n', '        "toy",\n'),
    "config/schema/__init__.py": (
        "    seed: int = key(",
        '    toy: float = key(0.5, "A score above it is high.")\n',
    ),
    "sections/results.py": ("    checks: list[Check]", "    toy: float | None = None\n"),
}
COMMANDS = """
import sys
from audit.cli.commands import app

for line in sys.argv[1:]:
    print("STATUS", app(line.split(), standalone_mode=False))
"""


@pytest.mark.slow
def test_a_new_section_needs_only_its_own_files_and_three_entries(tmp_path):
    package = shutil.copytree(
        Path(audit.__file__).parent, tmp_path / "audit", ignore=lambda *_: ["__pycache__"]
    )
    (package / "templates").mkdir(exist_ok=True)
    for name, source in (
        built_in() | {"toy.html": '<p class="lead">{{ say.toy_lead(results) }}</p>'}
    ).items():
        (package / "templates" / name).write_text(source, encoding="utf-8")
    (package / "sections/toy").mkdir()
    for name, source in TOY.items():
        (package / "sections/toy" / name).write_text(source)
    for name, (before, entry) in ENTRIES.items():
        source = (package / name).read_text(encoding="utf-8")
        (package / name).write_text(source.replace(before, entry + before, 1), encoding="utf-8")

    model, rows = fitted(LogisticRegression(), population(0)), population(1, 200)
    joblib.dump(model, tmp_path / "m.joblib")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    settings = {
        "model": {"path": "m.joblib", "allow_pickle": True},
        "data": {"path": "rows.csv", "target": "y"},
        "skip": ["importance", "dependence", "examples"],
        "report": {"formats": "html"},
    }
    with_toy = {
        "toy": 0.7,
        "gates": [{"measure": "high_share", "max": 0.01}],
        "waivers": [{"check": "toy.high", "reason": "Known", "owner": "Risk", "expires": "2099-01-01"}],
    }
    configs = {"old": settings, "new": settings | with_toy, "next": settings | {"baseline": "new"}}
    for name, config in configs.items():
        (tmp_path / f"{name}.yaml").write_text(json.dumps(config))
    audit.run(tmp_path / "old.yaml", tmp_path / "old")  # by the program without the section

    lines = [
        "run new.yaml --out new",
        "run next.yaml --out next",
        "verify old --replay old.yaml",
        "render old --out again",
    ]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", COMMANDS, *lines],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    statuses = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("STATUS")]
    assert statuses == ["1", "0", "0", "0"], done.stdout + done.stderr

    share = (model.predict_proba(rows[list("abcd")])[:, 1] > 0.7).mean()
    new, following = (json.loads((tmp_path / name / "results.json").read_bytes()) for name in ("new", "next"))
    verdicts = {each["code"]: (each["status"], each["section"]) for each in new["checks"]}
    assert new["toy"] == share
    assert verdicts["gate.high_share"] == ("fail", "toy") and verdicts["toy.high"] == ("waived", "toy")
    assert f"{share:.0%} of the scores are high." in (tmp_path / "new/report.html").read_text(
        encoding="utf-8"
    )
    assert (tmp_path / "new/tables/toy.csv").read_text().split() == ['"share"', str(share)]
    assert "high_share" in [change["measure"] for change in following["comparison"]["measures"]]
    assert "High scores" not in (tmp_path / "again/report.html").read_text(encoding="utf-8")
