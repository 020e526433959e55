"""How the segments section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision, interval_ends, is_thin, predicts_no_mean
from audit.sections.segments.result import GROUP_MEASURES, Group, Segment


def _regrouped(old: Results, new: Results) -> set[str]:
    """The segments that have other groups now, or whose reference was one that can no longer be chosen."""
    before = {segment.name: segment for segment in old.evidence.segments}
    return {
        segment.name
        for segment in new.evidence.segments
        if segment.name in before and _is_regrouped(before[segment.name], segment, new.presentation.redacted)
    }


def _is_regrouped(old: Segment, new: Segment, redacted: list[str]) -> bool:
    if any(group.pooled or group.level or group.labels or group.withheld for group in new.groups):
        return True
    was_blank = any(group.blank and group.name == old.reference for group in new.groups)
    if was_blank or (old.reference_by, new.reference_by) == ("most_favoured", "largest"):
        return True
    renamed = {group.name for group in old.groups} != {group.name for group in new.groups}
    return renamed and bool(new.notes or set(new.columns) & set(redacted))


def _thin_groups(old: Results, new: Results) -> set[str]:
    def class_shares(group: Group) -> list[float]:
        outcome = group.measures.get("mean_actual") if new.model.task == "binary" else None
        if outcome and outcome.value is not None:
            return [outcome.value, 1 - outcome.value]
        return [each.share for each in new.evidence.test.classes] if new.evidence.test else []

    groups = [group for segment in new.evidence.segments for group in segment.groups]
    return {group.name for group in groups if is_thin(group.rows, class_shares(group))}


def _uses_other_inputs(old: Results, new: Results) -> bool:
    """Whether the protected inputs are other than just the protected columns among the model's features."""
    named = set(new.provenance.settings["protected"]) & set(new.model.features)
    return {each.feature for each in new.evidence.protected_inputs} != named


_GROUPS = "groups reference reference_by measures overall"
_MEASURES = "measures overall groups.measures"

REVISIONS = [
    # 0.2.0: small groups are pooled, codes aren't cut into bands, and spellings of a level are one group.
    Revision([f"evidence.segments.{field}" for field in _GROUPS.split()], names=_regrouped),
    # 0.2.0: an interval on very few rows is wider, or there is none.
    Revision(interval_ends("evidence.segments.groups.measures", GROUP_MEASURES), names=_thin_groups),
    # 0.2.0: a model is measured as what it predicts.
    Revision([f"evidence.segments.{field}" for field in _MEASURES.split()], when=predicts_no_mean),
    # 0.2.0: gaps are sought from both sides, and proxies among whole numbers read as codes.
    Revision(["evidence.proxies"], checks=["segments.gap", "protected.proxy"]),
    # 0.2.0: dummies and copies of a protected column count as using it, and a dropped column doesn't.
    Revision(["reasons.protected"], checks=["protected.used"], when=_uses_other_inputs),
    # 0.2.0: bands of the score aren't compared with each other.
    Revision(checks=["segments.gap"], when=lambda old, new: any(s.of_score for s in new.evidence.segments)),
    # 0.2.0: a group's larger MAE is no gap where errors grow with the mean.
    Revision(checks=["segments.gap"], when=lambda old, new: new.evidence.errors_grow_with_the_mean),
]
