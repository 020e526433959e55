"""The sentences that say what a section found, made from its numbers."""

from collections.abc import Iterable

from audit.errors import listing
from audit.methods.leading import best_pattern_ranking, best_ranking, firsts
from audit.report.wording import UNITS, capital, labeller, measure_name, metric_change
from audit.results.explanations import Importance
from audit.results.numbers import counted, interval, number, percent, point
from audit.results.run import Results


def _named(results: Results, features: Iterable[str]) -> list[str]:
    labels = labeller(results.data.labels)
    return [labels.get(feature, feature) for feature in features]


def leading_importance(results: Results) -> list[Importance]:
    return best_ranking(results.importance).entries


def drivers(results: Results) -> str:
    """The main drivers in a sentence; empty if importance wasn't measured."""
    importance, ranking = results.importance, best_ranking(results.importance)
    if not ranking.entries:
        return ""
    top = {entry.feature: entry.mean for entry in ranking.entries[:3] if entry.mean > 0}
    if ranking.shuffled:
        figure = f"{metric_change(importance.metric)} when that feature is shuffled"
        unsure = listing(_named(results, (feature for feature in top if feature not in ranking.beyond_noise)))
        caveat = f" For {unsure} that is within sampling noise." if unsure else ""
    else:
        figure = f"mean absolute SHAP value, in {UNITS[results.model.units]}"
        caveat = " Shuffling any one feature costs no more than sampling noise." if importance.test else ""
    if not top:
        return "No feature moves the output of the rows explained."
    names = zip(_named(results, top), top.values(), strict=True)
    figures = listing(f"{name} ({number(mean, 2)})" for name, mean in names)
    return f"The model relies most on {figures}, going by the {figure}.{caveat}"


def leading_pattern(results: Results) -> str:
    ranking = best_pattern_ranking(results.importance)
    patterns = [entry for entry in ranking.entries if entry.feature in results.patterns.regexes]
    names = _named(results, firsts(patterns))
    if not names:
        return ""
    how = "when shuffled" if ranking.shuffled else "by SHAP"
    if ranking.shuffled and patterns[0].feature not in ranking.beyond_noise:
        how += ", which is within sampling noise"
    verb = "matter" if names[1:] else "matters"
    return f"Among the patterns, {listing(names)} {verb} most ({number(patterns[0].mean, 2)} {how})."


def other_leader(results: Results) -> str:
    """Says so where SHAP's first feature isn't the leading ranking's."""
    by_shap = firsts(results.importance.shap)
    if not by_shap or set(by_shap) & set(firsts(leading_importance(results))):
        return ""
    return f"SHAP puts {listing(_named(results, by_shap))} first."


def commonest_reason(results: Results) -> str:
    reasons = results.reasons
    if not reasons or not reasons.counts:
        return ""
    share = max(count.first for count in reasons.counts)
    texts = [f"“{count.text}”" for count in reasons.counts if count.first == share]
    opening = f"reasons are {listing(texts)}, each" if texts[1:] else f"reason is {texts[0]},"
    weighted = ", by weight" if results.data.weight else ""
    explained = counted(reasons.explained_rows)
    return f"The commonest first {opening} in {percent(share, 0)} of the {explained} explained{weighted}."


def headline(results: Results) -> str:
    """The leading measure of performance in a sentence; empty if there is none."""
    evidence = results.evidence
    if not results.performance and results.model.predicts != "mean":
        return results.gaps.get("performance", "")
    key = evidence.headline
    if key is None or key not in results.performance or results.performance[key].value is None:
        return ""
    estimate = results.performance[key]
    bounds = f" (95% interval {text})" if (text := interval(estimate, key)) else ""
    others = [
        f"{point(measures[key], key, like=estimate)} {where}"
        for measures, where in [
            (evidence.train_performance, "on the training rows"),
            (evidence.trivial_performance, "for the trivial baseline"),
        ]
        if key in measures and measures[key].value is not None
    ]
    against = f", against {listing(others)}" if others else ""
    rows = "audited rows"
    if evidence.test and evidence.test.labelled < evidence.test.rows:
        rows = f"{counted(evidence.test.labelled, 'audited row')} with a label"
    weighted = ", by weight," if results.data.weight else ""
    return f"{capital(measure_name(key))}{weighted} is {point(estimate, key)} on the {rows}{bounds}{against}."
