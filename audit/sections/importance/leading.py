"""Which features matter, by the best evidence that a run has."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from audit.sections.importance.result import Importance, Importances
from audit.sections.results import Results

# The share of all importance from which a feature is worth a reader's attention.
IMPORTANT = 0.02
_MOST_IMPORTANT = 15  # features


class LeadingRanking(NamedTuple):
    entries: list[Importance]  # from the most important down
    shuffled: bool  # by permutation, rather than by SHAP
    beyond_noise: set[str]  # those whose permutation importance has its whole 95% interval above zero

    @property
    def kind(self) -> str:
        return "permutation importance" if self.shuffled else "mean absolute SHAP"


def _leading(shuffled: list[Importance], shap: list[Importance]) -> LeadingRanking:
    """The ranking to trust: permutation importance if any entry is clear of its noise, and otherwise SHAP."""
    clear = {entry.feature for entry in shuffled if (entry.estimate.low or 0) > 0}
    return LeadingRanking(shuffled if clear else shap, bool(clear), clear)


def best_ranking(importance: Importances) -> LeadingRanking:
    return _leading(importance.test, importance.shap)


def on_inputs(entries: list[Importance], derived: Mapping[str, Sequence[str]]) -> list[Importance]:
    """The ranking without derived features. Each one's whole size is added to every input that it is made from."""
    if not any(entry.feature in derived for entry in entries):
        return entries
    sizes = input_sizes({entry.feature: entry.mean for entry in entries}, derived)
    return [
        Importance(feature=name, mean=sizes[name]) for name in sorted(sizes, key=lambda name: -sizes[name])
    ]


def input_sizes(sizes: Mapping[str, float], derived: Mapping[str, Sequence[str]]) -> dict[str, float]:
    found = {name: size for name, size in sizes.items() if name not in derived}
    for name, inputs in derived.items():
        for each in inputs:
            found[each] = found.get(each, 0.0) + sizes.get(name, 0.0)
    return found


def best_pattern_ranking(importance: Importances) -> LeadingRanking:
    return _leading(importance.groups, importance.shap_groups)


def firsts(entries: list[Importance]) -> list[str]:
    """The most important entry, with any that tie with it; none if nothing matters."""
    return [entry.feature for entry in entries if entry.mean == entries[0].mean > 0]


def importance_shares(ranking: list[Importance]) -> dict[str, float]:
    total = sum(max(entry.mean, 0) for entry in ranking)
    return {entry.feature: max(entry.mean, 0) / total for entry in ranking} if total else {}


def important_features(results: Results) -> list[str]:
    """The inputs that are important by permutation or by SHAP, in themselves or through derived features.

    SHAP counts too, because a feature that moves scores matters to people even if it adds no accuracy.
    """
    by_test = importance_shares(results.importance.test)
    by_shap = importance_shares(on_inputs(results.importance.shap, results.model.derived))
    shares = {name: max(by_test.get(name, 0), by_shap.get(name, 0)) for name in by_test | by_shap}
    ranked = sorted(shares, key=lambda name: -shares[name])
    cut = min(IMPORTANT, max(shares.values(), default=0) / 2)
    return [name for name in ranked[:_MOST_IMPORTANT] if shares[name] >= cut]


def may_be_important(results: Results, feature: str) -> bool:
    """Whether the feature is important, or the run has no importances by which to rule that out."""
    return bool(results.absence("importance")) or feature in important_features(results)
