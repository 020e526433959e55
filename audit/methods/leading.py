"""Which features matter, by the best evidence that a run has."""

from audit.results.explanations import Importance, ImportanceResults

# The share of all importance from which a feature is worth a reader's attention.
IMPORTANT = 0.02


def best_ranking(importance: ImportanceResults) -> tuple[list[Importance], str]:
    if any(entry.mean > 0 for entry in importance.test):
        return importance.test, "permutation importance"
    return importance.shap, "mean absolute SHAP"


def importance_shares(ranking: list[Importance]) -> dict[str, float]:
    total = sum(max(entry.mean, 0) for entry in ranking)
    return {entry.feature: max(entry.mean, 0) / total for entry in ranking} if total else {}


def important_features(importance: ImportanceResults, most: int = 15) -> list[str]:
    """By either measure: a feature that moves scores matters to people even if it adds no accuracy."""
    by_test, by_shap = importance_shares(importance.test), importance_shares(importance.shap)
    shares = {name: max(by_test.get(name, 0), by_shap.get(name, 0)) for name in by_test | by_shap}
    ranked = sorted(shares, key=lambda name: -shares[name])
    cut = min(IMPORTANT, max(shares.values(), default=0) / 2)
    return [name for name in ranked[:most] if shares[name] >= cut]
