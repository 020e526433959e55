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


def _was_estimated(old: Results, new: Results) -> bool:
    """Reasons were estimated for a model without readable trees or terms, if it had more than six features."""
    return old.model.route in ("agnostic", "library") and len(old.model.features) > 6


REVISIONS = [
    # 0.2.0: reasons are counted by the code and text that people are given, and no longer by factor.
    Revision(["reasons.counts"], names=_worded_otherwise),
    # 0.2.0: an additive model's reasons are against the whole reference, and all of them are counted.
    Revision(
        ["reasons", "examples.reasons", "integrity.reasons", "caps"],
        checks=["reasons.", "additivity.reasons"],
        when=lambda old, new: new.reasons and new.reasons.whole_reference,
    ),
    # 0.2.0: SHAP values are estimated within a budget of calls.
    Revision(
        [
            "reasons.counts",
            "reasons.protected",
            "reasons.without_reason",
            "examples.reasons",
            "integrity.reasons",
        ],
        when=_was_estimated,
    ),
]
