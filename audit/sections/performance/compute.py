"""Performance on the audited rows, beside that on the training rows and a trivial baseline's."""

from dataclasses import replace

from audit.arrays import Ints
from audit.data.scored import measurable, score
from audit.models.scores import best_scoring
from audit.results.absence import Absence
from audit.results.base import Estimate
from audit.sections.grades.assigning import graded
from audit.sections.naming import class_name
from audit.sections.performance import breakdowns
from audit.sections.performance.calibration import calibrate, residuals
from audit.sections.performance.direction import directions
from audit.sections.performance.result import PerformanceResult, Uncalibrated
from audit.sections.privacy.cut_off import above_cut_off
from audit.sections.privacy.scores import round_bounds
from audit.sections.results import Results
from audit.sections.section import Computed, Need
from audit.sections.subject import ModelSubject, Subject
from audit.stats.intervals import estimates
from audit.stats.measures import measure
from audit.stats.outcomes import Outcomes

# Any sample would give a constant score these same values, so they have no interval.
_FIXED_WHEN_TRIVIAL = {"roc_auc", "gini", "ks", "balanced_accuracy", "recall", "false_positive_rate"}
_CALIBRATOR_CHANGES = ("calibration_error", "actual_expected", "log_loss", "brier", "roc_auc")


def compute(subject: Subject, results: Results) -> Computed | Absence:
    if reason := subject.test.policy.why_unjudged:
        return Absence(part="performance", cause="not_applicable", reason=reason)
    rows, train = subject.test.outcomes(), subject.train.outcomes() if subject.train else None
    absences = []
    if not subject.train:
        absences.append(Need.TRAINING_ROWS.absence("performance.train"))
    elif not train:
        absences.append(
            Absence(part="performance.train", cause="no_labels", reason="No training row has a label.")
        )
    if not rows:
        # Drift still asks how closely the model fits its training rows.
        found = PerformanceResult(train_performance=estimates(measure(train)) if train else {})
        unlabelled = Absence(part="performance", cause="no_labels", reason="No audited row has a label.")
        return Computed(found, [unlabelled, *absences])
    if not rows.comparable:
        reason = "The model's scores aren't probabilities."
        absences.append(Absence(part="calibration", cause="not_applicable", reason=reason))
    if rows.policy.classes and not rows.policy.decides:
        reason = "Measures of decisions, such as recall, need the cut-off: model.threshold isn't set."
        absences.append(Absence(part="performance.decisions", cause="not_applicable", reason=reason))
    beside = _other_tables(subject)
    found = _assess(rows, train, subject.config.report.min_group, beside, results)
    return Computed(found.model_copy(update={"uncalibrated": _uncalibrated(subject, beside)}), absences)


def _other_tables(subject: Subject) -> list[Ints]:
    """Each labelled row's grade and its side of the cut-off, if the report gives outcomes by those."""
    test, labelled = subject.test, measurable(subject.test.data)
    found = [graded(test, labelled, subject.config).codes] if subject.config.grades else []
    if (above := above_cut_off(test)) is not None:
        found.append(above.astype(int))
    return [groups[labelled] for groups in found]


def _assess(
    rows: Outcomes, train: Outcomes | None, least: int, beside: list[Ints], results: Results
) -> PerformanceResult:
    task, measured = rows.policy.task, measure(rows)
    calibration, error = calibrate(rows, least, beside)
    if rows.comparable:
        measured["calibration_error"] = error
    trivial, sentence = breakdowns.trivial(rows, train, lambda label: class_name(results, label))
    performance = estimates(measured)
    return PerformanceResult(
        performance=performance,
        train_performance=_for_comparison(train, least) if train else {},
        trivial_performance={
            key: Estimate(value=found.value) if key in _FIXED_WHEN_TRIVIAL else found
            for key, found in _for_comparison(trivial, least).items()
        },
        trivial=sentence,
        headline=breakdowns.headline(performance),
        saved_loss=breakdowns.saved_loss(rows, train),
        train_saved_loss=breakdowns.saved_loss(train, train) if train else None,
        deviance_power=rows.power,
        roc=rows.separations[0].roc() if task == "binary" else None,
        calibration=round_bounds(calibration.model_copy(update={"directions": directions(rows)}), least),
        confusion=breakdowns.confusion(rows) if task != "regression" and rows.policy.decides else None,
        classes=breakdowns.by_class(rows) if task == "multiclass" else [],
        residuals=residuals(rows, least) if task == "regression" else None,
        folds=breakdowns.fold_influences(measured, len(rows.y), least),
    )


def _for_comparison(rows: Outcomes, least: int) -> dict[str, Estimate]:
    """The measures of other rows or other scores, to show beside the audited ones."""
    found = estimates(measure(rows))
    return found | {"calibration_error": calibrate(rows, least)[1].estimate} if rows.comparable else found


def _uncalibrated(subject: Subject, beside: list[Ints]) -> Uncalibrated | None:
    if not isinstance(subject, ModelSubject) or not subject.model.uncalibrated:
        return None
    test, least = subject.test, subject.config.report.min_group
    before = subject.model.uncalibrated(test.data.X)
    inner = replace(
        subject.model, decide=lambda _: best_scoring(before, probabilistic=True), decides_by_score=False
    )
    rows = score(inner, test.data, before, test.policy).outcomes()
    assert rows
    calibration, error = calibrate(rows, least, beside)
    found = estimates(measure(rows) | {"calibration_error": error})
    return Uncalibrated(
        measures={key: found[key] for key in _CALIBRATOR_CHANGES if key in found},
        bands=round_bounds(calibration, least).bands,
    )
