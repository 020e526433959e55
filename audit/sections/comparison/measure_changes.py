"""Changes in measures between two runs, set against sampling noise."""

import math

import numpy as np

from audit.results.base import Estimate
from audit.results.measures import MEASURES, FigureKey
from audit.sections.comparison.result import MeasureChange, Verdict
from audit.sections.data.result import FeatureProfile
from audit.sections.figures import figures
from audit.sections.results import Results
from audit.stats import intervals

# Figures this close count as equal, since libraries and machines differ in the last digits.
SAME = 1e-9


def same_file(old: Results, new: Results) -> bool:
    """Whether both runs audited the same rows of the same files and sheet."""
    before, after = ((run.data.test.rows_used, _sheet(run)) for run in (old, new))
    return before == after and old.data.test.same_rows(new.data.test)


def _sheet(run: Results) -> object:
    return run.provenance.settings.get("data", {}).get("read", {}).get("sheet")


def _same_summaries(before: FeatureProfile, after: FeatureProfile) -> bool:
    """Whether two profiles agree. Extremes and rare levels are ignored, since `min_group` changes what is stored."""
    shares = {level.name: level.share for level in before.levels}
    figures = [(before.missing, after.missing), (before.mean, after.mean), (before.distinct, after.distinct)]
    figures += [(shares[level.name], level.share) for level in after.levels if level.name in shares]
    return all(a is None or b is None or math.isclose(a, b, rel_tol=SAME) for a, b in figures)


def same_rows(old: Results, new: Results) -> bool | None:
    """Whether both runs audited the same rows, or None if that can't be told.

    The file's hash decides where it is equal. Otherwise the summaries of the models' common features do.
    """
    before, after = old.evidence.test, new.evidence.test
    if same_file(old, new):
        return True
    if not before or not after:
        return None
    if before.rows != after.rows:
        return False
    earlier = {profile.feature: profile for profile in before.features}
    shared = [
        (was, now) for now in after.features if (was := earlier.get(now.feature)) and was.kind == now.kind
    ]
    if not shared:
        return None
    if all(_same_summaries(was, now) for was, now in shared):
        return True
    return False if old.data.weight == new.data.weight else None


def same_outcomes(old: Results, new: Results) -> bool:
    """Labels can mature or be corrected while the features stay as they were."""
    before, after = (
        profile
        and (profile.labelled, profile.target_mean, {each.name: each.share for each in profile.classes})
        for profile in (old.evidence.test, new.evidence.test)
    )
    return before == after


def unlike(old: Results, new: Results) -> str | None:
    """Why the runs' predictions aren't of the same thing."""
    before, after = old.model, new.model
    if before.task != after.task:
        return f"The task changed from {before.task} to {after.task}."
    if (before.predicts, before.quantile) != (after.predicts, after.quantile):
        return "The models predict different things."
    if set(before.classes) != set(after.classes):
        return "The models have different classes."
    if before.positive_class != after.positive_class:
        return f"The positive class changed from {before.positive_class} to {after.positive_class}."
    if old.data.target and new.data.target and old.data.target.casefold() != new.data.target.casefold():
        return f"The target changed from {old.data.target} to {new.data.target}."
    if (old.data.exposure is None) != (new.data.exposure is None):
        return "Only one of the runs has an exposure."
    return None


def _comparable(key: FigureKey, old: Results, new: Results) -> bool:
    measure = key.measure
    if key.scenario:
        before, after = (
            next(each for each in run.scenarios if each.name == key.scenario) for run in (old, new)
        )
        if before.declared != after.declared or (
            measure == "outside_range" and before.range_of != after.range_of
        ):
            return False
    if measure == "changed_grades":
        return old.provenance.settings.get("grades") == new.provenance.settings.get("grades")
    if measure == "importance":
        return old.importance.metric == new.importance.metric
    if measure == "deviance" and old.evidence.deviance_power != new.evidence.deviance_power:
        return False
    if measure.startswith("favourable") and old.model.adverse != new.model.adverse:
        return False
    if measure in ("mean_prediction", "prediction_change"):
        falling = [run.model.scores == "falling_points" for run in (old, new)]
        return old.model.probabilistic == new.model.probabilistic and falling[0] == falling[1]
    if measure.endswith("_ratio"):
        first, second = (
            next(s.reference_group for s in run.evidence.segments if tuple(s.columns) == key.segment)
            for run in (old, new)
        )
        return bool(first and second and first.own_name == second.own_name)
    return True


def paired_change(change: float, before: list[float], after: list[float]) -> Estimate:
    """The change with a paired t interval, from both runs' sampling errors on the same folds of the rows.

    Pairing narrows the interval, because two models tend to err on the same rows.
    """
    gaps = np.subtract(after, before)
    half = intervals.student_95(len(gaps) - 1) * math.sqrt(len(gaps) * float(np.var(gaps, ddof=1)))
    return Estimate(value=change, low=change - half, high=change + half)


def _verdict(measure: str, change: Estimate, too_wide: bool) -> Verdict:
    assert change.value is not None
    if change.value and change.low is None and not MEASURES[measure].exact:
        return "unclear"
    low, high = (change.value if end is None else end for end in (change.low, change.high))
    if low == high == 0:
        return "same"
    if low <= 0 <= high:
        return "unclear" if too_wide else "noise"
    better = MEASURES[measure].better
    if better is None:
        return "changed"
    return "better" if (change.value > 0) == (better == "higher") else "worse"


def measure_changes(old: Results, new: Results, shared_rows: bool) -> list[MeasureChange]:
    earlier, found = figures(old), []
    pairable = shared_rows and same_outcomes(old, new)
    for key, after in figures(new).items():
        before = earlier.get(key)
        if not before or before.value is None or after.value is None or not _comparable(key, old, new):
            continue
        first, second = (run.evidence.folds.get(key.measure, []) for run in (old, new))
        paired = pairable and key == FigureKey(key.measure) and len(first) == len(second) > 0
        found.append(change_of(key, before, after, shared_rows, (first, second) if paired else None))
    return found


def change_of(
    key: FigureKey,
    before: Estimate,
    after: Estimate,
    shared_rows: bool,
    folds: tuple[list[float], list[float]] | None = None,
) -> MeasureChange:
    """`folds` are the two runs' sampling errors, if they can be paired."""
    ends = zip((before.value, before.low, before.high), (after.value, after.low, after.high), strict=True)
    equal = all(math.isclose(a or 0, b or 0, rel_tol=SAME) for a, b in ends)
    if folds:
        change = paired_change(0.0 if equal else (after.value or 0) - (before.value or 0), *folds)
    elif equal and shared_rows:
        change = Estimate(value=0, low=0, high=0)
    else:
        change = intervals.difference(after, before)
    verdict = _verdict(key.measure, change, too_wide=shared_rows and not folds)
    return MeasureChange(**key._asdict(), old=before, new=after, change=change, verdict=verdict)
