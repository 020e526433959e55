"""Every measure of a run under one kind of key, for gates and comparisons to look up."""

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.results import Results


def readings(results: Results) -> dict[FigureKey, Estimate]:
    evidence = results.evidence
    found = {FigureKey(key): estimate for key, estimate in results.performance.items()}
    if evidence.drift:
        found[FigureKey("psi")] = evidence.drift.score.psi
        found |= {FigureKey("psi", shift.feature): shift.psi for shift in evidence.drift.features}
    # Overlap and blanks are facts about the file, not estimates, so they have no interval.
    if evidence.overlap:
        found[FigureKey("overlap")] = Estimate(value=evidence.overlap.share)
    for profile in evidence.test.features if evidence.test else []:
        found[FigureKey("missing", profile.feature)] = Estimate(value=profile.missing)
    for entry in results.importance.test:
        found[FigureKey("importance", entry.feature)] = entry.estimate
    for segment in evidence.segments:
        for key, estimate in segment.overall.items():
            found.setdefault(FigureKey(key), estimate)
        for group in segment.groups:
            for key, estimate in group.measures.items():
                found[FigureKey(key, None, tuple(segment.columns), group.own_name)] = estimate
    return found
