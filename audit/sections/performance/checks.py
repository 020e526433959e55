"""Findings about how well the model predicts."""

from audit.results.base import Estimate
from audit.results.checks import SEVERITIES, Case, Severity
from audit.results.measures import MEASURES
from audit.results.numbers import counted, fixed, number, percent, point, value, with_interval
from audit.sections.judgement import Judgement, absent, fail, follows_from, not_applicable, passed, warn
from audit.sections.naming import class_name, class_phrase
from audit.sections.performance.result import Band, Calibration, Direction
from audit.sections.prose import first_few
from audit.sections.results import Results
from audit.sections.wording import outcome_gap
from audit.stats.intervals import FEW_ROWS, errors_apart
from audit.stats.separation import FEW_OF_A_CLASS

NO_LABELS = "The audited rows have no labels."
# Limits on the skill lost between training and audited rows.
LOST_SKILL, MUCH_LOST_SKILL = 0.15, 0.30
_SOME_LOST_SKILL, _KEPT_SHARE = 0.02, 1 / 3
# A forest's trees each fit their own rows by design, so it is overfitted only if it keeps less skill than this.
FOREST_KEPT_SKILL = 0.15
SIGNIFICANT = 0.01
# Ranking backwards fails the run, so the test is strict: a merely useless model should hardly ever trip it.
BACKWARDS_SIGNIFICANT = 0.0005
# A score ranks backwards at this Gini or lower. A single class needs a lower one if the model as a whole
# doesn't.
BACKWARDS, ONE_CLASS_BACKWARDS = -0.1, -0.3
_OFTEN_RULED_OUT = 0.01  # of the labelled rows
_SKILL_OF = {"roc_auc": "gini", "r2": "r2"}


def skill(results: Results, *, training: bool = False) -> float | None:
    """0 for a trivial model and 1 for a perfect one: Gini, R², or the share of the trivial loss that is saved."""
    evidence, key = results.evidence, results.evidence.headline or ""
    measures = evidence.train_performance if training else results.performance
    if key in _SKILL_OF:
        return found.value if (found := measures.get(_SKILL_OF[key])) else None
    if saved := evidence.train_saved_loss if training else evidence.saved_loss:
        return saved.value
    return None


def lost_skill(results: Results) -> float | None:
    train, test = skill(results, training=True), skill(results)
    return None if train is None or test is None else train - test


def _too_few(results: Results) -> str | None:
    """The reason why the audited rows are too few for a pass to mean anything, if they are."""
    evidence = results.evidence
    found, confusion, profile = evidence.calibration, evidence.confusion, evidence.test
    rows = sum(band.rows for band in found.bands) if found else 0
    if rows < FEW_ROWS:
        return f"With a label on only {counted(rows, 'audited row')}, there are too few to tell."
    sizes = [round(each.share * rows) for each in profile.classes] if profile else []
    sizes = list(map(sum, confusion.rows)) if confusion else sizes
    if sizes and sum(size >= FEW_OF_A_CLASS for size in sizes) < 2:
        return f"No two classes have {FEW_OF_A_CLASS} audited rows each, so there are too few to tell."
    return None


def ranks_backwards(results: Results) -> Judgement:
    if not results.performance or not results.evidence.calibration:
        return absent(results, "performance", NO_LABELS)
    found = results.evidence.calibration.directions
    if not found:
        return not_applicable("The outcomes or the scores are all alike, so there is no ranking to judge.")
    gini = sum(each.gini for each in found) / len(found)
    limit = BACKWARDS if gini <= BACKWARDS else ONE_CLASS_BACKWARDS
    # A low quantile can rightly fall where the mean rises, and then it still beats a constant.
    useful = results.model.quantile is not None and (skill(results) or 0) > 0
    cases = [
        Case(
            name=each.label or "score",
            message=_ranking(results, each),
            readable_name=each.label and class_name(results, each.label),
        )
        for each in sorted(found, key=lambda each: each.gini)
        if each.gini <= limit and each.p_value < BACKWARDS_SIGNIFICANT / len(found) and not useful
    ]
    if cases:
        suspect = {"binary": "the positive class", "multiclass": "the classes' names"}
        return fail(
            f"The model ranks clearly worse than chance: {first_few([case.message for case in cases])}. Check "
            f"{suspect.get(results.model.task, 'the sign of the score')}, the coding of the target, "
            "and that each input is what the model was trained on.",
            cases,
        )
    if reason := _too_few(results):
        return not_applicable(reason)
    if useful:
        return passed("The model has a lower pinball loss than the trivial baseline.")
    worst = min(found, key=lambda each: each.gini)
    figure = ("at worst, " if len(found) > 1 else "") + _ranking(results, worst)
    if worst.gini <= limit:
        return not_applicable(f"There are too few rows to tell whether the model ranks backwards: {figure}.")
    return passed(f"The model doesn't rank materially worse than chance: {figure}.")


def _ranking(results: Results, found: Direction) -> str:
    if found.label is None:
        return f"its normalised Gini is {fixed(found.gini, 2)}, where chance gives 0"
    auc = fixed((1 + found.gini) / 2, 2)
    return f"the AUC for {class_phrase(results, found.label)} is {auc}, where chance gives 0.5"


def is_forest(results: Results) -> bool:
    """Whether several trees are averaged. A lone tree is marked `averaged` too, but nothing evens out its errors."""
    return results.model.averaged and results.model.trees != 1


def _loses_most(fitted: Estimate | None, kept: Estimate | None) -> bool:
    """Rare events leave even a good model little skill to lose, so the share that it keeps counts too."""
    if not (fitted and kept) or fitted.value is None or kept.value is None:
        return False
    return fitted.value - kept.value >= _SOME_LOST_SKILL and kept.value < _KEPT_SHARE * fitted.value


def _against_trivial(saved: Estimate) -> str:
    """Such as '0.7% below'."""
    return f"{percent(abs(saved.value or 0))} {'above' if (saved.value or 0) < 0 else 'below'}"


def overfit(results: Results) -> Judgement:
    key, lost = results.evidence.headline, lost_skill(results)
    if not results.performance:
        return absent(results, "performance", NO_LABELS)
    if key is None or lost is None:
        return absent(
            results, "performance.train", "The training and audited rows share no measure of skill."
        )
    train, test = results.evidence.train_performance[key], results.performance[key]
    figures = (
        f"{MEASURES[key].name} is {point(train, key)} on the training rows and "
        f"{with_interval(test, key)} on the audited rows"
    )
    fitted, kept = results.evidence.train_saved_loss, results.evidence.saved_loss
    if fitted and kept:
        # A loss also moves with the rows' own outcomes, and the share that is saved doesn't.
        train, test = fitted, kept
        figures = (
            f"{MEASURES[key].name} is {_against_trivial(fitted)} the trivial baseline's on the training rows, and "
            f"{_against_trivial(kept)} it on the audited rows"
        )
    clear = abs(errors_apart(train, test)) >= 2.5
    by_design = is_forest(results) and (skill(results) or 0) >= FOREST_KEPT_SKILL
    much = lost >= LOST_SKILL or _loses_most(fitted, kept)
    if clear and much and not by_design:
        message = f"The model does much worse on the audited rows than on its training rows: {figures}."
        grave = lost >= MUCH_LOST_SKILL or (kept and (kept.high or 0) < 0)
        return warn(message, [Case(name=key, message=message)], "medium" if grave else "low")
    if results.data.sample == "in_sample":
        return not_applicable(
            "The audited rows are the model's own training rows, so they can't show overfitting."
        )
    if reason := _too_few(results):
        return not_applicable(reason)
    if train.low is None or test.low is None or (much and not clear):
        return not_applicable(f"There are too few rows to tell a gap from sampling noise: {figures}.")
    if not much:
        worse = "doesn't do much worse" if lost > 0 else "does no worse"
        return passed(f"The model {worse} on the audited rows: {figures}.")
    return passed(
        f"A forest fits its own rows closely by design, so rely on the audited figure alone: {figures}."
    )


def _material_error(results: Results, bands: list[Band]) -> float:
    """The calibration error from which a reader should care."""
    level = sum(band.share * (band.actual.value or 0) for band in bands)
    if (quantile := results.model.quantile) is not None:
        return min(0.05, 0.5 * min(quantile, 1 - quantile))
    if results.model.task == "multiclass":
        return 0.05
    if results.model.task == "binary":
        return min(0.05, 0.2 * min(level, 1 - level))
    if results.evidence.errors_grow_with_the_mean:
        return 0.15 * abs(level)
    trivial = results.evidence.trivial_performance.get("rmse")
    return 0.15 * (trivial.value or 0) if trivial else 0.0


def _band_severity(results: Results, p_value: float | None, error: float | None) -> Severity | None:
    """None unless the calibration error is material and beyond noise."""
    found = results.evidence.calibration
    if not found or p_value is None or error is None or p_value >= SIGNIFICANT:
        return None
    material = _material_error(results, found.bands)
    return "high" if error >= 2 * material else "medium" if error >= material else None


def _miscalibration(results: Results) -> Severity | None:
    found, error = results.evidence.calibration, results.performance.get("calibration_error")
    return _band_severity(results, found.p_value, error.value) if found and error else None


def narrowed_to(results: Results) -> str | None:
    """The code of the finding that explains the miscalibration, if there is any and one does.

    It does so if the model is well calibrated outside the periods or the grades that the finding names.
    """
    summaries = {"performance.period": results.period_summary, "grades.backtest": results.grade_summary}
    for code, summary in summaries.items() if _miscalibration(results) else ():
        if summary and (rest := summary.other_rows) and not _band_severity(results, rest.p_value, rest.error):
            return code
    return None


def at_least_as_grave(results: Results, code: str, cases: list[Case]) -> list[Case]:
    """The cases of the finding `code`. If it stands in for the calibration finding, the first is at least as grave."""
    if not cases or narrowed_to(results) != code:
        return cases
    severity = min(_miscalibration(results) or "low", cases[0].severity or "low", key=SEVERITIES.index)
    return [cases[0].model_copy(update={"severity": severity}), *cases[1:]]


def errs_safely(results: Results, above: bool) -> bool:
    """Whether outcomes `above` prediction, or else below it, are better than the model said."""
    model = results.model
    higher_is_worse = (model.adverse == "high") != (model.scores == "falling_points")
    return model.adverse is not None and model.quantile is None and above != higher_is_worse


def calibration(results: Results) -> Judgement:
    found, error = results.evidence.calibration, results.performance.get("calibration_error")
    if not found or found.p_value is None or found.worst is None or not error or error.value is None:
        return absent(results, "calibration", NO_LABELS)
    material, beyond_noise = _material_error(results, found.bands), found.p_value < SIGNIFICANT
    typically = _typical_gap(results, found, error.value)
    cases, severity, cause = [], _miscalibration(results), narrowed_to(results)
    if severity and not cause:
        worst = _worst_band(results, found.bands[found.worst])
        cases.append(
            Case(
                name="bands",
                message=f"Predictions can't be taken at face value: {typically}. {worst}",
                severity=severity,
            )
        )
    if found.ruled_out:
        common = found.ruled_out >= _OFTEN_RULED_OUT * sum(band.rows for band in found.bands)
        message = _ruled_out(results, found.ruled_out)
        cases.append(Case(name="certainty", message=message, severity="medium" if common else "low"))
    if cases:
        return warn(" ".join(case.message for case in cases), cases)
    if cause:
        return follows_from(cause, f"Predictions can't all be taken at face value: {typically}")
    if reason := _too_few(results):
        return not_applicable(reason)
    if len(found.bands) < 2:
        return not_applicable(
            "The rows make only one band of scores, so only the overall level could be checked."
        )
    if beyond_noise:
        return passed(f"The gaps are more than noise, but small: {typically}.")
    if error.value > 2 * material:
        return not_applicable(f"There are too few rows to tell large gaps from sampling noise: {typically}.")
    return passed(f"The gaps are within sampling noise: {typically}.")


def _typical_gap(results: Results, found: Calibration, error: float) -> str:
    where = f"across {len(found.bands)} bands of scores" if len(found.bands) > 1 else "over all labelled rows"
    gap = outcome_gap(results, error)
    if (quantile := results.model.quantile) is not None:
        return f"{where}, coverage is typically {gap} from {value(100 * quantile)}%"
    return f"{where}, predictions are typically off by {gap}"


def _worst_band(results: Results, band: Band) -> str:
    if results.model.quantile is not None:
        return f"In the band that is most clearly off, it is {percent(band.actual.value)}."
    show = number if results.model.task == "regression" else _probability
    predicted, actual = show(band.predicted), show(band.actual.value)
    if results.model.task == "multiclass":
        return f"Where the model gives its top class {predicted}, that class is right for {actual}."
    return f"Where the model predicts {predicted}, the actual figure is {actual}."


def _probability(share: float | None) -> str:
    return f"{number(100 * share, 2)}%" if share and share < 0.01 else percent(share)


def _ruled_out(results: Results, rows: int) -> str:
    what = "gave the actual class a probability of 0"
    if results.model.task == "binary":
        what = "was certain, with a probability of 0 or 1, and wrong"
    why = " Trees give 0 whenever the row's leaves hold none of a class, which doesn't make it impossible."
    # Behind a calibrator, it isn't the trees that give the probability.
    by_trees = results.model.averaged and not results.evidence.uncalibrated and not results.integrity.map
    return (
        f"For {counted(rows, 'row')}, the model {what}.{why if by_trees else ''} "
        "Recalibrate the scores, or keep them off 0 and 1, before using them as probabilities."
    )
