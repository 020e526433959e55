"""The sentences of the comparison section."""

from typing import NamedTuple

from audit.errors import listing
from audit.results.numbers import ABSENT, number, shared_places
from audit.sections.comparison.result import (
    Comparison,
    ExampleChange,
    InputChange,
    MeasureChange,
    RankChange,
    RunNote,
    SettingChange,
)
from audit.sections.prose import joined
from audit.sections.wording import capital

__all__ = [
    "changed_settings",
    "changes_note",
    "decision_change",
    "input_reading",
    "measure_reading",
    "prediction_change",
    "rank_places",
    "rank_reading",
    "run_title",
    "values_change",
]

_MOST_SETTINGS = 20


class ChangeWord(NamedTuple):
    text: str
    stressed: bool = False


def run_title(run: RunNote) -> str:
    return f"{run.title}, version {run.version}" if run.version else run.title


def changed_settings(compared: Comparison) -> list[SettingChange]:
    """The hyperparameters, settings and library versions that the table shows."""
    return (compared.hyperparameters + compared.settings + compared.libraries)[:_MOST_SETTINGS]


def changes_note(compared: Comparison) -> str:
    changed = len(compared.hyperparameters + compared.settings + compared.libraries)
    cut = f"The first {_MOST_SETTINGS} of {changed} changed settings and versions are shown."
    return joined(
        f"Features added: {listing(compared.features_added)}." if compared.features_added else "",
        f"Features removed: {listing(compared.features_removed)}." if compared.features_removed else "",
        "Files are shown by the start of their SHA-256.",
        cut if changed > _MOST_SETTINGS else "",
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


def decision_change(example: ExampleChange) -> str:
    if example.old_decision == example.new_decision:
        return ""
    return f"the decision from {example.old_decision} to {example.new_decision}"


def values_change(example: ExampleChange) -> str:
    """A clause to end the example's sentence with, if the row itself differs between the runs."""
    return (
        f"; its own values of {listing(example.values_changed, 3)} differ" if example.values_changed else ""
    )
