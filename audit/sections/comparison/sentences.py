"""The sentences of the comparison section."""

from typing import NamedTuple

from audit.charts.text import Label
from audit.errors import listing
from audit.results.numbers import ABSENT, fixed, number, shared_places
from audit.sections.comparison.result import (
    PAIRED,
    CheckChange,
    Comparison,
    ExampleChange,
    InputChange,
    MeasureChange,
    ModelNote,
    RankChange,
    RatioChange,
    RunNote,
    SettingChange,
)
from audit.sections.comparison.summing_up import (
    check_word,
    outcome_lead,
    ratio_place,
    ratio_subject,
    ratios_lead,
)
from audit.sections.naming import class_phrase
from audit.sections.prose import capital, joined
from audit.sections.results import Results
from audit.sections.wording import measure_name

__all__ = [
    "changed_measures",
    "check_text",
    "check_word",
    "decision_change",
    "features_note",
    "input_reading",
    "measure_reading",
    "measure_subject",
    "measures_note",
    "model_title",
    "outcome_lead",
    "prediction_change",
    "rank_places",
    "rank_reading",
    "ratio_place",
    "ratio_step",
    "ratio_subject",
    "ratios_lead",
    "run_title",
    "setting_changes",
    "values_change",
]

_WORDING = ("title", "about.", "data.labels.", "data.values.", "reasons.codes.")


class ChangeWord(NamedTuple):
    text: str
    stressed: bool = False


def run_title(run: RunNote) -> str:
    return f"{run.title}, version {run.version}" if run.version else run.title


def check_text(check: CheckChange) -> str:
    return check.message if check.new else f"In the old run: {check.message}"


def model_title(model: ModelNote) -> str:
    return f"{model.description}, from {model.file}" if model.file else model.description


def changed_measures(compared: Comparison) -> list[MeasureChange]:
    """The approval rate first, and the scenarios' last."""
    changes = [*filter(None, [compared.approval]), *compared.measures]
    return sorted(changes, key=lambda change: change.scenario is not None)


def measure_subject(change: MeasureChange) -> str:
    return "approval rate" if change.measure == "favourable_rate" else measure_name(change.measure)


def ratio_step(change: RatioChange) -> str:
    return fixed((change.new.value or 0) - (change.old.value or 0), 3, signed=True)


def measures_note(compared: Comparison) -> str:
    unpaired = compared.approval and compared.noise.endswith(PAIRED)
    return joined(
        compared.noise, "That of the approval rate isn't paired, so it is wider." if unpaired else ""
    )


def setting_changes(compared: Comparison) -> list[SettingChange]:
    """Hyperparameters, settings and library versions. What only words the report comes after the rest."""
    changes = compared.hyperparameters + compared.settings + compared.libraries
    return sorted(changes, key=lambda change: change.key.startswith(_WORDING))


def features_note(compared: Comparison, label: Label) -> str:
    added, removed = (
        listing(map(label, each)) for each in (compared.features_added, compared.features_removed)
    )
    return joined(
        added and f"Features added: {added}.",
        removed and f"Features removed: {removed}.",
    )


def input_reading(change: InputChange) -> ChangeWord:
    if change.changed:
        return ChangeWord("Changed", stressed=True)
    return ChangeWord("Unknown" if change.changed is None else "Same")


def measure_reading(change: MeasureChange) -> ChangeWord:
    if change.verdict == "noise":
        return ChangeWord("Within noise")
    return ChangeWord(capital(change.verdict), stressed=change.verdict in ("better", "worse", "changed"))


def rank_reading(change: RankChange) -> ChangeWord:
    if change.beyond_noise is None:
        return ChangeWord(ABSENT)
    if change.beyond_noise:
        return ChangeWord("Changed", stressed=True)
    return ChangeWord("Same" if change.old == change.new else "Within noise")


def rank_places(changes: list[RankChange]) -> int:
    """The decimal places for the old and new importances."""
    return shared_places(x for change in changes for x in (change.old, change.new))


def prediction_change(example: ExampleChange) -> str:
    old, new = number(example.old_prediction, 4), number(example.new_prediction, 4)
    return f"the prediction goes from {old} to {new}"


def decision_change(example: ExampleChange, results: Results | None = None) -> str:
    if example.old_decision == example.new_decision:
        return ""
    decisions = example.old_decision, example.new_decision
    old, new = (class_phrase(results, each) if results and each else each for each in decisions)
    return f"the decision from {old} to {new}"


def values_change(example: ExampleChange) -> str:
    """A clause to end the example's sentence with, if the row itself differs between the runs."""
    return (
        f"; its own values of {listing(example.values_changed, 3)} differ" if example.values_changed else ""
    )
