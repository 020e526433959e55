"""The finding that the model is wrong for some group of rows."""

from collections import Counter

from audit.results.checks import Case, Severity
from audit.results.numbers import counted
from audit.sections.judgement import Judgement, follows_from, passed, warn
from audit.sections.naming import level_name
from audit.sections.quality.judging import code_severity, features_that_matter
from audit.sections.results import Results
from audit.sections.weak_spots.result import WeakSpot
from audit.sections.weak_spots.sentences import described, none_found, spot_place
from audit.stats.special_codes import code_name

_HIGH_IMPACT, _MEDIUM_IMPACT = 0.10, 0.025


def weak_spot(results: Results) -> Judgement:
    if not results.weak_spots:
        return passed(none_found(results))
    spots = [spot for spot in results.weak_spots if not _is_a_raised_code(results, spot)]
    if not spots:
        return follows_from(
            "data.special_codes", f"The model is wrong where {spot_place(results, results.weak_spots[0])}"
        )
    cases, uses = [], Counter[str]()
    for spot in spots:
        uses[name := _name(spot)] += 1
        name += f" ({uses[name]})" if uses[name] > 1 else ""
        cases.append(Case(name=name, message=described(results, spot), severity=_severity(spot)))
    others = f" The search confirmed {counted(len(cases) - 1, 'other weak spot')}." if len(cases) > 1 else ""
    return warn(cases[0].message + others, cases)


def _is_a_raised_code(results: Results, spot: WeakSpot) -> bool:
    codes = results.quality.codes if results.quality else []
    matter = features_that_matter(results) if results.quality else set()
    raised = {
        (code.feature, name)
        for code in codes
        if code.value is not None and code_severity(results, code, code.feature in matter)
        for name in (code_name(code.value), level_name(results.data.values, code.feature, code.value))
        if name
    }
    return any((each.feature, each.level) in raised for each in spot.conditions)


def _name(spot: WeakSpot) -> str:
    """A range's ends move from run to run, so a waiver goes by the features, the levels and the direction."""
    actual, usual = (spot.measures[key].value or 0 for key in ("mean_actual", "like_scores"))
    features = " × ".join(
        sorted(f"{each.feature} = {each.level}" if each.level else each.feature for each in spot.conditions)
    )
    return f"{features}: {'higher' if actual > usual else 'lower'}"


def _severity(spot: WeakSpot) -> Severity:
    return "high" if spot.impact >= _HIGH_IMPACT else "medium" if spot.impact >= _MEDIUM_IMPACT else "low"
