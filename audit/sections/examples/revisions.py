"""How the examples section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision, dated, predicts_no_mean


def _masked(old: Results, new: Results) -> set[str]:
    """The masked features, and the patterns that hold them."""
    features = {name for each in new.examples for name, place in each.distribution.items() if place.redacted}
    return features | {name for name, members in new.patterns.members.items() if features & set(members)}


def _with_codes(old: Results, new: Results) -> set[str]:
    places = (pair for each in new.examples for pair in each.distribution.items())
    return {name for name, place in places if place.code or place.beside_codes}


def _largest_errors(old: Results, new: Results) -> set[str]:
    ids = [each.id for each in (*old.examples, *new.examples) if "error" in each.why]
    return {part for each in ids for part in ([each] if isinstance(each, str) else each)}


def _redacts_target(old: Results, new: Results) -> bool:
    return new.data.target in new.presentation.redacted


_CHECKS = ["explanations.disagree", "examples.outside_data"]

REVISIONS = [
    # 0.2.0: redaction also hides contributions and reasons, and a further feature as cover.
    Revision(["examples.distribution", "examples.lorax", "examples.shap"], names=_masked),
    Revision(["examples.reasons", "comparison.examples"], checks=_CHECKS, when=_masked),
    Revision(["examples", "comparison.examples"], _CHECKS, when=_redacts_target, names=_largest_errors),
    # 0.2.0: the largest errors are by the model's own loss.
    Revision(["examples", "comparison.examples"], _CHECKS, when=predicts_no_mean, names=_largest_errors),
    # 0.2.0: dates are ordered in time.
    Revision(["examples.distribution"], checks=["examples.outside_data"], names=dated),
    # 0.2.0: special codes have no percentile, and are left out of the other values'.
    Revision(["examples.distribution"], names=_with_codes),
    # 0.2.0: an example of a rate model has its exposure.
    Revision(["examples.exposure"], when=lambda old, new: new.data.exposure),
]
