"""The approval rate, the approved rows' outcome and the lowest protected ratio, at each of several cut-offs."""

from itertools import accumulate

import numpy as np

from audit.arrays import Bools, Floats
from audit.data.scored import measurable, weights
from audit.results.absence import Absence
from audit.sections.cut_offs.choosing import Ladder, round_cut_offs
from audit.sections.cut_offs.result import CutOff, CutOffsResult, LowestRatio
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.segments.group_measures import REFERENCE_ROWS
from audit.sections.segments.shared_groups import segment_groups
from audit.sections.subject import Subject
from audit.stats import intervals
from audit.stats.measures import mean_outcome
from audit.stats.ties import reaches, settled


def compute(subject: Subject, results: Results) -> Computed | Absence:
    test, policy, least = subject.test, subject.test.policy, subject.config.report.min_group
    if policy.adverse is None:
        return Absence(part="cut_offs", cause="not_asked", reason="Approval rates need model.adverse.")
    scores, weight, adverse = settled(test.scores), weights(test.data), test.adverse
    threshold, high_is_adverse, falling = policy.threshold, policy.adverse == "high", policy.falling
    if policy.points and policy.points.cut_off is not None and test.points is not None:
        scores, threshold, falling = test.points, policy.points.cut_off, policy.points.falling
        high_is_adverse = high_is_adverse != falling
    outcomes = None if policy.why_unjudged else test.outcomes()
    labelled, groups = measurable(test.data), ProtectedGroups(subject, results)
    if not outcomes and not groups.segments:
        reason = "Without outcomes or protected groups, there is nothing to weigh against the approval rate."
        return Absence(part="cut_offs", cause="not_applicable", reason=reason)

    everyone = Ladder(scores[weight > 0], least)
    known = [_labelled_ladder(subject, results, scores[labelled], falling)] if outcomes else []
    current = None
    if adverse is not None:
        below = ~adverse if high_is_adverse else adverse
        current = weight[below].sum() / weight.sum()
        everyone.taken.add(int(np.count_nonzero(weight[below])))
        for ladder in known:
            ladder.taken.add(int(below[labelled].sum()))
    in_order = weight[weight > 0][np.argsort(scores[weight > 0], kind="stable")]
    chosen = round_cut_offs(everyone, known, np.cumsum(np.append(0, in_order)) / weight.sum(), current)
    if len(chosen) < 2:
        reason = "The rows or their distinct scores are too few to compare cut-offs."
        return Absence(part="cut_offs", cause="not_applicable", reason=reason)

    def at(cut_off: float | None, approved: Bools, is_current: bool = False) -> CutOff:
        rows, outcome = np.flatnonzero(approved[labelled]), None
        if outcomes and len(rows) >= least and not 0 < len(outcomes.y) - len(rows) < least:
            outcome = mean_outcome(outcomes, rows).estimate
        return CutOff(
            cut_off=cut_off,
            current=is_current,
            favourable_rate=intervals.share(approved, weight).estimate,
            approved_outcome=outcome,
            lowest_ratio=groups.lowest(approved),
        )

    found = [at(each, reaches(scores, each) != high_is_adverse) for each in chosen]
    if adverse is not None:
        found.append(at(threshold, ~adverse, is_current=True))
    return Computed(CutOffsResult(cut_offs=sorted(found, key=lambda each: each.favourable_rate.value or 0)))


def _labelled_ladder(subject: Subject, results: Results, scores: Floats, falling: bool) -> Ladder:
    """The calibration bands and the grades publish outcomes between boundaries of their own.

    `falling` says that `scores` are points, of which more make the positive class less likely.
    """
    calibration = results.evidence.calibration
    bands = [band.rows for band in reversed(calibration.bands)] if calibration else []
    grades = [grade.rows for grade in results.grades if grade.ranked]
    # Both now run from the lowest predicted outcome up.
    counts = [count for sizes in (bands, grades) for count in accumulate(sizes[::-1] if falling else sizes)]
    return Ladder(scores, subject.config.report.min_group, counts)


class ProtectedGroups:
    """The groups that the segments section shows, without blanks, pools and those too small for a steady rate."""

    def __init__(self, subject: Subject, results: Results) -> None:
        self.weight, self.segments = weights(subject.test.data), []
        for segment in (each for each in results.evidence.segments if each.protected):
            codes = subject.once(segment_groups).shown(segment.columns).groups.codes
            large = np.bincount(codes, self.weight > 0) >= REFERENCE_ROWS
            judged = np.flatnonzero(large & [group.can_be_reference for group in segment.groups])
            if len(judged) > 1:
                self.segments.append((segment, codes, judged, np.bincount(codes, self.weight)[judged]))

    def lowest(self, approved: Bools) -> LowestRatio | None:
        found = []
        for segment, codes, judged, totals in self.segments:
            rates = (np.bincount(codes, self.weight * approved)[judged] / totals).round(12)
            worst, best = judged[np.argsort(rates, kind="stable")[[0, -1]]]
            rows = (codes == worst, codes == best)
            ratio = intervals.ratio(*(intervals.share(approved[at], self.weight[at]).estimate for at in rows))
            if ratio.value is not None:
                group, against = segment.groups[worst].name, segment.groups[best].name
                found.append(LowestRatio(columns=segment.columns, group=group, against=against, ratio=ratio))
        return min(found, key=lambda each: round(each.ratio.value or 0, 12), default=None)
