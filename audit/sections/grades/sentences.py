"""The sentences of the grades section."""

from audit.errors import listing
from audit.results.numbers import ABSENT, counted, fixed, number, percent, value, with_interval
from audit.sections.grades.result import Grade, Reversal
from audit.sections.naming import label
from audit.sections.results import Results
from audit.sections.wording import outcome_figure, outcome_name

__all__ = [
    "grade_columns",
    "grade_method",
    "grade_name",
    "grade_p",
    "grade_range",
    "grade_scale",
    "grade_score",
]

_TESTS = {"jeffreys_p": "Jeffreys p", "binomial_p": "Binomial p", "normal_p": "Normal p"}


def grade_name(grade: Grade) -> str:
    return f"{grade.grade} and small grades" if grade.joined else grade.grade


def _in_grade(grade: Grade) -> str:
    return f"grade {grade_name(grade)}" if grade.ranked else "the rows without a grade"


def grade_p(p_value: float | None) -> str:
    return ABSENT if p_value is None else "<0.0001" if p_value < 0.0001 else fixed(p_value, 4)


def grade_range(results: Results, grade: Grade) -> str:
    """The scores that the config gives the grade. Probabilities read as the column beside them does."""
    assert results.grade_summary
    as_shares = results.model.classes and results.model.probabilistic and not results.grade_summary.in_points
    low, high = (
        end if end is None else f"{value(100 * end, 10)}%" if as_shares else value(end, 10)
        for end in (grade.above, grade.highest)
    )
    if low and high:
        return f"over {low} to {high}"
    return f"over {low}" if low else f"up to {high}" if high else ""


def grade_score(results: Results, grade: Grade) -> str:
    points = results.model.classes and not results.model.probabilistic
    return number(grade.predicted) if points else outcome_figure(results, grade.predicted)


def grade_columns(results: Results) -> dict[str, str]:
    """The heading of each optional field that some grade has."""
    headings = {"events": "Events", "observed": "Observed", **_TESTS}
    return {
        field: heading
        for field, heading in headings.items()
        if any(getattr(grade, field) is not None for grade in results.grades)
    }


def missed(results: Results, grade: Grade) -> str:
    assert grade.observed
    size = counted(grade.rows, "row")
    size = size if grade.events is None else f"{counted(grade.events, 'event')} in {size}"
    return (
        f"In {_in_grade(grade)}, {outcome_name(results)} is {outcome_figure(results, grade.observed.value)}, "
        f"against {grade_score(results, grade)} predicted ({size})."
    )


def missed_most(results: Results, failed: list[Grade]) -> str:
    """`failed` starts with the gravest."""
    others = [grade.grade for grade in results.grades if grade in failed[1:]]
    also = "So does grade" if len(others) == 1 else "So do grades"
    return missed(results, failed[0]) + (
        f" It fails its back-test. {also} {listing(others)}." if others else ""
    )


def reversed_pair(results: Results, pair: Reversal) -> str:
    observed = {
        grade.grade: outcome_figure(results, grade.observed.value)
        for grade in results.grades
        if grade.observed
    }
    return (
        f"Grades {pair.lower} and {pair.higher} are out of order: {outcome_name(results)} should rise from one to "
        f"the other, but falls from {observed[pair.lower]} to {observed[pair.higher]}."
    )


def grades_lead(results: Results) -> str:
    """For a scale in which nothing was found."""
    summary = results.grade_summary
    assert summary
    if not summary.labelled:
        return "There are no outcomes to set against the grades, so only their sizes are shown."
    if not summary.can_tell:
        return "No grade has the rows to tell even a large gap from sampling noise."
    if "grades_failed" not in summary.measures:
        return (
            "No grades are out of order materially and beyond sampling noise. The score doesn't predict a grade's "
            "mean outcome, so that can't be back-tested."
        )
    if any(grade.events and grade.predicted == 0 for grade in results.grades if results.model.classes):
        return (
            "A grade has events at a probability of 0, which the check of calibration covers. No other "
            "grade's outcomes differ from prediction materially and beyond sampling noise."
        )
    return "No grade's outcomes differ from prediction, or are out of order, materially and beyond sampling noise."


def grade_scale(results: Results) -> str:
    """Discrimination, order and concentration."""
    summary, ranked = results.grade_summary, [grade for grade in results.grades if grade.ranked]
    assert summary
    if summary.variation is None:
        return "The rows make only one grade."
    sentences = []
    if (auc := summary.measures.get("grade_auc")) and auc.value is not None:
        of_score = results.performance.get("roc_auc")
        beside = f", and on the score itself {fixed(of_score.value, 3)}" if of_score else ""
        sentences.append(f"The AUC on grades is {with_interval(auc)}{beside}.")
    if summary.reversals:
        pairs = listing(f"from {pair.lower} to {pair.higher}" for pair in summary.reversals)
        chance = (
            ""
            if any(pair.clear for pair in summary.reversals)
            else ", but by little or within sampling noise"
        )
        sentences.append(f"The outcome falls where it should rise {pairs}{chance}.")
    elif summary.labelled and results.model.predicts == "mean":
        sentences.append("The outcome never falls from one grade to the next.")
    fullest = max(ranked, key=lambda grade: grade.share)
    sentences.append(
        f"The fullest grade, {grade_name(fullest)}, holds {percent(fullest.share, 0)} of the "
        f"{'exposure' if results.data.exposure else 'weight' if results.data.weight else 'rows'}. "
        f"Across {len(ranked)} grades, the shares have a coefficient of variation of {fixed(summary.variation, 2)} "
        f"and a Herfindahl index of {fixed(summary.measures['grade_concentration'].value, 2)}, where 0 is even "
        "and 1 is all in one grade."
    )
    return " ".join(sentences)


def grade_method(results: Results) -> str:
    summary, fields = results.grade_summary, grade_columns(results)
    assert summary
    sentences = []
    if summary.column:
        sentences.append(
            f"The grades are those of {label(results, summary.column)}, in the order that the scores show."
        )
    if summary.labelled and results.data.test.unlabelled:
        sentences.append("Rows without a label are left out.")
    if any(each.unjudged == "arriving" and each.share_labelled != 0 for each in results.periods):
        sentences.append("The figures take in periods whose labels are still arriving.")
    if results.data.exposure:
        sentences.append("Shares are of the exposure.")
    if fields.keys() & _TESTS.keys():
        sentences.append(
            "A small p says that the prediction is too low. Each is printed uncorrected, and assumes that outcomes "
            "are independent, so a common shock makes it too small. A grade fails (†) on a material gap either way "
            "that passes a test at 2% after Holm's correction."
        )
    if results.data.weight:
        sentences.append("Rows and events are plain counts, and the rest is weighted.")
        sentences += ["The tests use Kish's effective number of rows."] * ("binomial_p" in fields)
    if any(grade.joined for grade in results.grades):
        sentences.append("A grade with too few rows to show is counted with another, in every figure.")
    if summary.edge_moved:
        sentences.append(
            f"Fewer than {results.min_group} labelled rows lie between the cut-off and a grade's edge. They are "
            "counted with the next grade, since subtraction would otherwise give their outcomes."
        )
    if any(not grade.ranked for grade in results.grades):
        sentences.append("The last line has the rows whose grade is blank or can't be shown.")
    return " ".join(sentences)
