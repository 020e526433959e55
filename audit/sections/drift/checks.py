"""The finding that the audited rows differ from the training rows."""

from audit.errors import listing
from audit.results.checks import Case, Severity
from audit.results.numbers import fixed
from audit.sections.drift.result import MODERATE, Shift
from audit.sections.importance.leading import may_be_important
from audit.sections.judgement import Judgement, not_applicable, passed, warn
from audit.sections.naming import label
from audit.sections.performance.checks import lost_skill, skill
from audit.sections.prose import first_few
from audit.sections.results import Results

IN_SAMPLE_NOTE = (
    "The score's PSI says little of drift here: the model fits its training rows so closely that their scores "
    "are unlike those of any other rows."
)
# Signs that a model fits its training rows closely: its skill on them, the skill that it loses on the audited
# rows, and the depth of its trees. Depth counts for averaged trees, and for any if the loss of skill is unknown.
_NEARLY_PERFECT, _LOST_SKILL, _DEEP = 0.99, 0.05, 10
_UNJUDGED = {
    "constant": "there is one value throughout",
    "blank": "every row is blank",
    "rare_levels": "the levels are too rare to compare",
    "few_rows": "there are too few rows",
}


def memorises(results: Results) -> bool:
    """Whether training scores are unlike any that fresh rows would get."""
    model, lost = results.model, lost_skill(results)
    fitted = skill(results, training=True) or 0
    if model.absent:  # skill may also be lost through the very drift that is in question
        return fitted > _NEARLY_PERFECT
    if not model.additive and fitted > _NEARLY_PERFECT:
        return True
    deep = (model.depth or 0) > _DEEP
    return deep if lost is None else lost >= _LOST_SKILL or (deep and model.averaged)


def why_unjudged(shift: Shift) -> str:
    return _UNJUDGED[shift.unjudged] if shift.unjudged else ""


def score_shift_is_doubtful(results: Results) -> bool:
    """The score has moved, but no feature has, and the model's fit to its own rows would explain it."""
    found = results.evidence.drift
    if not found or not found.score.moved:
        return False
    return memorises(results) and not any(
        shift.moved and shift.feature not in results.model.dropped for shift in found.features
    )


def _severity(shift: Shift, of_score: bool, results: Results) -> Severity:
    """A feature's shift matters as far as the model leans on it."""
    large = shift.moved and shift.band == "large"
    if of_score and shift.moved:
        return "high" if large else "medium"
    return "medium" if large and may_be_important(results, shift.feature) else "low"


def _of_score_alone(score: Shift) -> Judgement:
    unlisted = "No input was compared, as data.features lists none."
    if score.moved or score.unjudged:  # on its training rows, the score is no guide
        return not_applicable(f"{IN_SAMPLE_NOTE} {unlisted}")
    psi = fixed(score.psi.value, 3)
    return passed(
        f"The score hasn't moved materially and beyond sampling noise: its PSI is {psi}. {unlisted}"
    )


def drift(results: Results) -> Judgement:
    found = results.evidence.drift
    assert found
    features = [shift for shift in found.features if shift.feature not in results.model.dropped]
    shifts = features if memorises(results) else [found.score, *features]

    def name(shift: Shift) -> str:
        return f"the {shift.feature}" if shift is found.score else label(results, shift.feature)

    def case(shift: Shift, text: str) -> Case:
        key = name(shift) if shift is found.score else shift.feature
        return Case(name=key, message=text, severity=_severity(shift, shift is found.score, results))

    if moved := [shift for shift in shifts if shift.moved]:
        named = first_few([f"{name(shift)}, {fixed(shift.psi.value, 2)}" for shift in moved], 4)
        cases = [case(shift, f"The PSI of {name(shift)} is {fixed(shift.psi.value, 2)}.") for shift in moved]
        return warn(f"The audited rows differ from the training rows (PSI: {named}).", cases)
    judged = [shift for shift in features if not shift.unjudged]
    # A column that has one value in both sets is known not to have moved, but it can't be all the evidence.
    unjudged = [shift for shift in shifts if shift.unjudged and not (judged and shift.unjudged == "constant")]
    if unjudged:
        reasons = [
            f"for {listing(map(name, alike), 4)}, {why}"
            for key, why in _UNJUDGED.items()
            if (alike := [shift for shift in unjudged if shift.unjudged == key])
        ]
        cases = [
            case(shift, f"Drift can't be judged for {name(shift)}: {why_unjudged(shift)}.")
            for shift in unjudged
        ]
        return Judgement("inconclusive", f"Drift can't be ruled out: {'; '.join(reasons)}.", cases)
    if not found.features:
        return _of_score_alone(found.score)
    largest = judged[0]
    chance = "" if (largest.psi.value or 0) < MODERATE else ", which chance can give on so few rows"
    of_score = f"The {found.score.feature}'s is {fixed(found.score.psi.value, 3)}."
    if found.score.psi.value is None:
        of_score = f"The {found.score.feature} has none: {why_unjudged(found.score)}."
    feature = "feature that the model reads" if results.model.dropped else "feature"
    return passed(
        f"No {feature} has moved materially and beyond sampling noise: the largest PSI is "
        f"{fixed(largest.psi.value, 3)}, for {name(largest)}{chance}. "
        f"{IN_SAMPLE_NOTE if score_shift_is_doubtful(results) else of_score}{_but_by_period(results)}"
    )


def _but_by_period(results: Results) -> str:
    """Averaged over all the rows, a recent shift can look too small to matter."""
    summary = results.period_summary
    if not summary or not any(each.kind in ("score", "feature") for each in summary.departures):
        return ""
    return (
        f" That is of all the audited rows together: some {summary.length}s do stand apart from the others."
    )
