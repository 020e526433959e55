"""The finding that a feature predicts too well to be known before the outcome."""

from audit.errors import listing
from audit.results.checks import Case, Severity
from audit.results.numbers import fixed, number, percent
from audit.sections.importance.leading import best_ranking, importance_shares, important_features
from audit.sections.importance.result import Alone
from audit.sections.judgement import Judgement, follows_from, not_applicable, passed, warn
from audit.sections.naming import label
from audit.sections.performance.checks import skill
from audit.sections.prose import MOST_NAMED
from audit.sections.quality.judging import blanks_leaned_on
from audit.sections.results import Results
from audit.sections.wording import metric_change

# Limits on the Gini of a feature alone.
SUSPECT, GLARING = 0.5, 0.7
_SURELY_ABOVE = 0.35  # the low end of its interval
_ABOUT_TWICE = 1.8
_CROWD = 3  # other features that say the same about as well, as measures of the economy do
# An event is seldom foreseen this well by one feature, so it is enough that the model rests on it.
_OF_AN_EVENT, _RESTS_ON = 0.55, 0.4  # a Gini, and a share of all importance
_WELL_ABOVE = 1.5  # times the rival's share, since one of two equal drivers is no suspect
_BLANK_LEAK = 0.65  # the Gini of being blank; under it, the blanks' own finding says more
# Whatever the Ginis: a share of all importance, and the model's skill.
DOMINANT_SHARE, DOMINANT_SKILL = 0.9, 0.7
_QUESTION = "Is it known before the outcome is?"


def _gini(found: Alone | None) -> float:
    return (found.gini.value or 0) if found else 0.0


def _rival(results: Results) -> Alone | None:
    """The strongest feature that is unrelated to the first, against which a suspect is measured.

    Up to two with a glaring Gini are passed over, since they may be leaks too.
    """
    unrelated = [each for each in results.importance.alone if not each.like_first]
    modest = [each for each in unrelated[:3] if _gini(each) < GLARING]
    return next(iter(modest if modest and results.model.task != "multiclass" else unrelated), None)


def _suspects(results: Results) -> list[Alone]:
    """The important features that alone predict about twice as well as the rival, or that foresee an event too well."""
    alone, rival = results.importance.alone, _rival(results)
    if not alone or not rival:
        return []
    first = alone[0]
    crowded = sum(each.like_first and _gini(each) >= 0.8 * _gini(first) for each in alone[1:]) >= _CROWD
    least = max(GLARING if crowded else SUSPECT, _ABOUT_TWICE * _gini(rival))
    found = [each for each in alone if _gini(each) >= least]
    if not found and results.model.task == "binary" and not crowded and _gini(first) >= _OF_AN_EVENT:
        shares = importance_shares(best_ranking(results.importance).entries)
        least_share = max(_RESTS_ON, _WELL_ABOVE * shares.get(rival.feature, 0))
        found = [first] if shares.get(first.feature, 0) >= least_share else []
    used = important_features(results)
    return [each for each in found if each.feature in used and (each.gini.low or 0) >= _SURELY_ABOVE]


def _is_of_blanks(found: Alone) -> bool:
    return (found.of_blank or 0) >= 0.7 * _gini(found)


def _left_to_missingness(results: Results) -> set[str]:
    """The features that predict mostly by being blank, but not so well that it suggests a leak."""
    leaned_on = {each.feature for each in blanks_leaned_on(results)}
    return {
        each.feature
        for each in results.importance.alone
        if each.feature in leaned_on and _is_of_blanks(each) and (each.of_blank or 0) < _BLANK_LEAK
    }


def leaking_blanks(results: Results) -> set[str]:
    """The features that this finding names, and whose blanks are the leak."""
    return {each.feature for each in _suspects(results) if _is_of_blanks(each)} - _left_to_missingness(
        results
    )


def dominant(results: Results) -> Judgement:
    suspects, elsewhere = _suspects(results), _left_to_missingness(results)
    if found := [each for each in suspects if each.feature not in elsewhere]:
        cases = [
            Case(name=each.feature, message=_about(results, each), severity=_severity(results, each))
            for each in found
        ]
        others = listing((label(results, each.feature) for each in found[1:]), MOST_NAMED)
        return warn(
            f"{cases[0].message} {_QUESTION}" + (f" The same goes for {others}." if found[1:] else ""), cases
        )
    if suspects:
        name = label(results, suspects[0].feature)
        return follows_from(
            "data.missingness", f"{name} predicts the outcome well alone, mostly by being blank"
        )
    return _by_importance(results)


def _severity(results: Results, found: Alone) -> Severity:
    """An amount often has one honest main driver, as a price has floor area."""
    return "medium" if results.model.task == "regression" and _gini(found) < GLARING else "high"


def _about(results: Results, found: Alone) -> str:
    importance, suspects = results.importance, _suspects(results)
    rival = next(each for each in importance.alone if not each.like_first and each not in suspects)
    rest = "feature" if all(each.like_first for each in suspects) else "feature that isn't suspect"
    blank = ", mostly from being blank or not" if _is_of_blanks(found) else ""
    text = (
        f"{label(results, found.feature)} may be a leak: alone it has a Gini of {fixed(_gini(found), 2)}{blank}, "
        f"against {fixed(_gini(rival), 2)} for {label(results, rival.feature)}, the best unrelated {rest}."
    )
    drop = next((each.mean for each in importance.test if each.feature == found.feature), None)
    if drop is None or importance.test_score is None:
        return text
    direction, _, metric = metric_change(importance.metric).partition(" in ")
    sign = -1 if direction == "rise" else 1
    before, after = (number(sign * x, 3) for x in (importance.test_score, importance.test_score - drop))
    return f"{text} The model's {metric} is {before} with it, and {after} with it shuffled."


def _by_importance(results: Results) -> Judgement:
    ranking = best_ranking(results.importance)
    shares = importance_shares(ranking.entries)
    if len(results.model.features) < 2 or not shares:
        return not_applicable("There aren't several features with importances to compare.")
    top = ranking.entries[0]
    holds = f"{label(results, top.feature)} holds {percent(shares[top.feature], 0)} of all {ranking.kind}"
    achieved = skill(results)
    if shares[top.feature] < DOMINANT_SHARE:
        best = "".join(
            f" Alone, {label(results, each.feature)} predicts best, with a Gini of {fixed(_gini(each), 2)}."
            for each in results.importance.alone[:1]
            if (each.gini.low or 0) >= _gini(each) / 2 > 0  # otherwise noise may have put it first
        )
        return passed(f"No one feature explains nearly everything: {holds}.{best}")
    if achieved is not None and achieved < DOMINANT_SKILL:
        return passed(f"{holds}, but the model is too far from perfect for that to suggest a leak.")
    return warn(
        f"{holds}, which suggests a leak. {_QUESTION}",
        [Case(name=top.feature, message=f"{holds}.")],
        "medium" if achieved is None else "high",
    )
