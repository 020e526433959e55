"""The sentences of the weak-spot section."""

from audit.errors import listing
from audit.results.numbers import counted, percent, value
from audit.sections.naming import label, level_name
from audit.sections.results import Results
from audit.sections.weak_spots.result import Condition, WeakSpot
from audit.sections.wording import mass_noun, outcome_figure, outcome_gap, outcome_name

__all__ = ["spot_method", "spot_place", "weak_spots_lead"]


def spot_place(results: Results, spot: WeakSpot) -> str:
    """'tenure is at most 40 and region is north'."""
    return listing(f"{label(results, each.feature)} is {_range(results, each)}" for each in spot.conditions)


def _range(results: Results, condition: Condition) -> str:
    if condition.blank or condition.level is not None:
        return condition.level or "blank"

    def shown(number: float) -> str:
        name = level_name(results.data.values, condition.feature, number)
        return f"“{name}”" if name else value(number, 10)

    ends = {"above": condition.low, "at most": condition.high}
    text = " but ".join(f"{side} {shown(end)}" for side, end in ends.items() if end is not None)
    codes = listing(map(shown, condition.without))
    return (text or "filled in") + (f" (other than {codes})" if codes else "")


def described(results: Results, spot: WeakSpot) -> str:
    shown = {key: outcome_figure(results, each.value) for key, each in spot.measures.items()}
    predicted = f" The model predicts {shown['mean_prediction']}." if "mean_prediction" in shown else ""
    return (
        f"Where {spot_place(results, spot)} ({percent(spot.share, 0 if spot.share > 0.02 else 1)} of the "
        f"{mass_noun(results)}), {outcome_name(results)} is {shown['mean_actual']}, "
        f"against {shown['like_scores']} for all rows with the same scores.{predicted}"
    )


def none_found(results: Results) -> str:
    search = results.weak_spot_search
    assert search
    gap = outcome_gap(results, search.detectable_gap)
    return (
        f"A search of {counted(search.features, 'feature')} confirmed no group whose outcomes differ materially "
        "from those of all rows with the same scores. "
        f"In a tenth of the rows, a gap of about {gap} in {outcome_name(results)} "
        f"({outcome_figure(results, search.mean_actual)} overall) would most likely have shown.{_unsearched(results)}"
    )


def _unsearched(results: Results) -> str:
    redacted = set(results.presentation.redacted) & set(results.model.features)
    return " Redacted features weren't searched." if redacted else ""


def weak_spots_lead(results: Results) -> str:
    search, spots = results.weak_spot_search, results.weak_spots
    if not search or not spots:
        return none_found(results)
    return (
        f"The model is clearly wrong in {counted(len(spots), 'place')}, holding {percent(search.share, 0)} of the "
        f"{mass_noun(results)}."
    )


def spot_method(results: Results) -> str:
    search = results.weak_spot_search
    assert search
    return (
        f"The spots were sought in {counted(search.searched_rows, 'row')}, and the figures are of the other "
        f"{counted(search.confirming_rows)}, on which {counted(search.tested, 'candidate')} had to pass a test at 1% "
        "after Holm's correction. Setting a spot against all rows with the same scores allows for the model's "
        f"overall calibration. Spots can overlap.{_unsearched(results)}"
    )
