"""Every measure of a run under one kind of key, for gates and comparisons to look up."""

from typing import NamedTuple

from audit.results.base import Estimate
from audit.sections.results import Results


class Subject(NamedTuple):
    measure: str
    feature: str | None = None
    segment: tuple[str, ...] = ()
    group: str | None = None


def readings(results: Results) -> dict[Subject, Estimate]:
    evidence = results.evidence
    found = {Subject(key): estimate for key, estimate in results.performance.items()}
    if evidence.drift:
        found[Subject("psi")] = evidence.drift.score.psi
        found |= {Subject("psi", shift.feature): shift.psi for shift in evidence.drift.features}
    # Overlap and blanks are facts about the file, not estimates, so they have no interval.
    if evidence.overlap:
        found[Subject("overlap")] = Estimate(value=evidence.overlap.share)
    for profile in evidence.test.features if evidence.test else []:
        found[Subject("missing", profile.feature)] = Estimate(value=profile.missing)
    for entry in results.importance.test:
        found[Subject("importance", entry.feature)] = entry.estimate
    for segment in evidence.segments:
        for key, estimate in segment.overall.items():
            found.setdefault(Subject(key), estimate)
        for group in segment.groups:
            for key, estimate in group.measures.items():
                found[Subject(key, None, tuple(segment.columns), group.own_name)] = estimate
    return found
