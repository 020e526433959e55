"""How the segments section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision, predicts_no_mean
from audit.sections.segments.result import Segment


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
    if any(group.blank and group.name == old.reference for group in new.groups):
        return True
    renamed = {group.name for group in old.groups} != {group.name for group in new.groups}
    return renamed and bool(new.notes or set(new.columns) & set(redacted))


def _uses_other_inputs(old: Results, new: Results) -> bool:
    """Whether the protected inputs are other than just the protected columns among the model's features."""
    named = set(new.provenance.settings["protected"]) & set(new.model.features)
    return {each.feature for each in new.evidence.protected_inputs} != named


_GROUPS = "groups reference reference_by"
_MEASURES = "measures overall groups.measures"

REVISIONS = [
    # 0.2.0: small groups are pooled, codes aren't cut into bands, and spellings of a level are one group.
    Revision([f"evidence.segments.{field}" for field in _GROUPS.split()], names=_regrouped),
    # 0.2.0: a model is measured as what it predicts.
    Revision([f"evidence.segments.{field}" for field in _MEASURES.split()], when=predicts_no_mean),
    # 0.2.0: gaps are sought from both sides, and proxies among whole numbers read as codes.
    Revision(["evidence.proxies"], checks=["segments.gap", "protected.proxy"]),
    # 0.2.0: dummies and copies of a protected column count as using it, and a dropped column doesn't.
    Revision(["reasons.protected"], checks=["protected.used"], when=_uses_other_inputs),
]
