"""How the importance section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision, had_estimates, hides_rows, predicts_no_mean, with_blanks

_PERMUTED = "metric repeats test_score train_score test train groups ranks"
_SHAP = [
    *(f"importance.{field}" for field in ("shap", "shap_groups", "swarms", "ranks.shap")),
    "comparison.importance",
    "examples.shap",
    "comparison.examples",
    "integrity.shap",
]
_ON_FEWER_ROWS = ["dependence", "pairs", "caps", "comparison.importance", "comparison.dependence"]
_RANKED_BY_SHAP = ["importance.dominant", "importance.correlated"]
_BY_ROUTE = [
    *(f"model.{field}" for field in ("route", "units", "trees", "nodes", "depth")),
    *(f"examples.{field}" for field in ("output", "lorax", "shap", "reasons", "distribution")),
    *(f"comparison.{field}" for field in ("importance", "dependence", "examples")),
    *("importance", "dependence", "pairs", "explainers", "integrity", "reasons", "patterns", "caps"),
    "evidence.proxies",
]
_JUDGED_BY_ROUTE = [
    "importance.",
    "dependence.",
    "explanations.",
    "additivity.",
    "protected.",
    "shap.",
    "model.fidelity",
]


def _sampled_a_linear_background(old: Results, new: Results) -> bool:
    """It was once up to 25,000 rows, drawn in proportion to their weights."""
    before, now = (run.explainers and run.explainers.background_rows for run in (old, new))
    return old.model.route == "linear" and (bool(old.data.weight) or before != now)


def _gained_a_route(old: Results, new: Results) -> bool:
    return old.model.route == "agnostic" != new.model.route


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
    Revision([*_SHAP, "explainers.shap_kind"], _RANKED_BY_SHAP, when=had_estimates),
    # 0.2.0: a forest's feature counts as noise only if next to none of its importance is left.
    Revision(checks=["importance.overfit"], when=lambda old, new: new.model.averaged),
    # 0.2.0: a linear model's background is every row, by its weight.
    Revision([*_SHAP, "explainers.background_rows"], _RANKED_BY_SHAP, when=_sampled_a_linear_background),
    # 0.2.0: many models that could only be called are read exactly, in their own units and on more rows.
    Revision(_BY_ROUTE, _JUDGED_BY_ROUTE, when=_gained_a_route),
    # 0.2.0: a leak is also found by how well a feature predicts alone.
    Revision(checks=["importance.dominant"]),
    # 0.2.0: among very many features, only the leading ones are compared with all the others.
    Revision(
        ["evidence.correlations"],
        checks=["importance.correlated"],
        when=lambda old, new: new.evidence.correlations_of is not None,
    ),
    # 0.2.0: with over 100 classes, fewer rows are shuffled and swept.
    Revision(
        [*(f"importance.{field}" for field in _PERMUTED.split()), *_ON_FEWER_ROWS],
        checks=["importance.", "dependence."],
        when=lambda old, new: len(new.model.classes) > 100,
    ),
]
