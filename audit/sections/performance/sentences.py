"""The sentences of the performance section."""

from audit.errors import listing
from audit.results.numbers import counted, interval, point
from audit.sections.results import Results
from audit.sections.wording import capital, measure_name

__all__ = ["headline"]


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
