"""Findings about the directions that the config expects."""

from itertools import accumulate

from audit.results.checks import Case, Severity
from audit.results.numbers import number, percent
from audit.sections.dependence.sentences import span
from audit.sections.judgement import Judgement, absent, not_applicable, passed, warn
from audit.sections.naming import class_phrase, label
from audit.sections.results import Results

REVERSAL = 0.10  # of the curve's own span
NEGLIGIBLE = 0.02  # of the widest curve's span
CONTRARY_ROWS = 0.25
WRONG_SIGN_ROWS = 0.9
WRONG_SIGN_SPAN = 0.5  # of the curve's own span, from its first point to its last


def expectation(results: Results, feature: str, direction: str) -> Judgement:
    curve = next((each for each in results.dependence if each.feature == feature), None)
    name, rising = label(results, feature), direction == "increasing"
    if curve is None:
        return absent(results, "dependence.withheld", f"There is no dependence curve for {name}.")
    if curve.ordered < 2:
        return not_applicable(f"{name} doesn't have several ordered values, so it has no direction.")
    # A curve that should fall is turned over, so that any drop goes against the expectation.
    heights = [y if rising else -y for y in curve.average[: curve.ordered]]
    drop, start, end = _largest_drop(heights)
    own_span, widest = max(heights) - min(heights), max(map(span, results.dependence))
    should, contrary = ("rise", "falls") if rising else ("fall", "rises")
    share = curve.falling_share if rising else curve.rising_share
    which = f"somewhere for {percent(share, 0)} of rows" if share else "for none of the rows tried"
    rows = "" if share is None else f" It {contrary} materially {which}."
    of_class = "" if curve.label is None else f" for {class_phrase(results, curve.label)}"
    opening = f"The prediction{of_class} should {should} with {name}"
    reversal = (
        f"{opening}, but on average it {contrary} by {number(drop, 2)} between "
        f"{curve.point_name(start, 4)} and {curve.point_name(end, 4)}."
    )

    def finding(message: str, severity: Severity = "medium") -> Judgement:
        return warn(message, [Case(name=feature, message=message)], severity)

    if drop > max(REVERSAL * own_span, NEGLIGIBLE * widest):
        return finding(reversal + rows)
    # However small the effect, a wrong sign on nearly every row is no accident of a few splits.
    wrong = (curve.ends_lower_share if rising else curve.ends_higher_share) or 0
    if wrong >= WRONG_SIGN_ROWS and heights[0] - heights[-1] >= WRONG_SIGN_SPAN * own_span > 0:
        return finding(f"{reversal} From end to end it {contrary} for {percent(wrong, 0)} of rows.")
    follows = own_span > NEGLIGIBLE * widest and heights[-1] > heights[0]
    if share is not None and share >= CONTRARY_ROWS:
        average = "that holds on average, but not row by row" if follows else "on average it hardly moves"
        return finding(f"{opening}: {average}.{rows}", "low")
    return passed(f"{opening}, and on average it {'does' if follows else 'hardly moves'}.{rows}")


def _largest_drop(heights: list[float]) -> tuple[float, int, int]:
    """The furthest that the curve falls below an earlier peak, and the positions of that peak and that point."""
    drops = [peak - height for peak, height in zip(accumulate(heights, max), heights, strict=True)]
    end = drops.index(max(drops))
    return drops[end], max(range(end + 1), key=lambda at: (heights[at], at)), end
