"""The phrases that the findings and the report share."""

from audit.results.numbers import counted, number, percent, value
from audit.sections.naming import class_phrase, class_share
from audit.sections.quality.result import Contrast, Kind, SpecialCode
from audit.sections.results import Results

_CANDIDATES: dict[Kind, str] = {
    "codes": "codes",
    "blanks": "blanks whose outcomes differ strongly",
    "outliers": "outliers",
}


def probe_cap_text(results: Results, kind: Kind) -> str:
    """Nothing if every feature of the kind was probed."""
    assert results.quality
    if not (cap := results.quality.probe_caps.get(kind)):
        return ""
    return (
        f"Of the {counted(cap.of, 'feature')} with {_CANDIDATES[kind]}, the model's response was tested for "
        f"only the {counted(cap.features)} that seemed likeliest to move its scores."
    )


def code_text(code: SpecialCode) -> str:
    return "a masked value" if code.value is None else value(code.value, 7)


def outcome_text(found: Contrast, x: float | None) -> str:
    return percent(x) if found.scale == "odds" else number(x)


def score_text(results: Results, x: float) -> str:
    return percent(x) if results.model.task != "regression" and results.model.probabilistic else number(x)


def _outcome_name(results: Results, found: Contrast) -> str:
    if found.label is not None:
        return class_share(results, found.label)
    return "outcome rate" if found.scale == "odds" or results.data.exposure else "mean outcome"


def _outcome_pair(found: Contrast) -> tuple[str, str]:
    assert found.outcome and found.other_outcome
    return outcome_text(found, found.outcome.value), outcome_text(found, found.other_outcome.value)


def outcomes(results: Results, found: Contrast | None) -> str:
    """'the outcome rate is 62.0% with the blank and 8.6% without'."""
    assert found
    own, other = _outcome_pair(found)
    return f"the {_outcome_name(results, found)} is {own} with the blank and {other} without"


def compared(results: Results, found: Contrast | None) -> str:
    """A clause to follow a number of rows, or nothing where the figures are withheld."""
    if not found:
        return ""
    score, other_score = score_text(results, found.score), score_text(results, found.other_score)
    if not found.outcome:
        of_class = "" if found.label is None else f" for {class_phrase(results, found.label)}"
        return f", whose mean score{of_class} is {score}, against {other_score} for the others"
    own, other = _outcome_pair(found)
    return (
        f", whose {_outcome_name(results, found)} is {own} and mean score {score}, "
        f"against {other} and {other_score} for the others"
    )
