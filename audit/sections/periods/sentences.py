"""The sentences of the periods section."""

from itertools import takewhile

from audit.errors import listing
from audit.results.numbers import ABSENT, counted, fixed, number, percent, point
from audit.sections.cuts import Cut, named_by_findings
from audit.sections.naming import label
from audit.sections.periods.result import Departure, PeriodFigures, PeriodSummary
from audit.sections.prose import first_few
from audit.sections.results import Results
from audit.sections.wording import outcome_figure, outcome_gap, outcome_name

__all__ = [
    "period_cell",
    "period_marks",
    "period_measures",
    "period_method",
    "periods_covered",
    "periods_shown",
]

MOST_SHOWN = 24
_HEADINGS = {
    "mean_prediction": "Mean score",
    "mean_actual": "Outcome",
    "actual_expected": "Actual / expected",
    "bias": "Mean residual",
    "coverage": "Coverage",
    "roc_auc": "AUC",
    "gini": "Gini",
    "favourable_rate": "Favour­able",
    "selection_rate": "Selected",
    "psi": "Score's PSI",
}
_UNJUDGED = {
    "arriving": "labels are still arriving",
    "incomplete": "most labels are missing",
    "few": "too few rows have a label",
}


def _summary(results: Results) -> PeriodSummary:
    assert results.period_summary
    return results.period_summary


def _outcome(results: Results) -> str:
    return (
        outcome_name(results)
        if results.model.quantile is None
        else "the share of outcomes within the quantile"
    )


def _figure(results: Results, figure: float | None) -> str:
    return outcome_figure(results, figure) if results.model.quantile is None else percent(figure)


def _promises(results: Results) -> bool:
    return results.model.probabilistic or not results.model.classes


def _off_by(actual: float | None, expected: float | None) -> str:
    """'40% above', or where a ratio would mislead, '3.1 above'."""
    assert actual is not None and expected is not None
    side = "above" if actual > expected else "below"
    if actual < 0 or expected <= 0 or actual > 100 * expected:
        return f"{number(abs(actual - expected), 2)} {side}"
    return f"{percent(abs(actual / expected - 1), 0)} {side}".replace("<1%", "under 1%")


def departed(results: Results, found: Departure) -> str:
    if found.kind == "ranking":
        by_auc = bool(results.model.classes)
        own, others = (fixed((1 + (x or 0)) / 2 if by_auc else x, 2) for x in (found.value, found.others))
        return (
            f"In {found.name}, the model ranks much worse: its {'AUC' if by_auc else 'Gini'} is {own}, against "
            f"{others} in {_the_others(results, found)}."
        )
    if found.kind != "outcomes":
        return (
            f"In {found.name}, the distribution of {_measure(results, found)} differs from that in "
            f"{_the_others(results, found)}, with a PSI of {fixed(found.value, 2)}."
        )
    opening = f"In {found.name}, {_outcome(results)} is {_figure(results, found.value)}"
    if not _promises(results):
        assert found.expected is not None and found.others is not None
        return (
            f"{opening}, against {_figure(results, found.expected)} for all rows with the same scores. In "
            f"{_the_others(results, found)} it is {_off_by(found.others, found.others_expected)} that standard."
        )
    return (
        f"{opening}, which is {_off_by(found.value, found.expected)} the {_figure(results, found.expected)} "
        f"predicted. In {_the_others(results, found)} it is {_off_by(found.others, found.others_expected)} prediction."
    )


def _the_others(results: Results, found: Departure) -> str:
    summary = _summary(results)
    alike = sum((each.kind, each.feature) == (found.kind, found.feature) for each in summary.departures)
    periods = summary.length + "s" * (len(results.periods) > 2)
    return f"the other {periods}" if alike == 1 else f"the {periods} that don't stand apart"


def _measure(results: Results, found: Departure) -> str:
    if found.feature is not None:
        return label(results, found.feature)
    score = "the predicted class" if results.model.task == "multiclass" else "the score"
    return {"outcomes": "outcomes against prediction", "ranking": "discrimination"}.get(found.kind, score)


def _other_departures(results: Results, others: list[Departure]) -> str:
    periods: dict[str, list[str]] = {}
    for each in others:
        periods.setdefault(_measure(results, each), []).append(each.name)
    named = [f"{measure} in {listing(names, 3)}" for measure, names in periods.items()]
    return f" Also out of line: {first_few(named)}." if named else ""


def all_departed(results: Results, found: list[Departure]) -> str:
    """`found` runs from the gravest down. A shift that lasts is told as one, and not by its worst period."""
    first, *others = found
    if len(lasting := _unbroken_to_the_end(results, first)) < 2 or first not in lasting:
        return departed(results, first) + _other_departures(results, others)
    least, most = (fixed(pick(each.value for each in lasting), 2) for pick in (min, max))
    return (
        f"From {lasting[0].name} on, the distribution of {_measure(results, first)} differs from that in "
        f"{_the_others(results, first)}, with a PSI of {least if least == most else f'{least} to {most}'}."
    ) + _other_departures(results, [each for each in others if each not in lasting])


def _unbroken_to_the_end(results: Results, like: Departure) -> list[Departure]:
    """The same shift in each of the last periods, from the earliest on."""
    if like.kind not in ("score", "feature"):
        return []
    departures = _summary(results).departures
    alike = {each.name: each for each in departures if (each.kind, each.feature) == (like.kind, like.feature)}
    judged = [each.period for each in results.periods if "psi" in each.measures]
    return [alike[name] for name in takewhile(alike.__contains__, reversed(judged))][::-1]


def none_apart(results: Results) -> str:
    summary = _summary(results)
    shifts = "the score or a feature" if any(each.moved_most for each in results.periods) else "the score"
    steady = f"No {summary.length} shows a jump in {shifts}."
    if not any("psi" in each.measures for each in results.periods):
        steady = f"The {summary.length}s have too few rows to show a jump in the score."
    if not summary.judged:
        return f"{steady} Outcomes aren't compared, as no two {summary.length}s have any that can be judged."
    if summary.detectable_gap is None:
        return (
            f"{steady} There are too few outcomes in a {summary.length} to tell even a large gap from noise."
        )
    gap = outcome_gap(results, summary.detectable_gap)
    return (
        f"None of the {counted(summary.judged, summary.length)} that were judged stands apart in its outcomes. In a "
        f"typical one, a gap of about {gap} in {_outcome(results)} ({_figure(results, summary.mean_actual)} overall) "
        f"would most likely have shown. {steady}"
    )


def periods_covered(results: Results) -> str:
    """What was left out or left unjudged. Empty if nothing was."""
    summary, sentences = _summary(results), []
    for why, words in _UNJUDGED.items():
        if names := [each.period for each in results.periods if each.unjudged == why]:
            sentences.append(f"Outcomes aren't judged in {listing(names, 4)}, where {words}.")
    lacking = {"no date": summary.undated, "a placeholder date, or one far from all others": summary.stray}
    sentences += [
        f"{counted(rows, 'row has', 'rows have')} {what}." for what, rows in lacking.items() if rows
    ]
    if summary.asked:
        sentences.append(
            f"The periods are {summary.length}s, since {summary.asked}s would give too much away."
        )
    if summary.ever_moving:
        names = [label(results, name) for name in summary.ever_moving]
        sentences.append(f"These features move with the date throughout, and are left out: {listing(names)}.")
    return " ".join(sentences)


def periods_shown(results: Results) -> Cut:
    """The latest periods, the latest of those that stand apart, and any that a finding names."""
    names = [each.period for each in results.periods]
    apart = {name for each in _summary(results).departures for name in each.periods}
    marked = [name for name in names if name in apart][-MOST_SHOWN // 2 :]
    room = MOST_SHOWN - len(marked)
    latest = [name for name in names if name not in marked][-room:]
    kept = {*marked, *latest, *named_by_findings(results, apart)}
    return Cut.of([each for each in results.periods if each.period in kept], results.periods, "periods")


def period_measures(results: Results) -> dict[str, str]:
    """The table's measures, with their headings."""
    having = [set(each.measures) for each in results.periods]
    keys = set().union(*having)
    by_ratio = all("actual_expected" in each for each in having if "bias" in each)
    keys.discard("bias" if by_ratio else "actual_expected")
    return {key: heading for key, heading in _HEADINGS.items() if key in keys}


def period_cell(results: Results, period: PeriodFigures, key: str) -> str:
    if not (found := period.measures.get(key)):
        return ABSENT
    if key == "mean_actual" or (key == "mean_prediction" and _promises(results)):
        return outcome_figure(results, found.value)
    if key in ("mean_prediction", "bias"):
        return number(found.value)
    return percent(found.value) if point(found, key).endswith("%") else fixed(found.value, 2)


def period_marks(results: Results, period: PeriodFigures) -> set[str]:
    """The table's columns in which the period stands apart."""
    columns = {
        "outcomes": ("mean_actual", "actual_expected", "bias", "coverage"),
        "ranking": ("roc_auc", "gini"),
        "score": ("psi",),
    }
    own = [each for each in _summary(results).departures if period.period in each.periods]
    marks = {key for each in own for key in columns.get(each.kind, ())}
    return marks | {"moved_most" for each in own if each.feature and each.feature == period.moved_most}


def period_method(results: Results) -> str:
    summary = _summary(results)
    sentences = [
        f"A {summary.length} stands apart (†) if it differs materially from the others and passes a test at 1% or "
        "less after Holm's correction. PSI is against the others too, less any that stand apart."
    ]
    if results.model.task == "multiclass":
        sentences.append(
            "The score is the top class's, the outcome is how often it is right, and the PSI is of the predicted class."
        )
    if "gini" in period_measures(results):
        sentences.append("The Gini is normalised: 1 for scores in the outcomes' own order, and 0 by chance.")
    if any(each.unjudged for each in results.periods):
        sentences.append("An asterisk marks outcomes that aren't judged.")
    if summary.judged and results.data.test.unlabelled:
        sentences.append("Outcomes, and what is expected of them, are of the labelled rows.")
    if summary.moved_rows:
        sentences.append("Rows that are too few to show apart are counted with another period.")
    return " ".join(sentences)
