"""How the reconciliation section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision

_METHODS = ("lorax", "shap", "reasons")


def _has_blank_scores(old: Results, new: Results) -> bool:
    return bool(new.integrity.score_match and new.integrity.score_match.blank_rows)


REVISIONS = [
    # 0.2.0: these are means over the rows, and no longer one row's figures.
    Revision(
        [f"integrity.{method}.{figure}" for method in _METHODS for figure in ("base", "total", "output")]
    ),
    # 0.2.0: blank stored scores are no evidence.
    Revision(["integrity.score_match"], checks=["model.score_match"], when=_has_blank_scores),
]
