"""How the data section's results have changed, from the oldest change on."""

from audit.sections.data.result import OVERLAP_SHARE
from audit.sections.results import Results
from audit.sections.revision import Revision, dated, hides_rows


def _of_profiles(fields: str) -> list[str]:
    return [f"evidence.{rows}.{field}" for rows in ("test", "train") for field in fields.split()]


def _without_mean(old: Results, new: Results) -> set[str]:
    profiles = filter(None, [new.evidence.test, new.evidence.train])
    return {each.feature for profile in profiles for each in profile.features if each.mean is None}


def _repeats_beyond_chance(old: Results, new: Results) -> bool:
    found = old.evidence.overlap
    return bool(found and found.chance and found.share - found.chance >= OVERLAP_SHARE)


REVISIONS = [
    # 0.2.0: no value that only a few rows have is stored.
    Revision(_of_profiles("features.minimum features.median features.maximum period"), when=hides_rows),
    Revision(_of_profiles("features.mean features.levels"), when=hides_rows, names=_without_mean),
    # 0.2.0: dates are ordered in time.
    Revision(_of_profiles("features"), names=dated),
    # 0.2.0: the repeats that coincidence would give allow for drift.
    Revision(["evidence.overlap.chance"], ["data.overlap"], when=_repeats_beyond_chance),
]
