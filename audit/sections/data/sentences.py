"""The sentences of the data section."""

from typing import NamedTuple

from audit.charts.text import Label
from audit.errors import listing
from audit.results.base import Value
from audit.results.inputs import Source
from audit.results.numbers import ABSENT, counted, number, percent, value
from audit.sections.cuts import Cut, cut
from audit.sections.data.result import FeatureProfile, Period, Profile
from audit.sections.data.source_sentences import filter_sentence, source_notes
from audit.sections.importance.leading import on_inputs
from audit.sections.importance.sentences import leading_importance
from audit.sections.naming import class_name
from audit.sections.prose import joined
from audit.sections.results import Results
from audit.sections.wording import SAMPLES

__all__ = [
    "balance",
    "coded_levels",
    "commonest_levels",
    "data_lead",
    "data_notes",
    "data_sets",
    "extremes",
    "features_title",
    "filter_sentence",
    "profiled_features",
    "rounding_note",
]

_MOST_CLASSES = 8
_MOST_LEVELS = 2


class DescribedRows(NamedTuple):
    name: str
    source: Source
    profile: Profile | None


def data_sets(results: Results) -> list[DescribedRows]:
    data, evidence = results.data, results.evidence
    training = [DescribedRows("Training", data.train, evidence.train)] if data.train else []
    return [DescribedRows("Audited", data.test, evidence.test), *training]


def _features(results: Results) -> list[FeatureProfile]:
    return results.evidence.test.features if results.evidence.test else []


def data_lead(results: Results, label: Label) -> str:
    source = results.data.test
    used = "all" if source.rows_used == source.rows_read else f"{counted(source.rows_used)} of the"
    read = counted(source.rows_read, "row")
    return joined(
        f"The audit uses {used} {read} read, which are {SAMPLES[results.data.sample]}.",
        filter_sentence(results, label),
        _missing(_features(results), label),
        _repeats(results),
    )


def _missing(features: list[FeatureProfile], label: Label) -> str:
    gappy = [feature for feature in features if feature.missing]
    if not gappy:
        return "No feature has missing values." if features else ""
    worst = max(gappy, key=lambda feature: feature.missing)
    return (
        f"Values are missing in {counted(len(gappy), 'feature')}, "
        f"most often in {label(worst.feature)} ({percent(worst.missing)})."
    )


def _repeats(results: Results) -> str:
    if (overlap := results.evidence.overlap) is None:
        return ""
    if overlap.tells_nothing(results.model.absent):
        return "No audited row has the ID of a training row."
    if not overlap.rows:
        return "No audited row repeats a training row."
    return (
        f"Repeats of training rows make up {counted(overlap.rows, 'audited row')} "
        f"({percent(overlap.share)}, where chance would give {percent(overlap.chance)})."
    )


def data_notes(results: Results) -> list[str]:
    """The notes under the table of rows."""
    data, overlap, notes = results.data, results.evidence.overlap, []
    for name, source, profile in data_sets(results):
        notes += source_notes(results, "path" if source is data.test else "train", source)
        notes += [f"{name} data: {counted(n, 'row')} left out, {why}." for why, n in source.left_out.items()]
        notes += [f"{name} data: {text}" for text in source.notes]
        if profile and profile.period:
            notes.append(f"{name} data {_span(profile.period)}.")
    if outcomes := data.test.outcomes:
        notes += source_notes(results, "outcomes", outcomes)
        notes += [
            f"Outcome data: {counted(n, 'row')} left out, {why}." for why, n in outcomes.left_out.items()
        ]
        notes += [f"Outcome data: {text}" for text in outcomes.notes]
    if data.target and data.test.unlabelled:
        notes.append("Rows without a label are left out only of what needs labels.")
    if overlap and overlap.ids:
        notes.append(f"The training data also has the ID of {counted(overlap.ids, 'audited row')}.")
    if data.weight:
        notes.append(
            f"Measures, shares and averages are weighted by {data.weight}; "
            "counts of rows and correlations aren't."
        )
    if data.exposure:
        notes.append(f"Predictions are rates per unit of {data.exposure}.")
    if results.examples:
        notes.append(f"Examples are identified by {_identity(results)}.")
    return notes


def _span(period: Period) -> str:
    text = (
        f"runs from {period.first} to {period.last}"
        if period.first != period.last
        else f"is of {period.first}"
    )
    if period.outside:
        text += f", but for {counted(period.outside, 'earlier or later row')}"
    if period.undated:
        text += f", with {counted(period.undated, 'row')} undated"
    return text


def _identity(results: Results) -> str:
    columns = results.data.id_columns
    if not columns:
        return "their row number, from 0"
    masked = [column for column in columns if column in results.presentation.redacted]
    return f"their value of {listing(columns)}" + (f", with {listing(masked)} masked" if masked else "")


def balance(profile: Profile | None, results: Results | None = None) -> str:
    """The classes' shares or, for regression, the mean outcome."""
    if profile is None or not profile.classes:
        return number(profile.target_mean if profile else None, 4)
    if len(profile.classes) > _MOST_CLASSES:
        shares = [level.share for level in profile.classes]
        return f"{len(shares)} classes, from {percent(min(shares))} to {percent(max(shares))}"
    shown = {class_name(results, each.name) if results else each.name: each.share for each in profile.classes}
    return "; ".join(f"{name}:\N{NO-BREAK SPACE}{percent(share)}" for name, share in shown.items())


def profiled_features(results: Results) -> Cut:
    """From the most important down. A short list is shown whole."""
    profiles = {feature.feature: feature for feature in _features(results)}
    ranked = on_inputs(leading_importance(results), results.model.derived)
    order = dict.fromkeys([*(entry.feature for entry in ranked), *results.model.features, *profiles])
    every = [profiles[name] for name in order if name in profiles]
    return cut(results, every, 12 if len(every) <= 12 else 8, "features", by="feature")


def rounding_note(results: Results) -> str:
    if all(feature.low is None for feature in _features(results)):
        return ""
    least = counted(results.min_group, "row")
    return (
        "A value that only a few rows have isn't shown: a median is rounded, "
        f"and ≤ or ≥ marks a bound that at least {least} reach."
    )


def commonest_levels(feature: FeatureProfile) -> str:
    texts = [f"{level.name} ({percent(level.share, 0)})" for level in feature.levels[:_MOST_LEVELS]]
    if not texts:
        return ABSENT
    return ", ".join(texts) + (", …" if feature.distinct > len(texts) else "")


def coded_levels(results: Results, feature: FeatureProfile) -> str:
    """Empty unless its numbers mostly stand for named levels, which have no minimum or median."""
    names = list(dict.fromkeys(results.data.values.get(feature.feature, {}).values()))
    if feature.median not in names:
        return ""
    return f"Codes for {', '.join(names[:_MOST_LEVELS])}" + (", …" if len(names) > _MOST_LEVELS else "")


def extremes(feature: FeatureProfile) -> list[str]:
    """The minimum, the median and the maximum. A bound stands in for an extreme that few rows have."""
    return [
        _exact_or_bound(feature.minimum, "≤", feature.low),
        _exact_or_bound(feature.median, "", None),
        _exact_or_bound(feature.maximum, "≥", feature.high),
    ]


def _exact_or_bound(exact: Value, sign: str, bound: Value) -> str:
    if exact is not None:
        return value(exact, 4)
    return ABSENT if bound is None else f"{sign} {value(bound, 12)}"


def features_title(results: Results) -> str:
    order = ", from the most important down" if leading_importance(results) else ""
    return f"The features in the audited rows{order}"
