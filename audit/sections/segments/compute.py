"""Everything that a review needs besides explanations: the data, performance and segments."""

from collections.abc import Collection
from typing import Any

from audit.config.schema import Config
from audit.data.scored import Scored
from audit.models.model import Model
from audit.results.base import Estimate
from audit.results.inputs import RowCap
from audit.sections.data.compute import about_data
from audit.sections.importance.correlations import strong_pairs
from audit.sections.importance.leading import important_features
from audit.sections.importance.result import ImportanceResults
from audit.sections.performance.compute import about_performance
from audit.sections.privacy.groups import Pooling
from audit.sections.results import Evidence
from audit.sections.segments import proxies
from audit.sections.segments.by_group import segments
from audit.sections.segments.group_measures import Measurer
from audit.sections.segments.grouping import group_columns, segment_specs
from audit.sections.segments.protected_inputs import protected_inputs
from audit.stats import correlation
from audit.stats import measures as performance
from audit.stats.intervals import estimates

Fields = dict[str, Any]


def gather(
    test: Scored,
    train: Scored | None,
    config: Config,
    importance: ImportanceResults,
    model: Model | None = None,
    dates: Collection[str] = (),
) -> tuple[dict[str, Estimate], Evidence, dict[str, str]]:
    """Performance on the audited rows, the other evidence, and why anything is absent.

    Without the `model`, it is taken to use every feature.
    """
    rows, train_rows = test.outcomes(), train.outcomes() if train else None
    fields = about_data(test, train, rows, train_rows, config, dates)
    measured: dict[str, Estimate] = {}
    if rows:
        measured, more = about_performance(rows, train_rows, config.report.min_group)
        fields |= more
    elif train_rows:
        fields["train_performance"] = estimates(performance.measure(train_rows))
    if test.data.segments is not None and segment_specs(config):
        fields |= _about_groups(test, config, importance, model)
    evidence = Evidence(**fields, correlations=strong_pairs(test.data.X, config.seed))
    return measured, evidence, _gaps(evidence, test, config)


def _about_groups(test: Scored, config: Config, importance: ImportanceResults, model: Model | None) -> Fields:
    assert test.data.segments is not None
    columns, of = group_columns(test.data.segments, config), Measurer(test)
    pooling = Pooling(columns, config, counted=of.weight > 0, labelled=of.labelled)
    fields: Fields = {"segments": segments(of, columns, pooling, config)}
    if protected := {name: pooling.columns[name] for name in config.protected}:
        fields["protected_inputs"] = protected_inputs(test.data, config.protected, importance, model)
        fields["proxies"] = proxies.proxies(
            test.data, protected, important_features(importance), config.report.min_group, config.seed
        )
    return fields


def row_caps(rows: int, config: Config) -> list[RowCap]:
    """The parts of `gather` that run on a sample of so many rows."""
    limits = {"Correlations": correlation.MAX_ROWS} | (
        {"Proxies": proxies.MAX_ROWS} if config.protected else {}
    )
    return [RowCap(method=method, rows=most, of=rows) for method, most in limits.items() if rows > most]


def _gaps(evidence: Evidence, test: Scored, config: Config) -> dict[str, str]:
    gaps: dict[str, str] = {}
    if reason := test.policy.why_unjudged:
        gaps |= dict.fromkeys(["performance", "calibration", "performance.train"], reason)
    elif evidence.calibration is None:
        reason = "No audited row has a label." if config.data.target else "No labels: data.target isn't set."
        gaps |= {"performance": reason, "calibration": reason}
    elif evidence.calibration.p_value is None:
        gaps["calibration"] = "The model's scores aren't probabilities."
    if evidence.train is None:
        gaps = dict.fromkeys(["drift", "performance.train"], "No training rows: data.train isn't set.") | gaps
    elif not evidence.train_performance:
        gaps.setdefault("performance.train", "No training row has a label.")
    if not evidence.segments:
        gaps["segments"] = "The config names no segments or protected columns."
    elif test.adverse is None:
        gaps["segments.favourable"] = {
            "binary": "Favourable rates need model.adverse.",
            "regression": "Favourable rates need model.adverse and model.threshold.",
            "multiclass": "A multiclass decision has no adverse end, so there are no favourable rates.",
        }[test.policy.task]
    return gaps
