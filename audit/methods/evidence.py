"""Everything that a review needs besides explanations: the data, performance and segments."""

from typing import Any

import numpy as np
import pandas as pd

from audit import threads
from audit.config.schema import Config
from audit.methods import correlation, performance, proxies
from audit.methods.calibration import calibrate, residuals
from audit.methods.columns import Tally, describe, tally
from audit.methods.drift import Sizes, shift
from audit.methods.grouping import group_columns, segment_specs
from audit.methods.intervals import effective_rows, estimates
from audit.methods.leading import important_features
from audit.methods.outcomes import Outcomes, weights
from audit.methods.overlap import overlap
from audit.methods.scored import Scored
from audit.methods.segments import segments
from audit.results.base import Estimate
from audit.results.evidence import Drift, Evidence, FeatureProfile, Level, Period, Profile, Shift
from audit.results.explanations import ImportanceResults
from audit.results.inputs import RowCap

Fields = dict[str, Any]
# Any sample would give a constant score these same values, so they have no interval.
_FIXED_WHEN_TRIVIAL = {"roc_auc", "gini", "ks", "balanced_accuracy", "recall", "false_positive_rate"}


def gather(
    test: Scored, train: Scored | None, config: Config, importance: ImportanceResults
) -> tuple[dict[str, Estimate], Evidence, dict[str, str]]:
    """Performance on the audited rows, the other evidence, and why anything is absent."""
    rows, train_rows = Outcomes.of(test), Outcomes.of(train) if train else None
    fields = _about_data(test, train, rows, train_rows, config)
    measured: dict[str, Estimate] = {}
    if rows:
        measured, more = _about_performance(rows, train_rows, config.report.min_group)
        fields |= more
    elif train_rows:
        fields["train_performance"] = estimates(performance.measure(train_rows))
    if test.data.segments is not None and segment_specs(config):
        columns = group_columns(test.data.segments, config)
        fields["segments"] = segments(test, columns, config)
        if protected := {name: columns[name] for name in config.protected}:
            leading = important_features(importance)
            fields["proxies"] = proxies.proxies(
                test.data, protected, leading, config.report.min_group, config.seed
            )
    evidence = Evidence(**fields, correlations=correlation.strong_pairs(test.data.X, config.seed))
    return measured, evidence, _gaps(evidence, test, config)


def row_caps(rows: int, config: Config) -> list[RowCap]:
    """The parts of `gather` that run on a sample of so many rows."""
    limits = {"Correlations": correlation.MAX_ROWS} | (
        {"Proxies": proxies.MAX_ROWS} if config.protected else {}
    )
    return [RowCap(method=method, rows=most, of=rows) for method, most in limits.items() if rows > most]


def _gaps(evidence: Evidence, test: Scored, config: Config) -> dict[str, str]:
    gaps: dict[str, str] = {}
    if evidence.calibration is None:
        reason = "No audited row has a label." if config.data.target else "No labels: data.target isn't set."
        gaps |= {"performance": reason, "calibration": reason}
    elif evidence.calibration.p_value is None:
        gaps["calibration"] = "The model's scores aren't probabilities."
    if evidence.train is None:
        gaps |= dict.fromkeys(["drift", "performance.train"], "No training rows: data.train isn't set.")
    elif not evidence.train_performance:
        gaps["performance.train"] = "No training row has a label."
    if not evidence.segments:
        gaps["segments"] = "The config names no segments or protected columns."
    elif test.adverse is None:
        gaps["segments.favourable"] = {
            "binary": "Favourable rates need model.adverse.",
            "regression": "Favourable rates need model.adverse and model.threshold.",
            "multiclass": "A multiclass decision has no adverse end, so there are no favourable rates.",
        }[test.policy.task]
    return gaps


def _about_performance(
    rows: Outcomes, train: Outcomes | None, least: int
) -> tuple[dict[str, Estimate], Fields]:
    measured = performance.measure(rows)
    calibration, error = calibrate(rows, least)
    trivial, sentence = performance.trivial(rows, train)
    beside = {"trivial_performance": trivial} | ({"train_performance": train} if train else {})
    fields: Fields = {key: estimates(performance.measure(other)) for key, other in beside.items()}
    for key in _FIXED_WHEN_TRIVIAL & fields["trivial_performance"].keys():
        fields["trivial_performance"][key] = Estimate(value=fields["trivial_performance"][key].value)
    if rows.comparable:
        measured["calibration_error"] = error
        for key, other in beside.items():
            fields[key]["calibration_error"] = calibrate(other, least)[1].estimate
    if rows.policy.task == "regression":
        fields["residuals"] = residuals(rows, least)
    else:
        fields["confusion"] = performance.confusion(rows)
    if rows.policy.task == "binary":
        fields["roc"] = rows.rankings[0].roc()
    if rows.policy.task == "multiclass":
        fields["classes"] = performance.by_class(rows)
    found = estimates(measured)
    return found, fields | {
        "calibration": calibration,
        "trivial": sentence,
        "deviance_power": rows.power,
        "headline": performance.headline(found),
        "folds": performance.fold_influences(measured, len(rows.y), least),
    }


def _about_data(
    test: Scored, train: Scored | None, rows: Outcomes | None, train_rows: Outcomes | None, config: Config
) -> Fields:
    least = config.report.min_group
    sides = [test, train] if train else [test]
    effective = [effective_rows(weights(side.data)) for side in sides]
    sizes = Sizes(effective[-1], effective[0], least, compared=test.data.X.shape[1] + 1)

    def examine(name: str) -> tuple[list[FeatureProfile], Shift | None]:
        redacted = name in config.report.redact
        tallies = [tally(side.data.X[name], side.data.weight) for side in sides]
        moved = shift(name, tallies[1], tallies[0], sizes, redacted) if train else None
        return [describe(name, each, least, redacted) for each in tallies], moved

    examined = threads.spread(examine, list(test.data.X.columns))
    fields: Fields = {"test": _profile(test, rows, [profiles[0] for profiles, _ in examined], config)}
    if train:
        features = [profiles[1] for profiles, _ in examined]
        name = "predicted class" if test.policy.task == "multiclass" else "score"
        fields["train"] = _profile(train, train_rows, features, config)
        fields["overlap"] = overlap(test.data, train.data, features)
        fields["drift"] = Drift(
            score=shift(name, _score_tally(train), _score_tally(test), sizes),
            features=sorted((moved for _, moved in examined if moved), key=lambda s: -(s.psi.value or 0)),
        )
    return fields


def _score_tally(scored: Scored) -> Tally:
    if scored.policy.task == "multiclass":
        classes = np.array(scored.policy.classes, dtype=object)
        return tally(pd.Series(classes[scored.decided], dtype=object), scored.data.weight)
    return tally(pd.Series(scored.scores), scored.data.weight)


def _profile(
    scored: Scored, rows: Outcomes | None, features: list[FeatureProfile], config: Config
) -> Profile:
    fields: Fields = {}
    if rows and rows.policy.task == "regression":
        fields["target_mean"] = performance.mean_target(rows)
    elif rows:
        shares = zip(rows.policy.classes, performance.class_shares(rows), strict=True)
        fields["classes"] = [Level(name=name, share=share) for name, share in shares]
    dates = scored.data.dates
    if dates is not None and dates.notna().any():
        # The first and last dates are rows' own values, so a redacted column gives months only.
        form = "%Y-%m" if config.data.date in config.report.redact else "%Y-%m-%d"
        first, last = dates.min().strftime(form), dates.max().strftime(form)
        fields["period"] = Period(first=first, last=last, undated=int(dates.isna().sum()))
    return Profile(rows=len(scored.data), labelled=len(rows.y) if rows else 0, features=features, **fields)
