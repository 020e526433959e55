"""The sentences that say what a section found, made from its numbers."""

from audit.errors import listing
from audit.report.wording import SOURCES, UNITS, capital, labeller, measure_name, metric_change, segment_name
from audit.results.explanations import Attribution, Dependence, Importance
from audit.results.numbers import counted, fixed, interval, number, point, shared_places, value, with_interval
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


def span(curve: Dependence) -> float:
    return max(curve.average) - min(curve.average)


def course(curve: Dependence, digits: int = 3) -> str:
    """Where a dependence curve is lowest and highest."""
    if not span(curve):
        return f"stays at {number(curve.average[0], digits)}"
    ends = sorted(curve.average.index(end(curve.average)) for end in (min, max))
    start, end = (f"{number(curve.average[at], digits)} (at {value(curve.grid[at], 4)})" for at in ends)
    return f"moves from {start} to {end}"


def steepest(curves: list[Dependence]) -> Dependence:
    return max(curves, key=span)


def largest(made: Attribution) -> str:
    return max(made.contributions, key=lambda name: abs(made.contributions[name]))


def bases(results: Results) -> str:
    """The explanations' bases beside the mean output, and why they differ."""
    example, explainers = results.examples[0], results.explainers
    made = {name: part.base for name, part in [("Lorax", example.lorax), ("SHAP", example.shap)] if part}
    causes = []
    if example.lorax and results.model.route == "linear":
        causes.append("The Lorax base is the intercept: the output if every feature were zero.")
    if (example.lorax and results.model.route != "linear") or not explainers.background:
        causes.append(
            "The trees' base is an average over the training rows, as they were drawn and weighted, "
            "so resampling, class weights or a change in the population can move it from that mean."
        )
    if example.shap and explainers.background:
        rows = counted(explainers.background_rows, "background row")
        causes.append(
            f"The SHAP base is the mean output over {rows} from the {SOURCES[explainers.background]} data."
        )
    decimals = shared_places([*made.values(), explainers.mean_output], 4)
    starts = {name: fixed(base, decimals) for name, base in made.items()}
    alike = len(set(starts.values())) == 1
    base = (
        next(iter(starts.values()))
        if alike
        else listing(f"{text} for {name}" for name, text in starts.items())
    )
    if results.model.task == "multiclass" and explainers.label is None:
        text, whose = (
            f"Each class has its own base: for class {example.label} it is {base}",
            " for the predicted class",
        )
    else:
        text, whose = f"The base is {base}", ""
    if explainers.mean_output is not None:
        text += f", and the audited rows' mean output{whose} is {fixed(explainers.mean_output, decimals)}"
    return " ".join([f"{text}, in {UNITS[results.model.units]}.", *causes]) if made else ""


def clearest_gap(results: Results) -> str:
    """The group that most surely fares worse than its reference: by favourable decisions, or else by errors."""
    segments = results.evidence.segments
    text = (
        f"The audited rows are divided by {listing(segment_name(results, segment) for segment in segments)}."
    )
    for key in ("favourable_ratio", "error_ratio", "false_negative_ratio", "false_positive_ratio"):
        # How far the whole interval lies on the bad side of 1, so that a tiny group doesn't lead by chance.
        gaps = [
            (1 - ratio.high if key == "favourable_ratio" else ratio.low - 1, group, segment)
            for segment in segments
            for group in segment.groups
            if (ratio := group.measures.get(key)) and ratio.low is not None and ratio.high is not None
        ]
        if gaps:
            gap, group, segment = max(gaps, key=lambda found: found[0])
            if gap <= 0:
                return f"{text} By its {measure_name(key)}, no group fares clearly worse than its reference."
            return (
                f"{text} The clearest gap is where {segment_name(results, segment)} is {group.name} "
                f"({counted(group.rows, 'row')}) rather than {segment.reference}: "
                f"the {measure_name(key)} is {with_interval(group.measures[key])}."
            )
    return text
