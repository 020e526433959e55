"""Which codes, blanks and outliers matter, and how much."""

from scipy import special

from audit.results.base import Estimate
from audit.results.checks import Severity
from audit.sections.importance.leading import important_features
from audit.sections.quality.result import Blanks, Contrast, Outliers, SpecialCode
from audit.sections.results import Results
from audit.stats.intervals import errors_apart

_FALSE_ALARMS = 0.005  # the share of sound runs in which any one kind of gap may seem real
_MATERIAL = 0.5  # of a strong gap
_MOVES = 0.25  # standard deviations of the score
_COMMON, _VERY_COMMON = 0.01, 0.05  # of the rows
_MANY_ADVERSE = 0.25  # of the adverse decisions


def _beyond_noise(results: Results, first: Estimate | None, second: Estimate | None, tests: int) -> bool:
    """With Bonferroni's correction, which also allows for having picked the class that differs most."""
    tests *= len(results.model.classes) if results.model.task == "multiclass" else 1
    needed = -special.ndtri(_FALSE_ALARMS / 2 / tests)
    return bool(first and second and abs(errors_apart(first, second)) >= needed)


def features_that_matter(results: Results) -> set[str]:
    """Those that are important to the model, or predict the outcome well alone. Without importances, all.

    The second counts because absurd values can flatten a model's slope until the feature seems unimportant.
    """
    assert results.quality
    if results.absence("importance"):
        return set(results.quality.searched)
    alone = {each.feature: each.gini.low or 0 for each in results.importance.alone}
    half = max(alone.values(), default=0) / 2
    predicting = {name for name in results.quality.searched if alone.get(name, 0) > half}
    return predicting.union(important_features(results))


def is_mispredicted(results: Results, found: Contrast | None, tests: int) -> bool:
    """Whether the model is clearly wrong about these rows, and far less so about the others."""
    if not (found and found.comparable and found.outcome and found.other_outcome):
        return False
    miss = found.strength(found.outcome.value or 0, found.score)
    elsewhere = found.strength(found.other_outcome.value or 0, found.other_score)
    predicted = Estimate(value=found.score, low=found.score, high=found.score)
    return miss >= max(_MATERIAL, 2 * elsewhere) and _beyond_noise(results, found.outcome, predicted, tests)


def is_amount(code: SpecialCode) -> bool:
    return (code.as_amount or 0) >= _MOVES


def code_severity(results: Results, code: SpecialCode, matters: bool) -> Severity | None:
    """None for a code that is declared, or that makes no difference. `matters` is of its feature."""
    assert results.quality
    found, tests = code.contrast, len(results.quality.codes)
    if code.declared:
        return None
    wrong = is_mispredicted(results, found, tests)
    if wrong and is_amount(code) and code.share >= _VERY_COMMON:
        return "high"
    if wrong or is_amount(code) or (code.new and matters):
        return "medium"
    differs = found and found.outcome_gap >= _MATERIAL
    if matters or (found and differs and _beyond_noise(results, found.outcome, found.other_outcome, tests)):
        return "low"
    return None


def informative_blanks(results: Results) -> list[Blanks]:
    """Those that predict the outcome strongly and beyond noise, from the commonest down."""
    blanks = results.quality.blanks if results.quality else []
    found = [
        each
        for each in blanks
        if each.contrast
        and each.contrast.outcome_gap >= 1
        and _beyond_noise(results, each.contrast.outcome, each.contrast.other_outcome, len(blanks))
    ]
    return sorted(found, key=lambda each: -each.rows)


def blanks_leaned_on(results: Results) -> list[Blanks]:
    return [each for each in informative_blanks(results) if (each.lean or 0) >= _MOVES]


def blank_severity(blanks: Blanks) -> Severity:
    if blanks.contrast and (blanks.contrast.adverse or 0) >= max(_MANY_ADVERSE, 2 * blanks.share):
        return "high"
    return "medium" if blanks.share >= _COMMON else "low"


def outlier_severity(results: Results, found: Outliers, matters: bool) -> Severity | None:
    assert results.quality
    if found.extrapolated or (
        matters and is_mispredicted(results, found.contrast, len(results.quality.outliers))
    ):
        return "medium"
    return "low" if matters else None
