"""The sentences that say what a section found, made from its numbers."""

from audit.errors import listing
from audit.report.wording import UNITS, capital, labeller, measure_name, metric_change
from audit.results.explanations import Importance
from audit.results.numbers import interval, number, point
from audit.results.run import Results


def leading_importance(results: Results) -> list[Importance]:
    return results.importance.test or results.importance.shap


def drivers(results: Results) -> str:
    """The main drivers in a sentence; empty if importance wasn't measured."""
    importance, labels = results.importance, labeller(results.data.labels)
    if not leading_importance(results):
        return ""
    shuffled = importance.test[:1]
    # Features that stand in for each other can all be shuffled singly at no cost, and their order is then chance.
    clear = any(first.mean > 2 * (first.error or 0) for first in shuffled)
    caveat = " Shuffling any one feature costs no more than sampling noise." if shuffled and not clear else ""
    top = [item for item in (importance.test if clear else importance.shap)[:3] if item.mean > 0]
    if not top:
        return caveat.strip() or "No feature moves the output."
    names = listing(f"{labels.get(item.feature, item.feature)} ({number(item.mean, 2)})" for item in top)
    figure = f"mean absolute SHAP value, in {UNITS[results.model.units]}"
    if clear:
        figure = f"{metric_change(importance.metric)} when that feature is shuffled"
    return f"The model relies most on {names}, going by the {figure}.{caveat}"


def headline(results: Results) -> str:
    """The leading measure of performance in a sentence; empty if there is none."""
    evidence = results.evidence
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
    return f"{capital(measure_name(key))} is {point(estimate, key)} on the audited rows{bounds}{against}."
