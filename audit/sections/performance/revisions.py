"""How the performance section's results have changed, from the oldest change on."""

from itertools import accumulate

from audit.sections.performance.result import PERFORMANCE_MEASURES
from audit.sections.results import Results, place_of
from audit.sections.revision import Revision, hides_rows, interval_ends, is_thin, now_has, predicts_no_mean

_OTHER_SETS = ("train_performance", "trivial_performance")
_SETS = [place_of(name) for name in ("performance", *_OTHER_SETS)]
_MEASURED = (
    "performance evidence.train_performance evidence.trivial_performance evidence.trivial evidence.headline "
    "evidence.calibration evidence.residuals evidence.folds"
)


def _rules_out_an_outcome(old: Results, new: Results) -> bool:
    return bool(new.evidence.calibration and new.evidence.calibration.ruled_out)


def _has_thin_rows(old: Results, new: Results) -> bool:
    profiles = filter(None, [new.evidence.test, new.evidence.train])
    return any(
        is_thin(rows.labelled, [each.share for each in rows.classes]) for rows in profiles if rows.labelled
    )


def _near_zero(old: Results, new: Results) -> set[str]:
    """The sets of measures whose calibration error may be zero."""
    sets = {"performance": new.performance} | {name: getattr(new.evidence, name) for name in _OTHER_SETS}
    errors = {name: measures.get("calibration_error") for name, measures in sets.items()}
    return {name for name, error in errors.items() if error and error.low == 0}


def _moved_an_edge(old: Results, new: Results) -> bool:
    """Whether the bands of scores differ, but only by edges that moved a few rows or were dropped."""
    before, now = (
        set(accumulate(band.rows for band in run.evidence.calibration.bands))
        if run.evidence.calibration
        else set()
        for run in (old, new)
    )
    return before != now and all(any(abs(edge - at) < new.min_group for at in before) for edge in now)


REVISIONS = [
    # 0.2.0: no single row's score or residual is stored.
    Revision(
        ["evidence.calibration.bands.low", "evidence.calibration.bands.high", "evidence.residuals"],
        when=hides_rows,
    ),
    # 0.2.0: a calibration error near zero keeps the doubt that its noise allows.
    Revision(
        [f"{field}.calibration_error.high" for field in _SETS],
        names=_near_zero,
    ),
    # 0.2.0: an interval on very few rows is wider, or there is none.
    Revision(
        [
            end
            for field in (*_SETS, "evidence.classes.measures")
            for end in interval_ends(field, PERFORMANCE_MEASURES)
        ],
        when=_has_thin_rows,
    ),
    # 0.2.0: a model is measured as what it predicts.
    Revision(_MEASURED.split(), checks=["performance."], when=predicts_no_mean),
    # 0.2.0: too few rows are no pass, a lone tree is no forest, and an outcome that was ruled out is a finding.
    Revision(checks=["performance.calibration"], when=now_has("performance.calibration", "not_applicable")),
    Revision(checks=["performance.overfit"], when=now_has("performance.overfit", "not_applicable")),
    Revision(["model.averaged"], checks=["performance.overfit"], when=lambda old, new: new.model.trees == 1),
    Revision(checks=["performance.calibration"], when=_rules_out_an_outcome),
    # 0.2.0: a forest is overfitted only if it keeps little skill.
    Revision(checks=["performance.overfit"], when=lambda old, new: new.model.averaged),
    # 0.2.0: a calibrated model is also measured without its calibrator.
    Revision(["evidence.uncalibrated"], when=lambda old, new: new.evidence.uncalibrated),
    # 0.2.0: each set of rows' loss is set against its own trivial loss, and losing most skill is overfitting.
    Revision(
        ["evidence.saved_loss", "evidence.train_saved_loss"],
        checks=["performance.overfit", "data.drift"],
        when=lambda old, new: new.evidence.saved_loss,
    ),
    # 0.2.0: an edge of a band that lies a few rows from the cut-off moves onto it.
    Revision(
        [
            *(f"evidence.calibration.{field}" for field in ("bands", "p_value", "worst")),
            "performance.calibration_error",
            "evidence.folds.calibration_error",
            "cut_offs",  # they keep clear of the bands' edges
        ],
        checks=["performance.calibration"],
        when=_moved_an_edge,
    ),
]
