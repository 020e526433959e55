"""The sentences of the interactions section."""

from collections.abc import Collection

from audit.charts.text import Label
from audit.errors import listing
from audit.results.numbers import counted, number, percent
from audit.sections.interactions.result import InteractionSummary
from audit.sections.naming import class_phrase
from audit.sections.results import Results
from audit.sections.wording import UNITS

__all__ = ["interaction_notes", "interactions_lead"]


def strongest_alone(found: InteractionSummary) -> str:
    return max(found.main_effects, key=found.main_effects.__getitem__)


def interactions_lead(results: Results, label: Label) -> str:
    found, units = results.interactions, UNITS[results.model.units]
    assert found
    if not found.pairs:
        where = f" in the {counted(found.rows, 'row')} examined" if found.rows else ""
        if derived := results.model.derived:
            return (
                f"Inputs act together{where} only within derived features: {listing(map(label, derived))}. "
                f"Otherwise, in {units}, what each feature adds doesn't depend on the others."
            )
        return f"No two features interact{where}: in {units}, what each adds doesn't depend on the others."
    share = found.pair_total / (found.pair_total + sum(found.main_effects.values()))
    pair, alone = found.pairs[0], strongest_alone(found)
    which = "only" if found.pair_count == 1 else "strongest"
    # Path-dependent values see correlated features as a pair even in a model that only adds them up.
    how = "act together or stand in for each other" if results.model.trees else "act together"
    return (
        f"Pairs of features that {how} account for {percent(share, 0)} of the effects on the output, by size, "
        f"and features alone for the rest. The {which} pair, {' with '.join(map(label, pair.features))}, moves "
        f"the output by {number(pair.mean, 2)} on average, in {units}. The strongest feature alone, {label(alone)}, "
        f"moves it by {number(found.main_effects[alone], 2)}."
    )


def interaction_notes(results: Results, label: Label) -> list[str]:
    found = results.interactions
    assert found
    notes = []
    if results.model.task == "multiclass":
        whose = "each row's predicted class" if found.label is None else class_phrase(results, found.label)
        notes.append(f"The effects are for {whose}.")
    notes += [
        "Whiskers are approximate 95% intervals.",
        f"The mean absolute effects total {number(found.pair_total, 2)} for "
        f"{counted(found.pair_count, 'pair')} and "
        f"{number(sum(found.main_effects.values()), 2)} for features alone.",
        "Effects can offset each other, so a feature's effect alone can exceed its SHAP value.",
    ]
    if results.model.derived:
        notes.append("A derived feature counts as one feature, although its inputs act together within it.")
    return [*notes, *_drawing_notes(found, results.model.derived, label)]


def _drawing_notes(found: InteractionSummary, derived: Collection[str], label: Label) -> list[str]:
    notes = []
    if not found.dependence or found.dependence.features != found.pairs[0].features:
        why = "too few rows share its values (report.min_group)"
        if set(found.pairs[0].features) & set(derived):
            why = "a derived feature can't be set apart from its inputs"
        notes.append(f"The strongest pair has no grid, as {why}.")
    if found.dependence:
        first, second = map(label, found.dependence.features)
        notes.append(
            f"The grid sets {first} and {second} together in every row, so it holds their separate effects too, "
            "and combinations that may never occur."
        )
    return notes
