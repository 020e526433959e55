"""How the reasons section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision


def _worded_otherwise(old: Results, new: Results) -> set[str]:
    """The factors that are given with a second text when blank, or that share their text with another."""
    before, now = (
        {(count.factor, count.text) for count in run.reasons.counts} if run.reasons else set()
        for run in (old, new)
    )
    return {factor for factor, _ in before ^ now}


REVISIONS = [
    # 0.2.0: reasons are counted by the code and text that people are given, and no longer by factor.
    Revision(["reasons.counts"], names=_worded_otherwise),
    # 0.2.0: an additive model's reasons are against the whole reference, and all of them are counted.
    Revision(
        ["reasons", "examples.reasons", "integrity.reasons", "caps"],
        checks=["reasons.", "additivity.reasons"],
        when=lambda old, new: new.reasons and new.reasons.whole_reference,
    ),
]
