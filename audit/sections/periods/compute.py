"""Each period's figures, and the periods that stand apart."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from audit.arrays import Ints
from audit.data.scored import Scored, measurable
from audit.results.absence import Absence
from audit.results.base import Estimate
from audit.sections.performance.calibration import other_rows
from audit.sections.periods.dating import Calendar, calendar_of, period_name
from audit.sections.periods.drifting import PeriodDrift, period_drift
from audit.sections.periods.labelling import measured_with, why_unjudged
from audit.sections.periods.outcomes import PeriodLevels, ranking_departures
from audit.sections.periods.result import Departure, PeriodFigures, PeriodsResult, PeriodSummary, gini_of
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.segments.group_measures import Measurer
from audit.sections.subject import Subject
from audit.stats.bands import members
from audit.stats.lorenz import normalised_gini
from audit.stats.measures import actual_expected, mean_outcome

_MEASURES = (
    "mean_prediction", "mean_actual", "actual_expected", "bias", "coverage", "roc_auc", "gini", "favourable_rate",
    "selection_rate",
)  # fmt: skip


def compute(subject: Subject, results: Results) -> Computed | Absence:
    config, test, least = subject.config, subject.test, subject.config.report.min_group
    calendar = subject.once(calendar_of)
    names, count = calendar.names, len(calendar.starts)
    if count < 2:
        reason = f"The dated rows don't fill two periods of {least:,} rows, so there are none to compare."
        return Absence(part="periods", cause="not_applicable", reason=reason)
    labelled = np.flatnonzero(measurable(test.data) & (not test.policy.why_unjudged))
    hosts = measured_with(calendar.codes[labelled], count, least)
    for_labels = [labelled[at] for at in _by_period(hosts, count)]
    drift = period_drift(subject, results, calendar)
    periods = list(_figures(subject, drift, labelled, for_labels))

    judged = {at: for_labels[at] for at in range(count) if len(for_labels[at]) and not periods[at].unjudged}
    levels, departures = _levels(test, list(judged.values())), []
    if levels:
        departures = _outcome_departures(levels, calendar, list(judged))
    off = {name for each in departures for name in each.periods}
    elsewhere = labelled[~np.isin(hosts, [at for at in judged if names[at] in off])]
    ginis = {names[at]: gini for at in judged if (gini := gini_of(periods[at]))}
    departures += ranking_departures(ginis, {names[at]: len(judged[at]) for at in judged})
    summary = PeriodSummary(
        length=calendar.length,
        asked=None if config.periods == calendar.length else config.periods,
        undated=calendar.undated,
        stray=calendar.stray,
        moved_rows=calendar.moved_rows or bool(((hosts >= 0) & (hosts != calendar.codes[labelled])).any()),
        departures=departures + drift.departures,
        ever_moving=drift.ever_moving,
        judged=len(judged) if levels else 0,
        detectable_gap=levels.detectable_gap() if levels else None,
        mean_actual=levels.mean_actual if levels else None,
        other_rows=other_rows(test.outcomes(elsewhere), least) if off else None,
    )
    return Computed(PeriodsResult(periods=periods, period_summary=summary))


def _by_period(codes: Ints, count: int) -> list[Ints]:
    """The positions of each period's rows, without those that are set aside."""
    return members(codes + 1, count + 1)[1:]


def _figures(
    subject: Subject, drift: PeriodDrift, labelled: Ints, for_labels: Sequence[Ints]
) -> Iterator[PeriodFigures]:
    """`labelled` are all the rows with a label, and `for_labels` those that each period's outcomes are of."""
    calendar, measurer = subject.once(calendar_of), Measurer(subject.test)
    count = len(calendar.starts)
    rows = _by_period(calendar.codes, count)
    own_labels = np.bincount(calendar.codes[labelled] + 1, minlength=count + 1)[1:]
    unjudged = why_unjudged(own_labels, np.array([*map(len, rows)]), subject.config.report.min_group)
    for at, (name, start) in enumerate(zip(calendar.names, calendar.starts, strict=True)):
        feature, psi = drift.moved_most.get(name, (None, None))
        measures = _measures(measurer, rows[at], for_labels[at])
        # The share would give the number of labelled rows where those are too few to be measured.
        shown = len(labelled) and (len(for_labels[at]) or not own_labels[at])
        yield PeriodFigures(
            period=name,
            start=None if calendar.masked else start,
            end=None if calendar.masked else calendar.end(start),
            rows=len(rows[at]),
            share_labelled=own_labels[at] / len(rows[at]) if shown else None,
            unjudged=unjudged[at] if len(labelled) else None,
            measures=measures | ({"psi": drift.score_psi[name]} if name in drift.score_psi else {}),
            moved_most=feature,
            moved_most_psi=psi,
        )


def _measures(measurer: Measurer, at: Ints, for_labels: Ints) -> dict[str, Estimate]:
    found, rows = measurer(at, for_labels), measurer.scored.outcomes(for_labels)
    if rows and rows.policy.task == "multiclass":
        found["mean_actual"] = mean_outcome(rows).estimate
        found["mean_prediction"] = Estimate(value=np.average(rows.score, weights=rows.weight))
    elif rows and rows.policy.task == "regression" and rows.policy.quantile is None:
        found["gini"] = normalised_gini(rows).estimate
        if rows.y.min() >= 0:
            found["actual_expected"] = actual_expected(rows).estimate
    return {key: found[key] for key in _MEASURES if key in found}


def _levels(test: Scored, judged: list[Ints]) -> PeriodLevels | None:
    rows = test.outcomes(np.concatenate(judged)) if len(judged) > 1 else None
    codes = np.repeat(np.arange(len(judged)), [len(at) for at in judged])
    return PeriodLevels.of(rows, codes, len(judged)) if rows else None


def _outcome_departures(levels: PeriodLevels, calendar: Calendar, judged: list[int]) -> list[Departure]:
    """Short periods are also added up by quarter, since a bad quarter may be too thinly spread to show in any."""
    every = calendar.names
    names = [every[at] for at in judged]
    found = levels.departures(names, [[name] for name in names])
    quarter_of = {every[at]: period_name(calendar.starts[at], "quarter") for at in judged}
    quarters = {quarter: list(own) for quarter, own in groupby(names, quarter_of.__getitem__)}
    if not 1 < len(quarters) < len(names):
        return found
    blocks = np.repeat(np.arange(len(quarters)), [len(own) for own in quarters.values()])
    titles = [
        quarter if calendar.length != "week" and not calendar.masked else f"{own[0]} to {own[-1]}"
        for quarter, own in quarters.items()
    ]
    named = np.isin(names, [each.name for each in found])
    for whole in levels.merged(blocks).departures(titles, list(quarters.values())):
        inside = np.isin(names, whole.periods)
        # The quarter is named in place of its parts only if the rest of it is off too.
        camps = np.where(named, 2, inside.astype(int))
        if {0, 1} <= set(camps):
            p_values, sizes = levels.merged(camps).contrast(np.arange(camps.max() + 1) == 0)
            if p_values[1] < 0.05 and sizes[1] * np.sign(whole.size) >= 0.75:
                found = [*(each for each in found if each.name not in whole.periods), whole]
    return sorted(found, key=lambda each: names.index(each.periods[0]))
