"""The sentences of the drift section."""

from audit.charts.text import Label
from audit.results.numbers import counted, fixed, with_interval
from audit.sections.drift.checks import why_unjudged
from audit.sections.drift.result import LARGE, MODERATE, Drift, Shift
from audit.sections.prose import is_or_are, joined

__all__ = ["drift_lead", "psi_convention"]


def drift_lead(drift: Drift, label: Label, caveat: str = "") -> str:
    """`caveat` says why the score's PSI is no guide, and takes the place of a verdict on it."""
    opening = f"From the training rows to the audited rows, the {drift.score.feature}"
    return joined(f"{opening} {_of_score(drift.score, caveat)}", _of_features(drift.features, label))


def _of_score(score: Shift, caveat: str) -> str:
    index = f"a population stability index (PSI) of {fixed(score.psi.value, 3)}"
    if caveat:
        return f"has {index}. {caveat}"
    if score.unjudged == "constant":
        return "keeps its one value."
    if score.unjudged:
        return f"can't be compared reliably, as {why_unjudged(score)}."
    if score.moved:
        return f"shows a {score.band} shift, with {index}."
    noise = ", within sampling noise" if score.within_noise else ""
    return f"shows no material shift, with {index}{noise}."


def _of_features(shifts: list[Shift], label: Label) -> str:
    moved = [shift for shift in shifts if shift.moved]
    unjudged = sum(shift.unjudged not in (None, "constant") for shift in shifts)
    features, found = counted(len(shifts), "feature"), ""
    if moved:
        naming = "; of those, the furthest is" if len(moved) > 1 else ":"
        found = (
            f"Of {features}, {len(moved)} {is_or_are(len(moved))} past both {fixed(MODERATE, 2)} and the limit "
            f"of sampling noise{naming} {label(moved[0].feature)}, at {with_interval(moved[0].psi)}."
        )
    elif unjudged < len(shifts):
        found = "No feature shows a material shift beyond sampling noise."
    return joined(found, f"Drift can't be judged for {unjudged} of {features}." if unjudged else "")


def psi_convention() -> str:
    return (
        f"By convention a PSI under {fixed(MODERATE, 2)} is stable and one over {fixed(LARGE, 2)} is large."
    )
