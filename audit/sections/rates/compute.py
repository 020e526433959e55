"""Actual against expected along each important feature, and how well the scores order the outcomes."""

import numpy as np

from audit.arrays import Ints
from audit.data.scored import measurable
from audit.results.absence import Absence
from audit.sections.codes import special_codes
from audit.sections.importance.leading import important_features
from audit.sections.privacy.stored import masked_columns
from audit.sections.rates.banding import FeatureBand, feature_bands, with_the_rest
from audit.sections.rates.result import OneWay, RateBand, RateReview, RatesResult, RateTotals
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.segments.shared_groups import segment_groups
from audit.sections.subject import Subject
from audit.stats import intervals
from audit.stats.bands import members
from audit.stats.lorenz import is_rate_model, lorenz_curve, lorenz_gini
from audit.stats.measures import mean_outcome
from audit.stats.outcomes import Outcomes
from audit.stats.sampling import sample

MOST_FEATURES, _MOST_GROUPS = 7, 12
_RANKED_CELLS, _FEWEST_RANKED = 1_000_000, 500


def compute(subject: Subject, results: Results) -> Computed | Absence:
    test, least = subject.test, subject.config.report.min_group
    labelled = np.flatnonzero(measurable(test.data))
    rows = test.outcomes(labelled)
    log_link = results.model.units in ("log", "mean_log") and test.policy.predicts == "mean"
    if not rows or not (is_rate_model(rows) or (log_link and not rows.policy.classes and rows.y.min() >= 0)):
        reason = (
            "It is for models with an exposure or a log link, and labelled outcomes that aren't negative."
        )
        return Absence(part="rates", cause="not_applicable", reason=reason)
    if len(labelled) < 2 * least or not rows.y.any():
        reason = f"A Lorenz curve needs {2 * least:,} labelled rows, and an outcome above zero."
        return Absence(part="rates", cause="not_applicable", reason=reason)
    hidden = {*subject.once(masked_columns), *results.model.dropped}
    features = important_features(results)
    ranked = features or _by_spread(subject, rows, labelled)
    banded = {
        name: _bands(subject, name, rows, labelled)
        for name in [name for name in ranked if name not in hidden][:MOST_FEATURES]
    }
    review = RateReview(
        rows=len(labelled),
        totals=RateTotals(
            actual=(rows.weight * rows.y).sum(),
            expected=(rows.weight * rows.expected).sum(),
            exposure=(rows.weight * rows.exposure).sum(),
        ),
        gini=lorenz_gini(rows).estimate,
        lorenz=lorenz_curve(rows, least),
        by_importance=bool(features),
        features=[
            OneWay(feature=name, bands=[_measured(band, rows) for band in bands])
            for name, bands in banded.items()
            if len(bands) > 1
        ],
    )
    return Computed(RatesResult(rates=review))


def _by_spread(subject: Subject, rows: Outcomes, labelled: Ints) -> list[str]:
    """Without importances: the features, from the one along which the predictions vary most."""
    X = subject.test.data.X
    at = sample(len(labelled), max(_RANKED_CELLS // max(X.shape[1], 1), _FEWEST_RANKED), subject.config.seed)
    drawn, mass = X.iloc[labelled[at]], (rows.weight * rows.exposure)[at]
    excess = mass * (rows.score[at] - np.average(rows.score[at], weights=mass))

    def spread(name: str) -> float:
        bands = feature_bands(drawn[name], mass, [], 10, name in subject.date_features)
        return float(f"{sum(excess[band.rows].sum() ** 2 / mass[band.rows].sum() for band in bands):.9g}")

    return sorted(X, key=spread, reverse=True)


def _bands(subject: Subject, name: str, rows: Outcomes, labelled: Ints) -> list[FeatureBand]:
    data, config, mass = subject.test.data, subject.config, rows.weight * rows.exposure
    least = config.report.min_group
    if data.segments is None or name not in data.segments:
        column, is_date = data.X[name].iloc[labelled], name in subject.date_features
        return feature_bands(column, mass, list(subject.once(special_codes).get(name, ())), least, is_date)
    # A segment keeps its groups here. Two ways of cutting one column could differ by just a few rows.
    shown = subject.once(segment_groups).shown([name])
    parts = members(shown.label_codes[labelled], len(shown.together) + 1)
    bands = [FeatureBand(text, text, at) for text, at in zip(shown.groups.names, parts, strict=False)]
    largest = sorted(range(len(bands)), key=lambda at: -mass[bands[at].rows].sum())[:_MOST_GROUPS]
    return with_the_rest([bands[at] for at in sorted(largest)], len(labelled), least)


def _measured(band: FeatureBand, rows: Outcomes) -> RateBand:
    at = band.rows
    mass = rows.weight[at] * rows.exposure[at]
    return RateBand(
        band=band.name,
        tick=band.tick,
        ordered=band.ordered,
        rows=len(at),
        exposure=mass.sum(),
        actual=mean_outcome(rows, at).estimate,
        expected=np.average(rows.score[at], weights=mass),
        actual_expected=intervals.event_rate(rows.y[at], rows.weight[at], rows.expected[at]).estimate,
    )
