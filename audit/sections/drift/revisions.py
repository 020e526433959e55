"""How the drift section's results have changed, from the oldest change on."""

from audit.sections.drift.result import Shift
from audit.sections.results import Results
from audit.sections.revision import Revision, dated, hides_rows
from audit.stats.special_codes import CODE


def _shifts(run: Results) -> dict[str, Shift]:
    drift = run.evidence.drift
    return {"score": drift.score} | {shift.feature: shift for shift in drift.features} if drift else {}


def _near_zero(old: Results, new: Results) -> set[str]:
    return {name for name, shift in _shifts(new).items() if shift.psi.low == 0}


def _with_codes(old: Results, new: Results) -> set[str]:
    """A redacted feature's bins have no names, so only the quality section can tell of its codes."""
    named = {
        name for name, shift in _shifts(new).items() if any(each.startswith(CODE) for each in shift.bins)
    }
    return named | {code.feature for code in (new.quality.codes if new.quality else [])}


def _rebinned(old: Results, new: Results) -> set[str]:
    """The features that have other bins now, or too little to judge by."""
    before = _shifts(old)
    return dated(old, new) | {
        name
        for name, shift in _shifts(new).items()
        if name in before and (shift.band == "unknown" or len(shift.bins) != len(before[name].bins))
    }


REVISIONS = [
    # 0.2.0: the bins' labels are rounded.
    Revision(["evidence.drift.score.bins", "evidence.drift.features.bins"], when=hides_rows),
    # 0.2.0: a PSI near zero keeps the doubt that its noise allows.
    Revision(["evidence.drift.score.psi.high", "evidence.drift.features.psi.high"], names=_near_zero),
    # 0.2.0: dates and new rare levels get bins, and one bin or a few rows are no evidence.
    Revision(["evidence.drift"], checks=["data.drift"], names=_rebinned),
    # 0.2.0: a special code has a bin to itself.
    Revision(["evidence.drift"], checks=["data.drift"], names=_with_codes),
]
