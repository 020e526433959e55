"""How the importance section's results have changed, from the oldest change on."""

from audit.sections.revision import Revision, had_estimates, hides_rows, predicts_no_mean, with_blanks

_PERMUTED = "metric repeats test_score train_score test train groups ranks"

REVISIONS = [
    # 0.2.0: a swarm's most extreme rows are drawn together.
    Revision(["importance.swarms"], when=hides_rows),
    # 0.2.0: a rank correlation uses the rows that have both features.
    Revision(
        ["evidence.correlations", "dependence.ale.correlation"],
        checks=["importance.correlated"],
        when=with_blanks,
    ),
    # 0.2.0: the same ranking leads everywhere.
    Revision(checks=["importance.dominant"]),
    # 0.2.0: importance is measured by a loss that suits what the model predicts.
    Revision(
        [*(f"importance.{field}" for field in _PERMUTED.split()), "comparison.importance"],
        checks=["importance."],
        when=predicts_no_mean,
    ),
    # 0.2.0: SHAP values are estimated within a budget of calls.
    Revision(
        [
            *(f"importance.{field}" for field in ("shap", "shap_groups", "swarms", "ranks.shap")),
            "comparison.importance",
            "examples.shap",
            "comparison.examples",
            "integrity.shap",
            "explainers.shap_kind",
        ],
        checks=["importance.dominant", "importance.correlated"],
        when=had_estimates,
    ),
    # 0.2.0: a forest's feature counts as noise only if next to none of its importance is left.
    Revision(checks=["importance.overfit"], when=lambda old, new: new.model.averaged),
]
