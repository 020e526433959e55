"""Changes in importance, dependence and the examples' contributions between two runs."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from audit.results.base import Value
from audit.sections.comparison.measure_changes import unlike
from audit.sections.comparison.result import ContributionChange, CurveChange, ExampleChange, RankChange
from audit.sections.dependence.result import Dependence
from audit.sections.examples.result import Example
from audit.sections.importance.result import Importance
from audit.sections.privacy.redaction import pooled_alike
from audit.sections.results import Results
from audit.stats.dates import to_days
from audit.stats.intervals import errors_apart
from audit.stats.ranks import ranks_of

RANK_ERRORS = 2.5


def rank_changes(old: Results, new: Results) -> tuple[str | None, list[RankChange]]:
    """The kind of importance that is ranked, and each feature's ranks. Sizes are given only if the units match."""
    permuted = bool(old.importance.test and new.importance.test)
    if permuted:
        kind, before, after = "permutation importance", old.importance.test, new.importance.test
        alike = old.importance.metric == new.importance.metric and not unlike(old, new)
    elif old.importance.shap and new.importance.shap:
        kind, before, after = "mean absolute SHAP", old.importance.shap, new.importance.shap
        alike = old.shap_units == new.shap_units and not unlike(old, new)
    else:
        return None, []
    first, second = _ranked(before), _ranked(after)
    changes = []
    for name in dict.fromkeys([*second, *first]):
        (old_rank, was), (new_rank, now) = first.get(name, (None, None)), second.get(name, (None, None))
        apart = None
        if was and now and alike and permuted:
            apart = abs(errors_apart(now.estimate, was.estimate)) > RANK_ERRORS
        changes.append(
            RankChange(
                feature=name,
                old_rank=old_rank,
                new_rank=new_rank,
                old=was.mean if was and alike else None,
                new=now.mean if now and alike else None,
                beyond_noise=apart,
            )
        )
    return kind, changes


def _ranked(ranking: list[Importance]) -> dict[str, tuple[int, Importance]]:
    ranks = ranks_of(np.array([entry.mean for entry in ranking]))
    return {entry.feature: (int(rank), entry) for rank, entry in zip(ranks, ranking, strict=True)}


def curve_changes(old: Results, new: Results) -> list[CurveChange]:
    earlier = {(curve.feature, curve.kind, curve.label): curve for curve in old.dependence}
    return [
        CurveChange(
            feature=after.feature,
            kind=after.kind,
            old_grid=before.grid,
            old_average=before.average,
            new_grid=after.grid,
            new_average=after.average,
            largest_gap=_largest_gap(before, after),
        )
        for after in new.dependence
        if (before := earlier.get((after.feature, after.kind, after.label)))
    ]


def _positions(curve: Dependence) -> list[Value]:
    """The grid, with dates as days."""
    if curve.kind != "date":
        return curve.grid
    return [None if np.isnan(day) else float(day) for day in to_days(pd.Series(curve.grid))]


def _largest_gap(before: Dependence, after: Dependence) -> float | None:
    """The largest distance between the curves, at common points or, along an axis, wherever both reach."""
    first, second = (dict(zip(_positions(curve), curve.average, strict=True)) for curve in (before, after))
    gaps = [abs(second[point] - first[point]) for point in second if point in first]
    for mine, theirs in ((first, second), (second, first)) if after.kind != "category" else ():
        grid = [x for x in theirs if isinstance(x, float)]
        heights = [theirs[x] for x in grid]
        inside = [x for x in mine if isinstance(x, float) and grid and grid[0] <= x <= grid[-1]]
        gaps += [abs(mine[x] - float(np.interp(x, grid, heights))) for x in inside]
    return max(gaps, default=None)


def _masked(results: Results) -> bool:
    return bool(set(results.data.id_columns) & set(results.presentation.redacted))


def why_unmatched(old: Results, new: Results, shared_rows: bool) -> str | None:
    """Why an example of one run can't be recognised in the other."""
    if old.model.absent or new.model.absent:
        return "An audit of scores alone has no examples to compare."
    if _masked(old) or _masked(new):
        return "The examples' IDs are masked, so they can't be matched."
    if [name.casefold() for name in old.data.id_columns] != [name.casefold() for name in new.data.id_columns]:
        return "The runs identify rows by different columns."
    if not new.data.id_columns and not shared_rows:
        return "The runs store no IDs, and their rows aren't known to be the same. Set both data.id and examples."
    return None


def example_changes(old: Results, new: Results, revisited: Sequence[Example]) -> list[ExampleChange]:
    later = {(str(example.id), example.label): example for example in [*new.examples, *revisited]}
    changes = []
    for before in old.examples:
        after = later.get((str(before.id), before.label))
        if after is None:
            continue
        differing = [
            name
            for name, place in after.distribution.items()
            if name not in new.model.derived  # it may be worked out in a new way from the same values
            and (was := before.distribution.get(name))
            and not (was.redacted or place.redacted)
            and was.value != place.value
        ]
        if differing and not new.data.id_columns:
            continue  # the same rows in another order
        if found := _contribution_changes(
            *pooled_alike(before, after, old.model, new.model), _shap_alike(old, new)
        ):
            changes.append(
                ExampleChange(
                    name=after.name,
                    method=found[0],
                    old_prediction=before.prediction,
                    new_prediction=after.prediction,
                    old_decision=before.decision,
                    new_decision=after.decision,
                    values_changed=differing,
                    contributions=found[1],
                )
            )
    return changes


def _shap_alike(old: Results, new: Results) -> bool:
    """Whether both runs used one kind of SHAP. Path-dependent and interventional values can't be compared."""
    return (
        len({run.explainers and (run.explainers.background is None, run.explainers.of) for run in (old, new)})
        == 1
    )


def _contribution_changes(
    before: Example, after: Example, shap_alike: bool
) -> tuple[Literal["shap", "lorax"], list[ContributionChange]] | None:
    method: Literal["shap", "lorax"] = "shap" if shap_alike and before.shap and after.shap else "lorax"
    first, second = getattr(before, method), getattr(after, method)
    if first is None or second is None:
        return None
    changes = [
        ContributionChange(
            feature=name, old=first.contributions.get(name), new=second.contributions.get(name)
        )
        for name in second.contributions | first.contributions
    ]
    return method, sorted(changes, key=lambda change: -abs((change.new or 0) - (change.old or 0)))
