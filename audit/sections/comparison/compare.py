"""What changed between two runs."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from audit.results.checks import Check
from audit.results.inputs import SOURCE_NAMES, ModelInfo, Source
from audit.sections.comparison.explanation_changes import (
    curve_changes,
    example_changes,
    rank_changes,
    why_unmatched,
)
from audit.sections.comparison.measure_changes import (
    measure_changes,
    same_file,
    same_outcomes,
    same_rows,
    unlike,
)
from audit.sections.comparison.model_changes import hyperparameter_changes
from audit.sections.comparison.outcome_changes import approval_change, ratio_changes
from audit.sections.comparison.result import (
    PAIRED,
    CheckChange,
    Comparison,
    InputChange,
    MeasureChange,
    ModelNote,
    RunNote,
    SettingChange,
)
from audit.sections.comparison.summing_up import summary
from audit.sections.examples.result import Example
from audit.sections.figures import compared_measures
from audit.sections.results import Results

SEPARATE = (
    "Each interval treats the two runs' rows as separate samples. "
    "If they have rows in common, the intervals are wider than they need be."
)
SAME_FILE = "Both runs audited the same rows, so the changes are exact for those rows."
SAME_SUMMARIES = (
    "The runs' rows agree in their number and their summaries, so they are taken to be the same rows."
)
NEW_LABELS = "The runs' rows have different labels."
_CHOOSE_ROWS = ("data.path", "data.where", "data.sql", "data.train", "data.outcomes")


def compare(old: Results, new: Results, revisited: Sequence[Example] = ()) -> Comparison:
    """`revisited` are the old run's examples as the new model explains them."""
    rows_agree = same_rows(old, new)
    shared_rows = bool(rows_agree)
    gaps = _why_not_compared(old, new, shared_rows)
    why_unmeasured = gaps.get("measures")
    changes = [] if why_unmeasured else measure_changes(old, new, shared_rows)
    approval = None if why_unmeasured else approval_change(old, new, shared_rows)
    main = compared_measures(new)
    measures, details = list[MeasureChange](), list[MeasureChange]()
    for change in changes:
        of_whole_run = not change.feature and not change.segment
        (measures if of_whole_run and (change.measure in main or change.scenario) else details).append(change)
    gated = {gate["measure"] for gate in new.provenance.settings.get("gates", []) if gate["change"]}
    importance_by, ranks = rank_changes(old, new)
    curves = [] if "dependence" in gaps else curve_changes(old, new)
    examples = [] if "examples" in gaps else example_changes(old, new, revisited)
    parts = {"measures": measures, "importance": ranks, "dependence": curves, "examples": examples}
    for name, part in parts.items():
        if not part:
            gaps.setdefault(name, f"The runs have no {name} in common that can be compared.")
    settings = _differences(_flat(old.provenance.settings), _flat(new.provenance.settings))
    inputs = _inputs(old, new, settings, rows_agree)
    headline = next((change for change in measures if change.measure == new.evidence.headline), None)
    return Comparison(
        old=_note(old),
        new=_note(new),
        summary=summary(inputs, headline, approval, why_unmeasured),
        models=[ModelNote(**run.model.model_dump(include=set(ModelNote.model_fields))) for run in (old, new)],
        approval=approval,
        ratios=[] if why_unmeasured else ratio_changes(old, new),
        inputs=inputs,
        settings=settings,
        libraries=_differences(_versions(old), _versions(new)),
        hyperparameters=list(hyperparameter_changes(old, new)),
        features_added=_only_in(new.model, old.model),
        features_removed=_only_in(old.model, new.model),
        same_rows=shared_rows,
        noise=_noise(old, new) if shared_rows else SEPARATE,
        details=[change for change in details if change.measure in gated],
        importance_by=importance_by,
        checks=check_changes(old.checks, new.checks),
        old_checks=old.checks,
        gaps=gaps,
        measures=measures,
        importance=ranks,
        dependence=curves,
        examples=examples,
    )


def _why_not_compared(old: Results, new: Results, shared_rows: bool) -> dict[str, str]:
    """The parts whose figures mean different things in the two runs, each with the first reason why."""
    different = unlike(old, new)
    gaps = dict.fromkeys(["measures", "dependence", "examples"], different) if different else {}
    if not different and old.data.weight != new.data.weight:
        gaps["measures"] = "The runs weight their rows differently."
    if old.model.probabilistic != new.model.probabilistic:
        gaps.setdefault("dependence", "Only one of the models gives probabilities.")
    if (old.model.units, old.shap_units) != (new.model.units, new.shap_units):
        gaps.setdefault("examples", "The models' contributions are in different units.")
    if reason := why_unmatched(old, new, shared_rows):
        gaps.setdefault("examples", reason)
    return gaps


def with_verdict(comparison: Comparison, checks: Sequence[Check]) -> Comparison:
    """Gates read the comparison, so the new run's checks and status come into it afterwards."""
    status = "fail" if any(check.fails_run for check in checks) else "pass"
    return comparison.model_copy(
        update={
            "new": comparison.new.model_copy(update={"status": status}),
            "checks": check_changes(comparison.old_checks, checks),
        }
    )


def check_changes(old: Sequence[Check], new: Sequence[Check]) -> list[CheckChange]:
    before, after = ({check.code: check for check in checks} for checks in (old, new))
    changes = []
    for code, latest in (before | after).items():
        was, now = (side[code].status if code in side else None for side in (before, after))
        raised, raises = (status not in (None, "pass", "not_applicable") for status in (was, now))
        change: Literal["new", "gone", "changed", "remains"]
        if raised and raises:
            change = "remains" if _alike(before[code], latest) else "changed"
        elif raised or raises:
            change = "new" if raises else "gone"
        else:
            continue
        changes.append(CheckChange(code=code, change=change, old=was, new=now, message=latest.message))
    order = ["new", "changed", "gone", "remains"]
    return sorted(changes, key=lambda each: (order.index(each.change), each.new != "fail"))


def _alike(old: Check, new: Check) -> bool:
    before, after = ({case.name for case in check.cases} for check in (old, new))
    # Runs of 0.1.0 list no cases.
    return (old.status, old.fails_run) == (new.status, new.fails_run) and (not before or before == after)


def _noise(old: Results, new: Results) -> str:
    if not same_outcomes(old, new):
        return f"{NEW_LABELS} {SEPARATE}"
    return f"{SAME_FILE if same_file(old, new) else SAME_SUMMARIES} {PAIRED}"


def _note(run: Results) -> RunNote:
    made = run.provenance
    return RunNote(
        title=run.title, name=made.name, created=made.created, status=run.status, version=run.about.version
    )


def _versions(run: Results) -> dict[str, str]:
    return {"model-audit": run.provenance.version} | run.provenance.libraries


def _flat(settings: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in settings.items():
        # A column's names are one setting, or a renamed code list would crowd out all the others.
        if isinstance(value, Mapping) and prefix != "data.values.":
            flat |= _flat(value, f"{prefix}{key}.")
        elif value not in (None, []):
            flat[prefix + key] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return flat


def _differences(old: dict[str, str], new: dict[str, str]) -> list[SettingChange]:
    return [
        SettingChange(key=key, old=old.get(key), new=new.get(key))
        for key in new | old
        if old.get(key) != new.get(key)
    ]


def _source_change(what: str, before: Source | None, after: Source | None) -> InputChange:
    """Another filter takes other rows from the same files."""
    old, new = (source and source.sha256 for source in (before, after))
    changed = not before.same_rows(after) if before and after else True
    return InputChange(
        what=what, old=old, new=new, changed=None if before and after and not (old and new) else changed
    )


def _set_differently(old: Results, new: Results, settings: list[SettingChange]) -> bool:
    """Whether --set made two runs of one config differ, in more than which rows they read."""
    parts = tuple(each.key.partition(".")[0] for each in settings if not each.key.startswith(_CHOOSE_ROWS))
    return any(key.startswith(parts) for run in (old, new) for key in run.provenance.overridden)


def _inputs(
    old: Results, new: Results, settings: list[SettingChange], rows_agree: bool | None
) -> list[InputChange]:
    def change(what: str, before: str | None, after: str | None, unhashed: bool | None = None) -> InputChange:
        return InputChange(
            what=what, old=before, new=after, changed=before != after if before and after else unhashed
        )

    audited = _source_change(SOURCE_NAMES["data"], old.data.test, new.data.test)
    if rows_agree is False or (rows_agree and not same_file(old, new) and not same_outcomes(old, new)):
        # This also catches another sheet of one file, and rows that were handed over in Python.
        audited = audited.model_copy(update={"changed": True})
    found = [change("Model", old.model.sha256, new.model.sha256), audited]
    if old.model.origin.code or new.model.origin.code:
        found.insert(1, change("Model's code", old.model.origin.code_sha256, new.model.origin.code_sha256))
    for role in ("train", "outcomes"):
        before, after = (run.data.sources.get(role) for run in (old, new))
        if before or after:
            found.append(_source_change(SOURCE_NAMES[role], before, after))
    config = change("Config", old.provenance.config_sha256, new.provenance.config_sha256, bool(settings))
    return [
        *found,
        config.model_copy(update={"changed": True}) if _set_differently(old, new, settings) else config,
        change("Templates", old.provenance.templates_sha256, new.provenance.templates_sha256),
    ]


def _only_in(model: ModelInfo, other: ModelInfo) -> list[str]:
    """Derived features count too, unless the other model couldn't be looked into for its own."""
    names = model.features if other.route in ("agnostic", "none") else model.players
    return [name for name in names if name not in other.players]
